//! A story as it was compiled: its [`program`], the names, texts and places that each part came from, and the means to
//! play it. It knows no syntax.

mod claims;

mod describe;
mod direction;

mod graphs;
pub mod interpreter;
mod origins;
pub mod parser;
pub mod plain_net;
pub(crate) mod play;
pub mod program;
mod tasks;
mod texts;

mod vocabulary;

pub use claims::*;

pub use direction::*;

pub use graphs::*;
pub use origins::*;
pub use program::*;
pub use tasks::*;
pub use texts::*;

pub use vocabulary::*;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use hashbrown::HashMap;

/// Things are numbered with the rooms first. Variable `n` is the location of thing `n`.
pub type ThingId = VarId;

pub const OFFSCREEN: ThingId = ROOT;
pub const YOU: ThingId = POSITION;

#[derive(Clone, Debug, Default)]
pub struct Model {
    /// What the engines know of the variables and scripts below.
    pub signature: Signature,
    pub origins: Origins,
    pub title: Option<String>,
    pub author: Option<String>,
    pub things: Vec<Thing>,
    pub rooms: usize,
    pub vars: Vec<Var>,
    /// The variables before this one are the locations, `ending`, and the members that the story declares.
    pub first_implicit: VarId,
    pub ending: VarId,
    pub endings: Vec<Ending>,
    /// The first statement in the text that wins, whether or not any code came of it.
    pub first_win: Option<Span>,
    pub enumerations: Vec<Enumeration>,
    pub graphs: Vec<Graph>,
    pub scripts: Vec<Script>,
    pub start: Block,
    pub start_span: Span,
    /// The player's and then the director's, each in the order of the text.
    pub actions: Vec<Action>,
    /// The actions that each command can mean, by [`Vocabulary::key`]. The first that exists is meant.
    pub commands: HashMap<String, Vec<ActionId>>,
    /// The keys of `commands` that have a `*`.
    pub patterns: Vec<String>,
    pub vocabulary: Vocabulary,
    /// Made only once a player needs it.
    pub(crate) grammar: std::sync::OnceLock<parser::Grammar>,
    /// The timers, then each thread: one statement each, which does nothing once the story has ended.
    pub after_turn: Block,
    /// Shared bodies. None calls itself, however indirectly.
    pub routines: Vec<Block>,
    pub assertions: Vec<Assertion>,
    /// The room of each `enter` and `exit`, and where it is written.
    pub hooks: Vec<(ThingId, Span)>,
    pub waivers: Vec<Waiver>,
    pub direction: Direction,
    /// Every part of the source, whether or not any code came of it. A parent comes before its children.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub struct Thing {
    pub name: String,
    pub display: String,
    pub span: Span,
}

/// An ending that has a name.
#[derive(Clone, Debug)]
pub struct Ending {
    pub name: String,
    /// [`WON`] or [`LOST`].
    pub verdict: Value,
    /// The state that is set with it.
    pub var: VarId,
}

#[derive(Clone, Debug)]
pub struct Enumeration {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Var {
    /// The thing's name for a location, `owner.field` for the rest.
    pub name: String,
    pub kind: VarKind,
    pub min: Value,
    pub max: Value,
    pub initial: Value,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarKind {
    Location,
    State,
    Counter,
    Timer,
    /// Holds the place of a value in this one of [`Model::enumerations`].
    Choice(usize),
    Ending,
    /// Holds a room for a moment within a turn, and `offscreen` between turns.
    Temporary,
    /// The current node of this one of [`Model::graphs`].
    Node(usize),
    /// Whether a timeline runs: one of [`PACES`]. Its count is the timer just before it.
    Pace,
    /// Holds a number for a moment within a turn, and 0 between turns.
    Scratch,
    /// The same, and setting it from 0 to 1 puts this one of [`Model::scripts`] at the back of the queue.
    Waiting(ScriptId),
}

impl VarKind {
    /// To every analysis, a choice or a node is a number.
    pub fn is_number(self) -> bool {
        use VarKind::*;
        matches!(self, Counter | Timer | Choice(_) | Node(_) | Pace | Scratch)
    }

    /// Whether it is 0 between turns, and between the stages of one.
    pub fn is_temporary(self) -> bool {
        matches!(self, VarKind::Temporary | VarKind::Scratch | VarKind::Waiting(_))
    }

    /// What reports and exports call it.
    pub fn noun(self) -> &'static str {
        match self {
            VarKind::Location | VarKind::Temporary => "location",
            VarKind::State => "state",
            VarKind::Counter | VarKind::Scratch | VarKind::Waiting(_) => "counter",
            VarKind::Timer => "timer",
            VarKind::Choice(_) => "choice",
            VarKind::Ending => "ending",
            VarKind::Node(_) => "graph",
            VarKind::Pace => "timeline",
        }
    }

    pub fn holds_a_room(self) -> bool {
        matches!(self, VarKind::Location | VarKind::Temporary)
    }
}

#[derive(Clone, Debug)]
pub struct Action {
    /// The commands that mean it, in lower case. Paths use the first.
    pub spellings: Vec<String>,
    /// The rooms in which it exists.
    pub scope: Values,
    /// The room that declares it.
    pub home: Option<ThingId>,
    /// The graph and the node that declare it.
    pub node: Option<(usize, NodeId)>,
    /// For a node's action, that the graph is there; it exists only then.
    pub stage: Cond,
    /// The nodes' actions that take its place while they exist, strongest first.
    pub replacers: Vec<ActionId>,
    pub takes_time: bool,
    /// Whether the writer has worded a refusal for this very command, and not for a whole set.
    pub has_own_refusal: bool,
    /// Begins by refusing if the action does not exist or is replaced, so engines need ask only for its scope.
    pub body: Block,
    /// The first header of its declaration, which all the actions made from one set share.
    pub span: Span,
}

impl Model {
    /// The state before `start` runs.
    pub fn initial_state(&self) -> State {
        self.vars.iter().map(|var| var.initial).collect()
    }

