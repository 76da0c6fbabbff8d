//! How much time and memory a question may use, and how the caller watches and interrupts it.
//!
//! Work is shared out in counted steps, so an answer is the same on any computer. The clock only ends the whole run.

use super::threshold;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Why a question was left undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The time ran out.
    Time,
    /// The memory ran out.
    Memory,
    /// The caller interrupted it.
    Interrupted,
    /// Every path within the depth bound was tried, and longer ones remain.
    Depth,
    /// It needs more work than it is given as one part of a larger question, though time may be left.
    Work,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Stop::Time => "the time allowed ran out",
            Stop::Memory => "the memory allowed ran out",
            Stop::Interrupted => "it was interrupted",
            Stop::Depth => "the depth allowed ran out",
            Stop::Work => "it needs more than its share of the work",
        })
    }
}

impl std::error::Error for Stop {}

/// Limits of time and memory for one question. The clock starts when it is made.
#[derive(Clone)]
pub struct Budget<'a> {
    allowed: Duration,
    deadline: Option<Instant>,
    memory: usize,
    interrupt: Option<&'a AtomicBool>,
    called_off: Option<&'a AtomicBool>,
    progress: Option<&'a dyn Fn(u64)>,
    is_short_of_memory: Option<fn() -> bool>,

    /// A share has the meter of the whole, so what it spends is spent of both.
    meter: Rc<Meter>,
    first_step: u64,
    last_step: u64,
}

#[derive(Default)]
struct Meter {
    steps: Cell<u64>,
    states: Cell<u64>,
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Budget::new(Budget::DEFAULT_TIME, Budget::DEFAULT_MEMORY)
    }
}

impl<'a> Budget<'a> {
    /// The time allowed unless the caller says otherwise.
    pub const DEFAULT_TIME: Duration = Duration::from_secs(60);
    /// The bytes allowed unless the caller says otherwise.
    pub const DEFAULT_MEMORY: usize = 1536 << 20;

