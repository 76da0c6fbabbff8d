//! Plays a transcript, and compares what the story prints with the text that it expects.

use super::targets::{Covered, Target};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::Source;
use crate::base::words::normal_form;
use crate::base::words::printable;
use crate::model::play::transcript::{Line, expected_text, lines};
use crate::model::play::{Game, Outcome, Reading, Reply, Response, Step, replay};
use crate::model::{Assertion, Claim, Model};
use std::cell::RefCell;

/// A transcript that has been run as a test. It passes if it has no error and nothing to update.
#[derive(Clone, Debug)]
pub struct Test {
    /// The transcript with what the story does print, if that is not what it expects.
    pub updated: Option<String>,
    /// What no change to the expected text can mend. It points into the transcript.
    pub error: Option<Diagnostic>,
    /// What may not test what it was meant to. These point into the transcript too, and fail nothing.
    pub warnings: Vec<Diagnostic>,
}

/// Letter for letter at first; and if that fails, with the chances that only print going as its text says.
pub fn run(model: &Model, story: &Source, transcript: &Source, covered: &mut Covered) -> Test {
    let mut best = attempt(model, story, transcript, Reading::Literal, false);
    if best.shortfall() > (false, 0) {
        let (written, played) = (Vec::from_iter(transcript.text().lines()), split(model, transcript).1);
        let starts = starts(&played, written.len());
        let distance = |turn: usize, printed: &[String]| {
            let expected = Vec::from_iter(
                written[starts[turn]..starts[turn + 1]]
                    .iter()
                    .filter_map(|line| expected_text(model, line))
                    .map(normal_form),
            );
            let printed = Vec::from_iter(
                printed.iter().flat_map(|text| text.split('\n')).map(|line| normal_form(printable(line).trim())),
            );
            expected.len() + printed.len() - 2 * common(&expected, &printed)
        };
        let other = attempt(model, story, transcript, Reading::Expecting(&distance), false);
        best = if other.shortfall() < best.shortfall() { other } else { best };
    }
    best.hits.iter().for_each(|hit| _ = covered.open.remove(hit));
    best.test
}

/// Some commands with all their luck, as a test.
pub fn with_text(model: &Model, story: &Source, commands: &Source) -> String {
    attempt(model, story, commands, Reading::Literal, true).test.updated.unwrap_or_else(|| commands.text().into())
}

struct Attempt {
    test: Test,
    /// How many turns print something else.
    differences: usize,
    hits: Vec<Target>,
}

impl Attempt {
    fn shortfall(&self) -> (bool, usize) {
        (self.test.error.is_some(), self.differences)
    }
}

/// How many lines the two have in common.
fn common(expected: &[String], printed: &[String]) -> usize {
    let mut left = Vec::from_iter(expected);
    printed
        .iter()
        .filter(|line| left.iter().position(|own| own == line).map(|at| left.swap_remove(at)).is_some())
        .count()
}

/// The line with the luck of `start`, and one for each turn.
fn split(model: &Model, transcript: &Source) -> (Option<Line>, Vec<Line>) {
    let mut played: Vec<Line> = lines(model, transcript).collect();
    let is_only_luck = |line: &Line| line.step.as_ref().is_ok_and(|step| step.command.is_empty());
    (played.first().is_some_and(is_only_luck).then(|| played.remove(0)), played)
}

/// Where the opening's lines begin, and each turn's; and then the end.
fn starts(played: &[Line], end: usize) -> Vec<usize> {
    [0].into_iter().chain(played.iter().map(|line| line.number)).chain([end]).collect()
}

