//! Other solvers, given the exports of generated stories, answer as `nfg` does.

#[path = "../../benches/peers/solvers.rs"]
mod solvers;

use crate::generators::medley::Medley;
use crate::generators::shapes::Shape;
use solvers::{Answer, Peer, Trial};
use std::collections::BTreeSet;

#[test]
#[ignore = "installs Fast Downward, SymK, SPIN and NuSMV"]
fn the_peers_agree() {
    solvers::install();
    let seeds = std::env::var("NFG_SEEDS").map_or(40, |range| range.split_once("..").unwrap().1.parse().unwrap());
    // NuSMV would count a dead end that `strands` excuses.
    let medleys = (0..seeds).map(|seed| Medley::new(seed).story()).filter(|story| !story.contains("strands"));
    let mut answers = BTreeSet::new();
    for (number, story) in Shape::ALL.map(|shape| shape.story(1, 0)).into_iter().chain(medleys).enumerate() {
        let trial = Trial::of(&story, 5);
        let [shortest, checked] = [&["solve", "--shortest"][..], &["check"]].map(|words| trial.nfg(words).answer);
        let winnable = shortest.map(|answer| if answer == Answer::Unwinnable { answer } else { Answer::Winnable });
        let planner = [Peer::LmCut, Peer::SymK][number % 2];
        for (peer, ours) in [(planner, shortest), (Peer::Spin, winnable), (Peer::NuSmv, checked)] {
            if let Some((theirs, ours)) = trial.peer(peer).unwrap().answer.zip(ours) {
                assert_eq!(theirs, ours, "{peer:?} on:\n{story}");
                answers.insert(format!("{peer:?} {theirs:?}").replace(|c: char| c.is_ascii_digit(), ""));
            }
        }
    }
    assert_eq!(answers.len(), 9, "each should have given each kind of answer: {answers:?}");
}
