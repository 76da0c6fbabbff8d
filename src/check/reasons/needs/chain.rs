//! A chain of needs, and how it is told.

use crate::model::{Values, VarId};
use crate::words;

/// A step that cannot be taken, and why not.
#[derive(Clone)]
pub struct Link {
    pub step: String,
    /// Completes "it needs …", and "after this …".
    pub need: String,
    pub lack: String,
    /// Refers back to the lack.
    pub that: &'static str,
    /// Whether all that it lacks is `you` being in its room.
    pub is_out_of_reach: bool,
    /// Whether it only takes `you` somewhere, and is out of reach itself.
    pub is_on_the_way: bool,
    /// Whether it needs a thing that is in the story, but not to be had.
    pub is_mislaid: bool,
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
    /// What a fatal move has cost.
    pub fn loss(&self) -> Option<String> {
        // A thing that lies out of reach is the loss, however it first came to be; and a circle adds nothing.
        let end = self
            .links
            .iter()
            .position(|link| link.is_mislaid)
            .map_or(self.links.len() - usize::from(self.is_circle), |at| at + 1);
        let real = || self.links[..end].iter().rev().filter(|link| !link.is_on_the_way);
        let link = real().find(|link| !link.is_out_of_reach).or(real().next())?;
        Some(format!("after this {}, and {} needs {}", link.lack, link.step, link.that))
    }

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
