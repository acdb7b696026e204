//! Misuse gives an error or some tree, and never a panic.

use fastrand::Rng;
use treewright::{IncludedRangesError, InputEdit, Parser, Point, Tree};
use treewright_test::ours::{self, answers::Examiner};
use treewright_test::text::range_of;

use crate::languages::{ALL, C, JSON, assert_same};

/// Asks some of a tree's nodes everything.
fn read(tree: &Tree) {
    let count = ours::outline(tree).0.len();
    assert_eq!(count, tree.root_node().descendant_count());
    let examiner = Examiner::new(tree, b"");
    for number in (0..count).step_by(count / 4 + 1) {
        examiner.answers(number);
    }
}

fn wild_number(random: &mut Rng) -> usize {
    match random.u8(..10) {
        0 => 0,
        1 => u32::MAX as usize - random.usize(..3),
        2 => usize::MAX,
        _ => random.usize(..3000),
    }
}

fn wild_point(random: &mut Rng) -> Point {
    Point::new(wild_number(random), wild_number(random))
}

#[test]
fn edits_that_make_no_sense() {
    let random = &mut Rng::with_seed(1);
    for published in ALL {
        let text = published.text.repeat(4);
        let mut parser = ours::parser(published.tables());
        for _ in 0..40 {
            let mut tree = parser.parse(&text, None).unwrap();
            for _ in 0..random.usize(1..3) {
                tree.edit(&InputEdit {
                    start_byte: wild_number(random),
                    old_end_byte: wild_number(random),
                    new_end_byte: wild_number(random),
                    start_position: wild_point(random),
                    old_end_position: wild_point(random),
                    new_end_position: wild_point(random),
                });
            }
            read(&tree);
            let new = parser.parse(&text, Some(&tree)).unwrap();
            read(&new);
            tree.changed_ranges(&new).for_each(drop);
        }
    }
}

#[test]
fn text_that_does_not_match_the_old_tree() {
    let mut random = Rng::with_seed(1);
    for published in ALL {
        let mut parser = ours::parser(published.tables());
        let mut tree = parser.parse(published.text.repeat(4), None).unwrap();
        for sample in published.samples(30) {
            let text = sample.text.repeat(5);
            let new = parser
                .parse(&text[..random.usize(..text.len())], Some(&tree))
                .unwrap();
            read(&new);
            tree.changed_ranges(&new).for_each(drop);
            tree = new;
        }
    }
}

#[test]
fn ranges_out_of_order_are_refused() {
    let mut parser = ours::parser(JSON.tables());
    let before = parser.included_ranges();
    let range = |start, end| range_of(JSON.text.as_bytes(), start..end);
    let overlapping = [range(0, 5), range(4, 9)];
    assert_eq!(
        parser.set_included_ranges(&overlapping),
        Err(IncludedRangesError(1))
    );
    assert_eq!(
        parser.set_included_ranges(&[range(5, 2)]),
        Err(IncludedRangesError(0))
    );
    assert_eq!(parser.included_ranges(), before);
}

#[test]
fn no_language_or_an_old_tree_of_another_gives_no_tree() {
    assert!(Parser::new().parse("1", None).is_none());
    let old = ours::parse(JSON.tables(), JSON.text);
    let mut parser = ours::parser(C.tables());
    assert!(parser.parse(C.text, Some(&old)).is_none());
    let tree = parser.parse(C.text, None).unwrap();
    assert!(!tree.root_node().has_error());
    old.changed_ranges(&tree).for_each(drop);
}

#[test]
fn any_bytes_give_a_tree() {
    let mut random = Rng::with_seed(1);
    for published in ALL {
        for language in published.both_ways() {
            for size in [0, 1, 10, 2000] {
                let text: Vec<_> = (0..size).map(|_| random.u8(..)).collect();
                let tree = ours::parse(&language, &text);
                let expected = published.stock_parser().parse(&text, None).unwrap();
                assert_same(&tree, &expected, text);
                read(&tree);
            }
        }
    }
}

#[test]
fn ranges_beyond_the_text_or_with_wrong_points() {
    let mut random = Rng::with_seed(7);
    for published in ALL {
        let mut parser = ours::parser(&published.compiled.into());
        let mut old_tree = None;
        for _ in 0..40 {
            let mut bounds: Vec<usize> = (0..2 * random.usize(1..4))
                .map(|_| wild_number(&mut random))
                .collect();
            bounds.sort_unstable();
            let ranges: Vec<_> = (bounds.as_chunks().0.iter())
                .map(|&[start_byte, end_byte]| treewright::Range {
                    start_byte,
                    end_byte,
                    start_point: wild_point(&mut random),
                    end_point: wild_point(&mut random),
                })
                .collect();
            parser.set_included_ranges(&ranges).unwrap();
            old_tree = parser.parse(published.text, old_tree.as_ref());
            read(old_tree.as_ref().unwrap());
        }
    }
}
