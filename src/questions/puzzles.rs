//! The puzzles of a story, and which must come before which.
//!
//! A **puzzle** is something new in a win that bears on winning, other than walking, taking what lies about, or dropping.
//! It is what a command's own statements do, or else an event: what a script or a thread does.

use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Keep, Reach, Relevance};
use crate::model::interpreter::WhatIf;
use crate::model::play::{Game, Path};
use crate::model::*;
use hashbrown::HashSet;

pub struct Puzzle {
    /// `None` for an event, which is known by its first fact.
    pub action: Option<ActionId>,
    /// The values that it is the first to give. With none, it only changes a number.
    pub facts: Vec<(VarId, Value)>,
    /// The last puzzle of the win that it was found in.
    pub leads_to: usize,
    /// It is proved that no play does this puzzle until it has used the command, or come to the event, of each of these.
    pub needs: Vec<usize>,
    /// These give it something that it needs, but may not be the only way to that.
    pub helpers: Vec<usize>,
}

/// With the task that has only what bears on winning.
pub fn puzzles<'m>(model: &'m Model, wins: &[Path], budget: &Budget) -> Result<(Vec<Puzzle>, Task<'m>), Stop> {
    let mut task = Task::win(model);
    task.probes.extend(model.endings.iter().map(|ending| Cond::Is(ending.var, Values::one(1))));
    let task = dataflow::folded(&task, budget)?;
    let relevance = Relevance::of(&task, Keep::Needed, budget)?;
    let mut puzzles = Vec::new();
    wins.iter().for_each(|win| add_puzzles(model, &relevance.vars, win, &mut puzzles));

    // A claim about every play needs every move, even one that no win does.
    let whole = marked(&task, &puzzles);
    for earlier in 0..puzzles.len() {
        let Puzzle { action, facts, .. } = &puzzles[earlier];
        let mut without = never_giving(&whole, &facts[..usize::from(action.is_none())]);
        without.moves.retain(|candidate| Some(candidate.action) != *action);
        let needing = impossible(&without, &puzzles, budget)?;
        let helped = if action.is_some() {
            impossible(&never_giving(&whole, facts), &puzzles, budget)?
        } else {
            needing.clone()
        };
        for later in earlier + 1..puzzles.len() {
            if needing[later] {
                puzzles[later].needs.push(earlier);
            } else if helped[later] {
                puzzles[later].helpers.push(earlier);
            }
        }
    }
    Ok((puzzles, relevance.slice(&task)))
}

fn add_puzzles(model: &Model, matters: &[bool], win: &Path, puzzles: &mut Vec<Puzzle>) {
    let (mut game, first) = (Game::new(model, &win.start_luck, 0), puzzles.len());
    let mut seen: HashSet<(VarId, Value)> = game.state().iter().copied().enumerate().collect();
    let is_a_number = |var: VarId| matches!(model.vars[var].kind, VarKind::Counter | VarKind::Timer);
    let mut last = 0;
    for step in &win.steps {
        let (before, Some(action)) = (game.state().clone(), game.play_step(step).ran.action) else { break };
        let (scripts, mut luck) = (|stmt: &Stmt| matches!(stmt.kind, StmtKind::Settle(_)), step.luck.iter().copied());
        let what_if = WhatIf { skips: Some(&scripts), ..WhatIf::default() };
        let Some(acted) =
            model.piece(&before, &model.actions[action].body, what_if, &mut |_, _| luck.next().unwrap_or_default())
        else {
            break;
        };
        for (action, from, to) in [(Some(action), &before, &acted), (None, &acted, game.state())] {
            let changed = |&var: &VarId| matters[var] && !model.vars[var].kind.is_temporary() && from[var] != to[var];
            let changed = Vec::from_iter((YOU + 1..from.len()).filter(changed));
            let is_carried = |var: VarId| {
                model.vars[var].kind == VarKind::Location
                    && [[from[YOU], CARRIED], [CARRIED, from[YOU]]].contains(&[from[var], to[var]])
            };
            let is_new = |&&var: &&VarId| !is_a_number(var) && !is_carried(var) && seen.insert((var, to[var]));
            let mut facts: Vec<(VarId, Value)> = changed.iter().filter(is_new).map(|&var| (var, to[var])).collect();
            // A named ending says more than that the story is won, and a `once` says least.
            if facts.iter().any(|(var, _)| model.endings.iter().any(|ending| ending.var == *var)) {
                facts.retain(|(var, _)| *var != model.ending);
            }
            facts.retain(|&(var, _)| action.is_some() || !model.is_a_once(var));
            let counts =
                action.is_some() && from[YOU] == to[YOU] && !changed.is_empty() && changed.into_iter().all(is_a_number);
            if !counts && facts.is_empty() {
                continue;
            }
            let is_it = |known: &Puzzle| known.action == action && (action.is_some() || known.facts[0] == facts[0]);
            last = puzzles.iter().position(is_it).unwrap_or(puzzles.len());
            match puzzles.get_mut(last) {
                Some(known) if action.is_some() && !known.facts.is_empty() => {
                    facts.retain(|fact| !known.facts.contains(fact));
                    known.facts.extend(facts);
                }
                Some(_) => {}
                None => puzzles.push(Puzzle { action, facts, leads_to: 0, needs: Vec::new(), helpers: Vec::new() }),
            }
        }
    }
    puzzles[first..].iter_mut().for_each(|puzzle| puzzle.leads_to = last);
}

