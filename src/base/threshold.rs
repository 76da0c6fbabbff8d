//! The sizes at which an analysis changes its method. They decide the time, never the answer, and the tests hold them
//! to that by making them all tiny, so that the methods for large stories meet brute force.

use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Threshold<T = usize> {
    pub usual: T,
    pub tiny: T,
}

thread_local! {
    static ARE_TINY: Cell<bool> = const { Cell::new(false) };
}

impl<T: Copy> Threshold<T> {
    #[inline]
    pub fn get(self) -> T {
        if ARE_TINY.get() { self.tiny } else { self.usual }
    }
}

pub fn are_tiny() -> bool {
    ARE_TINY.get()
}

/// Runs `work` on this thread, and on those that a budget starts for it, with every threshold tiny or usual.
pub fn with_tiny<T>(are_tiny: bool, work: impl FnOnce() -> T) -> T {
    let before = ARE_TINY.replace(are_tiny);
    let result = work();
    ARE_TINY.set(before);
    result
}
