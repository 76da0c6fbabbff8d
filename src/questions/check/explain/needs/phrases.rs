//! Puts a need into words.

use super::Tracer;
use super::chain::Want;
use crate::base::source::Span;
use crate::model::*;
use crate::questions::check::Checker;

impl Tracer<'_, '_> {
    /// A simple condition as something needed, as something that can never be, and as a want.
    pub(super) fn atom_phrases(&self, atom: &Cond, span: Span) -> (String, String, Option<Want>) {
        match atom {
            Cond::Is(var, values) => {
                let (need, lack) = self.phrases(*var, values);
                (need, lack, Some((*var, (*var == YOU).then(|| values.clone()))))
            }
            Cond::Same { things, holds: true } if matches!(**things, [Expr::Var(_), Expr::POSITION]) => {
                let thing = things[0].value(&|var| var as Value) as ThingId;
                let name = &self.checker.model.things[thing].name;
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
        let (model, values) = (self.checker.model, values.intersection(&self.task.domains[var]));
        let (Var { name, kind, span, .. }, need) =
            (&model.vars[var], need_of(self.checker, var, &values, &self.task.domains[var]));
        let lack = match (kind, values.only()) {
            (VarKind::Location, Some(room)) if var == YOU => format!("you can never get to `{}`", model.name_of(room)),
            (VarKind::Location, Some(room)) => {
                format!("`{name}` can never be in {}{}", place(model, room), self.whereabouts(var))
            }
            (VarKind::State, Some(value)) if model.is_a_once(var) => {
                format!(
                    "the `once` on line {} can never run{}",
                    self.checker.line(*span),
                    if value == 0 { " again" } else { "" }
                )
            }
            (VarKind::State, Some(value)) => {
                format!("`{name}` can never be {}", if value == 1 { "set" } else { "clear" })
            }
            _ => format!("{need} can never hold"),
        };
        (need, lack)
    }

    fn whereabouts(&self, thing: ThingId) -> String {
        match self.possible_at_all[thing].only() {
            Some(room) if room == OFFSCREEN as Value => " (it stays offscreen)".into(),
            Some(room) => format!(" (it stays in `{}`)", self.checker.model.name_of(room)),
            None => String::new(),
        }
    }
}

/// That a variable has one of `values`, as something needed.
pub fn need_of(checker: &Checker, var: VarId, values: &Values, possible: &Values) -> String {
    let (model, Var { name, kind, span, .. }) = (checker.model, &checker.model.vars[var]);
    match (kind, values.only()) {
        (VarKind::Location, Some(room)) if var == YOU => format!("you in `{}`", model.name_of(room)),
        (VarKind::Location, Some(room)) => format!("`{name}` in {}", place(model, room)),
        (VarKind::State, Some(value)) if model.is_a_once(var) => {
            format!(
                "the `once` on line {} {}",
                checker.line(*span),
                if value == 0 { "still to come" } else { "to have run" }
            )
        }
        (VarKind::State, Some(value)) => format!("`{name}` {}", if value == 1 { "set" } else { "clear" }),
        _ => format!("`{}`", model.describe_fact(var, values, possible)),
    }
}

fn place(model: &Model, room: Value) -> String {
    if room == CARRIED { "your hands".into() } else { format!("`{}`", model.name_of(room)) }
}
