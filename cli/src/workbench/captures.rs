//! A query that was just typed, run within bounds.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use treewright::{
    Language, Query, QueryCapture, QueryCursor, QueryCursorOptions, QueryCursorState,
    StreamingIterator, Tree,
};

use crate::queries::QueryFiles;

const MAX_CAPTURES: usize = 50_000;
const TIME_LIMIT: Duration = Duration::from_secs(2);

pub struct Captures<'tree> {
    /// What a capture's `index` refers to.
    pub names: Vec<String>,
    /// In the order of the text.
    pub list: Vec<QueryCapture<'tree>>,
    /// Whether no limit cut the list short.
    pub is_complete: bool,
}

impl<'tree> Captures<'tree> {
    pub fn compile(query: &str, language: &Language) -> Result<Query> {
        QueryFiles::of_text("query", query).compile(language)
    }

    pub fn find(query: &str, tree: &'tree Tree, text: &[u8]) -> Result<Self> {
        let query = Self::compile(query, &tree.language())?;
        let (started, mut is_late) = (Instant::now(), false);
        let mut watch = |_: &QueryCursorState| {
            is_late = started.elapsed() > TIME_LIMIT;
            if is_late {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let (mut cursor, mut list) = (QueryCursor::new(), Vec::new());
        let options = QueryCursorOptions::new().progress_callback(&mut watch);
        let mut stream = cursor.captures_with_options(&query, tree.root_node(), text, options);
        while list.len() < MAX_CAPTURES
            && let Some((found, index)) = stream.next()
        {
            list.push(found.captures()[*index]);
        }
        let has_more = stream.next().is_some();
        drop(stream);
        Ok(Self {
            names: query.capture_names().iter().map(|&it| it.into()).collect(),
            list,
            is_complete: !(has_more || is_late || cursor.did_exceed_match_limit()),
        })
    }
}
