//! What a parser makes of a sentence.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use treewright::{Encoding, Parser};

use crate::walk::{Step, Walk};

/// How a parser read a text.
#[derive(Default, Serialize, Deserialize)]
pub struct Verdict {
    /// Whether it found no error.
    pub is_valid: bool,
    /// How many bytes it read before the first error.
    pub reach: usize,
    /// The kinds of the tree's nodes, and the names of the tokens that the scanner found.
    pub names: BTreeSet<String>,
    /// The name and text of each of those tokens, with the white space before it.
    pub scanned: Vec<(String, String)>,
}

/// The verdict of our own parser.
pub fn judge(parser: &mut Parser, text: &str) -> Option<Verdict> {
    let (tree, tokens) = parser.trace_tokens(text.as_bytes(), Encoding::Utf8)?;
    let mut verdict = Verdict {
        is_valid: !tree.root_node().has_error(),
        reach: tokens.iter().map(|it| it.padding_start).max().unwrap_or(0),
        ..Verdict::default()
    };
    let language = tree.language();
    for token in tokens.iter().filter(|token| token.is_external) {
        let name = language.node_kind_for_id(token.symbol).unwrap_or_default();
        let spelling = text
            .get(token.padding_start..token.end_byte)
            .unwrap_or_default();
        verdict.names.insert(name.to_owned());
        verdict.scanned.push((name.to_owned(), spelling.to_owned()));
    }
    if verdict.is_valid {
        verdict
            .names
            .extend(Walk::new(&tree).filter_map(|step| match step {
                Step::Enter(visit) => Some(visit.node.kind().to_owned()),
                Step::Leave(_) => None,
            }));
    }
    Some(verdict)
}
