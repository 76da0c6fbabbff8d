//! What a command still owes if it ends early: an answer in the format that was asked for, with all that it has found.

use super::limits::watchdog;
use super::reports::{self, Style};
use super::{Status, terminal};
use nfg::{Diagnostic, Finding, Report, Source, Stop};
use serde_json::Value;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The form of the answer that a command owes.
pub enum Form {
    /// An object with these fields, to which the errors are added.
    Json(Value),
    /// The report of a check, with the errors as its findings.
    Report(Style),
    /// The turns of a game at the terminal, which would otherwise be lost.
    Turns(Vec<String>),
}

struct Owed {
    form: Option<Form>,
    /// What the findings are in.
    source: Option<Source>,
    findings: Vec<Finding>,
    stopped: Option<Stop>,
}

const NOTHING: Owed = Owed { form: None, source: None, findings: Vec::new(), stopped: None };
static OWED: Mutex<Owed> = Mutex::new(NOTHING);

fn owed() -> MutexGuard<'static, Owed> {
    OWED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// With `None`, nothing is owed any more.
pub fn owe(form: Option<Form>) {
    owed().form = form;
}

/// Prints errors on standard error, and keeps them for the answer.
pub fn report(code: &'static str, source: &Source, errors: &[Diagnostic]) -> Status {
    terminal::report(source, errors);
    begin_on(source);
    owed().findings.extend(errors.iter().map(|error| Finding::of(Diagnostic { code: Some(code), ..error.clone() })));
    Status::BadInput
}

pub fn begin_on(source: &Source) {
    let mut owed = owed();
    (owed.source, owed.findings) = (Some(source.clone()), Vec::new());
}

/// Keeps a finding, in case the check is ended before it can report.
pub fn note(finding: &Finding) {
    let findings = &mut owed().findings;
    let key = |finding: &Finding| (finding.diagnostic.code, finding.span());
    if findings.iter().all(|known| key(known) != key(finding)) {
        findings.push(finding.clone());
    }
}

pub fn note_stop(stop: Stop) {
    owed().stopped = Some(stop);
}

/// The errors that have been kept, for a command that goes on after them.
pub fn take_errors() -> Vec<Value> {
    errors_of(&mut owed())
}

fn errors_of(owed: &mut Owed) -> Vec<Value> {
    let (findings, Some(source)) = (std::mem::take(&mut owed.findings), &owed.source) else { return Vec::new() };
    findings.iter().map(|finding| reports::json::finding(finding, source)).collect()
}

/// Prints the answer, if one is still owed.
pub fn settle(status: Status) -> Status {
    let mut shared = owed();
    if shared.form.is_some() {
        // Work that is still going on must not print a second answer.
        std::mem::forget(io::stdout().lock());
    }
    let mut owed = std::mem::replace(&mut *shared, NOTHING);
    drop(shared);
    match owed.form.take() {
        Some(Form::Json(mut answer)) => {
            (answer["errors"], answer["stopped"]) = (errors_of(&mut owed).into(), serde_json::json!(owed.stopped));
            _ = terminal::print_json(&answer);
        }
        Some(Form::Report(style)) if owed.stopped.is_some() || !style.is_text() => {
            let undecided = Vec::from_iter(owed.stopped.map(|_| "all that has not been found".into()));
            let report = Report { findings: owed.findings, undecided, stopped: owed.stopped, ..Report::default() };
            let printed = reports::print(&report, &owed.source.unwrap_or(Source::new("", "")), &style);
            return if status == Status::Undecided { Status::of(printed) } else { status };
        }
        Some(Form::Turns(turns)) => {
            _ = terminal::print(
                ["# The turns so far. Put them in a file, and go on with --from.".into()].into_iter().chain(turns),
            );
        }
        _ => {}
    }
    status
}

/// The last words of a command that the watchdog ends.
pub fn cut_short(stop: Stop) -> Status {
    if io::stderr().is_terminal() {
        // The progress line may be there.
        _ = write!(anstream::stderr(), "\r\x1b[K");
    }
    settle(watchdog::limits().give_up("The work", stop))
}
