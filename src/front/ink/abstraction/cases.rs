//! Runs a segment once for each way that its forks can go, and makes one case of them all.

use super::precision::{Blame, Knob};
use super::segment::{Deed, Fork, Segment};
use super::{Abstraction, Node, Note, Outcome};
use crate::base::budget::{Budget, Stop};
use crate::model::program::VarId;
use crate::model::program::flow::{Case, Decision, Location, Step, Unfolding};
use indexmap::IndexMap;
use std::collections::BTreeMap;

pub fn learn(
    abstraction: &mut Abstraction,
    at: Location,
    state: &[i64],
    budget: &Budget,
) -> Result<(Case, Note), Stop> {
    const MOST_PATHS: usize = 1 << 16;
    /// A case cannot be paused, and each of its paths may be very long.
    const MOST_WORK: u64 = 1 << 22;
    let began = budget.spent();
    let Node::Point(point) = abstraction.node(at).clone() else { unreachable!("a final location has no cases") };
    let state = Vec::from_iter(abstraction.variables(at).iter().copied().zip(state.iter().copied()));
    let mut needs = BTreeMap::<VarId, (i64, i64)>::new();
    let mut steps = IndexMap::<Step, Vec<Deed>>::new();
    let (mut paths, mut script) = (Vec::new(), Some(Vec::new()));
    while let Some(forks) = script {
        let surprises = abstraction.surprises;
        let mut segment = Segment::new(abstraction, &state, forks, budget);
        let mut ends = segment.run(&point)?;
        // With other assumptions, the same script would meet other forks.
        if segment.abstraction.surprises > surprises {
            (paths, script) = (Vec::new(), Some(Vec::new()));
            continue;
        }
        let is_too_much = paths.len() == MOST_PATHS || budget.spent() - began > MOST_WORK;
        if is_too_much {
            ends = vec![segment.finish(Outcome::Lost([Knob::Width].into()))];
        }
        let deeds = segment.deeds(segment.deeds.len());
        let mut number = |step: Step, deeds: Vec<Deed>| {
            let entry = steps.entry(step);
            let index = entry.index();
            entry.or_insert(deeds);
            Decision::Step(index)
        };
        let leaf = Decision::Free(ends.into_iter().map(|step| number(step, deeds.clone())).collect());
        for (outcome, deeds_before) in std::mem::take(&mut segment.passed) {
            let deeds = segment.deeds(deeds_before);
            number(segment.finish(outcome), deeds);
        }
        for (var, (min, max)) in segment.needs {
            let all = needs.entry(var).or_insert((min, max));
            *all = (all.0.max(min), all.1.min(max));
        }
        script = next_script(&segment.forks).filter(|_| !is_too_much);
        paths.push((segment.forks, leaf));
    }
    let mut note = Note { steering: Blame::new(), blame: Blame::new(), deeds: Vec::new() };
    let decision = decision(&paths, 0, &mut note);
    let (steps, deeds) = steps.into_iter().unzip();
    let needs = needs.into_iter().map(|(var, (min, max))| (var, min, max)).collect();
    Ok((Case { needs, steps, decision }, Note { deeds, ..note }))
}

/// The forks of the next path, as far as they are settled.
pub fn next_script(forks: &[Fork]) -> Option<Vec<Fork>> {
    let last = forks.iter().rposition(|fork| fork.taken + 1 < fork.ways)?;
    let mut script = forks[..=last].to_vec();
    script[last].taken += 1;
    Some(script)
}

/// Of some paths that agree on their first forks.
fn decision(paths: &[(Vec<Fork>, Decision)], depth: usize, note: &mut Note) -> Decision {
    let Some(fork) = paths[0].0.get(depth) else { return simplified(paths[0].1.clone()) };
    let ways = paths.chunk_by(|a, b| a.0[depth].taken == b.0[depth].taken);
    let parts = Vec::from_iter(ways.map(|paths| decision(paths, depth + 1, note)));
    let Some(blame) = &fork.hidden_by else { return simplified(Decision::Free(parts)) };
    note.blame.extend(blame);
    if parts.iter().any(|part| *part != parts[0]) {
        note.steering.extend(blame);
    }
    simplified(Decision::Hidden(parts))
}

fn simplified(decision: Decision) -> Decision {
    let (parts, is_free) = match decision {
        Decision::Free(parts) => (parts, true),
        Decision::Hidden(parts) => (parts, false),
        step => return step,
    };
    let mut flat = Vec::new();
    for part in parts {
        match (part, is_free) {
            (Decision::Free(inner), true) | (Decision::Hidden(inner), false) => flat.extend(inner),
            (part, _) => flat.push(part),
        }
    }
    flat.sort();
    flat.dedup();
    match (flat.len(), is_free) {
        (1, _) => flat.remove(0),
        (_, true) => Decision::Free(flat),
        (_, false) => Decision::Hidden(flat),
    }
}
