//! A run of edits to one text, each checked.

use fastrand::Rng;
use treewright::{Encoding, Language, Parser, Range, Tree};
use treewright_tools::fuzz::{Step, random_edit, unreported_change};
use treewright_tools::source::{self, Edit};

use super::Report;
use crate::grammar::Sample;
use crate::text::{in_pieces, range_of, replace};
use crate::{ours, stock};

const REPARSES: usize = 16;

pub(super) struct Episode<'a> {
    random: Rng,
    name: String,
    text: Vec<u8>,
    /// What undoes each change that is still in the text.
    undo: Vec<Edit>,
    /// Empty for the whole text.
    included: Vec<Range>,
    /// How much the callback gives at a time, if the text is read through one.
    piece_size: Option<usize>,
    parser: Parser,
    stock_parser: tree_sitter::Parser,
    report: &'a mut Report,
}

impl<'a> Episode<'a> {
    pub fn new(
        mut random: Rng,
        sample: &Sample,
        (label, language): &(&str, Language),
        stock_language: &tree_sitter::Language,
        report: &'a mut Report,
    ) -> Self {
        Self {
            name: format!("{} ({label})", sample.name),
            text: sample.text.clone(),
            undo: Vec::new(),
            included: Vec::new(),
            piece_size: (random.u8(..4) == 0).then(|| random.usize(4..200)),
            parser: ours::parser(language),
            stock_parser: stock::parser(stock_language),
            random,
            report,
        }
    }

    pub fn run(mut self) {
        let has_ranges = self.random.u8(..5) == 0;
        if has_ranges {
            self.include_at_random();
        }
        let may_repair = self.random.u8(..3) == 0;
        self.parser.set_repair(may_repair);
        let mut mine = self.parse(None);
        let mut theirs = stock::reparse(&mut self.stock_parser, &self.text, None);
        for _ in 0..REPARSES {
            let (old_text, old_included) = (self.text.clone(), self.included.clone());
            let changes = self.edit(&mut mine, &mut theirs);
            if has_ranges && self.random.u8(..4) == 0 {
                self.include_at_random();
            } else if has_ranges {
                let moved = mine.included_ranges().into_iter();
                self.include(
                    moved
                        .flat_map(|range| [range.start_byte, range.end_byte])
                        .collect(),
                );
            }
            // Now and then, the old tree is one of the other mode.
            let repairs = may_repair && self.random.u8(..12) > 0;
            self.parser.set_repair(repairs);
            let new = self.parse(Some(&mine));
            let their_new = stock::reparse(&mut self.stock_parser, &self.text, Some(&theirs));
            if let Err((kind, fault)) = self.check([&mine, &new], [&theirs, &their_new]) {
                let [before, after] = [&old_included, &self.included].map(|ranges| bytes(ranges));
                let pieces = self.piece_size;
                return self.report.findings.add(kind, &self.name, &old_text, || {
                    format!("after {changes:?}, repair {repairs}, pieces {pieces:?}, included {before:?} then {after:?}, {fault}")
                });
            }
            (mine, theirs) = (new, their_new);
        }
    }

    /// Makes one change or a few. About half take back an earlier one, which mends the syntax.
    fn edit(&mut self, mine: &mut Tree, theirs: &mut tree_sitter::Tree) -> Vec<String> {
        let count = [1, 1, 1, 2, 4][self.random.usize(..5)];
        self.report.edits += count;
        let make = |_| {
            let undoing = self.undo.pop_if(|_| self.random.bool());
            let is_new = undoing.is_none();
            let change = undoing.unwrap_or_else(|| {
                random_edit(&mut self.random, &self.text, source::Encoding::Utf8, None)
            });
            self.undo
                .extend(change.inverse(&self.text).filter(|_| is_new));
            let edit = replace(&mut self.text, change.deleted.clone(), &change.inserted);
            mine.edit(&edit);
            theirs.edit(&stock::import_edit(&edit));
            Step::Edit(change).to_string()
        };
        (0..count).map(make).collect()
    }

    fn check(
        &mut self,
        [old, new]: [&Tree; 2],
        [their_old, their_new]: [&tree_sitter::Tree; 2],
    ) -> Result<(), (&'static str, String)> {
        let fresh = ours::reparse(&mut self.parser, &self.text, None);
        let (old_outline, new_outline) = (ours::outline(old), ours::outline(new));
        if let Some(difference) = new_outline.difference(&ours::outline(&fresh)) {
            return Err(("the reparse is not the fresh parse", difference));
        }

        if self.parser.repair() && self.random.u8(..4) == 0 {
            let diagnose = |tree| {
                self.parser
                    .diagnose_slice(&self.text, Encoding::Utf8, tree, 2)
            };
            let [errors, expected] = [new, &fresh].map(diagnose);
            if errors != expected || errors.is_empty() == fresh.root_node().has_error() {
                return Err((
                    "the diagnostics are not the fresh tree's",
                    format!("{errors:?}"),
                ));
            }
        }

        if let Some(fault) = unreported_change(old, new) {
            return Err(("the changed ranges are wrong", fault));
        }

        if old_outline == stock::outline(their_old) && new_outline == stock::outline(their_new) {
            let theirs = their_old.changed_ranges(their_new).map(stock::export_range);
            let sizes = [Vec::from_iter(old.changed_ranges(new)), theirs.collect()]
                .map(|ranges| bytes(&ranges).iter().map(|range| range.len()).sum());
            self.report.tightness.add(sizes);
        }
        Ok(())
    }

    fn parse(&mut self, old: Option<&Tree>) -> Tree {
        let text = self.text.as_slice();
        let Some(size) = self.piece_size else {
            return ours::reparse(&mut self.parser, text, old);
        };
        let mut read = in_pieces(text, size);
        let tree = self.parser.parse_with_options(&mut read, old, None);
        tree.expect("any text has a tree")
    }

    /// Includes most of the text, leaving a few gaps.
    fn include_at_random(&mut self) {
        let mut bounds = vec![0, self.text.len()];
        for _ in 0..self.random.usize(1..4) {
            let start = self.random.usize(..=self.text.len());
            bounds.extend([start, start + self.random.usize(..20)]);
        }
        self.include(bounds);
    }

    /// Includes what lies between each pair of bounds, moved to where characters start.
    fn include(&mut self, mut bounds: Vec<usize>) {
        for bound in &mut bounds {
            *bound = self.text.len().min(*bound);
            while self
                .text
                .get(*bound)
                .is_some_and(|byte| byte & 0xC0 == 0x80)
            {
                *bound += 1;
            }
        }
        bounds.sort_unstable();
        let range = |pair: &[usize]| range_of(&self.text, pair[0]..pair[1]);
        self.included = bounds.chunks(2).map(range).collect();
        self.parser
            .set_included_ranges(&self.included)
            .expect("they are in order");
        let imported = stock::import_ranges(&self.included);
        self.stock_parser
            .set_included_ranges(&imported)
            .expect("they are in order");
    }
}

fn bytes(ranges: &[Range]) -> Vec<std::ops::Range<usize>> {
    ranges
        .iter()
        .map(|range| range.start_byte..range.end_byte)
        .collect()
}
