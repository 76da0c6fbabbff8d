//! What the layout of a broken story says about its structure. A sound story's layout means nothing.

use super::token::{Lexeme, Token};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};

/// The indentation of a token that is first on its line.
fn indentation(source: &Source, lexemes: &[Lexeme], index: usize) -> Option<usize> {
    let span = lexemes[index].span;
    let line_start = source.line_start(span);
    let is_first = lexemes[..index].last().is_none_or(|before| before.span.end as usize <= line_start);
    is_first
        .then(|| source.text()[line_start..span.start as usize].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum())
}

struct Open {
    brace: Span,
    line_indentation: usize,
    /// False for a block whose lines are flush with its opening line, where layout tells nothing.
    is_indented: bool,
}

/// If a `}` is missing, puts it where the indentation shows that it belongs. The grammar would notice only
/// much later, often at the end of the file.
pub fn close_by_indentation(source: &Source, lexemes: &mut Vec<Lexeme>, errors: &mut Vec<Diagnostic>) {
    let mut missing =
        count(lexemes, Token::OpenBrace).saturating_sub(count(lexemes, Token::CloseBrace)).min(limits::ERRORS);
    if missing == 0 {
        return;
    }
    let mut mended: Vec<Lexeme> = Vec::with_capacity(lexemes.len() + missing);
    let mut open: Vec<Open> = Vec::new();
    let mut line_indentation = 0;
    for index in 0..=lexemes.len() {
        let token = lexemes.get(index).map(|lexeme| lexeme.token);
        let indent = if token.is_some() { indentation(source, lexemes, index) } else { Some(0) };
        if let Some(indent) = indent {
            line_indentation = indent;
            let has_left = |block: &mut Open| match token {
                None => block.is_indented,
                Some(Token::CloseBrace) => indent < block.line_indentation,
                Some(_) => block.is_indented && indent <= block.line_indentation,
            };
            while let Some(block) = open.pop_if(|block| missing > 0 && has_left(block)) {
                let span = mended.last().map_or(block.brace, |last| last.span).after();
                errors.push(missing_brace(span, block.brace));
                mended.push(Lexeme { token: Token::CloseBrace, span });
                missing -= 1;
            }
        }
        match token {
            Some(Token::OpenBrace) => {
                let first_inside = (index + 1 < lexemes.len()).then(|| indentation(source, lexemes, index + 1));
                let is_indented = first_inside.flatten().is_none_or(|inside| inside > line_indentation);
                open.push(Open { brace: lexemes[index].span, line_indentation, is_indented });
            }
            Some(Token::CloseBrace) => drop(open.pop()),
            _ => {}
        }
        mended.extend(lexemes.get(index));
    }
    *lexemes = mended;
}

fn missing_brace(belongs: Span, opening: Span) -> Diagnostic {
    Diagnostic::error("a `}` is missing")
        .label(opening, "this `{` is never closed")
        .label(belongs, "perhaps it ends here")
}

pub fn balance(lexemes: &[Lexeme]) -> bool {
    count(lexemes, Token::OpenBrace) == count(lexemes, Token::CloseBrace)
}

fn count(lexemes: &[Lexeme], token: Token) -> usize {
    lexemes.iter().filter(|lexeme| lexeme.token == token).count()
}

/// The index of the first declaration after the broken one that `lexemes` starts with.
pub fn next_declaration(source: &Source, lexemes: &[Lexeme], broken_at: usize) -> usize {
    let (mut depth, braces_balance) = (0usize, balance(lexemes));
    for (index, lexeme) in lexemes.iter().enumerate() {
        let starts_one = match lexeme.token {
            Token::Object | Token::Room | Token::Start | Token::Thread | Token::Function => {
                depth == 0 || !braces_balance
            }
            Token::OpenParen | Token::Assert | Token::Name | Token::Words => depth == 0,
            Token::Before | Token::Include | Token::Condition | Token::Enum | Token::Ending => depth == 0,
            Token::Graph | Token::Extend | Token::Block | Token::Use | Token::When => depth == 0,
            _ => false,
        };
        let follows_one = index > 0 && matches!(lexemes[index - 1].token, Token::Semicolon | Token::CloseBrace);
        if index >= broken_at && starts_one && follows_one && indentation(source, lexemes, index).is_some() {
            return index;
        }
        match lexeme.token {
            Token::OpenBrace => depth += 1,
            Token::CloseBrace => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    lexemes.len()
}
