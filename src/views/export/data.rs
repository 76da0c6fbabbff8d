//! The whole story as data. `docs/story-data.md` defines the format, and `schemas/` holds its schemas.

use super::record::{Field, Record};
use crate::model::*;
use std::io::{self, Write};

/// The lowest version whose readers would not go wrong.
fn version(model: &Model) -> Value {
    let claims = model
        .assertions
        .iter()
        .flat_map(|own| &own.text)
        .chain(model.direction.bounds.iter().flat_map(|own| &own.text));
    let mut parts = model.origins.texts().iter().chain(claims).flat_map(|text| &text[..]);
    if parts.any(|part| matches!(part, TextPart::Number(_) | TextPart::Cases(_) | TextPart::Cycle(..))) { 2 } else { 1 }
}

/// A story, ready to be written out for an engine.
pub struct StoryData {
    record: Record,
    pub(crate) title: Option<String>,
    pub(crate) author: Option<String>,
}

pub(super) fn list<T>(items: impl IntoIterator<Item = T>, make: impl FnMut(T) -> Record) -> Vec<Record> {
    items.into_iter().map(make).collect()
}

impl StoryData {
    pub(crate) fn of(model: &Model) -> StoryData {
        let code = Code(model);
        let thing = |(id, Thing { name, display, .. }): (ThingId, &Thing)| {
            Record::new("thing").with("name", &**name).with("display", &**display).with("is_room", id < model.rooms)
        };
        let ending = |Ending { name, verdict, var }: &Ending| {
            Record::new("ending").with("name", &**name).with("wins", *verdict == WON).with("variable", *var)
        };
        let synonyms = |table: &hashbrown::HashMap<String, String>| {
            let sorted = std::collections::BTreeMap::from_iter(table);
            list(sorted, |(word, means)| Record::new("synonym").with("word", &**word).with("means", &**means))
        };
        let players = model.directors_actions().start;
        let commands = model.commands.iter().filter(|(_, actions)| actions.iter().any(|&action| action < players));
        let command = |(key, actions): (&String, &Vec<ActionId>)| {
            Record::new("command").with("key", &**key).with("actions", &actions[..])
        };
        let record = Record::new("story")
            .with("format", "nfg-story")
            .with("version", version(model))
            .with("title", model.title.as_deref())
            .with("author", model.author.as_deref())
            .with("outcome", model.ending)
            .with("start_strands", model.waiver_of(model.start_span).map(|waiver| waiver.reason.as_str()))
            .with("letters", model.vocabulary.letters)
            .with("things", list(model.things.iter().enumerate(), thing))
            .with("variables", list(0..model.vars.len(), |var| variable(model, var)))
            .with("endings", list(&model.endings, ending))
            .with("graphs", list(&model.graphs, graph))
            .with("verbs", synonyms(&model.vocabulary.verbs))
            .with("nouns", synonyms(&model.vocabulary.nouns))
            .with("commands", list(std::collections::BTreeMap::from_iter(commands), command))
            .with("actions", list(&model.actions[..players], |action| code.action(action)))
            .with("scripts", list(&model.scripts, |script| code.script(script)))
            .with("start", code.block(&model.start))
            .with("after_turn", code.block(&model.after_turn))
            .with("routines", list(&model.routines, |body| Record::new("routine").with("body", code.block(body))))
            .with("assertions", list(&model.assertions, |assertion| code.assertion(assertion)))
            .with("parser", super::parser::parser(model))
            .with("direction", (!model.direction.is_empty()).then(|| code.direction()));
        StoryData { record, title: model.title.clone(), author: model.author.clone() }
    }

    /// Without what play does not need, and would give the story away.
    pub(crate) fn for_players(model: &Model) -> StoryData {
        let actions = model.actions[..model.directors_actions().start].to_vec();
        let mut model = Model {
            actions,
            assertions: Vec::new(),
            waivers: Vec::new(),
            direction: Direction::default(),
            ..model.clone()
        };
        model.graphs.iter_mut().flat_map(|graph| &mut graph.nodes).for_each(|node| node.storyboard = None);
        StoryData::of(&model)
    }

    /// Writes it as JSON.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, &self.record)?;
        writeln!(out)
    }

    /// Writes it as XML.
    pub fn write_xml(&self, out: &mut dyn Write) -> io::Result<()> {
        self.record.write_xml(out)
    }
}

fn variable(model: &Model, id: VarId) -> Record {
    let Var { name, kind, min, max, initial, .. } = &model.vars[id];
    let has_labels = matches!(kind, VarKind::Choice(_) | VarKind::Pace | VarKind::Ending);
    let noun = match kind {
        VarKind::Ending => "outcome",
        _ if kind.is_temporary() => "temporary",
        _ => kind.noun(),
    };
    Record::new("variable")
        .with("name", &**name)
        .with("kind", noun)
        .with("min", *min)
        .with("max", *max)
        .with("initial", *initial)
        .with(
            "labels",
            has_labels.then(|| (*min..=*max).map(|value| model.describe_value(id, value)).collect::<Vec<_>>()),
        )
}

