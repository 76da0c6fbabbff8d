//! One play of a story.

use super::{Path, Step};
use crate::model::interpreter::{Luck, Turn, Verdict};
use crate::model::*;
use crate::source::Span;
use crate::words;

/// Whether the story has ended, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It goes on.
    Playing,
    /// `game.win` is set.
    Win,
    /// `game.lose` is set.
    Lose,
}

/// What became of a command. Only one that is accepted takes a turn or changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    /// The turn was played.
    Accepted,
    /// A `require` said no.
    Refused,
    /// No action here has that command, or the story has ended.
    Unknown,
    /// The statement at the span faulted.
    Fault(Span),
}

/// The story's answer to a command.
#[derive(Clone, Debug)]
pub struct Reply {
    /// What became of the command.
    pub response: Response,
    /// The texts printed, or the reason why the turn was undone.
    pub text: Vec<String>,
    /// How each `chance` went: true for its first branch.
    pub luck: Vec<bool>,
    /// The `assert` statements that were false.
    pub broken_asserts: Vec<Span>,
}

impl From<Turn> for Reply {
    fn from(Turn { verdict, text, luck, broken_asserts, .. }: Turn) -> Reply {
        let response = match verdict {
            Verdict::Kept => Response::Accepted,
            Verdict::Refused(_) => Response::Refused,
            Verdict::Fault(span) => Response::Fault(span),
        };
        Reply { response, text, luck, broken_asserts }
    }
}

/// A story being played.
#[derive(Clone)]
pub struct Game<'m> {
    model: &'m Model,
    state: State,
    opening: Reply,
    path: Path,
    dice: fastrand::Rng,
}

/// Luck that follows `script`, and then the dice.
fn scripted<'a>(script: &'a [bool], dice: &'a mut fastrand::Rng) -> impl FnMut(&Stmt, Odds) -> bool + 'a {
    let mut script = script.iter().copied();
    move |_, odds| script.next().unwrap_or_else(|| dice.u32(0..odds.out_of) < odds.times)
}

impl<'m> Game<'m> {
    pub(crate) fn new(model: &'m Model, luck: &[bool], seed: u64) -> Game<'m> {
        let mut dice = fastrand::Rng::with_seed(seed);
        let game = Game::with_luck(model, &mut scripted(luck, &mut dice));
        Game { dice, ..game }
    }

    /// The game at the end of a path that is known to replay.
    pub(crate) fn after(model: &'m Model, path: &Path) -> Game<'m> {
        let mut game = Game::new(model, &path.start_luck, 0);
        path.steps.iter().for_each(|step| _ = game.play_step(step));
        game
    }

    pub(crate) fn with_luck(model: &'m Model, luck: Luck) -> Game<'m> {
        let (state, opening) = model.begin(luck);
        let path = Path { start_luck: opening.luck.clone(), steps: Vec::new() };
        Game { model, state, opening: opening.into(), path, dice: fastrand::Rng::with_seed(0) }
    }

    /// What `start` printed.
    pub fn opening(&self) -> &Reply {
        &self.opening
    }

    /// Plays a command, drawing its luck from the game's seed.
    pub fn play(&mut self, command: &str) -> Reply {
        self.play_step(&Step { command: command.into(), luck: Vec::new() })
    }

    /// Plays a command with the luck given, and draws any more that it needs.
    pub fn play_step(&mut self, step: &Step) -> Reply {
        let mut dice = self.dice.clone();
        let reply = self.play_with_luck(&step.command, &mut scripted(&step.luck, &mut dice));
        self.dice = dice;
        reply
    }

    pub(crate) fn play_with_luck(&mut self, command: &str, luck: Luck) -> Reply {
        let Some((action, any_words)) =
            self.model.read(command, &self.state).filter(|_| self.outcome() == Outcome::Playing)
        else {
            let reason = match (self.outcome(), self.model.meanings(command)) {
                (Outcome::Playing, []) => "The story does not know that command.",
                (Outcome::Playing, _) => "You can't do that here.",
                _ => "The story has ended.",
            };
            return Reply {
                response: Response::Unknown,
                text: vec![reason.into()],
                luck: Vec::new(),
                broken_asserts: Vec::new(),
            };
        };
        let reply = Reply::from(self.model.take_turn_with(&mut self.state, action, &any_words, luck));
        if reply.response == Response::Accepted {
            self.path.steps.push(Step { command: spelling(command), luck: reply.luck.clone() });
        }
        reply
    }

    /// Takes back the last turn and returns it; `None` at the start.
    pub fn undo(&mut self) -> Option<Step> {
        let undone = self.path.steps.pop()?;
        self.state = Game::after(self.model, &self.path).state;
        Some(undone)
    }

    /// Whether the story has ended, and how.
    pub fn outcome(&self) -> Outcome {
        match self.state[self.model.ending] {
            WON => Outcome::Win,
            LOST => Outcome::Lose,
            _ => Outcome::Playing,
        }
    }

    /// The name of the ending, if the story has come to one that has a name.
    pub fn ending(&self) -> Option<&'m str> {
        let reached = self.model.endings.iter().find(|ending| self.state[ending.var] == 1);
        reached.map(|ending| ending.name.as_str())
    }

    /// The turns so far, with all their luck.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every spelling of every command that exists in this room, sorted. The story may still refuse them.
    pub fn commands(&self) -> Vec<&'m str> {
        let model = self.model;
        let mut commands: Vec<&str> = model
            .actions_here(&self.state)
            .flat_map(|action| &model.actions[action].spellings)
            .map(String::as_str)
            .collect();
        commands.sort_unstable();
        commands
    }

    /// The commands here that an unknown one is probably a slip for, or the start of.
    pub fn suggestions(&self, command: &str) -> Vec<&'m str> {
        let (typed, commands) = (spelling(command), self.commands());
        let near = words::near_misses(&typed, commands.iter().copied());
        let continues = |known: &&str| known.strip_prefix(&typed).is_some_and(|rest| rest.starts_with(' '));
        if near.is_empty() { commands.into_iter().filter(continues).collect() } else { near }
    }

    /// The state in the story's own terms: what each room holds, the states that are set, and the counters.
    pub fn describe(&self) -> Vec<String> {
        let model = self.model;
        let mut contents = vec![Vec::new(); model.rooms];
        for thing in YOU..model.things.len() {
            let is_on_the_map = thing != YOU && thing < model.rooms && self.state[thing] == OFFSCREEN as Value;
            contents[self.state[thing] as ThingId]
                .extend((!is_on_the_map).then_some(model.things[thing].name.as_str()));
        }
        let rooms = (YOU..model.rooms).chain([OFFSCREEN]).filter(|&room| !contents[room].is_empty());
        let mut lines: Vec<String> =
            rooms.map(|room| format!("{} contains {}", model.things[room].name, contents[room].join(", "))).collect();
        for (id, (var, &value)) in model.vars.iter().zip(&self.state).enumerate() {
            match var.kind {
                VarKind::State if value == 1 => lines.push(var.name.clone()),
                kind if kind.is_number() => lines.push(format!("{} == {}", var.name, model.describe_value(id, value))),
                _ => {}
            }
        }
        lines
    }

    #[doc(hidden)]
    pub fn state(&self) -> &State {
        &self.state
    }

    pub(crate) fn is_of(&self, model: &Model) -> bool {
        std::ptr::eq(self.model, model)
    }
}
