//! Compiles and checks in the background, and gives up on a text as soon as there is a newer one.

use super::diagnostics::{Item, items};
use super::job::{self, Job, Progress};
use super::workspace::{Workspace, path_of};
use nfg::{Diagnostic, Source, Story};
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
    let errors =
        |source: &Source, errors: &[Diagnostic]| Said { items: items(workspace, source, errors), checked: None };
    board.stories.retain(|main, _| mains.contains(main));
    let (mut compiled, mut is_news) = (Vec::new(), mains.is_empty());
    for main in &mains {
        let source = workspace.story(main).map_err(|bad| errors(&bad.source, &[bad.error]));
        let checked = board.stories.get(main).map(|said| said.checked.clone());
        match source.and_then(|source| Story::compile(&source).map_err(|found| errors(&source, &found))) {
            Err(said) => board.tell(workspace, main, said),
            Ok(story) if checked.as_ref().is_some_and(|text| text.as_deref() == Some(story.source().text())) => {
                is_news = true
            }
            Ok(story) => {
                if checked == Some(None) {
                    board.tell(workspace, main, Said::default());
                }
                compiled.push((main, story.source().clone()));
            }
        }
    }
    if is_news {
        board.show(workspace);
    }
    for (main, source) in compiled {
        let mut show = |items, checked| board.tell(workspace, main, Said { items, checked });
        let Some(items) = follow(main, &source, workspace, is_stale, |so_far| show(so_far, None)) else { return };
        show(items, Some(source.text().into()));
    }
}

/// Checks a story, showing what is found on the way if it takes long. `None` if the text has gone stale.
fn follow(
    main: &Path,
    source: &Source,
    workspace: &Workspace,
    is_stale: &AtomicBool,
    mut show: impl FnMut(Vec<Item>),
) -> Option<Vec<Item>> {
    const A_MOMENT: Duration = Duration::from_millis(5);
    let job = match Job::start(main, workspace) {
        Ok(job) => job,
        Err(error) => return Some(job::cut_short(workspace, source, &format!("{error}; restart the language server"))),
    };
    let (began, mut so_far, mut is_shown) = (Instant::now(), Vec::new(), false);
    while !is_stale.load(Ordering::Relaxed) {
        match job.progress.recv_timeout(A_MOMENT) {
            Ok(Progress { items, is_final: true }) => return Some(items),
            Ok(Progress { items, .. }) => (so_far, is_shown) = (items, false),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Some([so_far, job::cut_short(workspace, source, "it ran out of time or memory")].concat());
            }
        }
        if began.elapsed() > PATIENCE && !std::mem::replace(&mut is_shown, true) {
            show(so_far.clone());
        }
    }
    None
}
