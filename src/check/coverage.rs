//! What some play gets to: exactly which actions are accepted and which parts of the source are run.

use super::survey::Survey;
use super::tour::Seen;
use super::{Cause, Checker};
use crate::budget::{Budget, Stop};
use crate::dataflow::{Evaluator, Facts, Reach, fold};
use crate::model::*;
use crate::source::Span;
use crate::symbolic::{Event, Rules, Shrink, Stuck};
use hashbrown::HashSet;

/// Marks that are run: each by its statement, or with `None`, maybe any of that part.
type Marks = HashSet<(PartId, Option<StmtId>)>;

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
    pub assignments: HashSet<Span>,
    /// For each room, whether it is meant to be walked into, and is not just a container.
    pub is_place: Vec<bool>,
}

/// As much of the coverage as can be had without the survey that finds the errors.
pub enum Groundwork {
    Finished(Coverage),
    /// A tour has seen every mark that matters, so that survey will do for the rest. These are the variables' values.
    Toured(Seen, Vec<Values>),
}

impl Groundwork {
    /// `steps` is the work that the errors took.
    pub(super) fn of<'a>(
        checker: &Checker<'a>,
        is_winnable: bool,
        steps: u64,
        budget: Budget<'a>,
    ) -> Result<Groundwork, Stop> {
        /// A tour ends as soon as it has seen everything, and then saves a second survey, so it is given plenty.
        const LEAST_TOUR_STEPS: u64 = 1 << 24;
        let seen = Seen::on_a_tour(checker.model, is_winnable, &budget.share(steps.max(LEAST_TOUR_STEPS), 0.3));
        let is_wanted = |stmt: &Stmt| !matches!(stmt.kind, StmtKind::Mark(_)) || seen.is_open(stmt);
        let task = Task::watching(checker.model, Watch::Parts).rewritten(|block| filtered(block, &is_wanted));
        let reach = Reach::of(&task, &budget)?;
        let mut needs_proof = false;
        for body in fold(&task, &reach).bodies() {
            walk(body, &[], &mut |stmt| needs_proof |= matches!(stmt.kind, StmtKind::Mark(_)));
        }
        if !needs_proof {
            return Ok(Groundwork::Toured(seen, reach.domains));
        }
        let mut survey = survey_marks(checker, &task, &seen, budget).map_err(|stuck| stuck.0)?;
        Coverage::of(&mut survey, seen, reach.domains).map(Groundwork::Finished)
    }

    pub(super) fn finish(self, errors: &mut Survey) -> Result<Coverage, Stop> {
        match self {
            Groundwork::Finished(coverage) => Ok(coverage),
            Groundwork::Toured(seen, domains) => Coverage::of(errors, seen, domains),
        }
    }
}

impl Coverage {
    fn of(survey: &mut Survey, seen: Seen, domains: Vec<Values>) -> Result<Coverage, Stop> {
        let model = survey.task.model;
        let mut coverage = Coverage {
            reached: vec![false; model.parts.len()],
            kept: vec![false; model.parts.len()],
            faulting: faulting(survey)?,
            values: model.initial_state().into_iter().map(Values::one).collect(),
            rooms_played_in: domains[YOU].clone(),
            assignments: HashSet::new(),
            is_place: places(model),
        };
        let (accepted, mut marks) = coverage.take_in(survey)?;
        for (part, mark) in seen.marks {
            (coverage.reached[part], coverage.kept[part]) = (true, true);
            marks.insert((part, Some(mark)));
        }
        let mut tracker =
            Tracker { eval: Evaluator::new(&domains), marks: &marks, coverage: &mut coverage, follows_you: Vec::new() };
        let actions = model
            .actions
            .iter()
            .enumerate()
            .filter(|(action, _)| accepted.contains(action))
            .map(|(_, action)| &action.body);
        let after_turn = (!accepted.is_empty()).then_some(&model.after_turn);
        actions.chain(after_turn).chain([&model.start]).chain(&model.routines).for_each(|body| tracker.block(body));
        for var in tracker.follows_you {
            coverage.values[var] = coverage.values[var].union(&coverage.values[YOU]);
        }
        coverage.rooms_played_in = coverage.rooms_played_in.intersection(&coverage.values[YOU]);
        if survey.task.domains[YOU].only().is_none() {
            coverage.rooms_played_in =
                coverage.rooms_played_in.intersection(&survey.explorer.values_in(survey.idle)[YOU]);
        }
        Ok(coverage)
    }

