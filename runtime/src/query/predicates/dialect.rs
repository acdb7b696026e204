//! The ways in which Tree-sitter's bindings differ in reading predicates on text.

use std::fmt;
use std::sync::Arc;

use super::text_test::{RegexBudget, TextTest};

/// How a host reads predicates on text. See [`Query::read_predicates`](crate::Query::read_predicates).
pub trait QueryDialect {
    /// Compiles the regex of a `#match?`.
    ///
    /// # Errors
    /// With a sentence that says what is wrong with it.
    fn regex(&mut self, source: &str) -> Result<QueryRegex, String>;

    /// `#eq?` compares the nodes of two captures in pairs. This says whether a node without a partner
    /// is passed over. By default it makes the predicate fail.
    fn skips_unpaired_nodes(&self) -> bool {
        false
    }
}

/// A compiled regex of any dialect.
#[derive(Clone, Debug)]
pub struct QueryRegex(pub(super) TextTest);

impl QueryRegex {
    /// Compiles `source` as [`Query::new`](crate::Query::new) would, if that accepts it.
    #[must_use]
    pub fn new(source: &str) -> Option<Self> {
        RegexBudget::default().regex(source).ok()
    }

    /// A regex that another engine runs.
    #[must_use]
    pub fn from_fn(is_match: impl Fn(&[u8]) -> bool + Send + Sync + 'static) -> Self {
        Self(TextTest::Host(HostRegex(Arc::new(is_match))))
    }

    /// Whether it matches somewhere in `text`.
    #[must_use]
    #[inline]
    pub fn is_match(&self, text: &[u8]) -> bool {
        self.0.matches(text)
    }
}

/// Our own dialect is that of the `regex` crate.
impl QueryDialect for RegexBudget {
    fn regex(&mut self, source: &str) -> Result<QueryRegex, String> {
        TextTest::regex(source, self).map(QueryRegex)
    }
}

type IsMatch = dyn Fn(&[u8]) -> bool + Send + Sync;

#[derive(Clone)]
pub(crate) struct HostRegex(pub Arc<IsMatch>);

impl fmt::Debug for HostRegex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostRegex")
    }
}
