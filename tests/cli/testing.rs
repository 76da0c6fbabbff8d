use super::desk::Desk;
use serde_json::json;

const CELLAR: &str = r#"room you in cellar;
room cellar;
object clé in cellar;
start { "Dark.\n\n  Very dark."; }
(you, take, clé) { move clé to you; "Got it."; }
(you, sing) { chance 50% { "An echo."; } else { "Silence."; } }
(you, leave) {
    require you contains clé else "Locked.";
    if (false) "Never.";
    +game.win;
}
"#;

const WALK: &str = "story.tests/walk.transcript";
const BLESSED: &str = "# By the door.
| Dark.
|
|   Very dark.
! leave
| Locked.

take clé  # at last
| Got it.
leave
| *** You have won. ***
";

#[test]
fn a_change_is_shown_and_can_be_blessed() {
    let desk = Desk::with(CELLAR);
    desk.write(WALK, "# By the door.\n! leave\n\ntake clé  # at last\nleave");
    assert_eq!(desk.run("test", &[]).status, 1);
    assert_eq!((desk.run("test", &["--bless"]).status, desk.read(WALK)), (0, BLESSED.into()));
    assert_eq!(desk.feed("play", &["--format", "json"], BLESSED).json(), json!({ "outcome": "win", "turns": 2 }));

    desk.write("story.nfg", &CELLAR.replace("Got it.", "Mine."));
    let ran = desk.nfg(&["test"], "");
    assert!(ran.status == 1 && ran.out.contains("- | Got it.\n+ | Mine.\n"), "{ran:?}");
    assert_eq!(desk.read(WALK), BLESSED);
    desk.run("test", &["--bless"]);
    assert_eq!(desk.read(WALK), BLESSED.replace("Got it.", "Mine."));
}

#[test]
fn blessing_writes_down_the_luck() {
    let desk = Desk::with(
        r#"room you { state { a, b } } start { chance 50% { +you.a; } "a"; } (you, sing) { chance 99% { +you.b; "b"; } }"#,
    );
    desk.write(WALK, "sing # once\n");
    desk.run("test", &["--bless"]);
    assert_eq!(desk.read(WALK).replacen("@ n", "@ y", 1), "@ y\n| a\nsing @ y  # once\n| b\n");
}

#[test]
fn what_is_not_a_matter_of_text_cannot_be_blessed() {
    for (story, reason) in [
        (CELLAR.replace("move clé to you;", ""), "is refused: Locked."),
        (CELLAR.replace("\"Got it.\";", "assert (false);"), "the assert at story.nfg:5 is false"),
        (format!("{CELLAR}assert never (you contains clé);"), "the assert at story.nfg:12 is false"),
        (CELLAR.replace("\"Got it.\";", "+game.lose;"), "the story has ended"),
    ] {
        let desk = Desk::with(&story);
        desk.write(WALK, BLESSED);
        let ran = desk.run("test", &["--bless"]);
        assert!(ran.status == 1 && ran.err.contains(reason) && desk.read(WALK) == BLESSED, "{ran:?}");
    }
}

#[test]
fn what_no_transcript_covers_is_listed_until_tests_are_generated() {
    let desk = Desk::with(CELLAR);
    assert_eq!([desk.run("test", &[]).status, desk.nfg(&["test"], "").status], [2, 2]);
    desk.write(WALK, BLESSED);
    let uncovered = |flags: &[&str]| {
        let story = &desk.run("test", &[flags, &["--format", "json"]].concat()).json()["stories"][0];
        Vec::from_iter(
            story["uncovered"].as_array().unwrap().iter().map(|gap| gap["excerpt"].as_str().unwrap().to_string()),
        )
    };
    assert_eq!(uncovered(&[]), ["(you, sing)", "\"An echo.\"", "\"Silence.\""]);
    assert_eq!(uncovered(&["--generate"]), [""; 0]);
}

#[test]
fn generating_replaces_only_what_it_wrote() {
    let desk = Desk::with(CELLAR);
    desk.write("story.tests/generated-01.transcript", BLESSED);
    assert_eq!(desk.run("test", &["--generate"]).status, 0);
    let generated = desk.read("story.tests/generated-02.transcript");
    desk.write("story.tests/generated-03.transcript", &generated);
    desk.write("story.tests/copy.transcript", &generated);
    desk.run("test", &["--generate"]);
    assert_eq!(desk.read("story.tests/generated-01.transcript"), BLESSED);
    assert_eq!(
        [desk.read("story.tests/generated-02.transcript"), desk.read("story.tests/copy.transcript")],
        [&*generated; 2]
    );
    assert!(!desk.path("story.tests/generated-03.transcript").exists());
    assert_eq!(desk.run("test", &["--generate", "--timeout", "0"]).status, 3);
    assert_eq!(desk.read("story.tests/generated-02.transcript"), generated);
}