    /// Allows `time` from now, and `memory` bytes of search tables.
    pub fn new(time: Duration, memory: usize) -> Budget<'a> {
        Budget {
            allowed: time,
            deadline: Instant::now().checked_add(time),
            memory,
            interrupt: None,
            called_off: None,
            progress: None,
            is_short_of_memory: None,

            meter: Rc::default(),
            first_step: 0,
            last_step: u64::MAX,
        }
    }

    /// For work whose size the compiler's limits already bound.
    pub(crate) fn unlimited() -> Budget<'a> {
        Budget::new(Duration::MAX, usize::MAX)
    }

    /// For work that must come out the same on every computer, and whose steps bound its memory.
    pub(crate) fn of_steps(steps: u64) -> Budget<'a> {
        Budget::unlimited().share(steps)
    }

    /// The same limits of time and memory, with `steps` of its own that count against nothing else.
    pub(crate) fn apart(&self, steps: u64) -> Budget<'a> {
        Budget { meter: Rc::default(), first_step: 0, last_step: steps, progress: None, ..self.clone() }
    }

    /// For what must follow some work even if that has used up this budget: `steps`, and an eighth as long again.
    pub(crate) fn overtime(&self, steps: u64) -> Budget<'a> {
        let deadline = self.deadline.and_then(|deadline| deadline.checked_add(self.allowed / 8));
        Budget { deadline, ..Budget::of_steps(steps) }
    }

    /// At most `steps` of what is left. When a share stops, [`Budget::look`] on this one tells whether there is more.
    #[doc(hidden)]
    pub fn share(&self, steps: u64) -> Budget<'a> {
        let first_step = self.meter.steps.get();
        Budget { first_step, last_step: self.last_step.min(first_step.saturating_add(steps)), ..self.clone() }
    }

    /// A share for one of several questions that could each fill the time: `percent` of the steps that a modest computer
    /// takes in the time allowed.
    pub(crate) fn portion(&self, percent: u8) -> Budget<'a> {
        const STEPS_IN_A_SECOND: f64 = 10e6;
        self.share((self.allowed.as_secs_f64() * STEPS_IN_A_SECOND * f64::from(percent) / 100.0) as u64)
    }

    /// Gives some work at most `steps` of what is left. `None` if that was too little, but there is more.
    pub(crate) fn attempt<T>(
        &self,
        steps: u64,
        work: impl FnOnce(&Budget<'a>) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        work(&self.share(steps)).map(Some).or_else(|_| self.look().map(|()| None))
    }

    /// Stops `time` from now, if that is sooner. The shares of its work stay the same, and so do its answers.
    pub fn ending_within(self, time: Duration) -> Budget<'a> {
        Budget { deadline: self.deadline.into_iter().chain(Instant::now().checked_add(time)).min(), ..self }
    }

    /// Stops soon after `flag` is set, from any thread.
    pub fn interrupted_by(self, flag: &'a AtomicBool) -> Budget<'a> {
        Budget { interrupt: Some(flag), ..self }
    }

    /// Whether that flag is set.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Also stops while `is_short` says so, for a program that measures its own memory. It is asked very often.
    pub fn short_of_memory_when(self, is_short: fn() -> bool) -> Budget<'a> {
        Budget { is_short_of_memory: Some(is_short), ..self }
    }

    /// The limit that has been reached, if one has.
    pub fn stopped(&self) -> Option<Stop> {
        self.look().err()
    }

    /// Stops once `flag` is set, for work that may turn out not to be needed.
    pub(crate) fn called_off_by(self, flag: &'a AtomicBool) -> Budget<'a> {
        Budget { called_off: Some(flag), ..self }
    }

    /// Calls `report` now and then with the number of states explored so far.
    pub fn reporting_to(self, report: &'a dyn Fn(u64)) -> Budget<'a> {
        Budget { progress: Some(report), ..self }
    }

    /// Runs two pieces of work at once, each within this budget. Both count against it afterwards.
    pub(crate) fn side_by_side<A, B: Send>(
        &self,
        here: impl FnOnce(&Budget<'a>) -> A,
        there: impl FnOnce(&Budget<'a>) -> B + Send,
    ) -> (A, B) {
        /// As much as a program's first thread has.
        const STACK: usize = 8 << 20;
        let Budget { allowed, deadline, memory, interrupt, called_off, is_short_of_memory, .. } = *self;
        let (mut there, last_step, are_tiny) = (Some(there), self.steps_left(), threshold::are_tiny());
        let mut apart = || {
            let budget = Budget { allowed, deadline, memory, interrupt, called_off, ..Budget::unlimited() };
            let budget = Budget { is_short_of_memory, last_step, ..budget };
            let result = threshold::with_tiny(are_tiny, || there.take().map(|work| work(&budget)));
            result.map(|result| (result, budget.spent(), budget.meter.states.get()))
        };
        let (first, second) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, &mut apart);
            (
                here(self),
                thread.ok().and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
        });
        // Where no thread can be started, the second piece follows the first.
        let (second, steps, states) = second.or_else(apart).expect("it has been run once");
        self.meter.steps.update(|own| own + steps);
        self.meter.states.update(|own| own + states);
        (first, second)
    }

    /// The same, less the memory that something else holds.
    pub(crate) fn beside(&self, bytes: usize) -> Budget<'a> {
        Budget { memory: self.memory.saturating_sub(bytes), ..self.clone() }
    }

    pub(crate) fn memory(&self) -> usize {
        self.memory
    }

    /// Counts one small step. Every loop whose length the input decides calls this or [`Budget::spend`].
    #[inline]
    pub(crate) fn tick(&self) -> Result<(), Stop> {
        self.spend(1)
    }

    /// Counts `steps` small steps, and looks at the clock when enough have passed.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<(), Stop> {
        /// Few, since in a huge story a step need not be so small.
        const STEPS_BETWEEN_LOOKS: u64 = 1 << 7;
        let before = self.meter.steps.get();
        let after = before + steps as u64;
        self.meter.steps.set(after);
        if before / STEPS_BETWEEN_LOOKS == after / STEPS_BETWEEN_LOOKS { Ok(()) } else { self.look() }
    }

    #[cold]
    pub(crate) fn look(&self) -> Result<(), Stop> {
        if let Some(report) = self.progress {
            report(self.meter.states.get());
        }
        if self.is_interrupted() || self.called_off.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            Err(Stop::Interrupted)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Stop::Time)
        } else if self.is_short_of_memory.is_some_and(|is_short| is_short()) {
            Err(Stop::Memory)
        } else if self.meter.steps.get() > self.last_step {
            Err(Stop::Work)
        } else {
            Ok(())
        }
    }

    /// Why some work that had a share of this was left unfinished.
    pub(crate) fn shortfall(&self) -> Stop {
        self.stopped().unwrap_or(Stop::Work)
    }

    pub(crate) fn steps_left(&self) -> u64 {
        self.last_step.saturating_sub(self.meter.steps.get())
    }

    /// The steps counted since it was made.
    pub(crate) fn spent(&self) -> u64 {
        self.meter.steps.get() - self.first_step
    }

    /// Fails if tables of this size do not fit.
    pub(crate) fn hold(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.memory { Err(Stop::Memory) } else { Ok(()) }
    }

    pub(crate) fn count_state(&self) -> Result<(), Stop> {
        self.meter.states.update(|states| states + 1);
        self.tick()
    }
}
