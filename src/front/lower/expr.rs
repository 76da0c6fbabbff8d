//! Checks and lowers expressions. `None` is an error already reported, or a parameter not yet known.

use super::body::{Argument, Lowerer};
use super::names::{not_a_room, not_a_thing};
use super::numbers::Number;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, ExprKind, Name};
use crate::model::*;

#[derive(Clone)]
pub enum Typed {
    Cond(Cond),
    Number(Number),
    Thing(Expr),
    /// The place of a choice's value in its enumeration, and that enumeration.
    Choice(Number, usize),
    /// A value of one or more enumerations.
    Value(ThingId),
}

impl Typed {
    pub fn noun(&self) -> &'static str {
        match self {
            Typed::Cond(_) => "true or false",
            Typed::Number(_) => "a number",
            Typed::Thing(_) => "a thing",
            Typed::Choice(..) => "a choice",
            Typed::Value(_) => "a value of an `enum`",
        }
    }

    /// As the program holds it.
    pub fn as_number(&self) -> Number {
        match self {
            Typed::Cond(cond) => Expr::truth(cond.clone()).into(),
            Typed::Number(number) | Typed::Choice(number, _) => number.clone(),
            Typed::Thing(thing) => thing.clone().into(),
            Typed::Value(value) => Expr::thing(*value).into(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Field {
    State(VarId),
    Counter(VarId),
    /// Its count.
    Timeline(VarId),
    /// `game.win` or `game.lose`.
    Ending(Value),
    /// Its place in [`Model::endings`].
    NamedEnding(usize),
    Choice(VarId, usize),
}

impl Field {
    pub fn var(self) -> Option<VarId> {
        match self {
            Field::State(var) | Field::Counter(var) | Field::Timeline(var) | Field::Choice(var, _) => Some(var),
            Field::Ending(_) | Field::NamedEnding(_) => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn cond(&mut self, expr: &'a ast::Expr) -> Option<Cond> {
        match self.typed(expr)? {
            Typed::Cond(cond) => Some(cond),
            other => self.fail(expr.span, || {
                Diagnostic::error(format!("a condition is needed here, but this is {}", other.noun())).help(match other
                {
                    Typed::Number(_) => "compare it with something, as in `you.coins > 0`",
                    Typed::Choice(..) | Typed::Value(_) => "compare a choice with a value, as in `sky.weather == rain`",
                    _ => "say what must be true of it, as in `you contains lamp` or `lamp.lit`",
                })
            }),
        }
    }

    pub fn number(&mut self, expr: &'a ast::Expr) -> Option<Number> {
        match self.typed(expr)? {
            Typed::Number(number) => Some(number),
            other => self.fail(expr.span, || not_a_number(&other)),
        }
    }

    pub fn thing(&mut self, expr: &'a ast::Expr) -> Option<Expr> {
        match self.typed(expr)? {
            Typed::Thing(thing) => Some(thing),
            other => self
                .fail(expr.span, || Diagnostic::error(format!("a thing is needed here, but this is {}", other.noun()))),
        }
    }

    pub fn room(&mut self, expr: &'a ast::Expr) -> Option<Expr> {
        let model = self.model;
        match self.thing(expr)? {
            Expr::Const(object) if object as ThingId >= model.rooms => {
                self.fail(expr.span, || not_a_room(model.name_of(object)))
            }
            room => Some(room),
        }
    }

    /// A thing that must be given by name, because it is to `purpose`.
    pub fn named_thing(&mut self, expr: &ast::Expr, purpose: &str) -> Option<ThingId> {
        match &expr.kind {
            ExprKind::Name(name) => self.resolve_thing(name),
            _ => self.fail(expr.span, || {
                Diagnostic::error(format!("`here` and `location(…)` cannot {purpose}"))
                    .help("use a thing's name or a parameter such as `$x`")
            }),
        }
    }

    fn resolve_thing(&mut self, name: &Name) -> Option<ThingId> {
        let member = self.resolve(name)?;
        self.as_thing(member, name.span)
    }

    fn as_thing(&mut self, member: ThingId, span: Span) -> Option<ThingId> {
        let names = self.names;
        if names.is_value(member) { self.fail(span, || not_a_thing(names.spelling(member))) } else { Some(member) }
    }

    /// The thing or the value that a name stands for.
    pub fn resolve(&mut self, name: &Name) -> Option<ThingId> {
        if !name.is_parameter() {
            return self.names.member(&name.text).or_else(|| self.names.thing(name, self.report));
        }
        match self.bindings.get(name.text.as_str()).cloned() {
            Some(Some(Argument::Member(member))) => return Some(member),
            Some(Some(Argument::Other(other))) => {
                let message = format!("a thing is needed here, but `{}` is given {}", name.text, other.noun());
                return self.fail(name.span, || Diagnostic::error(message));
            }
            Some(None) => return None,
            None => {}
        }
        let known = self.bindings.keys().copied();
        self.report.error(name.span, || {
            Diagnostic::error(format!("there is no parameter called `{}` here", name.text))
                .suggest(&name.text, known)
                .help("a parameter comes from an action's header, a `for` or a function")
        });
        None
    }

    /// The name of the thing or the graph that a name stands for.
    pub fn owner(&mut self, name: &Name) -> Option<&'a str> {
        let (names, model) = (self.names, self.model);
        match names.graphs.get_key_value(&name.text) {
            Some((graph, _)) => Some(graph),
            None => Some(&model.things[self.resolve_thing(name)?].name),
        }
    }

    pub fn field(&mut self, field: &ast::Field) -> Option<Field> {
        match &field.owner.kind {
            ExprKind::Name(owner) => self.field_of(owner, &field.name),
            _ => self.named_thing(&field.owner, "have a timeline").and(None),
        }
    }

    pub fn field_at(&self, var: VarId) -> Field {
        match self.model.vars[var].kind {
            _ if self.names.timelines.contains_key(&var) => Field::Timeline(var),
            VarKind::State => Field::State(var),
            VarKind::Choice(of) => Field::Choice(var, of),
            _ => Field::Counter(var),
        }
    }

    fn field_of(&mut self, owner: &Name, name: &Name) -> Option<Field> {
        if owner.text == "game" {
            return self.ending_called(name);
        } else if let Some(field) = self.field_of_a_point(owner, name).filter(|_| self.is_in_a_feature) {
            return Some(field);
        }
        let (names, thing) = (self.names, self.owner(owner)?);
        let fields = names.fields.get(thing);
        match fields.and_then(|fields| fields.get(&name.text)) {
            Some(&var) => Some(self.field_at(var)),
            None => self.fail(name.span, || {
                let mut error = Diagnostic::error(format!("`{thing}` has no state or counter called `{}`", name.text))
                    .at(name.span)
                    .suggest(&name.text, fields.into_iter().flatten().map(|(known, _)| known.as_str()));
                if owner.is_parameter() {
                    error = error.label(owner.span, format!("this can be `{thing}`"));
                }
                if names.graphs.get(thing).is_some_and(|nodes| nodes.contains(&name.text)) {
                    error.help(format!("it is a node: write `{thing} is {0}` or `{thing} becomes {0};`", name.text))
                } else if error.notes.is_empty() {
                    error.help(format!("declare it in `{thing}`, as in `state {{ {} }}`", name.text))
                } else {
                    error
                }
            }),
        }
    }

    /// A statement that lacks its `;` takes a following `+lamp.lit` as the end of a sum. That parses, and would be
    /// reported as a puzzling mistake of types.
    pub fn check_end(&mut self, last: &ast::Expr) -> Option<()> {
        match &last.kind {
            ExprKind::All(parts) | ExprKind::Any(parts) => self.check_end(parts.last()?),
            ExprKind::Not(last) | ExprKind::Compare(_, _, last) => self.check_end(last),
            ExprKind::Sum(terms) => match &terms[..] {
                [.., (_, before), (_, ast::Expr { kind: ExprKind::Field(field), .. })]
                    if matches!(field.owner.kind, ExprKind::Name(_))
                        && matches!(
                            self.field(field),
                            Some(Field::State(_) | Field::Ending(_) | Field::NamedEnding(_))
                        ) =>
                {
                    let end = before.span.after();
                    self.fail(end, || {
                        Diagnostic::error("a `;` is missing")
                            .label(end, "add `;` here")
                            .label(field.span(), "without it, this is read as part of a sum")
                    })
                }
                _ => Some(()),
            },
            _ => Some(()),
        }
    }

    pub fn typed(&mut self, expr: &'a ast::Expr) -> Option<Typed> {
        self.report.grow(1, expr.span).then_some(())?;
        Some(match &expr.kind {
            ExprKind::Bool(holds) => Typed::Cond(Cond::Const(*holds)),
            ExprKind::Number(number) => Typed::Number(Expr::Const(*number).into()),
            ExprKind::Name(name) if self.names.constants.contains_key(&name.text) => {
                Typed::Number(Expr::Const(self.names.constants[&name.text]?).into())
            }
            ExprKind::Name(name) if self.names.conditions.contains_key(&name.text) => {
                Typed::Cond(self.named_condition(name, &[])?)
            }
            ExprKind::Name(name) => self.named(name)?,
            ExprKind::Call { name, arguments } => Typed::Cond(self.named_condition(name, arguments)?),
            ExprKind::Each { is_all, set, parameter, condition } => {
                Typed::Cond(self.over_a_set(*is_all, set, parameter, condition)?)
            }
            ExprKind::Here => Typed::Thing(self.here_is.map_or(self.here(), Expr::thing)),
            ExprKind::Location(thing) => {
                let thing = self.thing(thing)?;
                Typed::Thing(self.location_of(thing))
            }
            ExprKind::Field(field) if !matches!(field.owner.kind, ExprKind::Name(_)) => {
                self.member_of_a_place(field)?
            }
            ExprKind::Field(field) => match self.field(field)? {
                Field::State(var) => Typed::Cond(Cond::Is(var, Values::one(1))),
                Field::Ending(ending) => Typed::Cond(Cond::Is(self.model.ending, Values::one(ending))),
                Field::NamedEnding(ending) => Typed::Cond(Cond::Is(self.model.endings[ending].var, Values::one(1))),
                Field::Counter(var) | Field::Timeline(var) => Typed::Number(Expr::Var(var).into()),
                Field::Choice(var, of) => Typed::Choice(Expr::Var(var).into(), of),
            },
            ExprKind::Count { set, place } => {
                let (members, room) = (self.names.set(set, self.report), self.room(place));
                let (members, room) = (members?, room?);
                self.report.grow(members.len() * place.size(), expr.span).then_some(())?;
                members.iter().try_for_each(|&member| self.as_thing(member, set.span).map(drop))?;
                let is_there = |&thing: &ThingId| Cond::same_thing(self.location_of(Expr::thing(thing)), room.clone());
                Typed::Number(Expr::sum(members.iter().map(|thing| (1, Expr::truth(is_there(thing))))).into())
            }
            ExprKind::Sum(terms) => {
                let term =
                    |(minus, term): &'a (bool, ast::Expr)| Some((if *minus { -1 } else { 1 }, self.number(term)?));
                let terms: Vec<Option<(Sign, Number)>> = terms.iter().map(term).collect();
                Typed::Number(self.total(terms.into_iter().collect::<Option<_>>()?, expr.span)?)
            }
            ExprKind::Product(first, rest) => {
                let mut product = self.number(first);
                for (how, next) in rest {
                    product = product.zip(self.number(next)).and_then(|(a, b)| self.scaled(a, *how, b, expr.span));
                }
                Typed::Number(product?)
            }
            ExprKind::In { member, set } => Typed::Cond(self.is_in(member, set)?),
            ExprKind::Compare(left, relation, right) => {
                Typed::Cond(self.comparison(left, *relation, right, expr.span)?)
            }
            ExprKind::Is { subject, holds: true, state } => Typed::Cond(self.is(subject, state)?),
            ExprKind::Is { subject, holds: false, state } => Typed::Cond(self.is(subject, state)?.negated()),
            ExprKind::Not(inner) => Typed::Cond(self.cond(inner)?.negated()),
            ExprKind::All(parts) => Typed::Cond(Cond::all(self.conds_until(parts, false)?)),
            ExprKind::Any(parts) => Typed::Cond(Cond::any(self.conds_until(parts, true)?)),
            ExprKind::TooDeep => return None,
        })
    }

    fn named(&mut self, name: &Name) -> Option<Typed> {
        if let Some(Some(Argument::Other(typed))) = self.bindings.get(name.text.as_str()) {
            let mut size = 0;
            typed.as_number().each_read(&mut |_| size += 1);
            return self.report.grow(size, name.span).then(|| typed.clone());
        }
        let member = self.resolve(name)?;
        Some(if self.names.is_value(member) { Typed::Value(member) } else { Typed::Thing(Expr::thing(member)) })
    }

    /// Lowers `parts` up to the first that is sure to be `decisive`.
    fn conds_until(&mut self, parts: &'a [ast::Expr], decisive: bool) -> Option<Vec<Cond>> {
        let mut conds = Vec::new();
        for part in parts {
            conds.push(self.cond(part));
            if !self.is_checking && conds.last() == Some(&Some(Cond::Const(decisive))) {
                break;
            }
        }
        conds.into_iter().collect()
    }

    pub fn here(&self) -> Expr {
        self.known_room.map_or(Expr::POSITION, Expr::thing)
    }

    pub fn location_of(&self, thing: Expr) -> Expr {
        if thing == Expr::thing(YOU) { self.here() } else { Expr::location_of(thing) }
    }

    pub fn fail<T>(&mut self, span: Span, make: impl FnOnce() -> Diagnostic) -> Option<T> {
        self.report.error(span, make);
        None
    }
}

pub fn not_a_number(other: &Typed) -> Diagnostic {
    Diagnostic::error(format!("a number is needed here, but this is {}", other.noun()))
}
