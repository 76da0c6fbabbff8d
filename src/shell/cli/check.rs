//! `nfg check`.

use super::limits::{Limits, News};
use super::{Exit, Status, files, play, refuse, sarif, terminal, watch};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use nfg::limits::REPEATS_WRITTEN_OUT;
use nfg::words::{self, counted};
use nfg::{Budget, CheckOptions, Checking, Diagnostic, Finding, Open, Path, Report, Severity, Source, Stop, Story};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, or - for standard input
    story: PathBuf,
    /// Check again whenever one of the story's files is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// Play this transcript first, and check only what can follow it
    #[arg(long, value_name = "TRANSCRIPT")]
    from: Option<PathBuf>,
    /// Draw any luck that the transcript leaves open from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Fail on warnings too, and give them all the time allowed
    #[arg(long, value_name = "warnings")]
    deny: Option<Denied>,
    /// Also show the actions and things that no win needs
    #[arg(long)]
    notes: bool,
    /// Show long replays whole
    #[arg(long)]
    full_replays: bool,
    /// Let the director take any of its actions at any time; otherwise it is idle
    #[arg(long)]
    director: bool,
    /// Switch off reductions, which changes the time but not the errors
    #[arg(long, value_name = "REDUCTION", value_delimiter = ',')]
    disable: Vec<Reduction>,
    /// Accepted so that a script can pass it to any command; a check always uses the symbolic engine
    #[arg(long, default_value = "auto")]
    engine: super::ExactEngine,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
enum Denied {
    Warnings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Reduction {
    UselessObjects,
    Background,
    Regions,
    Shorthands,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub fn run(args: Args) -> Exit {
    files::keep_standard_input_for("the story", args.from.as_deref().filter(|_| files::is_standard(&args.story)))?;
    if args.watch {
        return watch::run(&args.story, args.limits, |story, budget| check(story, &args, Some(budget)));
    }
    check(files::load_story(&args.story)?, &args, None)
}

/// If a watch's budget is interrupted, the story has changed, and nothing is said of the old one.
fn check(story: Story, args: &Args, watching: Option<&Budget>) -> Exit {
    let story = if args.director { story.with_the_director_playing() } else { story };
    let is_on = |reduction| !args.disable.contains(&reduction) && !args.disable.contains(&Reduction::All);
    let options = CheckOptions {
        notes: args.notes,
        every_warning: args.deny.is_some(),
        slice: is_on(Reduction::UselessObjects),
        background: is_on(Reduction::Background),
        regions: is_on(Reduction::Regions),
        shorthands: is_on(Reduction::Shorthands),
    };
    let (from, source) =
        (args.from.as_deref().map(|path| play::resume(&story, path, args.seed)).transpose()?, story.source());
    let work = |budget: &Budget, news: &News| {
        let tell = |finding: &Finding| {
            let (span, Diagnostic { code, message, .. }) = (finding.span(), &finding.diagnostic);
            let place = format!("{}:{}", source.name_at(span), source.line(span));
            news.tell(format!("{code:?} {span:?}"), &format!("Found at {place}: {message}"));
        };
        story.check_with(Checking { options, from: from.as_ref(), on_finding: Some(&tell) }, budget)
    };
    let report = match watching {
        Some(budget) => {
            let news = News::above(
                ProgressBar::no_length()
                    .with_style(ProgressStyle::with_template("").unwrap_or_else(|_| ProgressStyle::default_spinner())),
            );
            work(&budget.clone().reporting_to(&|_| news.flush()), &news)
        }
        None => args.limits.run_with_news(work),
    };
    let mut report = report.map_err(refuse)?;
    if let Some(bug) = report.disagreement.take() {
        return Err(refuse(bug));
    }
    if watching.is_some_and(Budget::is_interrupted) {
        return Err(Status::Undecided);
    }
    match args.format {
        Format::Json => terminal::print_json(&as_json(&report, source))?,
        Format::Sarif => terminal::print_json(&sarif::log(&report, source))?,
        Format::Text => {
            terminal::print_diagnostics(
                source,
                &abridged(by_cause(&report.findings, source, args.full_replays), source),
            )?;
            terminal::print(summary(&report, args))?;
        }
    }
    let least_fatal = if args.deny.is_some() { Severity::Warning } else { Severity::Error };
    Ok(if report.findings.iter().any(|finding| finding.diagnostic.severity <= least_fatal) {
        Status::Flawed
    } else if !report.complete || args.deny.is_some() && !report.undecided.is_empty() {
        Status::Undecided
    } else {
        Status::Done
    })
}

fn as_json(report: &Report, source: &Source) -> Value {
    let finding = |finding: &Finding| {
        let (Diagnostic { code, severity, message, notes, .. }, span) = (&finding.diagnostic, finding.span());
        let own_cause = || format!("line {}, column {}", source.line_name(span), source.column(span));
        json!({
            "code": code, "severity": severity, "message": message, "notes": notes,
            "file": source.name_at(span), "line": source.line(span), "column": source.column(span),
            "path": finding.path.as_ref().map(|path| path.abridged(REPEATS_WRITTEN_OUT)).unwrap_or_default(),
            "blame": finding.blame,
            "cause": finding.shared_cause.as_ref().map_or_else(own_cause, |cause| cause.name.clone()),
        })
    };
    let open = |Open { code, severity, subject, span, stopped }: &Open| {
        json!({
            "code": code, "severity": severity, "subject": subject, "stopped": stopped,
            "file": span.map(|span| source.name_at(span)), "line": span.map(|span| source.line(span)),
        })
    };
    json!({
        "complete": report.complete, "winnable": report.winnable, "sure_to_win": report.sure_to_win,
        "findings": report.findings.iter().map(finding).collect::<Vec<_>>(),
        "proved": report.proved, "undecided": report.undecided, "stopped": report.stopped, "hardest": report.hardest,
        "open": report.open.iter().map(open).collect::<Vec<_>>(), "causes": report.causes,
    })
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
            Some(_) if group.len() > 1 => message.notes.push(format!("so nor can they reach what is on {lines}")),
            _ => {}
        }
        message.notes.extend(example.path.as_ref().map(|path| replay(path, full_replays)));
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

fn replay(path: &Path, in_full: bool) -> String {
    const MOST_SHOWN: usize = 24;
    const WIDTH: usize = 100;
    const FEWEST_COUNTED: usize = 4;
    let lines = path.abridged(FEWEST_COUNTED);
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
        text += if index + 1 < lines.len() { "," } else { "" };
    }
    text
}

fn summary(report: &Report, args: &Args) -> Vec<String> {
    let section = |title: &str, items: &[String]| -> Vec<String> {
        (!items.is_empty())
            .then(|| title.to_string())
            .into_iter()
            .chain(items.iter().map(|item| format!("  - {item}")))
            .collect()
    };
    let mut lines = [section("Proved:", &report.proved), section("Undecided:", &report.undecided)].concat();
    match report.stopped {
        Some(Stop::Work) if report.complete => lines.push(
            "Warnings get a bounded share of the work. `--deny warnings` gives them all the time allowed.".into(),
        ),
        Some(stop) => {
            let (reason, more) = args.limits.explain(stop);
            let more = more
                .map(|more| format!(" Try {more}, or --from with a transcript to check a later part."))
                .unwrap_or_default();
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
