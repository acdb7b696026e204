//! Changing the text of a project's files without changing their form.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use treewright_system::files::{FileError, decode_text};

use treewright_tools::source::{BYTE_ORDER_MARK, Encoding};

pub struct TextFile {
    pub path: PathBuf,
    /// Without a byte order mark, and with the line ends that it has.
    pub text: String,
    encoding: Encoding,
    has_byte_order_mark: bool,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs::read(path).map_err(FileError::reading(path))?;
        let encoding = Encoding::of(&bytes);
        Ok(Self {
            path: path.to_owned(),
            text: decode_text(path, &bytes)?,
            encoding,
            has_byte_order_mark: bytes.starts_with(&encoding.encode(BYTE_ORDER_MARK)),
        })
    }

    /// The bytes that the file would have with this text.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mark = if self.has_byte_order_mark {
            BYTE_ORDER_MARK
        } else {
            ""
        };
        [mark, text].map(|part| self.encoding.encode(part)).concat()
    }
}
