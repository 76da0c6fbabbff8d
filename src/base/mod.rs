//! Texts, errors and limits. This floor knows nothing of stories.

pub mod budget;
pub mod decoding;
pub mod diagnostic;
pub mod limits;
pub mod source;
#[doc(hidden)]
pub mod threshold;
#[doc(hidden)]
pub mod words;
