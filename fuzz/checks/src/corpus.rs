//! Corpus files: an update changes the expected trees and nothing else.
//!
//! An input is a file.

use treewright_tools::corpus::{self, Case, expected};

use crate::input::{self, project_files};

const NEW_TREE: &str = "(new field: (tree (leaf)) (leaf))";

/// Reads the file, and rewrites each of its trees.
pub fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (cases, _) = corpus::read(&text);
    let bounds = |case: &Case| [&case.input, &case.expected].map(|it| [it.start, it.end]);
    assert!(cases.iter().flat_map(bounds).flatten().is_sorted());
    for case in &cases {
        check_layout(&expected::normalize(&text[case.expected.clone()]));
    }
    // Mixed line endings are made uniform in a tree that is written.
    if text.contains('\r') {
        return;
    }
    let with_crlf = text.replace('\n', "\r\n");
    assert_eq!(tests(&with_crlf), tests(&text), "CRLF changes the tests");
    for (text, newline) in [(&*text, "\n"), (&with_crlf, "\r\n")] {
        for (index, case) in corpus::read(text).0.iter().enumerate() {
            check_same_tree(&text[case.expected.clone()], newline);
            check_new_tree(text, index, case, newline);
        }
    }
}

fn check_layout(normal: &str) {
    // Only a whole line is a comment, so a tree cannot start with one.
    if normal.starts_with('(') {
        let laid_out = expected::lay_out(normal);
        assert_eq!(
            expected::normalize(&laid_out),
            normal,
            "layout changes a tree"
        );
        assert!(expected::without_fields(normal).len() <= normal.len());
    }
}

/// Writing the tree that is there gives the same bytes, unless it has comments or blank lines inside.
fn check_same_tree(old: &str, newline: &str) {
    let is_tree = |line: &&str| !line.trim().is_empty() && !is_comment(line);
    let mut lines = Vec::from_iter(old.lines().skip_while(|line| !is_tree(line)));
    while lines.pop_if(|line| !is_tree(&&**line)).is_some() {}
    if !lines.is_empty() && lines.iter().all(is_tree) {
        assert_eq!(expected::replace(old, &lines.join("\n"), newline), old);
    }
}

fn check_new_tree(text: &str, index: usize, case: &Case, newline: &str) {
    let (before, after) = (&text[..case.expected.start], &text[case.expected.end..]);
    let old = &text[case.expected.clone()];
    let new = expected::replace(old, &expected::lay_out(NEW_TREE), newline);
    let [kept, had] = [&new, old].map(|it| Vec::from_iter(it.lines().filter(|it| is_comment(it))));
    assert_eq!(kept, had, "an update loses a comment");

    let divider_end = if before.ends_with('\n') { "" } else { newline };
    let mut wanted = tests(text);
    wanted[index][3] = NEW_TREE.to_owned();
    let found = tests(&[before, divider_end, &new, after].concat());
    assert_eq!(found, wanted, "an update changes more than a tree");
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(';')
}

/// The name, attributes, input and tree of each test.
fn tests(text: &str) -> Vec<[String; 4]> {
    let test = |case: Case| {
        let input = text[case.input].replace("\r\n", "\n");
        let tree = expected::normalize(&text[case.expected]);
        [case.name, format!("{:?}", case.attributes), input, tree]
    };
    corpus::read(text).0.into_iter().map(test).collect()
}

pub(crate) fn inputs(file: &str) -> Vec<String> {
    tests(file)
        .into_iter()
        .map(|[_, _, input, _]| input)
        .collect()
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for file in project_files("grammars/*/test/corpus/*.txt") {
        let (cases, _) = corpus::read(&file);
        let second = cases.get(1).map_or(file.len(), |case| case.expected.end);
        seeds.push(file[..second].into());
    }
    seeds.push("===|\na\n:cst\n===|\n---\n---|\n; above\n(a\n ; in\n b: (MISSING \")\"))".into());
    seeds
}

pub(crate) fn words() -> Vec<String> {
    let lines = ["===\n", "---\n", "\n===\nname\n===\n", "; note\n", " a: ("];
    let marks = input::words(
        ":skip :error :fail-fast :cst :language(a) :platform(linux) (MISSING \") (UNEXPECTED ')",
    );
    [lines.map(str::to_owned).to_vec(), marks].concat()
}
