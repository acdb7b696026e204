//! Whether an external scanner saves all its state.
//!
//! Comparing reparses shows that only by luck, and only in long texts: a reparse takes over nothing
//! smaller than a block. This asks the question of every token.

use treewright::Parser;
use treewright::trace::Lexed;

use super::{Fault, Script, Step};
use crate::source::Source;

/// Looks for unsaved state in a script's text at its start, at each reparse and at its end, wherever
/// that is valid. At an error the scanner is asked for any token at all, and what it says matters little.
pub fn unsaved_state(parser: &mut Parser, script: &Script) -> Option<Fault> {
    let mut source = script.source.clone();
    let steps = [&Step::Reparse].into_iter().chain(&script.steps);
    let last_reparse = (steps.clone().last() != Some(&Step::Reparse)).then_some(&Step::Reparse);
    for (step_count, step) in steps.chain(last_reparse).enumerate() {
        if let Step::Edit(edit) = step {
            source.apply(edit)?;
        } else if let Some(description) = describe(parser, &source) {
            return Some(Fault {
                step_count: step_count.saturating_sub(1),
                description,
            });
        }
    }
    None
}

fn describe(parser: &mut Parser, source: &Source) -> Option<String> {
    let tokens = parser.find_unsaved_state(source.bytes(), source.encoding().for_runtime())?;
    if source.parse(parser, None, None)?.root_node().has_error() {
        return None;
    }
    let language = parser.language()?;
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
