//! `--watch`. It looks at a story's few files in turn, which works with every editor's way of saving and on every disk.

use super::files::{self, Disk};
use super::limits::watchdog;
use super::limits::worker::Worker;
use super::{Exit, refuse, terminal};
use nfg::{Diagnostic, Files};
use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

const PAUSE: Duration = Duration::from_millis(50);

/// `None` for a file that is not there, which is watched too.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

/// The disk, noting how each file was before it was read.
struct Watched(RefCell<Vec<(PathBuf, Stamp)>>);

impl Files for Watched {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.borrow_mut().push((path.into(), stamp(path)));
        Disk.identity(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }
}

/// Has a worker run this same command after each save. The next save stops it.
pub fn run(path: &Path) -> Exit {
    if files::is_standard(path) || !path.is_file() {
        return Err(refuse(Diagnostic::error(format!("there is no file {} to watch", path.display()))));
    }
    watchdog::waiting(|| {
        loop {
            if io::stdout().is_terminal() {
                terminal::output(|out| out.write_all(b"\x1b[2J\x1b[H"))?;
            }
            let stamps = stamps_of(path);
            let failed = |error| refuse(Diagnostic::error(format!("cannot start a check: {error}")));
            let mut check = Some(Worker::start(std::env::args_os().skip(1), Stdio::inherit()).map_err(failed)?);
            while stamps.iter().all(|(path, seen)| stamp(path) == *seen) {
                if check.take_if(Worker::is_done).is_some() {
                    terminal::remark("Waiting for the next save. Ctrl-C stops.");
                }
                std::thread::sleep(PAUSE);
            }
            drop(check);
            // An editor may save in several steps.
            std::thread::sleep(PAUSE);
        }
    })
}

/// The check itself says what is wrong, if the files cannot be read.
fn stamps_of(path: &Path) -> Vec<(PathBuf, Stamp)> {
    let watched = Watched(RefCell::new(vec![(path.into(), stamp(path))]));
    if let Ok(source) = files::read_quietly(path) {
        _ = nfg::gather(source, &watched);
    }
    watched.0.into_inner()
}
