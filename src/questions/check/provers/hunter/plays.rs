//! The ways in which players spoil a story, each as a job that makes up such plays.

use super::super::goals::report_broken;
use super::super::tour::novelty_class;
use super::ground::{Trail, Visit, end};
use super::{Job, Outing};
use crate::base::budget::Stop;
use crate::base::limits;
use crate::engines::search::{Space, Turns};
use crate::model::play::{Response, room_inside_itself};
use crate::model::*;
use crate::questions::check::blame::Suspect;
use crate::questions::check::obligation::Obligation;
use crate::questions::check::witness::{Shown, TRIMMING};
use crate::questions::instrument::{Wanted, reach};
use crate::questions::solve::Shortcuts;
use hashbrown::HashSet;
use std::collections::VecDeque;

/// The longest that one action is repeated, or that time is let pass.
const LONGEST_RUN: usize = 1 << 12;
const SELDOM: usize = 8;
const MOST_WINS: usize = 64;

impl Outing<'_, '_> {
    pub fn tour(&mut self) -> Result<(), Stop> {
        const MOST_STATES: usize = 1 << 11;
        let (win, signature) = (self.hunt.wins[0].clone(), &self.checker.model.signature);
        let (mut facts, mut queue) = (HashSet::new(), VecDeque::new());
        let mut seeds = (1..win.len()).map(|turns| win[..turns].to_vec());
        for _ in 0..MOST_STATES + win.len() {
            let Some(trail): Option<Trail> = queue.pop_front().or_else(|| seeds.next()) else { break };
            for visit in self.hunt.ground.turns(end(&trail), None, self.budget)? {
                let known = self.hunt.approaches.get(&visit.action).map(Vec::len);
                if known.is_none_or(|known| trail.len() < known) && visit.state != end(&trail) {
                    self.hunt.approaches.insert(visit.action, trail.clone());
                }
                let (ground, before) = (&self.hunt.ground, facts.len());
                let changed = ground.effects(end(&trail), visit).into_iter();
                facts.extend(changed.map(|var| (var, novelty_class(signature, var, ground.value(visit.state, var)))));
                if facts.len() > before && ground.is_playing(visit.state) {
                    let longer = [&trail[..], &[visit]].concat();
                    if !self.glance_at(&longer)? {
                        queue.push_back(longer);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn stray(&mut self, win: usize) -> Result<(), Stop> {
        let win = self.hunt.wins[win].clone();
        for turns in 1..win.len() {
            let (mut trail, from) = (win[..turns].to_vec(), win[turns - 1].state);
            // Luck in the stages is much the same after any command, so it is tried in full only after that of the win.
            let mut visits = self.hunt.ground.turns(from, Some(win[turns].action), self.budget)?;
            visits.extend(self.hunt.ground.rolled_turns(from, None, self.budget)?);
            for visit in visits {
                let (ground, is_a_deed) = (&self.hunt.ground, self.hunt.ground.is_a_deed(visit.action));
                let walks = ground.value(visit.state, POSITION) != ground.value(from, POSITION);
                if visit == win[turns]
                    || !(is_a_deed || walks || visit.action == win[turns].action)
                    || !ground.is_playing(visit.state)
                {
                    continue;
                }
                trail.truncate(turns);
                trail.push(visit);
                if is_a_deed {
                    self.hunt.ground.repeat(&mut trail, visit.action, LONGEST_RUN.isqrt(), self.budget)?;
                }
                self.glance_at(&trail)?;
            }
        }
        Ok(())
    }

    /// Late turns come first: the less there is left to do, the easier it is to prove that there is too little time.
    pub fn run_down(&mut self, win: usize) -> Result<(), Stop> {
        /// Searches, from where the rest of the win no longer works.
        const MOST_SEARCHES: usize = 2;
        let (win, suspects, mut searches) = (self.hunt.wins[win].clone(), &self.checker.suspects, 0);
        for turns in (1..win.len()).rev().filter(|_| !suspects.holdable.is_empty()) {
            let state = self.hunt.ground.unpacked(win[turns - 1].state);
            let is_running = |&suspect: &Suspect| suspects.clock(suspect).is_some_and(|clock| clock.is_running(&state));
            let walks = self.hunt.ground.value(win[turns].state, POSITION) != state[POSITION];
            let is_timed = !walks && suspects.holdable.iter().any(is_running);
            // With no clock running, time can still bring a thief or the dusk.
            if !is_timed && self.hunt.pass == 1 && !turns.is_multiple_of(SELDOM) {
                continue;
            }
            let Some(trail) = self.wait_out(win[..turns].to_vec())? else { continue };
            if !is_timed
                || searches == MOST_SEARCHES * self.hunt.pass as usize
                || self.hunt.ground.still_wins(&trail, &win[turns..], self.budget)?
            {
                continue;
            }
            searches += 1;
            // A win from there has had to use up a refill, and may have none for the next time.
            if let Some(other) = self.search_from(&trail)?.filter(|_| searches == 1) {
                self.run_down_soon(other);
            }
        }
        Ok(())
    }

    fn run_down_soon(&mut self, win: Trail) {
        /// Where refills never run out, this would go on for ever.
        const MOST_IN_A_PASS: u32 = 12;
        self.hunt.refills += 1;
        if self.hunt.refills <= MOST_IN_A_PASS {
            let win = self.keep(win);
            self.hunt.jobs.push_front(Job::RunDown(win));
        }
    }

    /// Lets time pass. Gives the trail back if that has changed something, and is neither plainly fatal nor the end.
    fn wait_out(&mut self, mut trail: Trail) -> Result<Option<Trail>, Stop> {
        let (first, turns, model) = (end(&trail), trail.len() - 1, self.checker.model);
        let is_about_to_end = self.hunt.ground.idle(&mut trail, LONGEST_RUN, self.budget)?;
        if end(&trail) == first || self.glance_at(&trail)? {
            return Ok(None);
        } else if !is_about_to_end {
            self.hunt.ground.back_to_the_last_tick(&mut trail, turns);
            return Ok(Some(trail));
        }
        let (moved, suspects) = (self.hunt.ground.differing(first, end(&trail)), &self.checker.suspects);
        let has_moved = |&&suspect: &&Suspect| suspects.clock(suspect).is_some_and(|clock| moved.contains(&clock.var));
        for &clock in suspects.holdable.iter().filter(has_moved) {
            let is_known = suspects.waiver(model, clock).is_none() && !self.ledger.is_open(Obligation::InTime(clock));
            if !is_known && self.is_worth_a_try(clock) {
                self.search_from(&trail)?;
                break;
            }
        }
        Ok(None)
    }

    pub fn unready(&mut self, win: usize) -> Result<(), Stop> {
        let win = self.hunt.wins[win].clone();
        for turn in 1..win.len() - 1 {
            let (from, ground) = (win[turn - 1].state, &mut self.hunt.ground);
            let (before, others) = (ground.unpacked(from), ground.rolled_turns(from, None, self.budget)?);
            let walks = |visit: &Visit| ground.value(visit.state, POSITION) != before[POSITION];
            let own = Some(win[turn]).filter(|own| walks(own) || ground.is_a_deed(own.action));
            let early =
                Vec::from_iter(others.into_iter().filter(|other| walks(other) && other.action != win[turn].action));
            let lacks = self.lacks(&before);
            let is_left = |lack: &&(VarId, Value)| self.checker.model.signature.roles[lack.0] == Role::Place;
            let everything_left = Vec::from_iter(lacks.iter().filter(is_left).copied());
            let mut risky = Vec::from_iter(own);
            for walk in early {
                // Most walks can be retraced, which one test shows.
                if self.would_be_fatal(&before, &everything_left, walk)? {
                    risky.push(walk);
                }
            }
            for visit in risky {
                self.try_unready(&[&win[..turn], &[visit]].concat())?;
            }
        }
        Ok(())
    }

    /// Tries the last turn of a trail with each lack that would make it fatal.
    fn try_unready(&mut self, trail: &[Visit]) -> Result<(), Stop> {
        let (before, turn) = (self.hunt.ground.unpacked(trail[trail.len() - 2].state), trail[trail.len() - 1]);
        let suspect = self.checker.suspects.of_action(turn.action);
        for lack in self.lacks(&before) {
            if self.would_be_fatal(&before, &[lack], turn)? && self.is_worth_a_try(suspect) {
                self.go_unready(trail, &before, lack)?;
            }
        }
        Ok(())
    }

    /// Each thing left behind instead of carried, each number at either end of its range, and each puzzle not yet solved.
    fn lacks(&self, state: &State) -> Vec<(VarId, Value)> {
        let (task, mut lacks) = (&self.hunt.ground.task, Vec::new());
        for var in (POSITION + 1..state.len()).filter(|&var| self.hunt.oracle.matters(var)) {
            let (least, most) = task.domains[var].bounds().unwrap_or_default();
            match task.signature.roles[var] {
                Role::Place if state[var] != CARRIED => {}
                Role::Place if task.domains[var].contains(state[POSITION]) => lacks.push((var, state[POSITION])),
                Role::Place => lacks.push((var, task.initial[var])),
                Role::Resource => lacks.extend([(var, least), (var, most)]),
                Role::Timer => {}
                _ => lacks.push((var, task.initial[var])),
            }
        }
        lacks.retain(|&(var, value)| value != state[var]);
        lacks
    }

    /// Whether a turn would plainly be a point of no return, had some variables other values.
    fn would_be_fatal(&mut self, before: &State, instead: &[(VarId, Value)], turn: Visit) -> Result<bool, Stop> {
        let (mut state, domains) = (before.clone(), &self.hunt.ground.task.domains);
        instead.iter().for_each(|&(var, value)| state[var] = value);
        if instead.iter().any(|&(var, value)| !domains[var].contains(value))
            || room_inside_itself(self.checker.model, &state).is_some()
        {
            return Ok(false);
        }
        let mut trail = vec![Visit { action: 0, state: self.hunt.ground.add(&state) }];
        Ok(self.hunt.ground.follow(&mut trail, turn, self.budget)?
            && self.is_plainly_dead(trail[1].state)?
            && !self.is_plainly_dead(trail[0].state)?)
    }

    /// Looks for a way to the last turn of a trail with the variable at some such value.
    fn go_unready(&mut self, trail: &[Visit], before: &State, (var, worst): (VarId, Value)) -> Result<(), Stop> {
        let (turn, mut harmless, mut fatal) = (trail[trail.len() - 1], before[var], worst);
        let values = match self.checker.model.signature.roles[var] {
            Role::Resource => {
                while harmless.abs_diff(fatal) > 1 {
                    let middle = harmless.midpoint(fatal);
                    if self.would_be_fatal(before, &[(var, middle)], turn)? {
                        fatal = middle
                    } else {
                        harmless = middle
                    }
                }
                Values::between(fatal.min(worst), fatal.max(worst))
            }
            Role::Place => Values::one(CARRIED).complement(),
            _ => Values::one(worst),
        };
        for from in [&trail[..trail.len() - 1], &trail[..1]] {
            if let Some(mut other) = self.approach(turn.action, Cond::Is(var, values.clone()), from)?
                && self.hunt.ground.follow(&mut other, turn, self.budget)?
                && self.is_plainly_dead(end(&other))?
            {
                return self.look_into(&other);
            }
        }
        Ok(())
    }

    fn earliest(&mut self, action: ActionId) -> Result<Option<Trail>, Stop> {
        if !self.hunt.approaches.contains_key(&action) {
            let beginning = self.hunt.wins[0][..1].to_vec();
            if let Some(trail) = self.approach(action, Cond::Const(true), &beginning)? {
                self.hunt.approaches.insert(action, trail);
            }
        }
        Ok(self.hunt.approaches.get(&action).cloned())
    }

    pub fn spend(&mut self, action: ActionId) -> Result<(), Stop> {
        let Some(mut trail) = self.earliest(action)? else { return Ok(()) };
        let Some(visit) = self.hunt.ground.rolled_turns(end(&trail), Some(action), self.budget)?.pop() else {
            return Ok(());
        };
        trail.push(visit);
        if !self.hunt.ground.is_playing(visit.state) {
            return Ok(());
        }
        self.try_unready(&trail)?;
        self.try_too_soon(&trail)?;
        // It may have started a clock.
        self.wait_out(trail.clone())?;
        self.hunt.ground.repeat(&mut trail, action, LONGEST_RUN, self.budget)?;
        if self.ledger.is_refuted(Obligation::Harmless(self.checker.suspects.of_action(action))) {
            return Ok(());
        }
        let is_news = self.hunt.ground.touches_a_clock(action)
            || self.hunt.wins.iter().all(|win| win[1..].iter().all(|visit| visit.action != action));
        if let Some(win) = self.search_from(&trail)?.filter(|_| is_news) {
            // A win that has wasted something may have nothing left to make up for wasted time.
            if self.hunt.ground.touches_a_clock(action) {
                self.run_down_soon(win);
            } else {
                let win = self.keep(win);
                self.hunt.jobs.push_back(Job::RunDown(win));
            }
        }
        Ok(())
    }

    /// A trail may have come by way of all that makes its last turn harmless. If what that turn does would be fatal at
    /// the beginning, this goes straight there.
    fn try_too_soon(&mut self, trail: &[Visit]) -> Result<(), Stop> {
        let (ground, turn, beginning) = (&self.hunt.ground, trail[trail.len() - 1], &trail[..1]);
        let mut state = ground.unpacked(end(beginning));
        for var in ground.effects(trail[trail.len() - 2].state, turn) {
            state[var] = ground.value(turn.state, var);
        }
        if room_inside_itself(self.checker.model, &state).is_none()
            && !self.ledger.is_refuted(Obligation::Harmless(self.checker.suspects.of_action(turn.action)))
            && self.hunt.oracle.is_plainly_dead(|var| state[var], self.budget)?
            && let Some(mut direct) = self.approach(turn.action, Cond::Const(true), beginning)?
            && self.hunt.ground.follow(&mut direct, turn, self.budget)?
        {
            self.glance_at(&direct)?;
        }
        Ok(())
    }

    pub fn provoke(&mut self, mishap: StmtId) -> Result<(), Stop> {
        let (beginning, steps) = (self.hunt.wins[0][..1].to_vec(), self.hunt.steps_for_a_search());
        let wanted = Wanted {
            statement: &|stmt| stmt.id == mishap && matches!(stmt.kind, StmtKind::Set(..)),
            may_end: false,
            ..Wanted::NOTHING
        };
        let (from, shortcuts) =
            (self.hunt.ground.unpacked(end(&beginning)), Shortcuts { only_searches: true, trimming: TRIMMING.get() });
        if let Some(path) =
            reach(self.checker.model, &wanted, Some(&from), shortcuts, &self.budget.share(2 * steps)).paths.pop()
        {
            let trail = self.hunt.ground.extended(&beginning, &path.steps);
            self.glance_at(&trail)?;
        }
        self.budget.look()
    }

    fn keep(&mut self, win: Trail) -> usize {
        if self.hunt.wins.len() < MOST_WINS {
            self.hunt.wins.push(win);
            return self.hunt.wins.len() - 1;
        }
        let place = self.hunt.ground.dice.usize(1..MOST_WINS);
        self.hunt.wins[place] = win;
        place
    }

    pub fn crank(&mut self, action: ActionId) -> Result<(), Stop> {
        let (model, ground) = (self.checker.model, &self.hunt.ground);
        let may_fault = !self.ledger.open(|own| matches!(own, Obligation::Safe(_))).is_empty();
        let Some(trail) = self.hunt.approaches.get(&action).filter(|_| may_fault) else { return Ok(()) };
        // The states are not kept, since there may be millions. Every chance that matters takes its first branch.
        let (mut state, mut turns, mut times) = (ground.pool.get(end(trail)).to_vec(), Turns::default(), 0usize);
        // A loop is noticed when it comes back to this.
        let mut landmark = state.clone();
        loop {
            ground.space.turns(&state, Some(action), &mut turns, self.budget)?;
            match turns.iter().next() {
                Some(turn) if *turn.state == *landmark || times == limits::REPEATS => return Ok(()),
                Some(turn) => state.copy_from_slice(turn.state),
                None => break,
            }
            times += 1;
            if times.is_power_of_two() {
                landmark.copy_from_slice(&state);
            }
        }
        let chances = ground.task.chances();
        let luck = &mut |stmt: &Stmt, odds: Odds| chances.contains(&stmt.id) || odds.likelier();
        let mut last: State = (0..model.vars.len()).map(|var| ground.space.value(&state, var)).collect();
        if last[model.ending] != PLAYING
            || !matches!(model.take_turn(&mut last, action, luck).verdict, interpreter::Verdict::Fault(_))
        {
            return Ok(());
        }
        let Some(Shown { mut game, .. }) = ground.show(self.checker, trail) else { return Ok(()) };
        for _ in 0..times {
            self.budget.spend(model.vars.len())?;
            game.play_with_luck(model.command(action), luck);
        }
        let (before, reply) = (game.state().clone(), game.play_with_luck(model.command(action), luck));
        if matches!(reply.response, Response::Fault(_)) {
            report_broken(self.checker, &Shown { game, reply, turn: Some((before, action)) }, self.ledger);
        }
        Ok(())
    }

    /// Follows a win, now and then leaving out a step, adding some or letting time pass; or sets off from it at random.
    pub fn wander(&mut self) -> Result<(), Stop> {
        /// One in so many turns has a slip.
        const CARE: [u32; 3] = [4, 12, 40];
        const LONGEST_RAMBLE: usize = 60;
        let ground = &mut self.hunt.ground;
        let win = &self.hunt.wins[ground.dice.usize(..self.hunt.wins.len())];
        let (care, rambles) = (CARE[ground.dice.usize(..CARE.len())], ground.dice.bool());
        let turns = if rambles { ground.dice.usize(1..=win.len()) } else { win.len() };
        let mut trail = win[..1].to_vec();
        for &visit in &win[1..turns] {
            if ground.dice.u32(..care) == 0 {
                match ground.dice.u8(..4) {
                    0 if ground.value(visit.state, POSITION) == ground.value(end(&trail), POSITION) => continue,
                    1 => {
                        let turns = 1 << ground.dice.u32(..6);
                        ground.idle(&mut trail, turns, self.budget)?;
                    }
                    _ => ground.slip(&mut trail, false, self.budget)?,
                }
            }
            ground.follow(&mut trail, visit, self.budget)?;
        }
        for _ in 0..if rambles { ground.dice.usize(1..LONGEST_RAMBLE) } else { 0 } {
            ground.slip(&mut trail, true, self.budget)?;
        }
        match ground.value(end(&trail), self.checker.model.ending) {
            WON => return Ok(()),
            LOST => _ = trail.pop(),
            _ => {}
        }
        if trail.len() > 1
            && let Some(win) =
                self.search_from(&trail)?.filter(|win| win.len() < LONGEST_RUN.isqrt() + 2 * self.hunt.wins[0].len())
        {
            self.keep(win);
        }
        Ok(())
    }
}
