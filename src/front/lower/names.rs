//! Declares the things, and looks names up.

use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, Name};
use crate::model::*;
use indexmap::{IndexMap, IndexSet};
use petgraph::graphmap::DiGraphMap;
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Names {
    pub(super) things: IndexMap<String, ThingId>,
    pub(super) sets: IndexMap<String, Vec<ThingId>>,
    /// The values of every enumeration, each where it is first listed. They are numbered on from the things, so that
    /// sets and parameters can hold them too.
    pub(super) values: IndexMap<String, Span>,
    /// In the order of [`Model::enumerations`].
    pub(super) enumerations: IndexMap<String, IndexSet<ThingId>>,
    /// Each named condition, and whether expanding it ends.
    pub(super) conditions: IndexMap<String, (Arc<ast::Condition>, bool)>,
    /// `None` for one that has an error.
    pub(super) constants: IndexMap<String, Option<Value>>,
    /// `None` while they are being worked out. Their errors matter only to a story that asks about them.
    pub(super) ways: Option<Result<super::ways::Ways, Vec<Diagnostic>>>,
    /// While sets are extended: the variables before this one are those that things have declared themselves.
    pub(super) own_fields_end: Option<VarId>,
    /// The timers that go from their upper bound to their lower one.
    pub(super) wrapping: IndexSet<VarId>,
    /// In the order of [`Model::endings`].
    pub(super) endings: IndexSet<String>,
    /// In the order of [`Direction::points`].
    pub(super) points: IndexMap<String, Span>,
    /// By the name of a thing or a graph.
    pub(super) fields: hashbrown::HashMap<String, IndexMap<String, VarId>>,
    /// The nodes of each of [`Model::graphs`].
    pub(super) graphs: IndexMap<String, IndexSet<String>>,
    /// The count of each timeline, and what must hold for it to rise.
    pub(super) timelines: IndexMap<VarId, Cond>,
}

pub fn things_of(decls: &[Decl]) -> impl Iterator<Item = &ast::Thing> + Clone {
    decls.iter().filter_map(|decl| if let Decl::Thing(thing) = decl { Some(thing) } else { None })
}

impl Names {
    pub(super) fn declare(decls: &[Decl], model: &mut Model, report: &mut Report) -> Names {
        let mut names = Names::default();
        names.add_thing("offscreen", Span::default(), model);
        names.add_thing("you", Span::default(), model);
        let mut declared = Vec::new();
        for are_rooms in [true, false] {
            for thing in things_of(decls).filter(|thing| thing.is_room == are_rooms) {
                declared.extend(names.declare_thing(thing, model, report).map(|id| (id, thing)));
            }
            if are_rooms {
                model.rooms = model.things.len();
            }
        }
        for (id, Thing { name, span, .. }) in model.things.iter().enumerate() {
            let max = if id == OFFSCREEN { 0 } else { model.rooms as Value - 1 };
            model.vars.push(Var { name: name.clone(), kind: VarKind::Location, min: 0, max, initial: 0, span: *span });
        }
        model.ending = model.vars.len();
        let ending = Var {
            name: "game".into(),
            kind: VarKind::Ending,
            min: PLAYING,
            max: LOST,
            initial: PLAYING,
            span: Span::default(),
        };
        model.vars.push(ending);
        super::constants::declare(decls, &mut names, report);
        super::choices::declare(decls, &mut names, model, report);
        declared.iter().for_each(|(_, thing)| names.declare_members(thing, model, report));
        names.place(&declared, model, report);
        names
    }

    fn add_thing(&mut self, name: &str, span: Span, model: &mut Model) -> ThingId {
        self.things.insert(name.into(), model.things.len());
        model.things.push(Thing { name: name.into(), display: name.replace('_', " "), span });
        model.things.len() - 1
    }

    fn declare_thing(&mut self, thing: &ast::Thing, model: &mut Model, report: &mut Report) -> Option<ThingId> {
        let Name { text: name, span } = &thing.name;
        let id = match (name.as_str(), self.things.get(name)) {
            ("offscreen" | "game", _) => {
                report.error(*span, || built_in(name));
                return None;
            }
            (_, None) => self.add_thing(name, *span, model),
            ("you", _) if model.things[YOU].span == Span::default() => {
                if !thing.is_room {
                    report.error(*span, || {
                        Diagnostic::error("`you` is a room, since it holds things").help("write `room you`")
                    });
                }
                model.things[YOU].span = *span;
                YOU
            }
            (_, Some(&other)) => {
                let other = model.things[other].span;
                let error = Diagnostic::twice(&format!("`{name}`"), other.max(*span), other.min(*span));
                report.error(other.max(*span), || error.help(format!("to add to it, write `extend {name} {{ … }}`")));
                return None;
            }
        };
        if let Some(display) = thing.display.as_ref().and_then(|display| report.plain(display, "a display name")) {
            model.things[id].display = display;
        }
        Some(id)
    }

