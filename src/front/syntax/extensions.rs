//! Hands the members of each `extend` to its thing, so that nothing later need know where they were written.
//! One for a set stays, since only lowering knows its members.

use super::ast::{Decl, Thing};
use super::parser::Parsed;
use crate::base::diagnostic::Diagnostic;
use indexmap::{IndexMap, IndexSet};

pub fn hand_out(Parsed { decls, errors, is_whole, .. }: &mut Parsed) {
    let extensions: Vec<Decl> = decls.extract_if(.., |decl| matches!(decl, Decl::Extension { .. })).collect();
    if extensions.is_empty() {
        return;
    }
    let name_of = |decl: &Decl| if let Decl::Thing(thing) = decl { Some(thing.name.text.clone()) } else { None };
    let mut places: IndexMap<String, usize> =
        decls.iter().enumerate().rev().filter_map(|(place, decl)| Some((name_of(decl)?, place))).collect();
    let graph_of = |decl: &Decl| if let Decl::Graph { name, .. } = decl { Some(name.text.clone()) } else { None };
    let graphs: IndexSet<String> = decls.iter().filter_map(graph_of).collect();
    let set_of = |decl: &Decl| if let Decl::Set(set) = decl { Some(set.name.text.clone()) } else { None };
    let sets: IndexSet<String> = decls.iter().filter_map(set_of).collect();
    for extension in extensions {
        let Decl::Extension { name, members } = extension else { continue };
        match places.get(&name.text).map(|&place| &mut decls[place]) {
            Some(Decl::Thing(thing)) => thing.members.extend(members),
            _ if name.text == "you" => {
                places.insert(name.text.clone(), decls.len());
                decls.push(Decl::Thing(Thing { is_room: true, name, display: None, place: None, members }));
            }
            _ if sets.contains(&name.text) => decls.push(Decl::Extension { name, members }),
            _ if !*is_whole || errors.len() >= crate::base::limits::ERRORS => {}
            _ if graphs.contains(&name.text) => errors.push(
                Diagnostic::error("`extend` is for rooms, objects and sets")
                    .at(name.span)
                    .help(format!("to add to a graph, write `graph {} {{ … }}` again", name.text)),
            ),
            _ => errors.push(
                Diagnostic::error(format!("there is no room or object called `{}`", name.text))
                    .at(name.span)
                    .suggest(&name.text, places.keys().chain(&sets).map(String::as_str)),
            ),
        }
    }
}
