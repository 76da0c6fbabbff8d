//! The warnings and notes: one to a file, with its page of the manual.

mod always_refused;
mod forced_loss;
mod free_reroll;
mod idle_point;
mod idle_script;
mod idle_thread;
mod lost_ending;
pub mod no_command;
pub mod race;
mod require_in_thread;
pub mod stale_waiver;
mod state_never_read;
mod state_never_set;
mod unentered_node;
mod unreachable_action;
mod unreachable_assertion;
mod unreachable_branch;
mod unreachable_ending;
mod unreachable_room;
mod unreachable_text;
mod unreachable_thing;
mod useless_action;
mod useless_thing;
mod vacuous_assertion;

use super::coverage::{Coverage, Sight};
use super::obligation::{Ledger, Obligation, Status};
use super::state_space::StateSpace;
use super::{Checker, Finding, Kind, Open};
use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Severity;
use crate::base::source::Span;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::engines::symbolic::EMPTY;
use crate::model::*;
use hashbrown::HashSet;

pub struct Lint {
    pub kind: Kind,
    pub find: Find,
}

/// A lint's search, by what it needs.
pub enum Find {
    InText(fn(&Checker, &Budget) -> Found),
    /// `may_apply` is a quick look at the text, which spares most stories the need for the state space.
    InStateSpace {
        may_apply: fn(&Checker) -> bool,
        find: for<'a> fn(&Checker<'a>, &mut StateSpace<'a>) -> Found,
    },
    InCoverage(fn(&Checker, &Coverage) -> Vec<Finding>),
    /// Each warning is an obligation of its own, which some prover lists.
    OneByOne,
}

type Found = Result<Vec<Finding>, Stop>;

pub static ALL: [Lint; 24] = [
    unreachable_room::LINT,
    unreachable_thing::LINT,
    unentered_node::LINT,
    unreachable_action::LINT,
    always_refused::LINT,
    unreachable_branch::LINT,
    unreachable_text::LINT,
    lost_ending::LINT,
    unreachable_ending::LINT,
    idle_thread::LINT,
    idle_script::LINT,
    idle_point::LINT,
    race::LINT,
    state_never_set::LINT,
    state_never_read::LINT,
    no_command::LINT,
    vacuous_assertion::LINT,
    unreachable_assertion::LINT,
    forced_loss::LINT,
    free_reroll::LINT,
    require_in_thread::LINT,
    stale_waiver::LINT,
    useless_action::LINT,
    useless_thing::LINT,
];

impl Lint {
    /// From the middle of a game, only what can happen there is asked about.
    pub fn has_an_obligation(&self, is_the_whole_story: bool, wants_notes: bool) -> bool {
        match self.find {
            Find::InText(_) => is_the_whole_story && (wants_notes || self.kind.severity != Severity::Note),
            Find::InStateSpace { .. } => true,
            Find::InCoverage(_) => false,
            Find::OneByOne => is_the_whole_story && self.kind.code == race::LINT.kind.code,
        }
    }
}

pub fn obligation_of(code: &str) -> Obligation {
    Obligation::Clear(ALL.iter().position(|lint| lint.kind.code == code).unwrap_or(ALL.len()))
}

/// A standard block has parts that not every story needs, and with no win, nothing is needed for one.
pub fn is_worth_saying(checker: &Checker, finding: &Finding, is_winnable: Option<bool>) -> bool {
    const SPARE_PARTS: [&str; 5] =
        ["unreachable-branch", "unreachable-text", "idle-script", "state-never-set", "state-never-read"];
    let may_be_spare = finding.diagnostic.code.is_some_and(|code| SPARE_PARTS.contains(&code));
    !(may_be_spare && checker.source.is_standard(finding.span()))
        && (finding.diagnostic.severity != Severity::Note || is_winnable == Some(true))
}

/// The warnings that something never happens.
#[derive(Default)]
pub struct Absences {
    pub findings: Vec<Finding>,
    pub open: Vec<Open>,
    /// The probes that have been seen to hold.
    pub seen: Vec<Sight>,
}

/// A warning is certain if it stands even should every sight in doubt be seen, and open if it stands only should none.
pub fn absences(checker: &Checker, ledger: &Ledger, is_winnable: Option<bool>) -> Absences {
    let bounds = || checker.model.vars.iter().map(|var| Values::between(var.min, var.max)).collect();
    let domains: Vec<Values> = ledger.domains.clone().unwrap_or_else(bounds);
    let positions = ledger.positions.as_ref().map_or(domains[YOU].clone(), |known| known.intersection(&domains[YOU]));
    let findings = |is_seen: &dyn Fn(Sight) -> bool| {
        let coverage = Coverage {
            is_unwinnable: is_winnable == Some(false),
            ..Coverage::of(checker, is_seen, &domains, &positions)
        };
        let find =
            |lint: &Lint| if let Find::InCoverage(find) = lint.find { find(checker, &coverage) } else { Vec::new() };
        Vec::from_iter(ALL.iter().flat_map(find).filter(|finding| is_worth_saying(checker, finding, is_winnable)))
    };
    let is_seen = |sight| ledger.is_refuted(Obligation::Never(sight));
    let mut absences = Absences {
        findings: findings(&|sight| is_seen(sight) || ledger.is_open(Obligation::Never(sight))),
        open: Vec::new(),
        seen: (0..checker.probes.conditions.len()).map(Sight::Probe).filter(|&sight| is_seen(sight)).collect(),
    };
    let stop_of = |(own, status): (Obligation, &Status)| match (own, status) {
        (Obligation::Never(_), Status::Unknown(stop)) => Some(*stop),
        _ => None,
    };
    if let Some(stopped) = ledger.iter().find_map(stop_of) {
        let key = |finding: &Finding| (finding.diagnostic.code, finding.span());
        let mut known: HashSet<_> = absences.findings.iter().map(key).collect();
        // Some are about code that is reached, but only in turns that are undone.
        let is_tried =
            |sight| is_seen(sight) || matches!(sight, Sight::Reached(_)) && ledger.is_open(Obligation::Never(sight));
        for finding in
            [findings(&is_seen), findings(&is_tried)].concat().into_iter().filter(|finding| known.insert(key(finding)))
        {
            let (code, span) = (finding.diagnostic.code.unwrap_or_default(), finding.span());
            let subject = format!("line {}", checker.line(span));
            absences.open.push(Open { code, severity: Severity::Warning, subject, span: Some(span), stopped });
        }
    }
    absences
}

fn each_statement<'m>(model: &'m Model, mut visit: impl FnMut(&'m Stmt)) {
    model.bodies().for_each(|body| walk(body, &[], &mut visit));
}

fn has_luck(model: &Model) -> bool {
    let mut has_luck = false;
    each_statement(model, |stmt| has_luck |= matches!(stmt.kind, StmtKind::Chance { .. }));
    has_luck
}

/// The first variable of each declaration of a state whose variables are wanted. One for a set has many.
fn declared_states(model: &Model, is_wanted: impl Fn(&[VarId]) -> bool) -> impl Iterator<Item = &Var> {
    let mut declared = indexmap::IndexMap::<Span, Vec<VarId>>::new();
    for var in (0..model.first_implicit).filter(|&var| model.vars[var].kind == VarKind::State) {
        declared.entry(model.vars[var].span).or_default().push(var);
    }
    declared.into_values().filter(move |vars| is_wanted(vars)).map(|vars| &model.vars[vars[0]])
}
