//! Reads what is inside a token: a name's normal form, or a number's value.

use super::ast::Name;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::grouped;
use crate::base::words::normal_form;

pub fn name(text: &str, span: Span) -> Name {
    Name { text: normal_form(text), span }
}

pub fn number(digits: &str, span: Span, errors: &mut Vec<Diagnostic>) -> i64 {
    digits.parse().ok().filter(|&number| number <= limits::NUMBER).unwrap_or_else(|| {
        let limit = grouped(limits::NUMBER);
        errors.push(Diagnostic::error("this number is too large").label(span, format!("the limit is {limit}")));
        limits::NUMBER
    })
}