    /// Notes the events that can happen, and returns the actions and the marks that are in some kept turn.
    fn take_in(&mut self, survey: &Survey) -> Result<(HashSet<ActionId>, Marks), Stop> {
        let (model, explorer) = (survey.task.model, &survey.explorer);
        let applying = explorer.crossing(&explorer.rules_where(|_| true), survey.reachable, survey.reachable)?;
        let of_play: Vec<usize> = applying.iter().copied().filter(|&rule| !explorer.label(rule).is_probe).collect();
        let keeping: HashSet<usize> = explorer.crossing(&of_play, survey.reachable, survey.live)?.into_iter().collect();
        let (mut accepted, mut marks) = (HashSet::new(), HashSet::new());
        for rule in applying {
            let (label, is_kept) = (explorer.label(rule), keeping.contains(&rule));
            accepted.extend(label.action.filter(|_| is_kept));
            for event in &label.events {
                if let Event::Reached(part, mark) = *event {
                    self.reached[part] = true;
                    self.kept[part] |= is_kept || mark.is_none();
                    marks.extend((is_kept || mark.is_none()).then_some((part, mark)));
                }
            }
        }
        let declarations: HashSet<Span> =
            accepted.iter().map(|&action: &ActionId| model.actions[action].span).collect();
        for (id, part) in model.parts.iter().enumerate().filter(|(_, part)| part.kind == PartKind::Action) {
            (self.reached[id], self.kept[id]) = (declarations.contains(&part.span), declarations.contains(&part.span));
        }
        Ok((accepted, marks))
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

/// Leaves shorthands out only if the tour has seen all that their steps seem to get to.
fn survey_marks<'a>(
    checker: &Checker<'a>,
    task: &Task<'a>,
    seen: &Seen,
    budget: Budget<'a>,
) -> Result<Survey<'a>, Stuck> {
    let survey = checker.survey(task, checker.shrink(), budget)?;
    let is_settled = |&rule: &usize| match &survey.explorer.label(rule).events[..] {
        [] | [Event::Doubt] => false,
        events => events.iter().all(|event| !matches!(event, Event::Reached(part, _) if !seen.parts[*part])),
    };
    if survey.happening(|event| *event == Event::Doubt, survey.reachable)?.iter().all(is_settled) {
        return Ok(survey);
    }
    Survey::of(survey.task, Shrink { shorthands: false, ..checker.shrink() }, survey.explorer.into_budget())
}

fn faulting(survey: &mut Survey) -> Result<HashSet<Span>, Stop> {
    let faults = survey.happening(|event| matches!(event, Event::Fault(_)), survey.reachable)?;
    let (mut first, later): (Vec<usize>, Vec<usize>) =
        faults.into_iter().partition(|&rule| survey.explorer.label(rule).action.is_some());
    let about_to = survey.explorer.step(Rules::Listed(&later), survey.reachable)?;
    let doomed = survey.on_the_way_to(about_to)?;
    first.extend(survey.explorer.crossing(&survey.commands(), survey.idle, doomed)?);
    Ok(first
        .into_iter()
        .filter_map(|rule| survey.explorer.label(rule).action)
        .map(|action| survey.task.model.actions[action].span)
        .collect())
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
    marks: &'a Marks,
    coverage: &'a mut Coverage,
    /// The variables that are set to `here`, which is known only at the end.
    follows_you: Vec<VarId>,
}

impl Tracker<'_> {
    fn block(&mut self, block: &[Stmt]) {
        if let Some(&Stmt { id, kind: StmtKind::Mark(part), .. }) = block.first()
            && !self.marks.contains(&(part, Some(id)))
            && !self.marks.contains(&(part, None))
        {
            return;
        }
        for stmt in block {
            stmt.blocks().for_each(|inner| self.block(inner));
            let StmtKind::Set(var, value) = &stmt.kind else { continue };
            self.coverage.assignments.insert(stmt.span);
            match value {
                &Expr::HERE => self.follows_you.push(*var),
                _ => {
                    self.coverage.values[*var] =
                        self.coverage.values[*var].union(&self.eval.values(&Facts::default(), value))
                }
            }
        }
    }
}
