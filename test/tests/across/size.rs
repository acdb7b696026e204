//! Nothing recurses on the depth or width of a tree.

use std::iter::successors;
use std::thread;

use treewright::Node;
use treewright_test::ours;
use treewright_test::text::replace;

use crate::languages::{C, JAVASCRIPT, JSON, Published, assert_same, language_of};

const STEPS: usize = 20_000;

pub fn on_a_small_stack(work: impl FnOnce() + Send) {
    let builder = thread::Builder::new().stack_size(128 << 10);
    thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap());
}

/// Parses, reads, edits, reparses and drops.
fn check(published: &Published, text: String) {
    let language = published.tables();
    let expected = published.stock_parser().parse(&text, None).unwrap();
    on_a_small_stack(|| {
        let mut parser = ours::parser(language);
        let mut text = text.into_bytes();
        let mut tree = ours::reparse(&mut parser, &text, None);
        assert_same(&tree, &expected, published.name);

        let root = tree.root_node();
        let rows = ours::outline(&tree).0;
        let (index, deepest) = rows
            .iter()
            .enumerate()
            .max_by_key(|(_, row)| row.depth)
            .unwrap();
        let mut cursor = root.walk();
        cursor.goto_descendant(index);
        assert_eq!(
            successors(cursor.node().parent(), Node::parent).count(),
            deepest.depth as usize
        );
        assert_eq!(
            successors(root.child(0), Node::next_sibling).count(),
            root.child_count() as usize
        );
        assert!(root.to_sexp().ends_with(')'));

        let offset = deepest.range.start_byte;
        tree.edit(&replace(&mut text, offset..offset, b"1 "));
        let new = ours::reparse(&mut parser, &text, Some(&tree));
        assert!(
            tree.changed_ranges(&new)
                .all(|range| range.end_byte <= text.len())
        );
        let fresh = ours::parse(language, &text);
        assert_eq!(ours::outline(&new).difference(&ours::outline(&fresh)), None);
    });
}

#[test]
fn nested_arrays() {
    check(&JSON, "[".repeat(STEPS) + &"]".repeat(STEPS));
}

#[test]
fn arrays_that_never_close() {
    check(&JSON, r#"{"a":["#.repeat(STEPS));
}

#[test]
fn one_long_array() {
    check(&JSON, format!("[{}1]", "1,".repeat(STEPS)));
}

#[test]
fn only_comments() {
    check(&C, "// c\n".repeat(STEPS));
}

#[test]
fn a_chain_to_the_right() {
    check(
        &C,
        format!("void f(){{{};}}", "if(a)b();else ".repeat(STEPS)),
    );
}

#[test]
fn a_chain_to_the_left() {
    check(&JAVASCRIPT, format!("a{}", ".b()".repeat(STEPS)));
}

#[test]
fn an_ambiguity_at_every_step() {
    check(&C, format!("int x = {}b;", "(a)*".repeat(STEPS / 20)));
}

#[test]
fn a_token_that_never_ends_is_not_read_again_from_each_opener() {
    let (language, mut stock) = (C.tables(), C.stock_parser());
    for opener in ["/* ", "a /* é\n", "/*/* \"", "x = y /* z;\n"] {
        let text = opener.repeat(400);
        assert_same(
            &ours::parse(language, &text),
            &stock.parse(&text, None).unwrap(),
            opener,
        );
    }

    // Read again from each, this would take 15 billion steps.
    let text = "x = y /* z;\n".repeat(50_000);
    let tree = ours::parse(language, &text);
    assert_eq!(tree.root_node().end_byte(), text.len());
}

/// Every sum has as many readings as it has ways to be bracketed, and a name may be either kind.
const AMBIGUOUS: &str = "conflicts: $ => [[$.sum], [$.left, $.right], [$.value, $.pattern]],
    rules: {
        text: $ => choice($._term, $.left, $.right),
        _term: $ => choice($.name, $.sum, seq('(', $._term, ')')),
        sum: $ => seq($._term, '+', $._term),
        left: $ => seq('<', $.value),
        right: $ => seq('<', $.pattern),
        value: $ => choice($.name, seq('[', $.value, ']')),
        pattern: $ => choice($.name, seq('[', $.pattern, ']')),
        name: _ => /[a-z]/,
    }";

#[test]
fn a_stretch_that_stays_ambiguous_outgrows_the_graph() {
    let text = format!("<{}a{}", "[".repeat(STEPS), "]".repeat(STEPS));
    let tree = ours::parse(&language_of(AMBIGUOUS), &text);
    let root = tree.root_node();
    assert_eq!(root.child(0).unwrap().kind(), "left");
    assert_eq!(root.descendant_count(), 3 * STEPS + 5);
}

#[test]
fn binary_data() {
    let mut random = fastrand::Rng::with_seed(1);
    let text = Vec::from_iter((0..STEPS).map(|_| random.u8(..)));
    let expected = JAVASCRIPT.stock_parser().parse(&text, None).unwrap();
    assert_same(&ours::parse(JAVASCRIPT.tables(), &text), &expected, "bytes");
}

#[test]
fn a_second_try_with_wider_caps_gives_up_on_a_hopeless_text() {
    let text = format!("a{} +", "+a".repeat(300));
    let tree = ours::parse(&language_of(AMBIGUOUS), &text);
    assert!(tree.root_node().has_error());
    assert_eq!(tree.root_node().end_byte(), text.len());
}

#[test]
fn a_search_for_a_named_node_through_anonymous_ones() {
    let language = language_of(
        "rules: {
            text: $ => seq($.name, $._shell, $.name),
            _shell: $ => choice('.', seq('(', alias($._shell, 'shell'), $.name, ')')),
            name: _ => /[a-z]/,
        }",
    );
    on_a_small_stack(|| {
        let text = format!("a{}.{}z", "(".repeat(STEPS), "b)".repeat(STEPS));
        let tree = ours::parse(&language, text);
        let first = tree.root_node().named_child(0).unwrap();
        let innermost = first.next_named_sibling().unwrap();
        assert_eq!(innermost.start_byte(), STEPS + 2);
    });
}
