//! `is` and `becomes`.

use super::body::{Argument, Lowerer};
use super::expr::{Field, Typed};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, ExprKind, Name};
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn is(&mut self, subject: &'a ast::Expr, state: &Name) -> Option<Cond> {
        match &subject.kind {
            ExprKind::Name(graph)
                if !matches!(self.bindings.get(graph.text.as_str()), Some(Some(Argument::Other(_)))) =>
            {
                let (graph, node) = self.node(graph, state)?;
                return Some(self.model.graphs[graph].is_active(node));
            }
            ExprKind::Field(field) if matches!(field.owner.kind, ExprKind::Name(_)) => {
                if let Field::Timeline(count) = self.field(field)? {
                    return self.timeline_is(count, state);
                }
            }
            _ => {}
        }
        match self.typed(subject)? {
            Typed::Choice(choice, of) => {
                Some(choice.among(&Values::one(self.names.place_in(of, &state.text, state.span, self.report)?)))
            }
            _ => self.fail(subject.span, || {
                Diagnostic::error("only a graph, a timeline or a choice can stand before `is`")
                    .help("to compare other things, write `==`")
            }),
        }
    }

    fn node(&mut self, graph: &Name, node: &Name) -> Option<(usize, NodeId)> {
        let (names, owner) = (self.names, self.owner(graph)?);
        let Some((number, _, nodes)) = names.graphs.get_full(owner) else {
            return self.fail(graph.span, || {
                let error = Diagnostic::error(format!("`{owner}` has no graph"));
                match names.fields.get(owner).is_some_and(|fields| fields.contains_key(&node.text)) {
                    true => error.help(format!("its member is written `{owner}.{}`", node.text)),
                    false => error.help(format!("declare one with `graph {owner} {{ node {} {{ … }} }}`", node.text)),
                }
            });
        };
        nodes.get_index_of(&node.text).map(|node| (number, node)).or_else(|| {
            self.fail(node.span, || {
                Diagnostic::error(format!("`{owner}` has no node called `{}`", node.text))
                    .suggest(&node.text, nodes.iter().map(String::as_str))
            })
        })
    }

    pub fn becomes(&mut self, graph: &Name, node: &Name, span: Span) -> Option<StmtKind> {
        let (number, target) = self.node(graph, node).filter(|_| !self.is_checking)?;
        let (model, graph) = (self.model, &self.model.graphs[number]);
        self.report.grow(graph.nodes.len() / 64, span).then_some(())?;
        let mut change = Vec::new();
        for node in graph.path_to(target) {
            let wakes = self.enter(number, node, span);
            match node == target {
                true => change.extend(wakes),
                false => self.only_if(graph.is_active(node).negated(), wakes, span, &mut change),
            }
        }
        for (node, Node { parameters, .. }) in graph.nodes.iter().enumerate() {
            if !parameters.is_empty() && !graph.inside(node).contains(target as Value) {
                let reset = |&var: &VarId| self.stmt(span, StmtKind::Set(var, Expr::Const(model.vars[var].initial)));
                let resets = parameters.iter().map(reset).collect();
                self.only_if(graph.is_active(node), resets, span, &mut change);
            }
        }
        change.push(self.stmt(span, StmtKind::Set(graph.var, Expr::Const(target as Value))));
        let (mut body, is_elsewhere) = (Vec::new(), Cond::Is(graph.var, Values::one(target as Value).complement()));
        self.result(change, span, &mut body);
        Some(StmtKind::If(vec![(is_elsewhere, body)], Vec::new()))
    }
}
