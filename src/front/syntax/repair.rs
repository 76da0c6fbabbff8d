//! Explains a syntax error by finding the small edit that lets the grammar read on.

use super::nesting::Builder;
use super::parser::{Stuck, run};
use super::token::{KEYWORDS, Lexeme, Token};
use super::{braces, context, habits};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::base::words;
use std::ops::Range;

/// How many tokens past the error an edit is followed.
const HORIZON: usize = 12;

pub struct Edit {
    pub removed: Range<usize>,
    pub added: Option<Lexeme>,
}

/// Says what is wrong in the declaration that `lexemes` starts with, and how to mend it if that is plain.
pub fn diagnose(source: &Source, lexemes: &[Lexeme], stuck: &Stuck) -> (Diagnostic, Option<Edit>) {
    let braces_balance = braces::balance(lexemes);
    if let Some(error) = habits::recognise(source, lexemes, stuck, braces_balance) {
        return (error, None);
    }
    let site = Site { source, lexemes, stuck, braces_balance };
    let mut best: Option<(usize, Diagnostic, Edit)> = None;
    for (error, edit) in site.slips().into_iter().chain(site.omissions()).chain(site.extra()) {
        let reach = site.reach(&edit);
        if reach >= site.convincing(&edit) && best.as_ref().is_none_or(|(furthest, ..)| reach > *furthest) {
            best = Some((reach, error, edit));
        }
        if reach == HORIZON {
            break;
        }
    }
    best.map_or_else(|| (site.unexplained(), None), |(_, error, edit)| (error, Some(edit)))
}

struct Site<'a> {
    source: &'a Source,
    lexemes: &'a [Lexeme],
    stuck: &'a Stuck,
    braces_balance: bool,
}

