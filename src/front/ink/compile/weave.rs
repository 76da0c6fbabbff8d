//! Choices and gathers: how their depths nest them, and where each loose end goes.

use super::{Compiler, ContainerId, Node, Role};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::front::ink::code::*;
use crate::front::ink::syntax::ast::{self, Item, ItemKind, Name};

/// A choice or a gather whose content has nowhere to go yet.
#[derive(Clone, Copy)]
struct LooseEnd<'a> {
    container: ContainerId,
    /// It and what follows it.
    items: &'a [Item],
}

struct Weave<'a> {
    root: ContainerId,
    /// Where the next choice is offered.
    section: ContainerId,
    has_a_choice: bool,
    last_point: Option<LooseEnd<'a>>,
    loose_ends: Vec<LooseEnd<'a>>,
}

impl LooseEnd<'_> {
    fn is_a_gather(&self) -> bool {
        matches!(self.items[0].kind, ItemKind::Gather { .. })
    }
}

impl<'a> Compiler<'a> {
    pub fn root_weave(&mut self, items: &'a [Item]) {
        let mut weave = self.weave(items, 1, 0);
        if self.flow == 0 {
            // The top of a story is done when it gets to its end.
            let (done, span) = (self.container(Role::Point), items.last().map(|last| last.span).unwrap_or_default());
            self.gather(&mut weave, done, 1, span);
            self.within(done, |compiler| compiler.stop(Op::Done, span));
        }
    }

    pub fn weave_in_braces(&mut self, items: &'a [Item]) {
        for loose in self.weave(items, first_depth(items), 0).loose_ends {
            let end = loose.items[1..].iter().position(|item| item.depth().is_some());
            let mut diverts = false;
            ast::walk(&loose.items[..end.map_or(loose.items.len(), |end| end + 1)], &mut |item| {
                diverts |= matches!(item.kind, ItemKind::Divert(_) | ItemKind::Onwards(_) | ItemKind::Todo)
            });
            if !diverts {
                let error = Diagnostic::error("a choice inside braces must divert somewhere").at(loose.items[0].span);
                self.errors
                    .push(error.help("no gather collects it; or give the choice its own condition: `* {x} text`"));
            }
        }
    }

    fn weave(&mut self, items: &'a [Item], depth: usize, nesting: u32) -> Weave<'a> {
        let (outer, root) = (self.current, self.container(Role::Weave));
        self.add(Node::Child(root));
        self.current = root;
        let mut weave = Weave { root, section: root, has_a_choice: false, last_point: None, loose_ends: Vec::new() };
        let mut rest = items;
        while let Some(item) = rest.first() {
            let mut length = 1;
            match &item.kind {
                _ if nesting > limits::NESTING => self.error("choices are nested too deeply here", item.span),
                _ if item.depth().is_some_and(|own| own > depth) => {
                    length = rest.iter().take_while(|item| item.depth().is_none_or(|own| own > depth)).count();
                    self.nested_weave(&mut weave, &rest[..length], first_depth(rest), nesting);
                }
                ItemKind::Included(inner) => self.nested_weave(&mut weave, inner, 1, nesting),
                ItemKind::Gather { depth, label } => {
                    let container = self.point(label.as_ref());
                    self.gather(&mut weave, container, *depth, item.span);
                    self.current = container;
                    self.op(Op::Landing, item.span);
                    weave.add_point(LooseEnd { container, items: rest });
                }
                ItemKind::Choice(choice) => {
                    if let Some(gather) = weave.last_point.filter(LooseEnd::is_a_gather) {
                        weave.tie_up(gather);
                    }
                    self.current = weave.section;
                    self.current = self.choice(choice, item.span);
                    weave.has_a_choice = true;
                    weave.add_point(LooseEnd { container: self.current, items: rest });
                }
                _ => self.content(item),
            }
            rest = &rest[length..];
        }
        self.current = outer;
        weave
    }

    fn nested_weave(&mut self, outer: &mut Weave<'a>, items: &'a [Item], depth: usize, nesting: u32) {
        let inner = self.weave(items, depth, nesting + 1);
        outer.loose_ends.extend(inner.loose_ends.into_iter().rev());
        outer.last_point.into_iter().for_each(|point| outer.tie_up(point));
        self.current = outer.section;
    }

    fn point(&mut self, label: Option<&Name>) -> ContainerId {
        match label {
            Some(label) => self.names.flows[self.flow].labels[&*label.text].0,
            None => self.container(Role::Point),
        }
    }

    fn gather(&mut self, weave: &mut Weave, container: ContainerId, depth: usize, span: Span) {
        if std::mem::take(&mut weave.has_a_choice) {
            self.detach(container, weave.root, span);
        } else {
            self.within(weave.section, |compiler| compiler.add(Node::Child(container)));
        }
        for loose in weave.loose_ends.drain(..) {
            if !loose.is_a_gather() || loose.items[0].depth() != Some(depth) {
                self.at(loose.container).nodes.push(Node::Op(Op::Jump(container), span));
            }
        }
        weave.section = container;
    }

    /// Offers it, and gives the container of what follows when it is taken.
    fn choice(&mut self, choice: &'a ast::Choice, span: Span) -> ContainerId {
        self.refuse_in_a_function("a choice", span);
        let (id, body) = (ChoiceId(self.code.choices.len() as u32), self.point(choice.label.as_ref()));
        let once = if choice.is_sticky { None } else { Some(self.counter(body)) };
        let (is_fallback, conditions) = (choice.is_fallback, choice.conditions.iter().map(|test| test.span).collect());
        self.code.choices.push(Choice {
            span,
            title: title(choice),
            body,
            once,
            is_fallback,
            is_an_entry: false,
            conditions,
        });
        self.op(Op::Join, span);
        if !is_fallback {
            self.op(Op::BeginLabel, span);
            self.inline(&choice.before);
            self.inline(&choice.within);
            self.op(Op::EndLabel, span);
        }
        self.test(&choice.conditions);
        self.add(Node::Decision);
        self.op(Op::Offer(id), span);

        self.detach(body, self.current, span);
        self.within(body, |compiler| {
            compiler.part(PartKind::Choice(id), span);
            compiler.op(Op::Mark, span);
            if !is_fallback {
                compiler.let_the_game_act(span);
            }
            compiler.inline(&choice.before);
            compiler.inline(&choice.after);
        });
        body
    }
}

impl<'a> Weave<'a> {
    fn add_point(&mut self, point: LooseEnd<'a>) {
        self.loose_ends.push(point);
        self.last_point = Some(point);
    }

    /// A point that is followed by choices of its own is not loose.
    fn tie_up(&mut self, point: LooseEnd) {
        self.loose_ends.retain(|loose| loose.container != point.container);
    }
}

fn title(choice: &ast::Choice) -> String {
    let mut title = String::new();
    for part in [&choice.before, &choice.within] {
        for item in part.iter().take_while(|item| !matches!(item.kind, ItemKind::BeginTag)) {
            title += match &item.kind {
                ItemKind::Text(text) => text,
                ItemKind::Glue => "",
                _ => "…",
            };
        }
    }
    title
}

fn first_depth(items: &[Item]) -> usize {
    items.iter().find_map(Item::depth).unwrap_or(1)
}
