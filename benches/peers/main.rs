//! `nfg` beside other solvers: `cargo bench --bench peers`. It installs them, checks that all answers agree, and prints
//! the tables for `docs/benchmarks.md`.
//!
//! After `--`, a number sets the time limit, story files take the place of the usual stories, and any other word picks
//! those whose names have it.

#[path = "../../tests/generators/mod.rs"]
mod generators;
mod solvers;

use generators::{shapes::Shape, town::town, trade::trade};
use solvers::{Answer, Peer, Run, Trial};
use std::collections::{BTreeMap, HashSet};

const WINGS: [usize; 3] = [4, 8, 17];
const SEED: u64 = 1;
const WRITTEN: [&str; 8] = [
    "examples/orrery",
    "examples/skerry",
    "examples/spring",
    "tests/games/barrow",
    "tests/games/heist",
    "tests/games/inquest",
    "tests/games/orchard",
    "tests/games/station",
];

/// Each with its heading, how `nfg` is asked it, and the peers that can answer it.
const QUESTIONS: [(&str, &[&str], &[Peer]); 4] = [
    ("Any win", &["solve"], &[Peer::Lama]),
    ("Shortest win", &["solve", "--shortest"], &[Peer::SymK, Peer::LmCut]),
    ("Unwinnable", &["solve"], &[Peer::SymK, Peer::Spin]),
    ("Complete check", &["check"], &[Peer::NuSmv]),
];

/// Names and texts, the smaller of a shape first.
fn stories(words: &[String]) -> Vec<(String, String)> {
    let read = |path: &str| {
        let name = std::path::Path::new(path).file_stem().unwrap().display().to_string();
        (name, std::fs::read_to_string(path).expect("a story"))
    };
    let (files, picks): (Vec<&String>, Vec<&String>) = words.iter().partition(|word| word.ends_with(".nfg"));
    let sized =
        |shape: Shape| WINGS.map(|wings| (format!("{shape:?} {}", 5 * wings).to_lowercase(), shape.story(wings, SEED)));
    let mut all = Vec::from_iter(WRITTEN.map(|name| read(&format!("{name}.nfg"))));
    let wreck = nfg::import_game(include_bytes!("../../examples/wreck.dat"), &[]).expect("it imports").story;
    all.extend([("wreck".into(), wreck), ("trade 24".into(), trade(24, SEED)), ("town 60".into(), town(60, SEED))]);
    all.extend(Shape::ALL.into_iter().flat_map(sized));
    all.retain(|(name, _)| picks.is_empty() || picks.iter().any(|pick| name.contains(*pick)));
    if files.is_empty() { all } else { files.iter().map(|path| read(path)).collect() }
}

fn cell(run: Option<Run>, with_turns: bool) -> String {
    match run {
        Some(Run { answer: Some(answer), seconds, megabytes }) => {
            let turns = if let (Answer::Win(turns), true) = (answer, with_turns) {
                format!(", {turns} turns")
            } else {
                String::new()
            };
            format!("{seconds:.*} s, {megabytes:.0} MB{turns}", if seconds < 1.0 { 3 } else { 1 })
        }
        Some(_) => "–".into(),
        None => String::new(),
    }
}

fn agree(ours: Answer, theirs: Answer, is_exact: bool) -> bool {
    ours == theirs || matches!((ours, theirs), (Answer::Win(_), Answer::Win(_)) if !is_exact)
}

fn race(stories: &[(String, String)], limit: u64) {
    let (mut tables, mut beaten) = (BTreeMap::<usize, Vec<String>>::new(), HashSet::new());
    for (name, text) in stories {
        let trial = Trial::of(text, limit);
        let is_unwinnable = trial.nfg(&["solve"]).answer == Some(Answer::Unwinnable);
        for question in if is_unwinnable { vec![2, 3] } else { vec![0, 1, 3] } {
            let (_, words, peers) = QUESTIONS[question];
            let ours = trial.nfg(words);
            // A peer that has run out of time on a shape is not given the larger stories of it.
            let mut run = |&peer: &Peer| {
                let key = (peer, name.replace(|letter: char| letter.is_ascii_digit(), ""));
                let run = (!beaten.contains(&key)).then(|| trial.peer(peer)).flatten();
                beaten.extend(run.is_none_or(|run| run.answer.is_none()).then_some(key));
                run
            };
            let theirs = Vec::from_iter(peers.iter().map(&mut run));
            for (ours, theirs) in theirs.iter().filter_map(|run| ours.answer.zip(run.as_ref()?.answer)) {
                assert!(agree(ours, theirs, question != 0), "{name}: nfg says {ours:?}, and a peer {theirs:?}");
            }
            let best =
                theirs.iter().flatten().filter(|run| run.answer.is_some()).map(|run| run.seconds).reduce(f64::min);
            let ratio =
                |seconds: f64| format!("{:.*}", usize::from(seconds < 10.0 * ours.seconds), seconds / ours.seconds);
            let at_least = theirs.iter().any(Option::is_some).then(|| format!("over {}", ratio(limit as f64)));
            let ratio = best.map(ratio).or(at_least).unwrap_or_default();
            let cells = Vec::from_iter([Some(ours)].into_iter().chain(theirs).map(|run| cell(run, question == 0)));
            let row =
                format!("| {name} | {} | {} |", cells.join(" | "), if ours.answer.is_some() { &ratio } else { "–" });
            eprintln!("{}: {row}", QUESTIONS[question].0);
            tables.entry(question).or_default().push(row);
        }
    }
    for (question, rows) in tables {
        let (heading, _, peers) = QUESTIONS[question];
        let names = Vec::from_iter(peers.iter().map(|peer| peer.name())).join(" | ");
        println!(
            "### {heading}\n\n| Story | nfg | {names} | Times faster |\n|---|--:|{}--:|",
            "--:|".repeat(peers.len())
        );
        println!("{}\n", rows.join("\n"));
    }
}

fn main() {
    let (limits, words): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).filter(|word| word != "--bench").partition(|word| word.parse::<u64>().is_ok());
    solvers::install();
    race(&stories(&words), limits.first().map_or(10, |limit| limit.parse().unwrap()));
}
