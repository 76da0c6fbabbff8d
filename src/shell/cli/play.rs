//! `nfg play`, and replaying transcripts.

use super::direct::{self, Effort};
use super::limits::Limits;
use super::reports::BAD_INPUT;
use super::{Exit, Format, Status, failure, files, ink, prompt, terminal};
use nfg::AnyStory;
use nfg::words::counted;
use nfg::{Decision, Diagnostic, Fired, Game, Outcome, Replay, Reply, Response, Source, Step, Story};
use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The story file, .nfg or .ink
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
    /// Let the story's director shape the play
    #[arg(long)]
    director: bool,
    /// Show each plot point, and the reasons for each of the director's decisions
    #[arg(long, requires = "director")]
    explain: bool,
    /// How to print a replay
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    pub limits: Limits,
}

/// Which of the writer's notes to show.
#[derive(Clone, Copy)]
pub struct Shown {
    pub trace: bool,
    pub reasons: bool,
}

pub fn run(args: Args) -> Exit {
    args.format.owe(serde_json::json!({}));
    files::keep_standard_input_for("the commands", Some(&args.story))?;
    files::keep_standard_input_for("the commands", args.from.as_deref())?;
    let is_live = io::stdin().is_terminal() && args.format == Format::Text;
    let seed = args.seed.unwrap_or_else(|| if is_live { fastrand::u64(..) } else { 0 });
    if args.from.is_some() && !is_live {
        return Err(super::refuse(
            Diagnostic::error("--from is for playing at a terminal").help("to replay two transcripts, pipe in both"),
        ));
    }
    let story = match files::load_any(&args.story)? {
        AnyStory::Nfg(story) => *story,
        AnyStory::Ink(story) => {
            ink::refuse_flags(&[("--trace", args.trace), ("--director", args.director)])?;
            return match is_live {
                true => ink::play::at_the_terminal(&story, seed, args.from.as_deref()),
                false => ink::play::replay(&story, seed, args.format),
            };
        }
    };
    let mut director = args.director.then(|| direct::hire(&story, args.effort, seed, args.limits)).transpose()?;
    let shown = Shown { trace: args.trace, reasons: args.explain };
    if is_live {
        let game = args.from.as_deref().map_or_else(|| Ok(story.play(seed)), |path| resume(&story, path, seed))?;
        return prompt::run(&story, &args.story, game, director, shown, args.limits);
    }

    let transcript = files::read(Path::new("-"))?;
    let (lines, budget, mut stopped) = (RefCell::new(Vec::new()), args.limits.budget(), None);
    let watch = |step: Option<&Step>, reply: &Reply| {
        if args.format == Format::Text {
            let typed =
                step.map(|step| format!("> {}", Step { command: taken_as(step, reply), luck: reply.luck.clone() }));
            lines.borrow_mut().extend(typed.into_iter().chain(narrate(&story, reply, args.trace)));
        }
    };
    let replay = story.replay_with(&transcript, seed, watch, |game| {
        let decisions = director.iter_mut().map(|director| director.direct_within(game, &budget));
        lines.borrow_mut().extend(decisions.flat_map(|decision| tell(&story, &decision, shown)));
        stopped = stopped.or(director.as_ref().and_then(|_| budget.stopped()));
    });
    if let Some(stop) = stopped {
        return Err(args.limits.give_up("The directing", stop));
    }
    let score = director.map(|mut director| director.score(&replay.game).total);
    let closing = ending(&replay.game)
        .into_iter()
        .chain(score.filter(|_| args.explain).map(|score| format!("[The score is {score:.3}.]")));
    match args.format {
        Format::Text => terminal::print(lines.into_inner().into_iter().chain(closing))?,
        Format::Json => terminal::print_json(&summary(&replay, &transcript, score))?,
    }
    Ok(if report_failure(&story, &transcript, &replay) { Status::Flawed } else { Status::Done })
}

/// The command as it was written, if the story has it so; or else what it was taken to mean.
fn taken_as(step: &Step, reply: &Reply) -> String {
    let meant = reply.meant.join("; ");
    let is_as_written =
        meant.split(' ').eq(step.command.to_lowercase().split(['_', ' ']).filter(|word| !word.is_empty()));
    if meant.is_empty() || is_as_written { step.command.clone() } else { meant }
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
    failure::report(BAD_INPUT, transcript, &[error]);
    true
}

fn summary(replay: &Replay, transcript: &Source, score: Option<f64>) -> serde_json::Value {
    let outcome = match replay.stopped_by {
        Some(Response::Fault(_)) => "fault".into(),
        Some(_) => "refused".into(),
        None => serde_json::json!(replay.game.outcome()),
    };
    let mut summary = serde_json::json!({ "outcome": outcome, "turns": replay.game.turns() });
    if let Some(ending) = replay.game.ending() {
        summary["ending"] = ending.into();
    }
    if let Some(score) = score {
        (summary["score"], summary["transcript"]) = (score.into(), replay.game.path().lines().into());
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

/// The same for what the director does.
pub fn tell(story: &Story, decision: &Decision, shown: Shown) -> Vec<String> {
    let texts = decision.interventions.iter().flat_map(|act| narrate(story, &act.reply, shown.trace));
    reasons(decision).into_iter().filter(|_| shown.reasons).chain(texts).collect()
}

pub fn reasons(Decision { points, interventions, reasons, .. }: &Decision) -> Vec<String> {
    let points = points.iter().map(|point| format!("Plot point: {point}."));
    let acts = interventions.iter().map(|act| format!("{}, at a cost of {}.", act.action, act.cost));
    points.chain(reasons.clone()).chain(acts).map(|note| format!("[{note}]")).collect()
}

pub fn ending(game: &Game) -> Option<String> {
    let turns = counted(game.turns(), "turn");
    let name = game.ending().map(|name| format!(" Ending: {}.", name.replace('_', " "))).unwrap_or_default();
    match game.outcome() {
        Outcome::Playing => None,
        Outcome::Win => Some(format!("\n*** You have won, in {turns}.{name} ***")),
        Outcome::Lose => Some(format!("\n*** You have lost, after {turns}.{name} ***")),
    }
}
