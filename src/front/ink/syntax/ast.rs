//! An ink story as it is written. Choices and gathers stand in a flat list, with their depths.

use crate::base::source::Span;
use crate::front::ink::code::{Builtin, Order};

#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// Names with dots between them.
#[derive(Clone, Debug)]
pub struct Path {
    pub names: Vec<String>,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Story {
    /// What comes before the first knot, with the knots as its children.
    pub top: Flow,
    pub globals: Vec<Global>,
    pub constants: Vec<(Name, Expr)>,
    pub externals: Vec<External>,
    pub directives: Vec<Directive>,
    /// Those inside a knot, which ink passes over.
    pub idle_includes: Vec<Span>,
}

/// A knot, a stitch or a function.
#[derive(Debug, Default)]
pub struct Flow {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub is_function: bool,
    pub items: Vec<Item>,
    pub children: Vec<Flow>,
    /// From its header to its last line.
    pub extent: Span,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub is_reference: bool,
}

#[derive(Debug)]
pub struct Global {
    pub name: Name,
    pub initial: Initial,
}

#[derive(Debug)]
pub enum Initial {
    Value(Expr),
    List(Vec<ListItem>),
}

#[derive(Debug)]
pub struct ListItem {
    pub name: Name,
    pub value: Option<i64>,
    pub is_held: bool,
}

#[derive(Debug)]
pub struct External {
    pub name: Name,
    pub parameters: usize,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ItemKind {
    Text(String),
    Newline,
    Glue,
    BeginTag,
    EndTag,
    Print(Expr),
    /// The first branch whose test holds. With a subject, each test is compared with that.
    Conditional {
        subject: Option<Expr>,
        branches: Vec<Branch>,
        is_inline: bool,
    },
    Sequence {
        order: Order,
        elements: Vec<Vec<Item>>,
        is_inline: bool,
    },
    Divert(Divert),
    Tunnel(Divert),
    Thread(Divert),
    /// `->->`, and where it goes in place of back.
    Onwards(Option<Divert>),
    Choice(Box<Choice>),
    Gather {
        depth: usize,
        label: Option<Name>,
    },
    Temporary(Name, Expr),
    /// With an operator, it is `+=` or `-=`.
    Assign(Name, Option<Builtin>, Expr),
    Evaluate(Expr),
    Return(Option<Expr>),
    Assert(Expr),
    /// A line that does nothing where it stands, though it counts as content.
    Declaration,
    Todo,
    /// The top of an included file.
    Included(Vec<Item>),
}

#[derive(Debug)]
pub struct Branch {
    pub test: Option<Expr>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct Divert {
    pub target: Path,
    pub arguments: Vec<Expr>,
}

#[derive(Debug, Default)]
pub struct Choice {
    pub depth: usize,
    pub is_sticky: bool,
    pub is_fallback: bool,
    pub label: Option<Name>,
    pub conditions: Vec<Expr>,
    /// The text before, within and after the square brackets.
    pub before: Vec<Item>,
    pub within: Vec<Item>,
    pub after: Vec<Item>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Vec<Item>),
    List(Vec<Path>),
    Target(Path),
    Named(Path),
    Call(Name, Vec<Expr>),
    Unary(Builtin, Box<Expr>),
    /// The first operand, and then each operator with its right side, applied from the left.
    Chain(Box<Expr>, Vec<(Builtin, Expr)>),
}

/// A comment that begins with `nfg:`, other than an assertion.
#[derive(Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub span: Span,
    /// Its own line if there is ink on that, and otherwise the next line that has some.
    pub line: Span,
}

#[derive(Debug)]
pub enum DirectiveKind {
    Entry,
    Good,
    Values(Vec<Expr>),
    Range(Expr, Expr),
    Allow { codes: Vec<Name>, is_everywhere: bool },
}

impl Path {
    pub fn text(&self) -> String {
        self.names.join(".")
    }

    pub fn only(&self) -> Option<&str> {
        if let [name] = &self.names[..] { Some(name) } else { None }
    }
}

impl Item {
    /// The lists of items directly inside it, apart from those in strings.
    pub fn parts(&self) -> Vec<&[Item]> {
        match &self.kind {
            ItemKind::Conditional { branches, .. } => branches.iter().map(|branch| &branch.items[..]).collect(),
            ItemKind::Sequence { elements, .. } => elements.iter().map(Vec::as_slice).collect(),
            ItemKind::Choice(choice) => vec![&choice.before, &choice.within, &choice.after],
            ItemKind::Included(items) => vec![items],
            _ => Vec::new(),
        }
    }

    /// The number of its bullets or dashes.
    pub fn depth(&self) -> Option<usize> {
        match &self.kind {
            ItemKind::Choice(choice) => Some(choice.depth),
            ItemKind::Gather { depth, .. } => Some(*depth),
            _ => None,
        }
    }
}

/// Visits every item, at any depth.
pub fn walk<'a>(items: &'a [Item], visit: &mut impl FnMut(&'a Item)) {
    for item in items {
        visit(item);
        item.parts().into_iter().for_each(|part| walk(part, visit));
    }
}
