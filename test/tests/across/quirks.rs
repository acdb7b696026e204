//! Small grammars whose trees depend on the fine points of how stock lexes, merges and recovers.

use treewright_test::{ours, stock};

use crate::languages::{assert_same, compiled_by_stock, language_of};

/// Parses the texts in turn with one parser, so that what it remembers is tried too. Gives their trees.
fn trees_of<const N: usize>(options: &str, texts: [&str; N]) -> [String; N] {
    let compiled = compiled_by_stock(options, "");
    let mut parsers = [language_of(options), compiled.into()].map(|it| ours::parser(&it));
    texts.map(|text| {
        let expected = stock::parse(&compiled.into(), text);
        for parser in &mut parsers {
            assert_same(&parser.parse(text, None).unwrap(), &expected, text);
        }
        expected.root_node().to_sexp()
    })
}

#[test]
fn the_keyword_lexer_skips_padding_that_starts_a_word() {
    let trees = trees_of(
        r"word: $ => $.word, extras: _ => [/[ \u00a0]+/],
        rules: { page: $ => repeat(seq(choice($.stop, $.word), ';')), stop: _ => 'stop', word: _ => /[^ ;]+/ }",
        ["a;\u{a0}stop;", "\u{a0}stops;"],
    );
    assert_eq!(trees, ["(page (word) (stop))", "(page (word))"]);
}

#[test]
fn whether_a_word_is_a_keyword_can_depend_on_what_follows_it() {
    let padded = ["ab ", "ab1 ", "ab ", "ab2 "].map(|text| format!("{text:40}"));
    trees_of(
        r"word: $ => $.word,
        rules: { page: $ => repeat(choice($.key, $.word, /\d/)), key: _ => /ab1?/, word: _ => /[a-z]+/ }",
        padded.each_ref().map(String::as_str),
    );
}

#[test]
fn a_nul_cuts_the_name_of_a_token_short() {
    let options = r"rules: { page: _ => repeat(seq('a', choice('\n', '\0', 'b\0c'))) }";
    trees_of(options, ["a\na", "ab\0c"]);
}

#[test]
fn recovery_sees_both_readings_of_a_fork_that_is_not_yet_reduced() {
    let [tree, _] = trees_of(
        "conflicts: $ => [[$.either, $.mixed]],
        rules: {
            file: $ => repeat(seq('let', choice($.either, $.mixed), $.word, ';')),
            either: $ => seq($.word, repeat1(seq('|', $.word))),
            mixed: $ => prec.dynamic(-1, seq($.word, repeat1(seq('|', choice($.word, '?'))))),
            word: _ => /[a-z]+/,
        }",
        ["let a|b c|", "let a|b c; let a|b|c d|"],
    );
    assert_eq!(tree, "(ERROR (either (word) (word)) (word))");
}

#[test]
fn a_version_that_has_accepted_keeps_another_from_resuming_at_the_end() {
    let [tree] = trees_of(
        "rules: { file: $ => repeat($.item), item: _ => choice(seq('a', 'c', 'd'), ';') }",
        ["?;;?a;?"],
    );
    assert_eq!(tree.matches("(item)").count(), 3);
}

#[test]
fn the_root_covers_a_first_child_that_is_also_an_extra() {
    for first in ["$.title", "field('top', alias($.title, $.heading))"] {
        let options = format!(
            "extras: $ => [$.title, ' '],
            rules: {{
                page: $ => seq(optional({first}), repeat($.word)),
                title: _ => seq('<', '>'),
                word: _ => /[a-z]+/,
            }}"
        );
        trees_of(&options, ["<> a", " <>", "<> <> a <>", "a <> b"]);
    }
}

#[test]
fn a_search_by_position_stops_at_the_empty_tokens_in_an_error() {
    let options = r"externals: $ => [$._glue, $.mark],
        rules: { page: $ => repeat(seq('(', repeat($._item), ')')),
        _item: $ => choice(seq('a', $._glue, 'b'), seq('c', $.mark, 'b'), seq('d', $._tail), $.group),
        _tail: $ => seq('a', $.mark), group: $ => seq('[', repeat($._item), $._glue, ']') }";
    let scanner = "void *SCANNER(create)(void) { return 0; }
        void SCANNER(destroy)(void *p) {}
        unsigned SCANNER(serialize)(void *p, char *b) { return 0; }
        void SCANNER(deserialize)(void *p, const char *b, unsigned n) {}
        bool SCANNER(scan)(void *p, TSLexer *lexer, const bool *valid) {
            lexer->result_symbol = valid[1];
            return valid[0] != valid[1] && (valid[1] || lexer->lookahead == 'b' || lexer->lookahead == ']');
        }";
    let compiled = compiled_by_stock(options, scanner);
    let pieces = [
        "(", "(", ")", "ab", "cb", "da", "[", "]", "a", "c", "b", " ", "?",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text = String::from_iter((0..10).map(|_| pieces[random.usize(..pieces.len())]));
        let mine = ours::parse(&compiled.into(), &text);
        let theirs = stock::parse(&compiled.into(), &text);
        assert_same(&mine, &theirs, &text);
        for at in 0..=text.len() {
            let mine = mine.root_node().descendant_for_byte_range(at, at);
            let theirs = theirs.root_node().descendant_for_byte_range(at, at);
            assert_eq!(
                mine.map(|it| (it.kind(), it.byte_range())),
                theirs.map(|it| (it.kind(), it.byte_range())),
                "at {at} in {text:?}"
            );
        }
    }
}
