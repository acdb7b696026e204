//! Queries: an error has its place, and the ways to run a query agree with each other.
//!
//! An input is a byte for the language, five bytes of settings, a query and a text.

use std::collections::BTreeSet;
use std::ops::Range;

use treewright::{
    CaptureQuantifier, Language, Node, Parser, Query, QueryCursor, QueryError, QueryErrorKind,
    StreamingIterator,
};

use crate::input::{self, Input, join, project_files};
use crate::languages;

/// A pattern can have exponentially many.
const MOST_RESULTS: usize = 2_000;

/// A pattern, and the index and node id of each of its captures.
type Match = (usize, Vec<(u32, usize)>);

/// Compiles the query, and runs it on the text's tree.
pub fn check(input: &[u8]) {
    let mut input = Input(input);
    let language = languages::chosen_by(input.byte());
    let (choice, start, length) = (input.byte(), input.up_to(999), input.up_to(99));
    let (source, text) = (input.text(), input.part());
    let mut query = match Query::new(language, &source) {
        Ok(query) => query,
        Err(error) => return check_error(&error, language, &source),
    };
    let patterns = 0..query.pattern_count();
    let bounds = patterns.flat_map(|it| {
        [
            query.start_byte_for_pattern(it),
            query.end_byte_for_pattern(it),
        ]
    });
    assert!(bounds.chain([source.len()]).is_sorted(), "patterns' bytes");

    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    let tree = parser.parse(text, None).unwrap();
    let run = Run {
        root: tree.root_node(),
        text,
    };
    let start = start % (text.len() + 1);
    run.with_bounds(&query, start..start + length, choice);

    let cursor = &mut QueryCursor::new();
    let Some(all) = run.matches(&query, cursor) else {
        return;
    };
    all.iter().for_each(|it| check_quantifiers(&query, it));
    if let Some(captures) = run.captures(&query, cursor) {
        let of_matches = BTreeSet::from_iter(
            (all.iter()).flat_map(|(pattern, nodes)| nodes.iter().map(|&it| (*pattern, it))),
        );
        assert!(
            captures.iter().all(|it| of_matches.contains(it)),
            "a capture belongs to no match"
        );
        for (pattern, nodes) in &all {
            let is_streamed = |&capture| captures.binary_search(&(*pattern, capture)).is_ok();
            assert!(
                nodes.iter().all(is_streamed),
                "a capture is not in the stream"
            );
        }
    }
    if let Some(near) = run.matches(
        &query,
        QueryCursor::new().set_byte_range(start..start + length),
    ) {
        let is_known = |it| all.binary_search(it).is_ok();
        assert!(near.iter().all(is_known), "a range gives a new match");
    }
    if query.pattern_count() > 0 {
        let disabled = usize::from(choice) % query.pattern_count();
        query.disable_pattern(disabled);
        let others = Vec::from_iter(all.into_iter().filter(|it| it.0 != disabled));
        let left = run.matches(&query, cursor);
        assert!(
            left.is_none_or(|left| left == others),
            "one pattern affects another"
        );
    }
}

fn check_error(error: &QueryError, language: &Language, source: &str) {
    std::hint::black_box((error.to_string(), error.nearest_name(language, source)));
    let before = source.get(..error.offset).expect("an offset in the query");
    if error.kind != QueryErrorKind::Predicate {
        let line = before.rsplit('\n').next().unwrap();
        let place = (before.matches('\n').count(), line.len());
        assert_eq!((error.row, error.column), place);
    }
}

/// No more can be asked: as in Tree-sitter, the `@a` of `[(b)+] @a` counts as one node.
fn check_quantifiers(query: &Query, (pattern, captures): &Match) {
    let quantifiers = query.capture_quantifiers(*pattern);
    for &(index, _) in captures {
        assert_ne!(quantifiers[index as usize], CaptureQuantifier::Zero);
    }
}

struct Run<'a> {
    root: Node<'a>,
    text: &'a [u8],
}

