//! Declares the states, counters, choices and timelines of things and graphs.

use super::names::Names;
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::front::syntax::ast::{self, Member, Name};
use crate::model::*;

impl Names {
    pub(super) fn declare_members(&mut self, thing: &ast::Thing, model: &mut Model, report: &mut Report) {
        let name = &thing.name.text;
        for member in &thing.members {
            let rooms_only =
                |what: &str| Diagnostic::error(format!("only a room can have {what}, and `{name}` is an object"));
            let error = match member {
                _ if self.declare_fields(name, member, &Cond::Const(true), model, report) => continue,
                Member::Node(_)
                | Member::Global(..)
                | Member::With { .. }
                | Member::Bound { .. }
                | Member::Storyboard { .. } => Diagnostic::error("this belongs to a graph")
                    .help(format!("write `graph {name} {{ node NAME {{ … }} }}` outside these braces")),
                _ if thing.is_room => continue,
                Member::Action(_) => rooms_only("actions").help("move the action out of the object's braces"),
                Member::Rule(_) => rooms_only("`before` rules"),
                Member::Script(_) => {
                    rooms_only("scripts").help(format!("put it in `graph {name} {{ … }}`, or outside any braces"))
                }
                _ => rooms_only("`enter` and `exit`"),
            };
            report.error(member.span(), || error);
        }
    }

    /// False if the member is of some other kind. A timeline counts only while `stage` holds.
    pub(super) fn declare_fields(
        &mut self,
        owner: &str,
        member: &Member,
        stage: &Cond,
        model: &mut Model,
        report: &mut Report,
    ) -> bool {
        match member {
            Member::States(states) => {
                for (state, first) in states {
                    self.add_field(owner, state, VarKind::State, [0, 1, Value::from(*first)], model, report);
                }
            }
            Member::Choices(choices) => {
                for choice in choices {
                    let (kind, values) = self.shape_of(choice, report).unwrap_or((VarKind::Counter, [0; 3]));
                    self.add_field(owner, &choice.name, kind, values, model, report);
                }
            }
            Member::Counters { are_timers, counters } => {
                let kind = if *are_timers { VarKind::Timer } else { VarKind::Counter };
                for &ast::Counter { ref name, min, max, first, ref waiver } in counters {
                    if let (false, Some(waiver)) = (are_timers, waiver) {
                        report.error(waiver.word.span, || {
                            Diagnostic::error("a counter does nothing by itself, so it cannot be marked")
                                .help("put `strands` on the action or the thread that changes it")
                        });
                    }
                    self.add_field(owner, name, kind, [min, max, first.unwrap_or(min)], model, report);
                    if *are_timers && *stage != Cond::Const(true) {
                        report.error(name.span, || {
                            Diagnostic::error("a node cannot have a timer")
                                .help(format!("write `timeline {{ {} {max} }}`", name.text))
                        });
                    }
                }
            }
            Member::Timelines(timelines) => {
                for ast::Timeline { name, length, .. } in timelines {
                    if *length == 0 {
                        report.error(name.span, || Diagnostic::error("a timeline lasts at least one turn"));
                    }
                    let count = self.add_field(owner, name, VarKind::Timer, [0, *length, 0], model, report);
                    let (name, span) = (model.vars[count].name.clone(), name.span);
                    model.vars.push(Var {
                        name,
                        kind: VarKind::Pace,
                        min: STOPPED,
                        max: PAUSED,
                        initial: STOPPED,
                        span,
                    });
                    self.timelines.insert(count, stage.clone());
                }
            }
            _ => return false,
        }
        true
    }

    fn add_field(
        &mut self,
        owner: &str,
        field: &Name,
        kind: VarKind,
        [min, max, initial]: [Value; 3],
        model: &mut Model,
        report: &mut Report,
    ) -> VarId {
        let (name, var) = (format!("{owner}.{}", field.text), model.vars.len());
        let first = *self.fields.entry_ref(owner).or_default().entry(field.text.clone()).or_insert(var);
        if first != var {
            report.twice(&format!("`{name}`"), field.span, model.vars[first].span);
        } else if min > max {
            let help = format!("write `{} {max} {min}`", field.text);
            report.error(field.span, || Diagnostic::error("a counter's lower bound comes first").help(help));
        } else if !(min..=max).contains(&initial) {
            report.error(field.span, || {
                Diagnostic::error(format!("`{name}` cannot begin at {initial}, since its bounds are {min} and {max}"))
            });
        }
        model.vars.push(Var { name, kind, min, max, initial, span: field.span });
        var
    }
}
