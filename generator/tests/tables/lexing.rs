use crate::{check_trees, compiled};

#[test]
fn patterns_follow_tree_sitters_dialect() {
    check_trees(&[
        ("s: /a{2,}/", b"aa", "(s 'aa')"),
        ("s: /a{2,}/", b"aaa", "ERROR"),
        ("s: /a{1,}b{2,3}/", b"aaabbb", "(s 'aaabbb')"),
        (r"s: /\\w/", br"\w", "ERROR"),
        (r"s: /\\w/", b"[0-9A-Za-z_]", "(s '[0-9A-Za-z_]')"),
        (r"s: /\w/", "é".as_bytes(), "ERROR"),
        (r"s: /a\sb/", b"a\x0bb", "(s 'a\x0bb')"),
        (r"s: /a\sb/", "a\u{a0}b".as_bytes(), "ERROR"),
        ("s: /a.b/", b"a\rb", "(s 'a\rb')"),
        ("s: /a.b/", b"a\nb", "ERROR"),
        ("s: /ké/i", "KÉ".as_bytes(), "(s 'KÉ')"),
        ("s: /k/i", "\u{212a}".as_bytes(), "ERROR"),
        ("s: /[^k]/i", "\u{212a}".as_bytes(), "(s '\u{212a}')"),
        ("s: /[^k]/i", b"K", "ERROR"),
        ("s: new RustRegex('((?i)a)b')", b"Ab", "(s 'Ab')"),
        ("s: new RustRegex('((?i)a)b')", b"AB", "ERROR"),
        (
            r"s: new RustRegex('[\\p{L}--[a-c]]+')",
            "dλ".as_bytes(),
            "(s 'dλ')",
        ),
        (r"s: new RustRegex('[\\p{L}--[a-c]]+')", b"b", "ERROR"),
    ]);
}

#[test]
fn what_only_javascript_allows_in_a_pattern_has_its_meaning_there() {
    // A pattern, a text that it matches, and one that it does not.
    for (pattern, matched, other) in [
        (r"/\uD83C\uDF4B/", "🍋", "🍊"),
        (r"/[\uD83C\uDF4A-\uD83C\uDF4B]+/u", "🍊🍋", "🍌"),
        (r"/\uD83C[\uDF4A\uDF4B]/", "🍋", "🍌"),
        (r"/[\uD800-\uDBFF][\uDC00-\uDFFF]/", "🍋", "é"),
        (r"/[^\uD800-\uDFFF]/", "é", "🍋"),
        (r"/a[^\uD800-\uDFFF]/u", "a🍋", "a"),
        (r"/[\xE0-\uDFFF]+/", "é🍋", "a"),
        (r"/a\0\101\cJ/", "a\0A\n", "a0A\n"),
        (r"/\<\y\é\>/", "<yé>", "y"),
        ("/a{,2}{b}c{2}/", "a{,2}{b}cc", "aa{b}cc"),
        ("/a[^]/", "a\n", "a"),
        ("/a[]|b/", "b", "a"),
        ("/[[(]/", "[", "a"),
        (r"/[\w-.\b]+/", "a-.\x08", ","),
        (r"/(?<$a>x)\\w/", r"x\w", "x"),
        (r"/[[a-z]--[b]]\uD83C\uDF4B/v", "a🍋", "b🍋"),
        ("/[a-z]+::[a-z]+-1/v", "a::b-1", "a:b-1"),
    ] {
        let grammar = compiled(&format!("s: {pattern}"));
        let matches =
            |text: &str| crate::interpreter::parse(&grammar.tables, text.as_bytes()).is_some();
        assert!(matches(matched) && !matches(other), "{pattern}");
    }
}

