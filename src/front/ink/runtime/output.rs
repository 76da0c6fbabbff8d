//! From what a story emits to the lines that a reader sees. Nothing here affects the story, so it is done only on demand.

use super::Value;
use crate::front::ink::code::Code;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;

#[derive(Clone, Debug)]
pub enum Event {
    Text(u32),
    Value(Value),
    Newline,
    Glue,
    BeginTag,
    EndTag,
    /// A function is called, or returns. The blank space at each end of what it prints is dropped.
    Enter,
    Leave,
}

/// A line of the story, or the text of a choice. It borrows what is printed just as it is written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InkLine<'s> {
    /// Without its line break.
    pub text: Cow<'s, str>,
    /// Each without its `#`.
    pub tags: Vec<Cow<'s, str>>,
}

/// Words or spaces in the source.
#[derive(Debug)]
pub struct Text {
    written: String,
    /// As a line shows it, if that differs.
    tidy: Option<String>,
    has_words: bool,
}

impl Text {
    pub fn new(written: &str) -> Text {
        Text { written: written.into(), tidy: tidied(written), has_words: has_words(written) }
    }

    fn tidy(&self) -> &str {
        self.tidy.as_ref().unwrap_or(&self.written)
    }
}

#[derive(PartialEq)]
enum Piece<'a> {
    Words(Cow<'a, str>),
    Space(Cow<'a, str>),
    Newline,
    Glue,
    BeginTag,
    EndTag,
}

#[derive(Default)]
struct Stream<'a> {
    pieces: SmallVec<[Piece<'a>; 12]>,
    /// For each function that is running, where its pieces begin, until it has printed words.
    functions: SmallVec<[Option<usize>; 4]>,
    has_glue: bool,
    /// A string does, and a line does not.
    keeps_spaces: bool,
}

/// A line is finished only once more words follow its break, since glue may yet remove that. What came between is then
/// taken again, as the beginning of the next line.
pub fn lines<'c>(events: &[Event], code: &'c Code) -> Vec<InkLine<'c>> {
    let (mut lines, mut stream, mut next) = (Vec::with_capacity(8), Stream::default(), 0);
    // Where the line would end: in the pieces, in the events, and in how many functions.
    let mut line_break: Option<(usize, usize, usize)> = None;
    loop {
        // Most lines are just one text, with nothing after it that could join it to the next.
        if let [Event::Text(text), Event::Newline, after @ ..] = &events[next..]
            && stream.pieces.is_empty()
            && stream.functions.is_empty()
            && code.texts[*text as usize].has_words
            && after
                .first()
                .is_none_or(|event| matches!(event, Event::Text(text) if code.texts[*text as usize].has_words))
        {
            lines.push(InkLine { text: trimmed(code.texts[*text as usize].tidy()).into(), tags: Vec::new() });
            next += 2;
            continue;
        }
        let is_finished = match events.get(next) {
            Some(event) => {
                next += 1;
                stream.take(event, code)
            }
            None if line_break.is_none() || stream.ends_in_a_newline() => break,
            None => true,
        };
        line_break.take_if(|(length, ..)| stream.pieces.get(*length - 1) != Some(&Piece::Newline));
        if let Some((length, resume, depth)) = line_break.take_if(|_| is_finished) {
            lines.push(joined(&stream.pieces[..length], tidy_text));
            stream.pieces.clear();
            (stream.functions, stream.has_glue, next) = (smallvec![None; depth], false, resume);
        } else if line_break.is_none() && stream.pieces.last() == Some(&Piece::Newline) {
            line_break = Some((stream.pieces.len(), next, stream.functions.len()));
        }
    }
    let last = joined(&stream.pieces, tidy_text);
    if !last.text.is_empty() || !last.tags.is_empty() || stream.pieces.contains(&Piece::Newline) {
        lines.push(last);
    }
    lines
}

/// The value of a string, with its spaces as they are.
pub fn string<'c>(events: &[Event], code: &'c Code) -> InkLine<'c> {
    let mut stream = Stream { keeps_spaces: true, ..Stream::default() };
    events.iter().for_each(|event| _ = stream.take(event, code));
    joined(&stream.pieces, |pieces| String::from_iter(pieces.iter().map(|piece| piece.text())).into())
}

/// The text of a choice.
#[inline]
pub fn label<'c>(events: &[Event], code: &'c Code) -> InkLine<'c> {
    if let [Event::Text(text)] = events {
        return InkLine { text: trimmed(&code.texts[*text as usize].written).into(), tags: Vec::new() };
    }
    let label = string(events, code);
    InkLine { text: trimmed(&label.text).to_string().into(), ..label }
}

impl<'a> Stream<'a> {
    /// Whether it added any words.
    fn take(&mut self, event: &Event, code: &'a Code) -> bool {
        match event {
            Event::Text(text) => {
                let text = &code.texts[*text as usize];
                return self.text(if self.keeps_spaces { &text.written } else { text.tidy() }.into(), text.has_words);
            }
            Event::Value(Value::Void) => {}
            Event::Value(value) => {
                let printed = value.printed(code);
                let text = if self.keeps_spaces { printed } else { tidied(&printed).unwrap_or(printed) };
                let has_words = has_words(&text);
                return self.text(text.into(), has_words);
            }
            Event::Newline => self.newline(),
            Event::Glue => self.glue(),
            Event::BeginTag => self.pieces.push(Piece::BeginTag),
            Event::EndTag => self.pieces.push(Piece::EndTag),
            Event::Enter => self.functions.push(Some(self.pieces.len())),
            Event::Leave => {
                let start = self.functions.pop().flatten().unwrap_or(0);
                let words = self.pieces.iter().rposition(|piece| matches!(piece, Piece::Words(_)));
                self.drop_blanks_from(words.map_or(0, |last| last + 1).max(start));
            }
        }
        false
    }

