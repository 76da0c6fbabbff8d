//! What people work through. `cli` is the binary, and does all of the I/O.

#[doc(hidden)]
pub mod editor;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod workbench;
