//! What the comments for `nfg` say of the game that drives the story. The game's part is compiled as more code.

use super::{Compiler, ContainerId, Node, Role};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::ink::code::*;
use crate::front::ink::graph::Graph;
use crate::front::ink::runtime::Value;
use crate::front::ink::syntax::ast::{Directive, DirectiveKind, Expr};
use hashbrown::HashMap;

#[derive(Default)]
pub struct Hooks {
    /// A routine that sets the variables that are the game's.
    game: Option<ContainerId>,
    /// A routine that tests the goal.
    pub goal: Option<ContainerId>,
    entries: Vec<usize>,
    /// What each external function returns, if a comment says.
    results: HashMap<usize, u32>,
}

impl Hooks {
    pub fn contains(&self, container: ContainerId) -> bool {
        [self.game, self.goal].contains(&Some(container))
    }
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.start <= inner.start && inner.start < outer.end
}

impl<'a> Compiler<'a> {
    pub fn read_directives(&mut self, goal: Option<&'a Expr>) {
        for directive @ Directive { kind, span, line } in &self.story.directives {
            let flow = self.flow_on(*line);
            match kind {
                DirectiveKind::Entry => match flow.map(|flow| (flow, self.names.flows[flow].written)) {
                    Some((flow, knot)) if !knot.is_function && knot.parameters.is_empty() => {
                        self.hooks.entries.push(flow)
                    }
                    _ => self.error("`entry` belongs on the header of a knot or stitch that has no parameters", *span),
                },
                DirectiveKind::Values(_) | DirectiveKind::Range(..) => self.values(directive),
                DirectiveKind::Allow { codes, is_everywhere } => {
                    let covers = flow.map_or(*line, |flow| self.names.flows[flow].written.extent);
                    let covers = Some(covers).filter(|_| !is_everywhere);
                    let waivers =
                        codes.iter().map(|code| Waiver { code: code.text.clone(), written_at: code.span, covers });
                    self.code.waivers.extend(waivers);
                }
                DirectiveKind::Good => {}
            }
        }
        if let Some(goal) = goal {
            let routine = self.routine();
            self.hooks.goal = Some(routine);
            self.within(routine, |compiler| {
                compiler.op(Op::Join, goal.span);
                compiler.expression(goal);
                compiler.op(Op::Apply(Builtin::Not), goal.span);
                compiler.op(Op::Assert, goal.span);
            });
        }
    }

    fn flow_on(&self, line: Span) -> Option<usize> {
        (1..self.names.flows.len()).find(|&flow| holds(line, self.names.flows[flow].written.name.span))
    }

    fn routine(&mut self) -> ContainerId {
        let routine = self.container(Role::Label);
        self.detach(routine, 0, Span::default());
        routine
    }

    fn values(&mut self, &Directive { ref kind, span, line }: &Directive) {
        let supply = match kind {
            DirectiveKind::Range(least, most) => match (self.fixed_value(least), self.fixed_value(most)) {
                (Value::Int(least), Value::Int(most)) if least <= most => Supply::Range(least, most),
                _ => return self.error("a range goes from a whole number up to another", span),
            },
            DirectiveKind::Values(values) => {
                Supply::OneOf(values.iter().map(|value| self.fixed_value(value)).collect())
            }
            _ => return,
        };
        let supply = self.supply(supply);
        if let Some(external) = self.code.externals.iter().position(|external| holds(line, external.span)) {
            self.code.externals[external].is_declared = true;
            self.hooks.results.insert(external, supply);
        } else if let Some(global) = self.code.globals.iter().position(|global| holds(line, global.span)) {
            let routine = self.hooks.game.unwrap_or_else(|| self.routine());
            self.hooks.game = Some(routine);
            self.within(routine, |compiler| {
                compiler.op(Op::Supply(supply), span);
                compiler.op(Op::SetGlobal(GlobalId(global as u32)), span);
            });
        } else {
            self.error("`values` belongs on the line of a `VAR`, a `LIST` or an `EXTERNAL`", span);
        }
    }

    fn supply(&mut self, supply: Supply) -> u32 {
        self.code.supplies.push(supply);
        self.code.supplies.len() as u32 - 1
    }

