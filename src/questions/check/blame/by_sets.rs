//! Lays the blame for every fatal turn at once, on sets of states.
//!
//! The story is explored again with a choice at the head of each suspect: to run it, or to hold it back. Each choice
//! leaves a mark on its rule, so the real story and each rank are just different subsets of the same rules.

use super::holding::{either, idle_turn};
use super::{Suspect, Verdict};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::engines::symbolic::{self, EMPTY, ENDED, Event, Explorer, IDLE, Reductions, Rules, Set};
use crate::model::play::Response;
use crate::model::*;
use crate::questions::check::state_space::StateSpace;
use crate::questions::check::witness::{Found, Shown};
use crate::questions::check::{Blame, Checker};
use indexmap::IndexMap;

/// Some turns that have one verdict: those that begin in `from` by `rule`, go on into `to`, and end in `ends`.
#[derive(Clone, Copy)]
pub struct Turns {
    /// `None` for `start`.
    rule: Option<usize>,
    from: Set,
    to: Set,
    ends: Set,
}

pub type Verdicts = IndexMap<Verdict, Turns>;

impl Turns {
    pub fn show<'a>(self, checker: &Checker<'a>, space: &mut StateSpace) -> Found<Shown<'a>> {
        let is_it = |space: &StateSpace, shown: &Shown| {
            let could_win = shown.turn.as_ref().is_none_or(|(before, _)| space.contains(self.from, before));
            shown.reply.response == Response::Accepted && could_win && space.contains(self.ends, shown.game.state())
        };
        match self.rule {
            Some(rule) => checker.play_through(space, rule, (self.from, self.to), is_it),
            None => checker.play_out(space, None, is_it),
        }
    }
}

/// The verdicts if each point of no return were its action's own fault, as it is when [`others`] finds none.
pub fn on_actions(checker: &Checker, space: &mut StateSpace) -> Result<Verdicts, Stop> {
    let (model, suspects) = (checker.model, &checker.suspects);
    let (to, mut verdicts) = (space.on_the_way_to(space.dead)?, Verdicts::new());
    let turns = |rule| Turns { rule, from: space.winning, to, ends: space.dead };
    for rule in space.explorer.crossing(&space.commands(), space.winning, to)? {
        if let Some(action) = space.explorer.label(rule).action {
            verdicts.entry(suspects.for_its_deed(model, suspects.of_action(action))).or_insert(turns(Some(rule)));
        }
    }
    if space.starts_in(to) {
        verdicts.insert(suspects.for_its_deed(model, Suspect::Start), turns(None));
    }
    Ok(verdicts)
}

/// The suspects that may take the blame from the actions of `verdicts`.
pub fn others(checker: &Checker, space: &StateSpace, verdicts: &Verdicts) -> Result<Vec<Suspect>, Stop> {
    let (model, suspects, task, budget) = (checker.model, &checker.suspects, &space.task, &space.explorer.spare());
    let is_fatal =
        |action: ActionId| verdicts.contains_key(&Verdict::Blamed(suspects.of_action(action), Blame::Action));
    let fatal: Vec<&Move> = task.moves.iter().filter(|candidate| is_fatal(candidate.action)).collect();
    if fatal.is_empty() {
        return Ok(Vec::new());
    }
    let left = suspects.left_in(task, model);
    let holdable = Vec::from_iter(suspects.to_hold(model, budget)?.iter().copied().filter(|own| left.contains(own)));
    let mut involved = if holdable.is_empty() { Vec::new() } else { suspects.agents(model) };
    let stages = if holdable.is_empty() { &[] } else { &task.after_turn[..] };
    for body in fatal.iter().map(|candidate| &candidate.body[..]).chain([stages]) {
        walk(body, &task.routines, &mut |stmt| match &stmt.kind {
            StmtKind::Settle(scripts) => {
                involved.extend(scripts.iter().filter_map(|&(flag, _)| match task.signature.roles[flag] {
                    Role::Waiting(script) => Some(Suspect::Script(script)),
                    _ => None,
                }))
            }
            _ => involved.extend(suspects.of_statement(stmt)),
        });
    }
    let accomplices =
        suspects.accomplices(model).into_iter().filter(|own| left.contains(own) && involved.contains(own));
    Ok(holdable.into_iter().chain(accomplices).collect())
}

