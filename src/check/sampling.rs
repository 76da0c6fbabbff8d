//! When the proof is out of reach, looks for errors along a win and a step to either side of it. All that it finds is
//! real, and all the rest is left undecided.

use super::Checker;
use super::errors::{assertion, dead_end, fault, unwinnable};
use super::witness::Shown;
use crate::budget::Stop;
use crate::dataflow;
use crate::model::*;
use crate::play::{Game, Outcome, Path, Response};
use crate::search::Estimator;
use crate::solve::{Question, Verdict, solve};
use crate::source::Span;
use hashbrown::HashSet;

pub(super) fn look_for_errors(checker: &mut Checker) {
    let solution = solve(checker.model, &Question::default(), &checker.budget.share(u64::MAX, 0.4)).unwrap_or_default();
    checker.report.winnable = (solution.verdict != Verdict::Unknown).then_some(solution.verdict == Verdict::Winnable);
    match checker.report.winnable {
        Some(true) => checker.report.proved.push("the story can be won".into()),
        Some(false) => {
            let finding = unwinnable::finding(checker, None);
            checker.report.findings.push(finding);
        }
        None => checker.report.undecided.push("whether the story can be won".into()),
    }
    // Running out of budget is how this usually ends.
    _ = Sampler::new(checker).and_then(|mut sampler| sampler.explore(solution.paths.first()));

    let has_assertions =
        !checker.model.assertions.is_empty() || checker.model.parts.iter().any(|part| !part.asserts.is_empty());
    let open =
        [(checker.report.winnable != Some(false), "dead ends"), (true, "faults"), (has_assertions, "false assertions")];
    let other = if checker.report.findings.is_empty() { "" } else { "other " };
    checker.report.undecided.extend(
        open.iter().filter(|(applies, _)| *applies).map(|(_, what)| format!("whether there are {other}{what}")),
    );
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
        let reported = checker.model.waivers.iter().map(|waiver| waiver.declaration).collect();
        Ok(Sampler { estimator: Estimator::new(&task, checker.budget)?, checker, task, reported })
    }

    fn explore(&mut self, win: Option<&Path>) -> Result<(), Stop> {
        let path = win.cloned().unwrap_or_default();
        // First single steps off the path; then each of those followed by the rest of the path.
        for goes_on in [false, true] {
            let mut game = Game::new(self.checker.model, &path.start_luck, 0);
            for turn in 0..path.steps.len().max(1) {
                for action in self.checker.model.actions_here(game.state()).collect::<Vec<_>>() {
                    for aside in self.try_turn(&game, action, win.is_some())?.into_iter().filter(|_| goes_on) {
                        self.follow(aside, &path, turn)?;
                    }
                }
                path.steps.get(turn).inspect(|step| _ = game.play_step(step));
            }
        }
        Ok(())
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
            } else if !self.reported.contains(&declaration) && (is_known_winnable || self.can_win(game)) {
                self.reported.insert(declaration);
                let finding = dead_end::finding(self.checker, declaration, &shown, &self.task, None);
                self.checker.report.findings.push(finding);
            }
        }
        Ok(onward)
    }

    fn can_win(&self, game: &Game) -> bool {
        const MOST_STEPS: u64 = 1 << 22;
        let question = Question { from: Some(game), ..Question::default() };
        self.checker.report.winnable == Some(true)
            && solve(self.checker.model, &question, &self.checker.budget.share(MOST_STEPS, 0.2))
                .is_ok_and(|solution| solution.verdict == Verdict::Winnable)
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
