//! One page with all that is known of a story, and another with only its player.

mod gallery;
pub mod ink;
mod listing;
mod page;

pub use gallery::medium_type;

use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::limits;
use crate::base::source::Source;
use crate::model::play::{Game, Path};
use crate::model::*;
use crate::questions::analyze::{self, ActionReport};
use crate::questions::check::{self, CheckOptions, Finding, Report};
use crate::questions::director::{self, Directing, Trial};
use crate::questions::metrics::{self, Measuring};
use crate::questions::solve;
use crate::views::export::StoryData;
use crate::views::pictures::{self, Picture};
use serde_json::{Value as Json, json};
use std::io;

const STEPS_AFTERWARDS: u64 = 1 << 23;

/// What a report is to hold.
pub struct Reporting<'a> {
    /// Reads a storyboard's file, given its path from the story's folder. The error is shown in its place.
    pub media: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
    /// Commands whose nets are to be drawn, whether or not there is room for the rest.
    pub nets: Vec<String>,
    /// How many plays to simulate, if the story has a director.
    pub plays: usize,
}

/// A report on a story.
pub struct Page {
    /// The whole page.
    pub html: String,
    /// The limit that left its check incomplete, as the page says too.
    pub stopped: Option<Stop>,
}

pub fn game(model: &Model, source: &Source, can_tap: bool) -> String {
    page::render("game.html", source, Some(&StoryData::for_players(model)), json!({ "can_tap": can_tap }))
}

/// The check comes last and has all the time that is left. Each other part gets a share of the work, and says so if
/// that was too little.
pub fn report(model: &Model, source: &Source, options: &Reporting, budget: &Budget) -> Result<Page, Diagnostic> {
    let asked: Vec<Vec<ActionId>> =
        options.nets.iter().map(|words| model.actions_named(words)).collect::<Result<_, _>>()?;
    let wins = solve::wins(model, &budget.portion(15));
    let turns = wins.first().map_or(0, |win| 2 * win.steps.len()).max(Measuring::default().turns);
    let trial = Trial { plays: options.plays, directing: Directing::default(), ignores_hints: false };
    let is_directed = !model.direction.points.is_empty() && options.plays > 0;
    let chart = gallery::figure(pictures::chart(model, &wins, &budget.portion(10)), source);
    let graphs = gallery::graphs(model, source, options, &budget.portion(5));
    let actions = actions(model, source, &budget.portion(5));
    let metrics = metrics(model, turns, &wins, &budget.portion(10))?;
    let simulation = is_directed.then(|| director::simulate(model, &trial, &budget.portion(30)).ok());
    let report = check::check_all(model, source, &CheckOptions { notes: true, ..CheckOptions::default() }, budget);
    // The map and the nets mark what the check has found, so they are drawn even if it has used up the time.
    let map = pictures::map(model, &report, &Budget::of_steps(STEPS_AFTERWARDS));
    let rooms = Vec::from_iter(map.iter().flat_map(Picture::keys));
    let map = gallery::figure(map, source);
    let files = listing::listing(source, &report.findings);

    let fatal = report.findings.iter().filter_map(|finding| actions_of(model, finding.path.as_ref()?).pop());
    let notable: Vec<ActionId> = fatal.chain(wins.iter().flat_map(|win| actions_of(model, win))).collect();

    let mut contents = verdict(&report, &files, source, |finding| finding.path.as_ref().map(steps).into());
    for (number, finding) in report.findings.iter().enumerate().filter(|_| map.get("svg").is_some()) {
        if let Some(room) = pictures::place_of(model, finding).filter(|room| rooms.contains(room)) {
            contents["findings"][number]["place"] = json!({ "key": room, "name": model.things[room].display });
        }
    }
    let more = json!({
        "wins": Vec::from_iter(wins.iter().map(|win| json!({ "ending": Game::after(model, win).ending(), "path": steps(win) }))),
        "map": map,
        "chart": chart,
        "graphs": graphs,
        "actions": actions,
        "nets": gallery::nets(model, source, &asked.concat(), &notable, &budget.overtime(STEPS_AFTERWARDS)),
        "simulation": simulation,
        "turns": turns,
        "metrics": metrics,
    });
    more.as_object().into_iter().flatten().for_each(|(name, part)| contents[name] = part.clone());
    let html = page::render("report.html", source, Some(&StoryData::of(model)), contents);
    Ok(Page { html, stopped: report.stopped.filter(|_| !report.complete) })
}

/// What `verdict.html` and `source.html` show.
fn verdict(report: &Report, files: &[listing::File], source: &Source, replay: impl Fn(&Finding) -> Json) -> Json {
    let finding = |(number, finding @ Finding { diagnostic, shared_cause, .. }): (usize, &Finding)| {
        json!({
            "number": number, "severity": diagnostic.severity, "code": diagnostic.code, "message": diagnostic.message,
            "notes": diagnostic.notes, "cause": shared_cause.as_ref().map(|cause| &cause.name), "path": replay(finding),
            "excerpt": listing::excerpt(files, source, finding.span()),
        })
    };
    let count = |severity| report.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count();
    json!({
        "errors": count(Severity::Error), "warnings": count(Severity::Warning), "complete": report.complete,
        "proved": report.proved, "assumed": report.assumed, "undecided": report.undecided, "hardest": report.hardest,
        "findings": Vec::from_iter(report.findings.iter().enumerate().map(finding)), "files": files, "is_ink": source.is_ink(),
    })
}

fn metrics(model: &Model, turns: usize, wins: &[Path], budget: &Budget) -> Result<Vec<[String; 2]>, Diagnostic> {
    let mut metrics = metrics::measure(model, &Measuring { turns, work: 1 << 22, ..Measuring::default() }, budget)?;
    metrics.complexity.at_most = wins.iter().map(|win| win.steps.len()).chain(metrics.complexity.at_most).min();
    Ok(metrics.rows())
}

fn steps(path: &Path) -> Json {
    json!({ "turns": path.steps.len(), "transcript": path.abridged(limits::REPEATS_WRITTEN_OUT).join("\n") })
}

fn actions_of(model: &Model, path: &Path) -> Vec<ActionId> {
    let mut game = Game::new(model, &path.start_luck, 0);
    let play = |step: &crate::model::play::Step| {
        model.action_for(&step.command, game.state()).inspect(|_| _ = game.play_step(step))
    };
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