/// What a rule of the instrumented task chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    /// To go on to this stage.
    Gate(usize),
    Run(Suspect),
    Hold(Suspect),
}

/// The verdicts on the turns of unmarked actions, and the state space that they are in.
pub fn on_everything<'a>(
    checker: &Checker<'a>,
    real: &StateSpace<'a>,
    others: &[Suspect],
    budget: Budget<'a>,
) -> Result<(StateSpace<'a>, Verdicts), Stop> {
    let (holdable, accomplices): (Vec<Suspect>, Vec<Suspect>) = others.iter().partition(|own| !own.is_an_accomplice());
    let has_gate = |&stage: &usize| {
        holdable.iter().any(|own| *own == Suspect::Thread(stage) || stage == 0 && matches!(own, Suspect::Timer(_)))
    };
    let gates: Vec<usize> = (0..checker.model.after_turn.len()).filter(has_gate).collect();
    let pairs = others.iter().flat_map(|&suspect| [Choice::Run(suspect), Choice::Hold(suspect)]);
    let choices: Vec<Choice> = gates.iter().copied().map(Choice::Gate).chain(pairs).collect();

    let task = checker.sliced(&instrumented(checker, &choices, &budget)?, &budget)?;
    let reductions = Reductions { background: real.reductions.background && holdable.is_empty(), ..real.reductions };
    let mut explorer = Explorer::new(&task, reductions, budget)?;
    let rules = RuleBook::of(&explorer, &choices, checker.model.actions.len());
    let real_turns = [rules.commands.clone(), rules.within(&[], None)];
    let play = real_turns.concat();
    let reachable = match explorer.over_approximates() {
        true => explorer.reachable()?,
        false => explorer.reach(Rules::Listed(&play), explorer.initial, None)?,
    };
    let (idle, won) = (explorer.idle(reachable)?, explorer.satisfying(reachable, None)?);
    let winning = explorer.reach_back(Rules::Listed(&play), won, reachable)?;
    let dead = explorer.without(idle, winning)?;
    let mut space = StateSpace {
        task,
        reductions,
        explorer,
        real_turns: Some(real_turns),
        reachable,
        live: reachable,
        idle,
        won,
        winning,
        dead,
    };

    let mut judge = Judge::new(checker, &mut space, rules, holdable, accomplices)?;
    judge.all(&gates)?;
    let verdicts = judge.verdicts;
    Ok((space, verdicts))
}

fn instrumented<'a>(checker: &Checker<'a>, choices: &[Choice], budget: &Budget) -> Result<Task<'a>, Stop> {
    let (suspects, real) = (&checker.suspects, checker.task(Watch::Nothing));
    let mark = |choice: Choice| Some(Stmt::ghost(StmtKind::Mark(choices.iter().position(|&own| own == choice)?)));
    let mut task =
        suspects.rewrite(&real, &|suspect, stmt| match [Choice::Run(suspect), Choice::Hold(suspect)].map(mark) {
            [Some(run), Some(hold)] => vec![either(vec![run, stmt], vec![hold])],
            _ => vec![stmt],
        });
    for stage in &mut task.after_turn {
        let index = checker.model.after_turn.iter().position(|own| begins(stage, own.id));
        if let Some(gate) = index.and_then(|index| mark(Choice::Gate(index))) {
            let never = Stmt::ghost(StmtKind::Guard(Cond::Const(false), Failure::Refusal(None)));
            *stage = either(vec![gate, stage.clone()], vec![never]);
        }
    }
    let clocks =
        choices.iter().filter_map(|choice| if let Choice::Run(own) = choice { suspects.clock(*own) } else { None });
    let tests = clocks.flat_map(|clock| clock.running.iter().cloned().chain([(clock.var, clock.wound.clone())]));
    task.probes = tests.map(|(var, values)| Cond::Is(var, values)).collect();
    if choices.iter().any(|choice| matches!(choice, Choice::Gate(_))) {
        // The gates would keep rooms from merging, so a move that sets no stage going gets a twin that skips them.
        let sliced = dataflow::sliced(&real, budget)?;
        let quiet = sliced
            .moves
            .iter()
            .zip(symbolic::quiet_moves(&sliced))
            .filter(|(own, is_quiet)| *is_quiet && own.takes_time);
        let twins = Vec::from_iter(quiet.map(|(own, _)| Move { takes_time: false, ..task.moves[own.action].clone() }));
        task.moves.extend(twins);
        task.moves.push(idle_turn(checker.model.actions.len(), &task));
    }
    Ok(task)
}

