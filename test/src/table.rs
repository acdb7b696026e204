//! Markdown tables.

use std::fmt;

/// A table whose first column holds names and whose others hold numbers.
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
    /// Printed as a list below it.
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        Self {
            rows: vec![headings.iter().map(|&text| text.to_owned()).collect()],
            notes: Vec::new(),
        }
    }

    /// Missing cells are left empty.
    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        let mut row = vec![name.to_owned()];
        row.extend(cells);
        row.resize(self.rows[0].len(), String::new());
        self.rows.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let lengths = self.rows.iter().map(|row| row[column].chars().count());
            lengths.fold(3, usize::max)
        };
        let widths: Vec<_> = (0..self.rows[0].len()).map(width).collect();
        for (index, row) in self.rows.iter().enumerate() {
            write!(out, "| {:1$} |", row[0], widths[0])?;
            for (cell, &width) in row.iter().zip(&widths).skip(1) {
                write!(out, " {cell:>width$} |")?;
            }
            writeln!(out)?;
            if index == 0 {
                write!(out, "| {} |", "-".repeat(widths[0]))?;
                for &width in &widths[1..] {
                    write!(out, " {:->width$} |", ":")?;
                }
                writeln!(out)?;
            }
        }
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(out, "- {note}"))
    }
}
