//! Searches that list states. They work on any [`Space`]: the story compiled to packed states, or its net.

mod breadth;
mod greedy;
mod layout;
mod listing;
mod markings;
mod packed;
mod pool;
mod relaxed;
mod trim;

pub use breadth::Breadth;
pub use greedy::Greedy;
pub use listing::{Listing, list};
pub use markings::Markings;
pub use packed::Packed;
pub use relaxed::Estimator;
pub use trim::trim;

use crate::budget::{Budget, Stop};
use crate::model::{ActionId, State, Value, VarId};

/// The states of a task, each a fixed number of words, and the turns between them.
pub trait Space {
    fn width(&self) -> usize;
    /// Replaces `out` with the states that play can begin in.
    fn begin(&self, out: &mut Turns, budget: &Budget) -> Result<(), Stop>;
    /// Replaces `out` with the turns that are kept: all of them, or those of one action.
    fn turns(&self, state: &[u64], only: Option<ActionId>, out: &mut Turns, budget: &Budget) -> Result<(), Stop>;
    fn value(&self, state: &[u64], var: VarId) -> Value;
    fn is_goal(&self, state: &[u64]) -> bool;
}

/// A buffer of turns from one state.
#[derive(Default)]
pub struct Turns {
    words: Vec<u64>,
    luck: Vec<bool>,
    /// Each turn's action, and where its words and its luck end.
    ends: Vec<(ActionId, usize, usize)>,
    /// The commands that were run to get these, refused ones included.
    pub tried: u64,
}

pub struct Turn<'a> {
    pub action: ActionId,
    pub state: &'a [u64],
    pub luck: &'a [bool],
}

impl Turns {
    fn clear(&mut self) {
        self.words.clear();
        self.luck.clear();
        self.ends.clear();
        self.tried = 0;
    }

    fn push(&mut self, action: ActionId, state: &[u64], luck: &[bool], budget: &Budget) -> Result<(), Stop> {
        self.words.extend_from_slice(state);
        self.luck.extend_from_slice(luck);
        self.ends.push((action, self.words.len(), self.luck.len()));
        // One turn with many chances has very many outcomes. Half the memory is left for the search itself.
        budget.hold(2 * (bytes_of(&self.words) + bytes_of(&self.luck) + bytes_of(&self.ends)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Turn<'_>> {
        self.ends.iter().scan((0, 0), |starts, &(action, words, luck)| {
            let (first_word, first_luck) = std::mem::replace(starts, (words, luck));
            Some(Turn { action, state: &self.words[first_word..words], luck: &self.luck[first_luck..luck] })
        })
    }
}

pub fn bytes_of<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// A way from a first state to the goal. It has one more state than it has actions.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub states: Vec<Box<[u64]>>,
    pub actions: Vec<ActionId>,
}

impl Route {
    /// The route that passes through these states, which must follow one another.
    pub fn through(states: &[State], space: &impl Space, budget: &Budget) -> Result<Route, Stop> {
        let (mut route, mut turns) = (Route::default(), Turns::default());
        for state in states {
            match route.states.last() {
                None => space.begin(&mut turns, budget)?,
                Some(last) => space.turns(last, None, &mut turns, budget)?,
            }
            let is_next =
                |turn: &Turn| state.iter().enumerate().all(|(var, &value)| space.value(turn.state, var) == value);
            // If they do not follow, the route stops short, and then fails to replay.
            let Some(turn) = turns.iter().find(is_next) else { break };
            route.actions.extend(route.states.last().map(|_| turn.action));
            route.states.push(turn.state.into());
        }
        Ok(route)
    }

    /// The luck that `start` and then each turn need in order to follow it.
    pub fn luck(&self, space: &impl Space, budget: &Budget) -> Result<Vec<Vec<bool>>, Stop> {
        let mut turns = Turns::default();
        let luck_to = |index: usize| {
            match index.checked_sub(1) {
                None => space.begin(&mut turns, budget)?,
                Some(last) => space.turns(&self.states[last], Some(self.actions[last]), &mut turns, budget)?,
            }
            Ok(turns
                .iter()
                .find(|turn| *turn.state == *self.states[index])
                .map(|turn| turn.luck.to_vec())
                .unwrap_or_default())
        };
        (0..self.states.len()).map(luck_to).collect()
    }
}

/// How a search ended.
pub enum End {
    Found(Route),
    /// No state is left: a proof that the goal cannot be reached.
    Exhausted,
}

/// The work that the searches have done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Stats {
    /// States whose turns were worked out.
    pub expanded: u64,
    /// Commands run in those states, refused ones included.
    pub tried: u64,
}

impl Stats {
    fn expand(&mut self, space: &impl Space, state: &[u64], out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        budget.count_state()?;
        space.turns(state, None, out, budget)?;
        self.expanded += 1;
        self.tried += out.tried;
        Ok(())
    }
}