/// Whether a stage is the one with this id, or a choice about that one.
fn begins(stage: &Stmt, id: StmtId) -> bool {
    stage.id == id || stage.id == 0 && stage.blocks().flatten().any(|inner| inner.id == id)
}

/// The rules of play, by what they choose.
struct RuleBook {
    commands: Vec<usize>,
    idle_turns: Vec<usize>,
    /// Those within a turn, each with its choice if it makes one.
    inner: Vec<(usize, Option<Choice>)>,
}

impl RuleBook {
    fn of(explorer: &Explorer, choices: &[Choice], idle_turn: ActionId) -> RuleBook {
        let mut book = RuleBook { commands: Vec::new(), idle_turns: Vec::new(), inner: Vec::new() };
        for rule in explorer.rules_where(|label| !label.is_probe) {
            let label = explorer.label(rule);
            let choice = |event: &Event| if let Event::Reached(mark, _) = event { Some(choices[*mark]) } else { None };
            match label.action {
                Some(action) if action == idle_turn => book.idle_turns.push(rule),
                Some(_) => book.commands.push(rule),
                None => book.inner.push((rule, label.events.iter().find_map(choice))),
            }
        }
        book
    }

    fn choosing(&self, is_wanted: impl Fn(Option<Choice>) -> bool) -> Vec<usize> {
        self.inner.iter().filter(|(_, choice)| is_wanted(*choice)).map(|(rule, _)| *rule).collect()
    }

    /// Those within a turn in which `held` may be held back, and `absent` must be.
    fn within(&self, held: &[Suspect], absent: Option<Suspect>) -> Vec<usize> {
        self.choosing(|choice| RuleBook::allows(choice, held, absent))
    }

    /// Those within one piece of such a turn.
    fn within_a_piece(&self, absent: Option<Suspect>) -> Vec<usize> {
        self.choosing(|choice| !matches!(choice, Some(Choice::Gate(_))) && RuleBook::allows(choice, &[], absent))
    }

    fn allows(choice: Option<Choice>, held: &[Suspect], absent: Option<Suspect>) -> bool {
        match choice {
            Some(Choice::Hold(suspect)) => held.contains(&suspect) || absent == Some(suspect),
            Some(Choice::Run(suspect)) => absent != Some(suspect),
            _ => true,
        }
    }
}

/// One piece of the fatal turns: their action, or a stage.
#[derive(Clone, Copy)]
struct Piece {
    /// `None` for the action.
    stage: Option<usize>,
    /// The states within it.
    own: Set,
    /// Those, and the states of the earlier pieces that can still win.
    so_far: Set,
}

struct Judge<'j, 'a> {
    checker: &'j Checker<'a>,
    space: &'j mut StateSpace<'a>,
    rules: RuleBook,
    holdable: Vec<Suspect>,
    accomplices: Vec<Suspect>,
    /// The commands of the actions that have no mark.
    unmarked: Vec<usize>,
    /// The states within the fatal turns; and all that can follow them if anything is held back.
    fatal: Set,
    universe: Set,
    /// The states of each rank or a lower one.
    ranks: Vec<Set>,
    /// The phases that a piece can end in.
    boundaries: Values,
    verdicts: Verdicts,
}

