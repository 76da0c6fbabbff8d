//! Enumerations, and the choices that hold their values.

use super::body::Lowerer;
use super::expr::Typed;
use super::names::{Names, built_in};
use super::numbers::Number;
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::base::words;
use crate::front::syntax::ast::{self, Decl, Name};
use crate::model::*;

/// Declares the values. An enumeration is a set as well, and its own name is checked as one.
pub fn declare(decls: &[Decl], names: &mut Names, model: &mut Model, report: &mut Report) {
    for decl in decls {
        let Decl::Set(set @ ast::Set { is_enumeration: true, .. }) = decl else { continue };
        let listed = || set.items.iter().map(|item| &item.name);
        report.distinct(listed());
        for Name { text, span } in listed() {
            match names.things.get(text).map(|&thing| model.things[thing].span) {
                _ if ["game", "you", "offscreen"].contains(&text.as_str()) => report.error(*span, || built_in(text)),
                Some(thing) => report.twice(&format!("`{text}`"), thing.max(*span), thing.min(*span)),
                None => _ = names.values.entry(text.clone()).or_insert(*span),
            }
        }
        if set.items.is_empty() {
            report.error(set.name.span, || Diagnostic::error("an `enum` needs at least one value"));
        } else if !names.enumerations.contains_key(&set.name.text) {
            let members = listed().filter_map(|value| names.member(&value.text)).collect();
            names.enumerations.insert(set.name.text.clone(), members);
            let values = listed().map(|value| value.text.clone()).collect();
            model.enumerations.push(Enumeration { name: set.name.text.clone(), values });
        }
    }
}

impl Names {
    /// A choice's kind, and its least, greatest and first values.
    pub(super) fn shape_of(&self, choice: &ast::Choice, report: &mut Report) -> Option<(VarKind, [Value; 3])> {
        let Name { text, span } = &choice.enumeration;
        let Some((of, _, values)) = self.enumerations.get_full(text) else {
            report.error(*span, || {
                Diagnostic::error(format!("there is no `enum` called `{text}`"))
                    .suggest(text, self.enumerations.keys().map(String::as_str))
            });
            return None;
        };
        let first = choice.first.as_ref().and_then(|first| self.place_in(of, &first.text, first.span, report));
        Some((VarKind::Choice(of), [0, (values.len() as Value - 1).max(0), first.unwrap_or(0)]))
    }

    pub(super) fn place_in(&self, of: usize, value: &str, span: Span, report: &mut Report) -> Option<Value> {
        let (name, values) = self.enumerations.get_index(of)?;
        let place = self.member(value).and_then(|member| values.get_index_of(&member));
        if place.is_none() {
            report.error(span, || {
                let known: Vec<String> = values.iter().map(|&value| format!("`{}`", self.spelling(value))).collect();
                Diagnostic::error(format!("`{value}` is not one of `{name}`"))
                    .help(format!("it has {}", words::short_list(&known, 8, "and")))
            });
        }
        place.map(|place| place as Value)
    }
}

impl<'a> Lowerer<'a> {
    pub fn choose(&mut self, var: VarId, of: usize, written: &'a ast::Expr, span: Span) -> Option<StmtKind> {
        self.check_end(written)?;
        let value = match self.typed(written)? {
            Typed::Choice(other, same) if same == of => other,
            Typed::Value(value) => self.place_of(value, of, written.span)?,
            other => {
                let name = &self.model.enumerations[of].name;
                let found = if let Typed::Choice(..) = other { "a choice from another `enum`" } else { other.noun() };
                let message = format!("one of `{name}` is needed here, but this is {found}");
                self.fail(written.span, || Diagnostic::error(message))?
            }
        };
        Some(self.by_cases(value, span, |_, _, value| Some(StmtKind::Set(var, value))))
    }

    pub fn place_of(&mut self, value: ThingId, of: usize, span: Span) -> Option<Number> {
        Some(Expr::Const(self.names.place_in(of, self.names.spelling(value), span, self.report)?).into())
    }
}
