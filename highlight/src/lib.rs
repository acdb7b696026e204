//! Syntax highlighting and tags, from the queries that Tree-sitter grammars publish.
//!
//! A [`HighlightConfiguration`] holds one language's queries. A [`Highlighter`] turns a text, or a
//! range of a tree that an editor already has, into [`HighlightEvent`]s. [`HtmlRenderer`] and
//! [`write_ansi`] print those, with a [`Theme`]. The [`tags`] module finds definitions and
//! references, and [`assertions`] reads the tests that grammars keep for their queries.
//!
//! ```
//! use treewright_highlight::{HighlightConfiguration, Highlighter, HtmlRenderer, Theme};
//!
//! let (language, query) = (tree_sitter_json::LANGUAGE, tree_sitter_json::HIGHLIGHTS_QUERY);
//! let mut json = HighlightConfiguration::new(language.into(), "json", query, "", "")?;
//! let theme = Theme::default();
//! json.configure(theme.names());
//!
//! let source = b"[1]";
//! let mut highlighter = Highlighter::new();
//! let events = highlighter.highlight(&json, source, None, None, |_| None)?;
//! let mut renderer = HtmlRenderer::new();
//! renderer.render(events, source, &|highlight, html| {
//!     html.extend(theme.class_attribute(highlight).as_bytes());
//! })?;
//! assert_eq!(renderer.html, b"[<span class='number'>1</span>]\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

pub mod assertions;
pub mod tags;

mod document;
mod error;
mod highlight;
mod render;
mod scope;

pub use self::error::Error;
pub use self::highlight::{
    Highlight, HighlightConfiguration, HighlightEvent, Highlighter, MAX_INJECTION_DEPTH,
    STANDARD_CAPTURE_NAMES,
};
pub use self::render::{HtmlRenderer, Theme, ThemeError, escape_html, printable, write_ansi};
