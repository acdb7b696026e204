//! A renderer with the public fields and the error type that callers expect.

use crate::{Error, Highlight, HighlightEvent, ours};

/// Renders highlights as HTML, with a `span` for each.
pub struct HtmlRenderer {
    /// What has been rendered since the last reset.
    pub html: Vec<u8>,
    /// Where each of its lines starts.
    pub line_offsets: Vec<u32>,
    inner: ours::HtmlRenderer,
}

impl Default for HtmlRenderer {
    fn default() -> Self {
        Self::new()
    }
}

impl HtmlRenderer {
    /// One that has rendered nothing.
    #[must_use]
    pub fn new() -> Self {
        Self {
            line_offsets: vec![0],
            html: Vec::new(),
            inner: ours::HtmlRenderer::like_tree_sitter(),
        }
    }

    /// Has a carriage return that ends no line shown as an empty `span` with this highlight.
    pub const fn set_carriage_return_highlight(&mut self, highlight: Option<Highlight>) {
        self.inner.set_carriage_return_highlight(highlight);
    }

    /// Forgets what has been rendered.
    pub fn reset(&mut self) {
        self.html.clear();
        self.line_offsets = vec![0];
    }

    /// Appends the text, with the attributes that the callback writes for each highlight.
    pub fn render<F: Fn(Highlight, &mut Vec<u8>)>(
        &mut self,
        events: impl Iterator<Item = Result<HighlightEvent, Error>>,
        source: &[u8],
        attribute_callback: &F,
    ) -> Result<(), Error> {
        let mut failure = None;
        let events = events.map_while(|event| event.map_err(|error| failure = Some(error)).ok());
        self.inner.html = std::mem::take(&mut self.html);
        let result = self
            .inner
            .render(events.map(Ok), source, attribute_callback);
        self.line_offsets = self.inner.line_offsets().collect();
        self.html = std::mem::take(&mut self.inner.html);
        failure.map_or_else(|| result.map_err(Error::of), Err)
    }

    /// Each line of [`Self::html`], with its line feed.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.html.split_inclusive(|&byte| byte == b'\n');
        lines.map(|line| str::from_utf8(line).unwrap_or_default())
    }
}