impl<'j, 'a> Judge<'j, 'a> {
    fn new(
        checker: &'j Checker<'a>,
        space: &'j mut StateSpace<'a>,
        rules: RuleBook,
        holdable: Vec<Suspect>,
        accomplices: Vec<Suspect>,
    ) -> Result<Self, Stop> {
        let (model, suspects, explorer) = (checker.model, &checker.suspects, &mut space.explorer);
        let is_unmarked = |&rule: &usize| {
            explorer
                .label(rule)
                .action
                .is_some_and(|action| suspects.waiver(model, suspects.of_action(action)).is_none())
        };
        let (unmarked, real) =
            (Vec::from_iter(rules.commands.iter().copied().filter(is_unmarked)), rules.within(&[], None));
        let doomed = explorer.reach_back(Rules::Listed(&real), space.dead, space.reachable)?;
        let begun = explorer.step(Rules::Listed(&unmarked), space.winning)?;
        let begun = explorer.intersection(begun, doomed)?;
        let fatal = explorer.reach(Rules::Listed(&real), begun, Some(doomed))?;

        let mut universe = fatal;
        for &accomplice in &accomplices {
            let without = explorer.reach(Rules::Listed(&rules.within(&[accomplice], None)), fatal, None)?;
            universe = explorer.union(universe, without)?;
        }
        let play = |held: &[Suspect]| [&rules.commands[..], &rules.within(held, None)].concat();
        universe =
            explorer.reach(Rules::Listed(&play(&[&holdable[..], &suspects.agents(model)].concat())), universe, None)?;
        let (mut ranks, mut winning) = (Vec::new(), explorer.satisfying(universe, None)?);
        for rank in 0..=holdable.len() {
            winning = explorer.reach_back(Rules::Listed(&play(&holdable[..rank])), winning, universe)?;
            ranks.push(winning);
        }
        let gates = rules.choosing(|choice| matches!(choice, Some(Choice::Gate(_))));
        let before_gates = gates.iter().map(|&gate| explorer.system.phase_before(&explorer.system.rules[gate]));
        let (boundaries, verdicts) = (before_gates.chain([IDLE, ENDED]).collect(), Verdicts::new());
        Ok(Judge {
            checker,
            space,
            rules,
            holdable,
            accomplices,
            unmarked,
            fatal,
            universe,
            ranks,
            boundaries,
            verdicts,
        })
    }

    fn at_a_boundary(&mut self, set: Set) -> Result<Set, Stop> {
        let explorer = &mut self.space.explorer;
        explorer.select(set, &[(explorer.system.phase, self.boundaries.clone())])
    }

    /// Follows the fatal turns piece by piece, each to the first piece after which it cannot win.
    fn all(&mut self, gates: &[usize]) -> Result<(), Stop> {
        let (mut alive, mut earlier) = (self.space.winning, EMPTY);
        for stage in [None].into_iter().chain(gates.iter().copied().map(Some)) {
            let first = match stage {
                Some(stage) => self.rules.choosing(|choice| choice == Some(Choice::Gate(stage))),
                None => self.unmarked.clone(),
            };
            let explorer = &mut self.space.explorer;
            let begun = explorer.step(Rules::Listed(&first), alive)?;
            let begun = explorer.intersection(begun, self.fatal)?;
            let own = explorer.reach(Rules::Listed(&self.rules.within_a_piece(None)), begun, Some(self.fatal))?;
            let piece = Piece { stage, own, so_far: explorer.union(earlier, own)? };
            let ends = self.at_a_boundary(own)?;
            let explorer = &mut self.space.explorer;
            let lost = explorer.without(ends, self.ranks[0])?;
            (alive, earlier) = (explorer.without(ends, lost)?, explorer.intersection(piece.so_far, self.ranks[0])?);
            self.by_rank(piece, lost)?;
        }
        Ok(())
    }

