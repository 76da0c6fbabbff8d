//! ink: the language, the findings, and agreement with brute force and with inkjs.
//!
//! `NFG_SEEDS=0..20000 cargo test --release --test ink` tries more generated stories.

mod brute;
mod checking;
mod disk;
mod findings;
mod generator;
mod mistakes;
mod reference;

use nfg::{InkStory, Source};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub fn compiled(text: &str) -> InkStory {
    let source = Source::new("story.ink", text);
    InkStory::compile(&source).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0].render(&source, false)))
}

/// The first `count` seeds, unless `NFG_SEEDS` names others.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    std::env::var("NFG_SEEDS").map_or(0..count, |range| {
        let (first, end) = range.split_once("..").expect("NFG_SEEDS is a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Every third story is tried with tiny thresholds, so that the methods for large stories meet brute force too.
pub fn for_each_story(count: u64, mut check: impl FnMut(&InkStory)) {
    for seed in seeds(count) {
        let text = generator::story(seed);
        let checked =
            catch_unwind(AssertUnwindSafe(|| nfg::threshold::with_tiny(seed % 3 == 2, || check(&compiled(&text)))));
        if let Err(panic) = checked {
            println!("seed {seed}:\n{text}");
            resume_unwind(panic);
        }
    }
}
