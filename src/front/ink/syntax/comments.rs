//! Takes the comments out of a file, as ink does before it reads anything else.

use crate::base::source::Span;

/// Stands where a comment that holds an assertion began. No source has this character.
pub const ASSERTION: char = '\0';

/// A file without its comments.
pub struct Stripped {
    pub text: String,
    /// From each of these offsets in `text` on, it is a copy of the source from the other.
    copies: Vec<(usize, usize)>,
    /// What follows `nfg:` in each comment that is for this tool, and its offset in `text`.
    pub directives: Vec<(Span, usize)>,
    pub comments: Vec<Span>,
}

impl Stripped {
    /// A text that begins at `base` in the source, and has no comments.
    pub fn plain(text: &str, base: usize) -> Stripped {
        Stripped { text: text.into(), copies: vec![(0, base)], directives: Vec::new(), comments: Vec::new() }
    }

    pub fn of(file: &str, base: usize) -> Stripped {
        let mut stripped = Stripped::plain("", base);
        let mut at = 0;
        while let Some(start) = next_comment(file, at) {
            stripped.text += &file[at..start];
            let body = &file[start + 2..];
            if file[start..].starts_with("/*") {
                at = body.find("*/").map_or(file.len(), |end| start + end + 4);
                stripped.text.extend(file[start..at].matches('\n'));
            } else {
                at = body.find('\n').map_or(file.len(), |end| start + end + 2);
                if let Some(directive) = file[start + 2..at].trim_start().strip_prefix("nfg:") {
                    stripped.add_directive(directive.trim_start(), base + at);
                }
            }
            stripped.copies.push((stripped.text.len(), base + at));
            stripped.comments.push(Span::new(base + start, base + at));
        }
        stripped.text += &file[at..];
        stripped
    }

    fn add_directive(&mut self, directive: &str, end: usize) {
        let is_alone = self.text.rsplit('\n').next().is_some_and(|line| line.trim().is_empty());
        match directive.strip_prefix("assert ") {
            Some(condition) if is_alone => {
                self.text.push(ASSERTION);
                self.copies.push((self.text.len(), end - condition.len()));
                self.text += condition;
            }
            _ => self.directives.push((Span::new(end - directive.len(), end), self.text.len())),
        }
    }

    /// Where some of the text is in the source.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let by = |copy: usize, offset: usize| self.copies[copy].1 + offset - self.copies[copy].0;
        let first = self.copies.partition_point(|copy| copy.0 <= start) - 1;
        let last = self.copies.partition_point(|copy| copy.0 < end).saturating_sub(1).max(first);
        Span::new(by(first, start), by(last, end.max(start)))
    }

    /// The line around an offset, or if that is blank, the next that is not.
    pub fn line_for(&self, offset: usize) -> Span {
        let line_start = self.text[..offset].rfind('\n').map_or(0, |at| at + 1);
        let start = self.text.len() - self.text[line_start..].trim_start().len();
        self.span(start, start + self.text[start..].lines().next().unwrap_or_default().trim_end().len())
    }
}

fn next_comment(file: &str, from: usize) -> Option<usize> {
    let slashes = file[from..].match_indices('/').map(|(at, _)| from + at);
    slashes.into_iter().find(|&at| file[at + 1..].starts_with(['/', '*']))
}
