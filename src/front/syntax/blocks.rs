//! `block` and `use`. Each use is written out as text of its own at the end of the source, and parsed there, so that
//! every part of a story has a span of its own. [`Source::origin`] leads back from there to what the writer typed.

use super::ast::{Decl, Name, Template, Use};
use super::parser::{Parsed, parse_file};
use super::pasting::{Argument, Writer, Written};
use super::token::{Lexeme, Token};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Expansion, Source, Span};
use crate::base::words::counted;
use indexmap::IndexMap;
use std::sync::LazyLock;

type Templates = IndexMap<String, Template>;

static STANDARD: LazyLock<(Source, Templates)> = LazyLock::new(|| {
    let source = Source::new("standard blocks", include_str!("../../../blocks/standard.nfg"));
    let mut parsed = Parsed::new(source);
    let decls = parse_file(parsed.source.files()[0].span, &mut parsed);
    (parsed.source, templates(&decls, &mut parsed.errors))
});

pub fn standard_blocks() -> impl Iterator<Item = &'static Template> {
    STANDARD.1.values()
}

/// The same tokens, with the body of each `block` and each argument of a `use` as one.
pub fn with_passages(lexemes: &[Lexeme]) -> Vec<Lexeme> {
    use Token::*;
    let (mut out, mut next) = (Vec::with_capacity(lexemes.len()), 0);
    let (mut awaits_a_body, mut is_in_a_use) = (false, false);
    while let Some(&Lexeme { token, span }) = lexemes.get(next) {
        let last = out.last().map(|last: &Lexeme| last.token);
        let length = match token {
            OpenBrace if awaits_a_body => (2 + extent(&lexemes[next + 1..], &[])).min(lexemes.len() - next),
            _ if is_in_a_use && matches!(last, Some(OpenParen | Comma)) => {
                extent(&lexemes[next..], &[Comma, Semicolon])
            }
            _ => 0,
        };
        awaits_a_body =
            token == Block || awaits_a_body && matches!(token, Name | OpenParen | Parameter | Comma | CloseParen);
        is_in_a_use = token == Use || is_in_a_use && (length > 0 || matches!(token, Name | OpenParen | Comma));
        out.push(match length {
            0 => lexemes[next],
            _ => Lexeme { token: Passage, span: span.to(lexemes[next + length - 1].span) },
        });
        next += length.max(1);
    }
    out
}

/// How many tokens come before one of `ends`, or before a bracket that closes what they did not open.
fn extent(lexemes: &[Lexeme], ends: &[Token]) -> usize {
    let (mut braces, mut parens) = (0, 0);
    let is_past = |lexeme: &Lexeme| {
        match lexeme.token {
            Token::OpenBrace => braces += 1,
            Token::CloseBrace => braces -= 1,
            Token::OpenParen if braces == 0 && !ends.is_empty() => parens += 1,
            Token::CloseParen if braces == 0 && !ends.is_empty() => parens -= 1,
            _ => {}
        }
        braces < 0 || parens < 0 || braces + parens == 0 && ends.contains(&lexeme.token)
    };
    lexemes.iter().position(is_past).unwrap_or(lexemes.len())
}

/// Adds the declarations to `parsed`, each `use` followed by those that it stands for.
pub fn expand(written: Vec<Decl>, parsed: &mut Parsed) {
    let own = templates(&written, &mut parsed.errors);
    Expander { own, open: Vec::new(), is_full: false, parsed }.add(written);
}

fn templates(decls: &[Decl], errors: &mut Vec<Diagnostic>) -> Templates {
    let mut templates = Templates::new();
    for decl in decls {
        let Decl::Template(template @ Template { name, parameters, .. }) = decl else { continue };
        let first = templates.insert(name.text.clone(), template.clone());
        errors.extend(
            first.map(|first| Diagnostic::twice(&format!("the block `{}`", name.text), name.span, first.name.span)),
        );
        let mut seen = IndexMap::new();
        for Name { text, span } in parameters {
            errors.extend(seen.insert(text, *span).map(|first| Diagnostic::twice(&format!("`{text}`"), *span, first)));
        }
    }
    templates
}

