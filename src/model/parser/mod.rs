//! Reads a player's words as one of the story's commands, or says why it cannot. `web/parser.js` does the same, by the
//! rules in `docs/playing.md`.

mod clause;
pub mod english;
mod fit;
mod grammar;
mod scene;

pub use clause::{Clause, words_in};
pub use grammar::{Form, Grammar, Reach, Term};
pub use scene::{Familiar, Scene};

use crate::base::words::list;
use crate::model::*;
use fit::Fit;
use std::collections::BTreeSet;

pub enum Meaning {
    Commands(Vec<String>),
    /// With what the next line may go on from.
    Question(String, Pending),
    Failure(String),
}

#[derive(Clone, Debug)]
pub enum Pending {
    /// Each command that may be meant, with the term that sets it apart.
    Which(Vec<(String, Term)>),
    /// The words so far.
    More(Vec<String>),
}

impl Scene<'_> {
    pub fn understand(&self, words: &[String]) -> Meaning {
        if let Some(at) = words.iter().position(|word| is_all(word)) {
            return self.each(words, at);
        }
        let typed = Clause::of(words);
        let mut fits = self.fits(&typed);
        if let Some(way) = fits.is_empty().then(|| self.way_meant(&typed)).flatten() {
            fits = self.fits(&Clause::of(&[way]));
        }
        let Some(best) = fits.first() else { return Meaning::Failure(self.explain(words)) };
        let is_plain_to_see = |term: &Term| term.thing.is_some_and(|thing| self.is_near(thing)) && self.has_met(term);
        let needs_no_asking = best.missing == 1
            && fits.len() == 1
            && typed.means("give")
            && !typed.nouns.is_empty()
            && best.form.terms.iter().all(is_plain_to_see);
        if best.missing > 0 && !needs_no_asking {
            return self.ask_for_more(words, &typed, best);
        }
        let tied = || fits.iter().take_while(|fit| fit.rank == best.rank);
        let is_its_own = |term: &&Term| !tied().all(|fit| fit.form.terms.iter().any(|other| other.label == term.label));
        let mut options = Vec::<(String, Term)>::new();
        for fit in tied().filter(|fit| std::ptr::eq(*fit, best) || fit.action != best.action) {
            let term = fit.form.terms.iter().find(is_its_own).filter(|term| self.has_met(term));
            let term = term.filter(|term| options.iter().all(|option| option.1.label != term.label));
            options.extend(term.map(|term| (fit.form.command.clone(), term.clone())));
        }
        if options.len() < 2 || best.refusal.is_some() && tied().all(|fit| fit.refusal == best.refusal) {
            return Meaning::Commands(vec![options.first().map_or(&best.form.command, |option| &option.0).clone()]);
        }
        let labels = Vec::from_iter(options.iter().map(|option| &option.1.label));
        Meaning::Question(format!("Which do you mean, {}?", list(&labels, "or")), Pending::Which(options))
    }

    /// With each unknown word that is one slip from just one verb, or word of a thing that has been met, put right.
    pub fn corrected(&self, words: &[String]) -> Vec<String> {
        const SHORTEST: usize = 5;
        let mut verbs = Vec::from_iter(english::SENSES.iter().flat_map(|sense| english::listed(sense.1)));
        self.model.grammar().forms.iter().for_each(|form| verbs.push(&form.clause.verb));
        let verbs = BTreeSet::from_iter(verbs.into_iter().filter_map(|verb| verb.split(' ').next()));
        let nouns = BTreeSet::from_iter(self.names().into_iter().flat_map(|name| &name.words).map(String::as_str));
        let correct = |(place, word): (usize, &String)| {
            let (known, root) = if place == 0 { (&verbs, word.clone()) } else { (&nouns, self.model.root(word)) };
            let is_suspect = word.chars().count() >= SHORTEST
                && !known.contains(&*root)
                && !self.has_heard(&root)
                && english::link(word).is_none();
            match Vec::from_iter(known.iter().filter(|own| is_suspect && strsim::osa_distance(own, &root) == 1))[..] {
                [only] => only.to_string(),
                _ => word.clone(),
            }
        };
        words.iter().enumerate().map(correct).collect()
    }

    /// `None` if the words are no answer to the question.
    pub fn go_on(&self, pending: Pending, words: &[String]) -> Option<Meaning> {
        match pending {
            Pending::More(so_far) => {
                let is_a_noun = self.names().iter().any(|name| name.words.contains(&self.model.root(&words[0])));
                let is_a_way = words.len() == 1 && english::direction(&words[0]).is_some();
                let is_an_answer = !self.is_a_verb(&Clause::of(words)) || words.len() == 1 && is_a_noun && !is_a_way;
                is_an_answer.then(|| self.understand(&[&so_far, words].concat()))
            }
            Pending::Which(mut options) => {
                let telling = words.iter().filter(|word| !english::is_filler(word) && *word != "one");
                let roots = Vec::from_iter(telling.map(|word| self.model.root(word)));
                options.retain(|option| roots.iter().all(|root| option.1.words.contains(root)));
                (options.len() == 1).then(|| Meaning::Commands(vec![options.remove(0).0]))
            }
        }
    }

    pub fn is_a_verb(&self, typed: &Clause) -> bool {
        !typed.senses.is_empty()
            || self.model.grammar().forms.iter().any(|form| self.verb_distance(typed, &form.clause).is_some())
    }

    /// The thing that "it" will stand for after these words.
    pub fn subject(&self, words: &[String]) -> Option<ThingId> {
        let names = self.names();
        let named =
            |noun: &(String, _)| names.iter().find(|name| name.heads.contains(&self.model.root(&noun.0)))?.thing;
        Clause::of(words).nouns.iter().find_map(named)
    }

    /// Whether to refuse a command in the story's words would tell of a thing that has not been met.
    pub fn would_give_away(&self, command: &str) -> bool {
        let key = self.model.vocabulary.key(command);
        let form = self.model.grammar().forms.iter().find(|form| self.model.vocabulary.key(&form.command) == key);
        let is_unmet = |term: &Term| term.thing.is_some() && !self.has_met(term);
        form.is_some_and(|form| form.terms.iter().any(is_unmet))
            && !self
                .action(command)
                .is_some_and(|action| self.is_local(action) || self.model.actions[action].has_own_refusal)
    }

    /// Only the verbs that fetch and carry take "all", since any other would try every puzzle at once.
    fn each(&self, words: &[String], all: usize) -> Meaning {
        let end = words
            .iter()
            .position(|word| word == "except" || word == "but")
            .filter(|&end| end > all)
            .unwrap_or(words.len());
        let typed = Clause::of(&words[..end]);
        if !["take", "drop", "put", "sell"].iter().any(|sense| typed.means(sense)) {
            return Meaning::Failure(format!("You can only {} one thing at a time.", typed.verb));
        }
        let others = Vec::from_iter(words[all + 1..].iter().map(|word| self.model.root(word)));
        let mut commands = Vec::new();
        for name in self.names().into_iter().filter(|name| !name.heads.iter().any(|head| others.contains(head))) {
            let Some(thing) = name.thing.filter(|&thing| self.is_near(thing)) else { break };
            let own =
                Clause::of(&[&words[..all], &words_in(&self.model.things[thing].name), &words[all + 1..end]].concat());
            let is_it = |fit: &Fit| {
                fit.missing == 0 && fit.refusal.is_none() && fit.form.terms.iter().any(|term| term.thing == name.thing)
            };
            commands.extend(self.fits(&own).into_iter().find(is_it).map(|fit| fit.form.command.clone()));
        }
        if commands.is_empty() {
            Meaning::Failure(format!("There is nothing to {}.", typed.verb))
        } else {
            Meaning::Commands(commands)
        }
    }

    fn ask_for_more(&self, words: &[String], typed: &Clause, best: &Fit) -> Meaning {
        let mut so_far = words.to_vec();
        let link = best.form.clause.links.last().filter(|link| !typed.nouns.is_empty() && !typed.links.contains(link));
        so_far.extend(link.map(|link| link.to_string()));
        let asking = if typed.senses.first() == Some(&"go") { "Where" } else { "What" };
        Meaning::Question(
            format!("{asking} do you want to {}?", self.restated(&Clause::of(&so_far), &so_far)),
            Pending::More(so_far),
        )
    }

    /// The player's words, with a short verb in full.
    fn restated(&self, typed: &Clause, words: &[String]) -> String {
        let is_short = typed.verb.len() == 1;
        let verb = typed.senses.last().filter(|_| is_short).map_or(&*words[0], |sense| sense);
        Vec::from_iter([verb].into_iter().chain(words[1..].iter().map(String::as_str))).join(" ")
    }

    /// Why no command fits. A word that the story lacks and one that it has not yet used get the same answer.
    pub fn explain(&self, words: &[String]) -> String {
        let (typed, names) = (&Clause::of(words), self.names());
        let name_of = |word: &str| {
            let root = self.model.root(word);
            names.iter().find(|name| name.heads.contains(&root)).copied()
        };
        if !self.is_a_verb(typed) {
            return match name_of(&typed.verb) {
                Some(name) if typed.nouns.is_empty() => format!("Say what to do with {}.", name.label),
                _ => format!("The story does not know the verb \"{}\".", typed.verb),
            };
        }
        let is_known = |word: &str| {
            self.has_heard(&self.model.root(word))
                || names.iter().any(|name| name.words.contains(&self.model.root(word)))
        };
        let is_a_way = typed.means("go") && typed.nouns.iter().any(|noun| english::direction(&noun.0).is_some());
        if let Some((word, _)) = typed.nouns.iter().find(|noun| !is_known(&noun.0)) {
            return format!("You have not come across \"{word}\".");
        } else if is_a_way {
            return "You can't go that way.".into();
        } else if !self.model.meanings(&words.join(" ")).is_empty() && !self.would_give_away(&words.join(" ")) {
            return "You can't do that here.".into();
        }
        let phrases = Vec::from_iter(typed.nouns.chunk_by(|a, b| a.1 == b.1));
        let mut said = String::new();
        for phrase in &phrases {
            let (last, link) = &phrase[phrase.len() - 1];
            let is_it = |name: &&Term| phrase.iter().all(|noun| name.words.contains(&self.model.root(&noun.0)));
            let name = names.iter().copied().find(|name| is_it(name) && name.heads.contains(&self.model.root(last)));
            let is_elsewhere = |thing: ThingId| !self.is_near(thing) && self.state[thing] != OFFSCREEN as Value;
            if let Some(name) = name.filter(|name| name.thing.is_some_and(is_elsewhere)) {
                return format!("You can't see {} here.", name.label);
            }
            let words = Vec::from_iter(phrase.iter().map(|noun| &*noun.0)).join(" ");
            said += &link.map(|link| format!(" {link}")).unwrap_or_default();
            said += &format!(" {}", name.map_or(format!("the {words}"), |name| name.label.clone()));
        }
        match phrases.len() {
            0 if typed.means("examine") => "You see nothing special.".into(),
            0 => format!("You can't {} here.", typed.verb),
            1 if typed.means("examine") && typed.links.is_empty() => format!("You see nothing special about{said}."),
            1 if typed.means("use") => format!("Say how you want to use{said}."),
            _ => format!("You can't {}{said}.", self.restated(typed, std::slice::from_ref(&typed.verb))),
        }
    }
}

pub fn is_all(word: &str) -> bool {
    matches!(word, "all" | "everything")
}
