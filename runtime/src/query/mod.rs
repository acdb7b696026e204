//! Queries: patterns that find nodes in trees.
//!
//! `syntax` reads the text, `automaton` links each pattern's elements, `analysis` checks them against
//! the grammar, and `plan` files them by node kind for `matching`. The rest is the public API.

mod analysis;
mod automaton;
mod by_kind;
mod compile;
mod cursor;
mod error;
mod lenient;
mod matching;
mod plan;
mod predicates;
mod results;
mod run;
mod syntax;

use std::fmt;
use std::sync::{Arc, OnceLock};

use self::analysis::Outlook;
use self::automaton::{Automaton, COMPLETE, Edge};
pub use self::cursor::{QueryCursor, QueryCursorOptions, QueryCursorState};
pub use self::error::{QueryError, QueryErrorKind};
use self::plan::Plan;
pub use self::predicates::{
    PredicateFault, PredicateFaultKind, QueryDialect, QueryPredicate, QueryPredicateArg,
    QueryPredicateStep, QueryProperty, QueryRegex, TextProvider,
};
use self::predicates::{Predicates, RegexBudget};
pub use self::results::{QueryCapture, QueryCaptures, QueryMatch, QueryMatches};
pub use self::run::QueryRun;
pub use self::syntax::CaptureQuantifier;
use self::syntax::{Element, ElementId, Pattern, Quantifiers};
use crate::language::{Grammar, Language, LanguageRef};

/// A compiled set of patterns for one language. A [`QueryCursor`] runs it.
///
/// Methods that take the index of a pattern panic if there is no such pattern.
///
/// ```
/// # use treewright::{CaptureQuantifier, Query};
/// let language = tree_sitter_json::LANGUAGE.into();
/// let query = Query::new(&language, "(pair key: (_) @key)  (array (number)+ @item)")?;
///
/// assert_eq!(query.pattern_count(), 2);
/// assert_eq!(query.capture_names(), ["key", "item"]);
/// assert_eq!(query.capture_quantifiers(1), [CaptureQuantifier::Zero, CaptureQuantifier::OneOrMore]);
/// # Ok::<(), treewright::QueryError>(())
/// ```
#[derive(Clone)]
pub struct Query {
    grammar: Arc<Grammar>,
    patterns: Vec<Pattern>,
    automaton: Automaton,
    capture_names: compile::CaptureNames,
    strings: Vec<Box<str>>,
    quantifiers: Quantifiers,
    /// By pattern.
    predicates: Vec<Predicates>,
    is_disabled: Vec<bool>,
    /// By element.
    elements: Vec<Element>,
    outlooks: Vec<Outlook>,
    impossible: Vec<ElementId>,
    /// Whether a later node that fits could give another match than the first one does.
    tries_every_fit: Vec<bool>,
    /// By element. Few runs ask for it.
    foreseen: OnceLock<Vec<bool>>,
    /// Made again after something is disabled.
    plan: OnceLock<Plan>,
}

impl Query {
    /// Compiles the patterns in `source`.
    ///
    /// # Errors
    /// At the first fault: in syntax or names, else in what the grammar allows, else in a predicate.
    pub fn new(language: &Language, source: &str) -> Result<Self, QueryError> {
        let mut query = Self::compile(language, source, true, None)?;
        // Only this refers to the regex engine, so that a linker can leave it out of other programs.
        query.read_predicates(source, &mut RegexBudget::default())?;
        query.plan();
        Ok(query)
    }

    /// Like [`Self::new`], for a host with predicates of its own. They are neither checked nor
    /// evaluated, and only [`Self::predicate_steps`] has them.
    ///
    /// # Errors
    /// At the first fault: in syntax or names, else in what the grammar allows.
    pub fn with_raw_predicates(language: &Language, source: &str) -> Result<Self, QueryError> {
        Self::compile(language, source, false, None).inspect(|query| _ = query.plan())
    }

    /// A copy in which patterns and captures can be disabled on their own.
    #[must_use]
    pub fn deep_clone(&self) -> Self {
        self.clone()
    }

    /// How many patterns it has.
    #[must_use]
    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    /// Where a pattern starts in the source.
    #[must_use]
    pub fn start_byte_for_pattern(&self, pattern_index: usize) -> usize {
        self.patterns[pattern_index].bytes.start
    }

    /// Where the pattern after this one starts, or else the source ends.
    #[must_use]
    pub fn end_byte_for_pattern(&self, pattern_index: usize) -> usize {
        self.patterns[pattern_index].bytes.end
    }

