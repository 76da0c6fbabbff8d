//! What some play gets to: which actions are accepted and which parts of the source are run.

use super::{Cause, Checker};
use crate::base::source::Span;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::*;
use hashbrown::HashSet;

/// Something that a play may show. The more of them are seen, the fewer warnings there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    /// A turn gets to this part; and one that is kept does.
    Reached(PartId),
    Kept(PartId),
    /// A turn that is kept passes this one of the [`assigning_marks`].
    Mark(StmtId),
    Accepted(ActionId),
    /// A turn of this action faults.
    Faults(ActionId),
    /// This probe holds between turns.
    Probe(usize),
}

pub fn sights(checker: &Checker) -> Vec<Sight> {
    let model = checker.model;
    let parts = (0..model.parts.len()).filter(|&part| model.parts[part].kind != PartKind::Action);
    let parts = parts.flat_map(|part| [Sight::Kept(part), Sight::Reached(part)]);
    let marks = assigning_marks(model).into_iter().map(|(_, mark)| Sight::Mark(mark));
    let actions = model.playable().flat_map(|action| [Sight::Accepted(action), Sight::Faults(action)]);
    parts.chain(marks).chain(actions).chain((0..checker.probes.conditions.len()).map(Sight::Probe)).collect()
}

/// The marks that come before an assignment, which matter one by one. For the rest, any of a part will do.
pub fn assigning_marks(model: &Model) -> Vec<(PartId, StmtId)> {
    let mut marks = Vec::new();
    let mut look_at = |block: &Block| {
        for (index, stmt) in block.iter().enumerate() {
            match stmt.kind {
                StmtKind::Mark(part) if assigns(&block[index..]) => marks.push((part, stmt.id)),
                _ => {}
            }
        }
    };
    for body in model.bodies() {
        look_at(body);
        walk(body, &[], &mut |stmt| stmt.blocks().for_each(&mut look_at));
    }
    marks
}

pub struct Coverage {
    /// For each part: whether a turn gets to it, and whether a turn that is kept does.
    pub reached: Vec<bool>,
    pub kept: Vec<bool>,
    /// The declarations of the actions whose turn can fault.
    pub faulting: HashSet<Span>,
    /// For each variable, values that include all that a kept turn gives it, and its first.
    pub values: Vec<Values>,
    /// Values that include every room where a turn can begin.
    pub rooms_played_in: Values,
    /// The assignments that are run in a kept turn.
    pub assignments: HashSet<Site>,
    /// For each room, whether it is meant to be walked into, and is not just a container.
    pub is_place: Vec<bool>,
    /// For each probe, whether it ever holds.
    pub holds: Vec<bool>,
    pub is_unwinnable: bool,
}

impl Coverage {
    /// What follows if just the sights that `is_seen` can be seen.
    pub fn of(checker: &Checker, is_seen: &dyn Fn(Sight) -> bool, domains: &[Values], positions: &Values) -> Coverage {
        let model = checker.model;
        let declarations = |sight: fn(ActionId) -> Sight| -> HashSet<Span> {
            model.playable().filter(|&action| is_seen(sight(action))).map(|action| model.actions[action].span).collect()
        };
        let accepted = declarations(Sight::Accepted);
        let parts = |sight: fn(PartId) -> Sight| {
            let is_run = |(id, part): (PartId, &Part)| {
                if part.kind == PartKind::Action { accepted.contains(&part.span) } else { is_seen(sight(id)) }
            };
            model.parts.iter().enumerate().map(is_run).collect()
        };
        let mut coverage = Coverage {
            reached: parts(Sight::Reached),
            kept: parts(Sight::Kept),
            faulting: declarations(Sight::Faults),
            values: model.initial_state().into_iter().map(Values::one).collect(),
            rooms_played_in: Values::none(),
            assignments: HashSet::new(),
            is_place: places(model),
            holds: (0..checker.probes.conditions.len()).map(|probe| is_seen(Sight::Probe(probe))).collect(),
            is_unwinnable: false,
        };
        let mut tracker =
            Tracker { eval: Evaluator::new(domains), is_seen, coverage: &mut coverage, follows_you: Vec::new() };
        let actions = model
            .playable()
            .filter(|&action| is_seen(Sight::Accepted(action)))
            .map(|action| &model.actions[action].body);
        let after_turn = if accepted.is_empty() { None } else { Some(&model.after_turn) };
        actions.chain(after_turn).chain([&model.start]).chain(&model.routines).for_each(|body| tracker.block(body));
        for var in tracker.follows_you {
            coverage.values[var] = coverage.values[var].union(&coverage.values[YOU]);
        }
        coverage.rooms_played_in = positions.intersection(&coverage.values[YOU]);
        coverage
    }