fn graph(Graph { name, var, nodes }: &Graph) -> Record {
    let node = |Node { name, display, parent, last, parameters, storyboard, .. }: &Node| {
        Record::new("node")
            .with("name", &**name)
            .with("display", &**display)
            .with("parent", *parent)
            .with("last", *last)
            .with("parameters", &parameters[..])
            .with("description", storyboard.as_ref().map(|board| board.description.as_str()))
            .with("media", storyboard.as_ref().map(|board| board.media.clone()))
    };
    Record::new("graph").with("name", &**name).with("variable", *var).with("nodes", list(nodes, node))
}

/// An open end is the largest number that JavaScript can hold exactly.
fn ranges(values: &Values) -> Field {
    const FAR: Value = (1 << 53) - 1;
    Field::Ranges(values.runs().iter().map(|&(min, max)| [min, max].map(|end| end.clamp(-FAR, FAR))).collect())
}

fn text(text: &Text) -> Vec<Record> {
    list(text.iter(), |part| match part {
        TextPart::Plain(plain) => Record::new("plain").with("value", &**plain),
        TextPart::Counter(var) => Record::new("number").with("variable", *var),
        TextPart::Choice(var, shown) => Record::new("label").with("variable", *var).with("labels", shown.to_vec()),
        TextPart::AnyWords => Record::new("typed"),
        TextPart::Number(number) => Record::new("amount").with("value", expr(number)),
        TextPart::Cases(cases) => {
            let case = |(test, own): &(Cond, Text)| {
                Record::new("case").with("condition", cond(test)).with("text", self::text(own))
            };
            Record::new("cases").with("cases", list(cases, case))
        }
        TextPart::Cycle(cycle, texts) => {
            let variant = |own: &Text| Record::new("variant").with("text", self::text(own));
            Record::new("cycle").with("cycle", *cycle).with("variants", list(texts, variant))
        }
    })
}

fn expr(value: &Expr) -> Record {
    match value {
        Expr::Const(value) => Record::new("constant").with("value", *value),
        Expr::Var(var) => Record::new("read").with("variable", *var),
        Expr::LocationOf(thing) => Record::new("location").with("thing", expr(thing)),
        Expr::Truth(condition) => Record::new("truth").with("condition", cond(condition)),
        Expr::Sum(constant, terms) => {
            let signed = |wanted: Sign| list(terms.iter().filter(|(sign, _)| *sign == wanted), |(_, term)| expr(term));
            Record::new("sum").with("constant", *constant).with("plus", signed(1)).with("minus", signed(-1))
        }
    }
}

fn cond(condition: &Cond) -> Record {
    let pair = |kind, [left, right]: &[Expr; 2], holds: bool| {
        Record::new(kind).with("holds", holds).with("left", expr(left)).with("right", expr(right))
    };
    match condition {
        Cond::Const(holds) => Record::new(if *holds { "all" } else { "any" }).with("parts", Vec::<Record>::new()),
        Cond::Is(var, values) => Record::new("is").with("variable", *var).with("ranges", ranges(values)),
        Cond::Among(value, values) => Record::new("among").with("ranges", ranges(values)).with("value", expr(value)),
        Cond::Same { things, holds } => pair("same", things, *holds),
        Cond::Within { things, holds } => pair("within", things, *holds),
        Cond::All(parts) => Record::new("all").with("parts", list(parts, cond)),
        Cond::Any(parts) => Record::new("any").with("parts", list(parts, cond)),
    }
}

#[derive(Clone, Copy)]
struct Code<'m>(&'m Model);

