//! The results of the dataflow passes, in the story's own terms.

use crate::base::budget::{Budget, Stop};
use crate::base::source::Source;
use crate::engines::dataflow::{self, Evaluator, Facts, Keep, Needs, Post, Relevance, Useless, Waits};
use crate::model::*;
use hashbrown::HashMap;
use serde::Serialize;

/// What the passes say about a story.
#[derive(Debug, Serialize)]
pub struct Analysis {
    /// The actions asked about, in the order declared.
    pub actions: Vec<ActionReport>,
    /// The states, counters and locations that can change but have no bearing on winning.
    pub useless_objects: Vec<Variable>,
    /// A name for every action of the story, by [`ActionReport::id`].
    pub action_names: Vec<String>,
}

/// What the passes say about one action.
#[derive(Debug, Serialize)]
pub struct ActionReport {
    /// Its place among all the story's actions.
    pub id: usize,
    /// Its first spelling.
    pub command: String,
    /// The room that declares it.
    pub room: Option<String>,
    /// The file of its first header.
    pub file: String,
    /// The line of its first header.
    pub line: usize,
    /// What must hold for it to be accepted; `None` if it never is.
    pub pre: Option<Vec<Fact>>,
    /// What holds afterwards of the variables that it writes; `None` if it is never accepted.
    pub post: Option<Vec<Fact>>,
    /// What must hold for it to change anything; `None` if it never does.
    pub accurate_match: Option<Vec<Fact>>,
    /// The actions that may change something in the turn after this one has.
    pub can_follow: Vec<usize>,
    /// Why it is not in the winning set; `None` if it is.
    pub useless: Option<Useless>,
    /// Whether it is in the winning set only as a way to pass a turn.
    pub only_passes_time: bool,
}

impl ActionReport {
    /// Its pre-condition, in words.
    pub fn needs(&self) -> String {
        self.condition(&self.pre, "never accepted")
    }

    /// Its accurate match, in words.
    pub fn needs_to_change_anything(&self) -> String {
        self.condition(&self.accurate_match, "changes nothing")
    }

    /// Its post-condition, in words.
    pub fn effects(&self) -> String {
        phrases(self.post.iter().flatten())
    }

    /// Why it is in the winning set, or is not.
    pub fn role(&self) -> &'static str {
        match self.useless {
            None if self.only_passes_time => "it passes a turn, and time matters",
            None => "a win may need it",
            Some(Useless::Impossible) => "no player can get it accepted",
            Some(Useless::NeedsUseless) => "it is possible only after a useless action",
            Some(Useless::NoBearing) => "it changes nothing that helps to win",
            Some(Useless::Setback) => "it can only leave the player worse off",
        }
    }

    /// Leaves out that a room's action needs `you` in the room, which its name says.
    fn condition(&self, facts: &Option<Vec<Fact>>, otherwise: &str) -> String {
        let is_news = |fact: &&Fact| self.room.is_none() || fact.variable.name != "you";
        facts.as_ref().map_or(format!("({otherwise})"), |facts| phrases(facts.iter().filter(is_news)))
    }
}

fn phrases<'a>(facts: impl Iterator<Item = &'a Fact>) -> String {
    facts.map(|fact| fact.text.as_str()).collect::<Vec<_>>().join("; ")
}

/// A location, state, counter or choice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Variable {
    /// The thing's name for a location, and `owner.field` for the rest.
    pub name: String,
    /// `location`, `state`, `counter`, `timer` or `ending`.
    pub kind: &'static str,
}

/// The values that a variable may have at some point.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fact {
    /// Which variable.
    #[serde(flatten)]
    pub variable: Variable,
    /// Rooms, `true` or `false`, endings, or numbers and inclusive ranges such as `2..5`.
    pub values: Vec<String>,
    /// The same as a phrase: `lamp in you`, `!lamp.lit`.
    pub text: String,
}

