//! Whether an external scanner saves all its state.
//!
//! Comparing reparses shows that only by luck, and only in long texts: a reparse takes over nothing
//! smaller than a block. This asks the question of every token.

use treewright::trace::Lexed;
use treewright::{Parser, Tree};

use crate::source::Source;

/// Describes a token of `source` that depends on unsaved state, if its `tree` has no error. At an
/// error the scanner is asked for any token at all, and what it says matters little.
pub(super) fn unsaved_state(parser: &mut Parser, source: &Source, tree: &Tree) -> Option<String> {
    if tree.root_node().has_error() {
        return None;
    }
    let tokens = parser.find_unsaved_state(source.bytes(), source.encoding().for_runtime())?;
    let language = tree.language();
    let [first, again] = tokens.map(|token: Lexed| {
        let name = language.node_kind_for_id(token.symbol).unwrap_or_default();
        let finder = if token.is_external {
            ""
        } else {
            "nothing, so the lexer finds "
        };
        format!(
            "{finder}{name:?} at bytes {}..{}",
            token.start_byte, token.end_byte
        )
    });
    Some(format!(
        "the scanner has state that `serialize` does not save or `deserialize` does not restore\n    \
         in a whole parse it finds:     {first}\n    from its saved state it finds: {again}"
    ))
}
