//! What to say of the place under the pointer: what an action needs and does, or how a name is declared.

use super::index::Index;
use super::outline::{Heading, outline};
use crate::base::budget::Budget;
use crate::base::source::{Source, Span};
use crate::base::words::counted;
use crate::questions::analyze::{ActionReport, analyze};
use crate::story::Story;

const MOST_SHOWN: usize = 4;

/// Plain text, and the span that it is about.
pub fn hover(index: &Index, offset: u32, budget: &Budget) -> Option<(Span, String)> {
    let source = &index.source;
    let file = source.files().partition_point(|file| file.span.start <= offset) - 1;
    let of_actions =
        head_at(outline(source, file), offset).and_then(|head| Some((head, actions(source, head, budget)?)));
    of_actions.or_else(|| {
        let declarations = index.declarations(offset).into_iter().take(MOST_SHOWN);
        let lines: Vec<String> = declarations.map(|span| excerpt(source, span)).collect();
        Some((index.word_at(offset).filter(|_| !lines.is_empty())?, lines.join("\n")))
    })
}

/// The line that a span is on, or its beginning.
pub(super) fn excerpt(source: &Source, span: Span) -> String {
    let line = source.text()[source.line_start(span)..].chars().take(160).take_while(|&letter| letter != '\n');
    line.collect::<String>().trim().into()
}

fn head_at(headings: Vec<Heading>, offset: u32) -> Option<Span> {
    let Heading { head, inside, .. } = headings.into_iter().find(|heading| heading.span.touches(offset))?;
    if head.touches(offset) { Some(head) } else { head_at(inside, offset) }
}

/// Describes the actions that are declared in `head`, or that its `use` stands for.
fn actions(source: &Source, head: Span, budget: &Budget) -> Option<String> {
    let story = Story::compile(source).ok()?.with_the_director_playing();
    let (model, source) = (story.model(), story.source());
    let is_here = |&action: &usize| {
        let header = model.actions[action].span;
        let in_its_block = source.typed_at(Span { end: header.start + 1, ..header });
        in_its_block.into_iter().chain([source.origin(header).0]).any(|span| head.touches(span.start))
    };
    let all: Vec<usize> = model.playable().filter(is_here).collect();
    let shown = all.get(..all.len().clamp(1, MOST_SHOWN))?;
    let analysis = analyze(model, source, shown, budget).ok()?;
    let describe = |action: &ActionReport| {
        let [needs, does] =
            [action.needs(), action.effects()].map(|said| if said.is_empty() { "nothing".into() } else { said });
        let name = &analysis.action_names[action.id];
        format!("{name}\n  needs: {needs}\n  leaves: {does}\n  {}", action.role())
    };
    let more = (all.len() > shown.len()).then(|| format!("and {}", counted(all.len() - shown.len(), "more action")));
    Some(analysis.actions.iter().map(describe).chain(more).collect::<Vec<_>>().join("\n\n"))
}
