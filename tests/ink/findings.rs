//! What `check` says of small stories, and what the comments for `nfg` change.

use super::compiled;
use nfg::{Budget, CheckOptions, INK_KINDS, InkQuestion, Report, Verdict};

fn checked(text: &str) -> Report {
    let report = compiled(text).check(&CheckOptions::default(), &Budget::default());
    assert!(report.complete && report.open.is_empty(), "{:?}", report.undecided);
    report
}

/// The code and the line of each finding.
fn findings(text: &str) -> Vec<(&'static str, usize)> {
    let story = compiled(text);
    let found = checked(text).findings.into_iter();
    found.map(|finding| (finding.diagnostic.code.unwrap(), story.source().line(finding.span()))).collect()
}

#[test]
fn each_explanations_example_has_its_finding() {
    for kind in INK_KINDS {
        let example = kind.explanation.split("```").nth(1).and_then(|block| block.strip_prefix("ink\n")).unwrap();
        assert!(findings(example).iter().any(|found| found.0 == kind.code), "{}: {:?}", kind.code, findings(example));
    }
}

#[test]
fn the_example_has_one_bug_and_a_fallback_mends_it() {
    let text = include_str!("../../examples/lighthouse.ink").replace('\r', "");
    let report = checked(&text);
    assert_eq!(report.findings.len(), 1);
    assert_eq!(report.findings[0].choices.as_ref().unwrap().choices.len(), 16);
    assert_eq!(findings(&text.replace("boathouse] -> packet\n", "boathouse] -> packet\n+ -> packet\n")), []);
}

#[test]
fn a_counter_without_a_bound_hides_no_bug_and_raises_no_alarm() {
    let story = |test| {
        format!(
            "VAR n = 0\n- (top)\n+ [Count]\n  ~ n++\n  {{{test}: -> lost}}\n  -> top\n+ [Stop] -> END\n== lost\n* [Look] -> lost\n"
        )
    };
    let report = checked(&story("n == 40"));
    assert_eq!(report.findings[0].choices.as_ref().unwrap().choices.len(), 41);
    assert_eq!(findings(&story("n < 0")), [("constant-condition", 5), ("unreachable-knot", 8)]);
}

#[test]
fn a_story_without_an_ending_is_no_error() {
    let report = checked("- (top)\n+ [Again] -> top\n");
    assert!(report.findings.is_empty() && report.assumed[0].contains("meant to have no ending"));
}

#[test]
fn a_knot_that_nothing_leads_to_is_one_warning() {
    let text = "A long day, and a long night, and another day.\n-> END\n== attic\n{Dust|Fluff}, {attic > 1: again|alas}.\n* [Sneeze] -> more\n= more\nMore dust.\n-> END\n";
    assert_eq!(findings(text), [("unreachable-knot", 3)]);
    assert_eq!(findings(&text.replace("== attic", "== attic // nfg: allow unreachable-knot: for the sequel")), []);
}

#[test]
fn an_entry_is_checked_like_the_top() {
    let text = "-> END\n== shop // nfg: entry\n* [Browse] -> shop\n";
    let report = checked(text);
    assert_eq!(report.findings[0].replay(9).unwrap(), ["2: (the game goes to shop)", "1: Browse"]);
}

#[test]
fn the_values_that_a_game_gives_are_all_tried_and_no_others() {
    let external = |values| format!("EXTERNAL roll() // nfg: values {values}\n{{12 / roll()}}\n");
    assert_eq!(findings(&external("1..6")), []);
    assert_eq!(findings(&external("0..6")), [("division-by-zero", 2)]);

    let variable = |comment| {
        format!(
            "VAR mood = \"calm\" {comment}\n* [Wait]\n- {{mood == \"cross\": -> row}}\n-> END\n== row\n* [Shout] -> row\n"
        )
    };
    assert_eq!(findings(&variable("// nfg: values \"calm\", \"cross\"")), [("fault", 6)]);
    assert!(checked(&variable("")).assumed[0].contains("does not change `mood`"));
}

#[test]
fn a_story_that_a_game_drives_raises_no_alarm_without_comments() {
    let report = checked("EXTERNAL gold()\nVAR armed = false\n{gold() > 9: Rich.|Poor.}\n{armed: You draw.}\n");
    assert!(report.findings.is_empty(), "{:?}", report.findings);
    assert!(report.assumed.iter().any(|line| line == "`gold` returns some whole number"));
}

