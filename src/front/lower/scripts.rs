//! Event scripts, and the code that wakes them.
//!
//! A **result** is one change to the state. Before it, each script whose condition it could make true is armed if the
//! condition is false; after it, each armed one is woken if the condition is true. So nothing is remembered between turns.

use super::body::{Implicit, Lowerer};
use super::graphs::Placed;
use super::names::Names;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, Member};
use crate::model::*;
use hashbrown::HashMap;

/// The text of each of [`Model::scripts`].
pub struct Written<'a> {
    condition: Option<&'a ast::Expr>,
    body: &'a ast::Block,
}

/// Adds the scripts to the model, in the order of the text. Their conditions so far say only when they listen.
pub fn declare<'a>(
    decls: &'a [Decl],
    placed: &[Placed<'a>],
    first_routine: RoutineId,
    names: &Names,
    model: &mut Model,
) -> Vec<Written<'a>> {
    let mut written = Vec::new();
    let mut add = |kind: ScriptKind, span: Span, node, stage: Cond, text: Written<'a>| {
        let (id, waiting) = (model.scripts.len(), model.vars.len());
        let name = format!("(script {} waits)", id + 1);
        model.vars.push(Var { name, kind: VarKind::Waiting(id), min: 0, max: 1, initial: 0, span });
        let stage = match (kind, node) {
            (ScriptKind::With | ScriptKind::Enter, Some((graph, node))) => Graph::is_active(&model.graphs[graph], node),
            _ => stage,
        };
        model.scripts.push(Script { kind, span, node, condition: stage, waiting, routine: first_routine + id });
        written.push(text);
    };
    let when = |script: &'a ast::Script| Written { condition: Some(&script.condition), body: &script.body };
    let mut placed = placed.iter().peekable();
    for (number, decl) in decls.iter().enumerate() {
        match decl {
            Decl::Script(script) => add(ScriptKind::When, script.span, None, Cond::Const(true), when(script)),
            Decl::Thing(thing) => {
                for member in &thing.members {
                    let (Member::Script(script), Some(&room)) = (member, names.things.get(&thing.name.text)) else {
                        continue;
                    };
                    add(ScriptKind::When, script.span, None, Cond::Is(YOU, Values::one(room as Value)), when(script));
                }
            }
            _ => {}
        }
        while let Some(Placed { member, graph, node, stage, .. }) = placed.next_if(|next| next.decl == number) {
            let (kind, text) = match member {
                Member::Script(script) => (ScriptKind::When, when(script)),
                Member::With { body, .. } => (ScriptKind::With, Written { condition: None, body }),
                Member::Hook { body, .. } => (ScriptKind::Enter, Written { condition: None, body }),
                _ => continue,
            };
            add(kind, member.span(), node.map(|node| (*graph, node)), stage.clone(), text);
        }
    }
    written
}

/// Which scripts a change concerns.
#[derive(Default)]
pub struct Watchers {
    /// For each script.
    pub conditions: Vec<Cond>,
    by_read: HashMap<Option<VarId>, Vec<ScriptId>>,
    /// A node's start states, and then its entry scripts.
    on_entering: HashMap<(usize, NodeId), Vec<ScriptId>>,
}

