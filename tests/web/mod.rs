//! The page's interpreter against the reference, turn by turn.

use crate::generators::medley::Medley;
use nfg::{Game, Reply, Response, Source, Story};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{Seek, Write};
use std::process::Command;

/// A play for the page to repeat, and what the reference made of each turn.
struct Play {
    name: String,
    given: Value,
    turns: Vec<Value>,
}

fn seen(reply: &Reply, game: &Game) -> Value {
    let (response, text) = match reply.response {
        Response::Accepted => ("accepted", &reply.text[..]),
        Response::Refused => ("refused", &reply.text[..]),
        Response::Unknown => ("unknown", &reply.text[..]),
        Response::Fault(_) => ("fault", &[][..]),
    };
    let (luck, broken) = (&reply.luck, reply.broken_asserts.len());
    json!({ "response": response, "text": text, "luck": luck, "brokenAsserts": broken, "state": game.state() })
}

fn play(name: &str, text: &str, seed: u64, mut next: impl FnMut(&Game, usize) -> Option<String>) -> Play {
    let story = Story::compile(&Source::new(name, text)).unwrap();
    let (mut game, mut steps, mut data) = (story.play(seed), Vec::new(), Vec::new());
    let mut turns = vec![seen(game.opening(), &game)];
    while let Some(command) = next(&game, steps.len()) {
        let reply = game.play(&command);
        steps.push(json!({ "command": command, "luck": reply.luck }));
        turns.push(seen(&reply, &game));
    }
    story.data().write_json(&mut data).unwrap();
    let data: Value = serde_json::from_slice(&data).unwrap();
    Play { name: name.into(), given: json!({ "story": data, "luck": game.opening().luck, "steps": steps }), turns }
}

fn at_random(name: &str, text: &str, seed: u64, length: usize) -> Play {
    let (mut dice, mut met) = (fastrand::Rng::with_seed(seed), vec!["xyzzy".to_string()]);
    play(name, text, seed, |game, turn| {
        let here = dice.choice(game.commands()).filter(|_| dice.u8(..8) > 0);
        met.extend(here.map(|command| command.replace('*', "Some Words")));
        (turn < length).then(|| if here.is_some() { met.last() } else { dice.choice(&met) }.unwrap().clone())
    })
}

/// Returns the kinds of response that came up.
fn compare(plays: &[Play]) -> BTreeSet<&str> {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(&serde_json::to_vec(&Vec::from_iter(plays.iter().map(|play| &play.given))).unwrap()).unwrap();
    input.rewind().unwrap();
    let output = Command::new("node").arg("tests/web/play.mjs").stdin(input).output().expect("Node.js is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Vec<Vec<Value>> = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(theirs.len(), plays.len());
    for (play, theirs) in plays.iter().zip(theirs) {
        for (turn, ours) in play.turns.iter().enumerate() {
            assert_eq!(&theirs[turn], ours, "{}, after {}", play.name, play.given["steps"][turn.saturating_sub(1)]);
        }
    }
    plays.iter().flat_map(|play| &play.turns).filter_map(|turn| turn["response"].as_str()).collect()
}

#[test]
#[ignore = "needs Node.js"]
fn generated_stories_play_alike() {
    let plays: Vec<Play> =
        (0..400).map(|seed| at_random(&format!("seed {seed}"), &Medley::new(seed).story(), seed, 40)).collect();
    assert_eq!(compare(&plays), ["accepted", "fault", "refused", "unknown"].into());
}

#[test]
#[ignore = "needs Node.js"]
fn the_examples_play_alike() {
    let example = |name: &str| {
        let text = std::fs::read_to_string(format!("examples/{name}.nfg")).unwrap();
        Vec::from_iter((0..4).map(|seed| at_random(name, &text, seed, 300)))
    };
    let plays: Vec<Play> = ["cloak", "orrery", "skerry", "dungeon", "spring"].into_iter().flat_map(example).collect();
    assert!(compare(&plays).contains("accepted"));
}

#[test]
#[ignore = "needs Node.js"]
fn typed_words_are_read_alike() {
    let story = r#"
        words { letters 6; verb { say, shout } noun { lantern, lamp } }
        room you in hall; room hall { (you, say, *) { "here {*}"; } }
        (you, straße) { "1"; } (you, σοφός) { "2"; } (you, ırmak) { "3"; } (you, café) { "4"; } (you, rub, lantern) { "5"; }
        (you, say, *, loudly) { "loud {*}"; } (you, say, *) { "anywhere {*}"; } (you, *) { "what is {*}?"; }"#;
    let typed = "STRASSE|STRAẞE|ΣΟΦΌΣ|ırmak|IRMAK|irmak|CAFE\u{301}|rub_LAMP|  rub\u{a0}lanterns |rub lant|shout a B loudly|\
                 say loudly|say|";
    let plays = [play("words", story, 0, |_, turn| typed.split('|').nth(turn).map(String::from))];
    assert_eq!(compare(&plays), ["accepted", "unknown"].into());
}

#[test]
#[ignore = "needs Node.js"]
fn a_players_words_are_taken_alike() {
    let mut plays = Vec::new();
    for list in std::fs::read_dir("tests/words").unwrap().map(|entry| entry.unwrap().path()) {
        let name = list.file_stem().unwrap().to_str().unwrap().split('-').next().unwrap();
        let [text, lines] =
            [format!("examples/{name}.nfg").into(), list.clone()].map(|path| std::fs::read_to_string(path).unwrap());
        let typed = lines.lines().filter_map(|line| Some(line.split_once("=>")?.0.trim()));
        let typed = Vec::from_iter(
            typed.filter(|line| !["undo", "restart"].iter().any(|word| line.to_lowercase().contains(word))),
        );
        plays.push(play(name, &text, 0, |_, turn| typed.get(turn).map(|line| line.to_string())));
        // The same lines out of turn, some cut short or run together.
        let mut dice = fastrand::Rng::with_seed(1);
        plays.push(play(name, &text, 1, |_, turn| {
            let (line, other) = (typed.get(turn / 6)?, dice.choice(&typed)?);
            let (first, rest) = other.split_once(' ').unwrap_or((other, "all"));
            Some(
                [
                    line.to_string(),
                    other.to_string(),
                    first.into(),
                    rest.into(),
                    format!("{first} it"),
                    format!("{other} and {rest}"),
                ][turn % 6]
                    .clone(),
            )
        }));
    }
    assert!(compare(&plays).is_superset(&["accepted", "refused", "unknown"].into()));
}
