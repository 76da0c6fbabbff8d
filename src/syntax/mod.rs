//! From text to a syntax tree. Nothing here knows what a name means.

pub mod ast;
mod braces;
mod habits;
mod lexer;
mod nesting;
mod parser;
mod repair;
mod text;
mod token;

pub use parser::{Parsed, parse, parse_condition};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/nfg.rs"
);
