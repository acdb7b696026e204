//! Writing data as C text, compactly: the compiler's time follows the number of tokens.

use std::fmt::{self, Display, Write};

const LINE_WIDTH: usize = 110;

#[derive(Default)]
pub(super) struct CText {
    pub text: String,
}

impl CText {
    pub fn line(&mut self, line: impl Display) {
        self.put(format_args!("{line}\n"));
    }

    /// Defines a constant array, and gives the expression for it. C has no empty arrays, so that is
    /// `NULL` if there are no items.
    pub fn array(
        &mut self,
        element_type: &str,
        name: &str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> String {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return "NULL".to_owned();
        }
        self.line(format_args!("\nstatic {element_type} const {name}[] = {{"));
        let mut line_start = self.text.len();
        for item in items {
            if self.text.len() - line_start >= LINE_WIDTH {
                self.text.push('\n');
                line_start = self.text.len();
            }
            self.put(item);
            self.text.push(',');
        }
        self.line("\n};");
        name.to_owned()
    }

    fn put(&mut self, piece: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{piece}");
    }
}

/// The initialiser of a struct of numbers.
pub(super) struct Record<const N: usize>(pub [u32; N]);

impl<const N: usize> Display for Record<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, number) in self.0.iter().enumerate() {
            f.write_char(if index == 0 { '{' } else { ',' })?;
            number.fmt(f)?;
        }
        f.write_char('}')
    }
}

/// A string literal that holds exactly these bytes, whatever the compiler's character set.
pub(super) fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            // Two question marks could begin a trigraph.
            b'"' | b'\\' | b'?' => literal.extend(['\\', byte.into()]),
            b' '..=b'~' => literal.push(byte.into()),
            _ => literal += &format!("\\{byte:03o}"),
        }
    }
    literal + "\""
}
