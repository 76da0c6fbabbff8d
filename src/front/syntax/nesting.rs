//! The grammar's constructors. They keep the tree shallow, so that no walk over it can overflow the stack.

use super::ast::*;
use super::{fill_ins, text};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use std::collections::VecDeque;

/// What one run of the parser has made.
pub struct Builder<'a> {
    source: &'a Source,
    pub decls: Vec<Decl>,
    pub condition: Option<Expr>,
    /// Where the last whole declaration ends, which is where a run that fails is taken up again.
    pub done_to: usize,
    pub errors: Vec<Diagnostic>,
    too_deep: bool,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source) -> Builder<'a> {
        Builder { source, decls: Vec::new(), condition: None, done_to: 0, errors: Vec::new(), too_deep: false }
    }

    pub fn declare(&mut self, decl: Option<Decl>, end: usize) {
        self.decls.extend(decl);
        self.done_to = end;
    }

    pub fn name(&self, span: Span) -> Name {
        text::name(self.source.slice(span), span)
    }

    pub fn number(&mut self, span: Span) -> i64 {
        text::number(self.source.slice(span), span, &mut self.errors)
    }

    pub fn text(&mut self, span: Span) -> Text {
        fill_ins::string(self.source, span, &mut self.errors)
    }

    pub fn quoted_word(&mut self, span: Span) -> Name {
        match &self.text(span).parts[..] {
            [TextPart::Plain(plain)] => text::name(plain, span),
            _ => {
                self.errors.push(Diagnostic::error("a word of a command cannot have a fill-in").at(span));
                text::name("word", span)
            }
        }
    }

    /// A file's name, letter for letter.
    pub fn path(&mut self, span: Span) -> Option<Name> {
        let errors = self.errors.len();
        if self.source.slice(span).contains('\\') {
            self.errors.push(Diagnostic::error("write `/` between folders, on every kind of computer").at(span));
            return None;
        }
        match self.text(span).parts.as_slice() {
            _ if self.errors.len() > errors || !self.source.slice(span).starts_with('"') => None,
            [TextPart::Plain(path)] => Some(Name { text: path.clone(), span }),
            _ => {
                self.errors.push(Diagnostic::error("a file's name cannot have a fill-in").at(span));
                None
            }
        }
    }

    pub fn include(&mut self, span: Span) {
        if self.path(span).is_some() && !self.source.is_gathered {
            let error = Diagnostic::error("this story was given as one text, so it cannot include a file");
            self.errors.push(error.at(span).help("a program gathers a story's files with `nfg::gather`"));
        }
    }

    pub fn expr(&mut self, kind: ExprKind, span: Span) -> Expr {
        let inner = kind.operands().iter().map(|operand| operand.depth).max().unwrap_or(0);
        if self.fits(inner + 1, span) {
            Expr { kind, span, depth: inner + 1 }
        } else {
            Expr { kind: ExprKind::TooDeep, span, depth: 0 }
        }
    }

    pub fn stmt(&mut self, kind: StmtKind, span: Span) -> Stmt {
        let inner = match &kind {
            StmtKind::For { body, .. } => depth_of(body),
            StmtKind::Pick { body: then, otherwise, .. }
            | StmtKind::Chance { then, otherwise, .. }
            | StmtKind::Once { then, otherwise } => depth_of(then).max(depth_of(otherwise)),
            _ => 0,
        };
        self.stmt_of_depth(kind, span, inner + 1)
    }

    pub fn node(&mut self, name: Name, is_start: bool, display: Option<Text>, members: Vec<Member>) -> Member {
        let depth_of = |member: &Member| if let Member::Node(node) = member { node.depth } else { 0 };
        let depth = 1 + members.iter().map(depth_of).max().unwrap_or(0);
        let (members, depth) = if self.fits(depth, name.span) { (members, depth) } else { (Vec::new(), 0) };
        Member::Node(Node { name, is_start, display, members, depth })
    }

    /// An `if`, joined to the `if` that is its whole `else`.
    pub fn conditional(&mut self, condition: Expr, then: Block, mut otherwise: Block, span: Span) -> Stmt {
        let mut depth = depth_of(&then) + 1;
        let mut arms = VecDeque::new();
        if let [Stmt { kind: StmtKind::If { arms: later, otherwise: last }, depth: chain, .. }] = &mut otherwise[..] {
            depth = depth.max(*chain);
            (arms, otherwise) = (std::mem::take(later), std::mem::take(last));
        } else {
            depth = depth.max(depth_of(&otherwise) + 1);
        }
        arms.push_front((condition, then));
        self.stmt_of_depth(StmtKind::If { arms, otherwise }, span, depth)
    }

    fn stmt_of_depth(&mut self, kind: StmtKind, span: Span, depth: u32) -> Stmt {
        if self.fits(depth, span) {
            Stmt { kind, span, depth }
        } else {
            Stmt { kind: StmtKind::TooDeep, span, depth: 0 }
        }
    }

    fn fits(&mut self, depth: u32, span: Span) -> bool {
        let fits = depth <= limits::NESTING;
        if !fits && !std::mem::replace(&mut self.too_deep, true) {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            let opening = Span { start: span.start, end: span.start };
            self.errors.push(Diagnostic::error(message).at(opening).help("split it into smaller steps"));
        }
        fits
    }
}

fn depth_of(block: &Block) -> u32 {
    block.iter().map(|stmt| stmt.depth).max().unwrap_or(0)
}
