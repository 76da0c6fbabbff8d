//! Lays the containers out as one list of instructions, and gives jumps and counters their final numbers.

use super::{Compiler, Container, ContainerId, Node, Role};
use crate::base::source::Span;
use crate::front::ink::code::*;
use indexmap::IndexMap;

struct Linker<'a> {
    containers: &'a [Container],
    code: &'a mut Code,
    /// For each container: where a divert through a variable enters it, and where any other does.
    entries: Vec<(Pc, Pc)>,
    parts: IndexMap<(PartKind, Span), Vec<Pc>>,
    test_began: Pc,
    /// The last thing written that has been laid out.
    last: Span,
    goal: Option<ContainerId>,
}

impl Compiler<'_> {
    pub fn link(&mut self) {
        let entries = vec![(0, 0); self.containers.len()];
        let (containers, code, parts) = (&self.containers[..], &mut self.code, IndexMap::new());
        let mut linker = Linker { containers, code, entries, parts, test_began: 0, last: Span::default(), goal: None };
        for (flow, layout) in self.names.flows.iter().zip(&self.layout) {
            let start = linker.next();
            for &(container, span) in layout {
                let is_a_routine = flow.written.is_function || self.hooks.contains(container);
                (linker.last, linker.goal) = (span, self.hooks.goal.filter(|_| !is_a_routine));
                linker.lay_out(container);
            }
            linker.code.flows.push(Flow {
                name: containers[flow.container as usize].name.clone(),
                header: flow.written.name.span,
                extent: flow.written.extent,
                code: start..linker.next(),
                is_function: flow.written.is_function,
                parameters: flow.written.parameters.len(),
                parent: flow.parent.filter(|&parent| parent > 0),
            });
        }
        linker.renumber();
        self.code.constants = std::mem::take(&mut self.constants).into_iter().collect();
        self.code.temps = self.temps.iter().map(|name| name.to_string()).collect();
    }
}

impl Linker<'_> {
    fn next(&self) -> Pc {
        self.code.ops.len() as Pc
    }

    fn emit(&mut self, op: Op, span: Span) {
        self.code.ops.push(op);
        self.code.spans.push(span);
        if span.start < span.end && !matches!(op, Op::Jump(_) | Op::Join | Op::Landing | Op::Newline) {
            self.last = span;
        }
    }

    /// Gathers that follow one another are nested as deep as they are many, so this keeps its own stack.
    fn lay_out(&mut self, root: ContainerId) {
        self.open(root);
        let mut open = vec![(root, self.containers[root as usize].nodes.iter())];
        while let Some((container, nodes)) = open.last_mut() {
            match nodes.next() {
                None => _ = open.pop(),
                Some(&Node::Op(op, span)) => self.emit(op, span),
                Some(&Node::Child(child)) => {
                    self.open(child);
                    open.push((child, self.containers[child as usize].nodes.iter()));
                }
                Some(&Node::Enter(way, target, span)) => {
                    let visits = self.visits(*container, target);
                    visits.into_iter().for_each(|visited| self.visit(visited, span));
                    self.emit(Op::Go(way, Some(target)), span);
                }
                Some(&Node::Part(kind, span)) => {
                    let pc = self.next();
                    self.parts.entry((kind, span)).or_default().push(pc);
                }
                Some(Node::Test) => self.test_began = self.next(),
                Some(Node::Decision) => {
                    let decided_at = self.next();
                    self.code.conditions.push(Condition { code: self.test_began..decided_at, decided_at });
                }
            }
        }
        let last = self.last;
        if let Some(goal) = self.goal {
            self.emit(Op::Go(Way::Call, Some(goal)), last);
            self.emit(Op::Pop, last);
        }
        if root == 0 {
            self.code.top_runs_out_at = self.next();
        }
        self.emit(Op::RunOut, last);
    }

    fn open(&mut self, container: ContainerId) {
        let start = self.next();
        self.visit(container, self.last);
        let is_a_flow = self.containers[container as usize].role == Role::Flow;
        self.entries[container as usize] = (start, if is_a_flow { self.next() } else { start });
    }

    fn visit(&mut self, container: ContainerId, span: Span) {
        if self.containers[container as usize].is_counted {
            self.emit(Op::Visit(CounterId(container)), span);
        }
    }

    /// What a divert visits, apart from a gather or choice that it names: each flow that it comes into from outside, and
    /// each gather that begins with its target.
    fn visits(&self, from: ContainerId, target: ContainerId) -> Vec<ContainerId> {
        let at = |container: ContainerId| &self.containers[container as usize];
        let upwards = |first| std::iter::successors(Some(first), |&container| at(container).parent);
        let is_a_start = |outer, inner| matches!(at(outer).nodes[..], [Node::Child(first), ..] | [Node::Op(Op::Landing, _), Node::Child(first), ..] if first == inner);
        let mut visits = Vec::new();
        for (inner, outer) in upwards(target).zip(upwards(target).skip(1)) {
            match at(outer).role {
                Role::Point if is_a_start(outer, inner) => visits.push(outer),
                Role::Weave if is_a_start(outer, inner) && !upwards(from).any(|own| own == outer) => {}
                _ => break,
            }
        }
        let flows = |first| upwards(first).filter(|&container| at(container).role == Role::Flow);
        let left = Vec::from_iter(flows(from));
        visits.extend(flows(target).filter(|flow| !left.contains(flow)));
        visits
    }

    fn renumber(self) {
        let Linker { containers, code, entries, parts, .. } = self;
        for (id, container) in containers.iter().enumerate() {
            let counter = container.is_counted.then_some(CounterId(code.counters.len() as u32));
            code.counters.extend(counter.map(|_| PlaceId(id as u32)));
            code.places.push(Place { name: container.name.clone(), entry: entries[id].0, counter });
        }
        let places = &code.places;
        let renumber = |counter: &mut CounterId| *counter = places[counter.index()].counter.expect("it is counted");
        for op in &mut code.ops {
            match op {
                Op::Visit(counter) | Op::Count(counter) | Op::TurnsSince(counter) => renumber(counter),
                Op::Jump(to) | Op::JumpUnless(to) | Op::Go(_, Some(to)) => *to = entries[*to as usize].1,
                _ => {}
            }
        }
        for choice in &mut code.choices {
            choice.body = entries[choice.body as usize].1;
            choice.once.iter_mut().for_each(renumber);
        }
        code.entries.iter_mut().for_each(|hub| *hub = entries[*hub as usize].1);
        code.parts = parts.into_iter().map(|((kind, span), at)| Part { kind, span, at }).collect();
        code.parts.sort_by_key(|part| part.span.start);
    }
}
