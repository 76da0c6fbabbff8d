//! Lowers assertions.

use super::actions;
use super::body::Lowerer;

use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::words;
use crate::front::syntax::ast::{self, Decl, Header, Name, Relation, Word};
use crate::model::*;
use hashbrown::HashMap;

type Commands = HashMap<String, Vec<ActionId>>;

pub fn assertions<'a>(decls: &'a [Decl], commands: &Commands, lowerer: &mut Lowerer<'a>) -> Vec<Assertion> {
    let assertion = |decl: &'a Decl| {
        let Decl::Assertion { span, claim, text } = decl else { return None };
        let text = text.as_ref().map(|text| lowerer.text(text));
        Some(Assertion { claim: lower_claim(claim, commands, lowerer)?, text, span: *span })
    };
    decls.iter().filter_map(assertion).collect()
}

fn lower_claim<'a>(claim: &'a ast::Claim, commands: &Commands, lowerer: &mut Lowerer<'a>) -> Option<Claim> {
    Some(match claim {
        ast::Claim::Always(cond) => Claim::Always(lowerer.checked_cond(cond)),
        ast::Claim::Never(cond) => Claim::Always(lowerer.checked_cond(cond).negated()),
        ast::Claim::Reachable(cond) => Claim::Reachable(lowerer.checked_cond(cond)),
        ast::Claim::Whenever { given, reachable } => {
            Claim::Whenever { given: lowerer.checked_cond(given), reachable: lowerer.checked_cond(reachable) }
        }
        ast::Claim::Eventually { given, word, condition } => {
            let words: &[&str] = if given.is_some() {
                &["reachable", "eventually"]
            } else {
                &["always", "never", "reachable", "eventually"]
            };
            expect(word, words, lowerer.report)?;
            Claim::Eventually {
                given: given.as_ref().map(|given| lowerer.checked_cond(given)),
                cond: lowerer.checked_cond(condition),
            }
        }
        ast::Claim::NeverStuck(word) => expect(word, &["stuck"], lowerer.report).map(|()| Claim::NeverStuck)?,
        ast::Claim::Repeatable { word, command } => {
            expect(word, &["repeatable"], lowerer.report)?;
            Claim::Repeatable(named(command, commands, lowerer)?)
        }
        ast::Claim::Without { verdict, word, command } => {
            expect(verdict, &["winnable", "unwinnable"], lowerer.report).and(expect(
                word,
                &["without"],
                lowerer.report,
            ))?;
            Claim::Without { commands: named(command, commands, lowerer)?, winnable: verdict.text == "winnable" }
        }
        ast::Claim::Limit { metric: name, actors, relation, value, is_percent, turns } => {
            expect(name, &["complexity", "impartiality", "concurrence", "narratives"], lowerer.report)?;
            let pair = actors.as_ref().map(|actors| (&actors.subject, &actors.words[..]));
            let metric = match (name.text.as_str(), pair, is_percent, turns) {
                ("complexity", None, false, None) => Some(Metric::Complexity),
                ("impartiality", None, true, Some(_)) if *value <= 100 => Some(Metric::Impartiality),
                ("narratives", None, false, Some(_)) => Some(Metric::Narratives),
                ("concurrence", Some((a, [Word::Fixed(b)])), false, Some(_)) => {
                    let [a, b] = [a, b].map(|actor| lowerer.names.thing(actor, lowerer.report));
                    Some(Metric::Concurrence([a?, b?]))
                }
                _ => None,
            };
            let metric = metric.filter(|_| matches!(relation, Relation::AtLeast | Relation::AtMost));
            let metric = metric.or_else(|| lowerer.fail(name.span, || misworded_limit(&name.text)))?;
            turns.iter().try_for_each(|(_, word)| expect(word, &["turns", "turn"], lowerer.report))?;
            let turns = turns.as_ref().map_or(0, |(turns, _)| *turns as usize);
            Claim::Limit(Limit { metric, is_least: *relation == Relation::AtLeast, value: *value, turns })
        }
    })
}

fn misworded_limit(metric: &str) -> Diagnostic {
    let rest = match metric {
        "complexity" => " >= 12",
        "impartiality" => " >= 40% within 20 turns",
        "concurrence" => "(you, ghost) >= 2 within 20 turns",
        _ => " >= 1000 within 20 turns",
    };
    Diagnostic::error(format!("this limit to `{metric}` is not written as it should be"))
        .help(format!("write `assert {metric}{rest};`, or the same with `<=`"))
}

/// The commands that a header stands for, each of which the story must have.
fn named(header: &Header, commands: &Commands, lowerer: &mut Lowerer) -> Option<Vec<Command>> {
    let mut spellings = Vec::new();
    actions::check_header(header, header, "you", lowerer).then_some(())?;
    actions::fill(header, lowerer, |_, spelling| spellings.push(spelling))?;
    let command = |spelling: super::commands::Spelling| match commands.get(&spelling.key) {
        Some(actions) => Some(Command { text: spelling.text, actions: actions.clone() }),
        None => lowerer.fail(header.span, || {
            Diagnostic::error(format!("the story has no command `{}`", spelling.text))
                .suggest(&spelling.key, commands.keys().map(String::as_str))
        }),
    };
    spellings.into_iter().map(command).collect()
}

/// Checks a word that has a meaning only where it stands.
pub fn expect(word: &Name, allowed: &[&str], report: &mut Report) -> Option<()> {
    if allowed.contains(&word.text.as_str()) {
        return Some(());
    }
    report.error(word.span, || {
        let quoted: Vec<String> = allowed.iter().map(|allowed| format!("`{allowed}`")).collect();
        Diagnostic::error(format!("expected {}, but found `{}`", words::list(&quoted, "or"), word.text))
            .suggest(&word.text, allowed.iter().copied())
    });
    None
}