/// The task with a mark, numbered by its puzzle, wherever that may be done.
fn marked<'m>(task: &Task<'m>, puzzles: &[Puzzle]) -> Task<'m> {
    let mut task = task.clone();
    for (number, puzzle) in puzzles.iter().enumerate() {
        let Some(own) = task.moves.iter().position(|candidate| Some(candidate.action) == puzzle.action) else {
            continue;
        };
        let gives = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Set(var, value) => puzzle
                .facts
                .iter()
                .any(|fact| fact.0 == *var && !matches!(value, Expr::Const(other) if *other != fact.1)),
            StmtKind::Call(_) => {
                task.writes(std::slice::from_ref(stmt)).iter().any(|var| puzzle.facts.iter().any(|fact| fact.0 == *var))
            }
            _ => false,
        };
        let mark = Stmt::ghost(StmtKind::Mark(number));
        task.moves[own].body =
            edited(&task.moves[own].body, &|stmt| if gives(&stmt) { vec![mark.clone(), stmt] } else { vec![stmt] });
    }
    task
}

/// Until a real play gives one of the facts, it is a play of this task.
fn never_giving<'m>(task: &Task<'m>, facts: &[(VarId, Value)]) -> Task<'m> {
    let gives =
        |stmt: &Stmt| matches!(stmt.kind, StmtKind::Set(var, Expr::Const(value)) if facts.contains(&(var, value)));
    task.rewritten(|block| edited(block, &|stmt| if gives(&stmt) { Vec::new() } else { vec![stmt] }))
}

/// For each puzzle, whether the passes prove that no play of the task does it.
fn impossible(task: &Task, puzzles: &[Puzzle], budget: &Budget) -> Result<Vec<bool>, Stop> {
    let reach = Reach::of(task, budget)?;
    let (folded, mut marks) = (dataflow::fold(task, &reach), HashSet::new());
    for candidate in &folded.moves {
        walk(&candidate.body, &[], &mut |stmt| {
            if let StmtKind::Mark(number) = stmt.kind {
                marks.insert(number);
            }
        });
    }
    let accepted: HashSet<ActionId> =
        task.moves.iter().zip(&reach.can_finish).filter(|(_, can)| **can).map(|(own, _)| own.action).collect();
    let is_impossible = |(number, Puzzle { action, facts, .. }): (usize, &Puzzle)| match action {
        Some(action) => !accepted.contains(action) || !facts.is_empty() && !marks.contains(&number),
        None => !reach.domains[facts[0].0].contains(facts[0].1),
    };
    Ok(puzzles.iter().enumerate().map(is_impossible).collect())
}
