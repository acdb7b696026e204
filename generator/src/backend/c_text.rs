//! Writing data as C text that is small and quick to compile.
//!
//! A compiler's time follows the number of tokens, at some 2 µs each, and a large grammar's tables
//! hold millions of 16-bit numbers. So those are written as `u"..."` strings, where a whole row is
//! one token. Compilers limit a string's length, so a table is an array of such rows.

use std::fmt::{self, Display, Write};

const LINE_WIDTH: usize = 110;
/// At six bytes each, this many numbers fit the 4095 that C guarantees for a line.
const MAX_ROW_LEN: usize = 640;
/// The lengths of the runs of zeros that [`WORDS_PRELUDE`] names.
const ZERO_RUNS: [usize; 3] = [64, 16, 8];

/// What [`CText::words`] relies on.
pub(super) const WORDS_PRELUDE: &str = r#"
// Long tables of 16-bit numbers are written as C11 strings, which compile several times faster.
// Their rows have no room for a terminator, and need none.
#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunknown-warning-option"
#pragma GCC diagnostic ignored "-Wunterminated-string-initialization"
#elif defined(_MSC_VER)
#pragma warning(disable : 4295)
#endif
#define Z8 u"\0\0\0\0\0\0\0\0"
#define Z16 u"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define Z64 Z16 Z16 Z16 Z16
"#;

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

    /// As [`CText::array`], for a table of 16-bit numbers that may be long.
    pub fn words(&mut self, name: &str, words: &[u16]) -> String {
        if words.len() <= MAX_ROW_LEN {
            return self.array("uint16_t", name, words);
        }
        let row_len = words.len().div_ceil(words.len().div_ceil(MAX_ROW_LEN));
        self.line(format_args!(
            "\nstatic uint16_t const {name}[][{row_len}] = {{"
        ));
        for row in words.chunks(row_len) {
            self.row(row);
            self.line(",");
        }
        self.line("};");
        format!("(const uint16_t *){name}")
    }

    fn row(&mut self, mut words: &[u16]) {
        while !words.is_empty() {
            let is_zeros = |run: &[u16]| run.iter().all(|&word| word == 0);
            let fits = |&len: &usize| words.get(..len).is_some_and(is_zeros);
            if let Some(len) = ZERO_RUNS.into_iter().find(fits) {
                self.put(format_args!("Z{len} "));
                words = &words[len..];
                continue;
            }
            let next_run = words.windows(ZERO_RUNS[2]).position(is_zeros);
            let (piece, rest) = words.split_at(next_run.unwrap_or(words.len()));
            self.text.push_str("u\"");
            piece.iter().for_each(|&word| self.character(word));
            self.text.push('"');
            words = rest;
        }
    }

    fn character(&mut self, word: u16) {
        match char::from_u32(word.into()) {
            Some('\0') => self.text.push_str("\\0"),
            // A digit would lengthen the escape before it, and `?` could begin a trigraph.
            Some(c @ ' '..='~') if !c.is_ascii_hexdigit() && !"\"\\?".contains(c) => {
                self.text.push(c)
            }
            _ if word < 0o1000 => self.escape("\\", word, 3),
            _ => self.escape("\\x", word, 4),
        }
    }

    /// Writes the digits of a word that is not 0, each for so many `bits`. A table has millions,
    /// for which `format!` is slow.
    fn escape(&mut self, prefix: &str, word: u16, bits: u32) {
        self.text.push_str(prefix);
        for place in (0..=word.ilog2() / bits).rev() {
            let digit = usize::from(word >> (place * bits)) % (1 << bits);
            self.text.push(b"0123456789abcdef"[digit].into());
        }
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

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn a_compiler_reads_back_the_words_and_strings_that_were_written() {
        let small_pairs = (0..128).flat_map(|a| [1, a, 0o777, a, 0x200, a, 63, 63, a]);
        let zero_runs = (0..100).flat_map(|len| std::iter::repeat_n(0, len).chain([49]));
        let words: Vec<u16> = (0..=u16::MAX).chain(small_pairs).chain(zero_runs).collect();
        let text = "??/\"\\\n\u{1}7é*/";

        let mut out = CText::default();
        out.line(format_args!(
            "#include <stdint.h>\n#include <stdio.h>{WORDS_PRELUDE}"
        ));
        let (array, len) = (out.words("words", &words), words.len());
        out.line(format_args!(
            "int main(void) {{ fwrite({array}, 2, {len}, stdout); fputs({}, stdout); }}",
            literal(text)
        ));
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("main.c"), out.text).unwrap();
        let flags = [
            "-std=c11",
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "main.c",
            "-omain",
        ];
        assert!(
            Command::new("cc")
                .args(flags)
                .current_dir(&dir)
                .status()
                .unwrap()
                .success()
        );

        let printed = Command::new(dir.path().join("main"))
            .output()
            .unwrap()
            .stdout;
        let expected = words
            .iter()
            .flat_map(|word| word.to_ne_bytes())
            .chain(text.bytes());
        assert!(printed.into_iter().eq(expected));
    }
}
