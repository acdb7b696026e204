//! Edits of the kinds that people make, and some that they should not.

use std::ops::Range;

use fastrand::Rng;

use super::Step;
use crate::source::{Edit, Source};

/// Text that opens, closes or separates things in many languages, and characters of every width.
const FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\n  ", " ", " ", "    ", "\t", "(", ")", "[", "]", "{", "}", "<",
    ">", "\"", "'", "`", "\\", "/*", "*/", "//", "#", ",", ";", ":", ".", "=", "-", "*", "$", "a",
    "e", "Z", "_", "0", "é", "€", "🌳",
];

/// Up to `max_edits` edits, which mostly break the text, and then their undoing, which mends it.
pub fn random_steps(random: &mut Rng, source: &Source, max_edits: usize) -> Vec<Step> {
    let mut source = source.clone();
    let (mut edits, mut undoing) = (Vec::<Edit>::new(), Vec::new());
    for _ in 0..random.usize(1..=max_edits) {
        let edit = random_edit(random, &source, edits.last().map(|last| last.deleted.start));
        let start = edit.deleted.start;
        let removed = source.bytes()[edit.deleted.clone()].to_vec();
        undoing.push(Edit {
            deleted: start..start + edit.inserted.len(),
            inserted: removed,
        });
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

fn random_edit(random: &mut Rng, source: &Source, previous: Option<usize>) -> Edit {
    let length = source.bytes().len();
    let starts = match (random.u8(..10), previous) {
        (0, _) => [0..0, length..length][random.usize(..2)].clone(),
        (1..4, Some(previous)) => previous.saturating_sub(20)..length.min(previous + 20),
        _ => 0..length,
    };
    let span = random_span(random, source, starts);
    let inserted = if random.bool() {
        source
            .encoding()
            .encode(FRAGMENTS[random.usize(..FRAGMENTS.len())])
    } else {
        source.bytes()[random_span(random, source, 0..length)].to_vec()
    };
    match random.u8(..3) {
        0 => Edit {
            deleted: span.start..span.start,
            inserted,
        },
        1 if !span.is_empty() => Edit {
            deleted: span,
            inserted: Vec::new(),
        },
        _ => Edit {
            deleted: span,
            inserted,
        },
    }
}

/// Whole code units of the text: usually a few, sometimes lines' worth. `starts` includes its end.
fn random_span(random: &mut Rng, source: &Source, starts: Range<usize>) -> Range<usize> {
    let unit = source.encoding().unit();
    let start = random.usize(starts.start / unit..=starts.end / unit);
    let longest = [1, 1, 4, 12, 40, 400][random.usize(..6)];
    let end = (start + random.usize(1..=longest)).min(source.bytes().len() / unit);
    start * unit..end * unit
}
