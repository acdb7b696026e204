//! Matches and captures, and the iterators over them.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use streaming_iterator::{StreamingIterator, StreamingIteratorMut};

use super::matching::Matcher;
use super::predicates::{Ancestry, PredicateEvaluator, Texts};
use super::{Query, QueryCursor, QueryCursorOptions, TextProvider};
use crate::position::Point;
use crate::tree::Node;

/// A node that a pattern has captured.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct QueryCapture<'tree> {
    /// The node.
    pub node: Node<'tree>,
    /// An index into [`Query::capture_names`].
    pub index: u32,
}

/// One way in which a pattern matches.
pub struct QueryMatch<'cursor, 'tree> {
    /// The pattern's index in the query.
    pub pattern_index: usize,
    captures: Vec<QueryCapture<'tree>>,
    id: u32,
    is_removed: Cell<bool>,
    cursor: PhantomData<&'cursor ()>,
}

impl<'tree> QueryMatch<'_, 'tree> {
    pub(super) fn empty() -> Self {
        Self {
            pattern_index: 0,
            captures: Vec::new(),
            id: u32::MAX,
            is_removed: Cell::new(false),
            cursor: PhantomData,
        }
    }

    /// Makes it another match, and returns the captures to fill in.
    #[inline]
    pub(super) fn reset(&mut self, pattern: u32, id: u32) -> &mut Vec<QueryCapture<'tree>> {
        (self.pattern_index, self.id) = (pattern as usize, id);
        self.captures.clear();
        &mut self.captures
    }

    #[inline]
    pub(super) fn captures_mut(&mut self) -> &mut Vec<QueryCapture<'tree>> {
        &mut self.captures
    }

    #[inline]
    pub(super) fn take_removal(&mut self) -> bool {
        self.is_removed.take()
    }

    /// A number that tells it from the run's other matches. They count from 0 as they are delivered.
    #[must_use]
    #[inline]
    pub const fn id(&self) -> u32 {
        self.id
    }

    /// Its captures, parents before their children and siblings in order.
    #[must_use]
    #[inline]
    pub const fn captures(&self) -> &[QueryCapture<'tree>] {
        self.captures.as_slice()
    }

    /// The nodes of one capture.
    pub fn nodes_for_capture_index(
        &self,
        capture_ix: u32,
    ) -> impl Iterator<Item = Node<'tree>> + '_ {
        (self.captures.iter())
            .filter(move |capture| capture.index == capture_ix)
            .map(|capture| capture.node)
    }

    /// In a stream of captures, drops those of this match that are still to come.
    #[inline]
    pub fn remove(&self) {
        self.is_removed.set(true);
    }

    /// Whether it meets its pattern's predicates on text. The cursor's iterators deliver no others.
    /// The buffers are room to join text that comes in pieces.
    pub fn satisfies_text_predicates<I: AsRef<[u8]>>(
        &self,
        query: &Query,
        buffer1: &mut Vec<u8>,
        buffer2: &mut Vec<u8>,
        text_provider: &mut impl TextProvider<I>,
    ) -> bool {
        let predicates = &query.predicates[self.pattern_index].text;
        Texts::new(text_provider, [buffer1, buffer2], &mut Ancestry::default())
            .accepts(predicates, &self.captures)
    }
}

impl fmt::Debug for QueryMatch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryMatch")
            .field("id", &self.id)
            .field("pattern_index", &self.pattern_index)
            .field("captures", &self.captures)
            .finish()
    }
}

/// What both iterators consist of.
struct Stream<'query, 'tree, 'options, T, I> {
    matcher: Matcher<'query, 'tree>,
    cursor: &'query mut QueryCursor,
    provider: T,
    buffers: [Vec<u8>; 2],
    ancestry: Ancestry,
    options: QueryCursorOptions<'options>,
    has_current: bool,
    piece: PhantomData<I>,
}

impl<T: TextProvider<I>, I: AsRef<[u8]>> Stream<'_, '_, '_, T, I> {
    #[inline]
    fn advance<const BY_CAPTURE: bool>(&mut self) {
        let evaluator = &mut Texts::new(
            &mut self.provider,
            self.buffers.each_mut(),
            &mut self.ancestry,
        );
        let progress = self.options.progress_callback.as_deref_mut();
        self.has_current = match BY_CAPTURE {
            true => self.matcher.next_capture(evaluator, progress),
            false => self.matcher.next_match(evaluator, progress),
        };
        self.cursor.exceeded_limit = self.matcher.exceeded_limit;
    }
}

