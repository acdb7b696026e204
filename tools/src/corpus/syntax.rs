//! The syntax of a corpus file.
//!
//! ```text
//! ===
//! name
//! :attribute
//! ===
//! input
//! ---
//! (expected (tree))
//! ```
//!
//! The `=` and `-` lines may carry a suffix, so that inputs can contain such lines themselves. The
//! first header that has a suffix sets it for the rest of the file.

use std::collections::HashMap;
use std::ops::Range;

/// One test. Its ranges are bytes of the file's text.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// What its header calls it.
    pub name: String,
    /// The line of the header, from 1.
    pub line: usize,
    /// What its header asks for.
    pub attributes: Attributes,
    /// The text to parse.
    pub input: Range<usize>,
    /// Everything between the divider's line and the next header.
    pub expected: Range<usize>,
    /// Whether the input seems to end in another test, whose header is faulty and whose tree this is.
    pub may_hold_another: bool,
}

/// The lines of a header that start with a colon.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// The test is not run.
    pub skip: bool,
    /// The tree must have an error, and is not compared.
    pub error: bool,
    /// A failure ends the run.
    pub fail_fast: bool,
    /// The expected tree is in the [`cst`](crate::formats::cst) format.
    pub cst: bool,
    /// The systems to run it on, or none for all.
    pub platforms: Vec<String>,
    /// The grammars to run it in, or none for the first.
    pub languages: Vec<String>,
}

impl Attributes {
    /// Whether `platforms` admits this system.
    pub fn allow_this_platform(&self) -> bool {
        self.platforms.is_empty()
            || self
                .platforms
                .iter()
                .any(|name| name == std::env::consts::OS)
    }

    /// Takes in a line of a header, and says whether it was an attribute.
    fn add(&mut self, line: &str) -> bool {
        match (
            line,
            line.strip_suffix(')').and_then(|call| call.split_once('(')),
        ) {
            (":skip", _) => self.skip = true,
            (":error", _) => self.error = true,
            (":fail-fast", _) => self.fail_fast = true,
            (":cst", _) => self.cst = true,
            (_, Some((":platform", name))) => self.platforms.push(name.trim().to_owned()),
            (_, Some((":language", name))) => self.languages.push(name.trim().to_owned()),
            _ => return false,
        }
        true
    }
}

/// Something in the file that has no effect, and its line from 1.
pub type Oddity = (usize, String);

/// The tests in a file's text.
pub fn read(text: &str) -> (Vec<Case>, Vec<Oddity>) {
    let lines = lines(text);
    let mut headers = Vec::<Header>::new();
    let dividers = lines
        .iter()
        .zip(0..)
        .filter_map(|(line, row)| Some((line.rule('-')?.suffix, row)));
    let last_dividers: HashMap<&str, usize> = dividers.collect();
    for (rows, suffix) in possible_headers(&lines) {
        // Without a divider of its own, a header with a new suffix is only input.
        let has_divider = last_dividers
            .get(suffix)
            .is_some_and(|&row| row >= rows.end);
        let follows = |last: &Header| {
            last.rows.end <= rows.start
                && (last.suffix == suffix || (last.suffix.is_empty() && has_divider))
        };
        if headers.last().is_none_or(follows) {
            headers.push(Header::read(&lines, rows, suffix));
        }
    }

    let offset = |row: usize| lines.get(row).map_or(text.len(), |line| line.start);
    let body_ends: Vec<usize> = headers
        .iter()
        .skip(1)
        .map(|next| next.rows.start)
        .chain([lines.len()])
        .collect();
    let (mut cases, mut oddities) = (Vec::new(), Vec::new());
    for (header, body_end) in headers.into_iter().zip(body_ends) {
        oddities.extend(header.oddities);
        let line = header.rows.start + 1;
        let dividers = (header.rows.end..body_end).filter_map(|row| {
            let rule = lines[row].rule('-')?;
            (rule.suffix == header.suffix).then_some((rule.length, row))
        });
        let Some((_, divider)) = dividers.max() else {
            let suffix = header.suffix;
            oddities.push((
                line,
                format!(
                    "the test {:?} is not run, as it has no `---{suffix}` line",
                    header.name
                ),
            ));
            continue;
        };
        let input_start = offset(header.rows.end);
        let input = without_line_end(&text[input_start..offset(divider)]);
        cases.push(Case {
            name: header.name,
            line,
            attributes: header.attributes,
            input: input_start..input_start + input.len(),
            expected: offset(divider + 1)..offset(body_end),
            may_hold_another: holds_end_of_test(&lines[header.rows.end..divider], header.suffix),
        });
    }
    (cases, oddities)
}

/// Whether an input has a divider, then a tree, and later something like a header.
fn holds_end_of_test(input: &[Line], suffix: &str) -> bool {
    let is_divider = |line: &Line| {
        line.rule('-')
            .is_some_and(|rule| rule.suffix.trim() == suffix.trim())
    };
    let mut lines = input.iter();
    lines.any(is_divider)
        && lines.any(|line| line.text.starts_with('(') || line.text.starts_with("0:0 "))
        && lines.any(|line| line.text.trim_start().starts_with("=="))
}

struct Header<'a> {
    rows: Range<usize>,
    suffix: &'a str,
    name: String,
    attributes: Attributes,
    oddities: Vec<Oddity>,
}

