//! Steering and watching a parse, and asking a language about itself.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::mpsc;

use treewright::{Language, LogType, ParseOptions, ParseState, Parser, Tree};
use treewright_test::text::in_pieces;
use treewright_test::{ours, stock};

use crate::languages::{ALL, JAVASCRIPT, JSON, assert_same};

/// Cancels at the first chance, and notes where that was.
fn parse_a_little(parser: &mut Parser, text: &[u8], stops: &mut Vec<usize>) -> Option<Tree> {
    let mut cancel = |state: &ParseState| {
        stops.push(state.current_byte_offset());
        ControlFlow::Break(())
    };
    let options = ParseOptions::new().progress_callback(&mut cancel);
    parser.parse_with_options(&mut in_pieces(text, text.len()), None, Some(options))
}

#[test]
fn a_cancelled_parse_resumes() {
    for published in ALL {
        let broken = published
            .samples(40)
            .into_iter()
            .flat_map(|sample| sample.text);
        for text in [published.text.repeat(100).into_bytes(), broken.collect()] {
            let mut parser = ours::parser(published.tables());
            let mut stops = Vec::new();
            let tree = (0..100_000).find_map(|_| parse_a_little(&mut parser, &text, &mut stops));
            assert!(!stops.is_empty(), "{}", published.name);
            assert!(stops.iter().all(|stop| (1..=text.len()).contains(stop)));
            let expected = published.stock_parser().parse(&text, None).unwrap();
            assert_same(&tree.unwrap(), &expected, published.name);
        }
    }
}

#[test]
fn a_tiny_text_is_parsed_before_the_first_call_for_progress() {
    let mut parser = ours::parser(JSON.tables());
    assert!(parse_a_little(&mut parser, b"[1, 2]", &mut Vec::new()).is_some());
}

#[test]
fn a_reset_forgets_a_cancelled_parse() {
    let mut parser = ours::parser(JAVASCRIPT.tables());
    let long = JAVASCRIPT.text.repeat(100);
    assert!(parse_a_little(&mut parser, long.as_bytes(), &mut Vec::new()).is_none());
    parser.reset();
    let expected = JAVASCRIPT.stock_parser().parse("a + b", None).unwrap();
    assert_same(&parser.parse("a + b", None).unwrap(), &expected, "a + b");
}

#[test]
fn a_logger_hears_of_both_parts_and_changes_no_tree() {
    for published in ALL {
        for sample in published.samples(8) {
            let (sender, receiver) = mpsc::channel();
            let mut parser = ours::parser(published.tables());
            parser.set_logger(Some(Box::new(move |source, _| {
                sender.send(source).unwrap()
            })));
            let tree = parser.parse(&sample.text, None).unwrap();
            assert_same(
                &tree,
                &published.stock_parser().parse(&sample.text, None).unwrap(),
                &sample.text,
            );
            parser.set_logger(None);
            assert!(parser.logger().is_none());
            let sources: Vec<_> = receiver.iter().collect();
            assert!(sources.contains(&LogType::Lex) && sources.contains(&LogType::Parse));
        }
    }
}

/// Asks a language of either crate all that it can tell.
macro_rules! describe {
    ($language:expr) => {{
        let language = $language;
        let version = language
            .metadata()
            .map(|it| (it.major_version, it.minor_version, it.patch_version));
        let mut facts = vec![format!(
            "{:?}",
            (
                language.name(),
                language.abi_version(),
                version,
                language.supertypes()
            )
        )];
        for id in (0..language.node_kind_count() as u16).chain([u16::MAX]) {
            let (kind, named) = (
                language.node_kind_for_id(id),
                language.node_kind_is_named(id),
            );
            let flags = (
                language.node_kind_is_visible(id),
                language.node_kind_is_supertype(id),
            );
            let found = language.id_for_node_kind(kind.unwrap(), named);
            facts.push(format!("{:?}", (id, kind, named, flags, found)));
        }
        for &id in language.supertypes() {
            facts.push(format!("{:?}", language.subtypes_for_supertype(id)));
        }
        for id in 0..=language.field_count() as u16 + 1 {
            let name = language.field_name_for_id(id);
            facts.push(format!(
                "{:?}",
                (name, language.field_id_for_name(name.unwrap_or("?")))
            ));
        }
        for state in 0..=language.parse_state_count() as u16 {
            let step = |symbol| (symbol, language.next_state(state, symbol));
            let row = language
                .lookahead_iterator(state)
                .map(|row| BTreeSet::from_iter(row.map(step)));
            facts.push(format!("{state} {row:?}"));
        }
        facts
    }};
}

#[test]
fn a_compiled_language_describes_itself_as_on_stock() {
    for published in ALL {
        let facts = describe!(Language::from(published.compiled));
        let expected = describe!(tree_sitter::Language::from(published.compiled));
        assert_eq!(facts.len(), expected.len());
        for (fact, expected) in facts.iter().zip(&expected) {
            assert_eq!(fact, expected, "{}", published.name);
        }
    }
}

/// The names of what may come after each token. State numbers are free to differ, but these not.
macro_rules! completions {
    ($side:ident, $language:expr, $text:expr) => {{
        let (language, mut lists) = ($language, Vec::new());
        let mut symbols = language.lookahead_iterator(1).unwrap();
        $side::each_node($side::parse(&language, $text).walk(), |cursor| {
            if cursor.node().child_count() == 0 {
                assert!(symbols.reset_state(cursor.node().parse_state()));
                lists.push(BTreeSet::from_iter(symbols.iter_names().map(str::to_owned)));
            }
        });
        lists
    }};
}

#[test]
fn a_tokens_state_lists_what_could_have_come_there() {
    let expected = completions!(stock, tree_sitter::Language::from(JSON.compiled), JSON.text);
    for language in JSON.both_ways() {
        assert_eq!(completions!(ours, language, JSON.text), expected);
    }
}
