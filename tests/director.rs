//! The director, as a game and a writer meet it. `tests/agreement` holds its search and its guarantee to brute force.

use nfg::{
    Budget, CheckOptions, Directing, Director, Game, Message, Outcome, Question, Response, Source, Story, Trial,
    Verdict,
};
use serde_json::{Value, json};

const DUNGEON: &str = include_str!("../examples/dungeon.nfg");
const NINE_ROOMS: &str = include_str!("../examples/nine_rooms.nfg");

fn compile(text: &str) -> Story {
    let source = Source::new("story.nfg", text);
    Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

fn hire(story: &Story) -> Director<'_> {
    story.director(Directing::default(), &Budget::default()).unwrap()
}

fn acts<'s>(director: &mut Director<'s>, game: &mut Game<'s>) -> Vec<String> {
    director.direct(game).interventions.into_iter().map(|act| act.action).collect()
}

fn codes(story: &Story) -> Vec<&'static str> {
    let report = story.check(&CheckOptions::default(), &Budget::default());
    assert!(report.undecided.is_empty());
    report.findings.iter().filter_map(|finding| finding.diagnostic.code).collect()
}

#[test]
fn the_dungeon_is_as_large_as_it_says_and_goes_better_with_its_director() {
    let story = compile(DUNGEON);
    let (model, trial) = (story.model(), Trial { plays: 16, directing: Directing::default(), ignores_hints: false });
    assert_eq!((model.rooms - 2, model.direction.points.len(), model.direction.interventions.len()), (25, 12, 31));
    let simulation = story.simulate(&trial, &Budget::default()).unwrap();
    assert!(
        simulation.percentile >= 90.0 && simulation.stranded == 0 && simulation.directed.won == 16,
        "{simulation:?}"
    );
    let at_random = Trial { directing: Directing { at_random: true, ..trial.directing }, ..trial };
    assert!(story.simulate(&at_random, &Budget::default()).unwrap().percentile < 70.0);
}

#[test]
fn the_same_seed_gives_the_same_plays_whatever_has_been_remembered() {
    let story = compile(&DUNGEON.replace("denies $point costs 2", "denies $point costs 20"));
    let run = |plays, seed| {
        let directing = Directing { seed, work: 60_000, ..Directing::default() };
        json!(story.simulate(&Trial { plays, directing, ignores_hints: false }, &Budget::default()).unwrap())
    };
    assert_eq!(run(6, 1), run(6, 1));
    assert_ne!(run(6, 1), run(6, 2));

    let (mut used, mut fresh) = (hire(&story), hire(&story));
    let mut other = story.play(0);
    for command in ["north", "west", "north", "read chalk"] {
        other.play(command);
        used.direct(&mut other);
    }
    assert_eq!(json!(used.direct(&mut story.play(0)).plans), json!(fresh.direct(&mut story.play(0)).plans));
}

#[test]
fn a_hint_moves_only_a_player_who_heeds_it() {
    let story = compile(
        "room you { state { a, b } } (you, a) { +?you.a; } (you, b) { +?you.b; } (you, end) { require you.a && you.b; +game.win; }
         point a (you.a); point b (you.b); (director, nod) hints b costs 0 { } director { weigh b_first 1 = b.order < a.order; }",
    );
    for (ignores_hints, share) in [(false, 0.75), (true, 0.5)] {
        let trial = Trial { plays: 2000, directing: Directing::default(), ignores_hints };
        let simulation = story.simulate(&trial, &Budget::default()).unwrap();
        assert!((simulation.directed.score - share).abs() < 0.04 && (simulation.undirected.score - 0.5).abs() < 0.04);
        // Half of all pairs are ties.
        let (directed, undirected) = (simulation.directed.score, simulation.undirected.score);
        assert!((simulation.percentile - 50.0 * (1.0 + directed - undirected)).abs() < 1e-6);
    }
}

#[test]
fn the_ghost_saves_careless_players_from_dead_ends_and_early_wins() {
    let story = compile(NINE_ROOMS);
    let [alone, directed] = [false, true].map(|is_directed| {
        let (mut stranded, mut early) = (0, 0);
        for seed in 0..100 {
            let (mut director, mut game, mut dice) = (hire(&story), story.play(seed), fastrand::Rng::with_seed(seed));
            loop {
                _ = is_directed.then(|| director.direct(&mut game));
                let choices = game.choices().into_iter().filter(|command| !["look", "inventory"].contains(command));
                let Some(command) = dice.choice(choices.collect::<Vec<_>>()) else { break };
                game.play(command);
            }
            stranded += usize::from(game.outcome() != Outcome::Win);
            early += usize::from(game.outcome() == Outcome::Win && game.turns() < 11);
        }
        [stranded, early]
    });
    assert!(alone[0] > 10 && alone[1] > 10 && directed == [0, 0], "{alone:?} {directed:?}");
}

