//! `pick`, as chances that halve a set until one member is left.

use super::body::Lowerer;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Name};
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn pick(
        &mut self,
        set: &Name,
        parameter: &'a Name,
        body: &'a ast::Block,
        span: Span,
        out: &mut Block,
    ) -> Option<()> {
        let members = self.members(set)?;
        if members.is_empty() {
            return self.fail(set.span, || Diagnostic::error(format!("`{}` has nothing in it to pick", set.text)));
        }
        let (before, mut afters, halvings) = (self.known_room, Vec::new(), members.len().ilog2());
        self.depth += halvings;
        let mut branch = |member| self.with(parameter, member, |lowerer| lowerer.branch(body, before, &mut afters));
        let branches = members.into_iter().map(&mut branch).collect();
        self.depth -= halvings;
        self.rejoin(&afters);
        out.push(self.one_of(branches, span));
        Some(())
    }

    /// Each branch stays a block of its own, since the mark that begins one stands for all of it.
    fn one_of(&mut self, mut branches: Vec<Block>, span: Span) -> Stmt {
        let out_of = branches.len();
        if out_of == 1 {
            return self.stmt(span, StmtKind::If(Vec::new(), branches.remove(0)));
        }
        let later = branches.split_off(out_of.div_ceil(2));
        let odds = Odds { times: branches.len() as u32, out_of: out_of as u32 };
        let [then, otherwise] = [branches, later].map(|mut half| match half.len() {
            1 => half.remove(0),
            _ => vec![self.one_of(half, span)],
        });
        self.stmt(span, StmtKind::Chance { odds, then, otherwise })
    }
}
