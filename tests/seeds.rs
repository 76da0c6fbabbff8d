//! Which seeds the tests on generated input try.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The first `count` with `NFG_THOROUGH=1`, and otherwise a quarter of them; unless `NFG_SEEDS` names others.
pub fn seeds(count: u64) -> Range<u64> {
    let count = if std::env::var_os("NFG_THOROUGH").is_some() { count } else { count / 4 };
    std::env::var("NFG_SEEDS").map_or(0..count, |range| {
        let (first, end) = range.split_once("..").expect("NFG_SEEDS is a range such as 0..1000");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Shows the input if the work fails.
pub fn trying(seed: u64, input: &str, work: impl FnOnce()) {
    if let Err(panic) = catch_unwind(AssertUnwindSafe(work)) {
        println!("seed {seed}:\n{input}");
        resume_unwind(panic);
    }
}
