//! The syntax tree: a story as it was written.

mod bodies;

pub use bodies::*;

use crate::base::source::Span;
use std::sync::Arc;

/// A name or a word, in NFC. A parameter keeps its `$`.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl Name {
    pub fn is_parameter(&self) -> bool {
        self.text.starts_with('$')
    }
}

#[derive(Debug)]
pub enum Decl {
    Thing(Thing),
    Set(Set),
    Start {
        span: Span,
        waiver: Option<Waiver>,
        body: Block,
    },
    Action(Action),
    Rule(Rule),
    Script(Script),
    /// An `enter` or an `exit` for every room.
    Hook {
        hook: Hook,
        span: Span,
        waiver: Option<Waiver>,
        body: Block,
    },
    Graph {
        name: Name,
        members: Vec<Member>,
    },
    /// `extend`. The parser hands its members to the thing, so only those for sets are left.
    Extension {
        name: Name,
        members: Vec<Member>,
    },
    Point(Point),
    Director(Vec<Setting>),
    Template(Template),
    /// The declarations that it stands for follow it.
    Use(Use),
    Thread {
        span: Span,
        at_start: bool,
        condition: Option<Expr>,
        waiver: Option<Waiver>,
        body: Block,
    },
    Words(Vec<WordRule>),
    Function(Function),
    /// Shared, since a goal may use it once the rest of the tree is gone.
    Condition(Arc<Condition>),
    Constant {
        name: Name,
        value: Expr,
    },
    Title {
        span: Span,
        title: Text,
        author: Option<Text>,
    },
    Ending {
        name: Name,
        verdict: Name,
    },
    Assertion {
        span: Span,
        claim: Claim,
        text: Option<Text>,
    },
}

