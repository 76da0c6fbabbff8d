//! What belongs between each two tokens.

use super::Piece;
use crate::front::syntax::token::Token::{self, *};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Tight,
    Space,
    /// A space; or a line break and an indent, if the writer put one or what follows does not fit.
    Wrap,
    /// The same without the indent, before an item of a list, a header or an `else`.
    Item,
    /// A line break, unless the braces around it are on one line.
    Line,
}

/// What is known of the inside of a pair of braces.
#[derive(Default)]
struct Level {
    is_a_list: bool,
    /// Where the statement or the declaration began.
    start: usize,
    /// For each open parenthesis, whether it belongs to an `if`.
    parentheses: Vec<bool>,
}

/// The gap before each piece. A comment gets that of the next token.
pub fn gaps(pieces: &[Piece]) -> Vec<Gap> {
    let code: Vec<Piece> = pieces.iter().copied().filter(|piece| piece.token != Comment).collect();
    let (mut gaps, mut outer, mut level) = (Vec::new(), Vec::new(), Level::default());
    let (mut ends_an_operand, mut is_a_prefix, mut begins_a_branch) = (false, false, false);
    for (index, &Piece { token, text, .. }) in code.iter().enumerate() {
        let back = |places: usize| index.checked_sub(places).map(|earlier| code[earlier].token);
        let is_outermost = level.parentheses.is_empty();
        let is_in_a_chain = code[level.start].token == Else || code.get(index + 1).is_some_and(|next| next.token == If);
        let gap = match (back(1).unwrap_or(OpenBrace), token) {
            (OpenBrace, _) | (_, CloseBrace) => Gap::Line,
            (_, Semicolon | Comma | CloseParen | Percent | Increment | Decrement | Dot) | (OpenParen | Dot, _) => {
                Gap::Tight
            }
            (Semicolon | CloseBrace, Else) if is_in_a_chain => Gap::Line,
            (Semicolon | CloseBrace, Else) => Gap::Item,
            (Semicolon | CloseBrace, _) if is_outermost => Gap::Line,
            _ if begins_a_branch && !matches!(token, OpenBrace | If) => Gap::Wrap,
            _ if is_a_prefix => Gap::Tight,
            (Comma, _) if level.is_a_list => Gap::Item,
            (Comma, _) if is_outermost || code[level.start].text == "use" => Gap::Wrap,
            (_, And | Or | Else | Except) | (Text, Text) => Gap::Wrap,
            (CloseParen, OpenParen) if is_outermost => Gap::Item,
            (CloseParen | Instant, Name) if text == "strands" => Gap::Item,
            (_, OpenParen) if is_called(&code[level.start..], index - 1 - level.start, is_outermost) => Gap::Tight,
            _ => Gap::Space,
        };
        gaps.push(gap);
        level.start = if gap == Gap::Line { index } else { level.start };

        let is_a_sign = matches!(token, Plus | Minus) && (!ends_an_operand || level.is_a_list);
        is_a_prefix = is_a_sign || matches!(token, PlusMaybe | MinusMaybe | Caret) || text == "!";
        ends_an_operand = match token {
            CloseParen => level.parentheses.pop() != Some(true),
            _ => matches!(token, Name | Parameter | Number | Here | True | False) || back(1) == Some(Dot),
        };
        begins_a_branch = token == CloseParen && !ends_an_operand || token == Else && gap != Gap::Wrap;
        match token {
            OpenParen => level.parentheses.push(back(1) == Some(If)),
            OpenBrace => {
                let inner = Level { is_a_list: opens_a_list(&code[level.start..index]), ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            CloseBrace => level = outer.pop().unwrap_or_default(),
            _ => {}
        }
    }
    let mut next = 0;
    let gap_before = |piece: &Piece| {
        let gap = gaps.get(next).copied().unwrap_or(Gap::Line);
        next += usize::from(piece.token != Comment);
        gap
    };
    pieces.iter().map(gap_before).collect()
}

/// Whether the word at `at` in a statement takes the parenthesis after it as its arguments. This goes by words and
/// not by tokens, since in a block a parameter can hide that a word is the language's.
fn is_called(statement: &[Piece], at: usize, is_outermost: bool) -> bool {
    let token_at = |place: usize| statement.get(place).map(|piece| piece.token);
    let goes_through_a_set = matches!(token_at(at + 2), Some(Name | Parameter)) && token_at(at + 3) == Some(Parameter);
    let is_a_claim = at > 0 && is_outermost && matches!(statement[0].text, "assert" | "point");
    matches!(statement[at].token, Name | Parameter | Count | Location) && !goes_through_a_set && !is_a_claim
}

fn opens_a_list(head: &[Piece]) -> bool {
    let is_listed = |token: Token| matches!(token, Assign | State | Choice | Counter | Timer | Timeline);
    match head {
        [only] if matches!(only.text, "verb" | "noun") => true,
        [first, _] if first.text == "enum" => true,
        [.., last] => is_listed(last.token) && (head.len() <= 2 && head[0].text != "node"),
        [] => false,
    }
}
