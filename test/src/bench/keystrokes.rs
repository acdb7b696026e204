//! Letters to type at random places of a text.

use std::time::Duration;

use anyhow::{Result, ensure};
use treewright::{InputEdit, Point};

use crate::text::point_after;

pub(super) const KEYSTROKES: usize = 300;

/// Typing a letter, and taking it out again.
pub struct Keystroke {
    /// The letter.
    pub letter: u8,
    /// The edit that puts it in.
    pub insertion: InputEdit,
    /// The edit that takes it out.
    pub removal: InputEdit,
}

/// Keystrokes in a seeded random order, each just after a letter of the text.
pub(super) fn keystrokes(text: &[u8], count: usize) -> Result<Vec<Keystroke>> {
    ensure!(
        text.iter().any(u8::is_ascii_alphabetic),
        "the text has no letters"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let mut offsets: Vec<_> = std::iter::repeat_with(|| random.usize(1..=text.len()))
        .filter(|&offset| text[offset - 1].is_ascii_alphabetic())
        .take(count)
        .collect();
    offsets.sort_unstable();

    let mut keystrokes = Vec::new();
    let (mut passed, mut point) = (0, Point::default());
    for offset in offsets {
        point = point_after(point, &text[passed..offset]);
        passed = offset;
        let edit = |old: usize, new: usize| InputEdit {
            start_byte: offset,
            old_end_byte: offset + old,
            new_end_byte: offset + new,
            start_position: point,
            old_end_position: Point::new(point.row, point.column + old),
            new_end_position: Point::new(point.row, point.column + new),
        };
        keystrokes.push(Keystroke {
            letter: random.u8(b'a'..=b'z'),
            insertion: edit(0, 1),
            removal: edit(1, 0),
        });
    }
    random.shuffle(&mut keystrokes);
    Ok(keystrokes)
}

/// The median time of a keystroke.
pub(super) fn median(
    keystrokes: &[Keystroke],
    press: impl FnMut(&Keystroke) -> Duration,
) -> Duration {
    let mut times: Vec<_> = keystrokes.iter().map(press).collect();
    times.sort_unstable();
    times[times.len() / 2]
}
