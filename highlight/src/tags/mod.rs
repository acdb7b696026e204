//! Tags: where things are defined and referred to, for code navigation.
//!
//! ```
//! use treewright_highlight::tags::{TagsConfiguration, TagsContext};
//!
//! let (language, query) = (tree_sitter_javascript::LANGUAGE, tree_sitter_javascript::TAGS_QUERY);
//! let javascript = TagsConfiguration::new(language.into(), query, "")?;
//!
//! let source = "// Says hello.\nfunction greet() {}";
//! let mut context = TagsContext::new();
//! let (mut tags, _has_error) = context.generate_tags(&javascript, source.as_bytes(), None)?;
//! let tag = tags.next().unwrap()?;
//! assert_eq!(&source[tag.name_range], "greet");
//! assert_eq!(javascript.syntax_type_name(tag.syntax_type_id), "function");
//! assert_eq!(tag.docs.as_deref(), Some("Says hello."));
//! # Ok::<(), treewright_highlight::Error>(())
//! ```

mod config;
mod finder;
mod line;
mod scopes;

use std::ops::Range;
use std::sync::atomic::AtomicUsize;

use treewright::{
    Encoding, Parser, Point, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator,
};

pub use self::config::TagsConfiguration;
use self::finder::Finder;
pub use crate::Error;
use crate::document::{Document, is_set};

/// A definition or reference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    /// The bytes of the whole thing, with its name.
    pub range: Range<usize>,
    /// The bytes of the name.
    pub name_range: Range<usize>,
    /// The name's line without white space around it, cut after 180 bytes.
    pub line_range: Range<usize>,
    /// The name's points.
    pub span: Range<Point>,
    /// Where the name starts and ends in its line, in UTF-16 code units.
    pub utf16_column_range: Range<usize>,
    /// The text of its `@doc` captures, joined by line feeds.
    pub docs: Option<String>,
    /// Whether it is a definition, and not a reference.
    pub is_definition: bool,
    /// Its kind, for [`TagsConfiguration::syntax_type_name`].
    pub syntax_type_id: u32,
}

/// Finds the tags of texts, one at a time. Keep one for each thread.
#[derive(Default)]
pub struct TagsContext {
    /// What parses the texts.
    pub parser: Parser,
    cursor: QueryCursor,
}

impl TagsContext {
    /// A context for any language.
    pub fn new() -> Self {
        Self::default()
    }

    /// What parses the texts.
    pub const fn parser(&mut self) -> &mut Parser {
        &mut self.parser
    }

    /// The tags of a UTF-8 text in the order of their names, and whether it has a syntax error.
    /// The work, or else the tags, end with [`Error::Cancelled`] once `cancellation_flag` is not 0.
    pub fn generate_tags<'a>(
        &mut self,
        config: &TagsConfiguration,
        source: &[u8],
        cancellation_flag: Option<&'a AtomicUsize>,
    ) -> Result<(impl Iterator<Item = Result<Tag, Error>> + use<'a>, bool), Error> {
        let document = Document {
            bytes: source,
            encoding: Encoding::Utf8,
            cancellation_flag,
        };
        let tree = document.parse(&mut self.parser, &config.language, &[])?;
        let root = tree.root_node();

        let mut finder = Finder::new(config, document);
        let mut watch = |_: &QueryCursorState| document.flow();
        let options = QueryCursorOptions::new().progress_callback(&mut watch);
        (self
            .cursor
            .matches_with_options(&config.query, root, source, options))
        .for_each(|found| finder.add_match(found.pattern_index, found.captures()));
        // If the query was cancelled, the flag may be cleared again before the first tag is asked for.
        let is_cut_short = document.flow().is_break();
        let mut found = Some(finder.finish().into_iter());
        let tags = std::iter::from_fn(move || {
            let next = found.as_mut()?.next();
            if is_cut_short || (next.is_some() && is_set(cancellation_flag)) {
                found = None;
                return Some(Err(Error::Cancelled));
            }
            next.map(Ok)
        });
        Ok((tags, root.has_error()))
    }

    /// Whether the query met the runtime's match limit in the last text, so that tags may be missing.
    pub fn did_exceed_match_limit(&self) -> bool {
        self.cursor.did_exceed_match_limit()
    }
}
