//! Plot points, the aims of the director's actions, its score and its bounds.

use super::body::Lowerer;
use super::claims::expect;
use super::expr::{Field, Typed};
use super::graphs::Placed;
use super::names::Names;
use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, Member, Name, Remark, Setting};
use crate::model::*;
use hashbrown::HashMap;

fn points_of(decls: &[Decl]) -> impl Iterator<Item = &ast::Point> {
    decls.iter().filter_map(|decl| if let Decl::Point(point) = decl { Some(point) } else { None })
}

pub fn declare(decls: &[Decl], names: &mut Names, report: &mut Report) {
    for ast::Point { name: Name { text, span }, .. } in points_of(decls) {
        if let Some(&first) = names.points.get(text) {
            report.twice(&format!("the plot point `{text}`"), *span, first);
        } else if names.points.len() == limits::PLOT_POINTS {
            let message = format!("a story can have at most {} plot points", limits::PLOT_POINTS);
            return report.error(*span, || Diagnostic::error(message));
        } else {
            names.points.insert(text.clone(), *span);
        }
    }
}

impl Lowerer<'_> {
    fn point(&mut self, name: &Name) -> Option<Points> {
        let points = &self.names.points;
        points.get_index_of(&name.text).map(|point| 1 << point).or_else(|| {
            self.fail(name.span, || {
                Diagnostic::error(format!("there is no plot point called `{}`", name.text))
                    .suggest(&name.text, points.keys().map(String::as_str))
            })
        })
    }

    /// `None` for an action of the player's.
    pub fn intervention(&mut self, action: &ast::Action) -> Option<Intervention> {
        let (subject, remarks) = (&action.headers[0].subject, &action.remarks);
        let (Remark::Aim(word, _) | Remark::Cost(word, _)) = remarks.first()?;
        if subject.text == "you" {
            return self.fail(word.span, || {
                Diagnostic::error("only the director's actions have aims and costs")
                    .help("begin the header with `director`, or with a character's name")
            });
        }
        let actor = (subject.text != "director").then(|| self.names.thing(subject, self.report)).flatten();
        let (mut aims, mut cost) = ([0; 4], None);
        for remark in remarks {
            match remark {
                Remark::Aim(word, point) => {
                    if let Some(aim) =
                        expect(word, &AIMS, self.report).and(AIMS.iter().position(|aim| *aim == word.text))
                    {
                        aims[aim] |= self.point(point).unwrap_or(0);
                    }
                }
                Remark::Cost(word, number) => {
                    expect(word, &["costs"], self.report);
                    cost.replace((*number, word.span))
                        .inspect(|first| self.report.twice("the cost", word.span, first.1));
                }
            }
        }
        if cost.is_none() {
            self.report.error(action.headers[0].span, || {
                Diagnostic::error("a director's action needs a cost").help("write `costs 1` before its body")
            });
        }
        Some(Intervention { actor, cost: cost.map_or(0, |cost| cost.0), aims })
    }

    /// `point.happened` or `point.order`, if that is what these are.
    pub fn field_of_a_point(&self, owner: &Name, name: &Name) -> Option<Field> {
        let [happened, order] = self.model.point_vars(self.names.points.get_index_of(&owner.text)?);
        match name.text.as_str() {
            "happened" => Some(Field::State(happened)),
            "order" => Some(Field::Counter(order)),
            _ => None,
        }
    }
}

/// All but the interventions. The model must have every variable by now.
pub fn lower<'a>(decls: &'a [Decl], placed: &[Placed<'a>], lowerer: &mut Lowerer<'a>) -> Direction {
    const WINDOW: usize = 4;
    let points = points_of(decls).map(|written| point(written, lowerer)).collect();
    let bound = |&Placed { member, graph, node, .. }: &Placed<'a>| {
        let Member::Bound { span, condition, text } = member else { return None };
        let is_off = node.map(|node| lowerer.model.graphs[graph].is_active(node).negated());
        let condition = Cond::any(is_off.into_iter().chain([lowerer.checked_cond(condition)]));
        Some(Bound { condition, text: text.as_ref().map(|text| lowerer.text(text)), span: *span })
    };
    let bounds = placed.iter().filter_map(bound).collect();
    let interventions = lowerer.model.direction.interventions.clone();
    let mut direction = Direction { points, bounds, interventions, window: WINDOW, ..Direction::default() };

    let is_bounded =
        |graph: usize| placed.iter().any(|one| one.graph == graph && matches!(one.member, Member::Bound { .. }));
    let graphs = lowerer.model.graphs.iter().enumerate().filter(|(number, _)| is_bounded(*number));
    let situations = graphs.flat_map(|(_, graph)| (1..graph.nodes.len()).map(|node| graph.is_active(node)));
    direction.situations = situations.take(limits::PLOT_POINTS.saturating_sub(direction.points.len())).collect();

    let settings = decls.iter().filter_map(|decl| if let Decl::Director(all) = decl { Some(all) } else { None });
    let mut seen: HashMap<String, Span> = HashMap::new();
    for setting @ Setting { keyword, name, number, .. } in settings.flatten() {
        let last = name.as_ref().unwrap_or(keyword);
        let words = if name.is_some() { format!("{} {}", keyword.text, last.text) } else { keyword.text.clone() };
        let is_plain = setting.scale.is_none() && setting.formula.is_none();
        match (keyword.text.as_str(), name) {
            ("weigh", Some(name)) => direction.features.extend(feature(name, setting, lowerer)),
            ("window", None) if is_plain && *number as usize <= limits::WINDOW => direction.window = *number as usize,
            ("window", None) if is_plain => lowerer
                .report
                .error(keyword.span, || Diagnostic::error(format!("a window is at most {} turns", limits::WINDOW))),
            ("earliest", Some(name)) if is_plain && name.text == "win" => direction.earliest_win = *number as usize,
            _ => lowerer.report.error(keyword.span, || {
                Diagnostic::error("the director has no such setting")
                    .help("write `weigh FEATURE 2;`, `earliest win 12;` or `window 4;`")
            }),
        }
        seen.insert(words.clone(), last.span)
            .inspect(|&first| lowerer.report.twice(&format!("`{words}`"), last.span, first));
    }
    if direction.features.is_empty() {
        let evenly = |(name, measure): (&str, Measure)| Feature {
            name: name.into(),
            weight: 1,
            scale: usual_scale(&measure, lowerer.model),
            measure,
        };
        direction.features = MEASURES.map(evenly).into();
    }
    direction
}

