//! The four errors and the deadline, in words.

pub mod assertion;
pub mod dead_end;
pub mod deadline;
mod eventually;
pub mod fault;
mod limit;
pub mod unwinnable;

use super::{Checker, Kind};
use crate::model::{Site, Stmt, walk};

pub const KINDS: [&Kind; 5] = [&unwinnable::KIND, &dead_end::KIND, &fault::KIND, &assertion::KIND, &deadline::KIND];

/// The first thing that `find` makes of a statement written at `site`.
fn written_at<T>(checker: &Checker, site: Site, find: impl Fn(&Stmt) -> Option<T>) -> Option<T> {
    let mut found = None;
    for body in checker.model.bodies() {
        walk(body, &[], &mut |stmt| {
            if stmt.site == site && found.is_none() {
                found = find(stmt);
            }
        });
    }
    found
}
