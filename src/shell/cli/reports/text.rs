//! A report for a person at a terminal.

use super::Style;
use crate::{Exit, terminal};
use nfg::words::{self, counted};
use nfg::{Diagnostic, Finding, Report, Severity, Source, Stop};
use std::collections::BTreeMap;

pub fn print(report: &Report, source: &Source, style: &Style) -> Exit<()> {
    terminal::print_diagnostics(source, &abridged(by_cause(&report.findings, source, style.full_replays), source))?;
    terminal::print(summary(report, style, source.is_ink()))
}

/// One message for each cause.
pub fn by_cause(findings: &[Finding], source: &Source, full_replays: bool) -> Vec<Diagnostic> {
    let share_a_cause = |a: &Finding, b: &Finding| {
        a.shared_cause.is_some() && a.shared_cause == b.shared_cause && a.diagnostic.severity == b.diagnostic.severity
    };
    let message = |group: &[Finding]| {
        let lead = group
            .iter()
            .find(|finding| finding.shared_cause.as_ref().is_some_and(|cause| cause.span == finding.span()));
        let shortest = || {
            group.iter().min_by_key(|finding| finding.path.as_ref().map(|path| path.steps.len())).unwrap_or(&group[0])
        };
        let example = lead.unwrap_or_else(shortest);
        let mut message = example.diagnostic.clone();
        let others = group.iter().filter(|finding| lead.is_none_or(|lead| !std::ptr::eq(*finding, lead)));
        let mut lines: Vec<String> = others.map(|finding| source.line_name(finding.span())).collect();
        lines.dedup();
        let is_on_one_line = lines == [source.line_name(example.span())];
        let lines = format!("line{} {}", if lines.len() == 1 { "" } else { "s" }, words::short_list(&lines, 12, "and"));
        match &example.shared_cause {
            Some(cause) if group.len() == 1 && message.severity == Severity::Error => {
                message.labels.push((cause.span, "through this".into()))
            }
            Some(cause) if lead.is_none() && message.severity == Severity::Error => {
                message.notes.insert(0, format!("they are on {lines}; for example, {}", message.message));
                message.message = format!("{} makes {} fatal", cause.name, counted(group.len(), "action"));
                message.labels = vec![(cause.span, String::new())];
            }
            Some(_) if group.len() > 1 && !is_on_one_line => {
                message.notes.push(format!("so nothing reaches what is on {lines} either"))
            }
            _ => {}
        }
        const FEWEST_COUNTED: usize = 4;
        let separator = if source.is_ink() { ";" } else { "," };
        message.notes.extend(example.replay(FEWEST_COUNTED).map(|lines| replay(&lines, separator, full_replays)));
        message
    };
    findings.chunk_by(share_a_cause).map(message).collect()
}

/// Shows only the first few warnings of each kind. One early break in a story can leave hundreds.
fn abridged(messages: Vec<Diagnostic>, source: &Source) -> Vec<Diagnostic> {
    const MOST_OF_A_KIND: usize = 5;
    let mut shown: Vec<Diagnostic> = Vec::new();
    let mut left_out: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for message in messages {
        let mut same_kind = shown
            .iter()
            .enumerate()
            .filter(|(_, other)| other.code == message.code && other.severity == Severity::Warning);
        match same_kind.nth(MOST_OF_A_KIND - 1) {
            Some((last, _)) => {
                left_out.entry(last).or_default().extend(message.span().map(|span| source.line_name(span)))
            }
            None => shown.push(message),
        }
    }
    for (last, lines) in left_out {
        shown[last].notes.push(format!(
            "{} like it: see line {}",
            counted(lines.len(), "more warning"),
            words::short_list(&lines, 20, "and")
        ));
    }
    shown
}

fn replay(lines: &[String], separator: &str, in_full: bool) -> String {
    const MOST_SHOWN: usize = 24;
    const WIDTH: usize = 100;
    let hidden = if in_full || lines.len() <= MOST_SHOWN + 6 { 0 } else { lines.len() - MOST_SHOWN };
    let mut text = match (lines.len(), hidden) {
        (0, _) => return "replay: this is so from the start".into(),
        (_, 0) => "replay:".to_string(),
        _ => format!("replay: ({} that --full-replays shows),", counted(hidden, "step")),
    };
    for (index, line) in lines.iter().enumerate().skip(hidden) {
        let column = text.rsplit('\n').next().unwrap_or_default().chars().count();
        text += if column + line.chars().count() > WIDTH { "\n        " } else { " " };
        text += line;
        text += if index + 1 < lines.len() { separator } else { "" };
    }
    text
}

fn summary(report: &Report, style: &Style, is_ink: bool) -> Vec<String> {
    let section = |title: &str, items: &[String]| -> Vec<String> {
        (!items.is_empty())
            .then(|| title.to_string())
            .into_iter()
            .chain(items.iter().map(|item| format!("  - {item}")))
            .collect()
    };
    let mut lines = [
        section("Proved:", &report.proved),
        section("Assumed:", &report.assumed),
        section("Undecided:", &report.undecided),
    ]
    .concat();
    match report.stopped {
        Some(Stop::Work) if report.complete => lines.push(
            "Warnings get a bounded share of the work. `--deny warnings` gives them all the time allowed.".into(),
        ),
        Some(stop) => {
            let (reason, more) = style.limits.explain(stop);
            let in_parts = if is_ink { "" } else { ", or --from with a transcript to check a later part" };
            let more = more.map(|more| format!(" Try {more}{in_parts}.")).unwrap_or_default();
            lines.push(format!("The check stopped short: {reason}.{more}"));
        }
        None => {}
    }
    if !report.hardest.is_empty() {
        lines.push(format!("What is likeliest to make the story hard: {}.", words::list(&report.hardest, "and")));
    }
    let count = |(severity, noun)| {
        (report.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count(), noun)
    };
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Note, "note")].map(count);
    let found: Vec<String> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
    let but = match report.open.len() {
        _ if !report.complete => ", but the check is not complete".into(),
        0 => String::new(),
        1 => ", but 1 possible warning is undecided".into(),
        open => format!(", but {} are undecided", counted(open, "possible warning")),
    };
    lines.push(match report.findings.first().and_then(|finding| finding.diagnostic.code) {
        Some(code) => format!("Found {}{but}. `nfg explain {code}` says more.", words::list(&found, "and")),
        None if but.is_empty() => "No flaws found.".into(),
        None if report.complete => format!("No errors found{but}."),
        None => format!("No flaws found so far{but}."),
    });
    lines
}
