//! Lines of a grammar's source, and how reports show them.

use std::ops::Range;

use serde::Serialize;
use treewright_report::{BAD, GOOD, NOTE, PLAIN, Page};

use super::Place;

/// A line that defines part of a rule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Line {
    /// The rule, or a top-level key such as `extras`.
    pub rule: String,
    /// The point of interest in the line or, if the line is not quoted, where the rule starts.
    pub place: Option<Place>,
    /// Whether the file has this very line. If not, it was written from the grammar's JSON.
    pub quoted: bool,
    /// The line, without its end.
    pub text: String,
}

/// Part of a line, with a remark on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mark {
    /// The line.
    #[serde(flatten)]
    pub line: Line,
    /// The part, in bytes.
    pub bytes: Range<usize>,
    /// The remark, which may be empty.
    pub label: String,
}

impl Line {
    fn number(&self) -> Option<usize> {
        Some(self.place.as_ref().filter(|_| self.quoted)?.position?.0)
    }

    fn heading(&self) -> String {
        match &self.place {
            Some(place) if self.quoted => place.path.display().to_string(),
            Some(place) => format!("`{}`, from {place}", self.rule),
            None => format!("`{}`", self.rule),
        }
    }
}

/// Writes rows of source under a heading for each file, with line numbers in the margin.
pub(crate) struct Listing {
    margin: usize,
    heading: Option<String>,
}

impl Listing {
    pub fn new<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        let highest = lines.filter_map(Line::number).max();
        Self {
            margin: highest.map_or(0, |number| number.to_string().len()) + 4,
            heading: None,
        }
    }

    fn enter(&mut self, page: &mut Page, line: &Line) {
        let heading = line.heading();
        if self.heading.as_ref() != Some(&heading) {
            page.line(PLAIN, format_args!("    {}", self.heading.insert(heading)));
        }
    }

    /// Writes a line, and the text that is to take its place.
    pub fn rewrite(&mut self, page: &mut Page, line: &Line, new: &str) {
        self.enter(page, line);
        page.gutter(self.margin, line.number(), " -")
            .line(BAD, &line.text);
        page.gutter(self.margin, line.number(), " +")
            .line(GOOD, new);
    }

    /// Writes the marks in the order of their files and lines.
    pub fn marks(page: &mut Page, marks: &[Mark]) {
        let mut listing = Self::new(marks.iter().map(|mark| &mark.line));
        let first_of =
            |same: &dyn Fn(&Line) -> bool| marks.iter().position(|other| same(&other.line));
        let row_of = |Mark { line, .. }: &Mark| {
            let file = first_of(&|other| other.heading() == line.heading());
            (
                file,
                line.number(),
                first_of(&|other| other.text == line.text),
            )
        };
        let mut sorted: Vec<&Mark> = marks.iter().collect();
        sorted.sort_by_cached_key(|mark| (row_of(mark), mark.bytes.start));
        for marks in sorted.chunk_by(|a, b| row_of(a) == row_of(b)) {
            let line = &marks[0].line;
            let shown = marks
                .iter()
                .map(|mark| treewright_report::Mark::new(mark.bytes.clone(), NOTE, &mark.label));
            listing.enter(page, line);
            page.excerpt(
                listing.margin,
                line.number(),
                &line.text,
                &Vec::from_iter(shown),
            );
        }
    }
}
