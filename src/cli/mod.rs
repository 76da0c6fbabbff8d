//! The command line: all of the program's I/O, and nothing that decides anything about a story.

mod analyze;
mod check;
mod compile;
mod direct;
mod explain;
mod files;
mod import;
mod limits;
mod metrics;
mod play;
mod prompt;
mod report;
mod sarif;
mod simulation;
mod solve;
mod terminal;

use clap::{Parser, Subcommand, ValueEnum};
use nfg::{Diagnostic, Source};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about, max_term_width = 100, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "Exit status:
  0  done, and nothing is wrong
  1  the story has a flaw or cannot be won, or a transcript does not replay
  2  bad usage, an unreadable file or a compile error
  3  undecided within the depth, time or memory allowed";

#[derive(Subcommand)]
enum Command {
    /// Prove that no player can get stuck, or show the move that strands them
    #[command(after_help = "Example:\n  nfg check story.nfg --deny warnings")]
    Check(check::Args),
    /// Find a way to win, and print it as a transcript
    #[command(after_help = "Example:\n  nfg solve story.nfg --shortest | nfg play story.nfg")]
    Solve(solve::Args),
    /// Play a story at the terminal, or replay a transcript from standard input
    #[command(after_help = "Example:\n  nfg play story.nfg < walkthrough.txt")]
    Play(play::Args),
    /// Show what each command needs and does, and what has no bearing on winning
    #[command(after_help = "Example:\n  nfg analyze story.nfg --command \"take lamp\"")]
    Analyze(analyze::Args),
    /// Direct a game over JSON lines, or simulate directed plays
    #[command(after_help = "Example:\n  nfg direct story.nfg --simulate 200 --seed 1")]
    Direct(direct::Args),
    /// Write a page with the verdict, the map, the puzzle chart and a player
    #[command(after_help = "Example:\n  nfg report story.nfg -o story.html")]
    Report(report::Args),
    /// Write a story in another format
    #[command(after_help = "Example:\n  nfg compile story.nfg --to pnml -o story.pnml")]
    Compile(compile::Args),
    /// Make a story from a Scott Adams game, a Petri net or a linear-logic scenario
    #[command(after_help = "Example:\n  nfg import game.dat -o game.nfg\n  nfg import keys.scenario --to narratives")]
    Import(import::Args),
    /// Explain a kind of finding, with an example
    #[command(after_help = "Example:\n  nfg explain dead-end")]
    Explain(explain::Args),
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

/// For the commands that have only the one engine, so that a script can pass `--engine` to any.
#[derive(Clone, Copy, ValueEnum)]
enum ExactEngine {
    Auto,
    Symbolic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    Flawed = 1,
    BadInput = 2,
    Undecided = 3,
}

/// Ends a command early, with the status to exit with. The reason has been printed.
type Exit<T = Status> = Result<T, Status>;

/// Prints an error that has no place in any text.
fn refuse(error: Diagnostic) -> Status {
    terminal::report(&Source::new("", ""), &[error]);
    Status::BadInput
}

pub fn main() -> ExitCode {
    let ended = match Cli::parse().command {
        Command::Check(args) => check::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Solve(args) => solve::run(args),
        Command::Play(args) => play::run(args),
        Command::Analyze(args) => analyze::run(args),
        Command::Direct(args) => direct::run(args),
        Command::Report(args) => report::run(args),
        Command::Import(args) => import::run(args),
        Command::Compile(args) => compile::run(args),
    };
    let (Ok(status) | Err(status)) = ended;
    ExitCode::from(status as u8)
}
