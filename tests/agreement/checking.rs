//! `check` and `--count` give the answers of brute force, with each reduction on and off.

use super::blaming::{Guilt, Judge};
use super::truth::{Truth, found, replay, spans};
use super::warning::assert_warnings;
use super::{Case, for_each_errand, for_each_saga, for_each_story, untimed};
use crate::seeds::if_thorough;
use nfg::model::interpreter::Verdict;

use nfg::threshold::are_tiny;
use nfg::{Blame, Budget, CheckOptions, Checking, Finding, Report, Response, Span, Story};
use std::collections::{BTreeMap, BTreeSet};

fn guilt_of(finding: &Finding) -> Guilt {
    match (finding.diagnostic.code, finding.blame.unwrap()) {
        (Some("deadline"), Blame::Clock) => Guilt::Deadline(finding.span()),
        (_, Blame::Action) => Guilt::Action(finding.span()),
        (_, Blame::Event) => Guilt::Event(finding.span()),
        (_, Blame::Clock) => Guilt::Clock(finding.span()),
    }
}

/// The replay must end with a point of no return.
fn guilt_shown(story: &Story, truth: &Truth, judge: &mut Judge, finding: &Finding) -> Guilt {
    let (before, after, reply) = replay(story, truth.graph, finding);
    assert!(truth.is_dead(after));
    let Some(step) = finding.path.as_ref().unwrap().steps.last() else { return Guilt::Action(truth.model.start_span) };
    let action = truth.model.action_for(&step.command, &truth.graph.states[before]).unwrap();
    assert!(truth.can_win[before]);
    judge.turn(&truth.graph.states[before], action, &reply.luck)
}

fn assert_dead_ends(story: &Story, truth: &Truth, judge: &mut Judge, guilt: &BTreeSet<Guilt>, report: &Report) {
    let is_reported = |own: &&Guilt| match own {
        Guilt::Waived(_) => false,
        Guilt::Deadline(span) => !guilt.contains(&Guilt::Clock(*span)) && !guilt.contains(&Guilt::Event(*span)),
        _ => true,
    };
    // A thread that is guilty in two ways is reported for either.
    let place = |own: &Guilt| (own.span(), matches!(own, Guilt::Deadline(_)));
    let mut reported = Vec::from_iter(found(report, &["dead-end", "deadline"]).map(|own| place(&guilt_of(own))));
    reported.sort();
    assert_eq!(reported, Vec::from_iter(BTreeSet::from_iter(guilt.iter().filter(is_reported).map(place))), "{guilt:?}");
    let is_proved = report.proved.iter().any(|proof| proof.contains("no player can get stuck"));
    assert_eq!(is_proved, truth.is_winnable() && truth.fatal().is_empty());

    for finding in found(report, &["dead-end", "deadline"]) {
        assert_eq!(guilt_shown(story, truth, judge, finding), guilt_of(finding));
    }
    // What it says of the player's fate is true, too.
    for finding in found(report, &["dead-end"]) {
        let mut layer = BTreeSet::from([replay(story, truth.graph, finding).1]);
        let longest = (0..=truth.graph.states.len()).find(|_| {
            layer = layer.iter().flat_map(|&state| truth.moves(state).map(|edge| edge.to)).collect();
            layer.is_empty()
        });
        let fate = finding.diagnostic.notes.last().unwrap();
        assert_eq!(fate.contains("for ever"), longest.is_none(), "{fate}");
        assert!(longest.is_none_or(|turns| turns == 0 || fate.contains(&format!(" {turns} turn"))), "{fate}");
    }
}

