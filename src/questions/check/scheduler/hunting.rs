//! The second lane. It runs the cheap provers, and then hunts for the flaws of a story that the first try has failed on.

use super::*;
use crate::questions::check::provers::*;

const FOR_A_FIRST_TRY: Threshold<u64> = Threshold { usual: 1 << 21, tiny: 1 << 8 };
const FOR_A_FIRST_HUNT: Threshold<u64> = Threshold { usual: 1 << 23, tiny: 1 << 6 };
/// The most that a warning gets while errors may be waiting to be found.
const FOR_A_HEAD_START: Threshold<u64> = Threshold { usual: 1 << 24, tiny: 1 << 10 };
const MANY_VARIABLES: Threshold = Threshold { usual: 256, tiny: 10 };

pub struct Lane<'a> {
    pub board: &'a Arc<Board>,
    pub first_try_is_over: mpsc::Receiver<()>,
    /// Is sent the ledger after the first hunt.
    pub hunted: mpsc::Sender<Ledger>,
}

impl<'a> Lane<'a> {
    /// Gives its ledger after the first round of hunting, and at the end.
    pub fn run(self, checker: &Checker<'a>, mut ledger: Ledger, budget: &Budget<'a>) -> (Ledger, Ledger) {
        let Lane { board, first_try_is_over, hunted } = self;
        let [easy, urgent, errors, warnings] = &[&board.is_hard, &board.is_clear, &board.is_settled, &board.has_no_win]
            .map(|signal| budget.clone().called_off_by(signal));
        // A large story in which time is no threat is usually slow and not hard, so its warnings need not give way.
        let is_just_large = checker.model.vars.len() > MANY_VARIABLES.get()
            && checker.suspects.to_hold(checker.model, warnings).is_ok_and(<[_]>::is_empty);
        let easy = if is_just_large { warnings } else { easy };
        let (search, hunt) = (FOR_A_FIRST_TRY.get(), FOR_A_FIRST_HUNT.get());
        run(
            checker,
            &mut ledger,
            vec![
                Turn::once(&mut Dataflow, UNLIMITED, warnings),
                Turn::once(&mut Text, UNLIMITED, warnings),
                Turn::once(&mut Tour, FOR_A_TOUR.get(), warnings),
                Turn::once(&mut Marks, FOR_A_HEAD_START.get(), easy),
                Turn::once(&mut Races, FOR_A_HEAD_START.get(), easy),
                Turn::once(&mut Claims, search, warnings),
            ],
        );
        // Hunting would only slow an easy proof, where two threads share a core.
        let _ = first_try_is_over.recv();

        ledger.post_to(Some((board.clone(), Posts::All)));
        let (mut hunter, long_search) = (Hunter::default(), GROWTH * GROWTH * search);
        run(
            checker,
            &mut ledger,
            vec![
                Turn::once(&mut Wishes, search / GROWTH, urgent),
                Turn::once(&mut hunter, hunt, urgent),
                Turn::once(&mut Wishes, long_search, urgent),
                Turn::once(&mut Goals, search, urgent),
            ],
        );
        let _ = hunted.send(ledger.clone());
        run(
            checker,
            &mut ledger,
            vec![
                Turn::rounds(&mut Goals, GROWTH * search, long_search, urgent),
                Turn::once(&mut hunter, GROWTH * hunt, urgent),
            ],
        );

        ledger.post_to(None);
        let second_word = ledger.clone();
        run(
            checker,
            &mut ledger,
            vec![
                Turn::rounds(&mut Goals, GROWTH * long_search, UNLIMITED, errors),
                Turn::rounds(&mut Claims, search, UNLIMITED, warnings),
                Turn::rounds(&mut hunter, GROWTH * GROWTH * hunt, UNLIMITED, errors),
            ],
        );
        (second_word, ledger)
    }
}
