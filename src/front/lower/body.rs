//! Checks and lowers statements.

use super::descriptions::Descriptions;
use super::expr::Typed;
use super::functions::Functions;
use super::hooks::Hooks;
use super::names::Names;
use super::parts::{PartKey, Parts};
use super::report::Report;
use super::scripts::Watchers;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Hook, Name};
use crate::model::*;
use indexmap::IndexMap;
use std::collections::VecDeque;
use std::ops::Range;

/// What each parameter stands for; `None` while checking.
pub type Bindings<'a> = IndexMap<&'a str, Option<Argument>>;

#[derive(Clone)]
pub enum Argument {
    /// A thing, or a value of an enumeration.
    Member(ThingId),
    Other(Typed),
}

/// What a variable is for, if the story needs it without declaring it.
#[derive(PartialEq, Eq, Hash)]
pub enum Implicit {
    Stopped,
    /// A `once`, and what the parameters around it stand for.
    Once(Span, Vec<ThingId>),
    Armed(ScriptId),
    /// An argument that its function may change: where it is written, in which hook, and its bounds.
    Argument(Span, Option<Span>, Value, Value),
    /// How some luck has gone, and how many members are left to pick from. Each with its upper bound.
    Drawn(Value),
    Left(Value),
}

pub struct Lowerer<'a> {
    pub model: &'a Model,
    pub names: &'a Names,
    pub functions: &'a Functions<'a>,
    pub hooks: &'a Hooks<'a>,
    pub report: &'a mut Report,
    /// True in the first reading of a body, whose code is thrown away.
    pub is_checking: bool,
    pub bindings: Bindings<'a>,
    /// Where `you` is, when the code alone shows it. A move from there need not ask which `exit` to run.
    pub known_room: Option<ThingId>,
    /// The hook being lowered, with its room unless it is for them all.
    pub hook: Option<(Option<ThingId>, Hook)>,
    pub hook_at: Option<Span>,
    /// What the word `here` stands for while a room's ways are read.
    pub here_is: Option<ThingId>,
    pub descriptions: Descriptions<'a>,
    /// The values that an [`Implicit::Argument`] has while it is in use.
    pub narrowed: hashbrown::HashMap<VarId, (Value, Value)>,
    pub watchers: Watchers,
    /// Each move that an `enter` makes: from its room, to another, at a place in the source.
    pub onward_moves: Vec<(ThingId, ThingId, Span)>,
    pub parts: Parts,
    pub origins: Origins,
    /// The statements of each copy of a rule or a hook.
    pub copies: Vec<(Span, Range<StmtId>)>,
    pub first_win: Option<Span>,
    /// True while the text of a `before` rule is checked.
    pub is_in_a_rule: bool,
    /// True in a formula of the director's, which can ask about plot points.
    pub is_in_a_feature: bool,
    /// The variables to add to the model's, each with a place that needs it.
    pub implicit: IndexMap<Implicit, Span>,
    open_part: Option<PartId>,
    pub depth: u32,
    pub last_id: StmtId,
}

impl<'a> Lowerer<'a> {
    pub fn new(
        model: &'a Model,
        names: &'a Names,
        functions: &'a Functions,
        hooks: &'a Hooks,
        report: &'a mut Report,
    ) -> Self {
        Lowerer {
            model,
            names,
            functions,
            hooks,
            report,
            is_checking: false,
            bindings: Bindings::new(),
            known_room: None,
            hook: None,
            hook_at: None,
            here_is: None,
            descriptions: Descriptions::new(),
            narrowed: Default::default(),
            watchers: Watchers::default(),
            onward_moves: Vec::new(),
            parts: Parts::default(),
            origins: Origins::default(),
            copies: Vec::new(),
            first_win: None,
            is_in_a_rule: false,
            is_in_a_feature: false,
            implicit: IndexMap::new(),
            open_part: None,
            depth: 0,
            last_id: 0,
        }
    }

