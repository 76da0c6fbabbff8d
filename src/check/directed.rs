//! The warnings that something is out of reach, in a story whose director can bring things about.

use super::lints::Lint;
use super::{Checker, Report};
use crate::model::*;
use crate::source::Span;
use crate::symbolic::with_deep_stack;

pub(super) fn warn(idle: Checker, lints: &[&Lint]) -> Report {
    let warned = |model: &Model| {
        let mut checker = Checker { model, held: 0, report: idle.report.clone(), ..idle };
        with_deep_stack(model, || checker.warn(lints, 1 << 27));
        checker.report
    };
    // A meddling director makes very many states, and a few of them are usually enough to get to everything.
    let model = idle.model.with_the_director_playing();
    let trial = warned(&with_a_last_word(&model));
    let is_clear = (trial.findings.len(), &trial.undecided) == (idle.report.findings.len(), &idle.report.undecided);
    if is_clear { trial } else { warned(&model) }
}

/// The story in which the director acts only when the player has finished, and then at most twice.
fn with_a_last_word(model: &Model) -> Model {
    const MOST: Value = 2;
    let (mut model, taken, directors) = (model.clone(), model.vars.len(), model.directors_actions());
    let (name, span) = ("(interventions)".into(), Span::default());
    model.vars.push(Var { name, kind: VarKind::Counter, min: 0, max: MOST, initial: 0, span });
    for (action, Action { body, span, .. }) in model.actions.iter_mut().enumerate() {
        let is_the_directors = directors.contains(&action);
        let may_act = Cond::Is(taken, Values::at_most(if is_the_directors { MOST - 1 } else { 0 }));
        let count =
            is_the_directors.then(|| StmtKind::Set(taken, Expr::sum([(1, Expr::Var(taken)), (1, Expr::Const(1))])));
        let first = [StmtKind::Guard(may_act, Failure::Refusal(None))].into_iter().chain(count);
        body.splice(0..0, first.map(|kind| Stmt { id: 0, span: *span, kind }));
    }
    model
}
