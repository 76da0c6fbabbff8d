//! Makes one action for each way of filling in a declaration's headers.

use super::body::{Argument, Lowerer};
use super::commands::{self, Candidate, Home, Spelling};
use super::graphs::Placed;
use super::names::Names;
use super::rules::Rules;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::front::syntax::ast::{self, Decl, Header, Member, Name, Word};
use crate::model::*;
use hashbrown::HashMap;
use indexmap::IndexMap;
use std::cmp::Reverse;

pub struct Written<'a> {
    pub action: &'a ast::Action,
    home: Home,
    stage: Cond,
}

pub fn lower<'a>(
    decls: &'a [Decl],
    placed: &[Placed<'a>],
    source: &Source,
    lowerer: &mut Lowerer<'a>,
) -> (Vec<Action>, Vec<Intervention>, HashMap<String, Vec<ActionId>>) {
    let (mut written, mut candidates, mut fillings) = (written(decls, placed, lowerer.names), Vec::new(), Vec::new());
    written.sort_by_key(|written| !written.action.remarks.is_empty());
    for declared @ &Written { action, home, .. } in &written {
        let parameters = parameters_of(&action.headers[0]);
        lowerer.check((PartKind::Action, action.headers[0].span), &action.body, parameters.iter().copied());
        let intervention = lowerer.intervention(action);
        let subject = if action.remarks.is_empty() { "you" } else { &action.headers[0].subject.text };
        let mut instances: IndexMap<Vec<ThingId>, Vec<Spelling>> = IndexMap::new();
        for header in &action.headers {
            if check_header(header, &action.headers[0], subject, lowerer) {
                fill(header, lowerer, |things, spelling| instances.entry(things).or_default().push(spelling));
            }
        }
        for (things, spellings) in instances {
            candidates.push(Candidate { home, spellings, is_spelled_out: parameters.is_empty() });
            fillings.push((declared, things, intervention.clone()));
        }
    }

    // An action that is replaced wherever it would exist is not made, so its body need not suit its thing.
    let settled = commands::settle(&candidates, lowerer.model.rooms, lowerer.report).into_iter().zip(fillings);
    let made: Vec<_> = settled.filter(|(claims, _)| !claims.spellings.is_empty()).collect();
    let mut commands = HashMap::<String, Vec<ActionId>>::new();
    for (id, (claims, _)) in made.iter().enumerate() {
        claims.spellings.iter().for_each(|spelling| commands.entry_ref(&spelling.key).or_default().push(id));
    }
    let declarations: Vec<&Written> = made.iter().map(|(_, (declared, ..))| *declared).collect();
    let replacers = rank(&mut commands, &declarations, lowerer);

    let (mut rules, mut actions) = (Rules::declare(decls, placed, lowerer), Vec::new());
    let mut interventions = Vec::new();
    for ((claims, (Written { action, home, stage }, things, intervention)), replacers) in
        made.into_iter().zip(replacers)
    {
        let (span, mut body, mut has_own_refusal) = (action.headers[0].span, Vec::new(), false);
        if lowerer.report.has_room() {
            let others = replacers.iter().map(|&replacer| declarations[replacer].stage.negated());
            let is_offered =
                Some(Cond::all([stage.clone()].into_iter().chain(others))).filter(|cond| *cond != Cond::Const(true));
            body.extend(is_offered.map(|cond| lowerer.stmt(span, StmtKind::Guard(cond, Failure::Refusal(None)))));
            match intervention {
                Some(_) => lowerer.known_room = home.room(),
                None => body.extend(rules.before(&claims, home.room(), lowerer)),
            }
            let names = parameters_of(&action.headers[0]).into_iter().map(|parameter| parameter.text.as_str());
            lowerer.bindings = names.zip(things.into_iter().map(Argument::Member).map(Some)).collect();
            let own = lowerer.block((PartKind::Action, span), &action.body);
            if parameters_of(&action.headers[0]).is_empty() {
                walk(&own, &[], &mut |stmt| {
                    has_own_refusal |= matches!(stmt.kind, StmtKind::Guard(_, Failure::Refusal(Some(_))))
                });
            }
            body.extend(own);
        }
        interventions.extend(intervention);
        actions.push(Action {
            spellings: claims.spellings.iter().map(|spelling| spelling.text.clone()).collect(),
            scope: claims.scope,
            home: home.room(),
            node: if let Home::Node(graph, node) = *home { Some((graph, node)) } else { None },
            stage: stage.clone(),
            replacers,
            takes_time: action.takes_time,
            has_own_refusal,
            body: lowerer.finish(body),
            span,
        });
    }
    rules.report_unused(source, lowerer);
    (actions, interventions, commands)
}

/// Puts the nodes' actions first for each command: an earlier graph's before a later one's, and an inner node's before
/// an outer one's. Returns those that come before each action, and can exist when it does.
fn rank(
    commands: &mut HashMap<String, Vec<ActionId>>,
    written: &[&Written],
    lowerer: &mut Lowerer,
) -> Vec<Vec<ActionId>> {
    let strength = |&action: &ActionId| match written[action].home {
        Home::Node(graph, node) => (graph, Reverse(node), action),
        _ => (usize::MAX, Reverse(0), action),
    };
    let (mut replacers, mut pairs) = (vec![Vec::new(); written.len()], 0);
    for actions in commands.values_mut() {
        actions.sort_by_key(strength);
        let of_nodes = actions.partition_point(|&action| matches!(written[action].home, Home::Node(..)));
        pairs += of_nodes * actions.len();
        for (place, &action) in actions.iter().enumerate().filter(|_| pairs <= limits::EXPANSION) {
            let can_meet = |&&other: &&ActionId| match (&written[action].stage, &written[other].stage) {
                (Cond::Is(graph, nodes), Cond::Is(same, others)) if graph == same => nodes.overlaps(others),
                _ => true,
            };
            replacers[action].extend(actions[..place.min(of_nodes)].iter().filter(can_meet));
        }
    }
    written.first().inspect(|first| _ = lowerer.report.grow(pairs, first.action.headers[0].span));
    for actions in &mut replacers {
        actions.sort_by_key(strength);
        actions.dedup();
    }
    replacers
}

