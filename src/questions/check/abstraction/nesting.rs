//! Does not look through a container that is inside another, where so many can nest that the ways are past counting.
//!
//! A test that this leaves unsettled may go either way, under a note that it is unsure. Whatever can be unpacked from the
//! outside in is then still sure to be got at.

use crate::base::threshold::Threshold;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::*;
use crate::questions::check::blame::either;

struct Skimper<'b> {
    task: &'b Task<'b>,
    /// For each holder, whether it can be inside one that can be inside it.
    nests: Vec<bool>,
    unsure: Stmt,
}

/// `task` must be folded.
pub fn skimped<'a>(task: Task<'a>, unsure: Stmt) -> Task<'a> {
    const MOST_EXACTLY: Threshold = Threshold { usual: 5, tiny: 1 };
    let eval = Evaluator::new(&task.domains);
    let can_nest = |room: VarId| {
        room > POSITION && eval.surroundings(&Facts::default(), &task.domains[room]).contains(room as Value)
    };
    let nests = Vec::from_iter((0..task.signature.holders).map(can_nest));
    if nests.iter().filter(|&&nests| nests).count() <= MOST_EXACTLY.get() {
        return task;
    }
    let skimper = Skimper { task: &task, nests, unsure };
    task.rewritten(|block| edited(&without_repeats(block), &|stmt| skimper.statement(stmt)))
}

/// A `move` makes sure again of what a `require` has just made sure of, which an unsure test would not know.
fn without_repeats(block: &[Stmt]) -> Block {
    let (mut known, mut kept): (Vec<&Cond>, Block) = Default::default();
    for stmt in block {
        match &stmt.kind {
            StmtKind::Guard(cond, _) if cond.conjuncts().iter().all(|part| known.contains(&part)) => continue,
            StmtKind::Guard(cond, _) => known.extend(cond.conjuncts()),
            StmtKind::Mark(_) | StmtKind::Assert(..) => {}
            _ => known.clear(),
        }
        let mut stmt = stmt.clone();
        stmt.blocks_mut().for_each(|inner| *inner = without_repeats(inner));
        kept.push(stmt);
    }
    kept
}

impl Skimper<'_> {
    fn statement(&self, stmt: Stmt) -> Block {
        match &stmt.kind {
            StmtKind::Guard(cond, failure) if self.is_deep(cond) => {
                let guard = |cond: Cond| vec![stmt.with(StmtKind::Guard(cond, failure.clone()))];
                let (deep, plain): (Vec<Cond>, Vec<Cond>) =
                    cond.conjuncts().iter().cloned().partition(|part| self.is_deep(part));
                [guard(Cond::all(plain)), self.branch(&stmt, &Cond::all(deep), Vec::new(), guard(Cond::Const(false)))]
                    .concat()
            }
            StmtKind::Assert(cond, text) if self.is_deep(cond) => {
                self.branch(&stmt, cond, Vec::new(), vec![stmt.with(StmtKind::Assert(Cond::Const(false), *text))])
            }
            StmtKind::If(arms, last) if arms.iter().any(|(cond, _)| self.is_deep(cond)) => arms
                .iter()
                .rev()
                .fold(last.clone(), |otherwise, (cond, then)| self.branch(&stmt, cond, then.clone(), otherwise)),
            _ => vec![stmt],
        }
    }

    fn is_deep(&self, cond: &Cond) -> bool {
        self.surely(cond) != *cond
    }

    fn branch(&self, stmt: &Stmt, cond: &Cond, then: Block, otherwise: Block) -> Block {
        if !self.is_deep(cond) {
            return vec![stmt.with(StmtKind::If(vec![(cond.clone(), then)], otherwise))];
        }
        let (mut arms, mut unsure) = (vec![(self.surely(cond), then.clone())], then);
        // To let through even what is sure to be refused keeps the states that can be reached a simple set.
        if !matches!(&otherwise[..], [Stmt { kind: StmtKind::Guard(Cond::Const(false), Failure::Refusal(_)), .. }]) {
            arms.push((self.surely(&cond.negated()), otherwise.clone()));
            unsure = vec![either(unsure, otherwise)];
        }
        // A branch with only a note in it would be probed on the side, and the note lost to the rule.
        let note = vec![self.unsure.clone(), Stmt::ghost(StmtKind::Guard(Cond::Const(true), Failure::Refusal(None)))];
        vec![stmt.with(StmtKind::If(arms, [note, unsure].concat()))]
    }

    /// A condition that implies `cond`, and looks through at most one container that nests.
    fn surely(&self, cond: &Cond) -> Cond {
        match cond {
            Cond::All(parts) => Cond::all(parts.iter().map(|part| self.surely(part))),
            Cond::Any(parts) => Cond::any(parts.iter().map(|part| self.surely(part))),
            Cond::Within { things, holds } => match things[0] {
                Expr::Const(inner) if self.can_be_nested(inner as VarId) => {
                    self.within(inner as VarId, &things[1], *holds, true)
                }
                _ => cond.clone(),
            },
            _ => cond.clone(),
        }
    }

    fn nesting(&self, thing: VarId) -> impl Iterator<Item = Value> {
        self.task.domains[thing].iter().filter(move |&room| self.nests[room as usize] && room != thing as Value)
    }

    fn can_be_nested(&self, thing: VarId) -> bool {
        self.nesting(thing).next().is_some()
    }

    fn within(&self, inner: VarId, outer: &Expr, holds: bool, may_look_on: bool) -> Cond {
        let signed = |cond: Cond| if holds { cond } else { cond.negated() };
        let case = |room: Value| {
            let (is_it, there) =
                (Cond::same_thing(Expr::Const(room), outer.clone()), Cond::Is(inner, Values::one(room)));
            let further = match self.nests[room as usize] {
                false => signed(Cond::within(Expr::Const(room), outer.clone())),
                true if !may_look_on || room == inner as Value => Cond::Const(false),
                true => self.within(room as VarId, outer, holds, false),
            };
            Cond::all([there, if holds { Cond::any([is_it, further]) } else { Cond::all([is_it.negated(), further]) }])
        };
        Cond::any(self.task.domains[inner].iter().map(case))
    }
}
