//! Expressions and assignments.

use super::names::Target;
use super::{Compiler, Node};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::base::words::counted;
use crate::front::ink::code::*;
use crate::front::ink::runtime::{List, Origins, Value};
use crate::front::ink::syntax::ast::{Expr, ExprKind, Name, Path};

impl<'a> Compiler<'a> {
    pub fn expression(&mut self, expr: &'a Expr) {
        if let Some(value) = self.literal(expr) {
            return self.push(value, expr.span);
        }
        match &expr.kind {
            ExprKind::String(items) => {
                self.op(Op::BeginString, expr.span);
                self.inline(items);
                self.op(Op::EndString, expr.span);
            }
            ExprKind::List(paths) if paths.len() == 1 => self.named(&paths[0]),
            ExprKind::Named(path) => self.named(path),
            ExprKind::Call(name, arguments) => self.call(name, arguments, expr.span, true),
            ExprKind::Unary(operator, operand) => {
                self.expression(operand);
                self.op(Op::Apply(*operator), expr.span);
            }
            ExprKind::Chain(first, rest) => {
                if let (ExprKind::Unary(Builtin::Not, _), Some((Builtin::Has, _))) = (&first.kind, rest.first()) {
                    let error = Diagnostic::error("`not` applies only to what comes before the `?`").at(first.span);
                    self.errors.push(error.help("write `not (list ? item)`, or `list !? item`"));
                }
                self.expression(first);
                for (operator, operand) in rest {
                    self.expression(operand);
                    self.op(Op::Apply(*operator), first.span.to(operand.span));
                }
            }
            _ => _ = self.fixed_value(expr),
        }
    }

    /// An expression whose value is only printed or thrown away.
    pub fn unused_expression(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Call(name, arguments) => self.call(name, arguments, expr.span, false),
            _ => self.expression(expr),
        }
    }

    /// Expressions that must all hold, for the instruction that is added next to act on.
    pub fn test(&mut self, conditions: &'a [Expr]) {
        self.add(Node::Test);
        for (index, condition) in conditions.iter().enumerate() {
            self.expression(condition);
            if index > 0 {
                self.op(Op::Apply(Builtin::And), conditions[0].span.to(condition.span));
            }
        }
    }

    fn named(&mut self, path: &'a Path) {
        let is_global = path.only().is_some_and(|name| self.names.globals.contains_key(name));
        if let Some(target) = self.names.target(path, self.flow).filter(|_| !is_global) {
            let counter = self.counter(self.names.container(target));
            self.op(Op::Count(counter), path.span);
        } else if let Some(value) = path.only().and_then(|name| self.names.constants.get(name)) {
            self.push(value.clone(), path.span);
        } else if !path.only().is_some_and(|name| self.variable(name, path.span, Op::Global, Op::Temp)) {
            self.unknown(path, "a variable, a list's item, a knot or a label", true);
        }
    }

    /// Adds one instruction or the other, if there is such a variable.
    pub fn variable(&mut self, name: &'a str, span: Span, global: fn(GlobalId) -> Op, temp: fn(TempId) -> Op) -> bool {
        let op = match self.names.globals.get(name) {
            Some(&id) => global(id),
            None if self.names.is_a_temp(name, self.flow) => temp(self.temp(name)),
            None => return false,
        };
        self.op(op, span);
        true
    }

    pub fn assignment(&mut self, name: &'a Name, operator: Option<Builtin>, value: &'a Expr, span: Span) {
        if operator.is_some() {
            self.variable(&name.text, name.span, Op::Global, Op::Temp);
        }
        self.expression(value);
        operator.into_iter().for_each(|operator| self.op(Op::Apply(operator), span));
        if self.names.constants.contains_key(&*name.text) && !self.names.globals.contains_key(&*name.text) {
            let error = Diagnostic::error(format!("`{}` is a constant, so it cannot be changed", name.text));
            self.errors.push(error.at(name.span).help("declare it with `VAR`"));
        } else if !self.variable(&name.text, span, Op::SetGlobal, Op::SetTemp) {
            let error = Diagnostic::error(format!("`{}` is not the name of a variable", name.text)).at(name.span);
            let error = error.suggest(&name.text, self.names.variables_seen_from(self.flow));
            self.errors.push(error.help(format!("`VAR {} = 0` declares one", name.text)));
        }
    }

    fn call(&mut self, name: &'a Name, arguments: &'a [Expr], span: Span, is_used: bool) {
        let path = Path { names: vec![name.text.clone()], span: name.span };
        if self.built_in(name, arguments, span) {
        } else if let Some(&external) = self.names.externals.get(&*name.text) {
            self.check_count(name, self.story.externals[external].parameters, arguments.len(), span);
            self.external(external, arguments, span, is_used);
        } else if self.names.globals.contains_key(&*name.text) || self.names.is_a_temp(&name.text, self.flow) {
            arguments.iter().for_each(|argument| self.expression(argument));
            self.variable(&name.text, name.span, Op::Global, Op::Temp);
            self.op(Op::Go(Way::Call, None), span);
        } else if let Some(target) =
            self.names.knot(&name.text).map(Target::Flow).or(self.names.target(&path, self.flow))
        {
            self.enter(Way::Call, target, &path, arguments, span);
        } else {
            let functions = self.names.flows.iter().filter(|flow| flow.written.is_function);
            let known = functions.map(|flow| &*flow.written.name.text).chain(Builtin::ALL.map(|builtin| builtin.1));
            let error = Diagnostic::error(format!("`{}` is not the name of a function", name.text)).at(name.span);
            self.errors.push(error.suggest(&name.text, known.chain(["TURNS_SINCE", "READ_COUNT", "CHOICE_COUNT"])));
        }
    }

    /// Whether it is one.
    fn built_in(&mut self, name: &'a Name, arguments: &'a [Expr], span: Span) -> bool {
        let (op, count) = match (&*name.text, self.names.lists.get(&*name.text)) {
            ("CHOICE_COUNT", _) => (Op::ChoiceCount, 0),
            ("TURNS", _) => (Op::Turns, 0),
            ("TURNS_SINCE", _) => (Op::TurnsSinceTarget, 1),
            ("READ_COUNT", _) => (Op::CountOfTarget, 1),
            (_, Some(&list)) if arguments.is_empty() => {
                self.push(List::empty(Origins::from_slice(&[list])).into(), span);
                return true;
            }
            (_, Some(&list)) => (Op::Apply(Builtin::ListItem(list)), 1),
            (name, None) => match Builtin::ALL.iter().find(|builtin| builtin.1 == name) {
                Some(&(builtin, _, count)) => (Op::Apply(builtin), count),
                None => return false,
            },
        };
        self.check_count(name, count, arguments.len(), span);
        match (op, arguments.first().and_then(|argument| self.literal(argument))) {
            (Op::TurnsSinceTarget, Some(Value::Target(place))) => self.op(Op::TurnsSince(CounterId(place.0)), span),
            (Op::CountOfTarget, Some(Value::Target(place))) => self.op(Op::Count(CounterId(place.0)), span),
            _ => {
                arguments.iter().for_each(|argument| self.expression(argument));
                self.op(op, span);
            }
        }
        true
    }

    pub fn check_count(&mut self, name: &Name, wanted: usize, given: usize, span: Span) {
        if wanted != given {
            self.error(format!("`{}` takes {}, but is given {given}", name.text, counted(wanted, "argument")), span);
        }
    }
}
