//! The parser's methods for repairing and explaining syntax errors.

use super::Parser;
use super::log::Log;
use super::session::Session;
use crate::lex::{Encoding, MAX_LENGTH, Text};
use crate::repair::{Diagnostic, ErrorMode};
use crate::tree::Tree;

impl Parser {
    /// How many errors [`Self::diagnose`] describes at most.
    pub const MOST_DIAGNOSTICS: usize = 100;

    /// Chooses how the next parses deal with syntax errors. Valid text is parsed alike either way.
    ///
    /// By default they recover as Tree-sitter does. With repair on, the tree is that of the text as it
    /// was most likely meant: tokens that it lacks are MISSING nodes, and those that it should not have
    /// are in ERROR nodes. Where no few edits help, ordinary recovery takes over.
    ///
    /// ```
    /// let mut parser = treewright::Parser::new();
    /// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
    /// parser.set_repair(true);
    /// let tree = parser.parse("[[1, 2", None).unwrap();
    /// assert_eq!(
    ///     tree.root_node().to_sexp(),
    ///     r#"(document (array (array (number) (number) (MISSING "]")) (MISSING "]")))"#
    /// );
    /// # Ok::<(), treewright::LanguageError>(())
    /// ```
    pub fn set_repair(&mut self, repair: bool) {
        self.repair = repair;
    }

    /// Whether repair is on.
    #[must_use]
    pub fn repair(&self) -> bool {
        self.repair
    }

    /// Describes the first [`Self::MOST_DIAGNOSTICS`] syntax errors of a UTF-8 text, in order.
    ///
    /// `tree` is the tree of that text, made with repair on or off: the result is the same. If it has
    /// no error, this returns at once. Otherwise only the text around the errors is parsed again. Each
    /// error is the one that is met once the best repairs of those before it have been made.
    ///
    /// ```
    /// let mut parser = treewright::Parser::new();
    /// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
    /// let text = "[1 2]";
    /// let tree = parser.parse(text, None).unwrap();
    ///
    /// let error = &parser.diagnose(text, &tree)[0];
    /// assert_eq!(error.to_string(), "expected `,` or `]`, found `2`");
    /// assert_eq!(error.range.start_byte, 3);
    /// assert_eq!(error.construct.as_ref().unwrap().kind, "array");
    /// assert_eq!(error.repairs[0].to_string(), "insert `,`");
    /// assert_eq!(error.repairs[0].apply(text), b"[1, 2]");
    /// # Ok::<(), treewright::LanguageError>(())
    /// ```
    pub fn diagnose(&mut self, text: impl AsRef<[u8]>, tree: &Tree) -> Vec<Diagnostic> {
        self.diagnose_slice(text.as_ref(), Encoding::Utf8, tree, Self::MOST_DIAGNOSTICS)
    }

    /// Like [`Self::diagnose`], for text in any encoding, and for up to `most` errors.
    pub fn diagnose_slice(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
        tree: &Tree,
        most: usize,
    ) -> Vec<Diagnostic> {
        if !tree.root_node().has_error() || most == 0 || text.len() >= MAX_LENGTH as usize {
            return Vec::new();
        }
        let grammar = &tree.0.grammar;
        let is_free = !self.session.is_suspended()
            && self
                .grammar
                .as_ref()
                .is_some_and(|own| std::sync::Arc::ptr_eq(own, grammar));
        let mut spare = None;
        let session = match is_free {
            true => &mut *self.session,
            false => spare.insert(Session::default()),
        };
        let _lock = grammar.lock_scanner();
        session.begin(
            grammar,
            &tree.0.ranges,
            Some(tree),
            ErrorMode::Diagnose(most),
        );
        let repaired = session.proceed(Text::Whole(text), encoding, &mut Log::default(), None);
        let tree = repaired.as_ref().unwrap_or(tree);
        let drafts = session.take_diagnostics().into_iter();
        drafts.map(|it| it.complete(text, encoding, tree)).collect()
    }
}