struct Expander<'a> {
    own: Templates,
    /// The blocks being expanded, outermost first, and whether each is a standard one.
    open: Vec<(String, bool)>,
    is_full: bool,
    parsed: &'a mut Parsed,
}

impl Expander<'_> {
    fn add(&mut self, decls: Vec<Decl>) {
        for decl in decls {
            match decl {
                Decl::Use(_) if self.is_full || self.parsed.errors.len() >= limits::ERRORS => {
                    self.parsed.is_whole = false
                }
                Decl::Use(used) => {
                    if let Err(error) = self.copy(used) {
                        self.parsed.errors.push(error);
                        self.parsed.is_whole = false;
                    }
                }
                Decl::Template(Template { name, .. }) if !self.open.is_empty() => {
                    self.parsed
                        .errors
                        .push(Diagnostic::error("a block cannot be declared inside another").at(name.span));
                }
                decl => self.parsed.decls.push(decl),
            }
        }
    }

    fn copy(&mut self, used: Use) -> Result<(), Diagnostic> {
        let (Name { text: name, span }, source) = (&used.name, &self.parsed.source);
        let refuse = |message: String| Diagnostic::error(message).at(*span);
        // A story's own block hides a standard one, but not from the other standard ones.
        let own = self.own.get(name).filter(|_| self.open.last().is_none_or(|(_, is_standard)| !is_standard));
        let (home, template) = match own {
            Some(own) => (source, own),
            None => (
                &STANDARD.0,
                STANDARD.1.get(name).ok_or_else(|| {
                    let known = self.own.keys().chain(STANDARD.1.keys()).map(String::as_str);
                    refuse(format!("there is no block called `{name}`")).suggest(name, known)
                })?,
            ),
        };
        let opened = (name.clone(), own.is_none());
        if template.parameters.len() != used.arguments.len() {
            let parameters: Vec<&str> = template.parameters.iter().map(|parameter| parameter.text.as_str()).collect();
            let (wanted, given) = (counted(parameters.len(), "argument"), used.arguments.len());
            let error = refuse(format!("`{name}` takes {wanted}, but is given {given}"));
            return Err(error.help(format!("it is declared as `{name}({})`", parameters.join(", "))));
        } else if self.open.contains(&opened) {
            return Err(refuse(format!("a block cannot use itself, as `{name}` would")));
        } else if self.open.len() >= limits::NESTING as usize {
            return Err(refuse(format!("blocks use one another over {} deep", limits::NESTING)));
        }

        let arguments = used.arguments.iter().map(|&argument| Argument::of(source, argument));
        let arguments = template.parameters.iter().map(|parameter| parameter.text.as_str()).zip(arguments).collect();
        let room = limits::FILE_BYTES.saturating_sub(source.text().len());
        let Some(Written { text, pasted, copied }) = Writer::write(home, template.body, source, &arguments, room)
        else {
            let limit = limits::FILE_BYTES >> 20;
            self.is_full = true;
            return Err(refuse(format!("with its blocks written out, the story is over the limit of {limit} MB")));
        };
        let (block, is_standard) = opened.clone();
        let copy = Expansion { block, is_standard, used_at: *span, pasted, copied, span: Span::default() };
        let (written, place) = (self.parsed.source.add_expansion(&text, copy), self.parsed.decls.len());
        self.parsed.decls.push(Decl::Use(used));
        let decls = parse_file(written, self.parsed);
        self.open.push(opened);
        self.add(decls);
        self.open.pop();
        if let Decl::Use(used) = &mut self.parsed.decls[place] {
            used.copy = Span::new(written.start as usize, self.parsed.source.text().len());
        }
        Ok(())
    }
}
