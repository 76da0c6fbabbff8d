//! The reference interpreter: plain, slow, and the definition of a turn that everything else is tested against.

use super::*;
use std::collections::VecDeque;

/// Decides a `chance` statement with the given odds: true for its first branch.
pub type Luck<'a> = &'a mut dyn FnMut(&Stmt, Odds) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Kept,
    /// Each with the statement that undid the turn.
    Refused(Span),
    Fault(Span),
}

/// What happened in one turn, or in `start`.
#[derive(Clone, Debug)]
pub struct Turn {
    pub verdict: Verdict,
    /// What was printed; for a turn that was undone, only the reason.
    pub text: Vec<String>,
    /// The statements that printed, unless the language supplied the text.
    pub speakers: Vec<Span>,
    /// How each `chance` went, in order.
    pub luck: Vec<bool>,
    /// The `assert` statements that were false, if the turn was kept.
    pub broken_asserts: Vec<Span>,
    /// The marks that it got to, kept or not.
    pub marks: Vec<(PartId, StmtId)>,
    /// The scripts that it ran, kept or not, each with the number of texts that had been printed before it.
    pub scripts: Vec<(ScriptId, usize)>,
}

pub const PLAIN_REFUSAL: &str = "You can't do that.";

impl Model {
    /// Runs `start`.
    pub fn begin(&self, luck: Luck) -> (State, Turn) {
        self.begin_with(Wording::default(), luck)
    }

    pub fn begin_with(&self, wording: Wording, luck: Luck) -> (State, Turn) {
        let mut state = self.initial_state();
        let turn = self.run(&mut state, [&self.start], Manner { wording, ..Manner::default() }, luck);
        (state, turn)
    }

    /// Plays a turn, leaving `state` as it was unless the turn is kept.
    pub fn take_turn(&self, state: &mut State, action: ActionId, luck: Luck) -> Turn {
        self.take_turn_with(state, action, Wording::default(), luck)
    }

    pub fn take_turn_with(&self, state: &mut State, action: ActionId, wording: Wording, luck: Luck) -> Turn {
        self.run(state, [&self.actions[action].body, self.after(action)], Manner { wording, ..Manner::default() }, luck)
    }

    /// Runs code that is no turn of the story's, leaving `state` as it was unless it is kept.
    pub fn run_aside(&self, state: &mut State, code: &[Stmt], luck: Luck) -> Turn {
        self.run(state, [code], Manner::default(), luck)
    }

    /// The state after a turn, or with `None` after `start`, in a what-if. `None` if the turn is undone.
    pub fn what_if(&self, turn: Option<(&State, ActionId)>, what_if: WhatIf, luck: Luck) -> Option<State> {
        let (mut state, bodies) = match turn {
            Some((state, action)) => (state.clone(), [&self.actions[action].body, self.after(action)]),
            None => (self.initial_state(), [&self.start[..], &[]]),
        };
        let turn = self.run(&mut state, bodies, Manner { what_if, ..Manner::default() }, luck);
        (turn.verdict == Verdict::Kept).then_some(state)
    }

    /// The same for one piece of a turn: an action's body or a stage.
    pub fn piece(&self, state: &State, code: &[Stmt], what_if: WhatIf, luck: Luck) -> Option<State> {
        let mut state = state.clone();
        let turn = self.run(&mut state, [code], Manner { what_if, ..Manner::default() }, luck);
        (turn.verdict == Verdict::Kept).then_some(state)
    }

    /// The bodies of a turn, one after another: the action's, and then each stage.
    pub fn pieces(&self, action: ActionId) -> impl Iterator<Item = &[Stmt]> {
        [&self.actions[action].body[..]].into_iter().chain(self.after(action).chunks(1))
    }

    /// The state after each piece of a turn that is kept.
    pub fn stages(&self, state: &State, action: ActionId, luck: Luck) -> Vec<State> {
        let mut state = state.clone();
        let after = |body: &[Stmt]| {
            self.run(&mut state, [body], Manner::default(), luck);
            state.clone()
        };
        self.pieces(action).map(after).collect()
    }