#[test]
fn one_transcript_can_be_named_and_one_without_a_story_is_an_error() {
    let desk = Desk::with(CELLAR);
    desk.write(WALK, BLESSED);
    assert_eq!(desk.nfg(&["test"], "").status, 0);
    desk.write("renamed.tests/walk.transcript", BLESSED);
    assert!(desk.nfg(&["test"], "").err.contains("renamed.tests has no story"));
    desk.write("story.tests/wrong.transcript", "sing");
    assert_eq!([WALK, "story.tests"].map(|path| desk.nfg(&["test", path], "").status), [0, 1]);
}

#[test]
fn files_as_people_save_them_give_the_same_results() {
    let habits: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("    ", "\t").replace("| ", "|\t").replace("take clé", "take\tclé"),
        |text| text.replace('\n', " \t\n"),
        |text| text.trim_end().into(),
        |text| text.replace('é', "e\u{301}").replace("\nleave", "\nLEAVE").replace("\ntake cle", "\nTake CLE"),
    ];
    let results = |story: &str, transcript: &str| {
        let (desk, name) = (Desk::with(""), "été à Zürich/ma clé.nfg");
        desk.write(name, story);
        desk.write("été à Zürich/ma clé.tests/Première.TXT", transcript);
        let ask = |verb: &str| desk.nfg(&[verb, name, "--format", "json"], transcript);
        let all = ["test", "play", "solve", "analyze"].map(ask);
        assert!(all.iter().all(|ran| ran.status == 0), "{all:?}");
        (all, ask("check").json()["findings"][0]["message"].clone())
    };
    for habit in habits {
        assert_eq!(results(&habit(CELLAR), &habit(BLESSED)), results(CELLAR, BLESSED));
    }
}

const DICE: &str = r#"room you { counter { coins 0 3 } }
(you, bet) { require you.coins < 3 else "Enough."; chance 50% { you.coins++; "You win a coin."; } else "You lose."; }
(you, leave) { require you.coins == 3 else "Too poor."; +game.win; }
"#;

#[test]
fn a_chance_that_only_prints_can_come_and_go() {
    let desk = Desk::with(DICE);
    let ambient =
        format!("{DICE}before {{ chance 90% {{ \"Rain.\"; }} }}\nstart {{ chance 90% {{ \"Thunder.\"; }} }}\n");
    desk.run("test", &["--generate"]);
    desk.write("story.nfg", &ambient);
    assert_eq!(desk.run("test", &[]).status, 0);
    let played = desk.feed("play", &["--format", "json"], "bet @ y\nbet @ n\nbet @ y\nbet @ y\nleave");
    assert_eq!(played.json(), json!({ "outcome": "win", "turns": 5 }));

    // What is generated now shows the rain, and has no letter for it.
    assert!(desk.run("test", &["--generate"]).out.contains("6 of 6 texts"));
    desk.write("story.nfg", DICE);
    assert_eq!((desk.run("test", &["--bless"]).status, desk.run("test", &[]).status), (0, 0));
}

#[test]
fn letters_for_a_chance_that_only_prints_are_still_heeded() {
    let desk = Desk::with(&format!("{DICE}before {{ chance 10% {{ \"Rain.\"; }} }}\n"));
    desk.write(WALK, "bet @ yn\n| Rain.\n| You lose.\nbet @ ny\n| You win a coin.\n");
    assert_eq!(desk.run("test", &[]).status, 0);
    desk.write(WALK, "bet @ yn\n| Rain.\n| You win a coin.\n");
    assert_eq!(desk.run("test", &[]).status, 1);
}

#[test]
fn one_rewording_is_shown_once() {
    let story = "room you; object cup; object jug; object pan; pots = { cup, jug, pan }; (you, rub, pots $x) { \"You rub {$x} hard.\"; }";
    let desk = Desk::with(story);
    desk.write(WALK, "rub cup\nrub jug\nrub pan\n");
    desk.write("story.tests/other.transcript", "rub pan\n");
    desk.run("test", &["--bless"]);
    desk.write("story.nfg", &story.replace("You rub", "You scour").replace("hard", "well"));
    let ran = desk.run("test", &[]);
    assert_eq!((ran.status, ran.out.matches("scour").count()), (1, 1), "{ran:?}");
    assert!(ran.out.contains("The same differs in 3 more places.") && ran.out.contains("2 failed"), "{ran:?}");
}

#[test]
fn a_refusal_of_a_command_that_does_not_exist_is_pointed_out() {
    let desk = Desk::with(DICE);
    desk.write(WALK, "! laeve\n| The story does not know that command.\n! leave\n| Too poor.\n");
    let ran = desk.run("test", &[]);
    assert_eq!((ran.status, ran.err.matches("the story has no such command").count()), (0, 1), "{ran:?}");
}
