//! All that the page shows about one text.
//!
//! The tree is a flat table, so that neither side recurses on its depth. Offsets count UTF-16 units,
//! as JavaScript does; points count bytes, as they do everywhere else.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use treewright::{Diagnostic, Parser, Range, Renderer, Tree};
use treewright_highlight::Highlighter;
use treewright_highlight::assertions::innermost_highlights;
use treewright_tools::source::{Encoding, Source};
use treewright_tools::walk::{Step, Walk};

use crate::diagnostics::renderer;
use crate::workbench::{Built, Captures};

/// The classes of the page's style sheet. `variable` has no colour, but hides that around it.
/// Of two that fit a capture, as for `keyword.function`, the first wins.
#[rustfmt::skip]
pub const HIGHLIGHT_NAMES: &[&str] = &[
    "keyword", "escape", "comment", "string", "markup", "attribute", "boolean", "constant",
    "constructor", "embedded", "function", "label", "module", "number", "operator", "property",
    "punctuation", "tag", "type", "variable",
];

const MAX_PROBLEMS: usize = 100;

#[derive(Deserialize)]
pub struct Question {
    pub text: String,
    #[serde(default)]
    query: String,
    #[serde(default)]
    repair: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    #[serde(flatten)]
    table: Table,
    /// How long the parse took.
    microseconds: u128,
    highlight_names: &'static [&'static str],
    /// Each has its start, its end, and the index of its name.
    #[serde(skip)]
    highlights: Vec<[u32; 3]>,
    problems: Vec<Problem>,
    has_more_problems: bool,
    query: Option<QueryResult>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Table {
    /// For each node in pre-order: the indices of its kind and field, flags, depth, start, end, and
    /// the rows and columns of those. `page/nodes.js` reads it.
    #[serde(skip)]
    nodes: Vec<[u32; 10]>,
    node_count: usize,
    kinds: Vec<String>,
    /// The first is empty, for no field.
    fields: Vec<String>,
}

#[derive(Serialize)]
struct Problem {
    start: usize,
    end: usize,
    place: String,
    message: String,
    details: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum QueryResult {
    Found {
        names: Vec<String>,
        /// Each has the indices of its node and its name.
        captures: Vec<[usize; 2]>,
        is_complete: bool,
    },
    Faulty {
        fault: String,
    },
}

impl Analysis {
    pub fn of(built: &Built, question: &Question) -> Result<Self> {
        let source = Source::new(question.text.clone().into(), Some(Encoding::Utf8));
        let mut parser = Parser::new();
        parser.set_language(&built.language)?;
        parser.set_repair(question.repair);
        let started = Instant::now();
        let tree = source.parse(&mut parser, None, None);
        let tree = tree.context("the text is too long")?;
        let microseconds = started.elapsed().as_micros();

        let offsets = Offsets::of(&question.text);
        let mut diagnostics = source.diagnose(&mut parser, &tree, MAX_PROBLEMS + 1);
        let has_more_problems = diagnostics.len() > MAX_PROBLEMS;
        diagnostics.truncate(MAX_PROBLEMS);
        let mut renderer = renderer("", &source);
        let problem = |it: &Diagnostic| Problem::of(it, &mut renderer, &offsets);
        Ok(Self {
            table: Table::of(&tree, &offsets),
            microseconds,
            highlight_names: HIGHLIGHT_NAMES,
            highlights: highlights(built, &tree, source.bytes(), &offsets).unwrap_or_default(),
            problems: diagnostics.iter().map(problem).collect(),
            has_more_problems,
            query: (!question.query.trim().is_empty())
                .then(|| QueryResult::of(&question.query, &tree, source.bytes())),
        })
    }

