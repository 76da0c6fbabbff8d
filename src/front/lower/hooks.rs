//! `enter` and `exit`. Each is one shared routine, so a hook costs its own size and not moves times rooms.

use super::body::{Lowerer, too_deep};
use super::names::{Names, things_of};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::grouped;
use crate::front::syntax::ast::{self, Decl, Hook, Member};
use crate::model::*;
use indexmap::IndexMap;
use petgraph::graphmap::DiGraphMap;

/// The routines that run the hook of whichever room `you` is in. The hooks themselves follow.
const ANY_ENTER: RoutineId = 0;
const ANY_EXIT: RoutineId = 1;
const FIRST_HOOK: RoutineId = 2;

#[derive(Default)]
pub struct Hooks<'a> {
    bodies: IndexMap<(ThingId, Hook), (Span, &'a ast::Block)>,
    /// Those for every room. Their routines come last.
    everywhere: Vec<(Hook, Span, &'a ast::Block)>,
    has_enters: bool,
    has_exits: bool,
    /// Remembers where a move leads while an `exit` runs, which may move what the place was found by.
    /// Only a story with an `exit` has it.
    destination: Option<VarId>,
}

impl<'a> Hooks<'a> {
    pub fn declare(decls: &'a [Decl], names: &Names, model: &mut Model, report: &mut Report) -> Hooks<'a> {
        let mut hooks = Hooks::default();
        for thing in things_of(decls).filter(|thing| thing.is_room) {
            let Some(&room) = names.things.get(&thing.name.text) else { continue };
            for member in &thing.members {
                let Member::Hook { hook, span, body, .. } = member else { continue };
                if let Some((first, _)) = hooks.bodies.insert((room, *hook), (*span, body)) {
                    let keyword = if *hook == Hook::Enter { "enter" } else { "exit" };
                    report.twice(&format!("the `{keyword}` of `{}`", thing.name.text), *span, first);
                }
                model.hooks.push((room, *span));
                hooks.has_enters |= *hook == Hook::Enter;
                hooks.has_exits |= *hook == Hook::Exit;
            }
        }
        for decl in decls {
            if let Decl::Hook { hook, span, body, .. } = decl {
                hooks.everywhere.push((*hook, *span, body));
            }
        }
        let own = hooks.bodies.iter().map(|(&(_, hook), &(span, _))| (hook, span));
        let mut all = own.chain(hooks.everywhere.iter().map(|&(hook, span, _)| (hook, span)));
        let first_exit = all.find(|(hook, _)| *hook == Hook::Exit);
        drop(all);
        if let Some((_, span)) = first_exit {
            hooks.destination = Some(model.vars.len());
            let (name, max) = ("(destination)".into(), model.rooms as Value - 1);
            model.vars.push(Var { name, kind: VarKind::Temporary, min: 0, max, initial: OFFSCREEN as Value, span });
        }
        hooks
    }

    /// How many routines they are.
    pub fn routines(&self) -> usize {
        FIRST_HOOK + self.bodies.len() + self.everywhere.len()
    }

    pub fn lower(&self, lowerer: &mut Lowerer<'a>) -> Vec<Block> {
        let mut routines = Vec::from([Hook::Enter, Hook::Exit].map(|hook| self.dispatch(hook, lowerer)));
        for (&(room, hook), &(span, body)) in &self.bodies {
            (lowerer.hook, lowerer.hook_at) = (Some((Some(room), hook)), Some(span));
            routines.push(
                lowerer.as_a_copy_of(span, |lowerer| lowerer.checked_body((PartKind::Hook, span), body, Some(room))),
            );
        }
        for &(hook, span, body) in &self.everywhere {
            (lowerer.hook, lowerer.hook_at) = (Some((None, hook)), Some(span));
            routines
                .push(lowerer.as_a_copy_of(span, |lowerer| lowerer.checked_body((PartKind::Hook, span), body, None)));
        }
        (lowerer.hook, lowerer.hook_at) = (None, None);
        let (model, onward) = (lowerer.model, DiGraphMap::from_edges(&lowerer.onward_moves));
        let complaint =
            |rooms| Diagnostic::error(format!("entering {rooms} could send you round in a circle for ever"));
        lowerer.report.order(&onward, |room| &model.things[room].name, complaint);
        routines
    }

    fn dispatch(&self, wanted: Hook, lowerer: &mut Lowerer) -> Block {
        let mut arms = Vec::new();
        for (index, (&(room, _), &(span, _))) in self.bodies.iter().enumerate().filter(|(_, (key, _))| key.1 == wanted)
        {
            let call = lowerer.stmt(span, StmtKind::Call(FIRST_HOOK + index));
            arms.push((Cond::Is(YOU, Values::one(room as Value)), vec![call]));
        }
        vec![lowerer.stmt(Span::default(), StmtKind::If(arms, Vec::new()))]
    }

    /// The routine to call for a hook of `room`, or of a room that is not known until play.
    fn routine(&self, room: Option<ThingId>, hook: Hook) -> Option<RoutineId> {
        match (room, hook) {
            (Some(room), _) => self.bodies.get_index_of(&(room, hook)).map(|index| FIRST_HOOK + index),
            (None, Hook::Enter) => self.has_enters.then_some(ANY_ENTER),
            (None, Hook::Exit) => self.has_exits.then_some(ANY_EXIT),
        }
    }

    fn for_every_room(&self, wanted: Hook) -> impl Iterator<Item = RoutineId> {
        let routines = FIRST_HOOK + self.bodies.len()..;
        self.everywhere.iter().zip(routines).filter(move |(hook, _)| hook.0 == wanted).map(|(_, routine)| routine)
    }
}

impl Lowerer<'_> {
    /// Moves `you` to `room`, whose faults have been tested, running the hooks if it is another room.
    pub fn move_you(&mut self, room: Expr, is_named: bool, span: Span, out: &mut Block) {
        let known = if let Expr::Const(room) = room { Some(room as ThingId) } else { None };
        match (self.hook, known.filter(|_| is_named)) {
            (None, _) => {}
            (Some((None, Hook::Enter)), _) => {
                return self.report.error(span, || Diagnostic::error("an `enter` for every room cannot move `you`"));
            }
            (Some((Some(from), Hook::Enter)), Some(to)) => self.onward_moves.push((from, to, span)),
            (Some((_, Hook::Enter)), None) => {
                return self
                    .report
                    .error(span, || Diagnostic::error("an `enter` can move `you` only to a room that it names"));
            }
            (Some((_, Hook::Exit)), _) => {
                return self.report.error(span, || {
                    Diagnostic::error("an `exit` cannot move `you`").help("to bar the way out, use `require`")
                });
            }
        }
        let hooks = self.hooks;
        let exits = Vec::from_iter(
            hooks.routine(self.known_room, Hook::Exit).into_iter().chain(hooks.for_every_room(Hook::Exit)),
        );
        let own_enter = hooks.routine(known, Hook::Enter);
        let is_elsewhere = Cond::same_thing(self.here(), room.clone()).negated();
        let kept_in = self.hooks.destination.filter(|_| !exits.is_empty() && known.is_none());

        let mut steps = Vec::new();
        steps.extend(kept_in.map(|var| self.stmt(span, StmtKind::Set(var, room.clone()))));
        let room = kept_in.map_or(room, Expr::Var);
        if !exits.is_empty() {
            steps.extend(exits.into_iter().map(|exit| self.stmt(span, StmtKind::Call(exit))));
            self.keep_outside_itself(YOU, &room, span, &mut steps);
        }
        self.change(StmtKind::Set(YOU, room), span, &mut steps);
        steps.extend(kept_in.map(|var| self.stmt(span, StmtKind::Set(var, Expr::thing(OFFSCREEN)))));
        steps.extend(
            hooks.for_every_room(Hook::Enter).chain(own_enter).map(|enter| self.stmt(span, StmtKind::Call(enter))),
        );

        match is_elsewhere {
            _ if steps.len() == 1 => out.append(&mut steps),
            Cond::Const(true) => out.append(&mut steps),
            Cond::Const(false) => {}
            cond => out.push(self.stmt(span, StmtKind::If(vec![(cond, steps)], Vec::new()))),
        }
        self.known_room = known.filter(|_| own_enter.is_none());
    }
}

/// Refuses a story whose hooks, followed through every move, are too large or too deep to analyze.
pub fn check_size(model: &Model, report: &mut Report) {
    let mut calls = DiGraphMap::<RoutineId, ()>::new();
    for (caller, routine) in model.routines.iter().enumerate() {
        calls.add_node(caller);
        walk(routine, &[], &mut |stmt| {
            if let StmtKind::Call(callee) = stmt.kind {
                calls.add_edge(caller, callee, ());
            }
        });
    }
    let mut routines = vec![Extent::default(); model.routines.len()];
    for routine in petgraph::algo::kosaraju_scc(&calls).into_iter().flatten() {
        routines[routine] = Extent::of(&model.routines[routine], &routines);
    }
    let mut total: usize = 0;
    let bodies = [&model.start, &model.after_turn].into_iter().chain(model.actions.iter().map(|action| &action.body));
    let scripts = model.scripts.iter().map(|script| &model.routines[script.routine]);
    for stmt in bodies.chain(scripts).flatten() {
        let extent = Extent::of(std::slice::from_ref(stmt), &routines);
        total = total.saturating_add(extent.size);
        if extent.depth > limits::EXPANDED_NESTING {
            return report.error(model.origins[stmt.site], too_deep);
        } else if total > limits::EXPANSION_WITH_HOOKS {
            let limit = grouped(limits::EXPANSION_WITH_HOOKS);
            return report.error(model.origins[stmt.site], || {
                Diagnostic::error(format!("the story's moves, hooks and scripts expand past the limit of {limit} parts"))
                    .help("every move of `you` counts each `enter` and `exit` that it could run, and every action each script that it could wake")
            });
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    depth: u32,
}

impl Extent {
    fn of(block: &[Stmt], routines: &[Extent]) -> Extent {
        let mut whole = Extent::default();
        for stmt in block {
            let mut own = Extent { size: 1, depth: 0 };
            stmt.each_read(&mut |_| own.size += 1);
            let called = stmt.callees().map(|routine| routines[routine]);
            for part in stmt.blocks().map(|inner| Extent::of(inner, routines)).chain(called).chain([own]) {
                whole = Extent { size: whole.size.saturating_add(part.size), depth: whole.depth.max(part.depth + 1) };
            }
        }
        whole
    }
}
