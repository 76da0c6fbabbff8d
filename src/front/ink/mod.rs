//! The front end for ink. `syntax` reads a story and `compile` turns it into `code`, which the `runtime` plays exactly.
//! `abstraction` presents the same code to the engines as a program over finite variables.

pub mod abstraction;
pub mod code;
mod compile;
pub mod faults;
pub mod graph;
pub mod play;
mod reading;
pub mod runtime;
pub mod syntax;
pub mod transcript;

pub use reading::InkGame;

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use code::Code;

/// Compiles a story, with the condition at `goal` as its goal; or gives its errors in the order of the text.
pub fn compile(source: &Source, goal: Option<Span>) -> Result<Code, Vec<Diagnostic>> {
    let goal = goal.map(|span| syntax::parse_condition(source, span)).transpose().map_err(|error| vec![error])?;
    let compiled = syntax::parse(source).and_then(|story| compile::compile(&story, goal.as_ref()));
    compiled.map_err(|mut errors| {
        errors.sort_by_key(Diagnostic::span);
        errors.dedup();
        errors.truncate(limits::ERRORS);
        errors
    })
}
