//! Running one test.

use std::time::{Duration, Instant};

use treewright::{Parser, Tree};

use super::{Case, expected};
use crate::Error;
use crate::formats::{self, CstStyle, Printer};
use crate::source::{Encoding, Source};

/// What parsing a test's input in one language gave.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The tree, in the same form as [`Case::expected_tree`].
    pub actual: String,
    /// Whether the tree has an error.
    pub has_error: bool,
    /// Whether the test passed.
    pub is_right: bool,
    /// How long the parse took.
    pub duration: Duration,
}

/// In each of these, `text` is the text of the file that the case was read from.
impl Case {
    /// The expected tree, in the form in which trees are compared.
    pub fn expected_tree(&self, text: &str) -> String {
        let written = &text[self.expected.clone()];
        match self.attributes.cst {
            true => written.trim().replace("\r\n", "\n"),
            false => expected::normalize(written),
        }
    }

    /// Parses the input. Fields are compared if the expected tree has any, or with `requires_fields`.
    pub fn run(
        &self,
        text: &str,
        parser: &mut Parser,
        requires_fields: bool,
    ) -> Result<Attempt, Error> {
        let source = Source::new(text[self.input.clone()].into(), Some(Encoding::Utf8));
        let started = Instant::now();
        let tree = source.parse(parser, None, None).ok_or(Error::Abandoned)?;
        let duration = started.elapsed();

        let wanted = self.expected_tree(text);
        let sexp = || expected::normalize(&tree.root_node().to_sexp());
        let actual = if self.attributes.cst {
            cst(&tree, &source)
        } else if requires_fields || expected::has_fields(&wanted) {
            sexp()
        } else {
            expected::without_fields(&sexp())
        };
        let has_error = tree.root_node().has_error();
        let is_right = if self.attributes.error {
            has_error
        } else {
            actual == wanted
        };
        Ok(Attempt {
            actual,
            has_error,
            is_right,
            duration,
        })
    }

    /// Whether replacing the expected tree would lose nothing but that tree.
    pub fn can_be_updated(&self, text: &str) -> bool {
        !self.may_hold_another && expected::is_only_a_tree(&text[self.expected.clone()])
    }

    /// An attempt's tree as it is written in a file.
    pub fn written(&self, attempt: &Attempt) -> String {
        match self.attributes.cst {
            true => attempt.actual.clone(),
            false => expected::lay_out(&attempt.actual),
        }
    }
}

fn cst(tree: &Tree, source: &Source) -> String {
    let mut bytes = Vec::new();
    let mut out = Printer::new(&mut bytes);
    let style = CstStyle {
        with_ranges: true,
        palette: None,
    };
    let printed = formats::cst(&mut out, tree, source, style).and_then(|()| out.flush());
    printed.expect("a vector takes any bytes");
    String::from_utf8_lossy(&bytes).trim().to_owned()
}
