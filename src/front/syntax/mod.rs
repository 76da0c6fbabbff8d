//! From text to a syntax tree. Nothing here knows what a name means.

pub mod ast;
mod blocks;
mod braces;
mod context;
mod extensions;
mod fill_ins;
mod format;
mod habits;
mod highlights;
mod lexer;
mod nesting;
mod parser;
mod pasting;
mod repair;
mod text;
mod token;

pub use crate::base::words::normal_form;
pub use blocks::standard_blocks;
pub use context::{WORDS, tokens};
pub use format::format;
pub use highlights::highlights;
pub use parser::{Parsed, includes, parse, parse_as_written, parse_condition};
pub use pasting::parameters_in;
pub use token::{KEYWORDS, Lexeme, Token};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all)]
    grammar,
    "/nfg.rs"
);
