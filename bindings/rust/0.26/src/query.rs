//! Running queries.
//!
//! A match lends its captures for as long as the cursor is borrowed, which is past the next match. So they
//! are copied into an arena, which the cursor empties when it starts again.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bumpalo::Bump;

use crate::{
    Language, Node, Point, QueryCursorOptions, QueryError, StreamingIterator, StreamingIteratorMut,
};

#[derive(Debug, PartialEq)]
pub struct Query(treewright::Query);

impl Query {
    pub fn new(language: &Language, source: &str) -> Result<Self, QueryError> {
        treewright::Query::new(language, source).map(Self)
    }

    forward! {
        fn disable_capture(&mut self, name: &str);
        fn disable_pattern(&mut self, index: usize);
    }
}

dereference!(Query => treewright::Query);

/// The arena is only reached through `&mut`. Its lock is there to make the cursor `Sync`.
#[derive(Default)]
pub struct QueryCursor(treewright::QueryCursor, Mutex<Bump>);

#[derive(Clone, Copy, Debug)]
pub struct QueryCapture<'tree> {
    pub node: Node<'tree>,
    pub index: u32,
}

#[derive(Debug)]
pub struct QueryMatch<'cursor, 'tree> {
    pub pattern_index: usize,
    pub captures: &'cursor [QueryCapture<'tree>],
    id: u32,
    is_removed: Cell<bool>,
}

pub trait TextProvider<I: AsRef<[u8]>> {
    type I: Iterator<Item = I>;

    fn text(&mut self, node: Node<'_>) -> Self::I;
}

impl<F: FnMut(Node<'_>) -> R, R: Iterator<Item = I>, I: AsRef<[u8]>> TextProvider<I> for F {
    type I = R;

    fn text(&mut self, node: Node<'_>) -> R {
        self(node)
    }
}

impl<'a> TextProvider<&'a [u8]> for &'a [u8] {
    type I = <Self as treewright::TextProvider<Self>>::I;

    fn text(&mut self, node: Node<'_>) -> Self::I {
        treewright::TextProvider::text(self, node.0)
    }
}

struct Provider<T>(T);

impl<T: TextProvider<I>, I: AsRef<[u8]>> treewright::TextProvider<I> for Provider<T> {
    type I = T::I;

    fn text(&mut self, node: treewright::Node<'_>) -> T::I {
        self.0.text(Node(node))
    }
}

impl QueryCursor {
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    forward! {
        fn match_limit(&self) -> u32;
        fn did_exceed_match_limit(&self) -> bool;
    }

    forward! {
        fn set_match_limit(&mut self, limit: u32);
    }

    pub fn set_byte_range(&mut self, range: Range<usize>) -> &mut Self {
        self.0.set_byte_range(range);
        self
    }

    pub fn set_point_range(&mut self, range: Range<Point>) -> &mut Self {
        self.0.set_point_range(range);
        self
    }

    pub fn set_containing_byte_range(&mut self, range: Range<usize>) -> &mut Self {
        self.0.set_containing_byte_range(range);
        self
    }

    pub fn set_containing_point_range(&mut self, range: Range<Point>) -> &mut Self {
        self.0.set_containing_point_range(range);
        self
    }

    pub fn set_max_start_depth(&mut self, depth: Option<u32>) -> &mut Self {
        self.0.set_max_start_depth(depth);
        self
    }

    pub fn matches<'query, 'cursor: 'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>>(
        &'cursor mut self,
        query: &'query treewright::Query,
        node: Node<'tree>,
        text_provider: T,
    ) -> QueryMatches<'query, 'tree, T, I> {
        self.matches_with_options(query, node, text_provider, QueryCursorOptions::new())
    }

    pub fn matches_with_options<
        'query,
        'cursor: 'query,
        'tree,
        T: TextProvider<I>,
        I: AsRef<[u8]>,
    >(
        &'cursor mut self,
        query: &'query treewright::Query,
        node: Node<'tree>,
        text_provider: T,
        options: QueryCursorOptions<'query>,
    ) -> QueryMatches<'query, 'tree, T, I> {
        QueryMatches {
            inner: self
                .0
                .matches_with_options(query, node.0, Provider(text_provider), options),
            copier: Copier::new(&mut self.1),
            current: None,
        }
    }

    pub fn captures<'query, 'cursor: 'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>>(
        &'cursor mut self,
        query: &'query treewright::Query,
        node: Node<'tree>,
        text_provider: T,
    ) -> QueryCaptures<'query, 'tree, T, I> {
        self.captures_with_options(query, node, text_provider, QueryCursorOptions::new())
    }

    pub fn captures_with_options<
        'query,
        'cursor: 'query,
        'tree,
        T: TextProvider<I>,
        I: AsRef<[u8]>,
    >(
        &'cursor mut self,
        query: &'query treewright::Query,
        node: Node<'tree>,
        text_provider: T,
        options: QueryCursorOptions<'query>,
    ) -> QueryCaptures<'query, 'tree, T, I> {
        QueryCaptures {
            inner: self
                .0
                .captures_with_options(query, node.0, Provider(text_provider), options),
            copier: Copier::new(&mut self.1),
            current: None,
        }
    }
}

