//! The graphs, side by side: their nodes, and an arrow for each move that a node makes.

use super::{Key, Shape, Sheet, Subjects, note, title_of};
use crate::base::source::{Source, Span};
use crate::shell::workbench::draft::Draft;
use crate::shell::workbench::forms::{Item, Kind, List};

/// Each place where a node is written.
pub fn nodes_named<'a>(draft: &'a Draft, graph: &str, node: &str) -> Vec<&'a Item> {
    let graphs = draft.declarations(&["graph"]).filter(|item| item.subject(&draft.source) == graph);
    graphs.flat_map(Item::all).filter(|item| item.name() == "node" && item.subject(&draft.source) == node).collect()
}

/// What moves a graph within an item. Each has the graph and the node in its slots.
pub fn moves_in(item: &Item) -> Vec<&Item> {
    item.all().into_iter().filter(|item| matches!(item.name(), "becomes" | "start state")).collect()
}

/// The declarations and members that are in no node, and have no members of their own.
pub fn loose_members(draft: &Draft) -> impl Iterator<Item = &Item> {
    let members =
        draft.items.iter().flat_map(|item| if item.has_members() { item.body() } else { std::slice::from_ref(item) });
    members.filter(|member| member.name() != "node")
}

pub fn graphs(draft: &Draft, subjects: &mut Subjects) -> Sheet {
    let (mut drawer, source) = (Drawer { source: &draft.source, sheet: Sheet::default(), subjects }, &draft.source);
    for item in draft.declarations(&["graph"]) {
        let (graph, key) = (item.subject(source), Key::Graph(item.subject(source)));
        note(drawer.subjects, &key, "Graphs", graph.replace('_', " "), item.span);
        drawer.add_nodes(&graph, &key, item.body());
    }
    for item in draft.declarations(&["graph"]) {
        let graph = item.subject(source);
        let nodes = Vec::from_iter(item.all().into_iter().filter(|item| item.name() == "node"));
        nodes.iter().for_each(|node| drawer.add_arrows(&graph, node));
        let within = Key::Graph(graph).to_string();
        let mut outermost = Vec::from_iter(drawer.sheet.shapes.values_mut().filter(|shape| shape.within == within));
        if !outermost.iter().any(|shape| shape.is_start) {
            outermost.iter_mut().take(1).for_each(|first| first.is_start = true);
        }
    }
    for member in loose_members(draft) {
        for item in moves_in(member) {
            let (key, cause) = (Key::Node(item.value(0, source), item.value(1, source)), drawer.cause(member));
            let cause = if cause.is_empty() { "from elsewhere".into() } else { cause };
            drawer.sheet.shapes.entry(key.to_string()).and_modify(|shape| shape.arrivals.push(cause));
        }
    }
    drawer.sheet
}

struct Drawer<'a> {
    source: &'a Source,
    sheet: Sheet,
    subjects: &'a mut Subjects,
}

impl Drawer<'_> {
    fn add_nodes(&mut self, graph: &str, within: &Key, members: &[Item]) {
        for item in members.iter().filter(|item| item.name() == "node") {
            let (name, key) = (item.subject(self.source), Key::Node(graph.into(), item.subject(self.source)));
            note(self.subjects, &key, "Graphs", title_of(name, item.value(2, self.source)), item.span);
            let shape = self.sheet.shapes.entry(key.to_string());
            shape.or_insert(Shape { within: within.to_string(), ..Shape::default() }).is_start |=
                !item.slots[0].is_left_out;
            self.add_nodes(graph, &key, item.body());
        }
    }

    fn add_arrows(&mut self, graph: &str, node: &Item) {
        let name = node.subject(self.source);
        for member in node.body().iter().filter(|member| member.name() != "node") {
            for (own, target) in
                moves_in(member).iter().map(|item| (item.value(0, self.source), item.value(1, self.source)))
            {
                let ends = [Key::Node(graph.into(), name.clone()), Key::Node(own.clone(), target.clone())];
                let [Some(from), Some(to)] = ends.each_ref().map(|end| self.subjects.get(&end.to_string())) else {
                    continue;
                };
                let (title, is_across) = (format!("From {} to {}", from.title, to.title), own != graph);
                let key = Key::Arrow([graph.into(), name.clone(), own, target]);
                note(self.subjects, &key, "", title, member.span);
                let mut label = self.cause(member);
                if let Some((declaration, turns)) = self.awaited(member, node) {
                    note(self.subjects, &key, "", String::new(), declaration);
                    label = format!("after {turns} turns");
                }
                self.sheet.draw(&key, ends.each_ref(), label, is_across);
            }
        }
    }

    /// If a script waits only for one of its node's timelines, where that is declared, and how long it is.
    fn awaited(&self, script: &Item, node: &Item) -> Option<(Span, String)> {
        let [test] = &script.slots.iter().find(|slot| slot.kind == Kind::List(List::Conditions))?.items[..] else {
            return None;
        };
        let field =
            (test.name() == "pace" && test.value(1, self.source) == "over").then(|| test.value(0, self.source))?;
        node.body().iter().filter(|member| member.name() == "node timelines").find_map(|member| {
            let timeline =
                member.body().iter().find(|own| field.ends_with(&format!(".{}", own.value(0, self.source))))?;
            Some((member.span, timeline.value(1, self.source)))
        })
    }

    fn cause(&self, member: &Item) -> String {
        let list = |wanted| member.slots.iter().find(|slot| slot.kind == Kind::List(wanted));
        let on_one_line = |span: Span| Vec::from_iter(self.source.slice(span).split_whitespace()).join(" ");
        match (list(List::Commands).and_then(|commands| commands.items.first()), list(List::Conditions)) {
            (Some(command), _) => format!("“{}”", command.value(0, self.source)),
            (_, Some(conditions)) if !conditions.items.is_empty() => on_one_line(conditions.span),
            _ if member.name() == "topic" => format!("“ask about {}”", member.value(1, self.source)),
            _ => String::new(),
        }
    }
}
