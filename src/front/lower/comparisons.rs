//! Checks and lowers the relations between two operands.

use super::body::Lowerer;
use super::expr::Typed;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, ExprKind, Relation};
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn comparison(
        &mut self,
        left: &'a ast::Expr,
        relation: Relation,
        right: &'a ast::Expr,
        span: Span,
    ) -> Option<Cond> {
        let is_a_parameter = |written: &ast::Expr| matches!(&written.kind, ExprKind::Name(name) if name.is_parameter());
        let holder = if relation == Relation::Contains { left } else { right };
        let differences = match relation {
            // To ask what an object holds is a mistake, but a parameter may well stand for one.
            Relation::Contains | Relation::Within if is_a_parameter(holder) && self.is_an_object(holder) => {
                return Some(Cond::Const(false));
            }
            Relation::Contains => {
                let (room, thing) = (self.room(left), self.thing(right));
                return Some(Cond::same_thing(self.location_of(thing?), room?));
            }
            Relation::Within => {
                let (thing, room) = (self.thing(left), self.room(right));
                return Some(Cond::within(thing?, room?));
            }
            Relation::LeadsTo => {
                let (from, to) = (self.room(left), self.room(right));
                return self.leads_to(from?, to?, span);
            }
            Relation::NotEqual => return Some(self.comparison(left, Relation::Equal, right, span)?.negated()),
            Relation::Equal => Values::one(0),
            Relation::Less => Values::at_most(-1),
            Relation::AtMost => Values::at_most(0),
            Relation::Greater => Values::at_least(1),
            Relation::AtLeast => Values::at_least(0),
        };
        let (a, b, is_ordered) = (self.typed(left), self.typed(right), relation != Relation::Equal);
        for (side, written) in [(&a, left), (&b, right)] {
            if let Some(other @ (Typed::Cond(_) | Typed::Thing(_))) = side.as_ref().filter(|_| is_ordered) {
                return self.fail(written.span, || super::expr::not_a_number(other));
            }
        }
        let [a, b] = match (a?, b?) {
            (Typed::Thing(a), Typed::Thing(b)) => return Some(Cond::same_thing(a, b)),
            (Typed::Value(a), Typed::Value(b)) if !is_ordered => return Some(Cond::Const(a == b)),
            (Typed::Value(a), Typed::Value(b)) => {
                let shared =
                    self.names.enumerations.values().find_map(|own| own.get_index_of(&a).zip(own.get_index_of(&b)));
                let (a, b) = shared.or_else(|| self.fail(span, || Diagnostic::error("no `enum` has both of these")))?;
                return Some(Cond::Const(differences.contains(a as Value - b as Value)));
            }
            // To name a value that the choice cannot have is a mistake, but a parameter may well stand for one.
            (Typed::Choice(_, of), Typed::Value(value)) | (Typed::Value(value), Typed::Choice(_, of))
                if !is_ordered
                    && (is_a_parameter(left) || is_a_parameter(right))
                    && !self.names.enumerations[of].contains(&value) =>
            {
                return Some(Cond::Const(false));
            }
            (Typed::Choice(choice, of), Typed::Value(value)) => [choice, self.place_of(value, of, right.span)?],
            (Typed::Value(value), Typed::Choice(choice, of)) => [self.place_of(value, of, left.span)?, choice],
            (Typed::Choice(_, a), Typed::Choice(_, b)) if a != b => {
                let [a, b] = [a, b].map(|of| &self.model.enumerations[of].name);
                let message = format!("a choice of `{a}` cannot be compared with one of `{b}`");
                self.fail(span, || Diagnostic::error(message))?
            }
            (a, b) if a.noun() == b.noun() => [a.as_number(), b.as_number()],
            (a, b) => self.fail(span, || {
                Diagnostic::error("these two cannot be compared")
                    .at(span)
                    .label(left.span, a.noun())
                    .label(right.span, b.noun())
            })?,
        };
        Some(self.total(vec![(1, a), (-1, b)], span)?.among(&differences))
    }

    fn is_an_object(&mut self, thing: &'a ast::Expr) -> bool {
        matches!(self.thing(thing), Some(Expr::Const(thing)) if thing as ThingId >= self.model.rooms)
    }
}