    /// The parts of one kind that no turn gets to, though it gets to what they are in.
    pub fn first_unreached<'m>(&self, model: &'m Model, kind: PartKind) -> impl Iterator<Item = &'m Part> {
        let is_first = move |(id, part): &(PartId, &Part)| {
            part.kind == kind && !self.reached[*id] && part.parent.is_none_or(|parent| self.reached[parent])
        };
        model.parts.iter().enumerate().filter(is_first).map(|(_, part)| part)
    }

    /// The node, or the outermost one around it, as a cause, if no play enters it.
    pub fn unentered(&self, model: &Model, (graph, node): (usize, NodeId)) -> Option<Cause> {
        let graph = &model.graphs[graph];
        let outermost =
            graph.path_to(node).into_iter().find(|&node| !self.values[graph.var].overlaps(&graph.inside(node)))?;
        let Node { name, span, .. } = &graph.nodes[outermost];
        Some(Cause { name: format!("the node `{name}`, which no play enters"), span: *span })
    }

    /// False if no turn can begin where an action exists.
    pub fn may_offer(&self, action: &Action) -> bool {
        action.scope.overlaps(&self.rooms_played_in)
            && Evaluator::new(&self.values).test(&Facts::default(), &action.stage).can_hold
    }

    /// The room as a cause, if no player ever gets into it.
    pub fn unvisited(&self, model: &Model, room: ThingId) -> Option<Cause> {
        let Thing { name, span, .. } = &model.things[room];
        (self.is_place[room] && !self.values[YOU].contains(room as Value))
            .then(|| Cause { name: format!("the room `{name}`, which no player can reach"), span: *span })
    }
}

fn places(model: &Model) -> Vec<bool> {
    let mut is_place = vec![false; model.rooms];
    model
        .actions
        .iter()
        .filter_map(|action| action.home)
        .chain(model.hooks.iter().map(|hook| hook.0))
        .for_each(|room| is_place[room] = true);
    for body in model.bodies() {
        walk(body, &[], &mut |stmt| {
            if let StmtKind::Set(YOU, Expr::Const(room)) = stmt.kind {
                is_place[room as ThingId] = true;
            }
        });
    }
    is_place[..=YOU].fill(false);
    is_place
}

/// Gathers the assignments in the blocks that are run.
struct Tracker<'a> {
    eval: Evaluator<'a>,
    is_seen: &'a dyn Fn(Sight) -> bool,
    coverage: &'a mut Coverage,
    /// The variables that are set to `here`, which is known only at the end.
    follows_you: Vec<VarId>,
}

impl Tracker<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            if matches!(stmt.kind, StmtKind::Mark(_)) && !(self.is_seen)(Sight::Mark(stmt.id)) {
                return;
            }
            stmt.blocks().for_each(|inner| self.block(inner));
            let StmtKind::Set(var, value) = &stmt.kind else { continue };
            self.coverage.assignments.insert(stmt.site);
            match value {
                &Expr::POSITION => self.follows_you.push(*var),
                _ => {
                    self.coverage.values[*var] =
                        self.coverage.values[*var].union(&self.eval.values(&Facts::default(), value))
                }
            }
        }
    }
}
