//! Compares what every method of `Node` and `TreeCursor` answers on the two runtimes.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use tree_sitter_language::LanguageFn;
use treewright::{InputEdit, Point, Range};

use crate::edits::Findings;
use crate::grammar::Sample;
use crate::outline::Row;
use crate::text::mutate;
use crate::{ours, stock};

/// Comes before the answers to a search, with the node that it starts from and the bytes that it seeks.
pub const SEARCH: &str = "search";

/// What a method returned. A node is its place in document order.
#[derive(Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Answer {
    Flag(bool),
    Numbers(Vec<usize>),
    Text(Option<String>),
    Point(Point),
    Range(Range),
    Cursor {
        result: Option<usize>,
        node: usize,
        depth: u32,
        index: usize,
        field: Option<NonZeroU16>,
    },
}

/// What came of comparing some texts.
#[derive(Default)]
pub struct Report {
    /// How many nodes were asked about.
    pub nodes: usize,
    /// The differences, by method.
    pub findings: Findings,
    /// How often each method differed in a way that `docs/compatibility.md` lists.
    pub excused: BTreeMap<&'static str, usize>,
    token_count: usize,
}

/// Compares the tree of each text, and that tree again after a seeded edit. Both runtimes run the
/// same compiled grammar, so that its numbers for symbols and states are the same.
pub fn compare(language: LanguageFn, samples: &[Sample], seed: u64) -> Report {
    let (our_language, stock_language) = (language.into(), language.into());
    let mut random = fastrand::Rng::with_seed(seed);
    // SAFETY: a compiled language starts with four 32-bit counts, of which the last is of its tokens.
    let [.., token_count] = unsafe { language.into_raw()().cast::<[u32; 4]>().read() };
    let mut report = Report {
        token_count: token_count as usize,
        ..Report::default()
    };
    for sample in samples {
        let mut text = sample.text.clone();
        let mut mine = ours::parse(&our_language, &text);
        let mut theirs = stock::parse(&stock_language, &text);
        report.examine(sample, &mine, &theirs, &text, None);
        let edit = mutate(&mut random, &mut text);
        mine.edit(&edit);
        theirs.edit(&stock::import_edit(&edit));
        report.examine(sample, &mine, &theirs, &text, Some(&edit));
    }
    report
}

impl Report {
    fn examine(
        &mut self,
        sample: &Sample,
        mine: &treewright::Tree,
        theirs: &tree_sitter::Tree,
        text: &[u8],
        edit: Option<&InputEdit>,
    ) {
        let mut add = |method: &str, what: &dyn Fn() -> String| {
            let (kind, after) = match edit {
                Some(edit) => (format!("{method}, edited"), format!(" after {edit:?}")),
                None => (method.to_owned(), String::new()),
            };
            self.findings
                .add(&kind, &sample.name, &sample.text, || what() + &after);
        };
        let outline = stock::outline(theirs);
        if let Some(difference) = ours::outline(mine).difference(&outline) {
            return add("tree", &|| difference.clone());
        }
        let mine = ours::answers::Examiner::new(mine, text);
        let theirs = stock::answers::Examiner::new(theirs, text);
        for (number, row) in outline.0.iter().enumerate() {
            self.nodes += 1;
            let (answers, expected) = (mine.answers(number), theirs.answers(number));
            for (index, ((method, answer), (_, right))) in answers.iter().zip(&expected).enumerate()
            {
                if answer == right {
                    continue;
                }
                if is_listed(
                    &answers[..=index],
                    right,
                    &theirs,
                    row,
                    edit,
                    self.token_count,
                ) {
                    *self.excused.entry(method).or_default() += 1;
                } else {
                    add(method, &|| {
                        format!(
                            "question {index} on node {number}, {row}, gives {answer:?}, not {right:?}"
                        )
                    });
                }
            }
        }
    }
}

