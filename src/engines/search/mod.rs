//! Searches that list states. They work on any [`Space`]: the story compiled to packed states, or its net.

mod breadth;
mod clocks;
mod greedy;
mod layout;
mod likeliest;
mod listing;
mod markings;
mod packed;
mod pool;
mod relaxed;
mod route;
mod trim;

pub use breadth::Breadth;
pub use clocks::Clocks;
pub use greedy::Greedy;
pub use likeliest::likeliest;
pub use listing::{Listing, list};
pub use markings::Markings;
pub use packed::Packed;
pub(crate) use pool::{Pool, StateId};
pub use relaxed::FfHeuristic;
pub use route::Route;
pub use trim::{Better, tighten, trim};

use crate::base::budget::{Budget, Stop};
use crate::model::program::{ActionId, Value, VarId};

/// A packed state of its own.
pub type Key = smallvec::SmallVec<[u64; 2]>;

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
    /// Each turn's action and surprisal, and where its words and its luck end.
    ends: Vec<(ActionId, f64, usize, usize)>,
    /// The commands that were run to get these, refused ones included.
    pub tried: u64,
    /// Whether to leave out all but the first of the commands that do nothing but pass the turn.
    is_one_wait_enough: bool,
    has_waited: bool,
    /// Whether each state must come with its likeliest luck, even in a turn with very many chances.
    needs_likeliest: bool,
    /// Whether luck that leads to the same point is followed separately, as it must be to be counted or added up.
    needs_every_luck: bool,
    /// If given, each chance goes only the way that is rolled.
    dice: Option<fastrand::Rng>,
}

pub struct Turn<'a> {
    pub action: ActionId,
    pub state: &'a [u64],
    pub luck: &'a [bool],
    /// Minus the logarithm of its luck's probability.
    pub surprisal: f64,
}

impl Turn<'_> {
    pub fn chance(&self) -> f64 {
        (-self.surprisal).exp()
    }
}

impl Turns {
    pub fn with_every_luck() -> Turns {
        Turns { needs_every_luck: true, ..Turns::default() }
    }

    pub fn rolled(dice: fastrand::Rng) -> Turns {
        Turns { dice: Some(dice), ..Turns::default() }
    }

    /// For a search that cares only where a turn leads.
    pub(crate) fn distinct() -> Turns {
        Turns { is_one_wait_enough: true, ..Turns::default() }
    }

    fn clear(&mut self) {
        self.words.clear();
        self.luck.clear();
        self.ends.clear();
        (self.tried, self.has_waited) = (0, false);
    }

    fn push(&mut self, Turn { action, state, luck, surprisal }: Turn, budget: &Budget) -> Result<(), Stop> {
        self.words.extend_from_slice(state);
        self.luck.extend_from_slice(luck);
        self.ends.push((action, surprisal, self.words.len(), self.luck.len()));
        // One turn with many chances has very many outcomes. Half the memory is left for the search itself.
        budget.hold(2 * (bytes_of(&self.words) + bytes_of(&self.luck) + bytes_of(&self.ends)))
    }

    pub fn iter(&self) -> impl Iterator<Item = Turn<'_>> {
        self.ends.iter().scan((0, 0), |starts, &(action, surprisal, words, luck)| {
            let (first_word, first_luck) = std::mem::replace(starts, (words, luck));
            Some(Turn { action, surprisal, state: &self.words[first_word..words], luck: &self.luck[first_luck..luck] })
        })
    }
}

/// Two surprisals that differ by less than this are the same but for rounding.
const ROUNDING: f64 = 1e-9;

pub fn bytes_of<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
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
    pub(crate) fn expand(
        &mut self,
        space: &impl Space,
        state: &[u64],
        out: &mut Turns,
        budget: &Budget,
    ) -> Result<(), Stop> {
        budget.count_state()?;
        space.turns(state, None, out, budget)?;
        self.expanded += 1;
        self.tried += out.tried;
        Ok(())
    }
}
