//! `chance` and `pick`, as chances whose odds are known before play.

use super::body::{Implicit, Lowerer};
use super::numbers::Number;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Name};
use crate::model::*;

impl<'a> Lowerer<'a> {
    pub fn chance(
        &mut self,
        written: &'a ast::Expr,
        branches: [&'a ast::Block; 2],
        span: Span,
        out: &mut Block,
    ) -> Option<StmtKind> {
        let (percent, before, mut afters) = (self.number(written), self.known_room, Vec::new());
        let [mut then, otherwise] = branches.map(|branch| self.branch(branch, before, &mut afters));
        self.rejoin(&afters);
        if matches!(written.kind, ast::ExprKind::Number(..=0 | 100..)) {
            return self.fail(span, || {
                Diagnostic::error("a chance is from 1% to 99%").help("what is certain needs no `chance`")
            });
        }
        let percent = percent.filter(|_| !self.is_checking)?;
        let roll = |percent: Value, then: Block, otherwise: Block| match percent {
            ..=0 => StmtKind::If(vec![(Cond::Const(false), then)], otherwise),
            100.. => StmtKind::If(vec![(Cond::Const(true), then)], otherwise),
            _ => StmtKind::Chance { odds: Odds { times: percent as u32, out_of: 100 }, then, otherwise },
        };
        if let Some(&Expr::Const(percent)) = percent.only() {
            return Some(roll(percent, then, otherwise));
        }
        let lucky = self.implicit_var(Implicit::Drawn(1), span);
        let (least, most) = self.whole_range(&percent);
        self.report.grow(percent.0.len() * 100, span).then_some(())?;
        let odds = (least.clamp(0, 100)..=most.clamp(0, 100)).map(|odds| match odds {
            0 => (percent.among(&Values::at_most(0)), Expr::Const(0)),
            100 => (percent.among(&Values::at_least(100)), Expr::Const(100)),
            _ => (percent.among(&Values::one(odds)), Expr::Const(odds)),
        });
        let draw = self.by_cases(Number::of(odds), span, |lowerer, _, odds| {
            Some(roll(odds.value(&|_| 0), vec![lowerer.set(lucky, 1, span)], Vec::new()))
        });
        out.push(self.stmt(span, draw));
        then.insert(then.len().min(1), self.set(lucky, 0, span));
        Some(StmtKind::If(vec![(Cond::Is(lucky, Values::one(1)), then)], otherwise))
    }

    fn set(&mut self, var: VarId, value: Value, span: Span) -> Stmt {
        self.stmt(span, StmtKind::Set(var, Expr::Const(value)))
    }

    /// Each member that fits is offered in turn, at one chance in as many as are left.
    pub fn pick_where(
        &mut self,
        (set, parameter): (&Name, &'a Name),
        filter: &'a ast::Expr,
        [body, otherwise]: [&'a ast::Block; 2],
        span: Span,
        out: &mut Block,
    ) -> Option<StmtKind> {
        /// More than so many are not nested, even if they are sure to fit.
        const FEW: usize = 12;
        let (before, mut afters, mut arms) = (self.known_room, Vec::new(), Vec::new());
        self.depth += FEW as u32;
        for member in self.members(set)? {
            self.with(parameter, member, |lowerer| {
                lowerer.known_room = before;
                let fits = lowerer.cond(filter).unwrap_or(Cond::Const(false));
                if lowerer.is_checking || fits != Cond::Const(false) {
                    arms.push((fits, lowerer.branch(body, before, &mut afters)));
                }
            });
        }
        self.depth -= FEW as u32;
        let is_sure = arms.iter().all(|arm| arm.0 == Cond::Const(true)) && (1..=FEW).contains(&arms.len());
        let otherwise =
            if is_sure && !self.is_checking { Vec::new() } else { self.branch(otherwise, before, &mut afters) };
        self.rejoin(&afters);
        if self.is_checking || arms.len() < 2 {
            return Some(StmtKind::If(arms, otherwise));
        } else if is_sure {
            let mut rest = arms.pop()?.1;
            for (later, (_, then)) in arms.into_iter().rev().enumerate() {
                rest = vec![self.stmt(span, StmtKind::Chance { odds: one_in(later + 2), then, otherwise: rest })];
            }
            return Some(StmtKind::If(Vec::new(), rest));
        }
        let picked = self.draw_among(&Vec::from_iter(arms.iter().map(|arm| arm.0.clone())), span, out)?;
        for (number, (fits, block)) in (1..).zip(&mut arms) {
            // That it fits is certain by now, but the passes could not tell.
            *fits = Cond::all([Cond::Is(picked, Values::one(number)), fits.clone()]);
            block.insert(block.len().min(1), self.set(picked, 0, span));
        }
        let otherwise = otherwise.into_iter().chain([self.set(picked, 0, span)]).collect();
        Some(StmtKind::If(arms, otherwise))
    }

    /// Gives a variable the number, from 1, of a condition that holds. It stays 0 if none does.
    fn draw_among(&mut self, conds: &[Cond], span: Span, out: &mut Block) -> Option<VarId> {
        let count = conds.len() as Value;
        let [picked, left] = [Implicit::Drawn(count), Implicit::Left(count)].map(|own| self.implicit_var(own, span));
        let step = |by: Value| StmtKind::Set(left, Expr::sum([(1, Expr::Var(left)), (1, Expr::Const(by))]));
        for fits in conds {
            let rise = vec![self.stmt(span, step(1))];
            self.only_if(Cond::all([fits.clone(), Cond::Is(left, Values::at_most(count - 1))]), rise, span, out);
        }
        for (number, fits) in (1..).zip(conds) {
            let mut offers = Vec::new();
            for remaining in 1..=count - number + 1 {
                let mut offer = vec![self.set(picked, number, span), self.set(left, 0, span)];
                if remaining > 1 {
                    let (odds, otherwise) = (one_in(remaining as usize), vec![self.set(left, remaining - 1, span)]);
                    offer = vec![self.stmt(span, StmtKind::Chance { odds, then: offer, otherwise })];
                }
                offers.push((Cond::Is(left, Values::one(remaining)), offer));
            }
            self.report.has_room().then_some(())?;
            let offer = vec![self.stmt(span, StmtKind::If(offers, Vec::new()))];
            self.only_if(fits.clone(), offer, span, out);
        }
        out.push(self.set(left, 0, span));
        Some(picked)
    }

    /// The set is halved until one member is left.
    pub fn pick(&mut self, set: &Name, parameter: &'a Name, body: &'a ast::Block, span: Span) -> Option<StmtKind> {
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
        Some(self.one_of(branches, span))
    }

    /// Each branch stays a block of its own, since the mark that begins one stands for all of it.
    fn one_of(&mut self, mut branches: Vec<Block>, span: Span) -> StmtKind {
        let out_of = branches.len();
        if out_of == 1 {
            return StmtKind::If(Vec::new(), branches.remove(0));
        }
        let later = branches.split_off(out_of.div_ceil(2));
        let odds = Odds { times: branches.len() as u32, out_of: out_of as u32 };
        let [then, otherwise] = [branches, later].map(|mut half| match half.len() {
            1 => half.remove(0),
            _ => {
                let kind = self.one_of(half, span);
                vec![self.stmt(span, kind)]
            }
        });
        StmtKind::Chance { odds, then, otherwise }
    }
}

fn one_in(count: usize) -> Odds {
    Odds { times: 1, out_of: count as u32 }
}