    /// The offsets in the source of the nodes that no tree can have where a pattern puts them.
    ///
    /// [`Self::new`] refuses such a pattern only if Tree-sitter would, so these are the others.
    pub fn impossible_offsets(&self) -> impl Iterator<Item = usize> {
        self.impossible.iter().map(|&id| self.element(id).offset)
    }

    /// The names of its captures, by index.
    #[must_use]
    pub const fn capture_names(&self) -> &[&str] {
        self.capture_names.as_slice()
    }

    /// The index of a capture, named without the `@`.
    #[must_use]
    pub fn capture_index_for_name(&self, name: &str) -> Option<u32> {
        let index = self.capture_names().iter().position(|&own| own == name)?;
        Some(index as u32)
    }

    /// For each capture, how many nodes it can have in a match of this pattern.
    #[must_use]
    pub fn capture_quantifiers(&self, index: usize) -> &[CaptureQuantifier] {
        self.quantifiers.row(index, self.capture_names().len())
    }

    /// A pattern's `#is?` predicates, with true, and its `#is-not?` ones, with false.
    #[must_use]
    pub const fn property_predicates(&self, index: usize) -> &[(QueryProperty, bool)] {
        self.predicates.as_slice()[index].properties.as_slice()
    }

    /// A pattern's `#set!` directives.
    #[must_use]
    pub const fn property_settings(&self, index: usize) -> &[QueryProperty] {
        self.predicates.as_slice()[index].settings.as_slice()
    }

    /// A pattern's predicates that are neither properties nor tests on text that a cursor evaluates.
    #[must_use]
    pub const fn general_predicates(&self, index: usize) -> &[QueryPredicate] {
        self.predicates.as_slice()[index].general.as_slice()
    }

    /// All of a pattern's predicates, as they were written.
    #[must_use]
    pub fn predicate_steps(&self, index: usize) -> &[QueryPredicateStep] {
        &self.patterns[index].steps
    }

    /// The names and string arguments of all predicates, each once.
    #[must_use]
    pub fn strings(&self) -> &[Box<str>] {
        &self.strings
    }

    /// Leaves a capture out of all matches, for good. Indexes stay as they are.
    pub fn disable_capture(&mut self, name: &str) {
        if let Some(index) = self.capture_index_for_name(name) {
            for element in &mut self.elements {
                element.captures.retain(|capture| *capture != index);
            }
            self.plan.take();
        }
    }

    /// Keeps a pattern from matching, for good. Indexes stay as they are, and an unknown one is ignored.
    pub fn disable_pattern(&mut self, index: usize) {
        if let Some(is_disabled) = self.is_disabled.get_mut(index) {
            *is_disabled = true;
            self.plan.take();
        }
    }

    /// Whether every match of a pattern starts at one node and lies inside it.
    #[must_use]
    pub fn is_pattern_rooted(&self, index: usize) -> bool {
        let is_root = |edge: &Edge| {
            edge.to != COMPLETE && !self.starts_at_child(edge.to) && !self.leads_to_sibling(edge.to)
        };
        self.automaton.entries(index).iter().all(is_root)
    }

    /// Whether a pattern is not [rooted](Self::is_pattern_rooted) and can match within a repetition, so
    /// that a match can depend on distant nodes.
    #[must_use]
    pub fn is_pattern_non_local(&self, index: usize) -> bool {
        let firsts = self.roots(index).flat_map(|root| {
            let starts_at_child = self.starts_at_child(root);
            let children = self.automaton.follow(root).iter();
            (children
                .filter(move |_| starts_at_child)
                .map(|edge| edge.to))
            .chain(self.leads_to_sibling(root).then_some(root))
        });
        analysis::fits_in_repetition(&self.grammar, &self.elements, &self.automaton, firsts)
    }

    /// Whether, in a tree without errors, a match that has come as far as the node written at this
    /// offset of the source is sure to be completed.
    #[must_use]
    pub fn is_pattern_guaranteed_at_step(&self, byte_offset: usize) -> bool {
        let count = self
            .elements
            .partition_point(|element| element.offset <= byte_offset);
        self.outlooks[..count]
            .last()
            .is_some_and(|outlook| outlook.will_complete)
    }
}

/// A query is equal only to itself.
impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query")
            .field("language", &*LanguageRef::new(&self.grammar))
            .field("pattern_count", &self.pattern_count())
            .field("capture_names", &self.capture_names())
            .finish_non_exhaustive()
    }
}
