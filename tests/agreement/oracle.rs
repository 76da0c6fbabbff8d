//! A second interpreter, straight over the syntax tree. It shares only the parser with the product, so it can
//! catch mistakes in lowering, which every engine would otherwise agree on.

use indexmap::IndexMap;
use nfg::Span;
use nfg::syntax::ast::*;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub places: BTreeMap<String, String>,
    pub fields: BTreeMap<String, i64>,
    pub choices: BTreeMap<String, String>,
    /// Each `once` that has run, with what its parameters stood for.
    pub done: BTreeSet<(Span, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Undone {
    Refused,
    Fault(Span),
    /// Undoes nothing, and is caught at the end of its body.
    Stopped,
}

type Bindings = IndexMap<String, String>;

#[derive(Clone)]
pub struct Meaning<'a> {
    pub action: &'a Action,
    bindings: Bindings,
}

impl Meaning<'_> {
    fn is(&self, other: &Meaning) -> bool {
        std::ptr::eq(self.action, other.action) && self.bindings == other.bindings
    }
}

type Commands<'a> = BTreeMap<String, Meaning<'a>>;

pub struct Oracle<'a> {
    decls: &'a [Decl],
}

#[derive(Debug, PartialEq)]
enum Value {
    Truth(bool),
    Number(i64),
    Thing(String),
}

pub struct Run<'a> {
    oracle: &'a Oracle<'a>,
    luck: &'a mut dyn FnMut() -> bool,
    pub world: World,
    pub text: Vec<String>,
    pub broken_asserts: Vec<Span>,
}

impl<'a> Oracle<'a> {
    pub fn new(decls: &'a [Decl]) -> Self {
        Oracle { decls }
    }

    fn things(&self) -> impl Iterator<Item = &'a Thing> + use<'a> {
        self.decls.iter().filter_map(|decl| if let Decl::Thing(thing) = decl { Some(thing) } else { None })
    }

