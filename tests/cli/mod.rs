//! The command line, as a script would use it.

mod conventions;
mod desk;
mod encodings;
mod failing;
mod formatting;
mod ink;
mod lsp;
mod testing;
mod writing;

use desk::{Desk, Ran};
use serde_json::{Value, json};
use std::fs;

const TOLLS: &str = r#"
room you in west { counter { tries 0 1 } }
object penny in west;
object florin in west;
coins = { penny, florin };
start { chance 50% { "Rain."; } }
(you, take, coins $c) (you, get, coins $c) { require here contains $c else "Gone."; move $c to you; }
(you, try) { you.tries++; }
room west { (you, cross) { require you contains penny; move penny to offscreen; move you to bridge; } }
room bridge { (you, cross) { require you contains florin; chance 10% { +game.win; } else { +game.lose; } } }
"#;

#[test]
fn what_solve_prints_plays_to_the_win_in_every_example() {
    let is_a_story =
        |entry: &std::io::Result<fs::DirEntry>| entry.as_ref().unwrap().path().extension() == Some("nfg".as_ref());
    for entry in fs::read_dir("examples").unwrap().filter(is_a_story) {
        let desk = Desk::with(&fs::read_to_string(entry.unwrap().path()).unwrap());
        let solved = desk.run("solve", &[]);
        let played = desk.feed("play", &[], &solved.out);
        assert_eq!((solved.status, played.status), (0, 0));
        assert!(played.out.contains("You have won"));
    }
}

#[test]
fn solve_lists_wins_with_their_luck() {
    let desk = Desk::with(TOLLS);
    let all = desk.run("solve", &["--all", "--shortest", "--format", "json"]).json();
    let path = |first, second| json!(["@ y", first, second, "cross", "cross @ y"]);
    assert_eq!(all["paths"], json!([path("take florin", "take penny"), path("take penny", "take florin")]));
    assert_eq!((&all["verdict"], &all["shortest"]), (&json!("winnable"), &json!(true)));
    let first = desk.run("solve", &["--all", "--limit", "1", "--format", "json"]).json();
    assert_eq!((first["paths"].as_array().unwrap().len(), &first["more"]), (1, &json!(true)));
}

#[test]
fn all_lists_longer_wins_but_none_that_repeats_a_state() {
    let desk = Desk::with(
        "room you in a; (you, sing) { }
         room a { (you, b) { move you to b; } (you, c) { move you to c; } }
         room b { (you, a) { move you to a; } (you, c) { move you to c; } }
         room c { (you, b) { move you to b; } (you, win) { +game.win; } }",
    );
    assert_eq!(
        desk.run("solve", &["--all", "--format", "json"]).json()["paths"],
        json!([["c", "win"], ["b", "c", "win"]])
    );
}

#[test]
fn solve_answers_what_ifs() {
    let desk = Desk::with(TOLLS);
    desk.write("hasty.txt", "take penny\ncross\n");
    desk.write("begun.txt", "@ n\nget florin\n");
    assert_eq!(desk.run("solve", &["--from", "hasty.txt"]).status, 1);
    let rest = desk.run("solve", &["--from", "begun.txt"]).out;
    assert_eq!(
        rest,
        "@ n\nget florin\n# A win in 3 turns from the end of the transcript.\n# Exactly this luck comes up 10% of the time.\ntake penny\ncross\ncross @ y\n"
    );
    assert_eq!(desk.run("solve", &["--goal", "game.lose && you.tries == 1"]).status, 0);
    assert_eq!(desk.run("solve", &["--goal", "bridge contains penny"]).status, 1);
    for (words, status) in [("try", 0), ("GET penny", 1), ("take", 1), ("tkae", 2)] {
        assert_eq!(desk.run("solve", &["--without", words]).status, status, "{words}");
    }
    let misspelt = desk.run("solve", &["--goal", "you contains peny"]);
    assert!(misspelt.status == 2 && misspelt.err.contains("did you mean `penny`?"));
}

#[test]
fn a_depth_that_is_too_small_is_unknown_and_says_what_to_try() {
    let ran = Desk::with(TOLLS).run("solve", &["--max-depth", "3", "--format", "json"]);
    assert_eq!((ran.status, &ran.json()["verdict"]), (3, &json!("unknown")));
    assert!(ran.err.contains("a larger --max-depth"));
}

