//! The questions about an ink story. Each is put in a `ledger`, and the `scheduler` settles it: the `hunt` shows what can
//! happen by playing, and `prove` explores abstractions for the rest. `findings` puts the answers in words.

mod hunt;
pub mod ledger;
mod prove;
pub mod scheduler;
mod shrink;

use crate::front::ink::abstraction::Outcome;
use crate::front::ink::code::*;
pub fn experiment(code: &Code, source: &crate::Source, budget: &crate::Budget) {
    let goal = (0..code.ops.len() as Pc).filter(|&pc| matches!(code.op(pc), Op::End | Op::Done)).map(Outcome::Ending).collect();
    let mut watched = fixedbitset::FixedBitSet::with_capacity(code.ops.len());
    watched.extend(code.parts.iter().flat_map(|p| &p.at).filter(|&&pc| { let f = &code.flows[code.flow_at(pc)]; !(f.is_function && f.parameters > 0) }).map(|&pc| pc as usize));
    let mut ledger = ledger::Ledger::new(code, true, goal, watched);
    let t = std::time::Instant::now();
    let done = std::cell::Cell::new(None);
    let stop = scheduler::settle(code, &mut ledger, scheduler::Effort::Bounded, budget, &|l| if l.is_complete() && done.get().is_none() { done.set(Some(t.elapsed())) });
    let name = |pc: &Pc| source.line_name(code.span(*pc));
    let facts = Vec::from_iter(ledger.found.iter().map(|(f, p)| format!("{} {}{}", match f { ledger::Fact::Fault(pc) => format!("fault@{}", source.line(code.span(*pc))), ledger::Fact::Loop(pc) => format!("loop@{}", source.line(code.span(*pc))), o => format!("{o:?}") }, p.choices(), if ledger.shortest.contains(f) {"!"} else {""})));
    println!("complete={} at {:.2?} total {:.2?} steps={}M {stop:?} possible={} loops={} dead={} open={} contra={:?} {:.200}", ledger.is_complete(), done.get(), t.elapsed(), budget.spent() / 1000000, ledger.possible.is_some(), ledger.has_every_loop, ledger.has_every_dead_end, ledger.open().count(), ledger.contradiction(), facts.join(", "));
    if std::env::var("TRACE").is_ok() { for o in ledger.open().take(12) { match o { Outcome::Fault(pc) | Outcome::Slip(pc) | Outcome::Passes(pc) => println!("  {o:?} {:?} {}", code.op(*pc), name(pc)), _ => {} } } }
}
