//! `once`, as a state that the story need not declare.

use super::body::{Argument, Implicit, Lowerer};
use super::names::Names;
use crate::base::source::{Source, Span};
use crate::front::syntax::ast;
use crate::model::*;

/// The state of the `once` at `span`, where the parameters around it stand for `members`.
pub fn state(span: Span, members: &[ThingId], names: &Names, source: &Source) -> Var {
    let members: String = members.iter().map(|&member| format!(", {}", names.spelling(member))).collect();
    let name = format!("once(line {}, column {}{members})", source.line_name(span), source.column(span));
    Var { name, kind: VarKind::State, min: 0, max: 1, initial: 0, span }
}

impl<'a> Lowerer<'a> {
    pub fn once(&mut self, then: &'a ast::Block, otherwise: &'a ast::Block, span: Span) -> Option<StmtKind> {
        let (before, mut afters) = (self.known_room, Vec::new());
        let [mut then, otherwise] = [then, otherwise].map(|branch| self.branch(branch, before, &mut afters));
        self.rejoin(&afters);
        let member = |bound: &Option<Argument>| if let Some(Argument::Member(own)) = bound { Some(*own) } else { None };
        let members = Vec::from_iter(self.bindings.values().filter_map(member));
        (!self.is_checking && self.report.grow(members.len(), span)).then_some(())?;
        let has_run = self.implicit_var(Implicit::Once(span, members), span);
        // After the branch's mark, but before anything that could stop it.
        then.insert(then.len().min(1), self.stmt(span, StmtKind::Set(has_run, Expr::Const(1))));
        Some(StmtKind::If(vec![(Cond::Is(has_run, Values::one(0)), then)], otherwise))
    }
}
