//! Transcripts: how a path is written, read and replayed.

use super::{Game, Outcome, Reading, Reply, Response};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::base::words::{counted, grouped};
use crate::model::Model;
use std::fmt;

/// A command and its luck. It prints as a line of a transcript.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// The words typed.
    pub command: String,
    /// How each `chance` goes, in order: true for its first branch.
    pub luck: Vec<bool>,
}

impl Step {
    pub(crate) fn is_an_observation(&self, model: &Model) -> bool {
        super::Observation::on_line(model, &self.command).is_some()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let letters: String = self.luck.iter().map(|&lucky| if lucky { 'y' } else { 'n' }).collect();
        match (self.command.as_str(), letters.as_str()) {
            (command, "") => write!(f, "{command}"),
            ("", letters) => write!(f, "@ {letters}"),
            (command, letters) => write!(f, "{command} @ {letters}"),
        }
    }
}

impl std::str::FromStr for Step {
    type Err = Diagnostic;

    fn from_str(line: &str) -> Result<Step, Diagnostic> {
        let (command, letters) = line.split_once('@').unwrap_or((line, ""));
        let letter = |c: char| match c {
            'y' | 'Y' => Ok(true),
            'n' | 'N' => Ok(false),
            _ => Err(Diagnostic::error("only the letters `y` and `n` can follow `@`")
                .help("they say how each `chance` goes")),
        };
        let luck = letters.chars().filter(|c| !c.is_whitespace()).map(letter).collect::<Result<_, _>>()?;
        Ok(Step { command: command.trim().into(), luck })
    }
}

/// Turns from the start of a story, with all their luck.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    /// How each `chance` in `start` goes.
    pub start_luck: Vec<bool>,
    /// One for each turn.
    pub steps: Vec<Step>,
}

impl Path {
    /// The path as a transcript.
    pub fn lines(&self) -> Vec<String> {
        let start = Step { command: String::new(), luck: self.start_luck.clone() };
        (!self.start_luck.is_empty()).then_some(&start).into_iter().chain(&self.steps).map(Step::to_string).collect()
    }
}

impl Path {
    /// The same, with each run of at least `fewest` equal steps written once, with its count.
    pub fn abridged(&self, fewest: usize) -> Vec<String> {
        let mut lines = Path { start_luck: self.start_luck.clone(), steps: Vec::new() }.lines();
        for run in self.steps.chunk_by(|a, b| a == b) {
            match run {
                [step, ..] if run.len() >= fewest => {
                    lines.push(format!("{step}{} x{}", if step.luck.is_empty() { " @" } else { "" }, run.len()))
                }
                _ => lines.extend(run.iter().map(Step::to_string)),
            }
        }
        lines
    }
}

impl serde::Serialize for Path {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.lines().serialize(serializer)
    }
}

/// A transcript, played as far as it would go.
pub struct Replay<'m> {
    /// The game after the last line that was played.
    pub game: Game<'m>,
    /// Why it stopped early, pointing into the transcript.
    pub error: Option<Diagnostic>,
    /// What became of the command that it stopped at, if the story turned it down.
    pub stopped_by: Option<Response>,
}

#[derive(Clone)]
pub struct Line {
    /// Its place among all the lines, from 0.
    pub number: usize,
    pub span: Span,
    pub step: Result<Step, Diagnostic>,
    pub expects_refusal: bool,
}

/// The text on a line that says what the story should print, which only a test heeds.
pub fn expected_text<'a>(model: &Model, line: &'a str) -> Option<&'a str> {
    let is_a_command = || !model.meanings(line.split(['#', '@']).next().unwrap_or_default()).is_empty();
    line.trim().strip_prefix('|').filter(|_| !is_a_command()).map(str::trim)
}

/// The lines that are played.
pub fn lines(model: &Model, transcript: &Source) -> impl Iterator<Item = Line> {
    let (mut next_start, mut repeats_left) = (0, limits::REPEATS);
    transcript.text().split('\n').enumerate().flat_map(move |(number, whole)| {
        let start = next_start + whole.len() - whole.trim_start().len();
        next_start += whole.len() + 1;
        let text = whole.split('#').next().unwrap_or_default().trim();
        let (step, times) = match counted_step(text.strip_prefix('!').unwrap_or(text), &mut repeats_left) {
            _ if text.is_empty() || expected_text(model, whole).is_some() => (Ok(Step::default()), 0),
            Ok((step, times)) => (Ok(step), times),
            Err(error) => (Err(error), 1),
        };
        let span = Span::new(start, start + text.len());
        std::iter::repeat_n(Line { number, span, step, expects_refusal: text.starts_with('!') }, times)
    })
}

