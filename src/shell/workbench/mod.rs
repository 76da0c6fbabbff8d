//! All that `nfg workbench` knows: a story as forms and sheets, the edits to its text, and play. It knows no server and no
//! disk.

mod bench;
mod draft;
mod edits;
mod forms;
mod history;
mod panel;
mod player;
mod sheets;
mod study;
mod verdict;

pub use bench::{Folder, Refusal, Request, Workbench};
pub use draft::Draft;
pub use edits::{Edit, beginning};
pub use forms::{Item, Kind, PHRASES, Slot};
pub use player::{Play, route};
pub use verdict::Verdict;
