//! `const`, and the other numbers that must be known before play.

use super::names::Names;
use super::numbers::{bad_divisor, too_large};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::front::syntax::ast::{Decl, Expr, ExprKind, Name, Scaling};
use crate::model::Value;
use indexmap::IndexMap;
use petgraph::graphmap::DiGraphMap;

pub fn declare(decls: &[Decl], names: &mut Names, report: &mut Report) {
    let mut written = IndexMap::<&str, (&Name, &Expr)>::new();
    for decl in decls {
        let Decl::Constant { name, value } = decl else { continue };
        if let Some((first, _)) = written.insert(&name.text, (name, value)) {
            report.twice(&format!("`{}`", name.text), name.span, first.span);
        }
        names.constants.insert(name.text.clone(), None);
    }
    let mut uses = DiGraphMap::new();
    for (user, (_, value)) in written.values().enumerate() {
        uses.add_node(user);
        value.each_name(&mut |name| {
            written.get_index_of(name.text.as_str()).inspect(|&used| _ = uses.add_edge(user, used, name.span));
        });
    }
    let complaint = |names| Diagnostic::error(format!("a constant cannot be made from itself, as {names} would be"));
    for index in report.order(&uses, |index| &written[index].0.text, complaint) {
        names.constants[index] = names.amount(written[index].1, report);
    }
}

/// Once all else is declared.
pub fn check_names(decls: &[Decl], names: &Names, report: &mut Report) {
    for decl in decls {
        if let Decl::Constant { name, .. } = decl
            && (names.is_taken(&name.text) || names.conditions.contains_key(&name.text))
        {
            report.error(name.span, || super::names::taken(&name.text));
        }
    }
}

impl Names {
    pub(super) fn amount(&self, expr: &Expr, report: &mut Report) -> Option<Value> {
        let value = match &expr.kind {
            ExprKind::Number(number) => Ok(*number),
            ExprKind::Name(Name { text, .. }) => match self.constants.get(text) {
                Some(value) => Ok((*value)?),
                None => Err(Diagnostic::error(format!("there is no constant called `{text}`"))
                    .suggest(text, self.constants.keys().map(String::as_str))),
            },
            ExprKind::Sum(terms) => {
                let term =
                    |(minus, term): &(bool, Expr)| Some(self.amount(term, report)? * if *minus { -1 } else { 1 });
                Ok(terms.iter().map(term).sum::<Option<Value>>()?)
            }
            ExprKind::Product(first, rest) => {
                let mut product = Ok(self.amount(first, report)?);
                for (how, next) in rest {
                    let next = self.amount(next, report)?;
                    product = product.and_then(|so_far| match how {
                        Scaling::Times => so_far.checked_mul(next).ok_or_else(too_large),
                        _ if next < 1 => Err(bad_divisor(next)),
                        Scaling::Over => Ok(so_far.div_euclid(next)),
                        Scaling::Remainder => Ok(so_far.rem_euclid(next)),
                    });
                }
                product
            }
            _ => Err(Diagnostic::error("this must be a number that is known before play")
                .help("to name something that changes, use a `condition` or a counter")),
        };
        let fitting = value
            .and_then(|value| if value.unsigned_abs() <= limits::NUMBER as u64 { Ok(value) } else { Err(too_large()) });
        fitting.map_err(|error| report.error(expr.span, || error)).ok()
    }
}
