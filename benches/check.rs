//! How long a check takes on whole games, how soon it finds flaws, and how it grows with the story: `cargo bench --bench
//! check`. Prints tables for `docs/measurements.md`. Given folders, it prints just the first, for the games in those.

#[path = "../tests/generators/mod.rs"]
mod generators;

use generators::estate::{Estate, Flaw, Hands};
use generators::troubles::*;
use nfg::{Budget, CheckOptions, Checking, Finding, Source, Story};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const WINGS: [usize; 4] = [4, 8, 17, 34];
const SEEDS: u64 = 3;

/// The seconds to compile and check; `None` if it did not finish.
fn seconds(text: &str, options: &CheckOptions, patience: Duration) -> Option<f64> {
    let began = Instant::now();
    let story = Story::compile(&Source::new("story.nfg", text)).expect("it compiles");
    let report = story.check(options, &Budget::new(patience, Budget::DEFAULT_MEMORY));
    report.undecided.is_empty().then(|| began.elapsed().as_secs_f64())
}

fn row(name: &str, shape: Estate, options: &CheckOptions, patience: Duration) {
    let mean = |wings: usize| {
        let story = |seed| Estate { seed, wings, rooms_in_a_wing: 5, trinkets: wings, ..shape }.story();
        let total: f64 = (0..SEEDS).map(|seed| seconds(&story(seed), options, patience)).sum::<Option<f64>>()?;
        Some(total / SEEDS as f64)
    };
    let times: Vec<f64> = WINGS.into_iter().map_while(mean).collect();
    let cells = (0..WINGS.len()).map(|size| times.get(size).map_or("–".into(), |time| format!("{time:.3}")));
    let power = times
        .get(WINGS.len() - 1)
        .map(|last| (last / times[0]).ln() / (WINGS[WINGS.len() - 1] as f64 / WINGS[0] as f64).ln());
    println!(
        "| {name} | {} | {} |",
        cells.collect::<Vec<_>>().join(" | "),
        power.map_or("–".into(), |power| format!("{power:.1}"))
    );
}

/// When each flaw of the orrery with some troubles is first reported, and whether the check is done in a few seconds.
fn hunt(name: &str, troubles: &[&str]) {
    const PATIENCE: Duration = Duration::from_secs(5);
    let (began, news) = (Instant::now(), Mutex::new(indexmap::IndexMap::new()));
    let story =
        Story::compile(&Source::new("story.nfg", &[&[ORRERY], troubles].concat().concat())).expect("it compiles");
    let on_finding = |finding: &Finding| {
        let blame = finding.blame.filter(|_| finding.diagnostic.code != Some("deadline"));
        let kind = blame
            .map_or(finding.diagnostic.code.unwrap_or_default().into(), |blame| format!("{blame:?}").to_lowercase());
        news.lock().unwrap().entry((finding.span(), kind)).or_insert(began.elapsed().as_secs_f64());
    };
    let checking = Checking { on_finding: Some(&on_finding), ..Checking::default() };
    let report = story.check_with(checking, &Budget::new(PATIENCE, Budget::DEFAULT_MEMORY)).expect("it has no `from`");
    let found = Vec::from_iter(news.lock().unwrap().iter().map(|((_, kind), time)| format!("{kind} {time:.2}")));
    let done = if report.complete { format!("{:.2}", began.elapsed().as_secs_f64()) } else { "–".into() };
    println!("| {name} | {} | {done} |", found.join(", "));
}

/// The median of three checks of a whole game, within a gigabyte.
fn game(name: &str, text: &str) {
    const PATIENCE: Duration = Duration::from_secs(20);
    let check = |_| {
        let began = Instant::now();
        let story = Story::compile(&Source::new("story.nfg", text)).expect("it compiles");
        let report = story.check(&CheckOptions::default(), &Budget::new(PATIENCE, 1 << 30));
        (began.elapsed(), report)
    };
    let mut runs = [0, 1, 2].map(check);
    runs.sort_by_key(|run| run.0);
    let (time, report) = &runs[1];
    let open = indexmap::IndexSet::<&str>::from_iter(report.open.iter().map(|open| open.code));
    let open = if open.is_empty() { "nothing".into() } else { Vec::from_iter(open).join(", ") };
    println!("| {name} | {:.2} | {open} |", time.as_secs_f64());
}

fn games_in(folder: &str) {
    let mut files = Vec::from_iter(std::fs::read_dir(folder).expect("a folder").map(|entry| entry.unwrap().path()));
    files.sort();
    for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "nfg")) {
        game(
            &file.file_stem().unwrap_or_default().to_string_lossy(),
            &std::fs::read_to_string(file).expect("it is text"),
        );
    }
}

fn main() {
    println!("| Game | Seconds | Undecided |\n|---|--:|---|");
    let folders = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    if !folders.is_empty() {
        return folders.iter().for_each(|folder| games_in(folder));
    }
    game("the orrery", ORRERY);
    game("the orrery with a 200-turn deadline", &[ORRERY, DEADLINE].concat());
    game("the wreck", &nfg::import_game(include_bytes!("../examples/wreck.dat"), &[]).expect("it imports").story);
    games_in("tests/games");
    game("850 rooms", &generators::shapes::Shape::Locks.story(170, 0));
    println!();

    println!("| The orrery with | Found | Complete |\n|---|---|--:|");
    hunt("a thief", &[THIEF]);
    hunt("a lamp that burns down", &[LAMP]);
    hunt("a deadline", &[DEADLINE]);
    hunt("a deadline and a thief", &[DEADLINE, THIEF]);
    hunt("a deadline and a one-way door", &[DEADLINE, ONE_WAY]);
    hunt("a deadline, a carry limit and a late waste", &[DEADLINE, FULL_HANDS, WASTE]);
    hunt("all of those", &[DEADLINE, FULL_HANDS, LAMP, THIEF, WASTE, ONE_WAY]);
    println!();

    let (plain, options) = (Estate::default(), CheckOptions::default());
    let limited = Estate { hands: Hands::Tallied(4), ..plain };
    println!("| Story | {} | Power |", WINGS.map(|wings| format!("{} rooms", 5 * wings)).join(" | "));
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, shape) in [
        ("sound", plain),
        ("a key can be locked in", Estate { flaw: Flaw::Latch, ..plain }),
        ("a one-way trip", Estate { flaw: Flaw::OneWay, ..plain }),
        ("unwinnable: one coin, two tolls", Estate { flaw: Flaw::Short, ..plain }),
        ("a carry limit", limited),
        ("a `count` limit, a sack, a clock and a dog", Estate { hands: Hands::Counted(4), lively: true, ..plain }),
    ] {
        row(name, shape, &options, Budget::DEFAULT_TIME);
    }
    let saturation = CheckOptions { regions: false, background: false, shorthands: false, ..options };
    row("sound, by saturation alone", plain, &saturation, Duration::from_secs(20));
    row("a carry limit, by saturation alone", limited, &saturation, Duration::from_secs(20));
}
