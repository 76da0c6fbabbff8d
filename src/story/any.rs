//! A story in either language, for the programs that take both.

use super::{InkStory, Story};
use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::questions::check::{Checking, Report};

#[doc(hidden)]
pub enum AnyStory {
    Nfg(Box<Story>),
    Ink(Box<InkStory>),
}

impl AnyStory {
    pub fn compile(source: &Source) -> Result<AnyStory, Vec<Diagnostic>> {
        Ok(if source.is_ink() {
            AnyStory::Ink(InkStory::compile(source)?.into())
        } else {
            AnyStory::Nfg(Story::compile(source)?.into())
        })
    }

    pub fn source(&self) -> &Source {
        match self {
            AnyStory::Nfg(story) => story.source(),
            AnyStory::Ink(story) => story.source(),
        }
    }

    /// `checking` must not begin in the middle of a game.
    pub fn check_with(&self, checking: Checking, budget: &Budget) -> Report {
        match self {
            AnyStory::Nfg(story) => story.check_with(checking, budget).unwrap_or_default(),
            AnyStory::Ink(story) => story.check_with(checking, budget),
        }
    }

    pub fn nfg(&self) -> Option<&Story> {
        if let AnyStory::Nfg(story) = self { Some(story) } else { None }
    }
}
