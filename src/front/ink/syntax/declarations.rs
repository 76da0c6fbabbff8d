//! What holds for the whole story, wherever it is written: variables, lists, included files, and comments for `nfg`.

use super::ast::*;
use super::comments::Stripped;
use super::scanner::{Parsed, Parser};
use super::statements::Level;
use crate::base::diagnostic::Diagnostic;
use crate::front::include;

impl Parser<'_, '_> {
    /// Whether one came next.
    pub fn declaration(&mut self) -> Parsed<bool> {
        if self.keyword("VAR") {
            let name = self.required_name("the variable's name")?;
            let initial = Initial::Value(self.given_value()?);
            if self.sees(",") {
                return Err(self.error("a `VAR` has one value").help("declare a list with `LIST`"));
            }
            self.shared.story.globals.push(Global { name, initial });
        } else if self.keyword("CONST") {
            let constant = (self.required_name("the constant's name")?, self.given_value()?);
            self.shared.story.constants.push(constant);
        } else if self.keyword("LIST") {
            let name = self.required_name("the list's name")?;
            let initial = Initial::List(self.list_items()?);
            self.shared.story.globals.push(Global { name, initial });
        } else if self.keyword("EXTERNAL") {
            let name = self.required_name("the function's name")?;
            let parameters = self.parameters()?.len();
            self.shared.story.externals.push(External { name, parameters });
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn list_items(&mut self) -> Parsed<Vec<ListItem>> {
        if !self.eat_spaced("=") {
            return Err(self.error("the list's items are missing here").help("write `LIST name = one, two`"));
        }
        let mut items = Vec::new();
        loop {
            self.blank_lines();
            let (opening, is_held) = (self.cursor.at, self.eat("("));
            let name = self.required_name("the name of an item")?;
            let is_open = is_held && !self.eat_spaced(")");
            let value = if self.eat_spaced("=") { Some(self.whole_number()?) } else { None };
            if is_open {
                self.close(")", opening)?;
            }
            items.push(ListItem { name, value, is_held });
            let end = self.cursor;
            self.blank_lines();
            if !self.eat(",") {
                self.cursor = end;
                return Ok(items);
            }
        }
    }

    fn whole_number(&mut self) -> Parsed<i64> {
        match self.required_expression("a number")? {
            Expr { kind: ExprKind::Int(number), .. } => Ok(number),
            other => Err(Diagnostic::error("an item's value must be a whole number").at(other.span)),
        }
    }

    pub fn include(&mut self, level: Level) -> Parsed<ItemKind> {
        self.spaces();
        let start = self.cursor.at;
        let (written, span, source) = (self.rest_of_line().trim_end(), self.since(start), self.shared.source);
        if level != Level::Top {
            self.shared.story.idle_includes.push(span);
            return Ok(ItemKind::Declaration);
        }
        let name = include::ink_path(source.name(), written).display().to_string();
        let Some(file) = source.names().position(|own| own == name) else {
            return Err(Diagnostic::error(format!("{name} has not been read"))
                .at(span)
                .help("name each file in one way; a program passes the story through `nfg::gather` first"));
        };
        if self.shared.included.contains(&file) {
            return Err(Diagnostic::error(format!("{name} is included twice")).at(span));
        }
        Ok(ItemKind::Included(super::parse_file(self.shared, file)))
    }

    /// Reads the comments of this file that are for `nfg`.
    pub fn directives(&mut self) {
        for &(span, offset) in &self.file.directives {
            let text = Stripped::plain(self.shared.source.slice(span), span.start as usize);
            match Parser::new(self.shared, &text).directive() {
                Ok(kind) => {
                    self.shared.story.directives.push(Directive { kind, span, line: self.file.line_for(offset) })
                }
                Err(error) => self.shared.errors.push(error),
            }
        }
    }

    fn directive(&mut self) -> Parsed<DirectiveKind> {
        const WORDS: [&str; 5] = ["entry", "good", "values", "allow", "assert"];
        let word = self.required_name("a word such as `entry`")?;
        let kind = match &*word.text {
            "entry" => DirectiveKind::Entry,
            "good" => DirectiveKind::Good,
            "values" => self.values()?,
            "allow" => self.allowance()?,
            "assert" => return Err(Diagnostic::error("an assertion needs a line of its own").at(word.span)),
            other => {
                return Err(Diagnostic::error(format!("`{other}` means nothing in a comment for nfg"))
                    .at(word.span)
                    .suggest(other, WORDS)
                    .help("it can be `entry`, `good`, `values`, `allow` or `assert`"));
            }
        };
        self.end_of_line().map(|()| kind)
    }

    fn values(&mut self) -> Parsed<DirectiveKind> {
        let first = self.required_expression("a range such as `1..6`, or some values,")?;
        if self.eat("..") {
            return Ok(DirectiveKind::Range(first, self.required_expression("the end of the range")?));
        }
        let mut values = vec![first];
        while self.eat(",") {
            values.push(self.required_expression("a value")?);
        }
        Ok(DirectiveKind::Values(values))
    }

    fn allowance(&mut self) -> Parsed<DirectiveKind> {
        let mut codes = Vec::new();
        while codes.is_empty() || self.eat_spaced(",") {
            self.spaces();
            let start = self.cursor.at;
            let text = Some(self.eat_while(|c| c.is_alphabetic() || c == '-')).filter(|text| !text.is_empty());
            codes.push(Name { text: self.require(text, "a finding's code")?.into(), span: self.since(start) });
        }
        let is_everywhere = self.keyword("everywhere");
        // The rest is the writer's reason.
        if self.eat_spaced(":") {
            self.rest_of_line();
        }
        Ok(DirectiveKind::Allow { codes, is_everywhere })
    }
}
