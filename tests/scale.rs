//! Large stories work, and stories past a limit are refused. Nothing here is timed: a hang is the failure.

use crate::generators::estate::{Estate, Flaw, Hands};
use crate::generators::shapes::Shape;
use crate::generators::{town::town, trade::trade};
use nfg::{Budget, CheckOptions, Engine, Question, Severity, Solution, Source, Stop, Story, Verdict};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).unwrap_or_else(|errors| panic!("{}", errors[0].message))
}

fn solve(story: &Story) -> Solution {
    story.solve(&Question::default(), &Budget::new(Duration::MAX, Budget::DEFAULT_MEMORY)).unwrap()
}

fn refusal(text: &str) -> String {
    let source = Source::new("story.nfg", text);
    let errors = Story::compile(&source).map(drop).expect_err("it should be refused");
    errors[0].render(&source, false)
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// Puts a story through everything that walks its code.
fn exercise(text: &str) -> usize {
    let story = compile(text);
    story.analyze(Some(&[0]), &Budget::default()).unwrap();
    story.petri_net(&Budget::default()).unwrap();
    solve(&story).paths[0].steps.len()
}

#[test]
fn a_chain_of_five_thousand_arms() {
    let arms = each(5000, |n| format!("if (you.n == {n}) you.n = {}; else ", (n + 1000).min(5000)));
    assert_eq!(exercise(&format!("room you {{ counter {{ n 0 5000 }} }} (you, step) {{ {arms} +game.win; }}")), 6);
}

#[test]
fn two_thousand_rooms_with_hooks() {
    let rooms = each(2000, |n| {
        format!(
            "room r{n} {{ state {{ seen }} enter {{ +?r{n}.seen; }} exit {{ \"Bye.\" }} (you, on) {{ move you to r{}; }} }}\n",
            (n + 1) % 2000
        )
    });
    let story = format!(
        "room you in r0; {rooms} (you, home) {{ move you to r0; }} (you, stop) {{ require r1999.seen; +game.win; }}"
    );
    assert_eq!(solve(&compile(&story)).paths[0].steps.len(), 2000);
}

#[test]
fn long_chains_texts_and_comments() {
    let (sum, any, long) = (" + you.n".repeat(3000), " || you.n == 7".repeat(20_000), "na\\n".repeat(500_000));
    let story = format!(
        "room you {{ timer {{ n 0 1 }} }} /* {long} */ // {long}\n (you, wait) {{ \"{long}\" }} (you, go) {{ require 0{sum} > 9{any}; +game.win; }}"
    );
    assert_eq!(exercise(&story), 2);
}

#[test]
fn the_widest_counters() {
    let story = "room you { counter { gold -999999999999 999999999999, debt 0 999999999999 } }
        (you, inherit) { you.gold += 999999999999; you.debt = 5 - you.gold; } (you, retire) { require you.gold > you.debt; +game.win; }
        (you, borrow) { you.gold += 7; }";
    assert_eq!(exercise(story), 3);
}

#[test]
fn nesting_up_to_the_limits() {
    let nested = |inner: &str| format!("{}{inner}{}", "if (you.n < 1) { \"In.\"; ".repeat(95), "}".repeat(95));
    let test = format!("{}you.n < 1{}", "(you.n == 0) == (".repeat(95), ")".repeat(95));
    let story = format!(
        "room you {{ timer {{ n 0 1 }} }} function a() {{ {} }} function b() {{ {} }} (you, go) {{ {} }} (you, wait) {{ }}",
        nested(&format!("require {test}; +game.win;")),
        nested("a();"),
        nested("b();")
    );
    assert_eq!(exercise(&story), 1);
}

#[test]
fn nesting_past_the_limits_is_refused() {
    const DEEP: usize = 100_000;
    for body in [
        format!("require {}true;", "!".repeat(DEEP)),
        format!("require {}true{};", "(true && ".repeat(DEEP), ")".repeat(DEEP)),
        format!("move you to {}here{};", "location(".repeat(DEEP), ")".repeat(DEEP)),
        format!("{} \"In.\";", "if (true) ".repeat(DEEP)),
        format!("{}{}", "chance 5% {".repeat(DEEP), "}".repeat(DEEP)),
    ] {
        assert!(refusal(&format!("(you, go) {{ {body} }}")).contains("nested more than 100 levels"));
    }
    let calls = each(20_000, |n| format!("function f{n}() {{ f{}(); }}\n", n + 1));
    assert!(
        refusal(&format!("{calls} function f20000() {{ }} (you, go) {{ f0(); }}")).contains("more than 300 levels")
    );
    let hooks = each(20_000, |n| format!("room r{n} {{ enter {{ move you to r{}; }} }}\n", n + 1));
    assert!(refusal(&format!("{hooks} room r20000; (you, go) {{ move you to r0; }}")).contains("more than 300 levels"));
    assert!(refusal(&"room r {\n".repeat(DEEP)).contains("is missing"));
}

#[test]
fn expansion_past_the_limits_is_refused() {
    let things = format!("{} all = {{ {} }};", each(100, |n| format!("object o{n};")), each(100, |n| format!("o{n},")));
    let doubling = each(60, |n| format!("function f{n}() {{ f{0}(); f{0}(); }}", n + 1));
    for story in [
        format!("{things} (you, use, all $a, all $b, all $c, all $d) {{ }}"),
        format!("{things} start {{ {}{} }}", "for (all $x) {".repeat(20), "}".repeat(20)),
        format!("{doubling} function f60() {{ }} (you, go) {{ f0(); }}"),
    ] {
        assert!(refusal(&story).contains("expands past the limit"));
    }
    let hooks = each(60, |n| format!("room r{n} {{ enter {{ move you to r{0}; move you to r{0}; }} }}", n + 1));
    assert!(
        refusal(&format!("{hooks} room r60; (you, go) {{ move you to r0; }}"))
            .contains("hooks and scripts expand past the limit")
    );
    let doubtful = format!(
        "room you {{ state {{ a, b }} }} start {{ {} if (you.a) -you.b; }}",
        "chance 50% { +?you.a; +?you.b; }".repeat(40)
    );
    assert!(refusal(&doubtful).contains("too many to be sure"));
    assert!(
        Source::from_bytes("big.nfg", &vec![b' '; nfg::limits::FILE_BYTES + 1]).unwrap_err().message.contains("16 MB")
    );
}

#[test]
fn many_chances_in_one_turn_do_not_multiply() {
    let flips = "chance 50% { you.heads++; }".repeat(60);
    let story = format!(
        "room you {{ counter {{ heads 0 60 }} }} (you, flip) {{ you.heads = 0; {flips} }} (you, claim) {{ require you.heads == 37; +game.win; }}"
    );
    assert_eq!(solve(&compile(&story)).paths[0].steps[0].luck.iter().filter(|&&lucky| lucky).count(), 37);
}

#[test]
fn wins_hundreds_of_turns_long_take_few_states() {
    for (hands, lively) in [(Hands::Unlimited, false), (Hands::Tallied(3), false), (Hands::Counted(3), true)] {
        let solution = solve(&compile(&Estate { hands, lively, ..Estate::of(14) }.story()));
        let turns = solution.paths[0].steps.len() as u64;
        assert!(turns > 150 && solution.stats.expanded < 20 * turns, "{hands:?}: {turns} turns, {:?}", solution.stats);
    }
}

#[test]
fn where_used_keys_are_dropped_does_not_multiply_the_search_for_the_shortest_win() {
    for hands in [Hands::Tallied(4), Hands::Counted(4)] {
        let story = compile(&Estate { seed: 1, hands, ..Estate::of(8) }.story());
        let solution = story.solve(&Question { shortest: true, ..Question::default() }, &Budget::default()).unwrap();
        assert!(solution.shortest && solution.stats.expanded < 100_000, "{hands:?}: {:?}", solution.stats);
    }
}

#[test]
fn errands_that_can_come_in_any_order_do_not_multiply_the_search_for_the_shortest_win() {
    let orrery = include_str!("../examples/orrery.nfg").to_string();
    for text in [orrery, Shape::Containers.story(17, 1), Shape::Money.story(12, 1)] {
        let question = Question { shortest: true, ..Question::default() };
        let solution = compile(&text).solve(&question, &Budget::default()).unwrap();
        assert!(solution.shortest && solution.stats.expanded < 20_000, "{:?}", solution.stats);
    }
}

#[test]
fn the_usual_win_is_within_a_tenth_of_the_shortest() {
    for shape in Shape::ALL.into_iter().filter(|&shape| shape != Shape::Unwinnable) {
        let story = compile(&shape.story(6, 3));
        let best = story.solve(&Question { shortest: true, ..Question::default() }, &Budget::default()).unwrap();
        assert!(best.shortest && 10 * solve(&story).paths[0].steps.len() <= 11 * best.at_least, "{shape:?}");
    }
}

#[test]
fn trading_and_crafting_take_few_states() {
    for seed in 0..6 {
        let solution = solve(&compile(&trade(24, seed)));
        assert!(solution.verdict == Verdict::Winnable && solution.stats.expanded < 10_000, "{:?}", solution.stats);
    }
}

#[test]
fn a_trader_keeps_to_one_order_though_it_would_also_fill_the_purse() {
    let solution = solve(&compile(&trade(60, 11)));
    assert!(solution.verdict == Verdict::Winnable && solution.stats.expanded < 10_000, "{:?}", solution.stats);
}

#[test]
fn the_net_grows_with_the_rooms_times_the_bits_of_their_number() {
    let size = |rooms| {
        let way = |n| format!("room r{n} {{ (you, on) {{ move you to r{}; }} }}", (n + 1) % rooms);
        let things = "object lamp in r0; (you, take) { require here contains lamp; move lamp to you; }
                      (you, drop) { require you contains lamp; move lamp to here; }";
        compile(&format!("room you in r0; {things} {}", each(rooms, way)))
            .petri_net(&Budget::default())
            .unwrap()
            .nodes()
    };
    assert!(size(2000) * (200 * 8) <= size(200) * (2000 * 11));
}

#[test]
fn tests_are_generated_for_all_of_a_large_story() {
    for text in [town(600, 1), Shape::Dialogue.story(40, 1)] {
        let suite = compile(&text).generate_tests(&Budget::new(Duration::MAX, Budget::DEFAULT_MEMORY));
        assert!(suite.undecided.is_empty() && suite.transcripts.len() < 5);
    }
}

#[test]
fn the_net_grows_with_the_statements_and_not_with_the_states() {
    let nodes = |text: &str| compile(text).petri_net(&Budget::default()).unwrap().nodes();
    assert!(nodes(&Estate { trinkets: 20, ..Estate::of(8) }.story()) < 30_000);
    let flags = |count| {
        format!(
            "{} (you, go) {{ {} }}",
            each(count, |n| format!("object o{n} {{ state {{ a }} }}")),
            each(count, |n| format!("if (o{n}.a) -o{n}.a; else +o{n}.a;"))
        )
    };
    assert!(nodes(&flags(200)) <= 2 * nodes(&flags(100)));
}

#[test]
fn a_limit_gives_unknown_and_never_a_verdict() {
    let story = compile(&Estate::of(8).story());
    let plain = Question { passes: nfg::Passes::NONE, ..Question::default() };
    let interrupted = AtomicBool::new(true);
    for (budget, stop) in [
        (Budget::new(Duration::ZERO, usize::MAX), Stop::Time),
        (Budget::new(Duration::MAX, 1 << 20), Stop::Memory),
        (Budget::default().interrupted_by(&interrupted), Stop::Interrupted),
    ] {
        let solution = story.solve(&plain, &budget).unwrap();
        assert_eq!((solution.verdict, solution.stopped), (Verdict::Unknown, Some(stop)));
    }
}

#[test]
fn thousands_of_stops_in_one_body() {
    let stops =
        each(5000, |n| format!("if (you.n == {n}) {{ you.n = {}; stop; }} \"Not {n}.\";", (n + 1000).min(5000)));
    assert_eq!(exercise(&format!("room you {{ counter {{ n 0 5000 }} }} (you, step) {{ {stops} +game.win; }}")), 6);
}

#[test]
fn a_long_count_among_distractions_is_headed_for() {
    let switches = each(30, |n| {
        format!("object s{n} {{ state {{ on }} }} (you, flip, {n}) {{ if (s{n}.on) -s{n}.on; else +s{n}.on; }}")
    });
    let story = format!(
        "room you {{ counter {{ n 0 9999 }} }} {switches} (you, crank) {{ you.n++; }} (you, go) {{ require you.n == 3000{}; +game.win; }}",
        each(30, |n| format!(" && !s{n}.on"))
    );
    let solution = solve(&compile(&story));
    assert!(solution.paths[0].steps.len() == 3001 && solution.stats.expanded < 10_000, "{:?}", solution.stats);
}

#[test]
fn a_story_whose_states_cannot_be_held_is_still_checked() {
    for (flaw, errors) in [(Flaw::None, &[][..]), (Flaw::OneWay, &["dead-end"]), (Flaw::Short, &["unwinnable"])] {
        let story = compile(&Estate { flaw, rooms_in_a_wing: 2, ..Estate::of(110) }.story());
        let report = story.check(&CheckOptions::default(), &Budget::new(Duration::MAX, Budget::DEFAULT_MEMORY));
        let found = report.findings.iter().filter(|finding| finding.diagnostic.severity == Severity::Error);
        assert_eq!((report.complete, &Vec::from_iter(found.filter_map(|one| one.diagnostic.code))[..]), (true, errors));
    }
}

#[test]
fn every_shape_is_checked_and_its_shortest_win_is_the_one_that_the_symbolic_engine_finds() {
    for shape in Shape::ALL {
        let budget = || Budget::new(Duration::MAX, Budget::DEFAULT_MEMORY);
        assert!(compile(&shape.story(12, 0)).check(&CheckOptions::default(), &budget()).complete, "{shape:?}");
        for seed in 0..6 {
            let story = compile(&shape.story(if shape == Shape::Containers { 1 } else { 2 }, seed));
            let [by_a_star, by_sets] = [Engine::Auto, Engine::Symbolic].map(|engine| {
                let solution =
                    story.solve(&Question { shortest: true, engine, ..Question::default() }, &budget()).unwrap();
                (solution.verdict, solution.at_least)
            });
            assert_eq!(by_a_star, by_sets, "{shape:?}, seed {seed}");
        }
    }
}
