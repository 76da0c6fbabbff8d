//! Calls of functions. Each is copied in, with its arguments as they were when it began.

use super::body::{Argument, Implicit, Lowerer};
use super::expr::Typed;
use super::numbers::Number;
use super::stops::is_stop;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Function, Name};
use crate::model::*;
use hashbrown::HashSet;

impl<'a> Lowerer<'a> {
    pub fn arguments(&mut self, name: &Name, arguments: &'a [ast::Expr]) -> Option<Vec<Option<Argument>>> {
        self.report.grow(arguments.len(), name.span).then_some(())?;
        let argument = |written: &'a ast::Expr| match self.typed(written)? {
            Typed::Thing(Expr::Const(thing)) if matches!(written.kind, ast::ExprKind::Name(_)) => {
                Some(Argument::Member(thing as ThingId))
            }
            Typed::Thing(_) => self.fail(written.span, || {
                Diagnostic::error("`here` and `location(…)` cannot be passed to a function or a condition")
                    .help("use a thing's name or a parameter such as `$x`")
            }),
            Typed::Value(value) => Some(Argument::Member(value)),
            other => Some(Argument::Other(other)),
        };
        Some(arguments.iter().map(argument).collect())
    }

    pub fn call(&mut self, name: &Name, written: &'a [ast::Expr], out: &mut Block) -> Option<()> {
        let mut arguments = self.arguments(name, written)?;
        let function = self.functions.find(name, written.len(), self.report).filter(|_| !self.is_checking)?;
        let room = self.known_room;
        let body = self.copy_of(function, arguments.clone());
        let (mut keeping, mut clearing) = (Vec::new(), Vec::new());
        for (argument, written) in arguments.iter_mut().zip(written) {
            if let Some(Argument::Other(typed)) = argument
                && may_change(&body, typed)
            {
                let var = self.keep(typed, written.span, &mut keeping);
                clearing.push((var, written.span));
            }
        }
        if keeping.is_empty() {
            out.extend(body);
            return Some(());
        }
        self.known_room = room;
        let mut body = self.copy_of(function, arguments);
        self.clear_before_stops(&mut body, &clearing);
        out.extend(keeping.into_iter().chain(body).chain(self.cleared(&clearing)));
        Some(())
    }

    fn copy_of(&mut self, function: &'a Function, arguments: Vec<Option<Argument>>) -> Block {
        let inner = function.parameters.iter().map(|parameter| parameter.text.as_str()).zip(arguments).collect();
        let outer = std::mem::replace(&mut self.bindings, inner);
        let body = self.block((PartKind::Function, function.name.span), &function.body);
        self.bindings = outer;
        body
    }

    /// Puts an argument into a variable of its own, which then stands for it.
    fn keep(&mut self, typed: &mut Typed, span: Span, out: &mut Block) -> VarId {
        let number = typed.as_number();
        let (least, most) = self.whole_range(&number);
        let var = self.implicit_var(Implicit::Argument(span, self.hook_at, least.min(0), most.max(0)), span);
        let kind = self.by_cases(number, span, |_, _, sum| Some(StmtKind::Set(var, sum)));
        out.push(self.stmt(span, kind));
        // It is 0 only outside the call, so what it stands for keeps its own bounds.
        self.narrowed.insert(var, (least, most));
        *typed = match typed {
            Typed::Cond(_) => Typed::Cond(Cond::Is(var, Values::one(1))),
            Typed::Choice(_, of) => Typed::Choice(Number::from(Expr::Var(var)), *of),
            _ => Typed::Number(Expr::Var(var).into()),
        };
        var
    }

    fn cleared(&mut self, vars: &[(VarId, Span)]) -> Block {
        vars.iter().map(|&(var, span)| self.stmt(span, StmtKind::Set(var, Expr::Const(0)))).collect()
    }

    fn clear_before_stops(&mut self, block: &mut Block, vars: &[(VarId, Span)]) {
        for mut stmt in std::mem::take(block) {
            if is_stop(&stmt) {
                block.extend(self.cleared(vars));
            }
            stmt.blocks_mut().for_each(|inner| self.clear_before_stops(inner, vars));
            block.push(stmt);
        }
    }
}

fn may_change(body: &[Stmt], argument: &Typed) -> bool {
    let (mut read, mut reads_any_holder) = (HashSet::new(), false);
    argument.as_number().each_read(&mut |own| match own {
        Read::Var(var) => _ = read.insert(var),
        Read::AnyHolder => reads_any_holder = true,
    });
    let mut may = false;
    if !read.is_empty() || reads_any_holder {
        walk(body, &[], &mut |stmt| {
            may |= match stmt.kind {
                StmtKind::Set(var, _) => reads_any_holder || read.contains(&var),
                StmtKind::Call(_) => !is_stop(stmt),
                _ => false,
            }
        });
    }
    may
}
