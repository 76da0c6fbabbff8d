//! Seeded generators of stories, shared by the tests and the benchmarks.
#![allow(dead_code, reason = "each user takes a part")]

pub mod damage;
pub mod errand;
pub mod estate;
pub mod gamble;
pub mod game;
pub mod medley;
pub mod novel;
pub mod quest;
pub mod saga;
pub mod shapes;
pub mod town;
pub mod trade;
pub mod troubles;
