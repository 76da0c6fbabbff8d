//! Finds the sets of puzzles of which a player must do one, but may choose which.

use super::Puzzle;
use super::plays::Play;
use super::proofs::Prover;
use crate::base::budget::{Budget, Stop};

/// A puzzle's rivals are those that its win does without. If something later in that win cannot be done without the
/// puzzle and all its rivals, then the puzzle and the few rivals that matter are a fork.
pub fn add(puzzles: &mut Vec<Puzzle>, plays: &[Play], prover: &Prover, budget: &Budget) -> Result<(), Stop> {
    let count = puzzles.len();
    let mut is_tried = vec![false; count];
    for play in plays {
        let rivals = Vec::from_iter((0..count).filter(|&other| !play.has(other)));
        // The last steps of two answers are where they meet, so those are tried first.
        for (at, &(own, _)) in play.deeds.iter().enumerate().rev() {
            if plays.iter().all(|play| play.has(own)) || std::mem::replace(&mut is_tried[own], true) {
                continue;
            }
            let mut answers = [&rivals[..], &[own]].concat();
            let mut needing = prover.needing(&answers, budget)?;
            let mut later = play.deeds[at + 1..].iter().map(|deed| deed.0);
            let Some(target) = later.find(|&later| later != own && needing[later] && !follows(puzzles, later, own))
            else {
                continue;
            };
            for rival in &rivals {
                let fewer = Vec::from_iter(answers.iter().copied().filter(|other| other != rival));
                let still_needing = prover.needing(&fewer, budget)?;
                if still_needing[target] {
                    (answers, needing) = (fewer, still_needing);
                }
            }

            let is_an_answer = |puzzle: &usize| answers.contains(puzzle);
            for later in (0..count).filter(|later| needing[*later] && !is_an_answer(later)) {
                if !puzzles[later].needs.iter().any(is_an_answer) {
                    let fork = puzzles.len();
                    puzzles[later].needs.push(fork);
                }
            }
            answers.iter().for_each(|&answer| is_tried[answer] = true);
            let mut facts = puzzles[own].facts.clone();
            facts.retain(|fact| answers.iter().all(|&answer| puzzles[answer].facts.contains(fact)));
            puzzles.push(Puzzle { facts, answers, ..Puzzle::default() });
        }
    }
    Ok(())
}

/// Whether it is known already how one puzzle leads to a later one: it is needed, or it leads to an answer that is.
fn follows(puzzles: &[Puzzle], later: usize, own: usize) -> bool {
    let (mut seen, mut due) = (vec![false; puzzles.len()], vec![later]);
    while let Some(next) = due.pop() {
        let Puzzle { needs, answers, .. } = &puzzles[next];
        due.extend(needs.iter().chain(answers).filter(|&&earlier| !std::mem::replace(&mut seen[earlier], true)));
    }
    seen[own]
}
