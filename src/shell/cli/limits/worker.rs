//! A program that goes on running has each check done by another `nfg`, so that a limit ends only that check and all of
//! its memory comes back.

use super::watchdog;
use crate::Status;
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

const ROLE: &str = "NFG_IS_A_WORKER";

pub fn is_one() -> bool {
    std::env::var_os(ROLE).is_some()
}

/// It is told to stop by the end of its input, which also comes if this program is killed.
pub struct Worker(pub Child);

impl Worker {
    pub fn start(args: impl IntoIterator<Item = OsString>, output: Stdio) -> io::Result<Worker> {
        Command::new(std::env::current_exe()?)
            .args(args)
            .env(ROLE, "1")
            .stdin(Stdio::piped())
            .stdout(output)
            .spawn()
            .map(Worker)
    }

    pub fn is_done(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

/// For the worker itself, once it has read all that it needs.
pub fn stop_when_told() {
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        // What is being printed is finished first.
        let _output = io::stdout().lock();
        std::process::exit(Status::Undecided as i32)
    });
}

/// The memory, in MB, that this program leaves for a worker.
pub fn memory_left() -> usize {
    watchdog::limits().max_memory.saturating_sub(watchdog::memory_used() >> 20)
}
