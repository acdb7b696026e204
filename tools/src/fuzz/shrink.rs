//! Making a failing script small enough to understand.
//!
//! Each pass proposes smaller scripts and keeps those that still fail, until a round changes
//! nothing. Effort is counted in bytes parsed rather than in time, so the result is repeatable.

use std::ops::Range;

use super::{Script, Step};
use crate::source::Source;

/// About how many bytes of text the attempts may add up to.
const EFFORT: usize = 200 << 20;
/// What an attempt costs at least, however short its text.
const LEAST_EFFORT: usize = 4 << 10;

/// Takes away text and steps for as long as the script `fails`.
pub fn shrink(script: Script, fails: impl FnMut(&Script) -> bool) -> Script {
    let mut shrinker = Shrinker {
        best: script,
        fails,
        effort_left: EFFORT,
    };
    loop {
        let before = shrinker.best.clone();
        shrinker.start_later();
        shrinker.drop_steps();
        shrinker.shorten_edits();
        shrinker.cut_text();
        if shrinker.best == before {
            return before;
        }
    }
}

struct Shrinker<Fails> {
    best: Script,
    fails: Fails,
    effort_left: usize,
}

impl<Fails: FnMut(&Script) -> bool> Shrinker<Fails> {
    fn attempt(&mut self, propose: impl FnOnce(&Script) -> Option<Script>) -> bool {
        if self.effort_left == 0 {
            return false;
        }
        let Some(candidate) = propose(&self.best) else {
            return false;
        };
        let effort =
            (candidate.source.bytes().len() * (candidate.steps.len() + 1)).max(LEAST_EFFORT);
        self.effort_left = self.effort_left.saturating_sub(effort);
        let still_fails = (self.fails)(&candidate);
        if still_fails {
            self.best = candidate;
        }
        still_fails
    }

    /// Makes the first steps part of the text.
    fn start_later(&mut self) {
        for skipped in (1..self.best.steps.len()).rev() {
            let is_better = self.attempt(|best| {
                let mut script = best.clone();
                for step in script.steps.drain(..skipped) {
                    if let Step::Edit(edit) = step {
                        script.source.apply(&edit)?;
                    }
                }
                Some(script)
            });
            if is_better {
                return;
            }
        }
    }

    fn drop_steps(&mut self) {
        for index in (0..self.best.steps.len()).rev() {
            self.attempt(|best| {
                let mut script = best.clone();
                script.steps.remove(index);
                Some(script)
            });
        }
    }

    fn shorten_edits(&mut self) {
        let unit = self.best.source.encoding().unit();
        for index in 0..self.best.steps.len() {
            let Step::Edit(edit) = self.best.steps[index].clone() else {
                continue;
            };
            for cut in cuts(edit.inserted.len(), unit) {
                self.attempt(|best| {
                    let mut script = best.clone();
                    let Step::Edit(edit) = &mut script.steps[index] else {
                        return None;
                    };
                    edit.inserted.get(cut.clone())?;
                    edit.inserted.drain(cut);
                    Some(script)
                });
            }
        }
    }

    fn cut_text(&mut self) {
        let source = &self.best.source;
        for cut in cuts(source.bytes().len(), source.encoding().unit()) {
            self.attempt(|best| without_text(best, cut));
        }
    }
}

/// Pieces of `0..length`: halves, quarters and so on, each size from the end backwards.
fn cuts(length: usize, unit: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length), move |size| Some(size / 2 / unit * unit));
    sizes.take_while(|&size| size > 0).flat_map(move |size| {
        (0..length / size)
            .rev()
            .map(move |index| index * size..(index + 1) * size)
    })
}

/// The script without some bytes of its text. Edits move with their surroundings, and no longer
/// delete what is already gone.
fn without_text(script: &Script, mut cut: Range<usize>) -> Option<Script> {
    let bytes = script.source.bytes();
    let remaining = [bytes.get(..cut.start)?, bytes.get(cut.end..)?].concat();
    let mut steps = script.steps.clone();
    for step in &mut steps {
        let Step::Edit(edit) = step else { continue };
        let Range { start, end } = edit.deleted;
        let shifted = |offset: usize| offset - (offset.clamp(cut.start, cut.end) - cut.start);
        edit.deleted = shifted(start)..shifted(end);
        // Where what is left of the cut lies in the text that the next edit was written for.
        let new_end = start + edit.inserted.len();
        cut = match (cut.start < start, cut.end > end) {
            (true, true) => return None,
            (true, false) => cut.start..cut.end.min(start),
            (false, true) => new_end + cut.start.saturating_sub(end)..new_end + (cut.end - end),
            (false, false) => 0..0,
        };
    }
    Some(Script {
        source: Source::new(remaining, Some(script.source.encoding())),
        steps,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_fault_needs_is_left() {
        // The supposed fault: an edit puts an `x` into a text that has both brackets.
        let fails = |script: &Script| {
            let mut source = script.source.clone();
            script.steps.iter().any(|step| {
                let Step::Edit(edit) = step else { return false };
                let has_brackets = source.bytes().contains(&b'(') && source.bytes().contains(&b')');
                source.apply(edit).is_some() && has_brackets && edit.inserted.contains(&b'x')
            })
        };
        let steps =
            ["3 2 abc", "parse", "20 0 )", "parse", "9 4 wxyz"].map(|step| step.parse().unwrap());
        let source = Source::new("some words (and then some more".into(), None);
        let shrunk = shrink(
            Script {
                source,
                steps: steps.into(),
            },
            fails,
        );
        assert_eq!(shrunk.source.bytes(), b"()");
        assert!(matches!(&shrunk.steps[..], [Step::Edit(edit)] if edit.inserted == b"x"));
    }
}
