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

/// A line of the story, or the text of a choice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InkLine {
    /// Without its line break.
    pub text: String,
    /// Each without its `#`.
    pub tags: Vec<String>,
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
}

/// A line is finished only once more words follow its break, since glue may yet remove that. What came between is then
/// taken again, as the beginning of the next line.
pub fn lines(events: &[Event], code: &Code) -> Vec<InkLine> {
    let (mut lines, mut stream, mut next) = (Vec::with_capacity(8), Stream::default(), 0);
    // Where the line would end: in the pieces, in the events, and in how many functions.
    let mut line_break: Option<(usize, usize, usize)> = None;
    loop {
        // Most lines are just one text, with nothing after it that could join it to the next.
        if let [Event::Text(text), Event::Newline, after @ ..] = &events[next..]
            && stream.pieces.is_empty()
            && stream.functions.is_empty()
            && has_words(&code.texts[*text as usize])
            && after
                .first()
                .is_none_or(|event| matches!(event, Event::Text(text) if has_words(&code.texts[*text as usize])))
        {
            lines.push(InkLine { text: tidy(&code.texts[*text as usize]), tags: Vec::new() });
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
            lines.push(tidy_line(&stream.pieces[..length]));
            stream.pieces.clear();
            (stream.functions, stream.has_glue, next) = (smallvec![None; depth], false, resume);
        } else if line_break.is_none() && stream.pieces.last() == Some(&Piece::Newline) {
            line_break = Some((stream.pieces.len(), next, stream.functions.len()));
        }
    }
    let last = tidy_line(&stream.pieces);
    if !last.text.is_empty() || !last.tags.is_empty() || stream.pieces.contains(&Piece::Newline) {
        lines.push(last);
    }
    lines
}

/// The value of a string, with its spaces as they are.
pub fn string(events: &[Event], code: &Code) -> InkLine {
    let mut stream = Stream::default();
    events.iter().for_each(|event| _ = stream.take(event, code));
    joined(&stream.pieces, String::push_str)
}

/// The text of a choice.
pub fn label(events: &[Event], code: &Code) -> InkLine {
    if let [Event::Text(text)] = events {
        return InkLine { text: code.texts[*text as usize].trim_matches(is_space).into(), tags: Vec::new() };
    }
    let label = string(events, code);
    InkLine { text: label.text.trim_matches(is_space).into(), ..label }
}

impl<'a> Stream<'a> {
    /// Whether it added any words.
    fn take(&mut self, event: &'a Event, code: &'a Code) -> bool {
        match event {
            Event::Text(text) => return self.text(Cow::Borrowed(&code.texts[*text as usize])),
            Event::Value(Value::Void) => {}
            Event::Value(Value::String(text)) => return self.text(Cow::Borrowed(text)),
            Event::Value(value) => return self.text(Cow::Owned(value.printed(code))),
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

    fn text(&mut self, text: Cow<'a, str>) -> bool {
        if !has_words(&text) {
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
    !text.bytes().all(|byte| is_space(byte.into()))
}

fn is_space(c: char) -> bool {
    c == ' ' || c == '\t'
}

fn joined(pieces: &[Piece], append: impl Fn(&mut String, &str)) -> InkLine {
    let length = pieces.iter().map(|piece| piece.text().len()).sum();
    let (mut line, mut tag) = (InkLine { text: String::with_capacity(length), tags: Vec::new() }, None::<String>);
    for piece in pieces.iter().chain([&Piece::EndTag]) {
        if piece.is_a_tag() {
            line.tags.extend(tag.take().filter(|tag| !tag.is_empty()).map(|tag| tidy(&tag)));
            tag = matches!(piece, Piece::BeginTag).then(String::new);
        } else if let Some(tag) = &mut tag {
            tag.push_str(piece.text());
        } else {
            append(&mut line.text, piece.text());
        }
    }
    line
}

fn tidy_line(pieces: &[Piece]) -> InkLine {
    let mut line = joined(pieces, append_tidily);
    trim_end(&mut line.text);
    line
}

fn tidy(text: &str) -> String {
    let mut tidy = String::with_capacity(text.len());
    append_tidily(&mut tidy, text);
    trim_end(&mut tidy);
    tidy
}

fn trim_end(text: &mut String) {
    text.truncate(text.trim_end_matches([' ', '\n']).len());
}

/// With one space between words, and none at the start of a line or before its break.
fn append_tidily(line: &mut String, text: &str) {
    let is_at_a_gap = |line: &String| matches!(line.as_bytes().last(), None | Some(b' ' | b'\n'));
    // With no early exit, these look at many bytes at once.
    let has_a_control = text.bytes().fold(false, |has, byte| has | (byte < b' '));
    let pairs = text.as_bytes().iter().zip(text.as_bytes().get(1..).unwrap_or_default());
    if !has_a_control && !pairs.fold(false, |has, (a, b)| has | (*a == b' ') & (*b == b' ')) {
        return line.push_str(text.strip_prefix(' ').filter(|_| is_at_a_gap(line)).unwrap_or(text));
    }
    for character in text.chars() {
        match character {
            ' ' | '\t' if is_at_a_gap(line) => {}
            '\t' => line.push(' '),
            '\n' if line.ends_with(' ') => line.replace_range(line.len() - 1.., "\n"),
            _ => line.push(character),
        }
    }
}
