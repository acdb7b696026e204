//! Watching a parse, and cancelling it.

use std::ops::ControlFlow;

pub(super) type ProgressCallback<'a> = &'a mut dyn FnMut(&ParseState) -> ControlFlow<()>;

/// How far a parse has come.
pub struct ParseState {
    pub(super) position: u32,
    pub(super) has_error: bool,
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
