//! The stages of `treewright test` after the corpus: every query must compile, and the assertions
//! in the sample files must hold.

mod report;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Result;
use treewright::Language;

pub use report::Report;

use crate::folders::files_below;
use crate::languages::Languages;
use crate::queries::{Configurations, HighlightNames, QueryFiles};
use report::FileResult;
use stage::{Checker, Stage};

/// The folders of `test` that do not belong to the query of the same name.
const OTHER_FOLDERS: [&str; 3] = ["corpus", "highlight", "tags"];

pub fn run(languages: &Languages) -> Report {
    let mut report = Report::default();
    let (queries, tests) = (
        languages.directory().join("queries"),
        languages.directory().join("test"),
    );
    let mut query_paths = files_below(&queries);
    // A folder is listed only if it cannot be read, which is then reported.
    query_paths.retain(|path| path.extension().is_some_and(|it| it == "scm") || path.is_dir());
    for path in &query_paths {
        if let Err(error) = compile_for_some_grammar(path, languages) {
            let name = relative(path, languages.directory());
            report.queries.push(FileResult::new(name, Err(error)));
        }
    }
    // The same faults would be reported again for each sample.
    if !report.passed() {
        return report;
    }

    let highlight_names = Mutex::default();
    let checker = Checker {
        languages,
        configurations: Configurations::new(
            languages,
            HighlightNames::Captures(&highlight_names),
            &[],
        ),
        highlight_names: &highlight_names,
    };
    let check_folder = |folder: &str, stage| -> Vec<FileResult> {
        let check = |path: &PathBuf| {
            let name = relative(path, languages.directory());
            let findings = checker.check(path, &name, stage);
            FileResult::new(name, findings)
        };
        files_below(&tests.join(folder)).iter().map(check).collect()
    };
    report.highlights = check_folder("highlight", Stage::Highlight);
    report.tags = check_folder("tags", Stage::Tags);
    for path in &query_paths {
        let stem = relative(&path.with_extension(""), &queries);
        if !OTHER_FOLDERS.contains(&&*stem) {
            report
                .queries
                .extend(check_folder(&stem, Stage::Query(path)));
        }
    }
    report
}

/// A repository with several grammars keeps the queries of all in one folder.
fn compile_for_some_grammar(path: &Path, languages: &Languages) -> Result<()> {
    let files = QueryFiles::read(&[path])?;
    let compile = |language: Result<Language>| files.compile_plainly(&language?).map(drop);
    compile(languages.for_test(None)).or_else(|error| {
        let mut others = languages.loader().local_grammars().skip(1);
        let suits_another = others.any(|grammar| compile(languages.for_grammar(grammar)).is_ok());
        suits_another.then_some(()).ok_or(error)
    })
}

fn relative(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .display()
        .to_string()
}
