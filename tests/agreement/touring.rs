//! Generated tests pass, and cover exactly what some play can get to.

use super::untimed;
use super::{Case, for_each_story};
use nfg::model::interpreter::Verdict;
use nfg::{Source, Span};
use std::collections::BTreeSet;

#[test]
fn generated_tests_cover_what_brute_force_reaches() {
    let (mut covered_in_all, mut unreachable_in_all) = (0, 0);
    for_each_story(160, 1200, |Case { story, graph, .. }| {
        let (suite, mut covered) = (story.generate_tests(&untimed()), story.nothing_covered());
        let everything = covered.gaps(story.source());
        for transcript in &suite.transcripts {
            let test = story.test(&Source::new("generated", transcript), &mut covered);
            assert_eq!(test.updated, None);
            assert!(test.error.is_none_or(|error| error.message.starts_with("the assert")), "{transcript}");
        }
        let edges = || graph.edges.iter().flatten();
        let turns = edges().map(|edge| &edge.turn).chain(graph.firsts.iter().map(|first| &first.1));
        let mut reached: BTreeSet<Span> = turns.flat_map(|turn| turn.speakers.clone()).collect();
        let kept = edges().filter(|edge| edge.turn.verdict == Verdict::Kept);
        reached.extend(kept.map(|edge| graph.model.actions[edge.action].span));
        let missed = Vec::from_iter(everything.iter().filter(|gap| !reached.contains(&gap.span)).cloned());
        assert_eq!((&suite.undecided, &suite.unreachable), (&Vec::new(), &missed));
        assert_eq!(covered.gaps(story.source()), missed);
        covered_in_all += everything.len() - missed.len();
        unreachable_in_all += missed.len();
    });
    assert!(covered_in_all > 0 && unreachable_in_all > 0);
}
