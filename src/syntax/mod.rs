//! From text to a syntax tree. Nothing here knows what a name means.

pub mod ast;
mod blocks;
mod braces;
mod context;
mod extensions;
mod habits;
mod highlights;
mod lexer;
mod nesting;
mod parser;
mod pasting;
mod repair;
mod text;
mod token;

pub use highlights::highlights;
pub use parser::{Parsed, includes, parse, parse_condition};
pub use text::normal_form;
pub use token::Token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/nfg.rs"
);
