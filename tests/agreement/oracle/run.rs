//! One turn, statement by statement.

use super::*;

#[derive(Debug, PartialEq)]
enum Value {
    Truth(bool),
    Number(i64),
    Thing(String),
}

pub struct Run<'a> {
    pub(super) oracle: &'a Oracle<'a>,
    pub(super) luck: &'a mut dyn FnMut() -> bool,
    pub(super) queue: std::collections::VecDeque<(Span, &'a Block)>,
    pub world: World,
    pub text: Vec<String>,
    pub broken_asserts: Vec<Span>,
}

impl Run<'_> {
    /// `spellings` are all the commands that have this meaning here.
    pub fn turn(&mut self, meaning: &Meaning, spellings: &[String]) -> Result<(), Undone> {
        let mut bodies = self.oracle.rules(&self.world.places["you"], spellings);
        bodies.push((None, &meaning.action.body, meaning.bindings.clone()));
        let run = |(scene, body, bindings): &(Option<&Scene>, &Block, Bindings)| {
            let is_skipped =
                self.world.has_ended() || scene.is_some_and(|scene| !self.oracle.is_on(scene, &self.world));
            if is_skipped { Ok(()) } else { self.block(body, bindings) }
        };
        match bodies.iter().try_for_each(run) {
            Ok(()) | Err(Undone::Stopped) => self.settle()?,
            undone => return undone,
        }
        if !meaning.action.takes_time || self.world.has_ended() {
            return Ok(());
        }
        let before = self.world.clone();
        for (name, _, max, is_timer) in self.oracle.counters() {
            if is_timer || self.oracle.is_counting(&name, &before) {
                self.world.fields.entry(name).and_modify(|value| *value = max.min(*value + 1));
            }
        }
        self.wake(&before);
        self.settle()?;
        self.threads(false)
    }

    pub(super) fn threads(&mut self, is_start: bool) -> Result<(), Undone> {
        for decl in self.oracle.decls {
            if let Decl::Thread { at_start, condition, body, .. } = decl
                && (*at_start || !is_start)
                && !self.world.has_ended()
                && condition.as_ref().is_none_or(|condition| self.truth(condition, &Bindings::new()))
            {
                self.body(body, &Bindings::new())?;
                if !is_start {
                    self.settle()?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn body(&mut self, block: &Block, bindings: &Bindings) -> Result<(), Undone> {
        self.block(block, bindings).or_else(|undone| if undone == Undone::Stopped { Ok(()) } else { Err(undone) })
    }

    fn block(&mut self, block: &Block, bindings: &Bindings) -> Result<(), Undone> {
        block.iter().try_for_each(|stmt| self.statement(stmt, bindings))
    }

    fn statement(&mut self, stmt: &Stmt, bindings: &Bindings) -> Result<(), Undone> {
        let fault_if = |is_wrong: bool| if is_wrong { Err(Undone::Fault(stmt.span)) } else { Ok(()) };
        let is_a_result =
            matches!(stmt.kind, StmtKind::Flag { .. } | StmtKind::Assign { .. } | StmtKind::Control { .. });
        let before = is_a_result.then(|| self.world.clone());
        match &stmt.kind {
            StmtKind::Becomes { graph, node } => {
                self.becomes(bindings.get(&graph.text).unwrap_or(&graph.text), &node.text)
            }
            StmtKind::Control { how, timeline } => self.control(*how, self.field(timeline, bindings)),
            StmtKind::Say(text) => self.text.push(self.fill(text, bindings)),
            StmtKind::Flag { field, value, strict } => {
                let name = self.field(field, bindings);
                if let Some(verdict) = self.oracle.verdict_of(&name) {
                    fault_if(self.world.has_ended() && self.world.fields[&name] == 0)?;
                    self.world.fields.insert(verdict.into(), 1);
                }
                let old = self.world.fields.insert(name, i64::from(*value));
                fault_if(*strict && old == Some(i64::from(*value)))?;
                fault_if(self.world.fields["game.win"] + self.world.fields["game.lose"] == 2)?;
            }
            StmtKind::Assign { field, value, .. } if self.world.choices.contains_key(&self.field(field, bindings)) => {
                self.world.choices.insert(self.field(field, bindings), self.thing(value, bindings));
            }
            StmtKind::Pick { set, parameter, body } => {
                let mut members = &self.oracle.set(&set.text)[..];
                while members.len() > 1 {
                    let (first, second) = members.split_at(members.len().div_ceil(2));
                    members = if (self.luck)() { first } else { second };
                }
                self.block(body, &with(bindings, parameter, &members[0]))?;
            }
            StmtKind::Once { then, otherwise } => {
                let is_first = self.world.done.insert((stmt.span, bindings.values().cloned().collect()));
                self.block(if is_first { then } else { otherwise }, bindings)?;
            }
            StmtKind::Assign { field, how, value } => {
                let (name, operand) = (self.field(field, bindings), self.number(value, bindings));
                let (_, min, max, _) = self.oracle.counters().into_iter().find(|counter| counter.0 == name).unwrap();
                let value = match how {
                    Assign::Raise => (self.world.fields[&name] + operand).clamp(min, max),
                    Assign::Lower => (self.world.fields[&name] - operand).clamp(min, max),
                    Assign::Set => operand,
                    Assign::Add => self.world.fields[&name] + operand,
                    Assign::Subtract => self.world.fields[&name] - operand,
                };
                fault_if(!(min..=max).contains(&value))?;
                self.world.fields.insert(name, value);
            }
            StmtKind::Move { thing, from, to } => {
                let (thing, to) = (self.thing(thing, bindings), self.thing(to, bindings));
                let old = self.world.places[&thing].clone();
                fault_if(from.as_ref().is_some_and(|from| self.thing(from, bindings) != old))?;
                fault_if(to == thing || self.world.is_within(&to, &thing))?;
                let has_hooks = thing == "you" && old != to;
                if has_hooks {
                    self.hook(&old, Hook::Exit)?;
                    self.hooks_of_all(Hook::Exit)?;
                    fault_if(self.world.is_within(&to, &thing))?;
                }
                let before = self.world.clone();
                self.world.places.insert(thing, to.clone());
                self.wake(&before);
                if has_hooks {
                    self.hooks_of_all(Hook::Enter)?;
                    self.hook(&to, Hook::Enter)?;
                }
            }
            StmtKind::If { arms, otherwise } => {
                let taken = arms.iter().find(|(condition, _)| self.truth(condition, bindings));
                self.block(taken.map_or(otherwise, |arm| &arm.1), bindings)?;
            }
            StmtKind::For { set, parameter, body } => {
                for member in self.oracle.set(&set.text) {
                    self.block(body, &with(bindings, parameter, &member))?;
                }
            }
            StmtKind::Call { name, arguments } => {
                for decl in self.oracle.decls {
                    if let Decl::Function(function) = decl
                        && function.name.text == name.text
                    {
                        let inner = function
                            .parameters
                            .iter()
                            .zip(arguments)
                            .map(|(p, a)| (p.text.clone(), self.thing(a, bindings)))
                            .collect();
                        self.block(&function.body, &inner)?;
                    }
                }
            }
            StmtKind::Require { condition, text } if !self.truth(condition, bindings) => {
                self.text = text.iter().map(|text| self.fill(text, bindings)).collect();
                return Err(Undone::Refused);
            }
            StmtKind::Assert { condition, .. } if !self.truth(condition, bindings) => {
                self.broken_asserts.push(stmt.span)
            }
            StmtKind::Chance { then, otherwise, .. } => {
                let lucky = (self.luck)();
                self.block(if lucky { then } else { otherwise }, bindings)?;
            }
            StmtKind::Stop => return Err(Undone::Stopped),
            StmtKind::Require { .. } | StmtKind::Assert { .. } | StmtKind::TooDeep => {}
        }
        before.inspect(|before| self.wake(before));
        Ok(())
    }

    fn hook(&mut self, room: &str, wanted: Hook) -> Result<(), Undone> {
        self.oracle.members(room).try_for_each(|member| match member {
            Member::Hook { hook, body, .. } if *hook == wanted => self.body(body, &Bindings::new()),
            _ => Ok(()),
        })
    }

    fn hooks_of_all(&mut self, wanted: Hook) -> Result<(), Undone> {
        self.oracle.decls.iter().try_for_each(|decl| match decl {
            Decl::Hook { hook, body, .. } if *hook == wanted => self.body(body, &Bindings::new()),
            _ => Ok(()),
        })
    }

    fn fill(&self, text: &Text, bindings: &Bindings) -> String {
        let part = |part: &TextPart| match part {
            TextPart::Plain(plain) => plain.clone(),
            TextPart::AnyWords => String::new(),
            TextPart::Fill { thing, field } => {
                let name = bindings.get(&thing.text).unwrap_or(&thing.text);
                let display = self
                    .oracle
                    .things()
                    .find(|thing| thing.name.text == *name)
                    .and_then(|thing| thing.display.as_ref());
                match field {
                    Some(field) => {
                        let field = format!("{name}.{}", field.text);
                        self.world.choices.get(&field).cloned().unwrap_or_else(|| self.world.fields[&field].to_string())
                    }
                    None => display.map_or(name.clone(), |display| self.fill(display, bindings)),
                }
            }
        };
        text.parts.iter().map(part).collect()
    }

    fn field(&self, field: &Field, bindings: &Bindings) -> String {
        format!("{}.{}", self.thing(&field.owner, bindings), field.name.text)
    }

    pub(super) fn truth(&self, expr: &Expr, bindings: &Bindings) -> bool {
        self.value(expr, bindings) == Value::Truth(true)
    }

    fn number(&self, expr: &Expr, bindings: &Bindings) -> i64 {
        let Value::Number(number) = self.value(expr, bindings) else { panic!("not a number") };
        number
    }

    fn thing(&self, expr: &Expr, bindings: &Bindings) -> String {
        let Value::Thing(thing) = self.value(expr, bindings) else { panic!("not a thing") };
        thing
    }

    fn value(&self, expr: &Expr, bindings: &Bindings) -> Value {
        let (thing, number) = (|expr| self.thing(expr, bindings), |expr| self.number(expr, bindings));
        match &expr.kind {
            ExprKind::Bool(truth) => Value::Truth(*truth),
            ExprKind::Number(number) => Value::Number(*number),
            ExprKind::Name(name) if self.oracle.condition(name).is_some() => {
                self.value(&self.oracle.condition(name).unwrap().body, &Bindings::new())
            }
            ExprKind::Call { name, arguments } => {
                let condition = self.oracle.condition(name).unwrap();
                let inner = condition.parameters.iter().zip(arguments).map(|(p, a)| (p.text.clone(), thing(a)));
                self.value(&condition.body, &inner.collect())
            }
            ExprKind::Each { is_all, set, parameter, condition } => {
                let members = self.oracle.set(&set.text);
                let holds = |member: &String| self.truth(condition, &with(bindings, parameter, member));
                Value::Truth(if *is_all { members.iter().all(holds) } else { members.iter().any(holds) })
            }
            ExprKind::Field(field) if self.world.choices.contains_key(&self.field(field, bindings)) => {
                Value::Thing(self.world.choices[&self.field(field, bindings)].clone())
            }
            ExprKind::Name(name) => Value::Thing(bindings.get(&name.text).unwrap_or(&name.text).clone()),
            ExprKind::Here => Value::Thing(self.world.places["you"].clone()),
            ExprKind::Location(inner) => Value::Thing(self.world.places[&thing(inner)].clone()),
            ExprKind::Field(field) => {
                let name = self.field(field, bindings);
                let value = self.world.fields[&name];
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
                Relation::Equal => self.value(a, bindings) == self.value(b, bindings),
                Relation::NotEqual => self.value(a, bindings) != self.value(b, bindings),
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
