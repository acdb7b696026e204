//! grmtools matches each rule with the `regex` crate, which stops at the match that the pattern
//! prefers: `/\*.*?\*/` ends at the first `*/`. Tree-sitter always takes the longest.
//!
//! An automaton that drops each way of matching once a preferred one has matched ends at the preferred
//! match. So the longest match of *its* language is the one wanted, and that language is read back
//! as a pattern.

use regex_syntax::hir::{Hir, Look};

use super::dfa::{Dfa, Preference};
use super::read_back::read_back;
use crate::IndexSet;
use crate::report::{Fault, Spot};

/// A pattern whose longest match is the first match of another.
pub(crate) struct Longest {
    pub pattern: Hir,
    /// Whether it can stop where `$` would not let it, since a token cannot look ahead.
    pub loses_end: bool,
}

/// The only assertions in `pattern` are for the end of a line or of the text.
pub(crate) fn as_longest_match(pattern: Hir, spot: Spot) -> Result<Longest, Fault> {
    let has_end = !pattern.properties().look_set().is_empty();
    let patterns = [(pattern, spot)];
    let (first, needs) = Dfa::with_ends(&patterns, Preference::First)?;
    if !has_end && have_same_language(&first, &Dfa::new(&patterns, Preference::Longest)?) {
        let [(pattern, _)] = patterns;
        let loses_end = false;
        return Ok(Longest { pattern, loses_end });
    }
    // Where the end is needed and does not come, the longest match must go on by itself.
    let stops_early = |(state, need): (usize, &Option<Look>)| {
        let mut row = first.next[state].iter().zip(&first.classes);
        need.is_some_and(|look| {
            row.any(|(next, class)| {
                let is_end = look == Look::EndLF && class.literal().as_deref() == Some(b"\n");
                !is_end && next.is_none_or(|next| first.matches[next as usize].is_empty())
            })
        })
    };
    Ok(Longest {
        pattern: read_back(&first, 0, spot)?,
        loses_end: needs.iter().enumerate().any(stops_early),
    })
}

/// They have the same classes, and `part` accepts nothing that `whole` does not.
fn have_same_language(part: &Dfa, whole: &Dfa) -> bool {
    let mut pairs = IndexSet::from_iter([(0, 0)]);
    let mut done = 0;
    while let Some(&(ours, theirs)) = pairs.get_index(done) {
        done += 1;
        if part.matches[ours] != whole.matches[theirs] {
            return false;
        }
        for (class, next) in whole.edges(theirs) {
            let Some(own_next) = part.next[ours][class] else {
                return false;
            };
            pairs.insert((own_next as usize, next));
        }
    }
    true
}
