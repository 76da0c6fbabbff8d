//! What a story has for each slot to be picked from.

use super::values::FIXED;
use super::{Kind, List, Phrase};
use crate::base::source::Source;
use crate::front::syntax;
use crate::front::syntax::ast::{Decl, Member};
use crate::model::{Model, VarKind};
use crate::views::pictures::DIRECTIONS;
use indexmap::{IndexMap, IndexSet};

/// What a phrase needs besides something for each slot: that a list has some choice, or that it has not.
const NEEDS: [(&str, &str, &str, bool); 8] = [
    ("surroundings", "function", "look", false),
    ("darkness", "function", "look", true),
    ("darkness", "condition", "dark", false),
    ("money", "counter", "money.held", false),
    ("for_sale", "counter", "money.held", true),
    ("wanted", "counter", "money.held", true),
    ("score", "counter", "you.score", false),
    ("topic", "graph", "conversation", true),
];

#[derive(Clone, Default, serde::Serialize)]
pub struct Choices {
    /// By the name of the slot's kind. Those of `node` and `value` depend on the slot before: "node plot".
    lists: IndexMap<String, Vec<String>>,
    /// How a choice is worded, if not as it is written.
    wordings: IndexMap<&'static str, &'static str>,
    /// Whether each medium is an `image`, `audio` or `video`.
    media: IndexMap<String, String>,
}

impl Choices {
    /// Members come from a model, since blocks and sets hand them out. It may be of an earlier text.
    pub fn of(source: &Source, model: Option<&Model>, media: &[String]) -> Choices {
        let mut choices = Choices::default();
        for (list, fixed) in FIXED {
            fixed.iter().for_each(|(value, _)| choices.add(&[list], value));
            choices.wordings.extend(fixed.iter().copied());
        }
        DIRECTIONS.iter().flatten().for_each(|direction| choices.add(&["direction"], direction));
        for path in media {
            choices.add(&["medium"], path);
            choices.media.insert(path.clone(), mime_guess::from_path(path).first_or_octet_stream().type_().to_string());
        }
        ["you", "here", "offscreen"].iter().for_each(|place| choices.add(&["place"], place));
        if !source.is_ink() {
            choices.add_declared(&syntax::parse(source).decls);
        }
        choices.add(&["holder", "extensible"], "you");
        model.inspect(|model| choices.add_members(model));
        for list in choices.lists.values_mut() {
            *list = IndexSet::<String>::from_iter(std::mem::take(list)).into_iter().collect();
        }
        choices
    }

    fn add(&mut self, lists: &[&str], value: &str) {
        lists.iter().for_each(|&list| self.lists.entry(list.into()).or_default().push(value.into()));
    }

    fn add_declared(&mut self, decls: &[Decl]) {
        for decl in decls {
            match decl {
                Decl::Thing(thing) if thing.name.text != "you" => {
                    let lists: &[&str] = match (thing.is_room, &thing.place) {
                        (true, None) => &["room", "holder", "place"],
                        (true, Some(_)) => &["thing", "holder", "container", "place"],
                        (false, Some(_)) => &["thing", "holder", "container"],
                        (false, None) => &["thing"],
                    };
                    self.add(&[lists, &["member", "extensible"]].concat(), &thing.name.text);
                }
                Decl::Set(set) if set.is_enumeration => {
                    self.add(&["enum"], &set.name.text);
                    set.items.iter().for_each(|item| self.add(&[&format!("value {}", set.name.text)], &item.name.text));
                }
                Decl::Set(set) => self.add(&["set", "member", "extensible"], &set.name.text),
                Decl::Graph { name, members } => self.add_nodes(&name.text, members),
                Decl::Function(own) if own.parameters.is_empty() => self.add(&["function"], &own.name.text),
                Decl::Condition(own) if own.parameters.is_empty() => self.add(&["condition"], &own.name.text),
                Decl::Constant { name, .. } => self.add(&["constant"], &name.text),
                Decl::Use(own) => self.add(&["block"], &own.name.text),
                Decl::Ending { name, .. } => self.add(&["ending"], &name.text),
                _ => {}
            }
        }
    }

    fn add_nodes(&mut self, graph: &str, members: &[Member]) {
        for member in members {
            if let Member::Node(node) = member {
                self.add(&["graph"], graph);
                self.add(&[&format!("node {graph}")], &node.name.text);
                self.add_nodes(graph, &node.members);
            }
        }
    }

    fn add_members(&mut self, model: &Model) {
        let everywhere = model.playable().find(|&action| model.actions[action].home.is_none());
        everywhere.inspect(|&action| self.add(&["command"], model.command(action)));
        let is_a_field = |name: &str| name.contains('.') && !name.contains(['(', ' ']) && !name.starts_with("game.");
        for (id, var) in model.vars.iter().enumerate().filter(|(_, var)| is_a_field(&var.name)) {
            let has_a_pace = model.vars.get(id + 1).is_some_and(|next| next.kind == VarKind::Pace);
            match var.kind {
                VarKind::State => self.add(&["state"], &var.name),
                VarKind::Counter | VarKind::Timer if has_a_pace => self.add(&["timeline", "count"], &var.name),
                VarKind::Counter | VarKind::Timer => self.add(&["counter", "count"], &var.name),
                VarKind::Choice(of) => {
                    self.add(&["choice"], &var.name);
                    let list = format!("value {}", var.name);
                    model.enumerations[of].values.iter().for_each(|value| self.add(&[&list], value));
                }
                _ => {}
            }
        }
    }

    /// The name of the list for a slot, given what is in the slot before it. `None` if it is not picked.
    pub fn list_for(kind: Kind, before: &str) -> Option<String> {
        match kind {
            Kind::Choice(list @ ("node" | "value")) => Some(format!("{list} {before}")),
            Kind::Choice(list) => Some(list.into()),
            Kind::Medium => Some("medium".into()),
            _ => None,
        }
    }

    pub fn listed(&self, list: &str) -> &[String] {
        self.lists.get(list).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, list: &str, value: &str) -> bool {
        self.listed(list).iter().any(|own| own == value)
    }

    pub fn is_a_number(&self, value: &str) -> bool {
        let value = value.strip_prefix('-').unwrap_or(value);
        value.parse::<u64>().is_ok()
            || value.starts_with('$')
            || self.has("constant", value)
            || self.has("count", value)
    }

    /// Whether the story has something for each slot that must be filled.
    pub fn can_fill(&self, phrase: &Phrase) -> bool {
        let can_fill = |kind: Kind| match kind {
            Kind::Choice("node" | "value") => true,
            Kind::List(list @ (List::Starts | List::Choices)) => Phrase::offered_in(list).any(|own| self.can_fill(own)),
            _ => Choices::list_for(kind, "").is_none_or(|list| !self.listed(&list).is_empty()),
        };
        let is_used_up = matches!(phrase.name, "compass" | "inventory") && self.has("block", phrase.name);
        phrase
            .parts
            .iter()
            .filter(|part| !part.is_optional && part.first_value.is_empty())
            .filter_map(|part| part.kind)
            .all(can_fill)
            && NEEDS.iter().all(|&(name, list, value, must)| name != phrase.name || self.has(list, value) == must)
            && (phrase.name != "before" || !self.listed("command").is_empty())
            && !is_used_up
    }
}
