//! Where the two lanes strike off the errors that they settle, so that both can stop once none is left.

use crate::questions::check::obligation::Obligation;
use hashbrown::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a ledger strikes off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Posts {
    All,
    /// Its replays do not have the first word, so they must not stop the other lane from finding its own.
    Proofs,
}

/// Its flags change what a lane does next, and never what comes of the two.
#[derive(Default)]
pub struct Board {
    open: Mutex<HashSet<Obligation>>,
    /// The first try at a proof has failed, so hunting is now more urgent than the warnings.
    pub is_hard: AtomicBool,
    /// Between them, the lanes have left no error open.
    pub is_clear: AtomicBool,
    /// Either that is so, or the first lane has settled every error by itself.
    pub is_settled: AtomicBool,
    /// Nor is there a win, so what the second lane has done is of no use.
    pub has_no_win: AtomicBool,
}

impl Board {
    pub fn of(open: impl IntoIterator<Item = Obligation>) -> Board {
        Board { open: Mutex::new(open.into_iter().collect()), ..Board::default() }
    }

    pub fn strike(&self, obligation: Obligation) {
        if self.open.lock().is_ok_and(|mut open| open.remove(&obligation) && open.is_empty()) {
            self.clear();
        }
    }

    pub fn clear(&self) {
        self.is_clear.store(true, Ordering::Relaxed);
        self.is_settled.store(true, Ordering::Relaxed);
    }
}
