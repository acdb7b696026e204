//! External scanners that keep more state than they save, and scanners that log.

use std::sync::mpsc;

use fastrand::Rng;
use rayon::prelude::*;
use tree_sitter_generate::PARSER_HEADER;
use treewright::LogType;
use treewright_test::grammar::load_parser_c;
use treewright_test::text::replace;
use treewright_test::{ours, stock};

use crate::languages::{assert_same, compiled_by_stock, parser_by_stock, with_scanner};
use crate::random_grammar::RandomGrammar;

/// Its state is a hash of every call so far, which it never saves. A `!` shows one bit of that.
const HISTORIAN: &str = "
void *SCANNER(create)(void) { return calloc(1, sizeof(uint32_t)); }
void SCANNER(destroy)(void *hash) { free(hash); }
unsigned SCANNER(serialize)(void *hash, char *bytes) { return 0; }
void SCANNER(deserialize)(void *hash, const char *bytes, unsigned length) {}
bool SCANNER(scan)(void *state, TSLexer *lexer, const bool *valid) {
  uint32_t *hash = state;
  *hash = (*hash + lexer->get_column(lexer) + 1) * 2654435761u;
  if (lexer->lookahead != '!') return false;
  lexer->advance(lexer, false);
  lexer->result_symbol = *hash >> 31;
  return true;
}";

#[test]
fn on_valid_text_a_scanner_gets_the_calls_that_stock_makes() {
    let count_valid_texts = |seed| {
        let random = &mut Rng::with_seed(seed);
        let grammar = RandomGrammar::new(random, &["even", "odd"]);
        let parser = with_scanner(&parser_by_stock(&grammar.json).ok()?, HISTORIAN);
        let compiled = load_parser_c("small", &parser, PARSER_HEADER).unwrap();
        let (mut parser, mut count) = (ours::parser(&compiled.into()), 0);
        for _ in 0..60 {
            let text = [grammar.text(0, random).trim_ascii_end(), b"!!!!!!"].concat();
            let expected = stock::parse(&compiled.into(), &text);
            if !expected.root_node().has_error() {
                assert_same(&parser.parse(&text, None).unwrap(), &expected, &text);
                count += 1;
            }
        }
        Some(count)
    };
    let seeds = (0..40).into_par_iter();
    let count: usize = seeds.filter_map(count_valid_texts).sum();
    assert!(count > 400, "only {count} texts were valid");
}

/// Like many published scanners, this one does not reset itself when it is given no bytes.
const QUOTES: &str = r"
void *SCANNER(create)(void) { return calloc(1, 1); }
void SCANNER(destroy)(void *inside) { free(inside); }
unsigned SCANNER(serialize)(void *inside, char *bytes) { *bytes = *(char *)inside; return 1; }
void SCANNER(deserialize)(void *inside, const char *bytes, unsigned length) {
  if (length) *(char *)inside = *bytes;
}
bool SCANNER(scan)(void *state, TSLexer *lexer, const bool *valid) {
  char *inside = state;
  if (lexer->eof(lexer)) return false;
  lexer->result_symbol = *inside ? 2 - (lexer->lookahead != '\'') : 0;
  while (!*inside && lexer->lookahead == ' ') lexer->advance(lexer, true);
  if (!*inside && lexer->lookahead != '\'') return false;
  *inside ^= lexer->lookahead == '\'';
  lexer->advance(lexer, false);
  return true;
}";

#[test]
fn looking_far_ahead_leaves_no_trace_in_a_scanner() {
    let compiled = compiled_by_stock(
        "externals: $ => [$.open, $.text, $.close], conflicts: $ => [[$.left, $.right]],
        rules: {
            file: $ => repeat(choice(seq($.left, $._items, ';'), seq($.right, $._items, '!'))),
            left: _ => '@',
            right: _ => '@',
            _items: $ => repeat1(choice(seq($.open, $.text, $.close), /[a-z]+/)),
        }",
        QUOTES,
    );
    let mut parser = ours::parser(&compiled.into());
    for count in [1, 10, 1000] {
        for words in ["a ", "a b ", "a b c "] {
            let text = format!("@{words}{};", "'e' ".repeat(count));
            let tree = parser.parse(&text, None).unwrap();
            assert!(!tree.root_node().has_error(), "{text}");
            assert_same(&tree, &stock::parse(&compiled.into(), &text), &text);
        }
    }
}

#[test]
fn a_search_for_a_repair_leaves_no_trace_in_a_scanner() {
    let compiled = compiled_by_stock(
        "externals: $ => [$.early, $.late], rules: { file: $ => repeat(seq('(', choice($.early, $.late), ')')) }",
        r"
        #include <stdlib.h>
        void *SCANNER(create)(void) { return calloc(1, sizeof(int)); }
        void SCANNER(destroy)(void *state) { free(state); }
        unsigned SCANNER(serialize)(void *state, char *bytes) { return 0; }
        void SCANNER(deserialize)(void *state, const char *bytes, unsigned length) {}
        bool SCANNER(scan)(void *state, TSLexer *lexer, const bool *valid) {
          if (lexer->lookahead != '*') return false;
          lexer->advance(lexer, false);
          lexer->result_symbol = ++*(int *)state > 4;
          return true;
        }",
    );
    let mut parser = ours::parser(&compiled.into());
    parser.set_repair(true);
    let mut text = b"(*)(*(*)(*)".to_vec();
    let expected = r#"(file (early) (early) (MISSING ")") (early) (early))"#;
    let mut tree = parser.parse(&text, None).unwrap();
    assert_eq!(tree.root_node().to_sexp(), expected);

    // This time the search is answered from the cache.
    let same = text.clone();
    tree.edit(&replace(&mut text, 0..same.len(), &same));
    let tree = parser.parse(&text, Some(&tree)).unwrap();
    assert_eq!(tree.root_node().to_sexp(), expected);
}

#[test]
fn what_a_scanner_logs_is_formatted_for_the_logger() {
    let compiled = compiled_by_stock(
        "externals: $ => [$.star], rules: { file: $ => repeat($.star) }",
        r#"
        void *SCANNER(create)(void) { return 0; }
        void SCANNER(destroy)(void *state) {}
        unsigned SCANNER(serialize)(void *state, char *bytes) { return 0; }
        void SCANNER(deserialize)(void *state, const char *bytes, unsigned length) {}
        bool SCANNER(scan)(void *state, TSLexer *lexer, const bool *valid) {
          if (lexer->lookahead != '*') return false;
          lexer->log(lexer, "a %s %.1f %d%d%d%d%d%d%d at %u", "star", 0.5, 1, 2, 3, 4, 5, 6, 7, lexer->get_column(lexer));
          lexer->advance(lexer, false);
          lexer->result_symbol = 0;
          return true;
        }"#,
    );
    let mut parser = ours::parser(&compiled.into());
    assert!(!parser.parse("**", None).unwrap().root_node().has_error());
    let (sender, receiver) = mpsc::channel();
    parser.set_logger(Some(Box::new(move |source, message| {
        if source == LogType::Lex && message.starts_with("a ") {
            sender.send(message.to_owned()).unwrap();
        }
    })));
    parser.parse("**", None).unwrap();
    let messages = Vec::from_iter(receiver.try_iter());
    assert_eq!(
        messages,
        ["a star 0.5 1234567 at 0", "a star 0.5 1234567 at 1"]
    );
}
