//! Errors for people to read, in the manner of rustc.

use std::fmt::Display;
use std::ops;

use treewright_report::{ERROR, HEADING, HELP, Mark, PLAIN, Page, clip};

use super::diagnostic::{Diagnostic, Repair, RepairKind};
use crate::lex::Encoding;
use crate::position::Range;

/// How many bytes before a range, in it and after it are looked at. A line can be a whole file.
const LONGEST_PART: usize = 1024;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Writes reports that quote a text and mark a place in it. A report has no final line break, and no
/// control characters but its colours.
///
/// ```
/// let mut parser = treewright::Parser::new();
/// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
/// let text = "[1 2]";
/// let tree = parser.parse(text, None).unwrap();
///
/// let mut renderer = treewright::Renderer::new("list.json", text);
/// let report = renderer.diagnostic(&parser.diagnose(text, &tree)[0]);
/// assert_eq!(report, "\
/// error: expected `,` or `]`, found `2`
///  --> list.json:1:4
///   |
/// 1 | [1 2]
///   |    ^ in this array
/// help: insert `,`
/// 1 | [1, 2]
///   |   +
///   = or: delete `2`");
/// # Ok::<(), treewright::LanguageError>(())
/// ```
pub struct Renderer<'a> {
    name: &'a str,
    text: &'a [u8],
    encoding: Encoding<'a>,
    is_colored: bool,
    /// The last offset whose column was counted, and that column.
    counted: (usize, usize),
}

impl<'a> Renderer<'a> {
    /// For the UTF-8 text of the file `name`, without colours.
    pub fn new(name: &'a str, text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self {
            name,
            text: text.as_ref(),
            encoding: Encoding::Utf8,
            is_colored: false,
            counted: (0, 0),
        }
    }

    /// Sets the text's encoding.
    #[must_use]
    pub fn encoding(self, encoding: Encoding<'a>) -> Self {
        Self { encoding, ..self }
    }

    /// Sets whether reports have ANSI colours.
    #[must_use]
    pub fn colored(self, is_colored: bool) -> Self {
        Self { is_colored, ..self }
    }

    /// The report of a syntax error, with its repairs.
    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> String {
        let Diagnostic { range, repairs, .. } = diagnostic;
        let row = range.start_point.row;
        let last_row = (repairs.first()).map_or(0, |best| best.range().start_point.row);
        let margin = margin_for(row.max(last_row));
        let label = diagnostic.construct.as_ref().map(|construct| {
            let is_plural = construct.kind.ends_with('s') && !construct.kind.ends_with("ss");
            match construct.range.start_point.row {
                first if first != row => format!("in the {construct} from line {}", first + 1),
                _ if is_plural => format!("in these {construct}"),
                _ => format!("in this {construct}"),
            }
        });
        let mut page = self.begin(margin, range, diagnostic, &label.unwrap_or_default());
        if let Some(best) = repairs.first() {
            self.suggest(&mut page, margin, best);
        }
        for advice in self.repairs(diagnostic).iter().skip(1) {
            page.gutter(margin, None, " =").part(HEADING, "or");
            page.line(PLAIN, format_args!(": {advice}"));
        }
        page.finish()
    }

    /// Each repair in words. It has its line if that is not the error's, and its column if a better
    /// repair reads the same.
    pub fn repairs(&mut self, diagnostic: &Diagnostic) -> Vec<String> {
        let mut all = Vec::new();
        for repair in &diagnostic.repairs {
            let range = repair.range();
            let mut advice = match range.start_point.row {
                same if same == diagnostic.range.start_point.row => repair.to_string(),
                other => format!("{repair} on line {}", other + 1),
            };
            if all.contains(&advice) {
                advice = format!("{advice} at column {}", self.column(&range) + 1);
            }
            all.push(advice);
        }
        all
    }

    /// The report of any other error in the text.
    pub fn error(&mut self, range: Range, message: impl Display) -> String {
        let margin = margin_for(range.start_point.row);
        self.begin(margin, &range, message, "").finish()
    }

    /// How many characters come before a range in its line. Along one line, each call counts on from
    /// the last.
    pub fn column(&mut self, range: &Range) -> usize {
        let line_start = range.start_byte.saturating_sub(range.start_point.column);
        let (offset, column) = match self.counted {
            (offset, _) if !(line_start..=range.start_byte).contains(&offset) => (line_start, 0),
            counted => counted,
        };
        let more = self.characters(offset..range.start_byte).count();
        self.counted = (range.start_byte, column + more);
        column + more
    }

    fn begin(&mut self, margin: usize, range: &Range, message: impl Display, label: &str) -> Page {
        let mut page = match self.is_colored {
            true => Page::colored(),
            false => Page::plain(),
        };
        let line = range.start_point.row + 1;
        page.part(ERROR, "error")
            .line(HEADING, format_args!(": {message}"));
        page.place(margin, self.name, line, self.column(range) + 1);
        page.gutter(margin, None, " |").line(PLAIN, "");
        let [before, marked, after] = self.line_around(range);
        let (text, bytes) = clip(&before, &marked, &after);
        page.excerpt(margin, Some(line), &text, &[Mark::new(bytes, ERROR, label)]);
        page
    }

    /// Shows the line as the repair leaves it or, if that only deletes, what goes.
    fn suggest(&self, page: &mut Page, margin: usize, repair: &Repair) {
        page.part(HELP, "help")
            .line(PLAIN, format_args!(": {repair}"));
        let range = repair.range();
        let [before, old, after] = self.line_around(&range);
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
    fn line_around(&self, range: &Range) -> [String; 3] {
        let start = range.start_byte;
        let end = range.end_byte.min(start + LONGEST_PART);
        let is_break = |character: &char| matches!(character, '\r' | '\n');
        let first_line =
            |bytes| String::from_iter(self.characters(bytes).take_while(|it| !is_break(it)));
        let is_cut = end < range.end_byte || self.characters(start..end).any(|it| is_break(&it));
        let first = start.saturating_sub(range.start_point.column.min(LONGEST_PART));
        let last = self.text.len().min(end + LONGEST_PART);
        [
            self.characters(first..start).collect(),
            first_line(start..end),
            first_line(end..if is_cut { end } else { last }),
        ]
    }

    /// Those of some bytes, but for the text's byte order mark, and with U+FFFD for what does not decode.
    fn characters(&self, bytes: ops::Range<usize>) -> impl Iterator<Item = char> {
        let (is_start, encoding) = (bytes.start == 0, self.encoding);
        let mut rest = self.text.get(bytes).unwrap_or_default();
        let next = move || {
            let (code, width) = (!rest.is_empty()).then(|| encoding.decode(rest))?;
            rest = rest.get(width as usize..).unwrap_or_default();
            let character = u32::try_from(code).ok().and_then(char::from_u32);
            Some(character.unwrap_or(char::REPLACEMENT_CHARACTER))
        };
        let mut characters = std::iter::from_fn(next).peekable();
        characters.next_if(|&first| is_start && first == BYTE_ORDER_MARK);
        characters
    }
}

/// The width of a row's line number.
fn margin_for(row: usize) -> usize {
    (row + 1).to_string().len()
}
