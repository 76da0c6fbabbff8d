//! Changes to files, which can be made to texts that have since changed in other ways, and turned round.

use super::sheets::Point;
use similar::{MergeResolution, TextMerge};
use std::collections::{BTreeMap, VecDeque};

#[derive(Clone, Default)]
pub struct Change {
    /// Each file's text, before and after.
    pub texts: BTreeMap<String, [String; 2]>,
    /// Each shape's position, before and after.
    pub positions: BTreeMap<String, [Option<Point>; 2]>,
}

/// Lines that the workbench and another editor have both changed.
#[derive(Debug, serde::Serialize)]
pub struct Conflict {
    pub file: String,
    pub mine: String,
    pub theirs: String,
}

impl Change {
    pub fn add(&mut self, file: &str, before: &str, after: &str) {
        if before != after {
            self.texts.insert(file.into(), [before, after].map(String::from));
        }
    }

    pub fn reversed(&self) -> Change {
        let mut change = self.clone();
        change.texts.values_mut().for_each(|texts| texts.reverse());
        change.positions.values_mut().for_each(|points| points.reverse());
        change
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.positions.is_empty()
    }
}

/// The last things to be pushed, as many as fit in some memory.
#[derive(Default)]
pub struct Recent<T> {
    items: VecDeque<(T, usize)>,
    bytes: usize,
}

impl<T> Recent<T> {
    pub fn push(&mut self, item: T, bytes: usize) {
        const MOST_BYTES: usize = 128 << 20;
        self.items.push_back((item, bytes));
        self.bytes += bytes;
        while self.bytes > MOST_BYTES {
            self.bytes -= self.items.pop_front().map_or(0, |oldest| oldest.1);
        }
    }

    pub fn pop(&mut self) {
        self.bytes -= self.items.pop_back().map_or(0, |last| last.1);
    }

    /// The last is 1 back.
    pub fn back(&self, steps: usize) -> Option<&T> {
        Some(&self.items.get(self.items.len().checked_sub(steps)?)?.0)
    }
}

/// A text with a change made to it, and the lines where the change has won over another.
pub fn merged(file: &str, [before, after]: &[String; 2], now: &str) -> (String, Vec<Conflict>) {
    if now == before {
        return (after.clone(), Vec::new());
    }
    let [base, mine, theirs] =
        [before, after, now].map(|text| format!("{}\n", text.strip_suffix('\n').unwrap_or(text)));
    let merge = TextMerge::from_lines(&base, &mine, &theirs);
    let (mut text, mut conflicts) = (String::new(), Vec::new());
    for region in merge.regions() {
        let mine: String = region.ours_range().filter_map(|line| merge.ours_line(line)).collect();
        let theirs: String = region.theirs_range().filter_map(|line| merge.theirs_line(line)).collect();
        text += if region.resolution() == MergeResolution::Theirs { &theirs } else { &mine };
        if region.is_conflict() {
            conflicts.push(Conflict { file: file.into(), mine, theirs });
        }
    }
    if !now.ends_with('\n') && !after.ends_with('\n') {
        text.pop();
    }
    (text, conflicts)
}
