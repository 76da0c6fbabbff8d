//! Checks and lowers the statements that change a state, a counter or a choice.

use super::body::Lowerer;
use super::expr::Field;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Assign};
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn flag(
        &mut self,
        field: &ast::Field,
        member: Field,
        value: bool,
        strict: bool,
        span: Span,
        out: &mut Block,
    ) -> Option<StmtKind> {
        let (var, value) = match member {
            Field::State(var) => (var, Value::from(value)),
            Field::Ending(_) | Field::NamedEnding(_) if !value => {
                self.fail(span, || Diagnostic::error("an ending cannot be cleared"))?
            }
            Field::NamedEnding(ending) => return Some(self.end_with(ending, strict, span, out)),
            Field::Choice(var, of) => {
                let (name, first) = (&self.model.vars[var].name, &self.model.enumerations[of].values[0]);
                let error = Diagnostic::error(format!("`{name}` is a choice, not a state"));
                self.fail(field.span(), || error.help(format!("write `{name} = {first};`")))?
            }
            Field::Ending(ending) => {
                let other = Values::one(if ending == WON { LOST } else { WON });
                self.fault_unless(Cond::Is(self.model.ending, other.complement()), Fault::BothEndings, span, out);
                (self.model.ending, ending)
            }
            Field::Timeline(_) => self.fail(field.span(), || only_controlled(field))?,
            Field::Counter(var) => {
                let name = &self.model.vars[var].name;
                let help = format!("write `{name}++;`, `{name}--;` or `{name} = 1;`");
                self.fail(field.span(), || Diagnostic::error(format!("`{name}` is a counter, not a state")).help(help))?
            }
        };
        if strict {
            self.fault_unless(Cond::Is(var, Values::one(value).complement()), Fault::Already(var), span, out);
        }
        Some(StmtKind::Set(var, Expr::Const(value)))
    }

    pub fn assign(
        &mut self,
        field: &ast::Field,
        member: Option<Field>,
        how: Assign,
        value: &'a ast::Expr,
        span: Span,
        out: &mut Block,
    ) -> Option<StmtKind> {
        let var = match member {
            Some(Field::Counter(var)) => Some(var),
            Some(Field::Choice(var, of)) if how == Assign::Set => return self.choose(var, of, value, span),
            Some(Field::Choice(..)) => self.fail(field.span(), || {
                Diagnostic::error(format!("`{}` is a choice, not a counter", field.name.text)).help("set it with `=`")
            })?,
            Some(Field::Timeline(_)) => self.fail(field.span(), || only_controlled(field))?,
            None => None,
            Some(_) => self.fail(field.span(), || {
                Diagnostic::error(format!("`{}` is a state, not a counter", field.name.text))
                    .help("set it with `+` before it, and clear it with `-`")
            })?,
        };
        self.check_end(value)?;
        let (operand, var) = (self.number(value)?, var?);
        let value = match how {
            Assign::Set => operand,
            Assign::Add | Assign::Raise => self.total(vec![(1, Expr::Var(var).into()), (1, operand)], span)?,
            Assign::Subtract | Assign::Lower => self.total(vec![(1, Expr::Var(var).into()), (-1, operand)], span)?,
        };
        let Var { min, max, .. } = self.model.vars[var];
        if matches!(how, Assign::Raise | Assign::Lower) {
            return Some(
                self.by_cases(value, span, |lowerer, _, value| Some(lowerer.set_within_bounds(var, value, span))),
            );
        }
        self.fault_unless(value.among(&Values::between(min, max)), Fault::OutOfBounds(var), span, out);
        let is_plain = value.only().is_some();
        Some(self.by_cases(value, span, |lowerer, guard, value| {
            let (least, most) = lowerer.range(&value, guard);
            (is_plain || least <= max && min <= most).then_some(StmtKind::Set(var, value))
        }))
    }

    fn set_within_bounds(&mut self, var: VarId, value: Expr, span: Span) -> StmtKind {
        let Var { min, max, .. } = self.model.vars[var];
        let mut arms = Vec::new();
        for (beyond, bound) in [(Values::at_least(max + 1), max), (Values::at_most(min - 1), min)] {
            let set = self.stmt(span, StmtKind::Set(var, Expr::Const(bound)));
            match Cond::among(value.clone(), beyond) {
                Cond::Is(tested, values)
                    if tested == var && values.intersection(&Values::between(min, max)).is_empty() => {}
                // Where it is at the bound already, the passes do better for seeing that nothing changes.
                Cond::Is(tested, values)
                    if tested == var && values.intersection(&Values::between(min, max)) == Values::one(bound) =>
                {
                    arms.push((Cond::Is(var, values), Vec::new()))
                }
                cond => arms.push((cond, vec![set])),
            }
        }
        StmtKind::If(arms, vec![self.stmt(span, StmtKind::Set(var, value))])
    }
}

fn only_controlled(timeline: &ast::Field) -> Diagnostic {
    Diagnostic::error(format!("`{}` is a timeline", timeline.name.text)).help("`start`, `pause`, `resume` or `stop` it")
}
