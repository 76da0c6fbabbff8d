//! On generated stories, `check`, `solve` and `test --generate` agree with brute force.

use super::brute::Truth;
use super::{compiled, for_each_story};
use nfg::front::ink::code::{Op, PartKind};
use nfg::front::ink::runtime::{Game, Status};
use nfg::front::ink::transcript::entries;
use nfg::{Budget, CheckOptions, Finding, InkQuestion, InkStory, Source, Verdict};
use std::collections::{BTreeMap, BTreeSet};

const MOST_STATES: usize = 1500;

fn budget() -> Budget<'static> {
    Budget::default().share(4_000_000)
}

fn after<'s>(story: &'s InkStory, lines: &[String]) -> Game<'s> {
    let (transcript, mut game) = (Source::new("", &lines.join("\n")), Game::for_analysis(story.code(), 0, 50_000));
    for entry in entries(&transcript) {
        let (choice, luck) = entry.read(&transcript, &game).expect("it replays");
        game.play(choice, &luck, &mut ());
        assert_eq!(entry.misfit(&luck, &game), None);
    }
    game
}

#[test]
fn check_agrees_with_brute_force() {
    let (mut codes, mut tried, mut completed) = (BTreeSet::new(), 0, 0);
    for_each_story(150, |story| {
        let (code, source, truth) = (story.code(), story.source(), Truth::of(story.code(), MOST_STATES));
        let report = story.check(&CheckOptions::default(), &budget());
        assert_eq!(report.disagreement, None);
        let of = |codes: &'static [&str]| {
            report.findings.iter().filter(|finding| codes.contains(&finding.diagnostic.code.unwrap()))
        };
        let game_of = |finding: &Finding| after(story, &finding.replay(usize::MAX).unwrap());
        codes.extend(report.findings.iter().map(|finding| finding.diagnostic.code.unwrap()));

        let mut faults = BTreeMap::new();
        for game in of(&["fault", "loose-end"]).map(game_of) {
            let Status::Faulted(pc, _) = game.status else { panic!("a fault does not replay") };
            faults.insert(code.span(pc), game.memory.turns as usize);
        }
        assert!(of(&["endless-loop"]).map(game_of).all(|game| matches!(game.status, Status::Overlong { .. })));
        for finding in of(&["unreachable-text"]) {
            let mut shown = code
                .parts
                .iter()
                .filter(|part| part.kind == PartKind::Text && part.at.iter().any(|pc| truth.run.contains_key(pc)));
            assert!(shown.all(|part| source.line(part.span) != source.line(finding.span())), "{finding:?}");
        }
        for finding in of(&[
            "unreachable-knot",
            "unreachable-choice",
            "unreachable-ending",
            "unreachable-alternative",
            "constant-condition",
        ]) {
            let mut parts = code.parts.iter().filter(|part| part.span == finding.span());
            assert!(parts.any(|part| !part.at.iter().any(|pc| truth.run.contains_key(pc))), "{finding:?}");
        }
        if truth.is_whole {
            assert!(of(&["dead-end"]).map(game_of).all(|game| truth.has_an_ending && truth.is_dead(&game)));
            tried += 1;
            completed += usize::from(report.complete);
        }
        if !report.complete {
            return;
        }
        assert!(truth.faults.keys().all(|&pc| faults.contains_key(&code.span(pc))), "a fault is missed");
        let slips = BTreeSet::from_iter(of(&["assertion", "division-by-zero", "unset-temporary"]).map(Finding::span));
        assert!(truth.slips.keys().all(|&pc| slips.contains(&code.span(pc))), "a slip is missed");
        assert!(!truth.has_a_loop || of(&["endless-loop"]).count() > 0, "a loop is missed");
        if truth.is_whole {
            assert_eq!(slips, truth.slips.keys().map(|&pc| code.span(pc)).collect());
            assert_eq!(of(&["endless-loop"]).count() > 0, truth.has_a_loop);
            assert_eq!(of(&["dead-end"]).count() > 0, truth.has_a_dead_end());
        }
        if truth.is_whole && !nfg::threshold::are_tiny() {
            let fewest = |span| truth.faults.iter().filter(|own| code.span(*own.0) == span).map(|own| *own.1).min();
            assert!(
                faults.iter().all(|(&span, &length)| fewest(span) == Some(length)),
                "{faults:?} {:?}",
                truth.faults
            );
        }
    });
    assert!(completed * 10 >= tried * 9, "only {completed} of {tried} checks are complete");
    for code in [
        "fault",
        "dead-end",
        "endless-loop",
        "assertion",
        "unreachable-text",
        "unreachable-choice",
        "constant-condition",
    ] {
        assert!(codes.contains(code), "no story has a {code}");
    }
}

