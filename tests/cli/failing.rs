//! A command that cannot answer still says so in the format asked for, and with the right status.

use super::desk::Desk;
use serde_json::{Value, json};

const BROKEN: &str = "room hall;\n(you, go) { move you to hal; }";

#[test]
fn a_compile_error_comes_in_the_format_asked_for() {
    let desk = Desk::with(BROKEN);
    desk.write("story.tests/a.transcript", "go");
    for (verb, list) in [
        ("check", "findings"),
        ("solve", "errors"),
        ("play", "errors"),
        ("analyze", "errors"),
        ("direct", "errors"),
        ("test", "errors"),
    ] {
        let ran = desk.run(verb, &["--format", "json"]);
        let fields = ["code", "severity", "file", "line", "column"].map(|field| ran.json()[list][0][field].clone());
        assert_eq!((ran.status, json!(fields)), (2, json!(["compile-error", "error", "story.nfg", 2, 25])), "{verb}");
        assert!(ran.err.contains("did you mean `hall`?"));
    }
    assert_eq!(desk.run("check", &["--format", "json"]).json()["complete"], false);
    assert_eq!(desk.run("check", &[]).out, "");

    let run = &desk.run("check", &["--format", "sarif"]).json()["runs"][0];
    assert_eq!(run["results"][0]["ruleId"], "compile-error");
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);

    let absent = &desk.nfg(&["check", "absent.nfg", "--format", "json"], "").json()["findings"][0];
    assert_eq!((&absent["code"], &absent["line"]), (&json!("bad-input"), &Value::Null));
}

#[test]
fn sarif_has_plain_uris_and_no_empty_region() {
    let desk = Desk::with("include \"a b/../a b/part.nfg\";");
    desk.write("a b/part.nfg", "object lamp { state { lit } } (you, light) { +?lamp.lit; }");
    let folder = desk.0.path().canonicalize().unwrap();
    let absolute = folder.join("story.nfg");
    let places = |story: &str, from: &str| {
        let out = desk.bare_command(&["check", story, "--format", "sarif"]).current_dir(folder.join(from)).output();
        let log: Value = serde_json::from_slice(&out.unwrap().stdout).unwrap();
        let results = log["runs"][0]["results"].as_array().unwrap().iter();
        Vec::from_iter(results.map(|result| result["locations"][0]["physicalLocation"].clone()))
    };
    let uris = |story, from| Vec::from_iter(places(story, from).iter().map(|at| at["artifactLocation"]["uri"].clone()));
    let url = |name| json!(url::Url::from_file_path(folder.join(name)).unwrap().as_str());
    assert!(uris("./story.nfg", ".").contains(&json!("a%20b/part.nfg")));
    assert!(uris(absolute.to_str().unwrap(), ".").contains(&url("a b/part.nfg")));
    desk.write("elsewhere/x", "");
    assert!(uris("../story.nfg", "elsewhere").contains(&url("a b/part.nfg")));

    desk.write("story.nfg", "room hall");
    assert_eq!(places("story.nfg", ".")[0]["region"], json!({ "startLine": 1 }));
}

#[test]
fn to_run_out_of_time_is_status_3_whatever_the_command() {
    let desk = Desk::with(include_str!("../../examples/nine_rooms.nfg"));
    desk.write("net.pnml", "<pnml><net><place id='a'/></net></pnml>");
    let exports = ["pnml", "dot", "pddl", "smv", "promela", "svg"].map(|to| vec!["compile", "story.nfg", "--to", to]);
    let others = [
        vec!["report", "story.nfg", "-o", "-"],
        vec!["import", "net.pnml"],
        vec!["play", "story.nfg", "--director"],
        vec!["direct", "story.nfg", "--simulate", "2"],
        vec!["test", "story.nfg", "--generate"],
    ];
    for words in exports.iter().chain(&others) {
        assert_eq!(desk.nfg(&[words, &["--timeout", "0"][..]].concat(), "").status, 3, "{words:?}");
    }
    assert_eq!(desk.run("analyze", &["--count", "--timeout", "0", "--format", "json"]).json()["stopped"], "time");
}

#[test]
fn a_simulation_that_finishes_no_play_says_why() {
    let desk = Desk::with("object bell { state { rung } } (you, ring) { +?bell.rung; } point rung (bell.rung);");
    let ran = desk.run("direct", &["--simulate", "3", "--format", "json"]);
    assert_eq!((ran.status, &ran.json()["directed"]["why_unfinished"]), (1, &json!({ "dead_end": 3 })));
    assert!(ran.err.contains("In 6 of the 6 plays, the player came to where no win is left"), "{}", ran.err);
}
