//! Every state of a small story, on the exact interpreter.

use super::generator::CEILING;
use nfg::front::ink::code::{Code, Op, Pc};
use nfg::front::ink::runtime::{Game, Status, Value, Watcher};
use std::collections::{BTreeMap, BTreeSet, HashMap};

const PATIENCE: usize = 4000;
const MOST_DRAWS: usize = 4;

#[derive(Default)]
pub struct Truth {
    /// Whether nothing was left out.
    pub is_whole: bool,
    /// The fewest choices after which each instruction runs, faults, or slips.
    pub run: BTreeMap<Pc, usize>,
    pub faults: BTreeMap<Pc, usize>,
    pub slips: BTreeMap<Pc, usize>,
    pub has_a_loop: bool,
    pub has_an_ending: bool,
    numbers: HashMap<String, usize>,
    /// For each state with choices: the states that follow, and whether one turn can stop the story well or by an error.
    states: Vec<(BTreeSet<usize>, bool)>,
}

#[derive(Default)]
struct Seen {
    run: Vec<Pc>,
    slips: Vec<Pc>,
}

impl Watcher for Seen {
    fn runs(&mut self, pc: Pc) {
        self.run.push(pc);
    }

    fn slips(&mut self, pc: Pc) {
        self.slips.push(pc);
    }
}

/// What tells one state from another.
fn key(game: &Game) -> String {
    let (code, mut memory) = (game.code, game.memory.clone());
    let is_aged = |counter: usize| {
        code.ops
            .iter()
            .any(|op| matches!(op, Op::TurnsSince(own) if own.index() == counter) || *op == Op::TurnsSinceTarget)
    };
    for counter in 0..memory.counts.len() {
        let is_relevant = memory.counts[counter] > 0 && is_aged(counter);
        memory.visited_at[counter] =
            if is_relevant { CEILING.min(memory.turns - memory.visited_at[counter]) } else { 0 };
        memory.counts[counter] = memory.counts[counter].min(CEILING);
    }
    memory.turns = memory.turns.min(CEILING);
    for (value, global) in memory.globals.iter_mut().zip(&code.globals) {
        if let (Value::Int(number), "tally") = (value, &*global.name) {
            *number = (*number).min(CEILING.into());
        }
    }
    format!("{memory:?} {:?}", Vec::from_iter(game.offers.iter().map(|offer| &offer.thread)))
}

impl Truth {
    pub fn of(code: &Code, most_states: usize) -> Truth {
        let mut truth = Truth { is_whole: true, ..Truth::default() };
        let mut games = Vec::new();
        truth.turn(&Game::for_analysis(code, 0, PATIENCE), None, &mut games);
        let mut next = 0;
        while let Some(game) = games.get(next).cloned() {
            if games.len() > most_states || game.offers.iter().any(|offer| offer.thread.depth() > 6) {
                truth.is_whole = false;
                break;
            }
            for choice in 0..game.offers.len() {
                let (following, can_stop) = truth.turn(&game, Some(choice), &mut games);
                truth.states[next].0.extend(following);
                truth.states[next].1 |= can_stop;
            }
            next += 1;
        }
        truth
    }

    /// Plays one turn with every luck.
    fn turn<'c>(
        &mut self,
        before: &Game<'c>,
        choice: Option<usize>,
        games: &mut Vec<Game<'c>>,
    ) -> (BTreeSet<usize>, bool) {
        let code = before.code;
        let items = (0..code.lists.item_count() as u32).map(|item| Value::from(code.lists.of([item])));
        let candidates = Vec::from_iter((0..4).map(Value::Int).chain(items));
        let (mut scripts, mut following, mut can_stop) = (vec![Vec::new()], BTreeSet::new(), false);
        while let Some(script) = scripts.pop() {
            let (mut game, mut seen) = (before.clone(), Seen::default());
            let drawn = game.play(choice, &script, &mut seen).luck;
            if !drawn.starts_with(&script) {
                continue;
            }
            self.is_whole &= drawn.len() <= MOST_DRAWS;
            for at in script.len()..drawn.len().min(MOST_DRAWS) {
                let others = candidates.iter().filter(|&value| *value != drawn[at]);
                scripts.extend(others.map(|value| [&drawn[..at], std::slice::from_ref(value)].concat()));
            }
            let depth = game.memory.turns as usize;
            seen.run.into_iter().for_each(|pc| _ = self.run.entry(pc).or_insert(depth));
            seen.slips.into_iter().for_each(|pc| _ = self.slips.entry(pc).or_insert(depth));
            match game.status {
                Status::Choosing => {
                    following.insert(*self.numbers.entry(key(&game)).or_insert_with(|| {
                        self.states.push(Default::default());
                        games.push(game);
                        games.len() - 1
                    }));
                }
                Status::Ended(pc) if !code.is_a_good_ending(pc) => {}
                Status::Ended(_) => (self.has_an_ending, can_stop) = (true, true),
                Status::Faulted(pc, _) => (_, can_stop) = (self.faults.entry(pc).or_insert(depth), true),
                Status::Overlong { .. } => {
                    (self.has_a_loop, can_stop) = (self.has_a_loop || drawn.len() <= MOST_DRAWS, true)
                }
            }
        }
        (following, can_stop)
    }

    /// For each state, whether the story can still stop.
    fn live(&self) -> Vec<bool> {
        let mut live = Vec::from_iter(self.states.iter().map(|state| state.1));
        loop {
            let grown = Vec::from_iter(
                self.states.iter().enumerate().map(|(at, state)| live[at] || state.0.iter().any(|&next| live[next])),
            );
            if grown == std::mem::replace(&mut live, grown.clone()) {
                return live;
            }
        }
    }

    pub fn has_a_dead_end(&self) -> bool {
        self.has_an_ending && self.live().contains(&false)
    }

    pub fn is_dead(&self, game: &Game) -> bool {
        game.goes_on() && !self.live()[self.numbers[&key(game)]]
    }
}
