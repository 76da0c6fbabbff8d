//! The report on an ink story.

use super::{Page, gallery, listing, page, verdict};
use crate::base::budget::Budget;
use crate::base::source::Source;
use crate::front::ink::InkGame;
use crate::front::ink::code::Code;
use crate::questions::check::{CheckOptions, Checking, Finding};
use crate::questions::ink::check;
use crate::views::pictures;
use serde_json::{Value as Json, json};

pub fn report(code: &Code, source: &Source, budget: &Budget) -> Page {
    let options = CheckOptions { notes: true, ..CheckOptions::default() };
    let report = check(code, source, Checking { options, ..Checking::default() }, budget);
    let files = listing::listing(source, &report.findings);
    let mut contents = verdict(&report, &files, source, |finding| replay(finding, code, source));
    contents["knots"] = gallery::figure(Ok(pictures::knots(code, &report.findings)), source);
    Page {
        html: page::render("ink.html", source, None, contents),
        stopped: report.stopped.filter(|_| !report.complete),
    }
}

/// A finding's play as the reader would see it.
fn replay(finding: &Finding, code: &Code, source: &Source) -> Json {
    /// A turn that never ends would fill the page.
    const MOST_LINES: usize = 40;
    let Some(path) = &finding.choices else { return Json::Null };
    let (transcript, mut turns) = (path.lines().join("\n"), Vec::new());
    InkGame::replay(code, source, &Source::new("", &transcript), 0, |game| {
        let lines = Vec::from_iter(game.lines().into_iter().map(|line| line.text).filter(|text| !text.is_empty()));
        let (taken, choices) =
            (path.choices.get(turns.len()).map(|own| own.0), game.choices().into_iter().map(|choice| choice.text));
        turns.push(json!({
            "lines": lines[..lines.len().min(MOST_LINES)], "is_cut": lines.len() > MOST_LINES,
            "choices": Vec::from_iter(choices), "taken": taken,
        }));
    });
    json!({ "turns": path.choices.len(), "labels": Vec::from_iter(path.choices.iter().map(|own| &own.1)), "transcript": transcript, "scenes": turns })
}
