//! Splits a text into tokens, going on past the characters that are none.

use super::token::{Lexeme, Token};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use logos::Logos;

pub fn lex(source: &Source, file: Span, errors: &mut Vec<Diagnostic>) -> Vec<Lexeme> {
    let (mut lexemes, text) = (Vec::new(), &source.text()[..file.end as usize]);
    let mut lexer = Token::lexer(text);
    lexer.bump(file.start as usize);
    while let Some(token) = lexer.next().filter(|_| errors.len() < limits::ERRORS) {
        let opening = Span::new(lexer.span().start, lexer.span().end);
        let token = match token {
            Ok(Token::Comment) => {
                let end = lexer.remainder().find("*/");
                if end.is_none() {
                    errors.push(Diagnostic::error("this comment never ends").label(opening, "it needs a `*/`"));
                }
                lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
                continue;
            }
            Ok(Token::Text) if lexer.slice() == "\"" => {
                lexer.bump(rest_of_text(lexer.remainder(), opening, errors));
                Token::Text
            }
            Ok(Token::Text) => {
                errors.push(wrong_quote(lexer.slice(), opening));
                let after_a_word = text[..lexer.span().start].ends_with(char::is_alphanumeric);
                if after_a_word {
                    continue;
                }
                lexer.bump(rest_of_broken_text(lexer.remainder(), lexer.slice()));
                Token::Text
            }
            Ok(token) => token,
            Err(()) => {
                let stray = lexer.slice().chars().next().unwrap_or_default();
                errors.push(stray_character(stray, opening));
                match stray {
                    '#' => lexer.bump(first_line(lexer.remainder()).len()),
                    '–' | '—' | '−' => lexemes.push(Lexeme { token: Token::Minus, span: opening }),
                    _ => {}
                }
                continue;
            }
        };
        lexemes.push(Lexeme { token, span: Span::new(lexer.span().start, lexer.span().end) });
    }
    lexemes
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

/// The length of a string after its opening `"`.
fn rest_of_text(rest: &str, opening: Span, errors: &mut Vec<Diagnostic>) -> usize {
    let mut escaped = false;
    let closing = rest.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    // A string may span lines, so one that lacks its quote runs on to the opening quote of the next.
    // What gives that away is the first word of that next string, hard against the quote.
    let runs_on = |end: usize| {
        let next: String = rest[end + 1..].chars().take_while(|c| c.is_alphanumeric()).collect();
        let is_fill_in = rest[end + 1..].starts_with("{$");
        (rest[..end].contains(['\n', '”'])) && (is_fill_in || !next.is_empty() && next != "in")
    };
    if let Some(end) = closing.filter(|&end| !runs_on(end)) {
        return end + 1;
    }
    let length = rest_of_broken_text(rest, "“");
    errors.push(match rest[..length].strip_suffix('”') {
        Some(inside) => {
            let at = opening.end as usize + inside.len();
            wrong_quote("”", Span::new(at, at + '”'.len_utf8()))
        }
        None => Diagnostic::error("this text has no closing quote").label(opening, "it starts here and needs a `\"`"),
    });
    length
}

/// A guess at where a badly quoted string ends, so that it costs one error and not many.
fn rest_of_broken_text(rest: &str, opening: &str) -> usize {
    let line = first_line(rest);
    let closers: &[char] = if "‘’'".contains(opening) { &['’', '\''] } else { &['”', '“', '»', '«', '"'] };
    let closes = |&(at, quote): &(usize, &str)| !line[at + quote.len()..].starts_with(char::is_alphanumeric);
    match line.match_indices(closers).find(closes) {
        Some((at, quote)) => at + quote.len(),
        None => line.trim_end_matches([';', '}', '{', ' ', '\t']).len(),
    }
}

fn wrong_quote(quote: &str, span: Span) -> Diagnostic {
    if quote == "'" {
        return Diagnostic::error("a single quote cannot start a text or be part of a name")
            .label(span, "text goes between double quotes: \"like this\"");
    }
    Diagnostic::error(format!("{quote} is a curly quote"))
        .label(span, "text goes between straight quotes: \"like this\"")
        .help("word processors curl quotes as you type; turn off \"smart quotes\" or use a plain text editor")
}

fn stray_character(stray: char, span: Span) -> Diagnostic {
    let shown = match stray.escape_debug().len() {
        1 | 2 => format!("`{stray}`"),
        _ => format!("the invisible character U+{:04X}", stray as u32),
    };
    let error = Diagnostic::error(format!("{shown} means nothing outside a text")).at(span);
    match stray {
        '#' => error.help("a comment starts with `//`"),
        '$' => error.help("a parameter is a `$` with a name straight after it, such as `$x`"),
        '–' | '—' | '−' => error.help("this is a dash; use the plain `-`"),
        '×' | '÷' => error.help("write `*` to multiply, and `/` to divide"),
        _ => error,
    }
}
