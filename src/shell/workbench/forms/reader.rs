//! Fits tokens to phrases. It needs no grammar, so a story with mistakes still has its forms.

use super::lists::has_an_or;
use super::{Item, Kind, List, PHRASES, Part, Phrase, Punctuation, Slot};
use crate::base::source::{Source, Span};
use crate::front::syntax::{self, Lexeme, Token};
use hashbrown::HashSet;
use std::ops::Range;

/// What is nested deeper is shown as text.
const DEEPEST: usize = 16;

/// The declarations of every file.
pub fn read(source: &Source) -> Vec<Item> {
    let files = Vec::from_iter(source.files().iter().map(|file| syntax::tokens(source, file.span)));
    let declarations = Vec::from_iter(files.iter().flat_map(|tokens| List::Story.split(tokens, source)));
    let enumerations = declarations.iter().filter(|tokens| tokens[0].token == Token::Enum);
    let values =
        enumerations.flat_map(|tokens| tokens.iter().skip(2)).map(|lexeme| source.slice(lexeme.span)).collect();
    Reader { source, values }.items(List::Story, &declarations, &[])
}

struct Reader<'a> {
    source: &'a Source,
    /// Those of the story's `enum`s, which look like the names of constants.
    values: HashSet<&'a str>,
}

/// The tokens of a slot: with the words around it, and without. `None` if it is left out.
struct Fit {
    part: &'static Part,
    group: Range<usize>,
    own: Option<Range<usize>>,
}

impl Reader<'_> {
    fn items(&self, list: List, items: &[&[Lexeme]], path: &[usize]) -> Vec<Item> {
        items.iter().enumerate().map(|(number, tokens)| self.item(list, tokens, [path, &[number]].concat())).collect()
    }

    fn item(&self, list: List, tokens: &[Lexeme], path: Vec<usize>) -> Item {
        let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
        let mut phrases = PHRASES.iter().filter(|phrase| phrase.lists.contains(&list) && path.len() < 2 * DEEPEST);
        let Some((phrase, fits)) = phrases.find_map(|phrase| Some((phrase, self.fit(phrase, tokens)?))) else {
            return Item { path, span, phrase: None, slots: Vec::new() };
        };
        let slot = |(number, fit)| self.slot(fit, tokens, &[&path[..], &[number]].concat());
        let slots = fits.into_iter().enumerate().map(slot).collect();
        Item { path, span, phrase: Some(phrase), slots }
    }

    fn slot(&self, Fit { part, group, own }: Fit, tokens: &[Lexeme], path: &[usize]) -> Slot {
        let span_of = |range: &Range<usize>| match range.start {
            _ if !range.is_empty() => tokens[range.start].span.to(tokens[range.end - 1].span),
            0 => Span { end: tokens[0].span.start, ..tokens[0].span },
            next => tokens[next - 1].span.after(),
        };
        let (kind, mut items) = (part.kind.unwrap_or(Kind::Flag), Vec::new());
        if let (Kind::List(list), Some(own)) = (kind, &own) {
            let inside = match &tokens[own.clone()] {
                [open, inside @ .., _] if open.token == Token::OpenBrace => inside,
                all => all,
            };
            items = self.items(list, &list.split(inside, self.source), path);
        }
        let span = span_of(own.as_ref().unwrap_or(&group));
        Slot { kind, part, span, group: span_of(&group), is_left_out: own.is_none(), items }
    }

    fn fit(&self, phrase: &'static Phrase, tokens: &[Lexeme]) -> Option<Vec<Fit>> {
        if phrase.name == "any'" && !has_an_or(tokens) {
            return None;
        }
        let (mut fits, mut next) = (Vec::new(), 0);
        for (number, part) in phrase.parts.iter().enumerate() {
            let found = self.part(phrase, number, tokens, next);
            if found.is_none() && !part.is_optional {
                return None;
            }
            let (own, end) = found.map_or((None, next), |(own, end)| (Some(own), end));
            if part.kind.is_some() {
                fits.push(Fit { part, group: next..end, own });
            }
            next = end;
        }
        matches!(&tokens[next..], [] | [Lexeme { token: Token::Semicolon, .. }]).then_some(fits)
    }

    /// The tokens of its slot, and where it ends.
    fn part(&self, phrase: &Phrase, number: usize, tokens: &[Lexeme], from: usize) -> Option<(Range<usize>, usize)> {
        let (part, is_last) = (&phrase.parts[number], number + 1 == phrase.parts.len());
        let start = self.words(&part.before.tokens, tokens, from)?;
        let length = part.kind.map_or(Some(0), |kind| kind.extent(&tokens[start..], is_last, self.source))?;
        let is_amiss = match part.kind {
            Some(Kind::Choice("value")) => !self.values.contains(self.source.slice(tokens[start].span)),
            // Only a branch or a block's argument can do without braces.
            Some(Kind::List(List::Results)) => {
                tokens[start].token != Token::OpenBrace && !phrase.is_a_block() && phrase.lists != [List::Results]
            }
            // A rule with no command is for all of them, which no form says.
            Some(Kind::List(list)) => length == 0 && list != List::Media && list.punctuation() != Punctuation::Lines,
            _ => false,
        };
        let end = self.words(&part.after.tokens, tokens, start + length).filter(|_| !is_amiss)?;
        Some((start..start + length, end))
    }

    fn words(&self, words: &[String], tokens: &[Lexeme], mut next: usize) -> Option<usize> {
        for word in words {
            match tokens.get(next) {
                Some(lexeme) if self.source.slice(lexeme.span) == word => next += 1,
                // The last `;` in braces may be left out.
                None if word == ";" => {}
                _ => return None,
            }
        }
        Some(next)
    }
}