impl<'a> Lowerer<'a> {
    /// Lowers the conditions, which must be done before any body.
    pub fn watch(&mut self, written: &[Written<'a>]) {
        let (mut watchers, scripts) = (Watchers::default(), &self.model.scripts);
        for (id, (script, text)) in scripts.iter().zip(written).enumerate() {
            let own = text.condition.map(|condition| self.checked_cond(condition));
            let condition = Cond::all([script.condition.clone()].into_iter().chain(own));
            match (script.kind, script.node) {
                (ScriptKind::When, _) | (_, None) => condition.each_read(&mut |read| {
                    let var = if let Read::Var(var) = read { Some(var) } else { None };
                    watchers.by_read.entry(var).or_default().push(id);
                }),
                (_, Some(node)) => watchers.on_entering.entry(node).or_default().push(id),
            }
            watchers.conditions.push(condition);
        }
        watchers.by_read.values_mut().for_each(Vec::dedup);
        watchers.on_entering.values_mut().for_each(|ids| ids.sort_by_key(|&id| scripts[id].kind));
        self.watchers = watchers;
    }

    /// Each script's routine. One that is still waiting when the story ends only leaves the queue.
    pub fn scripts(&mut self, written: &[Written<'a>]) -> Vec<Block> {
        let scripts = &self.model.scripts;
        let routine = |(Script { span, waiting, .. }, text): (&Script, &Written<'a>)| {
            let mut routine = vec![self.stmt(*span, StmtKind::Set(*waiting, Expr::Const(0)))];
            let body = self.checked_body((PartKind::Script, *span), text.body, None);
            self.only_if(self.model.playing(), body, *span, &mut routine);
            routine
        };
        scripts.iter().zip(written).map(routine).collect()
    }

    /// Queues what runs when a node is entered.
    pub fn enter(&mut self, graph: usize, node: NodeId, span: Span) -> Block {
        let scripts = self.watchers.on_entering.get(&(graph, node)).cloned().unwrap_or_default();
        scripts.into_iter().map(|script| self.wake(script, span)).collect()
    }

    /// The rest of the beginning of a story: each graph enters its first node before `start`, and after it, the scripts
    /// whose conditions hold are woken.
    pub fn around_start(&mut self, start: Block, span: Span) -> Block {
        let mut out: Block = (0..self.model.graphs.len()).flat_map(|graph| self.enter(graph, 0, span)).collect();
        out.extend(start);
        let scripts = self.model.scripts.iter().enumerate();
        for (script, _) in scripts.filter(|(_, script)| script.kind == ScriptKind::When) {
            let wake = self.wake(script, span);
            self.only_if(self.watchers.conditions[script].clone(), vec![wake], span, &mut out);
        }
        out
    }

    fn wake(&mut self, script: ScriptId, span: Span) -> Stmt {
        self.stmt(span, StmtKind::Set(self.model.scripts[script].waiting, Expr::Const(1)))
    }

    /// Adds statements that are one result, with the code that wakes the scripts whose conditions they make true.
    pub fn result(&mut self, change: Block, span: Span, out: &mut Block) {
        let mut checks = Vec::new();
        for script in self.concerned(&change) {
            let (condition, armed) =
                (self.watchers.conditions[script].clone(), self.implicit_var(Implicit::Armed(script), span));
            let mut size = 0;
            condition.each_read(&mut |_| size += 2);
            if !self.report.grow(size, span) {
                break;
            }
            let [arm, disarm] = [1, 0].map(|value| self.stmt(span, StmtKind::Set(armed, Expr::Const(value))));
            self.only_if(condition.negated(), vec![arm], span, out);
            let wake = self.wake(script, span);
            self.only_if(Cond::all([Cond::Is(armed, Values::one(1)), condition]), vec![wake], span, &mut checks);
            checks.push(disarm);
        }
        out.extend(change.into_iter().chain(checks));
    }

    /// The scripts that a change may wake, in order: those of a node that it enters come first.
    fn concerned(&mut self, change: &[Stmt]) -> Vec<ScriptId> {
        let (model, Watchers { conditions, by_read, .. }) = (self.model, &self.watchers);
        if self.is_checking || by_read.is_empty() {
            return Vec::new();
        }
        let constant = |value: &Expr| if let Expr::Const(value) = value { Some(*value) } else { None };
        let last = change.last().and_then(|last| match &last.kind {
            StmtKind::Set(var, value) => Some((*var, constant(value)?)),
            _ => None,
        });
        let (mut scripts, mut tried) = (Vec::new(), 0);
        walk(change, &[], &mut |stmt| {
            let StmtKind::Set(var, ref value) = stmt.kind else { return };
            let reads = [Some(var)].into_iter().chain((var < model.rooms).then_some(None));
            for &script in reads.filter_map(|read| by_read.get(&read)).flatten().filter(|_| var != model.ending) {
                let condition = &conditions[script];
                let can_hold = last.is_none_or(|(var, value)| can_hold_with(condition, var, value));
                scripts.extend((can_hold && can_rise(condition, var, constant(value), model)).then_some(script));
                tried += 1;
            }
        });
        let entered = last.and_then(|(var, node)| match model.vars[var].kind {
            VarKind::Node(graph) => Some((graph, node as NodeId)),
            _ => None,
        });
        scripts.sort_unstable_by_key(|&script| (entered.is_none() || model.scripts[script].node != entered, script));
        scripts.dedup();
        if let Some(first) = change.first() {
            self.report.grow(tried / 16, self.origins[first.site]);
        }
        scripts
    }
}

/// Whether giving a variable a value, or any value, can make a false condition true. Conditions have no "not".
fn can_rise(cond: &Cond, var: VarId, value: Option<Value>, model: &Model) -> bool {
    match cond {
        Cond::Is(tested, values) => *tested == var && value.is_none_or(|value| values.contains(value)),
        Cond::All(parts) | Cond::Any(parts) => parts.iter().any(|part| can_rise(part, var, value, model)),
        _ => {
            let mut is_read = false;
            cond.each_read(&mut |read| {
                is_read |= read == Read::Var(var) || read == Read::AnyHolder && var < model.rooms
            });
            is_read
        }
    }
}

fn can_hold_with(cond: &Cond, var: VarId, value: Value) -> bool {
    match cond {
        Cond::Is(tested, values) => *tested != var || values.contains(value),
        Cond::All(parts) => parts.iter().all(|part| can_hold_with(part, var, value)),
        Cond::Any(parts) => parts.iter().any(|part| can_hold_with(part, var, value)),
        _ => true,
    }
}
