//! Diverts, tunnels, threads and calls, with their arguments.

use super::names::Target;
use super::{Compiler, Node, Role};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::ink::code::{Op, PartKind, PlaceId, Way};
use crate::front::ink::runtime::Value;
use crate::front::ink::syntax::ast::{Divert, Expr, ExprKind, Name, Path};

impl<'a> Compiler<'a> {
    pub fn divert(&mut self, way: Way, Divert { target, arguments }: &'a Divert, span: Span) {
        self.refuse_in_a_function("a divert", span);
        match target.only() {
            Some("END") => {
                self.part(PartKind::Ending, span);
                self.stop(Op::End, span);
            }
            Some("DONE") => self.stop(Op::Done, span),
            _ if self.through_a_variable(target, arguments) => self.op(Op::Go(way, None), span),
            _ => match self.names.target(target, self.flow) {
                Some(found) => self.enter(way, found, target, arguments, span),
                None => self.unknown(target, "a knot, stitch or label", false),
            },
        }
    }

    pub fn onwards(&mut self, divert: Option<&'a Divert>, span: Span) {
        match divert {
            Some(divert) if matches!(divert.target.only(), Some("END" | "DONE")) => {
                let ending = self.container(Role::Label);
                self.detach(ending, self.current, span);
                self.within(ending, |compiler| compiler.divert(Way::Divert, divert, span));
                let place = PlaceId(self.counter(ending).0);
                self.push(Value::Target(place), span);
            }
            Some(Divert { target, arguments }) if !self.through_a_variable(target, arguments) => {
                let Some(found) = self.names.target(target, self.flow) else {
                    return self.unknown(target, "a knot, stitch or label", false);
                };
                self.arguments(found, target, arguments, span);
                let place = PlaceId(self.counter(self.names.container(found)).0);
                self.push(Value::Target(place), span);
            }
            _ => {}
        }
        self.op(Op::Onwards { has_a_target: divert.is_some() }, span);
    }

    /// If the target is a variable or a constant, pushes the arguments and then its value.
    fn through_a_variable(&mut self, target: &'a Path, arguments: &'a [Expr]) -> bool {
        let Some(name) = target.only() else { return false };
        let constant = self.names.constants.get(name).filter(|value| matches!(value, Value::Target(_))).cloned();
        if constant.is_none() && !self.names.globals.contains_key(name) && !self.names.is_a_temp(name, self.flow) {
            return false;
        }
        arguments.iter().for_each(|argument| self.expression(argument));
        match constant {
            Some(value) => self.push(value, target.span),
            None => _ = self.variable(name, target.span, Op::Global, Op::Temp),
        }
        true
    }

    pub fn enter(&mut self, way: Way, target: Target, path: &Path, arguments: &'a [Expr], span: Span) {
        let is_function = matches!(target, Target::Flow(flow) if self.names.flows[flow].written.is_function);
        let name = path.text();
        if is_function != (way == Way::Call) {
            let (message, help) = match is_function {
                true => ("is a function, so nothing can divert to it", format!("call it: `~ {name}()`")),
                false => ("is not a function", format!("divert to it, or declare it as `=== function {name} ===`")),
            };
            self.errors.push(Diagnostic::error(format!("`{name}` {message}")).at(path.span).help(help));
        }
        self.arguments(target, path, arguments, span);
        self.add(Node::Enter(way, self.names.container(target), span));
    }

    fn arguments(&mut self, target: Target, path: &Path, arguments: &'a [Expr], span: Span) {
        let parameters = match target {
            Target::Flow(flow) => &self.names.flows[flow].written.parameters[..],
            Target::Point(_) => &[],
        };
        self.check_count(&Name { text: path.text(), span }, parameters.len(), arguments.len(), span);
        for (argument, parameter) in arguments.iter().zip(parameters) {
            let name = if let ExprKind::Named(path) = &argument.kind { path.only() } else { None };
            if !parameter.is_reference {
                self.expression(argument);
            } else if !name.is_some_and(|name| self.variable(name, argument.span, Op::ReferToGlobal, Op::ReferToTemp)) {
                self.error(format!("`ref {}` needs the name of a variable", parameter.name.text), argument.span);
            }
        }
    }

    pub fn refuse_in_a_function(&mut self, what: &str, span: Span) {
        if self.names.flows[self.flow].written.is_function {
            let error = Diagnostic::error(format!("a function cannot hold {what}")).at(span);
            self.errors.push(error.help("make it a knot, and enter that as a tunnel: `-> name ->`"));
        }
    }
}
