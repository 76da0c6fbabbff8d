//! Expressions and texts.

use super::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Truth(bool),
    Number(i64),
    /// Or a value of an enumeration, by its name.
    Thing(String),
    /// The value that a choice has.
    Chosen(String),
}

pub fn named(name: &Name, bindings: &Bindings) -> String {
    if let Some(Value::Thing(thing)) = bindings.get(&name.text) { thing.clone() } else { name.text.clone() }
}

impl Run<'_> {
    /// Every cycle is shown for the first time.
    pub(super) fn fill(&self, parts: &[TextPart], bindings: &Bindings) -> String {
        let display = |name: String| {
            let written =
                self.oracle.things().find(|thing| thing.name.text == name).and_then(|thing| thing.display.as_ref());
            written.map_or(name, |display| self.fill(&display.parts, bindings))
        };
        let part = |part: &TextPart| match part {
            TextPart::Plain(plain) => plain.clone(),
            TextPart::AnyWords => String::new(),
            TextPart::Fill(shown) => match self.value(shown, bindings) {
                Value::Number(number) => number.to_string(),
                _ => display(self.thing(shown, bindings)),
            },
            TextPart::Definite { thing, is_capital } => {
                format!("{} {}", if *is_capital { "The" } else { "the" }, display(self.thing(thing, bindings)))
            }
            TextPart::If(condition, texts) => {
                self.fill(&texts[usize::from(!self.truth(condition, bindings))], bindings)
            }
            TextPart::Cycle(_, texts) => self.fill(&texts[0], bindings),
        };
        parts.iter().map(part).collect()
    }

    /// The room that a block would move `you` to, or `Err` if it would not get to its end.
    fn destination(&self, block: &Block) -> Result<(), Option<String>> {
        let none = &Bindings::new();
        block.iter().try_for_each(|stmt| match &stmt.kind {
            StmtKind::Stop => Err(None),
            StmtKind::Require { condition, .. } if !self.truth(condition, none) => Err(None),
            StmtKind::Move { thing, to, .. } if self.thing(thing, none) == "you" => {
                Err(matches!(to.kind, ExprKind::Name(_)).then(|| self.thing(to, none)))
            }
            StmtKind::If { arms, otherwise } => {
                self.destination(arms.iter().find(|arm| self.truth(&arm.0, none)).map_or(otherwise, |arm| &arm.1))
            }
            _ => Ok(()),
        })
    }

    fn leads_to(&self, from: String, to: String) -> bool {
        self.here_is.replace(Some(from.clone()));
        let leads = |member: &Member| matches!(member, Member::Action(action) if self.destination(&action.body) == Err(Some(to.clone())));
        let is_a_way = from != to && self.oracle.members(&from).any(leads);
        self.here_is.take();
        is_a_way
    }

    /// Of a field that some room has, what one that lacks it is taken to have.
    fn lacking(&self, field: &Name) -> Value {
        let is_it = |name: &String| name.ends_with(&format!(".{}", field.text));
        if self.world.choices.keys().any(is_it) {
            Value::Chosen(self.oracle.set("hues").remove(0))
        } else if self.oracle.counters().iter().any(|counter| is_it(&counter.0)) {
            Value::Number(0)
        } else {
            Value::Truth(false)
        }
    }

    pub(super) fn field(&self, field: &Field, bindings: &Bindings) -> String {
        format!("{}.{}", self.thing(&field.owner, bindings), field.name.text)
    }

    pub(super) fn truth(&self, expr: &Expr, bindings: &Bindings) -> bool {
        self.value(expr, bindings) == Value::Truth(true)
    }

    pub(super) fn number(&self, expr: &Expr, bindings: &Bindings) -> i64 {
        match self.value(expr, bindings) {
            Value::Number(number) => number,
            _ => self.oracle.set("hues").iter().position(|hue| *hue == self.thing(expr, bindings)).unwrap() as i64,
        }
    }

    pub(super) fn thing(&self, expr: &Expr, bindings: &Bindings) -> String {
        let (Value::Thing(thing) | Value::Chosen(thing)) = self.value(expr, bindings) else { panic!("not a thing") };
        thing
    }

    pub(super) fn value(&self, expr: &Expr, bindings: &Bindings) -> Value {
        let (thing, number) = (|expr| self.thing(expr, bindings), |expr| self.number(expr, bindings));
        match &expr.kind {
            ExprKind::Bool(truth) => Value::Truth(*truth),
            ExprKind::Number(number) => Value::Number(*number),
            ExprKind::Name(name) if self.oracle.definition(name).is_some() => {
                self.value(self.oracle.definition(name).unwrap().1, &Bindings::new())
            }
            ExprKind::Call { name, arguments } => {
                let (parameters, body) = self.oracle.definition(name).unwrap();
                let inner = parameters.iter().zip(arguments).map(|(p, a)| (p.text.clone(), self.value(a, bindings)));
                self.value(body, &inner.collect())
            }
            ExprKind::In { member, set } => Value::Truth(self.oracle.set(&set.text).contains(&thing(member))),
            ExprKind::Product(first, rest) => Value::Number(rest.iter().fold(number(first), |so_far, (how, next)| {
                let (next, quotient) = (number(next), (so_far as f64 / number(next) as f64).floor() as i64);
                match how {
                    Scaling::Times => so_far * next,
                    Scaling::Over => quotient,
                    Scaling::Remainder => so_far - quotient * next,
                }
            })),
            ExprKind::Each { is_all, set, parameter, condition } => {
                let members = self.oracle.set(&set.text);
                let holds = |member: &String| self.truth(condition, &with(bindings, parameter, member));
                Value::Truth(if *is_all { members.iter().all(holds) } else { members.iter().any(holds) })
            }
            ExprKind::Field(field) if self.world.choices.contains_key(&self.field(field, bindings)) => {
                Value::Chosen(self.world.choices[&self.field(field, bindings)].clone())
            }
            ExprKind::Name(name) => bindings.get(&name.text).cloned().unwrap_or(Value::Thing(name.text.clone())),
            ExprKind::Here => Value::Thing(self.here_is.borrow().clone().unwrap_or(self.world.places["you"].clone())),
            ExprKind::Location(inner) => Value::Thing(self.world.places[&thing(inner)].clone()),
            ExprKind::Field(field) => {
                let name = self.field(field, bindings);
                let Some(&value) = self.world.fields.get(&name) else { return self.lacking(&field.name) };
                if self.oracle.counters().iter().any(|counter| counter.0 == name) {
                    Value::Number(value)
                } else {
                    Value::Truth(value == 1)
                }
            }
            ExprKind::Count { set, place } => Value::Number(
                self.oracle.set(&set.text).iter().filter(|member| self.world.places[*member] == thing(place)).count()
                    as i64,
            ),
            ExprKind::Sum(terms) => {
                Value::Number(terms.iter().map(|(minus, term)| if *minus { -number(term) } else { number(term) }).sum())
            }
            ExprKind::Is { subject, holds, state } => Value::Truth(
                *holds
                    == match &subject.kind {
                        ExprKind::Field(field) if self.world.paces.contains_key(&self.field(field, bindings)) => {
                            self.oracle.pace(&self.field(field, bindings), &self.world) == state.text
                        }
                        ExprKind::Field(_) => thing(subject) == state.text,
                        _ => self.oracle.active(&thing(subject), &self.world).contains(&state.text.as_str()),
                    },
            ),
            ExprKind::Not(inner) => Value::Truth(!self.truth(inner, bindings)),
            ExprKind::All(parts) => Value::Truth(parts.iter().all(|part| self.truth(part, bindings))),
            ExprKind::Any(parts) => Value::Truth(parts.iter().any(|part| self.truth(part, bindings))),
            ExprKind::Compare(a, relation, b) => Value::Truth(match relation {
                Relation::Equal | Relation::NotEqual => {
                    let plain = |side| match self.value(side, bindings) {
                        Value::Chosen(value) => Value::Thing(value),
                        other => other,
                    };
                    (plain(a) == plain(b)) == (*relation == Relation::Equal)
                }
                Relation::LeadsTo => self.leads_to(thing(a), thing(b)),
                Relation::Less => number(a) < number(b),
                Relation::AtMost => number(a) <= number(b),
                Relation::Greater => number(a) > number(b),
                Relation::AtLeast => number(a) >= number(b),
                Relation::Contains => self.world.places[&thing(b)] == thing(a),
                Relation::Within => self.world.is_within(&thing(a), &thing(b)),
            }),
            ExprKind::TooDeep => unreachable!(),
        }
    }
}
