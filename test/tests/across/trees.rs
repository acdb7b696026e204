//! Published grammars give stock's trees and stock's answers.

use treewright_test::edits::Findings;
use treewright_test::{api, ours, stock};

use crate::languages::{ALL, HTML, JAVASCRIPT, JSON, assert_same};

#[test]
fn valid_and_broken_texts_get_stocks_trees() {
    let mut findings = Findings::default();
    for published in ALL {
        let mut stock_parser = published.stock_parser();
        let mut parsers = published
            .both_ways()
            .map(|language| ours::parser(&language));
        assert!(
            !ours::parse(published.tables(), published.text)
                .root_node()
                .has_error(),
            "{}",
            published.name
        );
        for sample in published.samples(200) {
            let expected = stock::reparse(&mut stock_parser, &sample.text, None);
            for (parser, way) in parsers.iter_mut().zip(["our tables", "compiled"]) {
                let tree = ours::reparse(parser, &sample.text, None);
                if let Some(difference) =
                    ours::outline(&tree).difference(&stock::outline(&expected))
                {
                    findings.add(
                        &format!("{}, {way}", published.name),
                        &sample.name,
                        &sample.text,
                        || difference,
                    );
                }
            }
        }
    }
    assert_eq!(findings.count(), 0, "{findings}");
}

#[test]
fn our_parser_c_gives_stocks_trees_on_both_runtimes() {
    for published in [&JSON, &HTML, &JAVASCRIPT] {
        let emitted = published.grammar().emitted().unwrap();
        let (our_language, stock_language) = (emitted.into(), emitted.into());
        let mut stock_parser = published.stock_parser();
        for sample in published.samples(40) {
            let tree = ours::parse(&our_language, &sample.text);
            assert_same(
                &tree,
                &stock::reparse(&mut stock_parser, &sample.text, None),
                &sample.text,
            );
            assert_same(
                &tree,
                &stock::parse(&stock_language, &sample.text),
                &sample.text,
            );
        }
    }
}

#[test]
fn every_method_answers_as_stocks_does() {
    let mut faults = String::new();
    for published in ALL {
        let report = api::compare(published.compiled, &published.samples(6), 1);
        assert!(report.nodes > 100);
        faults += &report.findings.to_string();
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_root_can_be_moved() {
    let mine = ours::parse(JSON.tables(), JSON.text);
    let theirs = stock::parse(&JSON.compiled.into(), JSON.text);
    let (mut ranges, mut expected) = (Vec::new(), Vec::new());
    let root = mine.root_node_with_offset(30, treewright::Point::new(2, 5));
    ours::each_node(root.walk(), |cursor| ranges.push(cursor.node().range()));
    let root = theirs.root_node_with_offset(30, tree_sitter::Point::new(2, 5));
    stock::each_node(root.walk(), |cursor| {
        expected.push(stock::export_range(cursor.node().range()))
    });
    assert_eq!(ranges, expected);
}

#[test]
fn the_relatives_of_a_moved_node_are_moved_too() {
    let tree = ours::parse(JSON.tables(), format!("[{}1]", "1,\n".repeat(2000)));
    let root = tree.root_node_with_offset(1 << 20, treewright::Point::new(2, 5));
    let array = root.child(0).unwrap();
    let children = Vec::from_iter(array.children(&mut array.walk()).map(|it| it.range()));
    let forwards = std::iter::successors(array.child(0), treewright::Node::next_sibling);
    assert!(
        forwards
            .clone()
            .map(|it| it.range())
            .eq(children.iter().copied())
    );
    let backwards = std::iter::successors(forwards.last(), treewright::Node::prev_sibling);
    assert!(
        backwards
            .clone()
            .map(|it| it.range())
            .eq(children.into_iter().rev())
    );
    assert!(
        backwards
            .into_iter()
            .all(|it| it.parent().unwrap().range() == array.range())
    );
}
