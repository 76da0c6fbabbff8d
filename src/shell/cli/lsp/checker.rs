//! Compiles and checks in the background, and gives up on a text as soon as there is a newer one.

use super::diagnostics::{Item, items};
use super::job::{self, Job, Progress};
use super::workspace::{Workspace, path_of};
use nfg::Source;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};
use std::{io, thread};

/// Findings stay up through a check as short as this, so that they do not flicker at each key. A longer check shows its
/// own as they come.
const PATIENCE: Duration = Duration::from_millis(700);

pub struct Checker {
    jobs: Sender<(Workspace, Arc<AtomicBool>)>,
    latest_is_stale: Arc<AtomicBool>,
}

impl Checker {
    pub fn start(publish: impl Fn(Value) + Send + 'static) -> io::Result<Checker> {
        let (jobs, waiting) = channel::<(Workspace, Arc<AtomicBool>)>();
        thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let mut board = Board { publish: &publish, stories: BTreeMap::new(), shown: BTreeSet::new() };
            for (workspace, is_stale) in waiting.iter().filter(|job| !job.1.load(Ordering::Relaxed)) {
                bring_up_to_date(&mut board, &workspace, &is_stale);
            }
        })?;
        Ok(Checker { jobs, latest_is_stale: Arc::default() })
    }

    pub fn check(&mut self, workspace: Workspace) {
        std::mem::take(&mut self.latest_is_stale).store(true, Ordering::Relaxed);
        _ = self.jobs.send((workspace, self.latest_is_stale.clone()));
    }
}

/// What the editor has been told.
struct Board<'a> {
    publish: &'a dyn Fn(Value),
    stories: BTreeMap<PathBuf, Said>,
    /// The URI of each file that something is said of.
    shown: BTreeSet<String>,
}

#[derive(Default)]
struct Said {
    items: Vec<Item>,
    /// The text that these are the findings of; `None` if they are errors, or there has been no check.
    checked: Option<String>,
}

impl Said {
    fn unchecked(items: Vec<Item>) -> Said {
        Said { items, checked: None }
    }
}

impl Board<'_> {
    fn tell(&mut self, workspace: &Workspace, main: &Path, said: Said) {
        self.stories.insert(main.into(), said);
        self.show(workspace);
    }

    fn show(&mut self, workspace: &Workspace) {
        let files =
            std::mem::take(&mut self.shown).into_iter().chain(workspace.open.values().map(|open| open.uri.clone()));
        let mut lists: BTreeMap<String, Vec<&Value>> = files.map(|uri| (uri, Vec::new())).collect();
        // A file's URI is spelt as the editor does, from when it opens the file.
        let mut spellings = BTreeMap::new();
        for (uri, item) in self.stories.values().flat_map(|said| &said.items) {
            let list =
                lists.entry(spellings.entry(uri).or_insert_with(|| workspace.uri(&path_of(uri))).clone()).or_default();
            list.extend((!list.contains(&item)).then_some(item));
        }
        for (uri, diagnostics) in lists {
            let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
            workspace
                .open
                .values()
                .filter(|open| open.uri == uri)
                .for_each(|open| params["version"] = open.version.clone());
            (self.publish)(params);
            self.shown.extend((!diagnostics.is_empty()).then_some(uri));
        }
    }
}

fn bring_up_to_date(board: &mut Board, workspace: &Workspace, is_stale: &AtomicBool) {
    let mains: BTreeSet<PathBuf> = workspace.open.keys().flat_map(|path| workspace.mains_of(path)).collect();
    board.stories.retain(|main, _| mains.contains(main));
    let mut changed = Vec::new();
    for main in &mains {
        let checked = board.stories.get(main).and_then(|said| said.checked.as_deref());
        match workspace.story(main) {
            Err(bad) => board.tell(workspace, main, Said::unchecked(items(workspace, &bad.source, &[bad.error]))),
            Ok(source) if checked == Some(source.text()) => {}
            Ok(source) => changed.push((main, source)),
        }
    }
    if changed.len() < mains.len() || mains.is_empty() {
        board.show(workspace);
    }
    // No story's errors wait for another's check.
    let to_compile = changed.iter().skip(1).map(|story| (story, true));
    for ((main, source), only_compiles) in to_compile.chain(changed.iter().map(|story| (story, false))) {
        if !is_stale.load(Ordering::Relaxed) {
            follow(board, workspace, (main, source), only_compiles, is_stale);
        }
    }
}

/// Shows a story's errors or findings, and if the check takes long, what is found on the way.
fn follow(
    board: &mut Board,
    workspace: &Workspace,
    (main, source): (&Path, &Source),
    only_compiles: bool,
    is_stale: &AtomicBool,
) {
    const A_MOMENT: Duration = Duration::from_millis(5);
    let was_checked = board.stories.get(main).is_none_or(|said| said.checked.is_some());
    let mut show = |said| board.tell(workspace, main, said);
    let checked = |items| Said { items, checked: Some(source.text().into()) };
    let job = match Job::start(main, workspace) {
        Ok(job) => job,
        Err(error) => {
            return show(checked(job::cut_short(workspace, source, &format!("{error}; restart the language server"))));
        }
    };
    let (began, mut so_far, mut is_shown) = (Instant::now(), Vec::new(), true);
    while !is_stale.load(Ordering::Relaxed) {
        match job.progress.recv_timeout(A_MOMENT) {
            Ok(Progress::Errors(items)) => return show(Said::unchecked(items)),
            Ok(Progress::Compiled) => {
                is_shown = !was_checked;
                if is_shown {
                    show(Said::default());
                }
                if only_compiles {
                    return;
                }
            }
            Ok(Progress::SoFar(items)) => (so_far, is_shown) = (items, false),
            Ok(Progress::Findings(items)) => return show(checked(items)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return show(checked(
                    [so_far, job::cut_short(workspace, source, "it ran out of time or memory")].concat(),
                ));
            }
        }
        if began.elapsed() > PATIENCE && !std::mem::replace(&mut is_shown, true) {
            show(Said::unchecked(so_far.clone()));
        }
    }
}
