//! Declares the graphs. A graph, or a node, may be written in several places, which are put together here.

use super::names::{Names, built_in};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::front::syntax::ast::{self, Decl, Member, Name};
use crate::model::*;
use hashbrown::HashMap;
use indexmap::IndexMap;
use std::path::Path;

/// A member of a graph or of one of its nodes.
pub struct Placed<'a> {
    pub member: &'a Member,
    /// The number of the declaration that it is in.
    pub decl: usize,
    pub graph: usize,
    pub node: Option<NodeId>,
    /// That its node is current; or if it is `global`, active.
    pub stage: Cond,
}

/// A graph whose nodes are in the order that they were first written.
#[derive(Default)]
struct Draft<'a> {
    nodes: IndexMap<&'a str, DraftNode<'a>>,
    top: Vec<usize>,
    members: Vec<(usize, Option<usize>, &'a Member)>,
}

struct DraftNode<'a> {
    written: Vec<&'a ast::Node>,
    parent: Option<usize>,
    children: Vec<usize>,
}

/// Returns what the graphs hold, other than nodes and variables, in the order of the text.
pub fn declare<'a>(
    decls: &'a [Decl],
    source: &Source,
    names: &mut Names,
    model: &mut Model,
    report: &mut Report,
) -> Vec<Placed<'a>> {
    let mut drafts: IndexMap<&str, (Span, Draft)> = IndexMap::new();
    for (number, decl) in decls.iter().enumerate() {
        let Decl::Graph { name, members } = decl else { continue };
        drafts.entry(&name.text).or_insert_with(|| (name.span, Draft::default())).1.add(number, None, members, report);
    }
    let mut placed = Vec::new();
    for (name, (span, mut draft)) in drafts {
        if ["game", "offscreen"].contains(&name) {
            report.error(span, || built_in(name));
        } else if names.values.contains_key(name) || names.sets.contains_key(name) {
            report.error(span, || {
                Diagnostic::error(format!("`{name}` already names something else")).help("choose another name")
            });
        } else if draft.top.is_empty() {
            report.error(span, || {
                Diagnostic::error("a graph needs at least one node").help("write `node NAME { … }` in it")
            });
        } else {
            draft.put_the_start_first(name, source, report);
            placed.extend(draft.finish(name, span, source, names, model, report));
        }
    }
    placed.sort_by_key(|placed| placed.decl);
    placed
}

impl<'a> Draft<'a> {
    fn add(&mut self, decl: usize, parent: Option<usize>, members: &'a [Member], report: &mut Report) {
        let mut siblings = HashMap::new();
        for member in members {
            let Member::Node(node @ ast::Node { name: Name { text, span }, .. }) = member else {
                self.members.push((decl, parent, member));
                continue;
            };
            let entry = self.nodes.entry(text);
            let id = entry.index();
            let known = entry.or_insert(DraftNode { written: Vec::new(), parent, children: Vec::new() });
            if let Some(first) = siblings.insert(text, *span).or(known
                .written
                .first()
                .map(|first| first.name.span)
                .filter(|_| known.parent != parent))
            {
                report.twice(&format!("the node `{text}`"), *span, first);
                continue;
            }
            known.written.push(node);
            if known.written.len() == 1 {
                parent.map_or(&mut self.top, |parent| &mut self.nodes[parent].children).push(id);
            }
            self.add(decl, Some(id), &node.members, report);
        }
    }

    /// A graph begins at its first node. Which that is should not hang on the order of files, so they must say.
    fn put_the_start_first(&mut self, graph: &str, source: &Source, report: &mut Report) {
        let mut marked = (self.nodes.values().enumerate())
            .filter_map(|(id, node)| Some((id, node.written.iter().find(|node| node.is_start)?.name.span)));
        let file_of = |&node: &usize| source.name_at(self.nodes[node].written[0].name.span);
        match (marked.next(), marked.next()) {
            (Some((_, first)), Some((_, again))) => report.twice(&format!("the start of `{graph}`"), again, first),
            (Some((id, span)), None) => match self.top.iter().position(|&node| node == id) {
                Some(place) => self.top[..=place].rotate_right(1),
                None => report.error(span, || Diagnostic::error("a graph cannot begin inside another node")),
            },
            _ => {
                let Some(&other) = self.top.iter().find(|node| file_of(node) != file_of(&self.top[0])) else { return };
                report.error(self.nodes[other].written[0].name.span, || {
                    Diagnostic::error(format!("`{graph}` has nodes in several files, so it must say where it begins"))
                        .help("mark one of them, as in `start node arrival { … }`")
                })
            }
        }
    }