    fn place(&self, declared: &[(ThingId, &ast::Thing)], model: &mut Model, report: &mut Report) {
        let mut inside = DiGraphMap::new();
        for &(id, thing) in declared {
            let Some(place) = &thing.place else { continue };
            match self.thing(place, report) {
                Some(room) if room < model.rooms => {
                    model.vars[id].initial = room as Value;
                    inside.add_edge(id, room, place.span);
                }
                Some(_) => report.error(place.span, || not_a_room(&place.text)),
                None => {}
            }
        }
        let complaint = |rooms| Diagnostic::error(format!("a room cannot begin inside itself, as {rooms} would"));
        report.order(&inside, |room| &model.things[room].name, complaint);
    }

    /// A thing, or a value of an enumeration.
    pub(super) fn member(&self, name: &str) -> Option<ThingId> {
        self.things.get(name).copied().or_else(|| Some(self.things.len() + self.values.get_index_of(name)?))
    }

    pub(super) fn is_taken(&self, name: &str) -> bool {
        self.member(name).is_some() || self.sets.contains_key(name) || self.graphs.contains_key(name) || name == "game"
    }

    pub(super) fn is_value(&self, member: ThingId) -> bool {
        member >= self.things.len()
    }

    pub(super) fn spelling(&self, member: ThingId) -> &str {
        let value = || self.values.get_index(member - self.things.len()).map(|(name, _)| name);
        self.things.get_index(member).map(|(name, _)| name).or_else(value).expect("it is a thing or a value")
    }

    pub(super) fn thing(&self, name: &Name, report: &mut Report) -> Option<ThingId> {
        let found = self.things.get(&name.text).copied();
        if found.is_none() {
            report.error(name.span, || match &name.text {
                text if self.sets.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is a set, and one thing is needed here"))
                        .help(format!("`for ({text} $x) {{ … }}` goes through its members"))
                }
                text if self.values.contains_key(text) => not_a_thing(text),
                text if self.constants.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is a constant, and a thing is needed here"))
                }
                text if self.conditions.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is a condition, and a thing is needed here"))
                }
                text if self.graphs.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is a graph, and a thing is needed here"))
                        .help(format!("`{text} is NODE` tests it, and `{text} becomes NODE;` changes it"))
                }
                text if self.graphs.values().any(|nodes| nodes.contains(text)) => {
                    let graph =
                        self.graphs.iter().find(|(_, nodes)| nodes.contains(text)).map_or("", |(graph, _)| graph);
                    Diagnostic::error(format!("`{text}` is a node, and a thing is needed here")).help(format!(
                        "`{graph} is {text}` tests it, and its members go by the graph's name: `{graph}.NAME`"
                    ))
                }
                text if self.points.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is a plot point")).help(format!(
                        "only a feature of the director's can ask about it, as `{text}.happened` or `{text}.order`"
                    ))
                }
                text if self.endings.contains(text) => {
                    Diagnostic::error(format!("`{text}` is an ending")).help(format!("write `game.{text}`"))
                }
                text if text == "game" => Diagnostic::error("`game` is not a thing")
                    .help("it has only `game.win`, `game.lose` and the named endings"),
                text if text == "player" => no_such_thing(text).help("the player is called `you`"),
                text => {
                    let known = self
                        .things
                        .keys()
                        .chain(self.values.keys())
                        .chain(self.conditions.keys())
                        .chain(self.constants.keys())
                        .chain(self.graphs.keys());
                    no_such_thing(text)
                        .suggest(text, known.map(String::as_str).chain(["here", "game", "true", "false"]))
                }
            });
        }
        found
    }

    pub(super) fn set(&self, name: &Name, report: &mut Report) -> Option<&[ThingId]> {
        let found = self.sets.get(&name.text).map(Vec::as_slice);
        if found.is_none() {
            report.error(name.span, || match &name.text {
                text if self.things.contains_key(text) => {
                    Diagnostic::error(format!("`{text}` is one thing, and a set is needed here"))
                        .help(format!("declare one with `some_things = {{ {text} }};`"))
                }
                text => Diagnostic::error(format!("there is no set called `{text}`"))
                    .suggest(text, self.sets.keys().map(String::as_str)),
            });
        }
        found
    }
}

pub fn no_such_thing(name: &str) -> Diagnostic {
    Diagnostic::error(format!("there is no room or object called `{name}`"))
}

pub fn not_a_thing(value: &str) -> Diagnostic {
    Diagnostic::error(format!("`{value}` is a value of an `enum`, and a thing is needed here"))
}

pub fn taken(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` already names something else")).help("choose another name")
}

pub fn built_in(name: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is built in, so it cannot be declared")).help("choose another name")
}

pub fn not_a_room(object: &str) -> Diagnostic {
    Diagnostic::error(format!("`{object}` is an object, and only a room can hold things"))
        .help(format!("declare it as `room {object}` to make it a container"))
}
