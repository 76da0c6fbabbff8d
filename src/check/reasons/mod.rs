//! Puts a proof into the story's own terms. Nothing here decides whether there is a finding, but all that it says
//! is true.

pub mod causes;
pub mod commuting;
pub mod fate;
pub mod needs;
pub mod rivals;
