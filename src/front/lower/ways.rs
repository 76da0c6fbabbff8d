//! `leads to`, which reads the map off the rooms' own actions.

use super::actions::parameters_of;
use super::body::Lowerer;
use super::names::things_of;
use super::numbers::either;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, ExprKind, Member};
use crate::model::*;
use std::collections::BTreeMap;

/// From one room to another, and when that way is open.
pub type Ways = BTreeMap<[ThingId; 2], Cond>;

pub fn find<'a>(decls: &'a [Decl], lowerer: &mut Lowerer<'a>) -> Ways {
    let mut ways = BTreeMap::<_, Vec<Cond>>::new();
    for thing in things_of(decls).filter(|thing| thing.is_room) {
        let Some(&from) = lowerer.names.things.get(&thing.name.text) else { continue };
        lowerer.here_is = Some(from);
        for member in &thing.members {
            if let Member::Action(action) = member
                && action.remarks.is_empty()
                && moves_you(&action.body)
                && parameters_of(&action.headers[0]).is_empty()
            {
                for (to, is_open) in lowerer.moves(&action.body).0.into_iter().filter(|way| way.0 != from) {
                    ways.entry([from, to]).or_default().push(is_open);
                }
            }
        }
    }
    ways.into_iter().map(|(rooms, conds)| (rooms, Cond::any(conds))).collect()
}

impl<'a> Lowerer<'a> {
    /// Each room that a block first moves `you` to, with when; and when it comes to its end with no move.
    fn moves(&mut self, block: &'a ast::Block) -> (Vec<(ThingId, Cond)>, Cond) {
        let (mut moves, mut goes_on) = (Vec::new(), Cond::Const(true));
        let things = &self.names.things;
        let named = |expr: &ast::Expr| {
            if let ExprKind::Name(name) = &expr.kind { things.get(&name.text).copied() } else { None }
        };
        for stmt in block {
            match &stmt.kind {
                ast::StmtKind::Stop => return (moves, Cond::Const(false)),
                ast::StmtKind::Move { thing, to, .. } if named(thing) == Some(YOU) => {
                    moves.extend(named(to).map(|room| (room, goes_on)));
                    return (moves, Cond::Const(false));
                }
                ast::StmtKind::Require { condition, .. } => goes_on = Cond::all([goes_on, self.guard(condition)]),
                ast::StmtKind::If { arms, otherwise } => {
                    let (mut untaken, mut blocked) = (Cond::Const(true), Vec::new());
                    for (condition, body) in
                        arms.iter().map(|(test, body)| (Some(test), body)).chain([(None, otherwise)])
                    {
                        let test = condition.map_or(Cond::Const(true), |condition| self.guard(condition));
                        let (taken, (inner, passes)) = (Cond::all([untaken.clone(), test.clone()]), self.moves(body));
                        if !self.report.grow((1 + inner.len()) * (size(&taken) + size(&goes_on)), stmt.span) {
                            return (moves, goes_on);
                        }
                        moves.extend(
                            inner
                                .into_iter()
                                .map(|(room, own)| (room, Cond::all([goes_on.clone(), taken.clone(), own]))),
                        );
                        blocked.push(Cond::all([taken, passes.negated()]));
                        untaken = Cond::all([untaken, test.negated()]);
                    }
                    goes_on = Cond::all([goes_on, Cond::any(blocked).negated()]);
                }
                _ => {}
            }
        }
        (moves, goes_on)
    }

    fn guard(&mut self, condition: &'a ast::Expr) -> Cond {
        self.cond(condition).unwrap_or(Cond::Const(false))
    }

    pub fn leads_to(&mut self, from: Expr, to: Expr, span: Span) -> Option<Cond> {
        let ways = match &self.names.ways {
            Some(Ok(ways)) => ways,
            Some(Err(errors)) => return self.fail(errors[0].span().unwrap_or(span), || errors[0].clone()),
            None => self.fail(span, || {
                Diagnostic::error(
                    "a way out of a room cannot depend on `leads to`, which is worked out from those ways",
                )
                .help("test this in a `before` rule")
            })?,
        };
        let (first, last) =
            if let Expr::Const(room) = from { (room as ThingId, room as ThingId) } else { (0, ThingId::MAX) };
        let mut conds = Vec::new();
        for (&[one, other], is_open) in ways.range([first, 0]..=[last, ThingId::MAX]) {
            let ends =
                [(&from, one), (&to, other)].map(|(place, room)| Cond::same_thing(place.clone(), Expr::thing(room)));
            self.report.grow(1 + size(is_open), span).then_some(())?;
            conds.push(Cond::all(ends.into_iter().chain([is_open.clone()])));
        }
        Some(either(conds))
    }
}

fn moves_you(block: &ast::Block) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        ast::StmtKind::Move { thing, .. } => matches!(&thing.kind, ExprKind::Name(name) if name.text == "you"),
        ast::StmtKind::If { arms, otherwise } => arms.iter().any(|arm| moves_you(&arm.1)) || moves_you(otherwise),
        _ => false,
    })
}

fn size(cond: &Cond) -> usize {
    let mut size = 0;
    cond.each_read(&mut |_| size += 1);
    size
}
