//! Statements.

use super::{Cond, Expr, PartId, Read, RoutineId, Sign, Values, VarId};

use std::sync::Arc;

pub type Block = Vec<Stmt>;
/// Tells apart the statements of a program, of which many may share a site. Passes keep it when they copy one.
pub type StmtId = u32;

/// A statement as it was written, however often it is expanded. Only the front end knows where that is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

/// A text of the front end's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextId(pub u32);

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: StmtId,
    pub site: Site,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Say(TextId),
    /// Has no effect. Play that gets here has reached that part of the source.
    Mark(PartId),
    Set(VarId, Expr),
    /// Undoes the turn unless the condition holds.
    Guard(Cond, Failure),
    /// Has no effect on play.
    Assert(Cond, Option<TextId>),
    /// Runs the first arm whose condition holds, or else the last block.
    If(Vec<(Cond, Block)>, Block),
    Chance {
        odds: Odds,
        then: Block,
        otherwise: Block,
    },
    Call(RoutineId),
    /// Runs the script at the front of the queue until none is left. It lists the flag and the routine of each script
    /// that may come up. Nothing follows it in `start`, an action or a stage but the clearing of temporaries.
    Settle(Scripts),
}

pub type Scripts = Arc<[(VarId, RoutineId)]>;

/// How often a chance takes its first branch: neither never nor always.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Odds {
    pub times: u32,
    pub out_of: u32,
}

impl Odds {
    pub fn of(self, lucky: bool) -> f64 {
        f64::from(if lucky { self.times } else { self.out_of - self.times }) / f64::from(self.out_of)
    }

    /// The likelier way; the first if they are even.
    pub fn likelier(self) -> bool {
        2 * self.times >= self.out_of
    }
}

#[derive(Clone, Debug)]
pub enum Failure {
    Refusal(Option<TextId>),
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A strict `+` or `-` found the variable already at its value.
    Already(VarId),
    NotThere(VarId),
    InsideItself(VarId),
    OutOfBounds(VarId),
    /// A member is set of a place that has none of that name.
    NoMember,
    BothEndings,
    /// A named ending, when the story has another.
    SecondEnding,
    /// Scripts have gone round in a circle too often.
    Runaway,
}

impl Stmt {
    /// A statement that an analysis adds, and that was written nowhere.
    pub fn ghost(kind: StmtKind) -> Stmt {
        Stmt { id: 0, site: Site::default(), kind }
    }

    /// The same statement with other contents.
    pub fn with(&self, kind: StmtKind) -> Stmt {
        Stmt { id: self.id, site: self.site, kind }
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

    pub fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let (arms, last): (&mut [(Cond, Block)], _) = match &mut self.kind {
            StmtKind::If(arms, otherwise) => (arms, [Some(otherwise), None]),
            StmtKind::Chance { then, otherwise, .. } => (&mut [], [Some(then), Some(otherwise)]),
            _ => (&mut [], [None, None]),
        };
        arms.iter_mut().map(|(_, block)| block).chain(last.into_iter().flatten())
    }

    /// Visits the terms of each sum in it, not counting the statements inside it.
    pub fn each_sum(&self, visit: &mut impl FnMut(&[(Sign, Expr)])) {
        match &self.kind {
            StmtKind::Set(_, value) => value.each_sum(visit),
            StmtKind::Guard(cond, _) | StmtKind::Assert(cond, _) => cond.each_sum(visit),
            StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| cond.each_sum(visit)),
            _ => {}
        }
    }

    /// What decides its effect, not counting the statements inside it.
    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        match &self.kind {
            StmtKind::Set(_, value) => value.each_read(visit),
            StmtKind::Guard(cond, _) | StmtKind::Assert(cond, _) => cond.each_read(visit),
            StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| cond.each_read(visit)),
            StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Chance { .. } | StmtKind::Call(_) => {}
            StmtKind::Settle(scripts) => scripts.iter().for_each(|&(flag, _)| visit(Read::Var(flag))),
        }
    }

    /// Whether it can do nothing but print.
    pub fn only_speaks(&self) -> bool {
        matches!(self.kind, StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::If(..) | StmtKind::Chance { .. })
            && self.blocks().flatten().all(Stmt::only_speaks)
    }

    /// The routines that it may run.
    pub fn callees(&self) -> impl Iterator<Item = RoutineId> {
        let (called, scripts): (_, &[_]) = match &self.kind {
            StmtKind::Call(routine) => (Some(*routine), &[]),
            StmtKind::Settle(scripts) => (None, scripts),
            _ => (None, &[]),
        };
        called.into_iter().chain(scripts.iter().map(|&(_, routine)| routine))
    }
}

/// An `if` without the tests that choose between doing nothing and doing nothing.
pub fn conditional(stmt: &Stmt, mut arms: Vec<(Cond, Block)>, otherwise: Block) -> Block {
    while arms.pop_if(|(_, body)| body.is_empty() && otherwise.is_empty()).is_some() {}
    if arms.is_empty() { otherwise } else { vec![stmt.with(StmtKind::If(arms, otherwise))] }
}

/// A copy of a block without the statements that `keep` turns down, at any depth.
pub fn filtered(block: &[Stmt], keep: &impl Fn(&Stmt) -> bool) -> Block {
    let mut out = Vec::new();
    for stmt in block.iter().filter(|stmt| keep(stmt)) {
        match &stmt.kind {
            StmtKind::If(arms, otherwise) => {
                let arms = arms.iter().map(|(cond, body)| (cond.clone(), filtered(body, keep))).collect();
                out.extend(conditional(stmt, arms, filtered(otherwise, keep)));
            }
            StmtKind::Chance { odds, then, otherwise } => {
                out.push(stmt.with(StmtKind::Chance {
                    odds: *odds,
                    then: filtered(then, keep),
                    otherwise: filtered(otherwise, keep),
                }));
            }
            _ => out.push(stmt.clone()),
        }
    }
    out
}

/// A copy of a block with each statement, innermost first, replaced by what `edit` makes of it.
pub fn edited(block: &[Stmt], edit: &impl Fn(Stmt) -> Block) -> Block {
    fn in_place(block: Block, edit: &impl Fn(Stmt) -> Block) -> Block {
        let each = |mut stmt: Stmt| {
            stmt.blocks_mut().for_each(|inner| *inner = in_place(std::mem::take(inner), edit));
            edit(stmt)
        };
        block.into_iter().flat_map(each).collect()
    }
    in_place(block.to_vec(), edit)
}

/// Visits every statement of a block, at any depth. It follows calls and scripts into `routines`, so pass none to stay put.
pub fn walk<'a>(block: &'a [Stmt], routines: &'a [Block], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt.kind {
            StmtKind::Call(_) | StmtKind::Settle(_) => {
                stmt.callees().filter_map(|routine| routines.get(routine)).for_each(|body| walk(body, routines, visit))
            }
            _ => stmt.blocks().for_each(|inner| walk(inner, routines, visit)),
        }
    }
}

/// The same, but it leaves out the scripts.
pub fn walk_own<'a>(block: &'a [Stmt], routines: &'a [Block], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt.kind {
            StmtKind::Call(routine) => walk_own(&routines[routine], routines, visit),
            _ => stmt.blocks().for_each(|inner| walk_own(inner, routines, visit)),
        }
    }
}

/// That a script is in the queue. An engine may keep its place there in the flag.
pub fn is_waiting(flag: VarId) -> Cond {
    Cond::Is(flag, Values::at_least(1))
}

/// Whether a block has an assignment of its own, and not only in what it calls.
pub fn assigns(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Set(..)) || stmt.blocks().any(|inner| assigns(inner)))
}
