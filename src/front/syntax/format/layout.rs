//! Puts the pieces on lines.

use super::Piece;
use super::spacing::Gap;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::front::syntax::token::Token::*;
use textwrap::core::display_width;

const WIDTH: usize = 120;
const INDENT: &str = "    ";

struct Page<'a> {
    pieces: &'a [Piece<'a>],
    gaps: &'a [Gap],
    text: String,
    column: usize,
    depth: usize,
    line_has_code: bool,
}

pub fn lay_out(pieces: &[Piece], gaps: &[Gap]) -> Result<String, Diagnostic> {
    let mut page = Page { pieces, gaps, text: String::new(), column: 0, depth: 0, line_has_code: false };
    let (mut next, mut after_a_tall_block) = (0, false);
    while let Some(piece) = pieces.get(next) {
        page.depth = page.depth.saturating_sub(usize::from(piece.token == CloseBrace));
        page.separate(next, after_a_tall_block);
        let end = if piece.token == OpenBrace { page.end_on_this_line(next) } else { None };
        page.write(piece.text);
        for (inner, piece) in pieces[..=end.unwrap_or(next)].iter().enumerate().skip(next + 1) {
            page.write(page.space_before(inner));
            page.write(piece.text);
        }
        page.depth += usize::from(piece.token == OpenBrace && end.is_none());
        page.line_has_code |= piece.token != Comment;
        (next, after_a_tall_block) = (end.unwrap_or(next) + 1, piece.token == CloseBrace);
        // The parser has not looked into a block that is never used.
        if page.depth > limits::EXPANDED_NESTING as usize {
            return Err(Diagnostic::error(format!("braces are nested over {} deep", limits::EXPANDED_NESTING)));
        }
    }
    Ok(if pieces.is_empty() { page.text } else { page.text + "\n" })
}

impl Page<'_> {
    fn write(&mut self, text: &str) {
        self.text += text;
        self.column = match text.rsplit_once('\n') {
            Some((_, last)) => display_width(last),
            None => self.column + display_width(text),
        };
    }

    /// Writes a space or a line break before a piece.
    fn separate(&mut self, at: usize, after_a_tall_block: bool) {
        let Some(before) = self.pieces[..at].last() else { return };
        let (Piece { token, breaks, .. }, gap) = (self.pieces[at], self.gaps[at]);
        let begins_a_line = match gap {
            _ if token == Comment => breaks > 0,
            _ if token == CloseBrace || before.token == Comment && breaks > 0 => true,
            _ if !self.line_has_code || token == Else && after_a_tall_block => false,
            Gap::Line => true,
            Gap::Item | Gap::Wrap => breaks > 0 || self.column + self.width_to_the_next_break(at) > WIDTH,
            Gap::Tight | Gap::Space => false,
        };
        if !begins_a_line {
            return self.write(self.space_before(at));
        }
        let goes_on = !matches!(gap, Gap::Line | Gap::Item);
        let is_set_apart = breaks > 1 && !goes_on && before.token != OpenBrace && token != CloseBrace;
        self.write(if is_set_apart { "\n\n" } else { "\n" });
        self.write(&INDENT.repeat(self.depth + usize::from(goes_on && token != OpenBrace)));
        self.line_has_code = false;
    }

    fn space_before(&self, at: usize) -> &'static str {
        let is_by_a_comment = match self.pieces[at].token {
            Semicolon | Comma | CloseParen => false,
            token => token == Comment || self.pieces[at - 1].token == Comment,
        };
        if self.gaps[at] == Gap::Tight && !is_by_a_comment { "" } else { " " }
    }

    fn width(&self, at: usize) -> usize {
        self.space_before(at).len() + display_width(self.pieces[at].text.lines().next().unwrap_or_default())
    }

    fn width_to_the_next_break(&self, from: usize) -> usize {
        // An `else` takes its branch along to the next line.
        let is_its_branch = |at: usize| at == from + 1 && self.pieces[from].token == Else && self.gaps[at] == Gap::Wrap;
        let is_joined = |&at: &usize| {
            (matches!(self.gaps[at], Gap::Tight | Gap::Space) || is_its_branch(at)) && self.pieces[at].token != Comment
        };
        self.width(from) + (from + 1..self.pieces.len()).take_while(is_joined).map(|at| self.width(at)).sum::<usize>()
    }

    /// The closing brace, if the pair is empty, or was written on one line and fits on this one.
    fn end_on_this_line(&self, open: usize) -> Option<usize> {
        let (mut depth, mut column) = (1, self.column + 1);
        for (at, &Piece { token, text, breaks }) in self.pieces.iter().enumerate().skip(open + 1) {
            depth += i32::from(token == OpenBrace) - i32::from(token == CloseBrace);
            if depth == 0 && at == open + 1 {
                return Some(at);
            } else if breaks > 0 || text.contains('\n') || column > WIDTH {
                return None;
            } else if depth == 0 {
                let is_tail = |&at: &usize| matches!(self.pieces[at].token, Semicolon | Comma | CloseParen);
                let tail = (at + 1..self.pieces.len()).take(WIDTH).take_while(is_tail).count();
                return (column + self.width(at) + tail <= WIDTH).then_some(at);
            }
            column += self.width(at);
        }
        None
    }
}
