//! Writes out the body of a `block` with the arguments of a `use` in place of its parameters.

use super::ast::Name;
use super::context::tokens;
use super::fill_ins::{Code, code_in};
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
            names.extend(code_in(source, span).into_iter().flat_map(|code| parameters_in(source, code.span)));
        }
    }
    names
}

#[derive(Clone, Copy)]
pub enum Argument {
    /// A name, a number, a member or a call.
    Plain(Span),
    /// What was between braces.
    Statements(Span),
    /// A condition or a sum, which must stay whole whatever stands next to it.
    Compound(Span),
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
            [Minus, Number] => Argument::Plain(span),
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
            Argument::Plain(span) | Argument::Statements(span) | Argument::Text(span) => self.paste(span),
            Argument::Compound(span) => self.paste_between('(', span, ')'),
        }
    }

    /// In a text, `{$p}` shows a text as it is, and anything else as a fill-in.
    fn fill_in(&mut self, quoted: Span) -> Option<()> {
        let mut done = quoted.start;
        for Code { span, alone_in } in code_in(self.home, quoted) {
            let lexemes = tokens(self.home, span);
            for &Lexeme { span, .. } in lexemes.iter().filter(|lexeme| lexeme.token == Token::Parameter) {
                let Some(argument) = self.argument(self.home.slice(span)) else { continue };
                let shown = match argument {
                    Argument::Text(text)
                        if self.source.slice(text).strip_prefix('"').is_some_and(|rest| rest.ends_with('"')) =>
                    {
                        Some(Span { start: text.start + 1, end: text.end - 1 })
                    }
                    _ => None,
                };
                let shown = shown.zip(alone_in).filter(|_| lexemes.len() == 1);
                let replaced = shown.map_or(span, |(_, braces)| braces);
                self.copy(Span { start: std::mem::replace(&mut done, replaced.end), end: replaced.start });
                self.put(shown.map_or(argument, |(inside, _)| Argument::Plain(inside)));
                (self.out.text.len() <= self.room).then_some(())?;
            }
        }
        self.copy(Span { start: done, ..quoted });
        Some(())
    }
}
