//! On generated stories, every way of running or searching a story must agree with brute force.
//!
//! `NFG_SEEDS=0..20000 cargo test --release agreement::` tries more of them, and `NFG_STORY=FILE` puts that story
//! in the place of each, which helps to cut a failing one down.

mod abstracting;
mod blaming;
mod brute;
mod carrying;
mod charting;
mod checking;
mod directing;
mod doors;
mod fairs;
mod measuring;
mod oracle;
mod passes;
mod planning;
mod relaxing;
mod solving;
mod touring;
mod truth;
mod turns;
mod warning;

use crate::generators::estate::{Estate, Flaw, Hands};
use crate::generators::medley::Medley;
use crate::seeds::seeds;
use brute::Graph;
use nfg::threshold::{are_tiny, with_tiny};
use nfg::{Budget, Source, Story};

pub struct Case<'a> {
    pub seed: u64,
    pub text: &'a str,
    pub story: &'a Story,
    pub graph: Graph<'a>,
    /// A condition on the story's states.
    pub condition: Source,
}

/// No answer here depends on the clock.
pub fn untimed() -> Budget<'static> {
    Budget::new(std::time::Duration::MAX, 2 << 30)
}

/// Does something with the usual thresholds and again with tiny ones, which send small stories the way of large ones.
fn at_both_sizes(mut work: impl FnMut()) {
    with_tiny(false, &mut work);
    with_tiny(true, &mut work);
}

fn errand(seed: u64) -> (String, String) {
    (crate::generators::errand::errand(seed), "game.lose".into())
}

fn medley_or_estate(seed: u64) -> (String, String) {
    if seed % 8 != 7 {
        let mut medley = Medley::new(seed);
        let (story, condition) = (medley.story(), medley.condition());
        let point = if seed.is_multiple_of(3) { format!("point moment ({condition});\n") } else { String::new() };
        return (story + &point, condition);
    }
    let mut rng = fastrand::Rng::with_seed(seed);
    let estate = Estate {
        seed,
        wings: rng.usize(1..=2),
        rooms_in_a_wing: 2,
        trinkets: usize::from(rng.u32(..4) == 0),
        hands: [Hands::Unlimited, Hands::Tallied(2), Hands::Counted(2), Hands::Tallied(1)][rng.usize(..4)],
        lively: rng.u32(..6) == 0,
        flaw: [Flaw::None, Flaw::OneWay, Flaw::Latch, Flaw::Waste, Flaw::Short][rng.usize(..5)],
    };
    (estate.story(), "count(portable in r1) == 1 && here == r0".into())
}

pub fn for_each_seed(count: u64, mut check: impl FnMut(u64)) {
    seeds(count).for_each(|seed| at_both_sizes(|| check(seed)));
}

/// Runs `check` on the stories of the first `seeds` seeds that have at most `most_states` states.
pub fn for_each_story(seeds: u64, most_states: usize, check: impl FnMut(&Case)) {
    for_each(medley_or_estate, seeds, most_states, check);
}

/// The same for stories with lamps, thieves and deadlines.
pub fn for_each_errand(seeds: u64, most_states: usize, check: impl FnMut(&Case)) {
    for_each(errand, seeds, most_states, check);
}

/// The same for small games with the mechanisms that the abstractions are for.
pub fn for_each_saga(seeds: u64, most_states: usize, check: impl FnMut(&Case)) {
    for_each(|seed| (crate::generators::saga::saga(seed), "game.lose".into()), seeds, most_states, check);
}

/// The same for journeys on which luck does harm.
pub fn for_each_gamble(seeds: u64, most_states: usize, check: impl FnMut(&Case)) {
    for_each(|seed| (crate::generators::gamble::gamble(seed), "game.lose".into()), seeds, most_states, check);
}

fn for_each(generate: fn(u64) -> (String, String), seeds: u64, most_states: usize, mut check: impl FnMut(&Case)) {
    struct ShowOnPanic<'a>(u64, &'a str, &'a str);
    impl Drop for ShowOnPanic<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("seed {}, tiny {}, condition {}:\n{}", self.0, are_tiny(), self.2, self.1);
            }
        }
    }
    let (seeds, mut checked) = (self::seeds(seeds), 0);
    for seed in seeds.clone() {
        let (text, condition) = match std::env::var("NFG_STORY") {
            Ok(path) => (std::fs::read_to_string(path).unwrap(), "game.lose".into()),
            Err(_) => generate(seed),
        };
        let _shown = ShowOnPanic(seed, &text, &condition);
        let source = Source::new("generated.nfg", &text);
        let story = Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)));
        if let Some(graph) = Graph::of(story.model(), most_states) {
            let case =
                Case { seed, text: &text, story: &story, graph, condition: Source::new("condition", &condition) };
            at_both_sizes(|| check(&case));
            checked += 1;
        }
    }
    assert!(2 * checked >= seeds.count(), "only {checked} stories were small enough to check");
}
