//! Expressions, and the lines of logic that begin with `~`.

use super::ast::*;
use super::scanner::{Parsed, Parser, is_space};
use crate::base::diagnostic::Diagnostic;
use crate::front::ink::code::Builtin::{self, *};

/// With how tightly each binds. In ink `-` binds tighter than `+`, and `/` than `*`.
const OPERATORS: [(&str, Builtin, u8); 21] = [
    ("&&", And, 1),
    ("||", Or, 1),
    ("and", And, 1),
    ("or", Or, 1),
    ("==", Equal, 2),
    (">=", AtLeast, 2),
    ("<=", AtMost, 2),
    ("<", Less, 2),
    (">", Greater, 2),
    ("!=", Unequal, 2),
    ("?", Has, 3),
    ("has", Has, 3),
    ("!?", Lacks, 3),
    ("hasnt", Lacks, 3),
    ("^", Intersect, 3),
    ("+", Add, 4),
    ("-", Subtract, 5),
    ("*", Multiply, 6),
    ("/", Divide, 7),
    ("%", Remainder, 8),
    ("mod", Remainder, 8),
];

pub const RESERVED: [&str; 10] = ["true", "false", "not", "return", "else", "VAR", "CONST", "temp", "LIST", "function"];

impl Parser<'_, '_> {
    pub fn expression(&mut self) -> Parsed<Option<Expr>> {
        self.attempt(|parser| parser.nested(|parser| parser.binding_above(0)))
    }

    pub fn required_expression(&mut self, what: &str) -> Parsed<Expr> {
        self.spaces();
        let found = self.expression()?;
        self.require(found, what)
    }

    fn binding_above(&mut self, floor: u8) -> Parsed<Option<Expr>> {
        let Some(first) = self.unary()? else { return Ok(None) };
        let (mut span, mut rest) = (first.span, Vec::new());
        while let Some((sign, operator, binding)) = self.operator().filter(|operator| operator.2 > floor) {
            self.eat(sign);
            let right = self.binding_above(binding)?;
            let right = self.require(right, &format!("the right side of `{sign}`"))?;
            span = span.to(right.span);
            rest.push((operator, right));
        }
        Ok(Some(if rest.is_empty() { first } else { Expr { kind: ExprKind::Chain(Box::new(first), rest), span } }))
    }

    fn operator(&mut self) -> Option<(&'static str, Builtin, u8)> {
        self.spaces();
        let is_whole = |sign: &str, rest: &str| !sign.starts_with(char::is_alphabetic) || rest.starts_with(is_space);
        OPERATORS.into_iter().find(|(sign, ..)| self.rest().strip_prefix(sign).is_some_and(|rest| is_whole(sign, rest)))
    }

    fn unary(&mut self) -> Parsed<Option<Expr>> {
        self.spaces();
        let start = self.cursor.at;
        let prefix = if self.sees_dash() && self.eat("-") {
            Some(Negate)
        } else if self.eat("!") || self.keyword("not") {
            Some(Not)
        } else {
            None
        };
        let kind = match prefix {
            Some(operator) => self.nested(Self::unary)?.map(|operand| match (operator, &operand.kind) {
                (Negate, ExprKind::Int(number)) => ExprKind::Int(-number),
                (Negate, ExprKind::Float(number)) => ExprKind::Float(-number),
                _ => ExprKind::Unary(operator, Box::new(operand)),
            }),
            None => self.operand()?,
        };
        Ok(kind.map(|kind| Expr { kind, span: self.since(start) }))
    }

    fn operand(&mut self) -> Parsed<Option<ExprKind>> {
        let start = self.cursor.at;
        if self.eat("->") {
            self.spaces();
            return Ok(self.path().map(ExprKind::Target));
        } else if let Some(items) = self.attempt(|parser| Ok(parser.list()))? {
            return Ok(Some(ExprKind::List(items)));
        } else if self.eat("(") {
            let Some(inner) = self.expression()? else { return Ok(None) };
            self.close(")", start)?;
            return Ok(Some(ExprKind::Chain(Box::new(inner), Vec::new())));
        } else if self.eat("\"") {
            return self.string(start).map(Some);
        }
        let Some(path) = self.path() else { return self.number() };
        Ok(match path.only() {
            Some("true") => Some(ExprKind::Bool(true)),
            Some("false") => Some(ExprKind::Bool(false)),
            Some(name) if self.sees("(") => {
                Some(ExprKind::Call(Name { text: name.into(), span: path.span }, self.arguments()?))
            }
            _ if RESERVED.contains(&&*path.names[0]) => None,
            _ => Some(ExprKind::Named(path)),
        })
    }

