//! `nfg direct`: a director for a game engine, over JSON lines; or a simulation, for the writer.

use super::limits::{Limits, watchdog};
use super::{Exit, Format, Status, files, play, refuse, simulation, terminal};
use nfg::{Diagnostic, Directing, Director, Game, Message, Story, Trial, limits};
use serde_json::{Value, json};
use std::io::{self, BufRead, IsTerminal, Read};
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file
    story: PathBuf,
    /// Compare N directed plays with N undirected ones, instead of serving a game
    #[arg(long, value_name = "N")]
    simulate: Option<NonZeroUsize>,
    /// Draw all luck and samples from this seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Serve a game that begins where this transcript ends
    #[arg(long, value_name = "TRANSCRIPT", conflicts_with = "simulate")]
    from: Option<PathBuf>,
    /// Simulate a director that chooses among its harmless actions at random
    #[arg(long, requires = "simulate")]
    at_random: bool,
    /// Simulate a player who takes no notice of hints
    #[arg(long, requires = "simulate")]
    ignore_hints: bool,
    /// How to print a simulation
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "The director")]
pub struct Effort {
    /// Let the choice of each action take this many steps
    #[arg(long, value_name = "STEPS", default_value_t = Directing::default().work)]
    work: u64,
    /// Look this many turns ahead for trouble [default: as the story says, or 4]
    #[arg(long, value_name = "TURNS", value_parser = clap::value_parser!(u8).range(..=limits::WINDOW as i64))]
    window: Option<u8>,
}

impl Effort {
    fn with(self, seed: u64) -> Directing {
        Directing { seed, work: self.work, window: self.window.map(usize::from), ..Directing::default() }
    }
}

pub fn hire<'s>(story: &'s Story, effort: Effort, seed: u64, limits: Limits) -> Exit<Director<'s>> {
    insist_on_a_director(story)?;
    limits
        .run(|budget| story.director(effort.with(seed), budget))
        .map_err(|stop| limits.give_up("The director's study of the story", stop))
}

fn insist_on_a_director(story: &Story) -> Exit<()> {
    let error = Diagnostic::error("the story has nothing for a director to work with")
        .help("declare plot points with `point`, and actions such as `(director, dim, lights) costs 1 { … }`");
    if story.has_a_director() { Ok(()) } else { Err(refuse(error)) }
}

pub fn run(args: Args) -> Exit {
    args.format.owe(json!({}));
    if args.simulate.is_none() {
        files::keep_standard_input_for("the game's messages", Some(&args.story))?;
        files::keep_standard_input_for("the game's messages", args.from.as_deref())?;
    }
    let story = files::load_story(&args.story)?;
    if let Some(plays) = args.simulate {
        insist_on_a_director(&story)?;
        let directing = Directing { at_random: args.at_random, ..args.effort.with(args.seed) };
        let trial = Trial { plays: plays.get(), directing, ignores_hints: args.ignore_hints };
        return simulation::run(&story, &trial, args.format, args.limits);
    }
    let game =
        args.from.as_deref().map_or_else(|| Ok(story.play(args.seed)), |path| play::resume(&story, path, args.seed))?;
    let director = hire(&story, args.effort, args.seed, args.limits)?;
    if io::stdin().is_terminal() {
        terminal::remark(r#"Waiting for lines such as {"command": "go north"}. To play, use `nfg play --director`."#);
    }
    let mut server =
        Server { lines_sent: args.from.map_or(0, |_| game.path().lines().len()), director, game, limits: args.limits };
    let mut first = server.answer(&Message::default());
    if server.game.turns() == 0 {
        first["text"] = server.game.opening().text.clone().into();
    }
    terminal::print_json(&first)?;
    while let Some(line) = watchdog::idling(next_line)
        .map_err(|error| refuse(Diagnostic::error(format!("cannot read a message: {error}"))))?
    {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        terminal::print_json(&match serde_json::from_slice::<serde_json::Map<_, _>>(line) {
            _ if line.len() > limits::FILE_BYTES => {
                json!({ "error": format!("a message is over the limit of {} MB", limits::FILE_BYTES >> 20) })
            }
            object => match object.and_then(|object| serde_json::from_value(object.into())) {
                Ok(message) => server.answer(&message),
                Err(error) => json!({ "error": format!("this is not a message: {error}") }),
            },
        })?;
    }
    Ok(Status::Done)
}

/// Of a line that is too long, it keeps only enough to show that.
fn next_line() -> io::Result<Option<Vec<u8>>> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    input.by_ref().take(limits::FILE_BYTES as u64 + 4).read_until(b'\n', &mut line)?;
    if line.len() > limits::FILE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

struct Server<'s> {
    director: Director<'s>,
    game: Game<'s>,
    lines_sent: usize,
    limits: Limits,
}

impl Server<'_> {
    fn answer(&mut self, message: &Message) -> Value {
        match self.director.hear_within(&mut self.game, message, &self.limits.budget()) {
            Ok(answer) => {
                let (mut answer, lines) = (json!(answer), self.game.path().lines());
                answer["transcript"] = lines[std::mem::replace(&mut self.lines_sent, lines.len())..].into();
                answer
            }
            Err(Diagnostic { message, notes, .. }) => json!({ "error": ([vec![message], notes].concat().join("; ")) }),
        }
    }
}
