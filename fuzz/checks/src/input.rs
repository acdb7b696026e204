//! How an input is divided, and the files that seeds are made of.
//!
//! Parts are kept apart by a byte and not by their lengths, so that a change to one leaves the rest
//! as they were.

use std::fs;
use std::path::{Path, PathBuf};

/// A form feed.
pub const SEPARATOR: u8 = 0x0C;

/// What is left of an input. Past its end, numbers are 0 and parts are empty.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().map_or(0, |&byte| byte)
    }

    /// One byte as eight switches.
    pub fn flags(&mut self) -> [bool; 8] {
        let byte = self.byte();
        std::array::from_fn(|bit| byte >> bit & 1 == 1)
    }

    /// Two bytes as a number from 0 to `most`.
    pub fn up_to(&mut self, most: usize) -> usize {
        usize::from(u16::from_le_bytes([self.byte(), self.byte()])) % (most + 1)
    }

    /// The bytes up to the next separator.
    pub fn part(&mut self) -> &'a [u8] {
        let mut parts = self.0.splitn(2, |&byte| byte == SEPARATOR);
        let part = parts.next().unwrap_or_default();
        self.0 = parts.next().unwrap_or_default();
        part
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(self.part()).into_owned()
    }
}

/// Says what the input stands for, to someone who studies a finding.
pub fn explain(words: impl FnOnce() -> String) {
    if std::env::var_os("TREEWRIGHT_FUZZ_EXPLAIN").is_some() {
        eprintln!("{}", words());
    }
}

/// An input that starts with `settings`, and then has these parts.
pub fn join(settings: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    [settings, &parts.join(&SEPARATOR)].concat()
}

/// Words that are written with spaces between them, and those that every target gets.
pub fn words(list: &str) -> Vec<String> {
    let common = ["\x0c", "\n", "\r\n", "\0", "\u{feff}", "é", "日", "🌳"];
    let words = list.split_whitespace().chain(common);
    words.map(str::to_owned).collect()
}

/// A path from the root of the checkout.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).join(path)
}

/// The text of each of the project's files that match, in order. There must be some.
pub fn project_files(pattern: &str) -> Vec<String> {
    let root = glob::Pattern::escape(&project_path("").to_string_lossy());
    let paths = glob::glob(&(root + pattern)).unwrap();
    let texts = Vec::from_iter(paths.map(|path| fs::read_to_string(path.unwrap()).unwrap()));
    assert!(!texts.is_empty(), "no file matches {pattern}");
    texts
}
