//! Leaves out and moves the deeds of a route, at random, for as long as that goes on paying.

use super::Better;
use super::itinerary::{Call, Moment, Traveller, Words};
use crate::base::budget::{Budget, Stop};
use crate::engines::search::{Packed, ROUNDING, Route, Space, Turns};
use crate::model::program::Task;
use std::ops::Range;

/// A winning play: its calls, the moment before each, and the moment of the win.
#[derive(Clone)]
struct Play {
    calls: Vec<Call>,
    moments: Vec<Moment>,
}

struct Improver<'a> {
    traveller: Traveller<'a>,
    better: Better,
    will_do: Test<'a>,
    play: Play,
    best: Play,
    budget: &'a Budget<'a>,
    /// The work done when the play last got better.
    improved_at: u64,
    dice: fastrand::Rng,
}

/// Whether a state that is no win will do as the end of a route.
pub type Test<'a> = &'a mut dyn FnMut(&[u64]) -> bool;

/// Gives the turns that were played.
pub fn improve(
    space: &Packed,
    task: &Task,
    route: &mut Route,
    better: Better,
    will_do: Test,
    budget: &Budget,
) -> Result<u64, Stop> {
    let surprisals: Vec<f64> = route.likeliest_turns(space, budget)?.into_iter().map(|turn| turn.1).collect();
    let first = Moment { state: Words::from_slice(&route.states[0]), turns: 0, surprisal: surprisals[0] };
    let whole = Moment { turns: route.actions.len() as u32, surprisal: surprisals.iter().sum(), ..first.clone() };
    // A route cannot always be found again from its deeds alone. Its walks then count as deeds too.
    for keeps_walks in [false, true] {
        let (traveller, calls) = Traveller::of(route, keeps_walks, space, task, budget)?;
        // A stand-in with no states, for the first replay to take its calls from.
        let unknown = Moment { state: Words::new(), turns: u32::MAX, surprisal: 0.0 };
        let play = Play { moments: [vec![first.clone()], vec![unknown; calls.len()]].concat(), calls };
        let (best, dice) = (play.clone(), fastrand::Rng::with_seed(0));
        let mut improver =
            Improver { traveller, better, will_do: &mut *will_do, best, play, budget, improved_at: 0, dice };
        let Some(play) = improver.replay(0..0, Vec::new(), 0)? else { continue };
        (improver.best, improver.play) = (play.clone(), play);
        // Whatever has been gained by the time that the budget runs out is kept.
        _ = improver.search();

        let Improver { mut traveller, best, .. } = improver;
        if is_better(better, best.end(), &whole) {
            *route = traveller.route(&best.moments, &best.calls)?;
        }
        return Ok(traveller.work);
    }
    Ok(0)
}

fn is_better(better: Better, a: &Moment, b: &Moment) -> bool {
    let luck = if (a.surprisal - b.surprisal).abs() < ROUNDING {
        std::cmp::Ordering::Equal
    } else {
        a.surprisal.total_cmp(&b.surprisal)
    };
    let length = a.turns.cmp(&b.turns);
    if better == Better::Shorter { length.then(luck) } else { luck.then(length) }.is_lt()
}

impl Play {
    fn end(&self) -> &Moment {
        &self.moments[self.calls.len()]
    }
}

