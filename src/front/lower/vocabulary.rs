//! Gathers the `words` blocks.

use super::report::Report;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{Decl, Name, WordRule};
use crate::model::{ANY_WORDS, Vocabulary, spelling};
use hashbrown::HashMap;

pub fn declare(decls: &[Decl], report: &mut Report) -> Vocabulary {
    let rules = || decls.iter().flat_map(|decl| if let Decl::Words(rules) = decl { &rules[..] } else { &[] });
    let (mut vocabulary, mut letters_at) = (Vocabulary::default(), None);
    for rule in rules() {
        let WordRule::Letters { keyword, count } = rule else { continue };
        if keyword.text != "letters" {
            report.error(keyword.span, || no_such_rule(keyword));
        } else if let Some(first) = letters_at.replace(keyword.span) {
            report.twice("`letters`", keyword.span, first);
        } else if *count == 0 {
            report.error(keyword.span, || Diagnostic::error("at least one letter of a word must be read"));
        } else {
            vocabulary.letters = usize::try_from(*count).ok();
        }
    }
    let mut groups: HashMap<(&str, String), (Span, Span)> = HashMap::new();
    for rule in rules() {
        let WordRule::Synonyms { keyword, words } = rule else { continue };
        let stems: Vec<String> = words.iter().map(|word| vocabulary.stem(&spelling(&word.text))).collect();
        let table = match keyword.text.as_str() {
            "verb" => &mut vocabulary.verbs,
            "noun" => &mut vocabulary.nouns,
            _ => {
                report.error(keyword.span, || no_such_rule(keyword));
                continue;
            }
        };
        for (word, stem) in words.iter().zip(&stems) {
            let &mut (group, first) = groups.entry((&keyword.text, stem.clone())).or_insert((keyword.span, word.span));
            if group != keyword.span {
                report.twice(&format!("the {} `{stem}`", keyword.text), word.span, first);
            } else if stem.is_empty() || spelling(&word.text).contains(' ') {
                report.error(word.span, || {
                    Diagnostic::error("a synonym is one word").help("for a phrase, give the action another header")
                });
            }
            check_typeable(word, report);
            table.entry_ref(stem).or_insert_with(|| stems[0].clone());
        }
    }
    vocabulary
}

fn no_such_rule(keyword: &Name) -> Diagnostic {
    Diagnostic::error("`words` holds `verb { … }`, `noun { … }` and `letters 3;`")
        .suggest(&keyword.text, ["verb", "noun", "letters"])
}

/// A word in quotes could hold a sign that a transcript reads in another way.
pub fn check_typeable(word: &Name, report: &mut Report) {
    let is_taken = |c: char| "@#".contains(c) || ANY_WORDS.contains(c) || crate::base::words::is_steering(c);
    if word.text.contains(is_taken) || spelling(&word.text).starts_with('!') {
        report.error(word.span, || {
            Diagnostic::error("a word of a command cannot hold `@`, `#`, `*` or a control character, or begin with `!`")
                .help("transcripts use those signs for luck, comments, any words and refusals")
        });
    }
}
