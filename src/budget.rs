//! How much time and memory a question may use, and how the caller watches and interrupts it.

use std::cell::Cell;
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
}

/// Limits of time and memory for one question. The clock starts when it is made.
pub struct Budget<'a> {
    deadline: Option<Instant>,
    memory: usize,
    interrupt: Option<&'a AtomicBool>,
    called_off: Option<&'a AtomicBool>,
    progress: Option<&'a dyn Fn(u64)>,
    ticks: Cell<u64>,
    most_ticks: u64,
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
        let deadline = Instant::now().checked_add(time);
        Budget {
            deadline,
            memory,
            interrupt: None,
            called_off: None,
            progress: None,
            ticks: Cell::new(0),
            most_ticks: u64::MAX,
            states: Cell::new(0),
        }
    }

    /// For work whose size the compiler's limits already bound.
    pub(crate) fn unlimited() -> Budget<'a> {
        Budget::new(Duration::MAX, usize::MAX)
    }

    /// For work that must come out the same on every computer, and whose steps bound its memory.
    pub(crate) fn of_steps(steps: u64) -> Budget<'a> {
        Budget { most_ticks: steps, ..Budget::unlimited() }
    }

    /// Gives some work at most `steps` of what is left. `None` if that was too little, but there is more.
    pub(crate) fn attempt<T>(
        &self,
        steps: u64,
        work: impl FnOnce(&Budget) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        let share = self.share(steps.min(self.steps_left()), 1.0);
        let result = work(&share);
        self.ticks.set(self.ticks.get() + share.spent());
        result.map(Some).or_else(|_| self.look().map(|()| None))
    }

    /// Stops soon after `flag` is set, from any thread.
    pub fn interrupted_by(self, flag: &'a AtomicBool) -> Budget<'a> {
        Budget { interrupt: Some(flag), ..self }
    }

    /// Whether that flag is set.
    pub fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Stops as if out of time once `flag` is set, for work that may turn out not to be needed.
    pub(crate) fn called_off_by(self, flag: &'a AtomicBool) -> Budget<'a> {
        Budget { called_off: Some(flag), ..self }
    }

    /// Calls `report` now and then with the number of states explored so far.
    pub fn reporting_to(self, report: &'a dyn Fn(u64)) -> Budget<'a> {
        Budget { progress: Some(report), ..self }
    }

    /// A budget for one attempt among several, which stops as if out of time after `steps` steps or `fraction` of
    /// the time that is left. When it does, [`Budget::look`] on this one tells whether there is more.
    pub(crate) fn share(&self, steps: u64, fraction: f64) -> Budget<'a> {
        let now = Instant::now();
        let deadline = self.deadline.map(|deadline| now + deadline.saturating_duration_since(now).mul_f64(fraction));
        Budget { deadline, ticks: Cell::new(0), most_ticks: steps, states: self.states.clone(), ..*self }
    }

    /// Runs two pieces of work at once, each within this budget. Both count against it afterwards.
    pub(crate) fn side_by_side<A, B: Send>(
        &self,
        here: impl FnOnce(&Budget) -> A,
        there: impl FnOnce(&Budget) -> B + Send,
    ) -> (A, B) {
        /// As much as a program's first thread has.
        const STACK: usize = 8 << 20;
        let Budget { deadline, memory, interrupt, called_off, .. } = *self;
        let (mut there, most_ticks) = (Some(there), self.steps_left());
        let mut apart = || {
            let budget = Budget { deadline, memory, interrupt, called_off, most_ticks, ..Budget::unlimited() };
            there.take().map(|work| (work(&budget), budget.ticks.get(), budget.states.get()))
        };
        let (first, second) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, &mut apart);
            (
                here(self),
                thread.ok().and_then(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
        });
        // Where no thread can be started, the second piece follows the first.
        let (second, ticks, states) = second.or_else(apart).expect("it has been run once");
        self.ticks.set(self.ticks.get() + ticks);
        self.states.set(self.states.get() + states);
        (first, second)
    }

    /// Lifts the limits that [`Budget::share`] put on a share of `whole`.
    pub(crate) fn extend_to(&mut self, whole: &Budget) {
        (self.deadline, self.most_ticks) = (whole.deadline, whole.most_ticks);
    }

    /// The same, less the memory that something else holds.
    pub(crate) fn beside(self, bytes: usize) -> Budget<'a> {
        Budget { memory: self.memory.saturating_sub(bytes), ..self }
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
        let before = self.ticks.replace(self.ticks.get() + steps as u64);
        if before / STEPS_BETWEEN_LOOKS == self.ticks.get() / STEPS_BETWEEN_LOOKS { Ok(()) } else { self.look() }
    }

    #[cold]
    pub(crate) fn look(&self) -> Result<(), Stop> {
        if let Some(report) = self.progress {
            report(self.states.get());
        }
        if self.is_interrupted() {
            Err(Stop::Interrupted)
        } else if self.ticks.get() > self.most_ticks
            || self.called_off.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Stop::Time)
        } else {
            Ok(())
        }
    }

    pub(crate) fn steps_left(&self) -> u64 {
        self.most_ticks.saturating_sub(self.ticks.get())
    }

    /// The steps counted so far.
    pub(crate) fn spent(&self) -> u64 {
        self.ticks.get()
    }

    /// Fails if tables of this size do not fit.
    pub(crate) fn hold(&self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.memory { Err(Stop::Memory) } else { Ok(()) }
    }

    pub(crate) fn count_state(&self) -> Result<(), Stop> {
        self.states.set(self.states.get() + 1);
        self.tick()
    }
}