fn point<'a>(written: &'a ast::Point, lowerer: &mut Lowerer<'a>) -> Point {
    let (name, condition) = (written.name.text.clone(), lowerer.checked_cond(&written.condition));
    let mut point = Point {
        name,
        span: written.name.span,
        condition,
        place: None,
        subplot: None,
        thoughts: Vec::new(),
        motives: 0,
    };
    for (word, labels) in &written.notes {
        expect(word, &["place", "subplot", "thought", "motive"], lowerer.report);
        for label in labels {
            let earlier = match word.text.as_str() {
                "place" => point.place.replace(label.text.clone()),
                "subplot" => point.subplot.replace(label.text.clone()),
                "motive" if label.text == point.name => {
                    lowerer.fail(label.span, || Diagnostic::error("a plot point cannot be its own motive"))
                }
                "motive" => {
                    point.motives |= lowerer.point(label).unwrap_or(0);
                    None
                }
                _ => {
                    point.thoughts.push(label.text.clone());
                    None
                }
            };
            if earlier.is_some() {
                lowerer.report.error(label.span, || Diagnostic::error(format!("a plot point has one {}", word.text)));
            }
        }
    }
    point
}

fn feature<'a>(name: &Name, setting: &'a Setting, lowerer: &mut Lowerer<'a>) -> Option<Feature> {
    let shipped = MEASURES.into_iter().find(|(known, _)| *known == name.text);
    let measure = match (&setting.formula, shipped) {
        (Some(formula), _) => {
            lowerer.is_in_a_feature = true;
            let typed = lowerer.typed(formula);
            lowerer.is_in_a_feature = false;
            Measure::Formula(match typed? {
                Typed::Cond(cond) => Expr::truth(cond),
                Typed::Number(number) => number.only().cloned().or_else(|| {
                    lowerer.fail(formula.span, || {
                        Diagnostic::error("a feature's number can only add and subtract counters")
                    })
                })?,
                other => lowerer.fail(formula.span, || {
                    Diagnostic::error(format!("a feature is a condition or a number, but this is {}", other.noun()))
                })?,
            })
        }
        (None, Some((_, measure))) => measure,
        (None, None) => lowerer.fail(name.span, || {
            Diagnostic::error(format!("there is no feature called `{}`", name.text))
                .suggest(&name.text, MEASURES.map(|(known, _)| known))
                .help(format!("one of your own has a formula: `weigh {} 1 = you contains lamp;`", name.text))
        })?,
    };
    let has_a_scale = matches!(measure, Measure::Manipulation | Measure::StoryDensity | Measure::Formula(_));
    let problem = match setting.scale {
        _ if setting.number == 0 => "a weight is at least 1; leave the line out to ignore a feature",
        Some(0) => "the number in parentheses is at least 1",
        Some(_) if !has_a_scale => "this feature takes no number in parentheses",
        scale => {
            let scale = scale.unwrap_or_else(|| usual_scale(&measure, lowerer.model));
            return Some(Feature { name: name.text.clone(), weight: setting.number, measure, scale });
        }
    };
    lowerer.fail(name.span, || Diagnostic::error(problem))
}

fn usual_scale(measure: &Measure, model: &Model) -> Value {
    const ROOMS_BETWEEN_POINTS: Value = 3;
    match measure {
        Measure::StoryDensity => ROOMS_BETWEEN_POINTS,
        Measure::Manipulation => model.direction.interventions.iter().map(|action| action.cost).sum::<Value>().max(1),
        _ => 1,
    }
}
