//! The work that the benchmark measures.

use std::hint::black_box;
use std::time::Duration;

use super::api::{Parser, Tree};
use super::{each_node, import_edit, reparse};
use crate::bench::{Keystroke, time};

/// Parses a text and drops its tree.
pub fn parse(parser: &mut Parser, text: &[u8]) -> Duration {
    time(|| drop(black_box(parser.parse(text, None))))
}

/// Reads each node's kind, end byte and start point.
pub fn walk(tree: &Tree) -> Duration {
    time(|| {
        each_node(tree.walk(), |cursor| {
            let node = cursor.node();
            black_box((node.kind(), node.end_byte(), node.start_position()));
        });
    })
}

/// Types a letter: edits the tree, reparses and drops the old tree. Then takes the letter out
/// again off the clock, so that errors do not pile up.
pub fn keystroke(
    parser: &mut Parser,
    tree: &mut Tree,
    text: &mut Vec<u8>,
    keystroke: &Keystroke,
) -> Duration {
    let (insertion, removal) = (
        import_edit(&keystroke.insertion),
        import_edit(&keystroke.removal),
    );
    text.insert(insertion.start_byte, keystroke.letter);
    let elapsed = time(|| {
        tree.edit(&insertion);
        *tree = reparse(parser, text, Some(tree));
    });
    text.remove(insertion.start_byte);
    tree.edit(&removal);
    *tree = reparse(parser, text, Some(tree));
    elapsed
}
