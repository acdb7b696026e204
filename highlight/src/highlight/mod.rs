//! Highlighting, in two steps.
//!
//! A *layer* is one tree: the document's, or that of some text injected into another layer. First
//! `layer` runs a layer's query and settles which node gets which highlight. That leaves a flat list
//! of marks, which holds no node, so an injected tree can be dropped at once. Then `weave` merges the
//! layers' lists into one stream of events, parsing each injected layer when it gets there.

mod config;
mod injection;
mod layer;
mod locals;
mod names;
mod weave;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use treewright::{Encoding, Parser, Tree};

pub use self::config::HighlightConfiguration;
use self::layer::Window;
pub use self::names::STANDARD_CAPTURE_NAMES;
pub use self::weave::MAX_INJECTION_DEPTH;
use self::weave::Weave;
use crate::Error;
use crate::document::Document;

/// An index into the names that were given to [`HighlightConfiguration::configure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Highlight(pub usize);

/// One step through a highlighted text. The `Source` events cover it in order, and every start has
/// its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightEvent {
    /// Some text, to which the highlights that are open apply.
    Source {
        /// The offset of its first byte.
        start: usize,
        /// The offset after its last byte.
        end: usize,
    },
    /// Opens a highlight, inside those that are open.
    HighlightStart(Highlight),
    /// Closes the innermost highlight.
    HighlightEnd,
}

/// Highlights texts, one at a time. Keep one for each thread.
pub struct Highlighter {
    /// What parses the texts and their injections.
    pub parser: Parser,
    context_bytes: usize,
    exceeded: Exceeded,
}

#[derive(Default)]
struct Exceeded {
    match_limit: bool,
    injection_limit: bool,
}

impl Default for Highlighter {
    fn default() -> Self {
        Self::new()
    }
}

impl Highlighter {
    /// A highlighter for any language.
    pub fn new() -> Self {
        Self {
            parser: Parser::new(),
            context_bytes: usize::MAX,
            exceeded: Exceeded::default(),
        }
    }

    /// What parses the texts and their injections.
    pub const fn parser(&mut self) -> &mut Parser {
        &mut self.parser
    }

    /// Parses and highlights a whole text, which is UTF-8 unless `encoding` says otherwise.
    ///
    /// The work stops with [`Error::Cancelled`] once `cancellation_flag` is not 0.
    /// `injection_callback` is given the name of an injected language. Text in a language that it
    /// does not know keeps the highlights of the text around it.
    pub fn highlight<'a, 'injected: 'a>(
        &'a mut self,
        config: &'a HighlightConfiguration,
        source: &'a [u8],
        encoding: Option<Encoding<'a>>,
        cancellation_flag: Option<&'a AtomicUsize>,
        mut injection_callback: impl FnMut(&str) -> Option<&'injected HighlightConfiguration> + 'a,
    ) -> Result<impl Iterator<Item = Result<HighlightEvent, Error>> + 'a, Error> {
        let document = Document {
            bytes: source,
            encoding: encoding.unwrap_or(Encoding::Utf8),
            cancellation_flag,
        };
        let tree = document.parse(&mut self.parser, &config.language, &[])?;
        let find = move |name: &str| injection_callback(name);
        Ok(Weave::new(self, document, Window::ALL, config, tree, find))
    }

    /// Highlights some bytes of a UTF-8 text whose tree is at hand, as an editor does for the lines
    /// on its screen. The `Source` events cover `range` and no more. A highlight that crosses one of
    /// its ends is cut there.
    ///
    /// The highlights are those that the whole text would get there. For that, local definitions are
    /// looked for in all the text before the range, and the pieces of a combined injection everywhere;
    /// [`Self::set_context_bytes`] can bound both. An injection that meets the range is parsed whole,
    /// on each call.
    ///
    /// ```
    /// # use treewright_highlight::{Highlight, HighlightConfiguration, HighlightEvent::*, Highlighter};
    /// let language = tree_sitter_json::LANGUAGE.into();
    /// let mut json = HighlightConfiguration::new(language, "json", "(string) @string", "", "")?;
    /// json.configure(&["string"]);
    ///
    /// let source = br#"["north", "south"]"#;
    /// let mut parser = treewright::Parser::new();
    /// parser.set_language(&json.language)?;
    /// let tree = parser.parse(source, None).unwrap();
    ///
    /// let mut highlighter = Highlighter::new();
    /// let events = highlighter.highlight_range(&json, &tree, source, 8..13, None, |_| None)?;
    /// let (gap, text) = (Source { start: 8, end: 10 }, Source { start: 10, end: 13 });
    /// assert_eq!(
    ///     events.collect::<Result<Vec<_>, _>>()?,
    ///     [gap, HighlightStart(Highlight(0)), text, HighlightEnd]
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn highlight_range<'a, 'injected: 'a, F>(
        &'a mut self,
        config: &'a HighlightConfiguration,
        tree: &Tree,
        source: &'a [u8],
        range: Range<usize>,
        cancellation_flag: Option<&'a AtomicUsize>,
        injection_callback: F,
    ) -> Result<impl Iterator<Item = Result<HighlightEvent, Error>> + use<'a, 'injected, F>, Error>
    where
        F: FnMut(&str) -> Option<&'injected HighlightConfiguration> + 'a,
    {
        let text = (source, Encoding::Utf8);
        self.highlight_encoded_range(
            config,
            tree,
            text,
            range,
            cancellation_flag,
            injection_callback,
        )
    }

    /// Like [`Self::highlight_range`], for a text in any encoding.
    pub fn highlight_encoded_range<'a, 'injected: 'a, F>(
        &'a mut self,
        config: &'a HighlightConfiguration,
        tree: &Tree,
        (source, encoding): (&'a [u8], Encoding<'a>),
        range: Range<usize>,
        cancellation_flag: Option<&'a AtomicUsize>,
        mut injection_callback: F,
    ) -> Result<impl Iterator<Item = Result<HighlightEvent, Error>> + use<'a, 'injected, F>, Error>
    where
        F: FnMut(&str) -> Option<&'injected HighlightConfiguration> + 'a,
    {
        if *tree.language() != config.language || tree.root_node().end_byte() > source.len() {
            return Err(Error::WrongTree);
        }
        let document = Document {
            bytes: source,
            encoding,
            cancellation_flag,
        };
        let end = range.end.min(source.len());
        let window = Window::new(range.start.min(end)..end, self.context_bytes);
        let find = move |name: &str| injection_callback(name);
        Ok(Weave::new(
            self,
            document,
            window,
            config,
            tree.clone(),
            find,
        ))
    }

    /// Bounds how far around its range [`Self::highlight_range`] looks for local definitions and the
    /// pieces of combined injections, so that its cost does not grow with the text. What lies further
    /// off is missed. At first there is no bound.
    pub fn set_context_bytes(&mut self, bytes: usize) {
        self.context_bytes = bytes;
    }

    /// Whether a query met the runtime's match limit in the last text, so that highlights may be
    /// missing.
    pub fn did_exceed_match_limit(&self) -> bool {
        self.exceeded.match_limit
    }

    /// Whether the last text had injections that were left out. See [`MAX_INJECTION_DEPTH`].
    pub fn did_exceed_injection_limit(&self) -> bool {
        self.exceeded.injection_limit
    }
}
