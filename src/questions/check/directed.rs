//! The warnings that something is out of reach, in a story whose director can bring things about.

use super::lints::{self, Absences};
use super::obligation::{Ledger, Obligation};
use super::{Checker, coverage, scheduler};
use crate::base::budget::Budget;
use crate::base::source::Span;
use crate::model::*;

pub(super) fn absences(idle: &Checker, errors: &Ledger, budget: &Budget) -> Absences {
    let absences = |model: &Model| {
        let checker = Checker::new(model, idle.source, idle.asked);
        let ledger = Ledger::of(coverage::sights(&checker).into_iter().map(Obligation::Never));
        lints::absences(&checker, &scheduler::settle(&checker, ledger, budget), errors.is_winnable())
    };
    // A meddling director makes very many states, and a few of them are usually enough to get to everything.
    let model = idle.model.with_the_director_playing();
    let trial = absences(&with_a_last_word(&model));
    if trial.findings.is_empty() && trial.open.is_empty() { trial } else { absences(&model) }
}

/// The story in which the director acts only when the player has finished, and then at most twice.
fn with_a_last_word(model: &Model) -> Model {
    const MOST: Value = 2;
    let (mut model, taken, directors) = (model.clone(), model.vars.len(), model.directors_actions());
    let (name, span) = ("(interventions)".into(), Span::default());
    model.vars.push(Var { name, kind: VarKind::Counter, min: 0, max: MOST, initial: 0, span });
    model.sign();
    for (action, Action { body, .. }) in model.actions.iter_mut().enumerate() {
        let is_the_directors = directors.contains(&action);
        let may_act = Cond::Is(taken, Values::at_most(if is_the_directors { MOST - 1 } else { 0 }));
        let count =
            is_the_directors.then(|| StmtKind::Set(taken, Expr::sum([(1, Expr::Var(taken)), (1, Expr::Const(1))])));
        let first = [StmtKind::Guard(may_act, Failure::Refusal(None))].into_iter().chain(count);
        body.splice(0..0, first.map(Stmt::ghost));
    }
    model
}
