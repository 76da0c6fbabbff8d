//! Which seeds the tests on generated input try.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The first `count`, unless `NFG_SEEDS` names others.
pub fn seeds(count: u64) -> Range<u64> {
    std::env::var("NFG_SEEDS").map_or(0..count, |range| {
        let (first, end) = range.split_once("..").expect("NFG_SEEDS is a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// For a slow test: all of these with `NFG_THOROUGH=1`, as in `.ci/run`, and otherwise a quarter.
pub fn if_thorough(count: u64) -> u64 {
    if std::env::var_os("NFG_THOROUGH").is_some() { count } else { count / 4 }
}

/// Shows the input if the work fails.
pub fn trying(seed: u64, input: &str, work: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
        println!("seed {seed}:\n{input}");
        resume_unwind(panic);
    }
}
