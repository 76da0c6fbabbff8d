//! The story as the director searches it. It is derived from the story, so the writer keeps no second model.

use super::score::Rubric;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::{self, Keep, Relevance};
use crate::engines::search::{FfHeuristic, Key, Packed, Space, Turn, Turns};
use crate::model::*;

/// The first three spaces pack states alike.
pub struct World<'m> {
    pub model: &'m Model,
    /// With every command of the player's.
    pub every: Packed,
    /// With those that can lead to a plot point or a win.
    pub purposeful: Packed,
    director: Packed,
    /// The director's actions, cheapest first, and then in the order of the text.
    pub interventions: Vec<(ActionId, &'m Intervention)>,
    /// Only what bears on winning without the director.
    pub winning: (Task<'m>, Packed, Option<FfHeuristic>),
    /// Whether luck has any bearing on that.
    pub has_luck: bool,
    /// For each variable, whether it bears on a win, a plot point, a bound or the score.
    pub matters: Vec<bool>,
    /// All of this is exact for the states whose values are among these.
    covered: Vec<Values>,
    pub rubric: Rubric<'m>,
}

impl<'m> World<'m> {
    /// Covers all that can follow `from`, or else the start.
    pub fn new(model: &'m Model, from: Option<&State>, budget: &Budget) -> Result<World<'m>, Stop> {
        let mut whole = from.into_iter().cloned().fold(Task::with_the_director(model), Task::from_state);
        whole.moves.retain(|one| model.intervention(one.action).is_some() || !model.is_a_glance(one.action));
        let Direction { bounds, features, .. } = &model.direction;
        let mut reads = vec![Read::Var(YOU)];
        for feature in features {
            if let Measure::Formula(formula) = &feature.measure {
                formula.each_read(&mut |read| reads.push(read));
            }
        }
        let read = whole.vars_of(reads).into_iter().filter(|&var| var < model.vars.len());
        let read: Vec<Cond> = read.map(|var| Cond::Is(var, Values::one(whole.initial[var]))).collect();
        whole.probes.extend(model.direction.goals().cloned());
        whole.probes.extend(bounds.iter().map(|bound| bound.condition.clone()).chain(read));

        // Not folded, since a variable that the story never changes may be one that a game does.
        let matters = Relevance::of(&whole, Keep::Needed, budget)?.vars;
        let folded = dataflow::folded(&whole, budget)?;
        let mut player = Relevance::of(&folded, Keep::AllMoves, budget)?.slice(&folded);
        let moves = player.moves.extract_if(.., |candidate| model.intervention(candidate.action).is_some()).collect();
        let director = Packed::new(&Task { moves, ..player.clone() });
        player.probes.truncate(model.direction.goals().count());
        let purposeful = dataflow::purposeful(&player, budget)?;
        player.probes.clear();
        let winning = dataflow::purposeful(&player, budget)?;
        let winning = Relevance::of(&winning, Keep::AllMoves, budget)?.slice(&winning);
        let (space, estimator) = (Packed::new(&winning), FfHeuristic::new(&winning, budget)?);
        let mut interventions: Vec<_> = model.directors_actions().zip(&model.direction.interventions).collect();
        interventions.sort_by_key(|(_, intervention)| intervention.cost);
        Ok(World {
            interventions,
            model,
            every: Packed::new(&player),
            purposeful: Packed::new(&purposeful),
            director,
            has_luck: !winning.chances().is_empty(),
            winning: (winning, space, estimator),
            matters,
            covered: folded.domains,
            rubric: Rubric::of(model),
        })
    }

    pub fn covers(&self, state: &State) -> bool {
        self.covered.iter().zip(state).all(|(values, &value)| values.contains(value))
    }

    pub fn pack(&self, state: &State) -> Key {
        self.every.pack(|var| state[var])
    }

    pub fn reader<'a>(&'a self, state: &'a [u64]) -> impl Fn(VarId) -> Value + 'a {
        |var| self.every.value(state, var)
    }

    pub fn ending(&self, state: &[u64]) -> Value {
        self.every.value(state, self.model.ending)
    }

    pub fn room(&self, state: &[u64]) -> Value {
        self.every.value(state, YOU)
    }

    /// Those of `interventions` that allow something again.
    pub fn allowing(&self) -> impl Iterator<Item = (ActionId, &'m Intervention)> {
        self.interventions.iter().copied().filter(|(_, intervention)| intervention.that(Aim::Allows) != 0)
    }

    /// Where one of the director's actions can lead, with the probabilities; empty if it is refused.
    pub fn outcomes(&self, state: &[u64], action: ActionId, budget: &Budget) -> Result<Vec<(f64, Key)>, Stop> {
        let mut turns = Turns::with_every_luck();
        self.director.turns(state, Some(action), &mut turns, budget)?;
        Ok(turns.iter().map(|turn| (turn.chance(), turn.state.into())).collect())
    }

    /// The other state that such an action is sure to lead to, if there is one.
    pub fn surely(&self, state: &[u64], action: ActionId, budget: &Budget) -> Result<Option<Key>, Stop> {
        let mut turns = Turns::with_every_luck();
        self.director.turns(state, Some(action), &mut turns, budget)?;
        // Each chance halves the ways that luck can go, so none is refused just if those that are kept make a whole.
        let share = |turn: Turn| u128::MAX.checked_shr(turn.luck.len() as u32 + 1).map_or(0, |less| less + 1);
        let is_never_refused = turns.iter().map(share).sum::<u128>() == 1 << 127;
        let first = turns.iter().next().map(|turn| turn.state).filter(|first| is_never_refused && *first != state);
        Ok(first.filter(|first| turns.iter().all(|turn| turn.state == *first)).map(Key::from))
    }
}
