//! What a player has met, and what is at hand. Nothing else is ever offered or confirmed.

use super::clause::{Clause, words_in};
use super::english;
use super::grammar::{Form, Term};
use crate::model::interpreter::Verdict;
use crate::model::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default)]
pub struct Familiar {
    /// The roots of all the words that have been printed.
    heard: BTreeSet<String>,
    /// The things that have been carried or in the same room, and those rooms.
    met: BTreeSet<ThingId>,
    room: Value,
    /// The direction that each word has been printed beside in this room, as "gate" is in "A gate leads north".
    bearings: BTreeMap<String, &'static str>,
}

impl Familiar {
    pub fn learn(&mut self, model: &Model, texts: &[String], state: &[Value]) {
        self.heard.extend(texts.iter().flat_map(|text| words_in(text)).map(|word| model.root(&word)));
        let is_at_hand = |&thing: &ThingId| {
            state[thing] == CARRIED || state[thing] == state[YOU] && (state[YOU] != 0 || thing >= model.rooms)
        };
        self.met.extend((YOU + 1..model.things.len()).filter(is_at_hand).chain([state[YOU] as ThingId]));
        if std::mem::replace(&mut self.room, state[YOU]) != state[YOU] {
            self.bearings.clear();
        }
        let (words, mut before) = (words_in(&texts.join(" ")), &[][..]);
        for part in words.split(|word| word == "then" || word == "and") {
            let is_a_way =
                |word: &&String| english::direction(word) == Some(word) && !matches!(word.as_str(), "in" | "out");
            if let [way] = Vec::from_iter(part.iter().filter(is_a_way))[..] {
                // In "a door, to the north", it is for what came before.
                let is_bare =
                    part.iter().all(|word| word == way || english::is_filler(word) || english::link(word).is_some());
                let named = if is_bare { before } else { part };
                self.bearings
                    .extend(named.iter().filter_map(|word| Some((model.root(word), english::direction(way)?))));
            }
            before = part;
        }
    }
}

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub model: &'a Model,
    pub state: &'a State,
    pub familiar: &'a Familiar,
}

impl<'a> Scene<'a> {
    pub fn has_heard(&self, root: &str) -> bool {
        self.familiar.heard.contains(root) || english::direction(root).is_some()
    }

    /// The way that some words point to, or if they are about leaving, the only way out.
    pub fn way_meant(&self, typed: &Clause) -> Option<String> {
        let by_bearing = typed.nouns.iter().find_map(|noun| self.familiar.bearings.get(&self.model.root(&noun.0)));
        if let Some(way) = by_bearing.filter(|_| typed.means("go") || typed.means("climb")) {
            return Some(way.to_string());
        }
        let is_here = |noun: &(String, _)| {
            noun.0 == "out"
                || self.model.grammar().names[self.state[YOU] as ThingId].words.contains(&self.model.root(&noun.0))
        };
        let is_leaving = typed.means("leave") || typed.means("go") && typed.nouns.iter().any(|noun| noun.0 == "out");
        let is_open = |form: &&Form| {
            let leads_away = |action: ActionId| {
                self.model.grammar().reaches[action].destination.is_some() && self.refusal(action).is_none()
            };
            form.clause.means("go")
                && form.clause.nouns.len() == 1
                && self.action(&form.command).is_some_and(leads_away)
        };
        let ways =
            self.model.grammar().forms.iter().filter(|_| is_leaving && typed.nouns.iter().all(is_here)).filter(is_open);
        let mut ways = BTreeSet::from_iter(ways.filter_map(|form| english::direction(&form.clause.nouns[0].0)));
        ways.pop_first().filter(|_| ways.is_empty()).map(String::from)
    }

    pub fn has_met(&self, term: &Term) -> bool {
        match term.thing {
            Some(thing) => self.familiar.met.contains(&thing) || term.heads.iter().any(|head| self.has_heard(head)),
            None => term.words.iter().all(|word| self.has_heard(word)),
        }
    }

    pub fn is_near(&self, thing: ThingId) -> bool {
        thing as Value == self.state[YOU] || Cond::within(Expr::thing(thing), Expr::POSITION).holds_in(self.state)
    }

    /// The names of the things that have been met, the nearest first.
    pub fn names(&self) -> Vec<&'a Term> {
        let mut names = Vec::from_iter(self.model.grammar().names[YOU + 1..].iter().filter(|name| self.has_met(name)));
        names.sort_by_cached_key(|name| !name.thing.is_some_and(|thing| self.is_near(thing)));
        names
    }

    pub fn action(&self, command: &str) -> Option<ActionId> {
        self.model.action_for(command, self.state).filter(|&action| action < self.model.directors_actions().start)
    }

    /// Whether the room or the situation has it of its own, so that what it is about is at hand.
    pub fn is_local(&self, action: ActionId) -> bool {
        let Action { home, node, .. } = &self.model.actions[action];
        home.is_some() || node.is_some()
    }

    /// Why it would be refused, with the likeliest luck.
    pub fn refusal(&self, action: ActionId) -> Option<Vec<String>> {
        let turn = self.model.take_turn(&mut self.state.clone(), action, &mut |_, odds| odds.likelier());
        matches!(turn.verdict, Verdict::Refused(_)).then_some(turn.text)
    }

    /// The commands that exist here, and are about nothing that has not been met.
    pub fn known_forms(&self) -> impl Iterator<Item = &'a Form> {
        let is_known =
            |form: &&Form| form.terms.iter().all(|term| self.has_met(term)) && self.action(&form.command).is_some();
        self.model.grammar().forms.iter().filter(is_known)
    }
}
