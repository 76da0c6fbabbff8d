//! What each part of a text is, for colouring it.

use super::context;
use super::token::{Lexeme, Token};
use crate::base::source::{Source, Span};

/// The parts of one file that are a `comment`, a `text`, a `number`, a `parameter` or a `keyword`, in order.
pub fn highlights(source: &Source, file: Span) -> Vec<(Span, &'static str)> {
    let lexemes = context::tokens(source, file);
    let (mut parts, mut done) = (Vec::new(), file.start);
    for Lexeme { token, span } in lexemes.into_iter().chain([Lexeme { token: Token::Name, span: file.after() }]) {
        let gap = Span { start: std::mem::replace(&mut done, span.end), end: span.start };
        parts.extend(source.slice(gap).trim_start().starts_with('/').then_some((gap, "comment")));
        let class = match token {
            Token::Text => "text",
            Token::Number => "number",
            Token::Parameter => "parameter",
            _ if token != Token::Name && source.slice(span).starts_with(char::is_alphabetic) => "keyword",
            _ => continue,
        };
        parts.push((span, class));
    }
    parts
}