    fn members(&self, name: &str) -> impl Iterator<Item = &'a Member> {
        self.things().filter(move |thing| thing.name.text == name).flat_map(|thing| &thing.members)
    }

    /// Each counter's name and bounds, and whether it is a timer.
    fn counters(&self) -> Vec<(String, i64, i64, bool)> {
        let mut all = Vec::new();
        for thing in self.things() {
            for member in &thing.members {
                if let Member::Counters { are_timers, counters } = member {
                    all.extend(
                        counters
                            .iter()
                            .map(|c| (format!("{}.{}", thing.name.text, c.name.text), c.min, c.max, *are_timers)),
                    );
                }
            }
        }
        all
    }

    fn set(&self, name: &str) -> Vec<String> {
        let found = self.decls.iter().find_map(|decl| match decl {
            Decl::Set(set) if set.name.text == name => Some(set),
            _ => None,
        });
        let Some(set) = found else { return vec![name.into()] };
        let named = |left_out| {
            set.items.iter().filter(move |item| item.left_out == left_out).flat_map(|item| self.set(&item.name.text))
        };
        let mut members = Vec::new();
        for thing in named(false) {
            if !members.contains(&thing) && named(true).all(|out| out != thing) {
                members.push(thing);
            }
        }
        members
    }

    /// The field that a named ending sets too.
    fn verdict_of(&self, field: &str) -> Option<&'static str> {
        self.decls.iter().find_map(|decl| match decl {
            Decl::Ending { name, verdict } if field == format!("game.{}", name.text) => {
                Some(if verdict.text == "wins" { "game.win" } else { "game.lose" })
            }
            _ => None,
        })
    }

    fn condition(&self, name: &Name) -> Option<&'a Condition> {
        self.decls.iter().find_map(|decl| match decl {
            Decl::Condition(condition) if condition.name.text == name.text => Some(&**condition),
            _ => None,
        })
    }

    fn rules(&self, room: &str, spellings: &[String]) -> Vec<(&'a Block, Bindings)> {
        let local = self.members(room).filter_map(|m| if let Member::Rule(rule) = m { Some(rule) } else { None });
        let global = self.decls.iter().filter_map(|d| if let Decl::Rule(rule) = d { Some(rule) } else { None });
        let fits = |pattern: &str, command: &String| match pattern.split_once('*') {
            Some((head, tail)) => {
                command.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail)).is_some_and(|gap| !gap.is_empty())
            }
            None => pattern == command,
        };
        let first_fit = |headers: &[Header]| {
            let mut fillings = self.fillings(headers).into_iter();
            fillings.find(|(pattern, _)| spellings.iter().any(|command| fits(pattern, command))).map(|fit| fit.1)
        };
        let bound = |rule: &'a Rule| {
            let bindings = if rule.headers.is_empty() { Some(Bindings::new()) } else { first_fit(&rule.headers) };
            Some((&rule.body, bindings.filter(|_| first_fit(&rule.exceptions).is_none())?))
        };
        local.chain(global).filter_map(bound).collect()
    }

    fn spellings(&self, action: &'a Action) -> Vec<(String, Meaning<'a>)> {
        let fillings = self.fillings(&action.headers).into_iter();
        fillings.map(|(command, bindings)| (command, Meaning { action, bindings })).collect()
    }

    fn fillings(&self, headers: &[Header]) -> Vec<(String, Bindings)> {
        let mut all = Vec::new();
        for header in headers {
            let mut partial = vec![(Vec::new(), Bindings::new())];
            for word in &header.words {
                let options = match word {
                    Word::Fixed(name) => vec![name.text.clone()],
                    Word::Any(_) => vec!["*".into()],
                    Word::Each { set, .. } => self.set(&set.text),
                };
                let mut longer = Vec::new();
                for ((words, bindings), option) in
                    partial.iter().flat_map(|so_far| options.iter().map(move |option| (so_far, option)))
                {
                    let mut bindings = bindings.clone();
                    if let Word::Each { parameter, .. } = word {
                        bindings.insert(parameter.text.clone(), option.clone());
                    }
                    longer.push(([&words[..], std::slice::from_ref(option)].concat(), bindings));
                }
                partial = longer;
            }
            all.extend(
                partial
                    .into_iter()
                    .map(|(words, bindings)| (words.join(" ").replace('_', " ").to_lowercase(), bindings)),
            );
        }
        all
    }

    fn overlay(under: Commands<'a>, over: Commands<'a>) -> Commands<'a> {
        let mut result = over.clone();
        for (command, meaning) in &under {
            let replacer = under.iter().find_map(|(spelling, same)| over.get(spelling).filter(|_| same.is(meaning)));
            result.entry(command.clone()).or_insert(replacer.unwrap_or(meaning).clone());
        }
        result
    }

    fn scope(&self, actions: impl Iterator<Item = &'a Action>) -> Commands<'a> {
        let (spelled, made) =
            actions.flat_map(|action| self.spellings(action)).partition(|(_, meaning)| meaning.bindings.is_empty());
        Oracle::overlay(made, spelled)
    }

    pub fn commands(&self, room: &str) -> Commands<'a> {
        let global =
            self.decls.iter().filter_map(|decl| if let Decl::Action(action) = decl { Some(action) } else { None });
        let local = self
            .members(room)
            .filter_map(|member| if let Member::Action(action) = member { Some(action) } else { None });
        Oracle::overlay(self.scope(global), self.scope(local))
    }

    pub fn run<'r>(&'r self, world: World, luck: &'r mut dyn FnMut() -> bool) -> Run<'r> {
        Run { oracle: self, luck, world, text: Vec::new(), broken_asserts: Vec::new() }
    }

    pub fn holds(&self, condition: &Expr, world: &World) -> bool {
        self.run(world.clone(), &mut || false).truth(condition, &Bindings::new())
    }

    pub fn begin(&self, luck: &mut dyn FnMut() -> bool) -> World {
        let mut world = World::default();
        world.places.extend(["you", "offscreen"].map(|name| (name.into(), "offscreen".into())));
        world.fields.extend(["game.win", "game.lose"].map(|name| (name.into(), 0)));
        for decl in self.decls {
            if let Decl::Ending { name, .. } = decl {
                world.fields.insert(format!("game.{}", name.text), 0);
            }
        }
        for thing in self.things() {
            world.places.insert(
                thing.name.text.clone(),
                thing.place.as_ref().map_or("offscreen".into(), |place| place.text.clone()),
            );
            for member in &thing.members {
                let field = |name: &Name| format!("{}.{}", thing.name.text, name.text);
                match member {
                    Member::States(states) => {
                        world.fields.extend(states.iter().map(|(state, first)| (field(state), i64::from(*first))))
                    }
                    Member::Choices(choices) => world.choices.extend(choices.iter().map(|choice| {
                        let first = choice.first.as_ref().map(|first| first.text.clone());
                        (field(&choice.name), first.unwrap_or_else(|| self.set(&choice.enumeration.text).remove(0)))
                    })),
                    Member::Counters { counters, .. } => {
                        world.fields.extend(counters.iter().map(|c| (field(&c.name), c.first.unwrap_or(c.min))))
                    }
                    _ => {}
                }
            }
        }
        let mut run = self.run(world, luck);
        for decl in self.decls {
            if let Decl::Start { body, .. } = decl {
                run.body(body, &Bindings::new()).unwrap();
            }
        }
        run.threads(true).unwrap();
        run.world
    }
}

