//! The figures in words.

use super::{Complexity, Concurrence, Impartiality, Metrics, Narratives};
use crate::base::words::{counted, grouped, percent};
use crate::questions::solve::Verdict;

impl Metrics {
    /// Each figure's name, and its value in words.
    pub fn rows(&self) -> Vec<[String; 2]> {
        let row = |name: &str, value: Option<String>| [name.into(), value.unwrap_or("unknown".into())];
        let only = |turns: usize| {
            if turns < self.turns { format!("only up to {}: ", counted(turns, "turn")) } else { String::new() }
        };
        let complexity = match self.complexity {
            Complexity { verdict: Verdict::Unwinnable, .. } => "there is no win".into(),
            Complexity { at_least, at_most: None, .. } => {
                format!("any win takes at least {}", counted(at_least, "turn"))
            }
            Complexity { at_least, at_most: Some(most), .. } if at_least == most => {
                format!("the shortest win takes {}", counted(most, "turn"))
            }
            Complexity { at_least, at_most: Some(most), .. } => {
                format!("the shortest win takes from {at_least} to {most} turns")
            }
        };
        let impartiality = |Impartiality { chance, exact, plays, interval: [low, high] }| match exact {
            true => format!("a random player wins {} of the time (exact)", percent(chance)),
            false => format!(
                "a random player wins {} of the time (sampled: {} plays; 95% sure to be from {} to {})",
                percent(chance),
                grouped(plays),
                percent(low),
                percent(high)
            ),
        };
        let narratives = |Narratives { turns, all, won, lost, stuck, unfinished }: &Narratives| {
            let [all, won, lost, stuck, unfinished] = [all, won, lost, stuck, unfinished].map(grouped);
            format!(
                "{}{all}, of which {won} won, {lost} lost, {stuck} left with no command, and {unfinished} still going, \
                 in a dead end or not",
                only(*turns)
            )
        };
        let concurrence = |Concurrence { actors: [a, b], turns, meetings }: &Concurrence| match *meetings {
            None => format!("{}there is no win for {a} and {b} to meet in", only(*turns)),
            Some([fewest, most]) if fewest == most => {
                format!("{}in every win, {a} and {b} meet {}", only(*turns), counted(most, "time"))
            }
            Some([fewest, most]) => {
                format!("{}in a win, {a} and {b} meet from {fewest} to {}", only(*turns), counted(most, "time"))
            }
        };
        let mut rows =
            vec![row("Complexity", Some(complexity)), row("Impartiality", self.impartiality.map(impartiality))];
        rows.extend(self.concurrence.iter().map(|pair| row("Concurrence", pair.as_ref().map(concurrence))));
        rows.push(row("Narratives", self.narratives.as_ref().map(narratives)));
        rows
    }
}
