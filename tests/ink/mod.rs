//! ink: the language, the findings, and agreement with brute force and with inkjs.
//!
//! `NFG_SEEDS=0..20000 cargo test --release ink::` tries more generated stories.

mod brute;
mod checking;
mod disk;
mod findings;
pub mod generator;
mod mistakes;
mod reference;

use crate::seeds::{seeds, trying};
use nfg::{InkStory, Source};

pub fn compiled(text: &str) -> InkStory {
    let source = Source::new("story.ink", text);
    InkStory::compile(&source).unwrap_or_else(|errors| panic!("{}\n{text}", errors[0].render(&source, false)))
}

/// Every third story is tried with tiny thresholds, so that the methods for large stories meet brute force too.
pub fn for_each_story(count: u64, mut check: impl FnMut(&InkStory)) {
    for seed in seeds(count) {
        let text = generator::story(seed);
        trying(seed, &text, || nfg::threshold::with_tiny(seed % 3 == 2, || check(&compiled(&text))));
    }
}
