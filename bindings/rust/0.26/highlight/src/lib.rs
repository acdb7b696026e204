//! Treewright's highlighter under the name `tree-sitter-highlight`, for `[patch.crates-io]`. See `docs/switching.md`.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;

use bytemuck::TransparentWrapper;
use tree_sitter::{Language, Parser, QueryError};
use treewright_highlight as ours;
pub use treewright_highlight::{Highlight, HighlightEvent};

pub use self::html::HtmlRenderer;

mod html;

/// Why there are no highlights.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller's cancellation flag was set.
    #[error("Cancelled")]
    Cancelled,
    /// The runtime cannot run the language.
    #[error("Invalid language")]
    InvalidLanguage,
    /// Anything else, such as a text of 4 GiB or more.
    #[error("Unknown error")]
    Unknown,
}

impl Error {
    fn of(error: ours::Error) -> Self {
        match error {
            ours::Error::Cancelled => Self::Cancelled,
            ours::Error::InvalidLanguage(_) => Self::InvalidLanguage,
            _ => Self::Unknown,
        }
    }
}

/// One language's queries.
pub struct HighlightConfiguration {
    /// The language that they are for.
    pub language: Language,
    inner: ours::HighlightConfiguration,
}

impl HighlightConfiguration {
    /// Compiles the queries, of which the last two may be empty.
    pub fn new(
        language: Language,
        name: impl Into<String>,
        highlights: &str,
        injections: &str,
        locals: &str,
    ) -> Result<Self, QueryError> {
        let inner = ours::HighlightConfiguration::new(
            (*language).clone(),
            name,
            highlights,
            injections,
            locals,
        )?;
        Ok(Self { language, inner })
    }
}

impl Deref for HighlightConfiguration {
    type Target = ours::HighlightConfiguration;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl DerefMut for HighlightConfiguration {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

/// Turns texts into [`HighlightEvent`]s.
#[derive(Default)]
pub struct Highlighter(ours::Highlighter);

impl Highlighter {
    /// One with a parser of its own.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// The parser that it uses.
    pub fn parser(&mut self) -> &mut Parser {
        Parser::wrap_mut(self.0.parser())
    }

    /// The events of a whole text. The callback gives the configuration of an injected language by its name.
    pub fn highlight<'a>(
        &'a mut self,
        config: &'a HighlightConfiguration,
        source: &'a [u8],
        cancellation_flag: Option<&'a AtomicUsize>,
        mut injection_callback: impl FnMut(&str) -> Option<&'a HighlightConfiguration> + 'a,
    ) -> Result<impl Iterator<Item = Result<HighlightEvent, Error>> + 'a, Error> {
        let inject = move |name: &str| injection_callback(name).map(|config| &config.inner);
        let events = self
            .0
            .highlight(config, source, None, cancellation_flag, inject);
        Ok(events
            .map_err(Error::of)?
            .map(|event| event.map_err(Error::of)))
    }
}

impl Deref for Highlighter {
    type Target = ours::Highlighter;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Highlighter {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
