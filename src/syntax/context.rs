//! Words that belong to the language only where they stand, so that stories may still use them as names.

use super::token::{Lexeme, Token};
use crate::source::Source;

/// Each word, and how it is used.
pub const WORDS: [(&str, &str); 15] = [
    ("all", "all (guards $g) ($g.asleep)"),
    ("any", "any (lamps $l) ($l.lit)"),
    ("before", "before (you, take, *) (you, drop, *) except (you, take, lamp) { … }"),
    ("choice", "choice { hue colours = red }"),
    ("condition", "condition dark = !lamp.lit;"),
    ("ending", "ending escaped wins;"),
    ("enum", "enum colours { red, green }"),
    ("except", "before except (you, go, north) { … }"),
    ("include", "include \"chapters/one.nfg\";"),
    ("lower", "lower you.coins by 2;"),
    ("once", "once { … }"),
    ("pick", "pick (rooms $r) { … }"),
    ("raise", "raise you.coins by 2;"),
    ("stop", "stop;"),
    ("words", "words { verb { take, get } }"),
];

pub fn usage(word: &str) -> Option<&'static str> {
    WORDS.iter().find(|(known, _)| *known == word).map(|(_, usage)| *usage)
}

pub fn mark_keywords(source: &Source, lexemes: &mut [Lexeme]) {
    use Token::*;
    for index in 0..lexemes.len() {
        let word = source.slice(lexemes[index].span);
        if word != "by" && usage(word).is_none() {
            continue;
        }
        let token_at = |offset: isize| Some(lexemes.get(index.checked_add_signed(offset)?)?.token);
        let (before, after) = (token_at(-1), token_at(1));
        // A `;` that is left out should be the only error.
        let lacks_its_end = || {
            matches!(
                before,
                Some(Name | Parameter | Text | Number | Here | True | False | Increment | Decrement | CloseParen)
            ) && source.line(lexemes[index - 1].span.after()) < source.line(lexemes[index].span)
        };
        let begins_a_declaration = matches!(before, None | Some(Semicolon | CloseBrace)) || lacks_its_end();
        let begins_a_statement = match before {
            _ if begins_a_declaration => before.is_some(),
            Some(OpenBrace) => !matches!(token_at(-2), Some(Assign | State)),
            other => matches!(other, Some(CloseParen | Else)),
        };
        let goes_through_a_set = [1, 2, 3].map(token_at) == [OpenParen, Name, Parameter].map(Some);
        let has_a_field = token_at(2) == Some(Dot);
        lexemes[index].token = match word {
            "stop" if begins_a_statement && matches!(after, Some(Semicolon | CloseBrace)) => Stop,
            "words" if begins_a_declaration && after == Some(OpenBrace) => Words,
            "include" if begins_a_declaration && after == Some(Text) => Include,
            "condition" if begins_a_declaration && after == Some(Name) => Condition,
            "enum" if begins_a_declaration && after == Some(Name) => Enum,
            "ending" if begins_a_declaration && after == Some(Name) => Ending,
            "choice" if begins_a_statement && after == Some(OpenBrace) => Choice,
            "once" if begins_a_statement && after == Some(OpenBrace) => Once,
            "before" if (begins_a_declaration || begins_a_statement) && heads_a_rule(source, &lexemes[index + 1..]) => {
                Before
            }
            "except" if matches!(before, Some(Before | CloseParen)) && heads_a_rule(source, &lexemes[index + 1..]) => {
                Except
            }
            "pick" if goes_through_a_set => Pick,
            "any" if goes_through_a_set => Any,
            "all" if goes_through_a_set => All,
            "raise" if begins_a_statement && has_a_field => Raise,
            "lower" if begins_a_statement && has_a_field => Lower,
            "by" if matches!(token_at(-4), Some(Raise | Lower)) => By,
            _ => continue,
        };
    }
}

/// Whether headers or a body come next, and not the arguments of a call.
fn heads_a_rule(source: &Source, rest: &[Lexeme]) -> bool {
    use Token::*;
    let goes_on = |next: &Lexeme| next.token == OpenBrace || source.slice(next.span) == "except";
    match rest.split_first() {
        Some((Lexeme { token: OpenParen, .. }, inside)) => {
            let end = inside.iter().position(|lexeme| matches!(lexeme.token, OpenParen | CloseParen));
            let after = end.filter(|&end| inside[end].token == CloseParen).and_then(|end| inside.get(end + 1));
            after.is_some_and(|next| next.token == OpenParen || goes_on(next))
        }
        next => next.is_some_and(|(next, _)| goes_on(next)),
    }
}
