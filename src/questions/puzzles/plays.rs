//! Reads the puzzles off some wins, and looks for wins that do without each.

use super::Puzzle;
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow::Reach;
use crate::model::interpreter::WhatIf;
use crate::model::play::{Game, Path};
use crate::model::*;
use crate::questions::solve::{self, Question, Shortcuts};
use hashbrown::HashSet;

pub struct Plays<'a, 'm> {
    model: &'m Model,
    task: &'a Task<'m>,
    matters: &'a [bool],
    pub puzzles: Vec<Puzzle>,
    pub plays: Vec<Play>,
}

/// A win.
#[derive(Default)]
pub struct Play {
    /// Its puzzles in order, each with the variables that it changed.
    pub deeds: Vec<(usize, Vec<VarId>)>,
    actions: HashSet<ActionId>,
    /// The state of its ending, if that has a name.
    ending: Option<VarId>,
}

impl Play {
    pub fn has(&self, puzzle: usize) -> bool {
        self.deeds.iter().any(|deed| deed.0 == puzzle)
    }

    /// Each puzzle, and the next whose command looks at what it changed; or else the last.
    pub fn successions(&self, task: &Task, puzzles: &[Puzzle]) -> Vec<(usize, usize)> {
        let reads = |(puzzle, _): &(usize, _)| {
            let own = task.moves.iter().find(|own| Some(own.action) == puzzles[*puzzle].action);
            own.map(|own| task.reads(&own.body)).unwrap_or_default()
        };
        let reads = Vec::from_iter(self.deeds.iter().map(reads));
        let succession = |(at, (puzzle, changed)): (usize, &(usize, Vec<VarId>))| {
            let mut later = (at + 1..self.deeds.len()).filter(|&later| self.deeds[later].0 != *puzzle);
            let reader = later.clone().find(|&later| changed.iter().any(|var| reads[later].contains(var)));
            Some((*puzzle, self.deeds[reader.or(later.next_back())?].0))
        };
        self.deeds.iter().enumerate().filter_map(succession).collect()
    }
}

impl<'a, 'm> Plays<'a, 'm> {
    pub fn new(model: &'m Model, task: &'a Task<'m>, matters: &'a [bool]) -> Self {
        Plays { model, task, matters, puzzles: Vec::new(), plays: Vec::new() }
    }

    /// Bans each puzzle's command in turn, and then with it each new one that takes its place, while the work lasts.
    pub fn add_other_ways(&mut self, budget: &Budget) {
        const STEPS_FOR_EACH: u64 = 1 << 20;
        let mut bans = Vec::new();
        for play in &self.plays {
            let actions = play.deeds.iter().filter_map(|deed| self.puzzles[deed.0].action);
            bans.extend(actions.map(|action| (play.ending, vec![action])));
        }
        let mut bans = indexmap::IndexSet::<_>::from_iter(bans);
        while let Some((ending, banned)) = bans.pop().filter(|_| budget.look().is_ok()) {
            let does_without =
                |play: &Play| play.ending == ending && banned.iter().all(|own| !play.actions.contains(own));
            if self.plays.iter().any(does_without) {
                continue;
            }
            let mut task = Task::win(self.model);
            task.moves.retain(|own| !banned.contains(&own.action));
            task.goal = ending.map_or(task.goal, |var| Cond::Is(var, Values::one(1)));
            let shortcuts = Shortcuts { only_searches: true, ..Shortcuts::NONE };
            let found = solve::answer(self.model, task, &Question::default(), shortcuts, &budget.share(STEPS_FOR_EACH));
            let known = self.puzzles.len();
            if found.unwrap_or_default().paths.iter().try_for_each(|win| self.add(win, budget)).is_ok() {
                let new = self.puzzles[known..].iter().filter_map(|puzzle| puzzle.action);
                bans.extend(new.map(|action| (ending, [&banned[..], &[action]].concat())));
            }
        }
    }

