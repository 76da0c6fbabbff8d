//! Rewrites a task with what [`Reach`] has proved: narrow domains, and no test whose answer is known.
//! Every turn that can be played goes as before, so this is sound for any question.

use super::facts::{Evaluator, Facts, Outcomes};
use super::post::TestId;
use super::reach::Reach;
use crate::model::program::*;

pub fn fold<'m>(task: &Task<'m>, reach: &Reach) -> Task<'m> {
    let folder = Folder { reach, eval: Evaluator::new(&reach.domains) };
    let mut folded = task.rewritten(|block| folder.block(block));
    folded.after_turn = task.after_turn.iter().filter_map(|stage| folder.stage(stage)).collect();
    folded.goal = simplified(&task.goal, folder.eval, &Facts::default());
    folded.probes = task.probes.iter().map(|probe| simplified(probe, folder.eval, &Facts::default())).collect();
    folded.domains = reach.domains.clone();
    folded.moves.retain_mut(|candidate| {
        candidate.scope = candidate.scope.intersection(&reach.domains[POSITION]);
        !candidate.scope.is_empty()
    });
    folded
}

struct Folder<'a> {
    reach: &'a Reach,
    eval: Evaluator<'a>,
}

impl Folder<'_> {
    /// A stage stays one statement, since the queue and the temporaries are clear only between stages.
    fn stage(&self, stage: &Stmt) -> Option<Stmt> {
        let mut body = self.block(std::slice::from_ref(stage));
        if body.len() > 1 {
            Some(stage.with(StmtKind::If(vec![(Cond::Const(true), body)], Vec::new())))
        } else {
            body.pop()
        }
    }

    fn block(&self, block: &[Stmt]) -> Block {
        let mut out = Vec::new();
        for stmt in block {
            let kind = match &stmt.kind {
                StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Call(_) | StmtKind::Settle(_) => stmt.kind.clone(),
                StmtKind::Set(var, value) => StmtKind::Set(*var, simplified_expr(value, self.eval, &Facts::default())),
                StmtKind::Guard(cond, failure) => match self.test((stmt.id, 0), cond) {
                    Cond::Const(true) => continue,
                    Cond::Const(false) => {
                        out.push(stmt.with(StmtKind::Guard(Cond::Const(false), failure.clone())));
                        break;
                    }
                    cond => StmtKind::Guard(cond, failure.clone()),
                },
                StmtKind::Assert(cond, text) => match self.test((stmt.id, 0), cond) {
                    Cond::Const(true) => continue,
                    cond => StmtKind::Assert(cond, *text),
                },
                StmtKind::If(written, otherwise) => {
                    let (mut arms, mut last) = (Vec::new(), otherwise);
                    for (arm, (cond, body)) in written.iter().enumerate() {
                        match self.test((stmt.id, arm), cond) {
                            Cond::Const(false) => {}
                            Cond::Const(true) => {
                                last = body;
                                break;
                            }
                            cond => arms.push((cond, self.block(body))),
                        }
                    }
                    out.extend(conditional(stmt, arms, self.block(last)));
                    continue;
                }
                StmtKind::Chance { odds, then, otherwise } => {
                    StmtKind::Chance { odds: *odds, then: self.block(then), otherwise: self.block(otherwise) }
                }
            };
            out.push(stmt.with(kind));
        }
        out
    }

    fn test(&self, site: TestId, cond: &Cond) -> Cond {
        match self.reach.tests.get(&site).copied().map_or(Some(false), Outcomes::certain) {
            Some(holds) => Cond::Const(holds),
            None => simplified(cond, self.eval, &Facts::default()),
        }
    }
}

/// A condition that is the same as `cond` wherever `facts` hold.
pub fn simplified(cond: &Cond, eval: Evaluator, facts: &Facts) -> Cond {
    let expr = |expr: &Expr| simplified_expr(expr, eval, facts);
    let signed = |cond: Cond, holds: bool| if holds { cond } else { cond.negated() };
    let simple = match cond {
        Cond::All(parts) => return Cond::all(parts.iter().map(|part| simplified(part, eval, facts))),
        Cond::Any(parts) => return Cond::any(parts.iter().map(|part| simplified(part, eval, facts))),
        Cond::Const(_) | Cond::Is(..) => cond.clone(),
        Cond::Among(sum, values) => Cond::among(expr(sum), values.clone()),
        Cond::Same { things, holds } => signed(Cond::same_thing(expr(&things[0]), expr(&things[1])), *holds),
        Cond::Within { things, holds } => {
            let [inner, outer] = things.each_ref().map(expr);
            let parent = simplified_expr(&Expr::location_of(inner.clone()), eval, facts);
            let further_out = eval.surroundings(facts, &eval.values(facts, &parent));
            match further_out.overlaps(&eval.values(facts, &outer)) {
                true => signed(Cond::within(inner, outer), *holds),
                false => signed(Cond::same_thing(parent, outer), *holds),
            }
        }
    };
    eval.test(facts, &simple).certain().map_or(simple, Cond::Const)
}

pub fn simplified_expr(expr: &Expr, eval: Evaluator, facts: &Facts) -> Expr {
    let simple = match expr {
        Expr::Const(_) | Expr::Var(_) => expr.clone(),
        Expr::LocationOf(thing) => Expr::location_of(simplified_expr(thing, eval, facts)),
        Expr::Truth(cond) => return Expr::truth(simplified(cond, eval, facts)),
        Expr::Sum(constant, terms) => {
            let terms = terms.iter().map(|(sign, term)| (*sign, simplified_expr(term, eval, facts)));
            return Expr::sum(terms.chain([(1, Expr::Const(*constant))]));
        }
    };
    eval.values(facts, &simple).only().map_or(simple, Expr::Const)
}
