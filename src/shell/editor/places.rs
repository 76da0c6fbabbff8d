//! Places as editors count them: from 0, and along a line in UTF-16 units.

use crate::base::source::{Source, Span};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Where a span is in its file.
pub fn range(source: &Source, span: Span) -> Range {
    let (file, span) = source.locate(span);
    let file = source.files()[file].span;
    let position = |offset: u32| {
        let at = Span { start: offset, end: offset };
        let character = units(&source.text()[source.line_start(at)..offset as usize]);
        Position { line: source.lines_before(at) - source.lines_before(file), character }
    };
    Range { start: position(span.start), end: position(span.end.min(file.end)) }
}

/// Where a source of one file ends.
pub fn end(file: &Source) -> Position {
    range(file, file.files()[0].span).end
}

/// The byte at a position in the file of that number. Past the end of a line is its end.
pub fn offset(source: &Source, file: usize, position: Position) -> u32 {
    let (line, mut passed) = (source.line_span(source.files()[file].span, position.line), 0);
    let is_past = |&(_, letter): &(usize, char)| {
        passed += letter.len_utf16();
        passed > position.character
    };
    source.slice(line).char_indices().find(is_past).map_or(line.end, |(at, _)| line.start + at as u32)
}

/// The highlights of a source of one file, none longer than a line: where each begins, its length and its class.
pub fn colours(file: &Source) -> Vec<(Position, usize, &'static str)> {
    let (mut colours, mut here, mut done) = (Vec::new(), Position::default(), 0);
    for (span, class) in crate::front::syntax::highlights(file, file.files()[0].span) {
        let before = Span { start: std::mem::replace(&mut done, span.end), end: span.start };
        for (part, class) in [(before, None), (span, Some(class))] {
            for line in file.slice(part).split_inclusive('\n') {
                let length = units(line.trim_end_matches('\n'));
                colours.extend(class.filter(|_| !line.trim().is_empty()).map(|class| (here, length, class)));
                here = match line.ends_with('\n') {
                    true => Position { line: here.line + 1, character: 0 },
                    false => Position { character: here.character + length, ..here },
                };
            }
        }
    }
    colours
}
