//! Writes a story's text, so that whatever a file holds stays a text, a name or a comment.

use crate::base::words::printable;
use crate::front::syntax::Token;
use hashbrown::{HashMap, HashSet};
use std::fmt::{self, Display};
use unicode_normalization::UnicodeNormalization;

const WIDTH: usize = 116;

/// A text in quotes that prints just as it is.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

pub fn escaped(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("{", "{{"), ("}", "}}")];
    escapes.iter().fold(printable(&text.replace('\r', "")).into_owned(), |text, (from, to)| text.replace(from, to))
}

/// A text on one line.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// A word of a command, in quotes if it has signs in it.
pub fn command_word(word: &str) -> String {
    let is_plain = word.starts_with(char::is_alphanumeric) && Token::of(word).is_some();
    if is_plain { word.into() } else { quoted(word) }
}

/// Makes names that differ from each other and from the language's own.
#[derive(Default)]
pub struct Namer {
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Namer {
    pub fn beside<'a>(taken: impl IntoIterator<Item = &'a str>) -> Namer {
        Namer { taken: taken.into_iter().map(String::from).collect(), repeats: HashMap::new() }
    }

    /// A name as near to `wanted` as can be. `kind` goes in front of one that cannot stand alone.
    pub fn name(&mut self, wanted: &str, kind: &str) -> String {
        const LONGEST: usize = 60;
        let wanted: String = wanted.nfc().take(LONGEST).collect();
        let is_letter = |c: char| c != '_' && Token::of(&format!("a_{c}")) == Some(Token::Name);
        let base = wanted.split(|c| !is_letter(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        let base = match Token::of(&base) {
            Some(Token::Name) if !["you", "game", "offscreen", "stop"].contains(&base.as_str()) => base,
            None if base.is_empty() => kind.into(),
            _ => format!("{kind}_{base}"),
        };
        let mut name = base.clone();
        // Case is ignored, so that the names also differ as words of a command.
        while !self.taken.insert(unicase::UniCase::new(&name).to_folded_case()) {
            let repeats = self.repeats.entry_ref(&base).or_insert(1);
            *repeats += 1;
            name = format!("{base}_{repeats}");
        }
        name
    }
}

/// A line of a story, or some lines that belong together.
#[derive(Clone, PartialEq)]
pub enum Code {
    Line(String),
    /// Each head is followed by its block in braces, as in an `if` with its `else`.
    Blocks(Vec<(String, Vec<Code>)>),
}

impl Code {
    pub fn line(line: impl Into<String>) -> Code {
        Code::Line(line.into())
    }

    pub fn say(text: &str) -> Code {
        Code::Line(format!("{};", quoted(text)))
    }

    pub fn comment(text: &str) -> Code {
        Code::Line(format!("// {}", one_line(text)))
    }

    pub fn block(head: impl Into<String>, body: Vec<Code>) -> Code {
        Code::Blocks(vec![(head.into(), body)])
    }

    /// Runs the first arm whose condition holds. An empty condition always does.
    pub fn first_of(mut arms: Vec<(String, Vec<Code>)>) -> Vec<Code> {
        arms.truncate(arms.iter().position(|arm| arm.0.is_empty()).map_or(usize::MAX, |sure| sure + 1));
        arms.pop_if(|(condition, body)| condition.is_empty() && body.is_empty());
        if arms.first().is_none_or(|arm| arm.0.is_empty()) {
            return arms.pop().map_or(Vec::new(), |arm| arm.1);
        }
        let headed = |(index, (condition, body)): (usize, (String, _))| match index {
            0 => (format!("if ({condition})"), body),
            _ if condition.is_empty() => ("else".into(), body),
            _ => (format!("else if ({condition})"), body),
        };
        vec![Code::Blocks(arms.into_iter().enumerate().map(headed).collect())]
    }

    /// A list in braces, on as few lines as fit.
    pub fn list(head: &str, items: impl IntoIterator<Item = impl Display>) -> Code {
        Code::block(head, wrapped(items, ",").into_iter().map(Code::Line).collect())
    }

    fn write(&self, depth: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let indent = "    ".repeat(depth);
        let blocks = match self {
            Code::Line(line) if line.is_empty() => return writeln!(out),
            Code::Line(line) => return writeln!(out, "{indent}{line}"),
            Code::Blocks(blocks) => blocks,
        };
        if let [(head, body)] = &blocks[..]
            && let Some(lines) = body.iter().map(Code::as_statement).collect::<Option<Vec<_>>>()
            && indent.len() + head.len() + lines.iter().map(|line| line.len() + 1).sum::<usize>() < WIDTH
        {
            return writeln!(out, "{indent}{head} {{ {} }}", lines.join(" "));
        }
        for (index, (head, body)) in blocks.iter().enumerate() {
            writeln!(out, "{indent}{}{head} {{", if index == 0 { "" } else { "} " })?;
            body.iter().try_for_each(|code| code.write(depth + 1, out))?;
        }
        writeln!(out, "{indent}}}")
    }

    fn as_statement(&self) -> Option<&str> {
        if let Code::Line(line) = self { Some(line.as_str()).filter(|line| !line.contains("//")) } else { None }
    }
}

impl Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(0, out)
    }
}

/// The items on lines that fit, with `separator` after each but the last.
pub fn wrapped(items: impl IntoIterator<Item = impl Display>, separator: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items.into_iter().map(|item| item.to_string()) {
        lines.last_mut().into_iter().for_each(|line| line.push_str(separator));
        match lines.last_mut().filter(|line| line.len() + item.len() + 8 < WIDTH) {
            Some(line) => *line += &format!(" {item}"),
            None => lines.push(item),
        }
    }
    lines
}
