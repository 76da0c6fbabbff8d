//! Named texts, and positions in them.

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

    pub(crate) fn touches(self, offset: u32) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The text of a story or a transcript, with the name that messages call it by. A story that includes other files
/// has their texts first, each after those that it includes in turn.
#[derive(Clone, Debug)]
pub struct Source {
    files: Vec<File>,
    text: String,
    line_starts: Vec<u32>,
    /// Their texts follow those of the files, in order.
    expansions: Vec<Expansion>,
    /// Whether every `include` in it has been followed.
    pub(crate) is_gathered: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct File {
    pub name: String,
    pub span: Span,
}

/// A block, as one `use` writes it out.
#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    pub span: Span,
    pub block: String,
    pub is_standard: bool,
    pub used_at: Span,
    /// How far into it each argument was pasted, and from where.
    pub pasted: Vec<(usize, Span)>,
    /// The same for the block's own words.
    pub copied: Vec<(usize, Span)>,
}

impl Expansion {
    /// Where a span in it came from, if all of it came from one of `runs`.
    fn trace(&self, runs: &[(usize, Span)], span: Span) -> Option<Span> {
        let offset = (span.start - self.span.start) as usize;
        let &(at, from) = runs[..runs.partition_point(|&(at, _)| at <= offset)].last()?;
        let start = from.start as usize + offset - at;
        Some(Span::new(start, start + span.range().len())).filter(|inner| inner.end <= from.end)
    }
}

impl Source {
    /// Takes a text, dropping a byte-order mark and making every line end the same.
    pub fn new(name: impl Into<String>, text: &str) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Source::of_files(vec![File { name: name.into(), span: Span::new(0, text.len()) }], text)
    }

    fn of_files(files: Vec<File>, text: String) -> Source {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        Source {
            files,
            line_starts: std::iter::once(0).chain(breaks).collect(),
            text,
            expansions: Vec::new(),
            is_gathered: false,
        }
    }

    /// Sources of one file each, as one.
    pub(crate) fn joined(parts: &[Source]) -> Source {
        let (mut files, mut text) = (Vec::new(), String::new());
        for part in parts {
            text += if files.is_empty() { "" } else { "\n" };
            files.push(File { name: part.name().into(), span: Span::new(text.len(), text.len() + part.text.len()) });
            text += &part.text;
        }
        Source { is_gathered: true, ..Source::of_files(files, text) }
    }

    /// The same story, with another file before its own.
    pub(crate) fn after(&self, first: Source) -> Source {
        let own = self.files.iter().map(|file| Source::new(&*file.name, self.slice(file.span)));
        Source::joined(&Vec::from_iter([first].into_iter().chain(own)))
    }

    /// Only the files.
    pub(crate) fn as_written(&self) -> Source {
        let text = self.text[..self.files[self.files.len() - 1].span.end as usize].to_string();
        Source { is_gathered: self.is_gathered, ..Source::of_files(self.files.clone(), text) }
    }

    pub(crate) fn add_expansion(&mut self, text: &str, expansion: Expansion) -> Span {
        let (old_end, start) = (self.text.len(), self.text.len() + 1);
        self.text.extend(["\n", text]);
        self.line_starts.extend(self.text[old_end..].match_indices('\n').map(|(at, _)| (old_end + at + 1) as u32));
        let span = Span::new(start, self.text.len());
        self.expansions.push(Expansion { span, ..expansion });
        span
    }

    /// The place in a file that a span comes of: itself, an argument of a `use`, or the `use`. In the last case, also
    /// the innermost block whose own words it is.
    pub(crate) fn origin(&self, mut span: Span) -> (Span, Option<&Expansion>) {
        let mut block = None;
        while let Some(expansion) = self.expansion_at(span) {
            span = expansion.trace(&expansion.pasted, span).unwrap_or_else(|| {
                block.get_or_insert(expansion);
                expansion.used_at
            });
        }
        (span, block)
    }

    /// Where the writer typed a word, in a `use` or in a block. `None` for a standard block's own.
    pub(crate) fn typed_at(&self, mut word: Span) -> Option<Span> {
        while let Some(expansion) = self.expansion_at(word) {
            let in_the_block = || expansion.trace(&expansion.copied, word).filter(|_| !expansion.is_standard);
            word = expansion.trace(&expansion.pasted, word).or_else(in_the_block)?;
        }
        Some(word)
    }

    /// Whether a span is a standard block's own words. Such a block provides for more than most stories need, and the
    /// writer cannot trim it.
    pub(crate) fn is_standard(&self, span: Span) -> bool {
        self.origin(span).1.is_some_and(|block| block.is_standard)
    }

    fn expansion_at(&self, span: Span) -> Option<&Expansion> {
        self.expansions[..self.expansions.partition_point(|expansion| expansion.span.start <= span.start)].last()
    }

    /// The name given when it was made.
    pub fn name(&self) -> &str {
        &self.files[self.files.len() - 1].name
    }

    /// Whether that name ends in `.ink`.
    pub fn is_ink(&self) -> bool {
        std::path::Path::new(self.name()).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ink"))
    }

    /// The name of each of its files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    /// The name of the file that a span is in.
    pub fn name_at(&self, span: Span) -> &str {
        &self.files[self.locate(span).0].name
    }

    pub(crate) fn files(&self) -> &[File] {
        &self.files
    }

    /// The number of a span's file, and the span. One that says no place is put at the top of the main file.
    pub(crate) fn locate(&self, span: Span) -> (usize, Span) {
        let top = self.files[self.files.len() - 1].span.start;
        let span = if span == Span::default() { Span { start: top, end: top } } else { self.origin(span).0 };
        (self.files.partition_point(|file| file.span.start <= span.start) - 1, span)
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line of its file on which a span starts, counted from 1.
    pub fn line(&self, span: Span) -> usize {
        let (file, span) = self.locate(span);
        self.lines_before(span) - self.lines_before(self.files[file].span) + 1
    }

    /// What follows the word "line" in a message: "12", or where there are several files, "12 of cellar.nfg".
    pub fn line_name(&self, span: Span) -> String {
        match self.files.len() {
            1 => self.line(span).to_string(),
            _ => format!("{} of {}", self.line(span), self.name_at(span)),
        }
    }

    pub(crate) fn lines_before(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start) - 1
    }

    /// The character at which a span starts in its line, counted from 1.
    pub fn column(&self, span: Span) -> usize {
        let span = self.origin(span).0;
        self.text[self.line_start(span)..span.start as usize].chars().count() + 1
    }

    pub(crate) fn line_start(&self, span: Span) -> usize {
        self.line_starts[self.lines_before(span)] as usize
    }

    /// A line of a file, counted from 0, without its end; or past the last line, the end of the file.
    pub(crate) fn line_span(&self, file: Span, line: usize) -> Span {
        let start = self
            .line_starts
            .get(self.lines_before(file).saturating_add(line))
            .map_or(file.end, |&start| start.min(file.end));
        Span { start, end: file.end.min(start + self.line_at(Span { start, end: start }).len() as u32) }
    }

    pub(crate) fn line_at(&self, span: Span) -> &str {
        self.text[self.line_start(span)..].lines().next().unwrap_or_default()
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }
}
