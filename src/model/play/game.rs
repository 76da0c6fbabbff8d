//! One play of a story.

use super::observation::{Observation, room_inside_itself};
use super::typing::Context;
use super::{Path, Reading, Step};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::model::interpreter::{Luck, Turn, Verdict};
use crate::model::*;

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
    /// The scripts that ran, in order, even if the turn was then undone.
    pub scripts: Vec<Fired>,
    /// Each graph that the turn has left at another node; for the opening, every graph.
    pub moves: Vec<Position>,
    /// The commands that the words were taken to mean, whether or not they were accepted.
    pub meant: Vec<String>,
    pub(crate) ran: Ran,
}

/// The parts of the story that a turn made use of.
#[derive(Clone, Debug, Default)]
pub struct Ran {
    pub action: Option<ActionId>,
    pub speakers: Vec<Span>,
    /// In a replay, the luck without that of the chances which only print.
    pub essential_luck: Option<Vec<bool>>,
    pub marks: Vec<(PartId, StmtId)>,
}

/// One run of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fired {
    /// Its `when`, `enter` or `with`.
    pub span: Span,
    /// Such as "`enter` of plot.arrival".
    pub name: String,
    /// How many texts the turn had printed before it.
    pub after_texts: usize,
}

/// Where one graph is.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Position {
    /// The graph's name.
    pub graph: String,
    /// The active nodes, outermost first. The last is the current one.
    pub nodes: Vec<String>,
}

const UNKNOWN: &str = "The story does not know that command.";

impl Reply {
    pub(super) fn undone(response: Response, reason: &str) -> Reply {
        let (luck, broken_asserts, scripts, moves, meant, ran) = Default::default();
        Reply { response, text: vec![reason.into()], luck, broken_asserts, scripts, moves, meant, ran }
    }

    /// One reply for two turns.
    pub(super) fn after(self, earlier: Option<Reply>) -> Reply {
        let Some(mut all) = earlier else { return self };
        all.scripts
            .extend(self.scripts.into_iter().map(|own| Fired { after_texts: own.after_texts + all.text.len(), ..own }));
        all.text.extend(self.text);
        all.luck.extend(self.luck);
        all.broken_asserts.extend(self.broken_asserts);
        all.moves.extend(self.moves);
        all.meant.extend(self.meant);
        all.ran.speakers.extend(self.ran.speakers);
        if all.response != Response::Accepted || matches!(self.response, Response::Fault(_)) {
            all.response = self.response;
        }
        all
    }

    pub(crate) fn of(turn: Turn, action: Option<ActionId>, model: &Model) -> Reply {
        let Turn { verdict, text, speakers, luck, broken_asserts, marks, scripts } = turn;
        let fired = |(script, after_texts): (ScriptId, usize)| Fired {
            span: model.scripts[script].span,
            name: model.describe_script(script),
            after_texts,
        };
        let response = match verdict {
            Verdict::Kept => Response::Accepted,
            Verdict::Refused(_) => Response::Refused,
            Verdict::Fault(span) => Response::Fault(span),
        };
        Reply {
            response,
            text,
            luck,
            broken_asserts,
            scripts: scripts.into_iter().map(fired).collect(),
            moves: Vec::new(),
            meant: Vec::new(),
            ran: Ran { action, speakers, essential_luck: None, marks },
        }
    }
}

/// A story being played.
#[derive(Clone)]
pub struct Game<'m> {
    model: &'m Model,
    state: State,
    opening: Reply,
    path: Path,
    /// Which of the path's steps are the player's.
    turns: Vec<usize>,
    pub(super) dice: fastrand::Rng,
    /// See [`Wording::showings`].
    showings: Vec<usize>,
    pub(super) context: Context<'m>,
}

/// Luck that follows `script`, and then the dice.
pub(super) fn scripted<'a>(script: &'a [bool], dice: &'a mut fastrand::Rng) -> impl FnMut(&Stmt, Odds) -> bool + 'a {
    let mut script = script.iter().copied();
    move |_, odds| script.next().unwrap_or_else(|| dice.u32(0..odds.out_of) < odds.times)
}

fn wording<'a>(any_words: &'a str, showings: &'a mut [usize]) -> Wording<'a> {
    Wording { any_words, showings: std::cell::Cell::from_mut(showings).as_slice_of_cells() }
}

