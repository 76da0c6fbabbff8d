//! Writes a few long plays that between them cover all that a player can get to.
//!
//! A play goes on to the nearest thing that is not yet covered, for as long as there is one. It looks about by itself
//! first, and asks the solver only when that fails.

use super::targets::{Covered, Gap, Target};
use crate::base::budget::{Budget, Stop};
use crate::base::source::Source;
use crate::model::interpreter::{Luck, every_luck};
use crate::model::play::{Game, Outcome, Path, Reply, Response, Step};
use crate::model::*;
use crate::questions::instrument::{Wanted, reach};
use crate::questions::solve::{Shortcuts, Verdict};
use hashbrown::HashSet;
use std::collections::{BTreeSet, VecDeque};

/// The solver's share for a question that can be put off until the next play, and for one about everything at once.
const STEPS_TO_GO_ON: u64 = 1 << 22;
const STEPS_TO_BEGIN: u64 = 1 << 25;

/// Generated tests.
#[derive(Clone, Debug)]
pub struct Suite {
    /// Each with its luck and its expected text.
    pub transcripts: Vec<String>,
    /// What is proved to be out of every player's reach.
    pub unreachable: Vec<Gap>,
    /// What a limit left in doubt.
    pub undecided: Vec<Gap>,
    /// The limit that did.
    pub stopped: Option<Stop>,
}

struct Play<'m> {
    game: Game<'m>,
    lines: Vec<String>,
    hits: BTreeSet<Target>,
}

/// A turn that has been tried, and what it would cover that is still open.
struct Trial {
    step: Step,
    next: State,
    hits: Vec<Target>,
}

pub fn generate(model: &Model, source: &Source, budget: &Budget) -> Suite {
    let nothing = Covered::nothing(model, source);
    let mut tour = Tour { model, budget, open: nothing.open.clone(), unreachable: BTreeSet::new(), plays: Vec::new() };
    let mut stopped = tour.cover().err();
    let directed = (model.playable().end < model.actions.len()).then(|| model.with_the_director_playing());
    if let Some(model) = &directed {
        tour = Tour { model, open: &tour.open | &tour.unreachable, unreachable: BTreeSet::new(), ..tour };
        stopped = tour.cover().err();
    }
    let with_text = |play: Play| {
        let commands = Source::new("", &play.lines.iter().map(|line| format!("\n{line}\n")).collect::<String>());
        super::run::with_text(model, source, &commands).trim_start().to_string()
    };
    let gaps =
        |targets: &BTreeSet<Target>| Vec::from_iter(targets.iter().filter_map(|&target| Gap::of(target, source)));
    let undecided = gaps(&tour.open);
    Suite {
        transcripts: without_spares(tour.plays, &nothing.open).into_iter().map(with_text).collect(),
        unreachable: gaps(&tour.unreachable),
        stopped: (!undecided.is_empty()).then(|| stopped.unwrap_or_else(|| budget.shortfall())),
        undecided,
    }
}

/// Leaves out each play that covers only what the others do.
fn without_spares<'m>(mut plays: Vec<Play<'m>>, wanted: &BTreeSet<Target>) -> Vec<Play<'m>> {
    for index in (0..plays.len()).rev() {
        let play = plays.remove(index);
        if play.hits.intersection(wanted).any(|hit| plays.iter().all(|other| !other.hits.contains(hit))) {
            plays.insert(index, play);
        }
    }
    plays
}

struct Tour<'a> {
    model: &'a Model,
    budget: &'a Budget<'a>,
    open: BTreeSet<Target>,
    unreachable: BTreeSet<Target>,
    plays: Vec<Play<'a>>,
}

impl<'a> Tour<'a> {
    fn cover(&mut self) -> Result<(), Stop> {
        while !self.open.is_empty() && self.begin(self.open.clone(), &self.share(STEPS_TO_BEGIN))? {}
        // A question about one statement is a far smaller one.
        for is_hasty in [true, false] {
            for target in self.open.clone() {
                let share = if is_hasty { self.share(STEPS_TO_BEGIN) } else { self.budget.portion(50) };
                if self.open.contains(&target) && (is_hasty || !matches!(target, Target::Part(_))) {
                    self.begin([target].into(), &share)?;
                }
            }
        }
        Ok(())
    }

