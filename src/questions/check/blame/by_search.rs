//! Lays the blame for one fatal turn, by searching. A rank that a search cannot decide is passed over, so the verdict is
//! the likeliest, where that of `by_sets` is certain. That the turn is fatal has been proved either way.

use super::holding::idle_turn;
use super::{Suspect, Verdict};
use crate::base::budget::Budget;
use crate::engines::dataflow;
use crate::model::interpreter::WhatIf;
use crate::model::*;
use crate::questions::check::explain::fate::{self, Fate};
use crate::questions::check::explain::replayed_luck;
use crate::questions::check::oracle::{Oracle, Standing, calmed};
use crate::questions::check::witness::{Found, Shown};
use crate::questions::check::{Blame, Checker};
use crate::questions::solve::is_reachable;
use hashbrown::HashSet;

/// A point in a turn: its state, and the first stage that is still to run.
#[derive(Clone, Copy)]
struct Moment<'s> {
    state: &'s State,
    stage: usize,
}

struct Judge<'j, 'a> {
    checker: &'j Checker<'a>,
    oracle: &'j mut Oracle<'a>,
    task: Task<'a>,
    holdable: Vec<Suspect>,
    /// For each search.
    steps: u64,
    budget: &'j Budget<'j>,
    /// Whether a search that gave up has been taken for a no.
    has_guessed: bool,
}

/// `None` if it is not known whether the turn would be fatal with all time held back, or whether a mark excuses it.
pub fn verdict<'a>(
    checker: &Checker<'a>,
    oracle: &mut Oracle<'a>,
    shown: &Shown,
    steps: u64,
    budget: &Budget,
) -> Found<Verdict> {
    let (model, suspects, task) = (checker.model, &checker.suspects, checker.task(Watch::Nothing));
    let Some((before, action)) = &shown.turn else { return Ok(Some(suspects.for_its_deed(model, Suspect::Start))) };
    if let Some(waiver) = suspects.waiver(model, suspects.of_action(*action)) {
        return Ok(Some(Verdict::Waived(waiver)));
    }
    let left = suspects.left_in(&dataflow::sliced(&task, budget)?, model);
    let holdable = suspects.to_hold(model, budget)?.iter().copied().filter(|own| left.contains(own)).collect();
    let mut judge = Judge { checker, oracle, task, holdable, steps, budget, has_guessed: false };
    let verdict = weigh(&mut judge, shown, (before, action), &left)?;
    // A guess at the cause will do, but not a guess that a dead end is unmeant.
    let may_be_meant = left.iter().any(|&suspect| suspects.waiver(model, suspect).is_some());
    Ok(verdict.filter(|_| !(judge.has_guessed && may_be_meant)))
}

fn weigh(
    judge: &mut Judge,
    shown: &Shown,
    (before, action): (&State, &ActionId),
    left: &HashSet<Suspect>,
) -> Found<Verdict> {
    let (model, suspects) = (judge.checker.model, &judge.checker.suspects);
    let mut letters = shown.reply.luck.iter().copied();
    let states = model.stages(before, *action, &mut |_, _| letters.next().unwrap_or_default());
    let stages_run = model.after_turn.len() - model.after(*action).len();
    let moment = |piece: usize| Moment { state: &states[piece], stage: stages_run + piece };
    let moments = Vec::from_iter((0..states.len()).map(moment));
    let Some((piece, rank)) = judge.fatal_piece(&moments)? else { return Ok(None) };

    let named = judge.holdable.get(rank).copied();
    let (code, earlier) = (model.pieces(*action).nth(piece).unwrap_or_default(), piece.checked_sub(1));
    let is_started = |clock: &super::Clock| {
        clock.can_be_started_by(model, code)
            && !clock.is_running(before)
            && clock.is_running(&states[piece])
            && clock.wound.contains(states[piece][clock.var])
    };
    if let Some(named) = named.filter(|&named| !suspects.clock(named).is_some_and(is_started)) {
        return judge.on_time(named, moment(piece), shown.game.state());
    }
    for accomplice in suspects.accomplices(model).into_iter().filter(|own| left.contains(own)) {
        let skips = |stmt: &Stmt| suspects.of_statement(stmt) == Some(accomplice);
        let (what_if, start) =
            (WhatIf { skips: Some(&skips), ..WhatIf::default() }, earlier.map_or(before, |at| &states[at]));
        let Some(state) = model.piece(start, code, what_if, &mut replayed_luck(model, shown)) else { continue };
        let held = judge.holdable[..rank].to_vec();
        if state == states[piece] {
            continue;
        }
        if judge.can_win(Moment { state: &state, ..moment(piece) }, &held)? == Some(true) {
            return Ok(Some(suspects.for_its_deed(model, accomplice)));
        }
    }
    Ok(Some(
        suspects.for_its_deed(model, earlier.map_or(suspects.of_action(*action), |stage| suspects.of_stage(stage))),
    ))
}