    /// The first reading of a body.
    pub fn check(&mut self, part: PartKey, body: &'a ast::Block, parameters: impl IntoIterator<Item = &'a Name>) {
        self.is_checking = true;
        self.bindings = parameters.into_iter().map(|parameter| (parameter.text.as_str(), None)).collect();
        self.is_in_a_rule = part.0 == PartKind::Rule;
        let block = self.block(part, body);
        self.finish(block);
        self.is_in_a_rule = false;
        self.is_checking = false;
    }

    /// Ends the second reading of a body.
    pub fn finish(&mut self, mut block: Block) -> Block {
        (self.known_room, self.bindings) = (None, Bindings::new());
        block.shrink_to_fit();
        self.without_stops(block)
    }

    /// Both readings of a body that has no parameters, and begins with `you` in `room` if that is known.
    pub fn checked_body(&mut self, part: PartKey, body: &'a ast::Block, room: Option<ThingId>) -> Block {
        self.check(part, body, []);
        self.known_room = room;
        let block = self.block(part, body);
        self.finish(block)
    }

    pub fn as_a_copy_of(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Block) -> Block {
        let first = self.last_id + 1;
        let block = lower(self);
        self.copies.push((span, first..self.last_id + 1));
        block
    }

    pub fn checked_cond(&mut self, expr: &'a ast::Expr) -> Cond {
        self.is_checking = true;
        self.cond(expr);
        self.is_checking = false;
        self.cond(expr).unwrap_or(Cond::Const(false))
    }

    pub fn implicit_var(&mut self, purpose: Implicit, span: Span) -> VarId {
        let entry = self.implicit.entry(purpose);
        let var = self.model.vars.len() + entry.index();
        entry.or_insert(span);
        var
    }

    pub fn bounds(&self, var: VarId) -> (Value, Value) {
        let declared = self.model.vars.get(var).map(|var| (var.min, var.max));
        // What is left is a plot point's, in a feature of the director's.
        declared.or(self.narrowed.get(&var).copied()).unwrap_or((0, limits::PLOT_POINTS as Value + 1))
    }

    /// The members of a set; or while checking, one that is not known.
    pub fn members(&mut self, set: &Name) -> Option<Vec<Option<ThingId>>> {
        let members = self.names.set(set, self.report).unwrap_or_default();
        let members = if self.is_checking { vec![None] } else { members.iter().copied().map(Some).collect() };
        self.report.grow(members.len(), set.span).then_some(members)
    }

    /// Does something with one more parameter, which hides any other of its name.
    pub fn with<T>(&mut self, parameter: &'a Name, member: Option<ThingId>, work: impl FnOnce(&mut Self) -> T) -> T {
        let name = parameter.text.as_str();
        let outer = self.bindings.insert(name, member.map(Argument::Member));
        let result = work(self);
        match outer {
            Some(outer) => self.bindings.insert(name, outer),
            None => self.bindings.swap_remove(name),
        };
        result
    }

    pub fn stmt(&mut self, span: Span, kind: StmtKind) -> Stmt {
        self.report.grow(1, span);
        self.last_id += 1;
        Stmt { id: self.last_id, site: self.origins.add_site(span), kind }
    }

    fn printed(&mut self, text: &'a ast::Text) -> TextId {
        let text = self.text(text);
        self.origins.add_text(text)
    }

    pub fn say(&mut self, text: &'a ast::Text, span: Span) -> Stmt {
        let kind = StmtKind::Say(self.printed(text));
        self.stmt(span, kind)
    }

    pub fn fault_unless(&mut self, cond: Cond, fault: Fault, span: Span, out: &mut Block) {
        if cond != Cond::Const(true) {
            out.push(self.stmt(span, StmtKind::Guard(cond, Failure::Fault(fault))));
        }
    }

    pub fn only_if(&mut self, cond: Cond, body: Block, span: Span, out: &mut Block) {
        match cond {
            Cond::Const(true) => out.extend(body),
            _ if body.is_empty() => {}
            _ => out.push(self.stmt(span, StmtKind::If(vec![(cond, body)], Vec::new()))),
        }
    }

