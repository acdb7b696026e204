//! Repairs syntax errors, and explains them.
//!
//! A repair is a few tokens inserted or deleted, after which the parser goes on as if the text were
//! valid. The parser stays in charge, so that no error is ever imagined. When all its versions are
//! stuck:
//!
//! 1. It *rewinds*: it starts again, jumps over the blocks that it has already built, and stops a
//!    little before the error, since the fault often lies before the token that reveals it.
//! 2. From there, `search` tries edits on a parser of states alone. If the best of them concerns
//!    a bracket, the parser rewinds further, to let the indentation say where that belongs.
//! 3. The winner goes into the `script`, which the GLR engine follows. Without one, ordinary recovery
//!    takes over.
//!
//! Each of these depends only on the text and on the stack, and is bounded by a count of steps. A
//! reparse reuses no block that has an error or touches a repair. So it meets the same errors with the
//! same stacks and steps as a fresh parse, and gives the same tree. Searches that it has made before come from a cache.

mod script;

#[cfg(feature = "repair")]
mod diagnostic;
#[cfg(feature = "repair")]
mod driver;
#[cfg(feature = "repair")]
mod explain;
#[cfg(feature = "repair")]
mod lexicon;
#[cfg(feature = "repair")]
mod message;
#[cfg(feature = "render")]
mod render;
#[cfg(feature = "repair")]
mod search;
#[cfg(feature = "repair")]
mod spelling;

#[cfg(feature = "repair")]
pub use self::diagnostic::{Construct, Diagnostic, Repair, RepairEdit, RepairKind, Terminal};
#[cfg(feature = "render")]
pub use self::render::Renderer;
pub(crate) use self::script::{EditKind, Script};
#[cfg(feature = "repair")]
pub(crate) use self::{driver::SearchStart, explain::Draft};
use crate::lex::Token;
use crate::tree::Tree;

/// What the parser must do about an error.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remedy {
    /// Start again, and come back at [`RepairState::next_stop`].
    Rewind,
    /// Go on from the search's start, following the script.
    Follow,
    /// Recover in the ordinary way.
    Recover,
}

/// What a parse does about errors.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ErrorMode {
    #[default]
    Recover,
    Repair,
    /// Repair and describe so many of them, and recover from the rest.
    Diagnose(usize),
}

/// An error that the parser has rewound for.
struct Case {
    /// Its scanner states are those of before the rewind, and must not be used.
    stuck: Token,
    /// The search starts at the first token from here on.
    from: u32,
}

/// All that one parse knows of its errors.
#[derive(Default)]
pub(crate) struct RepairState {
    mode: ErrorMode,
    pub script: Script,
    /// Boxed, or the compiler tests its fields before its presence, which valgrind reports to C callers.
    case: Option<Box<Case>>,
    /// Where ordinary recovery last ended. No search can follow the parser through that.
    recovery_end: u32,
    /// Before this offset, the parser only repeats what it did before it rewound.
    retraced: u32,
    is_reparse: bool,
    is_old_tree_repaired: bool,
    #[cfg(feature = "repair")]
    searches: driver::Searches,
}

impl RepairState {
    /// Gets ready for a new parse.
    pub fn begin(&mut self, mode: ErrorMode, old_tree: Option<&Tree>) {
        self.script.clear();
        #[cfg(feature = "repair")]
        self.searches.clear();
        (self.mode, self.is_reparse, self.case) = (mode, old_tree.is_some(), None);
        self.is_old_tree_repaired = old_tree.is_some_and(|tree| tree.0.is_repaired);
        (self.recovery_end, self.retraced) = (0, 0);
    }

    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        cfg_select! {
            feature = "repair" => { self.searches.workspace.bytes() }
            _ => { 0 }
        }
    }

    pub fn forget_language(&mut self) {
        #[cfg(feature = "repair")]
        drop(std::mem::take(&mut self.searches.cache));
    }

    pub fn free_memory(&mut self) {
        #[cfg(feature = "repair")]
        drop(std::mem::take(&mut self.searches.workspace));
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.mode != ErrorMode::Recover
    }

    /// The first offset, from `position` on, at which the GLR engine must take over.
    #[inline]
    pub fn next_stop(&self, position: u32) -> u32 {
        let case = self.case.as_ref().filter(|case| position <= case.stuck.end);
        let search = case.map_or(u32::MAX, |case| case.from);
        search.min(self.script.next_forced(position))
    }

    /// Whether the parser may reuse a block that depends on the text from `start` to `lookahead_end`.
    /// It `is_own` if this very parse built it.
    #[inline]
    pub fn admits(&self, start: u32, lookahead_end: u32, has_error: bool, is_own: bool) -> bool {
        let recovers_alike = !(self.is_on() || self.is_old_tree_repaired || is_own);
        (is_own && lookahead_end < self.retraced)
            || (lookahead_end < self.next_stop(start) && (!has_error || recovers_alike))
    }

    pub fn note_recovery(&mut self, end: u32) {
        self.recovery_end = self.recovery_end.max(end);
    }

    /// Whether the parser, with its next token at `start`, has rewound to where a search is due.
    #[inline]
    pub fn is_due(&self, start: u32) -> bool {
        (self.case.as_ref()).is_some_and(|case| (case.from..=case.stuck.end).contains(&start))
    }
}
