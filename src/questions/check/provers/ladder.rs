//! Rules out blame, one rung of time at a time.
//!
//! The top rung is the story in which every clock may be held back, and it settles all the blame that is no clock's. Each
//! rung below lets one more clock run, the shortest first, and asks only about that one. So the longest, which is the
//! hardest, need never be worked out if a hunt has caught it, or if it is sure to end the story.
//!
//! Each rung is an abstraction, so it can clear a suspect and never convict one.

use super::prelude::*;
use crate::engines::symbolic::{EMPTY, Event, Set};
use crate::questions::check::abstraction::{Coarseness, Holding, Rung, Tip, Widening, holdable_in, is_long, lean_task};
use crate::questions::check::blame::Suspect;
use hashbrown::HashSet;

/// It is climbed again with less widening, for as long as that may lift a doubt.
#[derive(Default)]
pub struct Ladder<'a> {
    /// How many of [`Widening::ALL`] have been begun.
    widenings: usize,
    climb: Option<Climb<'a>>,
    has_waited: bool,
    /// The most steps that its next rung has failed in.
    too_few: u64,
    /// The steps that its last rung took.
    last_cost: u64,
}

struct Climb<'a> {
    task: Task<'a>,
    widening: Widening,
    is_lax: bool,
    holdable: Vec<Suspect>,
    /// For each rung, by the number of clocks that are held back on it, what it could not rule out.
    doubts: Vec<Option<Doubts>>,
    /// The rungs still to do, the next one last.
    todo: Vec<Step>,
    /// Whether some turn on those so far leaves no win.
    has_fatal_turns: bool,
    /// Whether time ends the story from anywhere at all, so that no clock can be more than a deadline.
    never_lingers: bool,
}

type Doubts = HashSet<Obligation>;

#[derive(Clone, Copy)]
struct Step {
    freely: usize,
    /// More than `freely` if it is to tell ranks apart. That takes a larger abstraction, which most stories do not need.
    ranks: usize,
}

impl<'a> Prover<'a> for Ladder<'a> {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Harmless(_) | Obligation::InTime(_) | Obligation::Safe(_))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        /// A rung with no long clock running nearly always succeeds, so it is not kept waiting for a later round.
        const FOR_A_LIKELY_RUNG: u64 = 8;
        while !ledger.open(|own| self.decides(checker, own)).is_empty() {
            let next = self.climb.as_ref().and_then(|climb| Some((*climb.todo.last()?, climb)));
            let is_likely = match next {
                Some((step, climb)) => {
                    self.widenings == 1 && !climb.holdable.get(step.freely).is_some_and(|&own| is_long(checker, own))
                }
                None => self.widenings == 0,
            };
            // The other provers have their turn before what may well be hopeless or needless.
            if !is_likely && !std::mem::replace(&mut self.has_waited, true) {
                return Err(Stop::Work);
            }
            let steps = steps.saturating_mul(if is_likely { FOR_A_LIKELY_RUNG } else { 1 });
            // A rung on which a long clock runs is harder than the one above it.
            if steps <= self.too_few || !is_likely && next.is_some() && steps < self.last_cost {
                return Err(Stop::Work);
            }
            self.too_few = steps;
            let spent = budget.spent();
            match (&mut self.climb, Widening::ALL.get(self.widenings)) {
                (Some(climb), _) if !climb.todo.is_empty() => climb.step(checker, ledger, &budget.share(steps))?,
                (_, None) => break,
                (_, Some(&widening)) => {
                    self.climb = Climb::new(checker, widening, ledger, budget)?;
                    self.widenings += 1;
                }
            }
            (self.too_few, self.last_cost) = (0, budget.spent() - spent);
        }
        Ok(())
    }
}

