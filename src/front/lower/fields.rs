//! Declares the states, counters, choices and timelines of things and graphs.

use super::names::{Names, not_a_thing};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::front::syntax::ast::{self, Decl, Member, Name};
use crate::model::*;

impl Names {
    pub(super) fn declare_members(&mut self, thing: &ast::Thing, model: &mut Model, report: &mut Report) {
        let name = &thing.name.text;
        for member in &thing.members {
            let rooms_only =
                |what: &str| Diagnostic::error(format!("only a room can have {what}, and `{name}` is an object"));
            let error = match member {
                _ if self.declare_fields(name, member, &Cond::Const(true), model, report) => continue,
                Member::Description(_) => continue,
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

    /// Gives each member of a set what an `extend` of the set declares, except what it has of its own.
    pub(super) fn extend_sets(&mut self, decls: &[Decl], model: &mut Model, report: &mut Report) {
        self.own_fields_end = Some(model.vars.len());
        for decl in decls {
            let Decl::Extension { name, members } = decl else { continue };
            let things = self.sets.get(&name.text).cloned().unwrap_or_default();
            if let Some(&value) = things.iter().find(|&&member| self.is_value(member)) {
                report.error(name.span, || not_a_thing(self.spelling(value)));
                continue;
            }
            for (thing, member) in
                things.into_iter().flat_map(|thing| members.iter().map(move |member| (thing, member)))
            {
                let (owner, before) = (model.things[thing].name.clone(), model.vars.len());
                if !self.declare_fields(&owner, member, &Cond::Const(true), model, report) {
                    report.error(member.span(), || {
                        Diagnostic::error("a set can be given only states, counters, timers, choices and timelines")
                            .help(format!("for the rest, test `here in {0}` or use `{0} $x` in a header", name.text))
                    });
                }
                if !report.grow(1 + model.vars.len() - before, name.span) {
                    break;
                }
            }
        }
        self.own_fields_end = None;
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
                for ast::Counter { name, min, max, first, wraps, waiver } in counters {
                    let amounts = [min, max, first.as_ref().unwrap_or(min)].map(|amount| self.amount(amount, report));
                    let values @ [_, max, _] =
                        if amounts.contains(&None) { [0; 3] } else { amounts.map(Option::unwrap_or_default) };
                    if let (false, Some(span)) = (are_timers, wraps) {
                        report.error(*span, || {
                            Diagnostic::error("only a timer can wrap")
                                .help("for a counter, write `x.n = (x.n + 1) % 12;`")
                        });
                    }
                    if let (false, Some(waiver)) = (are_timers, waiver) {
                        report.error(waiver.word.span, || {
                            Diagnostic::error("a counter does nothing by itself, so it cannot be marked")
                                .help("put `strands` on the action or the thread that changes it")
                        });
                    }
                    let var = self.add_field(owner, name, kind, values, model, report);
                    self.wrapping.extend(var.filter(|_| wraps.is_some()));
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
                    let length = self.amount(length, report).unwrap_or(1);
                    if length < 1 {
                        report.error(name.span, || Diagnostic::error("a timeline lasts at least one turn"));
                    }
                    let Some(count) = self.add_field(owner, name, VarKind::Timer, [0, length.max(1), 0], model, report)
                    else {
                        continue;
                    };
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
    ) -> Option<VarId> {
        let (name, var) = (format!("{owner}.{}", field.text), model.vars.len());
        let first = *self.fields.entry_ref(owner).or_default().entry(field.text.clone()).or_insert(var);
        if self.own_fields_end.is_some_and(|end| first < end) && model.vars[first].kind == kind {
            return None;
        } else if first != var {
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
        Some(var)
    }
}
