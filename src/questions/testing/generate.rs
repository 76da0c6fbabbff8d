//! Writes a few long plays that between them cover all that a player can get to.
//!
//! A play goes on to the nearest thing that is not yet covered, for as long as there is one. It asks the `scout` first,
//! and the solver only when that fails.

use super::scout::{Prospect, Scout};
use super::targets::{Covered, Gap, Target};
use crate::base::budget::{Budget, Stop};
use crate::base::source::Source;
use crate::model::play::{Game, Outcome, Path, Response, Step};
use crate::model::*;
use crate::questions::instrument::{Wanted, reach};
use crate::questions::solve::{Question, Shortcuts, Verdict, solve_with};
use std::collections::BTreeSet;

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

pub fn generate(model: &Model, source: &Source, budget: &Budget) -> Suite {
    let nothing = Covered::nothing(model, source);
    let mut tour = Tour::new(model, nothing.open.clone(), budget);
    let mut stopped = tour.walk_through().and_then(|()| tour.cover()).err();
    let directed = (model.playable().end < model.actions.len()).then(|| model.with_the_director_playing());
    if let Some(model) = &directed {
        tour = Tour { plays: tour.plays, ..Tour::new(model, &tour.open | &tour.unreachable, budget) };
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
    prospects: Vec<Prospect>,
    budget: &'a Budget<'a>,
    open: BTreeSet<Target>,
    unreachable: BTreeSet<Target>,
    plays: Vec<Play<'a>>,
}

impl<'a> Tour<'a> {
    fn new(model: &'a Model, open: BTreeSet<Target>, budget: &'a Budget<'a>) -> Tour<'a> {
        let prospects = model.actions.iter().map(|action| Prospect::of(action, model)).collect();
        Tour { model, prospects, budget, open, unreachable: BTreeSet::new(), plays: Vec::new() }
    }

    fn scout(&self) -> Scout<'_> {
        Scout { model: self.model, prospects: &self.prospects, open: &self.open, budget: self.budget }
    }

    /// The first plays begin as a win does, since that opens the most doors for one question to the solver. Its last
    /// turns may have no way back, so each leaves out twice as many of them.
    fn walk_through(&mut self) -> Result<(), Stop> {
        let shortcuts = Shortcuts { only_searches: true, ..Shortcuts::NONE };
        let solution = solve_with(self.model, &Question::default(), shortcuts, &self.share(STEPS_TO_BEGIN));
        let Some(mut win) = solution.unwrap_or_default().paths.pop() else { return self.budget.look() };
        let mut left_out = 1;
        while left_out < win.steps.len() && !self.open.is_empty() {
            win.steps.truncate(win.steps.len() - left_out);
            if self.scout().run_errands(Game::after(self.model, &win).state(), true)?.is_some() {
                self.play(&win)?;
            }
            left_out *= 2;
        }
        Ok(())
    }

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
        let left = self.open.len();
        self.play(&path).map(|()| self.open.len() < left)
    }

    /// Makes a play that begins with a path.
    fn play(&mut self, path: &Path) -> Result<(), Stop> {
        let game = Game::new(self.model, &path.start_luck, 0);
        let mut play =
            Play { lines: game.path().lines(), hits: Target::hit_by(game.opening(), self.model).collect(), game };
        self.open.retain(|target| !play.hits.contains(target));
        for step in path.steps.chunks(1) {
            if self.budget.stopped().is_none() {
                let asides = self.scout().asides(play.game.state());
                self.follow(&mut play, &asides);
            }
            self.follow(&mut play, step);
        }
        let went_on = self.go_on(&mut play);
        self.plays.push(play);
        went_on
    }

    fn go_on(&mut self, play: &mut Play<'a>) -> Result<(), Stop> {
        while play.game.outcome() == Outcome::Playing && !self.open.is_empty() {
            let (left, mut steps) = (self.open.len(), None);
            for may_end in [false, true] {
                if steps.is_none() {
                    let share = self.share(STEPS_TO_GO_ON);
                    let solved = || Some(self.ask(&self.open, Some(&play.game), may_end, &share).1?.steps);
                    steps = self.scout().look_about(play.game.state(), may_end)?.or_else(solved);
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
}
