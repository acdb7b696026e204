//! The concrete syntax tree: a line for every visible node, with the text of the leaves.
//!
//! Corpus tests marked `:cst` store this text, so its layout cannot change by a byte.

use std::io;

use anstyle::{AnsiColor, Color, RgbColor};
use treewright::{Point, Tree};

use super::Printer;
use crate::source::Source;
use crate::walk::{Step, Visit, Walk};

/// How [`cst`] prints.
#[derive(Clone, Copy)]
pub struct CstStyle<'a> {
    /// Whether each line starts with its node's range.
    pub with_ranges: bool,
    /// The colours, when the output is a terminal.
    pub palette: Option<&'a Palette>,
}

/// Prints every node on a line of its own, and each leaf with its text.
pub fn cst(out: &mut Printer, tree: &Tree, source: &Source, style: CstStyle) -> io::Result<()> {
    let point_width = if style.with_ranges {
        point_width(source)
    } else {
        0
    };
    let mut lines = Lines {
        out,
        source,
        style,
        point_width,
    };
    // Near an error, sound nodes move right by a column, to line up with those that get a bullet.
    let mut is_near_error = false;
    let mut is_first_child = false;
    for step in Walk::new(tree) {
        match step {
            Step::Enter(visit) => {
                let has_error = visit.node.has_error();
                is_near_error |= is_first_child && has_error;
                lines.node(&visit, is_near_error && !has_error)?;
                is_first_child = !visit.is_leaf;
            }
            Step::Leave(visit) => is_near_error &= visit.is_leaf || visit.node.has_error(),
        }
    }
    Ok(())
}

/// The width to which points are padded, counted in [`extra_digits`].
fn point_width(source: &Source) -> usize {
    let text = source.text(0..source.bytes().len());
    let widths = text
        .lines()
        .enumerate()
        .map(|(row, line)| extra_digits(row) + extra_digits(source.encoded_len(line)));
    widths.max().unwrap_or(0) + 1
}

/// How many digits a number has beyond its first.
fn extra_digits(number: usize) -> usize {
    number.max(1).ilog10() as usize
}

struct Lines<'a, 'sink> {
    out: &'a mut Printer<'sink>,
    source: &'a Source,
    style: CstStyle<'a>,
    point_width: usize,
}

impl Lines<'_, '_> {
    fn node(&mut self, visit: &Visit, is_shifted: bool) -> io::Result<()> {
        let node = visit.node;
        self.margin(node.start_position(), node.end_position(), visit.depth);
        self.out.spaces(usize::from(is_shifted));
        if node.is_named() {
            self.named_node(visit)?;
        } else if node.is_missing() {
            self.paint(Role::Missing)
                .text("MISSING: \"")
                .text(node.kind())
                .text("\"");
        } else {
            self.paint(Role::Literal);
            self.quoted("\"", node.kind());
        }
        self.end_line()
    }

    fn named_node(&mut self, visit: &Visit) -> io::Result<()> {
        let node = visit.node;
        if let Some(field) = visit.field {
            self.paint(Role::Field).text(field).text(": ");
        }
        if node.has_error() || node.is_error() {
            self.paint(Role::Error).text("•");
        }
        let role = match () {
            () if node.is_error() => Role::Error,
            () if node.is_extra() => Role::Extra,
            () => Role::Kind,
        };
        self.paint(role).text(node.kind());
        if visit.is_leaf {
            self.leaf_text(visit)
        } else {
            Ok(())
        }
    }

    fn leaf_text(&mut self, visit: &Visit) -> io::Result<()> {
        let text = self.source.text(visit.node.byte_range());
        if !text.contains('\n') {
            if !text.is_empty() {
                self.paint(Role::Text).text(" ");
                self.quoted("`", &text);
            }
            return Ok(());
        }
        // Every line is shown as starting at the leaf's own column, but ends where it really does.
        let mut start = visit.node.start_position();
        let mut true_column = start.column;
        let source = self.source;
        for line in source.lines(visit.node.byte_range()) {
            self.end_line()?;
            let end = Point::new(start.row, true_column + line.len());
            self.margin(start, end, visit.depth + 1);
            self.paint(Role::Text);
            self.quoted("`", &source.text(line));
            start.row += 1;
            true_column = 0;
        }
        Ok(())
    }

    fn margin(&mut self, start: Point, end: Point, depth: usize) {
        if self.style.with_ranges {
            self.paint(Role::Range);
            self.point(start);
            self.out.text("- ");
            self.point(end);
            self.out.spaces(2);
        }
        self.out.spaces(2 * depth);
    }

    fn point(&mut self, point: Point) {
        let padding = self
            .point_width
            .saturating_sub(extra_digits(point.row) + extra_digits(point.column));
        self.out
            .number(point.row)
            .text(":")
            .number(point.column)
            .spaces(padding.max(1));
    }

    fn quoted(&mut self, quote: &str, text: &str) {
        let is_terminal = self.style.palette.is_some();
        let escape = |character: char| match character {
            '`' => Some("\\`"),
            '"' => Some("\\\""),
            _ => escape_control(character)
                .or((is_terminal && character.is_control()).then_some("\u{fffd}")),
        };
        self.out.text(quote).escaped(text, escape).text(quote);
    }

    fn end_line(&mut self) -> io::Result<()> {
        if self.style.palette.is_some() {
            self.out.text("\x1b[0m");
        }
        self.out.end_line()
    }
}

impl<'sink> Lines<'_, 'sink> {
    /// Sets the colour of what follows.
    fn paint(&mut self, role: Role) -> &mut Printer<'sink> {
        if let Some(palette) = self.style.palette {
            self.out.text(&palette.0[role as usize]);
        }
        self.out
    }
}

/// The backslash form of the characters that would break a line of output.
pub fn escape_control(character: char) -> Option<&'static str> {
    match character {
        '\\' => Some(r"\\"),
        '\0' => Some(r"\0"),
        '\t' => Some(r"\t"),
        '\n' => Some(r"\n"),
        '\u{b}' => Some(r"\v"),
        '\u{c}' => Some(r"\f"),
        '\r' => Some(r"\r"),
        _ => None,
    }
}

/// What a piece of a line is, as an index into [`THEME`].
#[derive(Clone, Copy)]
enum Role {
    Range,
    Field,
    Kind,
    Extra,
    Text,
    Literal,
    Error,
    Missing,
}

/// Each role's key in the configuration's `parse-theme`, and its default colour.
const THEME: [(&str, AnsiColor); 8] = [
    ("row-color", AnsiColor::BrightBlack),
    ("field", AnsiColor::Blue),
    ("node-kind", AnsiColor::Cyan),
    ("extra", AnsiColor::Magenta),
    ("node-text", AnsiColor::Green),
    ("literal", AnsiColor::Yellow),
    ("error", AnsiColor::Red),
    ("missing", AnsiColor::BrightRed),
];

/// The escape sequence for each role.
pub struct Palette([String; THEME.len()]);

impl Palette {
    /// The default colours, but for those that `configured` gives for a key of `parse-theme`.
    pub fn new(configured: impl Fn(&str) -> Option<[u8; 3]>) -> Self {
        Self(THEME.map(|(key, default)| {
            let color = configured(key).map_or(Color::Ansi(default), |[red, green, blue]| {
                RgbColor(red, green, blue).into()
            });
            color.render_fg().to_string()
        }))
    }
}