impl<'m> Game<'m> {
    pub(crate) fn new(model: &'m Model, luck: &[bool], seed: u64) -> Game<'m> {
        let mut dice = fastrand::Rng::with_seed(seed);
        let game = Game::with_luck(model, &mut scripted(luck, &mut dice));
        Game { dice, ..game }
    }

    pub(crate) fn by_reading(model: &'m Model, letters: &[bool], seed: u64, reading: Reading) -> Game<'m> {
        let fitted = reading.fit(0, letters, &fastrand::Rng::with_seed(seed), |luck| model.begin(luck).1);
        let mut game = Game { dice: fitted.dice, ..Game::new(model, &fitted.luck, 0) };
        game.opening.ran.essential_luck = Some(fitted.essential);
        game
    }

    /// The game at the end of a path that is known to replay.
    pub(crate) fn after(model: &'m Model, path: &Path) -> Game<'m> {
        let mut game = Game::new(model, &path.start_luck, 0);
        path.steps.iter().for_each(|step| _ = game.play_step(step));
        game
    }

    /// A game that begins in the middle.
    pub(crate) fn at(model: &'m Model, state: State) -> Game<'m> {
        Game { state, path: Path::default(), ..Game::new(model, &[], 0) }
    }

    pub(crate) fn with_luck(model: &'m Model, luck: Luck) -> Game<'m> {
        let mut showings = vec![0; model.origins.cycles.len()];
        let (state, opening) = model.begin_with(wording("", &mut showings), luck);
        let path = Path { start_luck: opening.luck.clone(), steps: Vec::new() };
        let mut game = Game {
            model,
            state,
            opening: Reply::of(opening, None, model),
            path,
            turns: Vec::new(),
            dice: fastrand::Rng::with_seed(0),
            showings,
            context: Context::default(),
        };
        game.opening.moves = game.positions();
        game
    }

    /// What `start` printed.
    pub fn opening(&self) -> &Reply {
        &self.opening
    }

    /// Plays one of the story's own commands, word for word.
    pub(crate) fn play_command(&mut self, command: &str) -> Reply {
        self.play_step(&Step { command: command.into(), luck: Vec::new() })
    }

    /// False for an action of the director's, and for an observation.
    pub(crate) fn is_for_the_player(&self, command: &str) -> bool {
        let is_playable = |action: ActionId| self.model.playable().contains(&action);
        self.model.direction.is_empty()
            || Observation::on_line(self.model, command).is_none()
                && self.model.action_for(command, &self.state).is_none_or(is_playable)
    }

    /// Plays a line of a transcript, which may be the director's, with the luck given, and draws any more that it needs.
    pub fn play_step(&mut self, step: &Step) -> Reply {
        let mut dice = self.dice.clone();
        let reply = self.play_with_luck(&step.command, &mut scripted(&step.luck, &mut dice));
        self.dice = dice;
        reply
    }

    /// The same for the line that is a transcript's `turn`, whose letters may have been written for an earlier story.
    pub(crate) fn play_by_reading(&mut self, step: &Step, turn: usize, reading: Reading) -> Reply {
        let Some((action, any_words)) = self.model.read(&step.command, &self.state) else {
            return self.play_step(step);
        };
        let fitted = reading.fit(turn, &step.luck, &self.dice, |luck| {
            self.model.take_turn_with(
                &mut self.state.clone(),
                action,
                wording(&any_words, &mut self.showings.clone()),
                luck,
            )
        });
        let mut reply = self.play_step(&Step { command: step.command.clone(), luck: fitted.luck });
        (self.dice, reply.ran.essential_luck) = (fitted.dice, Some(fitted.essential));
        reply
    }

    pub(crate) fn play_with_luck(&mut self, command: &str, luck: Luck) -> Reply {
        let (model, before) = (self.model, self.positions());
        let meant = model.read(command, &self.state);
        let action = meant.as_ref().map(|meant| meant.0);
        let (turn, command) = match (Observation::on_line(model, command), meant) {
            _ if self.outcome() != Outcome::Playing => return Reply::undone(Response::Unknown, "The story has ended."),
            (Some(observation), _) => {
                match observation.and_then(|seen| Ok((self.take_up(&seen, luck)?, seen.line(model)))) {
                    Ok(taken_up) => taken_up,
                    Err(error) => return Reply::undone(Response::Refused, &error.message),
                }
            }
            (_, Some((action, any_words))) => {
                let turn = model.take_turn_with(&mut self.state, action, wording(&any_words, &mut self.showings), luck);
                let counts = turn.verdict == Verdict::Kept && model.playable().contains(&action);
                self.turns.extend(counts.then_some(self.path.steps.len()));
                (turn, spelling(command))
            }
            _ if model.meanings(command).is_empty() => return Reply::undone(Response::Unknown, UNKNOWN),
            _ => return Reply::undone(Response::Unknown, "You can't do that here."),
        };
        let mut reply = Reply::of(turn, action, model);
        reply.meant.push(command.clone());
        self.learn(&reply);
        if reply.response == Response::Accepted {
            reply.moves =
                self.positions().into_iter().zip(before).filter(|(now, was)| now != was).map(|moved| moved.0).collect();
            self.path.steps.push(Step { command, luck: reply.luck.clone() });
        }
        reply
    }

    pub(super) fn learn(&mut self, reply: &Reply) {
        if let (Some(familiar), Response::Accepted | Response::Refused) = (&mut self.context.familiar, reply.response) {
            familiar.learn(self.model, &reply.text, &self.state);
        }
    }

    fn take_up(&mut self, observation: &Observation, luck: Luck) -> Result<Turn, Diagnostic> {
        let (model, code, mut state) = (self.model, observation.as_code(self.model, &self.state)?, self.state.clone());
        let turn = model.run_aside(&mut state, &code, luck);
        if turn.verdict == Verdict::Kept && room_inside_itself(model, &state).is_none() {
            self.state = state;
            return Ok(turn);
        }
        // The scripts have tripped over what they were to do themselves, so the game has run them already.
        Ok(Turn { luck: turn.luck, ..model.run_aside(&mut self.state, &code[..observation.0.len()], luck) })
    }

    /// Takes back the player's last turn, with all that has followed it, and returns it; `None` at the start.
    pub fn undo(&mut self) -> Option<Step> {
        let undone = self.path.steps.drain(self.turns.pop()?..).next();
        Game { state: self.state, showings: self.showings, .. } = Game::after(self.model, &self.path);
        undone
    }

    /// How many turns the player has taken.
    pub fn turns(&self) -> usize {
        self.turns.len()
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

    /// Every spelling of every command that exists here and now, sorted. The story may still refuse them.
    pub fn commands(&self) -> Vec<&'m str> {
        let mut commands: Vec<&str> = self.model.commands_here(&self.state).collect();
        commands.sort_unstable();
        commands.dedup();
        commands
    }

    /// One spelling of each command that would be accepted now, in the order of the story's text: what a menu offers.
    pub fn choices(&self) -> Vec<&'m str> {
        let is_accepted = |&action: &ActionId| {
            let (mut state, mut dice) = (self.state.clone(), self.dice.clone());
            self.model.take_turn(&mut state, action, &mut scripted(&[], &mut dice)).verdict == Verdict::Kept
        };
        let offered = self.model.actions_here(&self.state).filter(|_| self.outcome() == Outcome::Playing);
        offered.filter(is_accepted).map(|action| self.model.command(action)).collect()
    }

    /// Where each graph is.
    pub fn positions(&self) -> Vec<Position> {
        let position = |graph: &Graph| {
            let path = graph.path_to(self.state[graph.var] as NodeId);
            Position {
                graph: graph.name.clone(),
                nodes: path.into_iter().map(|node| graph.nodes[node].name.clone()).collect(),
            }
        };
        self.model.graphs.iter().map(position).collect()
    }

    /// The name of the room that a thing is directly in; `None` if the story has no such thing.
    pub fn location(&self, thing: &str) -> Option<&'m str> {
        Some(self.model.name_of(self.state[self.model.things.iter().position(|known| known.name == thing)?]))
    }

    /// A member such as `lamp.lit` or `you.coins`, as the story would write its value; `None` if there is none.
    pub fn member(&self, name: &str) -> Option<String> {
        let var = (self.model.ending + 1..self.model.first_implicit).find(|&var| self.model.vars[var].name == name)?;
        Some(self.model.describe_value(var, self.state[var]))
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
                VarKind::Node(_) | VarKind::Pace => {
                    lines.push(format!("{} is {}", var.name, model.describe_value(id, value)))
                }
                kind if kind.is_number() && !kind.is_temporary() => {
                    lines.push(format!("{} == {}", var.name, model.describe_value(id, value)))
                }
                _ => {}
            }
        }
        lines
    }

    #[doc(hidden)]
    pub fn state(&self) -> &State {
        &self.state
    }

    pub(crate) fn model(&self) -> &'m Model {
        self.model
    }

    pub(crate) fn is_of(&self, model: &Model) -> bool {
        std::ptr::eq(self.model, model)
    }
}