    /// Adds a statement that is a result by itself.
    pub fn change(&mut self, kind: StmtKind, span: Span, out: &mut Block) {
        let change = vec![self.stmt(span, kind)];
        self.result(change, span, out);
    }

    pub fn block(&mut self, part: PartKey, block: &'a ast::Block) -> Block {
        let mut out = Vec::new();
        self.append(part, block, &mut out);
        out.shrink_to_fit();
        out
    }

    fn append(&mut self, part: PartKey, block: &'a ast::Block, out: &mut Block) {
        let id = self.parts.declare(part, self.open_part, block);
        if part.0 != PartKind::Action {
            out.push(self.stmt(part.1, StmtKind::Mark(id)));
        }
        let outer = self.open_part.replace(id);
        self.depth += 1;
        for stmt in block {
            if self.depth > limits::EXPANDED_NESTING {
                self.report.give_up(stmt.span, too_deep);
            }
            if !self.report.grow(1, stmt.span) {
                break;
            }
            self.statement(stmt, out);
        }
        self.depth -= 1;
        self.open_part = outer;
    }

    fn statement(&mut self, stmt: &'a ast::Stmt, out: &mut Block) -> Option<()> {
        let span = stmt.span;
        let kind = match &stmt.kind {
            ast::StmtKind::Say(text) => StmtKind::Say(self.printed(text)),
            ast::StmtKind::Describe { thing, otherwise } => self.describe(thing, otherwise.as_ref(), span)?,
            ast::StmtKind::Flag { field, value, strict } => {
                return self.changing(field, span, out, |lowerer, member, out| {
                    let kind = lowerer.flag(field, member?, *value, *strict, span, out)?;
                    if matches!(kind, StmtKind::Set(var, Expr::Const(WON)) if var == lowerer.model.ending) {
                        lowerer.first_win = Some(lowerer.first_win.map_or(span, |first| first.min(span)));
                    }
                    lowerer.change(kind, span, out);
                    Some(())
                });
            }
            ast::StmtKind::Assign { field, how, value } => {
                return self.changing(field, span, out, |lowerer, member, out| {
                    let kind = lowerer.assign(field, member, *how, value, span, out)?;
                    lowerer.change(kind, span, out);
                    Some(())
                });
            }
            ast::StmtKind::Move { thing, from, to } => return self.move_thing(thing, from.as_ref(), to, span, out),
            ast::StmtKind::If { arms, otherwise } => self.conditional(arms, otherwise),
            ast::StmtKind::For { set, parameter, body } => return self.for_each(set, parameter, body, out),
            ast::StmtKind::Call { name, arguments } => return self.call(name, arguments, out),
            ast::StmtKind::Require { condition, text } => {
                self.check_end(condition)?;
                let (cond, text) = (self.cond(condition), text.as_ref().map(|text| self.printed(text)));
                StmtKind::Guard(cond?, Failure::Refusal(text))
            }
            ast::StmtKind::Assert { condition, text } => {
                let (cond, text) = (self.cond(condition), text.as_ref().map(|text| self.printed(text)));
                StmtKind::Assert(cond?, text)
            }
            ast::StmtKind::Chance { percent, then, otherwise } => self.chance(percent, [then, otherwise], span, out)?,
            ast::StmtKind::Pick { set, parameter, filter: None, body, .. } => self.pick(set, parameter, body, span)?,
            ast::StmtKind::Pick { set, parameter, filter: Some(filter), body, otherwise } => {
                self.pick_where((set, parameter), filter, [body, otherwise], span, out)?
            }
            ast::StmtKind::Once { then, otherwise } => self.once(then, otherwise, span)?,
            ast::StmtKind::Becomes { graph, node } => self.becomes(graph, node, span)?,
            ast::StmtKind::Control { how, timeline } => return self.control(*how, timeline, span, out),
            ast::StmtKind::Stop => super::stops::STOP,
            ast::StmtKind::TooDeep => return None,
        };
        out.push(self.stmt(span, kind));
        Some(())
    }

