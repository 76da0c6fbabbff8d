//! Where text goes in and comes out, so that what is around it keeps its comments and its layout.

use crate::base::source::{Source, Span};
use crate::shell::workbench::draft::Splice;
use crate::shell::workbench::forms::{Item, Kind, List, Punctuation, Slot, has_an_or};

const INDENT: &str = "    ";

fn at(offset: usize) -> Span {
    Span::new(offset, offset)
}

/// What is on a span's line before it, and on its last line after it.
fn line_around(span: Span, source: &Source) -> [&str; 2] {
    let rest = &source.text()[span.end as usize..];
    [&source.text()[source.line_start(span)..span.start as usize], rest.split('\n').next().unwrap_or_default()]
}

fn margin(span: Span, source: &Source) -> &str {
    let [before, _] = line_around(span, source);
    &before[..before.len() - before.trim_start().len()]
}

/// An item's text, with the `;` that it may have been spared.
fn whole(item: &Item, slot: &Slot, source: &Source) -> String {
    let text = source.slice(item.span);
    let is_a_line = matches!(slot.kind, Kind::List(list) if list.punctuation() == Punctuation::Lines);
    if is_a_line && !text.ends_with([';', '}']) { format!("{text};") } else { text.into() }
}

/// A span with the comments above it and after it, if it has its lines to itself.
fn with_comments(span: Span, source: &Source) -> Option<Span> {
    let [before, after] = line_around(span, source);
    let is_a_comment = |line: &&str| line.trim_start().starts_with("//");
    let mut start = span.start as usize;
    let mut line_start = start - before.len();
    for line in source.text()[..line_start].split_inclusive('\n').rev().take_while(is_a_comment) {
        line_start -= line.len();
        start = line_start + line.len() - line.trim_start().len();
    }
    let is_alone = before.trim().is_empty() && ends_its_line(span, source);
    is_alone.then(|| Span::new(start, span.end as usize + after.trim_end().len()))
}

pub fn swapping(items: [&Item; 2], slot: &Slot, source: &Source) -> [Splice; 2] {
    let spans = match items.map(|item| with_comments(item.span, source)) {
        [Some(first), Some(second)] => [first, second],
        _ => items.map(|item| item.span),
    };
    let text = |which: usize| {
        let (own, all) = (items[which].span, spans[which]);
        let [above, after] =
            [Span { end: own.start, ..all }, Span { start: own.end, ..all }].map(|span| source.slice(span));
        [above, &whole(items[which], slot, source), after].concat()
    };
    [(spans[0], text(1)), (spans[1], text(0))]
}

pub fn filling(slot: &Slot, written: &str) -> Splice {
    match slot.kind {
        _ if slot.is_left_out => (slot.span, slot.part.around(written)),
        Kind::Flag => (slot.group.after(), String::new()),
        _ => (slot.span, written.into()),
    }
}

pub fn leaving_out(slot: &Slot, source: &Source) -> Splice {
    let (Span { start, end }, [before, after]) = (slot.group, line_around(slot.group, source));
    let span = match slot.part.before.text.starts_with(' ') {
        _ if slot.is_left_out => slot.group,
        true => Span::new(start as usize - before.len() + before.trim_end().len(), end as usize),
        false => Span::new(start as usize, end as usize + after.len() - after.trim_start().len()),
    };
    (span, String::new())
}

pub fn ends_its_line(span: Span, source: &Source) -> bool {
    let rest = line_around(span, source)[1].trim();
    rest.is_empty() || rest.starts_with("//")
}

/// A declaration after its sibling, which ends a line, or at the end of a file, and where it will begin.
pub fn declaration(file: Span, sibling: Option<&Item>, text: &str, source: &Source) -> (Splice, u32) {
    let (place, lead, tail) = match sibling {
        Some(sibling) => {
            let [_, rest] = line_around(sibling.span, source);
            let is_long = source.slice(sibling.span).contains('\n') && sibling.name() != "room";
            (sibling.span.end as usize + rest.len(), if is_long { "\n\n" } else { "\n" }, "")
        }
        None => {
            let breaks = source.slice(file).chars().rev().take_while(|&c| c == '\n').count();
            (file.end as usize, &"\n\n"[breaks.min(2)..], "\n")
        }
    };
    ((at(place), [lead, text, tail].concat()), (place + lead.len()) as u32)
}

