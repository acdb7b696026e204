//! Why a grammar is rejected.

/// A fault in a grammar. Its text gives the cause; [`GrammarError::rules`] says where to look.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GrammarError {
    /// The text is not JSON, or not a grammar.
    #[error("{message}")]
    Json {
        /// What is wrong.
        message: String,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
    },
}

impl GrammarError {
    /// The rules concerned, the most telling first, or a top-level key such as `extras`.
    pub fn rules(&self) -> Vec<&str> {
        Vec::new()
    }

    /// The line and column in the JSON text, both from 1, for a fault in the JSON itself.
    pub fn position(&self) -> Option<(usize, usize)> {
        let Self::Json { line, column, .. } = self;
        Some((*line, *column))
    }
}
