//! `block` and `use`. The standard blocks are played in `docs/blocks.md`.

use nfg::{Budget, CheckOptions, Source, Story};

fn compile(text: &str) -> Story {
    let source = Source::new("story.nfg", text);
    Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

#[test]
fn an_argument_keeps_its_meaning_wherever_it_lands() {
    let story = compile(
        r#"room you { state { a, b = true } }
           block probe($word, $test, $text, $deed) { (you, $word) { if (!$test) "no"; else "{$text}!"; if (false) $deed; else $deed; } }
           block relay($deed) { use probe(again, false, "", $deed); (you, whole) $deed }
           use relay({ "three"; "four"; });
           use probe(either, you.a || you.b, "a \"{{b}}\"", { "one"; "two"; });"#,
    );
    assert_eq!(story.play(0).play("either").text, ["a \"{b}\"!", "one", "two"]);
    assert_eq!(story.play(0).play("again").text, ["no", "three", "four"]);
    assert_eq!(story.play(0).play("whole").text, ["three", "four"]);
}

#[test]
fn a_storys_own_block_hides_a_standard_one_only_from_the_story() {
    let story = compile(
        r#"room you in a; room a; room b; block one_way { (you, mine) { "Mine."; } }
           use one_way; use two_way(a, in, b, out);"#,
    );
    let mut game = story.play(0);
    assert_eq!(game.play("mine").text, ["Mine."]);
    game.play("go in");
    assert_eq!(game.location("you"), Some("b"));
}

#[test]
fn a_finding_in_a_standard_block_is_shown_on_its_use() {
    let text = |waiver: &str| {
        format!("room you in a; room a {{ (you, win) {{ +game.win; }} }} room b;\nuse one_way(a, down, b) {waiver};")
    };
    let dead_ends = |text: String| {
        let story = compile(&text);
        let report = story.check(&CheckOptions::default(), &Budget::default());
        let found = report.findings.iter().filter(|finding| finding.diagnostic.code == Some("dead-end"));
        found.map(|finding| finding.diagnostic.render(story.source(), false)).collect::<Vec<_>>()
    };
    assert!(matches!(&dead_ends(text(""))[..], [shown] if shown.contains("story.nfg:2:5")));
    assert!(dead_ends(text(r#"strands "It is a pit.""#)).is_empty());
}

#[test]
fn blocks_that_nest_or_double_without_end_are_refused() {
    for (count, body, limit) in [(500, "use @;", "over 100 deep"), (60, "use @; use @;", "over the limit of 16 MB")] {
        let link = |n: usize| format!("block b{} {{ {} }}\n", n + 1, body.replace('@', &format!("b{n}")));
        let (chain, padding): (String, _) = ((0..count).map(link).collect(), "x".repeat(4000));
        let text = format!("block b0 {{ thread {{ \"{padding}\"; }} }} {chain} use b{count};");
        let errors = Story::compile(&Source::new("story.nfg", &text)).unwrap_err();
        assert!(errors[0].message.contains(limit), "{errors:?}");
    }
}

const CAT: &str = r#"room you in hall { timer { clock 0 3 } } room hall; room yard; object cat in hall;
    use topic(cat, "fish", true, "Purr."); use dialogue(cat, "Miaow."); use two_way(hall, east, yard, west);"#;

#[test]
fn a_standard_graph_begins_at_rest_whatever_the_order_of_the_text() {
    let story = compile(&format!("graph posture {{ node cat; }} {CAT} use vehicle(cat);"));
    let mut game = story.play(0);
    assert_eq!(
        game.positions().into_iter().flat_map(|position| position.nodes).collect::<Vec<_>>(),
        ["standing", "none"]
    );
    assert_eq!(game.play("talk to cat").text, ["Miaow.", "  - ask about fish"]);
}

#[test]
fn a_conversation_goes_on_with_a_companion() {
    for (follows, reply) in [("enter { move cat to here; }", "Purr."), ("", "You can't do that here.")] {
        let story = compile(&format!("{CAT} {follows}"));
        let mut game = story.play(0);
        assert_eq!(["talk to cat", "east", "ask about fish"].map(|command| game.play(command))[2].text, [reply]);
    }
}

#[test]
fn listing_the_topics_does_not_put_off_a_deadline() {
    let story = compile(&format!("{CAT} thread (you.clock == 3) {{ +game.win; }} assert eventually (game.win);"));
    assert!(story.check(&CheckOptions::default(), &Budget::default()).findings.is_empty());
}
