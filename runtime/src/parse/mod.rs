//! The parser. `session` ties its parts together.

mod arrange;
mod deterministic;
mod diagnose;
mod glr;
mod labels;
mod log;
mod notes;
mod pack;
mod reduce;
mod reuse;
mod scout;
mod seal;
mod session;
mod splice;
mod stack;
mod tip;

use std::ops::ControlFlow;
use std::sync::Arc;

pub(crate) use self::glr::RecoveryOptions;
use self::log::Log;
pub use self::log::{LogType, Logger};
pub(crate) use self::notes::{Needs, Notes};
use self::session::Session;
pub(crate) use self::splice::Splice;
use crate::dot::LogGraph;
use crate::language::{Language, LanguageError, LanguageRef};
use crate::lex::{Decode, Encoding, MAX_LENGTH, Text};
use crate::position::{Point, Range, Span};
use crate::repair::Mode;
use crate::tree::Tree;

type ProgressCallback<'a> = &'a mut dyn FnMut(&ParseState) -> ControlFlow<()>;

/// How far a parse has come.
pub struct ParseState {
    position: u32,
    has_error: bool,
}

impl ParseState {
    /// The offset that the parser has reached.
    #[must_use]
    pub const fn current_byte_offset(&self) -> usize {
        self.position as usize
    }

    /// Whether the parser is recovering from a syntax error.
    #[must_use]
    pub const fn has_error(&self) -> bool {
        self.has_error
    }
}

/// Options for one call of a parser.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use treewright::{ParseOptions, ParseState, Parser};
/// let mut parser = Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let text = "[1, 2, 3]\n".repeat(1000);
/// let mut read = |offset, _| &text.as_bytes()[offset..];
///
/// let mut stop_early = |state: &ParseState| match state.current_byte_offset() {
///     ..5000 => ControlFlow::Continue(()),
///     _ => ControlFlow::Break(()),
/// };
/// let options = ParseOptions::new().progress_callback(&mut stop_early);
/// assert!(parser.parse_with_options(&mut read, None, Some(options)).is_none());
///
/// // The next call goes on from there.
/// let tree = parser.parse_with_options(&mut read, None, None).unwrap();
/// assert_eq!(tree.root_node().child_count(), 1000);
/// # Ok::<(), treewright::LanguageError>(())
/// ```
#[derive(Default)]
pub struct ParseOptions<'a> {
    /// Called every few hundred bytes. If it breaks, the parse is cancelled.
    pub progress_callback: Option<ProgressCallback<'a>>,
}

impl<'a> ParseOptions<'a> {
    /// No options.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the progress callback.
    #[must_use]
    pub fn progress_callback<F: FnMut(&ParseState) -> ControlFlow<()>>(
        self,
        callback: &'a mut F,
    ) -> Self {
        Self {
            progress_callback: Some(callback),
        }
    }

    /// The same options for one call, leaving these for another.
    #[must_use]
    pub fn reborrow(&mut self) -> ParseOptions<'_> {
        let callback = self.progress_callback.as_mut();
        ParseOptions {
            progress_callback: callback.map(|callback| &mut **callback as _),
        }
    }
}

/// The index of an included range that ends before it starts, or starts before the last one ends.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("included range {0} is out of order")]
pub struct IncludedRangesError(pub usize);

/// Makes trees from texts. Keep one and use it again: it holds on to its working memory.
///
/// Every way of parsing gives a tree for any text at all, and `None` only if no language is set,
/// the old tree is of another language, the text is about 4 GiB long or more, or the parse was
/// cancelled. After that, the next call resumes the parse, unless [`Self::reset`] comes first.
///
/// ```
/// let mut parser = treewright::Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let tree = parser.parse("[1, null]", None).unwrap();
/// assert_eq!(tree.root_node().to_sexp(), "(document (array (number) (null)))");
/// # Ok::<(), treewright::LanguageError>(())
/// ```
pub struct Parser {
    session: Box<Session>,
    language: Option<Language>,
    ranges: Arc<[Span]>,
    log: Log,
    repair: bool,
    /// Where the log also goes, as graphs.
    pub(crate) graphs: Option<std::fs::File>,
}

