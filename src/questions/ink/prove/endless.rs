//! Proves that one turn of one play never ends. It begins at a real state, so it can track everything, however large the story.

use super::Attempt;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::Schedule;
use crate::front::ink::abstraction::liveness::Liveness;
use crate::front::ink::abstraction::precision::{Blame, Knob, Knowledge, Precision};
use crate::front::ink::abstraction::{Abstraction, Outcome};
use crate::front::ink::code::{Code, Pc};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::{Game, Status};
use crate::model::program::flow::{Stage, Unfolding};
use crate::questions::ink::hunt::PATIENCE;
use crate::questions::ink::ledger::{Fact, Ledger};
use fixedbitset::FixedBitSet;

/// Whether the last turn of a play surely never ends. It is cut off ever later, so as to keep little of its luck.
pub fn verify(
    code: &Code,
    liveness: &Liveness,
    play: &Play,
    ledger: &mut Ledger,
    budget: &Budget,
) -> Result<bool, Stop> {
    const CUTS: [usize; 3] = [PATIENCE / 1000, PATIENCE / 30, PATIENCE];
    let before = Play { turns: play.turns[..play.choices()].to_vec() };
    let before = before.replay(Game::for_analysis(code, 0, PATIENCE), &mut (), |_| {});
    let Some((choice, luck)) = play.steps().last() else { return Ok(false) };
    for patience in CUTS {
        let mut game = before.clone();
        game.patience = patience;
        let turn = game.play(choice, luck, &mut ());
        match game.status {
            Status::Overlong { is_tidy: true } => {}
            Status::Overlong { is_tidy: false } => continue,
            _ => break,
        }
        // An early cut may leave much luck to try, which must not starve the later ones.
        let share = if patience == PATIENCE { budget.steps_left() } else { budget.steps_left() / CUTS.len() as u64 };
        if let Some(Some(pc)) = budget.attempt(share, |budget| circle_from(&game, liveness, budget))? {
            ledger.add(Fact::Loop(pc), Play { turns: [&play.turns[..play.choices()], &[turn]].concat() });
            return Ok(true);
        }
    }
    budget.look().map(|()| false)
}

/// An instruction that a turn goes round through for ever, if that is sure.
fn circle_from(game: &Game, liveness: &Liveness, budget: &Budget) -> Result<Option<Pc>, Stop> {
    const MOST_REFINEMENTS: usize = 6;
    let code = game.code;
    let mut knowledge = Knowledge::of(code, liveness);
    knowledge.observe(&game.memory.globals, code);
    let mut precision = Precision::coarse(code, liveness, &knowledge);
    precision.refine(&liveness.slots.iter().copied().map(Knob::Slot).collect(), code, &knowledge);
    for _ in 0..MOST_REFINEMENTS {
        budget.spend(liveness.slots.len())?;
        let unwatched = FixedBitSet::with_capacity(code.ops.len());
        let mut abstraction = Abstraction::new(code, liveness, precision, knowledge, unwatched, &[]);
        let start = abstraction.mid_turn(&game.memory, &game.machine, game.offers.len(), budget);
        let mut attempt = Attempt::from(abstraction, start, Schedule::ByTurns, budget)?;
        attempt.flow.advance(&mut attempt.reach, budget)?;
        let is_stale = attempt.flow.program.is_stale();
        if !is_stale && !attempt.has_a_way_out() {
            return Ok(attempt.instruction_in_a_circle());
        }
        let blame = attempt.steering();
        Abstraction { precision, knowledge, .. } = attempt.flow.program;
        if !precision.refine(&blame, code, &knowledge) && !is_stale {
            break;
        }
    }
    Ok(None)
}

impl Attempt<'_> {
    fn has_a_way_out(&self) -> bool {
        self.reach.sets.locations().any(|at| match self.flow.program.outcome(at) {
            Some(outcome) => !matches!(outcome, Outcome::Slip(_) | Outcome::Passes(_)),
            None => self.flow.program.stage(at) == Stage::BeginsATurn,
        })
    }

    fn instruction_in_a_circle(&self) -> Option<Pc> {
        let is_in_a_function = |pc: &Pc| self.code.flows[self.code.flow_at(*pc)].is_function;
        let circle = self.circles(&self.reach.sets).pop()?;
        circle.into_iter().filter_map(|at| self.pc(at)).min_by_key(|pc| (is_in_a_function(pc), *pc))
    }

    fn steering(&self) -> Blame {
        let cases =
            self.reach.sets.locations().flat_map(|at| (0..self.flow.case_count(at)).map(move |case| (at, case)));
        cases.flat_map(|(at, case)| &self.flow.program.note(at, case).steering).copied().collect()
    }
}
