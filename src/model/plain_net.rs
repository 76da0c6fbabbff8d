//! A place/transition net as other tools know it: any number of tokens, and no story behind it.

pub type Tokens = u64;
/// Places with a number of tokens for each.
pub type Arcs = Vec<(usize, Tokens)>;

#[derive(Clone, Debug, Default)]
pub struct PlainNet {
    /// Each with its name, which may be empty, and the tokens that it begins with.
    pub places: Vec<(String, Tokens)>,
    pub transitions: Vec<PlainTransition>,
}

#[derive(Clone, Debug, Default)]
pub struct PlainTransition {
    pub name: String,
    /// Whether it is what a player chooses, and not a step that follows.
    pub is_choice: bool,
    pub inputs: Arcs,
    pub outputs: Arcs,
}

impl PlainNet {
    pub fn first_marking(&self) -> Vec<Tokens> {
        self.places.iter().map(|place| place.1).collect()
    }
}

impl PlainTransition {
    /// `None` if it is not enabled.
    pub fn fire(&self, marking: &[Tokens]) -> Option<Vec<Tokens>> {
        self.inputs.iter().all(|&(place, tokens)| marking[place] >= tokens).then_some(())?;
        let mut next = marking.to_vec();
        self.inputs.iter().for_each(|&(place, tokens)| next[place] -= tokens);
        self.outputs.iter().for_each(|&(place, tokens)| next[place] = next[place].saturating_add(tokens));
        Some(next)
    }
}

/// Sorts arcs, and makes one of those that share a place.
pub fn summed(mut arcs: Arcs) -> Arcs {
    arcs.sort_unstable();
    let sum = |same: &[(usize, Tokens)]| (same[0].0, same.iter().fold(0, |sum: Tokens, arc| sum.saturating_add(arc.1)));
    arcs.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}
