//! Looks for dead ends without the state space, by playing as a careless player would. It proves nothing but that the
//! story can or cannot be won, and all that it finds is replayed.
//!
//! `plays` makes up plays that may well end dead. `verify` asks whether one does, finds its point of no return, and
//! reports that, once `shorten` has cut it down. `ground` is the story as they see it. The
//! `tracker` makes up no plays, but follows tips.

mod ground;
mod plays;
mod shorten;
mod tracker;
mod verify;

pub use tracker::Tracker;

use super::prelude::{Budget, Checker, Ledger, Obligation, Prover, Stop};
use crate::base::threshold::Threshold;
use crate::model::play::Step;
use crate::model::*;

use crate::questions::check::blame::Suspect;
use crate::questions::check::errors::unwinnable;
use crate::questions::check::oracle::{Oracle, first_win};
use crate::questions::solve::{Shortcuts, Solution, Verdict};
use ground::{Ground, Trail, end};
use hashbrown::HashMap;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Hunter<'a> {
    hunt: Option<Hunt<'a>>,
}

struct Hunt<'a> {
    ground: Ground<'a>,
    oracle: Oracle<'a>,
    wins: Vec<Trail>,
    /// The turns of the first of those.
    walkthrough: Vec<Step>,
    mishaps: Vec<StmtId>,
    /// For each action, the shortest trail known to a state that accepts it.
    approaches: HashMap<ActionId, Trail>,
    jobs: VecDeque<Job>,
    /// How often each suspect has been looked into in this pass.
    tried: HashMap<Suspect, u32>,
    /// How often a fatal turn of each action has been judged in this pass, and brought no news.
    in_vain: HashMap<ActionId, u32>,
    /// How many times the jobs have been gone through. Each pass gives its searches more steps.
    pass: u32,
    /// The wins with a refill used up that this pass has come to.
    refills: u32,
    /// How many states were known when this pass began. A pass that adds few has about exhausted the story.
    states_before: usize,
}

/// The wins are named by their place in [`Hunt::wins`].
#[derive(Clone, Copy, Debug)]
enum Job {
    /// Every state that shows something new, outwards from the start and then from a win.
    Tour,
    /// Each command at each turn of a win.
    Stray(usize),
    /// All the time that can pass, at each turn of a win.
    RunDown(usize),
    /// Each turn of a win, and each walk that it could take early, without something that was carried or saved for it.
    Unready(usize),
    /// An action as early as it can be taken, and as often.
    Spend(ActionId),
    /// The same, for as long as it takes to make a counter overflow.
    Crank(ActionId),
    /// A play that strays from a win at random.
    Wander,
    /// The soonest way to this statement of a thread, a script or a hook, which may take away what a win needs.
    Provoke(StmtId),
}

/// After so many passes a further find is not to be expected.
const PASSES: Threshold<u32> = Threshold { usual: 6, tiny: 2 };
const FIRST_STEPS_FOR_A_SEARCH: u64 = 1 << 19;
const FIRST_WANDERS: Threshold = Threshold { usual: 64, tiny: 4 };

impl<'a> Prover<'a> for Hunter<'a> {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(
            obligation,
            Obligation::Winnable | Obligation::Harmless(_) | Obligation::InTime(_) | Obligation::Safe(_)
        )
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        let until = budget.spent().saturating_add(steps);
        if self.hunt.is_none() {
            self.hunt = Hunt::begin(checker, ledger, steps, budget)?;
        }
        let Some(hunt) = &mut self.hunt else { return Ok(()) };
        while budget.spent() < until {
            match hunt.jobs.pop_front() {
                Some(job) => hunt.run(job, checker, ledger, budget)?,
                None if hunt.pass < PASSES.get()
                    && hunt.ground.pool.len() > hunt.states_before + hunt.states_before / 8 =>
                {
                    hunt.plan_a_pass()
                }
                None => return Ok(()),
            }
        }
        Err(Stop::Work)
    }
}