    fn text(&mut self, text: Cow<'a, str>, has_words: bool) -> bool {
        if !has_words {
            self.pieces.push(Piece::Space(text));
            return false;
        }
        if self.has_glue {
            let after_tags = self.pieces.iter().rposition(Piece::is_a_tag).map_or(0, |tag| tag + 1);
            self.remove_from(after_tags, |piece| matches!(piece, Piece::Glue));
            self.has_glue = self.pieces.contains(&Piece::Glue);
        }
        if self.functions.last().is_some_and(Option::is_some) {
            self.functions.fill(None);
        }
        self.pieces.push(Piece::Words(text));
        true
    }

    fn newline(&mut self) {
        let is_trimmed = self.has_glue || self.functions.last().is_some_and(Option::is_some);
        if !is_trimmed && !self.ends_in_a_newline() && self.pieces.iter().any(Piece::is_text) {
            self.pieces.push(Piece::Newline);
        }
    }

    fn glue(&mut self) {
        let blanks = self.pieces.len() - self.trailing_blanks().count();
        if let Some(first) = self.pieces[blanks..].iter().position(|piece| *piece == Piece::Newline) {
            self.drop_blanks_from(blanks + first);
        }
        self.pieces.push(Piece::Glue);
        self.has_glue = true;
    }

    fn trailing_blanks(&self) -> impl Iterator<Item = &Piece<'a>> {
        self.pieces.iter().rev().take_while(|piece| matches!(piece, Piece::Space(_) | Piece::Newline | Piece::Glue))
    }

    fn ends_in_a_newline(&self) -> bool {
        self.trailing_blanks().any(|piece| *piece == Piece::Newline)
    }

    fn drop_blanks_from(&mut self, start: usize) {
        self.remove_from(start, Piece::is_text);
    }

    fn remove_from(&mut self, start: usize, is_unwanted: impl Fn(&Piece<'a>) -> bool) {
        let mut kept = start;
        for at in start..self.pieces.len() {
            if !is_unwanted(&self.pieces[at]) {
                self.pieces.swap(kept, at);
                kept += 1;
            }
        }
        self.pieces.truncate(kept);
    }
}

impl Piece<'_> {
    fn text(&self) -> &str {
        match self {
            Piece::Words(text) | Piece::Space(text) => text,
            Piece::Newline => "\n",
            _ => "",
        }
    }

    fn is_text(&self) -> bool {
        matches!(self, Piece::Words(_) | Piece::Space(_) | Piece::Newline)
    }

    fn is_a_tag(&self) -> bool {
        matches!(self, Piece::BeginTag | Piece::EndTag)
    }
}

fn has_words(text: &str) -> bool {
    !text.bytes().all(is_space)
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn trimmed(text: &str) -> &str {
    let start = text.bytes().take_while(|&byte| is_space(byte)).count();
    let text = &text[start..];
    &text[..text.len() - text.bytes().rev().take_while(|&byte| is_space(byte)).count()]
}

/// With one space between words, and none beside a line break. `None` if it is so already.
fn tidied(text: &str) -> Option<String> {
    if !text.contains(['\t', '\n']) && !text.contains("  ") {
        return None;
    }
    let mut tidy = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            ' ' | '\t' if tidy.ends_with([' ', '\n']) => {}
            '\t' => tidy.push(' '),
            '\n' if tidy.ends_with(' ') => tidy.replace_range(tidy.len() - 1.., "\n"),
            _ => tidy.push(character),
        }
    }
    Some(tidy)
}

/// Sets the tags apart, and gives the other pieces to `join`.
fn joined<'a>(pieces: &[Piece<'a>], join: impl Fn(&[&Piece<'a>]) -> Cow<'a, str>) -> InkLine<'a> {
    let (mut text, mut tags) = (SmallVec::<[&Piece; 12]>::new(), Vec::new());
    for stretch in pieces.chunk_by(|_, next| !next.is_a_tag()) {
        let own = stretch.iter().filter(|piece| piece.is_text());
        if !matches!(stretch[0], Piece::BeginTag) {
            text.extend(own);
        } else if own.clone().next().is_some() {
            let tag = tidy_text(&SmallVec::<[&Piece; 4]>::from_iter(own));
            tags.push(tidied(&tag).map_or(tag, Cow::Owned));
        }
    }
    InkLine { text: join(&text), tags }
}

/// Joins pieces that are each tidy, with one space where they meet and none at either end.
fn tidy_text<'a>(mut pieces: &[&Piece<'a>]) -> Cow<'a, str> {
    while let [rest @ .., Piece::Space(_) | Piece::Newline] | [Piece::Space(_), rest @ ..] = pieces {
        pieces = rest;
    }
    if let [Piece::Words(Cow::Borrowed(only))] = pieces {
        return trimmed(only).into();
    }
    let mut line = String::with_capacity(pieces.iter().map(|piece| piece.text().len()).sum());
    for text in pieces.iter().map(|piece| piece.text()) {
        let text =
            if line.is_empty() || line.ends_with([' ', '\n']) { text.trim_start_matches([' ', '\t']) } else { text };
        if text.starts_with('\n') && line.ends_with(' ') {
            line.pop();
        }
        line.push_str(text);
    }
    line.truncate(line.trim_end_matches([' ', '\n']).len());
    line.into()
}
