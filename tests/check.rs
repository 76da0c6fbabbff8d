//! What `check` says, beyond which findings there are: `tests/agreement` holds those to brute force.

#[path = "generators/mod.rs"]
mod generators;

use generators::estate::{Estate, Flaw, Hands};
use nfg::{Budget, CheckOptions, Finding, Report, Source, Stop, Story};
use std::time::Duration;

fn check_within(text: &str, memory: usize) -> Report {
    let source = Source::new("story.nfg", text);
    let story = Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)));
    story.check(&CheckOptions::default(), &Budget::new(Duration::MAX, memory))
}

fn check(text: &str) -> Report {
    check_within(text, Budget::DEFAULT_MEMORY)
}

fn found<'r>(report: &'r Report, code: &str) -> Vec<&'r Finding> {
    report.findings.iter().filter(|finding| finding.diagnostic.code == Some(code)).collect()
}

fn notes(text: &str, code: &str) -> Vec<String> {
    found(&check(text), code)[0].diagnostic.notes.clone()
}

fn last_command(finding: &Finding) -> &str {
    &finding.path.as_ref().unwrap().steps.last().unwrap().command
}

const ISLAND: &str = "
    room you in village; object salve in village;
    (you, take, salve) { require here contains salve; move salve to you; }
    (you, look) { }
    room village { (you, sail) { move you to island; } (you, stroll) { move you to green; } }
    room green { (you, return) { move you to village; } }
    room island { (you, heal, hermit) { require you contains salve; +game.win; } }";

#[test]
fn the_examples_are_clean_but_for_the_flawed_one() {
    for example in ["kite", "cloak", "orrery", "skerry", "dungeon", "nine_rooms", "ferry"] {
        let report = check(&std::fs::read_to_string(format!("examples/{example}.nfg")).unwrap());
        assert_eq!((report.complete, report.undecided.len()), (true, 0), "{example}");
        assert_eq!(report.findings.len(), usize::from(example == "ferry"), "{example}");
    }
}

#[test]
fn a_dead_end_says_what_was_lost_and_what_follows() {
    let lost = "after this `salve` can never be in your hands (it stays in `village`), and `heal hermit` needs that";
    assert_eq!(notes(ISLAND, "dead-end"), [lost, "the player can then wander for ever"]);
    let tide = format!(
        "{ISLAND} object sea {{ counter {{ rise 0 3 }} }} thread (island contains you) {{ sea.rise++; if (sea.rise == 3) +game.lose; }}"
    );
    assert_eq!(notes(&tide, "dead-end"), [lost, "the player is then sure to lose within 2 turns"]);
}

#[test]
fn an_unwinnable_story_says_why() {
    let circle = "object seal; object pass;
        (you, ask, sentry) { require you contains pass; move seal to you; }
        (you, ask, clerk) { require you contains seal; move pass to you; }
        (you, go, in) { require you contains seal; +game.win; }";
    let needs = [
        "`go in` needs `seal` in your hands",
        "`ask sentry` needs `pass` in your hands",
        "`ask clerk` needs `seal` in your hands",
    ];
    assert_eq!(notes(circle, "unwinnable"), [&needs[..], &["so these needs go round in a circle"]].concat());

    let tolls = "room you { state { a, b } } object coin in you;
        (you, pay, troll) { move coin from you to offscreen; +you.a; }
        (you, pay, ogre) { move coin from you to offscreen; +you.b; }
        (you, cross) { require you.a && you.b; +game.win; }";
    assert_eq!(
        notes(tolls, "unwinnable").last().unwrap(),
        "every win needs `pay troll` and `pay ogre`, and each uses up `coin`"
    );
    assert_eq!(
        notes("object wand; (you, cast) { require you contains wand; +game.win; }", "unwinnable")[1],
        "but `wand` can never be in your hands (it stays offscreen)"
    );
}

#[test]
fn a_draft_with_no_win_gets_every_other_check() {
    let report = check("object lamp { state { lit } } (you, light) { +lamp.lit; } assert never (lamp.lit);");
    assert_eq!(["unwinnable", "fault", "assertion"].map(|code| found(&report, code).len()), [1, 1, 1]);
}