/// An item before another, or at the end of a list; and where it will begin.
pub fn insertion(slot: &Slot, list: List, next: Option<&Item>, text: &str, source: &Source) -> (Vec<Splice>, u32) {
    // The new item is put in as a mark, so that it can be found again.
    const MARK: &str = "\0";
    let mut splices = match list.punctuation() {
        Punctuation::Lines => among_lines(slot, next, MARK, source),
        _ => in_a_line(slot, list, MARK, source),
    };
    let (mut shift, mut begins) = (0, 0);
    for (span, new) in &mut splices {
        if let Some(within) = new.find(MARK) {
            begins = (span.start as usize + within).saturating_add_signed(shift);
            let margin = new[..within].rsplit('\n').next().filter(|_| new[..within].contains('\n'));
            *new = new.replace(MARK, &text.replace('\n', &format!("\n{}", margin.unwrap_or_default())));
        }
        shift += new.len() as isize - span.range().len() as isize;
    }
    (splices, begins as u32)
}

fn among_lines(slot: &Slot, next: Option<&Item>, text: &str, source: &Source) -> Vec<Splice> {
    let (written, outer) = (source.slice(slot.span), margin(slot.span, source));
    let begins_a_line = |item: &&Item| line_around(item.span, source)[0].trim().is_empty();
    let own_margin = slot.items.iter().rfind(begins_a_line).map(|item| margin(item.span, source).to_string());
    let line = format!("\n{}", own_margin.filter(|_| written.starts_with('{')).unwrap_or(format!("{outer}{INDENT}")));
    let braced = |inside: &str| format!("{{{inside}\n{outer}}}");
    if slot.is_left_out {
        let end = if source.text()[..slot.span.start as usize].ends_with([';', '}']) { "" } else { ";" };
        return vec![(slot.span, format!("{end}{}", slot.part.around(&braced(&format!("{line}{text}")))))];
    } else if written == ";" {
        return vec![(slot.span, format!(" {}", braced(&format!("{line}{text}"))))];
    } else if !written.starts_with('{') {
        let old = slot.items.first().map(|old| whole(old, slot, source)).unwrap_or_default();
        let [first, second] = if next.is_some() { [text, &old] } else { [&old, text] };
        return vec![(slot.span, braced(&format!("{line}{first}{line}{second}")))];
    }

    let (open, inside) = (slot.span.start as usize + 1, &written[1..written.len() - 1]);
    let (content_end, close) = (open + inside.trim_end().len(), open + inside.len());
    let (mut splices, is_one_line) = (Vec::new(), !inside.contains('\n'));
    if is_one_line && !inside.trim().is_empty() {
        splices.push((Span::new(open, close - inside.trim_start().len()), line.clone()));
    }
    if let Some(next) = next {
        let start = with_comments(next.span, source).unwrap_or(next.span).start;
        splices.push((at(start as usize), format!("{text}{line}")));
    } else {
        let last = slot.items.last().filter(|last| whole(last, slot, source).len() > last.span.range().len());
        splices.extend(last.map(|last| (last.span.after(), ";".into())));
        splices.push((at(content_end), format!("{line}{text}")));
    }
    if !source.text()[content_end..close].contains('\n') {
        splices.push((Span::new(content_end, close), format!("\n{outer}")));
    }
    splices
}

fn in_a_line(slot: &Slot, list: List, text: &str, source: &Source) -> Vec<Splice> {
    let Some(last) = slot.items.last() else {
        return match list.punctuation() {
            // There may be a comment between the braces.
            Punctuation::Commas => {
                let is_tight = source.slice(slot.span) == "{}";
                vec![(at(slot.span.start as usize + 1), format!(" {text}{}", if is_tight { " " } else { "" }))]
            }
            _ => vec![(slot.span, list.written(text))],
        };
    };
    let sign = match list.punctuation() {
        Punctuation::Chain(sign, _) => sign,
        Punctuation::Commas => ", ",
        _ => " ",
    };
    let is_loose = list == List::Conditions && has_an_or(last.span, source);
    match is_loose {
        true => vec![(at(last.span.start as usize), "(".into()), (last.span.after(), format!("){sign}{text}"))],
        false => vec![(last.span.after(), format!("{sign}{text}"))],
    }
}

