//! Deleting what is on a sheet, with what is only there because of it. Any other use of it is left, as an error.

use super::{Edited, Editor, GONE};
use crate::shell::workbench::draft::Draft;
use crate::shell::workbench::forms::{Item, Kind, List};
use crate::shell::workbench::sheets::{Key, drawn_way, moves_in, nodes_named};

impl Editor<'_> {
    pub(super) fn delete(&mut self, key: &str) -> Edited {
        let draft = self.draft.clone();
        match key.parse().map_err(|()| GONE)? {
            Key::Thing(name) if name == "you" => Err("The player cannot be deleted.".into()),
            Key::Thing(name) => {
                let held = draft.declarations(&["room", "object"]).filter(|item| item.value(2, &draft.source) == name);
                for item in held {
                    if item.subject(&draft.source) == "you" {
                        return Err("The player begins there. Drag them to another room first.".into());
                    }
                    self.set(&item.slot_path(2), "")?;
                }
                self.remove_all(|draft| {
                    draft.items.iter().flat_map(Item::all).filter(|item| is_about(item, &name, draft)).collect()
                })
            }
            key @ Key::Way(_) => {
                let is_it = |item: &&Item, draft: &Draft| {
                    drawn_way(item, draft).is_some_and(|way| Key::way(way.0, way.1) == key)
                };
                let is_drawn = |draft: &Draft| draft.items.iter().any(|item| is_it(&item, draft));
                if self.study.subjects.contains_key(&key.to_string()) && !is_drawn(&self.study.draft) {
                    return Err("That way is made by a command or a script. Change or remove that in the panel.".into());
                }
                self.remove_all(|draft| draft.items.iter().filter(|item| is_it(item, draft)).collect())
            }
            Key::Graph(name) => {
                self.remove_moves(|graph, _| graph == name, |draft| draft.items.iter().collect())?;
                self.remove_all(|draft| {
                    draft.declarations(&["graph"]).filter(|item| item.subject(&draft.source) == name).collect()
                })
            }
            Key::Node(graph, node) => {
                let inside = nodes_named(&draft, &graph, &node).into_iter().flat_map(Item::all);
                let names =
                    Vec::from_iter(inside.filter(|item| item.name() == "node").map(|item| item.subject(&draft.source)));
                self.remove_moves(
                    |own, to| own == graph && names.iter().any(|name| name == to),
                    |draft| draft.items.iter().collect(),
                )?;
                self.remove_all(|draft| nodes_named(draft, &graph, &node))
            }
            Key::Arrow([own, node, graph, target]) => self.remove_moves(
                |to_graph, to| to_graph == graph && to == target,
                |draft| {
                    nodes_named(draft, &own, &node)
                        .into_iter()
                        .flat_map(Item::body)
                        .filter(|item| item.name() != "node")
                        .collect()
                },
            ),
            _ => Err("That cannot be deleted here.".into()),
        }
    }

    /// From the last, so that the paths of the others stay as they are.
    fn remove_all(&mut self, find: impl for<'d> Fn(&'d Draft) -> Vec<&'d Item>) -> Edited {
        let draft = self.draft.clone();
        let mut paths = Vec::from_iter(find(&draft).into_iter().map(|item| &item.path));
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths.into_iter().rev().try_for_each(|path| self.remove(path))
    }

    /// Removes the moves to some nodes, and each member that does nothing else.
    fn remove_moves(
        &mut self,
        is_wanted: impl Fn(&str, &str) -> bool,
        within: impl for<'d> Fn(&'d Draft) -> Vec<&'d Item>,
    ) -> Edited {
        self.remove_all(|draft| {
            let moves = within(draft).into_iter().flat_map(moves_in);
            let moves = Vec::from_iter(
                moves.filter(|item| is_wanted(&item.value(0, &draft.source), &item.value(1, &draft.source))),
            );
            let is_a_move = |own: &Item| moves.iter().any(|other| other.path == own.path);
            let only_moves = |member: &&Item| {
                // A function may be called, and a command that is not a node's may be wanted for more.
                let is_an_arrow = matches!(member.name(), "node action" | "node when" | "when" | "enter" | "with");
                is_an_arrow && member.body().iter().all(is_a_move)
            };
            moves.iter().map(|&item| draft.member_at(item.span.start).filter(only_moves).unwrap_or(item)).collect()
        })
    }
}

/// Whether an item declares a thing, adds to it, lists it, only leads to it, or is a standard block for it with none of the writer's words.
fn is_about(item: &Item, name: &str, draft: &Draft) -> bool {
    let has_prose = item.slots.iter().any(|slot| slot.kind == Kind::List(List::Results) && !slot.items.is_empty());
    let is_a_block = item.phrase.is_some_and(|phrase| phrase.is_a_block()) && !has_prose;
    // A way is still wanted without its door or its key.
    let is_a_way = drawn_way(item, draft).is_some();
    let names_it = |kind: Kind, value: String| match kind {
        Kind::Choice("room") => value == name,
        Kind::Choice("thing" | "holder" | "container") => value == name && !is_a_way,
        _ => false,
    };
    match item.name() {
        "room" | "object" | "extend" | "member" | "exception" => item.subject(&draft.source) == name,
        "action" => matches!(item.body(), [only] if only.name() == "walk" && only.value(0, &draft.source) == name),
        _ => is_a_block && item.slots.iter().any(|slot| names_it(slot.kind, slot.value(&draft.source))),
    }
}
