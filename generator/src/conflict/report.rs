//! The text of a report on conflicts.

use std::fmt::{self, Display, Formatter};

use unicode_width::UnicodeWidthStr;

use super::{Change, Conflict, Conflicts, Reading, Remedy, Tree};
use crate::error::listed;
use crate::excerpt::{Listing, printable};

/// Trees stand side by side if they fit in this many columns.
const WIDTH: usize = 100;
const GAP: usize = 6;

impl Display for Conflicts {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let report = |(number, conflict): (usize, &Conflict)| {
            let place = conflict
                .marks
                .first()
                .and_then(|mark| mark.line.place.as_ref());
            let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
            let count = match self.0.len() {
                1 => String::new(),
                count => format!(" {number} of {count}"),
            };
            format!("{place}conflict{count}: {conflict}")
        };
        let reports: Vec<String> = (1..).zip(&self.0).map(report).collect();
        out.write_str(reports.join("\n").trim_end())
    }
}

impl Display for Conflict {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n", printable(&self.summary))?;
        Listing::marks(out, &self.marks)?;
        if self.ambiguous {
            writeln!(
                out,
                "\n  This text has two readings, which part at the •:\n"
            )?;
            writeln!(out, "    {}\n", self.readings[0].marked_text())?;
        } else {
            writeln!(
                out,
                "\n  The parser must choose at the •. No text with both readings was found, so what follows decides:\n"
            )?;
        }
        self.write_readings(out)?;
        if let [_, others @ ..] = &self.lookaheads[..]
            && !others.is_empty()
        {
            writeln!(
                out,
                "\n  The same arises before {}.",
                printable(&listed(others.iter().cloned(), "and"))
            )?;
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
                Some(text) => format!(" (this gives up `{}`)", printable(text)),
                None if forks && self.ambiguous => {
                    " (`prec.dynamic` then picks the tree)".to_owned()
                }
                None => String::new(),
            };
            write!(
                out,
                "\n  Fix {number}, {}{caveat}:\n{remedy}",
                printable(&remedy.purpose)
            )?;
        }
        if self.has_untried_remedies {
            writeln!(
                out,
                "\n  More fixes will be tried once there are fewer conflicts."
            )?;
        }
        Ok(())
    }
}

impl Conflict {
    fn write_readings(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let [left, right] = [0, 1].map(|side| {
            let reading = &self.readings[side];
            let mut rows = vec![format!("{}. {}", side + 1, printable(&reading.action))];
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
        rows.iter()
            .try_for_each(|row| writeln!(out, "{}", format!("    {row}").trim_end()))
    }
}

impl Reading {
    fn marked_text(&self) -> String {
        let after = self.after.strip_prefix(' ').unwrap_or(&self.after);
        printable(&format!("{} • {after}", self.before))
            .trim()
            .to_owned()
    }
}

impl Tree {
    /// `first` begins its own row, and `rest` those of its children.
    fn draw(&self, first: &str, rest: &str, rows: &mut Vec<String>) {
        let gap = if self.text.is_empty() { "" } else { "  " };
        rows.push(printable(&format!(
            "{first}{}{gap}{}",
            self.label, self.text
        )));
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

impl Display for Remedy {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.change {
            Change::Rewrite(lines) => {
                let mut listing = Listing::new(lines.iter().map(|(line, _)| line));
                lines.iter().try_for_each(|(line, new)| {
                    listing.row(out, line, '-', &line.text)?;
                    listing.row(out, line, '+', new)
                })
            }
            Change::Add {
                key,
                place,
                in_json,
                entries,
            } => {
                match place {
                    Some(place) => writeln!(out, "    add to `{key}`, at {place}")?,
                    None => writeln!(out, "    add beside `rules`")?,
                }
                match (place, in_json) {
                    (Some(_), true) => writeln!(out, "      + {}", entries.join(",\n      + ")),
                    (Some(_), false) => writeln!(out, "      + {},", entries.join(",\n      + ")),
                    (None, true) => writeln!(out, "      + \"{key}\": [{}],", entries.join(", ")),
                    (None, false) => writeln!(out, "      + {key}: $ => [{}],", entries.join(", ")),
                }
            }
        }
    }
}