    fn conditional(&mut self, written: &'a VecDeque<(ast::Expr, ast::Block)>, otherwise: &'a ast::Block) -> StmtKind {
        let (before, mut afters) = (self.known_room, Vec::new());
        let (mut arms, mut last) = (Vec::new(), otherwise);
        for (condition, body) in written {
            self.known_room = before;
            match self.cond(condition).unwrap_or(Cond::Const(false)) {
                Cond::Const(false) if !self.is_checking => {}
                Cond::Const(true) if !self.is_checking => {
                    last = body;
                    break;
                }
                cond => arms.push((cond, self.branch(body, before, &mut afters))),
            }
        }
        let last = self.branch(last, before, &mut afters);
        self.rejoin(&afters);
        StmtKind::If(arms, last)
    }

    pub fn branch(&mut self, body: &'a ast::Block, room: Option<ThingId>, afters: &mut Vec<Option<ThingId>>) -> Block {
        self.known_room = room;
        let block = body.first().map_or(Vec::new(), |first| self.block((PartKind::Branch, first.span), body));
        afters.push(self.known_room);
        block
    }

    pub fn rejoin(&mut self, afters: &[Option<ThingId>]) {
        self.known_room = afters[0].filter(|_| afters.iter().all(|after| *after == afters[0]));
    }

    fn for_each(&mut self, set: &Name, parameter: &'a Name, body: &'a ast::Block, out: &mut Block) -> Option<()> {
        // With nothing to go through, the body is no part of the story.
        self.names.set(set, self.report).is_none_or(|members| !members.is_empty()).then_some(())?;
        for member in self.members(set)? {
            let part = (PartKind::Branch, body.first()?.span);
            self.with(parameter, member, |lowerer| lowerer.append(part, body, out));
        }
        Some(())
    }

    fn move_thing(
        &mut self,
        thing: &'a ast::Expr,
        from: Option<&'a ast::Expr>,
        to: &'a ast::Expr,
        span: Span,
        out: &mut Block,
    ) -> Option<()> {
        let (moved, from, room) =
            (self.named_thing(thing, "be moved"), from.map(|from| self.room(from)), self.room(to));
        let (moved, room) = (moved?, room?);
        if moved == OFFSCREEN {
            return self.fail(thing.span, || Diagnostic::error("`offscreen` holds everything else, so it cannot move"));
        }
        if let Some(from) = from {
            let from = from?;
            if let (YOU, None, Expr::Const(from)) = (moved, self.known_room, &from) {
                self.fault_unless(Cond::Is(YOU, Values::one(*from)), Fault::NotThere(YOU), span, out);
                self.known_room = Some(*from as ThingId);
            }
            self.fault_unless(
                Cond::same_thing(self.location_of(Expr::thing(moved)), from),
                Fault::NotThere(moved),
                span,
                out,
            );
        }
        self.keep_outside_itself(moved, &room, span, out);
        match moved {
            YOU => self.move_you(room, matches!(to.kind, ast::ExprKind::Name(_)), span, out),
            _ => self.change(StmtKind::Set(moved, room), span, out),
        }
        Some(())
    }

    pub fn keep_outside_itself(&mut self, moved: ThingId, room: &Expr, span: Span, out: &mut Block) {
        if moved < self.model.rooms {
            let itself = Expr::thing(moved);
            let inside =
                Cond::any([Cond::same_thing(room.clone(), itself.clone()), Cond::within(room.clone(), itself)]);
            self.fault_unless(inside.negated(), Fault::InsideItself(moved), span, out);
        }
    }
}

pub fn too_deep() -> Diagnostic {
    Diagnostic::error(format!(
        "calls, conditions and hooks nest this more than {} levels deep",
        limits::EXPANDED_NESTING
    ))
}
