//! Looks for errors along a win, a step to either side of it, and at the last moment that it can be put off to.

use super::hunting;
use crate::budget::{Budget, Stop};
use crate::check::errors::{assertion, dead_end, fault};
use crate::check::witness::Shown;
use crate::check::{Cause, Checker, Finding};
use crate::dataflow;
use crate::model::*;
use crate::play::{Game, Outcome, Path, Response, Step};
use crate::search::Estimator;
use crate::source::Span;
use hashbrown::HashSet;
use std::collections::BTreeMap;

pub(in crate::check) fn find(checker: &mut Checker, win: Option<&Path>) -> Result<(), Stop> {
    /// The rest is kept for explaining what has been found.
    const SHARE_FOR_LOOKING: f64 = 0.8;
    let task = dataflow::sliced(&Task::watching(checker.model, Watch::Asserts), checker.budget)?;
    let waived = checker.model.waivers.iter().flat_map(|waiver| waiver.declarations.clone());
    let mut sampler = Sampler {
        reported: checker.report.findings.iter().map(Finding::span).chain(waived).collect(),
        estimator: Estimator::new(&task, checker.budget)?,
        budget: checker.budget.share(u64::MAX, SHARE_FOR_LOOKING),
        chances: task.chances(),
        fatal: BTreeMap::new(),
        checker,
        task,
    };
    // Running out of budget is how this usually ends.
    _ = sampler.look(win);
    sampler.explain();
    Ok(())
}

struct Sampler<'c, 'a> {
    checker: &'c mut Checker<'a>,
    budget: Budget<'a>,
    task: Task<'a>,
    chances: HashSet<StmtId>,
    estimator: Option<Estimator>,
    /// What needs no more looking for.
    reported: HashSet<Span>,
    /// For each point of no return, a play that shows it, and what is to blame if that is not the action.
    fatal: BTreeMap<Span, (Shown<'a>, Option<Cause>)>,
}

impl<'a> Sampler<'_, 'a> {
    fn look(&mut self, win: Option<&Path>) -> Result<(), Stop> {
        self.stray(win, false)?;
        self.hunt()?;
        win.map_or(Ok(()), |win| self.dawdle(win))?;
        self.stray(win, true)
    }

    fn hunt(&mut self) -> Result<(), Stop> {
        const MOST_STEPS: u64 = 1 << 24;
        let spans: Vec<Span> = hunting::doubtful(&self.task).into_iter().flatten().collect();
        for (nth, span) in spans.iter().enumerate() {
            let share = self.budget.share(MOST_STEPS, 0.5 / (spans.len() - nth) as f64);
            if !self.reported.contains(span)
                && let Ok(Some(shown)) = hunting::hunt(self.checker, &self.task, *span, &share)
            {
                self.report_broken(&shown);
            }
            self.budget.look()?;
        }
        Ok(())
    }

    /// An action's own flaws are explained first, then one of each cause, and the rest if there is time.
    fn explain(mut self) {
        const PROOF: &str = "no win is left, even if the player could keep all that they have and ever get";
        let (mut fatal, mut causes) = (Vec::from_iter(std::mem::take(&mut self.fatal)), HashSet::new());
        fatal.sort_by_cached_key(|(_, (_, cause))| cause.as_ref().map(|cause| !causes.insert(cause.span)));
        for (declaration, (shown, cause)) in fatal {
            let finding = dead_end::finding(self.checker, declaration, &shown, &self.task, None).because(cause);
            let is_plainly_dead = self.is_dead(shown.game.state(), &Budget::unlimited()) == Ok(true);
            self.checker.report.findings.push(finding.note(is_plainly_dead.then(|| PROOF.to_string())));
        }
    }

    /// Tries every command at every turn of a win; and then, if it `goes_on`, the rest of the win after it.
    fn stray(&mut self, win: Option<&Path>, goes_on: bool) -> Result<(), Stop> {
        let path = win.cloned().unwrap_or_default();
        let mut game = Game::new(self.checker.model, &path.start_luck, 0);
        for turn in 0..path.steps.len().max(1) {
            for action in self.checker.model.actions_here(game.state()).collect::<Vec<_>>() {
                for aside in self.try_turn(&game, action, win.is_some())?.into_iter().filter(|_| goes_on) {
                    self.follow(aside, &path, turn)?;
                }
            }
            path.steps.get(turn).inspect(|step| _ = game.play_step(step));
        }
        Ok(())
    }

    /// At each turn of a win, last first, passes all the time that can be spared, and then tries every command.
    fn dawdle(&mut self, win: &Path) -> Result<(), Stop> {
        let model = self.checker.model;
        let Some(stage) = self.task.after_turn.last() else { return Ok(()) };
        let cause = Cause { name: "running out of time".into(), span: stage.span };
        for turn in (0..win.steps.len()).rev() {
            let game =
                Game::after(model, &Path { start_luck: win.start_luck.clone(), steps: win.steps[..turn].to_vec() });
            let is_new = |action: &ActionId| {
                let declaration = &model.actions[*action].span;
                !self.reported.contains(declaration) && !self.fatal.contains_key(declaration)
            };
            let accepted = |action: &ActionId| game.clone().play(model.command(*action)).response == Response::Accepted;
            let actions: Vec<ActionId> = model.actions_here(game.state()).filter(is_new).filter(accepted).collect();
            let Some(late) = actions.first().map(|_| self.last_moment(game)).transpose()?.flatten() else { continue };
            for action in actions {
                let Some(shown) = self.checker.every_outcome(&self.chances, Some((&late, action))).next() else {
                    continue;
                };
                let declaration = model.actions[action].span;
                let goes_on = shown.reply.response == Response::Accepted && shown.game.outcome() == Outcome::Playing;
                if goes_on && !self.reported.contains(&declaration) && self.checker.can_win(&shown.game) == Some(false)
                {
                    self.report_fatal(declaration, shown, Some(cause.clone()));
                }
            }
        }
        Ok(())
    }

