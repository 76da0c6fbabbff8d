//! A second interpreter, straight over the syntax tree. It shares only the parser with the product, so it can
//! catch mistakes in lowering, which every engine would otherwise agree on.

mod graphs;
mod run;
mod values;

pub use run::Run;

use graphs::Scene;
use indexmap::IndexMap;
use nfg::Span;
use nfg::front::syntax::ast::*;
use std::collections::{BTreeMap, BTreeSet};
use values::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    pub places: BTreeMap<String, String>,
    pub fields: BTreeMap<String, i64>,
    pub choices: BTreeMap<String, String>,
    pub paces: BTreeMap<String, String>,
    /// The current node of each graph.
    pub nodes: BTreeMap<String, String>,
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

type Bindings = IndexMap<String, Value>;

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
    /// The scripts that count towards a runaway. Which can go round in a circle is the one thing taken on trust.
    counted: BTreeSet<Span>,
    scenes: Vec<Scene<'a>>,
}

impl<'a> Oracle<'a> {
    pub fn new(decls: &'a [Decl], counted: BTreeSet<Span>) -> Self {
        let mut oracle = Oracle { decls, counted, scenes: graphs::scenes(decls) };
        for decl in decls {
            let Decl::Extension { name, members } = decl else { continue };
            for thing in oracle.set(&name.text) {
                let owner = &oracle.things().find(|own| own.name.text == thing).unwrap().name.text;
                oracle.scenes.extend(members.iter().map(|member| Scene::of_a_thing(decl, owner, member)));
            }
        }
        oracle
    }

    fn amount(&self, expr: &Expr) -> i64 {
        self.run(World::default(), &mut || false).number(expr, &Bindings::new())
    }

    fn wraps(&self, timer: &str) -> bool {
        self.scenes.iter().any(|Scene { owner, member, .. }| {
            let is_it = |own: &Counter| own.wraps.is_some() && timer == format!("{owner}.{}", own.name.text);
            matches!(member, Member::Counters { counters, .. } if counters.iter().any(is_it))
        })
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
        for Scene { owner, member, .. } in &self.scenes {
            let field = |name: &Name| format!("{owner}.{}", name.text);
            match member {
                Member::Counters { are_timers, counters } => all.extend(
                    counters.iter().map(|c| (field(&c.name), self.amount(&c.min), self.amount(&c.max), *are_timers)),
                ),
                Member::Timelines(timelines) => all.extend(
                    timelines.iter().map(|timeline| (field(&timeline.name), 0, self.amount(&timeline.length), false)),
                ),
                _ => {}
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

    /// The parameters and the meaning of a condition or a constant.
    fn definition(&self, name: &Name) -> Option<(&'a [Name], &'a Expr)> {
        self.decls.iter().find_map(|decl| match decl {
            Decl::Condition(own) if own.name.text == name.text => Some((&own.parameters[..], &own.body)),
            Decl::Constant { name: own, value } if own.text == name.text => Some((&[], value)),
            _ => None,
        })
    }

    fn rules(&self, room: &str, spellings: &[String]) -> Vec<(Option<&Scene<'a>>, &'a Block, Bindings)> {
        let rule_of = |member: &'a Member| if let Member::Rule(rule) = member { Some(rule) } else { None };
        let local = self.members(room).filter_map(rule_of).map(|rule| (None, rule));
        let in_nodes = self.scenes.iter().filter(|scene| !scene.path.is_empty());
        let local = local.chain(in_nodes.filter_map(|scene| Some((Some(scene), rule_of(scene.member)?))));
        let global = self.decls.iter().filter_map(|d| if let Decl::Rule(rule) = d { Some((None, rule)) } else { None });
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
        let bound = |(scene, rule): (_, &'a Rule)| {
            let bindings = if rule.headers.is_empty() { Some(Bindings::new()) } else { first_fit(&rule.headers) };
            Some((scene, &rule.body, bindings.filter(|_| first_fit(&rule.exceptions).is_none())?))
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
                        bindings.insert(parameter.text.clone(), Value::Thing(option.clone()));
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

    fn commands_of_room(&self, room: &str) -> Commands<'a> {
        let global =
            self.decls.iter().filter_map(|decl| if let Decl::Action(action) = decl { Some(action) } else { None });
        let local = self
            .members(room)
            .filter_map(|member| if let Member::Action(action) = member { Some(action) } else { None });
        Oracle::overlay(self.scope(global), self.scope(local))
    }

    pub fn run<'r>(&'r self, world: World, luck: &'r mut dyn FnMut() -> bool) -> Run<'r> {
        Run {
            oracle: self,
            luck,
            world,
            here_is: Default::default(),
            queue: Default::default(),
            text: Vec::new(),
            broken_asserts: Vec::new(),
        }
    }

    pub fn holds(&self, condition: &Expr, world: &World) -> bool {
        self.run(world.clone(), &mut || false).truth(condition, &Bindings::new())
    }

    /// Gives what a member declares its first value.
    fn reset(&self, Scene { owner, member, .. }: &Scene, world: &mut World) {
        let field = |name: &Name| format!("{owner}.{}", name.text);
        match member {
            Member::States(states) => {
                world.fields.extend(states.iter().map(|(state, first)| (field(state), i64::from(*first))))
            }
            Member::Choices(choices) => world.choices.extend(choices.iter().map(|choice| {
                let first = choice.first.as_ref().map(|first| first.text.clone());
                (field(&choice.name), first.unwrap_or_else(|| self.set(&choice.enumeration.text).remove(0)))
            })),
            Member::Counters { counters, .. } => world
                .fields
                .extend(counters.iter().map(|c| (field(&c.name), self.amount(c.first.as_ref().unwrap_or(&c.min))))),
            Member::Timelines(timelines) => timelines.iter().map(|timeline| &timeline.name).for_each(|name| {
                world.fields.insert(field(name), 0);
                world.paces.insert(field(name), "stopped".into());
            }),
            _ => {}
        }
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
        }
        self.scenes.iter().for_each(|scene| self.reset(scene, &mut world));
        let mut run = self.run(world, luck);
        run.enter_first_nodes();
        for decl in self.decls {
            if let Decl::Start { body, .. } = decl {
                run.body(body, &Bindings::new()).unwrap();
            }
        }
        run.threads(true).unwrap();
        run.wake_all_that_hold();
        run.settle().unwrap();
        run.world
    }
}

fn with(bindings: &Bindings, parameter: &Name, member: &str) -> Bindings {
    let mut inner = bindings.clone();
    inner.insert(parameter.text.clone(), Value::Thing(member.into()));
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