fn assert_errors(story: &Story, truth: &Truth, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    assert!(report.disagreement.is_none(), "{:?}", report.disagreement);
    assert_eq!((report.complete, &report.undecided, report.winnable), (true, &Vec::new(), Some(truth.is_winnable())));
    assert_eq!(found(report, &["unwinnable"]).count(), usize::from(!truth.is_winnable()));

    let faults =
        truth.turns().filter_map(|turn| if let Verdict::Fault(span) = turn.verdict { Some(span) } else { None });
    assert_eq!(spans(report, &["fault"]), faults.collect());
    for finding in found(report, &["fault"]) {
        assert_eq!(replay(story, graph, finding).2.response, Response::Fault(finding.span()));
    }

    let claims: BTreeMap<Span, Vec<usize>> = model
        .assertions
        .iter()
        .filter_map(|assertion| Some((assertion.span, truth.failures(&assertion.claim)?)))
        .collect();
    assert_eq!(
        spans(report, &["assertion"]),
        truth.turns().flat_map(|turn| &turn.broken_asserts).chain(claims.keys()).copied().collect()
    );
    for finding in found(report, &["assertion"]).filter(|finding| finding.path.is_some()) {
        let (_, after, reply) = replay(story, graph, finding);
        assert!(
            claims
                .get(&finding.span())
                .map_or(reply.broken_asserts.contains(&finding.span()), |failures| failures.contains(&after))
        );
    }
}

/// Checks with every reduction; and at the usual sizes with none, and with one of the mixtures. Gives the findings.
fn assert_findings(Case { seed, story, graph, .. }: &Case) -> Vec<Finding> {
    let (truth, mut judge, mut findings) = (Truth::of(graph), Judge::new(graph.model), Vec::new());
    let guilt = judge.story(&truth);
    let mixtures = [15, 0, 1 + seed / 8 % 14];
    for &bits in if are_tiny() { &mixtures[..1] } else { &mixtures } {
        let options = CheckOptions {
            notes: true,
            every_warning: true,
            slice: bits & 1 > 0,
            background: bits & 2 > 0,
            regions: bits & 4 > 0,
            shorthands: bits & 8 > 0,
        };
        let report = story.check(&options, &untimed());
        assert_errors(story, &truth, &report);
        if let Some(guilt) = &guilt {
            assert_dead_ends(story, &truth, &mut judge, guilt, &report);
            assert_warnings(story, &truth, guilt, &report);
        }
        findings.extend(report.findings);
    }
    findings
}

#[test]
fn findings_agree_with_brute_force() {
    let mut codes = BTreeSet::from([Some("deadline")]);
    for_each_story(240, 1200, |case| codes.extend(assert_findings(case).iter().map(|own| own.diagnostic.code)));
    assert_eq!(codes.len(), nfg::KINDS.len(), "the stories should meet every other kind of finding: {codes:?}");
}

#[test]
fn blame_agrees_with_brute_force() {
    let mut kinds = std::collections::HashSet::new();
    for_each_errand(100, 2500, |case| {
        let findings = assert_findings(case);
        kinds.extend(findings.iter().filter(|own| own.blame.is_some()).map(|own| (own.diagnostic.code, own.blame)));
    });
    assert_eq!(kinds.len(), 4, "the stories should meet each kind of blame, and a deadline: {kinds:?}");
}

#[test]
fn games_with_many_mechanisms_agree_with_brute_force() {
    for_each_saga(60, 1500, |case| _ = assert_findings(case));
}

#[test]
fn a_check_from_the_middle_is_about_what_can_follow() {
    let mut dead_ends = 0;
    for_each_errand(40, 2500, |Case { seed, story, graph, .. }| {
        let (truth, mut game, mut rng) = (Truth::of(graph), story.play(*seed), fastrand::Rng::with_seed(*seed));
        for _ in 0..4 {
            rng.choice(game.choices()).inspect(|command| _ = game.play(command));
        }
        let mut onward = indexmap::IndexSet::from([graph.states.get_index_of(game.state()).unwrap()]);
        for next in 0.. {
            let Some(&state) = onward.get_index(next) else { break };
            onward.extend(graph.kept(state).map(|edge| edge.to));
        }
        let report = story.check_with(Checking { from: Some(&game), ..Checking::default() }, &untimed()).unwrap();
        assert_eq!((report.complete, report.winnable), (true, Some(truth.can_win[onward[0]])));
        let (mut judge, guilt) = (Judge::new(graph.model), |own: &Guilt| own.span());
        let real = judge.turns(&truth, onward.iter().copied());
        assert_eq!(spans(&report, &["dead-end", "deadline"]), real.iter().filter_map(guilt).collect());
        for finding in found(&report, &["dead-end", "deadline"]) {
            assert!(finding.path.as_ref().unwrap().steps.starts_with(&game.path().steps));
            assert_eq!(guilt_shown(story, &truth, &mut judge, finding), guilt_of(finding));
            dead_ends += 1;
        }
    });
    assert!(dead_ends > 0);
}

