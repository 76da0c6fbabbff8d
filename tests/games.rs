//! Whole games of several genres are proved, and a fault that is planted in one does not pass.

use nfg::{Budget, CheckOptions, Question, Report, Source, Story, Verdict};
use std::time::Duration;

const STATION: &str = include_str!("games/station.nfg");
const INQUEST: &str = include_str!("games/inquest.nfg");
const BARROW: &str = include_str!("games/barrow.nfg");

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("game.nfg", text)).unwrap_or_else(|errors| panic!("{}", errors[0].message))
}

fn untimed() -> Budget<'static> {
    Budget::new(Duration::MAX, 1 << 30)
}

fn errors(report: &Report) -> Vec<&str> {
    let codes = report.findings.iter().filter_map(|finding| finding.diagnostic.code);
    codes.filter(|code| ["dead-end", "deadline", "fault", "assertion", "unwinnable"].contains(code)).collect()
}

fn assert_proved(text: &str, expected: &[&str]) {
    let report = compile(text).check(&CheckOptions::default(), &untimed());
    assert_eq!((report.complete, errors(&report)), (true, expected.to_vec()));
}

#[test]
fn air_a_drone_lockers_and_full_hands() {
    assert_proved(STATION, &["deadline"]);
}

#[test]
fn schedules_a_follower_dialogue_and_a_deadline() {
    assert_proved(INQUEST, &["deadline"]);
}

#[test]
fn gold_wounds_a_torch_and_two_wanderers() {
    assert_proved(BARROW, &[]);
}

#[test]
fn a_counter_of_a_thousand_million() {
    let text = "room you { counter { visits 0 999999999 } }
        (you, talk) { raise you.visits; } (you, leave) { require you.visits > 900000000; +game.win; }";
    let report = compile(text).check(&CheckOptions::default(), &untimed());
    assert!(report.complete && errors(&report).is_empty());
}

#[test]
fn many_boxes_that_go_inside_one_another() {
    let boxes = Vec::from_iter((0..9).map(|number| format!("b{number}")));
    let text = format!(
        "room you in hall; room hall; {} boxes = {{ {} }};
        (you, put, boxes $a, in, boxes $b) {{ require $a != $b; require !($b within $a); move $a to $b; }}
        (you, take, boxes $a) {{ move $a to you; }}
        (you, win) {{ require b0 contains b1 && b1 contains b2; +game.win; }}",
        String::from_iter(boxes.iter().map(|name| format!("room {name} in hall; "))),
        boxes.join(", ")
    );
    assert_proved(&text, &[]);
}

/// Whether the command `slip`, typed at the first turn of a win that accepts it, leaves no win.
fn slip_strands(story: &Story) -> bool {
    let solve = |question: &Question| story.solve(question, &untimed()).unwrap();
    let win = solve(&Question { without: vec!["slip".into()], ..Question::default() }).paths.remove(0);
    let mut game = story.play(0);
    for step in &win.steps {
        if game.choices().contains(&"slip") {
            game.play("slip");
            return solve(&Question { from: Some(&game), ..Question::default() }).verdict == Verdict::Unwinnable;
        }
        game.play_step(step);
    }
    false
}

#[test]
fn a_planted_fault_never_passes() {
    let plants = [
        (STATION, "require you contains welder; move welder to offscreen;"),
        (STATION, "require you contains mug; move mug to offscreen;"),
        (STATION, "require here == hull && wreck contains red_card; move red_card to shuttle;"),
        (STATION, "require core.sealed && !core.running; -core.sealed;"),
        (INQUEST, "require dog.friendly && offscreen contains ticket; -dog.friendly; move dog to offscreen;"),
        (INQUEST, "require has(lens) && here == library; move lens to desk; move desk_key to desk; -?desk.open;"),
        (BARROW, "require you contains sword && here == bridge; move sword to tomb;"),
        (BARROW, "require you.gold > 20; you.gold = 0;"),
    ];
    let mut confirmed = 0;
    for (game, slip) in plants {
        let story = compile(&format!("{game}(you, slip) {{ {slip} }}\n"));
        let report = story.check(&CheckOptions::default(), &untimed());
        let is_reported =
            report.findings.iter().any(|finding| finding.diagnostic.message.starts_with("`slip` can leave"));
        let strands = slip_strands(&story);
        assert_eq!((report.complete, is_reported), (true, strands), "{slip}");
        confirmed += usize::from(strands);
    }
    assert_eq!(confirmed, 6);
}
