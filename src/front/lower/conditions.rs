//! Named conditions, which are copied in wherever they are used, and `any` and `all`.

use super::body::{Lowerer, too_deep};
use super::names::Names;
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::front::syntax::ast::{Decl, Expr, Name};
use crate::model::Cond;
use petgraph::graphmap::DiGraphMap;

pub fn declare(decls: &[Decl], names: &mut Names, report: &mut Report) {
    for decl in decls {
        let Decl::Condition(condition) = decl else { continue };
        let Name { text, span } = &condition.name;
        report.distinct(&condition.parameters);
        if let Some((first, _)) = names.conditions.get(text) {
            report.twice(&format!("`{text}`"), *span, first.name.span);
        } else if names.is_taken(text) {
            report.error(*span, || super::names::taken(text));
        } else {
            names.conditions.insert(text.clone(), (condition.clone(), false));
        }
    }
    let mut uses = DiGraphMap::new();
    for (user, (condition, _)) in names.conditions.values().enumerate() {
        uses.add_node(user);
        condition.body.each_name(&mut |name| {
            if let Some(used) = names.conditions.get_index_of(&name.text) {
                uses.add_edge(user, used, name.span);
            }
        });
    }
    let complaint = |names| Diagnostic::error(format!("a condition cannot be made from itself, as {names} would be"));
    for index in report.order(&uses, |index| &names.conditions[index].0.name.text, complaint) {
        names.conditions[index].1 = true;
    }
}

/// The first reading of each, so that one which nothing uses is still checked.
pub fn check(lowerer: &mut Lowerer) {
    lowerer.is_checking = true;
    for (condition, _) in lowerer.names.conditions.values() {
        lowerer.bindings = condition.parameters.iter().map(|parameter| (parameter.text.as_str(), None)).collect();
        lowerer.cond(&condition.body);
    }
    lowerer.bindings.clear();
    lowerer.is_checking = false;
}

impl<'a> Lowerer<'a> {
    pub fn named_condition(&mut self, name: &Name, arguments: &'a [Expr]) -> Option<Cond> {
        let (members, conditions) = (self.arguments(name, arguments)?, &self.names.conditions);
        let Some((condition, ends)) = conditions.get(&name.text) else {
            return self.fail(name.span, || {
                Diagnostic::error(format!("there is no condition called `{}`", name.text))
                    .suggest(&name.text, conditions.keys().map(String::as_str).chain(["count", "location"]))
            });
        };
        self.report.count_arguments(name, arguments.len(), &condition.name, condition.parameters.len())?;
        if self.is_checking || !ends {
            return Some(Cond::Const(false));
        }
        let levels = condition.body.size() as u32;
        if self.depth + levels > limits::EXPANDED_NESTING {
            self.report.give_up(name.span, too_deep);
            return None;
        }
        let inner = condition.parameters.iter().map(|parameter| parameter.text.as_str()).zip(members).collect();
        let outer = std::mem::replace(&mut self.bindings, inner);
        self.depth += levels;
        let cond = self.cond(&condition.body);
        self.depth -= levels;
        self.bindings = outer;
        cond
    }

    pub fn over_a_set(&mut self, is_all: bool, set: &Name, parameter: &'a Name, condition: &'a Expr) -> Option<Cond> {
        let mut conds = Vec::new();
        for member in self.members(set)? {
            conds.push(self.with(parameter, member, |lowerer| lowerer.cond(condition)).unwrap_or(Cond::Const(false)));
        }
        Some(if is_all { Cond::all(conds) } else { Cond::any(conds) })
    }
}
