//! The parser. `session` ties its parts together.

mod arrange;
mod deterministic;
mod diagnose;
mod glr;
mod labels;
mod log;
mod notes;
mod options;
mod pack;
mod reduce;
mod reuse;
mod scout;
mod seal;
mod session;
mod splice;
mod stack;
mod texts;
mod tip;

use std::sync::Arc;

pub(crate) use self::glr::RecoveryOptions;
use self::log::Log;
pub use self::log::{LogType, Logger};
pub(crate) use self::notes::{Needs, Notes};
pub use self::options::{ParseOptions, ParseState};
use self::session::Session;
pub(crate) use self::splice::Splice;
use crate::dot::LogGraph;
use crate::language::{Language, LanguageError, LanguageRef};
use crate::lex::{Encoding, MAX_LENGTH, Text};
use crate::position::{Range, Span};
use crate::repair::Mode;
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
