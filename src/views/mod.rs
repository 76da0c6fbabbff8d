//! Pages, pictures and other tools' formats.

pub mod export;
pub mod pictures;
pub mod report;
