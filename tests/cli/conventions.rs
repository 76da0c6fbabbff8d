use super::desk::Desk;
use std::io::{BufRead, BufReader};

const WON: &str = "(you, leave) { +game.win; }";

#[test]
fn a_new_story_is_sound_tidy_and_tested_and_replaces_nothing() {
    let desk = Desk::with(WON);
    assert_eq!(desk.nfg(&["new", "a/b"], "").status, 0);
    for words in [&["check", "a/b/story.nfg", "--deny", "warnings"][..], &["fmt", "--check", "a"], &["test"]] {
        assert_eq!(desk.nfg(words, "").status, 0, "{words:?}");
    }
    assert_eq!((desk.nfg(&["new", "."], "").status, desk.read("story.nfg")), (2, WON.into()));
}

#[test]
fn a_dash_is_standard_input() {
    let desk = Desk::with(WON);
    for (verb, flags) in [("check", &[][..]), ("solve", &[]), ("compile", &["--to", "json"])] {
        assert_eq!(desk.nfg(&[&[verb, "-"], flags].concat(), "include \"story.nfg\";"), desk.run(verb, flags));
    }
    assert!(desk.feed("solve", &["--from", "-"], "leave").out.contains("leave"));
    assert!(desk.nfg(&["check", "-"], "room").err.contains("standard input:1"));
    for words in [&["play", "-"][..], &["direct", "-"], &["solve", "-", "--from", "-"], &["check", "-", "--watch"]] {
        assert_eq!(desk.nfg(words, WON).status, 2, "{words:?}");
    }
}

#[test]
fn every_command_has_an_example_a_completion_and_a_part_of_the_man_page() {
    let desk = Desk::with(WON);
    let [help, man] = ["--help", "man"].map(|word| desk.nfg(&[word], "").out);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = Vec::from_iter(
        listed.filter_map(|line| line[2..].split(' ').next()).filter(|word| !["", "help"].contains(word)),
    );
    assert!(commands.contains(&"check") && commands.contains(&"man"));
    let scripts = ["bash", "zsh", "fish", "powershell"].map(|shell| desk.nfg(&["completions", shell], "").out);
    for command in commands {
        assert!(
            desk.nfg(&[command, "--help"], "").out.split("Example").nth(1).unwrap().contains(&format!("nfg {command}"))
        );
        assert!(man.contains(&format!(".SH NFG {}", command.to_uppercase())));
        assert!(scripts.iter().all(|script| script.contains(command)));
    }
}

#[test]
fn watching_follows_includes_even_those_that_are_not_there_yet() {
    let desk = Desk::with("include \"part.nfg\";");
    let mut child = desk.command("check", &["--watch", "--format", "json"]).spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap()).lines();
    let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(errors.next().unwrap().unwrap().contains("there is no file part.nfg"));
    assert!(reports.next().unwrap().unwrap().contains("compile-error"));
    let mut save = |text: &str| {
        desk.write("draft", text);
        std::fs::rename(desk.path("draft"), desk.path("part.nfg")).unwrap();
        serde_json::from_str::<serde_json::Value>(&reports.next().unwrap().unwrap()).unwrap()["winnable"].clone()
    };
    let verdicts = [save(WON), save("(you, wait) { }")];
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(verdicts, [true, false]);
}
