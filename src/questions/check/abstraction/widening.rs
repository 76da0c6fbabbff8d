//! Which counters are known only by their band: the run of values that no test tells apart.

use crate::base::threshold::Threshold;
use crate::model::*;
use crate::questions::check::Checker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Widening {
    /// The clocks, and the counters that can be earned over and over.
    Renewables,
    Clocks,
    Nothing,
}

impl Widening {
    /// Each proves more than the one before, and is harder.
    pub const ALL: [Widening; 3] = [Widening::Renewables, Widening::Clocks, Widening::Nothing];

    pub fn vars(self, checker: &Checker, task: &Task) -> Vec<VarId> {
        const FEW_VALUES: Threshold<u64> = Threshold { usual: 16, tiny: 3 };
        let mut is_widened = Vec::from_iter(
            (0..task.domains.len()).map(|var| self != Widening::Nothing && checker.suspects.is_a_clock(var)),
        );
        let bodies = task.moves.iter().map(|own| &own.body[..]).chain(task.after_turn.chunks(1));
        for body in bodies.filter(|_| self == Widening::Renewables) {
            earnings(task, body)
                .into_iter()
                .for_each(|var| is_widened[var] |= task.domains[var].len() > FEW_VALUES.get());
        }
        (0..is_widened.len()).filter(|&var| is_widened[var] && task.domains[var].len() > 2).collect()
    }

    /// Whether it forgets less of a task than the one before it in [`Widening::ALL`].
    pub fn is_news(self, checker: &Checker, task: &Task) -> bool {
        let coarser = Widening::ALL.into_iter().take_while(|&own| own != self).last();
        coarser.is_none_or(|coarser| coarser.vars(checker, task) != self.vars(checker, task))
    }

    /// Whether there is much to gain by it: a counter of hundreds of values can be earned over and over.
    pub fn is_called_for(checker: &Checker, task: &Task) -> bool {
        const MANY_VALUES: u64 = 256;
        Widening::Renewables.vars(checker, task).into_iter().any(|var| task.domains[var].len() > MANY_VALUES)
    }
}

/// The counters that a body adds to, unless it looks like a deed that is done once: it moves a thing or a plot along.
fn earnings(task: &Task, body: &[Stmt]) -> Vec<VarId> {
    let (mut earned, mut is_once) = (Vec::new(), false);
    walk_own(body, &task.routines, &mut |stmt| {
        let StmtKind::Set(var, value) = &stmt.kind else { return };
        match (task.signature.roles[*var], value) {
            (Role::Resource, Expr::Sum(by, terms)) if *by > 0 || terms.iter().filter(|term| term.0 > 0).count() > 1 => {
                earned.push(*var)
            }
            (Role::Flag, Expr::Const(1)) | (Role::Selector, _) => is_once = true,
            (Role::Place, _) => is_once |= *var != POSITION,
            _ => {}
        }
    });
    if is_once { Vec::new() } else { earned }
}
