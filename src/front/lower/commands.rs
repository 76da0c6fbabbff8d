//! Settles which action each command means in each room.

use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::model::{NodeId, ThingId, Value, Values};
use hashbrown::HashMap;

/// Where an action is declared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    Story,
    Room(ThingId),
    /// A graph and a node. Whether such an action replaces another is known only in play.
    Node(usize, NodeId),
}

impl Home {
    pub fn room(self) -> Option<ThingId> {
        if let Home::Room(room) = self { Some(room) } else { None }
    }
}

/// An action before it is known whether others replace it.
pub struct Candidate {
    pub home: Home,
    pub spellings: Vec<Spelling>,
    /// False if it was made from a set.
    pub is_spelled_out: bool,
}

pub struct Spelling {
    pub key: String,
    pub text: String,
    pub span: Span,
}

/// The commands that mean a candidate, and the rooms where they do.
#[derive(Default)]
pub struct Claims<'a> {
    pub spellings: Vec<&'a Spelling>,
    pub scope: Values,
}

pub fn settle<'a>(candidates: &'a [Candidate], rooms: usize, report: &mut Report) -> Vec<Claims<'a>> {
    let mut table = Table { owners: HashMap::new(), claims: candidates.iter().map(|_| Claims::default()).collect() };
    let spellings = |spelled_out: bool| {
        let chosen =
            candidates.iter().enumerate().filter(move |(_, candidate)| candidate.is_spelled_out == spelled_out);
        chosen
            .flat_map(|(id, candidate)| candidate.spellings.iter().map(move |spelling| (id, candidate.home, spelling)))
    };

    // Within one scope, a spelled-out command replaces one made from a set.
    let mut replacers: Vec<Option<usize>> = vec![None; candidates.len()];
    for (id, home, spelling) in spellings(true).chain(spellings(false)) {
        match table.claim(id, home, spelling) {
            Some((owner, _)) if candidates[owner].is_spelled_out && !candidates[id].is_spelled_out => {
                replacers[id].get_or_insert(owner);
            }
            Some((_, first)) => report.error(spelling.span, || clash(spelling, first, candidates[id].is_spelled_out)),
            None => {}
        }
    }
    for (id, replacer) in replacers.into_iter().enumerate() {
        let Some(replacer) = replacer else { continue };
        for spelling in std::mem::take(&mut table.claims[id].spellings) {
            table.owners.remove(&(candidates[id].home, spelling.key.as_str()));
            table.claim(replacer, candidates[id].home, spelling);
        }
    }

    // A room's action replaces a global one, and takes over its other spellings there.
    let mut replaced_in: Vec<Vec<Value>> = vec![Vec::new(); candidates.len()];
    for (id, candidate) in candidates.iter().enumerate() {
        let Home::Room(room) = candidate.home else { continue };
        for spelling in table.claims[id].spellings.clone() {
            let Some(&(global, _)) = table.owners.get(&(Home::Story, spelling.key.as_str())) else { continue };
            if replaced_in[global].last() != Some(&(room as Value))
                && report.grow(table.claims[global].spellings.len(), spelling.span)
            {
                replaced_in[global].push(room as Value);
                for other in table.claims[global].spellings.clone() {
                    table.claim(id, candidate.home, other);
                }
            }
        }
    }

    let everywhere = Values::between(0, rooms as Value - 1);
    for ((claims, candidate), replaced_in) in table.claims.iter_mut().zip(candidates).zip(replaced_in) {
        claims.scope = match candidate.home.room() {
            Some(room) => Values::one(room as Value),
            None => everywhere.without(&replaced_in.into_iter().collect()),
        };
    }
    table.claims
}

struct Table<'a> {
    owners: HashMap<(Home, &'a str), (usize, &'a Spelling)>,
    claims: Vec<Claims<'a>>,
}

impl<'a> Table<'a> {
    /// Gives a command to a candidate, unless it has an owner in that scope already, which is returned.
    fn claim(&mut self, id: usize, home: Home, spelling: &'a Spelling) -> Option<(usize, &'a Spelling)> {
        let earlier = self.owners.get(&(home, spelling.key.as_str())).copied();
        if earlier.is_none() {
            self.owners.insert((home, &spelling.key), (id, spelling));
            self.claims[id].spellings.push(spelling);
        }
        earlier
    }
}

fn clash(again: &Spelling, first: &Spelling, is_spelled_out: bool) -> Diagnostic {
    let error = Diagnostic::error(format!("the command `{}` is declared twice", again.text));
    if again.span == first.span {
        let error = error.label(again.span, "two ways of filling this in give the same words");
        let is_by_vocabulary = again.text != first.text;
        return if is_by_vocabulary {
            error.help(format!("the story's `words` read it as `{}`", first.text))
        } else {
            error
        };
    }
    error.label(again.span, "again here").label(first.span, "first here").help(match is_spelled_out {
        _ if again.text != first.text => "the story's `words` make these two the same",
        true => "in commands, case does not matter and an underscore is a space",
        false => "both are made from sets, so neither replaces the other; leave it out of one set with `^`",
    })
}
