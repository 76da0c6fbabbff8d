//! Writes out the body of a `block` with the arguments of a `use` in place of its parameters.

use super::ast::{Name, TextPart};
use super::context::tokens;
use super::text;
use super::token::{Lexeme, Token};
use crate::base::source::{Source, Span};
use crate::base::words::normal_form;
use indexmap::IndexMap;

/// Each mention of a parameter in some part of a source, those in its texts included.
pub fn parameters_in(source: &Source, span: Span) -> Vec<Name> {
    let mut names = Vec::new();
    for Lexeme { token, span } in tokens(source, span) {
        if token == Token::Parameter {
            names.push(text::name(source.slice(span), span));
        } else if token == Token::Text {
            let filled = |part| if let TextPart::Fill { thing, .. } = part { Some(thing) } else { None };
            let parts = text::string(source.slice(span), span, &mut Vec::new()).parts;
            names.extend(parts.into_iter().filter_map(filled).filter(Name::is_parameter));
        }
    }
    names
}

#[derive(Clone, Copy)]
pub enum Argument {
    /// A name, a member or a call.
    Plain(Span),
    /// What was between braces.
    Statements(Span),
    /// A condition or a sum, which must stay whole whatever stands next to it.
    Compound(Span),
    Number(Span),
    Text(Span),
}

impl Argument {
    pub fn of(source: &Source, span: Span) -> Argument {
        use Token::*;
        let lexemes = tokens(source, span);
        let is_simple =
            |lexeme: &Lexeme| matches!(lexeme.token, Name | Parameter | Dot | OpenParen | CloseParen | Comma);
        match lexemes.iter().map(|lexeme| lexeme.token).collect::<Vec<_>>()[..] {
            [Text] => Argument::Text(span),
            [Number] | [Minus, Number] => Argument::Number(span),
            [OpenBrace, CloseBrace] => Argument::Statements(span.after()),
            [OpenBrace, .., CloseBrace] => Argument::Statements(lexemes[1].span.to(lexemes[lexemes.len() - 2].span)),
            [_] | [_, Dot, _] => Argument::Plain(span),
            _ if lexemes.iter().all(is_simple) => Argument::Plain(span),
            _ => Argument::Compound(span),
        }
    }
}

/// Whether a token stands where one statement or a body does, so that several would need their braces.
fn is_a_branch(lexemes: &[Lexeme], index: usize) -> bool {
    use Token::*;
    lexemes[..index].last().is_some_and(|last| !matches!(last.token, OpenBrace | CloseBrace | Semicolon))
}

#[derive(Default)]
pub struct Written {
    pub text: String,
    /// Where in `text` each argument begins, and where it is from.
    pub pasted: Vec<(usize, Span)>,
    /// The same for each run of the block's own words.
    pub copied: Vec<(usize, Span)>,
}

pub struct Writer<'a> {
    home: &'a Source,
    source: &'a Source,
    arguments: &'a IndexMap<&'a str, Argument>,
    room: usize,
    out: Written,
}

impl Writer<'_> {
    /// The body is in `home` and the arguments are in `source`. `None` if it would take more than `room` bytes.
    pub fn write(
        home: &Source,
        body: Span,
        source: &Source,
        arguments: &IndexMap<&str, Argument>,
        room: usize,
    ) -> Option<Written> {
        let (mut writer, lexemes) =
            (Writer { home, source, arguments, room, out: Written::default() }, tokens(home, body));
        let inside = lexemes.get(1..lexemes.len().saturating_sub(1)).unwrap_or_default();
        let mut done = body.start + 1;
        for (index, &Lexeme { token, span }) in inside.iter().enumerate() {
            if done > span.start {
                continue;
            }
            writer.copy(Span { start: std::mem::replace(&mut done, span.end), end: span.start });
            match (token, (token == Token::Parameter).then(|| writer.argument(home.slice(span))).flatten()) {
                (_, Some(Argument::Statements(statements))) if is_a_branch(inside, index) => {
                    writer.paste_between('{', statements, '}');
                    // An `else` may follow.
                    let end = inside.get(index + 1).filter(|next| next.token == Token::Semicolon);
                    done = end.map_or(done, |end| end.span.end);
                }
                (_, Some(argument)) => writer.put(argument),
                (Token::Text, _) => writer.fill_in(span)?,
                _ => writer.copy(span),
            }
            (writer.out.text.len() <= room).then_some(())?;
        }
        Some(writer.out)
    }

    fn argument(&self, parameter: &str) -> Option<Argument> {
        self.arguments.get(&*normal_form(parameter)).copied()
    }

    fn copy(&mut self, span: Span) {
        let Written { text, copied, .. } = &mut self.out;
        match copied.last_mut() {
            Some((at, run)) if run.end == span.start && *at + run.range().len() == text.len() => run.end = span.end,
            _ => copied.push((text.len(), span)),
        }
        *text += self.home.slice(span);
    }

    fn paste(&mut self, span: Span) {
        self.out.pasted.push((self.out.text.len(), span));
        self.out.text += self.source.slice(span);
    }

    fn paste_between(&mut self, open: char, span: Span, close: char) {
        self.out.text.push(open);
        self.paste(span);
        self.out.text.push(close);
    }

    fn put(&mut self, argument: Argument) {
        match argument {
            Argument::Plain(span) | Argument::Statements(span) | Argument::Number(span) | Argument::Text(span) => {
                self.paste(span)
            }
            Argument::Compound(span) => self.paste_between('(', span, ')'),
        }
    }

    /// In a text, `{$p}` shows a text or a number as it is, and anything else as a fill-in.
    fn fill_in(&mut self, quoted: Span) -> Option<()> {
        let (mut done, end) = (quoted.start as usize, quoted.end as usize);
        while let Some((before, after)) = self.home.text()[done..end].split_once('{') {
            let (brace, length) = (done + before.len(), after.find(['}', '.', '{']).unwrap_or(0));
            let is_alone = after[length..].starts_with('}');
            self.copy(Span::new(done, brace));
            done = match self.argument(after[..length].trim()) {
                Some(Argument::Text(span)) if is_alone => {
                    let inside = self.source.slice(span).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                    inside.inspect(|_| self.paste(Span { start: span.start + 1, end: span.end - 1 }));
                    brace + length + 2
                }
                Some(Argument::Number(span)) if is_alone => {
                    tokens(self.source, span).into_iter().for_each(|part| self.paste(part.span));
                    brace + length + 2
                }
                Some(argument) => {
                    self.out.text.push('{');
                    self.put(argument);
                    brace + length + 1
                }
                None => {
                    let next = brace + 1 + usize::from(after.starts_with('{'));
                    self.copy(Span::new(brace, next));
                    next
                }
            };
            (self.out.text.len() <= self.room).then_some(())?;
        }
        self.copy(Span::new(done, end));
        Some(())
    }
}
