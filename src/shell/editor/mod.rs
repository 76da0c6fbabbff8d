//! What an editor asks about a story's text, even one with mistakes. It knows no protocol and no disk.

mod completion;
mod hover;
mod index;
mod mentions;
mod outline;
mod places;
mod renaming;

pub use completion::{Completion, completions};
pub use hover::hover;
pub use index::Index;
pub use mentions::Sort;
pub use outline::{Heading, outline};
pub use places::{Position, Range, colours, end, offset, range};
pub use renaming::rename;
