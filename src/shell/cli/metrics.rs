//! `nfg analyze --metrics`.

use super::limits::Limits;
use super::terminal::{self, table};
use super::{Exit, Format, Status, play, refuse};
use nfg::words::counted;
use nfg::{Measuring, Metrics, Story, Verdict};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Metrics")]
#[group(skip)]
pub struct Args {
    /// Instead, measure the shortest win, a random player's chances, meetings and narratives
    #[arg(long, conflicts_with_all = ["command", "count"])]
    pub metrics: bool,
    /// Measure the plays of up to this many turns
    #[arg(long, value_name = "N", requires = "metrics", default_value_t = Measuring::default().turns)]
    turns: usize,
    /// Measure from where this transcript ends
    #[arg(long, value_name = "TRANSCRIPT", requires = "metrics")]
    from: Option<PathBuf>,
    /// Count the meetings of these two; may be repeated [default: you, and each character that has actions]
    #[arg(long, value_name = "A,B", requires = "metrics", value_parser = pair)]
    actors: Vec<[String; 2]>,
    /// Draw random plays, and any luck that the transcript leaves open, from this seed
    #[arg(long, value_name = "N", requires = "metrics", default_value_t = 0)]
    seed: u64,
    /// Let each figure take this many steps to be exact
    #[arg(long, value_name = "STEPS", requires = "metrics", default_value_t = Measuring::default().work)]
    work: u64,
}

fn pair(text: &str) -> Result<[String; 2], &'static str> {
    let (a, b) = text.split_once(',').ok_or("expected two names, such as you,ghost")?;
    Ok([a, b].map(|name| name.trim().into()))
}

pub fn run(story: &Story, Args { turns, from, actors, seed, work, .. }: Args, format: Format, limits: Limits) -> Exit {
    let from = from.map(|path| play::resume(story, &path, seed)).transpose()?;
    let asked = Measuring { turns, from: from.as_ref(), actors, seed, work };
    let metrics = limits.run(|budget| story.measure(&asked, budget)).map_err(refuse)?;
    match format {
        Format::Json => terminal::print_json(&metrics)?,
        Format::Text => terminal::print([table(
            &format!("Within {}", counted(turns, "turn")),
            &["Metric", "Value"],
            metrics.rows().into_iter().map(Vec::from).collect(),
        )])?,
    }
    let Metrics { complexity, impartiality, concurrence, narratives, .. } = metrics;
    let is_whole = (complexity.verdict == Verdict::Unwinnable || complexity.at_most == Some(complexity.at_least))
        && impartiality.is_some()
        && narratives.is_some_and(|counted| counted.turns == turns)
        && concurrence.into_iter().all(|pair| pair.is_some_and(|pair| pair.turns == turns));
    if !is_whole {
        terminal::remark("A limit left some figures open. Try fewer --turns, or a larger --work and --timeout.");
    }
    Ok(if is_whole { Status::Done } else { Status::Undecided })
}