    fn run<const N: usize>(&self, state: &mut State, bodies: [&[Stmt]; N], manner: Manner, luck: Luck) -> Turn {
        let turn = Turn {
            verdict: Verdict::Kept,
            marks: Vec::new(),
            scripts: Vec::new(),
            text: Vec::new(),
            speakers: Vec::new(),
            luck: Vec::new(),
            broken_asserts: Vec::new(),
        };
        let mut run = Run { model: self, state: state.clone(), queue: VecDeque::new(), turn, manner, luck };
        match bodies.into_iter().try_for_each(|body| run.block(body)) {
            Ok(()) => {
                *state = run.state;
                run.turn
            }
            Err((verdict, reason)) => Turn { verdict, text: vec![reason], broken_asserts: Vec::new(), ..run.turn },
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Manner<'a> {
    wording: Wording<'a>,
    what_if: WhatIf<'a>,
}

/// How a turn is to differ from the story's, and who watches it.
#[derive(Clone, Copy, Default)]
pub struct WhatIf<'a> {
    /// The first script gives way to the second whenever both are waiting.
    pub swap: Option<[ScriptId; 2]>,
    /// Says which statements to leave out.
    pub skips: Option<&'a dyn Fn(&Stmt) -> bool>,
    pub watcher: Option<&'a dyn Fn(Access)>,
}

#[derive(Clone, Copy)]
pub enum Access {
    Read(VarId),
    Write(VarId, Value),
}

struct Run<'a> {
    model: &'a Model,
    state: State,
    queue: VecDeque<ScriptId>,
    turn: Turn,
    manner: Manner<'a>,
    luck: Luck<'a>,
}

impl Run<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), (Verdict, String)> {
        let origins = &self.model.origins;
        let WhatIf { skips, watcher, .. } = self.manner.what_if;
        for stmt in block.iter().filter(|stmt| skips.is_none_or(|skips| !skips(stmt))) {
            match &stmt.kind {
                StmtKind::Say(text) => {
                    self.turn.text.extend(self.manner.wording.line(&origins[*text], &self.state));
                    self.turn.speakers.push(origins[stmt.site]);
                }
                StmtKind::Mark(part) => self.turn.marks.push((*part, stmt.id)),
                StmtKind::Set(var, value) => {
                    let value = value.value(&|var| self.read(var));
                    watcher.inspect(|watcher| watcher(Access::Write(*var, value)));
                    if let (VarKind::Waiting(script), 0, 1) = (self.model.vars[*var].kind, self.state[*var], value) {
                        self.queue.push_back(script);
                    }
                    self.state[*var] = value;
                }
                StmtKind::Guard(cond, _) | StmtKind::Assert(cond, _) if cond.holds(&|var| self.read(var)) => {}
                StmtKind::Guard(_, Failure::Refusal(text)) => {
                    let reason = text
                        .map_or(PLAIN_REFUSAL.into(), |text| self.manner.wording.fill_in(&origins[text], &self.state));
                    self.turn.speakers = text.iter().map(|_| origins[stmt.site]).collect();
                    return Err((Verdict::Refused(origins[stmt.site]), reason));
                }
                StmtKind::Guard(_, Failure::Fault(fault)) => {
                    self.turn.speakers.clear();
                    return Err((Verdict::Fault(origins[stmt.site]), self.model.describe_fault(*fault, &self.state)));
                }
                StmtKind::Assert(..) => self.turn.broken_asserts.push(origins[stmt.site]),
                StmtKind::If(arms, otherwise) => {
                    let taken = arms.iter().find(|(cond, _)| cond.holds(&|var| self.read(var)));
                    self.block(taken.map_or(otherwise, |(_, block)| block))?;
                }
                StmtKind::Chance { odds, then, otherwise } => {
                    let lucky = (self.luck)(stmt, *odds);
                    self.turn.luck.push(lucky);
                    self.block(if lucky { then } else { otherwise })?;
                }
                StmtKind::Call(routine) => self.block(&self.model.routines[*routine])?,
                StmtKind::Settle(_) => {
                    while let Some(script) = self.next_script() {
                        if self.state[self.model.ending] == PLAYING {
                            self.turn.scripts.push((script, self.turn.text.len()));
                        }
                        self.block(&self.model.routines[self.model.scripts[script].routine])?;
                    }
                }
            }
        }
        Ok(())
    }

    fn read(&self, var: VarId) -> Value {
        self.manner.what_if.watcher.inspect(|watcher| watcher(Access::Read(var)));
        self.state[var]
    }

    fn next_script(&mut self) -> Option<ScriptId> {
        let overtaking = self.manner.what_if.swap.filter(|[first, _]| self.queue.front() == Some(first));
        let place = overtaking.and_then(|[_, second]| self.queue.iter().position(|&script| script == second));
        self.queue.remove(place.unwrap_or(0))
    }
}

/// Calls `attempt` once for each way that its luck can go.
pub fn every_luck<T>(mut attempt: impl FnMut(Luck) -> T) -> impl Iterator<Item = T> {
    let mut script = Some(Vec::new());
    std::iter::from_fn(move || {
        let mut choices: Vec<bool> = script.take()?;
        let mut drawn = 0;
        let result = attempt(&mut |_, _| {
            if drawn == choices.len() {
                choices.push(true);
            }
            drawn += 1;
            choices[drawn - 1]
        });
        if let Some(last_lucky) = choices.iter().rposition(|&lucky| lucky) {
            choices.truncate(last_lucky);
            choices.push(false);
            script = Some(choices);
        }
        Some(result)
    })
}
