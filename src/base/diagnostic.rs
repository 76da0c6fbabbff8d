//! Messages about a place in a text, and their rendering.

use crate::base::budget::Stop;
use crate::base::source::{File, Source, Span};
use crate::base::words;
use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor};
use std::collections::BTreeMap;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// The story is broken.
    Error,
    /// It is probably not what was meant.
    Warning,
    /// It may be worth knowing.
    Note,
}

/// Something wrong with a story or a transcript, in a writer's words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The name that `nfg explain` knows it by, if it is a finding.
    pub code: Option<&'static str>,
    /// One line that names the cause.
    pub message: String,
    /// The places concerned, the main one first, each with a caption that may be empty.
    pub labels: Vec<(Span, String)>,
    /// What to do about it.
    pub notes: Vec<String>,
    /// The limit that was reached, if that is all that is wrong.
    pub stopped: Option<Stop>,
}

impl Diagnostic {
    /// An error that has no place yet.
    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            code: None,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            stopped: None,
        }
    }

    /// That `work`, such as "the net", was cut short by a limit.
    pub fn unfinished(work: &str, stop: Stop) -> Diagnostic {
        Diagnostic { stopped: Some(stop), ..Diagnostic::error(format!("{work} was not finished: {stop}")) }
    }

    pub(crate) fn twice(what: &str, again: Span, first: Span) -> Diagnostic {
        Diagnostic::error(format!("{what} is declared twice")).label(again, "again here").label(first, "first here")
    }

    /// The same, at the places that the writer typed, and not in a block as it was written out.
    pub(crate) fn traced(mut self, source: &Source) -> Diagnostic {
        if let Some((span, expansion)) = self.span().and_then(|span| Some((span, source.origin(span).1?))) {
            let line: String = source.line_at(span).trim().chars().take(120).collect();
            self.notes.insert(0, format!("the block `{}` writes: {line}", expansion.block));
        }
        self.labels.iter_mut().for_each(|(span, _)| *span = source.origin(*span).0);
        self
    }

    pub(crate) fn at(self, span: Span) -> Diagnostic {
        self.label(span, "")
    }

    pub(crate) fn label(mut self, span: Span, caption: impl Into<String>) -> Diagnostic {
        self.labels.push((span, caption.into()));
        self
    }

    /// Adds a line of advice.
    pub fn help(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Adds a "did you mean" if `word` is close to one of the candidates.
    pub(crate) fn suggest<'a>(self, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match words::near_misses(word, candidates).first() {
            Some(meant) if meant.to_lowercase() == word.to_lowercase() => {
                self.help(format!("did you mean `{meant}`? Upper and lower case are different"))
            }
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// What it offers in place of the text that it points at: a sign that is missing, or its "did you mean".
    pub fn correction(&self, source: &Source) -> Option<&str> {
        if let Some(missing) = self.labels.first()?.1.strip_prefix("add `").and_then(|rest| rest.strip_suffix("` here"))
        {
            return Some(missing).filter(|missing| !missing.starts_with(char::is_alphabetic));
        }
        let meant = self.notes.iter().find_map(|note| note.strip_prefix("did you mean `")?.split('`').next())?;
        words::near_misses(source.slice(self.span()?).trim(), [meant]).pop()
    }

    /// The main place concerned.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|&(span, _)| span)
    }

    /// The message with the lines of `source` that it points at, optionally in a terminal's colours.
    pub fn render(&self, source: &Source, colour: bool) -> String {
        const WIDEST_LINE_SHOWN: usize = 2000;
        let plain = |text: &str| words::printable(text).into_owned();
        let (mut files, mut ids) = (SimpleFiles::new(), BTreeMap::new());
        let labels = self.labels.iter().enumerate().map(|(index, (span, caption))| {
            let (number, span) = source.locate(*span);
            let File { name, span: whole } = &source.files()[number];
            let id = *ids.entry(number).or_insert_with(|| files.add(plain(name), harmless(source.slice(*whole))));
            let range = (span.start - whole.start) as usize..(span.end - whole.start) as usize;
            let style = if index == 0 { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
            codespan::Label::new(style, id, range).with_message(plain(caption))
        });
        let severity = match self.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Note => codespan::Severity::Note,
        };
        let diagnostic =
            codespan::Diagnostic { code: self.code.map(String::from), ..codespan::Diagnostic::new(severity) }
                .with_message(plain(&self.message))
                .with_labels_iter(labels)
                .with_notes_iter(self.notes.iter().map(|note| plain(note)));

        let mut config = term::Config::default();
        if self.labels.iter().any(|&(span, _)| source.line_at(span).len() > WIDEST_LINE_SHOWN) {
            config.display_style = term::DisplayStyle::Medium;
        }
        let mut out = if colour { termcolor::Buffer::ansi() } else { termcolor::Buffer::no_color() };
        match term::emit_to_write_style(&mut out, &config, &files, &diagnostic) {
            Ok(()) => String::from_utf8_lossy(out.as_slice()).into_owned(),
            Err(_) => format!("error: {}\n", plain(&self.message)),
        }
    }
}

/// A text that cannot steer a terminal. Each stand-in is as long as what it hides, so that spans still fit.
fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if words::is_steering(c) { shown.extend(std::iter::repeat_n('?', c.len_utf8())) } else { shown.push(c) }
    }
    shown
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&words::printable(&self.message))
    }
}

impl std::error::Error for Diagnostic {}
