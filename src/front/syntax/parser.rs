//! Drives the grammar over a whole text, mending each mistake and going on so that one run reports many.

use super::ast::{Decl, Expr, Name};
use super::grammar::InputParser;
use super::nesting::Builder;
use super::token::{Lexeme, Token};
use super::{blocks, braces, context, extensions, lexer, repair};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use lalrpop_util::ParseError;

pub struct Parsed {
    /// The text that was given, and after it a copy of a block for each `use`.
    pub source: Source,
    pub decls: Vec<Decl>,
    pub errors: Vec<Diagnostic>,
    /// Those of the errors that are in how it is written, and so cannot be for want of another file.
    pub slips: Vec<Diagnostic>,
    /// False if a declaration was too broken to keep, so that names may be missing through no fault of their users.
    pub is_whole: bool,
}

impl Parsed {
    pub(super) fn new(source: Source) -> Parsed {
        Parsed { source, decls: Vec::new(), errors: Vec::new(), slips: Vec::new(), is_whole: true }
    }
}

pub fn parse(source: &Source) -> Parsed {
    let mut parsed = parse_as_written(source);
    extensions::hand_out(&mut parsed);
    parsed
}

/// The same, with each `extend` still a declaration of its own.
pub fn parse_as_written(source: &Source) -> Parsed {
    let mut parsed = Parsed::new(source.as_written());
    let written = source.files().iter().flat_map(|file| parse_file(file.span, &mut parsed)).collect();
    blocks::expand(written, &mut parsed);
    parsed
}

/// The path in each `include` of a source of one file. Its mistakes are left for [`parse`] to report.
pub fn includes(source: &Source) -> Vec<Name> {
    let lexemes = context::tokens(source, source.files()[0].span);
    let paths = lexemes.windows(2).filter(|pair| pair[0].token == Token::Include);
    paths.filter_map(|pair| Builder::new(source).path(pair[1].span)).collect()
}

pub(super) fn parse_file(file: Span, parsed: &mut Parsed) -> Vec<Decl> {
    let earlier = parsed.errors.len();
    let decls = parse_and_mend(file, parsed);
    parsed.slips.extend_from_slice(&parsed.errors[earlier..]);
    decls
}

fn parse_and_mend(file: Span, parsed: &mut Parsed) -> Vec<Decl> {
    let (source, earlier, mut decls) = (&parsed.source, parsed.errors.len(), Vec::new());
    let mut lexemes = lexer::lex(source, file, &mut parsed.errors);
    context::mark_keywords(source, &mut lexemes);
    let lexical_lines: Vec<usize> =
        parsed.errors[earlier..].iter().filter_map(Diagnostic::span).map(|span| source.line(span)).collect();
    if parsed.errors.len() < limits::ERRORS {
        braces::close_by_indentation(source, &mut lexemes, &mut parsed.errors);
    }

    let (mut lexemes, mut next) = (blocks::with_passages(&lexemes), 0);
    while parsed.errors.len() < limits::ERRORS {
        let mut builder = Builder::new(source);
        let stuck = run(&mut builder, &lexemes[next..]);
        decls.append(&mut builder.decls);
        let Some(stuck) = stuck else {
            parsed.errors.append(&mut builder.errors);
            return decls;
        };
        // The unfinished declaration is read again, and its own errors with it.
        let is_done = |span: Span| (span.start as usize) < builder.done_to;
        parsed.errors.extend(builder.errors.iter().filter(|error| error.span().is_some_and(is_done)).cloned());
        let done = lexemes[next..].iter().take(stuck.at).take_while(|l| l.span.end as usize <= builder.done_to).count();
        next += done;
        let stuck = Stuck { at: stuck.at - done, ..stuck };

        let (error, edit) = repair::diagnose(source, &lexemes[next..], &stuck);
        // A bad character is cause enough for whatever goes wrong on its line.
        if !error.span().is_some_and(|span| lexical_lines.contains(&source.line(span))) {
            parsed.errors.push(error);
        }
        match edit {
            Some(edit) => drop(lexemes.splice(next + edit.removed.start..next + edit.removed.end, edit.added)),
            None => {
                parsed.is_whole = false;
                next += braces::next_declaration(source, &lexemes[next..], stuck.at);
            }
        }
    }
    parsed.is_whole = false;
    decls
}

/// Reads a text that is one condition, such as a goal.
pub fn parse_condition(source: &Source) -> Result<Expr, Vec<Diagnostic>> {
    parse_expression(source, source.files()[0].span)
}

pub(super) fn parse_expression(source: &Source, span: Span) -> Result<Expr, Vec<Diagnostic>> {
    let mut builder = Builder::new(source);
    let mut lexemes = vec![Lexeme { token: Token::ConditionMark, span: Span { end: span.start, ..span } }];
    lexemes.extend(lexer::lex(source, span, &mut builder.errors));
    context::mark_keywords(source, &mut lexemes);
    if let Some(stuck) = run(&mut builder, &lexemes) {
        builder.errors.push(repair::diagnose(source, &lexemes, &stuck).0);
    }
    builder.condition.filter(|_| builder.errors.is_empty()).ok_or(builder.errors)
}

/// Where the grammar could go no further.
pub struct Stuck {
    /// The index of the token that does not fit; the number of tokens if they ran out.
    pub at: usize,
    /// The grammar's names for the tokens that would.
    pub expected: Vec<String>,
}

impl Stuck {
    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected.trim_matches('"') == terminal)
    }
}

pub fn run(builder: &mut Builder, lexemes: &[Lexeme]) -> Option<Stuck> {
    let mut last_read = 0;
    let tokens = lexemes.iter().enumerate().flat_map(|(index, &Lexeme { token, span })| {
        let ends_a_statement =
            |before: &Lexeme| matches!(before.token, Token::Semicolon | Token::OpenBrace | Token::CloseBrace);
        let implied = token == Token::CloseBrace && !lexemes[..index].last().is_none_or(ends_a_statement);
        let (start, end) = (span.start as usize, span.end as usize);
        implied.then_some((index, (start, Token::Implied, start))).into_iter().chain([(index, (start, token, end))])
    });
    let tokens = tokens.map(|(index, token)| {
        last_read = index;
        token
    });
    match InputParser::new().parse(builder, tokens).err()? {
        ParseError::UnrecognizedEof { expected, .. } => Some(Stuck { at: lexemes.len(), expected }),
        ParseError::UnrecognizedToken { expected, .. } => Some(Stuck { at: last_read, expected }),
        _ => Some(Stuck { at: last_read, expected: Vec::new() }),
    }
}
