//! Renames a name everywhere, unless that would break the story or change what some name stands for.

use super::index::{Index, distinct};
use super::mentions::Role;
use crate::base::source::{Source, Span};
use crate::front::syntax::Token;
use crate::model::{Model, walk};
use crate::story::Story;
use indexmap::IndexSet;

/// The words to replace and what to replace them with, or why not.
pub fn rename(index: &Index, offset: u32, wanted: &str) -> Result<(Vec<Span>, String), String> {
    let symbol = index.at(offset).next().ok_or("There is no name here.")?.symbol;
    let (old, family) = (&index.symbols[symbol].1, index.families[symbol]);
    let mentions = index.mentions.iter().filter(|mention| index.families[mention.symbol] == family);
    let (is_a_parameter, wanted) = (old.starts_with('$'), wanted.trim());
    let new = if is_a_parameter { format!("${}", wanted.trim_start_matches('$')) } else { wanted.to_string() };
    if !index.is_whole {
        return Err("Mend the story's errors first: one of them may hide a use of this name.".into());
    } else if old == "you" || !mentions.clone().any(|mention| matches!(mention.role, Role::Declares(_))) {
        return Err(format!("`{old}` is not a name that the story declares."));
    } else if mentions.clone().any(|mention| !mention.is_typed) {
        return Err(format!("`{old}` is written in a standard block, which cannot be changed."));
    } else if Token::of(&new) != Some(if is_a_parameter { Token::Parameter } else { Token::Name }) {
        return Err(format!("`{new}` cannot be a name. A name is one word, and not one of the language's own."));
    }

    let spans = distinct(mentions);
    let renamed = replaced(&index.source, &spans, &new);
    match [&index.source, &renamed].map(Story::compile) {
        [before, Err(after)] if after.len() > before.as_ref().err().map_or(0, Vec::len) => {
            Err(format!("That would break the story: {}.", after[0].message))
        }
        _ if meanings(&Index::of(&renamed)) != meanings(index) => Err(format!("`{new}` already names something else.")),
        [Ok(before), Ok(after)] if !commands(before.model()).eq(commands(after.model())) => Err(format!(
            "That would change what some command does. Look for a header that has `{new}`, or `{old}` in another spelling."
        )),
        _ => Ok((spans, new)),
    }
}

/// Enough of each action to tell if it has gained or lost a command or a rule.
fn commands(model: &Model) -> impl Iterator<Item = impl PartialEq> {
    model.actions.iter().map(|action| {
        let mut statements = 0;
        walk(&action.body, &[], &mut |_| statements += 1);
        (action.spellings.len(), &action.scope, &action.replacers, statements)
    })
}

/// For each name in turn, the first that stands for the same. Words of commands are left out, since they only may.
fn meanings(index: &Index) -> Vec<usize> {
    let mut seen = IndexSet::new();
    let names = index.mentions.iter().filter(|mention| mention.role != Role::Echoes);
    names.map(|mention| seen.insert_full(mention.symbol).0).collect()
}

fn replaced(source: &Source, spans: &[Span], new: &str) -> Source {
    let mut spans = spans.iter().peekable();
    let rewrite = |file: &crate::base::source::File| {
        let (mut text, mut done) = (String::new(), file.span.start);
        while let Some(span) = spans.next_if(|span| span.end <= file.span.end) {
            text.extend([source.slice(Span { start: done, end: span.start }), new]);
            done = span.end;
        }
        Source::new(&file.name, &(text + source.slice(Span { start: done, end: file.span.end })))
    };
    Source::joined(&source.files().iter().map(rewrite).collect::<Vec<_>>())
}
