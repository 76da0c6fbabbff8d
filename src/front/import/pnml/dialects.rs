//! What tools add to PNML: what makes no difference to the markings that a net can reach, and what does.

use super::document::{FOREIGN, Part, STANDARD};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::words::{grouped, short_list};
use crate::front::import::writing::one_line;
use crate::model::plain_net::Tokens;
use indexmap::IndexSet;

/// Those that are read, those that are for drawing, and those that only weigh the transitions that can fire.
const KNOWN: &str = "id name source target ref type initialMarking inscription weight priority timed \
    orientation arcpath angle displayName positionX positionY nameOffsetX nameOffsetY markingOffsetX markingOffsetY x y \
    description tagged rate infiniteServer distribution distributionName value a b mean stddev shape scale logMean \
    logStddev firingMode player urgent";

/// Those that can change what fires, each with the values at which it does not. All names are in lower case.
const TELLING: [(&str, &[&str]); 17] = [
    ("capacity", &["", "0", "-1", "inf", "infinity"]),
    ("bound", &["", "0", "-1", "inf", "infinity"]),
    ("invariant", &["", "< inf"]),
    ("guard", &["", "true"]),
    ("condition", &["true"]),
    ("arctype", &["normal"]),
    ("inhibitor", &["false"]),
    ("reset", &["false"]),
    ("hlinitialmarking", &[]),
    ("hlinscription", &[]),
    ("marking", &[]),
    ("token", &[]),
    ("tokens", &[]),
    ("multiplicity", &["1"]),
    ("delay", &[]),
    ("interval", &[]),
    ("lft", &["inf"]),
];

/// Refuses what changes the net's meaning. The remark names what has been passed over unknown.
pub fn vet(parts: &[Part]) -> Result<Option<String>, Diagnostic> {
    let (known, mut unknown) = (IndexSet::<&str>::from_iter(KNOWN.split_whitespace()), IndexSet::new());
    for part in parts {
        for (name, text) in part.properties() {
            let is_a_kind = name == "type" && (part.kind == "arc" || part.labels.contains_key(name));
            let harmless = match TELLING.iter().find(|telling| telling.0.eq_ignore_ascii_case(name)) {
                Some(&(_, harmless)) => harmless,
                // The arcs of TAPAAL are all timed, and their inscriptions say whether it matters.
                None if is_a_kind => &["normal", "regular", "timed"],
                None => {
                    unknown.extend((!known.contains(name)).then_some(name));
                    continue;
                }
            };
            if !harmless.iter().any(|value| value.eq_ignore_ascii_case(text)) {
                let what =
                    if text.is_empty() { format!("`{name}`") } else { format!("the {name} `{}`", one_line(text)) };
                return Err(part.error(format!("{what} {FOREIGN}")).help(STANDARD));
            }
        }
    }
    have_one_priority(parts)?;
    let unknown = Vec::from_iter(unknown.iter().map(|name| format!("`{}`", one_line(name))));
    Ok((!unknown.is_empty()).then(|| format!("Left out, as no part of PNML: {}.", short_list(&unknown, 8, "and"))))
}

/// In a stochastic net, a timed transition gives way to every immediate one.
fn have_one_priority(parts: &[Part]) -> Result<(), Diagnostic> {
    fn priority(part: &Part) -> Option<&str> {
        (part.property("timed") != Some("true")).then(|| part.property("priority").unwrap_or("1"))
    }
    let mut transitions = parts.iter().filter(|part| part.kind == "transition");
    let Some(first) = transitions.next().map(priority) else { return Ok(()) };
    let Some(odd) = transitions.find(|part| priority(part) != first) else { return Ok(()) };
    let what = match first.and(priority(odd)) {
        Some(_) => "a `priority` unlike another's",
        None => "the priority of immediate transitions over `timed` ones",
    };
    Err(odd.error(format!("{what} {FOREIGN}")))
}

/// Reads markings and weights. PIPE writes each as a list of colours and numbers, such as `Default,1`.
#[derive(Default)]
pub struct Counter<'p> {
    colour: Option<&'p str>,
}

impl<'p> Counter<'p> {
    pub fn marking(&mut self, place: &'p Part) -> Result<Tokens, Diagnostic> {
        self.tokens(place, "initialMarking", 0)
    }

    pub fn weight(&mut self, arc: &'p Part) -> Result<Tokens, Diagnostic> {
        match (arc.property("inscription"), arc.property("weight")) {
            (None | Some("[0,inf)"), _) | (Some("1"), Some(_)) => self.tokens(arc, "weight", 1),
            (Some(ages), _) if ages.starts_with(['[', '(']) => {
                Err(arc.error(format!("the time interval `{}` {FOREIGN}", one_line(ages))))
            }
            _ => self.tokens(arc, "inscription", 1),
        }
    }

    fn tokens(&mut self, part: &'p Part, name: &str, least: Tokens) -> Result<Tokens, Diagnostic> {
        let Some(mut text) = part.property(name) else { return Ok(least) };
        let words = Vec::from_iter(text.split(',').map(str::trim));
        if words.len() % 2 == 0 && words[0].parse::<Tokens>().is_err() {
            text = "0";
            for pair in words.chunks(2).filter(|pair| pair[1] != "0") {
                if *self.colour.get_or_insert(pair[0]) != pair[0] {
                    return Err(part.error(format!("a second colour of token, `{}`, {FOREIGN}", one_line(pair[0]))));
                }
                text = pair[1];
            }
        }
        let tokens = text.parse().ok().filter(|tokens| (least..=limits::TOKENS).contains(tokens));
        tokens
            .ok_or_else(|| part.error(format!("`{name}` must be a number from {least} to {}", grouped(limits::TOKENS))))
    }
}
