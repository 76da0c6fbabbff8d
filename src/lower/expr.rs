//! Checks and lowers expressions and texts. `None` is an error already reported, or a parameter not yet known.

use super::body::Lowerer;
use super::names::not_a_room;
use crate::diagnostic::Diagnostic;
use crate::model::*;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Name, Relation};

enum Typed {
    Cond(Cond),
    Number(Expr),
    Thing(Expr),
}

impl Typed {
    fn noun(&self) -> &'static str {
        match self {
            Typed::Cond(_) => "true or false",
            Typed::Number(_) => "a number",
            Typed::Thing(_) => "a thing",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Field {
    State(VarId),
    Counter(VarId),
    /// `game.win` or `game.lose`.
    Ending(Value),
}

impl Lowerer<'_> {
    pub fn cond(&mut self, expr: &ast::Expr) -> Option<Cond> {
        match self.typed(expr)? {
            Typed::Cond(cond) => Some(cond),
            other => self.fail(expr.span, || {
                Diagnostic::error(format!("a condition is needed here, but this is {}", other.noun())).help(match other
                {
                    Typed::Number(_) => "compare it with something, as in `you.coins > 0`",
                    _ => "say what must be true of it, as in `you contains lamp` or `lamp.lit`",
                })
            }),
        }
    }

    pub fn number(&mut self, expr: &ast::Expr) -> Option<Expr> {
        match self.typed(expr)? {
            Typed::Number(number) => Some(number),
            other => self.fail(expr.span, || {
                Diagnostic::error(format!("a number is needed here, but this is {}", other.noun()))
            }),
        }
    }

    fn thing(&mut self, expr: &ast::Expr) -> Option<Expr> {
        match self.typed(expr)? {
            Typed::Thing(thing) => Some(thing),
            other => self
                .fail(expr.span, || Diagnostic::error(format!("a thing is needed here, but this is {}", other.noun()))),
        }
    }

    pub fn room(&mut self, expr: &ast::Expr) -> Option<Expr> {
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
            ExprKind::Name(name) => self.resolve(name),
            _ => self.fail(expr.span, || {
                Diagnostic::error(format!("`here` and `location(…)` cannot {purpose}"))
                    .help("use a thing's name or a parameter such as `$x`")
            }),
        }
    }

