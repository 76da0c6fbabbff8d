//! Text, conditionals, sequences and lines of logic.

use super::{Compiler, ContainerId, Node, Role};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::ink::code::*;
use crate::front::ink::runtime::Value;
use crate::front::ink::syntax::ast::{Branch, Expr, Item, ItemKind};

impl<'a> Compiler<'a> {
    /// Items that are all on one line.
    pub fn inline(&mut self, items: &'a [Item]) {
        let was_inline = std::mem::replace(&mut self.is_inline, true);
        items.iter().for_each(|item| self.content(item));
        self.is_inline = was_inline;
    }

    pub fn content(&mut self, &Item { ref kind, span }: &'a Item) {
        match kind {
            ItemKind::Text(text) => {
                if !text.trim().is_empty() {
                    self.part(PartKind::Text, span);
                }
                self.text(text, span);
            }
            ItemKind::Newline => self.op(Op::Newline, span),
            ItemKind::Glue => self.op(Op::Glue, span),
            ItemKind::BeginTag => self.op(Op::BeginTag, span),
            ItemKind::EndTag => self.op(Op::EndTag, span),
            ItemKind::Print(value) => {
                self.unused_expression(value);
                self.op(Op::Print, span);
            }
            ItemKind::Conditional { subject, branches, is_inline } => {
                self.conditional(subject.as_ref(), branches, *is_inline, span)
            }
            ItemKind::Sequence { order, elements, is_inline } => self.sequence(*order, elements, *is_inline, span),
            ItemKind::Divert(divert) => self.divert(Way::Divert, divert, span),
            ItemKind::Tunnel(divert) => self.divert(Way::Tunnel, divert, span),
            ItemKind::Thread(divert) => self.divert(Way::Thread, divert, span),
            ItemKind::Onwards(divert) => self.onwards(divert.as_ref(), span),
            ItemKind::Temporary(name, value) => {
                self.check_name(name);
                if let Some(global) = self.names.globals.get(&*name.text) {
                    self.twice(name, self.code.globals[global.index()].span);
                }
                self.expression(value);
                let name = self.temp(&name.text);
                self.op(Op::DeclareTemp(name), span);
            }
            ItemKind::Assign(name, operator, value) => self.assignment(name, *operator, value, span),
            ItemKind::Evaluate(call) => {
                self.unused_expression(call);
                self.op(Op::Pop, span);
            }
            ItemKind::Return(value) => {
                if !self.names.flows[self.flow].written.is_function {
                    let error = Diagnostic::error("only a function can return").at(span);
                    self.errors.push(error.help("a tunnel ends with `->->`"));
                }
                match value {
                    Some(value) => self.expression(value),
                    None => self.push(Value::Void, span),
                }
                self.op(Op::Return, span);
            }
            ItemKind::Assert(condition) => self.assertion(condition),
            ItemKind::Declaration | ItemKind::Todo => {}
            ItemKind::Choice(_) | ItemKind::Gather { .. } | ItemKind::Included(_) => {
                unreachable!("a weave takes these")
            }
        }
    }

    fn conditional(&mut self, subject: Option<&'a Expr>, branches: &'a [Branch], is_inline: bool, span: Span) {
        let end = self.container(Role::Label);
        if let Some(subject) = subject {
            self.add(Node::Test);
            self.expression(subject);
        }
        for Branch { test, items } in branches {
            let next = self.container(Role::Label);
            if let Some(test) = test {
                if subject.is_some() {
                    self.op(Op::Duplicate, test.span);
                    self.expression(test);
                    self.op(Op::Apply(Builtin::Equal), test.span);
                } else {
                    self.test(std::slice::from_ref(test));
                }
                self.add(Node::Decision);
                self.op(Op::JumpUnless(next), test.span);
                self.mark(PartKind::Branch(true), test.span);
            }
            if subject.is_some() {
                self.op(Op::Pop, span);
            }
            if !is_inline {
                self.op(Op::Newline, span);
            }
            self.branch(items, is_inline, end, span);
            self.add(Node::Child(next));
            // That the last case of several always fits is what the writer means.
            let is_last_case = branches.len() > 1 && std::ptr::eq(items, &branches[branches.len() - 1].items);
            if let Some(test) = test.as_ref().filter(|_| !is_last_case) {
                self.mark(PartKind::Branch(false), test.span);
            }
        }
        if subject.is_some() {
            self.op(Op::Pop, span);
        }
        self.join(end, span);
    }

    fn sequence(&mut self, order: Order, elements: &'a [Vec<Item>], is_inline: bool, span: Span) {
        let id = *self.sequences.entry(span).or_insert_with(|| {
            self.code.sequences.push(Sequence { order, length: elements.len() as u32 });
            SequenceId(self.code.sequences.len() as u32 - 1)
        });
        let (end, starts) =
            (self.container(Role::Label), Vec::from_iter(elements.iter().map(|_| self.container(Role::Label))));
        self.op(Op::Alternative(id), span);
        let nothing = Some(end).filter(|_| order.ending == Ending::Vanish);
        starts.iter().copied().chain(nothing).for_each(|start| self.op(Op::Jump(start), span));
        for (start, items) in starts.into_iter().zip(elements) {
            self.add(Node::Child(start));
            if let Some(first) = items.iter().find(|item| item.span.start < item.span.end) {
                self.mark(PartKind::Alternative, first.span);
            }
            self.branch(items, is_inline, end, span);
        }
        self.join(end, span);
    }

    fn branch(&mut self, items: &'a [Item], is_inline: bool, end: ContainerId, span: Span) {
        if is_inline {
            self.inline(items)
        } else {
            self.weave_in_braces(items)
        }
        self.op(Op::Jump(end), span);
    }

    fn mark(&mut self, kind: PartKind, span: Span) {
        self.part(kind, span);
        self.op(Op::Mark, span);
    }

    fn join(&mut self, end: ContainerId, span: Span) {
        self.add(Node::Child(end));
        if !self.is_inline {
            self.op(Op::Join, span);
        }
    }
}
