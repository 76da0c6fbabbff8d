//! Reads a string: its escapes, and what is between its braces.

use super::ast::{Expr, Text, TextPart};
use super::parser::parse_expression;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};

/// An expression within a string.
pub struct Code {
    pub span: Span,
    /// Its braces, if they hold nothing else.
    pub alone_in: Option<Span>,
}

pub fn string(source: &Source, quoted: Span, errors: &mut Vec<Diagnostic>) -> Text {
    let mut reader = Reader::of(source, quoted);
    let parts = reader.parts(0);
    errors.extend(reader.error);
    Text { parts, span: quoted }
}

/// Where a string has expressions, whether or not they can be read.
pub fn code_in(source: &Source, quoted: Span) -> Vec<Code> {
    let mut reader = Reader::of(source, quoted);
    reader.parts(0);
    reader.code
}

struct Reader<'a> {
    source: &'a Source,
    at: usize,
    end: usize,
    code: Vec<Code>,
    /// The first.
    error: Option<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn of(source: &'a Source, quoted: Span) -> Reader<'a> {
        // The lexer has reported any other quoting.
        let inside = source.slice(quoted).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let at = quoted.start as usize + usize::from(inside.is_some());
        Reader { source, at, end: at + inside.map_or(0, str::len), code: Vec::new(), error: None }
    }

    fn rest(&self) -> &'a str {
        &self.source.text()[self.at..self.end]
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        self.at += if is_there { sign.len() } else { 0 };
        is_there
    }

    fn give_up<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.error.get_or_insert(error);
        self.at = self.end;
        None
    }

    /// Up to the end; or within braces, up to a `|` or a `}`.
    fn parts(&mut self, depth: u32) -> Vec<TextPart> {
        const ESCAPES: [(&str, char); 6] =
            [("\\\"", '"'), ("\\\\", '\\'), ("\\n", '\n'), ("\\|", '|'), ("{{", '{'), ("}}", '}')];
        let (mut parts, mut plain) = (Vec::new(), String::new());
        while let Some(c) = self.rest().chars().next().filter(|c| depth == 0 || !matches!(c, '|' | '}')) {
            if !matches!(c, '\\' | '{' | '}') {
                plain.push(c);
                self.at += c.len_utf8();
            } else if let Some((_, meant)) = ESCAPES.iter().find(|(escape, _)| self.eat(escape)) {
                plain.push(*meant);
            } else if c == '{' {
                parts.push(TextPart::Plain(std::mem::take(&mut plain)));
                parts.extend(self.braces(depth));
            } else {
                self.give_up::<()>(bad_punctuation(c, Span::new(self.at, self.at + 1)));
            }
        }
        parts.push(TextPart::Plain(plain));
        parts
    }

    fn braces(&mut self, depth: u32) -> Option<TextPart> {
        let opening = Span::new(self.at, self.at + 1);
        self.at += 1;
        if depth == limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return self.give_up(Diagnostic::error(message).at(opening));
        } else if self.eat("*}") {
            return Some(TextPart::AnyWords);
        } else if self.eat("cycle:") {
            return Some(TextPart::Cycle(opening, self.alternatives(opening, depth)?));
        } else if self.rest().starts_with("if ") || self.rest().starts_with("if(") {
            self.at += "if".len();
            return self.conditional(opening, depth);
        }
        let article = ["the ", "The "].into_iter().find(|article| self.eat(article));
        let Some(span) = self.up_to('}') else { return self.give_up(bad_punctuation('{', opening)) };
        let alone_in = article.is_none().then(|| Span::new(opening.start as usize, self.at));
        let thing = self.expression(Code { span, alone_in }, |_| bad_punctuation('{', opening))?;
        Some(match article {
            Some(article) => TextPart::Definite { thing, is_capital: article == "The " },
            None => TextPart::Fill(thing),
        })
    }

    fn conditional(&mut self, opening: Span, depth: u32) -> Option<TextPart> {
        let misuse = |message| Diagnostic::error(message).at(opening).help("write `{if lamp.lit: bright|dark}`");
        let Some(span) = self.up_to(':') else { return self.give_up(misuse("this needs a `:` after its condition")) };
        let condition = self.expression(Code { span, alone_in: None }, |error| error);
        let mut alternatives = self.alternatives(opening, depth)?;
        alternatives.resize_with(alternatives.len().max(2), Vec::new);
        match alternatives.try_into() {
            Ok(both) => Some(TextPart::If(condition?, both)),
            Err(_) => self.give_up(misuse("an `if` chooses between two texts at most")),
        }
    }

    fn alternatives(&mut self, opening: Span, depth: u32) -> Option<Vec<Vec<TextPart>>> {
        self.eat(" ");
        let mut alternatives = vec![self.parts(depth + 1)];
        while self.eat("|") {
            alternatives.push(self.parts(depth + 1));
        }
        if self.eat("}") {
            return Some(alternatives);
        }
        self.give_up(Diagnostic::error("this `{` is not closed within its text").at(opening))
    }

    /// What comes before `sign`, which is passed over too.
    fn up_to(&mut self, sign: char) -> Option<Span> {
        let length = self.rest().find([sign, '{', '}']).filter(|&at| self.rest()[at..].starts_with(sign))?;
        self.at += length + 1;
        Some(Span::new(self.at - length - 1, self.at - 1))
    }

    fn expression(&mut self, code: Code, reword: impl FnOnce(Diagnostic) -> Diagnostic) -> Option<Expr> {
        let span = code.span;
        self.code.push(code);
        // Only the first error is shown, and each takes long to put into words.
        if self.error.is_some() {
            return None;
        }
        parse_expression(self.source, span).map_err(|errors| self.error = errors.into_iter().next().map(reword)).ok()
    }
}

fn bad_punctuation(c: char, span: Span) -> Diagnostic {
    match c {
        '\\' => Diagnostic::error("a text knows only the escapes `\\\"`, `\\\\`, `\\n` and `\\|`")
            .at(span)
            .help("write `\\\\` for a backslash"),
        _ => Diagnostic::error("braces in a text are for fill-ins such as `{$x}` and `{you.coins}`")
            .at(span)
            .help("a text can also vary, as in `{if lamp.lit: bright|dark}` and `{cycle: tick|tock}`")
            .help(format!("write `{c}{c}` for a plain `{c}`")),
    }
}
