//! Scenarios in linear logic: resources, events that turn some into others, and a goal.

mod graph;
mod read;

pub use graph::Narrative;

use super::tokens::TokenGame;
use super::writing::Code;
use super::{Imported, bounds};
use crate::base::diagnostic::Diagnostic;

use crate::base::source::Source;
use crate::model::plain_net::{Arcs, PlainNet, Tokens};

/// A scenario. It is won, and so ends, as soon as its goal is met.
pub struct Scenario {
    /// The resources are its first places. Each of the rest is marked until some event has been used.
    pub(crate) net: PlainNet,
    resources: usize,
    goal: Arcs,
    is_exact: bool,
    remarks: Vec<String>,
}

impl Scenario {
    /// Reads a scenario, or gives its first error.
    pub fn read(source: &Source) -> Result<Scenario, Diagnostic> {
        read::read(source)
    }

    /// What looks like a slip.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// Makes a story with an action for each event. Without a `bound` on each resource, one is found.
    pub fn story(&self, bound: Option<u64>) -> Result<Imported, Diagnostic> {
        let bounds = bounds::of(&self.net, bound, |marking| self.is_won(marking))?;
        let game = TokenGame::new(&self.net, "have");
        let tests = (0..self.resources).filter(|&place| self.is_exact || self.wanted(place) > 0).map(|place| {
            format!("{} {} {}", game.counter(place), if self.is_exact { "==" } else { ">=" }, self.wanted(place))
        });
        let goal = Some(tests.collect::<Vec<_>>().join(" && ")).filter(|tests| !tests.is_empty());
        let win =
            Code::block(format!("start thread ({})", goal.unwrap_or("true".into())), vec![Code::line("+game.win;")]);
        let head = Code::comment("Imported from a scenario in linear logic.");
        let code = [head].into_iter().chain(game.write(&bounds.most)).chain([Code::line(""), win]);
        Ok(Imported { story: code.map(|code| code.to_string()).collect(), remarks: Vec::from_iter(bounds.remark) })
    }

    fn wanted(&self, place: usize) -> Tokens {
        self.goal.binary_search_by_key(&place, |arc| arc.0).map_or(0, |at| self.goal[at].1)
    }

    fn is_won(&self, marking: &[Tokens]) -> bool {
        let is_met =
            |place| marking[place] == self.wanted(place) || !self.is_exact && marking[place] > self.wanted(place);
        (0..self.resources).all(is_met)
    }

    /// Such as "2 coin, key"; nothing is "1".
    fn describe(&self, arcs: impl IntoIterator<Item = (usize, Tokens)>, separator: &str) -> String {
        let name = |(place, tokens): (usize, Tokens)| match (tokens, &self.net.places[place].0) {
            (1, name) => name.clone(),
            (_, name) => format!("{tokens} {name}"),
        };
        let names: Vec<String> = arcs.into_iter().filter(|arc| arc.0 < self.resources && arc.1 > 0).map(name).collect();
        if names.is_empty() { "1".into() } else { names.join(separator) }
    }
}
