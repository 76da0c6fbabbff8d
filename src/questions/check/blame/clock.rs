//! Finds the numbers that time moves one way, and what makes each run.

use crate::model::*;

/// A number that time moves one way.
#[derive(Clone, Debug)]
pub struct Clock {
    pub var: VarId,
    /// What must hold of other variables for it to move.
    pub running: Vec<(VarId, Values)>,
    /// The values that it begins with or is set to. None if it has a switch, since it is then never said to be started.
    pub wound: Values,
}

impl Clock {
    /// `settings` are the values that its variable begins with or is set to.
    pub fn of(model: &Model, step: &Step, settings: &[Value]) -> Clock {
        let running = step.tests.iter().filter(|(var, _)| ![step.var, model.ending].contains(var));
        let mut clock = Clock { var: step.var, running: running.cloned().collect(), wound: Values::none() };
        if !clock.has_a_switch(model) {
            clock.wound = settings.iter().copied().filter(|&value| value != step.end(model)).collect();
        }
        clock
    }

    pub fn is_running(&self, state: &[Value]) -> bool {
        self.running.iter().all(|(var, values)| values.contains(state[*var]))
    }

    /// Its number, and those that say whether it runs.
    pub fn vars(&self) -> impl Iterator<Item = VarId> {
        self.running.iter().map(|test| test.0).chain([self.var])
    }

    pub fn can_be_started_by(&self, model: &Model, code: &[Stmt]) -> bool {
        let mut can_be = false;
        walk(code, &model.routines, &mut |stmt| {
            let StmtKind::Set(var, value) = &stmt.kind else { return };
            let may_run = |running: &Values| !matches!(value, Expr::Const(value) if !running.contains(*value));
            can_be |= self.running.iter().any(|(tested, running)| tested == var && may_run(running));
        });
        can_be
    }

    pub fn length(&self, model: &Model) -> u64 {
        model.vars[self.var].max.abs_diff(model.vars[self.var].min) + 1
    }

    /// Whether one action starts it and one stops it, each doing nothing else, as with a lamp.
    fn has_a_switch(&self, model: &Model) -> bool {
        let mut settings = [false; 2];
        for action in model.playable() {
            let (mut is_a_switch, mut own) = (true, [false; 2]);
            walk_own(&model.actions[action].body, &model.routines, &mut |stmt| {
                let StmtKind::Set(var, value) = &stmt.kind else { return };
                match (self.running.iter().find(|test| test.0 == *var), value) {
                    (Some((_, running)), Expr::Const(value)) if *var != POSITION => {
                        own[usize::from(running.contains(*value))] = true
                    }
                    _ => is_a_switch &= model.vars[*var].kind.is_temporary(),
                }
            });
            settings = [0, 1].map(|on| settings[on] || is_a_switch && own[on]);
        }
        settings == [true; 2]
    }
}

/// A statement that adds a constant to a number, and the simple tests on the way to it.
pub struct Step {
    pub id: StmtId,
    pub var: VarId,
    by: Value,
    tests: Vec<(VarId, Values)>,
}

impl Step {
    fn end(&self, model: &Model) -> Value {
        if self.by > 0 { model.vars[self.var].max } else { model.vars[self.var].min }
    }

    /// False for the hour of a day, which the same stage sets back.
    pub fn is_one_way(&self, model: &Model, stage: &[Stmt]) -> bool {
        let mut is_one_way = true;
        walk_own(stage, &model.routines, &mut |stmt| match &stmt.kind {
            StmtKind::Set(var, value) if *var == self.var => {
                let goes_on = stride(*var, value).is_some_and(|by| by.signum() == self.by.signum());
                is_one_way &= goes_on || *value == Expr::Const(self.end(model));
            }
            _ => {}
        });
        is_one_way
    }
}

fn stride(var: VarId, value: &Expr) -> Option<Value> {
    match value {
        Expr::Sum(by, terms) if terms[..] == [(1, Expr::Var(var))] => Some(*by),
        _ => None,
    }
}

pub fn find_steps(model: &Model, block: &[Stmt], tests: &mut Vec<(VarId, Values)>, steps: &mut Vec<Step>) {
    let simple = |cond: &Cond| -> Vec<(VarId, Values)> {
        let test = |part: &Cond| if let Cond::Is(var, values) = part { Some((*var, values.clone())) } else { None };
        cond.conjuncts().iter().filter_map(test).filter(|(var, _)| !model.vars[*var].kind.is_temporary()).collect()
    };
    for stmt in block {
        match &stmt.kind {
            StmtKind::Set(var, value) if !model.vars[*var].kind.is_temporary() => {
                steps.extend(stride(*var, value).map(|by| Step { id: stmt.id, var: *var, by, tests: tests.clone() }));
            }
            StmtKind::If(arms, otherwise) => {
                let outer = tests.len();
                for (cond, body) in arms {
                    let passed = tests.len();
                    tests.extend(simple(cond));
                    find_steps(model, body, tests, steps);
                    tests.truncate(passed);
                    tests.extend(simple(&cond.negated()));
                }
                find_steps(model, otherwise, tests, steps);
                tests.truncate(outer);
            }
            StmtKind::Call(routine) => find_steps(model, &model.routines[*routine], tests, steps),
            _ => stmt.blocks().for_each(|inner| find_steps(model, inner, tests, steps)),
        }
    }
}
