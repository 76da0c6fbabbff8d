//! Lines, and the knots and stitches that they make up.

use super::ast::*;
use super::comments::ASSERTION;
use super::scanner::{Cursor, Parsed, Parser, is_space};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// Before the first knot of a file.
    Top,
    Flow,
    /// Within braces.
    Block,
}

impl Parser<'_, '_> {
    /// Adds the file's knots to the story, and gives what comes before them.
    pub fn whole_file(&mut self) -> Vec<Item> {
        let top = self.statements(Level::Top).unwrap_or_default();
        let (mut flows, mut is_in_a_knot) = (Vec::<Flow>::new(), false);
        while !self.rest().is_empty() {
            let (start, is_a_knot) = (self.cursor.at, self.sees("=="));
            let mut flow = self.header().unwrap_or_else(|error| {
                self.recover(error, start);
                Flow::default()
            });
            flow.items = self.statements(Level::Flow).unwrap_or_default();
            flow.extent = self.since(start);
            is_in_a_knot |= is_a_knot;
            match flows.last_mut() {
                Some(knot) if is_in_a_knot && !is_a_knot => {
                    knot.extent = knot.extent.to(flow.extent);
                    knot.children.push(flow);
                }
                _ => flows.push(flow),
            }
        }
        self.shared.story.top.children.append(&mut flows);
        top
    }

    fn sees_a_header(&mut self) -> bool {
        let before = self.cursor;
        let is_one = self.sees("==") || self.eat("=") && (self.spaces(), self.name()).1.is_some();
        self.cursor = before;
        is_one
    }

    fn header(&mut self) -> Parsed<Flow> {
        self.eat_while(|c| c == '=');
        self.spaces();
        let is_function = self.keyword("function");
        let name = self.required_name(if is_function { "the function's name" } else { "the knot's name" })?;
        let parameters = self.parameters()?;
        self.spaces();
        self.eat_while(|c| c == '=');
        self.end_of_line().map_err(|error| error.help("a name is one word, of letters, digits and `_`"))?;
        Ok(Flow { name, parameters, is_function, ..Flow::default() })
    }

    pub fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        if self.eat_spaced("(") {
            let opening = self.cursor.at - 1;
            loop {
                self.spaces();
                let is_reference = self.keyword("ref");
                self.eat_spaced("->");
                self.spaces();
                let Some(name) = self.name() else { break };
                parameters.push(Parameter { name, is_reference });
                if !self.eat_spaced(",") {
                    break;
                }
            }
            self.close(")", opening)?;
        }
        Ok(parameters)
    }

    /// Lines, up to whatever ends them at this level. Only within braces does an error end them.
    pub fn statements(&mut self, level: Level) -> Parsed<Vec<Item>> {
        let mut items = Vec::new();
        loop {
            self.blank_lines();
            // ink stops reading at a brace that closes nothing, which does no harm at the end of a file.
            if level != Level::Block && self.rest().trim_end() == "}" {
                self.eat_while(|_| true);
            }
            let ends_a_block = self.sees_dash() || self.sees("}");
            if self.rest().is_empty() || self.sees_a_header() || level == Level::Block && ends_a_block {
                return Ok(items);
            }
            let start = self.cursor.at;
            match self.statement(level, &mut items) {
                Ok(()) => {}
                Err(error) if level == Level::Block => return Err(error),
                Err(error) => self.recover(error, start),
            }
        }
    }

    /// Goes on at the next line; or after an error in a block, where any line may be half of something, at the next knot.
    fn recover(&mut self, error: Diagnostic, start: usize) {
        self.shared.errors.push(error);
        self.cursor = Cursor { at: start, ..Cursor::default() };
        let line = self.rest_of_line();
        let opens_a_block = line.matches('{').count() > line.matches('}').count() || line.trim_end().ends_with('}');
        self.blank_lines();
        let is_enough = self.shared.errors.len() >= limits::ERRORS;
        while !self.rest().is_empty() && (is_enough || opens_a_block && !self.sees_a_header()) {
            self.rest_of_line();
            self.blank_lines();
        }
    }

    fn statement(&mut self, level: Level, items: &mut Vec<Item>) -> Parsed<()> {
        let start = self.cursor.at;
        if self.sees_a_divert() {
            self.diverts(items)?;
        } else if self.sees("*") || self.sees("+") {
            items.push(self.choice()?);
        } else if self.sees_dash() {
            let kind = ItemKind::Gather { depth: self.bullets("-"), label: self.label()? };
            items.push(self.item(kind, start));
            return Ok(());
        } else if self.keyword("TODO") {
            self.rest_of_line();
            items.push(self.item(ItemKind::Todo, start));
        } else if self.eat("INCLUDE") {
            let kind = self.include(level)?;
            items.push(self.item(kind, start));
            items.extend((level == Level::Top).then(|| self.item(ItemKind::Newline, start)));
        } else if self.declaration()? {
            items.push(self.item(ItemKind::Declaration, start));
        } else if self.eat("~") {
            self.logic(items)?;
        } else if self.rest().starts_with(ASSERTION) {
            self.cursor.at += ASSERTION.len_utf8();
            let condition = self.required_expression("the condition to assert")?;
            items.push(Item { span: condition.span, kind: ItemKind::Assert(condition) });
        } else {
            self.line_of_content(items)?;
        }
        self.end_of_line()
    }

    pub fn end_of_line(&mut self) -> Parsed<()> {
        self.eat_while(is_space);
        if self.rest().is_empty() || self.eat("\n") {
            return Ok(());
        }
        let start = self.cursor.at;
        let (message, help) = match self.rest_of_line().chars().next() {
            Some('}') => ("this `}` closes nothing on its line", "a block ends with `}` on a line of its own"),
            Some('|') => ("`|` only has a meaning within braces", "to print a bar, write `\\|`"),
            Some('[' | ']') => ("a choice has one pair of square brackets at most", "to print one, write `\\[`"),
            Some('#') => ("a tag cannot come here", "put it before the divert, or on a line of its own"),
            Some('=') => ("`=` cannot come here", "to compare two values, write `==`"),
            Some(first) if first.is_alphanumeric() => {
                ("the line should end before this", "a name is one word, of letters, digits and `_`")
            }
            _ => ("the line should end before this", "put what follows on a line of its own"),
        };
        Err(Diagnostic::error(message).at(self.since(start)).help(help))
    }
}
