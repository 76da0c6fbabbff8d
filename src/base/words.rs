//! Helpers for the text that people read.

use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// True for a character that would steer a terminal or reorder a line instead of showing in it.
pub fn is_steering(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// A user's text, made safe to show anywhere.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(is_steering) { text.replace(is_steering, "\u{fffd}").into() } else { text.into() }
}

/// The candidates that `word` is probably a slip for, likeliest first.
pub fn near_misses<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    const LONGEST_WORTH_COMPARING: usize = 200;
    if word.len() > LONGEST_WORTH_COMPARING {
        return Vec::new();
    }
    let word = word.to_lowercase();
    let allowed = word.chars().count().div_ceil(4).min(3);
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= 2 * allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().map(|(_, candidate)| candidate).collect()
}

/// "a, b or c", with `conjunction` before the last.
pub fn list(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        None => String::new(),
        Some((only, [])) => only.to_string(),
        Some((last, rest)) => format!("{} {conjunction} {last}", rest.join(", ")),
    }
}

/// Like [`list`], but naming at most `most` items and counting the rest.
pub fn short_list(items: &[impl AsRef<str>], most: usize, conjunction: &str) -> String {
    if items.len() <= most + 1 {
        return list(items, conjunction);
    }
    let named: Vec<&str> = items[..most].iter().map(AsRef::as_ref).collect();
    format!("{} {conjunction} {} more", named.join(", "), items.len() - most)
}

/// "1 turn", "2 turns".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl ToString) -> String {
    let digits: Vec<char> = number.to_string().chars().collect();
    let groups: Vec<String> = digits.rchunks(3).rev().map(String::from_iter).collect();
    groups.join(",")
}

/// A chance from 0 to 1 as a percentage, with three digits that count. Only what is certain is 100%.
pub fn percent(chance: f64) -> String {
    let places = |small: f64| (2.0 - (100.0 * small).log10().floor()) as usize;
    match chance {
        ..=0.0 => "0%".into(),
        ..1e-9 => "under 0.0000001%".into(),
        ..=0.999 => format!("{:.*}%", places(chance), 100.0 * chance),
        ..1.0 => "over 99.9%".into(),
        _ => "100%".into(),
    }
}

/// A Graphviz label in quotes, which shows just as it is.
pub fn dot_label(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("&", "&amp;"), ("\n", "\\n")];
    format!("\"{}\"", escapes.iter().fold(printable(text).into_owned(), |text, (from, to)| text.replace(from, to)))
}

/// A name as it is compared: in NFC.
pub fn normal_form(name: &str) -> String {
    if name.is_ascii() { name.to_string() } else { name.nfc().collect() }
}

/// "the herring", for "a herring" or "herring". A proper name stays as it is, and so does "your hat".
pub fn definite(name: &str) -> String {
    let (first, rest) = name.split_once(' ').unwrap_or((name, ""));
    match first.to_lowercase().as_str() {
        "a" | "an" | "some" if !rest.is_empty() => format!("the {rest}"),
        "the" | "you" | "your" | "my" | "his" | "her" | "its" | "our" | "their" => name.into(),
        _ if name.starts_with(char::is_lowercase) => format!("the {name}"),
        _ => name.into(),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
