//! Writes out the body of a `block` with the arguments of a `use` in place of its parameters.

use super::token::{Lexeme, Token};
use super::{context, lexer, text};
use crate::source::{Source, Span};
use indexmap::IndexMap;

fn tokens(source: &Source, span: Span) -> Vec<Lexeme> {
    let mut lexemes = lexer::lex(source, span, &mut Vec::new());
    context::mark_keywords(source, &mut lexemes);
    lexemes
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

pub struct Writer<'a> {
    source: &'a Source,
    text: String,
    /// Where in `text` each argument begins, and where it is from.
    pasted: Vec<(usize, Span)>,
}

impl Writer<'_> {
    /// `None` if it would take more than `room` bytes.
    pub fn write(
        home: &Source,
        body: Span,
        source: &Source,
        arguments: &IndexMap<&str, Argument>,
        room: usize,
    ) -> Option<(String, Vec<(usize, Span)>)> {
        let (mut writer, lexemes) = (Writer { source, text: String::new(), pasted: Vec::new() }, tokens(home, body));
        let inside = lexemes.get(1..lexemes.len().saturating_sub(1)).unwrap_or_default();
        let mut done = body.start as usize + 1;
        for (index, &Lexeme { token, span }) in inside.iter().enumerate() {
            let Some(gap) = home.text().get(done..span.start as usize) else { continue };
            writer.text += gap;
            done = span.end as usize;
            let written = home.slice(span);
            let argument = || arguments.get(&*text::name(written, span).text);
            match (token, (token == Token::Parameter).then(argument).flatten()) {
                (_, Some(&Argument::Statements(statements))) if is_a_branch(inside, index) => {
                    writer.text.push('{');
                    writer.paste(statements);
                    writer.text.push('}');
                    // An `else` may follow.
                    done = inside
                        .get(index + 1)
                        .filter(|next| next.token == Token::Semicolon)
                        .map_or(done, |end| end.span.end as usize);
                }
                (_, Some(&argument)) => writer.put(argument),
                (Token::Text, _) => writer.fill_in(written, arguments, room)?,
                _ => writer.text += written,
            }
            (writer.text.len() <= room).then_some(())?;
        }
        Some((writer.text, writer.pasted))
    }

    fn paste(&mut self, span: Span) {
        self.pasted.push((self.text.len(), span));
        self.text += self.source.slice(span);
    }

    fn put(&mut self, argument: Argument) {
        match argument {
            Argument::Plain(span) | Argument::Statements(span) | Argument::Number(span) | Argument::Text(span) => {
                self.paste(span)
            }
            Argument::Compound(span) => {
                self.text.push('(');
                self.paste(span);
                self.text.push(')');
            }
        }
    }

    /// In a text, `{$p}` shows a text or a number as it is, and anything else as a fill-in.
    fn fill_in(&mut self, mut rest: &str, arguments: &IndexMap<&str, Argument>, room: usize) -> Option<()> {
        while let Some((before, after)) = rest.split_once('{') {
            self.text += before;
            let length = after.find(['}', '.', '{']).unwrap_or(0);
            let is_alone = after[length..].starts_with('}');
            rest = match arguments.get(&*text::name(after[..length].trim(), Span::default()).text) {
                Some(&Argument::Text(span)) if is_alone => {
                    let inside = self.source.slice(span).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                    inside.inspect(|inside| {
                        self.paste(Span::new(span.start as usize + 1, span.start as usize + 1 + inside.len()))
                    });
                    &after[length + 1..]
                }
                Some(&Argument::Number(span)) if is_alone => {
                    self.paste(span);
                    &after[length + 1..]
                }
                Some(&argument) => {
                    self.text.push('{');
                    self.put(argument);
                    &after[length..]
                }
                None => {
                    let escaped = usize::from(after.starts_with('{'));
                    self.text += &"{{"[..=escaped];
                    &after[escaped..]
                }
            };
            (self.text.len() <= room).then_some(())?;
        }
        self.text += rest;
        Some(())
    }
}
