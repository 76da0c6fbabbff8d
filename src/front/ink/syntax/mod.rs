//! From the text of an ink story to its syntax tree.

pub mod ast;
mod braces;
mod comments;
mod content;
mod declarations;
mod expressions;
mod scanner;
mod statements;

pub use expressions::RESERVED;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use comments::Stripped;
use scanner::{Parser, Shared};

pub fn parse(source: &Source) -> Result<ast::Story, Vec<Diagnostic>> {
    let mut shared = Shared::of(source);
    shared.story.top.items = parse_file(&mut shared, source.files().len() - 1);
    if shared.errors.is_empty() { Ok(shared.story) } else { Err(shared.errors) }
}

/// A condition that stands by itself at a place in the source.
pub fn parse_condition(source: &Source, span: Span) -> Result<ast::Expr, Diagnostic> {
    let (mut shared, text) = (Shared::of(source), Stripped::plain(source.slice(span), span.start as usize));
    let mut parser = Parser::new(&mut shared, &text);
    let condition = parser.required_expression("a condition")?;
    parser.end_of_line().map(|()| condition)
}

/// The files that one file includes, as written.
pub fn includes(file: &Source) -> Vec<(String, Span)> {
    let stripped = Stripped::of(file.text(), 0);
    let (mut found, mut end) = (Vec::new(), 0);
    for line in stripped.text.split_inclusive('\n') {
        end += line.len();
        if let Some(name) = line.trim_start().strip_prefix("INCLUDE").map(str::trim_start) {
            let start = end - name.len();
            found.push((name.trim_end().into(), stripped.span(start, start + name.trim_end().len())));
        }
    }
    found
}

/// Inky on Windows writes the paths of files with backslashes.
pub fn forward_slashes(path: &str) -> String {
    path.replace('\\', "/")
}

/// The parts of one file that are a `comment` or a `keyword`, for colouring it. A keyword is any line or sign of logic.
pub fn highlights(source: &Source, file: Span) -> Vec<(Span, &'static str)> {
    let stripped = Stripped::of(source.slice(file), file.start as usize);
    let (mut parts, mut end) = (Vec::new(), 0);
    for line in stripped.text.split_inclusive('\n') {
        end += line.len();
        let (start, line) = (end - line.trim_start().len(), line.trim());
        let is_logic =
            ["=", "~", "VAR ", "CONST ", "LIST ", "EXTERNAL ", "INCLUDE "].iter().any(|sign| line.starts_with(sign));
        let divert = if is_logic {
            0
        } else {
            ["->", "<-"].iter().filter_map(|arrow| line.find(arrow)).min().unwrap_or(line.len())
        };
        let bullets = line.len() - line.trim_start_matches(['*', '+', '-', ' ', '\t']).len();
        parts.extend(
            [(0, bullets), (divert, line.len())]
                .map(|(first, last)| (stripped.span(start + first, start + last), "keyword")),
        );
    }
    parts.extend(stripped.comments.iter().map(|&span| (span, "comment")));
    parts
}

fn parse_file(shared: &mut Shared, number: usize) -> Vec<ast::Item> {
    shared.included.push(number);
    let span = shared.source.files()[number].span;
    let stripped = Stripped::of(shared.source.slice(span), span.start as usize);
    let mut parser = Parser::new(shared, &stripped);
    parser.directives();
    parser.whole_file()
}

impl Shared<'_> {
    fn of(source: &Source) -> Shared<'_> {
        Shared { source, story: ast::Story::default(), errors: Vec::new(), included: Vec::new() }
    }
}