#[test]
fn a_deadline_is_one_cause_and_does_not_bury_the_others() {
    let report =
        check(&format!("{ISLAND} object sun {{ timer {{ hour 0 6 }} }}\nthread (sun.hour == 6) {{ +game.lose; }}"));
    let dead_ends = found(&report, "dead-end");
    assert_eq!((last_command(dead_ends[0]), &dead_ends[0].shared_cause), ("sail", &None));
    assert!(dead_ends[0].diagnostic.notes[0].contains("`salve`"));
    assert!(dead_ends.len() >= 3);
    assert!(dead_ends[1..].iter().all(|finding| finding.shared_cause.as_ref().unwrap().name == "the thread on line 8"));
}

#[test]
fn a_shared_statement_is_one_cause() {
    let report = check(
        "object guard { state { awake } }\nfunction noise() { +?guard.awake; }
         (you, sing) { noise(); } (you, stamp) { noise(); } (you, wait) { }
         (you, sneak) { require !guard.awake; +game.win; }",
    );
    let causes: Vec<&str> =
        found(&report, "dead-end").iter().map(|finding| finding.shared_cause.as_ref().unwrap().name.as_str()).collect();
    assert_eq!(causes, ["the statement on line 2"; 2]);
}

#[test]
fn a_waiver_silences_its_own_dead_end_only() {
    let waived = ISLAND.replace("(you, sail)", "(you, sail) strands \"Haste is punished.\"");
    assert!(check(&waived).findings.is_empty());
    assert_eq!(
        last_command(found(&check(&format!("{waived} (you, spill) {{ move salve to offscreen; }}")), "dead-end")[0]),
        "spill"
    );
}

#[test]
fn eventually_is_fair_to_luck_but_not_to_the_player() {
    let story = |more: &str| {
        format!(
            "room you {{ state {{ heads }} }} (you, flip) {{ require !you.heads; chance 1% {{ +game.win; }} }} {more} assert eventually (game.win);"
        )
    };
    assert!(found(&check(&story("")), "assertion").is_empty());
    let report = check(&story("(you, fidget) { if (you.heads) -you.heads; else +you.heads; }"));
    let finding = found(&report, "assertion")[0];
    assert_eq!(finding.path.as_ref().unwrap().lines(), ["fidget", "fidget"]);
    assert!(finding.diagnostic.notes[0].contains("repeat the last 2 turns"));
}

#[test]
fn the_new_words_are_still_names() {
    let story =
        "object eventually { state { stuck } } object without; object strands; object repeatable; object winnable;
        (you, go) { +?eventually.stuck; +game.win; } assert eventually (eventually.stuck); assert never stuck;";
    assert!(check(story).findings.is_empty());
}

#[test]
fn large_stories_are_checked_completely() {
    for (hands, lively, flaw, fatal) in [
        (Hands::Unlimited, false, Flaw::OneWay, Some("leap")),
        (Hands::Tallied(4), false, Flaw::Latch, Some("squeeze out")),
        (Hands::Counted(4), true, Flaw::Waste, Some("wish")),
        (Hands::Tallied(3), true, Flaw::None, None),
    ] {
        let everything = if hands == Hands::Unlimited {
            "(you, take, all) { for (portable $x) { if (here contains $x) move $x to you; } }"
        } else {
            ""
        };
        let report = check(&(Estate { hands, lively, flaw, ..Estate::of(10) }.story() + everything));
        assert_eq!((report.complete, report.winnable), (true, Some(true)));
        assert_eq!(found(&report, "dead-end").into_iter().map(last_command).collect::<Vec<_>>(), Vec::from_iter(fatal));
    }
}

#[test]
fn a_limit_leaves_what_was_found_and_says_what_is_open() {
    let deadline = "object sun { timer { hour 0 60 } } (you, wait) { } thread (sun.hour == 60) { +game.lose; }";
    let report = check_within(&(Estate { flaw: Flaw::Latch, ..Estate::of(3) }.story() + deadline), 4 << 20);
    assert_eq!((report.complete, report.stopped, report.winnable), (false, Some(Stop::Memory), Some(true)));
    assert_eq!(report.undecided[0], "whether there are other dead ends");
    assert!(report.proved.contains(&"no statement can fault".to_string()) && !report.hardest.is_empty());
    let dead_ends = found(&report, "dead-end");
    assert_eq!((last_command(dead_ends[0]), &dead_ends[0].shared_cause), ("squeeze out", &None));
    assert_eq!(dead_ends[1].shared_cause.as_ref().unwrap().name, "running out of time");
}

