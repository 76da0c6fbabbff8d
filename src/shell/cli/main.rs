//! The command line: all of the program's I/O, and nothing that decides anything about a story.

mod analyze;
mod check;
mod compile;
mod differences;
mod direct;
mod explain;
mod failure;
mod files;
mod fmt;
mod folder;
mod import;
mod ink;
mod limits;
mod lsp;
mod manual;
mod metrics;
mod new;
mod output;
mod play;
mod prompt;
mod report;
mod reports;
mod simulation;
mod solve;
mod terminal;
mod test;
mod watch;
mod workbench;

use clap::{Parser, Subcommand, ValueEnum};
use limits::{Limits, watchdog};
use nfg::{Diagnostic, Source};

#[derive(Parser)]
#[command(version, about, max_term_width = 100, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "Exit status:
  0  done, and nothing is wrong
  1  the story has a flaw or cannot be won, a transcript fails, or a file is not formatted
  2  bad usage, an unreadable file or a compile error
  3  undecided within the depth, time or memory allowed";

#[derive(Subcommand)]
enum Command {
    /// Make a folder with a small story to begin from
    #[command(after_help = "Example:\n  nfg new lighthouse")]
    New(new::Args),
    /// Build a story in the browser by drawing it, and watch the proof change
    #[command(after_help = "Example:\n  nfg workbench story.nfg")]
    Workbench(workbench::Args),
    /// Prove that no player can get stuck, or show the move that strands them
    #[command(after_help = "Example:\n  nfg check story.nfg --watch")]
    Check(check::Args),
    /// Find a way to win, and print it as a transcript
    #[command(after_help = "Example:\n  nfg solve story.nfg --shortest | nfg play story.nfg")]
    Solve(solve::Args),
    /// Play a story at the terminal, or replay a transcript from standard input
    #[command(after_help = "Example:\n  nfg play story.nfg < walkthrough.txt")]
    Play(play::Args),
    /// Replay the transcripts beside a story, and compare its text with theirs
    #[command(after_help = "Example:\n  nfg test story.nfg --generate\n  nfg test story.nfg")]
    Test(test::Args),
    /// Lay stories out in the standard style
    #[command(after_help = "Example:\n  nfg fmt story.nfg")]
    Fmt(fmt::Args),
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
    /// Serve an editor, by the Language Server Protocol on standard input and output
    #[command(after_help = "Example, as the command in an editor's settings:\n  nfg lsp")]
    Lsp(lsp::Args),
    /// Print a script that lets a shell complete nfg's commands
    #[command(after_help = "Example:\n  nfg completions bash > ~/.local/share/bash-completion/completions/nfg")]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  nfg man > ~/.local/share/man/man1/nfg.1")]
    Man,
}

impl Command {
    fn limits(&self) -> Limits {
        match self {
            Command::Check(check::Args { limits, .. })
            | Command::Solve(solve::Args { limits, .. })
            | Command::Play(play::Args { limits, .. })
            | Command::Test(test::Args { limits, .. })
            | Command::Fmt(fmt::Args { limits, .. })
            | Command::Analyze(analyze::Args { limits, .. })
            | Command::Direct(direct::Args { limits, .. })
            | Command::Report(report::Args { limits, .. })
            | Command::Compile(compile::Args { limits, .. })
            | Command::Import(import::Args { limits, .. })
            | Command::Workbench(workbench::Args { limits, .. })
            | Command::Lsp(lsp::Args { limits, .. }) => *limits,
            Command::New(_) | Command::Explain(_) | Command::Completions { .. } | Command::Man => Limits::default(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    /// Gives the fields of the answer that is printed if the command ends without one.
    fn owe(self, empty: serde_json::Value) {
        failure::owe((self == Format::Json).then_some(failure::Form::Json(empty)));
    }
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

impl Status {
    fn of(ended: Exit) -> Status {
        ended.unwrap_or_else(|status| status)
    }

    /// The one to exit with after two pieces of work.
    fn worse(self, other: Status) -> Status {
        let worst_first = [Status::BadInput, Status::Flawed, Status::Undecided];
        worst_first.into_iter().find(|status| [self, other].contains(status)).unwrap_or(Status::Done)
    }
}

/// Ends a command early, with the status to exit with. The reason has been printed.
type Exit<T = Status> = Result<T, Status>;

/// Prints an error that has no place in any text.
fn refuse(error: Diagnostic) -> Status {
    match error.stopped {
        Some(stop) => watchdog::limits().give_up("The work", stop),
        None => failure::report(reports::BAD_INPUT, &Source::new("", ""), &[error]),
    }
}

fn main() {
    let command = Cli::parse().command;
    watchdog::start(command.limits());
    let ended = match command {
        Command::Check(args) => check::run(args),
        Command::New(args) => new::run(args),
        Command::Workbench(args) => workbench::run(args),
        Command::Test(args) => test::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::page(),
        Command::Explain(args) => explain::run(args),
        Command::Solve(args) => solve::run(args),
        Command::Play(args) => play::run(args),
        Command::Analyze(args) => analyze::run(args),
        Command::Direct(args) => direct::run(args),
        Command::Report(args) => report::run(args),
        Command::Import(args) => import::run(args),
        Command::Compile(args) => compile::run(args),
    };
    watchdog::leave(|| failure::settle(Status::of(ended)))
}
