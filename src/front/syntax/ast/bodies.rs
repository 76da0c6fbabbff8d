//! Statements, expressions and texts.

use super::*;
use std::collections::VecDeque;

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub(in crate::front::syntax) depth: u32,
}

#[derive(Debug)]
pub enum StmtKind {
    Say(Text),
    Flag {
        field: Field,
        value: bool,
        strict: bool,
    },
    Move {
        thing: Expr,
        from: Option<Expr>,
        to: Expr,
    },
    /// `x.n++` and `x.n--` are an `Add` or a `Subtract` of 1.
    Assign {
        field: Field,
        how: Assign,
        value: Expr,
    },
    /// A whole `else if` chain, flat.
    If {
        arms: VecDeque<(Expr, Block)>,
        otherwise: Block,
    },
    For {
        set: Name,
        parameter: Name,
        body: Block,
    },
    Pick {
        set: Name,
        parameter: Name,
        /// `where`.
        filter: Option<Expr>,
        body: Block,
        otherwise: Block,
    },
    Describe {
        thing: Expr,
        otherwise: Option<Text>,
    },
    Once {
        then: Block,
        otherwise: Block,
    },
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    Require {
        condition: Expr,
        text: Option<Text>,
    },
    Chance {
        percent: Expr,
        then: Block,
        otherwise: Block,
    },
    Assert {
        condition: Expr,
        text: Option<Text>,
    },
    Stop,
    Becomes {
        graph: Name,
        node: Name,
    },
    Control {
        how: Control,
        timeline: Field,
    },
    /// Stands for a statement that is nested too deeply.
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assign {
    Set,
    Add,
    Subtract,
    /// These two stop at the bounds.
    Raise,
    Lower,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Start,
    Pause,
    Resume,
    Stop,
}

#[derive(Debug)]
pub struct Field {
    pub owner: Box<Expr>,
    pub name: Name,
}

impl Field {
    pub fn span(&self) -> Span {
        self.owner.span.to(self.name.span)
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    pub(in crate::front::syntax) depth: u32,
}

impl Expr {
    /// The number of parts in a place such as `location(location(x))`.
    pub fn size(&self) -> usize {
        self.depth as usize
    }

    /// Visits each name in it that stands for a value.
    pub fn each_name(&self, visit: &mut impl FnMut(&Name)) {
        if let ExprKind::Name(name) | ExprKind::Call { name, .. } = &self.kind {
            visit(name);
        }
        self.kind.operands().into_iter().for_each(|operand| operand.each_name(visit));
    }
}

#[derive(Debug)]
pub enum ExprKind {
    Bool(bool),
    Number(i64),
    Name(Name),
    Here,
    Location(Box<Expr>),
    Field(Field),
    Count {
        set: Name,
        place: Box<Expr>,
    },
    /// `any` or `all`.
    Each {
        is_all: bool,
        set: Name,
        parameter: Name,
        condition: Box<Expr>,
    },
    /// A named condition that has parameters.
    Call {
        name: Name,
        arguments: Vec<Expr>,
    },
    /// Each term, and whether it is subtracted.
    Sum(Vec<(bool, Expr)>),
    Product(Box<Expr>, Vec<(Scaling, Expr)>),
    In {
        member: Box<Expr>,
        set: Name,
    },
    Compare(Box<Expr>, Relation, Box<Expr>),
    /// `is`, or `is not`: of a graph, a timeline or a choice.
    Is {
        subject: Box<Expr>,
        holds: bool,
        state: Name,
    },
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    /// Stands for an expression that is nested too deeply.
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
    Within,
    LeadsTo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaling {
    Times,
    Over,
    Remainder,
}

/// A string, split at its fill-ins.
#[derive(Debug)]
pub struct Text {
    pub parts: Vec<TextPart>,
    pub span: Span,
}

#[derive(Debug)]
pub enum TextPart {
    Plain(String),
    /// `{*}`.
    AnyWords,
    /// `{lamp}`, `{here}` or `{you.coins / 2}`.
    Fill(Expr),
    /// `{the lamp}` or `{The lamp}`.
    Definite {
        thing: Expr,
        is_capital: bool,
    },
    /// `{if lamp.lit: …|…}`.
    If(Expr, [Vec<TextPart>; 2]),
    /// `{cycle: …|…|…}`, and where it begins.
    Cycle(Span, Vec<Vec<TextPart>>),
}

impl ExprKind {
    /// The expressions directly inside it.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            ExprKind::Location(inner)
            | ExprKind::Not(inner)
            | ExprKind::Field(Field { owner: inner, .. })
            | ExprKind::Count { place: inner, .. }
            | ExprKind::In { member: inner, .. }
            | ExprKind::Is { subject: inner, .. }
            | ExprKind::Each { condition: inner, .. } => vec![inner],
            ExprKind::Compare(left, _, right) => vec![left, right],
            ExprKind::Sum(terms) => terms.iter().map(|(_, term)| term).collect(),
            ExprKind::Product(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            ExprKind::All(parts) | ExprKind::Any(parts) | ExprKind::Call { arguments: parts, .. } => {
                parts.iter().collect()
            }
            ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Here | ExprKind::TooDeep => {
                Vec::new()
            }
        }
    }
}