/// Whether the last of our `answers` differs from stock's in a way that is documented, and is the
/// answer that the documents then give. Stock's cursor, which walks forwards rightly, tells that.
fn is_listed(
    answers: &[(&str, Answer)],
    stock: &Answer,
    theirs: &stock::answers::Examiner<'_>,
    row: &Row<'_>,
    edit: Option<&InputEdit>,
    token_count: usize,
) -> bool {
    let latest = |method: &str| match answers.iter().rfind(|(name, _)| *name == method) {
        Some((_, Answer::Numbers(numbers))) => &numbers[..],
        _ => &[],
    };
    let is_empty = |found: &[usize]| found.iter().any(|&node| theirs.bytes_of(node).is_empty());
    let (method, answer) = &answers[answers.len() - 1];
    let is_named = method.contains("named");
    match (*method, answer) {
        ("parse_state" | "next_parse_state", Answer::Numbers(state)) => {
            match latest("grammar_id")[0] < token_count {
                // The state that a token was shifted in always has a next one.
                true => latest("kind_id") != latest("grammar_id") && state[..] != [0],
                false => state[..] == [usize::from(u16::MAX)],
            }
        }
        // Going back from an extra, stock takes the alias and field of another child.
        ("goto_previous_sibling", Answer::Cursor { node, field, .. }) => {
            row.is_extra && latest("prev_sibling") == [*node] && *field == theirs.field_of(*node)
        }
        // Stock also marks nodes whose lexing looked further ahead, or asked for the column.
        ("has_changes", _) => edit.is_some_and(|edit| {
            let bytes = row.range.start_byte..row.range.end_byte;
            match stock {
                Answer::Flag(true) => !bytes.contains(&edit.start_byte),
                // We mark a node for an edit of the hidden tokens before it.
                _ => edit.new_end_byte <= bytes.start,
            }
        }),
        // Stock gives up at a hidden node that has no such child.
        ("first_child_for_byte" | "first_named_child_for_byte", Answer::Numbers(found)) => {
            let right = theirs.child_ending_after(latest(SEARCH), is_named);
            *stock == Answer::Numbers(Vec::new()) && right.as_slice() == found
        }
        (
            "goto_first_child_for_byte" | "goto_first_child_for_point",
            Answer::Cursor { node, .. },
        ) => {
            let right = theirs.child_ending_after(latest(SEARCH), false);
            matches!(stock, Answer::Cursor { result: None, .. }) && right == Some(*node)
        }
        // Stock goes by position, which does not tell zero-width siblings apart. An edit can also
        // leave a hidden node with no width.
        ("prev_sibling" | "prev_named_sibling", Answer::Numbers(found)) => {
            let right = theirs.sibling_before(latest("id")[0], is_named);
            (is_empty(latest("id")) || is_empty(found)) && right.as_slice() == found
        }
        ("next_sibling" | "next_named_sibling", Answer::Numbers(found)) => {
            let right = theirs.sibling_after(latest("id")[0], is_named);
            (is_empty(latest("id")) || edit.is_some()) && right.as_slice() == found
        }
        // We do not know which hidden nodes an edit has shrunk to nothing.
        (_, Answer::Numbers(found)) if method.contains("descendant_for") => {
            let (&[from, start, end], &[node], Some(edit)) = (latest(SEARCH), &found[..], edit)
            else {
                return false;
            };
            let bytes = theirs.bytes_of(node);
            (node == from || (bytes.start <= start && end <= bytes.end))
                && edit.start_byte < edit.old_end_byte
                && (start..=end).contains(&edit.new_end_byte)
        }
        ("to_sexp" | "Display", Answer::Text(Some(text))) => {
            let unclosed = text.strip_suffix(')').map(str::to_owned);
            !row.is_named && *stock == Answer::Text(unclosed)
        }
        // Stock can reach a grandchild or miss a child. We give the first child with the field.
        ("child_by_field_id" | "child_by_field_name", Answer::Numbers(child)) => {
            latest("children_by_field_id").first() == child.first()
        }
        _ => false,
    }
}
