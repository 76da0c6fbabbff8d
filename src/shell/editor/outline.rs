//! The declarations of a file, read from its tokens so that no mistake can hide them.

use super::mentions::Sort;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::front::syntax::{self, Lexeme, Token::*};

pub struct Heading {
    pub title: String,
    pub sort: Sort,
    /// What comes before its body.
    pub head: Span,
    pub span: Span,
    pub inside: Vec<Heading>,
}

/// The outline of the file of that number.
pub fn outline(source: &Source, file: usize) -> Vec<Heading> {
    headings(source, &syntax::tokens(source, source.files()[file].span), 0)
}

fn headings(source: &Source, mut rest: &[Lexeme], depth: u32) -> Vec<Heading> {
    let mut headings = Vec::new();
    while !rest.is_empty() && depth <= limits::NESTING {
        let (mut braces, is_a_use) = (0, rest[0].token == Use);
        let is_last = |lexeme: &Lexeme| {
            braces += i32::from(lexeme.token == OpenBrace) - i32::from(lexeme.token == CloseBrace);
            braces <= 0 && (lexeme.token == Semicolon || lexeme.token == CloseBrace && !is_a_use)
        };
        let (whole, after) = rest.split_at(rest.iter().position(is_last).map_or(rest.len(), |last| last + 1));
        headings.extend(heading(source, whole, depth));
        rest = after;
    }
    headings
}

fn heading(source: &Source, whole: &[Lexeme], depth: u32) -> Option<Heading> {
    const LONGEST_TITLE: usize = 60;
    let (head, body) = whole.split_at(whole.iter().take_while(|l| !matches!(l.token, OpenBrace | Semicolon)).count());
    let keyword = usize::from(head.len() > 1 && matches!(head[0].token, Global | Start));
    let word = source.slice(head.get(keyword)?.span);
    let span_of = |lexemes: &[Lexeme]| lexemes[0].span.to(lexemes[lexemes.len() - 1].span);
    let named = |sort| (sort, head.get(keyword + 1).map_or(span_of(head), |name| name.span));
    let (sort, title) = match word {
        _ if head.get(1).is_some_and(|second| second.token == Assign) => (Sort::Set, head[0].span),
        "room" | "extend" => named(Sort::Room),
        "object" => named(Sort::Object),
        "enum" => named(Sort::Set),
        "const" => named(Sort::Constant),
        "condition" => named(Sort::Condition),
        "graph" => named(Sort::Graph),
        "node" => named(Sort::Node),
        "function" => named(Sort::Function),
        "block" => named(Sort::Block),
        "point" => named(Sort::Point),
        "ending" => named(Sort::Ending),
        "use" => (Sort::Block, span_of(head)),
        "(" => (Sort::Action, span_of(head.split_inclusive(|lexeme| lexeme.token == CloseParen).next()?)),
        "state" | "counter" | "timer" | "choice" | "timeline" => (Sort::Member, span_of(whole)),
        "start" | "thread" | "before" | "when" | "enter" | "exit" | "assert" | "director" => {
            (Sort::Event, span_of(head))
        }
        _ => return None,
    };
    let words = source.slice(title).split_whitespace().take(LONGEST_TITLE).collect::<Vec<_>>().join(" ");
    let holds_others =
        word != "use" && matches!(sort, Sort::Room | Sort::Object | Sort::Graph | Sort::Node | Sort::Block);
    Some(Heading {
        title: words.chars().take(LONGEST_TITLE).collect(),
        sort,
        head: span_of(head),
        span: span_of(whole),
        inside: body.get(1..).filter(|_| holds_others).map_or(Vec::new(), |body| headings(source, body, depth + 1)),
    })
}
