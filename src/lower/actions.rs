//! Makes one action for each way of filling in a declaration's headers.

use super::body::Lowerer;
use super::commands::{self, Candidate, Spelling};
use super::names::Names;
use super::rules::Rules;
use crate::diagnostic::Diagnostic;
use crate::model::*;
use crate::syntax::ast::{self, Decl, Header, Member, Name, Word};
use hashbrown::HashMap;
use indexmap::IndexMap;

pub fn lower<'a>(decls: &'a [Decl], lowerer: &mut Lowerer<'a>) -> (Vec<Action>, HashMap<String, Vec<ActionId>>) {
    let (mut candidates, mut fillings) = (Vec::new(), Vec::new());
    for (home, action) in written(decls, lowerer.names) {
        let parameters = parameters_of(&action.headers[0]);
        lowerer.check((PartKind::Action, action.headers[0].span), &action.body, parameters.iter().copied());
        let mut instances: IndexMap<Vec<ThingId>, Vec<Spelling>> = IndexMap::new();
        for header in &action.headers {
            if check_header(header, &action.headers[0], lowerer) {
                fill(header, lowerer, |things, spelling| instances.entry(things).or_default().push(spelling));
            }
        }
        for (things, spellings) in instances {
            candidates.push(Candidate { home, spellings, is_spelled_out: parameters.is_empty() });
            fillings.push((action, things));
        }
    }

    let settled = commands::settle(&candidates, lowerer.model.rooms, lowerer.report);
    let mut rules = Rules::declare(decls, lowerer);
    let (mut actions, mut commands) = (Vec::new(), HashMap::<String, Vec<ActionId>>::new());
    for ((candidate, (action, things)), claims) in candidates.iter().zip(fillings).zip(settled) {
        // An action that is replaced wherever it would exist is not made, so its body need not suit its thing.
        if claims.spellings.is_empty() || !lowerer.report.has_room() {
            continue;
        }
        let names = parameters_of(&action.headers[0]).into_iter().map(|parameter| parameter.text.as_str());
        let mut body = rules.before(&claims, candidate.home, lowerer);
        lowerer.bindings = names.zip(things.into_iter().map(Some)).collect();
        body.extend(lowerer.block((PartKind::Action, action.headers[0].span), &action.body));
        let body = lowerer.finish(body);
        for spelling in &claims.spellings {
            commands.entry_ref(&spelling.key).or_default().push(actions.len());
        }
        let spellings = claims.spellings.iter().map(|spelling| spelling.text.clone()).collect();
        actions.push(Action {
            spellings,
            scope: claims.scope,
            home: candidate.home,
            body,
            span: action.headers[0].span,
        });
    }
    rules.report_unused(lowerer);
    (actions, commands)
}

/// Each declaration of an action, with its room, in the order of the text.
pub fn written<'a>(decls: &'a [Decl], names: &Names) -> Vec<(Option<ThingId>, &'a ast::Action)> {
    let mut written = Vec::new();
    for decl in decls {
        match decl {
            Decl::Action(action) => written.push((None, action)),
            Decl::Thing(thing) if thing.is_room => {
                let Some(&room) = names.things.get(&thing.name.text) else { continue };
                let action_of = |member: &'a Member| {
                    if let Member::Action(action) = member { Some((Some(room), action)) } else { None }
                };
                written.extend(thing.members.iter().filter_map(action_of));
            }
            _ => {}
        }
    }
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

pub fn check_header(header: &Header, first: &Header, lowerer: &mut Lowerer) -> bool {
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
    } else if subject != "you" {
        lowerer.report.error(*span, || {
            Diagnostic::error(format!("an action's header starts with `you`, not `{subject}`"))
                .help("for example, `(you, take, lamp)`")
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
        lowerer.report.grow(text.len() / BYTES_IN_A_PART, header.span).then_some(())?;
        chosen.sort_unstable();
        visit(
            chosen.into_iter().map(|(_, thing)| thing).collect(),
            Spelling { key: lowerer.model.vocabulary.key(&text), text, span: header.span },
        );
    }
    Some(())
}
