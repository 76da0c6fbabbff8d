//! Reads what is inside a token: a name's normal form, a number's value, a string's escapes and fill-ins.

use super::ast::{Name, Text, TextPart};
use super::token::Token;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::grouped;
use crate::base::words::normal_form;

pub fn name(text: &str, span: Span) -> Name {
    Name { text: normal_form(text), span }
}

/// The form in which names are compared.
pub fn number(digits: &str, span: Span, errors: &mut Vec<Diagnostic>) -> i64 {
    digits.parse().ok().filter(|&number| number <= limits::NUMBER).unwrap_or_else(|| {
        let limit = grouped(limits::NUMBER);
        errors.push(Diagnostic::error("this number is too large").label(span, format!("the limit is {limit}")));
        limits::NUMBER
    })
}

pub fn string(quoted: &str, span: Span, errors: &mut Vec<Diagnostic>) -> Text {
    // The lexer has reported any other quoting.
    let inside = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
    let span_of = |start: usize, length: usize| {
        let start = span.start as usize + 1 + start;
        Span::new(start, start + length)
    };
    let (mut parts, mut plain) = (Vec::new(), String::new());
    let mut at = 0;
    while let Some(c) = inside[at..].chars().next() {
        let rest = &inside[at..];
        let escapes = [("\\\"", '"'), ("\\\\", '\\'), ("\\n", '\n'), ("{{", '{'), ("}}", '}')];
        if !matches!(c, '\\' | '{' | '}') {
            plain.push(c);
            at += c.len_utf8();
        } else if let Some((_, meant)) = escapes.iter().find(|(escape, _)| rest.starts_with(escape)) {
            plain.push(*meant);
            at += 2;
        } else if let Some((fill, length)) = fill_in(rest, |start, length| span_of(at + start, length)) {
            parts.extend([TextPart::Plain(std::mem::take(&mut plain)), fill]);
            at += length;
        } else {
            errors.push(bad_punctuation(c, span_of(at, 1)));
            break;
        }
    }
    parts.push(TextPart::Plain(plain));
    Text { parts, span }
}

/// The `{thing}`, `{thing.field}` or `{*}` that `rest` starts with, and its length.
fn fill_in(rest: &str, span_of: impl Fn(usize, usize) -> Span) -> Option<(TextPart, usize)> {
    let (inside, _) = rest.strip_prefix('{')?.split_once('}')?;
    if inside == "*" {
        return Some((TextPart::AnyWords, "{*}".len()));
    }
    let (thing, field) = inside.split_once('.').map_or((inside, None), |(thing, field)| (thing, Some(field)));
    let is_word = |word: &str| word.trim().starts_with(|c: char| c.is_alphabetic() || c == '_');
    if !matches!(Token::of(thing.trim()), Some(Token::Name | Token::Parameter)) || !field.is_none_or(is_word) {
        return None;
    }
    let field = field.map(|field| name(field.trim(), span_of(thing.len() + 2, field.len())));
    Some((TextPart::Fill { thing: name(thing.trim(), span_of(1, thing.len())), field }, inside.len() + 2))
}

fn bad_punctuation(c: char, span: Span) -> Diagnostic {
    match c {
        '\\' => Diagnostic::error("a text knows only the escapes `\\\"`, `\\\\` and `\\n`")
            .at(span)
            .help("write `\\\\` for a backslash"),
        _ => Diagnostic::error("braces in a text are for fill-ins such as `{$x}` and `{you.coins}`")
            .at(span)
            .help(format!("write `{c}{c}` for a plain `{c}`")),
    }
}
