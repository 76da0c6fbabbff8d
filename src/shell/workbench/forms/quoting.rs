//! Between a text as it is written and as a field shows it. Braces are left as they are, so that a writer can type a
//! fill-in; and so is the `\|` that goes with them.

const ESCAPES: [[&str; 2]; 4] = [["\\|", "\\|"], ["\\\\", "\\"], ["\\\"", "\""], ["\\n", "\n"]];

/// Each character or escape, as it is written and as it is shown. `side` is which of those the text is.
fn pieces(mut text: &str, side: usize) -> Vec<[&str; 2]> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let escape = ESCAPES.into_iter().find(|escape| text.starts_with(escape[side]));
        let piece = escape.unwrap_or([&text[..first.len_utf8()]; 2]);
        text = &text[piece[side].len()..];
        pieces.push(piece);
    }
    pieces
}

pub fn unquoted(written: &str) -> String {
    pieces(&written[1..written.len() - 1], 0).iter().map(|piece| piece[1]).collect()
}

pub fn quoted(shown: &str) -> String {
    requoted("\"\"", shown)
}

/// What is the same at either end stays as it was written.
pub fn requoted(written: &str, shown: &str) -> String {
    let shown = shown.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "");
    let (old, mut rest) = (pieces(&written[1..written.len() - 1], 0), &*shown);
    let head = old.iter().take_while(|piece| rest.strip_prefix(piece[1]).map(|left| rest = left).is_some()).count();
    let tail = old[head..]
        .iter()
        .rev()
        .take_while(|piece| rest.strip_suffix(piece[1]).map(|left| rest = left).is_some())
        .count();
    let new = [&old[..head], &pieces(rest, 1), &old[old.len() - tail..]].concat();
    format!("\"{}\"", String::from_iter(new.iter().map(|piece| piece[0])))
}
