//! One turn, statement by statement.

use super::*;

pub struct Run<'a> {
    pub(super) oracle: &'a Oracle<'a>,
    pub(super) luck: &'a mut dyn FnMut() -> bool,
    pub(super) queue: std::collections::VecDeque<(Span, &'a Block)>,
    pub(super) here_is: std::cell::RefCell<Option<String>>,
    pub world: World,
    pub text: Vec<String>,
    pub broken_asserts: Vec<Span>,
}

impl<'a> Run<'a> {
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
        for (name, min, max, is_timer) in self.oracle.counters() {
            if is_timer || self.oracle.is_counting(&name, &before) {
                let after_the_last = if self.oracle.wraps(&name) { min } else { max };
                self.world
                    .fields
                    .entry(name)
                    .and_modify(|value| *value = if *value < max { *value + 1 } else { after_the_last });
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
        if let StmtKind::Flag { field, .. } | StmtKind::Assign { field, .. } = &stmt.kind {
            let name = self.field(field, bindings);
            fault_if(!self.world.fields.contains_key(&name) && !self.world.choices.contains_key(&name))?;
        }
        match &stmt.kind {
            StmtKind::Becomes { graph, node } => self.becomes(&values::named(graph, bindings), &node.text),
            StmtKind::Control { how, timeline } => self.control(*how, self.field(timeline, bindings)),
            StmtKind::Say(text) => self.say(text, bindings),
            StmtKind::Describe { thing, otherwise } => {
                let (thing, oracle) = (self.thing(thing, bindings), self.oracle);
                let text_of =
                    |member: &'a Member| if let Member::Description(text) = member { Some(text) } else { None };
                let texts = Vec::from_iter(oracle.members(&thing).filter_map(text_of));
                otherwise.iter().filter(|_| texts.is_empty()).for_each(|text| self.say(text, bindings));
                texts.into_iter().for_each(|text| self.say(text, &Bindings::new()));
            }
            StmtKind::Pick { set, parameter, filter: Some(filter), body, otherwise } => {
                let all = self.oracle.set(&set.text).into_iter().map(|member| with(bindings, parameter, &member));
                let mut fitting = Vec::from_iter(all.filter(|inner| self.truth(filter, inner)));
                while fitting.len() > 1 && !(self.luck)() {
                    fitting.remove(0);
                }
                self.block(if fitting.is_empty() { otherwise } else { body }, fitting.first().unwrap_or(bindings))?;
            }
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
            StmtKind::Pick { set, parameter, body, .. } => {
                let mut members = &self.oracle.set(&set.text)[..];
                while members.len() > 1 {
                    let (first, second) = members.split_at(members.len().div_ceil(2));
                    members = if (self.luck)() { first } else { second };
                }
                self.block(body, &with(bindings, parameter, &members[0]))?;
            }
            StmtKind::Once { then, otherwise } => {
                let thing_of = |value: &Value| if let Value::Thing(thing) = value { Some(thing.clone()) } else { None };
                let is_first = self.world.done.insert((stmt.span, bindings.values().filter_map(thing_of).collect()));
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
                            .map(|(p, a)| (p.text.clone(), self.value(a, bindings)))
                            .collect();
                        self.block(&function.body, &inner)?;
                    }
                }
            }
            StmtKind::Require { condition, text } if !self.truth(condition, bindings) => {
                self.text = text.iter().map(|text| self.fill(&text.parts, bindings)).collect();
                return Err(Undone::Refused);
            }
            StmtKind::Assert { condition, .. } if !self.truth(condition, bindings) => {
                self.broken_asserts.push(stmt.span)
            }
            StmtKind::Chance { percent, then, otherwise } => {
                let percent = self.number(percent, bindings);
                let lucky = percent >= 100 || percent > 0 && (self.luck)();
                self.block(if lucky { then } else { otherwise }, bindings)?;
            }
            StmtKind::Stop => return Err(Undone::Stopped),
            StmtKind::Require { .. } | StmtKind::Assert { .. } | StmtKind::TooDeep => {}
        }
        before.inspect(|before| self.wake(before));
        Ok(())
    }

    fn say(&mut self, text: &Text, bindings: &Bindings) {
        self.text.extend(Some(self.fill(&text.parts, bindings)).filter(|line| !line.is_empty()));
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
}
