//! A run that the caller drives, as bindings to other languages need it.

use super::matching::Matcher;
use super::predicates::NoPredicates;
use super::{Query, QueryCursor, QueryCursorOptions, QueryMatch};
use crate::tree::Node;

/// One run of a query that borrows no cursor and evaluates no predicates. [`QueryCursor::run`] starts it.
///
/// Ask it either for matches or for captures. If the two are mixed, their order is unspecified.
///
/// ```
/// # use treewright::{Parser, Query, QueryCursor, QueryCursorOptions};
/// let language = tree_sitter_json::LANGUAGE.into();
/// let mut parser = Parser::new();
/// parser.set_language(&language)?;
/// let tree = parser.parse("[1, 2]", None).unwrap();
/// let query = Query::with_raw_predicates(&language, r#"((number) @n (#match? @n "\\v(odd"))"#)?;
///
/// let mut run = QueryCursor::new().run(&query, tree.root_node());
/// let mut starts = Vec::new();
/// while let Some((found, index)) = run.next_capture(QueryCursorOptions::new()) {
///     starts.push(found.captures()[index].node.start_byte());
/// }
/// assert_eq!(starts, [1, 4]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct QueryRun<'query, 'tree>(Matcher<'query, 'tree>);

impl<'query, 'tree> QueryRun<'query, 'tree> {
    pub(super) fn new(cursor: &QueryCursor, query: &'query Query, node: Node<'tree>) -> Self {
        Self(Matcher::new(query, node, cursor.bounds))
    }

    /// The next match, in the order of [`QueryCursor::matches`].
    pub fn next_match(
        &mut self,
        options: QueryCursorOptions<'_>,
    ) -> Option<&QueryMatch<'query, 'tree>> {
        let exists = self
            .0
            .next_match(&mut NoPredicates, options.progress_callback);
        exists.then_some(&self.0.current.0)
    }

    /// The next capture, in the order of [`QueryCursor::captures`], as a match and an index into it.
    pub fn next_capture(
        &mut self,
        options: QueryCursorOptions<'_>,
    ) -> Option<(&QueryMatch<'query, 'tree>, usize)> {
        let exists = self
            .0
            .next_capture(&mut NoPredicates, options.progress_callback);
        exists.then_some((&self.0.current.0, self.0.current.1))
    }

    /// Drops the captures still to come of the match with this [`id`](QueryMatch::id).
    pub fn remove_match(&mut self, id: u32) {
        self.0.remove_match(id);
    }

    /// Takes over the ranges and limits that `cursor` has now, for the rest of the run.
    pub fn apply_settings(&mut self, cursor: &QueryCursor) {
        self.0.set_bounds(cursor.bounds);
    }

    /// See [`QueryCursor::did_exceed_match_limit`].
    #[must_use]
    pub fn did_exceed_match_limit(&self) -> bool {
        self.0.exceeded_limit
    }
}
