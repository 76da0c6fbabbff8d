//! Compiles and checks in the background, and gives up on a text as soon as there is a newer one.

use super::workspace::Workspace;
use crate::check::by_cause;
use crate::limits::Limits;
use nfg::{Checking, Diagnostic, Finding, Report, Severity, Source, Span, Story, editor, words};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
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
    pub fn start(publish: impl Fn(Value) + Send + Sync + 'static) -> io::Result<Checker> {
        let (jobs, waiting) = channel::<(Workspace, Arc<AtomicBool>)>();
        thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let board = Mutex::new(Board { publish: &publish, stories: BTreeMap::new(), shown: BTreeSet::new() });
            for (workspace, is_stale) in waiting.iter().filter(|job| !job.1.load(Ordering::Relaxed)) {
                bring_up_to_date(&board, &workspace, &is_stale);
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
    publish: &'a (dyn Fn(Value) + Sync),
    stories: BTreeMap<PathBuf, Said>,
    /// The URI of each file that something is said of.
    shown: BTreeSet<String>,
}

#[derive(Default)]
struct Said {
    /// Each with its file.
    items: Vec<(PathBuf, Value)>,
    /// The text that these are the findings of; `None` if they are errors, or there has been no check.
    checked: Option<String>,
}

impl Board<'_> {
    fn show(&mut self, workspace: &Workspace) {
        let files =
            std::mem::take(&mut self.shown).into_iter().chain(workspace.open.values().map(|open| open.uri.clone()));
        let mut lists: BTreeMap<String, Vec<&Value>> = files.map(|uri| (uri, Vec::new())).collect();
        for (path, item) in self.stories.values().flat_map(|said| &said.items) {
            let list = lists.entry(workspace.uri(path)).or_default();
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

fn bring_up_to_date(board: &Mutex<Board>, workspace: &Workspace, is_stale: &AtomicBool) {
    let board = || board.lock().unwrap_or_else(PoisonError::into_inner);
    let mains: BTreeSet<PathBuf> = workspace.open.keys().flat_map(|path| workspace.mains_of(path)).collect();
    let tell = |main: &PathBuf, said: Said| {
        board().stories.insert(main.clone(), said);
        board().show(workspace);
    };
    let errors =
        |source: &Source, errors: &[Diagnostic]| Said { items: items(workspace, source, errors), checked: None };
    board().stories.retain(|main, _| mains.contains(main));
    let (mut compiled, mut is_news) = (Vec::new(), mains.is_empty());
    for main in &mains {
        let source = workspace.story(main).map_err(|bad| errors(&bad.source, &[bad.error]));
        let checked = board().stories.get(main).map(|said| said.checked.clone());
        match source.and_then(|source| Story::compile(&source).map_err(|found| errors(&source, &found))) {
            Err(said) => tell(main, said),
            Ok(story) if checked.as_ref().is_some_and(|text| text.as_deref() == Some(story.source().text())) => {
                is_news = true
            }
            Ok(story) => {
                if checked == Some(None) {
                    tell(main, Said::default());
                }
                compiled.push((main, story));
            }
        }
    }
    if is_news {
        board().show(workspace);
    }
    for (main, story) in compiled {
        // What has been found so far, and how much of that the editor has been shown.
        let (began, source, so_far) = (Instant::now(), story.source(), Mutex::new((Vec::new(), None)));
        let show_if_slow = |new: Option<&Finding>| {
            let (findings, shown) = &mut *so_far.lock().unwrap_or_else(PoisonError::into_inner);
            let is_new = |new: &&Finding| findings.iter().all(|known: &Finding| known.span() != new.span());
            findings.extend(new.filter(is_new).cloned());
            if began.elapsed() > PATIENCE && shown.replace(findings.len()) != Some(findings.len()) {
                tell(main, Said { items: items(workspace, source, &by_cause(findings, source, true)), checked: None });
            }
        };
        let (on_progress, on_finding) = (|_| show_if_slow(None), |finding: &Finding| show_if_slow(Some(finding)));
        let budget = Limits::default().budget().interrupted_by(is_stale).reporting_to(&on_progress);
        let checking = Checking { on_finding: Some(&on_finding), ..Checking::default() };
        let report = story.check_with(checking, &budget).unwrap_or_default();
        if budget.is_interrupted() {
            return;
        }
        let found = Vec::from_iter(
            by_cause(&report.findings, source, true).into_iter().chain(doubt(&report)).chain(report.disagreement),
        );
        tell(main, Said { items: items(workspace, source, &found), checked: Some(source.text().into()) });
    }
}

/// In an editor, silence is a pass.
fn doubt(report: &Report) -> Option<Diagnostic> {
    let message = format!("the check has left open {}", words::list(&report.undecided, "and"));
    let flags = if report.complete { "--deny warnings" } else { "--timeout 600" };
    let note = Diagnostic::error(message).help(format!("`nfg check {flags}` tries for longer"));
    let severity = if report.complete { Severity::Note } else { Severity::Warning };
    (!report.undecided.is_empty()).then_some(Diagnostic { severity, ..note })
}

fn items(workspace: &Workspace, source: &Source, diagnostics: &[Diagnostic]) -> Vec<(PathBuf, Value)> {
    let item = |diagnostic: &Diagnostic| {
        let Diagnostic { severity, code, message, labels, notes } = diagnostic;
        let (span, caption) = labels.first().cloned().unwrap_or_default();
        let lines: Vec<&str> =
            [message, &caption].into_iter().chain(notes).map(String::as_str).filter(|line| !line.is_empty()).collect();
        let related = |(span, caption): &(Span, String)| json!({ "location": workspace.location(source, *span), "message": caption });
        let mut item = json!({
            "range": editor::range(source, span), "severity": *severity as u8 + 1, "source": "nfg",
            "message": words::printable(&lines.join("\n")), "relatedInformation": Vec::from_iter(labels.iter().skip(1).map(related)),
        });
        code.iter().for_each(|&code| item["code"] = code.into());
        (Workspace::path_at(source, span), item)
    };
    diagnostics.iter().map(item).collect()
}