impl<'tree> QueryMatch<'_, 'tree> {
    pub const fn id(&self) -> u32 {
        self.id
    }

    pub fn remove(&self) {
        self.is_removed.set(true);
    }

    pub fn nodes_for_capture_index(&self, index: u32) -> impl Iterator<Item = Node<'tree>> + '_ {
        let captures = self.captures.iter().filter(move |it| it.index == index);
        captures.map(|it| it.node)
    }
}

struct Copier<'cursor, 'tree> {
    arena: &'cursor Bump,
    /// The long lists of captures, by their match's id. A match comes up once for each, and is copied only once.
    long: HashMap<u32, &'cursor [QueryCapture<'tree>]>,
}

impl<'cursor, 'tree> Copier<'cursor, 'tree> {
    const LONG: usize = 8;

    fn new(arena: &'cursor mut Mutex<Bump>) -> Self {
        let arena = arena.get_mut().unwrap_or_else(PoisonError::into_inner);
        arena.reset();
        Self {
            arena,
            long: HashMap::new(),
        }
    }

    fn copy(&mut self, found: &treewright::QueryMatch<'_, 'tree>) -> QueryMatch<'cursor, 'tree> {
        let new = found.captures().iter().map(|it| (Node(it.node), it.index));
        let known = self.long.get(&found.id()).copied();
        let known = known.filter(|it| new.clone().eq(it.iter().map(|it| (it.node, it.index))));
        let copy = || {
            &*self
                .arena
                .alloc_slice_fill_iter(new.map(|(node, index)| QueryCapture { node, index }))
        };
        let captures = known.unwrap_or_else(copy);
        if captures.len() >= Self::LONG {
            self.long.insert(found.id(), captures);
        }
        QueryMatch {
            pattern_index: found.pattern_index,
            captures,
            id: found.id(),
            is_removed: Cell::new(false),
        }
    }
}

/// Defines an iterator. `$shape` is its item, both as a pattern and as an expression.
macro_rules! stream {
    ($name:ident, $item:ty, |$found:ident $(, $index:ident)?| $shape:tt) => {
        pub struct $name<'query, 'tree: 'query, T: TextProvider<I>, I: AsRef<[u8]>> {
            inner: treewright::$name<'query, 'tree, 'query, Provider<T>, I>,
            copier: Copier<'query, 'tree>,
            current: Option<$item>,
        }

        impl<T: TextProvider<I>, I: AsRef<[u8]>> $name<'_, '_, T, I> {
            pub fn set_byte_range(&mut self, range: Range<usize>) {
                self.inner.set_byte_range(range);
            }

            pub fn set_point_range(&mut self, range: Range<Point>) {
                self.inner.set_point_range(range);
            }
        }

        impl<'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>> StreamingIterator for $name<'query, 'tree, T, I> {
            type Item = $item;

            #[allow(unused_variables)]
            fn advance(&mut self) {
                if matches!(&self.current, Some($shape) if $found.is_removed.get())
                    && let Some($shape) = self.inner.get()
                {
                    $found.remove();
                }
                self.current = self.inner.next().map(|$shape| {
                    let $found = self.copier.copy($found);
                    $(let $index = *$index;)?
                    $shape
                });
            }

            fn get(&self) -> Option<&$item> {
                self.current.as_ref()
            }
        }

        impl<'query, 'tree, T: TextProvider<I>, I: AsRef<[u8]>> StreamingIteratorMut for $name<'query, 'tree, T, I> {
            fn get_mut(&mut self) -> Option<&mut $item> {
                self.current.as_mut()
            }
        }
    };
}

stream!(QueryMatches, QueryMatch<'query, 'tree>, |found| found);
stream!(
    QueryCaptures,
    (QueryMatch<'query, 'tree>, usize),
    |found, index| (found, index)
);
