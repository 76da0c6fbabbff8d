//! Words that belong to the language only where they stand, so that stories may still use them as names.

use super::token::{Lexeme, Token};
use crate::source::Source;

pub fn mark_keywords(source: &Source, lexemes: &mut [Lexeme]) {
    use Token::*;
    for index in 0..lexemes.len() {
        let token_at = |offset: isize| Some(lexemes.get(index.checked_add_signed(offset)?)?.token);
        let (before, after) = (token_at(-1), token_at(1));
        let begins_a_declaration = matches!(before, None | Some(Semicolon | CloseBrace));
        let begins_a_statement = match before {
            Some(OpenBrace) => !matches!(token_at(-2), Some(Assign | State)),
            other => matches!(other, Some(Semicolon | CloseBrace | CloseParen | Else)),
        };
        lexemes[index].token = match source.slice(lexemes[index].span) {
            "stop" if begins_a_statement && matches!(after, Some(Semicolon | CloseBrace)) => Stop,
            "words" if begins_a_declaration && after == Some(OpenBrace) => Words,
            _ => continue,
        };
    }
}
