//! From a play that may be dead to a finding: its point of no return, a short way there, and the blame.

use super::ground::{Trail, Visit, end};
use super::{Hunt, Outing};
use crate::base::budget::Stop;
use crate::engines::dataflow::{self, Evaluator, Needs};
use crate::engines::search::{FfHeuristic, StateId};
use crate::model::play::Game;
use crate::model::*;

use crate::questions::check::blame::{Suspect, Verdict, by_search};
use crate::questions::check::errors::dead_end;
use crate::questions::check::obligation::Obligation;
use crate::questions::check::oracle::{Standing, calmed, greedily};
use crate::questions::check::witness::{Found, TRIMMING};

/// How often one pass looks into a suspect in vain.
pub const MOST_TRIES: u32 = 4;
const FOR_A_PLAIN_FLAW: u64 = 16;

impl Outing<'_, '_> {
    pub fn is_plainly_dead(&mut self, state: StateId) -> Result<bool, Stop> {
        let ground = &self.hunt.ground;
        Ok(ground.is_playing(state) && self.hunt.oracle.is_plainly_dead(|var| ground.value(state, var), self.budget)?)
    }

    pub fn standing(&mut self, state: StateId) -> Result<Standing, Stop> {
        self.standing_within(state, self.hunt.steps_for_a_search())
    }

    /// Many flaws are one turn off the first win, which may have been far harder to find than these steps allow.
    fn standing_within(&mut self, state: StateId, steps: u64) -> Result<Standing, Stop> {
        let Hunt { ground, oracle, wins, walkthrough, .. } = &mut *self.hunt;
        let unpacked = ground.unpacked(state);
        if let Some(turns_left) = wins[0].iter().rev().position(|visit| visit.state == state) {
            oracle.suggest(&unpacked, &walkthrough[walkthrough.len().saturating_sub(turns_left)..], self.budget)?;
        }
        oracle.standing(&unpacked, steps, self.budget)
    }

    /// Looks into a trail if the delete relaxation shows it dead, and says whether it does.
    pub fn glance_at(&mut self, trail: &[Visit]) -> Result<bool, Stop> {
        if !self.is_plainly_dead(end(trail))? {
            return Ok(false);
        }
        let (mut alive, mut dead) = (0, trail.len() - 1);
        // Most often it is the last turn.
        let mut middle = dead.saturating_sub(1);
        while alive + 1 < dead {
            if self.is_plainly_dead(trail[middle].state)? {
                dead = middle
            } else {
                alive = middle
            }
            middle = alive.midpoint(dead);
        }
        if dead > 0 {
            let suspect = self.likely_cause(trail[dead - 1].state, trail[dead])?;
            if self.is_worth_a_try(suspect) {
                self.look_into(&trail[..=dead])?;
            }
        }
        Ok(true)
    }

    /// Searches from the end of a trail, and looks into it if that proves it dead. Gives the whole win if there is one.
    pub fn search_from(&mut self, trail: &[Visit]) -> Found<Trail> {
        if !self.hunt.ground.is_playing(end(trail)) || self.glance_at(trail)? {
            return Ok(None);
        }
        match self.standing(end(trail))? {
            Standing::Winnable(win) => return Ok(Some(self.hunt.ground.extended(trail, &win))),
            Standing::Dead => self.look_into(trail)?,
            Standing::Unknown => {}
        }
        Ok(None)
    }

    /// The first piece of a turn after which it is plainly dead.
    fn likely_cause(&mut self, from: StateId, fatal: Visit) -> Result<Suspect, Stop> {
        let (model, suspects, ground) = (self.checker.model, &self.checker.suspects, &self.hunt.ground);
        let (before, after) = (ground.unpacked(from), ground.unpacked(fatal.state));
        let mut state = before.clone();
        for (piece, code) in model.pieces(fatal.action).enumerate() {
            let written = ground.task.writes(code);
            written.iter().for_each(|&var| state[var] = after[var]);
            if written.iter().any(|&var| before[var] != after[var])
                && self.hunt.oracle.is_plainly_dead(|var| state[var], self.budget)?
            {
                let timer =
                    written.iter().find(|&&var| model.vars[var].kind == VarKind::Timer && before[var] != after[var]);
                return Ok(match (piece, timer) {
                    (0, _) => suspects.of_action(fatal.action),
                    (1, Some(&timer)) if suspects.of_stage(0) != Suspect::Thread(0) => Suspect::Timer(timer),
                    _ => suspects.of_stage(piece - 1),
                });
            }
        }
        Ok(suspects.of_action(fatal.action))
    }

    /// Whether a suspect may yet be reported, and has not used up its tries. This uses one.
    pub fn is_worth_a_try(&mut self, suspect: Suspect) -> bool {
        let is_open = match self.checker.suspects.waiver(self.checker.model, suspect) {
            Some(waiver) => self.ledger.is_open(Obligation::Needless(waiver)),
            // That a deadline is also an error can wait.
            None if self.hunt.pass == 1 && self.ledger.is_refuted(Obligation::InTime(suspect)) => false,
            None => !self.ledger.is_refuted(Obligation::Harmless(suspect)),
        };
        let tried = self.hunt.tried.entry(suspect).or_default();
        *tried += 1;
        is_open && *tried <= MOST_TRIES
    }