#[test]
fn solve_finds_the_shortest_way_or_proves_that_there_is_none() {
    let mut verdicts = BTreeSet::new();
    for_each_story(60, |story| {
        let (code, truth) = (story.code(), Truth::of(story.code(), MOST_STATES));
        let detour = code.flows.iter().find(|flow| flow.name == "detour").unwrap();
        let fewest = truth.run.range(detour.code.clone()).map(|own| *own.1).min();
        let solution = story.solve(InkQuestion { goal: Some("detour"), shortest: true }, &budget()).unwrap();
        verdicts.insert(format!("{:?}", solution.verdict));
        let length = solution.path.map(|path| path.choices.len());
        assert!(solution.verdict != Verdict::Unwinnable || fewest.is_none());
        assert!(!truth.is_whole || length.is_none() || fewest.is_some());
        assert!(!truth.is_whole || !solution.shortest || length == fewest, "{length:?} {fewest:?}");

        let solution =
            story.solve(InkQuestion { goal: Some("lit && coins == 2"), shortest: false }, &budget()).unwrap();
        solution.path.iter().for_each(|path| _ = after(story, &path.lines()));
    });
    assert!(verdicts.contains("Winnable") && verdicts.contains("Unwinnable"));
}

#[test]
fn generated_tests_pass_and_leave_out_only_what_no_sound_play_shows() {
    let mut whole = 0;
    for_each_story(60, |story| {
        let (code, truth, suite) =
            (story.code(), Truth::of(story.code(), MOST_STATES), story.generate_tests(&budget()));
        let mut covered = story.nothing_covered();
        for transcript in &suite.transcripts {
            let test = story.test(&Source::new("", transcript), &mut covered);
            assert_eq!((test.updated, test.error), (None, None), "{transcript}");
        }
        let is_shown = |span| {
            code.parts.iter().any(|part| {
                part.span == span
                    && matches!(part.kind, PartKind::Text | PartKind::Choice(_))
                    && part.at.iter().any(|pc| truth.run.contains_key(pc))
            })
        };
        assert!(!suite.unreachable.iter().any(|gap| is_shown(gap.span)));
        let is_sound =
            truth.faults.is_empty() && !truth.has_a_loop && !truth.slips.keys().any(|&pc| code.op(pc) == Op::Assert);
        if truth.is_whole && is_sound && suite.stopped.is_none() {
            assert_eq!(covered.gaps(story.source()).len(), suite.unreachable.len());
            whole += 1;
        }
    });
    assert!(whole > 0);
}

#[test]
fn only_good_endings_count_once_some_are_marked() {
    let mut verdicts = BTreeSet::new();
    for_each_story(60, |plain| {
        let text = plain.source().text();
        // Luck in a menu that has only bad endings left is more than the check tells apart.
        if !text.contains("\n-> END\n")
            || text.lines().any(|line| line.starts_with(['*', '+']) && line.contains("RANDOM"))
        {
            return;
        }
        let story = compiled(&text.replacen("\n-> END\n", "\n-> END // nfg: good\n", 1));
        let (truth, report) = (Truth::of(story.code(), MOST_STATES), story.check(&CheckOptions::default(), &budget()));
        let dead_ends =
            Vec::from_iter(report.findings.iter().filter(|finding| finding.diagnostic.code == Some("dead-end")));
        if truth.is_whole && report.complete {
            assert!(
                dead_ends.iter().all(|finding| truth.is_dead(&after(&story, &finding.replay(usize::MAX).unwrap())))
            );
            assert_eq!(!dead_ends.is_empty(), truth.has_a_dead_end());
            verdicts.insert(dead_ends.is_empty());
        }
    });
    assert_eq!(verdicts.len(), 2);
}
