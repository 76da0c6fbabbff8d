//! Time, memory, Ctrl-C and the progress line, for every command that may take long.

pub mod watchdog;
pub mod worker;

use super::{Status, failure, terminal};
use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressStyle};
use nfg::{Budget, Stop, words};
use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use watchdog::{INTERRUPTED, IS_LISTENING};

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// Give up at this much memory
    #[arg(long, value_name = "MB", default_value_t = Budget::DEFAULT_MEMORY >> 20)]
    pub max_memory: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { timeout: Budget::DEFAULT_TIME, max_memory: Budget::DEFAULT_MEMORY >> 20 }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds, such as 30 or 0.5")
}

const NOTICEABLE: Duration = Duration::from_millis(300);

/// Lines for a terminal to show while the work goes on. Work that is over at once shows none.
pub struct News {
    line: ProgressBar,
    began: Instant,
    /// Each by its subject, until it has been shown.
    items: Mutex<IndexMap<String, Option<String>>>,
}

impl News {
    pub fn above(line: ProgressBar) -> News {
        News { line, began: Instant::now(), items: Mutex::default() }
    }

    /// Only the first line on a subject is shown.
    pub fn tell(&self, subject: String, text: &str) {
        self.items
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(subject)
            .or_insert(Some(words::printable(text).into()));
        self.flush();
    }

    pub fn flush(&self) {
        if self.began.elapsed() > NOTICEABLE {
            let mut items = self.items.lock().unwrap_or_else(PoisonError::into_inner);
            items.values_mut().filter_map(Option::take).for_each(|text| self.line.println(text));
        }
    }
}

impl Limits {
    fn bytes(&self) -> usize {
        self.max_memory.saturating_mul(1 << 20)
    }

    /// Its time is no more than the command has left.
    pub fn budget<'a>(&self) -> Budget<'a> {
        let budget = Budget::new(self.timeout, self.bytes()).ending_within(watchdog::time_left());
        budget.short_of_memory_when(watchdog::is_short_of_memory)
    }

    /// For work that leaves much to do after it, however it ends.
    pub fn with_time_to_spare(self) -> Limits {
        Limits { timeout: self.timeout - self.timeout / 5, ..self }
    }

    /// Runs `work` within the limits, with a progress line if standard error is a terminal and the work lasts.
    pub fn run<T>(&self, work: impl FnOnce(&Budget) -> T) -> T {
        self.run_with_news(|budget, _| work(budget))
    }

    /// The same, for work that has something to say on the way.
    pub fn run_with_news<T>(&self, work: impl FnOnce(&Budget, &News) -> T) -> T {
        INTERRUPTED.store(false, Ordering::Relaxed);
        IS_LISTENING.store(true, Ordering::Relaxed);
        let style = ProgressStyle::with_template("{spinner} {elapsed}{msg}; Ctrl-C stops");
        let line = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        let (began, is_shown) = (Instant::now(), !line.is_hidden());
        let (shown_at, news) = (Cell::new(0), News::above(line.clone()));
        let show = |states: u64| {
            if is_shown && began.elapsed() > NOTICEABLE {
                // The exact engine lists no states, so there may be none to count.
                if shown_at.replace(began.elapsed().as_millis() / 100) != shown_at.get() {
                    line.set_message(if states == 0 {
                        String::new()
                    } else {
                        format!(", {} states", words::grouped(states))
                    });
                    news.flush();
                    line.tick();
                }
            }
        };
        let result = work(&self.budget().interrupted_by(&INTERRUPTED).reporting_to(&show), &news);
        line.finish_and_clear();
        IS_LISTENING.store(false, Ordering::Relaxed);
        result
    }

    /// Says that `work` was stopped, and what would let it go further.
    pub fn give_up(&self, work: &str, stop: Stop) -> Status {
        let (reason, more) = self.explain(stop);
        let more = more.map(|more| format!(" Try {more}.")).unwrap_or_default();
        terminal::remark(&format!("{work} was not finished: {reason}.{more}"));
        failure::note_stop(stop);
        Status::Undecided
    }

    /// What stopped the work, and the flag that would let it go further.
    pub fn explain(&self, stop: Stop) -> (String, Option<&'static str>) {
        match stop {
            Stop::Time => (format!("the {} s allowed ran out", self.timeout.as_secs_f64()), Some("a larger --timeout")),
            Stop::Memory => {
                (format!("the {} MB allowed ran out", words::grouped(self.max_memory)), Some("a larger --max-memory"))
            }
            Stop::Depth => ("the depth allowed ran out".into(), Some("a larger --max-depth")),
            Stop::Interrupted | Stop::Work => (stop.to_string(), None),
        }
    }
}
