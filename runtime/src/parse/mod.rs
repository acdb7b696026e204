//! The parser. `session` ties its parts together.

mod context;
#[cfg(feature = "repair")]
mod diagnose;
mod forced;
mod glr;
mod log;
mod lr;
mod old_blocks;
mod predict;
mod progress;
mod session;
mod stack;
mod texts;
#[cfg(feature = "trace")]
pub mod trace;

use std::sync::Arc;

use self::log::Log;
#[cfg(any(unix, windows))]
pub(crate) use self::log::Observer;
pub use self::log::{LogType, Logger};
pub use self::progress::{ParseOptions, ParseState};
use self::session::Session;
use crate::language::{Grammar, Language, LanguageError, LanguageRef};
use crate::lex::{Encoding, MAX_LENGTH, Text};
use crate::position::{Range, Span};
use crate::repair::ErrorMode;
use crate::tree::Tree;

/// The index of an included range that ends before it starts, or starts before the last one ends.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("included range {0} is out of order")]
pub struct IncludedRangesError(pub usize);

/// Makes trees from texts. Keep one and use it again: it holds on to its working memory,
/// unless a text made that unusually large.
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
    grammar: Option<Arc<Grammar>>,
    ranges: Arc<[Span]>,
    log: Log,
    repair: bool,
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
            grammar: None,
            ranges,
            log: Log::default(),
            repair: false,
        }
    }

    /// Sets the language, and abandons any cancelled parse.
    ///
    /// # Errors
    /// If this runtime cannot parse with it. The parser then keeps the language that it had.
    pub fn set_language(&mut self, language: &Language) -> Result<(), LanguageError> {
        let grammar = language.grammar();
        grammar.check()?;
        self.reset();
        self.grammar = Some(grammar);
        Ok(())
    }

    /// The language, if one is set.
    #[must_use]
    pub fn language(&self) -> Option<LanguageRef<'_>> {
        self.grammar.as_ref().map(LanguageRef::new)
    }

    /// The logger, if one is set.
    #[must_use]
    pub fn logger(&self) -> Option<&Logger> {
        self.log.logger.as_ref()
    }

    /// Sets or removes the function that is told of each token and each action.
    pub fn set_logger(&mut self, logger: Option<Logger>) {
        self.log.logger = logger;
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
        self.log.logger = logger.map(|logger| unsafe { std::mem::transmute::<_, Logger>(logger) });
    }

    #[cfg(any(unix, windows))]
    pub(crate) fn set_observer(&mut self, observer: Option<Box<dyn Observer>>) {
        self.log.observer = observer;
    }

    /// Abandons a cancelled parse, so that the next call starts a new one.
    pub fn reset(&mut self) {
        if self.session.is_suspended() {
            self.session.abandon();
        }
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

    fn run(
        &mut self,
        text: Text<'_>,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let grammar = self.grammar.as_ref()?;
        if old_tree.is_some_and(|tree| *tree.language() != *LanguageRef::new(grammar)) {
            return None;
        }
        let _lock = grammar.lock_scanner();
        if !self.session.is_suspended() {
            // Provenance ids are given out on first use, so reused blocks need the old tree's own tables.
            let grammar = old_tree.map_or(grammar, |tree| &tree.0.grammar);
            let mode = if self.repair {
                ErrorMode::Repair
            } else {
                ErrorMode::Recover
            };
            self.session.begin(grammar, &self.ranges, old_tree, mode);
        }
        let progress = options.and_then(|options| options.progress_callback);
        self.log.observer.iter_mut().for_each(|it| it.begin());
        let tree = (self.session).proceed(text, encoding, &mut self.log, progress);
        self.log.observer.iter_mut().for_each(|it| it.end());
        tree.filter(|tree| tree.root_node().end_byte() != MAX_LENGTH as usize)
    }
}
