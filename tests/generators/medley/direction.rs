//! Plot points and director's actions for a medley. Their aims are drawn at random, so most are untrue.

use super::{Context, Medley};

impl Medley {
    /// To follow the story.
    pub fn direction(&mut self) -> String {
        let mut out = format!("director {{ window {}; earliest win {}; }}\n", self.rng.u32(..4), self.rng.u32(..4));
        for point in 0..3 {
            out += &format!(
                "point p{point} ({}) {{ thought t{}; motive p{}; }}\n",
                self.condition(),
                self.rng.u32(..2),
                (point + self.rng.u32(1..3)) % 3
            );
        }
        for action in 0..self.rng.u32(2..6) {
            let aim =
                format!("{} p{}", self.pick(&["causes", "hints", "denies", "allows", "allows"]), self.rng.u32(..3));
            let (actor, cost) = (self.pick(&["director", "key"]), self.rng.u32(..3));
            out += &format!("({actor}, stir, {action}) {aim} costs {cost} {}\n", self.block(1, Context::Free));
        }
        out
    }
}