const GATE: &str = r#"
    room you in yard; room yard; room keep { enter { "Inside."; } }
    object gate { state { open } } object crow;
    (you, go, in) { require gate.open; move you to keep; } (you, win) { +game.win; }
    before { "Rule."; } thread { "Tick."; }
    (crow, lift, latch) costs 1 { +gate.open; "Click."; }"#;

#[test]
fn the_director_is_idle_unless_asked_but_what_it_opens_is_not_called_unreachable() {
    let story = compile(GATE);
    let inside =
        Question { goal: Some(story.goal(&Source::new("goal", "here == keep")).unwrap()), ..Question::default() };
    assert_eq!(story.solve(&inside, &Budget::default()).unwrap().verdict, Verdict::Unwinnable);
    assert!(codes(&story).is_empty());
    let story = story.with_the_director_playing();
    assert_eq!(story.solve(&inside, &Budget::default()).unwrap().paths[0].lines(), ["crow: lift latch", "go in"]);
    assert_eq!(codes(&story), ["fault"]);
}

#[test]
fn its_actions_are_in_the_transcript_but_not_for_the_player() {
    let story = compile(GATE);
    let mut game = story.play(0);
    assert_eq!((game.play("crow: lift latch").response, game.commands()), (Response::Unknown, vec!["go in", "win"]));
    assert_eq!(game.play("observe: gate.open = true").response, Response::Unknown);
    let mut texts = Vec::new();
    let mut game = story
        .replay(&Source::new("walk", "CROW: Lift latch\ngo in"), 0, |_, reply| texts.extend(reply.text.clone()))
        .game;
    assert_eq!((texts.join(" "), game.turns()), ("Click. Rule. Inside. Tick.".into(), 1));
    assert_eq!((game.undo().unwrap().command, game.undo()), ("go in".into(), None));
}

#[test]
fn a_restored_or_undone_game_is_directed_from_where_it_stands() {
    let story = compile(DUNGEON);
    let (mut director, mut game) = (hire(&story), story.play(0));
    assert!(!acts(&mut director, &mut game).is_empty() && director.is_in_debt(&game));
    ["east", "east", "south", "read plea"]
        .iter()
        .for_each(|command| assert_eq!(game.play(command).response, Response::Accepted));
    let mut restored = story.restore(&game.save()).unwrap();
    let answer = acts(&mut director, &mut game);
    assert!(!answer.is_empty() && acts(&mut director, &mut game).is_empty());
    assert_eq!(acts(&mut hire(&story), &mut restored), answer);
    assert_eq!(game.undo().unwrap().command, "read plea");
    assert!(acts(&mut director, &mut game).is_empty());
    game.play("read plea");
    assert_eq!(acts(&mut director, &mut game), answer);
}

const VAULT: &str = r#"
    room you in hall { counter { coins 0 9, sighs 0 9 } } room hall; room vault; room box in hall;
    object crown in vault; object door { state { shut } } object oath { state { sworn } }
    use two_way(hall, in, vault, out);
    before (you, go, in) { require !door.shut else "Shut."; }
    (you, take, crown) { require here contains crown; move crown to you; }
    (you, swear) { +?oath.sworn; } (you, earn) { raise you.coins; }
    (you, reign) { require you contains crown && oath.sworn && you.coins > 0; +game.win; }
    graph plot {
        node squire { keep to (!you contains crown) "No crown yet."; when (oath.sworn) { "Arise."; plot becomes knight; } }
        node knight;
    }
    point sworn (oath.sworn); point crowned (you contains crown);
    (director, shut) denies crowned costs 1 { require here == hall; +door.shut; }
    (director, open) allows crowned costs 1 { -door.shut; }
    (director, recall) costs 5 { require you contains crown; move crown to vault; }
    director { weigh manipulation(50) 1; }"#;

fn hear<'s>(director: &mut Director<'s>, game: &mut Game<'s>, message: Value) -> Result<Value, String> {
    let message: Message = serde_json::from_value(message).unwrap();
    director.hear(game, &message).map(|answer| json!(answer)).map_err(|error| error.message)
}

#[test]
fn play_is_kept_within_its_situation_until_that_ends() {
    let story = compile(VAULT);
    let (mut director, mut game) = (hire(&story), story.play(0));
    let first = director.direct(&mut game);
    assert!(
        first.interventions[0].action == "director: shut" && first.reasons.concat().contains("No crown yet."),
        "{first:?}"
    );
    game.play("earn");
    assert!(acts(&mut director, &mut game).is_empty());
    game.play("swear");
    assert_eq!(acts(&mut director, &mut game), ["director: open"]);
}

