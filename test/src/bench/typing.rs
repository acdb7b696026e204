//! What a keystroke costs.

use std::time::Duration;

use anyhow::{Result, ensure};
use treewright::{InputEdit, Point};

use super::comparison::{Comparison, MICROSECONDS};
use super::{Bench, best_of};
use crate::table::Table;
use crate::text::point_after;
use crate::{ours, stock};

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

pub(super) fn keystroke(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::new([MICROSECONDS]);
    for (grammar, mut samples) in bench.languages()? {
        let published = grammar.published()?.into();
        samples.sort_by_key(|sample| sample.text.len());
        let is_clean = |text: &[u8]| !stock::parse(&published, text).root_node().has_error();
        let Some(sample) = samples.into_iter().rfind(|sample| is_clean(&sample.text)) else {
            continue;
        };
        let mut text = sample.text;
        let keystrokes = keystrokes(&text, KEYSTROKES)?;

        let mut parsers = (stock::parser(&published), ours::parser(&grammar.tables()?));
        let mut mine = None;
        // Each round has fresh trees, since ours get quicker to edit where they have been edited.
        let [stock_time, our_time] = best_of(|| {
            let mut theirs = stock::reparse(&mut parsers.0, &text, None);
            let stock_time = median(&keystrokes, |keystroke| {
                stock::timing::keystroke(&mut parsers.0, &mut theirs, &mut text, keystroke)
            });
            let mine = mine.insert(ours::reparse(&mut parsers.1, &text, None));
            let our_time = median(&keystrokes, |keystroke| {
                ours::timing::keystroke(&mut parsers.1, mine, &mut text, keystroke)
            });
            [stock_time, our_time]
        });

        let name = format!("{}, {} KB", grammar.name, text.len() / 1000);
        table.row(&name, [[stock_time, our_time]]);
        let expected = stock::parse(&published, &text);
        if mine.is_none_or(|mine| ours::outline(&mine) != stock::outline(&expected)) {
            table.note(format!("{} differs on {}", grammar.name, sample.name));
        }
    }
    Ok(table.finish())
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
