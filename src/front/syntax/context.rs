//! Words that belong to the language only where they stand, so that stories may still use them as names.

use super::token::{Lexeme, Token};
use crate::base::source::{Source, Span};

/// Each word, and how it is used.
pub const WORDS: [(&str, &str); 37] = [
    ("all", "all (guards $g) ($g.asleep)"),
    ("any", "any (lamps $l) ($l.lit)"),
    ("before", "before (you, take, *) (you, drop, *) except (you, take, lamp) { … }"),
    ("block", "block lever($room, $gate) { … }"),
    ("choice", "choice { hue colours = red }"),
    ("condition", "condition dark = !lamp.lit;"),
    ("const", "const PRICE = 30;"),
    ("describe", "describe here;"),
    ("director", "director { weigh motivation 2; }"),
    ("ending", "ending escaped wins;"),
    ("enum", "enum colours { red, green }"),
    ("except", "before except (you, go, north) { … }"),
    ("extend", "extend hall { … }"),
    ("global", "global when (lamp.lit) { … }"),
    ("graph", "graph plot { node arrival { … } }"),
    ("include", "include \"chapters/one.nfg\";"),
    ("instant", "(you, help) instant { … }"),
    ("keep", "keep to (!you contains crown);"),
    ("leads", "hall leads to study"),
    ("lower", "lower you.coins by 2;"),
    ("node", "node arrival { … }"),
    ("once", "once { … }"),
    ("pause", "pause plot.dusk;"),
    ("pick", "pick (rooms $r) { … }"),
    ("point", "point crowned (you contains crown) { subplot rise; }"),
    ("raise", "raise you.coins by 2;"),
    ("resume", "resume plot.dusk;"),
    ("stop", "stop;"),
    ("storyboard", "storyboard \"The quay at dusk.\" \"art/quay.png\";"),
    ("timeline", "timeline { dusk 12 }"),
    ("title", "title \"The Lamp\" by \"its author\";"),
    ("use", "use two_way(hall, north, study, south);"),
    ("when", "when (lamp.lit) { … }"),
    ("where", "pick (loot $x where you contains $x) { … }"),
    ("with", "with keeper asleep, boat moored;"),
    ("words", "words { verb { take, get } }"),
    ("wraps", "timer { hour 0 23 wraps }"),
];

pub fn usage(word: &str) -> Option<&'static str> {
    WORDS.iter().find(|(known, _)| *known == word).map(|(_, usage)| *usage)
}

/// The tokens of some part of a source, whatever its mistakes.
pub fn tokens(source: &Source, span: Span) -> Vec<Lexeme> {
    let mut lexemes = super::lexer::lex(source, span, &mut Vec::new());
    mark_keywords(source, &mut lexemes);
    lexemes
}

