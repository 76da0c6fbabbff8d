//! Timers and timelines. A timeline is a count and a pace, and is over once the count is at its upper bound.

use super::body::Lowerer;
use super::expr::Field;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Control, Name};
use crate::model::*;

impl Lowerer<'_> {
    pub fn timeline_is(&mut self, count: VarId, state: &Name) -> Option<Cond> {
        super::claims::expect(state, &["running", "paused", "stopped", "over"], self.report)?;
        let is_over = Cond::Is(count, Values::at_least(self.model.vars[count].max));
        Some(match PACES.iter().position(|pace| *pace == state.text).map(|pace| pace as Value) {
            None => is_over,
            Some(STOPPED) => has_pace(count, STOPPED),
            Some(pace) => Cond::all([has_pace(count, pace), is_over.negated()]),
        })
    }

    pub fn control(&mut self, how: Control, timeline: &ast::Field, span: Span, out: &mut Block) -> Option<()> {
        let Field::Timeline(count) = self.field(timeline)? else {
            return self.fail(timeline.span(), || {
                Diagnostic::error(format!("`{}` is not a timeline", timeline.name.text))
                    .help(format!("declare one with `timeline {{ {} 10 }}`", timeline.name.text))
            });
        };
        let (from, to) = match how {
            Control::Start => (None, RUNNING),
            Control::Stop => (None, STOPPED),
            Control::Pause => (Some(RUNNING), PAUSED),
            Control::Resume => (Some(PAUSED), RUNNING),
        };
        let mut change = vec![self.stmt(span, StmtKind::Set(count + 1, Expr::Const(to)))];
        change.extend(from.is_none().then(|| self.stmt(span, StmtKind::Set(count, Expr::Const(0)))));
        let mut body = Vec::new();
        self.result(change, span, &mut body);
        let goes_on = Cond::Is(count, Values::at_most(self.model.vars[count].max - 1));
        self.only_if(
            from.map_or(Cond::Const(true), |from| Cond::all([has_pace(count, from), goes_on])),
            body,
            span,
            out,
        );
        Some(())
    }

    /// The stage of a turn in which all the timers and timelines rise at once.
    pub fn tick(&mut self) -> Option<Stmt> {
        let (model, mut rises) = (self.model, Vec::new());
        for (count, var) in model.vars.iter().enumerate().filter(|(_, var)| var.kind == VarKind::Timer) {
            let rise =
                self.stmt(var.span, StmtKind::Set(count, Expr::sum([(1, Expr::Var(count)), (1, Expr::Const(1))])));
            let is_running = self.names.timelines.get(&count).map(|stage| [stage.clone(), has_pace(count, RUNNING)]);
            let has_room = Cond::Is(count, Values::at_most(var.max - 1));
            if self.names.wrapping.contains(&count) {
                let wrap = vec![self.stmt(var.span, StmtKind::Set(count, Expr::Const(var.min)))];
                rises.push(self.stmt(var.span, StmtKind::If(vec![(has_room, vec![rise])], wrap)));
                continue;
            }
            self.only_if(
                Cond::all(is_running.into_iter().flatten().chain([has_room])),
                vec![rise],
                var.span,
                &mut rises,
            );
        }
        let (span, mut body) = (self.origins[rises.first()?.site], Vec::new());
        self.result(rises, span, &mut body);
        Some(self.stmt(span, StmtKind::If(vec![(model.playing(), body)], Vec::new())))
    }
}

fn has_pace(count: VarId, pace: Value) -> Cond {
    Cond::Is(count + 1, Values::one(pace))
}