impl<'a> Hunt<'a> {
    /// `None` if there is no win to stray from.
    fn begin(
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<Hunt<'a>>, Stop> {
        if ledger.win.is_none() {
            let Solution { verdict, mut paths, stopped, .. } =
                first_win(checker, Shortcuts::ANY_LENGTH, &budget.share(steps));
            match verdict {
                Verdict::Winnable => ledger.win = paths.pop(),
                Verdict::Unwinnable => unwinnable::report(checker, ledger, unwinnable::finding(checker, None, budget)),
                Verdict::Unknown => return Err(stopped.unwrap_or(Stop::Work)),
            }
        }
        let Some(win) = ledger.win.clone() else { return Ok(None) };
        ledger.prove(Obligation::Winnable);
        let mut oracle = Oracle::new(checker, budget)?;
        let mut ground = Ground::new(checker, &oracle, budget)?;
        let (first, given) =
            (ground.beginning(checker, &win), checker.asked.from.map_or(0, |game| game.path().steps.len()));
        let win = ground.extended(&first, &win.steps[given..]);
        let wins = vec![ground.tightened(&win, budget)];
        let walkthrough = ground.show(checker, &wins[0]).map(|shown| shown.path().steps).unwrap_or_default();
        let mishaps = ground.mishaps(&mut oracle, end(&first), budget)?;
        let (approaches, jobs, tried, in_vain) = Default::default();
        Ok(Some(Hunt {
            ground,
            oracle,
            wins,
            walkthrough,
            mishaps,
            approaches,
            jobs,
            tried,
            in_vain,
            pass: 0,
            refills: 0,
            states_before: 0,
        }))
    }

    fn steps_for_a_search(&self) -> u64 {
        FIRST_STEPS_FOR_A_SEARCH << self.pass.saturating_sub(1)
    }

    fn plan_a_pass(&mut self) {
        self.pass += 1;
        self.tried.clear();
        self.in_vain.clear();
        (self.refills, self.states_before) = (0, self.ground.pool.len());
        if self.pass == 1 {
            self.jobs.extend([Job::Tour, Job::Stray(0), Job::RunDown(0), Job::Unready(0)]);
            self.jobs.extend(self.ground.counting().into_iter().map(Job::Crank));
        }
        self.jobs.extend(self.mishaps.iter().copied().map(Job::Provoke));
        // What winds or starts a clock comes first; and what a win can do without is the likeliest to be a waste.
        let mut deeds = self.ground.some_deeds(self.pass as usize);
        deeds.sort_by_cached_key(|&deed| {
            (
                !self.ground.touches_a_clock(deed),
                self.ground.only_moves_things(deed),
                self.wins[0][1..].iter().any(|visit| visit.action == deed),
            )
        });
        self.jobs.extend(deeds.iter().copied().map(Job::Spend));

        self.jobs.extend(std::iter::repeat_n(Job::Wander, FIRST_WANDERS.get() << (self.pass - 1)));
        for win in (0..self.wins.len()).filter(|_| self.pass > 1) {
            self.jobs.extend([Job::RunDown(win), Job::Unready(win), Job::Stray(win)]);
        }
    }

    fn run(&mut self, job: Job, checker: &Checker<'a>, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
        self.ground.check_memory(budget)?;
        let mut outing = Outing { hunt: self, checker, ledger, budget };
        match job {
            Job::Tour => outing.tour(),
            Job::Stray(win) => outing.stray(win),
            Job::RunDown(win) => outing.run_down(win),
            Job::Unready(win) => outing.unready(win),
            Job::Spend(action) => outing.spend(action),
            Job::Crank(action) => outing.crank(action),
            Job::Wander => outing.wander(),
            Job::Provoke(stmt) => outing.provoke(stmt),
        }
    }
}

/// What a job works with.
struct Outing<'o, 'a> {
    hunt: &'o mut Hunt<'a>,
    checker: &'o Checker<'a>,
    ledger: &'o mut Ledger,
    budget: &'o Budget<'o>,
}
