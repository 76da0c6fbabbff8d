//! The first lane. It tries the exact state space, which is enough for most stories. If not, it goes on to the
//! abstractions, and then takes turns among them all with ever more work.

use super::*;
use crate::questions::check::provers::*;
use std::time::Duration;

/// Past this, the over-approximation is tried before the exact state space.
const VERY_MANY_VARIABLES: Threshold = Threshold { usual: 600, tiny: 12 };
const FOR_A_LOOSE_PROOF: Threshold<u64> = Threshold { usual: 1 << 29, tiny: 1 << 19 };

pub struct Lane<'a> {
    pub board: &'a Arc<Board>,
    /// Is dropped when the first try is over.
    pub trying: mpsc::Sender<()>,
    pub first_hunt: mpsc::Receiver<Ledger>,
}

impl<'a> Lane<'a> {
    /// Gives its ledger as it was when it had tried each prover, if it had to.
    pub fn run(self, checker: &Checker<'a>, exact: &mut Exact<'a>, ledger: &mut Ledger, budget: &Budget<'a>) -> Ledger {
        let Lane { board, trying, first_hunt } = self;
        if checker.model.vars.len() > VERY_MANY_VARIABLES.get() {
            run(checker, ledger, vec![Turn::once(&mut OverApproximation, FOR_A_LOOSE_PROOF.get(), budget)]);
        }
        run(checker, ledger, vec![Turn::once(exact, first_try::an_easy_proof(checker, budget), budget)]);
        if has_settled_all(checker, ledger, board) {
            board.is_hard.store(ledger.is_winnable() == Some(false), Ordering::Relaxed);
            board.clear();
            return Ledger::default();
        }
        board.is_hard.store(true, Ordering::Relaxed);
        drop(trying);

        ledger.post_to(Some((board.clone(), Posts::All)));
        let (steps, urgent) = (FOR_AN_ABSTRACTION.get(), &budget.clone().called_off_by(&board.is_clear));
        let (mut ladder, mut absence, mut tracker) = (Ladder::default(), Absence::default(), Tracker::default());
        run(
            checker,
            ledger,
            vec![Turn::once(&mut ladder, steps, budget), Turn::once(&mut absence, steps / GROWTH, budget)],
        );
        run(checker, ledger, vec![Turn::once(&mut ladder, steps / 2, urgent)]);
        // Most flaws are found by the first of the hunts, which has been going on meanwhile.
        if let Some(hunted) = awaited(&first_hunt, budget) {
            ledger.absorb(hunted);
        }
        run(
            checker,
            ledger,
            vec![Turn::once(&mut Undo, GROWTH * steps, budget), Turn::once(&mut tracker, steps, budget)],
        );

        ledger.post_to(Some((board.clone(), Posts::Proofs)));
        let first_word = ledger.clone();
        let turns = vec![
            Turn::rounds(&mut tracker, GROWTH * steps, UNLIMITED, urgent),
            Turn::rounds(&mut ladder, steps, UNLIMITED, urgent),
            Turn::rounds(&mut absence, steps, UNLIMITED, urgent),
            Turn::rounds(exact, 2 * steps, UNLIMITED, urgent),
        ];
        run(checker, ledger, turns);
        run(checker, ledger, vec![Turn::once(&mut OverApproximation, UNLIMITED, urgent)]);
        board.is_settled.fetch_or(has_settled_all(checker, ledger, board), Ordering::Relaxed);
        first_word
    }
}

fn has_settled_all(checker: &Checker, ledger: &Ledger, board: &Board) -> bool {
    let is_settled = ledger.open(|open| Exact::default().decides(checker, open)).is_empty()
        && !ledger.findings().any(|finding| finding.lacks_its_replay());
    board.has_no_win.store(is_settled && ledger.is_winnable() == Some(false), Ordering::Relaxed);
    is_settled
}

/// It keeps an eye on the clock, since the other lane has no thread where none can be started.
fn awaited(ledger: &mpsc::Receiver<Ledger>, budget: &Budget) -> Option<Ledger> {
    const A_MOMENT: Duration = Duration::from_millis(20);
    loop {
        match ledger.recv_timeout(A_MOMENT) {
            Err(mpsc::RecvTimeoutError::Timeout) if budget.look().is_ok() => {}
            result => return result.ok(),
        }
    }
}
