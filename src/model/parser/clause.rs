//! A line as words, and a command as a verb and what follows it.

use super::english::{self, SENSES};
use crate::base::words::normal_form;

/// In lower case, without punctuation; but a full stop is the word "then", and a comma "and".
pub fn words_in(text: &str) -> Vec<String> {
    let (text, mut words) = (normal_form(text).to_lowercase().replace('’', "'"), Vec::new());
    for piece in text.split(|c: char| c.is_whitespace() || "_-—".contains(c)) {
        words.extend(
            Some(piece.trim_matches(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty()).map(String::from),
        );
        words.extend(piece.ends_with(['.', ';', '!', '?']).then(|| "then".into()));
        words.extend(piece.ends_with(',').then(|| "and".into()));
    }
    words
}

#[derive(Clone, Debug)]
pub struct Clause {
    /// With its particle, as in "pick up".
    pub verb: String,
    pub senses: Vec<&'static str>,
    pub links: Vec<&'static str>,
    /// Each with the last preposition before it.
    pub nouns: Vec<(String, Option<&'static str>)>,
}

impl Clause {
    pub fn of(words: &[String]) -> Clause {
        let mut words = Vec::from_iter(words.iter().map(String::as_str));
        if words.iter().any(|word| !english::is_filler(word)) {
            words.retain(|word| !english::is_filler(word));
        }
        if let [only] = words[..]
            && english::direction(only).is_some()
        {
            words.insert(0, "go");
        }
        words.iter_mut().skip(1).for_each(|word| *word = english::link(word).unwrap_or(word));
        let first = if words.is_empty() { "" } else { words.remove(0) };
        let is_a_phrase = |&at: &usize| {
            words.get(at).is_some_and(|next| english::meanings(SENSES, &format!("{first} {next}")).next().is_some())
        };
        let is_a_way = english::meanings(SENSES, first).any(|sense| sense == "go") && words.len() == 1;
        let particle = [0, words.len().saturating_sub(1)].into_iter().find(is_a_phrase).filter(|_| !is_a_way);
        let verb = particle.map_or(first.into(), |at| format!("{first} {}", words.remove(at)));
        let mut clause =
            Clause { senses: english::meanings(SENSES, &verb).collect(), verb, links: Vec::new(), nouns: Vec::new() };
        for word in words {
            match (english::direction(word).filter(|_| clause.means("go")), english::link(word)) {
                (Some(way), link) if link.is_none() || is_a_way => clause.nouns.push((way.into(), None)),
                (_, Some(link)) => clause.links.push(link),
                _ => clause.nouns.push((word.into(), clause.links.last().copied())),
            }
        }
        clause
    }

    pub fn means(&self, sense: &str) -> bool {
        self.senses.contains(&sense)
    }
}
