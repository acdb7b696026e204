//! Treewright's highlighter under the name `tree-sitter-highlight`, for `[patch.crates-io]`. See `docs/switching.md`.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;

use tree_sitter::{Encoding, ffi};
use treewright_highlight as ours;
pub use treewright_highlight::{Highlight, HighlightConfiguration, HighlightEvent};

pub use self::html::HtmlRenderer;

mod html;

/// Why there are no highlights.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The caller's cancellation flag was set.
    #[error("Cancelled")]
    Cancelled,
    /// The runtime cannot run the language.
    #[error("Invalid language: {0}")]
    InvalidLanguage(#[from] tree_sitter::LanguageError),
    /// Anything else, such as a text of 4 GiB or more.
    #[error("Unknown error")]
    Unknown,
}

impl Error {
    fn of(error: ours::Error) -> Self {
        match error {
            ours::Error::Cancelled => Self::Cancelled,
            ours::Error::InvalidLanguage(error) => Self::InvalidLanguage(error),
            _ => Self::Unknown,
        }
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

    /// The events of a whole text. The callback gives the configuration of an injected language by its name.
    pub fn highlight<'a>(
        &'a mut self,
        config: &'a HighlightConfiguration,
        source: &'a [u8],
        encoding: Option<ffi::TSInputEncoding>,
        cancellation_flag: Option<&'a AtomicUsize>,
        injection_callback: impl FnMut(&str) -> Option<&'a HighlightConfiguration> + 'a,
    ) -> Result<impl Iterator<Item = Result<HighlightEvent, Error>> + 'a, Error> {
        let encoding = match encoding {
            Some(ffi::TSInputEncodingUTF16LE) => Some(Encoding::Utf16Le),
            Some(ffi::TSInputEncodingUTF16BE) => Some(Encoding::Utf16Be),
            _ => None,
        };
        let events = self.0.highlight(
            config,
            source,
            encoding,
            cancellation_flag,
            injection_callback,
        );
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
