//! `nfg play`, and replaying transcripts.

use super::{Exit, Format, Status, files, prompt, terminal};
use nfg::words::counted;
use nfg::{Diagnostic, Fired, Game, Outcome, Replay, Reply, Response, Source, Step, Story};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The story file
    story: PathBuf,
    /// Draw luck from this seed [default: 0 for a transcript, a new one at the terminal]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// At the terminal, begin where this transcript ends
    #[arg(long, value_name = "TRANSCRIPT")]
    from: Option<PathBuf>,
    /// Show each script as it fires, and the active nodes of each graph that moves
    #[arg(long)]
    trace: bool,
    /// How to print a replay
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: Args) -> Exit {
    let story = files::load_story(&args.story)?;
    if io::stdin().is_terminal() && args.format == Format::Text {
        let seed = args.seed.unwrap_or_else(|| fastrand::u64(..));
        let game = args.from.as_deref().map_or_else(|| Ok(story.play(seed)), |path| resume(&story, path, seed))?;
        return prompt::run(&story, &args.story, game, args.trace);
    } else if args.from.is_some() {
        return Err(super::refuse(
            Diagnostic::error("--from is for playing at a terminal").help("to replay two transcripts, pipe in both"),
        ));
    }

    let transcript = files::read_from("transcript", Ok(io::stdin()))?;
    let mut lines = Vec::new();
    let replay = story.replay(&transcript, args.seed.unwrap_or(0), |step, reply| {
        if args.format == Format::Text {
            lines.extend(
                step.map(|step| format!("> {}", Step { command: step.command.clone(), luck: reply.luck.clone() })),
            );
            lines.extend(narrate(&story, reply, args.trace));
        }
    });
    match args.format {
        Format::Text => terminal::print(lines.into_iter().chain(ending(&replay.game)))?,
        Format::Json => terminal::print_json(&summary(&replay, &transcript))?,
    }
    Ok(if report_failure(&story, &transcript, &replay) { Status::Flawed } else { Status::Done })
}

/// The game at the end of a transcript, which must replay.
pub fn resume<'s>(story: &'s Story, path: &Path, seed: u64) -> Exit<Game<'s>> {
    let transcript = files::read(path)?;
    let replay = story.replay(&transcript, seed, |_, _| {});
    if report_failure(story, &transcript, &replay) { Err(Status::Flawed) } else { Ok(replay.game) }
}

fn report_failure(story: &Story, transcript: &Source, replay: &Replay) -> bool {
    let Some(mut error) = replay.error.clone() else { return false };
    if let Some(Response::Fault(span)) = replay.stopped_by {
        error =
            error.help(format!("the statement is at {}:{}", story.source().name_at(span), story.source().line(span)));
    }
    terminal::report(transcript, &[error]);
    true
}

fn summary(replay: &Replay, transcript: &Source) -> serde_json::Value {
    let outcome = match replay.stopped_by {
        Some(Response::Fault(_)) => "fault".into(),
        Some(_) => "refused".into(),
        None => serde_json::json!(replay.game.outcome()),
    };
    let mut summary = serde_json::json!({ "outcome": outcome, "turns": replay.game.path().steps.len() });
    if let Some(ending) = replay.game.ending() {
        summary["ending"] = ending.into();
    }
    for position in replay.game.positions() {
        summary["nodes"][position.graph] = position.nodes.into();
    }
    if let Some(error) = &replay.error {
        summary["error"] =
            serde_json::json!({ "line": error.span().map(|span| transcript.line(span)), "message": error.message });
    }
    summary
}

/// What a player sees of a reply, with the writer's notes in brackets.
pub fn narrate(story: &Story, reply: &Reply, trace: bool) -> Vec<String> {
    let line = |span| story.source().line_name(span);
    let mut lines = match reply.response {
        Response::Fault(span) => {
            vec![format!("[Fault on line {}: {}. The turn is undone.]", line(span), reply.text.join(" "))]
        }
        _ => reply.text.clone(),
    };
    if trace {
        // Of a turn that was undone, only the reason is left to print, and it comes last.
        let is_kept = reply.response == Response::Accepted;
        for Fired { span, name, after_texts } in reply.scripts.iter().rev() {
            lines.insert(if is_kept { *after_texts } else { 0 }, format!("[{name} fires, on line {}]", line(*span)));
        }
        lines.extend(reply.moves.iter().map(|now| format!("[{} is now {}]", now.graph, now.nodes.join(" > "))));
    }
    lines.extend(reply.broken_asserts.iter().map(|&span| format!("[The assert on line {} is false.]", line(span))));
    lines
}

pub fn ending(game: &Game) -> Option<String> {
    let turns = counted(game.path().steps.len(), "turn");
    let name = game.ending().map(|name| format!(" Ending: {}.", name.replace('_', " "))).unwrap_or_default();
    match game.outcome() {
        Outcome::Playing => None,
        Outcome::Win => Some(format!("\n*** You have won, in {turns}.{name} ***")),
        Outcome::Lose => Some(format!("\n*** You have lost, after {turns}.{name} ***")),
    }
}
