//! The text of a report on conflicts.

use std::fmt::{self, Display, Formatter};

use treewright_report::{GOOD, HEADING, HELP, PLAIN, Page, Report};
use unicode_width::UnicodeWidthStr;

use super::{Change, Conflict, Conflicts, Listing, Reading, Remedy, Tree, escaped, listed};

/// Trees stand side by side if they fit in this many columns.
const WIDTH: usize = 100;
const GAP: usize = 6;

impl Report for Conflicts {
    fn write(&self, page: &mut Page) {
        for (number, conflict) in (1..).zip(&self.0) {
            if number > 1 {
                page.line(PLAIN, "");
            }
            if let Some(place) = conflict
                .marks
                .first()
                .and_then(|mark| mark.line.place.as_ref())
            {
                page.part(HEADING, format_args!("{place}: "));
            }
            match self.0.len() {
                1 => page.part(HEADING, "conflict: "),
                count => page.part(HEADING, format_args!("conflict {number} of {count}: ")),
            };
            conflict.write(page);
        }
    }
}

impl Display for Conflicts {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(&self.plain())
    }
}

impl Display for Conflict {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.plain())
    }
}

impl Display for Remedy {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.plain())
    }
}

impl Report for Conflict {
    fn write(&self, page: &mut Page) {
        page.line(HEADING, escaped(&self.summary)).line(PLAIN, "");
        Listing::marks(page, &self.marks);
        if self.ambiguous {
            let text = self.readings[0].marked_text();
            page.line(
                PLAIN,
                "\n  This text has two readings, which part at the •:",
            );
            page.line(PLAIN, format_args!("\n    {text}"));
        } else {
            page.line(PLAIN, "\n  The parser must choose at the •. No text with both readings was found, so what follows decides:");
        }
        page.line(PLAIN, "");
        self.write_readings(page);
        if let [_, others @ ..] = &self.lookaheads[..]
            && !others.is_empty()
        {
            let others = escaped(&listed(others.iter().cloned(), "and"));
            page.line(PLAIN, format_args!("\n  The same arises before {others}."));
        }
        for (number, remedy) in (1..).zip(&self.remedies) {
            let forks = matches!(
                remedy.change,
                Change::Add {
                    key: "conflicts",
                    ..
                }
            );
            let caveat = match &remedy.breaks {
                Some(text) => format!(" (this gives up `{}`)", escaped(text)),
                None if forks && self.ambiguous => {
                    " (`prec.dynamic` then picks the tree)".to_owned()
                }
                None => String::new(),
            };
            let purpose = escaped(&remedy.purpose);
            page.line(HELP, format_args!("\n  Fix {number}, {purpose}{caveat}:"));
            remedy.write(page);
        }
        if self.has_untried_remedies {
            page.line(
                PLAIN,
                "\n  More fixes will be tried once there are fewer conflicts.",
            );
        }
    }
}

impl Conflict {
    fn write_readings(&self, page: &mut Page) {
        let [left, right] = [0, 1].map(|side| {
            let reading = &self.readings[side];
            let mut rows = vec![format!("{}. {}", side + 1, escaped(&reading.action))];
            rows.extend((!self.ambiguous).then(|| format!("   {}", reading.marked_text())));
            rows.push(String::new());
            reading.tree.draw("   ", "   ", &mut rows);
            rows
        });
        let widest = |rows: &[String]| rows.iter().map(|row| row.width()).max().unwrap_or(0);
        let column = widest(&left) + GAP;
        let rows = if 4 + column + widest(&right) > WIDTH {
            [left, vec![String::new()], right].concat()
        } else {
            let row = |index: usize| {
                let [left, right] =
                    [&left, &right].map(|rows| rows.get(index).map_or("", String::as_str));
                format!("{left}{}{right}", " ".repeat(column - left.width()))
            };
            (0..left.len().max(right.len())).map(row).collect()
        };
        for row in rows {
            page.line(PLAIN, format_args!("    {row}"));
        }
    }
}

impl Reading {
    fn marked_text(&self) -> String {
        let after = self.after.strip_prefix(' ').unwrap_or(&self.after);
        escaped(&format!("{} • {after}", self.before))
            .trim()
            .to_owned()
    }
}

impl Tree {
    /// `first` begins its own row, and `rest` those of its children.
    fn draw(&self, first: &str, rest: &str, rows: &mut Vec<String>) {
        let gap = if self.text.is_empty() { "" } else { "  " };
        rows.push(escaped(&format!("{first}{}{gap}{}", self.label, self.text)));
        for (count, child) in (1..).zip(&self.children) {
            let (branch, trunk) = if count == self.children.len() {
                ("└─ ", "   ")
            } else {
                ("├─ ", "│  ")
            };
            child.draw(&format!("{rest}{branch}"), &format!("{rest}{trunk}"), rows);
        }
    }
}

impl Report for Remedy {
    fn write(&self, page: &mut Page) {
        match &self.change {
            Change::Rewrite(lines) => {
                let mut listing = Listing::new(lines.iter().map(|(line, _)| line));
                for (line, new) in lines {
                    listing.rewrite(page, line, new);
                }
            }
            Change::Add {
                key,
                place,
                in_json,
                entries,
            } => {
                match place {
                    Some(place) => page.line(PLAIN, format_args!("    add to `{key}`, at {place}")),
                    None => page.line(PLAIN, "    add beside `rules`"),
                };
                let added = match (place, in_json) {
                    (Some(_), true) => entries.join(",\n      + "),
                    (Some(_), false) => entries.join(",\n      + ") + ",",
                    (None, true) => format!("\"{key}\": [{}],", entries.join(", ")),
                    (None, false) => format!("{key}: $ => [{}],", entries.join(", ")),
                };
                page.line(GOOD, format_args!("      + {added}"));
            }
        }
    }
}
