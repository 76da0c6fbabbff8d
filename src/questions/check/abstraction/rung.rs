//! The turns of an abstraction that may leave no win, and who could be blamed for them.

use super::{Abstraction, Coarseness, Holding};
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
    /// The real rules that no mark excuses, and all that they lead to there from `winning`.
    unexcused: Vec<usize>,
    fallen: Set,
    /// Whether any real rule leads there, excused or not.
    pub is_ever_lost: bool,
}

const TIPS_FOR_A_SUSPECT: usize = 2;

/// Where a search of the real story may find the dead end that an abstraction could not rule out.
#[derive(Clone)]
pub struct Tip {
    /// Those who may be to blame.
    pub suspects: Vec<Suspect>,
    /// Where the story can still be won.
    pub place: Cond,
    pub then: Mishap,
}

#[derive(Clone)]
pub enum Mishap {
    Action(ActionId),
    /// Whatever leads soonest to where this holds.
    Reaching(Cond),
}

impl<'a> Rung<'a> {
    /// `None` if what it is lax about may decide whether there is a win.
    pub fn of(
        checker: &Checker<'a>,
        task: &Task<'a>,
        holding: Holding,
        coarseness: Coarseness,
        budget: &Budget<'a>,
    ) -> Result<Option<Rung<'a>>, Stop> {
        let (mut space, rank) = (Abstraction::of(checker, task, holding, coarseness, budget.clone())?, holding.freely);
        let (reachable, play) = (space.reachable, space.play(rank));
        let won = space.satisfying(reachable, None)?;
        let Some(mut winning) = space.explorer.surely_back(&play, won, reachable)? else { return Ok(None) };
        if !space.begins_in(winning) {
            winning = EMPTY;
        }
        let mut rung =
            Rung { space, rank, winning, doomed: EMPTY, unexcused: Vec::new(), fallen: EMPTY, is_ever_lost: false };
        let lost = rung.space.explorer.without(reachable, winning)?;
        let (dead, within_turns) = (rung.space.at_rest(lost)?, rung.space.within_turns(rank));
        rung.doomed = rung.space.explorer.reach_back(Rules::Listed(&within_turns), dead, lost)?;
        let is_marked = |action| checker.suspects.waiver(checker.model, checker.suspects.of_action(action)).is_some();
        let is_excused = |&rule: &usize| rung.space.explorer.label(rule).action.is_some_and(is_marked);
        let (excused, unexcused): (Vec<usize>, Vec<usize>) = rung.real_rules().into_iter().partition(is_excused);
        let explorer = &mut rung.space.explorer;
        rung.fallen = explorer.step_into(Rules::Listed(&unexcused), winning, rung.doomed)?;
        rung.is_ever_lost =
            rung.fallen != EMPTY || explorer.step_into(Rules::Listed(&excused), winning, rung.doomed)? != EMPTY;
        rung.unexcused = unexcused;
        Ok(Some(rung))
    }

    fn real_rules(&self) -> Vec<usize> {
        self.space.play(self.rank).into_iter().filter(|&rule| !self.space.origin(rule).is_a_choice).collect()
    }

    /// All that can follow a fatal rule, short of the end.
    pub fn future(&mut self) -> Result<Set, Stop> {
        self.after(self.fallen)
    }

    /// The same, after some lost states.
    pub fn after(&mut self, set: Set) -> Result<Set, Stop> {
        let (first, play) = (self.space.explorer.intersection(set, self.doomed)?, self.space.play(self.rank));
        // Just what can follow, turn by turn, is a harder set than all that is lost, and of no use if time is not folded away.
        if first != EMPTY && self.space.explorer.system.is_half_folded && self.rank == 0 {
            return Ok(self.doomed);
        }
        let all = self.space.explorer.reach_loosely(Rules::Listed(&play), first)?;
        self.space.explorer.intersection(all, self.doomed)
    }

    /// Grows `winning` to what can win at a higher rank, and gives the states of `among` that it has gained.
    /// It must not be lax.
    pub fn gains(&mut self, rank: usize, winning: &mut Set, among: Set) -> Result<Set, Stop> {
        let (play, explorer) = (self.space.play(rank), &mut self.space.explorer);
        let lost = explorer.without(among, *winning)?;
        *winning = explorer.reach_back(Rules::Listed(&play), *winning, self.space.reachable)?;
        explorer.intersection(lost, *winning)
    }

    /// Those who may lose a win that not even the highest rank, whose states are `saved`, could get back.
    pub fn past_saving(&mut self, saved: Set, tips: &mut Vec<Tip>) -> Result<Vec<Suspect>, Stop> {
        if self.fallen == EMPTY {
            return Ok(Vec::new());
        }
        // A turn begins where real play can win, but its luck may first lose that and only then lose all.
        let is_a_command = |rule: &usize| self.space.explorer.label(*rule).action.is_some();
        let commands = Vec::from_iter(self.unexcused.iter().copied().filter(is_a_command));
        let others = Vec::from_iter(self.real_rules().into_iter().filter(|rule| !is_a_command(rule)));
        let explorer = &mut self.space.explorer;
        let hopeless = explorer.without(self.doomed, saved)?;
        let rules =
            [explorer.crossing(&commands, self.winning, hopeless)?, explorer.crossing(&others, saved, hopeless)?];
        let mut culprits = Vec::new();
        for rule in rules.concat() {
            let suspects = &self.space.origin(rule).suspects;
            let times = |suspect| culprits.iter().filter(|&own| own == suspect).count();
            let is_news = suspects.iter().any(|suspect| times(suspect) < TIPS_FOR_A_SUSPECT);
            culprits.extend(suspects.iter().copied().filter(|_| is_news));
            if is_news {
                tips.extend(self.tip_through(rule, hopeless)?);
            }
        }
        Ok(culprits)
    }

    fn tip_through(&mut self, rule: usize, to: Set) -> Result<Option<Tip>, Stop> {
        let (suspects, explorer) =
            (Vec::from_iter(self.space.origin(rule).suspects.iter().copied()), &mut self.space.explorer);
        let Some(action) = explorer.label(rule).action else {
            let lost = explorer.step_into(Rules::Listed(&[rule]), self.winning, to)?;
            let late = self.after(lost)?;
            return self.tip_into(suspects, late);
        };
        let before = explorer.step_back(Rules::Listed(&[rule]), to, self.winning)?;
        Ok(explorer.cube_in(before, self.space.reachable)?.map(|place| Tip {
            suspects,
            place,
            then: Mishap::Action(action),
        }))
    }

    pub fn tip_into(&mut self, suspects: Vec<Suspect>, lost: Set) -> Result<Option<Tip>, Stop> {
        let within_turns = self.space.within_turns(self.rank);
        let (reachable, explorer) = (self.space.reachable, &mut self.space.explorer);
        let brink = explorer.step_back(Rules::Listed(&self.unexcused), lost, self.winning)?;
        let brink = explorer.reach_back(Rules::Listed(&within_turns), brink, self.winning)?;
        let earlier = explorer.step_back(Rules::All, brink, self.winning)?;
        let (brink, earlier) = (self.space.at_rest(brink)?, self.space.at_rest(earlier)?);
        let explorer = &mut self.space.explorer;
        let Some(view) = explorer.nearest(if brink == EMPTY { earlier } else { brink }) else { return Ok(None) };
        let place = explorer.cube_in(if brink == EMPTY { earlier } else { brink }, reachable)?;
        // The dead end is described as it follows from that one state.
        let start = explorer.single(&view)?;
        let begun = explorer.step(Rules::All, start)?;
        let begun = explorer.union(start, begun)?;
        let turn = explorer.reach_loosely(Rules::Listed(&within_turns), begun)?;
        let turn = explorer.intersection(turn, lost)?;
        let (near, dead) = (self.space.at_rest(turn)?, self.space.at_rest(lost)?);
        let then = self.space.explorer.cube_around(if near == EMPTY { dead } else { near }, dead, reachable)?;
        Ok(place.zip(then).map(|(place, then)| Tip { suspects, place, then: Mishap::Reaching(then) }))
    }

    /// Whether luck in `start` may leave no win, which is its fault whatever could be held back.
    pub fn may_begin_lost(&mut self) -> Result<bool, Stop> {
        let is_of_start = |&rule: &usize| self.space.origin(rule).suspects.contains(&Suspect::Start);
        let rules = Vec::from_iter(self.unexcused.iter().copied().filter(is_of_start));
        Ok(self.space.explorer.step_into(Rules::Listed(&rules), self.winning, self.doomed)? != EMPTY)
    }

    /// Those who may be blamed for starting a clock.
    pub fn starters(
        &mut self,
        checker: &Checker,
        clock: Suspect,
        late: Set,
        tips: &mut Vec<Tip>,
    ) -> Result<Vec<Suspect>, Stop> {
        let (starters, mut doubted) = (checker.suspects.starters(checker.model, clock), Vec::new());
        let may_start = |action: ActionId| starters.contains(&checker.suspects.of_action(action));
        let rules = self
            .unexcused
            .iter()
            .copied()
            .filter(|&rule| !starters.is_empty() && self.space.explorer.label(rule).action.is_none_or(may_start));
        let (commands, others): (Vec<usize>, Vec<usize>) =
            rules.partition(|&rule| self.space.explorer.label(rule).action.is_some());
        if self.space.explorer.step_back(Rules::Listed(&others), late, self.winning)? != EMPTY {
            return Ok(starters);
        }
        for rule in self.space.explorer.crossing(&commands, self.winning, late)? {
            if !self.space.origin(rule).suspects.iter().all(|own| doubted.contains(own)) {
                doubted.extend(&self.space.origin(rule).suspects);
                tips.extend(self.tip_through(rule, late)?);
            }
        }
        Ok(doubted)
    }

    /// Whether no play within a set can linger. No play must lead out of it but to an ending.
    pub fn ends_in_time(&mut self, checker: &Checker<'a>, task: &Task<'a>, set: Set) -> Result<bool, Stop> {
        let resting = self.space.at_rest(set)?;
        ends_in_time(checker, task, &self.space.values_in(resting), &self.space.explorer.spare())
    }
}
