//! The functions of a story, and the rule that none may call itself.

use super::body::Lowerer;
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::front::syntax::ast::{Block, Decl, Function, Name, StmtKind};
use crate::model::PartKind;
use indexmap::IndexMap;
use petgraph::graphmap::DiGraphMap;

#[derive(Default)]
pub struct Functions<'a> {
    /// Each function, and whether expanding it ends.
    by_name: IndexMap<&'a str, (&'a Function, bool)>,
}

impl<'a> Functions<'a> {
    pub fn declare(decls: &'a [Decl], report: &mut Report) -> Functions<'a> {
        let mut by_name: IndexMap<&str, (&Function, bool)> = IndexMap::new();
        for decl in decls {
            let Decl::Function(function @ Function { name, .. }) = decl else { continue };
            let (first, _) = by_name.entry(&name.text).or_insert((function, false));
            if first.name.span != name.span {
                report.twice(&format!("the function `{}`", name.text), name.span, first.name.span);
            }
            report.distinct(&function.parameters);
        }
        let mut calls = DiGraphMap::new();
        for (caller, (function, _)) in by_name.values().enumerate() {
            calls.add_node(caller);
            each_call(&function.body, &mut |name| {
                if let Some(callee) = by_name.get_index_of(name.text.as_str()) {
                    calls.add_edge(caller, callee, name.span);
                }
            });
        }
        let complaint = |names| {
            Diagnostic::error(format!("a function cannot call itself, as {names} would"))
                .help("a function is copied in wherever it is called; use `for` to repeat something")
        };
        for index in report.order(&calls, |index| &by_name[index].0.name.text, complaint) {
            by_name[index].1 = true;
        }
        Functions { by_name }
    }

    pub fn check(&self, lowerer: &mut Lowerer<'a>) {
        for (function, _) in self.by_name.values() {
            lowerer.check((PartKind::Function, function.name.span), &function.body, &function.parameters);
        }
    }

    /// The function that a call expands to.
    pub fn find(&self, name: &Name, arguments: usize, report: &mut Report) -> Option<&'a Function> {
        let Some(&(function, ends)) = self.by_name.get(name.text.as_str()) else {
            report.error(name.span, || {
                Diagnostic::error(format!("there is no function called `{}`", name.text))
                    .suggest(&name.text, self.by_name.keys().copied().chain(["require", "assert", "if"]))
            });
            return None;
        };
        report.count_arguments(name, arguments, &function.name, function.parameters.len())?;
        ends.then_some(function)
    }
}

fn each_call(block: &Block, visit: &mut impl FnMut(&Name)) {
    for stmt in block {
        match &stmt.kind {
            StmtKind::Call { name, .. } => visit(name),
            StmtKind::For { body, .. } => each_call(body, visit),
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|(_, arm)| arm).chain([otherwise]).for_each(|arm| each_call(arm, visit))
            }
            StmtKind::Pick { body: then, otherwise, .. }
            | StmtKind::Chance { then, otherwise, .. }
            | StmtKind::Once { then, otherwise } => [then, otherwise].into_iter().for_each(|arm| each_call(arm, visit)),
            _ => {}
        }
    }
}
