//! `--watch`. It looks at a story's few files in turn, which works with every editor's way of saving and on every disk.

use super::files::{self, Disk};
use super::limits::Limits;
use super::{Exit, refuse, terminal};
use nfg::{Budget, Diagnostic, Files, Story};
use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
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

/// Does `work` after each save, interrupting it at the next.
pub fn run(path: &Path, limits: Limits, work: impl Fn(Story, &Budget) -> Exit) -> Exit {
    if files::is_standard(path) || !path.is_file() {
        return Err(refuse(Diagnostic::error(format!("there is no file {} to watch", path.display()))));
    }
    loop {
        if io::stdout().is_terminal() {
            terminal::output(|out| out.write_all(b"\x1b[2J\x1b[H"))?;
        }
        let watched = Watched(RefCell::new(vec![(path.into(), stamp(path))]));
        let story = files::load_story_from(path, &watched);
        let (stamps, is_stale) = (watched.0.into_inner(), AtomicBool::new(false));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while stamps.iter().all(|(path, seen)| stamp(path) == *seen) {
                    std::thread::sleep(PAUSE);
                }
                is_stale.store(true, Ordering::Relaxed);
            });
            _ = story.and_then(|story| work(story, &limits.budget().interrupted_by(&is_stale)));
            if !is_stale.load(Ordering::Relaxed) {
                terminal::remark("Waiting for the next save. Ctrl-C stops.");
            }
        });
        // An editor may save in several steps.
        std::thread::sleep(PAUSE);
    }
}