    fn by_rank(&mut self, piece: Piece, mut lost: Set) -> Result<(), Stop> {
        let (winning, last) = (self.space.winning, self.holdable.len());
        for rank in 1..=last {
            let (suspect, explorer) = (self.holdable[rank - 1], &mut self.space.explorer);
            let own = explorer.intersection(lost, self.ranks[rank])?;
            lost = explorer.without(lost, own)?;
            let Some(clock) = self.checker.suspects.clock(suspect) else {
                self.on_time(piece, suspect, winning, own)?;
                continue;
            };
            let model = self.checker.model;
            let can_start =
                piece.stage.is_none_or(|stage| clock.can_be_started_by(model, &model.after_turn[stage..=stage]));
            let running = if can_start { explorer.select(own, &clock.running)? } else { EMPTY };
            let fresh = explorer.select(running, &[(clock.var, clock.wound.clone())])?;
            let (worn, was_running) = (explorer.without(own, fresh)?, explorer.select(winning, &clock.running)?);
            let was_at_rest = explorer.without(winning, was_running)?;
            self.on_the_piece(piece, was_at_rest, fresh, self.ranks[rank - 1])?;
            self.on_time(piece, suspect, was_running, fresh)?;
            self.on_time(piece, suspect, winning, worn)?;
        }
        self.on_the_piece(piece, winning, lost, self.ranks[last])
    }

    /// Blames a piece for its turns from `from` to `lost`, unless it would have ended in `better` but for an accomplice.
    fn on_the_piece(&mut self, mut piece: Piece, from: Set, mut lost: Set, better: Set) -> Result<(), Stop> {
        let (model, suspects) = (self.checker.model, &self.checker.suspects);
        for accomplice in self.accomplices.clone() {
            if lost == EMPTY {
                break;
            }
            let (rules, ends) = (self.rules.within_a_piece(Some(accomplice)), self.at_a_boundary(self.universe)?);
            let (holds, explorer) =
                (self.rules.choosing(|own| own == Some(Choice::Hold(accomplice))), &mut self.space.explorer);
            let no_better = explorer.without(ends, better)?;
            let may_fail = explorer.reach_back(Rules::Listed(&rules), no_better, self.universe)?;
            let may_end = explorer.reach_back(Rules::Listed(&rules), ends, self.universe)?;
            let saved = explorer.without(may_end, may_fail)?;
            let guilty = explorer.step_back(Rules::Listed(&holds), saved, piece.own)?;
            let real = self.rules.within_a_piece(None);
            let on_the_way = explorer.reach_back(Rules::Listed(&real), lost, piece.so_far)?;
            let culpable = explorer.intersection(guilty, on_the_way)?;
            let after = explorer.reach(Rules::Listed(&real), culpable, Some(on_the_way))?;
            let after = explorer.intersection(after, lost)?;
            self.note(piece, (from, culpable), after, |_| suspects.for_its_deed(model, accomplice))?;
            let explorer = &mut self.space.explorer;
            (piece.so_far, lost) = (explorer.without(piece.so_far, guilty)?, explorer.without(lost, guilty)?);
        }
        let suspect = |action| piece.stage.map_or(suspects.of_action(action), |stage| suspects.of_stage(stage));
        self.note(piece, (from, lost), lost, |action| suspects.for_its_deed(model, suspect(action)))
    }

