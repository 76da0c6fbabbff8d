//! A thread that holds the whole process to its limits, whatever it is doing.
//!
//! Work that looks at its budget stops a little before this would, and so can say what it knows. All other work is ended.

use super::Limits;
use crate::{Status, failure};
use nfg::Stop;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The memory that the program takes before it has done anything.
const OWN_SIZE: usize = 10 << 20;
/// In hundredths of the memory allowed: where work is asked to stop, and where it is ended.
const SHORT_AT: usize = 90;
const OUT_AT: usize = 103;

static LIMITS: OnceLock<Limits> = OnceLock::new();
static CLOCK: LazyLock<Mutex<Clock>> = LazyLock::new(|| Mutex::new(Clock { began: Instant::now(), waits: 0 }));
static WAS_SHORT: AtomicBool = AtomicBool::new(false);
/// Once it is set, a signal ends the program at once.
static IS_LEAVING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
/// Is held by what must not be cut in two.
static UNBROKEN: Mutex<()> = Mutex::new(());

pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// Whether some work will stop by itself when it is interrupted.
pub static IS_LISTENING: AtomicBool = AtomicBool::new(false);

struct Clock {
    began: Instant,
    /// How many threads are waiting for someone else.
    waits: usize,
}

impl Clock {
    fn give_back(&mut self, since: Instant) {
        self.began = Instant::now().min(self.began + since.elapsed());
    }
}

fn clock() -> MutexGuard<'static, Clock> {
    CLOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn limits() -> Limits {
    LIMITS.get().copied().unwrap_or_default()
}

pub fn start(limits: Limits) {
    LIMITS.get_or_init(|| limits);
    restart_the_clock();
    let signal = Arc::new(AtomicUsize::new(0));
    let watched = signal.clone();
    if std::thread::Builder::new().spawn(move || watch(&watched)).is_ok() {
        for number in [SIGINT, SIGTERM] {
            _ = signal_hook::flag::register_conditional_default(number, IS_LEAVING.clone());
            _ = signal_hook::flag::register_usize(number, signal.clone(), number as usize);
        }
    }
}

fn watch(signal: &AtomicUsize) {
    /// Faster than any program can fill memory.
    const BYTES_IN_A_MILLISECOND: usize = 16 << 20;
    let timeout = limits().timeout;
    let with_time_to_finish = timeout.saturating_add(timeout / 20 + Duration::from_millis(400));
    let mut used = 0;
    loop {
        let pause = mark(OUT_AT).saturating_sub(used) / BYTES_IN_A_MILLISECOND;
        let since = Instant::now();
        std::thread::sleep(Duration::from_millis(pause.clamp(1, 20) as u64));
        if since.elapsed() > Duration::from_secs(1) {
            // The program has been suspended.
            clock().give_back(since);
        }
        used = memory_used();
        WAS_SHORT.store(used > mark(SHORT_AT), Relaxed);
        if used > mark(OUT_AT) {
            leave(|| failure::cut_short(Stop::Memory));
        } else if is_past(with_time_to_finish) {
            leave(|| failure::cut_short(Stop::Time));
        }
        match signal.swap(0, Relaxed) as i32 {
            0 => {}
            // A second Ctrl-C does not wait.
            SIGINT if IS_LISTENING.load(Relaxed) && !INTERRUPTED.swap(true, Relaxed) => {}
            number => leave(|| {
                _ = signal_hook::low_level::emulate_default_handler(number);
                Status::Undecided
            }),
        }
    }
}

fn mark(hundredths: usize) -> usize {
    (limits().bytes() / 100).saturating_mul(hundredths).saturating_add(OWN_SIZE)
}

pub fn memory_used() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

/// It looks again, since the work that was stopped may have given its memory back.
pub fn is_short_of_memory() -> bool {
    WAS_SHORT.load(Relaxed) && memory_used() > mark(SHORT_AT)
}

fn is_past(time: Duration) -> bool {
    let clock = clock();
    clock.waits == 0 && clock.began.elapsed() > time
}

pub fn time_left() -> Duration {
    limits().timeout.saturating_sub(clock().began.elapsed())
}

/// A program that answers one thing after another has the whole time for each.
pub fn restart_the_clock() {
    clock().began = Instant::now();
}

/// Does what may have to wait for a person or another program. That time is not counted, if it does have to.
pub fn waiting<T>(action: impl FnOnce() -> T) -> T {
    const A_WAIT: Duration = Duration::from_millis(1);
    let since = Instant::now();
    clock().waits += 1;
    let (result, mut clock) = (action(), clock());
    clock.waits -= 1;
    if since.elapsed() > A_WAIT {
        clock.give_back(since);
    }
    result
}

/// Waits for the next thing to answer.
pub fn idling<T>(action: impl FnOnce() -> T) -> T {
    let result = waiting(action);
    restart_the_clock();
    INTERRUPTED.store(false, Relaxed);
    result
}

/// Does something that neither a limit nor a signal may end half way.
pub fn unbroken<T>(action: impl FnOnce() -> T) -> T {
    let _held = UNBROKEN.lock().unwrap_or_else(PoisonError::into_inner);
    action()
}

/// Ends the process, from any thread.
pub fn leave(last_words: impl FnOnce() -> Status) -> ! {
    unbroken(|| {
        IS_LEAVING.store(true, Relaxed);
        std::process::exit(last_words() as i32)
    })
}
