//! Named endings. Each is a state that is set together with the win or the loss.

use super::body::Lowerer;
use super::claims::expect;
use super::expr::Field;
use super::names::{Names, built_in};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{Decl, Name};
use crate::model::*;

pub fn declare(decls: &[Decl], names: &mut Names, model: &mut Model, report: &mut Report) {
    for decl in decls {
        let Decl::Ending { name: Name { text, span }, verdict } = decl else { continue };
        let name = format!("game.{text}");
        expect(verdict, &["wins", "loses"], report);
        if ["win", "lose"].contains(&text.as_str()) {
            report.error(*span, || built_in(&name));
        } else if let (first, false) = names.endings.insert_full(text.clone()) {
            report.twice(&format!("the ending `{text}`"), *span, model.vars[model.endings[first].var].span);
        } else {
            let verdict = if verdict.text == "wins" { WON } else { LOST };
            model.endings.push(Ending { name: text.clone(), verdict, var: model.vars.len() });
            model.vars.push(Var { name, kind: VarKind::State, min: 0, max: 1, initial: 0, span: *span });
        }
    }
}

impl Lowerer<'_> {
    /// The word after `game.`.
    pub fn ending_called(&mut self, name: &Name) -> Option<Field> {
        let named = &self.names.endings;
        match (name.text.as_str(), named.get_index_of(&name.text)) {
            ("win", _) => Some(Field::Ending(WON)),
            ("lose", _) => Some(Field::Ending(LOST)),
            (_, Some(ending)) => Some(Field::NamedEnding(ending)),
            (other, None) => self.fail(name.span, || {
                Diagnostic::error("`game` has only `win`, `lose` and the endings that the story declares")
                    .suggest(other, named.iter().map(String::as_str).chain(["win", "lose"]))
                    .help(format!("`ending {other} wins;` or `ending {other} loses;` declares one"))
            }),
        }
    }

    pub fn end_with(&mut self, ending: usize, strict: bool, span: Span, out: &mut Block) -> StmtKind {
        let Ending { verdict, var, .. } = self.model.endings[ending];
        let again = (!strict).then(|| Cond::Is(var, Values::one(1)));
        self.fault_unless(Cond::any([self.model.playing()].into_iter().chain(again)), Fault::SecondEnding, span, out);
        out.push(self.stmt(span, StmtKind::Set(var, Expr::Const(1))));
        StmtKind::Set(self.model.ending, Expr::Const(verdict))
    }
}
