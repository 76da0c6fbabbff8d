//! Lets the background run only when the player waits.
//!
//! A tide that cycles or a cat that wanders makes every walk change something, which stops rooms from merging. But if
//! the background minds its own business, always comes round again, and the player can wait anywhere, then any turn
//! can be made with the background as the player likes it. Sound for the same questions as `merge`.

use crate::base::budget::{Budget, Stop};
use crate::base::threshold::Threshold;
use crate::engines::dataflow::Waits;
use crate::engines::search::{Packed, Space, Turns};
use crate::model::program::*;
use indexmap::IndexSet;
use petgraph::graphmap::DiGraphMap;

/// The most states that are listed to show that a background comes round.
const BACKGROUND_STATES: usize = 20_000;

/// The task with its timers and threads moved into the ways to wait, if that is sound.
pub fn decoupled<'m>(task: &Task<'m>, budget: &Budget) -> Result<Option<Task<'m>>, Stop> {
    const MOST_STATES: Threshold = Threshold { usual: BACKGROUND_STATES, tiny: 4 };
    if !comes_round(task, MOST_STATES.get(), budget)? {
        return Ok(None);
    }
    let (waits, mut task) = (Waits::of(task, |_| true), task.clone());
    let background = std::mem::take(&mut task.after_turn);
    waits.free.iter().for_each(|&wait| task.moves[wait].body.extend(background.iter().cloned()));
    Ok(Some(task))
}

/// Whether the stages are such a background.
pub fn is_a_background(task: &Task, budget: &Budget) -> Result<bool, Stop> {
    comes_round(task, BACKGROUND_STATES, budget)
}

fn comes_round(task: &Task, most_states: usize, budget: &Budget) -> Result<bool, Stop> {
    let (own, ending) = (task.writes(&task.after_turn), task.signature.ending);
    let is_own = |var: &VarId| own.binary_search(var).is_ok();
    let waits = Waits::of(task, |_| true);
    let mut can_undo = false;
    walk(&task.after_turn, &task.routines, &mut |stmt| can_undo |= matches!(stmt.kind, StmtKind::Guard(..)));
    let minds_its_own = !is_own(&ending)
        && !is_own(&POSITION)
        && task.reads(&task.after_turn).iter().all(|var| is_own(var) || *var == ending)
        && task.moves.iter().all(|candidate| !task.writes(&candidate.body).iter().any(is_own));
    if can_undo || !minds_its_own || waits.free.is_empty() || !waits.uncovered.is_empty() {
        return Ok(false);
    }
    waiting_undoes_itself(task, &own, most_states, budget)
}

fn waiting_undoes_itself(task: &Task, own: &[VarId], most_states: usize, budget: &Budget) -> Result<bool, Stop> {
    let wait = Move {
        action: 0,
        scope: task.domains[POSITION].clone(),
        takes_time: true,
        body: Vec::new(),
        needs: Vec::new(),
    };
    let is_wanted = |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Guard(..));
    let mut waiting = Task { moves: vec![wait], ..task.rewritten(|block| filtered(block, &is_wanted)) };
    if !task.writes(&task.start).iter().any(|var| own.binary_search(var).is_ok()) {
        waiting.start.clear();
    }
    let (space, mut turns) = (Packed::new(&waiting), Turns::default());
    space.begin(&mut turns, budget)?;
    let mut states: IndexSet<Box<[u64]>> = turns.iter().map(|turn| turn.state.into()).collect();
    let mut graph = DiGraphMap::<usize, ()>::new();
    let mut next = 0;
    while let Some(state) = states.get_index(next).filter(|_| states.len() <= most_states) {
        space.turns(state, None, &mut turns, budget)?;
        turns.iter().for_each(|turn| _ = graph.add_edge(next, states.insert_full(turn.state.into()).0, ()));
        next += 1;
    }
    let mut circle_of = vec![0; states.len()];
    for (number, circle) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        circle.into_iter().for_each(|state| circle_of[state] = number);
    }
    let comes_round = graph.all_edges().all(|(from, to, _)| circle_of[from] == circle_of[to]);
    Ok(states.len() <= most_states && comes_round)
}