#[derive(Debug)]
pub struct Thing {
    pub is_room: bool,
    pub name: Name,
    pub display: Option<Text>,
    pub place: Option<Name>,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub enum Member {
    Description(Text),
    /// Each with its first value.
    States(Vec<(Name, bool)>),
    Choices(Vec<Choice>),
    Counters {
        are_timers: bool,
        counters: Vec<Counter>,
    },
    Action(Action),
    Rule(Rule),
    Hook {
        hook: Hook,
        span: Span,
        waiver: Option<Waiver>,
        body: Block,
    },
    Script(Script),
    Timelines(Vec<Timeline>),
    Global(Span, Box<Member>),
    Node(Node),
    /// Start states for other graphs, each as a `becomes`.
    With {
        span: Span,
        body: Block,
    },
    /// `keep to`.
    Bound {
        span: Span,
        condition: Expr,
        text: Option<Text>,
    },
    Storyboard {
        span: Span,
        description: Text,
        media: Vec<Name>,
    },
}

impl Member {
    /// Where it begins, unless it is an empty list.
    pub fn span(&self) -> Span {
        let first = match self {
            Member::States(states) => states.first().map(|(name, _)| name),
            Member::Choices(choices) => choices.first().map(|choice| &choice.name),
            Member::Counters { counters, .. } => counters.first().map(|counter| &counter.name),
            Member::Timelines(timelines) => timelines.first().map(|timeline| &timeline.name),
            Member::Node(node) => Some(&node.name),
            Member::Action(action) => return action.headers[0].span,
            Member::Description(Text { span, .. })
            | Member::Rule(Rule { span, .. })
            | Member::Script(Script { span, .. })
            | Member::Hook { span, .. }
            | Member::Global(span, _)
            | Member::With { span, .. }
            | Member::Bound { span, .. }
            | Member::Storyboard { span, .. } => return *span,
        };
        first.map_or(Span::default(), |name| name.span)
    }
}

#[derive(Debug)]
pub struct Node {
    pub name: Name,
    /// Whether it is marked as where its graph begins.
    pub is_start: bool,
    pub display: Option<Text>,
    pub members: Vec<Member>,
    pub(in crate::front::syntax) depth: u32,
}

/// `when`.
#[derive(Debug)]
pub struct Script {
    pub span: Span,
    pub condition: Expr,
    pub waiver: Option<Waiver>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Point {
    pub name: Name,
    pub condition: Expr,
    /// Such as `thought ghost, key;`.
    pub notes: Vec<(Name, Vec<Name>)>,
}

/// A line in `director { … }`.
#[derive(Debug)]
pub struct Setting {
    pub keyword: Name,
    pub name: Option<Name>,
    pub scale: Option<i64>,
    pub number: i64,
    pub formula: Option<Expr>,
}

/// What follows the headers of a director's action: `hints found_key`, `costs 2`.
#[derive(Debug)]
pub enum Remark {
    Aim(Name, Name),
    Cost(Name, i64),
}

/// `block`.
#[derive(Clone, Debug)]
pub struct Template {
    pub name: Name,
    pub parameters: Vec<Name>,
    /// With its braces.
    pub body: Span,
}

#[derive(Debug)]
pub struct Use {
    pub name: Name,
    pub arguments: Vec<Span>,
    pub waiver: Option<Waiver>,
    /// The text that it has been expanded to, with that of the uses in it.
    pub copy: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    Enter,
    Exit,
}

#[derive(Debug)]
pub struct Counter {
    pub name: Name,
    pub min: Expr,
    pub max: Expr,
    pub first: Option<Expr>,
    pub wraps: Option<Span>,
    pub waiver: Option<Waiver>,
}

#[derive(Debug)]
pub struct Timeline {
    pub name: Name,
    pub length: Expr,
    pub waiver: Option<Waiver>,
}

#[derive(Debug)]
pub struct Choice {
    pub name: Name,
    pub enumeration: Name,
    pub first: Option<Name>,
}

#[derive(Debug)]
pub struct Condition {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Set {
    pub name: Name,
    pub items: Vec<SetItem>,
    /// An `enum`, whose items are declared by being listed.
    pub is_enumeration: bool,
}

#[derive(Debug)]
pub struct SetItem {
    pub left_out: bool,
    pub name: Name,
}

#[derive(Debug)]
pub struct Action {
    pub headers: Vec<Header>,
    pub takes_time: bool,
    /// Empty for the player's.
    pub remarks: Vec<Remark>,
    pub waiver: Option<Waiver>,
    pub body: Block,
}

/// `before`. With no headers, it is for every command.
#[derive(Debug)]
pub struct Rule {
    pub span: Span,
    pub headers: Vec<Header>,
    pub exceptions: Vec<Header>,
    pub waiver: Option<Waiver>,
    pub body: Block,
}

/// `strands "reason"`.
#[derive(Debug)]
pub struct Waiver {
    pub word: Name,
    pub reason: Text,
}

#[derive(Debug)]
pub struct Header {
    pub span: Span,
    pub subject: Name,
    pub words: Vec<Word>,
}

#[derive(Debug)]
pub enum Word {
    Fixed(Name),
    Any(Span),
    Each { set: Name, parameter: Name },
}

#[derive(Debug)]
pub enum WordRule {
    Letters { keyword: Name, count: i64 },
    Synonyms { keyword: Name, words: Vec<Name> },
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
}

#[derive(Debug)]
pub enum Claim {
    Always(Expr),
    Never(Expr),
    Reachable(Expr),
    Whenever {
        given: Expr,
        reachable: Expr,
    },
    Eventually {
        given: Option<Expr>,
        word: Name,
        condition: Expr,
    },
    NeverStuck(Name),
    Repeatable {
        word: Name,
        command: Header,
    },
    Without {
        verdict: Name,
        word: Name,
        command: Header,
    },
    Limit {
        metric: Name,
        actors: Option<Header>,
        relation: Relation,
        value: i64,
        is_percent: bool,
        turns: Option<(i64, Name)>,
    },
}
