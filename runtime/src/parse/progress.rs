//! Watching a parse, and cancelling it.

use std::ops::ControlFlow;

pub(super) type ProgressCallback<'a> = &'a mut dyn FnMut(&ParseState) -> ControlFlow<()>;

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

/// Calls the progress callback of one call of the parser, if it has one.
pub(super) struct Progress<'a> {
    callback: Option<ProgressCallback<'a>>,
    next_call: u32,
}

impl<'a> Progress<'a> {
    /// The LR loop calls it about once in this many bytes.
    const INTERVAL: u32 = 256;
    /// A call parses this many bytes before it can be cancelled. So a caller who is always out of
    /// time still gets on, and has a tree at once for a tiny text.
    const LEAST: u32 = 64;

    /// For a call that starts parsing at `start`.
    pub fn new(callback: Option<ProgressCallback<'a>>, start: u32) -> Self {
        Self {
            callback,
            next_call: start + Self::LEAST,
        }
    }

    /// The offset at which the LR loop must next call [`Self::is_cancelled_if_due`].
    pub fn next_call(&self) -> u32 {
        self.next_call
    }

    pub fn is_cancelled_if_due(&mut self, position: u32) -> bool {
        if position < self.next_call {
            return false;
        }
        // Without a callback the loop still pauses now and then, for its other chores.
        let interval = if self.callback.is_some() { 1 } else { 16 } * Self::INTERVAL;
        self.next_call = position.saturating_add(interval);
        self.is_cancelled(position, false)
    }

    pub fn is_cancelled(&mut self, position: u32, has_error: bool) -> bool {
        let state = ParseState {
            position,
            has_error,
        };
        (self.callback.as_mut()).is_some_and(|callback| callback(&state).is_break())
    }
}
