//! Repair and diagnostics.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use treewright::{
    Diagnostic, Encoding, Language, ParseOptions, ParseState, Parser, Renderer, Tree,
};
use treewright_test::grammar::Sample;
use treewright_test::repairs::{self, Options};
use treewright_test::text::{range_of, replace};
use treewright_test::{ours, stock};

use crate::languages::{ALL, C, JAVASCRIPT, JSON, PYTHON, Published, language_of};
use crate::size::on_a_small_stack;

fn repairer(language: &Language) -> Parser {
    let mut parser = ours::parser(language);
    parser.set_repair(true);
    parser
}

fn diagnose(language: &Language, text: &str) -> Vec<Diagnostic> {
    ours::parser(language).diagnose(text, &ours::parse(language, text))
}

#[track_caller]
fn assert_same(tree: &Tree, expected: &Tree) {
    assert_eq!(
        ours::outline(tree).difference(&ours::outline(expected)),
        None
    );
}

/// Checks that the first repair of a text's one error is as marked: `«old→new»`.
#[track_caller]
fn check_repair(published: &Published, marked: &str) {
    let (before, rest) = marked.split_once('«').unwrap();
    let (old, rest) = rest.split_once('→').unwrap();
    let (new, after) = rest.split_once('»').unwrap();
    let [text, meant] = [old, new].map(|part| format!("{before}{part}{after}"));
    for language in published.both_ways() {
        let errors = diagnose(&language, &text);
        assert_eq!(errors.len(), 1, "{errors:#?}");
        let mended = errors[0].repairs[0].apply(&text);
        assert_eq!(String::from_utf8_lossy(&mended), meant);

        // The repaired tree has the shape of the mended text's.
        let repaired = ours::reparse(&mut repairer(&language), text.as_bytes(), None);
        let whole = ours::parse(&language, &meant);
        assert!(repaired.root_node().has_error() && !whole.root_node().has_error());
        let shape = |tree| {
            let (mut kinds, mut skipped) = (Vec::new(), u32::MAX);
            for row in ours::outline(tree).0 {
                skipped = if row.depth > skipped {
                    skipped
                } else {
                    u32::MAX
                };
                skipped = skipped.min(if row.is_error { row.depth } else { u32::MAX });
                kinds.extend((skipped == u32::MAX).then_some((row.depth, row.kind, row.field)));
            }
            kinds
        };
        assert_eq!(shape(&repaired), shape(&whole));
    }
}

#[test]
fn an_unfinished_tail_is_closed() {
    let language = language_of(
        "rules: {
            book: $ => repeat($.recipe),
            recipe: $ => seq('recipe', $.name, '{', repeat($.step), '}'),
            step: $ => seq($._value, ';'),
            _value: $ => choice($.name, $.action),
            action: $ => seq($.name, '(', repeat($._value), ')'),
            name: _ => /[a-z]+/,
        }",
    );
    let text = b"recipe tea { boil(water); steep(leaf";
    let tree = ours::reparse(&mut repairer(&language), text, None);
    assert_eq!(
        tree.root_node().to_sexp(),
        r#"(book (recipe (name) (step (action (name) (name))) (step (action (name) (name) (MISSING ")")) (MISSING ";")) (MISSING "}")))"#
    );
}