/// Reports on `wanted`, which must be sorted.
pub fn analyze(model: &Model, source: &Source, wanted: &[ActionId], budget: &Budget) -> Result<Analysis, Stop> {
    let task = dataflow::folded(&Task::win(model), budget)?;
    let (winning, dropped) = dataflow::winning_set(Task::win(model), false, budget)?;
    let relevance = Relevance::of(&winning, Keep::AllMoves, budget)?;
    let sliced = relevance.slice(&winning);
    let useless: HashMap<ActionId, Useless> = dropped.into_iter().collect();
    let time_matters = Waits::of(&sliced, |_| true).time_matters;
    let is_idle = |action: ActionId| {
        let at = sliced.moves.binary_search_by_key(&action, |candidate| candidate.action);
        time_matters && at.is_ok_and(|at| sliced.writes(&sliced.moves[at].body).is_empty())
    };

    let eval = Evaluator::new(&task.domains);
    let needs: Vec<Needs> = task
        .moves
        .iter()
        .map(|candidate| budget.tick().map(|()| Needs::of(&task, candidate)))
        .collect::<Result<_, _>>()?;
    let (mut actions, mut followers) = (Vec::new(), 0);
    for &id in wanted {
        let action = &model.actions[id];
        let mut report = ActionReport {
            id,
            command: model.command(id).into(),
            room: action.home.map(|room| model.things[room].name.clone()),
            file: source.name_at(action.span).into(),
            line: source.line(action.span),
            pre: None,
            post: None,
            accurate_match: None,
            can_follow: Vec::new(),
            useless: useless.get(&id).copied(),
            only_passes_time: is_idle(id),
        };
        if let Ok(at) = task.moves.binary_search_by_key(&id, |candidate| candidate.action) {
            let (body, Needs { to_be_accepted, to_change_anything }) = (&task.moves[at].body, &needs[at]);
            let after = |body: &[Stmt], before: Option<Facts>| Post::new(eval).of(&task, body, before?);
            let before = |facts: &Facts| describe(model, &task, facts, |var| var != model.ending);
            let written = task.writes(body);
            report.post = after(body, to_be_accepted.clone())
                .map(|facts| describe(model, &task, &facts, |var| written.binary_search(&var).is_ok()));
            report.pre = to_be_accepted.as_ref().filter(|_| report.post.is_some()).map(before);
            let changed = after(body, to_change_anything.clone());
            report.accurate_match = to_change_anything.as_ref().filter(|_| changed.is_some()).map(before);
            if let Some(next_turn) = after(if action.takes_time { &task.after_turn } else { &[] }, changed) {
                let follows =
                    |needs: &Needs| needs.to_change_anything.as_ref().is_some_and(|needs| next_turn.allows(needs));
                report.can_follow = task
                    .moves
                    .iter()
                    .zip(&needs)
                    .filter(|(_, needs)| follows(needs))
                    .map(|(next, _)| next.action)
                    .collect();
            }
        }
        followers += report.can_follow.len();
        budget.spend(task.moves.len())?;
        budget.hold(followers * size_of::<usize>())?;
        actions.push(report);
    }

    let is_useless =
        |&var: &VarId| !relevance.vars[var] && task.domains[var].only().is_none() && var < model.first_implicit;
    Ok(Analysis {
        actions,
        useless_objects: (0..model.vars.len()).filter(is_useless).map(|var| variable(model, var)).collect(),
        action_names: model.playable().map(|action| model.describe_action(action)).collect(),
    })
}

fn variable(model: &Model, var: VarId) -> Variable {
    Variable { name: model.vars[var].name.clone(), kind: model.vars[var].kind.noun() }
}

fn describe(model: &Model, task: &Task, facts: &Facts, is_shown: impl Fn(VarId) -> bool) -> Vec<Fact> {
    let fact = |(var, values): (VarId, Values)| {
        let values = values.intersection(&task.domains[var]);
        let run = |&(min, max): &(Value, Value)| if min == max { min.to_string() } else { format!("{min}..{max}") };
        let listed = match model.vars[var].kind {
            VarKind::Counter | VarKind::Timer => values.runs().iter().map(run).collect(),
            _ => values.iter().map(|value| model.describe_value(var, value)).collect(),
        };
        Fact {
            variable: variable(model, var),
            values: listed,
            text: model.describe_fact(var, &values, &task.domains[var]),
        }
    };
    let informative = Evaluator::new(&task.domains).informative(facts).into_iter();
    informative.filter(|(var, _)| is_shown(*var) && !model.vars[*var].kind.is_temporary()).map(fact).collect()
}