#[test]
fn play_says_how_a_transcript_ends_and_why_it_does_not_replay() {
    let desk = Desk::with(TOLLS);
    for (transcript, outcome, turns, failure) in [
        ("\u{feff}# a walk\r\n\r\n  TAKE   penny # first\r\n! take penny\r\n!dance", "playing", 1, None),
        ("take penny\ntake florin\ncross\ncross @ n", "lose", 4, None),
        ("take penny\ntake penny", "refused", 1, Some((2, "Gone."))),
        ("take peny", "refused", 0, Some((1, "did you mean `take penny`?"))),
        ("try\n\ntry", "fault", 1, Some((3, "story.nfg:8"))),
        ("! try", "playing", 1, Some((1, "should be refused"))),
        ("try @ y", "playing", 1, Some((1, "1 letter of luck"))),
        ("@ yy", "playing", 0, Some((1, "2 letters of luck"))),
        ("try @ maybe", "playing", 0, Some((1, "only the letters"))),
        ("take penny\ntake florin\ncross\ncross @ y\ntry", "win", 4, Some((5, "has ended"))),
    ] {
        let ran = desk.feed("play", &["--format", "json"], transcript);
        let summary = ran.json();
        assert_eq!(
            (&summary["outcome"], &summary["turns"], ran.status),
            (&json!(outcome), &json!(turns), failure.is_some().into()),
            "{transcript}"
        );
        assert_eq!(summary["error"]["line"], json!(failure.map(|failure| failure.0)));
        assert!(failure.is_none_or(|(_, reason)| ran.err.contains(reason)), "{}", ran.err);
    }
}

#[test]
fn missing_luck_comes_from_the_seed() {
    let desk = Desk::with("(you, flip) { chance 50% { \"Heads.\" } }");
    let flips = |seed| desk.feed("play", &["--seed", seed], &"flip\n".repeat(40)).out;
    assert_eq!(flips("1"), flips("1"));
    assert_ne!(flips("1"), flips("2"));
}

#[test]
fn a_story_cannot_steer_the_terminal() {
    let ran = Desk::with("(you, read) { \"\u{1b}]0;title\u{7}\u{9b}2J\" }").feed("play", &[], "read\n\u{1b}[2J");
    assert!(ran.out.contains("title") && !(ran.out + &ran.err).contains(['\u{1b}', '\u{7}', '\u{9b}']));
}

#[test]
fn analyze_reports_on_one_command() {
    let desk = Desk::with(TOLLS);
    let analysis = desk.run("analyze", &["--command", "cross", "--format", "json"]).json();
    assert_eq!(analysis["actions"].as_array().unwrap().len(), 2);
    assert_eq!(
        analysis["actions"][0]["post"][1],
        json!({"name": "penny", "kind": "location", "values": ["offscreen"], "text": "penny in offscreen"})
    );
    assert!(desk.run("analyze", &[]).out.contains("you.tries"));
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let desk = Desk::with(&fs::read_to_string("examples/orrery.nfg").unwrap());
    for (verb, flags) in [("compile", &["--to", "pnml"][..]), ("analyze", &[]), ("solve", &[])] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(verb, flags).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    }
}

#[test]
fn check_reports_in_each_format() {
    let desk = Desk::with(TOLLS);
    let ran = desk.run("check", &["--format", "json"]);
    let (report, finding) = (ran.json(), &ran.json()["findings"][1]);
    assert_eq!(
        (ran.status, &report["complete"], &report["winnable"], &report["sure_to_win"]),
        (1, &json!(true), &json!(true), &json!(false))
    );
    let fields = ["code", "severity", "file", "line", "column", "path"].map(|field| finding[field].clone());
    assert_eq!(json!(fields), json!(["dead-end", "error", "story.nfg", 9, 13, ["@ y", "take penny", "cross"]]));

    let result = &desk.run("check", &["--format", "sarif"]).json()["runs"][0]["results"][1];
    assert_eq!(
        (&result["ruleId"], &result["locations"][0]["physicalLocation"]["region"]["startLine"]),
        (&json!("dead-end"), &json!(9))
    );
    assert!(desk.run("check", &[]).out.contains("replay: @ y, take penny, cross"));
}

#[test]
fn warnings_fail_only_when_denied_and_notes_show_only_when_asked() {
    let desk = Desk::with("object lamp { state { lit } } (you, light) { +?lamp.lit; } (you, go) { +game.win; }");
    assert_eq!(
        [&[][..], &["--notes"], &["--deny", "warnings"]].map(|flags| desk.run("check", flags).status),
        [0, 0, 1]
    );
    assert_eq!(
        [&[][..], &["--notes"]].map(|flags| desk.run("check", flags).out.contains("useless-action")),
        [false, true]
    );
}

