//! What must hold after every reparse.

use std::fmt;
use std::ops::Range;

use treewright::{Parser, Tree};

use super::scanner::unsaved_state;
use super::{Script, Step};
use crate::Error;
use crate::walk::{self, Walk};

/// A reparse that went wrong.
pub struct Fault {
    /// How many steps came before the reparse that went wrong.
    pub step_count: usize,
    /// What is wrong with it.
    pub description: String,
}

/// Plays a script to its first fault. It is an error if an edit lies outside the text.
pub fn run(parser: &mut Parser, script: &Script) -> Result<Option<Fault>, Error> {
    let mut source = script.source.clone();
    let mut tree = source.parse(parser, None, None).ok_or(Error::Abandoned)?;
    let last_reparse = (script.steps.last() != Some(&Step::Reparse)).then_some(&Step::Reparse);
    for (step_count, step) in script.steps.iter().chain(last_reparse).enumerate() {
        if let Step::Edit(edit) = step {
            tree.edit(
                &source
                    .apply(edit)
                    .ok_or_else(|| Error::EditOutsideText(step.to_string()))?,
            );
            continue;
        }
        let reparsed = source
            .parse(parser, Some(&tree), None)
            .ok_or(Error::Abandoned)?;
        let fresh = source.parse(parser, None, None).ok_or(Error::Abandoned)?;
        if let Some(description) = difference(&reparsed, &fresh)
            .or_else(|| unreported_change(&tree, &reparsed))
            .or_else(|| unsaved_state(parser, &source, &fresh))
        {
            return Ok(Some(Fault {
                step_count,
                description,
            }));
        }
        tree = reparsed;
    }
    Ok(None)
}

/// All that can be seen of a node. With its depth, a sequence of these fixes the tree's shape.
#[derive(PartialEq)]
struct Appearance<'tree> {
    kind: &'tree str,
    /// The ids of the kind, with and without aliases.
    ids: [u16; 2],
    field: Option<&'tree str>,
    depth: usize,
    range: treewright::Range,
    flags: [bool; FLAG_NAMES.len()],
}

const FLAG_NAMES: [&str; 4] = ["anonymous", "extra", "missing", "with an error"];

impl fmt::Display for Appearance<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let treewright::Range {
            start_byte,
            end_byte,
            start_point,
            end_point,
        } = self.range;
        write!(
            out,
            "{:?} at bytes {start_byte}..{end_byte}, {start_point} - {end_point}, depth {}",
            self.kind, self.depth
        )?;
        if let Some(field) = self.field {
            write!(out, ", field {field}")?;
        }
        FLAG_NAMES
            .iter()
            .zip(self.flags)
            .filter(|&(_, is_set)| is_set)
            .try_for_each(|(name, _)| write!(out, ", {name}"))
    }
}

fn appearances(tree: &Tree) -> impl Iterator<Item = Appearance<'_>> {
    Walk::new(tree).filter_map(|step| {
        let walk::Step::Enter(walk::Visit {
            node, field, depth, ..
        }) = step
        else {
            return None;
        };
        let flags = [
            !node.is_named(),
            node.is_extra(),
            node.is_missing(),
            node.has_error(),
        ];
        Some(Appearance {
            kind: node.kind(),
            ids: [node.kind_id(), node.grammar_id()],
            field,
            depth,
            range: node.range(),
            flags,
        })
    })
}

/// Describes the first node in which two trees differ.
pub fn difference(reparsed: &Tree, fresh: &Tree) -> Option<String> {
    let (mut reparsed, mut fresh) = (appearances(reparsed), appearances(fresh));
    loop {
        let (left, right) = (reparsed.next(), fresh.next());
        if left != right {
            let [left, right] = [left, right]
                .map(|node| node.map_or("no more nodes".into(), |node| node.to_string()));
            return Some(format!(
                "the trees differ\n    reparsed: {left}\n    fresh:    {right}"
            ));
        }
        left?;
    }
}

/// Describes what is wrong with the changed ranges of an edited tree and its successor. They must be
/// apart and in order, and cover each byte whose chain of enclosing nodes changed.
pub fn unreported_change(old: &Tree, new: &Tree) -> Option<String> {
    let changed = Vec::from_iter(old.changed_ranges(new).map(|it| it.start_byte..it.end_byte));
    if changed.iter().any(Range::is_empty)
        || !changed.is_sorted_by(|left, right| left.end < right.start)
    {
        return Some(format!(
            "the changed ranges {changed:?} are empty, overlapping or out of order"
        ));
    }
    let byte = first_unreported_byte(&stretches(old), &stretches(new), &changed)?;
    Some(format!(
        "the nodes around byte {byte} changed, but the changed ranges are {changed:?}"
    ))
}

/// Bytes that have the same enclosing nodes, from the end of the stretch before.
#[derive(Clone, Copy)]
struct Stretch {
    end: usize,
    /// A hash of the nodes' kinds, outermost first.
    chain: u64,
}

/// Covers all offsets: the last stretch has no end.
fn stretches(tree: &Tree) -> Vec<Stretch> {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let (mut stretches, mut outer_chains, mut chain) = (Vec::new(), Vec::new(), 0);
    for step in Walk::new(tree) {
        match step {
            walk::Step::Enter(visit) => {
                stretches.push(Stretch {
                    end: visit.node.start_byte(),
                    chain,
                });
                outer_chains.push(chain);
                chain = (chain ^ (u64::from(visit.node.kind_id()) + 1))
                    .wrapping_mul(MULTIPLIER)
                    .rotate_left(29);
            }
            walk::Step::Leave(visit) => {
                stretches.push(Stretch {
                    end: visit.node.end_byte(),
                    chain,
                });
                chain = outer_chains.pop().unwrap_or_default();
            }
        }
    }
    stretches.push(Stretch {
        end: usize::MAX,
        chain,
    });
    stretches
}

fn first_unreported_byte(
    mut old: &[Stretch],
    mut new: &[Stretch],
    mut changed: &[Range<usize>],
) -> Option<usize> {
    let mut byte = 0;
    loop {
        old = &old[old.iter().position(|stretch| stretch.end > byte)?..];
        new = &new[new.iter().position(|stretch| stretch.end > byte)?..];
        changed = &changed[changed.iter().take_while(|range| range.end <= byte).count()..];
        byte = match changed.first() {
            Some(range) if range.start <= byte => range.end,
            _ if old[0].chain == new[0].chain => old[0].end.min(new[0].end),
            _ => return Some(byte),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_change_must_be_reported() {
        let stretches = |ends: [usize; 2]| {
            [(ends[0], 1), (ends[1], 2), (usize::MAX, 1)].map(|(end, chain)| Stretch { end, chain })
        };
        let (old, new) = (stretches([2, 5]), stretches([3, 8]));
        assert_eq!(first_unreported_byte(&old, &old, &[]), None);
        assert_eq!(first_unreported_byte(&old, &new, &[2..3, 5..8]), None);
        assert_eq!(first_unreported_byte(&old, &new, &[0..2, 3..9]), Some(2));
        assert_eq!(first_unreported_byte(&old, &new, &[2..3, 5..7]), Some(7));
    }
}
