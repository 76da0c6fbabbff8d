//! Which typed words count as the same.

use hashbrown::HashMap;
use unicode_normalization::UnicodeNormalization;

/// The word of a command that stands for any words.
pub const ANY_WORDS: &str = "*";

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// How many letters of a word are read, if not all.
    pub letters: Option<usize>,
    /// From each synonym's stem to that of its group's first word: for a command's first word, and for the rest.
    pub verbs: HashMap<String, String>,
    pub nouns: HashMap<String, String>,
}

impl Vocabulary {
    /// As much of a word as is read, without its case.
    pub fn stem(&self, word: &str) -> String {
        let letters = self.letters.unwrap_or(usize::MAX);
        if word.is_ascii() {
            word[..word.len().min(letters)].to_ascii_lowercase()
        } else {
            unicase::UniCase::new(word).to_folded_case().nfc().take(letters).collect()
        }
    }

    /// What all the spellings of one command have in common.
    pub fn key(&self, command: &str) -> String {
        let head = |(position, word): (usize, &str)| {
            let stem = self.stem(word);
            if position == 0 { &self.verbs } else { &self.nouns }.get(&stem).cloned().unwrap_or(stem)
        };
        spelling(command).split(' ').enumerate().map(head).collect::<Vec<_>>().join(" ")
    }
}

/// A command as it is printed: lower case, with single spaces between its words.
pub fn spelling(command: &str) -> String {
    words_of(command).collect::<Vec<_>>().join(" ").to_lowercase()
}

pub fn words_of(command: &str) -> impl Iterator<Item = &str> {
    command.split(|c: char| c == '_' || c.is_whitespace()).filter(|word| !word.is_empty())
}

/// The positions of the words in `key` that the `*` of a pattern stands for, if the pattern fits.
pub fn matched(pattern: &str, key: &str) -> Option<std::ops::Range<usize>> {
    let (pattern, key): (Vec<&str>, Vec<&str>) = (pattern.split(' ').collect(), key.split(' ').collect());
    let gap = pattern.iter().position(|&word| word == ANY_WORDS)?;
    let (head, tail) = (&pattern[..gap], &pattern[gap + 1..]);
    let fits = key != [""] && key.len() >= pattern.len() && key.starts_with(head) && key.ends_with(tail);
    fits.then(|| gap..key.len() - tail.len())
}
