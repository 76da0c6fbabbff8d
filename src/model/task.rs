//! A question about a story: from where, with which actions, to what.

use super::*;
use hashbrown::HashSet;

/// The input of every engine. It owns a copy of the code, so that each reduction is a step from one task to
/// a smaller one with the same answer, and holds for this question only.
#[derive(Clone, Debug)]
pub struct Task<'m> {
    pub model: &'m Model,
    pub initial: State,
    /// Runs once on `initial`; its luck makes the states that play begins in.
    pub start: Block,
    pub moves: Vec<Move>,
    pub after_turn: Block,
    pub routines: Vec<Block>,
    pub goal: Cond,
    /// Other conditions that will be asked about, between turns.
    pub probes: Vec<Cond>,
    /// For each variable, every value that it can ever hold, within a turn too.
    pub domains: Vec<Values>,
}

/// An action that the player may take.
#[derive(Clone, Debug)]
pub struct Move {
    pub action: ActionId,
    pub scope: Values,
    pub takes_time: bool,
    pub body: Block,
    /// What must hold for it to be worth trying. Empty until a pass has worked it out.
    pub needs: Vec<(VarId, Values)>,
}

/// Which of the statements that have no effect a task keeps, because its question is about them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Nothing,
    Asserts,
    Parts,
}

impl<'m> Task<'m> {
    /// Winning the whole story.
    pub fn win(model: &'m Model) -> Task<'m> {
        Task::watching(model, Watch::Nothing)
    }

    pub fn watching(model: &'m Model, watch: Watch) -> Task<'m> {
        Task::of(model, watch, model.playable().end)
    }

    /// Winning, with the director's actions among the moves.
    pub fn with_the_director(model: &'m Model) -> Task<'m> {
        Task::of(model, Watch::Nothing, model.actions.len())
    }

    fn of(model: &'m Model, watch: Watch, actions: usize) -> Task<'m> {
        let is_kept = |stmt: &Stmt| match stmt.kind {
            StmtKind::Say(_) => false,
            StmtKind::Assert(..) => watch == Watch::Asserts,
            StmtKind::Mark(_) => watch == Watch::Parts,
            _ => true,
        };
        let copy = |block: &Block| filtered(block, &is_kept);
        let as_move = |(action, Action { scope, body, takes_time, .. }): (ActionId, &Action)| Move {
            action,
            scope: scope.clone(),
            takes_time: *takes_time,
            body: copy(body),
            needs: Vec::new(),
        };
        Task {
            model,
            initial: model.initial_state(),
            start: copy(&model.start),
            moves: model.actions[..actions].iter().enumerate().map(as_move).collect(),
            after_turn: copy(&model.after_turn),
            routines: model.routines.iter().map(copy).collect(),
            goal: model.won(),
            probes: Vec::new(),
            domains: model.vars.iter().map(|var| Values::between(var.min, var.max)).collect(),
        }
    }

    /// The same question, asked in the middle of play.
    pub fn from_state(self, state: State) -> Task<'m> {
        Task { initial: state, start: Vec::new(), ..self }
    }

    /// The same task, for a question about what a player who keeps playing is sure to come to.
    pub fn without_glances(mut self) -> Task<'m> {
        self.moves.retain(|candidate| !self.model.is_a_glance(candidate.action));
        self
    }

    /// The same task with every body rewritten.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&[Stmt]) -> Block) -> Task<'m> {
        Task {
            model: self.model,
            initial: self.initial.clone(),
            start: rewrite(&self.start),
            moves: (self.moves.iter())
                .map(|m| Move {
                    action: m.action,
                    scope: m.scope.clone(),
                    takes_time: m.takes_time,
                    body: rewrite(&m.body),
                    needs: m.needs.clone(),
                })
                .collect(),
            after_turn: rewrite(&self.after_turn),
            routines: self.routines.iter().map(|routine| rewrite(routine)).collect(),
            goal: self.goal.clone(),
            probes: self.probes.clone(),
            domains: self.domains.clone(),
        }
    }

    /// Every body, each once.
    pub fn bodies(&self) -> impl Iterator<Item = &Block> {
        [&self.start, &self.after_turn].into_iter().chain(&self.routines).chain(self.moves.iter().map(|m| &m.body))
    }

    /// The `chance` statements that it has kept.
    pub fn chances(&self) -> HashSet<StmtId> {
        let mut chances = HashSet::new();
        for body in self.bodies() {
            walk(body, &[], &mut |stmt| {
                chances.extend(matches!(stmt.kind, StmtKind::Chance { .. }).then_some(stmt.id))
            });
        }
        chances
    }

    /// The variables that a block reads, through its calls too, sorted.
    pub fn reads(&self, block: &[Stmt]) -> Vec<VarId> {
        let mut reads = Vec::new();
        walk(block, &self.routines, &mut |stmt| stmt.each_read(&mut |read| reads.push(read)));
        self.vars_of(reads)
    }

    /// The variables that a condition reads, sorted.
    pub fn reads_of(&self, cond: &Cond) -> Vec<VarId> {
        let mut reads = Vec::new();
        cond.each_read(&mut |read| reads.push(read));
        self.vars_of(reads)
    }

    pub fn vars_of(&self, reads: Vec<Read>) -> Vec<VarId> {
        let as_var = |read: &Read| if let Read::Var(var) = read { Some(*var) } else { None };
        let mut vars: Vec<VarId> = reads.iter().filter_map(as_var).collect();
        if reads.contains(&Read::AnyRoom) {
            vars.extend((0..self.model.rooms).filter(|&room| self.domains[room].only().is_none()));
        }
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    /// The variables that a block writes, through its calls too, sorted.
    pub fn writes(&self, block: &[Stmt]) -> Vec<VarId> {
        let mut vars = Vec::new();
        walk(block, &self.routines, &mut |stmt| {
            if let StmtKind::Set(var, _) = stmt.kind {
                vars.push(var);
            }
        });
        vars.sort_unstable();
        vars.dedup();
        vars
    }
}
