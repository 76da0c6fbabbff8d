//! Proves that no player can get stuck, or finds what strands them; and finds the lesser flaws.
//!
//! A check is a list of `obligation`s. The `scheduler` gives counted work to the `provers`, which settle them, on the
//! `state_space` or on an `abstraction`. `blame`
//! says whose fault a dead end is, `explain` why it is one, and `errors` and `lints` put each kind of finding in words.

mod abstraction;
#[doc(hidden)]
pub mod blame;

mod coverage;
mod directed;
mod errors;
mod explain;
mod finding;
mod lints;
mod obligation;
mod oracle;
mod provers;
mod scheduler;
mod state_space;
mod summary;
mod witness;

#[doc(hidden)]
pub use abstraction::abstract_proofs;
pub use finding::{Blame, Cause, Causes, Finding, Kind, Open, Report};

use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::engines::dataflow;
use crate::engines::symbolic::Reductions;
use crate::model::play::Game;
use crate::model::*;
use blame::Suspects;
use hashbrown::HashSet;
use obligation::{Ledger, Obligation, Probes};
use std::sync::OnceLock;

/// Every kind of finding: the errors and `deadline`, the other warnings, and then the notes.
pub static KINDS: std::sync::LazyLock<Vec<&Kind>> =
    std::sync::LazyLock::new(|| errors::KINDS.into_iter().chain(lints::ALL.iter().map(|lint| &lint.kind)).collect());

/// How to check.
#[derive(Clone, Copy, Debug)]
pub struct CheckOptions {
    /// Also report what is no flaw, such as scenery.
    pub notes: bool,
    /// Let the warnings use all the time allowed. Otherwise they get a bounded share of the work.
    pub every_warning: bool,
    /// Leave out the variables that a question does not depend on. Like the rest, it changes only the time.
    pub slice: bool,
    /// Let timers and threads that mind their own business run only when the player waits.
    pub background: bool,
    /// Treat freely connected rooms as one.
    pub regions: bool,
    /// Leave out actions such as "take all" that only do what others can.
    pub shorthands: bool,
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions {
            notes: false,
            every_warning: false,
            slice: true,
            background: true,
            regions: true,
            shorthands: true,
        }
    }
}

/// What to check, and who is waiting to hear.
#[derive(Clone, Copy, Default)]
pub struct Checking<'a> {
    /// How.
    pub options: CheckOptions,
    /// Check only what can follow this game of the same story. Each replay then begins with that game's turns.
    pub from: Option<&'a Game<'a>>,
    /// Is told of each error and deadline as soon as it is found, from any thread, and maybe more than once. The
    /// report has the last word.
    pub on_finding: Option<&'a (dyn Fn(&Finding) + Sync)>,
}

/// What every part of a check reads.
pub struct Checker<'a> {
    model: &'a Model,
    source: &'a Source,
    asked: Checking<'a>,
    suspects: Suspects,
    probes: Probes,
    redundant_guards: OnceLock<HashSet<Site>>,
}

pub fn check(model: &Model, source: &Source, asked: Checking, budget: &Budget) -> Result<Report, Diagnostic> {
    if asked.from.is_some_and(|game| !game.is_of(model)) {
        return Err(Diagnostic::error("the game to go on from is of another story"));
    }
    let checker = Checker::new(model, source, asked);
    // What only the director brings about is not out of reach, so it has a say in the warnings that something is.
    let is_directed = model.playable().end < model.actions.len();
    let is_own = |obligation: &Obligation| !(is_directed && matches!(obligation, Obligation::Never(_)));
    let ledger = scheduler::settle(&checker, Ledger::of(checker.obligations().into_iter().filter(is_own)), budget);
    let absences = match asked.from {
        Some(_) => lints::Absences::default(),
        None if is_directed => directed::absences(&checker, &ledger, budget),
        None => lints::absences(&checker, &ledger, ledger.is_winnable()),
    };
    Ok(summary::report(&checker, ledger, absences, budget))
}

/// The same, of the whole story.
pub fn check_all(model: &Model, source: &Source, options: &CheckOptions, budget: &Budget) -> Report {
    check(model, source, Checking { options: *options, ..Checking::default() }, budget).unwrap_or_default()
}

impl<'a> Checker<'a> {
    fn new(model: &'a Model, source: &'a Source, asked: Checking<'a>) -> Checker<'a> {
        Checker {
            model,
            source,
            asked,
            suspects: Suspects::of(model),
            probes: Probes::of(model),
            redundant_guards: OnceLock::new(),
        }
    }

    /// Winning, from where the check begins.
    fn task(&self, watch: Watch) -> Task<'a> {
        let task = Task::watching(self.model, watch);
        match self.asked.from {
            Some(game) => task.from_state(game.state().clone()),
            None => task,
        }
    }

    /// The same, with all that the errors ask about.
    fn task_for_errors(&self) -> Task<'a> {
        Task { probes: self.probes.conditions.clone(), ..self.task(Watch::Asserts) }
    }

    fn sliced(&self, task: &Task<'a>, budget: &Budget) -> Result<Task<'a>, Stop> {
        if self.asked.options.slice { dataflow::sliced(task, budget) } else { dataflow::folded(task, budget) }
    }

    fn reductions(&self) -> Reductions {
        let CheckOptions { background, regions, shorthands, .. } = self.asked.options;
        Reductions { background, merge: regions, shorthands, ..Reductions::NONE }
    }

    /// Refutes an obligation, and tells whoever is waiting.
    fn report(&self, ledger: &mut Ledger, obligation: Obligation, finding: Finding) {
        let finding = finding.traced(self.source);
        if let Some(tell) = self.asked.on_finding {
            tell(&finding);
        }
        ledger.refute(obligation, vec![finding]);
    }

    fn line(&self, span: Span) -> String {
        self.source.line_name(span)
    }

    /// An action as it was declared, with its parameters: "`take $x`".
    fn declared(&self, span: Span) -> String {
        let header = self.source.slice(span).trim_matches(['(', ')']);
        let words: Vec<&str> = header.split(',').skip(1).filter_map(|word| word.split_whitespace().last()).collect();
        if span == self.model.start_span { "`start`".into() } else { format!("`{}`", words.join(" ")) }
    }
}