    /// A game that can be won, after as much waiting as is known to leave it so; `None` if waiting does no harm.
    fn last_moment(&self, game: Game<'a>) -> Result<Option<Game<'a>>, Stop> {
        const MOST_WAITS: usize = 1 << 12;
        let (model, here) = (self.checker.model, game.state()[YOU]);
        let is_wait =
            |candidate: &&Move| candidate.takes_time && candidate.body.is_empty() && candidate.scope.contains(here);
        let Some(wait) = self.task.moves.iter().find(is_wait) else { return Ok(None) };
        let wait = Step { command: model.command(wait.action).into(), luck: Vec::new() };
        let after = |waits: usize| {
            let mut game = game.clone();
            (0..waits).for_each(|_| _ = game.play_step(&wait));
            self.budget.spend(waits * model.vars.len()).map(|()| game)
        };
        let (mut safe, mut too_many) = (0, MOST_WAITS);
        if self.checker.can_win(&after(too_many)?) == Some(true) {
            return Ok(None);
        }
        while safe + 1 < too_many {
            let middle = safe.midpoint(too_many);
            if self.checker.can_win(&after(middle)?) == Some(true) { safe = middle } else { too_many = middle }
        }
        after(safe).map(Some)
    }

    /// An action that is fatal by itself is worth finding even after a thread has been seen to make it so.
    fn report_fatal(&mut self, declaration: Span, shown: Shown<'a>, cause: Option<Cause>) {
        if cause.is_none() {
            self.reported.insert(declaration);
            self.fatal.remove(&declaration);
        }
        self.fatal.entry(declaration).or_insert((shown, cause));
    }

    fn is_dead(&mut self, state: &State, budget: &Budget) -> Result<bool, Stop> {
        let Some(estimator) = &mut self.estimator else { return Ok(false) };
        Ok(estimator.estimate(|var| state[var], budget)?.is_none())
    }

    /// The thread after which a fatal turn is first seen to be so, unless its action is enough.
    fn blame(
        &mut self,
        before: &State,
        action: ActionId,
        luck: &[bool],
        budget: &Budget,
    ) -> Result<Option<Cause>, Stop> {
        let (model, mut luck) = (self.checker.model, luck.iter().copied());
        let stages = model.stages(before, action, &mut |_, _| luck.next().unwrap_or_default());
        for (stage, state) in stages.iter().enumerate() {
            if (stage == 0 || *state != stages[stage - 1]) && self.is_dead(state, budget)? {
                return Ok(stage.checked_sub(1).map(|stage| self.checker.cause_at(&model.after_turn[stage])));
            }
        }
        Ok(None)
    }

    /// Plays what is still accepted of a path, from some turn on.
    fn follow(&mut self, mut game: Game<'a>, path: &Path, from: usize) -> Result<(), Stop> {
        for step in &path.steps[from.min(path.steps.len())..] {
            let Some(action) = self.checker.model.action_for(&step.command, game.state()) else { break };
            let Some(next) = self.try_turn(&game, action, false)?.into_iter().next() else { break };
            game = next;
        }
        Ok(())
    }

    /// Reports what one turn shows, and returns the games after it that have changed and may still be won.
    fn try_turn(&mut self, game: &Game<'a>, action: ActionId, is_known_winnable: bool) -> Result<Vec<Game<'a>>, Stop> {
        const MOST_OUTCOMES: usize = 8;
        let (model, budget) = (self.checker.model, &self.budget.share(u64::MAX, 1.0));
        let (declaration, mut onward) = (model.actions[action].span, Vec::<Game>::new());
        let outcomes: Vec<Shown> =
            self.checker.every_outcome(&self.chances, Some((game, action))).take(MOST_OUTCOMES).collect();
        for shown in outcomes {
            self.budget.spend(model.vars.len() + shown.path.steps.len())?;
            self.report_broken(&shown);
            let state = shown.game.state();
            if shown.game.outcome() != Outcome::Playing || state == game.state() {
                continue;
            } else if !self.is_dead(state, budget)? {
                onward.push(shown.game);
            } else if !self.reported.contains(&declaration) {
                let cause = self.blame(game.state(), action, &shown.reply.luck, budget)?;
                let is_news = cause.is_none() || !self.fatal.contains_key(&declaration);
                if is_news && (is_known_winnable || self.checker.can_win(game) == Some(true)) {
                    self.report_fatal(declaration, shown, cause);
                }
            }
        }
        Ok(onward)
    }

    fn report_broken(&mut self, shown: &Shown) {
        let mut findings = Vec::new();
        if let Response::Fault(span) = shown.reply.response {
            findings.extend(self.reported.insert(span).then(|| fault::finding(span, shown)));
        }
        for &span in shown.reply.broken_asserts.iter().filter(|&&span| self.reported.insert(span)) {
            findings.push(assertion::inline_finding(self.checker, span, shown));
        }
        for claim in &self.checker.model.assertions {
            if matches!(&claim.claim, Claim::Always(cond) if !cond.holds_in(shown.game.state()))
                && self.reported.insert(claim.span)
            {
                findings.push(assertion::finding(
                    self.checker,
                    claim,
                    "it is false at the end of the replay".into(),
                    Some(&shown.game),
                ));
            }
        }
        self.checker.report.findings.extend(findings);
    }
}
