//! Listing what may come next in a parse state.

use std::iter::FusedIterator;
use std::sync::Arc;

use super::{Grammar, Language, LanguageRef};
use crate::ids::{StateId, SymbolId};

/// The tokens and non-terminals that are valid in one parse state, as for completion.
///
/// ```
/// # use treewright::{Language, Parser};
/// let language = Language::new(tree_sitter_json::LANGUAGE);
/// let mut parser = Parser::new();
/// parser.set_language(&language)?;
/// let tree = parser.parse("[]", None).unwrap();
/// let bracket = tree.root_node().descendant_for_byte_range(0, 1).unwrap();
/// let mut next = language.lookahead_iterator(bracket.next_parse_state()).unwrap();
/// assert!(next.iter_names().any(|name| name == "number"));
/// # Ok::<(), treewright::LanguageError>(())
/// ```
pub struct LookaheadIterator {
    grammar: Arc<Grammar>,
    row: std::vec::IntoIter<(SymbolId, u16)>,
    current: Option<SymbolId>,
}

impl LookaheadIterator {
    pub(super) fn new(language: &Language, state: u16) -> Option<Self> {
        Self::of(language.grammar(), state)
    }

    fn of(grammar: Arc<Grammar>, state: u16) -> Option<Self> {
        (usize::from(state) < grammar.automaton.modes.len()).then(|| Self {
            row: grammar.automaton.row(StateId(state)).into_iter(),
            grammar,
            current: None,
        })
    }

    /// The language that it lists symbols of.
    #[must_use]
    pub fn language(&self) -> LanguageRef<'_> {
        LanguageRef::new(&self.grammar)
    }

    /// The symbol last yielded. There is none before the first and after the last.
    #[must_use]
    pub fn current_symbol(&self) -> Option<u16> {
        Some(self.current?.0)
    }

    /// The name of [`Self::current_symbol`].
    #[must_use]
    pub fn current_symbol_name(&self) -> Option<&str> {
        self.grammar.name(self.current?)
    }

    /// Starts over in a state of any language. If there is no such state, nothing changes and the
    /// result is false.
    pub fn reset(&mut self, language: &Language, state: u16) -> bool {
        Self::new(language, state)
            .map(|fresh| *self = fresh)
            .is_some()
    }

    /// Like [`Self::reset`], in the same language.
    pub fn reset_state(&mut self, state: u16) -> bool {
        self.reset(&self.language().clone(), state)
    }

    /// Yields the remaining symbols by name.
    pub fn iter_names(&mut self) -> impl FusedIterator<Item = &str> + '_ {
        let Self {
            grammar,
            row,
            current,
        } = self;
        let grammar = &**grammar;
        std::iter::from_fn(move || {
            *current = row.next().map(|(symbol, _)| symbol);
            grammar.name((*current)?)
        })
        .fuse()
    }
}

impl Iterator for LookaheadIterator {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        self.current = self.row.next().map(|(symbol, _)| symbol);
        self.current_symbol()
    }
}

impl FusedIterator for LookaheadIterator {}
