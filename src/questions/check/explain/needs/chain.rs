//! A chain of needs, and how it is told.

use crate::base::words;
use crate::model::{Values, VarId};

/// A step that cannot be taken, and why not.
#[derive(Clone)]
pub struct Link {
    pub step: String,
    /// Completes "it needs …", and "but …".
    pub need: String,
    pub lack: String,

    /// Whether all that it lacks is `you` being in its room.
    pub is_out_of_reach: bool,
    /// Whether it only takes `you` somewhere, and is out of reach itself.
    pub is_on_the_way: bool,

    /// What some earlier step would have to write for this one to be possible.
    pub wants: Option<Want>,
    /// The link whose need this step would meet.
    pub serves: Option<usize>,
}

/// `you` in some rooms, or any change to another variable.
pub type Want = (VarId, Option<Values>);

/// From the win back to the root of the trouble.
#[derive(Default)]
pub struct Chain {
    pub links: Vec<Link>,
    pub is_circle: bool,
}

impl Chain {
    /// Why there was never a win.
    pub fn story(&self) -> Vec<String> {
        const MOST_TOLD: usize = 6;
        let told: Vec<String> = self
            .links
            .iter()
            .filter(|link| !link.is_on_the_way)
            .map(|link| format!("{} needs {}", link.step, link.need))
            .collect();
        let ending = match self.links.last() {
            _ if self.is_circle => Some("so these needs go round in a circle".into()),
            Some(root) if root.need.ends_with("at once") => Some("each of those can be had, but never together".into()),
            root => root.map(|root| format!("but {}", root.lack)),
        };
        let skipped = told.len().saturating_sub(MOST_TOLD);
        let gap =
            (skipped > 0).then(|| format!("that needs {}, and in the end:", words::counted(skipped, "more step")));
        told.iter().take(1).cloned().chain(gap).chain(told.iter().skip(1 + skipped).cloned()).chain(ending).collect()
    }
}