/// The rows from each `=` line to the next with its suffix, unless a blank line among them comes
/// before any attribute. They are found from the end, so that no line is looked at twice.
fn possible_headers<'a>(lines: &[Line<'a>]) -> impl Iterator<Item = (Range<usize>, &'a str)> {
    let (mut found, mut next_rules, mut next_blank) = (Vec::new(), HashMap::new(), usize::MAX);
    for (row, line) in lines.iter().enumerate().rev() {
        if let Some(Rule { suffix, .. }) = line.rule('=') {
            let last = next_rules
                .insert(suffix, row)
                .filter(|&last| last < next_blank);
            found.extend(last.map(|last| (row..last + 1, suffix)));
        } else if line.text.trim().is_empty() {
            next_blank = row;
        } else if Attributes::default().add(line.text.trim()) {
            next_blank = usize::MAX;
        }
    }
    found.into_iter().rev()
}

impl<'a> Header<'a> {
    fn read(lines: &[Line<'a>], rows: Range<usize>, suffix: &'a str) -> Self {
        let (mut name, mut attributes, mut oddities) =
            (Vec::new(), Attributes::default(), Vec::new());
        let mut is_past_name = false;
        let inside = rows.start + 1..rows.end - 1;
        for (row, line) in inside.clone().zip(&lines[inside]) {
            let trimmed = line.text.trim();
            if attributes.add(trimmed) {
                is_past_name = true;
            } else if !trimmed.is_empty() {
                if is_past_name || (trimmed.starts_with(':') && !name.is_empty()) {
                    oddities.push((row + 1, format!("`{trimmed}` is not a known attribute")));
                }
                if !is_past_name {
                    name.push(line.text);
                }
            }
        }
        Self {
            rows,
            suffix,
            name: name.join("\n").trim_end().to_owned(),
            attributes,
            oddities,
        }
    }
}

struct Line<'a> {
    start: usize,
    /// Without its line ending.
    text: &'a str,
}

/// A line that begins with three or more of one character.
struct Rule<'a> {
    length: usize,
    suffix: &'a str,
}

impl<'a> Line<'a> {
    fn rule(&self, character: char) -> Option<Rule<'a>> {
        let suffix = self.text.trim_start_matches(character);
        let length = self.text.len() - suffix.len();
        (length >= 3).then_some(Rule { length, suffix })
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut end = 0;
    let located = text.split_inclusive('\n').map(|line| {
        let start = end;
        end += line.len();
        Line {
            start,
            text: line.trim_end_matches(['\r', '\n']),
        }
    });
    located.collect()
}

fn without_line_end(text: &str) -> &str {
    let text = text.strip_suffix('\n').unwrap_or(text);
    text.strip_suffix('\r').unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Vec<[String; 3]> {
        let parts = |case: Case| {
            [
                case.name,
                text[case.input].into(),
                text[case.expected].trim().into(),
            ]
        };
        read(text).0.into_iter().map(parts).collect()
    }

    #[test]
    fn the_longest_divider_wins_and_then_the_last() {
        assert_eq!(
            parts("===\na\n====\n1\n----\n2\n----\n(x)\n---\n"),
            [["a", "1\n----\n2", "(x)\n---"]]
        );
    }

    #[test]
    fn input_loses_one_line_ending_only() {
        assert_eq!(
            parts("===\r\na\r\n===\r\n\r\n1\r\n\r\n---\r\n(x)"),
            [["a", "\r\n1\r\n", "(x)"]]
        );
        assert_eq!(parts("===\na\n===\n---"), [["a", "", ""]]);
    }

    #[test]
    fn a_suffix_hides_plain_delimiters() {
        let text = "notes\n===|\na\n===|\n===\nb\n===\n-----\n---|\n(x)";
        assert_eq!(parts(text), [["a", "===\nb\n===\n-----", "(x)"]]);
    }

    #[test]
    fn input_that_resembles_a_header_is_input() {
        let text = "===\na\n===\n=== x\ny\n=== x\n===\n\n---\n(x)\n\n===\nb\n===\n2\n---\n(y)";
        assert_eq!(
            parts(text),
            [["a", "=== x\ny\n=== x\n===\n", "(x)"], ["b", "2", "(y)"]]
        );
    }

    #[test]
    fn a_suffix_can_begin_at_a_later_test() {
        let text = "===\na\n===\n1\n---\n(x)\n===|\nb\n===|\n---\n---|\n(y)";
        assert_eq!(parts(text), [["a", "1", "(x)"], ["b", "---", "(y)"]]);
    }

    #[test]
    fn attributes_follow_the_name() {
        let (cases, oddities) =
            read("===\n:one\ntwo\n :cst\n\n:language(a)\n:language(b)\n:skpi\n===\n---\n");
        assert_eq!(cases[0].name, ":one\ntwo");
        let languages = vec!["a".into(), "b".into()];
        assert_eq!(
            cases[0].attributes,
            Attributes {
                cst: true,
                languages,
                ..Attributes::default()
            }
        );
        assert_eq!(oddities, [(8, "`:skpi` is not a known attribute".into())]);
    }

    #[test]
    fn a_test_without_a_divider_is_reported() {
        let (cases, oddities) = read("===\na\n===\n1\n===\nb\n===\n2\n---\n");
        assert_eq!(cases.len(), 1);
        assert_eq!(
            oddities,
            [(
                1,
                "the test \"a\" is not run, as it has no `---` line".into()
            )]
        );
    }
}
