//! Puts into a task the choices of a player who may hold things back, and notes that say whose code is running.

use crate::base::budget::{Budget, Stop};
use crate::model::*;
use crate::questions::check::Checker;
use crate::questions::check::blame::{Suspect, either};
use indexmap::IndexSet;

/// Which of the holdable suspects can be held back.
#[derive(Clone, Copy)]
pub struct Holding<'h> {
    pub holdable: &'h [Suspect],
    /// So many of the first can be at will, which lets time be folded away.
    pub freely: usize,
    /// Up to so many can be by rules that are set apart, so that each rank can be worked out.
    pub ranks: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Note {
    /// This stage begins.
    Stage(usize),
    Script(ScriptId),
    /// One side of a choice that only the imagined player has, and the rank that it takes.
    Choice(usize),
    /// A test has been taken to go a way that it may not.
    Unsure,
}

/// Notes travel as marks, numbered after any of the task's own.
#[derive(Default)]
pub struct Notes {
    notes: IndexSet<Note>,
}

const NO_RANK: usize = usize::MAX;
const FIRST_NOTE: PartId = PartId::MAX / 2;

impl Notes {
    pub fn get(&self, mark: PartId) -> Option<Note> {
        self.notes.get_index(mark.checked_sub(FIRST_NOTE)?).copied()
    }

    pub fn mark(&self, note: Note) -> Stmt {
        Stmt::ghost(StmtKind::Mark(FIRST_NOTE + self.notes.get_index_of(&note).unwrap_or_default()))
    }
}

/// The result is sliced. With `skips_time`, each move has a twin that takes no time, and that no rank may take.
pub fn instrumented<'a>(
    checker: &Checker<'a>,
    task: &Task<'a>,
    Holding { holdable, freely, ranks }: Holding,
    skips_time: bool,
    notes: &mut Notes,
    budget: &Budget,
) -> Result<Task<'a>, Stop> {
    let (model, suspects, held) = (checker.model, &checker.suspects, &holdable[..ranks]);
    notes
        .notes
        .extend((0..=ranks).chain([NO_RANK]).map(Note::Choice).chain((0..model.after_turn.len()).map(Note::Stage)));
    notes.notes.extend((0..model.scripts.len()).map(Note::Script).chain([Note::Unsure]));
    let notes = &*notes;
    // A note would keep a script alive that makes no difference.
    let left = suspects.left_in(&checker.sliced(&suspects.optional(task, held), budget)?, model);

    let choice = |rank: usize, rest: Block| {
        [vec![notes.mark(Note::Choice(if rank <= freely { 0 } else { rank }))], rest].concat()
    };
    let rank_of =
        |suspect| held.iter().position(|&own| own == suspect).filter(|_| left.contains(&suspect)).map(|at| at + 1);
    let is_a_timer = |suspect: &Suspect| matches!(suspect, Suspect::Timer(_)) && left.contains(suspect);
    let timers = holdable.iter().copied().filter(is_a_timer).count();
    let mut noted = suspects.rewrite(task, &|suspect, stmt| match (suspect, rank_of(suspect)) {
        (Suspect::Script(script), _) if left.contains(&suspect) => vec![notes.mark(Note::Script(script)), stmt],
        (Suspect::Thread(stage), Some(rank)) => {
            let begin = notes.mark(Note::Stage(stage));
            vec![either(choice(0, vec![begin.clone(), stmt]), choice(rank, vec![begin]))]
        }
        (_, Some(rank)) if rank > freely || timers > 1 => vec![either(choice(0, vec![stmt]), choice(rank, Vec::new()))],
        _ => vec![stmt],
    });
    // Each timer's choice lies deep among tests of it. One more, to hold back all that are free, goes round those.
    if held.iter().any(is_a_timer) {
        let free = Vec::from_iter(held[..freely].iter().copied().filter(is_a_timer));
        let is_kept = |stmt: &Stmt| suspects.of_statement(stmt).is_none_or(|own| !free.contains(&own));
        let is_a_free_choice = |stmt: &Stmt| stmt.id == 0 && !stmt.blocks().flatten().all(is_kept);
        let [whole, calm] =
            [noted.after_turn[..1].to_vec(), filtered(&noted.after_turn[..1], &|stmt| !is_a_free_choice(stmt))]
                .map(|stage| choice(0, [vec![notes.mark(Note::Stage(0))], stage].concat()));
        let has_others = free.len() < timers;
        noted.after_turn[0] =
            either(whole, if has_others { calm } else { choice(0, vec![notes.mark(Note::Stage(0))]) });
    }
    if skips_time {
        let twin = |own: &Move| Move {
            takes_time: false,
            body: [choice(NO_RANK, Vec::new()), own.body.clone()].concat(),
            ..own.clone()
        };
        let twins = Vec::from_iter(noted.moves.iter().filter(|own| own.takes_time).map(twin));
        noted.moves.extend(twins);
    }
    let mut sliced = checker.sliced(&noted, budget)?;
    sliced.after_turn = edited(&sliced.after_turn, &luck_first);
    Ok(sliced)
}

/// Draws the luck of `if (…) chance { … }` before the test, so that doing nothing asks for nothing.
fn luck_first(stmt: Stmt) -> Block {
    if let StmtKind::If(arms, otherwise) = &stmt.kind
        && let ([(cond, body)], []) = (&arms[..], &otherwise[..])
        && let [Stmt { kind: StmtKind::Chance { then, otherwise, .. }, .. }] = &body[..]
        && (then.is_empty() || otherwise.is_empty())
    {
        let deed = [&then[..], otherwise].concat();
        return vec![either(vec![stmt.with(StmtKind::If(vec![(cond.clone(), deed)], Vec::new()))], Vec::new())];
    }
    vec![stmt]
}
