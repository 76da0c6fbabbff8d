//! What a check must settle, and the ledger of how far it has got.

use super::abstraction::Tip;
use super::blame::Suspect;
use super::coverage::{self, Sight};
use super::errors::assertion::premise;
use super::lints::{self, Lint};
use super::scheduler::{Board, Posts};
use super::{Checker, Finding};
use crate::base::budget::Stop;

use crate::model::play::Path;
use crate::model::*;
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;
use std::sync::Arc;

/// Each is so in a story without flaws, but for `Needless` and `Never`, whose proof is a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obligation {
    Winnable,
    /// It is to blame for no dead end that is an error.
    Harmless(Suspect),
    /// This clock is no deadline that can be missed.
    InTime(Suspect),
    /// This statement never faults.
    Safe(Site),
    /// This `assert` in a body never fails.
    Holds(Site),
    /// This one of [`Model::assertions`] is true.
    Claim(usize),
    /// This one of [`Model::waivers`] excuses nothing.
    Needless(usize),
    /// No play shows this.
    Never(Sight),
    /// Whenever the first script runs while the second waits, the other order would end the turn alike.
    Commute([ScriptId; 2]),
    /// This one of [`lints::ALL`] has nothing to say.
    Clear(usize),
}

impl Obligation {
    /// Whether a check is complete only once it is settled.
    pub fn is_an_error(self) -> bool {
        use Obligation::*;
        matches!(self, Winnable | Harmless(_) | InTime(_) | Safe(_) | Holds(_) | Claim(_))
    }

    pub fn is_about_dead_ends(self) -> bool {
        matches!(self, Obligation::Harmless(_) | Obligation::InTime(_) | Obligation::Needless(_))
    }
}

#[derive(Clone, Debug)]
pub enum Status {
    Unknown(Stop),
    Proved,
    /// With the findings that come of that, if any do.
    Refuted(Vec<Finding>),
}

#[derive(Clone, Default)]
pub struct Ledger {
    entries: IndexMap<Obligation, Status, DefaultHashBuilder>,
    /// Some obligation that has been both proved and refuted.
    pub contradiction: Option<Obligation>,
    board: Option<(Arc<Board>, Posts)>,
    // What provers learn on the way, and leave for the others.
    pub win: Option<Path>,
    /// Values that include all that each variable can have.
    pub domains: Option<Vec<Values>>,
    /// Values that include every position in which a turn can begin.
    pub positions: Option<Values>,
    pub tips: Vec<Tip>,
    pub has_toured: bool,
    pub has_toured_a_win: bool,
    pub has_read_the_marks: bool,
}

impl Ledger {
    pub fn of(obligations: impl IntoIterator<Item = Obligation>) -> Ledger {
        let unknown = obligations.into_iter().map(|obligation| (obligation, Status::Unknown(Stop::Work)));
        Ledger { entries: unknown.collect(), ..Ledger::default() }
    }

    pub fn add(&mut self, obligation: Obligation) {
        self.entries.entry(obligation).or_insert(Status::Unknown(Stop::Work));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Obligation, &Status)> {
        self.entries.iter().map(|(&obligation, status)| (obligation, status))
    }

    pub fn status(&self, obligation: Obligation) -> Option<&Status> {
        self.entries.get(&obligation)
    }

    pub fn is_open(&self, obligation: Obligation) -> bool {
        matches!(self.status(obligation), Some(Status::Unknown(_)))
    }

    pub fn is_proved(&self, obligation: Obligation) -> bool {
        matches!(self.status(obligation), Some(Status::Proved))
    }

    pub fn is_refuted(&self, obligation: Obligation) -> bool {
        matches!(self.status(obligation), Some(Status::Refuted(_)))
    }

    pub fn is_winnable(&self) -> Option<bool> {
        if self.is_open(Obligation::Winnable) { None } else { Some(self.is_proved(Obligation::Winnable)) }
    }