/// `slot` is `None` for a declaration.
pub fn removal(item: &Item, slot: Option<&Slot>, source: &Source) -> Result<Vec<Splice>, String> {
    let Some((slot, Kind::List(list))) = slot.map(|slot| (slot, slot.kind)) else {
        return Ok(vec![(with_its_space(item.span, source), String::new())]);
    };
    let (number, written) = (item.path[item.path.len() - 1], source.slice(slot.span));
    let is_all_there_is = written.trim_matches(['{', '}', ' ', '\n', '\t'])
        == source.slice(item.span).trim_matches(['}', ' ', '\n', '\t']);
    let lead = source.slice(Span { end: slot.span.start, ..slot.group });
    let is_plainly_optional = slot.part.is_optional && lead.trim() == slot.part.before.text.trim();
    let splice = match list.punctuation() {
        Punctuation::Lines if slot.items.len() == 1 && is_all_there_is && is_plainly_optional => {
            leaving_out(slot, source)
        }
        Punctuation::Lines if slot.items.len() == 1 && (is_all_there_is || !written.starts_with('{')) => {
            (slot.span, list.written(""))
        }
        Punctuation::Chain(_, Some(none)) if slot.items.len() == 1 => (item.span, none.into()),
        _ if slot.items.len() == 1 && matches!(list, List::Commands | List::Starts | List::Values) => {
            return Err("There must be at least one of these. Remove the whole of it instead.".into());
        }
        Punctuation::Lines | Punctuation::Row => (with_its_space(item.span, source), String::new()),
        Punctuation::Commas | Punctuation::Chain(..) => return Ok(with_its_sign(slot, number, source)),
    };
    Ok(vec![splice])
}

/// A span with the line that it has to itself, or else with the space on one side.
fn with_its_space(span: Span, source: &Source) -> Span {
    let ([before, after], start, end) = (line_around(span, source), span.start as usize, span.end as usize);
    let file_end = source.files()[source.locate(span).0].span.end as usize;
    match (before.trim().is_empty(), after.trim().is_empty()) {
        (true, true) => Span::new(start - before.len(), file_end.min(end + after.len() + 1)),
        (true, false) => Span::new(start, end + after.len() - after.trim_start().len()),
        _ => Span::new(start - before.len() + before.trim_end().len(), end),
    }
}

/// Takes out an item and the sign that parts it from a neighbour, but no comment between them.
fn with_its_sign(slot: &Slot, number: usize, source: &Source) -> Vec<Splice> {
    let item = slot.items[number].span;
    let next = slot.items.get(number + 1).map_or(slot.span.end, |next| next.span.start);
    let sign_in = |gap: Span| {
        let tokens = crate::front::syntax::tokens(source, gap);
        tokens.first().map(|sign| sign.span).filter(|&sign| source.slice(sign) != "}")
    };
    let before = || sign_in(Span { start: slot.items[..number].last()?.span.end, end: item.start });
    let mut spans = [item, sign_in(Span { start: item.end, end: next }).or_else(before).unwrap_or(item.after())];
    spans.sort();
    let is_together = source.slice(Span { start: spans[0].end, end: spans[1].start }).trim().is_empty();
    match is_together {
        true if spans[0] == item && number + 1 < slot.items.len() => {
            let [_, after] = line_around(spans[1], source);
            let space = (after.len() - after.trim_start().len()) as u32;
            let span = if after.trim().is_empty() {
                with_its_space(item.to(spans[1]), source)
            } else {
                Span { start: item.start, end: spans[1].end + space }
            };
            vec![(span, String::new())]
        }
        true => vec![(with_its_space(spans[0].to(spans[1]), source), String::new())],
        false => spans.map(|span| (span, String::new())).into(),
    }
}