#[test]
fn a_marked_ending_makes_the_way_to_the_others_a_dead_end() {
    let text = "* [Swim] -> END // nfg: good\n* [Sink]\n  * * [Wave] -> END\n";
    assert_eq!(findings(text), [("dead-end", 2)]);
    assert_eq!(findings(&text.replace("[Sink]", "[Sink] // nfg: allow dead-end")), []);
    assert_eq!(findings(&text.replace(" // nfg: good", "")), []);
}

#[test]
fn a_goal_is_a_knot_a_line_or_a_condition() {
    let story =
        compiled("VAR n = 0\n- (top)\n+ [Count]\n  ~ n++\n  -> top\n+ {n > 1} [Go] -> far\n== far\nHere.\n-> END\n");
    let length = |goal| {
        let solution = story.solve(InkQuestion { goal: Some(goal), shortest: true }, &Budget::default()).ok()?;
        assert_eq!(solution.verdict == Verdict::Unwinnable, solution.path.is_none());
        Some(solution.path.map(|path| path.choices.len()))
    };
    assert_eq!([length("far"), length("story.ink:8"), length("n == 5")], [Some(Some(3)), Some(Some(3)), Some(Some(5))]);
    assert_eq!([length("far && n == 1"), length("fra")], [Some(None), None]);
}

#[test]
fn a_variable_that_is_never_set_is_a_mistake_unless_it_is_named_as_a_switch() {
    let story = |name| format!("VAR {name} = false\nHello{{{name}: again}}.\n");
    assert_eq!(findings(&story("met")), [("constant-condition", 2)]);
    assert_eq!([findings(&story("CHEATS")), findings(&story("debug_mode"))], [[], []]);
}

#[test]
fn a_test_that_no_play_comes_to_is_not_called_constant() {
    let text = "VAR n = 0\n~ n = RANDOM(0, 1)\n-> END\n{n == 1:\n  One.\n- else:\n  None.\n}\n";
    assert!(findings(text).iter().all(|found| found.0 == "unreachable-text"), "{:?}", findings(text));
}

#[test]
fn running_out_above_the_first_knot_is_only_a_warning_since_ink_lets_it_pass() {
    assert_eq!(findings("- (top)\n* [Knock] -> top\n"), [("loose-end", 2)]);
    assert_eq!(findings("* [Go]\n- (top)\n* [Knock] -> top\n"), [("fault", 3)]);
}

#[test]
fn a_tunnels_return_needs_a_tunnel_even_on_its_way_to_the_end() {
    assert_eq!(findings("-> pit\n== pit\n->-> END\n")[0], ("fault", 3));
    assert_eq!(findings("-> pit ->\n== pit\n->-> END\n"), []);
}

#[test]
fn an_entry_can_be_a_dead_end() {
    assert_eq!(findings("-> END\n== maze // nfg: entry\n+ [Left] -> maze\n"), [("dead-end", 2)]);
}

#[test]
fn an_endless_loop_is_shown_in_a_story_that_is_too_large_to_prove() {
    let cards = Vec::from_iter((1..=60).map(|card| format!("c{card}"))).join(", ");
    let text = format!(
        "LIST deck = {cards}\nLIST rumours = (mill), well\nVAR told = ()\n\
         - (top)\n~ deal(RANDOM(1, 30))\n+ {{total(deck) mod 7}} [Deal] -> top\n+ [Gossip] -> gossip\n\
         == gossip\n~ temp next = LIST_RANDOM(rumours)\n{{told ? next: -> gossip}}\n~ told += next\n-> top\n\
         == function deal(n)\n{{n > 0:\n~ deck += deck(RANDOM(1, 60))\n~ deal(n - 1)\n}}\n\
         == function total(hand)\n{{not hand:\n~ return 0\n}}\n~ return LIST_VALUE(LIST_MIN(hand)) + total(hand - LIST_MIN(hand))\n"
    );
    let report = compiled(&text).check(&CheckOptions::default(), &Budget::default().share(3_000_000));
    assert_eq!(report.findings[0].diagnostic.code, Some("endless-loop"));
    assert_eq!(report.findings[0].choices.as_ref().unwrap().choices.len(), 2);
}

#[test]
fn deep_tunnels_keep_their_temporaries_and_references_over_many_turns() {
    let story = compiled(
        "~ temp sum = 0\n-> down(40, sum) ->\n{sum}\n-> END\n\
         == down(n, ref sum)\n~ temp own = 0\n+ [Down]\n- {n: -> rest(n) -> down(n - 1, own) ->}\n~ sum = own + n\n->->\n\
         == rest(n)\n+ [Rest]\n- ->->\n",
    );
    let mut game = story.play(0);
    while game.choose(0) {}
    assert_eq!((game.turns(), &*game.lines()[0].text), (81, "820"));
}
