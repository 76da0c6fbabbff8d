//! The report of a check, in each format.

pub mod json;
mod sarif;
mod text;

pub use text::by_cause;

use super::limits::Limits;
use super::{Exit, Status, terminal};
use nfg::{Finding, Report, Severity, Source, Span};
use std::path::PathBuf;

/// The codes of errors that come before any check.
pub const COMPILE_ERROR: &str = "compile-error";
pub const BAD_INPUT: &str = "bad-input";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
}

pub struct Style {
    pub story: PathBuf,
    pub format: Format,
    pub full_replays: bool,
    pub denies_warnings: bool,
    pub limits: Limits,
}

impl Style {
    pub fn is_text(&self) -> bool {
        matches!(self.format, Format::Text)
    }
}

/// Gives the status that the report calls for.
pub fn print(report: &Report, source: &Source, style: &Style) -> Exit {
    match style.format {
        Format::Json => terminal::print_json(&json::report(report, source)),
        Format::Sarif => terminal::print_json(&sarif::log(report, source, &style.story)),
        Format::Text => text::print(report, source, style),
    }?;
    let least_fatal = if style.denies_warnings { Severity::Warning } else { Severity::Error };
    Ok(if report.findings.iter().any(|finding| finding.diagnostic.severity <= least_fatal) {
        Status::Flawed
    } else if !report.complete || style.denies_warnings && !report.undecided.is_empty() {
        Status::Undecided
    } else {
        Status::Done
    })
}

/// `None` for an error about a file that could not be read.
fn place_of(finding: &Finding) -> Option<Span> {
    let is_placed = finding.diagnostic.code != Some(BAD_INPUT) || finding.diagnostic.span().is_some();
    is_placed.then(|| finding.span())
}
