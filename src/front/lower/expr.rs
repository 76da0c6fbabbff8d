//! Checks and lowers expressions. `None` is an error already reported, or a parameter not yet known.

use super::body::Lowerer;
use super::names::{not_a_room, not_a_thing};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, ExprKind, Name, Relation};
use crate::model::*;

pub enum Typed {
    Cond(Cond),
    Number(Expr),
    Thing(Expr),
    /// A choice, and its enumeration.
    Choice(VarId, usize),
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

    pub fn number(&mut self, expr: &'a ast::Expr) -> Option<Expr> {
        match self.typed(expr)? {
            Typed::Number(number) => Some(number),
            other => self.fail(expr.span, || {
                Diagnostic::error(format!("a number is needed here, but this is {}", other.noun()))
            }),
        }
    }

    fn thing(&mut self, expr: &'a ast::Expr) -> Option<Expr> {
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

    /// What a call passes: things and values.
    pub fn arguments(&mut self, name: &Name, arguments: &[ast::Expr]) -> Option<Vec<Option<ThingId>>> {
        self.report.grow(arguments.len(), name.span).then_some(())?;
        let argument = |argument: &ast::Expr| match &argument.kind {
            ExprKind::Name(name) => self.resolve(name),
            _ => self.named_thing(argument, "be passed to a function or a condition"),
        };
        Some(arguments.iter().map(argument).collect())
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
        if let Some(&bound) = self.bindings.get(name.text.as_str()) {
            return bound;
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
            _ => self.named_thing(&field.owner, "have a state or a counter").and(None),
        }
    }

    pub fn field_of(&mut self, owner: &Name, name: &Name) -> Option<Field> {
        if owner.text == "game" {
            return self.ending_called(name);
        } else if let Some(field) = self.field_of_a_point(owner, name).filter(|_| self.is_in_a_feature) {
            return Some(field);
        }
        let (names, thing) = (self.names, self.owner(owner)?);
        let fields = names.fields.get(thing);
        match fields.and_then(|fields| fields.get(&name.text)) {
            Some(&var) => Some(match self.model.vars[var].kind {
                _ if names.timelines.contains_key(&var) => Field::Timeline(var),
                VarKind::State => Field::State(var),
                VarKind::Choice(of) => Field::Choice(var, of),
                _ => Field::Counter(var),
            }),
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
                    if matches!(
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
            ExprKind::Number(number) => Typed::Number(Expr::Const(*number)),
            ExprKind::Name(name) if self.names.conditions.contains_key(&name.text) => {
                Typed::Cond(self.named_condition(name, &[])?)
            }
            ExprKind::Name(name) => match self.resolve(name)? {
                value if self.names.is_value(value) => Typed::Value(value),
                thing => Typed::Thing(Expr::thing(thing)),
            },
            ExprKind::Call { name, arguments } => Typed::Cond(self.named_condition(name, arguments)?),
            ExprKind::Each { is_all, set, parameter, condition } => {
                Typed::Cond(self.over_a_set(*is_all, set, parameter, condition)?)
            }
            ExprKind::Here => Typed::Thing(self.here()),
            ExprKind::Location(thing) => {
                let thing = self.thing(thing)?;
                Typed::Thing(self.location_of(thing))
            }
            ExprKind::Field(field) => match self.field(field)? {
                Field::State(var) => Typed::Cond(Cond::Is(var, Values::one(1))),
                Field::Ending(ending) => Typed::Cond(Cond::Is(self.model.ending, Values::one(ending))),
                Field::NamedEnding(ending) => Typed::Cond(Cond::Is(self.model.endings[ending].var, Values::one(1))),
                Field::Counter(var) | Field::Timeline(var) => Typed::Number(Expr::Var(var)),
                Field::Choice(var, of) => Typed::Choice(var, of),
            },
            ExprKind::Count { set, place } => {
                let (members, room) = (self.names.set(set, self.report), self.room(place));
                let (members, room) = (members?, room?);
                self.report.grow(members.len() * place.size(), expr.span).then_some(())?;
                members.iter().try_for_each(|&member| self.as_thing(member, set.span).map(drop))?;
                let is_there = |&thing: &ThingId| Cond::same_thing(self.location_of(Expr::thing(thing)), room.clone());
                Typed::Number(Expr::sum(members.iter().map(|thing| (1, Expr::truth(is_there(thing))))))
            }
            ExprKind::Sum(terms) => {
                let term =
                    |(minus, term): &'a (bool, ast::Expr)| Some((if *minus { -1 } else { 1 }, self.number(term)?));
                let terms: Vec<Option<(Sign, Expr)>> = terms.iter().map(term).collect();
                Typed::Number(Expr::sum(terms.into_iter().collect::<Option<Vec<_>>>()?))
            }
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

    fn comparison(
        &mut self,
        left: &'a ast::Expr,
        relation: Relation,
        right: &'a ast::Expr,
        span: Span,
    ) -> Option<Cond> {
        let difference = |a: Expr, b: Expr, values: Values| Cond::among(Expr::sum([(1, a), (-1, b)]), values);
        let ordered = match relation {
            Relation::Contains => {
                let (room, thing) = (self.room(left), self.thing(right));
                return Some(Cond::same_thing(self.location_of(thing?), room?));
            }
            Relation::Within => {
                let (thing, room) = (self.thing(left), self.room(right));
                return Some(Cond::within(thing?, room?));
            }
            Relation::Equal | Relation::NotEqual => {
                let (a, b) = (self.typed(left), self.typed(right));
                let equal = match (a?, b?) {
                    (Typed::Thing(a), Typed::Thing(b)) => Cond::same_thing(a, b),
                    (Typed::Number(a), Typed::Number(b)) => difference(a, b, Values::one(0)),
                    (Typed::Cond(a), Typed::Cond(b)) => difference(Expr::truth(a), Expr::truth(b), Values::one(0)),
                    (Typed::Value(a), Typed::Value(b)) => Cond::Const(a == b),
                    (Typed::Choice(var, of), Typed::Value(value)) => self.is_chosen(var, of, value, right)?,
                    (Typed::Value(value), Typed::Choice(var, of)) => self.is_chosen(var, of, value, left)?,
                    (Typed::Choice(a, of), Typed::Choice(b, same)) if of == same => {
                        difference(Expr::Var(a), Expr::Var(b), Values::one(0))
                    }
                    (Typed::Choice(_, a), Typed::Choice(_, b)) => {
                        let [a, b] = [a, b].map(|of| &self.model.enumerations[of].name);
                        let message = format!("a choice of `{a}` cannot be compared with one of `{b}`");
                        self.fail(span, || Diagnostic::error(message))?
                    }
                    (a, b) => self.fail(span, || {
                        Diagnostic::error("these two cannot be compared")
                            .at(span)
                            .label(left.span, a.noun())
                            .label(right.span, b.noun())
                    })?,
                };
                return Some(if relation == Relation::Equal { equal } else { equal.negated() });
            }
            Relation::Less => Values::at_most(-1),
            Relation::AtMost => Values::at_most(0),
            Relation::Greater => Values::at_least(1),
            Relation::AtLeast => Values::at_least(0),
        };
        let (a, b) = (self.number(left), self.number(right));
        Some(difference(a?, b?, ordered))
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
