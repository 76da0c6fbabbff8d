//! The formatter. It works on tokens and changes only the space between them, so the meaning cannot change.

mod layout;
mod spacing;

use super::token::{Lexeme, Token};
use super::{context, parser};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};

/// A token or a comment.
#[derive(Clone, Copy)]
struct Piece<'a> {
    token: Token,
    text: &'a str,
    /// The line breaks that the writer put before it.
    breaks: usize,
}

/// The text of one file in the standard style, or its syntax errors. The files that it includes are not needed.
pub fn format(file: &Source) -> Result<String, Vec<Diagnostic>> {
    let parsed = parser::parse_as_written(&Source::joined(std::slice::from_ref(file)));
    if !parsed.slips.is_empty() {
        return Err(parsed.slips.into_iter().map(|error| error.traced(&parsed.source)).collect());
    }
    let written = pieces(file);
    let text = layout::lay_out(&written, &spacing::gaps(&written)).map_err(|error| vec![error])?;
    let formatted = Source::new("", &text);
    let said = |piece: &Piece| (piece.token, piece.text.to_string());
    match pieces(&formatted).iter().map(said).eq(written.iter().map(said)) {
        true => Ok(text),
        false => Err(vec![
            Diagnostic::error(format!("formatting {} would change its words", file.name()))
                .help("look for a mistake in a block that is never used"),
        ]),
    }
}

fn pieces(file: &Source) -> Vec<Piece<'_>> {
    let (whole, mut pieces, mut done) = (file.files()[0].span, Vec::new(), 0);
    let end = Lexeme { token: Token::Implied, span: whole.after() };
    for Lexeme { token, span } in context::tokens(file, whole).into_iter().chain([end]) {
        let mut gap = file.slice(Span { start: std::mem::replace(&mut done, span.end), end: span.start });
        loop {
            let rest = gap.trim_start();
            let breaks = gap[..gap.len() - rest.len()].matches('\n').count();
            let length = match rest.strip_prefix("/*") {
                _ if rest.is_empty() => break pieces.push(Piece { token, text: file.slice(span), breaks }),
                Some(inside) => inside.find("*/").map(|end| end + "/**/".len()),
                None => rest.find('\n'),
            };
            let (comment, after) = rest.split_at(length.unwrap_or(rest.len()));
            pieces.push(Piece { token: Token::Comment, text: comment.trim_end(), breaks });
            gap = after;
        }
    }
    pieces.pop();
    pieces
}
