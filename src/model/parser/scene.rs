//! What a player has met, and what is at hand. Nothing else is ever offered or confirmed.

use super::clause::words_in;
use super::english;
use super::grammar::{Form, Term};
use crate::model::interpreter::Verdict;
use crate::model::*;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct Familiar {
    /// The roots of all the words that have been printed.
    heard: BTreeSet<String>,
    /// The things that have been carried or in the same room, and those rooms.
    met: BTreeSet<ThingId>,
}

impl Familiar {
    pub fn learn(&mut self, model: &Model, texts: &[String], state: &[Value]) {
        self.heard.extend(texts.iter().flat_map(|text| words_in(text)).map(|word| model.root(&word)));
        let is_at_hand = |&thing: &ThingId| {
            state[thing] == CARRIED || state[thing] == state[YOU] && (state[YOU] != 0 || thing >= model.rooms)
        };
        self.met.extend((YOU + 1..model.things.len()).filter(is_at_hand).chain([state[YOU] as ThingId]));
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
