//! What `play` and `solve` do with an ink story.

pub mod play;
pub mod solve;

use super::{Exit, refuse};
use nfg::Diagnostic;

/// Fails if one of a command's flags has been given that means nothing for ink.
pub fn refuse_flags(flags: &[(&str, bool)]) -> Exit<()> {
    match flags.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => {
            Err(refuse(Diagnostic::error(format!("`{flag}` is for .nfg stories, and cannot be used with ink"))))
        }
        None => Ok(()),
    }
}
