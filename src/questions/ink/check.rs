//! Every error of an ink story, and what no play reaches.

use super::findings;
use super::ledger::{Ledger, endings};
use super::scheduler::{Effort, settle};
use crate::base::budget::Budget;
use crate::base::source::Source;
use crate::front::ink::code::Code;
use crate::questions::check::{Checking, Report};
use fixedbitset::FixedBitSet;
use std::cell::RefCell;
use std::collections::BTreeSet;

pub fn check(code: &Code, source: &Source, asked: Checking, budget: &Budget) -> Report {
    let mut watched = FixedBitSet::with_capacity(code.ops.len());
    let parts = code.parts.iter().filter(|part| findings::is_reported(part, code));
    watched.extend(parts.flat_map(|part| &part.at).map(|&pc| pc as usize));
    let mut ledger = Ledger::new(code, true, endings(code), watched);
    let told = RefCell::new(BTreeSet::new());
    let tell = |ledger: &Ledger| {
        let Some(on_finding) = asked.on_finding else { return };
        for (&fact, play) in ledger.found.iter().filter(|own| told.borrow_mut().insert(*own.0)) {
            let finding = findings::errors::finding(fact, play, code, source);
            finding.iter().filter(|finding| !findings::is_waived(finding, code)).for_each(on_finding);
        }
    };
    let effort = if asked.options.every_warning { Effort::AllTheTime } else { Effort::Bounded };
    let stopped = settle(code, &mut ledger, effort, budget, &tell);
    findings::report(code, source, &ledger, stopped, asked.options.notes)
}
