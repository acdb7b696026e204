//! Chooses the checkpoints of a history at which edits are worth trying.

use std::ops::Range;

use super::history::Checkpoint;
use super::layout::Offence;

const MOST_SUSPECTS: usize = 32;
/// How many tokens at each end of a line an opener is tried beside.
const LINE_ENDS: usize = 4;

/// Those at which the threads were finally stuck.
pub(super) fn at_error(history: &[Checkpoint]) -> Range<usize> {
    let last = history.last().map_or(0, |last| last.thread.position);
    let is_before = |it: &Checkpoint| it.thread.position < last || it.depth.is_some();
    let first = history.iter().rposition(is_before).map_or(0, |at| at + 1);
    first..history.len()
}

/// The index from which on the history holds the last `count` tokens before the error.
pub(super) fn tokens_back(history: &[Checkpoint], count: usize) -> usize {
    let is_same_place = |a: &Checkpoint, b: &Checkpoint| a.thread.position == b.thread.position;
    let places = history.chunk_by(is_same_place).rev().take(count + 1);
    history.len() - places.map(<[_]>::len).sum::<usize>()
}

/// Those before `end` whose tokens start the entries that are on the stack at the error, or start
/// the last few lines, from the last. A lost opener or keyword belongs before one of them.
pub(super) fn beginnings(history: &[Checkpoint], end: usize) -> impl Iterator<Item = usize> {
    let (mut lowest, mut lines) = (u32::MAX, 0);
    (0..history.len()).rev().filter(move |&index| {
        let Checkpoint { depth, column, .. } = history[index];
        let is_on_stack = depth.is_some_and(|depth| depth < lowest);
        lowest = lowest.min(depth.unwrap_or(u32::MAX));
        lines += usize::from(column.is_some());
        index < end && (is_on_stack || (column.is_some() && lines <= 4))
    })
}

/// Where the indentation says that a bracket is wrong.
pub(super) enum Suspect {
    /// Something should have ended before this token.
    Unclosed(usize),
    /// Something should have begun before this one.
    Unopened(usize),
    /// This one closes what it should not.
    Stray(usize),
}

/// The suspects, from the last.
pub(super) fn suspects(history: &[Checkpoint]) -> Vec<Suspect> {
    let mut offenders = Vec::new();
    let mut last = None;
    for (index, checkpoint) in history.iter().enumerate() {
        // Once a construct is left open, each line after it offends in the same way.
        let is_repeat = matches!(last, Some((Offence::Outdented(_), _)))
            && last == checkpoint.offence.zip(checkpoint.column);
        if checkpoint.offence.is_some() && !is_repeat {
            last = checkpoint.offence.zip(checkpoint.column);
            offenders.push(index);
        }
    }
    let mut suspects = Vec::new();
    for &index in offenders.iter().rev().take(MOST_SUSPECTS) {
        let Checkpoint {
            offence, column, ..
        } = history[index];
        if offence == Some(Offence::CloserTooDeep) {
            suspects.push(Suspect::Stray(index));
            suspects.extend(opening_line(history, index, column).map(Suspect::Unopened));
        } else {
            suspects.push(Suspect::Unclosed(index));
        }
    }
    suspects
}

/// The checkpoints at both ends of the line that a closer at `index` and `column` stands under.
pub(super) fn opening_line(
    history: &[Checkpoint],
    index: usize,
    column: Option<u16>,
) -> impl Iterator<Item = usize> {
    let position = history[index].thread.position;
    let is_level = |it: &Checkpoint| {
        // A label or a directive further left opens nothing.
        it.column.is_some() && it.column == column && it.thread.position < position
    };
    let first = history[..index].iter().rposition(is_level).unwrap_or(index);
    let start = history[first].thread.position;
    let is_next = |it: &Checkpoint| it.column.is_some() && it.thread.position > start;
    let length = history[first..index].iter().position(is_next);
    let next = length.map_or(index, |length| first + length);
    let ends = move |at: &usize| *at < first + LINE_ENDS || *at + LINE_ENDS > next;
    (first..=next).rev().filter(ends)
}