#[test]
fn nul_and_bad_bytes_match_as_in_tree_sitters_c() {
    let listed =
        r"s: seq(token(prec(1, /[a-x]/)), choice('\0', 'a', 'c', 'e', 'g', 'i', 'k', 'm'))";
    check_trees(&[
        ("s: /a[^b]/", b"a\0", "ERROR"),
        ("s: /a[^b]/", b"a\xff", "(s 'a?')"),
        ("s: /a[^b]/", b"a", "ERROR"),
        (r"s: /a[^\x00-\x1f]/", b"a\xff", "ERROR"),
        (r"s: /a[\x00-\x08]/", b"a\0", "(s 'a\0')"),
        (r"s: /a[\x00-\x08]/", b"a\xff", "(s 'a?')"),
        (r"s: /a[\x00-\x08]/", b"a", "ERROR"),
        (r"s: /a\P{L}/", b"a\0", "(s 'a\0')"),
        (r"s: /a\P{L}/", b"a\xff", "ERROR"),
        (
            r"s: seq(token(prec(1, /[a-x]/)), choice('\0', 'a'))",
            b"x",
            "ERROR",
        ),
        (listed, b"x", "(s 'x' '')"),
    ]);
}

#[test]
fn tokens_compete_by_precedence_length_and_specificity() {
    let short_but_strong = "s: repeat(choice($.a, $.b)), a: token(prec(1, 'x')), b: /x*y/";
    let inner_precedence = "s: choice($.a, $.b), a: /x/, b: token(seq(prec(1, /[x]/)))";
    check_trees(&[
        ("s: repeat(choice('+', '++'))", b"+++", "(s '++' '+')"),
        (short_but_strong, b"xy", "(s (a 'x') (b 'y'))"),
        (inner_precedence, b"x", "(s (a 'x'))"),
        ("s: choice($.a, $.b), a: /x/, b: 'x'", b"x", "(s (b 'x'))"),
        (
            "s: choice($.a, $.b), a: token.immediate(/x/), b: 'x'",
            b"x",
            "(s (b 'x'))",
        ),
        (
            "s: choice($.a, $.b), a: 'x', b: token.immediate('x')",
            b"x",
            "(s (b 'x'))",
        ),
    ]);
}

#[test]
fn separators_are_skipped_unless_a_token_wants_them() {
    let commented = r"s: seq('a', token.immediate('b')), c: '#' | extras: [/\s/, $.c]";
    check_trees(&[
        ("s: choice(/ *a/, 'b')", b"  b", "(s '  b')"),
        (
            r"s: repeat(choice('a', '\n'))",
            b"a\n\n\na",
            "(s 'a' '\n\n\n' 'a')",
        ),
        (
            "s: seq('a', $.e, 'b'), e: /x*/",
            b"a b",
            "(s 'a' (e '') 'b')",
        ),
        (commented, b"a b", "ERROR"),
        (commented, b"a#b", "(s 'a' (c '#') 'b')"),
        (
            r"s: seq('a', 'b', optional(seq('c', /\s/)))",
            b"a b",
            "(s 'a' ' ' 'b')",
        ),
    ]);
}

#[test]
fn keywords_need_a_word_boundary_and_can_be_reserved() {
    let plain = "s: seq('in', $.w), w: /[a-z]+/";
    let with_word = "s: seq('in', $.w), w: /[a-z]+/ | word: $.w";
    let reserving = "s: choice(seq('if', $.w), seq('.', reserved('none', $.w))), w: /[a-z]+/ \
                     | word: $.w, reserved: {all: ['if'], none: []}";
    check_trees(&[
        (plain, b"inx", "(s 'in' (w 'x'))"),
        (with_word, b"inx", "ERROR"),
        (with_word, b"in in", "(s 'in' (w 'in'))"),
        (reserving, b"if if", "ERROR"),
        (reserving, b". if", "(s '.' (w 'if'))"),
    ]);
}

#[test]
fn lexers_are_minimal() {
    let states = |grammar| compiled(grammar).tables.lexer.states.len();
    assert_eq!(states("s: /(ab|cb|db)(x|xx*)/"), states("s: /[acd]bx+/"));
}

/// Tree-sitter's lexer does so, and grammars whose tokens are all external depend on it.
#[test]
fn a_grammar_without_tokens_takes_any_text_for_its_end() {
    let lexer = compiled("s: blank()").tables.lexer;
    assert_eq!(lexer.states[0].token, 0);
}