    /// Those that are not settled, out of some.
    pub fn open(&self, is_wanted: impl Fn(Obligation) -> bool) -> Vec<Obligation> {
        let unknown = self.iter().filter(|(_, status)| matches!(status, Status::Unknown(_)));
        unknown.map(|(obligation, _)| obligation).filter(|&obligation| is_wanted(obligation)).collect()
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.entries
            .values()
            .flat_map(|status| if let Status::Refuted(findings) = status { &findings[..] } else { &[] })
    }

    /// Leaves the obligation refuted.
    pub fn take_findings(&mut self, obligation: Obligation) -> Vec<Finding> {
        match self.entries.get_mut(&obligation) {
            Some(Status::Refuted(findings)) => std::mem::take(findings),
            _ => Vec::new(),
        }
    }

    pub fn prove(&mut self, obligation: Obligation) {
        self.settle(obligation, Status::Proved);
    }

    pub fn refute(&mut self, obligation: Obligation, findings: Vec<Finding>) {
        self.settle(obligation, Status::Refuted(findings));
        // A clock that is an error is not also a deadline.
        if let Obligation::Harmless(clock) = obligation
            && self.is_open(Obligation::InTime(clock))
        {
            self.refute(Obligation::InTime(clock), Vec::new());
        }
    }

    /// Proves what is still open of some.
    pub fn prove_the_rest(&mut self, is_wanted: impl Fn(Obligation) -> bool) {
        self.open(is_wanted).into_iter().for_each(|obligation| self.prove(obligation));
    }

    pub fn see(&mut self, sight: Sight) {
        self.refute(Obligation::Never(sight), Vec::new());
    }

    /// Notes what has kept an obligation open.
    pub fn give_up(&mut self, obligation: Obligation, stop: Stop) {
        self.settle(obligation, Status::Unknown(stop));
    }

    /// The first answer stands, unless it lacks a replay. What was not asked is ignored.
    fn settle(&mut self, obligation: Obligation, new: Status) {
        let Some(old) = self.entries.get_mut(&obligation) else { return };
        let is_shown = |findings: &[Finding]| findings.iter().all(|finding| finding.path.is_some());
        match (&*old, &new) {
            (Status::Unknown(_), Status::Unknown(Stop::Work | Stop::Interrupted)) => {}
            (Status::Unknown(_), _) => *old = new,
            (Status::Refuted(known), Status::Refuted(more)) if !is_shown(known) && is_shown(more) => *old = new,
            (Status::Proved, Status::Refuted(_)) | (Status::Refuted(_), Status::Proved) => {
                self.contradiction.get_or_insert(obligation);
            }
            _ => {}
        }
        self.post(obligation);
    }

    /// Tells a board of the errors that it has settled, and goes on doing so.
    pub fn post_to(&mut self, board: Option<(Arc<Board>, Posts)>) {
        self.board = board;
        self.entries.keys().for_each(|&obligation| self.post(obligation));
    }

    fn post(&self, obligation: Obligation) {
        let Some((board, posts)) = self.board.as_ref().filter(|_| obligation.is_an_error()) else { return };
        let is_done = match self.status(obligation) {
            Some(Status::Proved) => true,
            // The other lane may yet find a replay that this one lacks.
            Some(Status::Refuted(findings)) => *posts == Posts::All && !findings.iter().any(Finding::lacks_its_replay),
            _ => false,
        };
        if is_done {
            board.strike(obligation);
        }
    }

    /// Takes another lane's word for what both have refuted.
    pub fn defer_to(&mut self, other: &Ledger) {
        for (obligation, status) in &mut self.entries {
            if let (Status::Refuted(_), Some(theirs @ Status::Refuted(findings))) = (&status, other.status(*obligation))
                && !findings.is_empty()
            {
                *status = theirs.clone();
            }
        }
    }

