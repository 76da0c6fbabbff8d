//! What a story tells its director. Plot points only watch the state, so a story plays the same with or without them.

use super::{ActionId, Cond, Expr, Model, Text, ThingId, Value, VarId};
use crate::base::source::Span;

pub type PointId = usize;
/// A set of plot points, one bit for each.
pub type Points = u128;

#[derive(Clone, Debug, Default)]
pub struct Direction {
    pub points: Vec<Point>,
    /// One for each of the last of [`Model::actions`].
    pub interventions: Vec<Intervention>,
    pub features: Vec<Feature>,
    pub bounds: Vec<Bound>,
    /// That each node of a graph with bounds is active. To enter one is a way forward, like a point, but is not scored.
    pub situations: Vec<Cond>,
    /// How many turns the director looks ahead for trouble.
    pub window: usize,
    /// A win in fewer turns is trouble.
    pub earliest_win: usize,
    /// Whether searches and checks treat the director's actions as the player's own.
    pub is_a_player: bool,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub name: String,
    pub span: Span,
    /// It happens the first time that this holds between turns.
    pub condition: Cond,
    /// `None` for the room that `you` is then in.
    pub place: Option<String>,
    pub subplot: Option<String>,
    pub thoughts: Vec<String>,
    pub motives: Points,
}

#[derive(Clone, Debug)]
pub struct Intervention {
    /// `None` for the director itself.
    pub actor: Option<ThingId>,
    pub cost: Value,
    /// The points that it is about, for each [`Aim`].
    pub aims: [Points; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Causes,
    Hints,
    Denies,
    Allows,
}

pub const AIMS: [&str; 4] = ["causes", "hints", "denies", "allows"];

impl Intervention {
    pub fn that(&self, aim: Aim) -> Points {
        self.aims[aim as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub name: String,
    pub weight: Value,
    pub measure: Measure,
    /// The number in its parentheses: what it is measured against.
    pub scale: Value,
}

#[derive(Clone, Debug)]
pub enum Measure {
    Motivation,
    ThoughtFlow,
    LocationFlow,
    PlotMixing,
    PlotHoming,
    Manipulation,
    StoryDensity,
    /// Of the last state, and of the variables of [`Model::point_vars`].
    Formula(Expr),
}

pub const MEASURES: [(&str, Measure); 7] = [
    ("motivation", Measure::Motivation),
    ("thought_flow", Measure::ThoughtFlow),
    ("location_flow", Measure::LocationFlow),
    ("plot_mixing", Measure::PlotMixing),
    ("plot_homing", Measure::PlotHoming),
    ("manipulation", Measure::Manipulation),
    ("story_density", Measure::StoryDensity),
];

/// A `keep to`: what the director is to keep true.
#[derive(Clone, Debug)]
pub struct Bound {
    /// That its node is not active, or that play is within it.
    pub condition: Cond,
    pub text: Option<Text>,
    pub span: Span,
}

/// The members of a set of points, in order.
pub fn each_point(mut points: Points) -> impl Iterator<Item = PointId> {
    std::iter::from_fn(move || {
        let first = (points != 0).then(|| points.trailing_zeros())?;
        points &= points - 1;
        Some(first as PointId)
    })
}

impl Direction {
    pub fn is_empty(&self) -> bool {
        self.points.is_empty() && self.interventions.is_empty() && self.bounds.is_empty()
    }

    /// The conditions of the points and then of the situations, which are numbered on from them.
    pub fn goals(&self) -> impl Iterator<Item = &Cond> {
        self.points.iter().map(|point| &point.condition).chain(&self.situations)
    }

    /// The goals that hold, out of those `wanted`.
    pub fn holding(&self, wanted: Points, read: &impl Fn(VarId) -> Value) -> Points {
        let holding = self.goals().enumerate().filter(|(goal, cond)| wanted >> goal & 1 == 1 && cond.holds(read));
        holding.fold(0, |points, (goal, _)| points | 1 << goal)
    }

    pub fn all(&self) -> Points {
        Points::MAX.checked_shr(Points::BITS - (self.points.len() + self.situations.len()) as u32).unwrap_or(0)
    }
}

impl Model {
    /// The director's actions, which come after the player's.
    pub fn directors_actions(&self) -> std::ops::Range<ActionId> {
        self.actions.len() - self.direction.interventions.len()..self.actions.len()
    }

    /// The actions that a question about the story may use.
    pub fn playable(&self) -> std::ops::Range<ActionId> {
        0..if self.direction.is_a_player { self.actions.len() } else { self.directors_actions().start }
    }

    pub fn intervention(&self, action: ActionId) -> Option<&Intervention> {
        self.direction.interventions.get(action.checked_sub(self.directors_actions().start)?)
    }

    /// What a formula reads to learn whether a point has happened, and in which place. No state holds them.
    pub fn point_vars(&self, point: PointId) -> [VarId; 2] {
        [0, 1].map(|offset| self.vars.len() + 2 * point + offset)
    }

    /// The same story, with the director's actions as the player's own.
    pub fn with_the_director_playing(&self) -> Model {
        let mut model = self.clone();
        model.direction.is_a_player = true;
        model
    }
}
