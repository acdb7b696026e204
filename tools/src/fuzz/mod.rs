//! Random edits that put incremental parsing, and a grammar's scanner with it, to the test.

mod check;
mod random;
mod scanner;
mod script;
mod shrink;

pub use check::{Fault, difference, run, unreported_change};
pub use random::{random_edit, random_steps};
pub use script::{Escaped, Script, Step};
pub use shrink::shrink;
