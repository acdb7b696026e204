use treewright_generator::{CompileOptions, compile};
use treewright_tables::{Action, Tables};

use crate::{check_trees, compiled, grammar_json, interpreter};

#[test]
fn precedence_and_associativity_settle_conflicts() {
    let numbered =
        "e: choice('n', prec.left(1, seq($.e, '+', $.e)), prec.right(2, seq($.e, '^', $.e)))";
    let named = "e: choice('n', prec.left('sum', seq($.e, '+', $.e)), $.p), p: prec.left(seq($.e, '*', $.e)) \
                 | precedences: [[$.p, 'sum']]";
    let outer_wins =
        "e: choice('n', prec.left(prec(3, seq($.e, '+', $.e))), prec.left(1, seq($.e, '*', $.e)))";
    check_trees(&[
        (
            numbered,
            b"n+n+n",
            "(e (e (e 'n') '+' (e 'n')) '+' (e 'n'))",
        ),
        (
            numbered,
            b"n^n^n",
            "(e (e 'n') '^' (e (e 'n') '^' (e 'n')))",
        ),
        (
            numbered,
            b"n^n+n",
            "(e (e (e 'n') '^' (e 'n')) '+' (e 'n'))",
        ),
        (
            named,
            b"n+n*n",
            "(e (e 'n') '+' (e (p (e 'n') '*' (e 'n'))))",
        ),
        (
            outer_wins,
            b"n+n*n",
            "(e (e 'n') '+' (e (e 'n') '*' (e 'n')))",
        ),
        (
            "s: repeat($.r), r: prec.right(repeat1('x'))",
            b"xx",
            "(s (r 'x' 'x'))",
        ),
        (
            "s: repeat($.r), r: prec.left(repeat1('x'))",
            b"xx",
            "(s (r 'x') (r 'x'))",
        ),
        (
            "s: choice($.a, $.b), a: seq('x', 'y'), b: seq('x', prec(1, 'y'))",
            b"xy",
            "(s (b 'x' 'y'))",
        ),
    ]);
}

#[test]
fn the_automaton_is_lr1_and_repetitions_are_shared() {
    let not_lalr = "s: choice(seq('a', $.x, 'c'), seq('a', $.y, 'd'), seq('b', $.y, 'c'), seq('b', $.x, 'd')), \
                    x: 'e', y: 'e'";
    let same_repeat = "s: choice($.a, $.b), a: seq(repeat1('x'), 'a'), b: seq(repeat1('x'), 'b')";
    check_trees(&[
        (not_lalr, b"aec", "(s 'a' (x 'e') 'c')"),
        (not_lalr, b"bec", "(s 'b' (y 'e') 'c')"),
        (same_repeat, b"xxxb", "(s (b 'x' 'x' 'x' 'b'))"),
    ]);
}

#[test]
fn annotations_land_where_tree_sitter_puts_them() {
    let unexpanded = "s: seq('a', reserved('r', repeat1('b'))) | reserved: {r: []}";
    check_trees(&[
        ("s: field('o', field('i', 'x'))", b"x", "(s o:'x')"),
        ("s: field('o', seq(field('i', 'x')))", b"x", "(s i:'x')"),
        (
            "s: field('o', $.i), i: seq(field('i', 'x')) | inline: [$.i]",
            b"x",
            "(s o:'x')",
        ),
        ("s: alias(repeat1('x'), $.a)", b"xx", "(s (a 'x' 'x'))"),
        (
            "s: alias($._h, $.a), _h: seq('x', 'y')",
            b"xy",
            "(s (a 'x' 'y'))",
        ),
        (
            "s: alias($._h, $.a), _h: seq('x', 'y') | inline: [$._h]",
            b"xy",
            "(s (a 'x') (a 'y'))",
        ),
        (
            "s: seq(prec.dynamic(2, 'x'), prec.dynamic(-3, 'y'))",
            b"xy",
            "(s ^-3 'x' 'y')",
        ),
        (
            "s: $._h, _h: prec.dynamic(5, seq('x', 'y'))",
            b"xy",
            "(s ^5 'x' 'y')",
        ),
        (
            "s: $._h, _h: prec.dynamic(5, $.b), b: 'x'",
            b"x",
            "(s (b 'x'))",
        ),
        (unexpanded, b"a", "(s 'a')"),
        (unexpanded, b"ab", "ERROR"),
    ]);
}

