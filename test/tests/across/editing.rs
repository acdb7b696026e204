//! Reparsing is right, and does little work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use treewright::{LogType, Parser, Tree};
use treewright_test::grammar::Sample;
use treewright_test::text::replace;
use treewright_test::{edits, ours};

use crate::languages::{ALL, C, HTML, JAVASCRIPT, JSON, PYTHON, YAML, assert_same};

#[test]
fn a_reparse_equals_a_fresh_parse() {
    let mut faults = String::new();
    for published in ALL {
        let long = Sample {
            name: format!("{} six times", published.name),
            text: published.text.repeat(6).into(),
        };
        let groups = [&published.samples(1)[..], &[long]];
        let report = edits::reparse(published.tables(), published.compiled, &groups, 600, 1);
        faults += &report.findings.to_string();
        if !report.tightness.is_enough() {
            faults += &format!("{}: {:?}\n", published.name, report.tightness);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_keystroke_lexes_little_again() {
    let words = [
        (&JSON, "native", 600),
        (&C, "weigh", 600),
        (&JAVASCRIPT, "pattern", 600),
        (&PYTHON, "depth", 600),
        (&HTML, "Oak", 600),
        // Its documents nest to the right, which the parser only notices after some dozens of them.
        (&YAML, "oak", 3000),
    ];
    for (published, word, most) in words {
        for language in published.both_ways() {
            let source = published.text.repeat(300);
            let mut text = source.clone().into_bytes();
            let mut parser = ours::parser(&language);
            let (mut tree, all) = parse_counting_tokens(&mut parser, &text, None);
            assert!(all > 10_000);
            for copy in [299, 150, 0] {
                let offset = copy * published.text.len() + published.text.find(word).unwrap() + 1;
                tree.edit(&replace(&mut text, offset..offset, b"q"));
                let again;
                (tree, again) = parse_counting_tokens(&mut parser, &text, Some(&tree));
                assert!(
                    (1..most).contains(&again),
                    "{}: {again} of {all} tokens, in copy {copy}",
                    published.name
                );
            }
            assert_same(
                &tree,
                &published.stock_parser().parse(&text, None).unwrap(),
                published.name,
            );
        }
    }
}

#[test]
fn old_trees_are_read_on_other_threads_while_editing_goes_on() {
    let (sender, receiver) = mpsc::channel::<(Tree, Vec<u8>)>();
    let reader = thread::spawn(|| {
        let mut parser = PYTHON.stock_parser();
        let check = |(tree, text): (Tree, Vec<u8>)| {
            assert_same(&tree, &parser.parse(&text, None).unwrap(), text)
        };
        receiver.into_iter().map(check).count()
    });
    let mut parser = ours::parser(PYTHON.tables());
    let mut text = PYTHON.text.repeat(10).into_bytes();
    let mut tree = ours::reparse(&mut parser, &text, None);
    for copy in (0..10).rev() {
        sender.send((tree.clone(), text.clone())).unwrap();
        let offset = copy * PYTHON.text.len();
        tree.edit(&replace(&mut text, offset..offset, b"if a:\n  b\n"));
        tree = ours::reparse(&mut parser, &text, Some(&tree));
    }
    drop((sender, parser, tree));
    assert_eq!(reader.join().unwrap(), 10);
}

pub fn parse_counting_tokens(
    parser: &mut Parser,
    text: &[u8],
    old: Option<&Tree>,
) -> (Tree, usize) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&count);
    parser.set_logger(Some(Box::new(move |source, _| {
        counter.fetch_add((source == LogType::Lex).into(), Ordering::Relaxed);
    })));
    (
        ours::reparse(parser, text, old),
        count.load(Ordering::Relaxed),
    )
}

/// A language from `from_library` numbers the supertypes of its nodes as it meets them, and a parser remembers forks.
#[test]
fn a_parser_can_reparse_the_tree_of_an_equal_language() {
    let raw = treewright::Language::from(JAVASCRIPT.compiled).into_raw();
    // SAFETY: the pointer leads to a static language.
    let fresh = || unsafe { treewright::Language::from_library(raw, Box::new(())) };
    let [mut first, mut second] = [(); 2].map(|()| ours::parser(&fresh()));
    let names = |tree: &Tree| {
        let mut names = Vec::new();
        ours::each_node(tree.walk(), |at| {
            names.push(at.node().grammar_name().to_owned())
        });
        names
    };
    let mut text = b"f((a), [b, c], {d: 1});".to_vec();
    first.parse("'s'; 1; class A {}; x = y ? z : null;", None);
    let mut theirs = first.parse(&text, None).unwrap();
    let expected = names(&second.parse(&text, None).unwrap());

    theirs.edit(&replace(&mut text, 0..1, b"g"));
    assert_eq!(
        names(&second.parse(&text, Some(&theirs)).unwrap()),
        expected
    );
    assert_eq!(names(&second.parse(&text, None).unwrap()), expected);
}
