//! Compares what every method of `Node` and `TreeCursor` answers on the two runtimes.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use tree_sitter_language::LanguageFn;
use treewright::{InputEdit, Point, Range};

use crate::edits::{Change, Findings};
use crate::grammar::Sample;
use crate::outline::Row;
use crate::{ours, stock};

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
}

/// Compares the tree of each text, and that tree again after a seeded edit. Both runtimes run the
/// same compiled grammar, so that its numbers for symbols and states are the same.
pub fn compare(language: LanguageFn, samples: &[Sample], seed: u64) -> Report {
    let (our_language, stock_language) = (language.into(), language.into());
    let mut random = fastrand::Rng::with_seed(seed);
    let mut report = Report::default();
    for sample in samples {
        let mut text = sample.text.clone();
        let mut mine = ours::parse(&our_language, &text);
        let mut theirs = stock::parse(&stock_language, &text);
        // Whether the trees are the same is the conformance run's question.
        if ours::outline(&mine) != stock::outline(&theirs) {
            *report
                .excused
                .entry("texts whose trees differ")
                .or_default() += 1;
            continue;
        }
        report.examine(sample, &mine, &theirs, &text, None);
        let edit = Change::random(&mut random, &text).apply(&mut text).0;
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
                if is_listed(&answers[..=index], right, &theirs, row, edit) {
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

/// Whether the last of our `answers` differs from stock's in a way that is documented.
fn is_listed(
    answers: &[(&str, Answer)],
    stock: &Answer,
    theirs: &stock::answers::Examiner<'_>,
    row: &Row<'_>,
    edit: Option<&InputEdit>,
) -> bool {
    let latest = |method: &str| {
        let found = answers.iter().rfind(|(name, _)| *name == method);
        found.map(|(_, answer)| answer)
    };
    let is_empty = |found: &[usize]| found.iter().any(|&node| theirs.is_empty(node));
    match &answers[answers.len() - 1] {
        // State numbers are free to differ.
        ("parse_state" | "next_parse_state", _) => true,
        // Going back from an extra, stock takes the alias and field of another child. Its own
        // `prev_sibling`, which we have matched, and its walk forwards say what is right.
        ("goto_previous_sibling", Answer::Cursor { node, field, .. }) => {
            row.is_extra
                && latest("prev_sibling") == Some(&Answer::Numbers(vec![*node]))
                && *field == theirs.field_of(*node)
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
        ("first_child_for_byte" | "first_named_child_for_byte", _) => {
            *stock == Answer::Numbers(Vec::new())
        }
        ("goto_first_child_for_byte" | "goto_first_child_for_point", _) => {
            matches!(stock, Answer::Cursor { result: None, .. })
        }
        // After an edit, stock can pass over the siblings behind an empty one. Its cursor does not.
        ("next_sibling", found)
            if edit.is_some()
                && matches!(latest("id"), Some(Answer::Numbers(id)) if theirs.sibling_after(id[0]) == *found) =>
        {
            true
        }
        // Stock goes by position, which does not tell zero-width siblings apart.
        (
            "prev_sibling" | "prev_named_sibling" | "next_sibling" | "next_named_sibling",
            Answer::Numbers(found),
        ) => row.range.start_byte == row.range.end_byte || is_empty(found),
        // We do not know which hidden nodes an edit has shrunk to nothing.
        (method, Answer::Numbers(found)) if method.contains("descendant_for") => {
            edit.is_some_and(|edit| {
                let bounds = [row.range.start_byte, row.range.end_byte];
                let is_at_removal =
                    edit.start_byte < edit.old_end_byte && bounds.contains(&edit.new_end_byte);
                is_at_removal
                    || is_empty(found)
                    || matches!(stock, Answer::Numbers(found) if is_empty(found))
            })
        }
        ("to_sexp" | "Display", _) => {
            !row.is_named && matches!(stock, Answer::Text(Some(text)) if !text.ends_with(')'))
        }
        // Stock can reach a grandchild or miss a child. We give the first child with the field.
        ("child_by_field_id" | "child_by_field_name", Answer::Numbers(child)) => {
            matches!(latest("children_by_field_id"), Some(Answer::Numbers(all)) if all.first() == child.first())
        }
        _ => false,
    }
}
