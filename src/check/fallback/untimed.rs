//! Checks a looser story, in which the timers and threads run whenever the player likes.
//!
//! Counting turns is what usually makes a story hard, and the looser one allows every real play. So a fault that it
//! lacks is absent, and a state that is dead there is dead. Anything else is only a lead to follow in the real story.

use crate::budget::Stop;
use crate::check::Checker;
use crate::check::errors::Probes;
use crate::check::errors::dead_end::{self, Fatal};
use crate::check::survey::Survey;
use crate::model::*;
use crate::symbolic::{EMPTY, Event};

/// The errors that the story is proved not to have.
#[derive(Default)]
pub struct Cleared {
    pub faults: bool,
    pub assertions: bool,
}

pub(in crate::check) fn find<'a>(checker: &mut Checker<'a>, real: &Task<'a>, probes: &Probes) -> Result<Cleared, Stop> {
    let model = checker.model;
    if real.after_turn.is_empty() || model.actions.is_empty() {
        return Ok(Cleared::default());
    }
    let mut task = real.clone();
    // Time needs an action to go by the name of. Borrowing the first one's gives at worst a false lead.
    let time = Move {
        action: 0,
        scope: task.domains[YOU].clone(),
        takes_time: true,
        body: std::mem::take(&mut task.after_turn),
        needs: Vec::new(),
    };
    task.moves.insert(0, time);
    let mut survey = checker.full_survey(&task, checker.budget.share(u64::MAX, 0.25)).map_err(|stuck| stuck.0)?;

    let mut assertions =
        survey.happening(|event| matches!(event, Event::BrokenAssert(_)), survey.reachable)?.is_empty();
    for (assertion, &probe) in model.assertions.iter().zip(&probes.assertions) {
        assertions &= matches!(assertion.claim, Claim::Always(_))
            && survey.explorer.satisfying(survey.reachable, Some(probe))? == EMPTY;
    }
    let faults = survey.happening(|event| matches!(event, Event::Fault(_)), survey.reachable)?.is_empty();
    if checker.report.winnable == Some(true) {
        _ = follow_leads(checker, real, &mut survey);
    }
    Ok(Cleared { faults, assertions })
}

fn follow_leads<'a>(checker: &mut Checker<'a>, real: &Task<'a>, survey: &mut Survey<'a>) -> Result<(), Stop> {
    let (fatal, real) = (Fatal::of(survey)?, crate::dataflow::sliced(real, checker.budget)?);
    for &declaration in fatal.rules.keys().filter(|&&declaration| !checker.model.is_waived(declaration)) {
        let Ok(shown) = fatal.show(checker, survey, declaration) else { continue };
        let mut before = shown.game.clone();
        if before.undo().is_none() || checker.can_win(&before) == Some(true) {
            let finding = dead_end::finding(checker, declaration, &shown, &real, None);
            checker.report.findings.push(finding);
        }
    }
    Ok(())
}
