//! Members of a room that is not known until play, such as `here.dark`, and `in`.

use super::body::Lowerer;
use super::expr::{Field, Typed};
use super::numbers::{Number, either};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, ExprKind, Name};
use crate::model::*;
use std::mem::discriminant;

/// The rooms that have a member.
struct Owners {
    /// Each that the place may be, with when it is.
    members: Vec<(Cond, Field)>,
    /// When it is none of them.
    lacks: Cond,
    /// One of the members, for what sort they are.
    sample: Field,
}

impl<'a> Lowerer<'a> {
    fn owners(&mut self, field: &'a ast::Field) -> Option<Owners> {
        let (place, name) = (self.room(&field.owner)?, &field.name.text);
        self.report.grow(self.model.rooms * field.owner.size(), field.span()).then_some(())?;
        let rooms = self.model.things[..self.model.rooms].iter().enumerate();
        let own =
            |(id, room): (ThingId, &Thing)| Some((id, self.field_at(*self.names.fields.get(&room.name)?.get(name)?)));
        let all = Vec::from_iter(rooms.filter_map(own));
        let sort = |field: &Field| (discriminant(field), if let Field::Choice(_, of) = field { *of } else { 0 });
        let Some(&(_, sample)) = all.first() else {
            return self.fail(field.name.span, || {
                Diagnostic::error(format!("no room has a state or a counter called `{name}`"))
                    .help(format!("give it to a set of rooms, as in `extend caves {{ state {{ {name} }} }}`"))
            });
        };
        if all.iter().any(|(_, own)| sort(own) != sort(&sample)) {
            let message = format!("`{name}` is not the same sort of member in every room that has it");
            return self.fail(field.name.span, || Diagnostic::error(message));
        }
        let lacks = Cond::among(place.clone(), all.iter().map(|own| own.0 as Value).collect()).negated();
        let members = all.into_iter().map(|(room, own)| (Cond::same_thing(place.clone(), Expr::thing(room)), own));
        Some(Owners { members: members.filter(|own| own.0 != Cond::Const(false)).collect(), lacks, sample })
    }

    /// In a room that lacks it, it is false, 0 or the first value.
    pub fn member_of_a_place(&mut self, field: &'a ast::Field) -> Option<Typed> {
        let Owners { members, lacks, sample } = self.owners(field)?;
        let cases = members.into_iter().filter_map(|(is_there, own)| Some((is_there, own.var()?)));
        if let Field::State(_) = sample {
            let is_set = |(is_there, var)| Cond::all([is_there, Cond::Is(var, Values::one(1))]);
            return Some(Typed::Cond(Cond::any(cases.map(is_set))));
        }
        let number =
            Number::of(cases.map(|(is_there, var)| (is_there, Expr::Var(var))).chain([(lacks, Expr::Const(0))]));
        Some(if let Field::Choice(_, of) = sample { Typed::Choice(number, of) } else { Typed::Number(number) })
    }

    /// Lowers a statement that changes a member, once for each owner that it may have.
    pub fn changing(
        &mut self,
        field: &'a ast::Field,
        span: Span,
        out: &mut Block,
        mut lower: impl FnMut(&mut Self, Option<Field>, &mut Block) -> Option<()>,
    ) -> Option<()> {
        if let ExprKind::Name(_) = field.owner.kind {
            let member = self.field(field);
            return lower(self, member, out);
        }
        let Owners { members, lacks, sample } = self.owners(field)?;
        if self.is_checking {
            return lower(self, Some(sample), out);
        }
        self.fault_unless(lacks.negated(), Fault::NoMember, span, out);
        let mut arms = Vec::new();
        for (is_there, member) in members {
            let mut body = Vec::new();
            lower(self, Some(member), &mut body)?;
            arms.push((is_there, body));
        }
        let last = arms.pop()?.1;
        out.push(self.stmt(span, StmtKind::If(arms, last)));
        Some(())
    }

    pub fn is_in(&mut self, member: &'a ast::Expr, set: &Name) -> Option<Cond> {
        if self.names.things.get(&set.text).is_some_and(|&thing| thing < self.model.rooms) {
            return self.fail(set.span, || {
                Diagnostic::error(format!("`in` needs a set, and `{}` is a room", set.text))
                    .help(format!("write `{0} contains …`, `… within {0}` or `here == {0}`", set.text))
            });
        }
        let (members, typed) = (self.names.set(set, self.report), self.typed(member));
        let members = members.filter(|members| self.report.grow(members.len(), set.span))?;
        Some(match typed? {
            Typed::Thing(thing) => Cond::among(thing, members.iter().map(|&own| own as Value).collect()),
            Typed::Value(value) => Cond::Const(members.contains(&value)),
            Typed::Choice(number, of) => {
                let places = members.iter().filter_map(|own| self.names.enumerations[of].get_index_of(own));
                either(places.map(|place| number.among(&Values::one(place as Value))))
            }
            other => self.fail(member.span, || {
                Diagnostic::error(format!("a set holds things and values, but this is {}", other.noun()))
            })?,
        })
    }
}
