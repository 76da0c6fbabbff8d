//! How good a play is: the weighted mean of its features. `docs/director.md` has their formulas.

use super::record::{Event, Trace};
use crate::model::*;
use indexmap::IndexSet;

/// How good a play has been so far, from 0 to 1.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Score {
    /// The weighted mean of the features.
    pub total: f64,
    /// Each feature's name and value, in the order of the story's text.
    pub features: Vec<(String, f64)>,
}

/// The points' annotations, as numbers.
pub struct Rubric<'m> {
    model: &'m Model,
    /// A room's number, or a greater one for a place that is no room.
    places: Vec<Option<u32>>,
    subplots: Vec<Option<usize>>,
    subplot_count: usize,
    /// For each point, those that share a thought with it.
    kindred: Vec<Points>,
}

impl<'m> Rubric<'m> {
    pub fn of(model: &'m Model) -> Rubric<'m> {
        let points = &model.direction.points;
        let mut places: IndexSet<&String> = model.things.iter().map(|thing| &thing.name).collect();
        let mut subplots = IndexSet::new();
        let kindred = |point: &Point| {
            let shares =
                |other: &PointId| points[*other].thoughts.iter().any(|thought| point.thoughts.contains(thought));
            (0..points.len()).filter(shares).fold(0, |all: Points, other| all | 1 << other)
        };
        Rubric {
            model,
            places: points.iter().map(|point| Some(places.insert_full(point.place.as_ref()?).0 as u32)).collect(),
            subplots: points.iter().map(|point| Some(subplots.insert_full(point.subplot.as_ref()?).0)).collect(),
            subplot_count: subplots.len(),
            kindred: points.iter().map(kindred).collect(),
        }
    }

    pub fn total(&self, trace: &Trace, read: &impl Fn(VarId) -> Value) -> f64 {
        let features = &self.model.direction.features;
        let weighed = features.iter().map(|feature| feature.weight as f64 * self.value(feature, trace, read));
        weighed.sum::<f64>() / features.iter().map(|feature| feature.weight as f64).sum::<f64>()
    }

    pub fn score(&self, trace: &Trace, read: &impl Fn(VarId) -> Value) -> Score {
        let named = |feature: &Feature| (feature.name.clone(), self.value(feature, trace, read));
        Score { total: self.total(trace, read), features: self.model.direction.features.iter().map(named).collect() }
    }

    fn value(&self, feature: &Feature, trace: &Trace, read: &impl Fn(VarId) -> Value) -> f64 {
        let (events, scale) = (&trace.events[..], feature.scale as f64);
        let pairs = || events.iter().zip(events.iter().skip(1));
        let place = |event: &Event| self.places[event.point as usize].unwrap_or(event.room);
        let subplots = || events.iter().filter_map(|event| self.subplots[event.point as usize]);
        let early = || subplots().count().div_ceil(2);
        match &feature.measure {
            Measure::Motivation => {
                let motivated = events.iter().scan(0, |earlier: &mut Points, event| {
                    let motives = self.model.direction.points[event.point as usize].motives;
                    let is_motivated = (motives != 0).then_some(motives & !*earlier == 0);
                    *earlier |= 1 << event.point;
                    Some(is_motivated)
                });
                mean(motivated.flatten()).unwrap_or(1.0)
            }
            Measure::ThoughtFlow => {
                mean(pairs().map(|(a, b)| self.kindred[a.point as usize] >> b.point & 1 == 1)).unwrap_or(0.0)
            }
            Measure::LocationFlow => mean(pairs().map(|(a, b)| place(a) == place(b))).unwrap_or(0.0),
            Measure::PlotMixing => {
                let met = subplots().take(early()).fold(0, |met: Points, subplot| met | 1 << subplot).count_ones();
                f64::from(met.saturating_sub(1)) / (early().min(self.subplot_count).max(2) - 1) as f64
            }
            Measure::PlotHoming => {
                let late = subplots().skip(early());
                let share = |wanted: usize| mean(late.clone().map(|subplot| subplot == wanted));
                (0..self.subplot_count).filter_map(share).fold(0.0, f64::max)
            }
            Measure::Manipulation => (1.0 - trace.cost as f64 / scale).max(0.0),
            Measure::StoryDensity => {
                let nearness = |event: &Event| (1.0 - (f64::from(event.walk) - scale).abs() / scale).max(0.0);
                mean(events.iter().map(nearness)).unwrap_or(0.0)
            }
            Measure::Formula(formula) => {
                let value = formula.value(&|var| match var.checked_sub(self.model.vars.len()) {
                    None => read(var),
                    Some(past) => {
                        let place = events.iter().position(|event| usize::from(event.point) == past / 2);
                        [place.is_some().into(), 1 + place.unwrap_or(self.kindred.len()) as Value][past % 2]
                    }
                });
                (value as f64 / scale).clamp(0.0, 1.0)
            }
        }
    }
}

fn mean(values: impl Iterator<Item = impl Into<f64>>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value.into(), count + 1.0));
    (count > 0.0).then(|| sum / count)
}
