//! Reparsing is right, and does little work.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use treewright::{InputEdit, LogType, Parser, Point, Tree};
use treewright_test::grammar::Sample;
use treewright_test::text::replace;
use treewright_test::{edits, ours, stock};

use crate::languages::{ALL, C, HTML, JAVASCRIPT, JSON, PYTHON, YAML, assert_same, language_of};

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
fn a_bracket_above_a_list_leaves_its_elements_reusable() {
    for language in JAVASCRIPT.both_ways() {
        let mut text = "let a = f(b, 1);\n".repeat(2000).into_bytes();
        text.push(b'}');
        let mut parser = ours::parser(&language);
        let mut tree = ours::reparse(&mut parser, &text, None);
        for (removed, inserted) in [(17..17, "if (c) {"), (17..25, "")] {
            tree.edit(&replace(&mut text, removed, inserted.as_bytes()));
            let again;
            (tree, again) = parse_counting_tokens(&mut parser, &text, Some(&tree));
            assert!(again < 1500, "{again} of 20,000 tokens");
            assert_same(
                &tree,
                &JAVASCRIPT.stock_parser().parse(&text, None).unwrap(),
                inserted,
            );
        }
    }
}

const WORDS_OR_KEYWORDS: &str = r"word: $ => $.name, rules: { file: $ => repeat($._item), _item: $ => choice($.line, $.block),
        block: $ => seq('begin', repeat($._item), 'end', ';'), line: $ => seq($.name, ';'), name: _ => /[a-z]+/ }";

#[test]
fn a_word_becomes_a_keyword_in_a_list_that_moves_into_a_block() {
    let language = language_of(WORDS_OR_KEYWORDS);
    let lines = "a;\n".repeat(500);
    let mut text = format!("{lines}end;{lines}").into_bytes();
    let mut parser = ours::parser(&language);
    let mut tree = ours::reparse(&mut parser, &text, None);
    tree.edit(&replace(&mut text, 0..0, b"begin "));
    let tree = ours::reparse(&mut parser, &text, Some(&tree));
    assert!(!tree.root_node().has_error());
    assert_eq!(
        tree.root_node().child(0).unwrap().end_byte(),
        6 + lines.len() + 4
    );
}

#[test]
fn a_keyword_that_was_a_word_for_a_while_ends_its_block_again() {
    let language = language_of(WORDS_OR_KEYWORDS);
    // The keyword must come just where a run of the list ends, so every place in one run is tried.
    for before in 300..430 {
        let (head, tail) = ("a;\n".repeat(before), "a;\n".repeat(900));
        let mut text = format!("a;\nbegin {head}end;{tail}").into_bytes();
        let mut parser = ours::parser(&language);
        let first = ours::reparse(&mut parser, &text, None);
        let mut tree = first.clone();
        for (removed, inserted) in [(3..9, ""), (3..3, "begin ")] {
            tree.edit(&replace(&mut text, removed, inserted.as_bytes()));
            tree = ours::reparse(&mut parser, &text, Some(&tree));
        }
        assert_eq!(
            tree.root_node().child_count(),
            first.root_node().child_count(),
            "{before}"
        );
    }
}

const ROWS: &str = r"rules: { file: $ => repeat($.row), row: $ => seq($.name, '=', '[', repeat($.number), ']'),
    name: _ => /[a-z]+/, number: _ => /\d+/ }";

#[test]
fn a_keystroke_among_many_errors_lexes_little_again() {
    let mut text = "fig = [1 2 x 3]\n".repeat(3000).into_bytes();
    let mut parser = ours::parser(&language_of(ROWS));
    let mut tree = ours::reparse(&mut parser, &text, None);
    for row in [2999, 1500, 1] {
        tree.edit(&replace(&mut text, 16 * row + 7..16 * row + 8, b"9"));
        let again;
        (tree, again) = parse_counting_tokens(&mut parser, &text, Some(&tree));
        // The text has 30,000. In its first rows, going back to the start is still worth weighing.
        assert!(again < 3000, "{again} tokens, in row {row}");
    }
    let fresh = ours::reparse(&mut parser, &text, None);
    assert_eq!(
        ours::outline(&tree).difference(&ours::outline(&fresh)),
        None
    );
}

