//! The findings of `check` about a grammar's queries.

use std::path::Path;

use anyhow::Result;
use treewright::{Language, PredicateFault, PredicateFaultKind, Query, QueryErrorKind, Tables};
use treewright_generator::check::{Finding, Kind};
use treewright_generator::source::Place;
use treewright_generator::{Line, Mark};
use treewright_system::files::read_text;

use super::QueryFiles;
use super::files::between;
use crate::folders::files_below;

/// The patterns that can never match and the predicates that do not work, in the `.scm` files of a folder.
/// Their other faults are left to `test`.
pub fn query_findings(folder: &Path, tables: &Tables) -> Result<Vec<Finding>> {
    let mut paths = files_below(folder);
    paths.retain(|path| path.extension().is_some_and(|it| it == "scm"));
    let (language, mut findings) = (Language::from_tables(tables.clone())?, Vec::new());
    for path in paths {
        let text = read_text(&path)?;
        let path = path.strip_prefix(".").unwrap_or(&path);
        let offsets = match Query::with_raw_predicates(&language, &text) {
            Ok(query) => query.impossible_offsets().collect(),
            Err(error) if error.kind == QueryErrorKind::Structure => vec![error.offset],
            Err(_) => Vec::new(),
        };
        findings.extend(offsets.into_iter().map(|at| Finding {
            kind: Kind::ImpossiblePattern,
            minor: false,
            message: "part of a query can never match".into(),
            rules: Vec::new(),
            marks: vec![mark(path, &text, at, "no tree of this language has that node there")],
            remedy: between(&language, &text, at).unwrap_or_else(|| {
                "write the children, fields and order that `treewright parse` shows, or remove it".into()
            }),
        }));
        if let Ok((mut query, _)) = Query::lenient(&language, &text) {
            let files = QueryFiles::of_text("", &text);
            for fault in query.read_editor_predicates() {
                findings.push(faulty_predicate(&fault, |label| {
                    mark(path, &text, files.place_of(&query, &fault).start, label)
                }));
            }
        }
    }
    Ok(findings)
}

fn faulty_predicate(fault: &PredicateFault, mark: impl Fn(&str) -> Mark) -> Finding {
    let (label, remedy) = match &fault.kind {
        PredicateFaultKind::Unknown(Some(name)) => {
            ("this is taken to be true", format!("write #{name}"))
        }
        PredicateFaultKind::Unknown(None) => (
            "this is taken to be true",
            "remove it, unless an editor defines it".into(),
        ),
        PredicateFaultKind::Outside => (
            "this tests nothing",
            "write ((node) @name (#predicate? @name …))".into(),
        ),
        PredicateFaultKind::NodeType(_) => (
            "no node has this kind",
            "write a kind that `treewright parse` shows".into(),
        ),
        _ => (
            "this is taken to be true",
            "change its arguments, unless an editor takes them".into(),
        ),
    };
    Finding {
        kind: Kind::FaultyPredicate,
        minor: matches!(
            fault.kind,
            PredicateFaultKind::Unknown(None) | PredicateFaultKind::Arguments(_)
        ),
        message: fault.to_string(),
        rules: Vec::new(),
        marks: vec![mark(label)],
        remedy,
    }
}

fn mark(path: &Path, text: &str, offset: usize, label: &str) -> Mark {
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
    Mark {
        line,
        bytes: before.len()..before.len() + width,
        label: label.into(),
    }
}