#[test]
fn a_cause_is_shown_once() {
    let actions: String = (0..12).map(|n| format!("(you, dither, {n}) {{ }}\n")).collect();
    let check = |rest: &str| {
        let desk = Desk::with(&format!("{actions} (you, go) {{ require you.t < 2; +game.win; }} {rest}"));
        let text = desk.run("check", &[]).out;
        assert_eq!(text.matches("error[dead-end]").count(), 1);
        (text, desk.run("check", &["--format", "json"]).json()["findings"].as_array().unwrap().len())
    };
    let (text, findings) = check("room you { timer { t 0 3 } }");
    assert!(text.contains("as the timer `you.t` runs") && findings == 1, "{text}");
    let (text, findings) = check("room you { counter { t 0 3 } } before (you, dither, *) { raise you.t; }");
    assert!(text.contains("the statement on line 13 makes 12 actions fatal") && findings == 12, "{text}");
}

#[test]
fn a_check_that_runs_out_is_not_a_pass() {
    let desk = Desk::with(&fs::read_to_string("examples/orrery.nfg").unwrap());
    for limit in ["--timeout", "--max-memory"] {
        let ran = desk.run("check", &[limit, "0"]);
        assert!(
            ran.status == 3 && ran.out.contains("Undecided:") && ran.out.contains(&format!("a larger {limit}")),
            "{}",
            ran.out
        );
    }
}

#[test]
fn analyze_counts_states() {
    let counted = Desk::with(TOLLS).run("analyze", &["--count", "--format", "json"]).json();
    assert_eq!(
        ["states", "can_win", "dead", "won", "lost"].map(|field| counted[field].as_str().unwrap()),
        ["16", "10", "2", "2", "2"]
    );
}

#[test]
fn solve_says_how_likely_a_win_is() {
    let desk = Desk::with(
        "room you { state { ready } } thread { chance 50% { \"Wind.\" } } (you, aim) { chance 80% { +?you.ready; } }
         (you, shoot) { chance 10% { +game.win; } else if (you.ready) +game.win; }",
    );
    let likeliest = desk.run("solve", &["--likeliest"]).out;
    let luck = "# Exactly this luck comes up 72% of the time. No win's is likelier.";
    assert_eq!(
        likeliest,
        format!(
            "# A win in 2 turns.\n{luck} Left to chance, these commands win at least 82% of the time.\naim @ yy\nshoot @ n\n"
        )
    );
    assert_eq!(desk.run("solve", &["--shortest", "--format", "json"]).json()["likelihoods"], json!([0.1]));
    assert_eq!(desk.run("solve", &["--likeliest", "--shortest"]).status, 2);
}

#[test]
fn import_needs_to_know_what_a_file_is_and_never_writes_over_it() {
    let scenario = "resources: a\ngo: a -o b\ngoal: c";
    let desk = Desk::with(scenario);
    assert!(desk.run("import", &[]).err.contains("--as scenario"));
    assert_eq!(desk.run("import", &["--as", "scenario", "-o", "story.nfg"]).status, 2);
    assert_eq!(desk.run("import", &["--as", "scenario", "--win-row", "1"]).status, 2);
    assert!(desk.run("import", &["--as", "game"]).err.contains("story.nfg: line 1, in the header"));
    let proof = desk.run("import", &["--as", "scenario", "--to", "sequents"]);
    assert!(proof.status == 1 && proof.err.contains("Nothing gives `c`, which line 3 asks for."));
    assert_eq!(desk.read("story.nfg"), scenario);

    desk.write("story.nfg", "reusable mint: 1 -o coin\nexact goal: gem");
    assert!(desk.run("import", &["--as", "scenario"]).err.contains("no bound to `coin`"));
    assert_eq!(desk.run("import", &["--as", "scenario", "--to", "narratives", "--max-memory", "1"]).status, 3);
}

fn chapters() -> Desk {
    let desk = Desk::with(
        "include \"parts/cellar.nfg\";\ninclude \"./common.nfg\";\n(you, leave) { require here == hall; +game.fled; }\n",
    );
    fs::create_dir(desk.0.path().join("parts")).unwrap();
    desk.write(
        "common.nfg",
        "\u{feff}include \"story.nfg\";\r\nroom you in hall;\r\nending fled wins;\r\nroom hall; // no last newline",
    );
    desk.write("parts/cellar.nfg", "include \"../common.nfg\";\nroom cellar;\n\n(you, jump) { move you to cellar; }\n");
    desk
}

