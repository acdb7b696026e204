//! Syntax errors for people to read, in the manner of rustc.
//!
//! ```text
//! error: expected `,` or `]`, found `2`
//!  --> list.json:1:4
//!   |
//! 1 | [1 2]
//!   |    ^ in this array
//! help: insert `,`
//! 1 | [1, 2]
//!   |   +
//!   = or: delete `2`
//! ```

mod json;
mod quota;

use treewright::{Diagnostic, Range, Repair, RepairKind};
use treewright_report::{ERROR, HEADING, HELP, Mark, PLAIN, Page, clip};
use treewright_tools::source::{BYTE_ORDER_MARK, Source};

pub use self::json::{JsonDiagnostic, Position};
pub use self::quota::{Explanation, Quota};

/// How many bytes before a range, in it and after it are looked at. A line can be a whole file.
const LONGEST_PART: usize = 1024;

/// The reports of errors in the file `name`, without a final line break. They have colours, which
/// `anstream` removes where they are not wanted, and no other control characters.
pub fn render<'a>(
    name: &'a str,
    source: &'a Source,
    diagnostics: &'a [Diagnostic],
) -> impl Iterator<Item = String> {
    let mut columns = Columns::default();
    diagnostics.iter().map(move |diagnostic| {
        let column = columns.of(source, &diagnostic.range);
        render_one(name, source, diagnostic, column)
    })
}

/// Counts the characters before a place in its line, from the last place if that is on the way.
#[derive(Default)]
pub struct Columns {
    offset: usize,
    column: usize,
}

impl Columns {
    pub fn of(&mut self, source: &Source, range: &Range) -> usize {
        let line_start = range.start_byte.saturating_sub(range.start_point.column);
        if !(line_start..=range.start_byte).contains(&self.offset) {
            (self.offset, self.column) = (line_start, 0);
        }
        let text = source.text(self.offset..range.start_byte);
        let has_mark = self.offset == 0 && text.starts_with(BYTE_ORDER_MARK);
        self.column += text.chars().count() - usize::from(has_mark);
        self.offset = range.start_byte;
        self.column
    }
}

fn render_one(name: &str, source: &Source, diagnostic: &Diagnostic, column: usize) -> String {
    let Diagnostic { range, repairs, .. } = diagnostic;
    let last_row = (repairs.first()).map_or(0, |best| best.range().start_point.row);
    let row = range.start_point.row;
    let margin = (row.max(last_row) + 1).to_string().len();
    let mut page = Page::colored();
    page.part(ERROR, "error")
        .line(HEADING, format_args!(": {diagnostic}"));
    page.place(margin, name, row + 1, column + 1);
    page.gutter(margin, None, " |").line(PLAIN, "");
    let label = diagnostic.construct.as_ref().map(|construct| {
        let is_plural = construct.kind.ends_with('s') && !construct.kind.ends_with("ss");
        match construct.range.start_point.row {
            first if first != row => format!("in the {construct} from line {}", first + 1),
            _ if is_plural => format!("in these {construct}"),
            _ => format!("in this {construct}"),
        }
    });
    let [before, marked, after] = line_around(source, range);
    let (text, bytes) = clip(&before, &marked, &after);
    let mark = Mark::new(bytes, ERROR, label.as_deref().unwrap_or_default());
    page.excerpt(margin, Some(row + 1), &text, &[mark]);

    if let Some((best, others)) = repairs.split_first() {
        suggest(&mut page, margin, source, best);
        for repair in others {
            let place = match repair.range().start_point.row {
                same if same == row => String::new(),
                other => format!(" on line {}", other + 1),
            };
            page.gutter(margin, None, " =").part(HEADING, "or");
            page.line(PLAIN, format_args!(": {repair}{place}"));
        }
    }
    page.finish()
}

/// Shows the line as the repair leaves it or, if that only deletes, what goes.
fn suggest(page: &mut Page, margin: usize, source: &Source, repair: &Repair) {
    page.part(HELP, "help")
        .line(PLAIN, format_args!(": {repair}"));
    let range = repair.range();
    let [before, old, after] = line_around(source, &range);
    let has = |kind| repair.edits.iter().any(|edit| edit.kind == kind);
    let new: String = repair.edits.iter().map(|edit| &*edit.text).collect();
    let ((text, bytes), style, symbol) = if has(RepairKind::Insert) {
        let token = new.trim_matches(' ');
        let (left, right) = new.split_once(token).unwrap_or_default();
        let after = match range.start_point.row == range.end_point.row {
            true => format!("{right}{after}"),
            false => String::new(),
        };
        let symbol = if has(RepairKind::Delete) { "~" } else { "+" };
        (clip(&(before + left), token, &after), HELP, symbol)
    } else {
        (clip(&before, &old, &after), ERROR, "-")
    };
    let mark = Mark {
        symbol,
        ..Mark::new(bytes, style, "")
    };
    page.excerpt(margin, Some(range.start_point.row + 1), &text, &[mark]);
}

/// The line on which a range starts: before the range, in it, and after it.
fn line_around(source: &Source, range: &Range) -> [String; 3] {
    let (start, length) = (range.start_byte, source.bytes().len());
    let end = range.end_byte.min(start + LONGEST_PART);
    let before =
        source.text(start.saturating_sub(range.start_point.column.min(LONGEST_PART))..start);
    let marked = source.text(start..end);
    let after = source.text(end..length.min(end + LONGEST_PART));
    let first_line = |text: &str| text.split(['\r', '\n']).next().unwrap_or("").to_owned();
    let is_cut = marked.contains(['\r', '\n']) || end < range.end_byte;
    [
        before.trim_start_matches(BYTE_ORDER_MARK).to_owned(),
        first_line(&marked),
        first_line(if is_cut { "" } else { &after }),
    ]
}
