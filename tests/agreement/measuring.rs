//! The metrics, and the assertions about them, against listing every play.

use super::untimed;
use super::{Case, for_each_story};
use nfg::model::interpreter::{Luck, Verdict, every_luck};
use nfg::model::*;
use nfg::{CheckOptions, Measuring, Source, Story};

const TURNS: usize = 3;

#[derive(Default)]
struct Listing {
    chance: f64,
    /// Won, lost, stuck and unfinished.
    counts: [usize; 4],
    meetings: Vec<usize>,
}

/// Each way that the luck of `run` can go and be kept, with its probability.
fn outcomes(mut run: impl FnMut(Luck) -> (State, Verdict)) -> Vec<(State, f64)> {
    let weighed = |luck: Luck| {
        let mut chance = 1.0;
        let (state, verdict) = run(&mut |stmt, odds| {
            let lucky = luck(stmt, odds);
            chance *= odds.of(lucky);
            lucky
        });
        (verdict == Verdict::Kept).then_some((state, chance))
    };
    every_luck(weighed).flatten().collect()
}

impl Listing {
    /// `None` if there are too many plays.
    fn add(
        &mut self,
        model: &Model,
        options: Vec<(State, f64)>,
        were_together: bool,
        (turns, chance, met): (usize, f64, usize),
    ) -> Option<()> {
        let (key, total) = (
            model.things.iter().position(|thing| thing.name == "key").unwrap_or(YOU),
            options.iter().map(|option| option.1).sum::<f64>(),
        );
        self.counts[2] += usize::from(options.is_empty());
        (self.counts.iter().sum::<usize>() < 20_000).then_some(())?;
        for (state, own) in options {
            let are_together = state[YOU] == state[key] && state[YOU] != OFFSCREEN as Value;
            let (chance, met) = (chance * own / total, met + usize::from(are_together && !were_together));
            match state[model.ending] {
                WON => {
                    (self.chance, self.counts[0]) = (self.chance + chance, self.counts[0] + 1);
                    self.meetings.push(met);
                }
                LOST => self.counts[1] += 1,
                _ if turns == TURNS => self.counts[3] += 1,
                _ => {
                    let after = |action: ActionId| {
                        outcomes(|luck| {
                            let mut next = state.clone();
                            let verdict = model.take_turn(&mut next, action, luck).verdict;
                            (next, verdict)
                        })
                    };
                    let options = model
                        .actions_here(&state)
                        .filter(|&action| !model.is_a_glance(action))
                        .flat_map(after)
                        .collect();
                    self.add(model, options, are_together, (turns + 1, chance, met))?;
                }
            }
        }
        Some(())
    }
}

#[test]
fn metrics_agree_with_brute_force() {
    let (mut samples, mut misses) = (0, 0);
    for_each_story(240, 1200, |Case { seed, text, story, graph, .. }| {
        let (model, mut truth) = (story.model(), Listing::default());
        let firsts = outcomes(|luck| (model.begin(luck).0, Verdict::Kept));
        if truth.add(model, firsts, false, (0, 1.0, 0)).is_none() {
            return;
        }
        let other = if model.things.iter().any(|thing| thing.name == "key") { "key" } else { "you" };
        let asked = Measuring { turns: TURNS, actors: vec![["you".into(), other.into()]], ..Measuring::default() };
        let metrics = story.measure(&asked, &untimed()).unwrap();

        let distances = graph.distances(|state| model.won().holds_in(&graph.states[state]), |_| true);
        let shortest = graph.first_states().into_iter().filter_map(|state| distances[state]).min();
        assert_eq!((metrics.complexity.at_most, metrics.complexity.at_least), (shortest, shortest.unwrap_or(0)));
        let (measured, counted) = (metrics.impartiality.unwrap(), metrics.narratives.unwrap());
        assert!(measured.exact && (measured.chance - truth.chance).abs() < 1e-9, "{measured:?} {}", truth.chance);
        assert_eq!(
            [counted.won, counted.lost, counted.stuck, counted.unfinished],
            truth.counts.map(|count| count.to_string())
        );
        let range = truth.meetings.iter().min().zip(truth.meetings.iter().max()).map(|(fewest, most)| [*fewest, *most]);
        assert_eq!(metrics.concurrence[0].as_ref().unwrap().meetings, range);

        let sampled =
            story.measure(&Measuring { work: 0, seed: *seed, ..asked }, &untimed()).unwrap().impartiality.unwrap();
        if !sampled.exact && truth.chance > 0.01 {
            samples += 1;
            misses += usize::from(!(sampled.interval[0]..=sampled.interval[1]).contains(&truth.chance));
        }

        // Each limit is asserted twice: just wide enough, and just too narrow.
        let (percent, all, within) =
            (100.0 * truth.chance, truth.counts.iter().sum::<usize>(), format!(" within {TURNS} turns"));
        let mut limits = vec![
            (
                "impartiality".to_string(),
                [(percent + 1e-7).floor() as usize, (percent - 1e-7).ceil() as usize],
                format!("%{within}"),
                100,
            ),
            ("narratives".into(), [all, all], within.clone(), usize::MAX),
        ];
        limits.extend(shortest.map(|turns| ("complexity".into(), [turns, turns], String::new(), usize::MAX)));
        limits.extend(range.map(|range| (format!("concurrence(you, {other})"), range, within, usize::MAX)));
        let mut text = format!("{text}\n");
        let (first_line, mut false_lines) = (text.lines().count() + 1, Vec::new());
        for (metric, [least, most], rest, greatest) in limits.into_iter().filter(|_| seed % 5 < 3) {
            let claims = [
                (">=", Some(least), true),
                ("<=", Some(most), true),
                (">=", Some(least + 1).filter(|&value| value <= greatest), false),
                ("<=", most.checked_sub(1), false),
            ];
            for (relation, value, holds) in claims {
                text += &value.map_or(String::new(), |value| format!("assert {metric} {relation} {value}{rest};\n"));
                false_lines.extend((!holds && value.is_some()).then(|| text.lines().count()));
            }
        }
        if !false_lines.is_empty() {
            let story = Story::compile(&Source::new("limits.nfg", &text)).unwrap();
            let report = story.check(&CheckOptions::default(), &untimed());
            let failing = report.findings.iter().filter(|finding| finding.diagnostic.code == Some("assertion"));
            let lines = failing.map(|finding| story.source().line(finding.span())).filter(|&line| line >= first_line);
            assert_eq!((lines.collect::<Vec<_>>(), report.complete), (false_lines, true), "{text}");
        }
    });
    assert!(samples > 10 && misses * 6 < samples, "{misses} of {samples} intervals miss");
}
