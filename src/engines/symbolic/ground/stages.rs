//! Which timers and threads a turn can set going. Most threads wait for one event, and a turn that is known not to
//! wake any is a single rule, which is what lets walks be merged.

use crate::engines::dataflow::{Evaluator, Facts, Post, on_trying};
use crate::model::program::*;

pub struct Stages<'t> {
    task: &'t Task<'t>,
    stages: Vec<Stage<'t>>,
}

struct Stage<'t> {
    /// It does nothing unless this holds.
    trigger: Option<&'t Cond>,
    reads: Vec<VarId>,
    writes: Vec<VarId>,
    /// Whether the trigger is false between turns, so that only a change to what it reads can make it true.
    is_dormant: bool,
}

impl<'t> Stages<'t> {
    pub fn of(task: &'t Task) -> Stages<'t> {
        let eval = Evaluator::new(&task.domains);
        let mut written_later = vec![false; task.domains.len()];
        // No stage follows a command that takes no time.
        let timeless = task.moves.iter().filter(|candidate| !candidate.takes_time);
        timeless.flat_map(|candidate| task.writes(&candidate.body)).for_each(|var| written_later[var] = true);
        let stage = |stmt: &'t Stmt| {
            let mut stage = Stage {
                trigger: None,
                reads: Vec::new(),
                writes: task.writes(std::slice::from_ref(stmt)),
                is_dormant: false,
            };
            if let StmtKind::If(arms, otherwise) = &stmt.kind
                && let ([(trigger, body)], []) = (&arms[..], &otherwise[..])
            {
                (stage.trigger, stage.reads) = (Some(trigger), task.reads_of(trigger));
                let leaves_it_false = |body: &[Stmt], entry: Option<Facts>| {
                    entry
                        .and_then(|entry| Post::new(eval).of(task, body, entry))
                        .is_none_or(|after| eval.assume(after, trigger, true).is_none())
                };
                let at_first = stage
                    .reads
                    .iter()
                    .fold(Facts::default(), |facts, &var| facts.with(var, Values::one(task.initial[var])));
                stage.is_dormant = stage.reads.iter().all(|&var| !written_later[var] || var == task.signature.ending)
                    && leaves_it_false(body, eval.assume(Facts::default(), trigger, true))
                    && leaves_it_false(&task.start, Some(at_first));
            }
            stage.writes.iter().for_each(|&var| written_later[var] = true);
            stage
        };
        let mut stages: Vec<Stage> = task.after_turn.iter().rev().map(stage).collect();
        stages.reverse();
        Stages { task, stages }
    }

    /// The stages that may do something after an action that writes at most `written`, and leaves `now` true.
    pub fn woken_by(&self, now: &Facts, written: &[VarId], eval: Evaluator) -> Vec<usize> {
        let (mut woken, mut disturbed): (Vec<usize>, Vec<VarId>) = Default::default();
        for (index, stage) in self.stages.iter().enumerate() {
            let is_disturbed = stage.reads.iter().any(|var| disturbed.contains(var));
            let is_touched =
                stage.reads.iter().any(|var| *var != self.task.signature.ending && written.binary_search(var).is_ok());
            let can_hold = stage.trigger.is_none_or(|trigger| eval.test(now, trigger).can_hold);
            if is_disturbed || can_hold && (is_touched || !stage.is_dormant) {
                woken.push(index);
                disturbed.extend(stage.writes.iter().filter(|&&var| var != self.task.signature.ending));
            }
        }
        woken
    }
}

/// For each move, whether it is sure to set no stage going.
pub fn quiet_moves(task: &Task) -> Vec<bool> {
    let (stages, eval) = (Stages::of(task), Evaluator::new(&task.domains));
    let is_quiet = |candidate: &Move| {
        let before = on_trying(task, eval, candidate, Facts::default());
        let after = before.and_then(|before| Post::new(eval).of(task, &candidate.body, before));
        after.is_some_and(|after| stages.woken_by(&after, &task.writes(&candidate.body), eval).is_empty())
    };
    task.moves.iter().map(is_quiet).collect()
}
