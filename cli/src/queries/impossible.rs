//! The findings of `check` about a grammar's queries.

use std::path::Path;

use anyhow::Result;
use treewright::{Language, Query, QueryErrorKind, Tables};
use treewright_generator::check::{Finding, Kind};
use treewright_generator::source::Place;
use treewright_generator::{Line, Mark};
use treewright_system::files::read_text;

use crate::folders::files_below;

/// The patterns that can never match, in the `.scm` files of a folder. Their other faults are left to `test`.
pub fn impossible_patterns(folder: &Path, tables: &Tables) -> Result<Vec<Finding>> {
    let mut paths = files_below(folder);
    paths.retain(|path| path.extension().is_some_and(|it| it == "scm"));
    let (language, mut findings) = (Language::from_tables(tables.clone())?, Vec::new());
    for path in paths {
        let text = read_text(&path)?;
        let offsets = match Query::with_raw_predicates(&language, &text) {
            Ok(query) => query.impossible_offsets().collect(),
            Err(error) if error.kind == QueryErrorKind::Structure => vec![error.offset],
            Err(_) => Vec::new(),
        };
        let path = path.strip_prefix(".").unwrap_or(&path);
        findings.extend(offsets.into_iter().map(|at| finding(path, &text, at)));
    }
    Ok(findings)
}

fn finding(path: &Path, text: &str, offset: usize) -> Finding {
    let (above, rest) = text.split_at(offset);
    let before = above.rsplit('\n').next().unwrap_or_default();
    let position = (above.matches('\n').count() + 1, before.chars().count() + 1);
    let rest = rest.lines().next().unwrap_or_default();
    let width = rest.find(char::is_whitespace).unwrap_or(rest.len());
    let line = Line {
        rule: String::new(),
        place: Some(Place {
            path: path.to_owned(),
            position: Some(position),
        }),
        quoted: true,
        text: format!("{before}{rest}"),
    };
    Finding {
        kind: Kind::ImpossiblePattern,
        minor: false,
        message: "part of a query can never match".into(),
        rules: Vec::new(),
        marks: vec![Mark {
            line,
            bytes: before.len()..before.len() + width,
            label: "no tree of this language has that node there".into(),
        }],
        remedy: "write the children, fields and order that `treewright parse` shows, or remove it"
            .into(),
    }
}