    fn resolve(&mut self, name: &Name) -> Option<ThingId> {
        if !name.is_parameter() {
            return self.names.thing(name, self.report);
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

    pub fn field(&mut self, field: &ast::Field) -> Option<Field> {
        match &field.owner.kind {
            ExprKind::Name(owner) => self.field_of(owner, &field.name),
            _ => self.named_thing(&field.owner, "have a state or a counter").and(None),
        }
    }

    fn field_of(&mut self, owner: &Name, name: &Name) -> Option<Field> {
        if owner.text == "game" {
            return match name.text.as_str() {
                "win" => Some(Field::Ending(WON)),
                "lose" => Some(Field::Ending(LOST)),
                other => self.fail(name.span, || {
                    Diagnostic::error("`game` has only `win` and `lose`").suggest(other, ["win", "lose"])
                }),
            };
        }
        let id = self.resolve(owner)?;
        let (fields, thing) = (&self.names.fields[id], &self.model.things[id].name);
        match fields.get(&name.text) {
            Some(&var) if self.model.vars[var].kind == VarKind::State => Some(Field::State(var)),
            Some(&var) => Some(Field::Counter(var)),
            None => self.fail(name.span, || {
                let mut error = Diagnostic::error(format!("`{thing}` has no state or counter called `{}`", name.text))
                    .at(name.span)
                    .suggest(&name.text, fields.keys().map(String::as_str));
                if owner.is_parameter() {
                    error = error.label(owner.span, format!("this can be `{thing}`"));
                }
                if error.notes.is_empty() {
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
                    if matches!(self.field(field), Some(Field::State(_) | Field::Ending(_))) =>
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

    fn typed(&mut self, expr: &ast::Expr) -> Option<Typed> {
        self.report.grow(1, expr.span).then_some(())?;
        Some(match &expr.kind {
            ExprKind::Bool(holds) => Typed::Cond(Cond::Const(*holds)),
            ExprKind::Number(number) => Typed::Number(Expr::Const(*number)),
            ExprKind::Name(name) => Typed::Thing(Expr::thing(self.resolve(name)?)),
            ExprKind::Here => Typed::Thing(self.here()),
            ExprKind::Location(thing) => {
                let thing = self.thing(thing)?;
                Typed::Thing(self.location_of(thing))
            }
            ExprKind::Field(field) => match self.field(field)? {
                Field::State(var) => Typed::Cond(Cond::Is(var, Values::one(1))),
                Field::Ending(ending) => Typed::Cond(Cond::Is(self.model.ending, Values::one(ending))),
                Field::Counter(var) => Typed::Number(Expr::Var(var)),
            },
            ExprKind::Count { set, place } => {
                let (members, room) = (self.names.set(set, self.report), self.room(place));
                let (members, room) = (members?, room?);
                self.report.grow(members.len() * place.size(), expr.span).then_some(())?;
                let is_there = |&thing: &ThingId| Cond::same_thing(self.location_of(Expr::thing(thing)), room.clone());
                Typed::Number(Expr::sum(members.iter().map(|thing| (1, Expr::truth(is_there(thing))))))
            }
            ExprKind::Sum(terms) => {
                let term = |(minus, term): &(bool, ast::Expr)| Some((if *minus { -1 } else { 1 }, self.number(term)?));
                let terms: Vec<Option<(Sign, Expr)>> = terms.iter().map(term).collect();
                Typed::Number(Expr::sum(terms.into_iter().collect::<Option<Vec<_>>>()?))
            }
            ExprKind::Compare(left, relation, right) => {
                Typed::Cond(self.comparison(left, *relation, right, expr.span)?)
            }
            ExprKind::Not(inner) => Typed::Cond(self.cond(inner)?.negated()),
            ExprKind::All(parts) => Typed::Cond(Cond::all(self.conds_until(parts, false)?)),
            ExprKind::Any(parts) => Typed::Cond(Cond::any(self.conds_until(parts, true)?)),
            ExprKind::TooDeep => return None,
        })
    }

    /// Lowers `parts` up to the first that is sure to be `decisive`.
    fn conds_until(&mut self, parts: &[ast::Expr], decisive: bool) -> Option<Vec<Cond>> {
        let mut conds = Vec::new();
        for part in parts {
            conds.push(self.cond(part));
            if !self.is_checking && conds.last() == Some(&Some(Cond::Const(decisive))) {
                break;
            }
        }
        conds.into_iter().collect()
    }

    fn comparison(&mut self, left: &ast::Expr, relation: Relation, right: &ast::Expr, span: Span) -> Option<Cond> {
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
        self.known_room.map_or(Expr::HERE, Expr::thing)
    }

    pub fn location_of(&self, thing: Expr) -> Expr {
        if thing == Expr::thing(YOU) { self.here() } else { Expr::location_of(thing) }
    }

    pub fn text(&mut self, text: &ast::Text) -> Text {
        const BYTES_IN_A_PART: usize = 64;
        let mut parts = Vec::new();
        for part in &text.parts {
            let plain = match part {
                ast::TextPart::Plain(plain) => plain,
                ast::TextPart::AnyWords => {
                    parts.push(TextPart::AnyWords);
                    continue;
                }
                ast::TextPart::Fill { thing, field: None } => match self.resolve(thing) {
                    Some(thing) => &self.model.things[thing].display,
                    None => continue,
                },
                ast::TextPart::Fill { thing, field: Some(field) } => {
                    match self.field_of(thing, field) {
                        Some(Field::Counter(var)) => parts.push(TextPart::Counter(var)),
                        Some(_) => self.report.error(field.span, || {
                            Diagnostic::error("a text can show a counter, but not a state")
                                .help("use an `if` to choose between two texts")
                        }),
                        None => {}
                    }
                    continue;
                }
            };
            if self.report.grow(1 + plain.len() / BYTES_IN_A_PART, text.span) && !plain.is_empty() {
                parts.push(TextPart::Plain(plain.clone()));
            }
        }
        parts.into()
    }

    pub fn fail<T>(&mut self, span: Span, make: impl FnOnce() -> Diagnostic) -> Option<T> {
        self.report.error(span, make);
        None
    }
}