    /// Takes in the work of another lane.
    pub fn absorb(&mut self, other: Ledger) {
        let strands = |(obligation, status): (Obligation, &Status)| {
            obligation.is_about_dead_ends() && !matches!(status, Status::Proved)
        };
        let may_strand = self.iter().any(strands);
        for (obligation, status) in other.entries {
            self.add(obligation);
            // Blame that a search has laid may be on too little evidence. Only that there is a dead end is certain.
            if !(may_strand && obligation.is_about_dead_ends() && self.is_proved(obligation)) {
                self.settle(obligation, status);
            }
        }
        self.contradiction = self.contradiction.or(other.contradiction);
        self.domains = self.domains.take().or(other.domains);
        self.positions = self.positions.take().or(other.positions);
        self.win = self.win.take().or(other.win);
        self.has_toured |= other.has_toured;
        self.has_toured_a_win |= other.has_toured_a_win;
        self.has_read_the_marks |= other.has_read_the_marks;
    }
}

/// The conditions between turns that the assertions, endings and plot points ask about.
pub struct Probes {
    pub conditions: Vec<Cond>,
    /// For each assertion: what it is about, and what it is conditional on.
    pub claims: Vec<[Option<usize>; 2]>,
    pub endings: Vec<usize>,
    pub points: Vec<usize>,
}

impl Probes {
    pub fn of(model: &Model) -> Probes {
        let mut conditions = Vec::new();
        let mut add = |cond: Cond| {
            conditions.push(cond);
            conditions.len() - 1
        };
        let while_playing = |given: &Cond| Some(Cond::all([model.playing(), given.clone()]));
        let asked_by = |assertion: &Assertion| match &assertion.claim {
            Claim::Always(cond) => [Some(cond.negated()), premise(cond)],
            Claim::Reachable(cond) => [Some(cond.clone()), None],
            Claim::Whenever { given, reachable } => [Some(reachable.clone()), while_playing(given)],
            Claim::Eventually { given: Some(given), .. } => [None, while_playing(given)],
            _ => [None, None],
        };
        let claims = model.assertions.iter().map(|claim| asked_by(claim).map(|cond| cond.map(&mut add))).collect();
        let endings = model.endings.iter().map(|ending| add(Cond::Is(ending.var, Values::one(1)))).collect();
        let points = model.direction.points.iter().map(|point| add(point.condition.clone())).collect();
        Probes { conditions, claims, endings, points }
    }
}

impl Checker<'_> {
    pub(super) fn obligations(&self) -> Vec<Obligation> {
        let (model, is_whole) = (self.model, self.asked.from.is_none());
        let mut obligations = vec![Obligation::Winnable];
        for suspect in self.suspects.all(model).filter(|&suspect| self.suspects.waiver(model, suspect).is_none()) {
            obligations.push(Obligation::Harmless(suspect));
            if self.suspects.clock(suspect).is_some() {
                obligations.push(Obligation::InTime(suspect));
            }
        }
        for body in model.bodies() {
            walk(body, &[], &mut |stmt| obligations.extend(of_statement(stmt)));
        }
        for (number, Assertion { claim, .. }) in model.assertions.iter().enumerate() {
            let is_about_the_start = matches!(
                claim,
                Claim::Reachable(_) | Claim::Without { .. } | Claim::Limit(_) | Claim::Eventually { given: None, .. }
            );
            if is_whole || !is_about_the_start {
                obligations.push(Obligation::Claim(number));
            }
        }
        let applies = |lint: &Lint| lint.has_an_obligation(is_whole, self.asked.options.notes);
        obligations.extend((0..lints::ALL.len()).filter(|&lint| applies(&lints::ALL[lint])).map(Obligation::Clear));
        if is_whole {
            obligations.extend((0..model.waivers.len()).map(Obligation::Needless));
            obligations.extend(coverage::sights(self).into_iter().map(Obligation::Never));
        }
        obligations
    }
}

pub fn of_statement(stmt: &Stmt) -> Option<Obligation> {
    match stmt.kind {
        StmtKind::Guard(_, Failure::Fault(_)) => Some(Obligation::Safe(stmt.site)),
        StmtKind::Assert(..) => Some(Obligation::Holds(stmt.site)),
        _ => None,
    }
}
