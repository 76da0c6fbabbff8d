//! `nfg analyze`.

use super::limits::Limits;
use super::terminal::{self, table};
use super::{Exit, Format, Status, failure, files, metrics, refuse};
use nfg::words::{self, counted};
use nfg::{ActionReport, Analysis, Budget, StateCount};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, or - for standard input
    story: PathBuf,
    /// Report on this command only, or on those that begin with these words
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,
    /// Also count the reachable states, exactly
    #[arg(long)]
    count: bool,
    /// Both are the engine that lists no states
    #[arg(long, default_value = "auto")]
    engine: super::ExactEngine,
    /// How to print the results
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    measuring: metrics::Args,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn run(args: Args) -> Exit {
    args.format.owe(serde_json::json!({}));
    let story = files::load_story(&args.story)?;
    if args.measuring.metrics {
        return metrics::run(&story, args.measuring, args.format, args.limits);
    }
    let actions = args.command.as_ref().map(|words| story.actions_named(words)).transpose().map_err(refuse)?;
    let work = |budget: &Budget| {
        Ok((story.analyze(actions.as_deref(), budget)?, args.count.then(|| story.count_states(budget)).transpose()?))
    };
    let (analysis, count) = args.limits.run(work).map_err(|stop| {
        let (reason, more) = args.limits.explain(stop);
        terminal::remark(&format!(
            "The analysis stopped: {reason}. Try {}.",
            words::list(
                &more.into_iter().chain([if args.count { "without --count" } else { "--command" }]).collect::<Vec<_>>(),
                "or"
            )
        ));
        failure::note_stop(stop);
        Status::Undecided
    })?;
    match args.format {
        Format::Json => terminal::print_json(&Results { count, analysis })?,
        Format::Text => terminal::print(tables(&analysis, count, actions.is_none()))?,
    }
    Ok(Status::Done)
}

#[derive(serde::Serialize)]
struct Results {
    #[serde(flatten)]
    count: Option<StateCount>,
    #[serde(flatten)]
    analysis: Analysis,
}

fn tables(analysis: &Analysis, count: Option<StateCount>, is_whole_story: bool) -> Vec<String> {
    let name = |action: &ActionReport| analysis.action_names[action.id].clone();
    let rows = |row: &dyn Fn(&ActionReport) -> [String; 2]| -> Vec<Vec<String>> {
        analysis.actions.iter().map(|action| [name(action)].into_iter().chain(row(action)).collect()).collect()
    };
    let conditions = rows(&|action| [action.needs(), action.effects()]);
    let matches = rows(&|action| [action.needs_to_change_anything(), followers(analysis, action, is_whole_story)]);
    let winning = rows(&|action| [if action.useless.is_none() { "yes" } else { "no" }.into(), action.role().into()]);
    let needed = analysis.actions.iter().filter(|action| action.useless.is_none()).count();

    let mut sections = vec![
        table("Pre- and post-conditions", &["Command", "Accepted only if", "Afterwards"], conditions),
        table("Accurate match", &["Command", "Changes something only if", "Can be followed by"], matches),
        table(
            &format!("Winning set: {needed} of {}", counted(analysis.actions.len(), "action")),
            &["Command", "In the set", "Why"],
            winning,
        ),
    ];
    if is_whole_story {
        let useless =
            analysis.useless_objects.iter().map(|variable| vec![variable.name.clone(), variable.kind.into()]).collect();
        sections.push(table("Useless objects: these can change, but no win needs them to", &["Name", "Kind"], useless));
    }
    if let Some(StateCount { states, can_win, dead, won, lost }) = count {
        let rows =
            [("can still be won", can_win), ("dead ends", dead), ("won", won), ("lost", lost), ("in all", states)];
        sections.push(table(
            "Reachable states",
            &["States", "Number"],
            rows.map(|(name, count)| vec![name.into(), words::grouped(count)]).into(),
        ));
    }
    vec![sections.join("\n\n")]
}

fn followers(analysis: &Analysis, action: &ActionReport, briefly: bool) -> String {
    let names: Vec<&str> = action.can_follow.iter().map(|&id| analysis.action_names[id].as_str()).collect();
    match names.len() {
        0 if action.accurate_match.is_some() => "(nothing)".into(),
        5.. if briefly => format!("{} of {}", names.len(), counted(analysis.action_names.len(), "action")),
        _ => names.join(", "),
    }
}
