//! `-o` loses nobody's work, and leaves a file the same file.

use super::desk::Desk;
use std::fs;

const STORY: &str = "room you in hall; room hall { (you, leave) { +game.win; } }";
const SCENARIO: &str = "resources: a\ngo: a -o b\ngoal: b";

/// Each kind of output.
fn commands() -> Vec<Vec<&'static str>> {
    let compiled = ["json", "xml", "html", "pnml", "dot", "svg", "pddl", "smv", "promela"];
    let compiled = compiled.map(|to| vec!["compile", "story.nfg", "--to", to]);
    let imported = ["story", "narratives", "sequents"].map(|to| vec!["import", "x.scenario", "--to", to]);
    [&compiled[..], &imported, &[vec!["report", "story.nfg"]]].concat()
}

fn desk() -> Desk {
    let desk = Desk::with(STORY);
    desk.write("x.scenario", SCENARIO);
    desk
}

#[test]
fn only_an_unchanged_output_of_the_same_kind_is_replaced_without_force() {
    let (desk, mut other_kind) = (desk(), "My own notes.".to_string());
    for words in commands() {
        let run = |more: &[&str]| desk.nfg(&[&words[..], &["-o", "out"], more].concat(), "");
        let refuses = |text: &str| {
            desk.write("out", text);
            let ran = run(&[]);
            assert!(ran.status == 2 && ran.err.contains("--force") && desk.read("out") == text, "{words:?} {text}");
        };
        refuses(&other_kind);
        assert_eq!(run(&["--force"]).status, 0);
        let own = desk.read("out");
        refuses(&format!("{own}\nMy own line.\n"));
        refuses(&format!("My own line.\n{own}"));
        for earlier in [&own, &own.replace('\n', "\r\n"), ""] {
            desk.write("out", earlier);
            assert_eq!((run(&[]).status, desk.read("out")), (0, own.clone()), "{words:?}");
        }
        other_kind = own;
    }
}

#[test]
fn an_import_is_made_again_until_it_is_edited() {
    let (desk, words) = (desk(), ["import", "x.scenario", "-o", "mine.nfg"]);
    desk.write("mine.nfg", &desk.nfg(&words[..2], "").out);
    assert_eq!(desk.nfg(&["fmt", "--check", "mine.nfg"], "").status, 0);
    desk.write("x.scenario", &SCENARIO.replace("go:", "walk:"));
    assert_eq!(desk.nfg(&words, "").status, 0);
    desk.write("mine.nfg", &desk.read("mine.nfg").replace("walk", "wade"));
    assert!(desk.nfg(&words, "").status == 2 && desk.read("mine.nfg").contains("wade"));
}

#[test]
fn neither_file_of_a_pair_is_written_if_one_may_not_be() {
    let desk = desk();
    desk.write("out.problem.pddl", "mine");
    assert_eq!(desk.run("compile", &["--to", "pddl", "-o", "out.pddl"]).status, 2);
    assert!(!desk.path("out.pddl").exists());
}

#[test]
fn a_failure_harms_nothing_and_even_force_spares_the_story() {
    let desk = Desk::with(STORY);
    fs::hard_link(desk.path("story.nfg"), desk.path("alias")).unwrap();
    for target in ["story.nfg", "./story.nfg", "alias", "no/such/folder", "."] {
        assert_eq!(desk.run("compile", &["--to", "dot", "-o", target, "--force"]).status, 2);
    }
    assert_eq!(desk.read("story.nfg"), STORY);

    assert_eq!(desk.run("compile", &["--to", "pnml", "-o", "net.pnml"]).status, 0);
    assert_eq!(desk.read("net.pnml"), desk.run("compile", &["--to", "pnml"]).out);
    desk.write("story.nfg", "room");
    assert_eq!(desk.run("compile", &["--to", "pnml", "-o", "net.pnml"]).status, 2);
    assert!(desk.read("net.pnml").ends_with("</pnml>\n"));
    assert_eq!(fs::read_dir(desk.0.path()).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let desk = Desk::with(&STORY.replace(' ', "   "));
    symlink("real.json", desk.path("link.json")).unwrap();
    assert_eq!(desk.run("compile", &["--to", "json", "-o", "link.json"]).status, 0);
    assert!(desk.path("link.json").is_symlink() && desk.read("real.json").contains("nfg-story"));

    fs::hard_link(desk.path("story.nfg"), desk.path("alias")).unwrap();
    fs::set_permissions(desk.path("alias"), PermissionsExt::from_mode(0o640)).unwrap();
    let identity = || desk.path("story.nfg").metadata().map(|file| (file.ino(), file.mode(), file.uid())).unwrap();
    let (before, tidy) = (identity(), desk.nfg(&["fmt", "-"], STORY).out);
    assert_eq!((desk.run("fmt", &[]).status, identity(), desk.read("alias")), (0, before, tidy));
}

#[cfg(unix)]
#[test]
fn a_stream_is_added_to() {
    let desk = desk();
    std::os::unix::fs::symlink("/dev/stdout", desk.path("link")).unwrap();
    let pddl = desk.run("compile", &["--to", "pddl"]).out;
    for stream in ["/dev/stdout", "/dev/fd/1", "link"] {
        desk.write("log", "earlier\n");
        let log = fs::File::options().append(true).open(desk.path("log")).unwrap();
        assert!(desk.command("compile", &["--to", "pddl", "-o", stream]).stdout(log).status().unwrap().success());
        assert_eq!(desk.read("log"), format!("earlier\n{pddl}"));
    }
    std::os::unix::fs::symlink("/dev/null", desk.path("null")).unwrap();
    assert_eq!(desk.run("compile", &["--to", "pddl", "-o", "null"]).status, 0);
    assert!(!desk.path("null.problem.pddl").exists());
}