#[test]
fn each_file_is_included_once_and_findings_are_in_their_own_file() {
    let desk = chapters();
    let (cellar, report) =
        (std::path::Path::new("parts").join("cellar.nfg"), desk.run("check", &["--format", "json"]).json());
    let finding = &report["findings"][0];
    assert_eq!([&finding["code"], &finding["file"], &finding["line"]], [&json!("dead-end"), &json!(cellar), &json!(4)]);
    assert!(report["proved"].as_array().unwrap().contains(&json!("the ending `fled` can be reached")));
    let text = desk.run("check", &[]).out;
    assert!(text.contains("cellar.nfg:4:1") && text.contains("(you, jump) { move you to cellar; }"), "{text}");
    let sarif = desk.run("check", &["--format", "sarif"]).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        [&place["artifactLocation"]["uri"], &place["region"]["startLine"]],
        [&json!("parts/cellar.nfg"), &json!(4)]
    );
    assert!(desk.feed("play", &[], "leave\n").out.contains("Ending: fled."));
}

#[test]
fn an_included_file_is_not_overwritten() {
    let desk = chapters();
    let before = desk.read("common.nfg");
    assert!(desk.run("compile", &["--to", "dot", "-o", "common.nfg"]).err.contains("will not be overwritten"));
    assert_eq!(desk.read("common.nfg"), before);
}

#[test]
fn mistakes_in_and_about_included_files_name_their_file() {
    let desk = chapters();
    desk.write("secret.txt", "the password");
    fs::create_dir(desk.0.path().join("folder.nfg")).unwrap();
    fs::write(desk.0.path().join("old.nfg"), b"room caf\xe9;").unwrap();
    for (cellar, wanted) in [
        ("\ninclude \"gone.nfg\";", ["there is no file parts", "cellar.nfg:2:9"]),
        ("include \"../secret.txt\";", ["ends in `.nfg`", "cellar.nfg:1:9"]),
        ("include \"/story.nfg\";", ["from the folder", "cellar.nfg:1:9"]),
        ("include \"../folder.nfg\";", ["not a story's file", "cellar.nfg:1:9"]),
        ("include \"../old.nfg\";", ["old.nfg is not UTF-8", "cellar.nfg:1:9"]),
        ("room hall;", ["cellar.nfg:1:6", "common.nfg:4:6"]),
        ("room cellar; /* never closed", ["this comment never ends", "cellar.nfg:1:14"]),
        ("room cellar {", ["a `}` is missing", "cellar.nfg:1:"]),
    ] {
        desk.write("parts/cellar.nfg", cellar);
        let Ran { status, err, .. } = desk.run("check", &[]);
        assert!(status == 2 && wanted.iter().all(|part| err.contains(part)), "{err}");
        assert!(err.matches("error:").count() == 1 && !err.contains("password"), "{err}");
    }
}

#[test]
fn play_can_show_scripts_and_nodes() {
    let desk = Desk::with(
        "graph plot { node one; node two { node inner {\nenter { \"In.\"; } } } }\n(you, go) { \"Off.\"; plot becomes inner; }",
    );
    assert_eq!(
        desk.feed("play", &["--trace"], "go").out,
        "[plot is now one]\n> go\nOff.\n[`enter` of plot.inner fires, on line 2]\nIn.\n[plot is now two > inner]\n"
    );
    assert_eq!(desk.feed("play", &["--format", "json"], "go").json()["nodes"], json!({ "plot": ["two", "inner"] }));
}

