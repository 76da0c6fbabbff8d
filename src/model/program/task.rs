//! A question about a program: from where, with which actions, to what.

use super::*;
use hashbrown::HashSet;

/// The input of every engine. It owns a copy of the code, so that each reduction is a step from one task to
/// a smaller one with the same answer, and holds for this question only.
#[derive(Clone, Debug)]
pub struct Task<'m> {
    pub signature: &'m Signature,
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

impl<'m> Task<'m> {
    /// The same question, asked in the middle of play.
    pub fn from_state(self, state: State) -> Task<'m> {
        Task { initial: state, start: Vec::new(), ..self }
    }

    /// The same task without its glances: the moves that take no time and can change nothing. To repeat one is not to
    /// play, so this is for questions about what a player who keeps playing is sure to come to.
    pub fn without_glances(mut self) -> Task<'m> {
        let moves = std::mem::take(&mut self.moves).into_iter();
        self.moves =
            moves.filter(|candidate| candidate.takes_time || !self.writes(&candidate.body).is_empty()).collect();
        self
    }

    /// The same task with every body rewritten.
    pub fn rewritten(&self, mut rewrite: impl FnMut(&[Stmt]) -> Block) -> Task<'m> {
        Task {
            signature: self.signature,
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
        if reads.contains(&Read::AnyHolder) {
            vars.extend((0..self.signature.holders).filter(|&room| self.domains[room].only().is_none()));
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
