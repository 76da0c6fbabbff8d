//! Lists, constants, variables and external functions.

use super::Compiler;
use crate::base::diagnostic::Diagnostic;
use crate::front::ink::code::{External, Global, GlobalId, PlaceId};
use crate::front::ink::runtime::{Item, List, Lists, Origins, Value, operations};
use crate::front::ink::syntax::ast::{self, Expr, ExprKind, Initial, ItemKind, Path};

impl Compiler<'_> {
    pub fn declare_variables(&mut self) {
        self.declare_lists();
        for (name, written) in &self.story.constants {
            let value = self.fixed_value(written);
            if self.names.constants.insert(&name.text, value.clone()).is_some_and(|old| old != value) {
                self.error(format!("the constant `{}` is given two different values", name.text), name.span);
            }
        }
        for ast::Global { name, initial } in &self.story.globals {
            self.check_name(name);
            let (initial, is_a_definition) = match initial {
                Initial::Value(written) => (self.fixed_value(written), false),
                Initial::List(items) => (self.first_items(&name.text, items), true),
            };
            if let Some(first) = self.names.globals.insert(&name.text, GlobalId(self.code.globals.len() as u32)) {
                self.twice(name, self.code.globals[first.index()].span);
            } else if let Some(knot) = self.names.knot(&name.text) {
                self.twice(name, self.names.flows[knot].written.name.span);
            }
            self.code.globals.push(Global { name: name.text.clone(), span: name.span, initial, is_a_definition });
        }
        for ast::External { name, .. } in &self.story.externals {
            if let Some(first) = self.names.externals.insert(&name.text, self.code.externals.len()) {
                self.twice(name, self.code.externals[first].span);
            }
            let (name, span, fallback) = (name.text.clone(), name.span, self.names.knot(&name.text));
            self.code.externals.push(External { name, span, fallback, is_declared: false, is_used: false });
        }
    }

    fn declare_lists(&mut self) {
        let mut lists = Vec::new();
        for global in &self.story.globals {
            let Initial::List(items) = &global.initial else { continue };
            let (mut members, mut next) = (Vec::new(), 1);
            for item in items {
                next = item.value.unwrap_or(next) + 1;
                members.push((item.name.text.clone(), next - 1));
            }
            self.names.lists.insert(&global.name.text, lists.len() as u32);
            lists.push((global.name.text.clone(), members));
        }
        self.code.lists = Lists::new(lists);
        for item in 0..self.code.lists.item_count() as Item {
            self.names.items.entry(self.code.lists.name(item).into()).or_default().push(item);
        }
    }

    fn first_items(&mut self, list: &str, items: &[ast::ListItem]) -> Value {
        let origin = self.names.lists[list];
        let mut held = Vec::new();
        for ast::ListItem { name, is_held, .. } in items {
            let own = self.names.items[&name.text].iter().filter(|&&item| self.code.lists.origin(item) == origin);
            match Vec::from_iter(own.copied())[..] {
                [item] => held.extend(is_held.then_some(item)),
                _ => self.error(format!("`{list}` has two items called `{}`", name.text), name.span),
            }
        }
        self.code.lists.taken_from(&List::empty(Origins::from_slice(&[origin])), held).into()
    }

    /// The item of a list that a path names, if any.
    pub fn item(&mut self, path: &Path) -> Option<Item> {
        let lists = &self.code.lists;
        match &path.names[..] {
            [list, name] => {
                let origin = *self.names.lists.get(&**list)?;
                self.names.items.get(name)?.iter().copied().find(|&item| lists.origin(item) == origin)
            }
            [name] => {
                let items = self.names.items.get(name)?;
                if let [first, second, ..] = items[..] {
                    let help = format!("write `{}` or `{}`", lists.full_name(first), lists.full_name(second));
                    self.errors
                        .push(Diagnostic::error(format!("`{name}` is in several lists")).at(path.span).help(help));
                }
                items.first().copied()
            }
            _ => None,
        }
    }

    /// The value of an expression, if it is the same on every play and needs no working out.
    pub fn literal(&mut self, expr: &Expr) -> Option<Value> {
        Some(match &expr.kind {
            ExprKind::Bool(holds) => Value::Bool(*holds),
            ExprKind::Int(number) => Value::Int(*number),
            ExprKind::Float(number) => Value::float(*number),
            ExprKind::String(items) => match &items[..] {
                [] => Value::string(""),
                [ast::Item { kind: ItemKind::Text(text), .. }] => Value::string(text),
                _ => return None,
            },
            ExprKind::List(paths) => {
                let mut items = indexmap::IndexSet::new();
                for path in paths {
                    items.insert(self.item(path)?);
                }
                self.code.lists.of(items).into()
            }
            ExprKind::Target(path) => {
                let container = self.names.container(self.names.target(path, self.flow)?);
                self.counter(container);
                Value::Target(PlaceId(container))
            }
            ExprKind::Named(path) => match path.only() {
                Some(name) if self.names.constants.contains_key(name) => self.names.constants[name].clone(),
                Some(name) if self.names.globals.contains_key(name) => return None,
                _ => {
                    let item = self.item(path)?;
                    self.code.lists.of([item]).into()
                }
            },
            ExprKind::Chain(inner, rest) if rest.is_empty() => self.literal(inner)?,
            ExprKind::Unary(operator, operand) => {
                let number = self.literal(operand).filter(|operand| operand.as_number().is_some())?;
                operations::apply(*operator, &[number], &self.code).ok()?
            }
            ExprKind::Call(..) | ExprKind::Chain(..) => return None,
        })
    }

    pub fn fixed_value(&mut self, expr: &Expr) -> Value {
        self.literal(expr).unwrap_or_else(|| {
            match &expr.kind {
                ExprKind::Target(path) => self.unknown(path, "a knot, stitch or label", false),
                ExprKind::List(paths) => self.unknown_items(paths),
                ExprKind::Named(path) if !self.names.globals.contains_key(&*path.names[0]) => {
                    self.unknown(path, "a constant or a list's item", true)
                }
                _ => self.errors.push(
                    Diagnostic::error("this value must be written out")
                        .at(expr.span)
                        .help("it can be a number, a string, a constant, a list or a divert target"),
                ),
            }
            Value::Void
        })
    }

    pub fn unknown_items(&mut self, paths: &[Path]) {
        for path in paths {
            if self.item(path).is_none() {
                self.unknown(path, "a list's item", true);
            }
        }
    }
}