#[test]
fn one_token_is_inserted_deleted_or_replaced() {
    check_repair(&JSON, r#"{"a": 1«→,» "b": 2}"#);
    check_repair(&JSON, "[1, 2«,→»]");
    check_repair(&JSON, "[1, «§→» 2]");
    check_repair(&JSON, r#"{"a": [1, 2«}→]», "b": 3}"#);
    check_repair(&C, "int f() { return g(1, 2«→)»; }");
    check_repair(&C, "int f() {\n  int a = 1«→;» // one\n  return a;\n}");
    check_repair(&JAVASCRIPT, "let total = «→x»;");
    check_repair(&JAVASCRIPT, "«fucntion→function» f(a) { return a; }");
    check_repair(&PYTHON, "def f(a)«→:»\n    return a\n");
    check_repair(&PYTHON, "a = f(1, 2«→)»\nif a:\n    b = 2\n");
}

#[test]
fn a_repair_may_lie_before_the_error() {
    check_repair(&PYTHON, "«→def »f(a, b: int):\n    return a\n");
    check_repair(&JAVASCRIPT, "run(first«→,» (a, b) => {\n  go(a);\n});");
}

#[test]
fn what_is_open_is_finished() {
    check_repair(&JSON, r#"{"a": [{"b": [1«→]}]}»"#);
    check_repair(&PYTHON, "a = 1\nclass«→ x:»\n");
    check_repair(&C, "int f() { while (a) { g(h[1«→]);}}»\n");
    check_repair(&JAVASCRIPT, "f(function () { g([1, 2«→]);})»");
    check_repair(&C, "int f() {\n  g(h(a[1«→]));»\n  return 0;\n}\n");
}

#[test]
fn a_lost_bracket_goes_where_the_indentation_says() {
    let filler = "    step(one, two);\n".repeat(40);
    check_repair(
        &JAVASCRIPT,
        &format!(
            "function f() {{\n  if (a) {{\n    b();«→}}»\n  // Next.\n  while (c) {{\n{filler}  }}\n}}\ng();\n"
        ),
    );
    check_repair(
        &C,
        &format!("void f() {{\n  if (a)«→{{»\n{filler}  }}\n  for (;;) {{\n{filler}  }}\n}}\n"),
    );
}

#[test]
fn a_string_is_closed_where_the_code_goes_on() {
    check_repair(&JSON, "{\n  \"a«→\"»: [1],\n  \"b\": 2\n}");
    check_repair(&C, "void f() {\n  puts(\"one«→\"»);\n  puts(\"two\");\n}");
    check_repair(&PYTHON, "print('one«→'»)\nprint('two')\n");
    check_repair(&PYTHON, "print(«→\"»one two!\")\nprint('two')\n");
}

#[test]
fn a_diagnostic_says_what_and_where() {
    let text = "let a = 1;\nf(a +);\nlet b = [1 2];\nif (a) {";
    let errors = diagnose(JAVASCRIPT.tables(), text);
    let lines = errors.iter().map(|error| {
        let (at, construct) = (error.range.start_point, error.construct.as_ref().unwrap());
        format!("{at} {error}, in {construct}: {}", error.repairs[0])
    });
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            "(1, 5) expected expression, found `)`, in binary expression: insert identifier",
            "(2, 11) expected `,`, `]` or one of 33 others, found `2`, in array: insert `,`",
            "(3, 8) expected statement or `}`, found end of input, in statement block: insert `}`",
        ]
    );
    assert_eq!(errors[1].range, range_of(text.as_bytes(), 30..31));
    assert!(errors[0].expected.iter().any(|it| it.kind == "identifier"));
    assert!(errors[0].expected.iter().all(|it| it.kind != "comment"));
}

#[test]
fn a_diagnostic_names_only_a_construct_that_the_text_has_begun() {
    for (published, text, expected) in [
        (&JAVASCRIPT, "x = a b;", Some(("expression_statement", 0))),
        (&JAVASCRIPT, "f(a + (b c));", Some(("binary_expression", 2))),
        (
            &JAVASCRIPT,
            "f(/* c */ [ /* d */ 1 2]);",
            Some(("array", 10)),
        ),
        (&JAVASCRIPT, "fucntion f(a) { return a; }", None),
        (&PYTHON, "x = (a b)\n", Some(("assignment", 0))),
        (&PYTHON, "f(a, b: int):\n    return a\n", None),
        (
            &PYTHON,
            "def f(a)\n    return a\n",
            Some(("function_definition", 0)),
        ),
        (
            &C,
            "int f() { a = 1 2; }",
            Some(("expression_statement", 10)),
        ),
    ] {
        let errors = diagnose(published.tables(), text);
        let construct = errors[0].construct.as_ref();
        let found = construct.map(|it| (it.kind.as_str(), it.range.start_byte));
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn an_error_without_a_repair_gets_ordinary_recovery() {
    let text = format!("[1, 2, {} 3, 4]\n[5, 6, 7, 8 9]", ": ".repeat(50));
    let errors = diagnose(JSON.tables(), &text);
    let repairs: Vec<_> = errors.iter().map(|it| it.repairs.is_empty()).collect();
    assert_eq!(repairs, [true, false]);
    let repaired = ours::reparse(&mut repairer(JSON.tables()), text.as_bytes(), None);
    let recovered = ours::parse(JSON.tables(), &text);
    let [repaired, recovered] = [&repaired, &recovered].map(|it| it.root_node().child(0).unwrap());
    assert_eq!(repaired.to_sexp(), recovered.to_sexp());
}

#[test]
fn every_way_of_parsing_repairs_alike() {
    for published in ALL {
        let language = published.tables();
        let mut parser = repairer(language);
        for Sample { text, .. } in published.samples(40) {
            let tree = ours::reparse(&mut parser, &text, None);
            let recovered = ours::parse(language, &text);
            let errors = parser.diagnose(&text, &tree);
            assert_eq!(errors, parser.diagnose(&text, &recovered));
            assert_eq!(errors.is_empty(), !recovered.root_node().has_error());
            if errors.is_empty() {
                assert_same(&tree, &recovered);
            }

            let mut read = treewright_test::text::in_pieces(text.as_ref(), 7);
            let mut stop = |_: &ParseState| ControlFlow::Break(());
            let mut parse = || {
                let options = ParseOptions::new().progress_callback(&mut stop);
                parser.parse_with_options(&mut read, None, Some(options))
            };
            let resumed = (0..100_000).find_map(|_| parse()).unwrap();
            assert_same(&resumed, &tree);
        }
    }
}

#[test]
fn utf_16_gets_the_same_diagnostics() {
    let text = "if (é) {\n  f(a b);\n  g(1, 2, [3);\n  h('two', 1, 2);\n";
    let units: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let mut parser = repairer(JAVASCRIPT.tables());
    let tree = parser.parse_slice(&units, Encoding::Utf16Be, None, None);
    let wide = parser.diagnose_slice(&units, Encoding::Utf16Be, &tree.unwrap(), 10);
    let words = |errors: &[Diagnostic]| -> Vec<_> {
        let line = |it: &Diagnostic| format!("{} {it} {}", it.range.end_point.row, it.repairs[0]);
        errors.iter().map(line).collect()
    };
    assert_eq!(wide.len(), 3);
    assert_eq!(words(&wide), words(&diagnose(JAVASCRIPT.tables(), text)));
}

#[test]
fn most_slips_are_mended() {
    let options = Options {
        count: 60,
        seed: 1,
        lists_failures: false,
    };
    for published in [&JSON, &C, &JAVASCRIPT, &PYTHON] {
        let mut stock = stock::parser(&published.compiled.into());
        let (mut parser, samples) = (repairer(published.tables()), published.samples(1));
        let figures = repairs::measure(&mut parser, &mut stock, &samples, &options);
        let mended: usize = figures.mended.iter().map(|&(mended, _)| mended).sum();
        assert!(mended >= 165, "{}: {:?}", published.name, figures.mended);
        assert!(figures.wrecks[1] <= 1, "{}", published.name);
    }
}

#[test]
fn a_keystroke_beside_a_repair_reuses_the_rest() {
    let half = JAVASCRIPT.text.repeat(100);
    let mut text = format!("{half}f(a b);\n{half}").into_bytes();
    let mut parser = repairer(JAVASCRIPT.tables());
    let mut tree = ours::reparse(&mut parser, &text, None);
    tree.edit(&replace(&mut text, half.len()..half.len(), b"g"));
    let (new, tokens) = crate::editing::parse_counting_tokens(&mut parser, &text, Some(&tree));
    assert!(tokens < 2000, "{tokens}");
    assert_same(&new, &ours::reparse(&mut parser, &text, None));
}

#[test]
fn a_keystroke_does_not_search_for_other_repairs_again() {
    let part = format!("{}f(a b);\n", JAVASCRIPT.text.repeat(4));
    let mut text = part.repeat(5).into_bytes();
    let mut parser = repairer(JAVASCRIPT.tables());
    let mut tree = ours::reparse(&mut parser, &text, None);
    let log = Arc::new(Mutex::new(Vec::new()));
    let lines = log.clone();
    parser.set_logger(Some(Box::new(move |_, line| {
        lines.lock().unwrap().push(line.to_owned())
    })));
    // The second edit lies in the text that one search read.
    for (at, inserted, searches) in [(0, ";", 0), (2 * part.len() - 4, "c ", 1)] {
        tree.edit(&replace(&mut text, at..at, inserted.as_bytes()));
        tree = ours::reparse(&mut parser, &text, Some(&tree));
        let log = std::mem::take(&mut *log.lock().unwrap());
        let count = |start| log.iter().filter(|it| it.starts_with(start)).count();
        assert_eq!(
            (count("look for a repair"), count("recall a search")),
            (5, 5 - searches)
        );
        assert_same(
            &tree,
            &ours::reparse(&mut repairer(JAVASCRIPT.tables()), &text, None),
        );
    }
}

#[test]
fn the_work_is_bounded() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = String::from_iter((0..20_000).map(|_| rng.char(' '..='~')));
    let texts = [
        (&JSON, format!("[{}0]", "[1, 2, 3 4, 5, 6], ".repeat(4000))),
        (&JSON, "[".repeat(50_000)),
        (&JSON, "{\"a\":[".repeat(8000)),
        (&JSON, "]:,{\"".repeat(4000)),
        (&JAVASCRIPT, noise),
        (&C, "/* a\n".repeat(4000)),
        (
            &C,
            "def f(x):\n    return [y for y in x if y]\n".repeat(500),
        ),
    ];
    for (published, text) in texts {
        let mut parser = repairer(published.tables());
        on_a_small_stack(|| {
            let (tree, tokens) =
                crate::editing::parse_counting_tokens(&mut parser, text.as_bytes(), None);
            assert!(tokens < 20 * text.len(), "{tokens} in {text:.20}");
            let count = parser.diagnose(&text, &tree).len();
            assert!((1..=Parser::MOST_DIAGNOSTICS).contains(&count));
        });
    }
}

#[test]
fn repairs_that_read_alike_are_told_apart_by_their_columns() {
    let text = "int main() {\n  puts(\"one);\n}\n";
    for language in C.both_ways() {
        let advice = Renderer::new("a.c", text.as_bytes()).repairs(&diagnose(&language, text)[0]);
        assert_eq!(
            advice,
            ["insert `\"` on line 2", "insert `\"` on line 2 at column 9"]
        );
    }
}