#[test]
fn an_observed_state_is_measured_taken_up_and_planned_from() {
    let story = compile(VAULT);
    let (mut director, mut game) = (hire(&story), story.play(0));
    director.direct(&mut game);
    let seen =
        json!({ "command": "earn", "observe": { "you": "hall", "you.coins": 4, "you.sighs": 7, "crown": "you" } });
    let answer = hear(&mut director, &mut game, seen).unwrap();
    assert_eq!((&answer["distance"], answer["differences"].as_array().unwrap().len()), (&json!(4), 3));
    assert_eq!(
        (&answer["interventions"][0]["action"], &answer["within_bounds"]),
        (&json!("director: recall"), &json!(true))
    );

    // No play leaves the crown in the hall. The scripts run, and the director sees that the door no longer matters.
    let answer = hear(&mut director, &mut game, json!({ "observe": { "crown": "hall", "oath.sworn": true } })).unwrap();
    assert_eq!((&answer["text"], &answer["situations"][0]["nodes"]), (&json!(["Arise."]), &json!(["knight"])));
    assert!(answer["interventions"] == json!([]) && !director.is_in_debt(&game));
    assert_eq!(story.restore(&game.save()).unwrap().state(), game.state());
    assert_eq!(
        story.replay(&Source::new("walk", &game.path().lines().join("\n")), 0, |_, _| {}).game.state(),
        game.state()
    );
}

#[test]
fn an_impossible_message_changes_nothing() {
    let story = compile(VAULT);
    let (mut director, mut game) = (hire(&story), story.play(0));
    director.direct(&mut game);
    let before = game.save();
    for (message, why) in [
        (json!({ "command": "go in" }), "Shut."),
        (json!({ "command": "dance" }), "does not know"),
        (json!({ "command": "" }), "does not know"),
        (json!({ "command": "earn @ y" }), "more letters"),
        (json!({ "command": "director: open" }), "not a command of the player's"),
        (json!({ "command": "earn", "observe": { "you.coins": 10 } }), "a whole number from 0 to 9"),
        (json!({ "command": "earn", "observe": { "hall": "box" } }), "inside itself"),
        (json!({ "observe": { "you": "crown" } }), "a room's name"),
        (json!({ "observe": { "plot": null } }), "squire or knight"),
        (json!({ "observe": { "game": "win" } }), "no thing, member or graph"),
    ] {
        let error = hear(&mut director, &mut game, message).unwrap_err();
        assert!(error.contains(why) && game.save() == before, "{error}");
    }
}

#[test]
fn a_large_story_is_directed_with_the_solvers_help() {
    let directed = r#"point lit (lantern.lit); point fed (pony.fed); director { weigh spare 1 = !fed.happened; window 1; }
        (cat, eat, apple) denies fed costs 1 { move apple to offscreen; }
        (cat, eat, bread) denies fed costs 0 { move bread to offscreen; }"#;
    let story = compile(&format!("{}\n{directed}", include_str!("../examples/orrery.nfg")));
    let mut game = story.play(0);
    let mut director = hire(&story);
    assert!(!acts(&mut director, &mut game).contains(&"cat: eat bread".to_string()));
    assert!(!director.is_in_debt(&game));
}

#[test]
fn a_sure_win_is_never_traded_for_a_gamble() {
    for bad_luck in ["+game.lose;", "+you.lame;"] {
        let story = compile(&format!(
            "room you {{ state {{ ready, lame, barred }} }} (you, pack) {{ +?you.ready; }}
             (you, cross) {{ require !you.barred && !you.lame; +game.win; }}
             (you, swim) {{ require you.ready && !you.lame; chance 1% {{ +game.win; }} else {{ {bad_luck} }} }}
             point packed (you.ready); point over (game.win) {{ motive packed; }}
             (director, flood) denies over costs 1 {{ +you.barred; }} (director, dry) allows over costs 1 {{ -you.barred; }}
             (director, burn) denies over costs 0 {{ +?you.lame; }} director {{ weigh motivation 9; weigh manipulation(9) 1; }}"
        ));
        let (mut director, mut game) = (hire(&story), story.play(0));
        assert_eq!(acts(&mut director, &mut game), ["director: flood"]);
        game.play("pack");
        assert_eq!(acts(&mut director, &mut game), ["director: dry"]);
    }
}

#[test]
fn the_next_situation_is_a_way_forward_and_what_is_free_to_allow_is_allowed() {
    let story = compile(
        "room you { state { told, shut } } (you, read) { +?you.told; } (you, stay) { require you.told; +game.win; }
         (you, leave) { require !you.shut; +game.win; }
         graph plot { node early { keep to (!game.win); when (you.told) { plot becomes late; } } node late; }
         point out (game.win); (director, jam) denies out costs 1 { +you.shut; } (director, free) allows out costs 0 { -you.shut; }",
    );
    let (mut director, mut game) = (hire(&story), story.play(0));
    assert_eq!(acts(&mut director, &mut game), ["director: jam"]);
    game.play("read");
    assert_eq!(acts(&mut director, &mut game), ["director: free"]);
}

