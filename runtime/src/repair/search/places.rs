//! Chooses the checkpoints of a history at which edits are worth trying.

use std::ops::Range;

use super::history::Checkpoint;
use super::layout::Offence;
use super::runner::Last;

const MOST_SUSPECTS: usize = 32;
const MOST_EXTRAS: usize = 40;
/// How many tokens at each end of a line an opener is tried beside.
const LINE_ENDS: usize = 4;

/// Those at which the threads were finally stuck.
pub(super) fn at_error(history: &[Checkpoint]) -> Range<usize> {
    let last = history.last().map_or(0, |last| last.thread.position);
    let is_before = |it: &Checkpoint| it.thread.position < last || it.depth.is_some();
    let first = history.iter().rposition(is_before).map_or(0, |at| at + 1);
    first..history.len()
}

/// The index from which on the history holds the last `count` tokens before the error, not counting
/// extras and tokens without text.
pub(super) fn tokens_back(history: &[Checkpoint], mut count: usize) -> usize {
    let is_same_place = |a: &Checkpoint, b: &Checkpoint| a.thread.position == b.thread.position;
    let mut first = history.len();
    for place in history
        .chunk_by(is_same_place)
        .rev()
        .take(count + MOST_EXTRAS)
    {
        first -= place.len();
        if place[0].thread.last != Last::Extra && !place[0].is_in_extra {
            let Some(fewer) = count.checked_sub(1) else {
                break;
            };
            count = fewer;
        }
    }
    first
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
    /// A string should have ended in this one, or before it.
    Unquoted(usize),
}

/// The suspects, from the last.
pub(super) fn suspects(history: &[Checkpoint]) -> Vec<Suspect> {
    let (mut offenders, mut last) = (Vec::new(), None);
    for (index, checkpoint) in history.iter().enumerate() {
        let (Some(offence), Some(column)) = (checkpoint.offence, checkpoint.column) else {
            continue;
        };
        // Once something is left open, each line after it offends in the same way.
        let is_repeat = matches!(offence, Offence::Outdented(_) | Offence::StringRunsOn)
            && last == Some((offence, column));
        if offence != Offence::Indented && !is_repeat {
            last = Some((offence, column));
            offenders.push((index, offence, column));
        }
    }
    let mut suspects = Vec::new();
    for &(index, offence, column) in offenders.iter().rev().take(MOST_SUSPECTS) {
        match offence {
            Offence::CloserTooDeep => {
                suspects.push(Suspect::Stray(index));
                suspects.extend(opening_line(history, index, column).map(Suspect::Unopened));
            }
            Offence::StringRunsOn => {
                suspects.extend((index.saturating_sub(LINE_ENDS)..=index).map(Suspect::Unquoted));
            }
            _ => {
                let last = before_extras(history, index);
                suspects.extend((before_line_breaks(history, last)..=last).map(Suspect::Unclosed));
            }
        }
    }
    suspects
}

/// The checkpoint before the tokens that stand for line breaks and lead up to the one at `index`.
fn before_line_breaks(history: &[Checkpoint], index: usize) -> usize {
    let blanks = history[..index].iter().rev().take(LINE_ENDS);
    index - blanks.take_while(|it| it.is_hidden).count()
}

/// The checkpoint before the comments that lead up to the one at `index`, but for those that are
/// indented further, and so belong to what comes before.
fn before_extras(history: &[Checkpoint], index: usize) -> usize {
    let is_after_extra = |it: &Checkpoint| it.thread.last == Last::Extra || it.is_in_extra;
    let mut first = index;
    for at in (0..index)
        .rev()
        .take_while(|&at| is_after_extra(&history[at + 1]))
    {
        match history[at].column {
            _ if history[at].is_in_extra => {}
            Some(column) if Some(column) <= history[index].column => first = at,
            _ => break,
        }
    }
    first
}

/// The checkpoints at both ends of the line that a closer at `index` and `column` stands under.
pub(super) fn opening_line(
    history: &[Checkpoint],
    index: usize,
    column: u16,
) -> impl Iterator<Item = usize> {
    let position = history[index].thread.position;
    let is_level = |it: &Checkpoint| {
        // A label or a directive further left opens nothing.
        it.column == Some(column) && it.thread.position < position
    };
    let first = history[..index].iter().rposition(is_level).unwrap_or(index);
    let start = history[first].thread.position;
    let is_next = |it: &Checkpoint| it.column.is_some() && it.thread.position > start;
    let length = history[first..index].iter().position(is_next);
    let next = length.map_or(index, |length| first + length);
    let ends = move |at: &usize| *at < first + LINE_ENDS || *at + LINE_ENDS > next;
    (first..=next).rev().filter(ends)
}
