//! A story as the task that an engine takes.

use super::*;

/// Which of the statements that have no effect a task keeps, because its question is about them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Nothing,
    Asserts,
    Parts,
    All,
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
            StmtKind::Assert(..) => matches!(watch, Watch::Asserts | Watch::All),
            StmtKind::Mark(_) => matches!(watch, Watch::Parts | Watch::All),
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
            signature: &model.signature,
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
}

impl Model {
    /// The story with a task's code in place of its own, for the reference interpreter to run.
    pub fn with_the_code_of(&self, task: &Task) -> Model {
        let Task { start, after_turn, routines, moves, .. } = task.clone();
        let mut model = Model { start, after_turn, routines, ..self.clone() };
        moves.into_iter().for_each(|candidate| model.actions[candidate.action].body = candidate.body);
        model
    }

    /// Brings [`Model::signature`] up to date with the variables and scripts.
    pub fn sign(&mut self) {
        let role = |var: &Var| match var.kind {
            VarKind::Location => Role::Place,
            VarKind::State => Role::Flag,
            VarKind::Counter => Role::Resource,
            VarKind::Timer => Role::Timer,
            VarKind::Choice(_) | VarKind::Node(_) | VarKind::Pace => Role::Selector,
            VarKind::Ending => Role::Ending,
            VarKind::Temporary => Role::Temporary,
            VarKind::Scratch => Role::Scratch,
            VarKind::Waiting(script) => Role::Waiting(script),
        };
        let queued = |&Script { waiting, routine, .. }: &Script| Queued { waiting, routine };
        self.signature = Signature {
            roles: self.vars.iter().map(role).collect(),
            places: self.things.len(),
            holders: self.rooms,
            ending: self.ending,
            scripts: self.scripts.iter().map(queued).collect(),
        };
    }
}
