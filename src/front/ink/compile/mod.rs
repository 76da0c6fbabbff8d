//! From an ink story's syntax tree to its instructions.
//!
//! `names` finds what each name stands for. The code is first built as a tree of containers, as ink's own compiler builds
//! it, since that tree decides where the flow falls through and which visits are counted. `link` then lays it flat.

mod content;
mod declarations;
mod directives;
mod diverts;
mod expressions;
mod link;
mod names;
mod weave;

use super::code::*;
use super::runtime::Value;
use super::syntax::ast;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::ink::runtime::output::Text;
use hashbrown::HashMap;
use indexmap::IndexSet;
use names::Names;

/// A container is also the label of its first instruction. Until the code is linked, jumps name containers.
type ContainerId = u32;

#[derive(Default)]
struct Container {
    nodes: Vec<Node>,
    parent: Option<ContainerId>,
    role: Role,
    name: String,
    is_counted: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    /// Only a place to jump to.
    #[default]
    Label,
    Weave,
    /// It is visited whenever the flow comes into it from outside.
    Flow,
    /// A gather or a choice, which is visited whenever the flow passes its start.
    Point,
}

enum Node {
    Op(Op, Span),
    Child(ContainerId),
    /// A divert or a call, with the visits that it makes.
    Enter(Way, ContainerId, Span),
    /// The next instruction stands for this.
    Part(PartKind, Span),
    /// The next instructions, up to the one that acts on them, work out a test.
    Test,
    Decision,
}

struct Compiler<'a> {
    story: &'a ast::Story,
    code: Code,
    names: Names<'a>,
    containers: Vec<Container>,
    /// For each flow, its own container and then those that only a jump leads to.
    layout: Vec<Vec<(ContainerId, Span)>>,
    constants: IndexSet<Value>,
    temps: IndexSet<&'a str>,
    /// By where they are written, since the text of a choice is compiled twice.
    sequences: HashMap<Span, SequenceId>,
    /// The flow and the container that code is being added to.
    flow: usize,
    current: ContainerId,
    /// Whether that is within the braces of one line.
    is_inline: bool,
    hooks: directives::Hooks,
    errors: Vec<Diagnostic>,
}

/// With a goal, the code tests that wherever the flow stops, and slips at the goal's own span if it holds.
pub fn compile(story: &ast::Story, goal: Option<&ast::Expr>) -> Result<Code, Vec<Diagnostic>> {
    let mut compiler = Compiler {
        story,
        code: Code::default(),
        names: Names::default(),
        containers: Vec::new(),
        layout: Vec::new(),
        constants: IndexSet::new(),
        temps: IndexSet::new(),
        sequences: HashMap::new(),
        flow: 0,
        current: 0,
        is_inline: false,
        hooks: directives::Hooks::default(),
        errors: Vec::new(),
    };
    compiler.declare_flows();
    compiler.declare_variables();
    compiler.read_directives(goal);
    (0..compiler.names.flows.len()).for_each(|flow| compiler.flow(flow));
    if compiler.errors.is_empty() {
        compiler.link();
        compiler.finish_directives();
    }
    if compiler.errors.is_empty() {
        return Ok(compiler.code);
    }
    let idle =
        |&span| Diagnostic::error("ink passes over an `INCLUDE` inside a knot").at(span).help("move it to the top");
    compiler.errors.extend(story.idle_includes.iter().map(idle));
    Err(compiler.errors)
}

impl<'a> Compiler<'a> {
    fn flow(&mut self, number: usize) {
        let names::Flow { written, container, .. } = self.names.flows[number];
        (self.flow, self.current) = (number, container);
        self.part(PartKind::Flow(number), written.name.span);
        self.op(Op::Landing, written.name.span);
        for parameter in written.parameters.iter().rev() {
            let name = self.temp(&parameter.name.text);
            self.op(Op::DeclareTemp(name), parameter.name.span);
        }
        let has_content = written.items.iter().any(|item| !matches!(item.kind, ast::ItemKind::Assert(_)));
        if number == 0 {
            self.opening();
        }
        self.root_weave(&written.items);
        match written.children.first() {
            Some(first) if number > 0 && !has_content && first.parameters.is_empty() => {
                let stitch = self.names.flows[number + 1].container;
                self.add(Node::Enter(Way::Divert, stitch, first.name.span));
            }
            _ => {}
        }
    }

    fn container(&mut self, role: Role) -> ContainerId {
        self.containers.push(Container { role, ..Container::default() });
        self.containers.len() as ContainerId - 1
    }

    fn at(&mut self, container: ContainerId) -> &mut Container {
        &mut self.containers[container as usize]
    }

    fn add(&mut self, node: Node) {
        let current = self.current;
        if let Node::Child(child) = node {
            self.at(child).parent = Some(current);
        }
        self.at(current).nodes.push(node);
    }

    /// Puts a container where only a jump leads to it. If the flow falls off its end, it runs out at `span`.
    fn detach(&mut self, container: ContainerId, parent: ContainerId, span: Span) {
        self.at(container).parent = Some(parent);
        self.layout[self.flow].push((container, span));
    }

    fn within(&mut self, container: ContainerId, add: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.current, container);
        add(self);
        self.current = outer;
    }

    fn op(&mut self, op: Op, span: Span) {
        self.add(Node::Op(op, span));
    }

    fn part(&mut self, kind: PartKind, span: Span) {
        self.add(Node::Part(kind, span));
    }

    fn push(&mut self, value: Value, span: Span) {
        let constant = self.constants.insert_full(value).0 as u32;
        self.op(Op::Push(constant), span);
    }

    fn text(&mut self, text: &str, span: Span) {
        self.code.texts.push(Text::new(text));
        self.op(Op::Text(self.code.texts.len() as u32 - 1), span);
    }

    fn temp(&mut self, name: &'a str) -> TempId {
        TempId(self.temps.insert_full(name).0 as u32)
    }

    /// The counter of a container, which until the code is linked has the container's own number.
    fn counter(&mut self, container: ContainerId) -> CounterId {
        self.at(container).is_counted = true;
        CounterId(container)
    }

    fn error(&mut self, message: impl Into<String>, span: Span) {
        self.errors.push(Diagnostic::error(message).at(span));
    }
}
