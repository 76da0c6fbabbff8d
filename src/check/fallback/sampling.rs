//! Looks for errors along a win, a step to either side of it, and at the last moment that it can be put off to.

use crate::budget::Stop;
use crate::check::errors::{assertion, dead_end, fault};
use crate::check::witness::Shown;
use crate::check::{Cause, Checker, Finding};
use crate::dataflow;
use crate::model::*;
use crate::play::{Game, Outcome, Path, Response, Step};
use crate::search::Estimator;
use crate::source::Span;
use hashbrown::HashSet;

pub(in crate::check) fn find(checker: &mut Checker, win: Option<&Path>) -> Result<(), Stop> {
    let mut sampler = Sampler::new(checker)?;
    sampler.stray(win, false)?;
    win.map_or(Ok(()), |win| sampler.dawdle(win))?;
    sampler.stray(win, true)
}

struct Sampler<'c, 'a> {
    checker: &'c mut Checker<'a>,
    task: Task<'a>,
    estimator: Option<Estimator>,
    reported: HashSet<Span>,
}

impl<'c, 'a> Sampler<'c, 'a> {
    fn new(checker: &'c mut Checker<'a>) -> Result<Self, Stop> {
        let task = dataflow::sliced(&Task::watching(checker.model, Watch::Asserts), checker.budget)?;
        let waived = checker.model.waivers.iter().map(|waiver| waiver.declaration);
        let reported = checker.report.findings.iter().map(Finding::span).chain(waived).collect();
        Ok(Sampler { estimator: Estimator::new(&task, checker.budget)?, checker, task, reported })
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
            let is_new = |action: &ActionId| !self.reported.contains(&model.actions[*action].span);
            let accepted = |action: &ActionId| game.clone().play(model.command(*action)).response == Response::Accepted;
            let actions: Vec<ActionId> = model.actions_here(game.state()).filter(is_new).filter(accepted).collect();
            let Some(late) = actions.first().map(|_| self.last_moment(game)).transpose()?.flatten() else { continue };
            for action in actions {
                let Some(shown) = self.checker.every_outcome(&self.task, Some((&late, action))).next() else {
                    continue;
                };
                let declaration = model.actions[action].span;
                let goes_on = shown.reply.response == Response::Accepted && shown.game.outcome() == Outcome::Playing;
                if goes_on && !self.reported.contains(&declaration) && self.checker.can_win(&shown.game) == Some(false)
                {
                    self.report_fatal(declaration, &shown, Some(cause.clone()));
                }
            }
        }
        Ok(())
    }

    /// A game that can be won, after as much waiting as is known to leave it so; `None` if waiting does no harm.
    fn last_moment(&self, game: Game<'a>) -> Result<Option<Game<'a>>, Stop> {
        const MOST_WAITS: usize = 1 << 12;
        let (model, here) = (self.checker.model, game.state()[YOU]);
        let is_wait = |candidate: &&Move| candidate.body.is_empty() && candidate.scope.contains(here);
        let Some(wait) = self.task.moves.iter().find(is_wait) else { return Ok(None) };
        let wait = Step { command: model.command(wait.action).into(), luck: Vec::new() };
        let after = |waits: usize| {
            let mut game = game.clone();
            (0..waits).for_each(|_| _ = game.play_step(&wait));
            self.checker.budget.spend(waits * model.vars.len()).map(|()| game)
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

    fn report_fatal(&mut self, declaration: Span, shown: &Shown, cause: Option<Cause>) {
        self.reported.insert(declaration);
        let finding = dead_end::finding(self.checker, declaration, shown, &self.task, None).because(cause);
        self.checker.report.findings.push(finding);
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
        let (model, budget) = (self.checker.model, self.checker.budget);
        let mut onward = Vec::new();
        for shown in
            self.checker.every_outcome(&self.task, Some((game, action))).take(MOST_OUTCOMES).collect::<Vec<_>>()
        {
            budget.spend(model.vars.len() + shown.path.steps.len())?;
            self.report_broken(&shown);
            let state = shown.game.state();
            if shown.game.outcome() != Outcome::Playing || state == game.state() {
                continue;
            }
            let is_dead =
                self.estimator.as_mut().map(|estimator| estimator.estimate(|var| state[var], budget)).transpose()?
                    == Some(None);
            let declaration = model.actions[action].span;
            if !is_dead {
                onward.push(shown.game);
            } else if !self.reported.contains(&declaration)
                && (is_known_winnable || self.checker.can_win(game) == Some(true))
            {
                self.report_fatal(declaration, &shown, None);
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