impl Run<'_> {
    /// Sorted, or nothing if there are too many.
    fn matches(&self, query: &Query, cursor: &mut QueryCursor) -> Option<Vec<Match>> {
        let matches = cursor.matches(query, self.root, self.text);
        let matches = matches.take(MOST_RESULTS).map_deref(|found| {
            let captures = found.captures().iter();
            let captures = captures.map(|it| (it.index, it.node.id()));
            (found.pattern_index, captures.collect())
        });
        complete(matches.collect(), cursor)
    }

    /// Sorted, or nothing if there are too many.
    fn captures(
        &self,
        query: &Query,
        cursor: &mut QueryCursor,
    ) -> Option<Vec<(usize, (u32, usize))>> {
        let captures = cursor.captures(query, self.root, self.text);
        let captures = captures.take(MOST_RESULTS).map_deref(|(found, index)| {
            let capture = found.captures()[*index];
            (found.pattern_index, (capture.index, capture.node.id()))
        });
        complete(captures.collect(), cursor)
    }

    /// Runs under the cursor's limits, which must do no harm.
    fn with_bounds(&self, query: &Query, bytes: Range<usize>, choice: u8) {
        let (mut cursor, small) = (QueryCursor::new(), u32::from(choice / 4 % 8));
        match choice % 4 {
            0 => cursor.set_match_limit(small + 1),
            1 => _ = cursor.set_max_start_depth(Some(small)),
            2 => _ = cursor.set_containing_byte_range(bytes),
            _ => _ = cursor.set_byte_range(bytes),
        }
        let root = self.root.child(small).unwrap_or(self.root);
        let run = Self { root, ..*self };
        run.matches(query, &mut cursor);
        run.captures(query, &mut cursor);
    }
}

fn complete<T: Ord>(mut results: Vec<T>, cursor: &QueryCursor) -> Option<Vec<T>> {
    results.sort_unstable();
    (results.len() < MOST_RESULTS && !cursor.did_exceed_match_limit()).then_some(results)
}

/// Each form of pattern, for `tangle`.
const FORMS: [&str; 8] = [
    "(list . (_) @a \",\" . (_)? @b) (test when: (_value/sum) @a !name)",
    "(list ((_) @a \",\")* \"]\" .) [(number) (name) \"+\"]+ @a",
    "((name) @a . _ . (name) @b (#not-eq? @a @b))",
    "(block (_)+ @a . (test body: (_ (_)* @b)))",
    "((_value) @a (#any-of? @a \"a\" \"b\") (#set! @a key \"value\") (#is-not? local))",
    "((number)+ @a (#any-match? @a \"^[0-3]\\\\d*$\")) ; note\n(_ (name) @b)",
    "(ERROR (_) @a) (MISSING) @a (MISSING \")\") @b",
    "(sum left: [(sum (_) @a) (number)] @b right: _ @c) @d",
];

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (byte, name) in (0..4).zip(languages::NAMES) {
        let queries = match name {
            "tangle" => FORMS.map(str::to_owned).to_vec(),
            _ => project_files(&format!("grammars/{name}/queries/*.scm")),
        };
        let samples = languages::samples(name);
        let paragraphs = queries.iter().flat_map(|query| query.split("\n\n"));
        for ((query, text), choice) in paragraphs.zip(samples.iter().cycle()).zip(0..) {
            let settings = [byte, choice, 20, 0, 30, 0];
            seeds.push(join(&settings, &[query.as_bytes(), text.as_bytes()]));
        }
    }
    seeds
}

pub(crate) fn words() -> Vec<String> {
    let syntax = input::words(
        "(_) (_)* (_)+ (_)? _ . @a @b ! (ERROR) (MISSING) (#eq? (#not-eq? (#any-eq? (#match? \
         (#any-not-match? (#any-of? (#set! (#is? (#other! \\n \\\" \",\"",
    );
    // Repeated, or the names would crowd them out.
    [vec![syntax; 12].concat(), languages::kinds(true)].concat()
}
