//! Puts a need into words.

use super::Tracer;
use super::chain::Want;
use crate::model::*;
use crate::source::Span;

impl Tracer<'_, '_> {
    /// A simple condition as something needed, as something that can never be, and as a want.
    pub(super) fn atom_phrases(&self, atom: &Cond, span: Span) -> (String, String, Option<Want>) {
        match atom {
            Cond::Is(var, values) => {
                let (need, lack) = self.phrases(*var, values);
                (need, lack, Some((*var, (*var == YOU).then(|| values.clone()))))
            }
            Cond::Same { things, holds: true } if matches!(**things, [Expr::Var(_), Expr::HERE]) => {
                let thing = things[0].value(&|var| var as Value) as ThingId;
                let name = &self.task.model.things[thing].name;
                (
                    format!("`{name}` in the room"),
                    format!("`{name}` can never be where you are{}", self.whereabouts(thing)),
                    Some((thing, None)),
                )
            }
            _ => {
                let line = self.checker.line(span);
                (format!("the test on line {line} to pass"), format!("the test on line {line} can never pass"), None)
            }
        }
    }

    /// A fact as something needed, and as something that can never be.
    pub(super) fn phrases(&self, var: VarId, values: &Values) -> (String, String) {
        let (need, lack) = self.plain_phrases(var, values);
        (
            need,
            if self.possible_at_all[var].overlaps(values) { format!("{lack} while the story goes on") } else { lack },
        )
    }

    fn plain_phrases(&self, var: VarId, values: &Values) -> (String, String) {
        let (model, values) = (self.task.model, values.intersection(&self.task.domains[var]));
        let Var { name, kind, .. } = &model.vars[var];
        match (kind, values.only()) {
            (VarKind::Location, Some(room)) if var == YOU => {
                (format!("you in `{}`", model.name_of(room)), format!("you can never get to `{}`", model.name_of(room)))
            }
            (VarKind::Location, Some(room)) => {
                let place =
                    if room == YOU as Value { "your hands".into() } else { format!("`{}`", model.name_of(room)) };
                (format!("`{name}` in {place}"), format!("`{name}` can never be in {place}{}", self.whereabouts(var)))
            }
            (VarKind::State, Some(value)) if model.is_a_once(var) => {
                let once = format!("the `once` on line {}", self.checker.line(model.vars[var].span));
                match value {
                    0 => (format!("{once} still to come"), format!("{once} can never run again")),
                    _ => (format!("{once} to have run"), format!("{once} can never run")),
                }
            }
            (VarKind::State, Some(value)) => {
                let how = if value == 1 { "set" } else { "clear" };
                (format!("`{name}` {how}"), format!("`{name}` can never be {how}"))
            }
            _ => {
                let fact = model.describe_fact(var, &values, &self.task.domains[var]);
                (format!("`{fact}`"), format!("`{fact}` can never hold"))
            }
        }
    }

    fn whereabouts(&self, thing: ThingId) -> String {
        match self.possible_at_all[thing].only() {
            Some(room) if room == OFFSCREEN as Value => " (it stays offscreen)".into(),
            Some(room) => format!(" (it stays in `{}`)", self.task.model.name_of(room)),
            None => String::new(),
        }
    }
}