    fn list(&mut self) -> Option<Vec<Path>> {
        if !self.eat("(") {
            return None;
        }
        let mut items = Vec::new();
        while !self.eat_spaced(")") {
            if !items.is_empty() && !self.eat(",") {
                return None;
            }
            self.spaces();
            items.push(self.path().filter(|path| !RESERVED.contains(&&*path.names[0]))?);
        }
        Some(items)
    }

    fn string(&mut self, opening: usize) -> Parsed<ExprKind> {
        let was_in_string = std::mem::replace(&mut self.cursor.in_string, true);
        let items = self.content()?;
        self.close("\"", opening)?;
        self.cursor.in_string = was_in_string;
        match items.iter().find(|item| matches!(item.kind, ItemKind::Divert(_) | ItemKind::Tunnel(_))) {
            Some(divert) => Err(Diagnostic::error("a string cannot hold a divert").at(divert.span)),
            None => Ok(ExprKind::String(items)),
        }
    }

    fn number(&mut self) -> Parsed<Option<ExprKind>> {
        let start = self.cursor.at;
        let whole = self.eat_while(|c| c.is_ascii_digit());
        if whole.is_empty() {
            return Ok(None);
        } else if !self.sees("..") && self.eat(".") {
            self.eat_while(|c| c.is_ascii_digit());
            return Ok(self.file.text[start..self.cursor.at].parse().ok().map(ExprKind::Float));
        }
        let number = whole.parse().ok().filter(|&number| number <= crate::front::ink::runtime::LARGEST_EXACT);
        let too_large = || Diagnostic::error("this number is too large for ink").at(self.since(start));
        number.map(|number| Some(ExprKind::Int(number))).ok_or_else(too_large)
    }

    /// None if no bracket comes next.
    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let (opening, mut arguments) = (self.cursor.at, Vec::new());
        if self.eat("(") {
            while let Some(argument) = self.expression()? {
                arguments.push(argument);
                if !self.eat(",") {
                    break;
                }
            }
            self.close(")", opening)?;
        }
        Ok(arguments)
    }

    /// What follows a `~`.
    pub fn logic(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        self.spaces();
        let start = self.cursor.at;
        let kind = if self.keyword("return") {
            ItemKind::Return(self.expression()?)
        } else if self.keyword("temp") {
            let name = self.required_name("the variable's name")?;
            ItemKind::Temporary(name, self.given_value()?)
        } else if let Some(assignment) = self.attempt(Self::assignment)? {
            assignment
        } else {
            match self.required_expression("a line of logic")? {
                call @ Expr { kind: ExprKind::Call(..), .. } => ItemKind::Evaluate(call),
                other => {
                    return Err(Diagnostic::error("this line of logic does nothing")
                        .at(other.span)
                        .help("after `~` comes an assignment such as `x = 1`, a call such as `f()`, or `return`"));
                }
            }
        };
        // A function may print, so ink ends the line after any call.
        let has_a_call = match &kind {
            ItemKind::Temporary(_, value) | ItemKind::Assign(_, _, value) | ItemKind::Evaluate(value) => calls(value),
            _ => false,
        };
        items.push(self.item(kind, start));
        if has_a_call {
            items.push(self.item(ItemKind::Newline, start));
        }
        Ok(())
    }

    /// An `=` and an expression.
    pub fn given_value(&mut self) -> Parsed<Expr> {
        if !self.eat_spaced("=") {
            return Err(self.error("a first value is missing here").help("write one such as `= 0`"));
        }
        self.required_expression("a value")
    }

    fn assignment(&mut self) -> Parsed<Option<ItemKind>> {
        let Some(name) = self.name() else { return Ok(None) };
        self.spaces();
        for (sign, operator) in [("++", Add), ("--", Subtract)] {
            if self.eat(sign) {
                let one = Expr { kind: ExprKind::Int(1), span: name.span };
                return Ok(Some(ItemKind::Assign(name, Some(operator), one)));
            }
        }
        for (sign, operator) in [("+=", Some(Add)), ("-=", Some(Subtract)), ("=", None)] {
            if !self.sees("==") && self.eat(sign) {
                return Ok(Some(ItemKind::Assign(name, operator, self.required_expression("a value")?)));
            }
        }
        Ok(None)
    }
}

fn calls(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(..) => true,
        ExprKind::Unary(_, operand) => calls(operand),
        ExprKind::Chain(first, rest) => calls(first) || rest.iter().any(|(_, operand)| calls(operand)),
        ExprKind::String(items) => {
            let mut has_one = false;
            walk(items, &mut |item| match &item.kind {
                ItemKind::Print(value) => has_one |= calls(value),
                ItemKind::Conditional { branches, .. } => {
                    has_one |= branches.iter().any(|branch| branch.test.as_ref().is_some_and(calls))
                }
                _ => {}
            });
            has_one
        }
        _ => false,
    }
}
