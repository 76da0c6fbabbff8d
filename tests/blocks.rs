//! `block` and `use`. The standard blocks are played in `docs/blocks.md`.

use nfg::{Budget, CheckOptions, Source, Step, Story};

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
fn a_standard_block_may_have_a_rule_for_a_command_that_the_story_lacks() {
    let story = compile("room you in a; room a; room box in a; object o; things = { o }; use container(box, things);");
    assert_eq!(story.play(0).play("open box").text, ["You open the box."]);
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

const HOUSE: &str = r#"room you in hall; room hall "the hall" { "Bare boards."; } room yard;
    object coin "a coin" in hall { "Worn smooth."; } object cat "a cat" in hall;
    portable = { coin }; people = { cat };
    use two_way(hall, east, yard, west); use take_and_drop(portable);
    (you, leave) { require here == yard && you contains coin && cat within here; +game.win; }
    (you, call) { move cat to here; }"#;

/// Plays the house with more in it, which must give no finding. A `/` parts the lines of a reply.
fn plays(more: &str, exchanges: &[(&str, &str)]) {
    let story = compile(&format!("{HOUSE} {more}"));
    assert!(story.check(&CheckOptions::default(), &Budget::default()).findings.is_empty());
    let mut game = story.play(0);
    for &(command, reply) in exchanges {
        assert_eq!(
            game.play_step(&Step { command: command.into(), ..Step::default() }).text.join("/"),
            reply,
            "{command}"
        );
    }
}

#[test]
fn surroundings_name_the_room_and_what_is_in_it() {
    plays(
        "use surroundings(portable, people, true);",
        &[("look", "The hall/Bare boards./You can see a coin./The cat is here."), ("east", "The yard")],
    );
}

#[test]
fn only_what_is_near_can_be_examined() {
    plays(
        "all_things = { coin, cat }; use examine(all_things);",
        &[
            ("examine coin", "Worn smooth."),
            ("x cat", "You see nothing special about the cat."),
            ("east", ""),
            ("examine coin", "You see no such thing here."),
        ],
    );
}

#[test]
fn a_closed_container_keeps_what_is_in_it() {
    plays(
        r#"room tin "a tin" in hall; use container(tin, portable);"#,
        &[
            ("take coin", "You take a coin."),
            ("put coin in tin", "The tin is closed."),
            ("open tin", "You open the tin."),
            ("put coin in tin", "You put the coin in the tin."),
            ("close tin", "You close the tin."),
            ("take coin", "You see no such thing here."),
            ("open tin", "You open the tin./In it is a coin."),
            ("take coin", "You take the coin from the tin."),
            ("look in tin", "The tin is empty."),
        ],
    );
}

#[test]
fn darkness_hides_things_until_a_lamp_is_lit() {
    plays(
        r#"object lamp in you; lamps = { lamp }; unlit = { hall };
        use darkness(unlit, lamps, portable); use surroundings(portable, people, !dark);"#,
        &[
            ("take coin", "It is too dark to see."),
            ("light lamp", "You light the lamp./The hall/Bare boards./You can see a coin./The cat is here."),
            ("extinguish lamp", "You put out the lamp. The dark closes in."),
        ],
    );
}

#[test]
fn a_shop_buys_and_sells() {
    plays(
        r#"object hat in you; object bun in yard; use money("pence", 1, 5); use wanted(hall, hat, 3);
        buns = { bun }; use take_and_drop(buns); use for_sale(yard, bun, 4);
        before (you, drop, bun) { require here == hall; }"#,
        &[
            ("buy bun", "That is not for sale here."),
            ("sell hat", "You sell the hat for 3 pence."),
            ("east", ""),
            ("take bun", "You must buy it first."),
            ("buy bun", "You buy the bun for 4 pence."),
            ("count money", "You have 0 pence."),
        ],
    );
}

#[test]
fn a_score_stops_at_its_most() {
    plays(
        "use score(3); (you, bow) { award(2); }",
        &[
            ("bow", "[Your score goes up by 2.]"),
            ("bow", "[Your score goes up by 2.]"),
            ("score", "You have scored 3 out of 3."),
        ],
    );
}

#[test]
fn a_schedule_is_seen_from_both_ends() {
    plays(
        r#"extend you { timer { hour 0 1 wraps } } object maid in hall;
        use schedule(maid, you.hour == 0, hall); use schedule(maid, you.hour == 1, yard);"#,
        &[("call", "The maid leaves for the yard."), ("call", "The maid arrives.")],
    );
}

#[test]
fn a_follower_follows_while_its_condition_holds() {
    plays(
        "use follower(cat, you contains coin);",
        &[("east", ""), ("west", ""), ("take coin", "You take a coin."), ("east", "The cat follows you.")],
    );
}

#[test]
fn a_wanderer_keeps_to_the_ways() {
    plays(
        r#"room loft; use one_way(loft, down, hall); (you, climb) { move you to loft; }
        rooms = { hall, yard, loft }; object hen in hall; use wanderer(hen, rooms, true);
        assert reachable (yard contains hen); assert never (loft contains hen);"#,
        &[],
    );
}
