//! What each pass saves: `cargo bench --bench passes`. Prints the tables in `docs/measurements.md`.

#[path = "../tests/generators/mod.rs"]
mod generators;

use generators::estate::Estate;
use nfg::words::grouped;
use nfg::{Budget, Engine, Passes, Question, Source, Stop, Story, Verdict};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);

fn main() {
    let conditions = Passes { conditions: true, ..Passes::NONE };
    let accurate_match = Passes { accurate_match: true, ..conditions };
    let winning_set = Passes { winning_set: true, ..accurate_match };
    let useless_objects = Passes { useless_objects: true, ..winning_set };
    let searches = [
        ("net", Engine::Net, Passes::NONE),
        ("plain", Engine::Auto, Passes::NONE),
        ("+ conditions", Engine::Auto, conditions),
        ("+ accurate match", Engine::Auto, accurate_match),
        ("+ winning set", Engine::Auto, winning_set),
        ("+ useless objects", Engine::Auto, useless_objects),
        ("+ heuristic", Engine::Auto, Passes::ALL),
    ];
    let stories = [
        ("examples/orrery.nfg", include_str!("../examples/orrery.nfg").to_string(), [Some(10), Some(14), None]),
        (
            "An estate of 9 rooms with 3 trinkets",
            Estate { rooms_in_a_wing: 4, trinkets: 3, ..Estate::of(2) }.story(),
            [Some(8), Some(12), None],
        ),
    ];
    for (name, text, depths) in stories {
        let story = Story::compile(&Source::new(name, &text)).expect("it compiles");
        println!(
            "\n### {name}\n\n| Depth | Search | Commands per state | States | Seconds | Result |\n|---|---|--:|--:|--:|---|"
        );
        for max_depth in depths {
            // The heuristic pays no heed to depth, so it is measured only where there is no bound.
            for (search, engine, passes) in
                searches.into_iter().filter(|search| !search.2.heuristic || max_depth.is_none())
            {
                let began = Instant::now();
                let question = Question { max_depth, engine, passes, ..Question::default() };
                let solution =
                    story.solve(&question, &Budget::new(PATIENCE, Budget::DEFAULT_MEMORY)).expect("it can be asked");
                let result = match (solution.verdict, solution.stopped) {
                    (Verdict::Winnable, _) => format!("win in {}", solution.paths[0].steps.len()),
                    (_, Some(Stop::Depth)) => "no win so short".into(),
                    _ => format!("gave up at depth {}", solution.at_least.saturating_sub(1)),
                };
                println!(
                    "| {} | {search} | {:.1} | {} | {:.3} | {result} |",
                    max_depth.map_or("none".into(), |depth| depth.to_string()),
                    solution.stats.tried as f64 / solution.stats.expanded as f64,
                    grouped(solution.stats.expanded),
                    began.elapsed().as_secs_f64(),
                );
            }
        }
    }
}
