//! `tables.json`: the form that users store, and that other back ends read. `docs/tables.md`
//! describes it.
//!
//! Every release reads all earlier versions. So the file's shape is spelled out in `v1`, apart from
//! the types in memory, which are free to change. A new version gets a new module.

mod text;
mod v1;

use serde::Deserialize;

use crate::{Tables, TablesError};

const FORMAT: &str = "treewright-tables";
/// The version of `tables.json` that this release writes, and the latest that it reads.
pub const JSON_FORMAT_VERSION: u32 = 1;

/// Why a `tables.json` was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct JsonError {
    /// The line of the fault, from 1.
    pub line: usize,
    /// Its column in bytes, from 1.
    pub column: usize,
    /// What is wrong.
    pub cause: String,
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let (text, line, column) = (error.to_string(), error.line(), error.column());
        let cause = text.strip_suffix(&format!(" at line {line} column {column}"));
        Self {
            line: line.max(1),
            column: column.max(1),
            cause: cause.unwrap_or(&text).to_owned(),
        }
    }
}

impl JsonError {
    /// An error at the value that `path` leads to, or as near to it as there is one.
    fn at(json: &str, path: &[&str], index: Option<usize>, cause: String) -> Self {
        let (line, column) = text::locate(json, path, index);
        Self {
            line,
            column,
            cause,
        }
    }
}

/// What every version has.
#[derive(Deserialize)]
#[serde(expecting = "an object with Treewright's tables")]
struct Header {
    format: Option<String>,
    format_version: Option<u64>,
}

impl Tables {
    /// The text of `tables.json`, with one symbol, state or other item on each line.
    ///
    /// # Panics
    /// It may, if the tables are not [valid](Tables::validate).
    pub fn to_json(&self) -> String {
        text::write(&v1::File::new(self))
    }

    /// Reads and [verifies](Tables::verify) a `tables.json` of this or any earlier release.
    pub fn from_json(json: &str) -> Result<Self, JsonError> {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let header: Header = serde_json::from_str(json)?;
        let refuse = |member, cause| Err(JsonError::at(json, &[member], None, cause));
        if header.format.as_deref() != Some(FORMAT) {
            let cause = format!("these are not Treewright's tables: `format` is not {FORMAT:?}");
            return refuse("format", cause);
        }
        let tables = match header.format_version {
            Some(1) => serde_json::from_str::<v1::File>(json)?.into_tables(),
            Some(found) => {
                let cause = format!(
                    "the tables have format version {found}, and the latest that this release \
                     reads is {JSON_FORMAT_VERSION}"
                );
                return refuse("format_version", cause);
            }
            None => return refuse("format_version", "missing field `format_version`".into()),
        };
        let verified = tables.and_then(|tables| tables.verify().map(|()| tables));
        verified.map_err(|error| match error {
            TablesError::Invalid { part, index, cause } => {
                let (path, position) = v1::place_of(part, index);
                JsonError::at(json, path, position, format!("{part} {index}: {cause}"))
            }
            other => JsonError::at(json, &[], None, other.to_string()),
        })
    }
}