fn with(bindings: &Bindings, parameter: &Name, member: &str) -> Bindings {
    let mut inner = bindings.clone();
    inner.insert(parameter.text.clone(), member.into());
    inner
}

impl World {
    pub fn has_ended(&self) -> bool {
        self.fields["game.win"] + self.fields["game.lose"] > 0
    }

    fn is_within(&self, thing: &str, room: &str) -> bool {
        let parent = &self.places[thing];
        parent == room || parent != "offscreen" && self.is_within(parent, room)
    }
}

impl Run<'_> {
    /// `spellings` are all the commands that have this meaning here.
    pub fn turn(&mut self, meaning: &Meaning, spellings: &[String]) -> Result<(), Undone> {
        let mut bodies = self.oracle.rules(&self.world.places["you"], spellings);
        bodies.push((&meaning.action.body, meaning.bindings.clone()));
        let run = |(body, bindings): &(&Block, Bindings)| {
            if self.world.has_ended() { Ok(()) } else { self.block(body, bindings) }
        };
        match bodies.iter().try_for_each(run) {
            Ok(()) | Err(Undone::Stopped) => {}
            undone => return undone,
        }
        if !self.world.has_ended() {
            for (name, _, max, _) in self.oracle.counters().into_iter().filter(|counter| counter.3) {
                self.world.fields.entry(name).and_modify(|value| *value = max.min(*value + 1));
            }
        }
        self.threads(false)
    }

    fn threads(&mut self, is_start: bool) -> Result<(), Undone> {
        for decl in self.oracle.decls {
            if let Decl::Thread { at_start, condition, body, .. } = decl
                && (*at_start || !is_start)
                && !self.world.has_ended()
                && condition.as_ref().is_none_or(|condition| self.truth(condition, &Bindings::new()))
            {
                self.body(body, &Bindings::new())?;
            }
        }
        Ok(())
    }

    fn body(&mut self, block: &Block, bindings: &Bindings) -> Result<(), Undone> {
        self.block(block, bindings).or_else(|undone| if undone == Undone::Stopped { Ok(()) } else { Err(undone) })
    }

    fn block(&mut self, block: &Block, bindings: &Bindings) -> Result<(), Undone> {
        block.iter().try_for_each(|stmt| self.statement(stmt, bindings))
    }

    fn statement(&mut self, stmt: &Stmt, bindings: &Bindings) -> Result<(), Undone> {
        let fault_if = |is_wrong: bool| if is_wrong { Err(Undone::Fault(stmt.span)) } else { Ok(()) };
        match &stmt.kind {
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
                    fault_if(self.world.is_within(&to, &thing))?;
                }
                self.world.places.insert(thing, to.clone());
                if has_hooks {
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
        Ok(())
    }

    fn hook(&mut self, room: &str, wanted: Hook) -> Result<(), Undone> {
        self.oracle.members(room).try_for_each(|member| match member {
            Member::Hook { hook, body, .. } if *hook == wanted => self.body(body, &Bindings::new()),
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

    fn truth(&self, expr: &Expr, bindings: &Bindings) -> bool {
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
