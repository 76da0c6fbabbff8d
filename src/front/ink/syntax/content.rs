//! What a line of the story is made of: text, glue, tags and diverts; and choices.

use super::ast::*;
use super::scanner::{Parsed, Parser, is_space};

impl Parser<'_, '_> {
    /// Text and braces, and outside a choice, the diverts after them.
    pub fn content(&mut self) -> Parsed<Vec<Item>> {
        if self.rest().trim_start_matches(is_space).starts_with('~') {
            self.spaces();
            return Err(self
                .error("`~` can only begin a line of its own")
                .help("within a line, call a function as `{f()}`; to print the sign, write `\\~`"));
        }
        let mut items = Vec::new();
        loop {
            items.extend(self.text());
            let start = self.cursor.at;
            if self.sees("{") {
                let was_in_tag = self.cursor.in_tag;
                items.push(self.braces()?);
                if !was_in_tag {
                    self.end_tag(&mut items);
                }
            } else if self.eat("<>") {
                items.push(self.item(ItemKind::Glue, start));
            } else if self.sees("#") {
                if self.cursor.in_string {
                    return Err(self.error("a string cannot hold a tag").help("to print the sign, write `\\#`"));
                }
                self.end_tag(&mut items);
                self.eat("#");
                items.push(self.item(ItemKind::BeginTag, start));
                self.cursor.in_tag = true;
                self.spaces();
            } else {
                break;
            }
        }
        if !self.cursor.in_choice && self.sees_a_divert() {
            self.end_tag(&mut items);
            if let Some(Item { kind: ItemKind::Text(text), .. }) = items.last_mut() {
                *text = format!("{} ", text.trim_end_matches(is_space));
            }
            self.diverts(&mut items)?;
        }
        Ok(items)
    }

    pub fn line_of_content(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let mut line = self.content()?;
        while let Some(Item { kind: ItemKind::Text(text), .. }) = line.last_mut() {
            text.truncate(text.trim_end_matches(is_space).len());
            if !text.is_empty() {
                break;
            }
            line.pop();
        }
        self.end_tag(&mut line);
        if !line.first().is_some_and(|first| matches!(first.kind, ItemKind::BeginTag)) {
            line.push(self.item(ItemKind::Newline, self.cursor.at));
        }
        items.append(&mut line);
        Ok(())
    }

    fn end_tag(&mut self, items: &mut Vec<Item>) {
        if std::mem::take(&mut self.cursor.in_tag) {
            items.push(self.item(ItemKind::EndTag, self.cursor.at));
        }
    }

    fn text(&mut self) -> Option<Item> {
        let (start, mut text) = (self.cursor.at, String::new());
        let (in_string, in_choice) = (self.cursor.in_string, self.cursor.in_choice);
        let is_plain = |c: char| match c {
            '{' | '}' | '|' | '\n' | '\\' | '#' | '-' | '<' => false,
            '"' => !in_string,
            '[' | ']' => in_string || !in_choice,
            _ => true,
        };
        loop {
            text += self.eat_while(is_plain);
            let is_a_sign = self.sees_a_divert() || self.sees("<>");
            let is_literal = self.eat("\\") || self.rest().starts_with(['-', '<']) && !is_a_sign;
            let Some(next) = self.rest().chars().next().filter(|_| is_literal) else { break };
            text.push(next);
            self.cursor.at += next.len_utf8();
        }
        let first = self.cursor.at - self.file.text[start..self.cursor.at].trim_start().len();
        if text.is_empty() { None } else { Some(self.item(ItemKind::Text(text), first)) }
    }

    pub fn sees_a_divert(&self) -> bool {
        self.sees("->") || self.sees("<-")
    }

    /// A thread, or any tunnels and then a divert or a return.
    pub fn diverts(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let mut start = self.cursor.at;
        if self.eat("<-") {
            let divert = self.divert()?;
            let divert = self.require(divert, "the name of the knot to thread in")?;
            items.push(self.item(ItemKind::Thread(divert), start));
            return Ok(());
        }
        let first = start;
        while self.sees("->") {
            if self.eat("->->") {
                let onward = self.divert()?;
                items.push(self.item(ItemKind::Onwards(onward), start));
                break;
            }
            self.eat("->");
            match self.divert()? {
                Some(divert) if self.sees("->") => items.push(self.item(ItemKind::Tunnel(divert), start)),
                Some(divert) => items.push(self.item(ItemKind::Divert(divert), start)),
                None if start == first && !self.cursor.in_choice => {
                    return Err(self.error("this divert does not say where to go").help("write `-> knot` or `-> END`"));
                }
                None => break,
            }
            start = self.cursor.at;
        }
        Ok(())
    }

    fn divert(&mut self) -> Parsed<Option<Divert>> {
        self.spaces();
        let Some(target) = self.path() else { return Ok(None) };
        let arguments = self.arguments()?;
        self.spaces();
        Ok(Some(Divert { target, arguments }))
    }

    /// How many times a sign comes, with any spaces between.
    pub fn bullets(&mut self, sign: &str) -> usize {
        let mut count = 0;
        while !self.sees("->") && self.eat(sign) {
            self.spaces();
            count += 1;
        }
        count
    }

    pub fn label(&mut self) -> Parsed<Option<Name>> {
        self.attempt(|parser| {
            let opening = parser.cursor.at;
            if !parser.eat("(") {
                return Ok(None);
            }
            parser.spaces();
            let Some(name) = parser.name() else { return Ok(None) };
            let hint = "a label is one word; to begin the text with a bracket, write `\\(`";
            parser.close(")", opening).map_err(|error| error.help(hint))?;
            Ok(Some(name))
        })
    }

    pub fn choice(&mut self) -> Parsed<Item> {
        let (start, is_sticky) = (self.cursor.at, self.sees("+"));
        if self.cursor.in_choice {
            return Err(self.error("a choice cannot be inside the text of another"));
        }
        let depth = self.bullets(if is_sticky { "+" } else { "*" });
        let mut choice = Choice { depth, is_sticky, label: self.label()?, ..Choice::default() };
        if choice.label.is_some() {
            self.newline();
        }
        while self.eat_spaced("{") {
            let opening = self.cursor.at - 1;
            let hint = "braces at the start of a choice hold its condition; to begin its text with them, write `\\ {`";
            let condition = self.required_expression("the choice's condition").map_err(|error| error.help(hint))?;
            self.close("}", opening).map_err(|error| error.help(hint))?;
            choice.conditions.push(condition);
            self.newline();
        }
        self.cursor.in_choice = true;
        choice.before = self.content()?;
        self.end_tag(&mut choice.before);
        if self.eat("[") {
            let opening = self.cursor.at - 1;
            choice.within = self.content()?;
            self.close("]", opening)?;
            self.end_tag(&mut choice.within);
            choice.after = self.content()?;
            self.end_tag(&mut choice.after);
        }
        choice.is_fallback = choice.before.is_empty() && choice.within.is_empty() && choice.after.is_empty();
        let span = self.since(start);
        self.diverts(&mut choice.after)?;
        self.cursor.in_choice = false;
        choice.after.push(self.item(ItemKind::Newline, self.cursor.at));
        let span = if choice.is_fallback { self.since(start) } else { span };
        Ok(Item { kind: ItemKind::Choice(Box::new(choice)), span })
    }
}
