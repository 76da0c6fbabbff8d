//! The game's verbs and nouns: which can be typed, which mean the same, and how each is spelled in full.

use super::file::Game;
use crate::base::words::is_steering;
use crate::front::import::writing::{Code, command_word};
use crate::model::Vocabulary;
use hashbrown::HashMap;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The nouns that are ways out of a room.
pub const DIRECTIONS: RangeInclusive<usize> = 1..=6;
/// The original reads no more letters of a word than this.
const LONGEST: usize = 9;

/// A game keeps only the first letters of its verbs, and its texts seldom have the rest.
const COMMON_VERBS: &str = "go get drop take look examine inventory score save quit help open close read say climb \
    enter leave give throw light unlight extinguish push press pull turn move lift break smash attack kill hit \
    shoot eat drink wear remove unlock lock fill empty pour spill dig jump swim wait sleep wake listen smell touch \
    feed feel rub clean wave tie untie cut chop burn ignite build make repair catch carry grab release put place insert \
    search find follow walk run ride crawl scream yell shout call play blow ring cast sail row buy pay show shake \
    kick knock connect describe check stand sit hold lower raise mix use set stop start cross dive fly";

/// For the number of each head word, the spellings that mean it.
pub type Table = BTreeMap<usize, Vec<String>>;

pub struct Words {
    pub verbs: Table,
    pub nouns: Table,
    /// The noun that a verb on its own is taken to have.
    pub missing_noun: Option<usize>,
    /// The same words, as the story will read them.
    pub vocabulary: Vocabulary,
}

impl Words {
    pub fn of(game: &Game) -> Words {
        let mut vocabulary = Vocabulary { letters: Some(game.word_length), ..Vocabulary::default() };
        let texts = (game.items.iter().map(|item| &item.text))
            .chain(game.rooms.iter().map(|room| &room.text))
            .chain(&game.messages)
            .map(String::as_str);
        let in_texts = full_spellings(texts, &vocabulary);
        let common = full_spellings([COMMON_VERBS], &vocabulary);
        let of_items = game.items.iter().filter_map(|item| {
            let stem = vocabulary.stem(item.noun.as_ref()?);
            full_spellings([item.text.as_str()], &vocabulary).remove_entry(&stem)
        });

        let nouns = table(&game.nouns, &vocabulary, &[&of_items.rev().collect(), &in_texts]);
        let mut verbs = table(&game.verbs, &vocabulary, &[&common, &in_texts]);
        // A direction is a command by itself, even if it is also a verb.
        let ways: Vec<String> = nouns.range(DIRECTIONS).flat_map(|way| way.1).map(|way| vocabulary.stem(way)).collect();
        verbs.values_mut().for_each(|words| words.retain(|word| !ways.contains(&vocabulary.stem(word))));
        verbs.retain(|_, words| !words.is_empty());

        let synonyms = |groups: Vec<&Vec<String>>| {
            let pairs = groups.into_iter().flat_map(|words| words.iter().map(|word| (word, &words[0])));
            pairs.map(|(word, head)| (vocabulary.stem(word), vocabulary.stem(head))).collect()
        };
        (vocabulary.verbs, vocabulary.nouns) = (
            synonyms(verbs.values().chain(nouns.range(DIRECTIONS).map(|way| way.1)).collect()),
            synonyms(nouns.values().collect()),
        );
        let missing_noun = entries(&game.nouns).find(|(_, word)| word.is_empty()).map(|(head, _)| head);
        Words { verbs, nouns, missing_noun, vocabulary }
    }

    /// The number of the head word that a typed word means.
    pub fn find(&self, table: &Table, typed: &str) -> Option<usize> {
        let stem = self.vocabulary.stem(typed);
        table
            .iter()
            .find(|(_, words)| words.iter().any(|word| self.vocabulary.stem(word) == stem))
            .map(|found| *found.0)
    }

    pub fn declaration(&self) -> Code {
        let verbs =
            self.verbs.values().chain(self.nouns.range(DIRECTIONS).map(|way| way.1)).map(|words| ("verb", words));
        let groups = verbs.chain(self.nouns.values().map(|words| ("noun", words))).filter(|(_, words)| words.len() > 1);
        let groups = groups.map(|(kind, words)| Code::list(kind, words.iter().map(|word| command_word(word))));
        let letters = self.vocabulary.letters.map(|letters| Code::line(format!("letters {letters};")));
        Code::block("words", letters.into_iter().chain(groups).collect())
    }
}

/// Each word, with the number of its head word. Word 0 cannot be typed.
fn entries(words: &[String]) -> impl Iterator<Item = (usize, &str)> {
    words.iter().enumerate().skip(1).scan(1, |head, (number, word)| {
        *head = if word.starts_with('*') { *head } else { number };
        Some((*head, word.strip_prefix('*').unwrap_or(word)))
    })
}

/// A word that repeats an earlier one, or that has a space in it, cannot be typed.
fn table(words: &[String], vocabulary: &Vocabulary, spellings: &[&HashMap<String, String>]) -> Table {
    let (mut table, mut seen) = (Table::new(), hashbrown::HashSet::new());
    for (head, word) in entries(words) {
        // A transcript has its own uses for these signs.
        let word = word.to_lowercase().replace(|c| "@#*_!".contains(c) || is_steering(c), "-");
        let stem = vocabulary.stem(&word);
        if stem.is_empty() || stem.contains(char::is_whitespace) || !seen.insert(stem.clone()) {
            continue;
        }
        let written = word.split_whitespace().next().filter(|word| word.len() > stem.len() && word.len() <= LONGEST);
        let found = || spellings.iter().find_map(|known| known.get(&stem)).map(String::as_str);
        table.entry(head).or_default().push(written.or_else(found).unwrap_or(&stem).into());
    }
    table
}

/// For each stem, the first word of the texts that has it.
fn full_spellings<'a>(texts: impl IntoIterator<Item = &'a str>, vocabulary: &Vocabulary) -> HashMap<String, String> {
    let mut spellings = HashMap::new();
    for word in texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric())) {
        if word.len() <= LONGEST {
            spellings.entry(vocabulary.stem(word)).or_insert_with(|| word.to_lowercase());
        }
    }
    spellings
}