    /// A line of JSON, and then the nodes and the highlights as little-endian words. The page uses
    /// those where they lie: to read them from JSON would hold up the typing in a long text.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = serde_json::to_vec(self)?;
        bytes.resize((bytes.len() + 1).next_multiple_of(4) - 1, b' ');
        bytes.push(b'\n');
        for words in [
            self.table.nodes.as_flattened(),
            self.highlights.as_flattened(),
        ] {
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        Ok(bytes)
    }
}

impl Table {
    fn of(tree: &Tree, offsets: &Offsets) -> Self {
        let mut table = Self::default();
        let (mut kinds, mut fields) = (HashMap::new(), HashMap::new());
        intern(&mut fields, &mut table.fields, "");
        for step in Walk::new(tree) {
            let Step::Enter(visit) = step else { continue };
            let node = visit.node;
            let (start, end) = (node.start_position(), node.end_position());
            let row = [
                intern(&mut kinds, &mut table.kinds, node.kind()),
                intern(&mut fields, &mut table.fields, visit.field.unwrap_or("")),
                usize::from(node.is_named())
                    | usize::from(node.is_error()) << 1
                    | usize::from(node.is_missing()) << 2,
                visit.depth,
                offsets.at(node.start_byte()),
                offsets.at(node.end_byte()),
                start.row,
                start.column,
                end.row,
                end.column,
            ];
            table.nodes.push(row.map(|number| number as u32));
        }
        table.node_count = table.nodes.len();
        table
    }
}

fn intern<'a>(known: &mut HashMap<&'a str, usize>, list: &mut Vec<String>, name: &'a str) -> usize {
    *known.entry(name).or_insert_with(|| {
        list.push(name.to_owned());
        list.len() - 1
    })
}

impl QueryResult {
    fn of(query: &str, tree: &Tree, text: &[u8]) -> Self {
        let found = match Captures::find(query, tree, text) {
            Ok(found) => found,
            Err(error) => {
                let fault = format!("{error:#}");
                return Self::Faulty { fault };
            }
        };
        let mut indices: HashMap<usize, Option<usize>> =
            found.list.iter().map(|it| (it.node.id(), None)).collect();
        let ids = Walk::new(tree).filter_map(|step| match step {
            Step::Enter(visit) => Some(visit.node.id()),
            Step::Leave(_) => None,
        });
        for (index, id) in ids.enumerate() {
            indices.entry(id).and_modify(|slot| *slot = Some(index));
        }
        let captures = found.list.iter();
        Self::Found {
            captures: captures
                .filter_map(|it| Some([indices[&it.node.id()]?, it.index as usize]))
                .collect(),
            names: found.names,
            is_complete: found.is_complete,
        }
    }
}

/// The innermost highlight of each stretch of the text that has one.
fn highlights(built: &Built, tree: &Tree, text: &[u8], offsets: &Offsets) -> Option<Vec<[u32; 3]>> {
    let (config, mut highlighter) = (built.highlights.as_ref()?, Highlighter::new());
    let events = highlighter.highlight_range(config, tree, text, 0..text.len(), None, |_| None);
    let stretches = innermost_highlights(events.ok()?).ok()?.into_iter();
    let located =
        stretches.map(|(bytes, name)| [offsets.at(bytes.start), offsets.at(bytes.end), name.0]);
    Some(located.map(|row| row.map(|number| number as u32)).collect())
}

impl Problem {
    fn of(diagnostic: &Diagnostic, renderer: &mut Renderer<'_>, offsets: &Offsets) -> Self {
        let range = diagnostic.range;
        let line = |range: Range| range.start_point.row + 1;
        let construct = diagnostic
            .construct
            .iter()
            .map(|construct| format!("in the {construct} from line {}", line(construct.range)));
        let leads = std::iter::once("help").chain(std::iter::repeat("or"));
        let repairs = leads.zip(renderer.repairs(diagnostic));
        let repairs = repairs.map(|(lead, advice)| format!("{lead}: {advice}"));
        Self {
            start: offsets.at(range.start_byte),
            end: offsets.at(range.end_byte),
            place: format!("{}:{}", line(range), renderer.column(&range) + 1),
            message: diagnostic.to_string(),
            details: construct.chain(repairs).collect(),
        }
    }
}

/// For each byte of a text, and for its end, the offset in UTF-16 of the character there.
struct Offsets(Vec<u32>);

impl Offsets {
    fn of(text: &str) -> Self {
        let (mut offsets, mut units) = (Vec::with_capacity(text.len() + 1), 0);
        for character in text.chars() {
            offsets.resize(offsets.len() + character.len_utf8(), units);
            units += character.len_utf16() as u32;
        }
        offsets.push(units);
        Self(offsets)
    }

    fn at(&self, byte: usize) -> usize {
        self.0[byte.min(self.0.len() - 1)] as usize
    }
}
