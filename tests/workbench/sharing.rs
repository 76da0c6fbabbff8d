//! Sharing the files with another editor.

use super::{Bench, MAIN};
use nfg::workbench::Refusal;
use serde_json::{Value as Json, json};

const STORY: &str = "room you in a;\nroom a \"A\";\n\nroom b \"B\";\n";

fn naming_a(revision: u64) -> Json {
    json!({ "edit": [revision, { "edit": "set", "slot": [1, 1], "value": "Mine" }] })
}

fn elsewhere(bench: &Bench, change: impl Fn(String) -> String) {
    bench.0.folder.put(&[(MAIN, &change(bench.text()))]);
}

#[test]
fn changes_to_different_lines_are_both_kept_even_by_undo() {
    let mut bench = Bench::with(STORY);
    elsewhere(&bench, |text| format!("room first;\n{text}"));
    bench.ask(naming_a(0), None).unwrap();
    elsewhere(&bench, |text| text.replace("\"B\"", "\"Theirs\""));
    assert_eq!(bench.text(), "room first;\nroom you in a;\nroom a \"Mine\";\n\nroom b \"Theirs\";\n");
    bench.ask(json!("undo"), None).unwrap();
    assert_eq!(bench.text(), "room first;\nroom you in a;\nroom a \"A\";\n\nroom b \"Theirs\";\n");
}

#[test]
fn a_line_that_both_have_changed_waits_for_the_writers_choice() {
    let mut bench = Bench::with(STORY);
    elsewhere(&bench, |text| text.replace("\"A\"", "\"Theirs\"").replace("\"B\"", "\"=======\""));
    let theirs = bench.text();
    let Err(Refusal::Conflicts(1, conflicts)) = bench.ask(naming_a(0), None) else { panic!("{}", bench.text()) };
    assert_eq!(
        json!(conflicts),
        json!([{ "file": MAIN, "mine": "room a \"Mine\";\n", "theirs": "room a \"Theirs\";\n" }])
    );
    assert_eq!(bench.text(), theirs);
    bench.ask(naming_a(0), Some(1)).unwrap();
    assert_eq!(bench.text(), theirs.replace("Theirs", "Mine"));
    bench.ask(json!("undo"), None).unwrap();
    assert_eq!(bench.text(), theirs);
}

#[test]
fn a_story_that_has_gone_is_not_written_again() {
    let mut bench = Bench::with(STORY);
    bench.0.folder.0.borrow_mut().clear();
    assert!(bench.ask(naming_a(0), Some(1)).is_err() && bench.view()["trouble"].is_string());
    assert!(bench.0.folder.0.borrow().is_empty());
}

#[test]
fn a_room_that_is_added_elsewhere_moves_no_other_and_the_layout_keeps_its_remarks() {
    let mut bench = Bench::of(&[(MAIN, STORY), ("story.layout", "# Mine.\r\nthing b: 0 0\r\nthing a: 900 900\r\n")]);
    elsewhere(&bench, |text| text + "room c; use two_way(a, west, c, east);");
    assert!(bench.0.follow() && !bench.0.follow());
    bench.edit(json!({ "edit": "place", "positions": { "thing b": [20, 0] } }));
    assert_eq!(bench.file("story.layout"), "# Mine.\r\nthing a: 900 900\r\nthing b: 20 0\r\nthing c: 660 900\r\n");
    bench.ask(json!("undo"), None).unwrap();
    assert_eq!(bench.view()["positions"]["thing b"], json!([0, 0]));
}

#[test]
fn insisting_overwrites_only_what_the_writer_was_shown() {
    let mut bench = Bench::with(STORY);
    elsewhere(&bench, |text| text.replace("\"A\"", "\"Seen\""));
    assert!(matches!(bench.ask(naming_a(0), None), Err(Refusal::Conflicts(1, _))));
    elsewhere(&bench, |text| text.replace("Seen", "Unseen"));
    assert!(matches!(bench.ask(naming_a(0), Some(1)), Err(Refusal::Conflicts(2, _))));
    assert!(bench.text().contains("Unseen"));
}

#[test]
fn a_save_at_the_last_moment_is_kept_and_an_edit_may_be_begun_long_ago() {
    let mut bench = Bench::with(STORY);
    for number in 0..50 {
        elsewhere(&bench, |text| format!("{text}// {number}\n"));
        bench.0.follow();
    }
    let last = bench.text() + "// last\n";
    bench.0.folder.1.replace(Some(last.clone()));
    assert_eq!(bench.ask(naming_a(0), None).unwrap()["revision"], Json::Null);
    assert_eq!(bench.text(), last.replace("\"A\"", "\"Mine\""));
}
