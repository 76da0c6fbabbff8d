//! From text to the model, and from other formats to text. This floor knows no engine.

pub(crate) mod import;
pub(crate) mod include;
pub mod ink;
pub(crate) mod lower;
pub mod syntax;