    /// If the budget runs out, it adds nothing.
    pub fn add(&mut self, win: &Path, budget: &Budget) -> Result<(), Stop> {
        let (model, one_way) = (self.model, self.one_way_turns(win, budget)?);
        let (mut game, mut play) = (Game::new(model, &win.start_luck, 0), Play::default());
        let mut seen: HashSet<(VarId, Value)> = game.state().iter().copied().enumerate().collect();
        let is_a_number = |var: &VarId| matches!(model.vars[*var].kind, VarKind::Counter | VarKind::Timer);
        for (turn, step) in win.steps.iter().enumerate() {
            let (before, Some(action)) = (game.state().clone(), game.play_step(step).ran.action) else { break };
            let (scripts, mut luck) =
                (|stmt: &Stmt| matches!(stmt.kind, StmtKind::Settle(_)), step.luck.iter().copied());
            let what_if = WhatIf { skips: Some(&scripts), ..WhatIf::default() };
            let Some(acted) =
                model.piece(&before, &model.actions[action].body, what_if, &mut |_, _| luck.next().unwrap_or_default())
            else {
                break;
            };
            play.actions.insert(action);
            for (action, from, to) in [(Some(action), &before, &acted), (None, &acted, game.state())] {
                let changed =
                    |&var: &VarId| self.matters[var] && !model.vars[var].kind.is_temporary() && from[var] != to[var];
                let changed = Vec::from_iter((YOU + 1..from.len()).filter(changed));
                let is_carried = |var: VarId| {
                    model.vars[var].kind == VarKind::Location
                        && [[from[YOU], CARRIED], [CARRIED, from[YOU]]].contains(&[from[var], to[var]])
                };
                let crossing = (one_way.contains(&turn) && from[YOU] != to[YOU]).then_some(&YOU);
                let is_new = |&&var: &&VarId| !is_a_number(&var) && !is_carried(var) && seen.insert((var, to[var]));
                let mut facts =
                    Vec::from_iter(crossing.into_iter().chain(&changed).filter(is_new).map(|&var| (var, to[var])));
                // A named ending says more than that the story is won, and a `once` says least.
                if facts.iter().any(|(var, _)| model.endings.iter().any(|ending| ending.var == *var)) {
                    facts.retain(|(var, _)| *var != model.ending);
                }
                facts.retain(|&(var, _)| action.is_some() || !model.is_a_once(var));
                let counts =
                    action.is_some() && from[YOU] == to[YOU] && !changed.is_empty() && changed.iter().all(is_a_number);
                if counts || !facts.is_empty() {
                    play.deeds.push((self.puzzle(action, facts), changed));
                }
            }
        }
        play.ending = model.endings.iter().map(|ending| ending.var).find(|&var| game.state()[var] == 1);
        play.deeds.extend(play.ending.map(|var| (self.puzzle(None, vec![(var, 1)]), Vec::new())));
        if let Some((last, _)) = play.deeds.last() {
            self.puzzles[*last].is_last = true;
        }
        self.plays.push(play);
        Ok(())
    }

    /// Its number, whether it is new or not.
    fn puzzle(&mut self, action: Option<ActionId>, mut facts: Vec<(VarId, Value)>) -> usize {
        let is_it = |known: &Puzzle| known.action == action && (action.is_some() || known.facts[0] == facts[0]);
        let number = self.puzzles.iter().position(is_it).unwrap_or(self.puzzles.len());
        match self.puzzles.get_mut(number) {
            Some(known) if action.is_some() && !known.facts.is_empty() => {
                facts.retain(|fact| !known.facts.contains(fact));
                known.facts.extend(facts);
            }
            Some(_) => {}
            None => self.puzzles.push(Puzzle { action, facts, ..Puzzle::default() }),
        }
        number
    }

    /// The turns after which the story goes on, and it is proved that the player cannot get back to the room just left.
    fn one_way_turns(&self, win: &Path, budget: &Budget) -> Result<HashSet<usize>, Stop> {
        let (mut game, mut moves) = (Game::new(self.model, &win.start_luck, 0), Vec::new());
        for (turn, step) in win.steps.iter().enumerate() {
            let left = game.state()[YOU];
            game.play_step(step);
            if game.state()[YOU] != left && game.state()[self.model.ending] == PLAYING {
                moves.push((turn, left, game.state().clone()));
            }
        }
        // A room in reach later is in reach earlier too, so going backwards takes about one pass for each act.
        let (mut in_reach, mut turns) = (Values::default(), HashSet::new());
        for (turn, left, state) in moves.into_iter().rev() {
            if !in_reach.contains(left) {
                in_reach = Reach::of(&self.task.clone().from_state(state), budget)?.domains.swap_remove(YOU);
                turns.extend((!in_reach.contains(left)).then_some(turn));
            }
        }
        Ok(turns)
    }
}
