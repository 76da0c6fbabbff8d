//! The results that the examples of "Dataflow Analysis of Computer Game Narratives" should give.

use crate::generators::estate::Estate;
use nfg::{ActionReport, Analysis, Budget, Fact, Passes, Question, Source, Story, Useless};

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).unwrap()
}

fn analyze(text: &str) -> Analysis {
    compile(text).analyze(None, &Budget::default()).unwrap()
}

fn action<'a>(analysis: &'a Analysis, command: &str) -> &'a ActionReport {
    analysis.actions.iter().find(|action| action.command == command).unwrap()
}

fn texts(facts: &Option<Vec<Fact>>) -> Vec<&str> {
    facts.as_ref().unwrap().iter().map(|fact| fact.text.as_str()).collect()
}

fn useless_objects(analysis: &Analysis) -> Vec<&str> {
    analysis.useless_objects.iter().map(|variable| variable.name.as_str()).collect()
}

#[test]
fn the_pumpkin_must_be_held_may_be_lit_or_not_and_ends_lit_on_the_sill() {
    let analysis = analyze(
        r#"room you in porch; room porch; room sill;
           object pumpkin in porch { state { lit } }
           (you, lift, pumpkin) { move pumpkin to you; }
           (you, display, pumpkin) {
               move pumpkin from you to sill;
               if (!pumpkin.lit) { +pumpkin.lit; "It grins at the street."; }
           }"#,
    );
    let display = action(&analysis, "display pumpkin");
    assert_eq!(texts(&display.pre), ["pumpkin in you"]);
    assert_eq!(texts(&display.post), ["pumpkin in sill", "pumpkin.lit"]);
    assert_eq!(display.can_follow, [action(&analysis, "lift pumpkin").id]);
}

#[test]
fn the_ring_is_always_accepted_but_cannot_usefully_follow_the_mittens() {
    let analysis = analyze(
        r#"room you in hall; room hall; room dish;
           object mittens in hall; object ring in dish;
           (you, wear, mittens) { move mittens to you; }
           (you, shed, mittens) { move mittens to hall; }
           (you, wear, ring) {
               if (you contains mittens) { "Your fingers are in a woolly bag."; } else { move ring from dish to you; }
           }"#,
    );
    let ring = action(&analysis, "wear ring");
    assert!(texts(&ring.pre).is_empty());
    assert_eq!(texts(&ring.accurate_match), ["mittens in hall", "ring in dish"]);
    assert!(!action(&analysis, "wear mittens").can_follow.contains(&ring.id));
    assert!(action(&analysis, "shed mittens").can_follow.contains(&ring.id));
}

#[test]
fn a_flag_that_only_picks_a_text_is_useless_even_in_an_action_that_is_needed() {
    let analysis = analyze(
        r#"room you in hall { counter { steps 0 5 } } room hall;
           object winch { state { new, wound } } object moth in hall;
           start { +winch.new; }
           (you, wind, winch) {
               if (winch.new) { -winch.new; "It shrieks, the first time."; }
               if (you.steps < 5) you.steps++;
               move moth to offscreen;
               +?winch.wound;
           }
           (you, admire, winch) { "Cast iron."; }
           (you, leave) { require winch.wound; +game.win; }"#,
    );
    assert_eq!(useless_objects(&analysis), ["moth", "you.steps", "winch.new"]);
    assert_eq!(action(&analysis, "wind winch").useless, None);
    assert_eq!(action(&analysis, "admire winch").useless, Some(Useless::NoBearing));
}

#[test]
fn what_can_undo_a_turn_is_not_useless() {
    let analysis = analyze(
        "object idol { state { dusty, cursed } counter { dents 0 1 } }
         (you, kick) { +?idol.dusty; } (you, curse) { +?idol.cursed; } (you, dent) { idol.dents = 1; }
         (you, wipe) { -idol.dusty; idol.dents--; +?idol.cursed; +game.win; }",
    );
    assert_eq!(useless_objects(&analysis), ["idol.cursed"]);
}

#[test]
fn dropping_is_a_setback_only_while_nothing_wants_it() {
    let drop_is = |rule: &str| {
        let story = format!(
            "room you in hall; room hall; object key in hall; object anvil in you; things = {{ key, anvil }};
             (you, take, things $x) {{ require here contains $x; move $x to you; }}
             (you, drop, things $x) {{ require you contains $x; move $x to here; }}
             (you, leave) {{ require you contains key && {rule}; +game.win; }}"
        );
        action(&analyze(&story), "drop anvil").useless
    };
    assert_eq!(drop_is("you contains anvil"), Some(Useless::Setback));
    assert_eq!(drop_is("hall contains anvil"), None);
    assert_eq!(drop_is("count(things in you) < 2"), None);
}

#[test]
fn one_way_to_wait_is_kept_when_time_matters() {
    let analysis = analyze(
        r#"room you { timer { clock 0 3 } }
           (you, hum) { "Hm."; } (you, yawn) { "Ah."; }
           (you, board) { require you.clock == 3; +game.win; }"#,
    );
    assert!(action(&analysis, "hum").only_passes_time);
    assert_eq!(action(&analysis, "yawn").useless, Some(Useless::NoBearing));
}

#[test]
fn each_pass_prunes_by_itself_and_together_they_prune_a_hundredfold() {
    let story = compile(&Estate { wings: 2, rooms_in_a_wing: 3, trinkets: 3, ..Estate::default() }.story());
    let stats = |passes| {
        story.solve(&Question { shortest: true, passes, ..Question::default() }, &Budget::default()).unwrap().stats
    };
    let (plain, conditions) = (stats(Passes::NONE), stats(Passes { conditions: true, ..Passes::NONE }));
    assert!(conditions.tried < plain.tried);
    assert!(stats(Passes { accurate_match: true, ..Passes::NONE }).tried < conditions.tried);
    assert!(stats(Passes { winning_set: true, ..Passes::NONE }).expanded < plain.expanded);
    assert!(stats(Passes { useless_objects: true, ..Passes::NONE }).expanded < plain.expanded);
    assert!(100 * stats(Passes { heuristic: false, ..Passes::ALL }).expanded <= plain.expanded);
}
