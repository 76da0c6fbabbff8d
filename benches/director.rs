//! How well and how quickly the director directs: `cargo bench --bench director`. Prints tables for
//! `docs/measurements.md`.

use nfg::{Budget, Decision, Directing, Measuring, Source, Story, Trial};
use std::time::{Duration, Instant};

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).expect("it compiles")
}

fn patient() -> Budget<'static> {
    Budget::new(Duration::MAX, Budget::DEFAULT_MEMORY)
}

/// Times the decisions that `count`, over plays in which the player types at random. Each has a new director.
fn time_decisions(name: &str, story: &Story, plays: u64, counts: impl Fn(&Decision) -> bool) {
    let mut times = Vec::new();
    for seed in 0..plays {
        let mut director = story.director(Directing { seed, ..Directing::default() }, &patient()).expect("it fits");
        let (mut game, mut dice) = (story.play(seed), fastrand::Rng::with_seed(seed));
        while game.turns() < 2000 && !game.choices().is_empty() {
            let began = Instant::now();
            let decision = director.direct(&mut game);
            times.extend(counts(&decision).then(|| 1000.0 * began.elapsed().as_secs_f64()));
            dice.choice(game.choices()).inspect(|command| _ = game.play(command));
        }
    }
    let mean = times.iter().sum::<f64>() / times.len() as f64;
    println!("| {name} | {mean:.2} | {:.0} |", times.into_iter().fold(0.0, f64::max));
}

fn main() {
    let (dungeon, nine_rooms) =
        (compile(include_str!("../examples/dungeon.nfg")), compile(include_str!("../examples/nine_rooms.nfg")));
    println!("| Director | Player | Percentile | Score | Undirected | Actions | Stranded | Seconds |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for (director, player, at_random, ignores_hints) in [
        ("searches", "heeds hints", false, false),
        ("searches", "ignores hints", false, true),
        ("acts at random", "heeds hints", true, false),
    ] {
        let (directing, began) = (Directing { seed: 2024, at_random, ..Directing::default() }, Instant::now());
        let run = dungeon.simulate(&Trial { plays: 1000, directing, ignores_hints }, &patient()).expect("it fits");
        let actions = run.directed.interventions.values().sum::<usize>() as f64 / run.plays as f64;
        println!(
            "| {director} | {player} | {:.1} | {:.3} | {:.3} | {actions:.1} | {} | {:.1} |",
            run.percentile,
            run.directed.score,
            run.undirected.score,
            run.stranded + run.undecided,
            began.elapsed().as_secs_f64()
        );
    }

    println!("\n| After a turn | Mean, ms | Slowest, ms |\n|---|--:|--:|");
    time_decisions("the dungeon, at a plot point", &dungeon, 20, |decision| !decision.plans.is_empty());
    time_decisions("the dungeon, otherwise", &dungeon, 20, |decision| decision.plans.is_empty());
    time_decisions("the nine rooms, with trouble in the window of four", &nine_rooms, 100, |decision| {
        decision.plans.is_empty() && !decision.reasons.is_empty()
    });

    let began = Instant::now();
    let metrics =
        nine_rooms.measure(&Measuring { turns: 40, ..Measuring::default() }, &patient()).expect("it can be asked");
    let narratives = metrics.narratives.filter(|counted| counted.turns == 40).expect("they can be counted");
    println!(
        "\nThe nine rooms' {} narratives, with the other metrics: {:.3} s",
        narratives.all,
        began.elapsed().as_secs_f64()
    );
}
