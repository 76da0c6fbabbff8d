//! Wins and checks every game in a folder, and prints the table for `docs/importing.md`:
//! `cargo bench --bench games -- FOLDER NAME=ROW,ROW …`, naming the winning rows of the games that have no score.

use nfg::{Budget, Causes, CheckOptions, Question, Source, Story, Verdict};
use std::time::Instant;

/// The turns of the win and the seconds that it took, and what `check` found.
fn cells(story_text: &str) -> String {
    let began = Instant::now();
    let story = Story::compile(&Source::new("game.nfg", story_text)).expect("it compiles");
    let solution = story.solve(&Question::default(), &Budget::default()).expect("the question is sound");
    let seconds = began.elapsed().as_secs_f64();
    let Some(win) = solution.paths.first() else {
        let verdict = if solution.verdict == Verdict::Unwinnable { "unwinnable" } else { "not won" };
        return format!("{verdict} | – | – | – | – | –");
    };
    let began = Instant::now();
    let report = story.check(&CheckOptions::default(), &Budget::new(Budget::DEFAULT_TIME, 1 << 30));
    let complete = if report.complete { format!("{:.1}", began.elapsed().as_secs_f64()) } else { "no".into() };
    let Causes { harmless, fatal, open } = report.causes;
    format!("{} | {seconds:.2} | {complete} | {harmless} | {fatal} | {open}", win.steps.len())
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let folder = arguments.first().map_or("examples", String::as_str);
    let mut files: Vec<_> = std::fs::read_dir(folder).expect("a folder").map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dat")));
    files.sort();
    println!("| Game | Turns | Seconds | Complete | Harmless | Fatal | Open |\n|---|--:|--:|--:|--:|--:|--:|");
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let rows = arguments.iter().filter_map(|argument| argument.strip_prefix(&format!("{name}=")));
        let rows: Vec<usize> = rows.flat_map(|rows| rows.split(',')).map(|row| row.parse().expect("a row")).collect();
        match nfg::import_game(&std::fs::read(&file).expect("it can be read"), &rows) {
            Ok(imported) => println!("| {name} | {} |", cells(&imported.story)),
            Err(error) => eprintln!("{name}: {}", error.message),
        }
    }
}
