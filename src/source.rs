//! A named text, and positions in it.

use crate::diagnostic::Diagnostic;
use crate::limits;
use std::ops::Range;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub(crate) fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The text of a story or a transcript, with the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<u32>,
}

impl Source {
    /// Takes a text, dropping a byte-order mark and making every line end the same.
    pub fn new(name: impl Into<String>, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Source { name: name.into(), line_starts: std::iter::once(0).chain(breaks).collect(), text }
    }

    /// Takes the bytes of a file, which must be UTF-8 and within the size limit.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> {
        let name = name.into();
        Source::check_size(&name, bytes)?;
        let first_bad = match std::str::from_utf8(bytes) {
            Err(error) => error.valid_up_to(),
            // UTF-16 without a byte-order mark is valid UTF-8 with a zero in every other byte.
            Ok(text) => match text.find('\0') {
                Some(at) => at,
                None => return Ok(Source::new(name, text)),
            },
        };
        let line = 1 + bytes[..first_bad].iter().filter(|&&byte| byte == b'\n').count();
        Err(Diagnostic::error(format!("{name} is not UTF-8 text: the first character that is not is on line {line}"))
            .help("save it again as plain text, choosing UTF-8 as the encoding"))
    }

    /// Fails if a file is over the size limit.
    pub fn check_size(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        match bytes.len() > limits::FILE_BYTES {
            true => Err(Diagnostic::error(format!("{name} is over the limit of {} MB", limits::FILE_BYTES >> 20))),
            false => Ok(()),
        }
    }

    /// The name given when it was made.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line on which a span starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    /// The character at which a span starts in its line, counted from 1.
    pub fn column(&self, span: Span) -> usize {
        self.text[self.line_start(span)..span.start as usize].chars().count() + 1
    }

    pub(crate) fn line_start(&self, span: Span) -> usize {
        self.line_starts[self.line(span) - 1] as usize
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