/// Each declaration of an action, in the order of the source.
pub fn written<'a>(decls: &'a [Decl], placed: &[Placed<'a>], names: &Names) -> Vec<Written<'a>> {
    let action_of = |member: &'a Member| if let Member::Action(action) = member { Some(action) } else { None };
    let always = |home: Home| move |action| Written { action, home, stage: Cond::Const(true) };
    let mut written = Vec::new();
    for decl in decls {
        match decl {
            Decl::Action(action) => written.push(always(Home::Story)(action)),
            Decl::Thing(thing) if thing.is_room => {
                let Some(&room) = names.things.get(&thing.name.text) else { continue };
                written.extend(thing.members.iter().filter_map(action_of).map(always(Home::Room(room))));
            }
            _ => {}
        }
    }
    written.extend(placed.iter().filter_map(|Placed { member, graph, node, stage, .. }| {
        Some(Written { action: action_of(member)?, home: Home::Node(*graph, (*node)?), stage: stage.clone() })
    }));
    written.sort_by_key(|written| written.action.headers[0].span);
    written
}

/// Each set in a header, with its parameter.
fn sets_of(header: &Header) -> impl Iterator<Item = (&Name, &Name)> {
    header
        .words
        .iter()
        .filter_map(|word| if let Word::Each { set, parameter } = word { Some((set, parameter)) } else { None })
}

/// Sorted by name, so that synonyms may take them in any order.
pub fn parameters_of(header: &Header) -> Vec<&Name> {
    let mut parameters: Vec<&Name> = sets_of(header).map(|(_, parameter)| parameter).collect();
    parameters.sort_by_key(|parameter| &parameter.text);
    parameters
}

pub fn check_header(header: &Header, first: &Header, wanted: &str, lowerer: &mut Lowerer) -> bool {
    let names = |header| parameters_of(header).into_iter().map(|parameter| &parameter.text);
    let Name { text: subject, span } = &header.subject;
    for word in &header.words {
        if let Word::Fixed(word) = word {
            super::vocabulary::check_typeable(word, lowerer.report);
        }
    }
    let mut gaps = header.words.iter().filter_map(|word| if let Word::Any(span) = word { Some(*span) } else { None });
    if let Some(second) = gaps.nth(1) {
        lowerer.report.error(second, || {
            Diagnostic::error("a header can have only one `*`").help("one `*` stands for any number of words")
        });
    } else if subject != wanted {
        let is_an_actor = wanted == "you" && (subject == "director" || lowerer.names.things.contains_key(subject));
        lowerer.report.error(*span, || {
            let error = Diagnostic::error(format!("an action's header starts with `{wanted}`, not `{subject}`"));
            match is_an_actor {
                true => error.help("or if the director is to take this action, give it a cost: `costs 1`"),
                false => error.help(format!("for example, `({wanted}, take, lamp)`")),
            }
        });
    } else if !names(header).eq(names(first)) {
        lowerer.report.error(header.span, || {
            Diagnostic::error("the headers of one action or rule must have the same parameters")
                .at(header.span)
                .label(first.span, "the first header")
        });
    } else {
        return lowerer.report.distinct(parameters_of(header));
    }
    false
}

/// Calls `visit` with the things, in the order of [`parameters_of`], and the command for each filling of a header.
pub fn fill(header: &Header, lowerer: &mut Lowerer, mut visit: impl FnMut(Vec<ThingId>, Spelling)) -> Option<()> {
    const BYTES_IN_A_PART: usize = 16;
    let sets: Vec<_> = sets_of(header).map(|(set, p)| Some((lowerer.names.set(set, lowerer.report)?, p))).collect();
    let sets: Vec<(&[ThingId], &Name)> = sets.into_iter().collect::<Option<_>>()?;
    let count = sets.iter().fold(1usize, |count, (members, _)| count.saturating_mul(members.len()));
    lowerer.report.grow(count.saturating_mul(header.words.len() + 2), header.span).then_some(())?;

    for mut index in 0..count {
        let mut chosen: Vec<(&str, ThingId)> = Vec::new();
        for (members, parameter) in sets.iter().rev() {
            chosen.push((&parameter.text, members[index % members.len()]));
            index /= members.len();
        }
        let mut things = chosen.iter().rev().map(|&(_, thing)| lowerer.names.spelling(thing));
        let words: Vec<&str> = (header.words.iter())
            .filter_map(|word| match word {
                Word::Fixed(name) => Some(name.text.as_str()),
                Word::Any(_) => Some(ANY_WORDS),
                Word::Each { .. } => things.next(),
            })
            .collect();
        let text = spelling(&words.join(" "));
        if text.is_empty() {
            return lowerer.fail(header.span, || Diagnostic::error("a command needs at least one word after `you`"));
        }
        let actor = &header.subject.text;
        let text = if actor == "you" { text } else { format!("{}: {text}", spelling(actor)) };
        lowerer.report.grow(text.len() / BYTES_IN_A_PART, header.span).then_some(())?;
        chosen.sort_unstable();
        visit(
            chosen.into_iter().map(|(_, thing)| thing).collect(),
            Spelling { key: lowerer.model.vocabulary.key(&text), text, span: header.span },
        );
    }
    Some(())
}
