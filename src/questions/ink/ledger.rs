//! What is asked of a story, what real plays have shown, and what has been proved impossible.

use crate::front::ink::abstraction::Outcome;
use crate::front::ink::code::{ChoiceId, Code, Op, Pc};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::{Game, Status, Watcher};
use fixedbitset::FixedBitSet;
use std::collections::{BTreeMap, BTreeSet};

/// Something that a play can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    Fault(Pc),
    Slip(Pc),
    /// A turn that never ends, going round through this instruction.
    Loop(Pc),
    /// After this choice, or from the start, no ending can be reached.
    DeadEnd(Option<ChoiceId>),
    Goal,
}

/// Something that may be open.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// Which outcomes there may be at all.
    Anything,
    Outcome(Outcome),
    Loops,
    DeadEnds,
    Shortest(Fact),
}

#[derive(Clone)]
pub struct Ledger {
    /// Whether errors are asked about, or only the goal and the parts.
    pub seeks_errors: bool,
    /// Any one of these is the goal. When errors are sought it is a good ending.
    pub goal: BTreeSet<Outcome>,
    /// The instructions that are asked about and have not been ruled out.
    pub watched: FixedBitSet,
    /// The instructions that a real play has run.
    pub seen: FixedBitSet,
    /// The shortest play that is known to show each.
    pub found: BTreeMap<Fact, Play>,
    /// The facts whose plays need not be made shorter.
    pub shortest: BTreeSet<Fact>,
    /// Plays that each ran something for the first time.
    pub covering: Vec<Play>,
    /// Plays whose last turn was cut off, by where; `None` once that has been looked into.
    pub overlong: BTreeMap<usize, Option<Play>>,
    /// Once an exploration has finished: the faults, slips and endings that it left possible.
    pub possible: Option<BTreeSet<Outcome>>,
    pub has_every_loop: bool,
    pub has_every_dead_end: bool,
}

/// Notes what a turn runs.
pub struct Sightings {
    pub seen: FixedBitSet,
    pub is_new: bool,
    pub slips: Vec<Pc>,
}

impl Watcher for Sightings {
    #[inline]
    fn runs(&mut self, pc: Pc) {
        self.is_new |= !self.seen.put(pc as usize);
    }

    fn slips(&mut self, pc: Pc) {
        if !self.slips.contains(&pc) {
            self.slips.push(pc);
        }
    }
}

impl Sightings {
    pub fn beyond(seen: FixedBitSet) -> Sightings {
        Sightings { seen, is_new: false, slips: Vec::new() }
    }

    /// Whether the turn that has just been played shows an outcome, or for a passing, any before it.
    pub fn show(&self, outcome: &Outcome, game: &Game) -> bool {
        match (outcome, &game.status) {
            (Outcome::Passes(pc), _) => self.seen[*pc as usize],
            (Outcome::Slip(pc), _) => self.slips.contains(pc),
            (Outcome::Ending(pc), Status::Ended(own)) | (Outcome::Fault(pc), Status::Faulted(own, _)) => pc == own,
            _ => false,
        }
    }
}

/// Those that count: the good ones, or all.
pub fn endings(code: &Code) -> BTreeSet<Outcome> {
    let all = (0..code.ops.len() as Pc).filter(|&pc| matches!(code.op(pc), Op::End | Op::Done));
    all.filter(|&pc| code.is_a_good_ending(pc)).map(Outcome::Ending).collect()
}

impl Ledger {
    pub fn new(code: &Code, seeks_errors: bool, goal: BTreeSet<Outcome>, watched: FixedBitSet) -> Ledger {
        let (found, shortest, covering, overlong) = Default::default();
        let seen = FixedBitSet::with_capacity(code.ops.len());
        let is_moot = !seeks_errors;
        Ledger {
            seeks_errors,
            goal,
            watched,
            seen,
            found,
            shortest,
            covering,
            overlong,
            possible: None,
            has_every_loop: is_moot,
            has_every_dead_end: is_moot,
        }
    }

    /// The outcomes, any of which shows a fact. None for those that no one turn shows.
    pub fn outcomes(&self, fact: Fact) -> Vec<Outcome> {
        match fact {
            Fact::Fault(pc) => vec![Outcome::Fault(pc)],
            Fact::Slip(pc) => vec![Outcome::Slip(pc)],
            Fact::Goal => self.goal.iter().cloned().collect(),
            Fact::Loop(_) | Fact::DeadEnd(_) => Vec::new(),
        }
    }

    pub fn add(&mut self, fact: Fact, play: Play) {
        if self.found.get(&fact).is_none_or(|known| play.choices() < known.choices()) {
            self.found.insert(fact, play);
        }
    }

    /// Takes in the turn that has just been played, as the last of `play`. Whether it showed anything new.
    pub fn note(&mut self, game: &Game, sightings: &mut Sightings, length: usize, play: impl Fn() -> Play) -> bool {
        let mut facts = Vec::new();
        if self.seeks_errors {
            facts.extend(sightings.slips.iter().map(|&pc| Fact::Slip(pc)));
            facts.extend(if let Status::Faulted(pc, _) = game.status { Some(Fact::Fault(pc)) } else { None });
        }
        let is_news = |outcome: &&Outcome| !matches!(outcome, Outcome::Passes(pc) if self.seen[*pc as usize]);
        if (sightings.is_new || game.status != Status::Choosing || !sightings.slips.is_empty())
            && self.goal.iter().filter(is_news).any(|outcome| sightings.show(outcome, game))
        {
            facts.push(Fact::Goal);
        }
        facts.retain(|fact| self.found.get(fact).is_none_or(|known| length < known.turns.len()));
        facts.iter().for_each(|&fact| self.add(fact, play()));
        if matches!(game.status, Status::Overlong { .. }) && self.seeks_errors {
            self.overlong.entry(game.code.flow_at(game.machine.thread.pc)).or_insert_with(|| Some(play()));
        }
        let is_new = std::mem::take(&mut sightings.is_new);
        if is_new {
            self.seen.union_with(&sightings.seen);
            if !self.seeks_errors {
                self.covering.push(play());
            }
        }
        sightings.slips.clear();
        is_new || !facts.is_empty()
    }

