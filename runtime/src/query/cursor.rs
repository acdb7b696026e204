//! The settings with which queries are run.

use std::ops::{ControlFlow, Range};

use super::matching::Bounds;
use super::{Query, QueryCaptures, QueryMatches, QueryRun, TextProvider};
use crate::position::Point;
use crate::tree::Node;

/// Runs queries, within the ranges and limits that have been set on it.
///
/// ```
/// # use treewright::{Parser, Query, QueryCursor, StreamingIterator};
/// let language = tree_sitter_json::LANGUAGE.into();
/// let mut parser = Parser::new();
/// parser.set_language(&language)?;
/// let text = r#"{"width": 3, "unit": "cm", "weight": 5}"#;
/// let tree = parser.parse(text, None).unwrap();
/// let query = Query::new(&language, r#"
///     (pair key: (string (string_content) @key) value: (number) @value (#match? @key "^w"))
/// "#)?;
///
/// let mut cursor = QueryCursor::new();
/// let mut matches = cursor.matches(&query, tree.root_node(), text.as_bytes());
/// let mut pairs = Vec::new();
/// while let Some(found) = matches.next() {
///     pairs.push([0, 1].map(|index| &text[found.captures()[index].node.byte_range()]));
/// }
/// assert_eq!(pairs, [["width", "3"], ["weight", "5"]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct QueryCursor {
    pub(super) bounds: Bounds,
    pub(super) exceeded_limit: bool,
}

/// How far a run has come.
#[derive(Debug)]
pub struct QueryCursorState {
    offset: u32,
}

impl QueryCursorState {
    pub(super) fn new(offset: u32) -> Self {
        Self { offset }
    }

    /// The start of the node that it has come to.
    #[must_use]
    pub const fn current_byte_offset(&self) -> usize {
        self.offset as usize
    }
}

/// What one run takes besides the cursor's settings.
#[derive(Default)]
pub struct QueryCursorOptions<'a> {
    /// Called after every hundred nodes or so, and more often where they take much work. If it breaks,
    /// no further nodes are looked at; the matches that are already complete are still delivered.
    pub progress_callback: Option<ProgressCallback<'a>>,
}

type ProgressCallback<'a> = &'a mut dyn FnMut(&QueryCursorState) -> ControlFlow<()>;

impl<'a> QueryCursorOptions<'a> {
    /// No options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the [`progress_callback`](field@Self::progress_callback).
    #[must_use]
    pub fn progress_callback<F: FnMut(&QueryCursorState) -> ControlFlow<()>>(
        mut self,
        callback: &'a mut F,
    ) -> Self {
        self.progress_callback = Some(callback);
        self
    }

    /// The same options for one run, leaving these for the next.
    #[must_use]
    pub fn reborrow(&mut self) -> QueryCursorOptions<'_> {
        QueryCursorOptions {
            progress_callback: match &mut self.progress_callback {
                Some(callback) => Some(&mut **callback),
                None => None,
            },
        }
    }
}

impl QueryCursor {
    /// A cursor without ranges or limits.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// The matches in `node`, itself included, in the order in which they become complete.
    pub fn matches<'query, 'cursor: 'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>>(
        &'cursor mut self,
        query: &'query Query,
        node: Node<'tree>,
        text_provider: T,
    ) -> QueryMatches<'query, 'tree, 'static, T, I> {
        self.matches_with_options(query, node, text_provider, QueryCursorOptions::new())
    }

    /// Like [`Self::matches`], with a way to cancel.
    pub fn matches_with_options<
        'query,
        'cursor: 'query,
        'tree,
        'options,
        T: TextProvider<I>,
        I: AsRef<[u8]>,
    >(
        &'cursor mut self,
        query: &'query Query,
        node: Node<'tree>,
        text_provider: T,
        options: QueryCursorOptions<'options>,
    ) -> QueryMatches<'query, 'tree, 'options, T, I> {
        QueryMatches::new(self, query, node, text_provider, options)
    }

    /// The captures of all matches in `node`, in order of their start and then of their pattern.
    pub fn captures<'query, 'cursor: 'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>>(
        &'cursor mut self,
        query: &'query Query,
        node: Node<'tree>,
        text_provider: T,
    ) -> QueryCaptures<'query, 'tree, 'static, T, I> {
        self.captures_with_options(query, node, text_provider, QueryCursorOptions::new())
    }

    /// Like [`Self::captures`], with a way to cancel.
    pub fn captures_with_options<
        'query,
        'cursor: 'query,
        'tree,
        'options,
        T: TextProvider<I>,
        I: AsRef<[u8]>,
    >(
        &'cursor mut self,
        query: &'query Query,
        node: Node<'tree>,
        text_provider: T,
        options: QueryCursorOptions<'options>,
    ) -> QueryCaptures<'query, 'tree, 'options, T, I> {
        QueryCaptures::new(self, query, node, text_provider, options)
    }

    /// Starts a run that has its own copy of these settings and evaluates no predicates.
    #[must_use]
    pub fn run<'query, 'tree>(
        &self,
        query: &'query Query,
        node: Node<'tree>,
    ) -> QueryRun<'query, 'tree> {
        QueryRun::new(self, query, node)
    }

    /// The limit from [`Self::set_match_limit`]. At first it is `u32::MAX`, which leaves only the
    /// runtime's own bounds on time and memory.
    #[must_use]
    pub fn match_limit(&self) -> u32 {
        self.bounds.match_limit
    }

    /// Bounds the matches that hold captures and are incomplete or wait their turn. Beyond it, the
    /// incomplete one with the earliest capture is given up.
    pub fn set_match_limit(&mut self, limit: u32) {
        self.bounds.match_limit = limit;
    }

    /// Whether the last run gave up any match: for the limit set here, or because a pattern had
    /// combinatorially many.
    #[must_use]
    pub fn did_exceed_match_limit(&self) -> bool {
        self.exceeded_limit
    }

    /// Keeps to the matches whose root overlaps this range, and to the captures that do.
    ///
    /// Here and in the other ranges, an end of 0 is no end, and one before the start changes nothing.
    pub fn set_byte_range(&mut self, range: Range<usize>) -> &mut Self {
        self.bounds.change(|bounds| bounds.range.set_bytes(range));
        self
    }

    /// Like [`Self::set_byte_range`], with points. Both apply.
    pub fn set_point_range(&mut self, range: Range<Point>) -> &mut Self {
        self.bounds.change(|bounds| bounds.range.set_points(range));
        self
    }

    /// Keeps to the matches that lie wholly inside this range.
    pub fn set_containing_byte_range(&mut self, range: Range<usize>) -> &mut Self {
        self.bounds
            .change(|bounds| bounds.containing.set_bytes(range));
        self
    }

    /// Like [`Self::set_containing_byte_range`], with points. Both apply.
    pub fn set_containing_point_range(&mut self, range: Range<Point>) -> &mut Self {
        self.bounds
            .change(|bounds| bounds.containing.set_points(range));
        self
    }

    /// Keeps to the matches whose root is at most this many levels below the node that is searched.
    pub fn set_max_start_depth(&mut self, max_start_depth: Option<u32>) -> &mut Self {
        self.bounds
            .change(|bounds| bounds.max_start_depth = max_start_depth.unwrap_or(u32::MAX));
        self
    }
}
