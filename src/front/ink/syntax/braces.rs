//! What braces hold: a conditional, a sequence, or a value to print.

use super::ast::*;
use super::scanner::{Parsed, Parser};
use super::statements::Level;
use crate::base::diagnostic::Diagnostic;
use crate::front::ink::code::{Ending, Order};

impl Parser<'_, '_> {
    pub fn braces(&mut self) -> Parsed<Item> {
        let opening = self.cursor.at;
        self.eat("{");
        self.spaces();
        let kind = self.nested(|parser| parser.within_braces(opening))?;
        self.close("}", opening)?;
        Ok(self.item(kind, opening))
    }

    fn within_braces(&mut self, opening: usize) -> Parsed<ItemKind> {
        if let Some(order) = self.attempt(Self::order)? {
            return self.sequence(order);
        } else if let Some(subject) = self.attempt(Self::test)? {
            return if self.newline() { self.block(Some(subject), opening) } else { self.inline_conditional(subject) };
        } else if self.newline() {
            return self.block(None, opening);
        }
        let before = self.cursor;
        let sequence = self.sequence(Order { is_shuffled: false, ending: Ending::Stay })?;
        if matches!(&sequence, ItemKind::Sequence { elements, .. } if elements.len() > 1) {
            return Ok(sequence);
        }
        let is_closed = self.sees("}");
        self.cursor = before;
        match self.expression()? {
            Some(value) if self.sees("}") || !is_closed => Ok(ItemKind::Print(value)),
            _ if self.sees("=") => Err(self.error("`=` cannot be used here").help("to compare two values, write `==`")),
            _ => Err(self
                .error("these braces hold no value, condition or alternatives")
                .help("write `{value}`, `{condition: text}` or `{one|another}`; to print a brace, write `\\{`")),
        }
    }

    /// An expression and a colon.
    fn test(&mut self) -> Parsed<Option<Expr>> {
        Ok(self.expression()?.filter(|_| self.eat_spaced(":")))
    }

    fn inline_conditional(&mut self, test: Expr) -> Parsed<ItemKind> {
        let mut branches = vec![Branch { test: Some(test), items: self.content()? }];
        if self.eat("|") {
            branches.push(Branch { test: None, items: self.content()? });
        }
        if self.sees("|") {
            return Err(self
                .error("a condition chooses between two texts at most")
                .help("to print a bar, write `\\|`"));
        }
        Ok(ItemKind::Conditional { subject: None, branches, is_inline: true })
    }

    /// A conditional of several lines.
    fn block(&mut self, mut subject: Option<Expr>, opening: usize) -> Parsed<ItemKind> {
        self.blank_lines();
        let mut branches = Vec::new();
        let is_plain_if = subject.is_some() && !self.sees_dash();
        if is_plain_if {
            branches.push(Branch { test: subject.take(), items: self.statements(Level::Block)? });
        }
        while self.sees_dash() {
            let start = self.cursor.at;
            self.eat("-");
            self.spaces();
            let is_else =
                self.attempt(|parser| Ok(Some(()).filter(|()| parser.eat("else") && parser.eat_spaced(":"))))?;
            let mut test = if is_else.is_some() { None } else { self.attempt(Self::test)? };
            let header = self.since(start);
            let refuse = |message: &str, help: &str| Err(Diagnostic::error(message).at(header).help(help));
            if branches.last().is_some_and(|last: &Branch| last.test.is_none()) {
                return refuse("this branch comes after one with no condition", "end each condition with `:`");
            } else if is_plain_if && is_else.is_none() {
                return refuse("only `- else:` can come here", "a gather cannot be inside braces");
            } else if test.is_none() && branches.is_empty() {
                // With no test on the first branch, the subject is the test.
                match (subject.take(), is_else) {
                    (None, _) => return refuse("this branch has no condition", "write one such as `- x > 0:`"),
                    (subject, Some(())) => branches.push(Branch { test: subject, items: Vec::new() }),
                    (subject, None) => test = subject,
                }
            }
            branches.push(Branch { test, items: self.statements(Level::Block)? });
        }
        if branches.is_empty() {
            let place = self.file.span(opening, opening + 1);
            return Err(Diagnostic::error("these braces have no condition").at(place).help("write `{ x > 0:`"));
        }
        Ok(ItemKind::Conditional { subject, branches, is_inline: false })
    }

    /// The signs or words that say what kind a sequence is.
    fn order(&mut self) -> Parsed<Option<Order>> {
        const KINDS: [(char, &str); 4] = [('~', "shuffle"), ('!', "once"), ('&', "cycle"), ('$', "stopping")];
        let start = self.cursor.at;
        let mut signs = self.eat_while(|c| KINDS.iter().any(|kind| kind.0 == c)).to_string();
        if signs.is_empty() {
            while let Some((sign, _)) = KINDS.iter().find(|kind| self.keyword(kind.1)) {
                signs.push(*sign);
                self.spaces();
            }
            if signs.is_empty() || !self.eat(":") {
                return Ok(None);
            }
        }
        let [is_shuffled, once, cycle, stopping] = KINDS.map(|(sign, _)| signs.contains(sign));
        let ending = match (once, cycle, stopping) {
            (false, false, false) => Ending::Repeat,
            (true, false, false) => Ending::Vanish,
            (false, true, false) if !is_shuffled => Ending::Repeat,
            (false, false, true) => Ending::Stay,
            _ => return Err(Diagnostic::error("ink has no such kind of sequence").at(self.since(start))),
        };
        Ok(Some(Order { is_shuffled, ending }))
    }

    fn sequence(&mut self, order: Order) -> Parsed<ItemKind> {
        let (is_inline, mut elements) = (!self.newline(), Vec::new());
        if is_inline {
            elements.push(self.content()?);
            while self.eat("|") {
                elements.push(self.content()?);
            }
        } else {
            self.blank_lines();
            while self.sees_dash() {
                let line_break = self.item(ItemKind::Newline, self.cursor.at);
                self.eat("-");
                let mut items = self.statements(Level::Block)?;
                if !items.is_empty() {
                    items.insert(0, line_break);
                }
                elements.push(items);
            }
        }
        if elements.is_empty() {
            return Err(self.error("each alternative of a sequence begins with `-`"));
        }
        Ok(ItemKind::Sequence { order, elements, is_inline })
    }
}