impl Default for Parser {
    fn default() -> Self {
        Self::new()
    }
}

impl Parser {
    /// A parser that has no language yet.
    #[must_use]
    pub fn new() -> Self {
        let ranges = Arc::new([Span::EVERYTHING]);
        Self {
            session: Box::default(),
            language: None,
            ranges,
            log: Log::default(),
            repair: false,
            graphs: None,
        }
    }

    /// Sets the language, and abandons any cancelled parse.
    ///
    /// # Errors
    /// If this runtime cannot parse with it. The parser then keeps the language that it had.
    pub fn set_language(&mut self, language: &Language) -> Result<(), LanguageError> {
        language.check()?;
        self.reset();
        // The one that it has may be equal, and then has its tables warm.
        if self.language.as_ref() != Some(language) {
            self.language = Some(language.clone());
        }
        Ok(())
    }

    /// The language, if one is set.
    #[must_use]
    pub fn language(&self) -> Option<LanguageRef<'_>> {
        self.language.as_ref().map(LanguageRef)
    }

    /// The logger, if one is set.
    #[must_use]
    pub fn logger(&self) -> Option<&Logger> {
        self.log.0.as_ref()
    }

    /// Sets or removes the function that is told of each token and each action.
    pub fn set_logger(&mut self, logger: Option<Logger>) {
        self.log.0 = logger;
    }

    /// Like [`Self::set_logger`], for a logger that borrows.
    ///
    /// # Safety
    /// The logger must be replaced, or the parser dropped, before what it borrows goes away.
    #[expect(
        clippy::type_complexity,
        reason = "it is `Logger`, but for the lifetime"
    )]
    pub unsafe fn set_logger_unchecked(
        &mut self,
        logger: Option<Box<dyn FnMut(LogType, &str) + Send + '_>>,
    ) {
        // SAFETY: only the lifetime changes, and the caller answers for that.
        self.log.0 = logger.map(|logger| unsafe { std::mem::transmute::<_, Logger>(logger) });
    }

    /// Abandons a cancelled parse, so that the next call starts a new one.
    pub fn reset(&mut self) {
        self.session.abandon();
    }

    /// Limits parsing to some ranges of the text, as for a language that is embedded in another.
    /// Nodes keep their places in the whole text. An empty list stands for all of it.
    ///
    /// # Errors
    /// If the ranges are out of order or overlap. The parser then keeps those that it had.
    pub fn set_included_ranges(&mut self, ranges: &[Range]) -> Result<(), IncludedRangesError> {
        let mut done = 0;
        for (index, range) in ranges.iter().enumerate() {
            if range.start_byte < done || range.end_byte < range.start_byte {
                return Err(IncludedRangesError(index));
            }
            done = range.end_byte;
        }
        self.ranges = match ranges {
            [] => Arc::new([Span::EVERYTHING]),
            _ => ranges.iter().map(Span::from).collect(),
        };
        Ok(())
    }

    /// The ranges that it parses.
    #[must_use]
    pub fn included_ranges(&self) -> Vec<Range> {
        self.ranges.iter().map(|&range| range.into()).collect()
    }

    /// Parses UTF-8 text. `old_tree` is the tree of an earlier version, on which [`Tree::edit`] has
    /// been called for each change since. It makes the parse faster, and never changes the result.
    pub fn parse(&mut self, text: impl AsRef<[u8]>, old_tree: Option<&Tree>) -> Option<Tree> {
        self.parse_slice(text.as_ref(), Encoding::Utf8, old_tree, None)
    }

    /// Parses text in any encoding, with options.
    pub fn parse_slice(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        if text.len() >= MAX_LENGTH as usize {
            return None;
        }
        self.run(Text::Whole(text), encoding, old_tree, options)
    }

    /// Parses text in any encoding that comes in pieces. `callback` is given a byte offset and its
    /// point, and returns some of the text from there: any amount, but none only at the end.
    pub fn parse_pieces<T: AsRef<[u8]>>(
        &mut self,
        callback: &mut impl FnMut(usize, Point) -> T,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let read = &mut |offset, point, take: &mut dyn FnMut(&[u8])| {
            take(callback(offset, point).as_ref())
        };
        self.run(Text::Pieces(read), encoding, old_tree, options)
    }

    /// Parses UTF-8 text that comes in pieces, as from a rope. See [`Self::parse_pieces`].
    ///
    /// ```
    /// # use treewright::{Parser, Point};
    /// let mut parser = Parser::new();
    /// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
    /// let lines = ["[1,\n", " 2]\n"];
    /// let mut read = |_, at: Point| lines.get(at.row).map_or("", |line| &line[at.column..]);
    /// let tree = parser.parse_with_options(&mut read, None, None).unwrap();
    /// assert_eq!(tree.root_node().to_sexp(), "(document (array (number) (number)))");
    /// # Ok::<(), treewright::LanguageError>(())
    /// ```
    pub fn parse_with_options<T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_pieces(callback, Encoding::Utf8, old_tree, options)
    }

    /// Parses UTF-16 text whose code units lie in memory with the low byte first. The tree's
    /// offsets and columns still count bytes.
    pub fn parse_utf16_le(
        &mut self,
        input: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.parse_slice(as_bytes(input.as_ref()), Encoding::Utf16Le, old_tree, None)
    }

    /// Like [`Self::parse_utf16_le`], with the high byte first.
    pub fn parse_utf16_be(
        &mut self,
        input: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.parse_slice(as_bytes(input.as_ref()), Encoding::Utf16Be, old_tree, None)
    }

    /// Like [`Self::parse_utf16_le`], for text in pieces. The offset and the column that `callback`
    /// is given count code units.
    pub fn parse_utf16_le_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_units(callback, Encoding::Utf16Le, old_tree, options)
    }

    /// Like [`Self::parse_utf16_le_with_options`], with the high byte first.
    pub fn parse_utf16_be_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_units(callback, Encoding::Utf16Be, old_tree, options)
    }

    /// Like [`Self::parse_with_options`], for text that `D` decodes.
    pub fn parse_custom_encoding<D: Decode, T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_pieces(
            callback,
            Encoding::Custom(&|bytes| D::decode(bytes)),
            old_tree,
            options,
        )
    }

    fn parse_units<T: AsRef<[u16]>>(
        &mut self,
        callback: &mut impl FnMut(usize, Point) -> T,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let read = &mut |offset: usize, point: Point, take: &mut dyn FnMut(&[u8])| {
            let units = callback(offset / 2, Point::new(point.row, point.column / 2));
            take(
                as_bytes(units.as_ref())
                    .get(offset % 2..)
                    .unwrap_or_default(),
            );
        };
        self.run(Text::Pieces(read), encoding, old_tree, options)
    }

    fn run(
        &mut self,
        text: Text<'_>,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let language = self.language.as_ref()?;
        if old_tree.is_some_and(|tree| tree.0.language != *language) {
            return None;
        }
        let _turn = language.take_turn();
        if !self.session.is_suspended() {
            // Equal languages number their nodes' origins apart, so shared blocks need the old one.
            let language = old_tree.map_or(language, |tree| &tree.0.language);
            let mode = if self.repair {
                Mode::Repair
            } else {
                Mode::Recover
            };
            self.session.begin(language, &self.ranges, old_tree, mode);
        }
        let progress = options.and_then(|options| options.progress_callback);
        let graph = (self.graphs.as_ref()).and_then(|file| LogGraph::start(file, &mut self.log.0));
        let tree = self
            .session
            .proceed(text, encoding, &mut self.log, progress);
        if let Some(graph) = graph {
            graph.finish(&mut self.log.0);
        }
        tree.filter(|tree| tree.root_node().end_byte() != MAX_LENGTH as usize)
    }
}

fn as_bytes(units: &[u16]) -> &[u8] {
    // SAFETY: the same memory, as a type that any bits are valid for and that needs no alignment.
    unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) }
}
