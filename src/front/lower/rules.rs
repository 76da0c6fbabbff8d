//! `before` rules. Each is copied in at the head of every action that it is for, so a `stop` in it skips the action.

use super::actions::{check_header, fill, parameters_of};
use super::body::{Argument, Lowerer};
use super::commands::Claims;
use super::graphs::Placed;
use super::names::things_of;
use super::stops::{STOP, is_stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::front::syntax::ast::{self, Decl, Header, Member};
use crate::model::*;
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeMap;

pub struct Rules<'a> {
    /// Each with its room. The rooms' come first, and then the nodes'.
    rules: Vec<(Option<ThingId>, &'a ast::Rule)>,
    /// When each of the nodes' rules applies.
    stages: HashMap<usize, Cond>,
    /// In the order of their rules.
    headers: Vec<Written<'a>>,
    /// The ways of filling in the headers, by their commands.
    in_full: HashMap<String, Vec<Filling>>,
    patterns: Vec<(String, Filling)>,
    /// The rules without headers.
    for_everything: Vec<usize>,
    /// The headers that some action has fitted.
    used: HashSet<usize>,
}

struct Written<'a> {
    header: &'a Header,
    rule: usize,
    is_exception: bool,
}

/// Ordered as they are tried.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Filling {
    header: usize,
    number: usize,
    things: Vec<ThingId>,
}

impl<'a> Rules<'a> {
    pub fn declare(decls: &'a [Decl], placed: &[Placed<'a>], lowerer: &mut Lowerer<'a>) -> Rules<'a> {
        let mut rules = Vec::new();
        for thing in things_of(decls).filter(|thing| thing.is_room) {
            let room = lowerer.names.things.get(&thing.name.text).copied();
            let rule_of = |member: &'a Member| if let Member::Rule(rule) = member { Some((room, rule)) } else { None };
            rules.extend(thing.members.iter().filter_map(rule_of));
        }
        let mut stages = HashMap::new();
        for Placed { member, stage, .. } in placed {
            if let Member::Rule(rule) = member {
                stages.insert(rules.len(), stage.clone());
                rules.push((None, rule));
            }
        }
        rules.extend(
            decls.iter().filter_map(|decl| if let Decl::Rule(rule) = decl { Some((None, rule)) } else { None }),
        );

        let (mut headers, mut in_full, mut patterns) = (Vec::new(), HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, (_, rule)) in rules.iter().enumerate() {
            lowerer.check((PartKind::Rule, rule.span), &rule.body, rule.headers.iter().take(1).flat_map(parameters_of));
            let own = rule.headers.iter().map(|header| (header, &rule.headers[0], false));
            for (header, first, is_exception) in own.chain(rule.exceptions.iter().map(|header| (header, header, true)))
            {
                let mut number = 0;
                let add = |things, spelling: super::commands::Spelling| {
                    number += 1;
                    let filling = Filling { header: headers.len(), number, things };
                    match spelling.key.contains(ANY_WORDS) {
                        true => patterns.push((spelling.key, filling)),
                        false => in_full.entry(spelling.key).or_default().push(filling),
                    }
                };
                if check_header(header, first, "you", lowerer) {
                    fill(header, lowerer, add);
                    headers.push(Written { header, rule: index, is_exception });
                }
            }
        }
        let for_everything = (0..rules.len()).filter(|&rule| rules[rule].1.headers.is_empty()).collect();
        Rules { rules, stages, headers, in_full, patterns, for_everything, used: HashSet::new() }
    }

    /// The rules for an action, each with what its parameters stand for. A rule for one spelling is for all.
    fn fitting(&mut self, action: &Claims) -> BTreeMap<usize, Vec<ThingId>> {
        let mut fillings: Vec<&Filling> = Vec::new();
        for key in action.spellings.iter().map(|spelling| &spelling.key) {
            fillings.extend(self.in_full.get(key).into_iter().flatten());
            let patterns = self.patterns.iter().filter(|(pattern, _)| matched(pattern, key).is_some());
            fillings.extend(patterns.map(|(_, filling)| filling));
        }
        let is_in_scope = |rule: &usize| self.rules[*rule].0.is_none_or(|room| action.scope.contains(room as Value));
        fillings.retain(|filling| is_in_scope(&self.headers[filling.header].rule));
        fillings.sort_unstable();
        let mut fitting: BTreeMap<usize, Vec<ThingId>> =
            self.for_everything.iter().copied().filter(is_in_scope).map(|rule| (rule, Vec::new())).collect();
        for Filling { header, things, .. } in fillings {
            self.used.insert(*header);
            match self.headers[*header] {
                Written { rule, is_exception: true, .. } => _ = fitting.remove(&rule),
                Written { rule, .. } => _ = fitting.entry(rule).or_insert_with(|| things.clone()),
            }
        }
        fitting
    }