    /// A large story needs more work before any search can begin.
    fn share(&self, steps: u64) -> Budget<'a> {
        const USUAL_SIZE: usize = 100_000;
        self.budget.share(steps * (1 + self.model.actions.len() * self.model.vars.len() / USUAL_SIZE) as u64)
    }

    /// Makes a play that gets to one of `targets`, or proves that none does. False if it can do neither.
    fn begin(&mut self, targets: BTreeSet<Target>, share: &Budget) -> Result<bool, Stop> {
        let path = match self.ask(&targets, None, true, share) {
            (_, Some(path)) => path,
            (Verdict::Unwinnable, _) => {
                self.open.retain(|target| !targets.contains(target));
                self.unreachable.extend(targets);
                return Ok(true);
            }
            _ => return self.budget.look().map(|()| false),
        };
        let (game, left) = (Game::new(self.model, &path.start_luck, 0), self.open.len());
        let mut play =
            Play { lines: game.path().lines(), hits: Target::hit_by(game.opening(), self.model).collect(), game };
        self.open.retain(|target| !play.hits.contains(target));
        self.follow(&mut play, &path.steps);
        let went_on = self.go_on(&mut play);
        self.plays.push(play);
        went_on.map(|()| self.open.len() < left)
    }

    fn go_on(&mut self, play: &mut Play<'a>) -> Result<(), Stop> {
        while play.game.outcome() == Outcome::Playing && !self.open.is_empty() {
            let (left, mut steps) = (self.open.len(), None);
            for may_end in [false, true] {
                if steps.is_none() {
                    let share = self.share(STEPS_TO_GO_ON);
                    let solved = || Some(self.ask(&self.open, Some(&play.game), may_end, &share).1?.steps);
                    steps = self.look_about(play.game.state(), may_end)?.or_else(solved);
                }
            }
            self.follow(play, &steps.unwrap_or_default());
            if self.open.len() == left {
                break;
            }
        }
        self.budget.look()
    }

    fn follow(&mut self, play: &mut Play, steps: &[Step]) {
        for step in steps {
            let meaning = |command: &str| self.model.action_for(command, play.game.state());
            let typed =
                Some(step.command.replace(ANY_WORDS, "xyzzy")).filter(|typed| meaning(typed) == meaning(&step.command));
            let command = typed.unwrap_or(step.command.clone());
            let reply = play.game.play_step(&Step { command: command.clone(), luck: step.luck.clone() });
            let sign = if reply.response == Response::Accepted { "" } else { "! " };
            play.lines.push(format!("{sign}{}", Step { command, luck: reply.luck.clone() }));
            for hit in Target::hit_by(&reply, self.model) {
                self.open.remove(&hit);
                play.hits.insert(hit);
            }
        }
    }

    /// The solver's way to one of `targets`, from the start or on from a game.
    fn ask(
        &self,
        targets: &BTreeSet<Target>,
        from: Option<&Game>,
        may_end: bool,
        share: &Budget,
    ) -> (Verdict, Option<Path>) {
        let wanted = Wanted {
            statement: &|stmt| Target::of(stmt, self.model).is_some_and(|target| targets.contains(&target)),
            action: &|action| targets.contains(&Target::Action(self.model.actions[action].span)),
            even_if_undone: false,
            may_end,
        };
        let solution = reach(self.model, &wanted, from.map(Game::state), Shortcuts::NONE, share);
        (solution.verdict, solution.paths.into_iter().next())
    }

    /// The nearest turns that cover something, among the states that each show some fact for the first time. What
    /// changes nothing comes first, and what leaves the room or ends the story last, so as to miss the least.
    fn look_about(&self, from: &State, may_end: bool) -> Result<Option<Vec<Step>>, Stop> {
        const FEW_STATES: usize = 200;
        let (model, mut facts) = (self.model, HashSet::new());
        let mut queue = VecDeque::from([(from.clone(), Vec::new())]);
        for _ in 0..FEW_STATES.max(model.vars.len()) {
            let Some((state, steps)) = queue.pop_front() else { break };
            let (mut idle, mut shown, mut deeds, mut parting) = (Vec::new(), BTreeSet::new(), Vec::new(), None);
            for action in model.actions_here(&state) {
                for Trial { step, next, hits } in self.trials(&state, action) {
                    self.budget.tick()?;
                    let goes_on = next[model.ending] == PLAYING;
                    if next == state {
                        idle.extend(add_all(&mut shown, hits).then_some(step));
                    } else if !hits.is_empty() && goes_on && next[YOU] == state[YOU] {
                        deeds.push(action);
                    } else if !hits.is_empty() && (may_end || goes_on) {
                        parting = parting.or(Some(step));
                    } else if goes_on && idle.is_empty() && deeds.is_empty() {
                        let changed = (0..next.len()).filter(|&var| next[var] != state[var] && next[var] != from[var]);
                        if changed.filter(|&var| facts.insert((var, next[var]))).count() > 0 {
                            queue.push_back((next, [&steps[..], &[step]].concat()));
                        }
                    }
                }
            }
            if !idle.is_empty() || !deeds.is_empty() {
                return Ok(Some([steps, idle, self.in_a_row(state, &deeds, shown)?].concat()));
            } else if let Some(step) = parting {
                return Ok(Some([steps, vec![step]].concat()));
            }
        }
        Ok(None)
    }

    /// Takes each of these actions that still covers something without leaving the room. To look about again after
    /// each would cost the square of their number.
    fn in_a_row(&self, mut state: State, actions: &[ActionId], mut shown: BTreeSet<Target>) -> Result<Vec<Step>, Stop> {
        let mut steps = Vec::new();
        for &action in actions {
            self.budget.tick()?;
            let stays = |trial: &Trial| trial.next[self.model.ending] == PLAYING && trial.next[YOU] == state[YOU];
            let is_news = |trial: &Trial| trial.hits.iter().any(|hit| !shown.contains(hit));
            let trial = self.trials(&state, action).find(|trial| stays(trial) && is_news(trial));
            if let Some(Trial { step, next, hits }) = trial {
                shown.extend(hits);
                steps.push(step);
                state = next;
            }
        }
        Ok(steps)
    }

    /// A few ways that an action can go.
    fn trials(&self, state: &State, action: ActionId) -> impl Iterator<Item = Trial> {
        const MOST_OUTCOMES: usize = 8;
        let play = move |luck: Luck| {
            let mut next = state.clone();
            let reply = Reply::of(self.model.take_turn(&mut next, action, luck), Some(action), self.model);
            let hits = Target::hit_by(&reply, self.model).filter(|hit| self.open.contains(hit)).collect();
            Trial { step: Step { command: self.model.command(action).into(), luck: reply.luck }, next, hits }
        };
        every_luck(play).take(MOST_OUTCOMES)
    }
}

/// Whether any is new.
fn add_all(shown: &mut BTreeSet<Target>, hits: Vec<Target>) -> bool {
    let before = shown.len();
    shown.extend(hits);
    shown.len() > before
}
