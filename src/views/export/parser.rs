//! What a reader of the story data needs to take a player's words as `model::parser` does.

use super::data::list;
use super::record::Record;
use crate::model::parser::english::{DIRECTIONS, FILLERS, HELP, LINKS, SENSES, listed};
use crate::model::parser::{Form, Reach, Term};
use crate::model::{Action, Model};

pub fn parser(model: &Model) -> Record {
    let grammar = model.grammar();
    let strings = |words: &'static str| Vec::from_iter(listed(words).map(String::from));
    let groups = |table: &[(&'static str, &'static str)]| {
        list(table, |&(name, words)| Record::new("group").with("name", name).with("words", strings(words)))
    };
    let form = |Form { command, terms, .. }: &Form| {
        Record::new("form").with("command", &**command).with("terms", list(terms, term))
    };
    let reach = |(Reach { involves, destination }, action): &(&Reach, &Action)| {
        Record::new("reach")
            .with("destination", *destination)
            .with("has_own_refusal", action.has_own_refusal)
            .with("involves", &involves[..])
    };
    Record::new("parser")
        .with("help", HELP)
        .with("fillers", strings(FILLERS))
        .with("senses", groups(SENSES))
        .with("directions", groups(&DIRECTIONS))
        .with("links", groups(&LINKS))
        .with("names", list(&grammar.names, term))
        .with("forms", list(&grammar.forms, form))
        .with("reaches", list(&Vec::from_iter(grammar.reaches.iter().zip(&model.actions)), reach))
}

fn term(Term { thing, label, words, heads }: &Term) -> Record {
    Record::new("term")
        .with("thing", *thing)
        .with("label", &**label)
        .with("words", words.clone())
        .with("heads", heads.clone())
}
