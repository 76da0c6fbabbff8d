//! Checks and lowers texts, filling in what is known before play.

use super::body::Lowerer;
use super::expr::Field;
use crate::base::diagnostic::Diagnostic;
use crate::front::syntax::ast;
use crate::model::*;

impl Lowerer<'_> {
    pub fn text(&mut self, text: &ast::Text) -> Text {
        const BYTES_IN_A_PART: usize = 64;
        let mut parts = Vec::new();
        for part in &text.parts {
            let plain = match part {
                ast::TextPart::Plain(plain) => plain,
                ast::TextPart::AnyWords => {
                    if self.is_in_a_rule {
                        self.report.error(text.span, || {
                            Diagnostic::error("a `before` rule cannot show `{*}`").help(
                                "use a set in its header, as in `before (you, take, portable $x)`, and show `{$x}`",
                            )
                        });
                    }
                    parts.push(TextPart::AnyWords);
                    continue;
                }
                ast::TextPart::Fill { thing, field: None } => match self.resolve(thing) {
                    Some(value) if self.names.is_value(value) => &shown(self.names.spelling(value)),
                    Some(thing) => &self.model.things[thing].display,
                    None => continue,
                },
                ast::TextPart::Fill { thing, field: Some(field) } => {
                    match self.field_of(thing, field) {
                        Some(Field::Counter(var) | Field::Timeline(var)) => parts.push(TextPart::Counter(var)),
                        Some(Field::Choice(var, of)) => {
                            let values = &self.model.enumerations[of].values;
                            if self.report.grow(values.len(), field.span) {
                                parts.push(TextPart::Choice(var, values.iter().map(|value| shown(value)).collect()));
                            }
                        }
                        Some(_) => self.report.error(field.span, || {
                            Diagnostic::error("a text can show a counter or a choice, but not a state")
                                .help("use an `if` to choose between two texts")
                        }),
                        None => {}
                    }
                    continue;
                }
            };
            if self.report.grow(1 + plain.len() / BYTES_IN_A_PART, text.span) && !plain.is_empty() {
                parts.push(TextPart::Plain(plain.clone()));
            }
        }
        parts.into()
    }
}

fn shown(value: &str) -> String {
    value.replace('_', " ")
}
