//! `nfg direct --simulate`.

use super::limits::Limits;
use super::terminal::{self, table};
use super::{Exit, Format, Status, failure};
use nfg::words::{counted, grouped};
use nfg::{Plays, Simulation, Story, Trial, Unfinished};

pub fn run(story: &Story, trial: &Trial, format: Format, limits: Limits) -> Exit {
    let cut_short = |stop, plays: usize| {
        let (reason, more) = limits.explain(stop);
        let advice = more.map(|more| format!(" Try {more}, or a smaller --work.")).unwrap_or_default();
        terminal::remark(&format!("The simulation stopped after {}: {reason}.{advice}", counted(plays, "play")));
        failure::note_stop(stop);
        Status::Undecided
    };
    let simulation = limits.run(|budget| story.simulate(trial, budget)).map_err(|stop| cut_short(stop, 0))?;
    match format {
        Format::Json => terminal::print_json(&simulation)?,
        Format::Text => terminal::print(
            [summary(&simulation), histograms(&simulation), figures(&simulation), actions(&simulation)]
                .join("\n\n")
                .lines(),
        )?,
    }
    if simulation.short_of_work > 0 {
        let plays = counted(simulation.short_of_work, "play");
        terminal::remark(&format!("In {plays}, the director held back for want of work. Try a larger --work."));
    }
    simulation.remarks.iter().for_each(|remark| terminal::remark(remark));
    let kinds = [&simulation.directed, &simulation.undirected];
    let left = |why| kinds.iter().filter_map(|plays| plays.why_unfinished.get(&why)).sum::<usize>();
    let has_ended = kinds.iter().any(|plays| plays.won + plays.lost > 0);
    let (is_hopeless, is_in_doubt) =
        (left(Unfinished::DeadEnd) == 2 * simulation.plays, left(Unfinished::NoWayFound) > 0 || !has_ended);
    let unfinished = simulation.stopped.map(|stop| cut_short(stop, simulation.plays));
    Ok(match simulation {
        Simulation { stranded: 1.., .. } => Status::Flawed,
        _ if is_hopeless => Status::Flawed,
        Simulation { undecided, .. } if undecided > 0 || is_in_doubt => Status::Undecided,
        _ => unfinished.unwrap_or(Status::Done),
    })
}

fn summary(&Simulation { plays, percentile, stranded, undecided, .. }: &Simulation) -> String {
    let doubt =
        if undecided == 0 { String::new() } else { format!(", as far as is known; {} undecided", grouped(undecided)) };
    format!(
        "Over {} of each kind, a directed play beats {percentile:.1}% of the undirected ones, on average.\n\
         The director stranded the player in {}{doubt}.",
        counted(plays, "play"),
        if stranded == 0 { "none".into() } else { grouped(stranded) }
    )
}

fn histograms(Simulation { directed, undirected, .. }: &Simulation) -> String {
    const WIDTH: usize = 30;
    let counts = || undirected.histogram.into_iter().zip(directed.histogram).enumerate();
    let tallest = counts().map(|(_, (a, b))| a.max(b)).max().unwrap_or(1);
    let used: Vec<usize> = counts().filter(|(_, (a, b))| a + b > 0).map(|(band, _)| band).collect();
    let bar = |count: usize| format!("{:>6} {}", grouped(count), "█".repeat((count * WIDTH).div_ceil(tallest)));
    let rows = counts().filter(|(band, _)| used.first() <= Some(band) && Some(band) <= used.last());
    let row =
        |(band, (a, b))| format!("{:.2}–{:.2} {:<37} {}", band as f64 / 20.0, (band + 1) as f64 / 20.0, bar(a), bar(b));
    let lines = [format!("{:<17}{:<38}Directed", "Score", "Undirected")].into_iter().chain(rows.map(row));
    lines.map(|line| line.trim_end().to_string()).collect::<Vec<_>>().join("\n")
}

fn figures(simulation @ Simulation { directed, undirected, .. }: &Simulation) -> String {
    let row = |name: &str, of: &dyn Fn(&Plays) -> String| vec![name.to_string(), of(undirected), of(directed)];
    let feature =
        |(place, (name, _)): (usize, &(String, f64))| row(name, &|plays| format!("{:.3}", plays.features[place].1));
    let mut rows = vec![row("score", &|plays| format!("{:.3}", plays.score))];
    rows.extend(directed.features.iter().enumerate().map(feature));
    rows.extend([
        row("interventions", &|plays| {
            format!("{:.2}", plays.interventions.values().sum::<usize>() as f64 / simulation.plays as f64)
        }),
        row("plays won", &|plays| grouped(plays.won)),
        row("plays lost", &|plays| grouped(plays.lost)),
        row("plays unfinished", &|plays| grouped(plays.unfinished)),
    ]);
    table("Means and totals", &["", "Undirected", "Directed"], rows)
}

fn actions(simulation: &Simulation) -> String {
    let mut taken = Vec::from_iter(&simulation.directed.interventions);
    taken.sort_by_key(|(_, times)| std::cmp::Reverse(**times));
    table(
        "Interventions",
        &["Action", "Times"],
        taken.into_iter().map(|(action, times)| vec![action.clone(), grouped(times)]).collect(),
    )
}