/// A step, and how often its line plays it: `wait @ x20`.
fn counted_step(line: &str, repeats_left: &mut usize) -> Result<(Step, usize), Diagnostic> {
    let count = line.rsplit_once(['x', 'X']).filter(|(step, _)| step.contains('@'));
    let Some((step, digits)) = count else { return Ok((line.parse()?, 1)) };
    match digits.trim().parse() {
        Ok(times @ 1..) if times <= *repeats_left => {
            *repeats_left -= times;
            Ok((step.parse()?, times))
        }
        _ => Err(Diagnostic::error(format!(
            "`x` needs a count from 1, and a transcript's counts may add up to {}",
            grouped(limits::REPEATS)
        ))
        .help("`wait @ x20` plays `wait` twenty times")),
    }
}

/// Plays a transcript, showing `watch` the opening and then each command with its reply. `between` gets the game before
/// each of the player's lines, and at the end.
pub fn replay<'m>(
    model: &'m Model,
    transcript: &Source,
    seed: u64,
    reading: Reading,
    mut watch: impl FnMut(Option<&Step>, &Reply),
    mut between: impl FnMut(&mut Game<'m>),
) -> Replay<'m> {
    let mut lines = lines(model, transcript).peekable();
    let start =
        lines.next_if(|line| !line.expects_refusal && line.step.as_ref().is_ok_and(|step| step.command.is_empty()));
    let start = start.and_then(|line| Some((line.step.ok()?, line.span)));
    let mut game = Game::by_reading(model, start.as_ref().map_or(&[], |(step, _)| &step.luck), seed, reading);
    watch(None, game.opening());
    if let Some(error) = start.and_then(|(step, span)| Some(spare_luck(&step, game.opening())?.at(span))) {
        return Replay { game, error: Some(error), stopped_by: None };
    }
    for (turn, Line { span, step, expects_refusal, .. }) in (1..).zip(lines) {
        if step.as_ref().is_ok_and(|step| game.is_for_the_player(&step.command)) {
            between(&mut game);
        }
        if let Err((error, stopped_by)) = play_line(&mut game, step, expects_refusal, (turn, reading), &mut watch) {
            return Replay { game, error: Some(error.at(span)), stopped_by };
        }
    }
    between(&mut game);
    Replay { game, error: None, stopped_by: None }
}

fn play_line(
    game: &mut Game,
    step: Result<Step, Diagnostic>,
    expects_refusal: bool,
    (turn, reading): (usize, Reading),
    watch: &mut impl FnMut(Option<&Step>, &Reply),
) -> Result<(), (Diagnostic, Option<Response>)> {
    let step = step.map_err(|error| (error, None))?;
    if game.outcome() != Outcome::Playing {
        return Err((Diagnostic::error("the story has ended, but the transcript goes on"), None));
    } else if step.command.is_empty() {
        return Err((
            Diagnostic::error("this line has no command")
                .help("luck can stand alone only on the first line, for `start`"),
            None,
        ));
    }
    let is_loose =
        game.model().action_for(&step.command, game.state()).is_none() && !step.is_an_observation(game.model());
    let reply = match is_loose && !expects_refusal {
        true => game.play_typed(&step.command, &step.luck),
        false => game.play_by_reading(&step, turn, reading),
    };
    watch(Some(&step), &reply);
    let reason = reply.text.join(" ");
    let error = match (reply.response, expects_refusal) {
        (Response::Fault(_), _) => Diagnostic::error(format!("this command faults: {reason}")),
        (Response::Refused, false) => Diagnostic::error(format!("this command is refused: {reason}"))
            .help("begin the line with `!` if that is expected"),
        (Response::Unknown, false) => {
            let error = Diagnostic::error(format!("this command is refused: {reason}"));
            game.suggestions(&step.command)
                .first()
                .into_iter()
                .fold(error, |error, meant| error.help(format!("did you mean `{meant}`?")))
        }
        (Response::Accepted, true) => {
            return Err((Diagnostic::error("this command should be refused, but it is accepted"), None));
        }
        _ => return spare_luck(&step, &reply).map_or(Ok(()), |error| Err((error, None))),
    };
    Err((error, Some(reply.response)))
}

fn spare_luck(step: &Step, reply: &Reply) -> Option<Diagnostic> {
    let (given, met) = (step.luck.len(), reply.luck.len());
    (given > met).then(|| {
        Diagnostic::error(format!(
            "this line has {} of luck, but the story meets {}",
            counted(given, "letter"),
            counted(met, "chance")
        ))
        .help("take out the letters that are left over")
    })
}
