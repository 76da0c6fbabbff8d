//! Sorts a state's successors into the queues.

use super::Tools;
use super::attempt::{Attempt, BY_MILESTONE, BY_PLAN, Rating};
use super::features::Atom;
use crate::engines::search::pool::StateId;
use crate::engines::search::{Space, Turn};
use crate::model::program::*;
use smallvec::SmallVec;

/// The state that is being expanded.
struct Parent {
    id: Option<StateId>,
    rating: Rating,
    state: Box<[u64]>,
    atoms: Vec<Atom>,
}

impl Attempt {
    /// Queues the buffered turns, stopping at the first goal.
    pub fn take_in(&mut self, from: Option<(StateId, Rating)>, tools: &mut Tools) -> Option<StateId> {
        let (space, buffer) = (tools.space, std::mem::take(&mut tools.turns));
        let turns: Vec<Turn> = buffer.iter().collect();
        let state: Box<[u64]> =
            from.map_or(turns.first().map(|turn| turn.state), |(id, _)| Some(self.pool.get(id)))?.into();
        let parent = Parent {
            id: from.map(|(id, _)| id),
            rating: from.map(|(_, rating)| rating).unwrap_or_default(),
            atoms: tools.features.atoms(space, &state),
            state,
        };
        let level = parent.rating.level;
        if parent.id.is_some_and(|id| self.visits[id as usize].judged_at != Some(level)) {
            self.seen.entry(level).or_default().add(&parent.atoms, &parent.atoms, tools.features.count);
        }
        let ending = tools.estimator.relaxed.ending;
        for outcomes in turns.chunk_by(|a, b| a.action == b.action) {
            let fuss = |turn: &Turn| match from {
                None => (false, (turn.surprisal * 100.0) as u32),
                _ => (
                    space.value(turn.state, ending) == LOST,
                    tools.features.clocks.fuss(space, &parent.state, turn.state),
                ),
            };
            let fusses: SmallVec<[_; 8]> = outcomes.iter().map(fuss).collect();
            for (turn, fuss) in outcomes.iter().zip(&fusses) {
                let (id, is_new) = self.reach(turn.state, parent.id.map(|id| (id, turn.action)), tools);
                if is_new && space.is_goal(turn.state) {
                    return Some(id);
                }
                self.visits[id as usize].is_closed |= space.value(turn.state, ending) != PLAYING;
                self.sort(&parent, turn, (id, is_new), Some(fuss) == fusses.iter().min(), tools);
            }
        }
        tools.turns = buffer;
        None
    }

    fn sort(&mut self, parent: &Parent, turn: &Turn, (id, is_new): (StateId, bool), is_quiet: bool, tools: &mut Tools) {
        let Tools { space, estimator, features, .. } = &*tools;
        let (Rating { level, estimate }, visit) = (parent.rating, &self.visits[id as usize]);
        let is_planned = parent.id.is_none() || estimator.preferred.binary_search(&turn.action).is_ok();
        let is_preferred = is_planned && (is_quiet || estimator.would_wait);
        if visit.is_closed || !is_new && !is_preferred {
            return;
        }
        let (marks, depth) = (visit.marks, visit.depth);
        let number = self.situations.find(marks.puzzles, level);
        let (new, all) = features.changes(space, [&parent.state, turn.state], &parent.atoms);
        let depth = depth + self.temper.noise(&mut tools.dice);
        if is_preferred {
            self.prefer(id, number, parent.rating, depth);
        }
        if is_new {
            self.visits[id as usize].judged_at = Some(level);
            let novelty = self.seen.entry(level).or_default().add(&new, &all, tools.features.count) as u32;
            self.queues[BY_MILESTONE]
                .push([novelty, level, estimate.chores, estimate.to_milestone, estimate.turns, depth], id);
            self.queues[BY_PLAN].push([novelty, 0, 0, 0, estimate.turns, depth], id);
            self.situations.all[number].queues[1].push([0, level, 0, 0, estimate.turns, depth], id);
        }
        self.situations.schedule(number, &mut tools.dice);
    }
}
