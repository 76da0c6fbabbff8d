//! Working beside a game engine, which reports what the player does and what it sees of its own state.

use super::{Decision, Director};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::model::play::{Game, Observation, Outcome, Position, Response, Step};
use crate::model::*;
use std::collections::BTreeMap;

/// What a game reports. With neither field, it only asks how things stand.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Message {
    /// What the player has done, as a line of a transcript, with or without its luck.
    pub command: Option<String>,
    /// What the game sees after that: by the name of a thing, member or graph, a name, a number or a boolean.
    pub observe: BTreeMap<String, serde_json::Value>,
}

/// The director's answer to a [`Message`].
#[derive(Clone, Debug, serde::Serialize)]
pub struct Answer {
    /// What the story printed for the command and for what was observed.
    pub text: Vec<String>,
    /// How far the observed state was from the expected one, over the variables that matter.
    pub distance: u64,
    /// Where they differed, whether it matters or not.
    pub differences: Vec<Difference>,
    /// What the director has done about it all. The game should do the same.
    #[serde(flatten)]
    pub decision: Decision,
    /// Where each graph is.
    pub situations: Vec<Position>,
    /// Whether every `keep to` holds.
    pub within_bounds: bool,
    /// Whether the story has ended.
    pub outcome: Outcome,
    /// The score so far.
    pub score: f64,
}

/// A variable that was not as expected.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    /// A thing, a member or a graph.
    pub name: String,
    /// The value that the story had.
    pub expected: String,
    /// The value that it has now.
    pub observed: String,
    /// What it adds to the distance: 0 if it does not matter, the gap for a number, and 1 otherwise.
    pub distance: u64,
}

impl<'m> Director<'m> {
    /// Plays the command, takes up the observed state, and directs. After an error, the game is as it was.
    pub fn hear(&mut self, game: &mut Game<'m>, message: &Message) -> Result<Answer, Diagnostic> {
        self.hear_within(game, message, &Budget::unlimited())
    }

    /// The same within limits, as [`Director::direct_within`] is.
    pub fn hear_within(
        &mut self,
        game: &mut Game<'m>,
        message: &Message,
        limits: &Budget,
    ) -> Result<Answer, Diagnostic> {
        let (model, mut next, mut text) = (self.model(), game.clone(), Vec::new());
        let written = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let Observation(mut values) =
            Observation::of(model, message.observe.iter().map(|(name, value)| (name, written(value))))?;
        let play = |next: &mut Game, step: &Step| {
            let reply = next.play_step(step);
            match reply.response {
                Response::Accepted if step.luck.len() <= reply.luck.len() => Ok(reply.text),
                Response::Accepted => {
                    Err(Diagnostic::error(format!("`{step}` has more letters than it meets chances")))
                }
                _ => Err(Diagnostic::error(format!("`{}` is impossible: {}", step.command, reply.text.join(" ")))),
            }
        };
        if let Some(line) = &message.command {
            let step: Step = line.parse()?;
            if !next.is_for_the_player(&step.command) {
                return Err(Diagnostic::error(format!("`{}` is not a command of the player's", step.command)));
            }
            text = play(&mut next, &step)?;
        }
        let expected = next.state().clone();
        values.retain(|&(var, value)| expected[var] != value);
        if !values.is_empty() {
            text.extend(play(&mut next, &Step { command: Observation(values.clone()).line(model), luck: Vec::new() })?);
        }

        *game = next;
        self.follow(game);
        let difference = |&(var, value): &(VarId, Value)| {
            let is_a_number = matches!(model.vars[var].kind, VarKind::Counter | VarKind::Timer);
            let gap = if is_a_number { value.abs_diff(expected[var]) } else { 1 };
            Difference {
                name: model.vars[var].name.clone(),
                expected: model.describe_value(var, expected[var]),
                observed: model.describe_value(var, value),
                distance: if self.insight.world.matters[var] { gap } else { 0 },
            }
        };
        let differences: Vec<Difference> = values.iter().map(difference).collect();
        let distance = differences.iter().map(|difference| difference.distance).sum();
        self.record.awaits_a_plan |= distance > 0;
        let decision = self.direct_within(game, limits);
        Ok(Answer {
            text,
            distance,
            differences,
            decision,
            situations: game.positions(),
            within_bounds: model.direction.bounds.iter().all(|bound| bound.condition.holds_in(game.state())),
            outcome: game.outcome(),
            score: self.score(game).total,
        })
    }
}
