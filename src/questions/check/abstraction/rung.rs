//! The turns of an abstraction that may leave no win, and who could be blamed for them.

use super::{Abstraction, Holding, Widening};
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::{EMPTY, Rules, Set};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::blame::{Suspect, ends_in_time};

pub struct Rung<'a> {
    pub space: Abstraction<'a>,
    /// The rank that its player has at will.
    pub rank: usize,
    /// Empty if the story cannot be won at that rank.
    pub winning: Set,
    /// What cannot win, and can come to rest without ending.
    doomed: Set,
    /// The real rules that lead from the one to the other, but for those that a mark excuses.
    fatal: Vec<usize>,
    /// Whether there are any, excused or not.
    pub is_ever_lost: bool,
}

impl<'a> Rung<'a> {
    pub fn of(
        checker: &Checker<'a>,
        task: &Task<'a>,
        holding: Holding,
        widening: Widening,
        budget: &Budget<'a>,
    ) -> Result<Rung<'a>, Stop> {
        let (mut space, rank) = (Abstraction::of(checker, task, holding, widening, budget.clone())?, holding.freely);
        let (reachable, play) = (space.reachable, space.play(rank));
        let won = space.satisfying(reachable, None)?;
let mut winning = space.explorer.reach_back(Rules::Listed(&play), won, reachable)?;
        if !space.begins_in(winning) {
            winning = EMPTY;
        }
        let mut rung = Rung { space, rank, winning, doomed: EMPTY, fatal: Vec::new(), is_ever_lost: false };
        let lost = rung.space.explorer.without(reachable, winning)?;
        let dead = rung.space.at_rest(lost)?;
        rung.doomed = rung.space.explorer.reach_back(Rules::Listed(&play), dead, lost)?;
        rung.fatal = rung.space.explorer.crossing(&rung.real_rules(), winning, rung.doomed)?;
        rung.is_ever_lost = !rung.fatal.is_empty();
        let is_marked = |action| checker.suspects.waiver(checker.model, checker.suspects.of_action(action)).is_some();
        rung.fatal.retain(|&rule| !rung.space.explorer.label(rule).action.is_some_and(is_marked));
        Ok(rung)
    }

    fn real_rules(&self) -> Vec<usize> {
        self.space.play(self.rank).into_iter().filter(|&rule| !self.space.origin(rule).is_a_choice).collect()
    }

    /// All that can follow a fatal rule, short of the end.
    pub fn future(&mut self) -> Result<Set, Stop> {
        let first = self.space.explorer.step(Rules::Listed(&self.fatal), self.winning)?;
        self.after(first)
    }

    /// The same, after some lost states.
    pub fn after(&mut self, set: Set) -> Result<Set, Stop> {
        let (first, play) = (self.space.explorer.intersection(set, self.doomed)?, self.space.play(self.rank));
        let all = self.space.explorer.reach_loosely(Rules::Listed(&play), first)?;
        self.space.explorer.intersection(all, self.doomed)
    }

    /// Grows `winning` to what can win at a higher rank, and gives the states of `among` that it has gained.
    pub fn gains(&mut self, rank: usize, winning: &mut Set, among: Set) -> Result<Set, Stop> {
        let (play, explorer) = (self.space.play(rank), &mut self.space.explorer);
        let lost = explorer.without(among, *winning)?;
        *winning = explorer.reach_back(Rules::Listed(&play), *winning, self.space.reachable)?;
        explorer.intersection(lost, *winning)
    }

    /// Those who may lose a win that not even the highest rank, whose states are `saved`, could get back.
    pub fn past_saving(&mut self, saved: Set) -> Result<Vec<Suspect>, Stop> {
        if self.fatal.is_empty() {
            return Ok(Vec::new());
        }
        // A turn begins where real play can win, but its luck may first lose that and only then lose all.
        let is_a_command = |rule: &usize| self.space.explorer.label(*rule).action.is_some();
        let commands = Vec::from_iter(self.fatal.iter().copied().filter(is_a_command));
        let others = Vec::from_iter(self.real_rules().into_iter().filter(|rule| !is_a_command(rule)));
        let explorer = &mut self.space.explorer;
        let hopeless = explorer.without(self.doomed, saved)?;
        let rules = [explorer.crossing(&commands, self.winning, hopeless)?, explorer.crossing(&others, saved, hopeless)?];
        Ok(rules.into_iter().flatten().flat_map(|rule| self.space.origin(rule).suspects.clone()).collect())
    }

    /// Those who may be blamed for starting a clock.
    pub fn starters(&self, checker: &Checker, clock: Suspect) -> Vec<Suspect> {
        let (starters, mut doubted) = (checker.suspects.starters(checker.model, clock), Vec::new());
        for &rule in &self.fatal {
            match self.space.explorer.label(rule).action {
                Some(action) if !starters.contains(&checker.suspects.of_action(action)) => {}
                Some(_) => doubted.extend(&self.space.origin(rule).suspects),
                None => return starters,
            }
        }
        doubted
    }

    /// Whether no play within a set can linger. No play must lead out of it but to an ending.
    pub fn ends_in_time(&mut self, checker: &Checker<'a>, task: &Task<'a>, set: Set) -> Result<bool, Stop> {
        let resting = self.space.at_rest(set)?;
        ends_in_time(checker, task, &self.space.values_in(resting), &self.space.explorer.spare())
    }
}