    /// Whether an outcome is asked about, and no play has shown it.
    pub fn is_sought(&self, outcome: &Outcome) -> bool {
        match *outcome {
            _ if self.goal.contains(outcome) && !self.found.contains_key(&Fact::Goal) && !self.seeks_errors => true,
            Outcome::Fault(pc) => self.seeks_errors && !self.found.contains_key(&Fact::Fault(pc)),
            Outcome::Slip(pc) => self.seeks_errors && !self.found.contains_key(&Fact::Slip(pc)),
            Outcome::Passes(pc) => self.watched[pc as usize] && !self.seen[pc as usize] && !self.goal.contains(outcome),
            _ => false,
        }
    }

    /// The same, and it has not been ruled out.
    pub fn is_open(&self, outcome: &Outcome) -> bool {
        self.is_sought(outcome) && self.possible.as_ref().is_none_or(|possible| possible.contains(outcome))
    }

    pub fn open(&self) -> impl Iterator<Item = &Outcome> {
        self.possible.iter().flatten().filter(|outcome| self.is_sought(outcome))
    }

    /// What cannot wait, unlike the parts of a story that is being checked.
    pub fn is_urgent(&self, outcome: &Outcome) -> bool {
        !self.seeks_errors || !matches!(outcome, Outcome::Passes(_))
    }

    pub fn is_complete(&self) -> bool {
        let is_settled = self.possible.is_some() || !self.seeks_errors && self.found.contains_key(&Fact::Goal);
        is_settled
            && self.has_every_loop
            && self.has_every_dead_end
            && !self.open().any(|outcome| self.is_urgent(outcome))
    }

    /// The facts whose plays may yet be made shorter.
    pub fn longish(&self) -> impl Iterator<Item = Fact> {
        let is_shown = |fact: &Fact| *fact != Fact::Goal || !self.seeks_errors;
        self.found
            .keys()
            .copied()
            .filter(is_shown)
            .filter(|fact| !self.shortest.contains(fact) && self.found[fact].choices() > 0)
    }

    pub fn questions(&self) -> BTreeSet<Question> {
        let mut questions: BTreeSet<Question> = self.open().cloned().map(Question::Outcome).collect();
        questions.extend(self.longish().map(Question::Shortest));
        for (is_settled, question) in [
            (self.possible.is_some() || self.is_complete(), Question::Anything),
            (self.has_every_loop, Question::Loops),
            (self.has_every_dead_end, Question::DeadEnds),
        ] {
            if !is_settled {
                questions.insert(question);
            }
        }
        questions
    }

    /// Whether the answer is incomplete without it.
    pub fn is_pressing(&self, question: &Question) -> bool {
        match question {
            Question::Outcome(outcome) => self.is_urgent(outcome),
            Question::Shortest(_) => false,
            _ => true,
        }
    }

    /// The instructions that an exploration must tell of.
    pub fn unseen(&self) -> FixedBitSet {
        let mut unseen = self.watched.clone();
        unseen.difference_with(&self.seen);
        unseen.extend(
            self.goal.iter().filter_map(|own| if let Outcome::Passes(pc) = own { Some(*pc as usize) } else { None }),
        );
        unseen
    }

    pub fn is_finished(&self) -> bool {
        self.is_complete() && self.open().next().is_none() && self.longish().next().is_none()
    }

    pub fn rule_out_all_but(&mut self, mut possible: BTreeSet<Outcome>) {
        if let Some(earlier) = &self.possible {
            possible.retain(|outcome| earlier.contains(outcome));
        }
        let absent = self.watched.difference(&self.seen).filter(|&pc| !possible.contains(&Outcome::Passes(pc as Pc)));
        Vec::from_iter(absent).into_iter().for_each(|pc| self.watched.set(pc, false));
        self.possible = Some(possible);
    }

    pub fn merge(&mut self, other: &Ledger) {
        self.seen.union_with(&other.seen);
        other.found.iter().for_each(|(&fact, play)| self.add(fact, play.clone()));
        self.shortest.extend(&other.shortest);
        other.overlong.iter().for_each(|(&flow, play)| _ = self.overlong.entry(flow).or_insert(play.clone()));
        self.covering.extend_from_slice(&other.covering);
        other.possible.iter().for_each(|possible| self.rule_out_all_but(possible.clone()));
        self.has_every_loop |= other.has_every_loop;
        self.has_every_dead_end |= other.has_every_dead_end;
    }

    /// A real play that an exploration said was impossible, which is a bug.
    pub fn contradiction(&self) -> Option<Outcome> {
        let possible = self.possible.as_ref()?;
        let facts = self.found.keys().filter(|fact| **fact != Fact::Goal);
        facts.flat_map(|&fact| self.outcomes(fact)).find(|outcome| !possible.contains(outcome))
    }
}
