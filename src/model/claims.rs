//! What a story says about itself, and the parts of its source that `check` reports on.

use super::{ActionId, Cond, PartId, StmtId, Text, ThingId, Value};
use crate::base::source::Span;

#[derive(Clone, Debug)]
pub struct Assertion {
    pub claim: Claim,
    pub text: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Claim {
    Always(Cond),
    Reachable(Cond),
    Whenever {
        given: Cond,
        reachable: Cond,
    },
    /// Every play meets `cond`, from the start or from wherever `given` holds.
    Eventually {
        given: Option<Cond>,
        cond: Cond,
    },
    /// Until the story ends, some command is accepted.
    NeverStuck,
    /// Until the story ends, each of the commands can still be made to happen.
    Repeatable(Vec<Command>),
    Without {
        commands: Vec<Command>,
        winnable: bool,
    },
    Limit(Limit),
}

/// That a metric is at least, or at most, some value.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub metric: Metric,
    pub is_least: bool,
    /// A percentage for impartiality.
    pub value: Value,
    /// The length of the plays that count; 0 for complexity.
    pub turns: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Metric {
    Complexity,
    Impartiality,
    Concurrence([ThingId; 2]),
    Narratives,
}

impl Claim {
    pub fn conditions(&self) -> Vec<&Cond> {
        match self {
            Claim::Always(cond) | Claim::Reachable(cond) => vec![cond],
            Claim::Whenever { given, reachable } => vec![given, reachable],
            Claim::Eventually { given, cond } => given.iter().chain([cond]).collect(),
            Claim::NeverStuck | Claim::Repeatable(_) | Claim::Without { .. } | Claim::Limit(_) => Vec::new(),
        }
    }
}

/// A command, and the actions that it means in some room.
#[derive(Clone, Debug)]
pub struct Command {
    pub text: String,
    pub actions: Vec<ActionId>,
}

/// A dead end that is meant.
#[derive(Clone, Debug)]
pub struct Waiver {
    /// The span of what it marks; or those of all that a `use` stands for.
    pub declarations: Vec<Span>,
    /// The statements of each copy of the rules and hooks among those.
    pub copies: Vec<(Span, std::ops::Range<StmtId>)>,
    pub span: Span,
    pub reason: String,
}

/// A body or a branch as it was written, however often it is expanded.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
    pub parent: Option<PartId>,
    /// The texts and the `assert`s directly in it.
    pub texts: Vec<Span>,
    pub asserts: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartKind {
    Start,
    /// It has no mark, since a turn says which action it is of.
    Action,
    Thread,
    Function,
    Hook,
    Rule,
    Script,
    Branch,
}
