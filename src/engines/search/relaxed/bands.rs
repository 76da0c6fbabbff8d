//! What the heuristic need not tell apart: stretches of a number's values, and values that do not last.

use crate::base::threshold::Threshold;
use crate::engines::dataflow::{Evaluator, Facts, Post};
use crate::model::program::*;

/// The least and the greatest of some values.
pub type Band = (Value, Value);

/// For each variable, whether it is a number that time itself counts up or down.
pub fn clocks(task: &Task) -> Vec<bool> {
    let mut clocks = vec![false; task.domains.len()];
    walk_own(&task.after_turn, &task.routines, &mut |stmt| {
        if let StmtKind::Set(var, Expr::Sum(..)) = stmt.kind {
            clocks[var] = true;
        }
    });
    clocks
}

/// Every value stands alone, but for a long stretch of numbers that no test divides. Those of a clock are passed by
/// waiting and those of a stock by chores, so even short ones are run together.
pub fn bands(task: &Task, is_coarse: impl Fn(VarId) -> bool) -> Vec<Vec<Band>> {
    const LONG: Threshold<u64> = Threshold { usual: 256, tiny: 2 };
    const LONG_IF_COARSE: u64 = 3;
    const MOST_ALONE: Threshold = Threshold { usual: 4096, tiny: 2 };
    let mut firsts: Vec<Vec<Value>> = vec![Vec::new(); task.domains.len()];
    cut(&task.goal, &mut firsts);
    for body in task.bodies() {
        walk(body, &[], &mut |stmt| match &stmt.kind {
            StmtKind::Guard(cond, _) => cut(cond, &mut firsts),
            StmtKind::If(arms, _) => arms.iter().for_each(|(cond, _)| cut(cond, &mut firsts)),
            _ => {}
        });
    }
    let of_var = |(var, mut firsts): (VarId, Vec<Value>)| {
        let (mut bands, domain) = (Vec::new(), &task.domains[var]);
        if !task.signature.roles[var].is_number() {
            return domain.iter().map(|value| (value, value)).collect();
        }
        firsts.sort_unstable();
        for &(mut least, last) in domain.runs() {
            while least <= last {
                let next = firsts.get(firsts.partition_point(|&first| first <= least));
                let most = next.map_or(last, |next| last.min(next - 1));
                if most.abs_diff(least) < if is_coarse(var) { LONG_IF_COARSE } else { LONG.get() }
                    && bands.len() < MOST_ALONE.get()
                {
                    bands.extend((least..=most).map(|value| (value, value)));
                } else {
                    bands.push((least, most));
                }
                least = most + 1;
            }
        }
        bands
    };
    firsts.into_iter().enumerate().map(of_var).collect()
}

/// Notes each value at which a test begins to go the other way.
fn cut(cond: &Cond, firsts: &mut [Vec<Value>]) {
    match cond {
        Cond::Is(var, values) => firsts[*var].extend(values.runs().iter().flat_map(|run| [run.0, run.1 + 1])),
        Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| cut(part, firsts)),
        _ => {}
    }
}

/// For each variable, whether a thread always puts it back, so that it only passes word from a command to a thread.
pub fn fleeting(task: &Task) -> Vec<bool> {
    let mut fleeting: Vec<bool> = task.signature.roles.iter().map(|role| role.is_temporary()).collect();
    for stage in task.after_turn.chunks(1) {
        let playing = Facts::default().with(task.signature.ending, Values::one(PLAYING));
        let after = Post::new(Evaluator::new(&task.domains)).of(task, stage, playing).unwrap_or_default();
        for (var, values) in after.iter().filter(|(var, _)| *var != task.signature.ending) {
            fleeting[*var] |= values.only().is_some();
        }
    }
    fleeting
}