#[test]
fn a_keystroke_steps_over_long_tokens() {
    let item = format!(
        "{{\"words\": \"{}\", \"image\": \"{}\"}},",
        "a ".repeat(40),
        "A".repeat(20_000)
    );
    let mut text = format!("[{}0]", item.repeat(30)).into_bytes();
    let mut parser = ours::parser(JSON.tables());
    let mut tree = ours::reparse(&mut parser, &text, None);
    let at = 15 * item.len() + 60;
    tree.edit(&replace(&mut text, at..at, b"b"));
    let mut bytes_read = 0;
    let read = &mut |offset: usize, _| {
        bytes_read += 100;
        &text[offset..text.len().min(offset + 100)]
    };
    assert!(
        !parser
            .parse_with_options(read, Some(&tree), None)
            .unwrap()
            .root_node()
            .has_error()
    );
    assert!(bytes_read < 2 * item.len(), "{bytes_read} bytes");
}

/// The id of a node is the address of its record, so it shows whether its block was copied.
#[test]
fn of_many_edits_only_the_first_in_a_block_copies_it() {
    let mut text = "fig = [1 2 3]\n".repeat(3000).into_bytes();
    let parsed = ours::parse(&language_of(ROWS), &text);
    let (mut tree, mut copies) = (parsed.clone(), 0);
    for row in (0..3000).rev() {
        let id = |tree: &Tree| {
            tree.root_node()
                .descendant_for_byte_range(14 * row, 14 * row)
                .unwrap()
                .id()
        };
        let before = id(&tree);
        tree.edit(&replace(&mut text, 14 * row + 7..14 * row + 7, b"7\n"));
        copies += usize::from(id(&tree) != before);
    }
    assert!(
        cfg!(feature = "tiny-blocks") || (1..200).contains(&copies),
        "{copies} copies"
    );
    assert_eq!(parsed.root_node().end_position().row, 3000);
    assert_eq!(
        tree.root_node().child(1234).unwrap().end_position(),
        Point::new(2469, 6)
    );
}

/// Nothing is parsed between the edits, so each works on what the others have left.
#[test]
fn edits_in_a_row_move_nodes_as_stock_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for published in [&JSON, &C, &JAVASCRIPT] {
        // The longer text has blocks of over 64 KiB.
        for copies in [
            1 + 5_000 / published.text.len(),
            1 + 70_000 / published.text.len(),
        ] {
            let mut text = published.text.repeat(copies).into_bytes();
            let mut mine = ours::parse(published.tables(), &text);
            let mut theirs = published.stock_parser().parse(&text, None).unwrap();
            for round in 0..200 {
                let start = random.usize(..text.len());
                let end = text.len().min(start + [0, 1, 5, 40][random.usize(..4)]);
                let inserted = ["", "x", "\n", "ab\n\ncd"][random.usize(..4)];
                let before = (round % 7 == 0).then(|| mine.clone());
                let edit = replace(&mut text, start..end, inserted.as_bytes());
                let ends = |tree: &Tree| {
                    let mut ends = Vec::new();
                    ours::each_node(tree.walk(), |it| {
                        ends.push((it.node().end_byte(), it.node().end_position()))
                    });
                    ends
                };
                let kept = before.as_ref().map(ends);
                mine.edit(&edit);
                theirs.edit(&stock::import_edit(&edit));
                if let Some(before) = before {
                    assert_eq!(Some(ends(&before)), kept);
                    assert_same(
                        &mine,
                        &theirs,
                        format!("{} after edit {round}", published.name),
                    );
                }
            }
        }
    }
}

#[test]
fn a_moved_node_is_searched_up_to_the_last_point() {
    let mut text = b"\n\n\n[1,\n2,\n3]".to_vec();
    let tree = ours::parse(JSON.tables(), &text);
    let mut array = tree.root_node().child(0).unwrap();
    array.edit(&replace(&mut text, 0..2, b""));
    let found =
        array.descendant_for_point_range(Point::new(1, 1), Point::new(usize::MAX, usize::MAX));
    assert_eq!(found.unwrap().byte_range(), 1..10);
}

#[test]
fn an_edit_may_push_nodes_past_the_greatest_offset() {
    let text = format!("[\n{}1]", "1,\n".repeat(1000));
    for (start, old_end) in [(0, 0), (5, 9), (1500, 1500)] {
        for new_end_byte in [u32::MAX as usize - 1000, usize::MAX] {
            let mut tree = ours::parse(JSON.tables(), &text);
            let edit = replace(&mut text.clone().into_bytes(), start..old_end, b"");
            tree.edit(&InputEdit {
                new_end_byte,
                ..edit
            });
            tree.edit(&edit);
            let mut count = 0;
            ours::each_node(tree.walk(), |it| {
                black_box(it.node().range());
                count += 1;
            });
            assert_eq!(count, tree.root_node().descendant_count());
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
