//! Edits of the kinds that people make, and some that they should not.

use std::ops::Range;

use fastrand::Rng;

use super::Step;
use crate::source::{Edit, Encoding, Source};

/// Bits of text that open, close or split something in many languages, or are hard to decode.
const SNIPPETS: &[&str] = &[
    "x", "e", "0", "_", " ", "  ", "\t", "\n", "\n\n", "\r\n", "\n    ", "\\", "\"", "'", "`", "(",
    ")", "[", "]", "{", "}", "<", ">", "</", ",", ";", ":", ".", "=", "-", "*", "#", "$", "/",
    "//", "/*", "*/", "if ", "é", "日本", "🌳", "\u{feff}", "\0",
];

/// Up to `max_edits` edits, which mostly break the text, and then their undoing, which mends it.
pub fn random_steps(random: &mut Rng, source: &Source, max_edits: usize) -> Vec<Step> {
    let mut source = source.clone();
    let (mut edits, mut undoing) = (Vec::<Edit>::new(), Vec::new());
    for _ in 0..random.usize(1..=max_edits.max(1)) {
        // Edits that are close together meet in one node, as those of someone who types do.
        let near = edits
            .last()
            .filter(|_| random.u8(..3) == 0)
            .map(|last| last.deleted.start);
        let edit = random_edit(random, source.bytes(), source.encoding(), near);
        undoing.extend(edit.inverse(source.bytes()));
        source.apply(&edit);
        edits.push(edit);
    }

    let last_forward = edits.len() - 1;
    let mut steps = Vec::new();
    for (index, edit) in edits
        .into_iter()
        .chain(undoing.into_iter().rev())
        .enumerate()
    {
        steps.push(Step::Edit(edit));
        // Sometimes edits pile up before a reparse, as they do when someone types fast.
        if index == last_forward || random.u8(..4) > 0 {
            steps.push(Step::Reparse);
        }
    }
    steps
}

/// An insertion, deletion or replacement of whole code units, even inside a character. It is
/// anywhere in the text, or else `near` an offset.
pub fn random_edit(random: &mut Rng, text: &[u8], encoding: Encoding, near: Option<usize>) -> Edit {
    let unit = encoding.unit();
    let length = text.len() / unit;
    let span = |random: &mut Rng, near: Option<usize>| -> Range<usize> {
        let start = match (random.u8(..20), near.map(|near| length.min(near / unit))) {
            (_, Some(near)) => random.usize(near.saturating_sub(20)..=length.min(near + 20)),
            (0, _) => 0,
            (1, _) => length,
            _ => random.usize(..=length),
        };
        let longest = [1, 1, 4, 12, 120][random.usize(..5)];
        start * unit..length.min(start + random.usize(1..=longest)) * unit
    };
    let mut deleted = span(random, near);
    let mut inserted = match random.u8(..3) {
        0 => text[span(random, None)].to_vec(),
        _ => encoding.encode(SNIPPETS[random.usize(..SNIPPETS.len())]),
    };
    match random.u8(..4) {
        0 | 1 => deleted.end = deleted.start,
        2 => inserted.clear(),
        _ => {}
    }
    Edit { deleted, inserted }
}
