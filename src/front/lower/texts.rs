//! Checks and lowers texts, filling in what is known before play.

use super::body::Lowerer;
use super::expr::Typed;
use super::numbers::Number;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::base::words::{capitalised, definite};
use crate::front::syntax::ast;
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn text(&mut self, text: &'a ast::Text) -> Text {
        self.parts_of(&text.parts, text.span)
    }

    fn parts_of(&mut self, written: &'a [ast::TextPart], span: Span) -> Text {
        written.iter().filter_map(|part| self.part(part, span)).collect()
    }

    fn part(&mut self, written: &'a ast::TextPart, span: Span) -> Option<TextPart> {
        match written {
            ast::TextPart::Plain(plain) => self.plain(plain.clone(), span),
            ast::TextPart::AnyWords if self.is_in_a_rule => self.fail(span, || {
                Diagnostic::error("a `before` rule cannot show `{*}`")
                    .help("use a set in its header, as in `before (you, take, portable $x)`, and show `{$x}`")
            }),
            ast::TextPart::AnyWords => Some(TextPart::AnyWords),
            ast::TextPart::Fill(expr) => self.fill(expr),
            ast::TextPart::Definite { thing, is_capital } => {
                let word = |name: &str| if *is_capital { capitalised(&definite(name)) } else { definite(name) };
                let (span, thing) = (thing.span, self.thing(thing)?);
                self.name_of(thing, word, span)
            }
            ast::TextPart::If(condition, [then, otherwise]) => {
                let cond = self.cond(condition).unwrap_or(Cond::Const(false));
                let mut cases = Vec::new();
                if self.is_checking || cond != Cond::Const(false) {
                    cases.push((cond.clone(), self.parts_of(then, span)));
                }
                if self.is_checking || cond != Cond::Const(true) {
                    cases.push((Cond::Const(true), self.parts_of(otherwise, span)));
                }
                Some(TextPart::Cases(cases))
            }
            ast::TextPart::Cycle(at, alternatives) => {
                let texts = alternatives.iter().map(|parts| self.parts_of(parts, span)).collect();
                Some(TextPart::Cycle(self.origins.cycles.insert_full(*at).0, texts))
            }
        }
    }

    fn plain(&mut self, plain: String, span: Span) -> Option<TextPart> {
        const BYTES_IN_A_PART: usize = 64;
        (self.report.grow(1 + plain.len() / BYTES_IN_A_PART, span) && !plain.is_empty())
            .then_some(TextPart::Plain(plain))
    }

    fn fill(&mut self, expr: &'a ast::Expr) -> Option<TextPart> {
        match self.typed(expr)? {
            Typed::Value(value) => self.plain(shown(self.names.spelling(value)), expr.span),
            Typed::Thing(thing) => self.name_of(thing, str::to_string, expr.span),
            Typed::Choice(choice, of) => self.label(
                choice,
                self.model.enumerations[of].values.iter().map(|value| shown(value)).collect(),
                expr.span,
            ),
            Typed::Number(number) => {
                let digits = |sum: &Expr| match sum {
                    Expr::Const(value) => TextPart::Plain(value.to_string()),
                    Expr::Var(var) => TextPart::Counter(*var),
                    sum => TextPart::Number(sum.clone()),
                };
                let cases = || number.0.iter().map(|(guard, sum)| (guard.clone(), [digits(sum)].into())).collect();
                Some(number.only().map_or_else(|| TextPart::Cases(cases()), digits))
            }
            Typed::Cond(_) => self.fail(expr.span, || {
                Diagnostic::error("a text can show a counter or a choice, but not a state")
                    .help("choose between two texts, as in `{if lamp.lit: bright|dark}`")
            }),
        }
    }

    fn name_of(&mut self, thing: Expr, word: impl Fn(&str) -> String, span: Span) -> Option<TextPart> {
        let things = &self.model.things;
        match thing {
            Expr::Const(thing) => self.plain(word(&things[thing as ThingId].display), span),
            place => self.label(
                place.into(),
                things[..self.model.rooms].iter().map(|room| word(&room.display)).collect(),
                span,
            ),
        }
    }

    /// The label whose place is `number`.
    fn label(&mut self, number: Number, labels: Vec<String>, span: Span) -> Option<TextPart> {
        let size = labels.iter().map(|label| number.0.len() + label.len() / 64).sum();
        self.report.grow(size, span).then_some(())?;
        let case = |(place, label)| (number.among(&Values::one(place)), [TextPart::Plain(label)].into());
        Some(match number.only() {
            Some(&Expr::Var(var)) => TextPart::Choice(var, labels.into()),
            _ => TextPart::Cases((0..).zip(labels).map(case).collect()),
        })
    }
}

fn shown(value: &str) -> String {
    value.replace('_', " ")
}
