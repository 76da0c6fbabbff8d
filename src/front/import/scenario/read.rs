//! Reads a scenario, a line at a time.

use super::Scenario;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::front::import::bounds::too_many;
use crate::model::plain_net::{Arcs, PlainNet, PlainTransition, Tokens, summed};
use indexmap::{IndexMap, IndexSet};
use unicode_normalization::UnicodeNormalization;

const FORMS: &str = "a line is `resources: a, b`, `NAME: a * b -o c`, `reusable NAME: …`, `goal: c` or `exact goal: c`";

struct Reader<'a> {
    source: &'a Source,
    /// Each resource, and where it is first named.
    resources: IndexMap<String, Span>,
}

pub fn read(source: &Source) -> Result<Scenario, Diagnostic> {
    let mut reader = Reader { source, resources: IndexMap::new() };
    let (mut first, mut events, mut goal) = (Arcs::new(), IndexMap::new(), None);
    let lines = source.text().lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    for line in lines.filter(|line| !line.is_empty()) {
        let (head, rest) =
            line.split_once(':').ok_or_else(|| reader.error(line, "this line has no `:`").help(FORMS))?;
        let lower_case = head.to_lowercase();
        match lower_case.split_whitespace().collect::<Vec<_>>()[..] {
            ["resources"] if rest.trim().is_empty() => {}
            ["resources"] => first.extend(reader.product(rest)?),
            ["goal"] | ["exact", "goal"] => {
                if goal.replace((reader.product(rest)?, lower_case.starts_with("exact"))).is_some() {
                    return Err(reader.error(head, "this is a second goal"));
                }
            }
            ref words @ ([_] | ["reusable", _]) => {
                let name = head.split_whitespace().last().unwrap_or(head);
                let sides = rest.split_once("-o").or_else(|| rest.split_once('⊸'));
                let (spent, gained) = sides.ok_or_else(|| reader.error(line, "this event has no `-o`").help(FORMS))?;
                let (name, inputs, outputs) = (reader.name(name)?, reader.product(spent)?, reader.product(gained)?);
                let event = PlainTransition { name: name.clone(), is_choice: true, inputs, outputs };
                if events.insert(name, (event, words.len() == 2)).is_some() {
                    return Err(reader.error(head, "an event above has this name too"));
                }
            }
            _ => return Err(reader.error(head, "an event's name is one word").help(FORMS)),
        }
    }
    let (goal, is_exact) = goal.ok_or_else(|| Diagnostic::error("the scenario has no goal").help(FORMS))?;

    let mut net =
        PlainNet { places: reader.resources.keys().map(|name| (name.clone(), 0)).collect(), transitions: Vec::new() };
    for (place, tokens) in summed(first) {
        net.places[place].1 =
            Some(tokens).filter(|&tokens| tokens <= limits::TOKENS).ok_or_else(|| too_many("a resource has"))?;
    }
    let made = events.values().flat_map(|(event, _)| &event.outputs).map(|arc| arc.0).collect::<IndexSet<_>>();
    let never_had =
        reader.resources.iter().enumerate().filter(|&(place, _)| net.places[place].1 == 0 && !made.contains(&place));
    let remark = |(_, (name, &span))| format!("Nothing gives `{name}`, which line {} asks for.", source.line(span));
    let remarks = never_had.map(remark).collect();
    for (mut event, is_reusable) in events.into_values() {
        // An event is itself a resource, which using it spends.
        if !is_reusable {
            event.inputs.push((net.places.len(), 1));
            net.places.push((format!("{} unused", event.name), 1));
        }
        net.transitions.push(event);
    }
    Ok(Scenario { resources: reader.resources.len(), net, goal, is_exact, remarks })
}

impl Reader<'_> {
    /// `part` is a slice of the source.
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.source.text().as_ptr().addr();
        Span::new(start, start + part.len())
    }

    fn error(&self, part: &str, problem: &str) -> Diagnostic {
        Diagnostic::error(problem).at(self.span(part))
    }

    fn name(&self, word: &str) -> Result<String, Diagnostic> {
        let name: String = word.nfc().collect();
        let is_name = name.chars().all(|c| c.is_alphanumeric() || "_'".contains(c)) && name.parse::<u128>().is_err();
        if is_name {
            Ok(name)
        } else {
            Err(self.error(word, "a name is made of letters, digits, `_` and `'`").help(FORMS))
        }
    }

    /// Such as `key * 3 coin`, or `1` for nothing.
    fn product(&mut self, text: &str) -> Result<Arcs, Diagnostic> {
        let mut arcs = Arcs::new();
        for factor in text.split(['*', '⊗', ',']) {
            let (count, word) = match factor.split_whitespace().collect::<Vec<_>>()[..] {
                ["1"] => continue,
                [word] if word.parse::<u128>().is_ok() => {
                    return Err(self.error(word, "a number goes straight before its resource").help("write `3 coin`"));
                }
                [word] => (Some(1), word),
                [count, word] => (count.parse::<Tokens>().ok().filter(|&count| count > 0), word),
                [] => return Err(self.error(factor, "a resource is missing here").help("write `1` for nothing")),
                _ => (None, factor),
            };
            let count = count.ok_or_else(|| {
                self.error(factor.trim(), "expected a resource, or a number and a resource")
                    .help("join resources with `*`")
            })?;
            let (name, span) = (self.name(word)?, self.span(word));
            let entry = self.resources.entry(name);
            arcs.push((entry.index(), count));
            entry.or_insert(span);
        }
        let arcs = summed(arcs);
        if arcs.iter().any(|arc| arc.1 > limits::TOKENS) {
            Err(too_many("this is").at(self.span(text)))
        } else {
            Ok(arcs)
        }
    }
}