#[test]
fn explanations_do_not_overstate() {
    let either = "object rope in you; object boat in you; (you, cross) { require you contains rope || you contains boat; +game.win; }
        (you, burn, rope) { move rope to offscreen; } (you, burn, boat) { move boat to offscreen; }";
    let lost = &notes(either, "dead-end")[0];
    assert!(lost.contains("`rope`") && lost.contains("`boat`") && lost.ends_with("needs one of those"), "{lost}");

    let pit = "room you in hall; object lamp; room hall { (you, descend) { move you to pit; } }
        room pit { enter { if (!you contains lamp) +game.lose; } (you, dig) { +game.win; } }";
    assert_eq!(notes(pit, "unwinnable")[1], "but you can never get to `pit` while the story goes on");

    let hurried = "room you { timer { t 0 3 } } (you, wait) { } (you, go) { require you.t == 3; +game.win; }\nthread (you.t == 2) { +game.lose; }";
    assert_eq!(
        notes(hurried, "unwinnable")[1..],
        ["but `you.t == 3` can never hold while the story goes on", "it could be won but for the thread on line 2"]
    );
    assert!(
        notes("room hall { (you, go) { +game.win; } }", "unwinnable").last().unwrap().contains("`room you in hall;`")
    );
}

#[test]
fn a_wide_counter_costs_only_the_values_that_it_takes() {
    let report = check(
        "object purse { counter { coins 0 1000000000, banked 0 1000000000 } }
         (you, work) { require purse.coins < 150; purse.coins += 2; } (you, bank) { purse.banked = purse.coins; }
         (you, retire) { require purse.banked == 4; +game.win; }",
    );
    assert_eq!((report.complete, found(&report, "dead-end").len()), (true, 2));
}

#[test]
fn warnings_see_the_whole_turn() {
    let sweep = "room you in hall { state { idle } } room hall; object a in hall; object b in hall; both = { a, b }; start { +you.idle; }
        (you, work) { -?you.idle; } (you, take, both $x) { require !you.idle && here contains $x; move $x to you; }
        (you, drop, both $x) { require you contains $x; move $x to here; } (you, go) { require you contains a && you contains b; +game.win; }
        (you, shed) { require you.idle; for (both $x) { if (you contains $x) move $x to here; } }";
    assert_eq!(found(&check(sweep), "unreachable-branch").len(), 1);
    let faulting = "object o { state { s, t } } start { +o.s; } (you, b) { chance 50% { +?o.t; } +o.s; } (you, w) { require o.t || o.s; +game.win; }";
    assert!(found(&check(faulting), "always-refused").is_empty());
    let unseen = "object dog { state { asleep } } (you, sing) { +?dog.asleep; } (you, leave) { if (!dog.asleep) \"It growls.\"; require dog.asleep; +game.win; }";
    assert_eq!(found(&check(unseen), "unreachable-text").len(), 1);
}

#[test]
fn what_a_stop_or_a_once_rules_out_is_put_in_the_writers_words() {
    for (text, wanted) in [
        ("before { stop; } (you, leave) { +game.win; }", "this is always skipped"),
        (
            "before (you, pet) { stop; } (you, pet) { \"Purr.\"; } (you, go) { +game.win; }",
            "a `stop` always comes first",
        ),
        (
            "object o { state { b } } (you, a) { once { +o.b; } } (you, b) { -?o.b; } (you, c) { require o.b; +game.win; }",
            "the `once` on line 1 can never run again",
        ),
    ] {
        let source = Source::new("story.nfg", text);
        let report = Story::compile(&source).unwrap().check(&Default::default(), &Default::default());
        let shown: String = report.findings.iter().map(|finding| finding.diagnostic.render(&source, false)).collect();
        assert!(shown.contains(wanted), "{shown}");
    }
}
