//! Works out the members of each set.

use super::names::{Names, built_in, no_such_thing, things_of};
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::front::syntax::ast::{Decl, Set};
use crate::model::ThingId;
use hashbrown::HashSet;
use indexmap::IndexSet;
use petgraph::graphmap::DiGraphMap;

pub fn declare(decls: &[Decl], names: &mut Names, report: &mut Report) {
    let mut sets: Vec<&Set> = Vec::new();
    for decl in decls {
        let Decl::Set(set) = decl else { continue };
        let (name, span) = (&set.name.text, set.name.span);
        if let Some(first) = names.sets.get_index_of(name) {
            report.twice(&format!("`{name}`"), span, sets[first].name.span);
        } else if names.things.contains_key(name) || name == "game" {
            report.error(span, || match things_of(decls).find(|thing| thing.name.text == *name) {
                Some(thing) => Diagnostic::error(format!("`{name}` is both a thing and a set"))
                    .label(span, "the set")
                    .label(thing.name.span, "the thing"),
                None => built_in(name),
            });
        } else if let Some(&value) = names.values.get(name) {
            report.twice(&format!("`{name}`"), span.max(value), span.min(value));
        } else {
            names.sets.insert(name.clone(), Vec::new());
            sets.push(set);
        }
    }

    let mut uses = DiGraphMap::new();
    for (index, set) in sets.iter().enumerate() {
        uses.add_node(index);
        for name in set.items.iter().map(|item| &item.name) {
            if let Some(used) = names.sets.get_index_of(&name.text) {
                uses.add_edge(index, used, name.span);
            } else if names.member(&name.text).is_none() {
                let known = names.things.keys().chain(names.sets.keys()).chain(names.values.keys()).map(String::as_str);
                report.error(name.span, || no_such_thing(&name.text).suggest(&name.text, known));
            }
        }
    }
    let complaint = |sets| Diagnostic::error(format!("a set cannot be made from itself, as {sets} would be"));
    for index in report.order(&uses, |index| &sets[index].name.text, complaint) {
        names.sets[index] = members(sets[index], names, report);
    }
}

fn members(set: &Set, names: &Names, report: &mut Report) -> Vec<ThingId> {
    let (mut mentioned, mut left_out) = (IndexSet::<ThingId>::new(), HashSet::<ThingId>::new());
    for item in &set.items {
        let single = names.member(&item.name.text);
        let things = match names.sets.get(&item.name.text) {
            Some(members) => members.as_slice(),
            None => single.as_slice(),
        };
        if !report.grow(things.len(), item.name.span) {
            return Vec::new();
        }
        if item.left_out { left_out.extend(things) } else { mentioned.extend(things) }
    }
    mentioned.into_iter().filter(|thing| !left_out.contains(thing)).collect()
}