#[test]
fn media_is_exported_from_the_folder_of_the_main_file() {
    let desk = Desk::with(r#"include "acts/one.nfg";"#);
    fs::create_dir(desk.0.path().join("acts")).unwrap();
    desk.write("acts/one.nfg", r#"graph plot { node one { storyboard "Dusk." "quay.png" "../art/./sea.png"; } }"#);
    let data = desk.run("compile", &["--to", "json"]).json();
    assert_eq!(data["graphs"][0]["nodes"][0]["media"], json!(["acts/quay.png", "art/sea.png"]));
}

#[test]
fn a_graph_in_several_files_says_where_it_begins() {
    let desk = Desk::with(r#"include "last.nfg"; graph plot { node opening; }"#);
    desk.write("last.nfg", "graph plot { node finale; }");
    assert!(desk.feed("play", &[], "").err.contains("must say where it begins"));
    desk.write("story.nfg", r#"include "last.nfg"; graph plot { start node opening; }"#);
    assert_eq!(desk.feed("play", &["--format", "json"], "").json()["nodes"], json!({ "plot": ["opening"] }));
}

const NOD: &str = r#"room you { state { a, b } } start { "Hello."; }
    (you, a) { +?you.a; } (you, b) { +?you.b; } (you, end) { require you.a && you.b; +game.win; }
    point a (you.a); point b (you.b); (director, nod) hints b costs 1 { "A nod."; }
    director { weigh b_first 1 = b.order < a.order; }"#;

#[test]
fn direct_answers_every_line_and_goes_on_after_a_bad_one() {
    let lines = "\u{feff}{\"command\": \"B\"}\r\n\n[\"a\"]\n{\"comand\": \"a\"}\n{\n{\"command\": \"end\"}\n{\"observe\": {\"you.a\": true}}\n{\"command\": \"end\"}";
    let (desk, mut replies) = (Desk::with(NOD), Vec::<Value>::new());
    let ran = desk.feed("direct", &[], lines);
    replies.extend(ran.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let errors: Vec<bool> = replies.iter().map(|reply| reply["error"].is_string()).collect();
    assert_eq!((ran.status, errors), (0, vec![false, false, true, true, true, true, true, false, false]));
    assert_eq!(
        (&replies[0]["text"], &replies[0]["interventions"][0]["text"]),
        (&json!(["Hello."]), &json!(["A nod."]))
    );
    assert_eq!((&replies[8]["outcome"], &replies[8]["score"]), (&json!("win"), &json!(1.0)));

    let transcript: Vec<&str> =
        replies.iter().filter_map(|reply| reply["transcript"].as_array()).flatten().filter_map(Value::as_str).collect();
    assert_eq!(transcript, ["director: nod", "b", "observe: you.a = true", "end"]);
    assert_eq!(
        desk.feed("play", &["--format", "json"], &transcript.join("\n")).json(),
        json!({ "outcome": "win", "turns": 2 })
    );
}

#[test]
fn play_explains_the_director_and_does_not_repeat_what_a_transcript_has_of_it() {
    let desk = Desk::with(NOD);
    let explained = desk.feed("play", &["--director", "--explain"], "b").out;
    assert!(explained.contains("`director: nod` raises the expected score from 0.500 to 0.750"), "{explained}");
    assert!(explained.contains("[Plot point: b.]"));
    assert_eq!(desk.feed("play", &["--director"], "director: nod\nb").out.matches("A nod.").count(), 1);
    assert!(!desk.feed("play", &[], "b").out.contains("A nod."));
}

#[test]
fn a_simulation_reports_its_figures_and_needs_a_director() {
    let ran = Desk::with(NOD).run("direct", &["--simulate", "50", "--seed", "3", "--format", "json"]);
    assert_eq!(
        (ran.status, &ran.json()["stranded"], &ran.json()["directed"]["interventions"]["director: nod"]),
        (0, &json!(0), &json!(50))
    );
    assert_eq!(Desk::with("(you, end) { +game.win; }").run("direct", &["--simulate", "5"]).status, 2);
}

#[test]
fn metrics_go_on_from_a_transcript_and_say_what_is_sampled() {
    let desk = Desk::with(NOD);
    desk.write("walk.txt", "a");
    let metrics = desk.run("analyze", &["--metrics", "--turns", "2", "--from", "walk.txt", "--format", "json"]).json();
    assert_eq!((&metrics["complexity"]["at_most"], &metrics["narratives"]["all"]), (&json!(2), &json!("5")));
    assert!((metrics["impartiality"]["chance"].as_f64().unwrap() - 1.0 / 6.0).abs() < 1e-12);
    let rough = desk.run("analyze", &["--metrics", "--turns", "500", "--work", "0"]);
    assert!(
        rough.status == 3 && rough.out.contains("sampled: 1,000 plays") && rough.out.contains("only up to"),
        "{}",
        rough.out
    );
}

#[test]
fn check_goes_on_from_a_transcript() {
    let desk = Desk::with(TOLLS);
    let check = |transcript: &str| desk.feed("check", &["--from", "-", "--format", "json"], transcript).json();
    let early = check("@ n\ntake penny\n");
    let dead_end = early["findings"].as_array().unwrap().iter().find(|finding| finding["code"] == "dead-end").unwrap();
    assert_eq!((&dead_end["path"], &dead_end["blame"]), (&json!(["@ n", "take penny", "cross"]), &json!("action")));
    let late = check("take penny\ntake florin\n");
    assert!(late["findings"].as_array().unwrap().iter().all(|finding| finding["code"] != "dead-end"));
    assert_eq!((&late["complete"], &late["open"], &late["causes"]["open"]), (&json!(true), &json!([]), &json!(0)));
    assert_eq!(check("take penny\ncross\n")["winnable"], json!(false));
}