    fn number(&self, siblings: &[usize], ids: &mut [NodeId], nodes: &mut Vec<Node>, report: &mut Report) {
        for &draft in siblings {
            let (DraftNode { written, parent, children }, id) = (&self.nodes[draft], nodes.len());
            let Name { text: name, span } = written[0].name.clone();
            let display = written.iter().find_map(|node| report.plain(node.display.as_ref()?, "a display name"));
            let (display, parent) = (display.unwrap_or(name.replace('_', " ")), parent.map(|parent| ids[parent]));
            ids[draft] = id;
            nodes.push(Node { name, display, parent, last: id, span, parameters: Vec::new(), storyboard: None });
            self.number(children, ids, nodes, report);
            nodes[id].last = nodes.len() - 1;
        }
    }

    fn finish(
        self,
        name: &str,
        span: Span,
        source: &Source,
        names: &mut Names,
        model: &mut Model,
        report: &mut Report,
    ) -> Vec<Placed<'a>> {
        let (number, mut ids) = (model.graphs.len(), vec![0; self.nodes.len()]);
        let mut graph = Graph { name: name.into(), var: model.vars.len(), nodes: Vec::new() };
        self.number(&self.top, &mut ids, &mut graph.nodes, report);
        let max = graph.nodes.len() as Value - 1;
        model.vars.push(Var { name: name.into(), kind: VarKind::Node(number), min: 0, max, initial: 0, span });
        names.graphs.insert(name.into(), graph.nodes.iter().map(|node| node.name.clone()).collect());

        let (mut placed, mut storyboards) = (Vec::new(), HashMap::new());
        for (decl, node, member) in self.members {
            let node = node.map(|node| ids[node]);
            let (member, stage) = match (member, node) {
                (Member::Global(_, member), Some(node)) => (&**member, graph.is_active(node)),
                (member, Some(node)) => (member, Cond::Is(graph.var, Values::one(node as Value))),
                (member, None) => (member, Cond::Const(true)),
            };
            let first = model.vars.len();
            match (member, node) {
                _ if names.declare_fields(name, member, &stage, model, report) => {
                    node.inspect(|&node| graph.nodes[node].parameters.extend(first..model.vars.len()));
                }
                (Member::Storyboard { span, description, media }, Some(node)) => {
                    storyboards
                        .insert(node, *span)
                        .inspect(|&first| report.twice("this node's storyboard", *span, first));
                    let description = report.plain(description, "a storyboard").unwrap_or_default();
                    let media = media.iter().filter_map(|path| from_the_main_folder(path, source, report)).collect();
                    graph.nodes[node].storyboard = Some(Storyboard { description, media });
                }
                (Member::Description(text), _) => report.error(text.span, || {
                    Diagnostic::error("only a room or an object has a description")
                        .help("to print this when the node is entered, write `enter { \"…\"; }`")
                }),
                (Member::Hook { hook: ast::Hook::Exit, span, .. }, _) => report.error(*span, || {
                    Diagnostic::error("only a room can have an `exit`")
                        .help("put what happens in the script that leaves the node")
                }),
                (Member::Script(_) | Member::Bound { .. }, _) | (_, Some(_)) => {
                    placed.push(Placed { member, decl, graph: number, node, stage })
                }
                (_, None) => {
                    report.error(member.span(), || Diagnostic::error("this belongs inside one of the graph's nodes"))
                }
            }
        }
        model.graphs.push(graph);
        placed
    }
}

/// A media file is named from the folder of the file that names it, as an included one is.
fn from_the_main_folder(Name { text, span }: &Name, source: &Source, report: &mut Report) -> Option<String> {
    if text.is_empty() || Path::new(text).has_root() || text.contains(':') {
        report.error(*span, || {
            Diagnostic::error("a media file is named from the folder of the file that names it")
                .help("write a path such as \"art/quay.png\", so that the story works on any computer")
        });
        return None;
    }
    let folder_of = |name| Path::new(name).parent().unwrap_or(Path::new(""));
    let (own, main) = (folder_of(source.name_at(*span)), folder_of(source.name()));
    let main = main.components().skip_while(|part| *part == std::path::Component::CurDir).count();
    let own = own.components().skip_while(|part| *part == std::path::Component::CurDir).skip(main);
    let own: Vec<_> = own.map(|part| part.as_os_str().to_string_lossy()).collect();
    let mut parts: Vec<&str> = Vec::new();
    for part in own.iter().map(|part| &**part).chain(text.split('/')).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}
