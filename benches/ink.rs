//! ink beside inkjs: `cargo bench --bench ink -- MAIN.ink …`, after `npm ci`. Prints the tables for `docs/measurements.md`.

#[path = "../tests/ink/disk.rs"]
mod disk;

use disk::Disk;
use nfg::{Budget, CheckOptions, Checking, Finding, InkStory, Report, Source};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_PLAY: usize = 1000;

fn compile(main: &str) -> InkStory {
    let source = Source::from_bytes(main.to_string(), &fs::read(main).expect("it can be read")).expect("it is text");
    InkStory::compile(&nfg::gather(source, &Disk).expect("its files are there")).expect("it compiles")
}

struct Run {
    compiled: f64,
    checked: f64,
    report: Report,
    /// The first play to each fault, and the seconds from the start until it was told of.
    faults: Vec<(Value, f64)>,
}

fn check(main: &str) -> Run {
    let began = Instant::now();
    let story = compile(main);
    let (compiled, faults) = (began.elapsed().as_secs_f64(), Mutex::new(Vec::new()));
    let on_finding = |finding: &Finding| {
        if let (Some("fault"), Some(path)) = (finding.diagnostic.code, &finding.choices) {
            let choices = Vec::from_iter(path.choices.iter().map(|choice| choice.0));
            let play = json!({ "choices": choices, "luck": path.luck.concat(), "begins": true });
            faults.lock().unwrap().push((play, began.elapsed().as_secs_f64()));
        }
    };
    let checking = Checking { options: CheckOptions::default(), on_finding: Some(&on_finding), ..Checking::default() };
    let report = story.check_with(checking, &Budget::new(PATIENCE, Budget::DEFAULT_MEMORY));
    Run { compiled, checked: began.elapsed().as_secs_f64(), report, faults: faults.into_inner().unwrap() }
}

/// Random plays, with all of their text and labels made.
fn choices_a_second(story: &InkStory) -> f64 {
    let (began, mut dice, mut choices) = (Instant::now(), fastrand::Rng::with_seed(1), 0);
    while began.elapsed() < Duration::from_secs(1) {
        let mut game = story.play(dice.u64(..));
        while let (_, offered @ 1..) = (black_box(game.lines()), black_box(game.choices()).len())
            && game.turns() < LONGEST_PLAY
        {
            game.choose(dice.usize(..offered));
            choices += 1;
        }
    }
    f64::from(choices) / began.elapsed().as_secs_f64()
}

fn inkjs(main: &str, run: &Run) -> Value {
    let plays = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faults.json");
    fs::write(&plays, Value::from_iter(run.faults.iter().map(|fault| fault.0.clone())).to_string()).unwrap();
    let output = Command::new("node").args(["benches/inkjs.mjs", main]).arg(plays).output().expect("node is installed");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

/// For the error of random play on which the check gains least: when each met it. `None` if random play met none.
fn race(run: &Run, theirs: &Value) -> Option<String> {
    let replayed = theirs["replayed"].as_array()?.iter().zip(&run.faults).rev();
    let ours = BTreeMap::from_iter(replayed.filter_map(|(place, fault)| Some((place.as_str()?, fault.1))));
    let errors = theirs["errors"].as_object()?;
    let times = errors.iter().map(|(place, seconds)| {
        (seconds.as_f64().expect("a number"), ours.get(place.as_str()).copied().unwrap_or(f64::INFINITY))
    });
    let (there, here) = times.min_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)))?;
    Some(format!("{} | {} | {there:.2} | {here:.3} | {:.1}", errors.len(), run.faults.len(), there / here))
}

fn main() {
    let mut mains = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    if mains.is_empty() {
        mains.push("examples/lighthouse.ink".into());
    }
    println!("| Story | Lines | Compile | inkjs | Check | Undecided | Choices a second | Times inkjs |");
    println!("|---|--:|--:|--:|--:|---|--:|--:|");
    let mut errors = Vec::new();
    for main in &mains {
        let mut runs = [0, 1, 2].map(|_| check(main));
        runs.sort_by(|a, b| a.checked.total_cmp(&b.checked));
        let (run, story, name) = (&runs[1], compile(main), Path::new(main).file_stem().unwrap_or_default().display());
        let (pace, theirs) = (choices_a_second(&story), inkjs(main, run));
        let number = |value: &Value| value.as_f64().expect("a number");
        let undecided = match (run.report.complete, run.report.open.is_empty()) {
            (false, _) => "errors",
            (true, false) => "warnings",
            (true, true) => "nothing",
        };
        let times = if pace > 0.0 { format!("{:.0}", pace / number(&theirs["pace"])) } else { "–".into() };
        println!(
            "| {name} | {} | {:.3} | {:.2} | {:.2} | {undecided} | {pace:.0} | {times} |",
            story.source().text().lines().count(),
            run.compiled,
            number(&theirs["compiled"]),
            run.checked,
        );
        errors.extend(race(run, &theirs).map(|cells| format!("| {name} | {cells} |")));
    }
    println!(
        "\n| Story | Errors in inkjs | Faults | inkjs | `nfg` | Times sooner |\n|---|--:|--:|--:|--:|--:|\n{}",
        errors.join("\n")
    );
}
