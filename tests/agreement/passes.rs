//! What `analyze` reports is true of every turn that can be played.

use super::untimed;
use super::{Case, for_each_story};
use nfg::model::interpreter::Verdict;
use nfg::model::*;
use nfg::{Fact, Useless};
use std::collections::HashMap;

fn all_hold(facts: &Option<Vec<Fact>>, model: &Model, state: &State) -> bool {
    let holds = |fact: &Fact| {
        let var = model
            .vars
            .iter()
            .position(|var| (&var.name, var.kind.noun()) == (&fact.variable.name, fact.variable.kind))
            .unwrap();
        fact.values.iter().any(|value| match value.split_once("..") {
            Some((min, max)) => (min.parse().unwrap()..=max.parse().unwrap()).contains(&state[var]),
            None => *value == model.describe_value(var, state[var]),
        })
    };
    facts.as_ref().is_some_and(|facts| facts.iter().all(holds))
}

#[test]
fn conditions_matches_and_followers_hold_on_every_turn() {
    let mut reasons: HashMap<String, usize> = HashMap::new();
    for_each_story(400, 600, |Case { story, graph, .. }| {
        let (model, analysis) = (story.model(), story.analyze(None, &untimed()).unwrap());
        // The conditions are about an action's own body, so it is run without the rest of the turn.
        let mut bare = nfg::Story::compile(story.source()).unwrap().into_model();
        bare.after_turn.clear();
        let changed_by = |state: usize, edge: &super::brute::Edge| {
            let (mut after, mut luck) = (graph.states[state].clone(), edge.turn.luck.iter());
            assert_eq!(
                bare.take_turn(&mut after, edge.action, &mut |_, _| *luck.next().unwrap()).verdict,
                Verdict::Kept
            );
            (after != graph.states[state], after)
        };
        for (index, state) in graph.states.iter().enumerate() {
            for edge in graph.kept(index) {
                let (report, (is_changed, after)) = (&analysis.actions[edge.action], changed_by(index, edge));
                assert!(all_hold(&report.pre, model, state), "{report:?}");
                assert!(all_hold(&report.post, model, &after), "{report:?}");
                assert_ne!(report.useless, Some(Useless::Impossible));
                if is_changed {
                    assert!(all_hold(&report.accurate_match, model, state), "{report:?}");
                    for next in graph.kept(edge.to).filter(|next| !report.can_follow.contains(&next.action)) {
                        assert!(!changed_by(edge.to, next).0, "{} can follow {report:?}", model.command(next.action));
                    }
                }
            }
        }
        for action in &analysis.actions {
            *reasons.entry(format!("{:?}", action.useless)).or_default() += 1;
        }
    });
    assert_eq!(reasons.len(), 5, "the stories should meet every reason for being useless: {reasons:?}");
}