fn attempt(model: &Model, story: &Source, transcript: &Source, reading: Reading, pins_all: bool) -> Attempt {
    let replies = RefCell::new(Vec::<Reply>::new());
    let check_claims = |game: &mut Game| {
        let is_false =
            |assertion: &&Assertion| matches!(&assertion.claim, Claim::Always(cond) if !cond.holds_in(game.state()));
        if let Some(last) = replies.borrow_mut().last_mut() {
            last.broken_asserts.extend(model.assertions.iter().filter(is_false).map(|assertion| assertion.span));
        }
    };
    let replay =
        replay(model, transcript, 0, reading, |_, reply| replies.borrow_mut().push(reply.clone()), check_claims);
    let mut replies = replies.into_inner();
    let hits = replies.iter().flat_map(|reply| Target::hit_by(reply, model)).collect();
    let (start, played) = split(model, transcript);
    let is_idle = |(line, reply): &(&Line, &Reply)| {
        line.expects_refusal
            && reply.response == Response::Unknown
            && line.step.as_ref().is_ok_and(|step| model.meanings(&step.command).is_empty())
    };
    let warning = |(line, _): (&Line, _)| {
        let warning = Diagnostic::error("this is refused only because the story has no such command");
        Diagnostic { severity: Severity::Warning, ..warning.at(line.span).help("check its spelling, or take it out") }
    };
    let mut warnings = Vec::from_iter(played.iter().zip(&replies[1..]).filter(is_idle).map(warning));
    warnings.dedup();
    let error = replay.error.or_else(|| {
        let (turn, &assert) =
            replies.iter().enumerate().find_map(|(turn, r)| Some((turn, r.broken_asserts.first()?)))?;
        let error =
            Diagnostic::error(format!("the assert at {}:{} is false", story.name_at(assert), story.line(assert)));
        Some(error.at(played[..turn].last().map(|line| line.span).unwrap_or_default()))
    });
    // What follows an error is left as it is.
    let stopped_at = error.as_ref().and_then(Diagnostic::span);
    replies.truncate(1 + played.iter().take_while(|line| stopped_at.is_none_or(|stop| line.span < stop)).count());

    let written: Vec<&str> = transcript.text().lines().collect();
    let starts = starts(&played, written.len());
    let (mut sections, mut differences) = (Vec::new(), 0);
    for (turn, bounds) in starts.windows(2).enumerate() {
        let mut section: Vec<String> = written[bounds[0]..bounds[1]].iter().map(|line| line.to_string()).collect();
        // Of a line with a count, only the last turn has any lines to itself.
        if let Some(reply) = replies.get(turn).filter(|_| turn == 0 || !section.is_empty()) {
            let ending = ending(&replay.game).filter(|_| turn == played.len());
            let head = if turn == 0 { start.as_ref() } else { played.get(turn - 1) };
            let printed = reply.text.iter().chain(&ending).flat_map(|text| text.split('\n'));
            if expect(model, &mut section, printed, head.map(|line| line.number - bounds[0])) || pins_all {
                differences += 1;
                let is_repeated = turn > 1 && starts[turn - 1] == bounds[0];
                if !is_repeated {
                    pin_luck(&mut section, head.map(|line| line.number - bounds[0]), reply);
                }
            }
        }
        sections.extend(section.into_iter().map(|line| line + "\n"));
    }
    Attempt { test: Test { updated: (differences > 0).then(|| sections.concat()), error, warnings }, differences, hits }
}

fn ending(game: &Game) -> Option<String> {
    let name = game.ending().map(|name| format!(" Ending: {}.", name.replace('_', " "))).unwrap_or_default();
    match game.outcome() {
        Outcome::Playing => None,
        Outcome::Win => Some(format!("*** You have won.{name} ***")),
        Outcome::Lose => Some(format!("*** You have lost.{name} ***")),
    }
}

/// Makes one turn's lines expect `printed`, keeping their comments. False if they did already.
fn expect<'a>(
    model: &Model,
    section: &mut Vec<String>,
    printed: impl Iterator<Item = &'a str>,
    head: Option<usize>,
) -> bool {
    let printed: Vec<String> = printed.map(|line| printable(line).into_owned()).collect();
    let expected = section.iter().filter_map(|line| expected_text(model, line));
    if expected.map(normal_form).eq(printed.iter().map(|line| normal_form(line.trim()))) {
        return false;
    }
    let is_text = |line: &String| expected_text(model, line).is_some();
    let first = section.iter().position(is_text).filter(|&first| Some(first) > head);
    let others_before = |place: usize| section[..place].iter().filter(|line| !is_text(line)).count();
    let place = others_before(first.or(head.map(|head| head + 1)).unwrap_or(after_the_comments(section)));
    section.retain(|line| !is_text(line));
    section.splice(place..place, printed.iter().map(|line| format!("| {line}").trim_end().to_string()));
    true
}

fn after_the_comments(section: &[String]) -> usize {
    section.iter().take_while(|line| line.trim_start().starts_with('#')).count()
}

/// Writes down the luck that the new text came of, so that a chance added elsewhere cannot change it. A chance that only
/// prints gets no letter, since the text says how it went.
fn pin_luck(section: &mut Vec<String>, head: Option<usize>, reply: &Reply) {
    let luck = reply.ran.essential_luck.clone().unwrap_or(reply.luck.clone());
    match head {
        _ if reply.luck.is_empty() || reply.response == Response::Unknown => {}
        Some(at) if luck.is_empty() && section[at].trim_start().starts_with('@') && !section[at].contains('#') => {
            _ = section.remove(at)
        }
        None if luck.is_empty() => {}
        Some(at) if section[at].contains('@') || !luck.is_empty() => {
            let (line, comment) = section[at].split_at(section[at].find('#').unwrap_or(section[at].len()));
            let count = line
                .split_once('@')
                .and_then(|(_, luck)| luck.find(['x', 'X']).map(|x| format!(" {}", luck[x..].trim())));
            let command = line.split('@').next().unwrap_or_default().trim_end().to_string();
            let sign = if luck.is_empty() && (count.is_some() || command.is_empty()) { " @" } else { "" };
            section[at] = format!("{}{sign}{}  {comment}", Step { command, luck }, count.unwrap_or_default())
                .trim_end()
                .to_string();
        }
        Some(_) => {}
        None => section.insert(after_the_comments(section), Step { command: String::new(), luck }.to_string()),
    }
}
