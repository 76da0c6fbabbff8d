//! Analyses and searches of a program. This floor knows no names, texts or spans.

pub mod dataflow;
pub mod petri;
pub mod search;
pub mod shortest;
pub mod symbolic;
