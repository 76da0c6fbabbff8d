//! A story's files just as they are stored, with their forms.

use super::forms::{self, Item, Slot};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::front::include::{Files, gather};
use hashbrown::HashMap;
use indexmap::IndexMap;
use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};

pub struct Draft {
    /// By name, with the main one last. Each keeps its line ends and byte-order mark.
    pub files: IndexMap<String, String>,
    pub source: Source,
    /// Empty for ink.
    pub items: Vec<Item>,
    /// The number of the item that declares each thing.
    things: HashMap<String, usize>,
    /// Why a file that it includes is not among them.
    pub bad_include: Option<Diagnostic>,
}

/// Some text, and the span whose place it takes.
pub type Splice = (Span, String);

impl Draft {
    pub fn of(files: IndexMap<String, String>) -> Draft {
        let source = Draft::source_of(&files);
        let items = if source.is_ink() { Vec::new() } else { forms::read(&source) };
        let things = items.iter().enumerate().rev().filter(|(_, item)| matches!(item.name(), "room" | "object"));
        let things = things.map(|(number, item)| (item.subject(&source), number)).collect();
        Draft { files, source, items, things, bad_include: None }
    }

    pub fn source_of(files: &IndexMap<String, String>) -> Source {
        Source::joined(&Vec::from_iter(files.iter().map(|(name, text)| Source::new(name, text))))
    }

    pub fn open(main: &str, files: &impl Files) -> Result<Draft, Diagnostic> {
        let noting = Noting { files, read: RefCell::default() };
        let unreadable = |error| Diagnostic::error(format!("cannot read {main}: {error}"));
        let gathered = gather(Source::from_bytes(main, &noting.read(Path::new(main)).map_err(unreadable)?)?, &noting);
        let mut read = noting.read.into_inner();
        let bad = match gathered {
            Ok(source) => {
                return Ok(Draft::of(source.names().filter_map(|name| read.swap_remove_entry(name)).collect()));
            }
            Err(bad) => bad,
        };
        read.reverse();
        let (draft, mut error) = (Draft::of(read), bad.error);
        let file = draft.source.files().iter().find(|file| file.name == bad.source.name());
        let top = file.map_or(0, |file| file.span.start);
        error.labels.iter_mut().for_each(|(span, _)| *span = Span { start: span.start + top, end: span.end + top });
        Ok(Draft { bad_include: Some(error), ..draft })
    }

    pub fn item(&self, path: &[usize]) -> Option<&Item> {
        let (&number, outer) = path.split_last()?;
        if outer.is_empty() { self.items.get(number) } else { self.slot(outer)?.items.get(number) }
    }

    pub fn slot(&self, path: &[usize]) -> Option<&Slot> {
        let (&number, item) = path.split_last()?;
        self.item(item)?.slots.get(number)
    }

    /// The declarations of some phrases.
    pub fn declarations<'a>(&'a self, phrases: &'a [&str]) -> impl DoubleEndedIterator<Item = &'a Item> {
        self.items.iter().filter(|item| phrases.contains(&item.name()))
    }

    /// The one that declares a thing.
    pub fn thing(&self, name: &str) -> Option<&Item> {
        Some(&self.items[*self.things.get(name)?])
    }

    /// The innermost declaration or member that has an offset.
    pub fn member_at(&self, offset: u32) -> Option<&Item> {
        let (mut items, mut found) = (&self.items[..], None);
        while let Some(item) = items.get(items.partition_point(|item| item.span.end <= offset)) {
            if item.span.start > offset {
                break;
            }
            (items, found) = (if item.has_members() { item.body() } else { &[] }, Some(item));
        }
        found
    }

    /// The span of the file that has a span.
    pub fn file_around(&self, span: Span) -> Option<Span> {
        let mut files = self.source.files().iter().map(|file| file.span);
        files.find(|file| file.start <= span.start && span.end <= file.end)
    }

    /// The same story but for some splices, which must be in order and apart. No other byte changes.
    pub fn spliced(&self, splices: &[Splice]) -> Result<Draft, String> {
        let mut files = self.files.clone();
        for (span, text) in splices.iter().rev() {
            let (Some(old), Some(file)) = (self.source.text().get(span.range()), self.file_around(*span)) else {
                return Err("That is no part of the story.".into());
            };
            // What is the same at either end is left alone, with whatever line ends it has.
            let head = shared(old.chars(), text.chars());
            let tail = shared(old[head..].chars().rev(), text[head..].chars().rev());
            let number = self.source.files().partition_point(|own| own.span.start < file.start);
            let stored = &self.files[number];
            let [start, end] = [span.start as usize + head, span.end as usize - tail]
                .map(|offset| stored_offset(stored, offset - file.start as usize));
            files[number].replace_range(start..end, &text[head..text.len() - tail].replace('\n', line_end(stored)));
        }
        if files.values().map(String::len).sum::<usize>() > limits::FILE_BYTES {
            return Err(format!("The story would be over the limit of {} MB.", limits::FILE_BYTES >> 20));
        }
        Ok(Draft::of(files))
    }
}

/// How many bytes two texts begin with alike.
fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

fn line_end(stored: &str) -> &'static str {
    match stored.find(['\r', '\n']).map(|at| &stored[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// Where an offset in a [`Source`] is in the text that it was made from.
fn stored_offset(stored: &str, offset: usize) -> usize {
    let mut at = stored.len() - stored.trim_start_matches('\u{feff}').len();
    for _ in 0..offset {
        at += if stored.as_bytes()[at..].starts_with(b"\r\n") { 2 } else { 1 };
    }
    at
}

/// Keeps what is read.
struct Noting<'a, F> {
    files: &'a F,
    read: RefCell<IndexMap<String, String>>,
}

impl<F: Files> Files for Noting<'_, F> {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.identity(path)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        if let Ok(text) = std::str::from_utf8(&bytes) {
            self.read.borrow_mut().insert(path.display().to_string(), text.into());
        }
        Ok(bytes)
    }
}