    /// Blames a timer or a thread for going on.
    fn on_time(&mut self, piece: Piece, suspect: Suspect, from: Set, mut lost: Set) -> Result<(), Stop> {
        let (model, suspects) = (self.checker.model, &self.checker.suspects);
        if lost == EMPTY {
            return Ok(());
        } else if suspects.waiver(model, suspect).is_some() {
            return self.note(piece, (from, lost), lost, |_| suspects.for_its_deed(model, suspect));
        }
        for agent in suspects.agents(model) {
            let (play, explorer) =
                ([&self.rules.commands[..], &self.rules.within(&[agent], None)].concat(), &mut self.space.explorer);
            let winning = explorer.reach_back(Rules::Listed(&play), self.ranks[0], self.universe)?;
            let meant = explorer.intersection(lost, winning)?;
            lost = explorer.without(lost, meant)?;
            self.note(piece, (from, meant), meant, |_| suspects.for_its_deed(model, agent))?;
        }
        if suspects.clock(suspect).is_none() {
            return self.note(piece, (from, lost), lost, |_| Verdict::Blamed(suspect, Blame::Event));
        }
        let may_linger = self.may_linger(lost)?;
        let explorer = &mut self.space.explorer;
        let (lingering, ending) = (explorer.intersection(lost, may_linger)?, explorer.without(lost, may_linger)?);
        self.note(piece, (from, ending), ending, |_| Verdict::Deadline(suspect))?;
        let verdict = Verdict::Blamed(suspect, Blame::Clock);
        let is_new = !self.verdicts.contains_key(&verdict);
        self.note(piece, (from, lingering), lingering, |_| verdict)?;
        if let Some(turns) = self.verdicts.get_mut(&verdict).filter(|_| is_new) {
            turns.ends = self.space.explorer.intersection(turns.ends, may_linger)?;
        }
        Ok(())
    }

    /// Of all that can follow `lost`, what can lead to where nothing could end the story, or to where time alone would
    /// not and the player can go on for ever.
    fn may_linger(&mut self, lost: Set) -> Result<Set, Stop> {
        let (model, real, explorer) = (self.checker.model, self.rules.within(&[], None), &mut self.space.explorer);
        let [play, waiting] = [&self.rules.commands, &self.rules.idle_turns].map(|first| [&first[..], &real].concat());
        let future = explorer.reach(Rules::Listed(&play), lost, None)?;
        let idle = explorer.idle(future)?;
        let mut never_ended_by = |rules: &[usize]| {
            let onward = explorer.reach(Rules::Listed(rules), idle, None)?;
            let ended = explorer.select(onward, &[(explorer.system.phase, Values::one(ENDED))])?;
            let can_end = explorer.reach_back(Rules::Listed(rules), ended, onward)?;
            explorer.without(idle, can_end)
        };
        let (endless, mut timeless) = (never_ended_by(&play)?, never_ended_by(&waiting)?);
        let is_a_turn = |&rule: &usize| explorer.label(rule).action.is_some_and(|action| !model.is_a_glance(action));
        let turns = Vec::from_iter(self.rules.commands.iter().copied().filter(is_a_turn));
        loop {
            let on_the_way = explorer.reach_back(Rules::Listed(&real), timeless, future)?;
            let staying = explorer.step_back(Rules::Listed(&turns), on_the_way, timeless)?;
            if std::mem::replace(&mut timeless, staying) == staying {
                break;
            }
        }
        let limbo = explorer.union(endless, timeless)?;
        explorer.reach_back(Rules::Listed(&play), limbo, future)
    }

    /// Records the turns that begin in `from`, pass through `through` and then `lost`, by the verdict on their action.
    fn note(
        &mut self,
        piece: Piece,
        (from, through): (Set, Set),
        lost: Set,
        verdict: impl Fn(ActionId) -> Verdict,
    ) -> Result<(), Stop> {
        if through == EMPTY || from == EMPTY {
            return Ok(());
        }
        let (real, explorer) = (self.rules.within(&[], None), &mut self.space.explorer);
        let to = explorer.reach_back(Rules::Listed(&real), through, piece.so_far)?;
        let ends = explorer.reach(Rules::Listed(&real), lost, Some(self.fatal))?;
        let ends = explorer.intersection(ends, self.space.dead)?;
        for rule in explorer.crossing(&self.unmarked, from, to)? {
            if let Some(action) = explorer.label(rule).action {
                self.verdicts.entry(verdict(action)).or_insert(Turns { rule: Some(rule), from, to, ends });
            }
        }
        Ok(())
    }
}