    /// The code that runs before an action, which leaves the lowerer knowing where `you` is if that is still certain.
    pub fn before(&mut self, action: &Claims, home: Option<ThingId>, lowerer: &mut Lowerer<'a>) -> Block {
        const TRIES_IN_A_PART: usize = 32;
        lowerer.known_room = home;
        let Some((_, first)) = self.rules.first() else { return Vec::new() };
        let tries = self.patterns.len() * action.spellings.len() + self.for_everything.len();
        lowerer.report.grow(tries / TRIES_IN_A_PART, first.span);
        let fitting: Vec<(usize, Vec<ThingId>)> = self.fitting(action).into_iter().collect();
        let room_of = |(rule, _): &(usize, Vec<ThingId>)| self.rules[*rule].0.filter(|_| home.is_none());
        let (of_rooms, of_all) = fitting.split_at(fitting.partition_point(|fit| room_of(fit).is_some()));

        let mut arms = Vec::new();
        for fits in of_rooms.chunk_by(|a, b| room_of(a) == room_of(b)) {
            lowerer.known_room = room_of(&fits[0]);
            arms.push((Cond::same_thing(Expr::POSITION, lowerer.here()), self.in_turn(fits, lowerer)));
        }
        let mut body = Vec::new();
        body.extend(
            of_rooms.first().map(|(rule, _)| lowerer.stmt(self.rules[*rule].1.span, StmtKind::If(arms, Vec::new()))),
        );
        lowerer.known_room = home;
        body.extend(self.in_turn(of_all, lowerer));
        body
    }

    fn in_turn(&self, fits: &[(usize, Vec<ThingId>)], lowerer: &mut Lowerer<'a>) -> Block {
        let mut body = Vec::new();
        for (rule, things) in fits {
            let (stage, rule, room) = (self.stages.get(rule), self.rules[*rule].1, lowerer.known_room);
            let names = rule.headers.iter().take(1).flat_map(parameters_of).map(|parameter| parameter.text.as_str());
            lowerer.bindings = names.zip(things.iter().copied().map(Argument::Member).map(Some)).collect();
            let code =
                lowerer.as_a_copy_of(rule.span, |lowerer| lowerer.block((PartKind::Rule, rule.span), &rule.body));
            let mut may_end = false;
            walk(&code, &[], &mut |stmt| {
                may_end |= match stmt.kind {
                    StmtKind::Set(var, _) => var == lowerer.model.ending,
                    StmtKind::Call(_) => !is_stop(stmt),
                    _ => false,
                }
            });
            stage.inspect(|_| lowerer.rejoin(&[room, lowerer.known_room]));
            lowerer.only_if(stage.cloned().unwrap_or(Cond::Const(true)), code, rule.span, &mut body);
            if may_end {
                let arm = (lowerer.model.playing().negated(), vec![lowerer.stmt(rule.span, STOP)]);
                body.push(lowerer.stmt(rule.span, StmtKind::If(vec![arm], Vec::new())));
            }
        }
        body
    }

    /// A misspelt header would otherwise leave a guard out in silence.
    pub fn report_unused(&self, source: &Source, lowerer: &mut Lowerer) {
        if !lowerer.report.is_clean() {
            return;
        }
        let unused = self.headers.iter().enumerate().filter(|(index, _)| !self.used.contains(index));
        for (_, written) in unused.filter(|(_, written)| !source.is_standard(written.header.span)) {
            let place = if self.rules[written.rule].0.is_some() { "this room" } else { "the story" };
            lowerer.report.error(written.header.span, || {
                Diagnostic::error(format!("no action in {place} has a header that fits this"))
                    .help("a rule makes no command of its own, and goes by the headers of actions, not by what is typed for a `*`")
            });
        }
    }
}