pub fn mark_keywords(source: &Source, lexemes: &mut [Lexeme]) {
    use Token::*;
    for index in 0..lexemes.len() {
        let word = source.slice(lexemes[index].span);
        if !matches!(word, "by" | "is" | "not" | "becomes" | "%") && usage(word).is_none() {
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
            Some(OpenBrace) => !matches!(token_at(-2), Some(Assign | State | Choice | Counter | Timer | Timeline)),
            other => matches!(other, Some(CloseParen | Else | Global)),
        };
        let goes_through_a_set = [1, 2, 3].map(token_at) == [OpenParen, Name, Parameter].map(Some);
        let has_a_field = token_at(2) == Some(Dot) || after == Some(Location);
        let follows_a_nudge = || {
            let mut owner = lexemes[..index - 2].iter().rev().map(|lexeme| lexeme.token);
            let first =
                owner.find(|token| !matches!(token, Name | Parameter | Here | Location | OpenParen | CloseParen));
            matches!(first, Some(Raise | Lower))
        };
        let word_at = |offset: usize| {
            let written = source.slice(lexemes.get(index + offset)?.span);
            written.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(written)
        };
        let joins_two_words = (matches!(before, Some(Name | Parameter)) || token_at(-2) == Some(Dot))
            && word_at(1).is_some()
            && !matches!(after, Some(In | To | From | Else))
            && !lacks_its_end();
        let names_its_braces = begins_a_declaration && after == Some(Name) && token_at(2) == Some(OpenBrace);
        let begins_a_member = begins_a_statement && word_at(1).is_some_and(|next| next != "becomes");
        let names_a_place = matches!(after, Some(Name | Parameter | Here | Location)) && word_at(1) != Some("becomes");
        let follows_two_amounts = matches!(before, Some(Number | Name | CloseParen))
            && matches!(token_at(-2), Some(Number | Name | Minus | Assign | CloseParen))
            && (matches!(after, Some(Comma | CloseBrace)) || word_at(1) == Some("strands"));
        lexemes[index].token = match word {
            "%" if matches!(after, Some(Name | Parameter | Number | Minus | OpenParen | Here | Count | Location)) => {
                Remainder
            }
            "const" if begins_a_declaration && after == Some(Name) && word_at(1) != Some("becomes") => Const,
            "title" if begins_a_declaration && after == Some(Text) => Title,
            "by" if token_at(-2) == Some(Title) => By,
            "describe" if begins_a_statement && names_a_place => Describe,
            "where" if token_at(-4) == Some(Pick) => Where,
            "leads" if after == Some(To) && matches!(before, Some(Name | Parameter | Here | CloseParen)) => Leads,
            "wraps" if follows_two_amounts => Wraps,
            "is" if joins_two_words => Is,
            "not" if before == Some(Is) && word_at(1).is_some() => Not,
            "becomes" if joins_two_words => Becomes,
            "graph" if names_its_braces => Graph,
            "point" if begins_a_declaration && after == Some(Name) && token_at(2) == Some(OpenParen) => Point,
            "director" if begins_a_declaration && after == Some(OpenBrace) => Director,
            "keep" if begins_a_statement && after == Some(To) => Keep,
            "extend" if names_its_braces => Extend,
            "block" if begins_a_declaration && after == Some(Name) && word_at(1) != Some("becomes") => Block,
            "use" if begins_a_declaration && after == Some(Name) && word_at(1) != Some("becomes") => Use,
            "node" if before == Some(Start) && word_at(1).is_some() => Node,
            "node" if begins_a_member && matches!(token_at(2), Some(OpenBrace | CloseBrace | Semicolon | Text)) => Node,
            "with" if begins_a_member && word_at(2).is_some() => With,
            "storyboard" if begins_a_statement && after == Some(Text) => Storyboard,
            "timeline" if begins_a_statement && after == Some(OpenBrace) => Timeline,
            "when" if (begins_a_declaration || begins_a_statement) && heads_a_script(&lexemes[index + 1..]) => When,
            "global" if begins_a_statement && matches!(word_at(1), Some("when" | "timeline" | "before")) => Global,
            "global" if begins_a_statement && heads_a_rule(source, &lexemes[index + 1..]) => Global,
            "instant" if before == Some(CloseParen) && (after == Some(OpenBrace) || word_at(1) == Some("strands")) => {
                Instant
            }
            "pause" if begins_a_statement && has_a_field => Pause,
            "resume" if begins_a_statement && has_a_field => Resume,
            "stop" if begins_a_statement && has_a_field => Stop,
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
            "by" if token_at(-2) == Some(Dot) && follows_a_nudge() => By,
            _ => continue,
        };
    }
}

/// Whether a condition and a body come next, and not the arguments of a call.
fn heads_a_script(rest: &[Lexeme]) -> bool {
    use Token::*;
    let end = || rest.iter().find(|lexeme| matches!(lexeme.token, OpenBrace | CloseBrace | Semicolon));
    rest.first().is_some_and(|next| next.token == OpenParen) && end().is_some_and(|end| end.token == OpenBrace)
}

/// Whether headers or a body come next, and not the arguments of a call.
fn heads_a_rule(source: &Source, rest: &[Lexeme]) -> bool {
    use Token::*;
    let goes_on = |next: &Lexeme| {
        next.token == OpenBrace
            || matches!(
                source.slice(next.span),
                "except" | "instant" | "strands" | "costs" | "causes" | "hints" | "denies" | "allows"
            )
    };
    match rest.split_first() {
        Some((Lexeme { token: OpenParen, .. }, inside)) => {
            let end = inside.iter().position(|lexeme| matches!(lexeme.token, OpenParen | CloseParen));
            let after = end.filter(|&end| inside[end].token == CloseParen).and_then(|end| inside.get(end + 1));
            after.is_some_and(|next| next.token == OpenParen || goes_on(next))
        }
        next => next.is_some_and(|(next, _)| goes_on(next)),
    }
}
