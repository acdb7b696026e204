//! A compiled lexer that has been learnt gives the tokens that its function does.

use std::thread;

use tree_sitter_language::LanguageFn;
use treewright::Language;
use treewright::raw::learn_lexer;
use treewright_test::{ours, stock};

use crate::languages::{ALL, assert_same, compiled_by_stock};

/// A language that has learnt nothing yet, and learns from now on.
fn learner(compiled: LanguageFn) -> Language {
    // SAFETY: the pointer leads to a language that is never unloaded.
    let language =
        unsafe { Language::from_library(Language::from(compiled).into_raw(), Box::new(())) };
    assert!(learn_lexer(&language));
    language
}

#[test]
fn threads_learn_one_lexer_together() {
    for published in ALL {
        let (language, samples) = (&learner(published.compiled), published.samples(60));
        thread::scope(|scope| {
            for part in samples.chunks(20) {
                scope.spawn(move || {
                    let (mut mine, mut theirs) = (ours::parser(language), published.stock_parser());
                    for text in part.iter().map(|sample| &sample.text) {
                        assert_same(
                            &ours::reparse(&mut mine, text, None),
                            &stock::reparse(&mut theirs, text, None),
                            text,
                        );
                    }
                });
            }
        });
    }
}

/// Each pair of states here behaves alike on all but one long text.
#[test]
fn states_that_differ_late_are_told_apart() {
    let grammar = r"extras: $ => [/[ \n]/, /\\\n/], rules: {
        file: $ => repeat(choice($.word, $.near, $.far, $.thrice, $.quoted, 'abab', seq('é', $.digits))),
        word: _ => /[ab]+/, near: _ => /[ab]*ab!/, far: _ => /ba{5}b\?/, thrice: _ => /(<<<)+>/,
        quoted: _ => /'([^'\\]|\\.)*'/, digits: _ => token.immediate(/1+/) }";
    let compiled = compiled_by_stock(grammar, "");
    let (mut mine, mut theirs) = (
        ours::parser(&learner(compiled)),
        stock::parser(&compiled.into()),
    );
    let pieces = [
        "a", "b", "ab", "aaaaa", "!", "?", "<", "<<<", ">", "'", "\\", " ", "\n", "é", "1", "\0",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let text = String::from_iter((0..40).map(|_| pieces[random.usize(..pieces.len())]));
        let text = text.as_bytes();
        assert_same(
            &ours::reparse(&mut mine, text, None),
            &stock::reparse(&mut theirs, text, None),
            text,
        );
    }
}
