//! Compiles and checks one story for the server, in a process of its own. It is sent the open texts, and prints its findings so far, a line
//! at a time.

use super::diagnostics::{Item, items};
use super::workspace::{Workspace, path_of};
use crate::limits::worker::{self, Worker};
use crate::limits::{Limits, watchdog};
use crate::reports::by_cause;
use crate::{Exit, Status, terminal};
use nfg::AnyStory;
use nfg::{Checking, Diagnostic, Finding, Report, Severity, Source, words};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, PoisonError};

#[derive(Serialize, Deserialize)]
pub enum Progress {
    Errors(Vec<Item>),
    Compiled,
    SoFar(Vec<Item>),
    Findings(Vec<Item>),
}

/// To drop it stops the check.
pub struct Job {
    pub progress: Receiver<Progress>,
    worker: Worker,
}

impl Job {
    pub fn start(main: &Path, workspace: &Workspace) -> io::Result<Job> {
        let (timeout, memory) =
            (watchdog::limits().timeout.as_secs_f64().to_string(), worker::memory_left().to_string());
        let words = ["lsp", "--timeout", &timeout, "--max-memory", &memory].map(Into::into);
        let mut worker = Worker::start(words, Stdio::piped())?;
        let (output, (sender, progress)) = (worker.0.stdout.take().map(BufReader::new), channel());
        std::thread::Builder::new().spawn(move || {
            let lines = output.into_iter().flat_map(|output| output.lines().map_while(Result::ok));
            lines.filter_map(|line| serde_json::from_str(&line).ok()).for_each(|news| _ = sender.send(news))
        })?;
        let texts = Vec::from_iter(workspace.open.values().map(|open| (&*open.uri, &*open.text)));
        // If it has gone already, it will be seen to have said nothing.
        worker.0.stdin.iter_mut().for_each(|input| {
            _ = input.write_all(format!("{}\n", serde_json::json!([workspace.uri(main), texts])).as_bytes())
        });
        Ok(Job { progress, worker })
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        _ = self.worker.0.kill();
    }
}

pub fn work(limits: Limits) -> Exit {
    let mut line = String::new();
    let asked = io::stdin().read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok());
    let (main, texts): (String, _) = asked.ok_or(Status::BadInput)?;
    let workspace = Workspace::with_open(texts);
    worker::stop_when_told();
    let source = workspace.story(&path_of(&main)).map_err(|_| Status::BadInput)?;
    let story = AnyStory::compile(&source).map_err(|errors| {
        _ = terminal::print_json(&Progress::Errors(items(&workspace, &source, &errors)));
        Status::BadInput
    })?;
    terminal::print_json(&Progress::Compiled)?;
    let (source, so_far) = (story.source(), Mutex::new(Vec::<Finding>::new()));
    let tell = |kind: fn(Vec<Item>) -> Progress, found: &[Diagnostic]| {
        terminal::print_json(&kind(items(&workspace, source, found)))
    };
    let on_finding = |new: &Finding| {
        let mut findings = so_far.lock().unwrap_or_else(PoisonError::into_inner);
        // There is time for only so many, since each line has all those before it.
        if findings.len() < nfg::limits::ERRORS && findings.iter().all(|known| known.span() != new.span()) {
            findings.push(new.clone());
            _ = tell(Progress::SoFar, &by_cause(&findings, source, true));
        }
    };
    let checking = Checking { on_finding: Some(&on_finding), ..Checking::default() };
    let report = story.check_with(checking, &limits.budget());
    let found = by_cause(&report.findings, source, true).into_iter().chain(doubt(&report)).chain(report.disagreement);
    tell(Progress::Findings, &Vec::from_iter(found)).map(|()| Status::Done)
}

/// In an editor, silence is a pass.
fn doubt(report: &Report) -> Option<Diagnostic> {
    let message = format!("the check has left open {}", words::list(&report.undecided, "and"));
    let flags = if report.complete { "--deny warnings" } else { "--timeout 600" };
    let note = Diagnostic::error(message).help(format!("`nfg check {flags}` tries for longer"));
    let severity = if report.complete { Severity::Note } else { Severity::Warning };
    (!report.undecided.is_empty()).then_some(Diagnostic { severity, ..note })
}

/// What is said of a check that could not say for itself why it ended.
pub fn cut_short(workspace: &Workspace, source: &Source, reason: &str) -> Vec<Item> {
    let note = Diagnostic::error(format!("the check was not finished: {reason}")).help("`nfg check` says more");
    items(workspace, source, &[Diagnostic { severity: Severity::Warning, ..note }])
}
