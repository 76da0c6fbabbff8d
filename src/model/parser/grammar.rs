//! A story's commands and names, taken apart so that a player's words can be fitted to them.

use super::clause::{Clause, words_in};
use super::english;
use crate::base::words::definite;
use crate::model::*;
use hashbrown::HashMap;
use indexmap::IndexSet;

#[derive(Clone, Debug)]
pub struct Grammar {
    /// One for each thing.
    pub names: Vec<Term>,
    pub forms: Vec<Form>,
    /// One for each of the player's actions.
    pub reaches: Vec<Reach>,
}

/// Something that a command is about.
#[derive(Clone, Debug, Default)]
pub struct Term {
    pub thing: Option<ThingId>,
    /// "the herring".
    pub label: String,
    /// The roots of the words that name it, and of those that say what it is and not what it is like.
    pub words: Vec<String>,
    pub heads: Vec<String>,
}

/// A spelling of a command.
#[derive(Clone, Debug)]
pub struct Form {
    pub command: String,
    pub clause: Clause,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub struct Reach {
    /// The things that the action looks at or changes.
    pub involves: Vec<ThingId>,
    pub destination: Option<ThingId>,
}

impl Model {
    pub fn grammar(&self) -> &Grammar {
        self.grammar.get_or_init(|| Grammar::of(self))
    }

    /// What a word has in common with its plural and its synonyms.
    pub fn root(&self, word: &str) -> String {
        let stem = self.vocabulary.stem(word);
        english::singular(self.vocabulary.nouns.get(&stem).unwrap_or(&stem))
    }
}

impl Grammar {
    fn of(model: &Model) -> Grammar {
        let names = Vec::from_iter((0..model.things.len()).map(|thing| name(model, thing)));
        let own_words = |thing: ThingId| {
            Vec::from_iter(words_in(&model.things[thing].name).into_iter().filter(|word| is_a_noun(word)))
        };
        let by_words = HashMap::from_iter((YOU + 1..names.len()).map(|thing| (own_words(thing), names[thing].clone())));
        let actions = &model.actions[..model.directors_actions().start];
        let commands =
            actions.iter().flat_map(|action| &action.spellings).filter(|command| !command.contains(ANY_WORDS));
        let forms = IndexSet::<&String>::from_iter(commands)
            .into_iter()
            .map(|command| form(model, command, &by_words))
            .collect();
        let owners = HashMap::<&str, ThingId>::from_iter(model.things.iter().map(|thing| &*thing.name).zip(0..));
        let owner = |var: &Var| owners.get(var.name.split('.').next()?).copied();
        let owners = Vec::from_iter(model.vars.iter().map(owner));
        Grammar { names, forms, reaches: actions.iter().map(|action| reach(&action.body, &owners)).collect() }
    }
}

fn is_a_noun(word: &str) -> bool {
    !english::is_filler(word) && english::link(word).is_none() && !matches!(word, "and" | "then")
}

/// In "a box of matches in a tin", the heads are "box" and "matches".
fn name(model: &Model, thing: ThingId) -> Term {
    let Thing { name, display, .. } = &model.things[thing];
    let (shown, own) = (words_in(display), words_in(name));
    let before_any_link =
        shown.split(|word| english::link(word).is_some()).find(|words| !words.is_empty()).unwrap_or_default();
    let heads = before_any_link.split(|word| word == "of" || word == "and").filter_map(<[_]>::last).chain(own.last());
    let roots = |words: Vec<&String>| {
        Vec::from_iter(IndexSet::<String>::from_iter(
            words.into_iter().filter(|word| is_a_noun(word)).map(|word| model.root(word)),
        ))
    };
    Term {
        thing: Some(thing),
        label: definite(display),
        words: roots(shown.iter().chain(&own).collect()),
        heads: roots(heads.collect()),
    }
}

fn form(model: &Model, command: &str, things: &HashMap<Vec<String>, Term>) -> Form {
    const LONGEST_NAME: usize = 8;
    let mut words = words_in(command);
    words.retain(|word| word != "and" && word != "then");
    let (clause, mut terms) = (Clause::of(&words), Vec::<Term>::new());
    for phrase in clause.nouns.chunk_by(|a, b| a.1 == b.1) {
        let (words, mut next, first) = (Vec::from_iter(phrase.iter().map(|noun| noun.0.clone())), 0, terms.len());
        while next < words.len() {
            let ends = (next + 1..=words.len().min(next + LONGEST_NAME)).rev();
            if let Some((end, thing)) = ends.into_iter().find_map(|end| Some((end, things.get(&words[next..end])?))) {
                terms.push(thing.clone());
                next = end;
                continue;
            }
            if terms[first..].last().is_none_or(|last| last.thing.is_some()) {
                terms.push(Term { label: "the".into(), ..Term::default() });
            }
            let term = terms.last_mut().expect("there is one by now");
            term.label += &format!(" {}", words[next]);
            term.heads = vec![model.root(&words[next])];
            term.words.extend(term.heads.clone());
            next += 1;
        }
    }
    Form { command: command.into(), clause, terms }
}

fn reach(body: &[Stmt], owners: &[Option<ThingId>]) -> Reach {
    let (mut involves, mut destination) = (std::collections::BTreeSet::new(), None);
    walk(body, &[], &mut |stmt| {
        stmt.each_read(&mut |read| involves.extend(if let Read::Var(var) = read { owners[var] } else { None }));
        match stmt.kind {
            StmtKind::Set(YOU, Expr::Const(room)) => destination = Some(room as ThingId),
            StmtKind::Set(var, _) => involves.extend(owners[var]),
            _ => {}
        }
    });
    Reach { involves: involves.into_iter().filter(|&thing| thing > YOU).collect(), destination }
}
