//! Story graphs, scripts and timelines, in play and under `check`.

use nfg::{Budget, CheckOptions, Finding, Game, Outcome, Question, Report, Response, Source, Story, Verdict};

fn compile(text: &str) -> Story {
    let source = Source::new("story.nfg", text);
    Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

fn says(game: &mut Game, command: &str) -> String {
    game.play(command).text.join(" ")
}

fn all_say<const N: usize>(text: &str, commands: [&str; N]) -> [String; N] {
    let story = compile(text);
    let mut game = story.play(0);
    commands.map(|command| says(&mut game, command))
}

/// Section 5 of the paper: a transition sets the node's start states, then queues its entry scripts, and then the
/// scripts that match. Each goes to the back of the queue, and a script is run to its end before the next begins.
#[test]
fn scripts_run_in_the_order_of_the_paper() {
    let story = r#"
        room you { state { a, b } }
        when (you.b) { "saw-b"; }
        when (plot is two) { "watcher"; }
        graph door { node shut; node open { enter { "door-enter"; } } }
        graph plot {
            node one {
                when (you.a) { "first"; plot becomes two; "second"; +you.b; "third"; }
                when (you.a) { "older"; }
            }
            node two {
                when (true) { "own"; }
                enter { if (door is open) "enter"; }
                with door open;
            }
        }
        (you, go) { +you.a; "action"; }
        thread { "thread"; }"#;
    assert_eq!(all_say(story, ["go"]), ["action first second third older enter own watcher saw-b door-enter thread"]);
}

#[test]
fn a_script_fires_when_its_condition_becomes_true_even_for_a_moment() {
    let story = r#"
        object bell { state { up } }
        when (bell.up) { "Ding."; }
        (you, lift) { +?bell.up; } (you, rest) { -?bell.up; }
        (you, swing) { +bell.up; -bell.up; +bell.up; -bell.up; }"#;
    assert_eq!(
        all_say(story, ["lift", "lift", "rest", "lift", "rest", "swing"]),
        ["Ding.", "", "", "Ding.", "", "Ding."]
    );
}

#[test]
fn a_story_begins_with_its_first_nodes_and_the_scripts_that_hold() {
    let story = compile(
        r#"when (true) { "when"; } graph plot { node one { enter { "enter"; } node inner { enter { "no"; } } } }
           start thread { "thread"; } start { "start"; }"#,
    );
    assert_eq!(story.play(0).opening().text, ["start", "thread", "enter", "when"]);
}

#[test]
fn only_what_is_global_reaches_into_the_nodes_inside() {
    let story = r#"
        object bell { state { up } }
        graph plot {
            node out;
            node act {
                enter { "act"; }
                when (bell.up) { "local"; } global when (bell.up) { "global"; }
                (you, near) { "near"; } global (you, far) { "far"; }
                node scene { enter { "scene"; } }
            }
        }
        (you, ring) { +bell.up; -bell.up; }
        (you, to, act) { plot becomes act; } (you, to, scene) { plot becomes scene; } (you, leave) { plot becomes out; }
        (you, where) { if (plot is act) "in act"; if (plot is not scene) "not in scene"; }"#;
    assert_eq!(
        all_say(story, ["to act", "where", "ring", "to act", "to scene", "where", "ring", "near", "far"]),
        [
            "act",
            "in act not in scene",
            "local global",
            "",
            "scene",
            "in act",
            "global",
            "You can't do that here.",
            "far"
        ]
    );
    assert_eq!(all_say(story, ["to scene", "leave", "ring"]), ["act scene", "", ""]);
}

#[test]
fn a_nodes_members_last_while_it_is_active() {
    let story = r#"
        graph plot { node act { counter { clues 0 3 = 1 } node scene; } node after; }
        (you, find) { raise plot.clues; "{plot.clues}"; }
        (you, deeper) { plot becomes scene; } (you, on) { plot becomes after; "{plot.clues}"; }"#;
    assert_eq!(all_say(story, ["find", "deeper", "find", "on"]), ["2", "", "3", "1"]);
}

#[test]
fn a_waiting_script_outlives_its_node_but_not_the_story() {
    let story = |deed: &str| {
        format!(
            r#"room you {{ state {{ a }} }} (you, go) {{ +you.a; }}
               graph plot {{ node one {{ when (you.a) {{ {deed} }} when (you.a) {{ "late"; }} }} node two; }}"#
        )
    };
    assert_eq!(all_say(&story("plot becomes two;"), ["go"]), ["late"]);
    assert_eq!(all_say(&story("+game.win;"), ["go"]), [""]);
}

#[test]
fn a_timeline_counts_the_turns_that_it_runs() {
    let story = r#"
        object bomb { timeline { fuse 3 } }
        (you, light) { start bomb.fuse; } (you, hold) { pause bomb.fuse; } (you, free) { resume bomb.fuse; }
        (you, cut) { stop bomb.fuse; } (you, look) instant { "{bomb.fuse}"; } (you, wait) { }
        when (bomb.fuse is over) { "Bang."; }
        thread {
            if (bomb.fuse is running) "running"; if (bomb.fuse is paused) "paused"; if (bomb.fuse is stopped) "stopped";
        }"#;
    assert_eq!(
        all_say(story, ["free", "light", "look", "hold", "look", "free", "wait", "wait", "look", "cut", "look"]),
        ["stopped", "running", "1", "paused", "1", "running", "Bang.", "", "3", "stopped", "0"]
    );
}

#[test]
fn a_local_timeline_waits_while_a_node_inside_is_current() {
    let story = r#"
        graph plot { node act { timeline { near 9 } global timeline { far 9 } node scene; } }
        start { start plot.near; start plot.far; }
        (you, wait) { } (you, deeper) { plot becomes scene; } (you, back) { plot becomes act; }
        thread { "{plot.near} {plot.far}"; }"#;
    assert_eq!(all_say(story, ["wait", "deeper", "wait", "back"]), ["1 1", "1 2", "1 3", "2 4"]);
}

#[test]
fn the_innermost_action_is_meant_and_every_rule_runs() {
    let story = r#"
        room you in hall;
        room hall { (you, sing) { "room"; } before { "room-rule"; } }
        (you, sing) { "anywhere"; }
        before { "rule"; }
        graph plot {
            node quiet;
            node act { global (you, sing) { "act"; } global before { "act-rule"; } node scene { (you, sing) { "scene"; } } }
        }
        (you, act) { plot becomes act; } (you, scene) { plot becomes scene; }"#;
    let [room, _, act, _, scene] = all_say(story, ["sing", "act", "sing", "scene", "sing"]);
    assert_eq!(
        [room, act, scene],
        ["room-rule rule room", "room-rule act-rule rule act", "room-rule act-rule rule scene"]
    );
}

#[test]
fn hooks_for_every_room_wrap_a_rooms_own() {
    let story = r#"
        room you in a; room a { exit { "a-exit"; } } room b { enter { "b-enter"; } }
        enter { "enter"; } exit { "exit"; } (you, go) { move you to b; }"#;
    assert_eq!(all_say(story, ["go"]), ["a-exit exit enter b-enter"]);
}

#[test]
fn looking_for_ever_is_no_way_to_put_off_a_deadline() {
    let story = |look: &str| {
        format!(
            "room you {{ timer {{ t 0 3 }} state {{ a }} }} (you, wait) {{ }} (you, look) instant {{ {look} }}
             thread (you.t == 3) {{ +game.win; }} assert eventually (game.win);"
        )
    };
    assert!(found(&check(&story(r#""Nothing.";"#)), "assertion").is_empty());
    assert_eq!(found(&check(&story("+?you.a;")), "assertion").len(), 1);
}

fn check(text: &str) -> Report {
    let report = compile(text).check(&CheckOptions::default(), &Budget::default());
    assert!(report.complete && report.undecided.is_empty());
    report
}

fn found<'r>(report: &'r Report, code: &str) -> Vec<&'r Finding> {
    report.findings.iter().filter(|finding| finding.diagnostic.code == Some(code)).collect()
}

#[test]
fn a_cascade_may_go_round_up_to_its_bound() {
    let story = |laps: i64| {
        format!(
            "room you {{ state {{ a }} counter {{ n 0 200 }} }} (you, go) {{ require you.n == 0; +you.a; }}
             when (you.a) {{ -you.a; you.n++; if (you.n < {laps}) +you.a; else +game.win; }}"
        )
    };
    assert_eq!(check(&story(nfg::limits::CASCADE)).winnable, Some(true));
    assert_eq!(found(&check(&story(nfg::limits::CASCADE + 1)), "fault").len(), 1);
}

#[test]
fn a_race_is_found_in_a_turn_that_has_no_other_stage() {
    let report = check(
        "room you { state { a } } graph plot { node dawn; node day { when (you.a) { plot becomes dawn; -?you.a; } } }
         when (plot is not dawn) { +?you.a; } start { chance 50% { +you.a; } }
         (you, rise) { require plot is dawn; plot becomes day; } (you, end) { +game.win; }",
    );
    assert_eq!(found(&report, "race").len(), 1);
}

#[test]
fn a_race_is_found_though_a_thread_hides_it_at_first() {
    let report = check(
        "object bell { state { rung } counter { note 0 2 } counter { wound 0 2 } }
         when (bell.rung) { bell.note = 1; } when (bell.rung) { bell.note = 2; }
         thread { chance 50% { -?bell.rung; } if (bell.wound < 2) { bell.note = 0; } }
         (you, wind) { require bell.wound < 2; bell.wound++; } (you, strike) { +?bell.rung; }
         (you, leave) { require bell.note == 2; +game.win; }",
    );
    assert_eq!(found(&report, "race").len(), 1);
}

const SKERRY: &str = include_str!("../examples/skerry.nfg");

/// The example with one passage changed.
fn planted(old: &str, new: &str) -> String {
    assert_eq!(SKERRY.matches(old).count(), 1, "{old}");
    SKERRY.replace(old, new)
}

#[test]
fn each_ending_of_the_example_can_be_aimed_at() {
    let story = compile(SKERRY);
    for ending in ["safe_harbour", "all_hands", "thirty_shillings"] {
        let goal = story.goal(&Source::new("goal", &format!("game.{ending}"))).unwrap();
        let solution = story.solve(&Question { goal: Some(goal), ..Question::default() }, &Budget::default()).unwrap();
        assert_eq!(solution.verdict, Verdict::Winnable);
        let replay = story.replay(&Source::new("path", &solution.paths[0].lines().join("\n")), 0, |_, _| {});
        assert_eq!(replay.game.ending(), Some(ending));
    }
}

#[test]
fn a_planted_race_is_reported() {
    let wreck = "when (plot.packet is over) { plot becomes wreck; }";
    let report = check(&planted(
        wreck,
        &format!("{wreck} when (plot.packet is over) {{ maud becomes busy; plot becomes gale; }}"),
    ));
    let race = found(&report, "race")[0];
    assert!(race.diagnostic.notes[0].contains("in the other order") && race.path.is_some(), "{race:?}");
}

#[test]
fn a_planted_runaway_is_reported_with_its_path() {
    let text = planted(
        r#"enter { "He surfaces by degrees."#,
        r#"when (true) { osk becomes asleep; osk becomes stirring; } enter { "He surfaces by degrees."#,
    );
    let report = check(&text);
    let fault = found(&report, "fault")[0];
    assert!(fault.diagnostic.message.contains("have not settled after 100 runs"), "{fault:?}");
    let (story, lines) = (compile(&text), fault.path.as_ref().unwrap().lines());
    assert_eq!(lines.last().unwrap(), "wake osk");
    let replay = story.replay(&Source::new("path", &lines.join("\n")), 0, |_, _| {});
    assert!(matches!(replay.stopped_by, Some(Response::Fault(_))));
}

#[test]
fn a_planted_missable_ending_is_reported() {
    // With the gale over before anyone can get to the lamp, nobody can have the best ending.
    let report = check(&planted("global timeline { packet 18 }", "global timeline { packet 3 }"));
    let lost: Vec<&str> = found(&report, "lost-ending").iter().map(|lost| lost.diagnostic.message.as_str()).collect();
    assert!(lost.iter().any(|message| message.contains("safe_harbour")), "{lost:?}");

    // With no way back to the tower after the wreck, only those who thought to bring the line can have the other.
    let too_late = "before (you, light, lamp) {";
    let report = check(&planted(too_late, &format!("before (you, take, rope) {{ require false; }} {too_late}")));
    assert_eq!(found(&report, "assertion").len(), 1);
    assert!(!found(&report, "dead-end").is_empty());
}

#[test]
fn a_saved_game_goes_on_as_it_would_have() {
    let story = compile(
        r#"graph plot { node one; node two; } room you { counter { n 0 99 } }
           (you, roll) { chance 50% { you.n++; plot becomes two; } "{you.n}"; }"#,
    );
    let mut game = story.play(5);
    (0..9).for_each(|_| _ = game.play("roll"));
    let saved = game.save();
    let mut restored = story.restore(&format!("\u{feff}{saved}\r\n")).unwrap();
    assert_eq!((restored.positions(), restored.member("you.n")), (game.positions(), game.member("you.n")));
    assert!((0..30).all(|_| says(&mut restored, "roll") == says(&mut game, "roll")));
    assert_eq!(restored.outcome(), Outcome::Playing);

    let refusal = |story: &Story, saved: &str| story.restore(saved).err().unwrap().message;
    assert!(refusal(&compile("(you, roll) { }"), &saved).contains("turn 1, `roll`, no longer plays as it did"));
    assert!(refusal(&story, &saved[..saved.len() / 2]).contains("not a saved game"));
    assert!(refusal(&story, &saved.replace(r#""version":1"#, r#""version":2"#)).contains("version 2"));
}
