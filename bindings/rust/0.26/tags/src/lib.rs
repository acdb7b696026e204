//! Treewright's tags under the name `tree-sitter-tags`, for `[patch.crates-io]`. See `docs/switching.md`.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;

use bytemuck::TransparentWrapper;
use tree_sitter::{Language, Parser};
use treewright_highlight::tags as ours;
pub use treewright_highlight::tags::Tag;

/// Why there are no tags.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The query does not compile.
    #[error(transparent)]
    Query(#[from] tree_sitter::QueryError),
    /// Treewright reports a bad regex as a [`Self::Query`], with its place.
    #[error(transparent)]
    Regex(#[from] regex::Error),
    /// The parse gave no tree: the flag was set, or the text has 4 GiB or more.
    #[error("Cancelled")]
    Cancelled,
    /// The runtime cannot run the language.
    #[error("Invalid language")]
    InvalidLanguage,
    /// A capture has a name that means nothing in a tags query.
    #[error("Invalid capture @{0}")]
    InvalidCapture(String),
}

impl Error {
    fn of(error: ours::Error) -> Self {
        match error {
            ours::Error::Query(error) => Self::Query(error),
            ours::Error::InvalidLanguage(_) => Self::InvalidLanguage,
            _ => Self::Cancelled,
        }
    }
}

/// One language's queries.
pub struct TagsConfiguration {
    /// The language that they are for.
    pub language: Language,
    inner: ours::TagsConfiguration,
}

impl TagsConfiguration {
    /// Compiles the queries, of which the second may be empty.
    pub fn new(language: Language, tags: &str, locals: &str) -> Result<Self, Error> {
        let inner =
            ours::TagsConfiguration::new((*language).clone(), tags, locals).map_err(Error::of)?;
        let unknown = inner.unknown_capture_names().next().map(str::to_owned);
        unknown.map_or(Ok(Self { language, inner }), |name| {
            Err(Error::InvalidCapture(name))
        })
    }
}

impl Deref for TagsConfiguration {
    type Target = ours::TagsConfiguration;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl DerefMut for TagsConfiguration {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

/// Finds the tags of texts.
#[derive(Default)]
pub struct TagsContext(ours::TagsContext);

impl TagsContext {
    /// One with a parser of its own.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// The parser that it uses.
    pub fn parser(&mut self) -> &mut Parser {
        Parser::wrap_mut(self.0.parser())
    }

    /// The tags of a text, and whether that has a syntax error.
    pub fn generate_tags<'a>(
        &'a mut self,
        config: &'a TagsConfiguration,
        source: &'a [u8],
        cancellation_flag: Option<&'a AtomicUsize>,
    ) -> Result<(impl Iterator<Item = Result<Tag, Error>> + 'a, bool), Error> {
        let (tags, has_error) = self
            .0
            .generate_tags(config, source, cancellation_flag)
            .map_err(Error::of)?;
        Ok((tags.map(|tag| tag.map_err(Error::of)), has_error))
    }
}

impl Deref for TagsContext {
    type Target = ours::TagsContext;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for TagsContext {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
