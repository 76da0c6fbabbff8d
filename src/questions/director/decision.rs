//! What the director has done, and why, in the story's own terms.

use super::guarantee::Urgency;
use super::window::{Outlook, Trouble};
use crate::base::words::{counted, grouped, short_list};
use crate::model::play::Reply;
use crate::model::*;

/// The director's answer to one turn.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Decision {
    /// The plot points that have happened since the last decision, in order.
    pub points: Vec<String>,
    /// What it has done, in order. Each has been played on the game.
    pub interventions: Vec<Act>,
    /// After a plot point: what it expected of its choices, each time that it chose.
    pub plans: Vec<Plan>,
    /// Why, in sentences.
    pub reasons: Vec<String>,
    /// Whether it has left something undone for want of work.
    pub is_short_of_work: bool,
}

/// One of the director's actions, taken.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Act {
    /// As a transcript has it: `ghost: steal key`.
    pub action: String,
    /// Its cost.
    pub cost: i64,
    /// The story's answer to it.
    #[serde(rename = "text", serialize_with = "only_the_text")]
    pub reply: Reply,
}

fn only_the_text<S: serde::Serializer>(reply: &Reply, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(&reply.text)
}

/// The choices at a plot point.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Plan {
    /// Whether the whole tree was searched. If not, the scores are estimates.
    pub exact: bool,
    /// How many random players the best choices were tried on; 0 if it is exact.
    pub samples: usize,
    /// The actions that were found not to be harmless.
    pub ruled_out: Vec<String>,
    /// The chosen one first: each action, or `None` for doing nothing, with the final score that is expected after it.
    pub choices: Vec<(Option<String>, f64)>,
}

impl Decision {
    pub(super) fn lacks_work(&mut self, task: &str) {
        self.is_short_of_work = true;
        self.reasons.push(format!("The work allowed is too little to {task} with."));
    }
}

impl Plan {
    pub(super) fn reason(&self) -> String {
        let how = if self.exact {
            "Worked out exactly".into()
        } else {
            format!("Estimated from {}", counted(self.samples, "sample"))
        };
        let idle = self.choices.iter().find(|(action, _)| action.is_none()).map_or(0.0, |(_, score)| *score);
        let verdict = match &self.choices[0] {
            (Some(action), score) if *score < idle + 5e-4 => {
                format!("`{action}` is no worse than doing nothing, at {idle:.3}")
            }
            (Some(action), score) => format!("`{action}` raises the expected score from {idle:.3} to {score:.3}"),
            (None, _) => format!("nothing is worth its cost, and the expected score is {idle:.3}"),
        };
        match Vec::from_iter(self.ruled_out.iter().map(|action| format!("`{action}`")))[..] {
            [] => format!("{how}: {verdict}."),
            ref names => format!("{how}: {verdict}. Ruled out, as {HARM}: {}.", short_list(names, 4, "and")),
        }
    }
}

const HARM: &str = "it might bring trouble, leave no other way forward, or deny what no `allows` action brings back";

impl Outlook {
    pub(super) fn reason(&self, model: &Model, state: &State, horizon_after: Option<usize>) -> Option<String> {
        let (commands, trouble) = self.nearest.as_ref()?;
        let what = match *trouble {
            Trouble::Stranded => "the story cannot be won".into(),
            Trouble::WinsTooSoon => format!("the story is won before turn {}", model.direction.earliest_win),
            Trouble::Astray(bound) => {
                let text = model.direction.bounds[bound]
                    .text
                    .as_ref()
                    .map(|text| format!(" ({})", Wording::default().fill_in(text, state)));
                format!("play has left its situation's bounds{}", text.unwrap_or_default())
            }
        };
        let commands: Vec<&str> = commands.iter().map(|&action| model.command(action)).collect();
        let seen = match &commands[..] {
            [] => format!("As things stand, {what}."),
            _ => format!(
                "Trouble lies in {} of the {} ways ahead: after `{}`, {what}.",
                grouped(self.troubled),
                grouped(self.narratives),
                commands.join(", ")
            ),
        };
        Some(match horizon_after {
            None => seen,
            Some(usize::MAX) => format!("{seen} This is the cheapest way to clear them all."),
            Some(turns) if turns > commands.len() => {
                format!("{seen} It can only be put off until {} ahead.", counted(turns, "turn"))
            }
            _ => format!("{seen} No action helps, is harmless and leaves a plot point open."),
        })
    }
}

impl Urgency {
    pub(super) fn reason(self, model: &Model) -> String {
        match self {
            Urgency::NoWayForward => "The player has no other way forward, so what was denied is allowed again.".into(),
            Urgency::LastChance(action) => {
                format!("After `{}` it might be too late, so what was denied is allowed again.", model.command(action))
            }
        }
    }
}
