//! Why a dead end is one: what is never on offer in it, though it leads towards an ending.

use crate::base::source::Source;
use crate::base::words;
use crate::front::ink::code::{Op, Pc};
use crate::front::ink::faults::title;
use crate::front::ink::graph::Graph;
use crate::front::ink::runtime::Game;
use crate::questions::ink::ledger::Sightings;
use fixedbitset::FixedBitSet;

/// It goes by some random plays from there, so it names a few barriers and not all.
pub fn barriers(game: &Game, source: &Source) -> Vec<String> {
    const STEPS: usize = 200_000;
    const TURNS_IN_A_WALK: usize = 40;
    const MOST_NAMED: usize = 3;
    let (code, graph) = (game.code, Graph::of(game.code));
    let (mut sightings, mut dice) =
        (Sightings::beyond(FixedBitSet::with_capacity(code.ops.len())), fastrand::Rng::with_seed(0));
    let (mut walker, mut steps) = (game.clone(), 0);
    while steps < STEPS {
        if !walker.goes_on() || dice.usize(..TURNS_IN_A_WALK) == 0 {
            walker = game.clone();
            (walker.patience, walker.luck.dice) = (STEPS, dice.fork());
        }
        walker.choose(dice.usize(..walker.offers.len()), &mut sightings);
        steps += 100 + walker.steps;
    }
    let seen = sightings.seen;
    let is_an_ending = |pc: Pc| code.op(pc) == Op::End && code.is_a_good_ending(pc) || code.good_endings.contains(&pc);
    let leads_out = |first: Pc| {
        !seen[first as usize]
            && graph.flood([first], |_, to| !seen[to as usize]).ones().any(|pc| is_an_ending(pc as Pc))
    };
    let barrier = |pc: Pc| match code.op(pc) {
        Op::Offer(id) if leads_out(code.choices[id.index()].body) => {
            let choice = &code.choices[id.index()];
            let conditions = Vec::from_iter(choice.conditions.iter().map(|&span| format!("`{}`", source.slice(span))));
            let is_used = choice.once.is_some_and(|counter| game.memory.counts[counter.index()] > 0);
            let reason = if is_used || conditions.is_empty() {
                "is used up".into()
            } else {
                format!("needs {}", words::list(&conditions, "and"))
            };
            Some(format!("{} leads on, but {reason}", title(choice, source)))
        }
        Op::JumpUnless(otherwise) if leads_out(pc + 1) || leads_out(otherwise) => {
            let (condition, line) = (source.slice(code.span(pc)), source.line_name(code.span(pc)));
            Some(format!("the way on needs `{condition}`, on line {line}, to be {}", !seen[pc as usize + 1]))
        }
        _ => None,
    };
    seen.ones().filter_map(|pc| barrier(pc as Pc)).take(MOST_NAMED).collect()
}
