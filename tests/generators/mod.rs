//! Seeded generators of stories, shared by the tests and the benchmarks.
#![allow(dead_code, reason = "each user takes a part")]

pub mod errand;
pub mod estate;
pub mod gamble;
pub mod game;
pub mod medley;
pub mod quest;
pub mod saga;
pub mod shapes;
pub mod troubles;
