//! What each name stands for, and from where it can be seen.

use super::{Compiler, ContainerId, Role};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::front::ink::code::GlobalId;
use crate::front::ink::runtime::{Item, Value};
use crate::front::ink::syntax::RESERVED;
use crate::front::ink::syntax::ast::{self, ItemKind, Name, Path};
use indexmap::{IndexMap, IndexSet};

#[derive(Default)]
pub struct Names<'a> {
    /// Each knot is followed by its stitches.
    pub flows: Vec<Flow<'a>>,
    pub globals: IndexMap<&'a str, GlobalId>,
    pub constants: IndexMap<&'a str, Value>,
    pub lists: IndexMap<&'a str, u32>,
    pub items: IndexMap<String, Vec<Item>>,
    pub externals: IndexMap<&'a str, usize>,
}

pub struct Flow<'a> {
    pub written: &'a ast::Flow,
    pub container: ContainerId,
    pub parent: Option<usize>,
    children: IndexMap<&'a str, usize>,
    pub labels: IndexMap<&'a str, (ContainerId, Span)>,
    temps: IndexSet<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Target {
    Flow(usize),
    Point(ContainerId),
}

impl Names<'_> {
    /// The place that a path leads to from within a flow.
    pub fn target(&self, path: &Path, from: usize) -> Option<Target> {
        let first = &*path.names[0];
        let mut scopes = std::iter::successors(Some(from), |&flow| self.flows[flow].parent);
        let base = scopes.find_map(|flow| match flow {
            0 => self.directly_in(0, first),
            _ if self.flows[flow].written.name.text == first => Some(Target::Flow(flow)),
            _ => self.anywhere_in(flow, first),
        });
        path.names[1..].iter().try_fold(base?, |outer, name| match outer {
            Target::Flow(flow) => self.anywhere_in(flow, name),
            Target::Point(_) => None,
        })
    }

    fn directly_in(&self, flow: usize, name: &str) -> Option<Target> {
        let Flow { labels, children, .. } = &self.flows[flow];
        labels.get(name).map(|label| Target::Point(label.0)).or(children.get(name).map(|&child| Target::Flow(child)))
    }

    fn anywhere_in(&self, flow: usize, name: &str) -> Option<Target> {
        let mut stitches = self.flows[flow].children.values();
        self.directly_in(flow, name).or_else(|| stitches.find_map(|&stitch| self.directly_in(stitch, name)))
    }

    pub fn container(&self, target: Target) -> ContainerId {
        match target {
            Target::Flow(flow) => self.flows[flow].container,
            Target::Point(container) => container,
        }
    }

    /// Those at the top of the story can be seen from everywhere.
    pub fn is_a_temp(&self, name: &str, from: usize) -> bool {
        self.flows[from].temps.contains(name) || self.flows[0].temps.contains(name)
    }

    pub fn knot(&self, name: &str) -> Option<usize> {
        self.flows[0].children.get(name).copied()
    }

    pub fn variables_seen_from(&self, from: usize) -> impl Iterator<Item = &str> {
        let declared = self.globals.keys().chain(self.constants.keys()).chain(&self.flows[from].temps);
        declared.copied().chain(self.items.keys().map(String::as_str))
    }
}

impl<'a> Compiler<'a> {
    pub fn declare_flows(&mut self) {
        self.declare_flow(&self.story.top, None);
    }

    fn declare_flow(&mut self, written: &'a ast::Flow, parent: Option<usize>) {
        let (number, container) = (self.names.flows.len(), self.container(Role::Flow));
        let (children, labels, temps) = Default::default();
        self.names.flows.push(Flow { written, container, parent, children, labels, temps });
        self.layout.push(vec![(container, written.name.span)]);
        if let Some(parent) = parent {
            self.check_name(&written.name);
            self.name_container(container, parent, &written.name);
            self.at(container).parent = Some(self.names.flows[parent].container);
            if let Some(first) = self.names.flows[parent].children.insert(&written.name.text, number) {
                self.twice(&written.name, self.names.flows[first].written.name.span);
            }
            if parent > 0 && (written.is_function || self.names.flows[parent].written.is_function) {
                self.error("a function cannot be a stitch, or have any", written.name.span);
            }
        }
        for parameter in &written.parameters {
            self.check_name(&parameter.name);
            self.names.flows[number].temps.insert(&parameter.name.text);
        }
        ast::walk(&written.items, &mut |item| match &item.kind {
            ItemKind::Temporary(name, _) => _ = self.names.flows[number].temps.insert(&name.text),
            ItemKind::Gather { label: Some(label), .. } => self.declare_label(label, number),
            ItemKind::Choice(choice) => choice.label.iter().for_each(|label| self.declare_label(label, number)),
            _ => {}
        });
        written.children.iter().for_each(|child| self.declare_flow(child, Some(number)));
    }

    fn declare_label(&mut self, label: &'a Name, flow: usize) {
        let container = self.container(Role::Point);
        self.name_container(container, flow, label);
        if let Some((_, first)) = self.names.flows[flow].labels.insert(&label.text, (container, label.span)) {
            self.twice(label, first);
        }
    }

    fn name_container(&mut self, container: ContainerId, within: usize, name: &Name) {
        let outer = &self.containers[self.names.flows[within].container as usize].name;
        self.at(container).name = if within == 0 { name.text.clone() } else { format!("{outer}.{}", name.text) };
    }

    pub fn check_name(&mut self, name: &Name) {
        if RESERVED.contains(&&*name.text) {
            self.error(format!("`{}` is a word of ink's own, so it cannot be a name", name.text), name.span);
        }
    }

    pub fn twice(&mut self, name: &Name, first: Span) {
        self.errors.push(Diagnostic::twice(&format!("`{}`", name.text), name.span, first));
    }

    /// `what` is such as "a knot".
    pub fn unknown(&mut self, path: &Path, what: &str, includes_variables: bool) {
        if self.errors.len() > limits::ERRORS {
            return;
        }
        let (text, last) = (path.text(), &path.names[path.names.len() - 1]);
        let error = Diagnostic::error(format!("`{text}` is not the name of {what}")).at(path.span);
        let full_names = self.containers.iter().map(|container| &*container.name).filter(|name| !name.is_empty());
        let elsewhere = full_names.clone().find(|name| name.rsplit_once('.').is_some_and(|(_, own)| own == last));
        let own_knot = self.names.flows[self.flow].parent.filter(|&parent| parent > 0).unwrap_or(self.flow);
        let nearby = [self.flow, own_knot].map(|flow| &self.names.flows[flow]);
        let nearby = nearby.into_iter().flat_map(|flow| flow.labels.keys().chain(flow.children.keys())).copied();
        let variables = self.names.variables_seen_from(self.flow).filter(|_| includes_variables);
        self.errors.push(match elsewhere {
            Some(full) => error.help(format!("did you mean `{full}`?")),
            None => error.suggest(&text, full_names.chain(nearby).chain(variables).chain(["END", "DONE"])),
        });
    }
}