impl Code<'_> {
    fn action(self, action: &Action) -> Record {
        Record::new("action")
            .with("rooms", ranges(&action.scope))
            .with("room", action.home)
            .with("graph", action.node.map(|(graph, _)| graph))
            .with("node", action.node.map(|(_, node)| node))
            .with("replacers", &action.replacers[..])
            .with("takes_time", action.takes_time)
            .with("strands", self.0.waiver_of(action.span).map(|waiver| waiver.reason.as_str()))
            .with("spellings", action.spellings.clone())
            .with("exists", cond(&action.stage))
            .with("body", self.block(&action.body))
    }

    fn direction(self) -> Record {
        let (model, direction) = (self.0, &self.0.direction);
        let numbers = |points: Points| Field::from(&Vec::from_iter(each_point(points))[..]);
        let point = |Point { name, condition, place, subplot, thoughts, motives, .. }: &Point| {
            Record::new("point")
                .with("name", &**name)
                .with("place", place.as_deref())
                .with("subplot", subplot.as_deref())
                .with("motives", numbers(*motives))
                .with("thoughts", thoughts.clone())
                .with("condition", cond(condition))
        };
        let intervention = |(action, Intervention { actor, cost, aims }): (ActionId, &Intervention)| {
            let record = Record::new("intervention").with("actor", *actor).with("cost", *cost);
            let record =
                AIMS.into_iter().zip(aims).fold(record, |record, (aim, &points)| record.with(aim, numbers(points)));
            record.with("action", self.action(&model.actions[action]))
        };
        let feature = |Feature { name, weight, measure, scale }: &Feature| {
            let formula = if let Measure::Formula(formula) = measure { Some(expr(formula)) } else { None };
            Record::new("feature")
                .with("name", &**name)
                .with("weight", *weight)
                .with("scale", *scale)
                .with("formula", formula)
        };
        let bound = |Bound { condition, text: words, .. }: &Bound| {
            Record::new("bound").with("condition", cond(condition)).with("text", words.as_ref().map(text))
        };
        Record::new("direction")
            .with("window", direction.window)
            .with("earliest_win", direction.earliest_win)
            .with("points", list(&direction.points, point))
            .with("interventions", list(model.directors_actions().zip(&direction.interventions), intervention))
            .with("features", list(&direction.features, feature))
            .with("bounds", list(&direction.bounds, bound))
    }

    fn script(self, script: &Script) -> Record {
        Record::new("script")
            .with("kind", script.kind.keyword())
            .with("graph", script.node.map(|(graph, _)| graph))
            .with("node", script.node.map(|(_, node)| node))
            .with("routine", script.routine)
            .with("condition", cond(&script.condition))
    }

    fn assertion(self, Assertion { claim, text: words, .. }: &Assertion) -> Record {
        let (kind, commands) = match claim {
            Claim::Always(_) => ("always", None),
            Claim::Reachable(_) | Claim::Whenever { .. } => ("reachable", None),
            Claim::Eventually { .. } => ("eventually", None),
            Claim::NeverStuck => ("never_stuck", None),
            Claim::Repeatable(commands) => ("repeatable", Some(commands)),
            Claim::Without { commands, winnable: true } => ("winnable_without", Some(commands)),
            Claim::Without { commands, winnable: false } => ("unwinnable_without", Some(commands)),
            Claim::Limit(Limit { metric: Metric::Complexity, .. }) => ("complexity", None),
            Claim::Limit(Limit { metric: Metric::Impartiality, .. }) => ("impartiality", None),
            Claim::Limit(Limit { metric: Metric::Concurrence(_), .. }) => ("concurrence", None),
            Claim::Limit(Limit { metric: Metric::Narratives, .. }) => ("narratives", None),
        };
        let limit = if let Claim::Limit(limit) = claim { Some(limit) } else { None };
        let actors =
            limit.and_then(|limit| if let Metric::Concurrence(two) = &limit.metric { Some(&two[..]) } else { None });
        let mut conditions = claim.conditions();
        let claimed = conditions.pop();
        Record::new("assertion")
            .with("kind", kind)
            .with("at_least", limit.filter(|limit| limit.is_least).map(|limit| limit.value))
            .with("at_most", limit.filter(|limit| !limit.is_least).map(|limit| limit.value))
            .with("turns", limit.filter(|limit| !matches!(limit.metric, Metric::Complexity)).map(|limit| limit.turns))
            .with("actors", actors)
            .with("whenever", conditions.pop().map(cond))
            .with("condition", claimed.map(cond))
            .with(
                "commands",
                commands.map(|commands| commands.iter().map(|command| command.text.clone()).collect::<Vec<_>>()),
            )
            .with("text", words.as_ref().map(text))
    }

    fn block(self, block: &[Stmt]) -> Vec<Record> {
        block.iter().filter_map(|stmt| self.statement(stmt)).collect()
    }

    fn statement(self, stmt: &Stmt) -> Option<Record> {
        let test = |kind, condition: &Cond| Record::new(kind).with("condition", cond(condition));
        let said = |words: TextId| text(&self.0.origins[words]);
        Some(match &stmt.kind {
            StmtKind::Mark(_) => return None,
            StmtKind::Say(words) => Record::new("say").with("text", said(*words)),
            StmtKind::Set(var, value) => match (self.0.vars[*var].kind, value) {
                (VarKind::Waiting(script), Expr::Const(1)) => Record::new("wake").with("script", script),
                (VarKind::Waiting(_), _) => return None,
                _ => Record::new("set").with("variable", *var).with("value", expr(value)),
            },
            StmtKind::Guard(condition, Failure::Refusal(words)) => {
                test("require", condition).with("text", words.map(said))
            }
            StmtKind::Guard(condition, Failure::Fault(fault)) => {
                test("ensure", condition).with("fault", &*self.0.name_fault(*fault))
            }
            StmtKind::Assert(condition, words) => test("assert", condition).with("text", words.map(said)),
            StmtKind::If(arms, otherwise) => Record::new("if")
                .with("arms", list(arms, |(condition, body)| test("arm", condition).with("body", self.block(body))))
                .with("otherwise", self.block(otherwise)),
            StmtKind::Chance { odds, then, otherwise } => Record::new("chance")
                .with("times", Value::from(odds.times))
                .with("out_of", Value::from(odds.out_of))
                .with("then", self.block(then))
                .with("otherwise", self.block(otherwise)),
            StmtKind::Call(routine) => Record::new("call").with("routine", *routine),
            StmtKind::Settle(_) => Record::new("settle"),
        })
    }
}
