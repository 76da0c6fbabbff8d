//! The kinds of list, and how each is punctuated.

use crate::base::source::Source;
use crate::front::syntax::{Lexeme, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Story,
    Room,
    Object,
    Graph,
    Node,
    Results,
    Conditions,
    Alternatives,
    Commands,
    States,
    Counters,
    Timelines,
    Choices,
    Values,
    Set,
    Starts,
    Media,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Punctuation {
    /// In braces, each with its own end.
    Lines,
    /// In braces, with commas.
    Commas,
    /// With a sign between items; and the word for there being none, if there is one.
    Chain(&'static str, Option<&'static str>),
    /// One after another.
    Row,
}

impl List {
    pub fn punctuation(self) -> Punctuation {
        use List::*;
        match self {
            Story | Room | Object | Graph | Node | Results => Punctuation::Lines,
            States | Counters | Timelines | Choices | Values | Set => Punctuation::Commas,
            Conditions => Punctuation::Chain(" && ", Some("true")),
            Alternatives => Punctuation::Chain(" || ", Some("false")),
            Starts => Punctuation::Chain(", ", None),
            Commands | Media => Punctuation::Row,
        }
    }

    /// Whether it holds the members of a thing, a graph or a node.
    pub fn has_members(self) -> bool {
        matches!(self, List::Room | List::Object | List::Graph | List::Node)
    }

    /// How it is written with these items, on one line.
    pub fn written(self, items: &str) -> String {
        match self.punctuation() {
            Punctuation::Lines | Punctuation::Commas if items.is_empty() => "{ }".into(),
            Punctuation::Lines | Punctuation::Commas => format!("{{ {items} }}"),
            Punctuation::Chain(_, Some(none)) if items.is_empty() => none.into(),
            _ if self == List::Media && !items.is_empty() => format!(" {items}"),
            _ => items.into(),
        }
    }

    /// How many tokens it has, if it begins at the first. `is_last` is whether its phrase ends with it.
    pub fn extent(self, tokens: &[Lexeme], is_last: bool, source: &Source) -> Option<usize> {
        use Token::*;
        let up_to = |ends: &[Token]| {
            let end = outside_brackets(tokens).find(|&at| ends.contains(&tokens[at].token));
            end.unwrap_or(tokens.len())
        };
        match (self.punctuation(), tokens.first().map(|first| first.token)) {
            (Punctuation::Lines | Punctuation::Commas, Some(OpenBrace)) => group(tokens),
            (_, Some(Semicolon)) if self.has_members() => Some(1),
            // One statement, with no braces. Only after `else` is it plain whose `else` a later one is.
            (_, Some(If | Chance | Once | Pick | For)) if self == List::Results => {
                Some(tokens.len()).filter(|_| is_last && source.slice(tokens[0].span) == "if")
            }
            (_, Some(_)) if self == List::Results => {
                let end = up_to(&[Semicolon, Comma, CloseParen]);
                Some(end + usize::from(tokens.get(end).is_some_and(|end| end.token == Semicolon)))
            }
            (Punctuation::Chain(_, None), _) => Some(up_to(&[Semicolon])),
            (Punctuation::Chain(..), _) => Some(up_to(&[Semicolon, Comma, CloseParen, Else])).filter(|&end| end > 0),
            (Punctuation::Row, _) => Some(self.split(tokens, source).iter().map(|item| item.len()).sum()),
            _ => None,
        }
    }

    /// The tokens of each item, given those within the list's braces.
    pub fn split<'t>(self, tokens: &'t [Lexeme], source: &Source) -> Vec<&'t [Lexeme]> {
        let mut items = match self.punctuation() {
            Punctuation::Lines => lines(tokens, source),
            Punctuation::Commas => match tokens {
                [items @ .., Lexeme { token: Token::Semicolon, .. }] | items => separated(items, ",", source),
            },
            Punctuation::Chain(_, none) if tokens.len() == 1 && Some(source.slice(tokens[0].span)) == none => {
                Vec::new()
            }
            Punctuation::Chain(..) if self == List::Conditions && has_an_or(tokens) => vec![tokens],
            Punctuation::Chain(sign, _) => separated(tokens, sign.trim(), source),
            Punctuation::Row => row(tokens, if self == List::Media { Token::Text } else { Token::OpenParen }),
        };
        items.retain(|item| !item.is_empty() && (item.len() > 1 || item[0].token != Token::Semicolon));
        items
    }
}

fn step(token: Token) -> isize {
    match token {
        Token::OpenBrace | Token::OpenParen => 1,
        Token::CloseBrace | Token::CloseParen => -1,
        _ => 0,
    }
}

/// The places of the tokens that have no bracket open before them.
pub fn outside_brackets(tokens: &[Lexeme]) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        let is_outside = depth == 0;
        depth += step(tokens[at].token);
        is_outside
    })
}

pub fn has_an_or(tokens: &[Lexeme]) -> bool {
    outside_brackets(tokens).any(|at| tokens[at].token == Token::Or)
}

/// How many tokens there are to the end of the brackets that the first opens.
fn group(tokens: &[Lexeme]) -> Option<usize> {
    let mut depth = 0;
    let closes = |lexeme: &Lexeme| {
        depth += step(lexeme.token);
        depth == 0
    };
    Some(tokens.iter().position(closes)? + 1)
}

fn lines<'t>(tokens: &'t [Lexeme], source: &Source) -> Vec<&'t [Lexeme]> {
    // Where a bracket is missing, the margin shows where the next declaration begins.
    let is_broken = tokens.iter().map(|lexeme| step(lexeme.token)).sum::<isize>() != 0;
    let is_at_the_margin =
        |next: &Lexeme| step(next.token) >= 0 && source.line_start(next.span) == next.span.start as usize;
    let (mut items, mut first, mut depth) = (Vec::new(), 0, 0);
    for (at, &Lexeme { token, .. }) in tokens.iter().enumerate() {
        depth += step(token);
        let Some(next) = tokens.get(at + 1) else { break };
        let is_an_end = match token {
            Token::Semicolon => next.token != Token::Else,
            Token::CloseBrace => !matches!(next.token, Token::Else | Token::Semicolon),
            _ => false,
        };
        if depth <= 0 && is_an_end || is_broken && is_at_the_margin(next) {
            items.push(&tokens[first..=at]);
            (first, depth) = (at + 1, 0);
        }
    }
    items.push(&tokens[first..]);
    items
}

fn separated<'t>(tokens: &'t [Lexeme], sign: &str, source: &Source) -> Vec<&'t [Lexeme]> {
    let ends = outside_brackets(tokens).filter(|&at| source.slice(tokens[at].span) == sign).chain([tokens.len()]);
    let mut first = 0;
    ends.map(|end| &tokens[std::mem::replace(&mut first, end + 1)..end]).collect()
}

fn row(mut tokens: &[Lexeme], opening: Token) -> Vec<&[Lexeme]> {
    let mut items = Vec::new();
    while let Some(length) = tokens.first().filter(|first| first.token == opening).and_then(|_| group(tokens)) {
        items.push(&tokens[..length]);
        tokens = &tokens[length..];
    }
    items
}
