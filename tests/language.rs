//! Rules of the language that the generated stories do not reach.

use nfg::{Game, Outcome, Response, Source, Story};

fn compile(text: &str) -> Story {
    let source = Source::new("story.nfg", text);
    Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

fn says(game: &mut Game, command: &str) -> String {
    game.play(command).text.join("|")
}

#[test]
fn names_are_compared_in_one_normal_form_and_commands_without_case() {
    let story = compile(
        "room you in cafe\u{301}; room caf\u{e9}; (you, Gr\u{fc}\u{df}e_den, cafe\u{301}) { \"In {caf\u{e9}}.\" }",
    );
    assert_eq!(says(&mut story.play(0), "  GRU\u{308}SSE   den_CAF\u{c9} "), "In caf\u{e9}.");
}

#[test]
fn any_word_or_number_can_be_in_a_command() {
    let story = compile("(you, count, from, 007, to, 2nd, room,) { \"Yes.\" }");
    assert_eq!(says(&mut story.play(0), "count from 007 to 2nd room"), "Yes.");
}

#[test]
fn texts_know_escapes_fill_ins_and_line_breaks() {
    let story = compile(
        "object iron_key { counter { teeth -2 5 } } keys = { iron_key }\r\n(you, see, keys $k) { \"\\\"{$k}\\\" {{{$k.teeth}}} \\\\\\n/* a\r\nb */\" }",
    );
    assert_eq!(says(&mut story.play(0), "see iron key"), "\"iron key\" {-2} \\\n/* a\nb */");
}

#[test]
fn an_else_belongs_to_the_nearest_statement_that_can_take_it() {
    let story = compile(
        r#"(you, a) { if (true) if (false) "inner"; else "nearest"; }
           (you, b) { if (true) require false else "refusal"; else "outer"; }
           (you, c) { if (false) require false; else "outer"; }
           (you, d) { if (false) chance 50% { } else { "luck" } }"#,
    );
    let mut game = story.play(0);
    assert_eq!(["a", "b", "c"].map(|command| says(&mut game, command)), ["nearest", "refusal", "outer"]);
    assert!(game.play("d").text.is_empty());
}

#[test]
fn a_set_keeps_the_order_of_first_mention_and_leaves_out_wherever_it_is_told() {
    let story = compile(
        "object a; object b; object c; object d; pair = { c, a }; all = { ^d, b, pair, d, a, b, }; (you, list) { for (all $x) { \"{$x}\" } }",
    );
    assert_eq!(says(&mut story.play(0), "list"), "b|c|a");
}

#[test]
fn a_branch_that_a_parameter_rules_out_is_not_held_against_it() {
    let story = compile(
        "object lamp { state { lit } } object rock; both = { lamp, rock }; (you, rub, both $x) { if ($x == lamp) +$x.lit; else \"No.\" }",
    );
    assert_eq!(says(&mut story.play(0), "rub rock"), "No.");
}

#[test]
fn a_move_works_out_its_place_before_the_exit_runs() {
    let story = compile(
        "room you in a; object cat in b; room a { exit { move cat to c; } } room b { enter { \"b\" } } room c { enter { \"c\" } }
         (you, follow) { move you to location(cat); }",
    );
    assert_eq!(says(&mut story.play(0), "follow"), "b");
}

#[test]
fn a_move_looks_again_for_a_room_inside_itself_after_the_exit() {
    let story = compile(
        "room you in a; room a { exit { move tent to you; } } room tent in a; (you, camp) { move you to tent; }",
    );
    assert!(matches!(story.play(0).play("camp").response, Response::Fault(_)));
}

#[test]
fn start_may_use_luck_that_only_playing_it_shows_to_be_safe() {
    let story =
        compile("room you { state { a, b } } start { chance 50% { +you.a; +you.b; } if (you.a) -you.b; +game.win; }");
    assert_eq!(story.play(0).outcome(), Outcome::Win);
}

#[test]
fn undo_restores_the_state_and_the_path() {
    let story = compile("room you { timer { t 0 9 } counter { n 0 9 } } (you, roll) { chance 50% { you.n++; } }");
    let mut game = story.play(3);
    game.play("roll");
    let before = (game.describe(), game.path().clone());
    game.play("roll");
    assert_eq!(game.undo().unwrap().command, "roll");
    assert_eq!((game.describe(), game.path().clone()), before);
}

#[test]
fn synonyms_and_first_letters_depend_on_where_a_word_stands() {
    let story = compile(
        r#"words { letters 4; verb { light, burn } noun { lamp, light } }
           (you, light, lamp) { "Lit." } (you, dial, "9-1") { "Ring." } (you, go) { "Gone." }"#,
    );
    let mut game = story.play(0);
    assert_eq!(
        ["BURN light", "lighten lampshade", "dial 9-1"].map(|typed| says(&mut game, typed)),
        ["Lit.", "Lit.", "Ring."]
    );
    for unknown in ["lamp light", "light burn", "lig lamp", "gone"] {
        assert_eq!(game.play(unknown).response, Response::Unknown, "{unknown}");
    }
}

#[test]
fn a_star_takes_the_words_that_no_closer_command_does() {
    let story = compile(
        r#"room you in hall; room hall { (you, *) { "Hall: {*}." } (you, ask, *) { "Here." } }
           (you, ask, *) { "Anywhere." } (you, ask, *, now) { "Now: {*}." } (you, ask, ann) { "Ann{*}." }"#,
    );
    let mut game = story.play(0);
    let typed = ["ask ann", "ask old  Bob now", "ask bob", "ask", "ask now"];
    assert_eq!(typed.map(|typed| says(&mut game, typed)), ["Ann.", "Now: old Bob.", "Here.", "Hall: ask.", "Here."]);
    assert_eq!(game.play(" ").response, Response::Unknown);
}

#[test]
fn stop_ends_its_own_body_and_the_turn_goes_on() {
    let story = compile(
        r#"room you in stop { state { stop } counter { n 0 9 } } room stop; words = { stop }
           room hall { enter { "In."; stop; "Never."; } }
           function check() { if (you.n > 0) { if (you.n == 2) stop; "Some."; } }
           (you, stop) { you.n++; check(); move you to hall; "On." }
           thread { if (you.n == 1) { stop } "Tick." } thread { "Tock." }"#,
    );
    let mut game = story.play(0);
    assert_eq!(
        [0; 3].map(|_| says(&mut game, "stop")),
        ["Some.|In.|On.|Tock.", "Tick.|Tock.", "Some.|On.|Tick.|Tock."]
    );
}

#[test]
fn words_that_are_keywords_only_in_their_place_can_be_names() {
    let words = "all any before by choice condition ending enum except include lower once pick raise becomes block \
                 extend global graph instant is node not pause resume storyboard timeline use when with \
                 director keep point";
    for word in words.split(' ') {
        let story = compile(&format!(
            "room {word} {{ state {{ {word}_ }} counter {{ {word} 0 3 }} }} few = {{ {word} }}
             function {word}($x) {{ raise $x.{word} by 2; }}
             (you, {word}, few $x) {{ if (true) {word}({word}); {word}.{word}--; \"{{{word}.{word}}}\"; }}"
        ));
        assert_eq!(says(&mut story.play(0), &format!("{word} {word}")), "1");
    }
}

#[test]
fn a_pick_is_even_whatever_the_size_of_its_set() {
    for size in [1, 3, 7, 150] {
        let faces: Vec<String> = (0..size).map(|face| format!("f{face}")).collect();
        let story = compile(&format!(
            "enum faces {{ {} }} object die {{ choice {{ top faces }} state {{ cast }} }}
             (you, roll) {{ require !die.cast; +die.cast; pick (faces $f) {{ die.top = $f; }} }}",
            faces.join(", ")
        ));
        for face in [0, size / 2, size - 1] {
            let goal = story.goal(&Source::new("goal", &format!("die.cast && die.top == f{face}"))).unwrap();
            let question = nfg::Question { goal: Some(goal), ..Default::default() };
            let solution = story.solve(&question, &nfg::Budget::default()).unwrap();
            assert!((solution.likelihoods[0] * size as f64 - 1.0).abs() < 1e-9, "{size}: {:?}", solution.likelihoods);
        }
    }
}

#[test]
fn a_mistake_in_a_named_condition_is_shown_on_the_goal_that_uses_it() {
    let story = compile("object lamp { state { lit } } object key; condition lit($x) = $x.lit;");
    let goal = Source::new("goal", "lit(key)");
    let shown = story.goal(&goal).err().unwrap()[0].render(&goal, false);
    assert!(shown.contains("`key` has no state or counter called `lit`") && shown.contains("goal:1:1"), "{shown}");
}

#[test]
fn conditions_that_nest_or_double_without_end_are_refused() {
    for (count, body, limit) in [(5000, "!@", "levels deep"), (60, "@ && !@", "expands past the limit")] {
        let link = |n: usize| format!("condition c{} = {};\n", n + 1, body.replace('@', &format!("c{n}")));
        let chain: String = (0..count).map(link).collect();
        let text =
            format!("room you {{ state {{ a }} }} condition c0 = you.a; {chain} (you, x) {{ require c{count}; }}");
        let errors = Story::compile(&Source::new("story.nfg", &text)).unwrap_err();
        assert!(errors[0].message.contains(limit), "{errors:?}");
    }
}