impl<'a> Judge<'_, 'a> {
    fn has_luck(&self, moment: Moment) -> bool {
        let mut has_luck = false;
        walk(&self.task.after_turn[moment.stage..], &self.task.routines, &mut |stmt| {
            has_luck |= matches!(stmt.kind, StmtKind::Chance { .. })
        });
        has_luck
    }

    /// The place of the first moment of a fatal turn that cannot win, and its [`Self::rank`].
    fn fatal_piece(&mut self, moments: &[Moment]) -> Found<(usize, usize)> {
        // Only luck that is still to be drawn can make a part of the turn better than its end.
        let settled = moments.iter().position(|&moment| !self.has_luck(moment)).unwrap_or(moments.len() - 1);
        let (mut piece, mut is_proved) = (settled, true);
        for (earlier, &moment) in moments[..settled].iter().enumerate() {
            let can_win = self.can_win(moment, &[])?;
            if can_win != Some(true) {
                (piece, is_proved) = (earlier, can_win.is_some());
                break;
            }
        }
        let Some(rank) = self.rank(moments[piece])? else { return Ok(None) };
        if is_proved || rank == self.holdable.len() {
            return Ok(Some((piece, rank)));
        }
        // Holding time back may only have made the search easier. Luck that spoils the story even so is the cause.
        let held = self.holdable[..=rank].to_vec();
        let mut spoilt = None;
        for later in (piece + 1..=settled).rev() {
            if self.can_win(moments[later], &held)? != Some(false) {
                break;
            }
            spoilt = Some(later);
        }
        let Some(spoilt) = spoilt else { return Ok(Some((piece, rank))) };
        Ok(self.rank(moments[spoilt])?.map(|rank| (spoilt, rank)))
    }

    /// The place in `holdable` of the last that must be held back, or their number if that would not be enough.
    fn rank(&mut self, moment: Moment) -> Found<usize> {
        let all = self.holdable.clone();
        for last in 0..all.len() {
            match self.can_win(moment, &all[..=last])? {
                Some(true) => return Ok(Some(last)),
                None if last + 1 == all.len() => return Ok(None),
                _ => {}
            }
        }
        Ok(Some(all.len()))
    }

    fn can_win(&mut self, moment: Moment, held: &[Suspect]) -> Found<bool> {
        let suspects = &self.checker.suspects;
        if held.is_empty() && moment.stage == self.task.after_turn.len() {
            let standing = self.oracle.standing(moment.state, self.steps, self.budget)?;
            self.has_guessed |= matches!(standing, Standing::Unknown);
            return Ok(match standing {
                Standing::Winnable(_) => Some(true),
                Standing::Dead => Some(false),
                Standing::Unknown => None,
            });
        }
        // To hold them back always is far the easier search, and nearly always enough.
        let rest = Task {
            start: self.task.after_turn[moment.stage..].to_vec(),
            initial: moment.state.clone(),
            ..self.task.clone()
        };
        let absent = suspects.absent(&rest, held);
        if let Some(calm) = calmed(&absent)
            && self.decide(calm)? == Some(true)
        {
            return Ok(Some(true));
        }
        let always = self.decide(absent)?;
        let at_will =
            if always == Some(true) || held.is_empty() { always } else { self.decide(suspects.optional(&rest, held))? };
        self.has_guessed |= at_will.is_none();
        Ok(at_will.or(always))
    }

    fn decide(&self, task: Task) -> Found<bool> {
        self.budget.attempt(self.steps, |share| is_reachable(task, share))
    }

    fn on_time(&mut self, named: Suspect, moment: Moment, end: &State) -> Found<Verdict> {
        let (model, suspects) = (self.checker.model, &self.checker.suspects);
        if let Some(waiver) = suspects.waiver(model, named) {
            return Ok(Some(Verdict::Waived(waiver)));
        }
        for agent in suspects.agents(model) {
            if self.can_win(moment, &[agent])? == Some(true) {
                return Ok(Some(suspects.for_its_deed(model, agent)));
            }
        }
        if suspects.clock(named).is_none() {
            return Ok(Some(Verdict::Blamed(named, Blame::Event)));
        }
        let playing = Task { goal: model.playing().negated(), ..self.task.clone().from_state(end.clone()) };
        let waiting = Task { moves: vec![idle_turn(model.actions.len(), &playing)], ..playing.clone() };
        let Some(time_ends_it) = self.decide(waiting)? else { return Ok(None) };
        let wanders = match time_ends_it {
            true => false,
            false => match fate::of(&dataflow::sliced(&self.task, self.budget)?, end, self.budget)? {
                Some(fate) => fate == Fate::Wanders,
                None => return Ok(None),
            },
        };
        let lingers = wanders || self.decide(playing)? == Some(false);
        Ok(Some(if lingers { Verdict::Blamed(named, Blame::Clock) } else { Verdict::Deadline(named) }))
    }
}
