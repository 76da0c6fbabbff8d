//! What `check` says, beyond which findings there are: `tests/agreement` holds those to brute force.

use crate::generators::estate::{Estate, Flaw, Hands};
use crate::generators::troubles::{DEADLINE, FULL_HANDS, LAMP, ONE_WAY, ORRERY, THIEF, WASTE};
use nfg::{Blame, Budget, CheckOptions, Checking, Finding, Report, Source, Stop, Story};
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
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

fn verdicts(report: &Report) -> Vec<(&str, Option<Blame>)> {
    let blamed = report.findings.iter().filter(|finding| finding.diagnostic.code != Some("forced-loss"));
    blamed.map(|finding| (finding.diagnostic.code.unwrap(), finding.blame)).collect()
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
    for example in ["kite", "cloak", "orrery", "skerry", "dungeon", "nine_rooms", "spring", "ferry"] {
        let report = check(&std::fs::read_to_string(format!("examples/{example}.nfg")).unwrap());
        assert_eq!((report.complete, report.undecided.len()), (true, 0), "{example}");
        assert_eq!(report.findings.len(), usize::from(example == "ferry"), "{example}");
    }
}

#[test]
fn a_dead_end_says_what_was_lost_and_what_follows() {
    let (lost, need) =
        ("it could still be won if you had `salve` (it is in `village`)", "`heal hermit` needs `salve` in your hands");
    assert_eq!(notes(ISLAND, "dead-end"), [lost, need, "the player can then wander for ever"]);
    let tide = format!(
        "{ISLAND} object sea {{ counter {{ rise 0 3 }} }} thread (island contains you) {{ sea.rise++; if (sea.rise == 3) +game.lose; }}"
    );
    assert_eq!(notes(&tide, "dead-end"), [lost, need, "the player is then sure to lose within 2 turns"]);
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
fn a_deadline_is_one_warning_and_does_not_bury_the_others() {
    let report =
        check(&format!("{ISLAND} object sun {{ timer {{ hour 0 6 }} }}\nthread (sun.hour == 6) {{ +game.lose; }}"));
    assert_eq!(verdicts(&report), [("dead-end", Some(Blame::Action)), ("deadline", Some(Blame::Clock))]);
    assert_eq!(last_command(&report.findings[0]), "sail");
    assert!(report.findings[0].diagnostic.notes[0].contains("`salve`"));
    assert_eq!(report.findings[1].diagnostic.notes[0], "from the start, a player has 3 turns to spare");
}

const CELLAR: &str = "room you in hall; room cellar; object key in cellar; object lamp { state { lit } counter { oil 0 5 = 5 } }
    (you, go, down) { move you to cellar; } room hall { (you, leave) { require you contains key; +game.win; } } (you, go, up) { move you to hall; }
    (you, take, key) { require here contains key && lamp.lit; move key to you; } (you, light) { require lamp.oil > 0; +?lamp.lit; }";

#[test]
fn each_cause_is_reported_once_and_its_mark_hides_no_other() {
    for (cause, blame) in [
        ("thread (lamp.lit) @ { lamp.oil--; if (lamp.oil == 0) -lamp.lit; }", Blame::Clock),
        ("object sun { timer { hour 0 9 @ } } thread (sun.hour == 9) { -?lamp.lit; lamp.oil = 0; }", Blame::Clock),
        ("thread (you contains key) @ { chance 10% { move key to offscreen; } }", Blame::Event),
        ("when (here == cellar && !lamp.lit) @ { move key to offscreen; }", Blame::Event),
        ("before (you, go, down) @ { if (!lamp.lit) move key to offscreen; }", Blame::Action),
        ("extend cellar { enter @ { if (!lamp.lit) move key to offscreen; } }", Blame::Action),
    ] {
        let unmarked = check(&format!("{CELLAR} {}", cause.replace('@', "")));
        assert_eq!(verdicts(&unmarked), [("dead-end", Some(blame))], "{cause}");
        let marked = format!("{CELLAR} {}", cause.replace('@', "strands \"Meant.\""));
        assert_eq!(verdicts(&check(&marked)), [], "{cause}");
        let report = check(&format!("{marked} (you, melt, key) {{ move key to offscreen; }}"));
        assert_eq!(Vec::from_iter(found(&report, "dead-end").into_iter().map(last_command)), ["melt key"], "{cause}");
    }
}

#[test]
fn the_explanation_is_what_is_lacking_and_not_what_lies_beyond() {
    let shop = "object purse { counter { coins 0 9 = 8 } } object lamp; object idol; object tower { state { open } }
        (you, buy, ale) { require purse.coins >= 2; purse.coins -= 2; }
        (you, buy, lamp) { require purse.coins >= 6; purse.coins -= 6; move lamp to you; }
        (you, explore) { require you contains lamp; move idol to you; }
        (you, offer, idol) { require you contains idol; +?tower.open; } (you, climb) { require tower.open; +game.win; }";
    let lack = ["it could still be won if `purse.coins` were 6 (it is 4)", "`buy lamp` needs `purse.coins >= 6`"];
    assert_eq!(notes(shop, "dead-end")[..2], lack);
}

#[test]
fn a_forced_loss_is_shown_on_a_careful_play() {
    let report = check(
        "room you in mill { state { oiled, served } } room office { (you, go, south) { move you to lane; } }
         room lane { (you, go, north) { move you to office; } (you, leave) { require you.oiled && !you.served; +game.win; } }
         room mill { (you, oil) { +?you.oiled; } (you, go, west) { require you.oiled; move you to lane; } }
         thread (here == lane) strands \"Meant.\" { chance 30% { +?you.served; } }",
    );
    assert_eq!(last_command(found(&report, "forced-loss")[0]), "go west");
}

#[test]
fn a_race_is_found_however_late_it_shows() {
    let report = check(
        "room you { state { bell, gate } counter { n 0 900 } } (you, walk) { require you.n < 900; you.n++; } (you, ring) { +you.bell; }
         when (you.bell) { +?you.gate; } when (you.bell) { -?you.gate; } when (you.bell) { -you.bell; if (you.n < 900) -?you.gate; }
         (you, leave) { require !you.gate; +game.win; }",
    );
    assert!(found(&report, "race").iter().any(|race| race.path.as_ref().unwrap().steps.len() > 900));
}

#[test]
fn a_hard_warning_leaves_the_others_decided() {
    let report = check_within(
        "room you in hall { counter { n 0 999999999 } } room hall; room attic { (you, go, down) { move you to hall; } }
         (you, pace) { if (you.n < 999999990) you.n += 2; } (you, look) { if (you.n == 777777) \"Odd.\"; } (you, leave) { +game.win; }",
        8 << 20,
    );
    assert_eq!((report.complete, found(&report, "unreachable-room").len()), (true, 1));
    assert_eq!(Vec::from_iter(report.open.iter().map(|open| open.code)), ["unreachable-branch", "unreachable-text"]);
}

#[test]
fn a_long_replay_is_written_with_a_count_and_plays() {
    let text = "room you { counter { n 0 50000 } } (you, crank) { you.n++; } (you, leave) { +game.win; }";
    let (report, story) = (check(text), Story::compile(&Source::new("story.nfg", text)).unwrap());
    let lines = found(&report, "fault")[0].path.as_ref().unwrap().abridged(nfg::limits::REPEATS_WRITTEN_OUT);
    assert_eq!(lines, ["crank @ x50001"]);
    let replay = |lines: &str| story.replay(&Source::new("path", lines), 0, |_, _| {});
    assert!(matches!(replay(&lines[0]).stopped_by, Some(nfg::Response::Fault(_))));
    for wrong in ["crank @ x0", "crank @ x", "crank @ x9\ncrank @ x9999999"] {
        assert!(replay(wrong).error.unwrap().message.contains("needs a count"), "{wrong}");
    }
}

#[test]
fn a_rare_win_is_still_a_win() {
    let story = "room you { counter { n 0 9 } } assert impartiality <= 0% within 9 turns;
        (you, roll) { chance 1% { you.n++; if (you.n == 5) +game.win; } else { +game.lose; } }";
    assert_eq!(found(&check(story), "assertion").len(), 1);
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
    let deadline = "object sun { timer { hour 0 120 } } (you, wait) { } thread (sun.hour == 120) { +game.lose; }";
    let report = check_within(&(Estate { flaw: Flaw::Latch, ..Estate::of(5) }.story() + deadline), 4 << 20);
    assert_eq!((report.complete, report.stopped, report.winnable), (false, Some(Stop::Memory), Some(true)));
    assert!(report.undecided[0].starts_with("whether a player can be stranded by the timer `sun.hour`"));
    assert!(report.proved.contains(&"no statement can fault".to_string()));
    assert_eq!(report.hardest[0], "the timer `sun.hour`");
    assert_eq!(verdicts(&report), [("dead-end", Some(Blame::Action)), ("deadline", Some(Blame::Clock))]);
    assert_eq!(last_command(&report.findings[0]), "squeeze out");
    let open = report.open.iter().filter(|open| open.code == "dead-end").count();
    assert!(report.causes.harmless > 0 && (report.causes.fatal, report.causes.open) == (1, open));
}

/// A check that is stopped once it has told of so many flaws.
fn check_until(text: &str, flaws: usize) -> Report {
    let story = Story::compile(&Source::new("story.nfg", text)).unwrap();
    let (told, has_heard_enough) = (Mutex::new(BTreeSet::new()), AtomicBool::new(false));
    let on_finding = |finding: &Finding| {
        let mut told = told.lock().unwrap();
        told.insert(finding.span());
        has_heard_enough.store(told.len() >= flaws, Ordering::Relaxed);
    };
    let budget = Budget::new(Duration::MAX, 64 << 20).interrupted_by(&has_heard_enough);
    story.check_with(Checking { on_finding: Some(&on_finding), ..Checking::default() }, &budget).unwrap()
}

#[test]
fn flaws_are_told_as_they_are_found_in_a_story_too_hard_to_prove() {
    let report = check_until(&[ORRERY, DEADLINE, THIEF, WASTE].concat(), 3);
    let blames =
        [("dead-end", Some(Blame::Event)), ("dead-end", Some(Blame::Action)), ("deadline", Some(Blame::Clock))];
    assert_eq!((report.complete, verdicts(&report)), (false, blames.to_vec()));
    assert_eq!(last_command(&report.findings[1]), "burn diary");
}

#[test]
fn a_theft_is_not_laid_to_a_clock_that_only_makes_the_search_hard() {
    let report = check_until(&[ORRERY, DEADLINE, FULL_HANDS, LAMP, THIEF, WASTE, ONE_WAY].concat(), 4);
    let mut blames = verdicts(&report);
    blames.retain(|&(code, _)| code != "assertion");
    assert_eq!(
        blames,
        [("dead-end", Some(Blame::Event)), ("dead-end", Some(Blame::Action)), ("deadline", Some(Blame::Clock))]
    );
}

#[test]
fn explanations_do_not_overstate() {
    let either = "object rope in you; object boat in you; (you, cross) { require you contains rope || you contains boat; +game.win; }
        (you, burn, rope) { move rope to offscreen; } (you, burn, boat) { move boat to offscreen; }";
    assert_eq!(notes(either, "dead-end")[1], "`cross` needs `rope` in your hands or `boat` in your hands");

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
            "object o { state { b, c } } (you, a) { once { if (o.b) +game.win; } } (you, b) { +?o.b; }",
            "if the `once` on line 1 had not run",
        ),
    ] {
        let source = Source::new("story.nfg", text);
        let report = Story::compile(&source).unwrap().check(&Default::default(), &Default::default());
        let shown: String = report.findings.iter().map(|finding| finding.diagnostic.render(&source, false)).collect();
        assert!(shown.contains(wanted), "{shown}");
    }
}

#[test]
fn time_to_spare_that_hangs_on_luck_says_so() {
    let story = "object bomb { counter { t 0 10 } state { open } } (you, wait) { } (you, open) { +?bomb.open; }
        thread { chance 60% { raise bomb.t; } else { raise bomb.t by 5; } if (bomb.t == 10) +game.lose; }
        (you, cut) { require bomb.open; +game.win; }";
    assert_eq!(
        notes(story, "deadline")[0],
        "from the start, if luck goes its likelier way, a player has 8 turns to spare"
    );
}
