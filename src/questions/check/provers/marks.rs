//! Which parts of the source are run, from a state space that keeps the marks still in question.

use super::prelude::*;
use crate::engines::symbolic::{Event, Reductions, Rules};
use crate::questions::check::coverage::assigning_marks;
use crate::questions::check::lints;
use hashbrown::HashSet;

pub struct Marks;

impl<'a> Prover<'a> for Marks {
    fn decides(&self, _: &Checker, obligation: Obligation) -> bool {
        matches!(obligation, Obligation::Never(Sight::Reached(_) | Sight::Kept(_) | Sight::Mark(_)))
    }

    fn attempt(
        &mut self,
        checker: &Checker<'a>,
        ledger: &mut Ledger,
        steps: u64,
        budget: &Budget<'a>,
    ) -> Result<(), Stop> {
        if ledger.has_read_the_marks || ledger.has_toured && lints::absences(checker, ledger, None).open.is_empty() {
            return Ok(());
        }
        let is_wanted = |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Mark(_)) || is_open(stmt, ledger);
        let (task, budget) =
            (checker.task(Watch::Parts).rewritten(|block| filtered(block, &is_wanted)), budget.share(steps));
        let mut space = StateSpace::of(checker.sliced(&task, &budget)?, checker.reductions(), budget.clone())?;
        // Shorthands are left out only if the tour has seen all that their steps seem to get to.
        let doubts = space.happening(|event| *event == Event::Doubt, space.reachable)?;
        let is_seen = |event: &Event| !matches!(event, Event::Reached(part, _) if !ledger.is_refuted(Obligation::Never(Sight::Kept(*part))));
        let is_settled = |&rule: &usize| match &space.explorer.label(rule).events[..] {
            [] | [Event::Doubt] => false,
            events => events.iter().all(is_seen),
        };
        if !doubts.iter().all(is_settled) {
            drop(space.explorer);
            space = StateSpace::of(space.task, Reductions { shorthands: false, ..checker.reductions() }, budget)?;
        }
        let unsure = read_off(checker, &mut space, ledger)?;
        ledger.prove_the_rest(
            |own| matches!(own, Obligation::Never(sight) if self.decides(checker, own) && !unsure.contains(&sight)),
        );
        ledger.has_read_the_marks = true;
        Ok(())
    }
}

/// Whether a statement is a mark that is still in question.
pub fn is_open(stmt: &Stmt, ledger: &Ledger) -> bool {
    let StmtKind::Mark(part) = stmt.kind else { return false };
    [Sight::Kept(part), Sight::Reached(part), Sight::Mark(stmt.id)]
        .iter()
        .any(|&sight| ledger.is_open(Obligation::Never(sight)))
}

/// Notes the marks that an exact state space shows, and settles which actions are accepted and which can fault.
/// Gives the sights that it cannot tell of, since a mark that is probed on the side may be in a turn that is undone.
pub fn read_off(checker: &Checker, space: &mut StateSpace, ledger: &mut Ledger) -> Result<HashSet<Sight>, Stop> {
    let (explorer, mut seen) = (&mut space.explorer, Vec::new());
    let applying = explorer.crossing(&explorer.rules_where(|_| true), space.reachable, space.reachable)?;
    let of_play: Vec<usize> = applying.iter().copied().filter(|&rule| !explorer.label(rule).is_probe).collect();
    let keeping: HashSet<usize> = explorer.crossing(&of_play, space.reachable, space.live)?.into_iter().collect();
    let mut unnumbered = HashSet::new();
    for rule in applying {
        let (label, is_kept) = (explorer.label(rule), keeping.contains(&rule));
        seen.extend(label.action.filter(|_| is_kept).map(Sight::Accepted));
        for event in &label.events {
            match *event {
                Event::Reached(part, Some(mark)) if is_kept => {
                    seen.extend([Sight::Reached(part), Sight::Kept(part), Sight::Mark(mark)])
                }
                Event::Reached(part, Some(_)) => seen.push(Sight::Reached(part)),
                Event::Reached(part, None) => _ = unnumbered.insert(part),
                _ => {}
            }
        }
    }
    seen.extend(unnumbered.iter().copied().map(Sight::Reached));
    let mut unsure = HashSet::new();
    if !unnumbered.is_empty() {
        let undoable = before_a_guard(&space.task);
        let marks = assigning_marks(checker.model).into_iter().filter(|(part, _)| unnumbered.contains(part));
        let marks = marks.map(|(part, mark)| (part, Sight::Mark(mark)));
        for (part, sight) in unnumbered.iter().map(|&part| (part, Sight::Kept(part))).chain(marks) {
            if undoable.contains(&part) { _ = unsure.insert(sight) } else { seen.push(sight) }
        }
    }
    seen.extend(faulting(space)?.into_iter().map(Sight::Faults));
    for sight in seen {
        if ledger.is_open(Obligation::Never(sight)) {
            ledger.see(sight);
        }
    }
    ledger.prove_the_rest(|own| matches!(own, Obligation::Never(Sight::Accepted(_) | Sight::Faults(_))));
    if space.task.domains[POSITION].only().is_none() {
        ledger.positions = Some(space.explorer.values_in(space.idle).swap_remove(POSITION));
    }
    Ok(unsure)
}

/// The parts whose turn a guard may yet undo.
fn before_a_guard(task: &Task) -> HashSet<PartId> {
    let has_a_guard = |body: &[Stmt]| {
        let mut has_a_guard = false;
        walk(body, &task.routines, &mut |stmt| has_a_guard |= matches!(stmt.kind, StmtKind::Guard(..)));
        has_a_guard
    };
    let mut scripts = task.signature.scripts.iter().map(|script| &task.routines[script.routine]);
    let (any_may_be, mut parts) =
        (has_a_guard(&task.after_turn) || scripts.any(|body| has_a_guard(body)), HashSet::new());
    for body in task.moves.iter().map(|own| &own.body).chain([&task.start, &task.after_turn]) {
        let mut passed = Vec::new();
        walk(body, &task.routines, &mut |stmt| match stmt.kind {
            StmtKind::Mark(part) => passed.push(part),
            StmtKind::Guard(..) => parts.extend(passed.drain(..)),
            _ => {}
        });
        parts.extend(passed.into_iter().filter(|_| any_may_be));
    }
    parts
}

fn faulting(space: &mut StateSpace) -> Result<Vec<ActionId>, Stop> {
    let faults = space.happening(|event| matches!(event, Event::Fault(_)), space.reachable)?;
    let (mut first, later): (Vec<usize>, Vec<usize>) =
        faults.into_iter().partition(|&rule| space.explorer.label(rule).action.is_some());
    let about_to = space.explorer.step(Rules::Listed(&later), space.reachable)?;
    let doomed = space.on_the_way_to(about_to)?;
    first.extend(space.explorer.crossing(&space.commands(), space.idle, doomed)?);
    Ok(first.into_iter().filter_map(|rule| space.explorer.label(rule).action).collect())
}