#[test]
fn things_that_can_be_strewn_about_do_not_keep_it_from_planning() {
    let rooms = String::from_iter(
        (1..6).map(|n| format!("room r{n}; object t{n} in r{n}; use two_way(r{}, on, r{n}, back);", n - 1)),
    );
    let story = compile(&format!(
        "room you in r0 {{ state {{ told, built, shut }} }} room r0; {rooms} things = {{ t1, t2, t3, t4, t5 }};
         use take_and_drop(things); before (you, take, *) {{ require count(things in you) < 3; }}
         extend r5 {{ (you, ask) {{ +?you.told; }} }} (you, end) {{ require you.built && you.told && you contains t5; +game.win; }}
         extend r0 {{ (you, build) {{ require !you.shut && you contains t2 && you contains t4; +?you.built; }} }}
         point advice (you.told); point work (you.built) {{ motive advice; }} point done (game.win);
         (director, jam) denies work costs 1 {{ +you.shut; }} (director, free) allows work costs 1 {{ -you.shut; }}
         director {{ weigh motivation 9; weigh manipulation(9) 1; }}"
    ));
    assert_eq!(acts(&mut hire(&story), &mut story.play(0)), ["director: jam"]);
}

#[test]
fn a_debt_is_paid_by_some_of_the_actions_where_all_would_spoil_it() {
    let story = compile(
        "object key; object gem; object door { state { jammed } } point out (game.win);
         (you, wait) { } (you, leave) { require you contains key && you contains gem && !door.jammed; +game.win; }
         (director, give, key) allows out costs 0 { require offscreen contains key; move key to you; }
         (director, force, door) allows out costs 0 { require !door.jammed; +door.jammed; }
         (director, give, gem) allows out costs 0 { require offscreen contains gem; move gem to you; }",
    );
    let mut game = story.play(0);
    acts(&mut hire(&story), &mut game);
    game.play("leave");
    assert_eq!(game.outcome(), Outcome::Win);
}

#[test]
fn a_sure_win_that_is_too_long_to_prove_is_not_traded_for_a_gamble_either() {
    let story = compile(
        "object cliff { counter { height 0 30000 } state { blocked, seen } } point looked (cliff.seen);
         (you, look) { +?cliff.seen; } (you, leap) { chance 50% { +game.win; } else { +game.lose; } }
         (you, climb) { require !cliff.blocked; raise cliff.height; if (cliff.height == 30000) +game.win; }
         (director, rockfall) costs 1 { +cliff.blocked; } director { weigh drama 1 = cliff.blocked; }",
    );
    let decision = hire(&story).direct(&mut story.play(0));
    assert!(decision.interventions.is_empty() && decision.is_short_of_work);
}

#[test]
fn an_action_that_luck_can_refuse_is_not_counted_on_however_rarely() {
    let jams = |odds: usize| {
        let rare = format!("{} require false; {}", "chance 1% { ".repeat(odds), "}".repeat(odds));
        let story = compile(&format!(
            "object door {{ state {{ shut, read, open }} }} point letter (door.read); point body (door.open) {{ motive letter; }}
             (you, read) {{ +?door.read; }} (you, go) {{ require !door.shut; +?door.open; }}
             (you, accuse) {{ require door.read && door.open; +game.win; }} director {{ weigh motivation 3; }}
             (director, jam) denies body costs 1 {{ +door.shut; }} (director, free) allows body costs 0 {{ {} -door.shut; }}",
            if odds == 0 { "" } else { &rare }
        ));
        !acts(&mut hire(&story), &mut story.play(0)).is_empty()
    };
    assert_eq!([0, 1, 8].map(jams), [true, false, false]);
}

#[test]
fn the_simulated_player_goes_on_to_a_win_that_is_far_past_the_last_point() {
    let direction = "point lit (lantern.lit); (director, whisper) hints lit costs 1 { \"It is dark.\"; }";
    let story = compile(&format!("{}{direction}", include_str!("../examples/orrery.nfg")));
    let trial = Trial { plays: 4, directing: Directing::default(), ignores_hints: false };
    let simulation = story.simulate(&trial, &Budget::default()).unwrap();
    assert_eq!((simulation.directed.won, simulation.undirected.won, simulation.remarks), (4, 4, Vec::new()));
}

#[test]
fn a_decision_keeps_to_the_limits_that_it_is_given() {
    let story = compile(NINE_ROOMS);
    let mut director =
        story.director(Directing { work: u64::MAX, ..Directing::default() }, &Budget::default()).unwrap();
    let decision = director.direct_within(&mut story.play(0), &Budget::new(std::time::Duration::ZERO, 1 << 20));
    assert!(decision.is_short_of_work);
}
