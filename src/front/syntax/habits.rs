//! Syntax errors that come of a wrong idea of the language, and not of a slip. No small edit mends these, and the
//! nearest that parses would mislead, so they are recognised first.

use super::parser::Stuck;
use super::token::{Lexeme, Token};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;

pub fn recognise(source: &Source, lexemes: &[Lexeme], stuck: &Stuck, braces_balance: bool) -> Option<Diagnostic> {
    use Token::*;
    let Lexeme { token, span } = *lexemes.get(stuck.at)?;
    let back = |steps: usize| stuck.at.checked_sub(steps).map(|at| lexemes[at]);
    let (last, second_last) = (back(1).map(|l| l.token), back(2).map(|l| l.token));
    let word_before = |steps: usize| back(steps).map_or("", |l| source.slice(l.span));
    let is_inside_braces = stuck.expects("}") && !stuck.expects("object");
    let (message, help) = match (second_last, last, token) {
        (_, _, Object | Room) if is_inside_braces && braces_balance && stuck.expects(";") && stuck.expects("(") => (
            "a thing cannot be declared inside another",
            "declare it outside the braces, and say where it begins: `object lamp in hall;`",
        ),
        (_, Some(Start), OpenBrace) if stuck.expects("node") => {
            ("`start` belongs to the whole story, not to one thing", "move it outside the braces")
        }
        (_, Some(Global), _) => {
            ("this cannot be `global`", "`global` goes before a `when`, a `timeline`, an action or a `before` rule")
        }
        (_, _, Thread | Function | Graph | Extend | Block | Use | Point | Director | Const | Title)
            if is_inside_braces && braces_balance && stuck.expects("(") =>
        {
            ("this belongs to the whole story, not to one thing", "move it outside the braces")
        }
        (_, _, When) if is_inside_braces && !stuck.expects("state") => {
            ("a script cannot be inside a body", "write `if` to test something now, or move the script into a node")
        }
        (_, Some(Star | Slash), Assign) => {
            ("this language has only `+=` and `-=`", "write `you.coins = you.coins * 2;`")
        }
        (_, Some(Name | Number), Star | Slash | Plus | Remainder) if stuck.expects("wraps") => {
            ("a bound that is worked out goes in parentheses", "write `counter { coins 0 (PRICE * 4) }`")
        }
        (_, Some(State), Name) => ("states are listed in braces", "write `state { lit, broken }`"),
        (_, Some(Counter | Timer), Name) if stuck.expects("{") && !stuck.expects("NUMBER") => {
            ("counters are listed in braces", "write `counter { coins 0 9 }`")
        }
        (_, Some(Number), Dot) if lexemes.get(stuck.at + 1).is_some_and(|next| next.token == Number) => {
            ("numbers are whole", "use a larger scale, such as 5 and 10 for a half and one")
        }
        (_, _, CloseBrace | Semicolon | Assign) if stuck.expects("NUMBER") && lexemes[0].token == Director => {
            ("this needs a number", "write `weigh motivation 2;`, `weigh rich 1 = you.coins > 5;` or `window 4;`")
        }
        (_, Some(Name | Number), CloseBrace | Comma | Semicolon | Dot | Assign | To)
            if stuck.expects("NUMBER") && stuck.expects("-") && !stuck.expects("here") =>
        {
            (
                "a counter needs its lower and upper bounds",
                "write `counter { coins 0 9 }`; it begins at the lower one, or at 5 with `coins 0 9 = 5`",
            )
        }
        (_, Some(Comma), Parameter) if stuck.expects("NUMBERED") => (
            "a parameter in a header needs a set before it",
            "write `(you, take, portable $x)`, with `portable = { lamp, key };`",
        ),
        (_, Some(Text), Name) if back(1)?.span.end == span.start => {
            ("a quote inside a text ends it", "write `\\\"` for a quote that is part of the text")
        }
        (_, Some(Text), Plus) if source.line(back(1)?.span.after()) == source.line(span) => {
            ("texts cannot be joined with `+`", "put the value in the text: \"You have {you.coins} coins.\"")
        }
        (Some(Dot), Some(Name), Semicolon | CloseBrace) if stuck.expects("+=") => {
            ("this says nothing to do", "set a state with `+` and clear it with `-`, as in `+game.win;`")
        }
        (Some(Name), Some(OpenParen), Text) => {
            ("a function cannot take a text", "a text on its own is printed: `\"Hello.\";`")
        }
        _ if ["elif", "elsif", "elseif"].iter().any(|word| (1..=4).any(|steps| word_before(steps) == *word)) => {
            ("this language writes `else if`", "use the two words")
        }
        (_, Some(Name), Name) if word_before(1) == "set" => {
            ("a set needs no word before its name", "write `portable = { lamp, key };`")
        }
        (_, Some(Assert), OpenParen) if stuck.expects("always") => (
            "an assertion outside an action says when it holds",
            "write `assert always (…);`, or `never`, `reachable` or `eventually`",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(message).at(span).help(help))
}
