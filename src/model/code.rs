//! Statements.

use super::{Cond, Expr, Read, RoutineId, ThingId, VarId};
use crate::source::Span;
use std::sync::Arc;

pub type Block = Vec<Stmt>;
/// Tells apart the statements of a model, of which many may share a span. Passes keep it when they copy one.
pub type StmtId = u32;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: StmtId,
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Say(Text),
    Set(VarId, Expr),
    /// Undoes the turn unless the condition holds.
    Guard(Cond, Failure),
    /// Has no effect on play.
    Assert(Cond, Option<Text>),
    /// Runs the first arm whose condition holds, or else the last block.
    If(Vec<(Cond, Block)>, Block),
    Chance {
        percent: u8,
        then: Block,
        otherwise: Block,
    },
    Call(RoutineId),
}

#[derive(Clone, Debug)]
pub enum Failure {
    Refusal(Option<Text>),
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A strict `+` or `-` found the variable already at its value.
    Already(VarId),
    NotThere(ThingId),
    InsideItself(ThingId),
    OutOfBounds(VarId),
    BothEndings,
}

pub type Text = Arc<[TextPart]>;

#[derive(Debug)]
pub enum TextPart {
    Plain(String),
    Counter(VarId),
}

impl Stmt {
    /// The same statement with other contents.
    pub fn with(&self, kind: StmtKind) -> Stmt {
        Stmt { id: self.id, span: self.span, kind }
    }

    /// The blocks directly inside it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (arms, last): (&[(Cond, Block)], _) = match &self.kind {
            StmtKind::If(arms, otherwise) => (arms, [Some(otherwise), None]),
            StmtKind::Chance { then, otherwise, .. } => (&[], [Some(then), Some(otherwise)]),
            _ => (&[], [None, None]),
        };
        arms.iter().map(|(_, block)| block).chain(last.into_iter().flatten())
    }

    /// What decides its effect, not counting the statements inside it.
    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        match &self.kind {
            StmtKind::Set(_, value) => value.each_read(visit),
            StmtKind::Guard(cond, _) | StmtKind::Assert(cond, _) => cond.each_read(visit),
            StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| cond.each_read(visit)),
            StmtKind::Say(_) | StmtKind::Chance { .. } | StmtKind::Call(_) => {}
        }
    }
}

/// Visits every statement of a block, at any depth. It follows calls into `routines`, so pass none to stay put.
pub fn walk<'a>(block: &'a [Stmt], routines: &'a [Block], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt.kind {
            StmtKind::Call(routine) => routines.get(routine).into_iter().for_each(|body| walk(body, routines, visit)),
            _ => stmt.blocks().for_each(|inner| walk(inner, routines, visit)),
        }
    }
}
