//! From productions to the parse table.
//!
//! The table is the canonical LR(1) automaton with its conflicts resolved and then its states
//! merged, because scanners and error recovery can observe exactly that. It is large, so work is
//! shared at three levels:
//!
//! - a [`plans::Plan`] holds what all states with the same items have in common;
//! - an [`openings::Opening`] holds the closure, which depends only on the rules that come next;
//! - a [`rows::Row`] holds the resolved actions, which depend only on the reductions' lookaheads.
//!
//! What is left for each state is to move interned lookaheads along its transitions.

mod automaton;
mod bypass;
mod corners;
mod declared;
mod frontier;
mod items;
mod lookaheads;
mod merge;
mod mergeable;
mod openings;
mod plans;
mod recovery;
mod resolve;
mod rows;
mod table;
mod view;

pub(crate) use automaton::{Automaton, StateId};
pub(crate) use corners::Corners;
pub(crate) use declared::Undeclared;
pub(crate) use items::{ItemId, Layout};
pub(crate) use merge::{merge_states, singletons};
pub(crate) use recovery::recovery_tokens;
pub(crate) use resolve::Move;
pub(crate) use table::{Table, TableState};

/// What a lookup in a large hash table counts for against [`PARSER_WORK`](crate::limits::PARSER_WORK).
const STEPS_PER_LOOKUP: usize = 16;