impl<'a> Climb<'a> {
    /// `None` if it would be the same as the last.
    fn new(
        checker: &Checker<'a>,
        widening: Widening,
        ledger: &mut Ledger,
        budget: &Budget,
    ) -> Result<Option<Climb<'a>>, Stop> {
        let task = lean_task(checker, Watch::Nothing, ledger, budget)?;
        if !widening.is_news(checker, &task) {
            return Ok(None);
        }
        let (holdable, clocks) = holdable_in(checker, &task, budget)?;
        let todo = (0..=clocks).map(|freely| Step { freely, ranks: freely }).collect();
        let doubts = vec![None; clocks + 1];
        Ok(Some(Climb {
            task,
            widening,
            is_lax: true,
            holdable,
            doubts,
            todo,
            has_fatal_turns: false,
            never_lingers: false,
        }))
    }

    fn step(&mut self, checker: &Checker<'a>, ledger: &mut Ledger, budget: &Budget<'a>) -> Result<(), Stop> {
        if let Some(&step) = self.todo.last() {
            let finer = self.take(step, checker, ledger, budget)?;
            self.todo.pop();
            self.todo.extend(finer);
            self.conclude(checker, ledger);
        }
        Ok(())
    }

    /// Gives a finer step for the same rung, if that may lift some of its doubts.
    fn take(
        &mut self,
        step: Step,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        budget: &Budget<'a>,
    ) -> Result<Option<Step>, Stop> {
        let Step { freely, ranks } = step;

        let holding = Holding { holdable: &self.holdable, freely, ranks };
        let coarseness = Coarseness { widening: self.widening, is_lax: self.is_lax && ranks == freely };
        let Some(mut rung) = Rung::of(checker, &self.task, holding, coarseness, budget)? else {
            self.is_lax = false;
            return self.take(step, checker, ledger, budget);
        };
        let events = rung.space.events()?;
        ledger.prove_the_rest(|own| matches!(own, Obligation::Safe(site) if !events.contains(&Event::Fault(site))));
        if freely == 0 && rung.winning != EMPTY {
            ledger.prove(Obligation::Winnable);
        }

        let is_the_top = freely + 1 == self.doubts.len();
        // The ranks that this rung answers for. Those above the last that it tells apart are all suspected alike.
        let last = if is_the_top { self.holdable.len() } else { freely + 1 };
        let (mut doubts, mut saved, future) = (Doubts::new(), rung.winning, rung.future()?);
        for rank in (freely + 1..=last).filter(|_| future != EMPTY) {
            let mut late = future;
            if rank <= ranks {
                let gained = rung.gains(rank, &mut saved, future)?;
                late = rung.after(gained)?;
            }
            doubts.extend(self.doubts_of(checker, &mut rung, self.holdable[rank - 1], late, &mut ledger.tips)?);
        }
        if rung.may_begin_lost()? {
            doubts.insert(Obligation::Harmless(Suspect::Start));
        }
        if is_the_top && ranks < last && future != EMPTY {
            doubts.extend(checker.suspects.all(checker.model).map(Obligation::Harmless));
        } else if is_the_top {
            doubts.extend(rung.past_saving(saved, &mut ledger.tips)?.into_iter().map(Obligation::Harmless));
        }
        if is_the_top && freely > 0 {
            let everywhere = rung.space.reachable;
            self.never_lingers = rung.ends_in_time(checker, &self.task, everywhere)?;
        }
        // Unless a rung above has dead ends, every one on a lower rung is its clock's own.
        let may_be_finer = ranks < last && !doubts.is_empty() && (is_the_top || self.has_fatal_turns);
        self.has_fatal_turns |= rung.is_ever_lost;
        self.doubts[freely] = Some(doubts);
        Ok(may_be_finer.then_some(Step { freely, ranks: last }))
    }

    /// `late` is all that can follow where a suspect may have lost the story by going on.
    fn doubts_of(
        &self,
        checker: &Checker<'a>,
        rung: &mut Rung<'a>,
        suspect: Suspect,
        late: Set,
        tips: &mut Vec<Tip>,
    ) -> Result<Doubts, Stop> {
        let mut doubts = Doubts::new();
        if late == EMPTY {
            return Ok(doubts);
        }
        tips.extend(rung.tip_into(vec![suspect], late)?);
        if checker.suspects.clock(suspect).is_none() {
            return Ok(Doubts::from([Obligation::Harmless(suspect)]));
        } else if !self.never_lingers && !rung.ends_in_time(checker, &self.task, late)? {
            doubts.insert(Obligation::Harmless(suspect));
        }
        doubts.insert(Obligation::InTime(suspect));
        doubts.extend(rung.starters(checker, suspect, late, tips)?.into_iter().map(Obligation::Harmless));
        Ok(doubts)
    }

    fn starts_with_luck(&self) -> bool {
        let mut has_luck = false;
        walk(&self.task.start, &self.task.routines, &mut |stmt| {
            has_luck |= matches!(stmt.kind, StmtKind::Chance { .. })
        });
        has_luck
    }

    /// Proves all that no rung has doubted, and none that is left could.
    fn conclude(&self, checker: &Checker, ledger: &mut Ledger) {
        let mut doubts = Doubts::new();
        for (rung, known) in self.doubts.iter().enumerate() {
            if let Some(known) = known {
                doubts.extend(known);
                continue;
            }
            let clock = self.holdable[rung];
            doubts.insert(Obligation::InTime(clock));
            doubts.extend(self.starts_with_luck().then_some(Obligation::Harmless(Suspect::Start)));
            doubts.extend((!self.never_lingers).then_some(Obligation::Harmless(clock)));
            doubts.extend(checker.suspects.starters(checker.model, clock).into_iter().map(Obligation::Harmless));
        }
        ledger.prove_the_rest(|own| match own {
            Obligation::Needless(_) => self.todo.is_empty() && !self.has_fatal_turns,
            _ => own.is_about_dead_ends() && !doubts.contains(&own),
        });
    }
}