    /// Reports the point of no return of a trail whose end is dead, if searches can pin it down.
    pub fn look_into(&mut self, trail: &[Visit]) -> Result<(), Stop> {
        if let [.., before, last] = *trail
            && self.is_plainly_dead(last.state)?
            && matches!(self.likely_cause(before.state, last)?, Suspect::Action(_))
        {
            // All that is lacking is a win from the turn before, which is worth a long search. The oracle keeps it.
            self.standing_within(before.state, FOR_A_PLAIN_FLAW * self.hunt.steps_for_a_search())?;
        }
        let Some(fatal) = self.point_of_no_return(trail)? else { return Ok(()) };
        let mut trail = trail[..=fatal].to_vec();
        let action = trail[fatal].action;
        if self.hunt.in_vain.get(&action).is_some_and(|&times| times >= MOST_TRIES * self.hunt.pass + MOST_TRIES) {
            return Ok(());
        }
        let Some(verdict) = self.verdict(&trail)?.filter(|verdict| self.ledger.is_open(verdict.obligation())) else {
            *self.hunt.in_vain.entry(action).or_default() += 1;
            return Ok(());
        };
        if !matches!(verdict, Verdict::Waived(_)) {
            trail = self.shortened(trail, verdict)?;
            trail = self.pruned(trail, verdict)?;
        }
        let hunt = &mut *self.hunt;
        if let Some(shown) = hunt.ground.show(self.checker, &trail) {
            dead_end::report(
                self.checker,
                self.ledger,
                verdict,
                &shown,
                &mut hunt.oracle,
                &hunt.ground.task,
                self.budget,
            );
        }
        self.budget.look()
    }

    /// The place in the trail of a dead state that follows one that can win.
    pub fn point_of_no_return(&mut self, trail: &[Visit]) -> Found<usize> {
        // Searches are easiest near the end, so it goes back from there by ever longer strides.
        let (mut alive, mut dead, mut stride) = (None, trail.len() - 1, 1);
        loop {
            let next = match alive {
                Some(alive) if alive + 1 == dead => return Ok(Some(dead)),
                Some(alive) => dead.midpoint(alive),
                None if dead == 0 => return Ok(None),
                None => dead.saturating_sub(stride),
            };
            match self.standing(trail[next].state)? {
                Standing::Winnable(_) => alive = Some(next),
                Standing::Dead => (dead, stride) = (next, 2 * stride),
                Standing::Unknown => return Ok(None),
            }
        }
    }

    pub fn verdict(&mut self, trail: &[Visit]) -> Found<Verdict> {
        let Some(shown) = self.hunt.ground.show(self.checker, trail) else { return Ok(None) };
        let steps = self.hunt.steps_for_a_search();
        by_search::verdict(self.checker, &mut self.hunt.oracle, &shown, steps, self.budget)
    }

    /// A short way on from a trail to where an action can change something, and `also` holds.
    pub fn approach(&mut self, action: ActionId, also: Cond, from: &[Visit]) -> Found<Trail> {
        let ground = &self.hunt.ground;
        let Some(own) = ground.own_move(action) else { return Ok(None) };
        let needs = Needs::of(&ground.task, own);
        let Some(needs) = needs.to_change_anything.or(needs.to_be_accepted) else { return Ok(None) };
        let needs = Evaluator::new(&ground.task.domains)
            .informative(&needs)
            .into_iter()
            .map(|(var, values)| Cond::Is(var, values));
        let guards = own
            .body
            .iter()
            .map_while(|stmt| if let StmtKind::Guard(cond, _) = &stmt.kind { Some(cond.clone()) } else { None });
        let goal = Cond::all(needs.chain(guards).chain([also]));
        /// There are few ways to start or wind a clock, and each is worth a longer search.
        const FOR_A_CLOCK: u64 = 4;
        let steps = self.hunt.steps_for_a_search() * if ground.touches_a_clock(action) { FOR_A_CLOCK } else { 1 };
        self.way_to(goal, from, steps)
    }

    pub fn way_to(&mut self, goal: Cond, from: &[Visit], steps: u64) -> Found<Trail> {
        let (model, ground) = (self.checker.model, &self.hunt.ground);
        let goal = Cond::all([goal, model.playing()]);
        let (game, share) = (Game::at(model, ground.unpacked(end(from))), self.budget.share(steps));
        let task = Task { goal, ..ground.task.clone().from_state(game.state().clone()) };
        // Luck may be what leads there, so a later pass allows it all.
        let task = calmed(&task).filter(|_| self.hunt.pass == 1).unwrap_or(task);
        let steps = dataflow::focused(&task, &share).and_then(|task| {
            let Some(heuristic) = FfHeuristic::new(&task, &share)? else { return Ok(None) };
            greedily(&game, &task, heuristic, TRIMMING.get(), &share)
        });
        self.budget.look()?;
        Ok(steps.ok().flatten().map(|steps| self.hunt.ground.extended(from, &steps)))
    }
}
