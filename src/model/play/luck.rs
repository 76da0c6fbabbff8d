//! Fits a line's letters to a turn. A chance that only changes text need not have one, so a story can gain or lose such a
//! chance and keep its transcripts.

use crate::model::interpreter::{Luck, Turn, every_luck};
use crate::model::{Odds, Stmt};

/// How a transcript's lines are taken.
#[derive(Clone, Copy)]
pub enum Reading<'a> {
    /// One letter for each chance, while they last.
    Literal,
    /// If that leaves too few for the chances that matter, the others go without.
    Plain,
    /// And those go whichever way prints the text that is least far from the one expected. The number is the turn's.
    Expecting(&'a dyn Fn(usize, &[String]) -> usize),
}

pub struct Fitted {
    /// For every chance.
    pub luck: Vec<bool>,
    /// For those that do more than print.
    pub essential: Vec<bool>,
    pub dice: fastrand::Rng,
}

impl Reading<'_> {
    pub fn fit(
        self,
        turn: usize,
        letters: &[bool],
        dice: &fastrand::Rng,
        mut play: impl FnMut(Luck) -> Turn,
    ) -> Fitted {
        const MOST_TRIED: usize = 4096;
        let attempt = |decide: Luck| {
            let (mut dice, mut left, mut essential, mut lacking) = (dice.clone(), letters, Vec::new(), 0);
            let played = play(&mut |stmt: &Stmt, odds: Odds| {
                let is_idle = stmt.only_speaks();
                let has_a_letter =
                    !is_idle || matches!(self, Reading::Literal) || left.is_empty() || decide(stmt, odds);
                let lucky = match has_a_letter.then(|| left.split_off_first()).flatten() {
                    Some(&letter) => letter,
                    None if is_idle && matches!(self, Reading::Expecting(_)) => !decide(stmt, odds),
                    None => {
                        lacking += usize::from(!is_idle);
                        dice.u32(0..odds.out_of) < odds.times
                    }
                };
                essential.extend((!is_idle).then_some(lucky));
                lucky
            });
            let distance = if let Reading::Expecting(distance) = self { distance(turn, &played.text) } else { 0 };
            ((!left.is_empty(), lacking > 0, distance), Fitted { luck: played.luck, essential, dice })
        };
        let mut best = None::<(_, Fitted)>;
        for (faults, fitted) in every_luck(attempt).take(MOST_TRIED) {
            if faults == (false, false, 0) {
                return fitted;
            } else if best.as_ref().is_none_or(|best| faults < best.0) {
                best = Some((faults, fitted));
            }
        }
        best.expect("there is always one way").1
    }
}
