//! What a story prints. However a text varies, it has no effect on play, so no engine looks into one.

use super::{Cond, Expr, Read, Value, VarId};
use std::cell::Cell;
use std::sync::Arc;

pub type Text = Arc<[TextPart]>;

#[derive(Clone, Debug)]
pub enum TextPart {
    Plain(String),
    Counter(VarId),
    Number(Expr),
    /// What to show for each of its values.
    Choice(VarId, Arc<[String]>),
    /// The words that the `*` of this turn's command stood for.
    AnyWords,
    /// The first whose condition holds, if any does.
    Cases(Vec<(Cond, Text)>),
    /// Each in turn. The number is its place in [`Wording::showings`].
    Cycle(usize, Vec<Text>),
}

/// What a text depends on, other than the state.
#[derive(Clone, Copy, Default)]
pub struct Wording<'a> {
    pub any_words: &'a str,
    /// How often each cycle has been shown. If there are none, each shows its first text.
    pub showings: &'a [Cell<usize>],
}

impl Wording<'_> {
    pub fn fill_in(self, text: &Text, state: &[Value]) -> String {
        let part = |part: &TextPart| match part {
            TextPart::Plain(plain) => plain.clone(),
            TextPart::Counter(var) => state[*var].to_string(),
            TextPart::Number(number) => number.value(&|var| state[var]).to_string(),
            TextPart::Choice(var, shown) => shown[state[*var] as usize].clone(),
            TextPart::AnyWords => self.any_words.to_string(),
            TextPart::Cases(cases) => {
                let case = cases.iter().find(|(cond, _)| cond.holds_in(state));
                case.map(|(_, text)| self.fill_in(text, state)).unwrap_or_default()
            }
            TextPart::Cycle(cycle, texts) => {
                let shown = self.showings.get(*cycle).map_or(0, |count| count.replace(count.get() + 1));
                self.fill_in(&texts[shown % texts.len()], state)
            }
        };
        text.iter().map(part).collect()
    }

    /// The line that a statement prints. A text that varies prints none if it comes out empty.
    pub fn line(self, text: &Text, state: &[Value]) -> Option<String> {
        let varies = || text.iter().any(|part| matches!(part, TextPart::Cases(_) | TextPart::Cycle(..)));
        Some(self.fill_in(text, state)).filter(|line| !line.is_empty() || !varies())
    }
}

impl TextPart {
    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        match self {
            TextPart::Plain(_) | TextPart::AnyWords => {}
            TextPart::Counter(var) | TextPart::Choice(var, _) => visit(Read::Var(*var)),
            TextPart::Number(number) => number.each_read(visit),
            TextPart::Cases(cases) => {
                for (cond, text) in cases {
                    cond.each_read(visit);
                    text.iter().for_each(|part| part.each_read(visit));
                }
            }
            TextPart::Cycle(_, texts) => texts.iter().flat_map(|text| &text[..]).for_each(|part| part.each_read(visit)),
        }
    }
}