#[test]
fn counts_agree_with_brute_force() {
    for_each_story(300, 3000, |Case { story, graph, .. }| {
        let (truth, count) = (Truth::of(graph), story.count_states(&untimed()).unwrap());
        let how_many = |is_it: &dyn Fn(usize) -> bool| truth.all().filter(|&state| is_it(state)).count().to_string();
        assert_eq!(count.states, how_many(&|_| true));
        assert_eq!(count.can_win, how_many(&|state| truth.is_playing(state) && truth.can_win[state]));
        assert_eq!(count.dead, how_many(&|state| truth.is_dead(state)));
        assert_eq!(count.won, how_many(&|state| truth.holds(&graph.model.won(), state)));
    });
}

/// Gives the number of errors found by incomplete checks, and the number of those checks that prove there is no fault.
fn assert_true_when_cut_short(Case { story, graph, .. }: &Case) -> (usize, usize) {
    let (truth, mut judge, mut counts) = (Truth::of(graph), Judge::new(graph.model), (0, 0));
    let fault = |verdict: Verdict| if let Verdict::Fault(span) = verdict { Some(span) } else { None };
    let faults: BTreeSet<Span> = truth.turns().filter_map(|turn| fault(turn.verdict)).collect();
    let failing = graph.model.assertions.iter().filter(|assertion| truth.failures(&assertion.claim).is_some());
    let broken = truth.turns().flat_map(|turn| turn.broken_asserts.iter().copied());
    let broken: BTreeSet<Span> = broken.chain(failing.map(|assertion| assertion.span)).collect();
    let Some(guilt) = judge.story(&truth) else { return counts };
    let guilty: BTreeSet<Span> = guilt.iter().filter_map(Guilt::span).collect();
    for kilobytes in [16, 64, 160, 400] {
        let report = story.check(&CheckOptions::default(), &Budget::new(std::time::Duration::MAX, kilobytes << 10));
        assert!(
            report.disagreement.is_none() && report.winnable.is_none_or(|winnable| winnable == truth.is_winnable())
        );
        for (code, real) in [("fault", &faults), ("assertion", &broken)] {
            let (reported, is_open) = (spans(&report, &[code]), report.open.iter().any(|open| open.code == code));
            assert!(if is_open { reported.is_subset(real) } else { reported == *real }, "{code} in {kilobytes} KB");
        }
        assert!(!report.complete || spans(&report, &["dead-end", "deadline"]) == guilty, "{kilobytes} KB");
        // A search that is cut short may take a script's deed for its action's. But the dead end is real, and not meant.
        for finding in found(&report, &["dead-end", "deadline"]).filter(|finding| finding.path.is_some()) {
            assert!(!matches!(guilt_shown(story, &truth, &mut judge, finding), Guilt::Waived(_)), "{kilobytes} KB");
        }
        let claims = |words: &str| report.proved.iter().any(|proof| proof.contains(words));
        assert!(!claims("fault") || faults.is_empty());
        assert!(!claims("assertion") || broken.is_empty());
        assert!(!claims("get stuck") || truth.fatal().is_empty());
        if report.causes.open > 0 {
            counts.0 += found(&report, &["dead-end", "fault", "assertion"]).count();
            counts.1 += usize::from(claims("fault"));
        }
    }
    counts
}

/// Too little memory stops a check at every stage in turn, and leaves it to the hunts and the cheaper proofs.
#[test]
fn a_check_that_is_cut_short_says_only_what_is_true() {
    let mut counts = Vec::new();
    for_each_story(if_thorough(120), 600, |case| counts.push(assert_true_when_cut_short(case)));
    for_each_errand(if_thorough(20), 1500, |case| counts.push(assert_true_when_cut_short(case)));
    assert!(counts.iter().any(|count| count.0 > 0) && counts.iter().any(|count| count.1 > 0));
}
