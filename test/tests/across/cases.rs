//! Where stock crashes, hangs or is wrong.

use treewright_test::ours::parse;

use crate::languages::language_of;
use crate::size::on_a_small_stack;

#[test]
fn the_cap_on_versions_does_not_lose_the_only_valid_one() {
    let language = language_of(
        "conflicts: $ => [[...'01234567'].map(i => $['guess' + i])],
        rules: {
            riddle: $ => choice(...[...'01234567'].map(i => seq($['guess' + i], '-', '-', '-', i))),
            ...Object.fromEntries([...'01234567'].map(i => ['guess' + i, _ => seq('?', '?')])),
        }",
    );
    for i in 0..8 {
        let tree = parse(&language, format!("??---{i}"));
        assert_eq!(tree.root_node().to_sexp(), format!("(riddle (guess{i}))"));
    }
}

#[test]
fn a_repeated_empty_token_does_not_hang() {
    let language = language_of("rules: { tally: $ => repeat($.strokes), strokes: _ => /[|]*/ }");
    let tree = parse(&language, "|| ?");
    let root = tree.root_node();
    assert_eq!(root.child(0).unwrap().byte_range(), 0..2);
    assert!(root.descendant_for_byte_range(3, 4).unwrap().is_error());
    assert!(root.descendant_count() < 10);
}

#[test]
fn an_empty_extra_does_not_hang() {
    let language = language_of(
        r"extras: $ => [/\s/, $.note], rules: { marks: _ => repeat('x'), note: _ => /#*/ }",
    );
    let tree = parse(&language, "x x ? y x");
    let root = tree.root_node();
    assert!(root.has_error() && root.descendant_count() < 30, "{root}");
    assert_eq!(root.end_byte(), 9);
}

#[test]
fn a_long_run_of_optionals_generates() {
    let language = language_of(
        "rules: {
            form: _ => seq('form', ...Array.from({length: 16}, (_, i) => optional(`box${i};`)), 'end'),
        }",
    );
    assert_eq!(
        parse(&language, "form box3; box11; end")
            .root_node()
            .to_sexp(),
        "(form)"
    );
    assert!(
        parse(&language, "form box11; box3; end")
            .root_node()
            .has_error()
    );
}

#[test]
fn a_field_is_found_below_a_deep_hidden_rule() {
    let language = language_of(
        "rules: {
            chain: $ => $._link,
            _link: $ => choice(seq('>', $._link, field('last', $.hook)), field('last', $.hook)),
            hook: _ => 'J',
        }",
    );
    on_a_small_stack(|| {
        let tree = parse(&language, ">".repeat(100_000) + &"J".repeat(100_001));
        assert!(!tree.root_node().has_error());
        let hook = tree.root_node().child_by_field_name("last").unwrap();
        assert_eq!((hook.kind(), hook.start_byte()), ("hook", 100_000));
    });
}

#[test]
fn a_field_does_not_leak_through_an_alias() {
    let language = language_of(
        "rules: {
            trip: $ => seq('go', alias($._leg, $.leg)),
            _leg: $ => seq(field('origin', $.city), '>', $.city),
            city: _ => /[A-Z][a-z]+/,
        }",
    );
    let tree = parse(&language, "go Oslo > Rome");
    let trip = tree.root_node();
    assert_eq!(trip.child_by_field_name("origin"), None);
    let origin = trip.named_child(0).unwrap().child_by_field_name("origin");
    assert_eq!(origin.unwrap().byte_range(), 3..7);
}
