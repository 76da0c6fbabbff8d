//! The abstractions by themselves prove only what brute force finds true, and prove much of that.

use super::blaming::{Guilt, Judge};
use super::truth::Truth;
use super::{Case, for_each_errand, for_each_gamble, for_each_saga, for_each_story, untimed};
use crate::seeds::if_thorough;
use nfg::Span;
use nfg::model::interpreter::Verdict;
use std::collections::BTreeSet;

/// Gives how many of the suspects that are not to blame are cleared, and how many there are.
fn assert_only_truths(Case { story, graph, .. }: &Case) -> [usize; 2] {
    let (model, truth) = (graph.model, Truth::of(graph));
    let proofs = nfg::abstract_proofs(model, story.source(), &untimed());
    assert!(!proofs.is_winnable || truth.is_winnable());
    assert!(!proofs.is_sure_to_win || truth.is_sure_to_win());
    for turn in truth.turns() {
        assert!(!matches!(turn.verdict, Verdict::Fault(span) if proofs.safe.contains(&span)));
        assert!(turn.broken_asserts.iter().all(|span| !proofs.true_claims.contains(span)));
    }
    for claim in model.assertions.iter().filter(|own| proofs.true_claims.contains(&own.span)) {
        assert!(truth.failures(&claim.claim).is_none(), "{claim:?}");
    }
    let Some(guilt) = Judge::new(model).story(&truth) else { return [0; 2] };
    let is_an_error = |own: &&Guilt| !matches!(own, Guilt::Deadline(_));
    let guilty: BTreeSet<Span> = guilt.iter().filter(is_an_error).filter_map(Guilt::span).collect();
    assert!(proofs.harmless.is_disjoint(&guilty), "{guilt:?}");
    assert!(proofs.in_time.iter().all(|&clock| !guilt.contains(&Guilt::Deadline(clock))), "{guilt:?}");
    [proofs.harmless.len(), proofs.suspects.difference(&guilty).count()]
}

#[test]
fn abstractions_prove_only_what_is_true() {
    let mut counts = Vec::new();
    for_each_saga(if_thorough(200), 2500, |case| counts.push(assert_only_truths(case)));
    for_each_errand(if_thorough(60), 2500, |case| counts.push(assert_only_truths(case)));
    for_each_story(if_thorough(100), 1200, |case| counts.push(assert_only_truths(case)));
    let [cleared, innocent] = [0, 1].map(|at| counts.iter().map(|count| count[at]).sum::<usize>());
    assert!(10 * cleared >= 9 * innocent, "only {cleared} of {innocent} suspects are cleared");
}

#[test]
fn a_win_is_called_sure_only_if_no_luck_can_spoil_it() {
    let (mut proved, mut sure, mut unsure) = (0, 0, 0);
    for_each_gamble(300, 2500, |Case { story, graph, .. }| {
        let truth = Truth::of(graph);
        let is_proved = nfg::abstract_proofs(graph.model, story.source(), &untimed()).is_sure_to_win;
        assert!(!is_proved || truth.is_sure_to_win());
        proved += usize::from(is_proved);
        *if truth.is_sure_to_win() { &mut sure } else { &mut unsure } += usize::from(truth.is_winnable());
    });
    assert!(
        3 * proved > sure && 4 * unsure > sure,
        "{proved} proved, of {sure} that are sure and {unsure} that are not"
    );
}
