//! Rewrites `stop` into plain branches, so that no analysis has to know of an early exit.
//!
//! What follows a statement that may stop moves inside it, if just one way through it goes on. Otherwise stopping
//! sets a temporary, and what follows asks for that to be clear.

use super::body::{Implicit, Lowerer};
use crate::base::source::Span;
use crate::model::*;
use std::collections::VecDeque;

/// Stands for `stop` until its body is whole.
pub const STOP: StmtKind = StmtKind::Call(RoutineId::MAX);
/// Statements are not moved deeper than this, so a long run of stops cannot overflow the stack.
const DEEPEST: usize = 48;

/// The temporary. It holds `you` between a `stop` and its effect.
pub fn temporary(span: Span) -> Var {
    let (clear, set) = (OFFSCREEN as Value, YOU as Value);
    Var { name: "(stopped)".into(), kind: VarKind::Temporary, min: clear, max: set, initial: clear, span }
}

impl Lowerer<'_> {
    pub fn without_stops(&mut self, body: Block) -> Block {
        if may_stop(&body) { filtered(&self.stopping_last(body), &|stmt| !is_stop(stmt)) } else { body }
    }

    /// The same block, with nothing left to skip after any `stop` in it.
    fn stopping_last(&mut self, block: Block) -> Block {
        let (mut parts, mut rest, mut rest_depth) = (VecDeque::new(), VecDeque::new(), 0);
        for mut stmt in block.into_iter().rev() {
            if may_stop(std::slice::from_ref(&stmt)) {
                stmt.blocks_mut().for_each(|inner| *inner = self.stopping_last(std::mem::take(inner)));
                let fits = depth(&stmt) + std::mem::take(&mut rest_depth) <= DEEPEST;
                let mut following = Vec::from(std::mem::take(&mut rest));
                if assigns(&following) {
                    following.insert(0, self.stmt(self.origins[stmt.site], StmtKind::Mark(PAST_A_STOP)));
                }
                match &mut open_ends(&mut stmt)[..] {
                    [] => parts.clear(),
                    [end] if fits => end.extend(following),
                    _ if following.is_empty() => {}
                    _ => parts.push_front(following),
                }
            }
            rest_depth = rest_depth.max(depth(&stmt));
            rest.push_front(stmt);
        }
        if parts.is_empty() { rest.into() } else { self.in_turn(rest.into(), parts) }
    }

    /// Runs each of the later parts unless an earlier one has stopped.
    fn in_turn(&mut self, mut out: Block, later: VecDeque<Block>) -> Block {
        let span = self.origins[out[0].site];
        let flag = self.implicit_var(Implicit::Stopped, span);
        let holds = |thing: ThingId| Cond::Is(flag, Values::one(thing as Value));
        for part in later {
            out.push(self.stmt(span, StmtKind::If(vec![(holds(OFFSCREEN), part)], Vec::new())));
        }
        raise_instead(&mut out, flag);
        let stop = vec![self.stmt(span, StmtKind::Set(flag, Expr::thing(OFFSCREEN))), self.stmt(span, STOP)];
        out.push(self.stmt(span, StmtKind::If(vec![(holds(YOU), stop)], Vec::new())));
        out
    }
}

pub fn is_stop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Call(RoutineId::MAX))
}

fn may_stop(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| is_stop(stmt) || stmt.blocks().any(|inner| may_stop(inner)))
}

fn depth(stmt: &Stmt) -> usize {
    1 + stmt.blocks().flatten().map(depth).max().unwrap_or(0)
}

/// The blocks in a statement whose ends play can go on from.
fn open_ends(stmt: &mut Stmt) -> Vec<&mut Block> {
    let mut ends = Vec::new();
    for block in stmt.blocks_mut() {
        match block.len().checked_sub(1).filter(|&last| may_stop(&block[last..])) {
            Some(last) => ends.extend(open_ends(&mut block[last])),
            None => ends.push(block),
        }
    }
    ends
}

fn raise_instead(block: &mut Block, flag: VarId) {
    for stmt in block {
        if is_stop(stmt) {
            stmt.kind = StmtKind::Set(flag, Expr::thing(YOU));
        }
        stmt.blocks_mut().for_each(|inner| raise_instead(inner, flag));
    }
}