    /// What comes before the top of the story.
    pub fn opening(&mut self) {
        if !self.hooks.entries.is_empty() {
            let (top, entries) = (self.container(Role::Label), self.container(Role::Label));
            self.code.entries = Some(entries);
            self.entry("the game begins at the top", Node::Op(Op::Jump(top), Span::default()), Span::default());
            self.add(Node::Child(entries));
            for flow in self.hooks.entries.clone() {
                let (container, span) = (self.names.flows[flow].container, self.names.flows[flow].written.name.span);
                let label = format!("the game goes to {}", self.at(container).name);
                self.entry(&label, Node::Enter(Way::Divert, container, span), span);
            }
            self.op(Op::RunOut, Span::default());
            self.add(Node::Child(top));
        } else {
            self.let_the_game_act(Span::default());
        }
    }

    fn entry(&mut self, label: &str, divert: Node, span: Span) {
        let body = self.container(Role::Label);
        let choice = Choice {
            span,
            title: label.into(),
            body,
            once: None,
            is_fallback: false,
            is_an_entry: true,
            conditions: Vec::new(),
        };
        self.code.choices.push(choice);
        self.op(Op::BeginLabel, span);
        self.text(&format!("({label})"), span);
        self.op(Op::EndLabel, span);
        self.op(Op::Offer(ChoiceId(self.code.choices.len() as u32 - 1)), span);
        self.detach(body, 0, span);
        self.within(body, |compiler| {
            compiler.let_the_game_act(span);
            compiler.add(divert);
        });
    }

    pub fn let_the_game_act(&mut self, span: Span) {
        self.run_hook(self.hooks.game, span);
    }

    /// `-> DONE` or `-> END`.
    pub fn stop(&mut self, op: Op, span: Span) {
        self.run_hook(self.hooks.goal, span);
        self.op(op, span);
    }

    fn run_hook(&mut self, routine: Option<ContainerId>, span: Span) {
        if routine.is_some() {
            self.op(Op::Go(Way::Call, routine), span);
            self.op(Op::Pop, span);
        }
    }

    pub fn external(&mut self, number: usize, arguments: &'a [Expr], span: Span, is_used: bool) {
        self.code.externals[number].is_used |= is_used;
        arguments.iter().for_each(|argument| self.expression(argument));
        match (self.hooks.results.get(&number).copied(), self.code.externals[number].fallback) {
            (None, Some(flow)) => self.add(Node::Enter(Way::Call, self.names.flows[flow].container, span)),
            (declared, _) => {
                arguments.iter().for_each(|_| self.op(Op::Pop, span));
                let supply = declared
                    .unwrap_or_else(|| self.supply(if is_used { Supply::Undeclared } else { Supply::Range(0, 0) }));
                self.op(Op::Supply(supply), span);
            }
        }
        if !self.hooks.contains(self.current) {
            self.let_the_game_act(span);
        }
    }

    pub fn assertion(&mut self, condition: &'a Expr) {
        self.add(Node::Test);
        self.expression(condition);
        self.add(Node::Decision);
        self.op(Op::Assert, condition.span);
    }

    /// What needs the linked code.
    pub fn finish_directives(&mut self) {
        for &Directive { span, line, .. } in
            self.story.directives.iter().filter(|own| matches!(own.kind, DirectiveKind::Good))
        {
            let covers = self.flow_on(line).map_or(line, |flow| self.names.flows[flow].written.extent);
            let code = &mut self.code;
            let is_good = |&pc: &Pc| matches!(code.op(pc), Op::End | Op::Done) && holds(covers, code.span(pc));
            let endings = Vec::from_iter((0..code.ops.len() as Pc).filter(is_good));
            code.good_endings.extend(&endings);
            if endings.is_empty() {
                self.error("`good` belongs on a line with `-> END`, or on the header of a knot that has one", span);
            }
        }
        let code = &self.code;
        let assertions = Vec::from_iter(code.conditions.iter().filter(|test| code.op(test.decided_at) == Op::Assert));
        if assertions.is_empty() {
            return;
        }
        let effects = Graph::of(code).effects();
        for test in assertions.into_iter().filter(|test| test.code.clone().any(|pc| effects[pc as usize])) {
            let error = Diagnostic::error("an assertion cannot print, draw luck or change anything");
            self.errors
                .push(error.at(code.span(test.decided_at)).help("ink itself would not run it, since it is a comment"));
        }
    }
}