impl Site<'_> {
    /// How many tokens from the error on the grammar reads after `edit`, up to the horizon.
    fn reach(&self, edit: &Edit) -> usize {
        let end = self.lexemes.len().min(self.stuck.at + HORIZON);
        let mut edited = self.lexemes[..end].to_vec();
        edited.splice(edit.removed.clone(), edit.added);
        match run(&mut Builder::new(self.source), &edited) {
            Some(again) if again.at < edited.len() || end == self.lexemes.len() => {
                (end - self.stuck.at).saturating_sub(edited.len() - again.at).min(HORIZON - 1)
            }
            _ => HORIZON,
        }
    }

    /// How far an edit must carry the grammar to be believed. A `;` at the end of a line needs little, since the
    /// next line may lack its own.
    fn convincing(&self, edit: &Edit) -> usize {
        let ends_a_line = |added: Lexeme| {
            let next = self.lexemes.get(self.stuck.at).map_or(added.span, |next| next.span);
            added.token == Token::Semicolon && self.source.line(added.span) < self.source.line(next)
        };
        if edit.added.is_some_and(ends_a_line) { 1 } else { 3 }
    }

    fn expects(&self, terminal: &str) -> bool {
        self.stuck.expects(terminal)
    }

    /// A wrong token at the error or just before it.
    fn slips(&self) -> Vec<(Diagnostic, Edit)> {
        let mut slips = Vec::new();
        for index in (self.stuck.at.saturating_sub(3)..self.lexemes.len().min(self.stuck.at + 1)).rev() {
            let Lexeme { token, span } = self.lexemes[index];
            let written = self.source.slice(span);
            let mut offer = |error: Diagnostic, token: Option<Token>| {
                slips.push((
                    error,
                    Edit { removed: index..index + 1, added: token.map(|token| Lexeme { token, span }) },
                ));
            };
            let mut meant = match (token, written) {
                (Token::Name, "and") | (Token::Ampersand, _) => vec!["&&"],
                (Token::Name, "or") | (Token::Bar, _) => vec!["||"],
                (Token::Name, "not") => vec!["!"],
                (Token::Name | Token::Is, "is") | (Token::Assign, _) => vec!["=="],
                (Token::Name, "has" | "holds") => vec!["contains"],
                (Token::Name, "into") => vec!["to"],
                (Token::In, "in") if index + 1 >= self.stuck.at => vec!["within", "to"],
                (Token::Semicolon | Token::Comma, _) if index + 1 >= self.stuck.at => vec![";", ","],
                _ => Vec::new(),
            };
            if token == Token::Name {
                meant.extend(words::near_misses(written, KEYWORDS));
            }
            for meant in meant.into_iter().filter(|&meant| meant != written && !written.is_empty()) {
                let error = Diagnostic::error(format!("`{written}` does not fit here")).at(span);
                let error = match written.to_lowercase() == meant {
                    true => error.suggest(written, [meant]),
                    false => error.help(format!("did you mean `{meant}`?")),
                };
                offer(error, Token::of(meant));
            }
            let is_in_here = token == Token::Here && index > 0 && self.lexemes[index - 1].token == Token::In;
            if KEYWORDS.contains(&written) && token != Token::Name && index + 1 >= self.stuck.at && !is_in_here {
                let error = Diagnostic::error(format!("`{written}` is a word of the language, so it cannot be a name"));
                offer(error.at(span).help(format!("choose another, such as `the_{written}`")), Some(Token::Name));
            }
        }
        slips
    }

    /// A token that was left out before the error.
    fn omissions(&self) -> Vec<(Diagnostic, Edit)> {
        let Some(before) = self.lexemes[..self.stuck.at].last() else { return Vec::new() };
        let span = before.span.after();
        let omission = |missing: &str| {
            let error =
                Diagnostic::error(format!("{} `{missing}` is missing", if missing == "else" { "an" } else { "a" }))
                    .label(span, format!("add `{missing}` here"));
            let added = Token::of(missing).map(|token| Lexeme { token, span });
            (error, Edit { removed: self.stuck.at..self.stuck.at, added })
        };
        // A text on a `require`'s own line is its refusal. After a `;` it would be printed on success instead.
        let is_refusal =
            |next: &Lexeme| next.token == Token::Text && self.source.line(next.span) == self.source.line(span);
        let is_likely = |missing: &&str| match *missing {
            "else" => self.lexemes.get(self.stuck.at).is_some_and(is_refusal) && before.token != Token::Semicolon,
            "}" | "{" => !self.braces_balance,
            _ => true,
        };
        ["else", ";", ",", ")", "}", "{", "%", "to"]
            .into_iter()
            .filter(|missing| self.expects(missing))
            .filter(is_likely)
            .map(omission)
            .collect()
    }

    /// A bracket or a stop too many.
    fn extra(&self) -> Option<(Diagnostic, Edit)> {
        let at = self.stuck.at.checked_sub(usize::from(self.lexemes.get(self.stuck.at)?.token == Token::Else))?;
        let Lexeme { span, .. } = self.lexemes[at];
        let written = self.source.slice(span);
        [")", "}", "(", ",", ";", "."].contains(&written).then(|| {
            let error = Diagnostic::error(format!("there is a `{written}` too many")).label(span, "remove this");
            (error, Edit { removed: at..at + 1, added: None })
        })
    }

    fn unexplained(&self) -> Diagnostic {
        let expected = self.expectation();
        let Some(&Lexeme { token, span }) = self.lexemes.get(self.stuck.at) else {
            let end = self.lexemes.last().map_or(Span::default(), |last| last.span.after());
            return Diagnostic::error(format!("expected {expected}, but the text ends")).at(end);
        };
        let found = match token {
            Token::Text => "a text".to_string(),
            Token::CloseBrace => "`}`".to_string(),
            _ => format!("`{}`", self.source.slice(span).chars().take(40).collect::<String>()),
        };
        let error = Diagnostic::error(format!("expected {expected}, but found {found}")).at(span);
        if let Some(error) = self.misused_word() {
            return error;
        }
        let before = self.lexemes[..self.stuck.at].last().map(|before| before.token);
        match (before, token) {
            (Some(Token::Name), Token::Semicolon) if self.expects(".") => {
                error.help("a state or a counter is written with its owner, as in `lamp.lit`")
            }
            (Some(Token::Name), Token::Name | Token::Minus) if self.expects("in") && !self.expects("move") => {
                error.help("a name is one word, such as `brass_key`; a display name can follow it in quotes")
            }
            (Some(Token::If), _) => error.help("the condition goes in parentheses: `if (lamp.lit) { … }`"),
            (_, Token::Else) => error.help("an `else` follows an `if`, a `chance`, a `once` or a `require`"),
            _ => error,
        }
    }

    /// A word that is the language's only in its place is read as a name if it, or what follows it, is a little off.
    fn misused_word(&self) -> Option<Diagnostic> {
        use Token::*;
        let back = |steps: usize| self.stuck.at.checked_sub(steps).map(|at| self.lexemes[at]);
        let is_first = matches!(
            back(2).map(|lexeme| lexeme.token),
            None | Some(Semicolon | OpenBrace | CloseBrace | CloseParen | Else)
        );
        let Lexeme { span, .. } = match (back(2).map(|lexeme| lexeme.token), back(0)?.token) {
            (Some(OpenParen), Parameter | In) => back(3).filter(|lexeme| lexeme.token == Name)?,
            _ if [4, 3, 1].map(|steps| back(steps).map(|lexeme| lexeme.token))
                == [Parameter, In, CloseParen].map(Some) =>
            {
                back(6)?
            }
            (Some(Ending), _) => back(2)?,
            _ => back(1).filter(|lexeme| lexeme.token == Name && is_first && !self.expects("NUMBER"))?,
        };
        let written = self.source.slice(span);
        let meant = *words::near_misses(written, context::WORDS.map(|(word, _)| word)).first()?;
        let error = match written == meant {
            true => Diagnostic::error(format!("this `{meant}` is not written as it should be")),
            false => Diagnostic::error(format!("`{written}` does not fit here")).suggest(written, [meant]),
        };
        Some(error.at(span).help(format!("for example, `{}`", context::usage(meant)?)))
    }

    /// The tokens that would fit, gathered under the names that the manual uses.
    fn expectation(&self) -> String {
        let mut wanted: Vec<String> = Vec::new();
        if self.expects("whenever") && self.expects("object") {
            wanted.push(if self.expects("NUMBER") { "a word of the command" } else { "a name" }.into());
        } else if self.expects("object") {
            wanted.push("a declaration, such as `room`, `object` or `(you, …)`".into());
        } else if self.expects("move") {
            wanted.push("a statement, such as a text, `move`, `if` or `require`".into());
        } else if self.expects("state") {
            wanted.push("a member, such as `state { … }`, `enter { … }`, `when (…) { … }` or an action".into());
        } else if self.expects("count") {
            wanted.push("a condition, a number or a thing".into());
        } else if self.expects("here") {
            wanted.push("a thing or a place".into());
        } else {
            let continues = self.expects("&&");
            for terminal in self.stuck.expected.iter().map(|expected| expected.trim_matches('"')) {
                wanted.push(match terminal {
                    "IMPLIED" | "CONDITION" | "NUMBERED" => continue,
                    _ if context::usage(terminal).is_some() => continue,
                    _ if continues && ![";", ")", "else"].contains(&terminal) => continue,
                    "NAME" => "a name".into(),
                    "PARAMETER" => "a parameter such as `$x`".into(),
                    "NUMBER" => "a number".into(),
                    "PASSAGE" => "something for the block to use".into(),
                    "TEXT" => "a text in quotes".into(),
                    _ => format!("`{terminal}`"),
                });
            }
            wanted.extend(continues.then(|| "more of the condition".into()));
        }
        if wanted.is_empty() { "nothing more".into() } else { words::list(&wanted, "or") }
    }
}
