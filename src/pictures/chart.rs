//! The puzzle dependency chart.
//!
//! A **puzzle** is a turn of a win that does something new which bears on winning, other than walking, taking what lies
//! about, or dropping. One comes before another if the passes prove that, in any play, the second cannot be done unless
//! something that the first does has been done.

use super::{Form, Link, Note, Picture, Shape};
use crate::budget::{Budget, Stop};
use crate::dataflow::{self, Keep, Reach, Relevance};
use crate::model::*;
use crate::play::{Game, Path};
use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

struct Puzzle {
    action: ActionId,
    /// The values that it is the first to give. With none, it only changes a number.
    facts: Vec<(VarId, Value)>,
    /// Whether they came of a thread, after a command that did no more than walk or wait.
    is_an_event: bool,
    /// The last puzzle of the win that it was found in.
    leads_to: usize,
}

pub fn chart(model: &Model, wins: &[Path], budget: &Budget) -> Result<Picture, Stop> {
    let mut task = Task::win(model);
    task.probes.extend(model.endings.iter().map(|ending| Cond::Is(ending.var, Values::one(1))));
    let task = dataflow::folded(&task, budget)?;
    let relevance = Relevance::of(&task, Keep::Needed, budget)?;
    let (task, mut puzzles) = (relevance.slice(&task), Vec::new());
    wins.iter().for_each(|win| add_puzzles(&task, &relevance.vars, win, &mut puzzles));

    // For each, all that must come before it. A puzzle's own are complete before anything is seen to need it.
    let mut needs = vec![FixedBitSet::with_capacity(puzzles.len()); puzzles.len()];
    for (earlier, puzzle) in puzzles.iter().enumerate() {
        let without = puzzle.forbidden_in(&task);
        let (reach, own) = (Reach::of(&without, budget)?, needs[earlier].clone());
        for later in (earlier + 1..puzzles.len()).filter(|&later| !puzzles[later].is_possible(&without, &reach)) {
            needs[later].union_with(&own);
            needs[later].insert(earlier);
        }
    }

    let mut picture = Picture::called("The puzzle chart");
    for (later, puzzle) in puzzles.iter().enumerate() {
        picture.add(puzzle.shape(&task, puzzle.leads_to == later));
        let mut direct = needs[later].clone();
        needs[later].ones().for_each(|earlier| direct.difference_with(&needs[earlier]));
        picture.links.extend(direct.ones().map(|earlier| Link::arrow(earlier, later)));
        if puzzle.leads_to != later && !needs.iter().any(|needed| needed.contains(later)) {
            picture.links.push(Link { is_dashed: true, ..Link::arrow(later, puzzle.leads_to) });
        }
    }
    Ok(picture)
}

fn add_puzzles(task: &Task, matters: &[bool], win: &Path, puzzles: &mut Vec<Puzzle>) {
    let (model, first) = (task.model, puzzles.len());
    let mut state = Game::new(model, &win.start_luck, 0).state().clone();
    let mut seen: HashSet<(VarId, Value)> = state.iter().copied().enumerate().collect();
    let is_a_number = |var: VarId| matches!(model.vars[var].kind, VarKind::Counter | VarKind::Timer);
    for step in &win.steps {
        let (Some(action), mut luck) = (model.action_for(&step.command, &state), step.luck.iter().copied()) else {
            break;
        };
        let stages = model.stages(&state, action, &mut |_, _| luck.next().unwrap_or_default());
        let (acted, after, here) = (&stages[0], &stages[stages.len() - 1], state[YOU]);
        let changed = |later: &State| {
            Vec::from_iter((YOU + 1..state.len()).filter(|&var| matters[var] && later[var] != state[var]))
        };
        let is_carried = |var: VarId| {
            model.vars[var].kind == VarKind::Location
                && [[here, YOU as Value], [YOU as Value, here]].contains(&[state[var], after[var]])
        };
        let is_new = |&var: &VarId| !is_a_number(var) && !is_carried(var) && seen.insert((var, after[var]));
        let mut facts: Vec<(VarId, Value)> =
            changed(after).into_iter().filter(is_new).map(|var| (var, after[var])).collect();
        // A named ending says more than that the story is won.
        if facts.iter().any(|(var, _)| model.endings.iter().any(|ending| ending.var == *var)) {
            facts.retain(|(var, _)| *var != model.ending);
        }
        let counts = acted[YOU] == here && !changed(acted).is_empty() && changed(acted).into_iter().all(is_a_number);
        let is_known = |puzzle: &Puzzle| puzzle.facts == facts && (!facts.is_empty() || puzzle.action == action);
        if (counts || !facts.is_empty()) && !puzzles.iter().any(is_known) {
            let is_an_event = changed(acted).is_empty();
            puzzles.push(Puzzle { action, facts, is_an_event, leads_to: 0 });
        }
        state.clone_from(after);
    }
    let last = puzzles.len().saturating_sub(1);
    puzzles[first..].iter_mut().for_each(|puzzle| puzzle.leads_to = last);
}

impl Puzzle {
    /// The task in which any turn that would do what this does is refused.
    fn forbidden_in<'m>(&self, task: &Task<'m>) -> Task<'m> {
        let mut without = task.rewritten(|block| self.guarded(block));
        without.moves.retain(|candidate| !self.facts.is_empty() || candidate.action != self.action);
        without
    }

    fn guarded(&self, block: &[Stmt]) -> Block {
        let mut out = Vec::new();
        for mut stmt in block.iter().cloned() {
            stmt.blocks_mut().for_each(|inner| *inner = self.guarded(inner));
            if let StmtKind::Set(var, Expr::Const(value)) = stmt.kind
                && self.facts.contains(&(var, value))
            {
                stmt.kind = StmtKind::Guard(Cond::Const(false), Failure::Refusal(None));
            }
            out.push(stmt);
        }
        out
    }

    fn is_possible(&self, task: &Task, reach: &Reach) -> bool {
        let is_accepted =
            || task.moves.iter().zip(&reach.can_finish).any(|(one, &can)| can && one.action == self.action);
        self.facts.iter().all(|&(var, value)| reach.domains[var].contains(value))
            && (!self.facts.is_empty() || is_accepted())
    }

    fn shape(&self, task: &Task, is_last: bool) -> Shape {
        let (model, action) = (task.model, &task.model.actions[self.action]);
        let shown = self.facts.iter().filter(|(var, value)| {
            !model.is_a_once(*var) && (*var >= model.things.len() || *value != OFFSCREEN as Value)
        });
        let mut notes: Vec<Note> =
            shown.map(|&(var, value)| Note::of(super::phrase(task, var, &Values::one(value)))).collect();
        let (name, span) = match self.is_an_event && !notes.is_empty() {
            true => (notes.remove(0).text, model.vars[self.facts[0].0].span),
            false => (model.command(self.action).into(), action.span),
        };
        Shape {
            form: if is_last { Form::Terminus } else { Form::Plain },
            name,
            notes,
            span: Some(span),
            ..Shape::default()
        }
    }
}