    /// The actions that a typed command means in some room.
    pub fn meanings(&self, command: &str) -> &[ActionId] {
        self.commands.get(&self.vocabulary.key(command)).map_or(&[], Vec::as_slice)
    }

    /// The action that a typed command means in this state.
    pub fn action_for(&self, command: &str, state: &[Value]) -> Option<ActionId> {
        self.read(command, state).map(|(action, _)| action)
    }

    /// The same, and the words that its `*` stands for. A command in full comes first; then the pattern with the
    /// most words, a node's before a room's before a global one, and then the first in the text.
    pub fn read(&self, command: &str, state: &[Value]) -> Option<(ActionId, String)> {
        let here = |key: &str| {
            let claimant = self.commands.get(key)?.iter().copied().find(|&action| self.exists(action, state));
            std::iter::successors(claimant, |&action| self.replacer(action, state)).last()
        };
        let key = self.vocabulary.key(command);
        here(&key).map(|action| (action, String::new())).or_else(|| {
            let fitting = self.patterns.iter().filter_map(|pattern| Some((matched(pattern, &key)?, here(pattern)?)));
            let (gap, action) = fitting.min_by_key(|(gap, action)| {
                let Action { node, home, .. } = &self.actions[*action];
                (gap.len(), node.is_none(), home.is_none(), *action)
            })?;
            Some((action, words_of(command).collect::<Vec<_>>()[gap].join(" ")))
        })
    }

    fn exists(&self, action: ActionId, state: &[Value]) -> bool {
        self.actions[action].scope.contains(state[YOU]) && self.actions[action].stage.holds_in(state)
    }

    fn replacer(&self, action: ActionId, state: &[Value]) -> Option<ActionId> {
        self.actions[action].replacers.iter().copied().find(|&replacer| self.exists(replacer, state))
    }

    /// The actions that a command means, or else those whose commands begin with these words. Sorted.
    pub fn actions_named(&self, words: &str) -> Result<Vec<ActionId>, Diagnostic> {
        let mut actions = self.meanings(words).to_vec();
        if actions.is_empty() {
            let head = self.vocabulary.key(words) + " ";
            actions.extend(
                self.commands.iter().filter(|(key, _)| key.starts_with(&head)).flat_map(|(_, actions)| actions),
            );
        }
        actions.sort_unstable();
        actions.dedup();
        if actions.is_empty() {
            let known = self.commands.keys().flat_map(|key| [key.as_str(), key.split(' ').next().unwrap_or_default()]);
            return Err(
                Diagnostic::error(format!("the story has no command `{words}`")).suggest(&spelling(words), known)
            );
        }
        Ok(actions)
    }

    /// The actions that some command means in this state.
    pub fn actions_here(&self, state: &[Value]) -> impl Iterator<Item = ActionId> {
        self.playable().filter(|&action| self.exists(action, state) && self.replacer(action, state).is_none())
    }

    /// Every spelling that means something in this state.
    pub fn commands_here<'m>(&'m self, state: &[Value]) -> impl Iterator<Item = &'m str> {
        let existing = self.playable().filter(|&action| self.exists(action, state));
        existing.flat_map(|action| &self.actions[action].spellings).map(String::as_str)
    }

    /// What follows an action in its turn.
    pub fn after(&self, action: ActionId) -> &[Stmt] {
        if self.actions[action].takes_time { &self.after_turn } else { &[] }
    }

    /// Whether an action takes no time and can change nothing, so that to repeat it is not to play.
    pub fn is_a_glance(&self, action: ActionId) -> bool {
        let mut is_idle = !self.actions[action].takes_time;
        walk(&self.actions[action].body, &self.routines, &mut |stmt| {
            is_idle &= !matches!(stmt.kind, StmtKind::Set(..))
        });
        is_idle
    }

    /// Every body, each once.
    pub fn bodies(&self) -> impl Iterator<Item = &Block> {
        [&self.start, &self.after_turn]
            .into_iter()
            .chain(&self.routines)
            .chain(self.actions.iter().map(|action| &action.body))
    }

    /// The actions made from the declaration whose first header is at `span`.
    pub fn actions_declared_at(&self, span: Span) -> impl Iterator<Item = &Action> {
        let halves: [&[Action]; 2] = self.actions.split_at(self.directors_actions().start).into();
        halves.into_iter().flat_map(move |half| {
            half[half.partition_point(|action| action.span < span)..]
                .iter()
                .take_while(move |action| action.span == span)
        })
    }

    pub fn is_a_once(&self, var: VarId) -> bool {
        let is_an_ending = self.endings.iter().any(|ending| ending.var == var);
        var >= self.first_implicit && self.vars[var].kind == VarKind::State && !is_an_ending
    }

    pub fn waiver_of(&self, declaration: Span) -> Option<&Waiver> {
        self.waivers.iter().find(|waiver| waiver.declarations.contains(&declaration))
    }

    pub fn won(&self) -> Cond {
        Cond::Is(self.ending, Values::one(WON))
    }

    pub fn playing(&self) -> Cond {
        Cond::Is(self.ending, Values::one(PLAYING))
    }
}
