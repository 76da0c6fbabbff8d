//! The commands on ink stories.

use super::desk::Desk;
use serde_json::json;
use std::fs;
use std::io::{BufRead, BufReader};

const MAIN: &str = "INCLUDE parts/cellar.ink\nIt is dark.\n* [Wait] Dawn. -> END\n* [Go down] -> cellar\n";
const CELLAR: &str = "== cellar\n{~Drip|Splash}. # wet\n* (grope) [Grope] -> cellar\n* {not grope} [Go up] -> END\n";

fn desk() -> Desk {
    let desk = Desk::with("");
    desk.write("main.ink", MAIN);
    desk.write("parts/cellar.ink", CELLAR);
    desk
}

#[test]
fn a_finding_is_in_the_writers_file_and_its_choices_replay() {
    let desk = desk();
    let ran = desk.nfg(&["check", "main.ink", "--format", "json"], "");
    let finding = &ran.json()["findings"][0];
    assert_eq!((ran.status, &finding["code"], &finding["line"]), (1, &json!("fault"), &json!(3)));
    assert!(finding["file"].as_str().unwrap().ends_with("cellar.ink"));
    assert_eq!((&finding["choices"], finding["luck"].as_array().unwrap().len()), (&json!([1, 0]), 2));

    let path = Vec::from_iter(finding["path"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()));
    let played = desk.nfg(&["play", "main.ink"], &path.join("\n"));
    assert!(played.status == 1 && played.err.contains("runs out of content"), "{played:?}");
}

#[test]
fn files_as_inky_saves_them_on_windows_read_the_same() {
    let (clean, saved) = (desk(), desk());
    let windows = |text: &str| format!("\u{feff}{}", text.replace("parts/", "parts\\").replace('\n', "\r\n"));
    saved.write("main.ink", &windows(MAIN));
    saved.write("parts/cellar.ink", &windows(CELLAR));
    for words in [&["check", "main.ink"][..], &["play", "main.ink", "--seed", "1"]] {
        assert_eq!(saved.nfg(words, "2\r\n2\r\n").out, clean.nfg(words, "2\n2\n").out);
    }
}

#[test]
fn play_prints_as_inklecate_does() {
    let played = desk().nfg(&["play", "main.ink"], "Go down\n@ 1\n2\n");
    let expected = "It is dark.\n\n1: Wait\n2: Go down\n?> Splash.\n# tags: wet\n\n1: Grope\n2: Go up\n?> \n";
    assert_eq!((played.status, &*played.out), (0, expected));
    assert!(desk().nfg(&["play", "main.ink"], "3\n").err.contains("standard input:1"));
}

#[test]
fn what_solve_prints_can_be_played() {
    let desk = desk();
    let solved = desk.nfg(&["solve", "main.ink", "--goal", "cellar.ink:4"], "");
    assert_eq!(desk.nfg(&["play", "main.ink", "--format", "json"], &solved.out).json()["outcome"], "win", "{solved:?}");
    for (goal, status) in [("cellar", 0), ("cellar > 1", 1), ("celar", 2), ("main.ink:99", 2)] {
        assert_eq!(desk.nfg(&["solve", "main.ink", "--goal", goal], "").status, status, "{goal}");
    }
}

#[test]
fn generated_tests_pass_until_the_text_changes() {
    let desk = desk();
    assert_eq!(desk.nfg(&["test", "main.ink", "--generate"], "").status, 0);
    assert!(fs::read_dir(desk.path("main.tests")).unwrap().count() >= 2);
    desk.write("main.ink", &MAIN.replace("Dawn", "Dusk"));
    let ran = desk.nfg(&["test", "main.ink"], "");
    assert!(ran.status == 1 && ran.out.contains("+ | Dusk."), "{ran:?}");
}

#[test]
fn what_is_only_for_nfg_says_so() {
    let desk = desk();
    for words in [&["fmt"][..], &["analyze"], &["direct"], &["solve", "--all"], &["check", "--director"]] {
        let ran = desk.nfg(&[words, &["main.ink"]].concat(), "");
        assert!(ran.status == 2 && ran.err.contains("ink"), "{words:?} {ran:?}");
    }
    assert_eq!(desk.read("main.ink"), MAIN);
}

#[test]
fn watching_follows_includes() {
    let desk = desk();
    let mut child = desk.bare_command(&["check", "main.ink", "--watch", "--format", "json"]).spawn().unwrap();
    let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
    let before = reports.next().unwrap().unwrap();
    desk.write("draft", &format!("{CELLAR}+ -> END\n"));
    fs::rename(desk.path("draft"), desk.path("parts/cellar.ink")).unwrap();
    let after = reports.next().unwrap().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([before, after].map(|report| report.contains("\"fault\"")), [true, false]);
}
