//! The words that can come next.

use super::index::Index;
use super::mentions::{Role, Scope, Sort};
use super::outline::outline;
use crate::base::source::{Source, Span};
use crate::front::syntax::{self, KEYWORDS, WORDS, normal_form};
use indexmap::IndexMap;

pub struct Completion {
    pub word: String,
    pub sort: Sort,
    /// How it is declared or used.
    pub detail: String,
}

/// `text` without the word at its end, and that word.
fn last_word(text: &str) -> (&str, &str) {
    let is_in_a_word = |c: char| c == '_' || c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
    let rest = text.trim_end_matches(is_in_a_word);
    text.split_at(rest.strip_suffix('$').unwrap_or(rest).len())
}

/// The part of a word that has been typed at an offset in a source of one file, and what it may become. `names` may
/// be of an earlier text, from before the half-written line hid some declarations.
pub fn completions(file: &Source, offset: u32, names: &Index) -> (Span, Vec<Completion>) {
    let (before, begun) = last_word(&file.text()[..offset as usize]);
    let typed = Span::new(before.len(), offset as usize);
    let highlights = syntax::highlights(file, file.files()[0].span);
    let within = highlights.iter().find(|(span, _)| span.start < offset && offset < span.end).map(|part| part.1);
    let is_in_a_fill_in = last_word(before.strip_suffix('.').unwrap_or(before)).0.ends_with('{');
    if within == Some("comment") || within == Some("text") && !is_in_a_fill_in {
        return (typed, Vec::new());
    }

    let (earlier, mut previous) = last_word(before.trim_end());
    let mut subject = earlier.trim_end();
    if previous == "not" {
        (subject, previous) = last_word(subject);
    }
    let (ahead, subject) = last_word(before.strip_suffix('.').unwrap_or(subject.trim_end()));
    let is_its = |owner: &Option<String>| subject.starts_with('$') || *owner == Some(normal_form(subject));
    let declared = |is_wanted: &dyn Fn(&Scope, Sort) -> bool| declared(names, is_wanted);
    let plain = |words: &[&str]| Vec::from_iter(words.iter().map(|word| keyword(word, "")));
    let lists = match previous {
        _ if begun.starts_with('$') => vec![parameters(file, typed)],
        _ if before.ends_with('.') && subject == "game" => {
            vec![plain(&["win", "lose"]), declared(&|scope, _| *scope == Scope::Endings)]
        }
        _ if before.ends_with('.') => vec![declared(&|scope, _| matches!(scope, Scope::Members(of) if is_its(of)))],
        "is" if ahead.ends_with('.') => {
            vec![declared(&|_, sort| sort == Sort::Value), plain(&["running", "paused", "stopped", "over", "not"])]
        }
        "is" | "becomes" => vec![declared(&|scope, _| matches!(scope, Scope::Nodes(of) if is_its(of)))],
        "use" => vec![declared(&|scope, _| *scope == Scope::Blocks), standard_blocks()],
        "motive" | "causes" | "hints" | "denies" | "allows" => vec![declared(&|scope, _| *scope == Scope::Points)],
        _ if within == Some("text") => vec![declared(&|scope, _| *scope == Scope::Story), parameters(file, typed)],
        _ => vec![
            declared(&|scope, _| matches!(scope, Scope::Story | Scope::Functions)),
            parameters(file, typed),
            plain(&["you", "offscreen", "game", "is", "becomes", "strands"]),
            plain(&KEYWORDS),
            WORDS.iter().map(|(word, usage)| keyword(word, usage)).collect(),
        ],
    };
    let mut distinct = IndexMap::new();
    lists.into_iter().flatten().for_each(|one| _ = distinct.entry(one.word.clone()).or_insert(one));
    (typed, distinct.into_values().collect())
}

fn keyword(word: &str, usage: &str) -> Completion {
    Completion { word: word.into(), sort: Sort::Keyword, detail: usage.into() }
}

fn declared(index: &Index, is_wanted: &dyn Fn(&Scope, Sort) -> bool) -> Vec<Completion> {
    let offer = |mention: &super::index::Mention| {
        let (Role::Declares(sort), (scope, name)) = (mention.role, &index.symbols[mention.symbol]) else { return None };
        let detail = || super::hover::excerpt(&index.source, mention.span);
        is_wanted(scope, sort).then(|| Completion { word: name.clone(), sort, detail: detail() })
    };
    index.mentions.iter().filter_map(offer).collect()
}

fn standard_blocks() -> Vec<Completion> {
    let offer = |block: &syntax::ast::Template| {
        let parameters: Vec<&str> = block.parameters.iter().map(|parameter| parameter.text.as_str()).collect();
        let detail = format!("block {}({})", block.name.text, parameters.join(", "));
        Completion { word: block.name.text.clone(), sort: Sort::Block, detail }
    };
    syntax::standard_blocks().map(offer).collect()
}

/// Those that the declaration has mentioned so far.
fn parameters(file: &Source, typed: Span) -> Vec<Completion> {
    let around = outline(file, 0).into_iter().rfind(|heading| heading.span.start <= typed.start);
    let so_far = around.map(|heading| Span { start: heading.span.start, end: typed.start });
    let offer = |name: syntax::ast::Name| Completion { word: name.text, sort: Sort::Parameter, detail: String::new() };
    so_far.into_iter().flat_map(|span| syntax::parameters_in(file, span)).map(offer).collect()
}
