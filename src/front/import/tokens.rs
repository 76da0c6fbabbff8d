//! Writes a net as a story: a counter for each place, and an action for each transition.

use super::writing::{Code, Namer};
use crate::model::plain_net::{PlainNet, PlainTransition, Tokens};
use std::collections::BTreeMap;

pub struct TokenGame<'a> {
    net: &'a PlainNet,
    owner: &'static str,
    fields: Vec<String>,
}

impl<'a> TokenGame<'a> {
    /// `owner` is the object that has the counters.
    pub fn new(net: &'a PlainNet, owner: &'static str) -> Self {
        let mut namer = Namer::default();
        TokenGame { net, owner, fields: net.places.iter().map(|place| namer.name(&place.0, "place")).collect() }
    }

    pub fn counter(&self, place: usize) -> String {
        format!("{}.{}", self.owner, self.fields[place])
    }

    /// The word of each transition's command.
    pub fn commands(&self) -> Vec<String> {
        let mut namer = Namer::default();
        self.net.transitions.iter().map(|transition| namer.name(&transition.name, "event")).collect()
    }

    pub fn write(&self, bounds: &[Tokens]) -> Vec<Code> {
        let counter = |((field, bound), (_, tokens)): ((&String, &Tokens), &(String, Tokens))| match tokens {
            0 => format!("{field} 0 {bound}"),
            _ => format!("{field} 0 {bound} = {tokens}"),
        };
        let counters = Code::list("counter", self.fields.iter().zip(bounds).zip(&self.net.places).map(counter));
        let action = |(transition, word)| Code::block(format!("(you, {word})"), self.body(transition));
        let actions = self.net.transitions.iter().zip(self.commands()).map(action);
        [Code::block(format!("object {}", self.owner), vec![counters]), Code::line("")]
            .into_iter()
            .chain(actions)
            .collect()
    }

    fn body(&self, transition: &PlainTransition) -> Vec<Code> {
        let needs: Vec<String> =
            transition.inputs.iter().map(|&(place, n)| format!("{} >= {n}", self.counter(place))).collect();
        let mut changes = BTreeMap::<usize, i128>::new();
        for (sign, arcs) in [(-1, &transition.inputs), (1, &transition.outputs)] {
            arcs.iter().for_each(|&(place, tokens)| *changes.entry(place).or_default() += sign * i128::from(tokens));
        }
        let change = |(place, change): (usize, i128)| match change {
            0 => None,
            1 | -1 => Some(format!("{}{};", self.counter(place), if change > 0 { "++" } else { "--" })),
            _ => Some(format!("{} {} {};", self.counter(place), if change > 0 { "+=" } else { "-=" }, change.abs())),
        };
        let require = (!needs.is_empty()).then(|| format!("require {};", needs.join(" && ")));
        require.into_iter().chain(changes.into_iter().filter_map(change)).map(Code::Line).collect()
    }
}
