//! The texts in a thing's braces, and `describe`, which prints them.

use super::body::{Bindings, Lowerer};
use super::names::{Names, things_of};
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, Member};
use crate::model::*;
use std::collections::BTreeMap;

pub type Descriptions<'a> = BTreeMap<ThingId, Vec<&'a ast::Text>>;

pub fn declare<'a>(decls: &'a [Decl], names: &Names) -> Descriptions<'a> {
    let mut descriptions = Descriptions::new();
    for thing in things_of(decls) {
        for member in &thing.members {
            if let (Member::Description(text), Some(&id)) = (member, names.things.get(&thing.name.text)) {
                descriptions.entry(id).or_default().push(text);
            }
        }
    }
    descriptions
}

impl<'a> Lowerer<'a> {
    /// The first reading of each, so that one which is never shown is still checked.
    pub fn check_descriptions(&mut self) {
        self.is_checking = true;
        Vec::from_iter(self.descriptions.keys().copied()).into_iter().for_each(|thing| _ = self.description(thing));
        self.is_checking = false;
    }

    fn description(&mut self, thing: ThingId) -> Block {
        let (texts, outer) =
            (self.descriptions[&thing].clone(), std::mem::replace(&mut self.bindings, Bindings::new()));
        let block = texts.into_iter().map(|text| self.say(text, text.span)).collect();
        self.bindings = outer;
        block
    }

    pub fn describe(&mut self, thing: &'a ast::Expr, otherwise: Option<&'a ast::Text>, span: Span) -> Option<StmtKind> {
        let (thing, otherwise) = (self.thing(thing), Vec::from_iter(otherwise.map(|text| self.say(text, span))));
        Some(match thing.filter(|_| !self.is_checking)? {
            Expr::Const(thing) if self.descriptions.contains_key(&(thing as ThingId)) => {
                StmtKind::If(Vec::new(), self.description(thing as ThingId))
            }
            Expr::Const(_) => StmtKind::If(Vec::new(), otherwise),
            place => {
                let rooms = Vec::from_iter(self.descriptions.range(..self.model.rooms).map(|(&room, _)| room));
                let arm = |room| (Cond::same_thing(place.clone(), Expr::thing(room)), self.description(room));
                StmtKind::If(rooms.into_iter().map(arm).collect(), otherwise)
            }
        })
    }
}
