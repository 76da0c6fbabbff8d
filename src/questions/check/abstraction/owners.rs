//! Says of each rule which suspects could be blamed if it were the one that leaves no win.

use super::instrument::{Note, Notes};
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::{ENDED, Effort, Event, Label, Rule, System};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::blame::Suspect;
use hashbrown::HashMap;
use indexmap::IndexSet;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The pieces of a turn that it may be in, and the scripts that may run in those. A stage that has no note counts as
    /// a part of the piece before it.
    pub suspects: BTreeSet<Suspect>,
    /// How many suspects a player must be able to hold back to take it.
    pub rank: usize,
    /// Whether it is one side of an imagined choice. In real play there is no other, so no win is lost by it.
    pub is_a_choice: bool,
}

/// The last event of each label is its origin.
#[derive(Default)]
pub struct Origins {
    origins: IndexSet<Origin>,
}

type ByPhase = HashMap<Value, BTreeSet<Suspect>>;

/// What the rules that share a label and their phases have in common.
#[derive(PartialEq, Eq, Hash)]
struct Hop {
    label: u32,
    from: Value,
    to: Value,
}

impl Origins {
    /// Replaces the notes in a system's labels by origins.
    pub fn label(checker: &Checker, system: &mut System, notes: &Notes, budget: &Budget) -> Result<Origins, Stop> {
        let hop =
            |rule: &Rule| Hop { label: rule.label, from: system.phase_before(rule), to: system.phase_after(rule) };
        let mut hops = IndexSet::new();
        let numbers = Vec::from_iter(system.rules.iter().map(|rule| hops.insert_full(hop(rule)).0));
        let own = Vec::from_iter(system.labels.iter().map(|label| Own::of(checker, label, notes)));
        let (earlier, later) = spread(system, &hops, &own, budget)?;

        let (mut origins, mut labels) = (Origins::default(), IndexSet::new());
        let mut relabelled = Vec::new();
        for hop in &hops {
            let (own, mut label) = (&own[hop.label as usize], system.labels[hop.label as usize].clone());
            let mut origin = own.origin.clone();
            if !origin.is_a_choice && !label.is_probe {
                origin.suspects.extend(earlier.get(&hop.from).into_iter().chain(later.get(&hop.to)).flatten());
            }
            label.events.retain(|event| !matches!(event, Event::Reached(mark, _) if notes.get(*mark).is_some()));
            if !label.is_probe && (origin.rank > 0 || own.is_unsure) {
                label.events.push(Event::Imagined);
            }
            label.effort = own.is_unsure.then_some(Effort::Unsure);
            label.events.push(Event::Origin(origins.origins.insert_full(origin).0));
            relabelled.push(labels.insert_full(label).0 as u32);
        }
        system.rules.iter_mut().zip(numbers).for_each(|(rule, hop)| rule.label = relabelled[hop]);
        system.labels = labels;
        // A probe that showed only notes has nothing left to show.
        system.rules.retain(|rule| {
            !system.labels[rule.label as usize].is_probe || system.labels[rule.label as usize].events.len() > 1
        });
        Ok(origins)
    }

    pub fn of(&self, label: &Label) -> &Origin {
        let Some(&Event::Origin(origin)) = label.events.last() else { unreachable!("every label has an origin") };
        &self.origins[origin]
    }
}

/// What a label says by itself.
struct Own {
    origin: Origin,
    begins_a_piece: bool,
    is_unsure: bool,
}

impl Own {
    fn of(checker: &Checker, label: &Label, notes: &Notes) -> Own {
        let mut own = Own { origin: Origin::default(), begins_a_piece: label.action.is_some(), is_unsure: false };
        own.origin.suspects.extend(label.action.map(|action| checker.suspects.of_action(action)));
        for event in &label.events {
            let Event::Reached(mark, _) = event else { continue };
            match notes.get(*mark) {
                Some(Note::Stage(stage)) => {
                    own.origin.suspects.insert(checker.suspects.of_stage(stage));
                    own.begins_a_piece = true;
                }
                Some(Note::Script(script)) => _ = own.origin.suspects.insert(Suspect::Script(script)),
                Some(Note::Choice(rank)) => {
                    (own.origin.rank, own.origin.is_a_choice) = (own.origin.rank.max(rank), true)
                }
                Some(Note::Unsure) => own.is_unsure = true,
                None => {}
            }
        }
        own
    }
}

/// For each phase within a turn: who may have run in its piece so far, and which scripts may still.
fn spread(system: &System, hops: &IndexSet<Hop>, own: &[Own], budget: &Budget) -> Result<(ByPhase, ByPhase), Stop> {
    let (mut earlier, mut later, first) = (ByPhase::new(), ByPhase::new(), system.initial[system.phase]);
    if first > ENDED {
        earlier.insert(first, [Suspect::Start].into());
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for Hop { label, from, to } in hops.iter().filter(|hop| hop.from != hop.to || hop.from > ENDED) {
            let Own { origin, begins_a_piece, .. } = &own[*label as usize];
            let mut carry = |sets: &mut ByPhase, source: Option<Value>, target: Value| {
                let known = source.and_then(|source| sets.get(&source)).into_iter().flatten();
                let more = Vec::from_iter(known.chain(&origin.suspects).copied());
                let steps = 1 + more.len() / 8;
                more.into_iter().for_each(|suspect| has_grown |= sets.entry(target).or_default().insert(suspect));
                budget.spend(steps)
            };
            if *to > ENDED {
                carry(&mut earlier, (!begins_a_piece).then_some(*from), *to)?;
            }
            if *from > ENDED && !begins_a_piece {
                carry(&mut later, Some(*to), *from)?;
            }
        }
    }
    Ok((earlier, later))
}
