//! What each fuzz target checks of an input. A check panics if a property does not hold.
//!
//! libFuzzer calls the checks from `../targets`, and `cargo test` runs them on the seeds and on
//! `../findings`.

pub mod corpus;
pub mod edits;
pub mod grammar;
pub mod import;
pub mod queries;
pub mod tables;

mod input;
mod languages;
mod shorthand;
mod trees;

/// One thing to fuzz.
pub struct Target {
    /// The name of its program, and of its folder of findings.
    pub name: &'static str,
    /// Takes any bytes.
    pub check: fn(&[u8]),
    /// Inputs to start from, made of the project's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Bits of text for the fuzzer to insert.
    pub words: fn() -> Vec<String>,
}

macro_rules! targets {
    ($($name:ident),*) => {
        [$(Target {
            name: stringify!($name),
            check: $name::check,
            seeds: $name::seeds,
            words: $name::words,
        }),*]
    };
}

/// Every target.
pub const TARGETS: [Target; 6] = targets![edits, tables, queries, corpus, import, grammar];