/// The matches of a query, as a [`StreamingIterator`]. See [`QueryCursor::matches`].
pub struct QueryMatches<'query, 'tree, 'options, T: TextProvider<I>, I: AsRef<[u8]>>(
    Stream<'query, 'tree, 'options, T, I>,
);

/// The captures of a query, as a [`StreamingIterator`] over a match and the index of a capture in it.
///
/// A match that is sure to be completed may be shown before it is, with the captures so far.
///
/// ```
/// # use treewright::{Parser, Query, QueryCursor, StreamingIterator};
/// let language = tree_sitter_json::LANGUAGE.into();
/// let mut parser = Parser::new();
/// parser.set_language(&language)?;
/// let text = "[1, null, 2, 3]";
/// let tree = parser.parse(text, None).unwrap();
/// let query = Query::new(&language, "(number) @number (null) @constant")?;
///
/// let mut cursor = QueryCursor::new();
/// let names: Vec<_> = (cursor.set_byte_range(4..11))
///     .captures(&query, tree.root_node(), text.as_bytes())
///     .map_deref(|(found, at)| query.capture_names()[found.captures()[*at].index as usize])
///     .collect();
/// assert_eq!(names, ["constant", "number"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct QueryCaptures<'query, 'tree, 'options, T: TextProvider<I>, I: AsRef<[u8]>>(
    Stream<'query, 'tree, 'options, T, I>,
);

macro_rules! stream {
    ($name:ident, by_capture: $by_capture:literal, $item:ty, $($current:tt)+) => {
        impl<'query, 'tree, 'options, T: TextProvider<I>, I: AsRef<[u8]>> $name<'query, 'tree, 'options, T, I> {
            pub(super) fn new(
                cursor: &'query mut QueryCursor,
                query: &'query Query,
                node: Node<'tree>,
                provider: T,
                options: QueryCursorOptions<'options>,
            ) -> Self {
                cursor.exceeded_limit = false;
                Self(Stream {
                    matcher: Matcher::new(query, node, cursor.bounds),
                    cursor,
                    provider,
                    buffers: Default::default(),
                    ancestry: Ancestry::default(),
                    options,
                    has_current: false,
                    piece: PhantomData,
                })
            }

            /// Changes the cursor's byte range, for the rest of this run too.
            pub fn set_byte_range(&mut self, range: Range<usize>) {
                self.0.matcher.set_bounds(self.0.cursor.set_byte_range(range).bounds);
            }

            /// Changes the cursor's point range, for the rest of this run too.
            pub fn set_point_range(&mut self, range: Range<Point>) {
                self.0.matcher.set_bounds(self.0.cursor.set_point_range(range).bounds);
            }

            /// Whether this run has given up any match so far. See
            /// [`QueryCursor::did_exceed_match_limit`].
            #[must_use]
            pub fn did_exceed_match_limit(&self) -> bool {
                self.0.matcher.exceeded_limit
            }
        }

        impl<'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>> StreamingIterator
            for $name<'query, 'tree, '_, T, I>
        {
            type Item = $item;

            #[inline]
            fn advance(&mut self) {
                self.0.advance::<$by_capture>();
            }

            #[inline]
            fn get(&self) -> Option<&Self::Item> {
                self.0.has_current.then_some(&self.0.matcher.$($current)+)
            }
        }

        impl<T: TextProvider<I>, I: AsRef<[u8]>> StreamingIteratorMut for $name<'_, '_, '_, T, I> {
            #[inline]
            fn get_mut(&mut self) -> Option<&mut Self::Item> {
                self.0.has_current.then_some(&mut self.0.matcher.$($current)+)
            }
        }
    };
}

stream!(QueryMatches, by_capture: false, QueryMatch<'query, 'tree>, current.0);
stream!(QueryCaptures, by_capture: true, (QueryMatch<'query, 'tree>, usize), current);

impl<T: TextProvider<I>, I: AsRef<[u8]>> QueryCaptures<'_, '_, '_, T, I> {
    /// Like [`QueryMatch::remove`], for the match with this [`id`](QueryMatch::id), which need not be
    /// the current one.
    #[inline]
    pub fn remove_match(&mut self, id: u32) {
        self.0.matcher.remove_match(id);
    }
}
