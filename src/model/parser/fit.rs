//! How well a player's words fit one command.

use super::clause::Clause;
use super::english::OPPOSITES;
use super::grammar::{Form, Term};
use super::scene::Scene;
use crate::model::*;

pub struct Fit<'a> {
    pub form: &'a Form,
    pub action: ActionId,
    pub refusal: Option<Vec<String>>,
    /// How many of its terms are not named.
    pub missing: usize,
    /// The less, the better.
    pub rank: [usize; 8],
}

/// A verb that is the same fits best, and then one with a sense in common.
const ANY_VERB: usize = 9;

impl<'a> Scene<'a> {
    pub fn fits(&self, typed: &Clause) -> Vec<Fit<'a>> {
        let (roots, names) = (Vec::from_iter(typed.nouns.iter().map(|noun| self.model.root(&noun.0))), self.names());
        let mut fits =
            Vec::from_iter(self.model.grammar().forms.iter().filter_map(|form| self.fit(typed, &roots, &names, form)));
        fits.sort_by_key(|fit| fit.rank);
        fits
    }

    pub fn verb_distance(&self, typed: &Clause, own: &Clause) -> Option<usize> {
        if self.model.vocabulary.key(&typed.verb) == self.model.vocabulary.key(&own.verb) {
            return Some(0);
        }
        // To use one thing on another is to have guessed the puzzle, whatever its verb.
        let is_a_guess =
            typed.means("use") && typed.nouns.first().is_some_and(|noun| noun.1.is_none()) && !typed.links.is_empty();
        let is_a_deed = !["examine", "take", "drop", "go"].iter().any(|sense| own.means(sense));
        let shared = (1..)
            .zip(&typed.senses)
            .find_map(|(place, sense)| Some(place + own.senses.iter().position(|other| other == sense)?));
        shared.or((is_a_guess && is_a_deed).then_some(ANY_VERB))
    }

    fn fit(&self, typed: &Clause, roots: &[String], names: &[&Term], form: &'a Form) -> Option<Fit<'a>> {
        let (own, verb) = (&form.clause, self.verb_distance(typed, &form.clause)?);
        let clashes =
            |[a, b]: [&str; 2]| own.links.contains(&a) && typed.links.contains(&b) && !typed.links.contains(&a);
        if OPPOSITES.iter().any(|&[a, b]| clashes([a, b]) || clashes([b, a])) {
            return None;
        }
        let action = self.action(&form.command)?;
        let (reach, is_a_way) = (&self.model.grammar().reaches[action], own.means("go") && typed.means("go"));
        let destination = reach.destination.filter(|_| is_a_way).map(|room| &self.model.grammar().names[room]);
        let destination = destination.filter(|room| self.has_met(room));

        // Which term each word names: one that lacks a name, if the word cannot go on with the last.
        let (mut named, mut has_a_head) = (Vec::<Option<usize>>::new(), vec![false; form.terms.len()]);
        for (place, root) in roots.iter().enumerate() {
            let is_the_way = destination.is_some_and(|room| room.words.contains(root));
            let can_name = |term: &usize| is_the_way || form.terms[*term].words.contains(root);
            let last = named.last().copied().flatten().filter(|_| typed.nouns[place - 1].1 == typed.nouns[place].1);
            let fresh = (0..form.terms.len()).filter(|term| !named.contains(&Some(*term)));
            let term = last
                .filter(|&last| !has_a_head[last])
                .into_iter()
                .chain(fresh)
                .chain(0..form.terms.len())
                .find(can_name);
            term.inspect(|&term| has_a_head[term] |= is_the_way || form.terms[term].heads.contains(root));
            named.push(term);
        }
        let is_named = |term: usize| {
            named.contains(&Some(term)) || is_a_way && typed.links.iter().any(|link| form.terms[term].words == [*link])
        };
        let missing = (0..form.terms.len()).filter(|&term| !is_named(term)).count();
        let spares = Vec::from_iter((0..roots.len()).filter(|&place| named[place].is_none()));
        let headless = (0..form.terms.len()).filter(|&term| named.contains(&Some(term)) && !has_a_head[term]).count();
        let is_reversed = !named.iter().flatten().is_sorted()
            && !own.means("join")
            && own.links.iter().any(|link| typed.links.contains(link));
        let can_spare = |&place: &usize| {
            let (root, link) = (&roots[place], typed.nouns[place].1);
            let is_a_rival = |name: &&Term| {
                name.words.contains(root)
                    && named.iter().zip(roots).any(|(term, other)| term.is_some() && name.heads.contains(other))
            };
            let things =
                Vec::from_iter(names.iter().filter(|name| name.heads.contains(root)).filter_map(|name| name.thing));
            let link = link.filter(|_| verb != ANY_VERB);
            let is_apt = |&thing: &ThingId| match is_a_way {
                true => thing >= self.model.rooms || self.is_near(thing),
                false => {
                    thing as Value == self.state[YOU]
                        || !own.means("look") && self.goes_with(thing, link, &reach.involves)
                }
            };
            if !things.is_empty() {
                return things.iter().any(is_apt);
            }
            let misleads = form.terms.is_empty() || link.is_none() && (headless > 0 || names.iter().any(is_a_rival));
            let is_an_adjective =
                named.get(place + 1).is_some_and(Option::is_some) && typed.nouns[place + 1].1 == typed.nouns[place].1;
            !misleads && (is_an_adjective || self.has_heard(root) || names.iter().any(|name| name.words.contains(root)))
        };
        let is_loose = !spares.is_empty() || verb == ANY_VERB;
        if is_reversed || missing > 0 && is_loose || !spares.iter().all(can_spare) {
            return None;
        }

        let refusal = self.refusal(action);
        let is_typed_in_full = |term: &Term| term.words.iter().all(|word| roots.contains(word));
        let is_a_guess = |term: &Term| refusal.is_none() && (term.thing.is_some() || is_typed_in_full(term));
        let may_be_told = |(at, term): (usize, &Term)| !is_named(at) || self.has_met(term) || is_a_guess(term);
        let is_far = |term: &&Term| !self.is_local(action) && term.thing.is_some_and(|thing| !self.is_near(thing));
        let far = form.terms.iter().filter(is_far).count();
        let other_links = own.links.iter().filter(|link| !typed.links.contains(link)).count();
        let rank = [
            missing,
            usize::from(verb > 1),
            usize::from(missing == 0 && refusal.is_some()),
            far,
            spares.len(),
            headless,
            verb,
            other_links,
        ];
        let is_idle_guess = verb == ANY_VERB && (refusal.is_some() || form.terms.is_empty());
        (form.terms.iter().enumerate().all(may_be_told) && !is_idle_guess).then_some(Fit {
            form,
            action,
            refusal,
            missing,
            rank,
        })
    }

    /// Whether a thing that the command does not name can be mentioned, as the key in "unlock door with key".
    fn goes_with(&self, thing: ThingId, link: Option<&str>, involved: &[ThingId]) -> bool {
        let is_a_bystander = |thing: ThingId| self.is_near(thing) && self.state[thing] != CARRIED;
        let is_a_place = thing < self.model.rooms && self.state[thing] == OFFSCREEN as Value;
        let has_a_rival = matches!(link, Some("to" | "with"))
            && involved.iter().any(|&other| other >= self.model.rooms && is_a_bystander(other));
        involved.contains(&thing)
            || link.is_some()
                && (is_a_place || is_a_bystander(thing) && !has_a_rival || involved.is_empty() && self.is_near(thing))
    }
}