#[test]
fn eof_is_a_condition_and_extras_can_be_rules() {
    let lines = "s: repeat($.l), l: seq('x', choice(';', eof()))";
    let nested = r"s: seq('a', 'b'), c: seq('<', repeat('x'), '>') | extras: [/\s/, $.c]";
    check_trees(&[
        (lines, b"x;x", "(s (l 'x' ';') (l 'x'))"),
        (lines, b"xx;", "ERROR"),
        ("s: seq('x', $.e), e: eof()", b"x", "(s 'x' (e))"),
        ("s: choice('x', seq('y', eof(), 'z'))", b"yz", "ERROR"),
        (
            nested,
            b"a<x<>x>b",
            "(s 'a' (c '<' 'x' (c '<' '>') 'x' '>') 'b')",
        ),
    ]);
}

#[test]
fn a_declared_conflict_keeps_reductions_in_rule_order_and_then_the_shift() {
    let grammar = "s: choice(seq($.b, 'y'), seq($.a, 'y'), seq('x', 'y')), a: 'x', b: 'x' \
                   | conflicts: [[$.b, $.s, $.a]]";
    let Tables {
        parser, vocabulary, ..
    } = compiled(grammar).tables;
    let describe = |action: &Action| match *action {
        Action::Reduce { symbol, .. } => &*vocabulary.symbols[usize::from(symbol)].name,
        Action::Shift { .. } => "shift",
        _ => "other",
    };
    let forks = parser
        .action_lists
        .iter()
        .filter(|list| list.actions.len() > 1);
    let forks: Vec<Vec<&str>> = forks
        .map(|list| list.actions.iter().map(describe).collect())
        .collect();
    assert_eq!(forks, [["a", "b", "shift"]]);
}

#[test]
fn states_merge_unless_a_lexer_or_scanner_could_tell() {
    let state_count = |first: &str, second: &str, merge_states| {
        let grammar = format!(
            "s: choice(seq('a', $.n, {first}), seq('b', $.n, {second})), n: seq('x', 'y') | externals: [$.outer]"
        );
        let options = CompileOptions {
            merge_states,
            ..CompileOptions::default()
        };
        compile(&grammar_json(&grammar), &options)
            .unwrap()
            .tables
            .parser
            .states
            .len()
    };
    let unmerged = state_count("';'", "','", false);
    assert_eq!(state_count("';'", "','", true), unmerged - 2);
    assert_eq!(state_count("';'", "/;/", true), unmerged);
    assert_eq!(state_count("';'", "$.outer", true), unmerged);
}

#[test]
fn the_error_state_leaves_out_tokens_that_would_swallow_others() {
    let tables = compiled(
        r#"s: repeat(choice('a', seq('"', $.text, '"'))), text: token.immediate(/[^"]+/)"#,
    )
    .tables;
    let name = |symbol: u16| &*tables.vocabulary.symbols[usize::from(symbol)].name;
    let accepted: Vec<&str> = tables
        .parser
        .row(0)
        .iter()
        .map(|entry| name(entry.symbol))
        .collect();
    assert_eq!(accepted, ["end", "a", "\""]);
}

#[test]
fn a_long_run_of_optionals_gives_a_small_table() {
    let form = "form: seq('form', ...Array.from({length: 16}, (_, i) => optional('box' + i + ';')), 'end')";
    let tables = compiled(form).tables;
    assert_eq!(tables.parser.states.len(), 157);
    let tree = interpreter::parse(&tables, b"form box1; box15; end");
    assert_eq!(tree.unwrap(), "(form 'form' 'box1;' 'box15;' 'end')");
    assert_eq!(interpreter::parse(&tables, b"form box15; box1; end"), None);
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../grammars/wdl/grammar.js");
    let source =
        crate::GrammarSource::load(path.as_ref(), &Default::default(), &mut |_| {}).unwrap();
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| compile(source.json(), &CompileOptions::default()).unwrap())
    });
    assert!(one.tables == many.tables && one.node_types == many.node_types);
}

#[test]
fn tables_with_rules_as_extras_pass_verification() {
    for extra in [
        "seq('(', choice('c', $.y), $.y)",
        "seq('(', repeat(choice($.y, $.x)), ')')",
    ] {
        let grammar = format!("s: repeat('a'), x: {extra}, y: choice('c', 'd') | extras: [$.x]");
        let options = CompileOptions {
            allow_conflicts: true,
            ..CompileOptions::default()
        };
        let compiled = compile(&grammar_json(&grammar), &options).unwrap();
        assert_eq!(compiled.tables.verify(), Ok(()), "{extra}");
    }
}

#[test]
fn a_fork_leaves_out_the_reduction_of_a_rule_to_itself() {
    for (start, tree) in [
        ("seq('x', $.a)", "(s 'x' (a 'x'))"),
        ("seq($.a, 'x')", "(s (a 'x') 'x')"),
    ] {
        let grammar = format!("s: {start}, a: choice('x', $.a) | conflicts: [[$.s, $.a]]");
        assert_eq!(compiled(&grammar).tables.verify(), Ok(()));
        check_trees(&[(&grammar, b"x x", tree)]);
    }
}
