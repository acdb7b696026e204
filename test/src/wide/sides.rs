//! Each pairing of a parser and a runtime, in a process of its own, and the checks between them.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tree_sitter_language::LanguageFn;

use super::c_library::CLibrary;
use crate::isolated::{Death, Isolated};
use crate::outline::Outline;
use crate::query_files::QueryFiles;
use crate::survey::{Survey, first_difference};
use crate::{ours, stock};

/// Stock takes a few milliseconds for a short text.
const STOCK_PATIENCE: Duration = Duration::from_millis(200);

/// So much more that a side is never taken to hang on a text that stock only just finished.
const OUR_PATIENCE: Duration = Duration::from_secs(3);

/// A way to parse. The first two are the references.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    RegeneratedOnStock,
    PublishedOnStock,
    Tables,
    EmittedOnStock,
    EmittedThroughC,
    Published,
    PublishedThroughC,
}

/// A comparison of one side with its reference.
pub(super) struct Check {
    pub name: &'static str,
    pub side: Side,
    pub is_of_queries: bool,
}

pub(super) const CHECKS: [Check; 7] = [
    Check::of_trees("wide-tables", Side::Tables),
    Check::of_trees("wide-emitted-on-stock", Side::EmittedOnStock),
    Check::of_trees("wide-emitted-through-c", Side::EmittedThroughC),
    Check::of_trees("wide-stock-compiled", Side::Published),
    Check::of_trees("wide-stock-compiled-through-c", Side::PublishedThroughC),
    Check::of_queries("wide-queries", Side::Tables),
    Check::of_queries("wide-queries-stock-compiled", Side::Published),
];

/// What a side makes of a text.
#[derive(Serialize, Deserialize)]
pub(super) struct Answer {
    pub has_error: bool,
    pub tree: String,
    /// Each query file by name.
    surveys: Vec<(String, Survey)>,
}

pub(super) type Reply = Rc<Result<Answer, Death>>;

/// One grammar in each of its forms.
pub(super) struct Languages {
    pub regenerated: LanguageFn,
    pub published: LanguageFn,
    pub emitted: LanguageFn,
    pub tables: treewright::Language,
    pub published_on_ours: treewright::Language,
}

pub(super) struct Sides<'a> {
    /// In the order of [`Side`].
    processes: [Isolated<'a, Answer>; 7],
    /// The text that was asked about last, and the replies to it so far.
    text: Vec<u8>,
    replies: [Option<Reply>; 7],
}

impl<'a> Sides<'a> {
    /// `queries` are those for our tables and those for the published parser.
    pub fn new(languages: &Languages, queries: &'a [QueryFiles; 2], library: CLibrary) -> Self {
        // This is a macro because the two runtimes' types are unrelated.
        macro_rules! in_rust {
            ($runtime:ident, $patience:expr, $language:expr, $files:expr) => {{
                let mut parser = $runtime::parser($language);
                let files: Option<&QueryFiles> = $files;
                Isolated::new($patience, move |text| {
                    let tree = $runtime::reparse(&mut parser, text, None);
                    let queries = files
                        .iter()
                        .flat_map(|it| it.names.iter().zip(&it.$runtime));
                    let survey = |(name, query): (&String, _)| {
                        (name.clone(), $runtime::queries::survey(query, &tree, text))
                    };
                    Answer::new(&$runtime::outline(&tree), queries.map(survey).collect())
                })
            }};
        }
        let in_c = |language| {
            let mut parse = library.parser(language);
            Isolated::new(OUR_PATIENCE, move |text| {
                Answer::new(&parse(text), Vec::new())
            })
        };
        let Languages {
            regenerated,
            published,
            emitted,
            ..
        } = *languages;
        let processes = [
            in_rust!(
                stock,
                STOCK_PATIENCE,
                &regenerated.into(),
                Some(&queries[0])
            ),
            in_rust!(stock, STOCK_PATIENCE, &published.into(), Some(&queries[1])),
            in_rust!(ours, OUR_PATIENCE, &languages.tables, Some(&queries[0])),
            in_rust!(stock, OUR_PATIENCE, &emitted.into(), None),
            in_c(emitted),
            in_rust!(
                ours,
                OUR_PATIENCE,
                &languages.published_on_ours,
                Some(&queries[1])
            ),
            in_c(published),
        ];
        Self {
            processes,
            text: Vec::new(),
            replies: Default::default(),
        }
    }

    pub fn ask(&mut self, side: Side, text: &[u8]) -> Result<Reply> {
        if self.text != text {
            (self.text, self.replies) = (text.to_vec(), Default::default());
        }
        if let Some(reply) = &self.replies[side as usize] {
            return Ok(reply.clone());
        }
        let reply = Rc::new(self.processes[side as usize].call(text)?);
        Ok(self.replies[side as usize].insert(reply).clone())
    }

    /// How a check fails on a text, if it does. It cannot where stock gives no answer.
    pub fn compare(&mut self, check: &Check, text: &[u8]) -> Result<Option<Fault>> {
        let reference = self.ask(check.side.reference(), text)?;
        let Ok(stock) = &*reference else {
            return Ok(None);
        };
        let reply = self.ask(check.side, text)?;
        let summary = match (&*reply, check.is_of_queries) {
            (Err(death), false) => Some(format!("it {death}")),
            (Ok(ours), false) if ours.tree != stock.tree => {
                let [ours, stock] =
                    [ours, stock].map(|it| it.tree.lines().map(str::trim).collect());
                first_difference::<&str>(Vec::as_slice(&ours), Vec::as_slice(&stock))
            }
            // Another check has reported it if the trees differ.
            (Ok(ours), true) if ours.tree == stock.tree => ours.difference_in_queries(stock),
            _ => None,
        };
        let tree = |it: &Reply| (**it).as_ref().map_or(String::new(), |it| it.tree.clone());
        Ok(summary.map(|summary| Fault {
            summary,
            is_valid: !stock.has_error,
            trees: [tree(&reply), tree(&reference)],
        }))
    }
}

/// How a check failed on a text.
#[derive(Clone)]
pub(super) struct Fault {
    pub summary: String,
    /// Whether stock finds no error in the text.
    pub is_valid: bool,
    /// Ours and stock's.
    pub trees: [String; 2],
}

impl Side {
    pub fn reference(self) -> Self {
        match self {
            Self::PublishedOnStock | Self::Published | Self::PublishedThroughC => {
                Self::PublishedOnStock
            }
            _ => Self::RegeneratedOnStock,
        }
    }
}

impl Check {
    const fn of_trees(name: &'static str, side: Side) -> Self {
        Self {
            name,
            side,
            is_of_queries: false,
        }
    }

    const fn of_queries(name: &'static str, side: Side) -> Self {
        Self {
            name,
            side,
            is_of_queries: true,
        }
    }
}

impl Answer {
    fn new(outline: &Outline<'_>, surveys: Vec<(String, Survey)>) -> Self {
        Self {
            has_error: outline.0[0].has_error,
            tree: outline.to_string(),
            surveys,
        }
    }

    pub fn has_strays(&self) -> bool {
        self.surveys.iter().any(|(_, survey)| survey.has_strays())
    }

    fn difference_in_queries(&self, stock: &Self) -> Option<String> {
        let mut pairs = self.surveys.iter().zip(&stock.surveys);
        pairs.find_map(|((name, ours), (_, stock))| {
            let matches = ours.difference_in_matches(stock);
            (matches.map(|it| format!("matches of {name} {it}"))).or_else(|| {
                Some(format!(
                    "captures of {name} {}",
                    ours.difference_in_captures(stock)?
                ))
            })
        })
    }
}