impl Improver<'_> {
    fn search(&mut self) -> Result<(), Stop> {
        const LONGEST_RUN: usize = 6;
        /// One change in this many may make the play a little longer, while it is within `STRAY` turns of the best.
        const BOLD: u32 = 20;
        const STRAY: u32 = 2;
        /// The turns, for each call, that are played in vain before giving up.
        const PATIENCE: u64 = 1500;
        const MOST_WORK: u64 = 600_000;
        self.try_other_starts()?;
        for call in (0..self.play.calls.len()).rev() {
            if call < self.play.calls.len() {
                self.attempt(call..call + 1, Vec::new(), 0)?;
            }
        }
        let mut dice = self.dice.fork();
        while self.play.calls.len() > 1
            && self.traveller.work < MOST_WORK.min(self.improved_at + PATIENCE * self.play.calls.len() as u64)
        {
            self.traveller.work += u64::from(dice.u32(..8) == 0);
            self.budget.tick()?;
            // The last call is the one that wins.
            let (calls, count) = (&self.play.calls, self.play.calls.len() - 1);
            let length = dice.usize(1..=LONGEST_RUN).min(dice.usize(1..=LONGEST_RUN)).min(count);
            let from = dice.usize(..=count - length);
            let reach = [4, 12, count][dice.usize(..3)];
            let to = dice.usize(from.saturating_sub(reach)..=(from + reach).min(count - length));
            let window = from.min(to)..from.max(to) + length;
            let mut changed = calls[window.clone()].to_vec();
            if from == to {
                changed.clear();
            } else if from < to {
                changed.rotate_left(length);
            } else {
                changed.rotate_right(length);
            }
            // Many a deed can be done wherever the player happens to be.
            if length == 1 && from != to && dice.u32(..4) == 0 {
                let at = to - window.start;
                changed[at].1 = changed.get(at + 1).unwrap_or(&calls[window.end]).1;
            }
            let has_strayed = self.play.end().turns > self.best.end().turns + STRAY;
            let slack = if !has_strayed && dice.u32(..BOLD) == 0 { 2 } else { 0 };
            if self.may_pay(window.clone(), &changed, slack) {
                self.attempt(window, changed, slack)?;
            }
        }
        Ok(())
    }

    /// Luck in `start` that the win turns out not to need should go its likeliest way.
    fn try_other_starts(&mut self) -> Result<(), Stop> {
        const MOST_TRIED: usize = 8;
        let mut turns = Turns::default();
        self.traveller.space.begin(&mut turns, self.budget)?;
        let mut starts: Vec<_> = turns.iter().filter(|turn| turn.surprisal < self.play.moments[0].surprisal).collect();
        starts.sort_by(|a, b| a.surprisal.total_cmp(&b.surprisal));
        for start in starts.into_iter().take(MOST_TRIED) {
            let kept = self.play.clone();
            self.play.moments[0] =
                Moment { state: Words::from_slice(start.state), turns: 0, surprisal: start.surprisal };
            let play = self.replay(0..0, Vec::new(), 0)?;
            self.play = play.filter(|play| is_better(self.better, play.end(), kept.end())).unwrap_or(kept);
            self.best = self.play.clone();
        }
        Ok(())
    }

    /// Whether the map allows a change to be no longer than what it replaces.
    fn may_pay(&mut self, window: Range<usize>, changed: &[Call], slack: u32) -> bool {
        let (Play { calls, moments }, traveller) = (&self.play, &mut self.traveller);
        let (mut room, mut turns) = (traveller.room(&moments[window.start]), moments[window.start].turns);
        for &call in changed.iter().chain([&calls[window.end]]) {
            turns = turns.saturating_add(1 + traveller.map.distance(room, call.1));
            room = traveller.room_after(call);
        }
        turns <= moments[window.end + 1].turns + slack
    }

    /// Keeps a change unless it is for the worse, and now and then even so: it may open the way for a larger gain.
    fn attempt(&mut self, window: Range<usize>, changed: Vec<Call>, slack: u32) -> Result<(), Stop> {
        let Some(play) = self.replay(window, changed, slack)? else { return Ok(()) };
        if is_better(self.better, play.end(), self.best.end()) {
            let is_gain = self.better == Better::Likelier || play.end().turns < self.best.end().turns;
            self.improved_at = if is_gain { self.traveller.work } else { self.improved_at };
            self.best = play.clone();
        }
        if self.better == Better::Shorter || !is_better(self.better, self.play.end(), play.end()) {
            self.play = play;
        }
        Ok(())
    }

    /// The play with other calls in a window, if that wins and is at most `slack` turns longer. A few calls that
    /// have no effect may be helped along or left out.
    fn replay(&mut self, window: Range<usize>, changed: Vec<Call>, slack: u32) -> Result<Option<Play>, Stop> {
        const MOST_FAILURES: usize = 3;
        /// A play that has fallen this far behind is not going to catch up.
        const HOPELESS: u32 = 6;
        let (mut steps, mut failures) = (Vec::<(Call, Moment)>::new(), 0);
        let later = (window.end..self.play.calls.len()).map(Some);
        for (nth, index) in std::iter::repeat_n(None, changed.len()).chain(later).enumerate() {
            let call = index.map_or_else(|| changed[nth], |index| self.play.calls[index]);
            let now = steps.last().map_or(&self.play.moments[window.start], |step| &step.1).clone();
            match self.traveller.call(&now, call, self.budget)? {
                Some(moment) => steps.push((call, moment)),
                None if failures == MOST_FAILURES => break,
                None => {
                    failures += 1;
                    steps.extend(self.help(now, call)?);
                }
            }
            let (Some((_, now)), old) = (steps.last(), &self.play) else { continue };
            let is_last = index == Some(old.calls.len() - 1);
            let has_won = self.traveller.space.is_goal(&now.state) || is_last && (self.will_do)(&now.state);
            let next = if has_won { Some(old.calls.len()) } else { index.map(|index| index + 1) };
            let Some((next, was)) = next.map(|next| (next, &old.moments[next])) else { continue };
            let is_back_on_track = has_won || now.state == was.state;
            if now.turns > was.turns.saturating_add(slack).saturating_add(if is_back_on_track { 0 } else { HOPELESS }) {
                break;
            } else if is_back_on_track {
                let (turns, surprisal) = (now.turns, now.surprisal);
                let shifted = |moment: &Moment| Moment {
                    state: moment.state.clone(),
                    turns: turns + (moment.turns - was.turns),
                    surprisal: surprisal + (moment.surprisal - was.surprisal),
                };
                let mut play = (old.calls[..window.start].to_vec(), old.moments[..=window.start].to_vec());
                play.extend(steps);
                play.extend(old.calls[next..].iter().copied().zip(old.moments[next + 1..].iter().map(shifted)));
                return Ok(Some(Play { calls: play.0, moments: play.1 }));
            }
        }
        Ok(None)
    }

    /// The steps of one try at getting a call to work; none if it fails.
    fn help(&mut self, mut now: Moment, call: Call) -> Result<Vec<(Call, Moment)>, Stop> {
        const MOST_WAITS: usize = 3;
        let mut steps = Vec::new();
        let Some((remedy, is_wait)) = self.traveller.remedy(&now, &mut self.dice, self.budget)? else {
            return Ok(steps);
        };
        for _ in 0..if is_wait { MOST_WAITS } else { 1 } {
            let Some(after) = self.traveller.call(&now, remedy, self.budget)? else { break };
            steps.push((remedy, after.clone()));
            now = after;
            if let Some(done) = self.traveller.call(&now, call, self.budget)? {
                steps.push((call, done));
                return Ok(steps);
            }
        }
        Ok(Vec::new())
    }
}
