//! One page with all that is known of a story, and another with only its player.

mod gallery;
mod listing;
mod page;

use crate::analyze::{self, ActionReport};
use crate::budget::Budget;
use crate::check::{self, CheckOptions, Finding};
use crate::diagnostic::{Diagnostic, Severity};
use crate::director::{self, Directing, Trial};
use crate::export::StoryData;
use crate::metrics::{self, Measuring};
use crate::model::*;
use crate::pictures;
use crate::play::{Game, Path};
use crate::solve;
use crate::source::Source;
use serde_json::{Value as Json, json};
use std::io;

/// What a report is to hold.
pub struct Reporting<'a> {
    /// Reads a storyboard's file, given its path from the story's folder. The error is shown in its place.
    pub media: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
    /// Commands whose nets are to be drawn, whether or not there is room for the rest.
    pub nets: Vec<String>,
    /// How many plays to simulate, if the story has a director.
    pub plays: usize,
}

pub fn game(model: &Model, source: &Source) -> String {
    page::render("game.html", source, &StoryData::for_players(model), json!({}))
}

/// Each part gets a share of the time that is left, and says so if that was too little.
pub fn report(model: &Model, source: &Source, options: &Reporting, budget: &Budget) -> Result<String, Diagnostic> {
    let asked: Vec<Vec<ActionId>> =
        options.nets.iter().map(|words| model.actions_named(words)).collect::<Result<_, _>>()?;
    let share = |fraction: f64| budget.share(u64::MAX, fraction);
    let wins = solve::wins(model, &share(0.2));
    let report = check::check(model, source, &CheckOptions { notes: true, ..CheckOptions::default() }, &share(0.6));
    let files = listing::listing(source, &report.findings);

    let finding = |(number, finding @ Finding { diagnostic, path, shared_cause, .. }): (usize, &Finding)| {
        json!({
            "number": number, "severity": diagnostic.severity, "code": diagnostic.code, "message": diagnostic.message,
            "notes": diagnostic.notes, "cause": shared_cause.as_ref().map(|cause| &cause.name), "path": path.as_ref().map(steps),
            "excerpt": listing::excerpt(&files, source, finding.span()),
        })
    };
    let count = |severity| report.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count();
    let fatal = report.findings.iter().filter_map(|finding| actions_of(model, finding.path.as_ref()?).pop());
    let notable: Vec<ActionId> = fatal.chain(wins.iter().flat_map(|win| actions_of(model, win))).collect();
    let turns = wins.first().map_or(0, |win| 2 * win.steps.len()).max(Measuring::default().turns);
    let trial = Trial { plays: options.plays, directing: Directing::default(), ignores_hints: false };
    let is_directed = !model.direction.points.is_empty() && options.plays > 0;

    let contents = json!({
        "errors": count(Severity::Error), "warnings": count(Severity::Warning), "complete": report.complete,
        "proved": report.proved, "undecided": report.undecided, "hardest": report.hardest,
        "findings": Vec::from_iter(report.findings.iter().enumerate().map(finding)),
        "wins": Vec::from_iter(wins.iter().map(|win| json!({ "ending": Game::after(model, win).ending(), "path": steps(win) }))),
        "map": gallery::figure(pictures::map(model, &report, &share(0.3)), source),
        "chart": gallery::figure(pictures::chart(model, &wins, &share(0.4)), source),
        "graphs": gallery::graphs(model, source, options, &share(0.3)),
        "actions": actions(model, source, &share(0.3)),
        "nets": gallery::nets(model, source, &asked.concat(), &notable, &share(0.3)),
        "simulation": is_directed.then(|| director::simulate(model, &trial, &share(0.6)).ok()),
        "turns": turns,
        "metrics": metrics(model, turns, &wins, &share(0.5))?,
        "files": files,
    });
    Ok(page::render("report.html", source, &StoryData::of(model), contents))
}

fn metrics(model: &Model, turns: usize, wins: &[Path], budget: &Budget) -> Result<Vec<[String; 2]>, Diagnostic> {
    let mut metrics = metrics::measure(model, &Measuring { turns, work: 1 << 22, ..Measuring::default() }, budget)?;
    metrics.complexity.at_most = wins.iter().map(|win| win.steps.len()).chain(metrics.complexity.at_most).min();
    Ok(metrics.rows())
}

fn steps(path: &Path) -> Json {
    json!({ "turns": path.steps.len(), "transcript": path.lines().join("\n") })
}

fn actions_of(model: &Model, path: &Path) -> Vec<ActionId> {
    let mut game = Game::new(model, &path.start_luck, 0);
    let play =
        |step: &crate::play::Step| model.action_for(&step.command, game.state()).inspect(|_| _ = game.play_step(step));
    path.steps.iter().filter_map(play).collect()
}

fn actions(model: &Model, source: &Source, budget: &Budget) -> Option<Vec<Json>> {
    let analysis = analyze::analyze(model, source, &Vec::from_iter(model.playable()), budget).ok()?;
    let row = |action: &ActionReport| {
        json!({
            "name": analysis.action_names[action.id], "anchor": listing::anchor(source, model.actions[action.id].span),
            "needs": action.needs(), "effects": action.effects(), "role": action.role(), "is_useless": action.useless.is_some(),
        })
    };
    Some(analysis.actions.iter().map(row).collect())
}
