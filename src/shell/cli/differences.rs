//! Shows how a text differs from what it should be.

use super::{Exit, terminal};
use anstream::stdout;
use clap::builder::styling::{AnsiColor, Style};
use nfg::words::printable;
use similar::udiff::UnifiedDiffHunk;
use similar::{ChangeTag, DiffTag, TextDiff};
use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

/// Remembers which words have been shown to change, since one edit to a story can show in hundreds of turns.
#[derive(Default)]
pub struct Differences {
    shown: HashSet<[String; 2]>,
    /// How many places have been left out.
    pub repeats: usize,
}

impl Differences {
    /// Prints the places that have a change which is new, under a title if there are any.
    pub fn print(&mut self, title: &str, old: &str, new: &str) -> Exit<()> {
        let (diff, mut lines) = (by_lines(old, new), String::new());
        let (old, new) = (Vec::from_iter(old.split_inclusive('\n')), Vec::from_iter(new.split_inclusive('\n')));
        for (at, change) in diff.ops().iter().enumerate().filter(|(_, op)| op.tag() != DiffTag::Equal) {
            let known = self.shown.len();
            self.shown.extend(changed_words(&old[change.old_range()].concat(), &new[change.new_range()].concat()));
            if self.shown.len() == known {
                self.repeats += 1;
                continue;
            }
            let around = diff.ops()[at.saturating_sub(1)..diff.ops().len().min(at + 2)].to_vec();
            for ops in similar::group_diff_ops(around, CONTEXT) {
                lines += &shown(&UnifiedDiffHunk::new(ops, &diff, true));
            }
        }
        terminal::print((!lines.is_empty()).then_some(title))?;
        terminal::output(|_| write!(stdout(), "{lines}"))
    }
}

const CONTEXT: usize = 2;

pub fn print_all(old: &str, new: &str) -> Exit<()> {
    let diff = by_lines(old, new);
    let lines: String = diff.unified_diff().context_radius(CONTEXT).iter_hunks().map(|hunk| shown(&hunk)).collect();
    terminal::output(|_| write!(stdout(), "{lines}"))
}

fn by_lines<'a>(old: &'a str, new: &'a str) -> TextDiff<'a, 'a, str> {
    TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new)
}

/// Each run of words that is taken out, with the one that is put in.
fn changed_words(old: &str, new: &str) -> Vec<[String; 2]> {
    let [old, new] =
        [old, new].map(|text| Vec::from_iter(text.split_inclusive(|c: char| !c.is_alphanumeric()).flat_map(apart)));
    if old == new {
        return vec![[old.concat(), new.concat()]];
    }
    // A word to a line, since each other kind of diff takes seconds to compile.
    let [old_lines, new_lines] =
        [&old, &new].map(|words| String::from_iter(words.iter().map(|word| format!("{word:?}\n"))));
    let diff = by_lines(&old_lines, &new_lines);
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changes.map(|op| [old[op.old_range()].concat(), new[op.new_range()].concat()]).collect()
}

/// A word, and the sign after it. A space is left out, so that it cannot make two texts seem alike.
fn apart(piece: &str) -> impl Iterator<Item = &str> {
    let (word, sign) = piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
    [word, sign].into_iter().filter(|part| !matches!(*part, "" | " "))
}

fn shown(hunk: &UnifiedDiffHunk<'_, '_, '_, str>) -> String {
    let mut lines = String::new();
    lines += &format!("  at line {}:\n", hunk.ops()[0].old_range().start + 1);
    for change in hunk.iter_changes() {
        let style = match change.tag() {
            ChangeTag::Delete => AnsiColor::Red.on_default(),
            ChangeTag::Insert => AnsiColor::Green.on_default(),
            ChangeTag::Equal => Style::new(),
        };
        let line = format!("{} {}", change.tag(), printable(change.value().trim_end_matches('\n')));
        let unseen = match change.tag() {
            _ if change.missing_newline() => "  (no line break at the end)",
            ChangeTag::Delete if change.value().trim_end_matches('\n').ends_with([' ', '\t']) => "  (space at the end)",
            _ => "",
        };
        lines += &format!("{style}{line}{style:#}{unseen}\n");
    }
    lines
}
