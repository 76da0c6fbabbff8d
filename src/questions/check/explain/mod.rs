//! Puts a proof into the story's own terms. Nothing here decides whether there is a finding, but all that it says
//! is true.

pub mod fate;
pub mod mechanisms;
pub mod needs;
pub mod repair;
pub mod rivals;
pub mod slack;

use super::witness::Shown;
use crate::model::interpreter::WhatIf;
use crate::model::{Model, Odds, Stmt, StmtId};
use hashbrown::HashMap;
use std::collections::VecDeque;

/// Luck by which each `chance` goes as it did in the last turn of a play, even if the turn now takes another course.
pub fn replayed_luck(model: &Model, shown: &Shown) -> impl FnMut(&Stmt, Odds) -> bool + use<> {
    let (mut letters, mut drawn) = (shown.reply.luck.iter().copied(), HashMap::<StmtId, VecDeque<bool>>::new());
    model.what_if(shown.turn.as_ref().map(|(state, action)| (state, *action)), WhatIf::default(), &mut |stmt, _| {
        let lucky = letters.next().unwrap_or_default();
        drawn.entry(stmt.id).or_default().push_back(lucky);
        lucky
    });
    move |stmt, odds| drawn.get_mut(&stmt.id).and_then(VecDeque::pop_front).unwrap_or(odds.likelier())
}
