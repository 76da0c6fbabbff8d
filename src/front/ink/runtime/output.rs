//! From what a story emits to the lines that a reader sees. Nothing here affects the story, so it is done only on demand.

use super::Value;
use crate::front::ink::code::Code;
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
    pieces: Vec<Piece<'a>>,
    /// For each function that is running, where its pieces begin, until it has printed words.
    functions: Vec<Option<usize>>,
    has_glue: bool,
}

/// A line is finished only once more words follow its break, since glue may yet remove that. What came between is then
/// taken again, as the beginning of the next line.
pub fn lines(events: &[Event], code: &Code) -> Vec<InkLine> {
    let (mut lines, mut stream, mut next) = (Vec::new(), Stream::default(), 0);
    // Where the line would end: in the pieces, in the events, and in how many functions.
    let mut line_break: Option<(usize, usize, usize)> = None;
    loop {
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
            lines.push(joined(&stream.pieces[..length]).tidied());
            stream.pieces.clear();
            (stream.functions, stream.has_glue, next) = (vec![None; depth], false, resume);
        } else if line_break.is_none() && stream.pieces.last() == Some(&Piece::Newline) {
            line_break = Some((stream.pieces.len(), next, stream.functions.len()));
        }
    }
    let last = joined(&stream.pieces).tidied();
    if stream.pieces.contains(&Piece::Newline) || last != InkLine::default() {
        lines.push(last);
    }
    lines
}

/// The value of a string, or the text of a choice, with its spaces as they are.
pub fn string(events: &[Event], code: &Code) -> InkLine {
    let mut stream = Stream::default();
    events.iter().for_each(|event| _ = stream.take(event, code));
    joined(&stream.pieces)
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
        if text.trim_start_matches(is_space).is_empty() {
            self.pieces.push(Piece::Space(text));
            return false;
        }
        if self.has_glue {
            let after_tags = self.pieces.iter().rposition(Piece::is_a_tag).map_or(0, |tag| tag + 1);
            self.pieces.extract_if(after_tags.., |piece| *piece == Piece::Glue).for_each(drop);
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
        let start = start.min(self.pieces.len());
        self.pieces.extract_if(start.., |piece| piece.is_text()).for_each(drop);
    }
}

impl Piece<'_> {
    fn is_text(&self) -> bool {
        matches!(self, Piece::Words(_) | Piece::Space(_) | Piece::Newline)
    }

    fn is_a_tag(&self) -> bool {
        matches!(self, Piece::BeginTag | Piece::EndTag)
    }
}

fn is_space(c: char) -> bool {
    c == ' ' || c == '\t'
}

fn joined(pieces: &[Piece]) -> InkLine {
    let (mut line, mut tag) = (InkLine::default(), None);
    for piece in pieces.iter().chain([&Piece::EndTag]) {
        match piece {
            Piece::Words(text) | Piece::Space(text) => tag.as_mut().unwrap_or(&mut line.text).push_str(text),
            Piece::Newline => tag.as_mut().unwrap_or(&mut line.text).push('\n'),
            Piece::Glue => {}
            Piece::BeginTag | Piece::EndTag => {
                line.tags.extend(tag.take().filter(|tag| !tag.is_empty()).map(tidy));
                tag = Some(String::new()).filter(|_| *piece == Piece::BeginTag);
            }
        }
    }
    line
}

impl InkLine {
    fn tidied(self) -> InkLine {
        InkLine { text: tidy(self.text), ..self }
    }
}

/// With one space between words, and none at the ends of a line.
fn tidy(mut text: String) -> String {
    text.truncate(text.trim_end_matches([' ', '\t', '\n']).len());
    if !text.starts_with(' ') && !text.contains("  ") && !text.bytes().any(|byte| byte < b' ') {
        return text;
    }
    let words = |line: &str| Vec::from_iter(line.split(is_space).filter(|word| !word.is_empty())).join(" ");
    Vec::from_iter(text.split('\n').map(words)).join("\n")
}
