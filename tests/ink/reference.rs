//! Random plays agree with inkjs, line for line and choice for choice. `NFG_INK` may name more main files, as `PATH` does.

use super::disk::Disk;
use super::{generator, seeds};
use nfg::front::ink::runtime::{Game, Status};
use nfg::front::ink::transcript::as_json;
use nfg::{InkLine, InkStory, Source};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;

/// A play for inkjs to repeat, and what each of its turns showed here.
fn random_play(story: &InkStory, seed: u64, length: usize) -> (Value, Vec<Value>) {
    let (mut game, mut dice) = (Game::for_analysis(story.code(), seed, 30_000), fastrand::Rng::with_seed(seed));
    let (mut choices, mut luck, mut turns) = (Vec::new(), Vec::new(), Vec::new());
    let line = |line: InkLine| json!([line.text, line.tags]);
    while turns.is_empty() || game.goes_on() && turns.len() < length {
        let choice = (!turns.is_empty()).then(|| dice.usize(..game.offers.len()));
        luck.extend(game.play(choice, &[], &mut ()).luck.iter().map(|value| as_json(value, story.code())));
        turns.push(match game.status {
            Status::Overlong { .. } => break,
            Status::Faulted(..) if !game.ran_out_unnoticed() => json!("error"),
            _ => json!({
                "lines": Vec::from_iter(game.lines().into_iter().map(line)),
                "choices": Vec::from_iter((0..game.offers.len()).map(|index| line(game.label(index)))),
            }),
        });
        choices.extend(choice);
    }
    (json!({ "choices": choices, "luck": luck, "begins": !turns.is_empty() }), turns)
}

#[test]
#[ignore = "needs Node.js and `npm ci`"]
fn random_plays_agree_with_inkjs() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ink");
    fs::create_dir_all(&folder).unwrap();
    let mut stories = Vec::new();
    for seed in seeds(300) {
        stories.push((folder.join(format!("{seed}.ink")), 6, 25));
        fs::write(&stories[stories.len() - 1].0, generator::story(seed)).unwrap();
    }
    let more = std::env::var_os("NFG_INK").map_or(Vec::new(), |paths| std::env::split_paths(&paths).collect());
    stories.extend(
        ["examples/lighthouse.ink".into(), "tests/ink/language.ink".into()]
            .into_iter()
            .chain(more)
            .map(|main| (main, 40, 150)),
    );

    let (mut asked, mut expected) = (Vec::new(), Vec::new());
    for (main, plays, length) in &stories {
        let source = Source::from_bytes(main.display().to_string(), &fs::read(main).unwrap()).unwrap();
        let source = nfg::gather(source, &Disk).unwrap();
        let story = InkStory::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)));
        let (given, turns): (Vec<_>, Vec<_>) = (0..*plays).map(|seed| random_play(&story, seed, *length)).unzip();
        asked.push(json!({ "main": main, "plays": given }));
        expected.push(turns);
    }
    fs::write(folder.join("plays.json"), json!(asked).to_string()).unwrap();
    let output = Command::new("node")
        .arg("tests/ink/inkjs.mjs")
        .arg(folder.join("plays.json"))
        .output()
        .expect("node is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let theirs: Vec<Vec<Vec<Value>>> = serde_json::from_slice(&output.stdout).unwrap();

    let mut differences = Vec::new();
    for (((main, ..), ours), theirs) in stories.iter().zip(&expected).zip(&theirs) {
        let mut turns = ours
            .iter()
            .zip(theirs)
            .flat_map(|(ours, theirs)| (0..ours.len()).map(move |turn| (ours.get(turn), theirs.get(turn))));
        if let Some((ours, theirs)) = turns.find(|(ours, theirs)| ours != theirs) {
            differences.push(format!("{}:\n  nfg   {}\n  inkjs {}", main.display(), json!(ours), json!(theirs)));
        }
    }
    assert_eq!(theirs.len(), stories.len());
    assert!(differences.is_empty(), "{} differ:\n{}", differences.len(), differences.join("\n"));
}
