//! Places in source files.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A file, and perhaps a point in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Place {
    /// The file.
    pub path: PathBuf,
    /// The line and the column, both from 1.
    pub position: Option<(usize, usize)>,
}

impl Place {
    pub(crate) fn at(path: &Path, position: (usize, usize)) -> Self {
        Self {
            path: path.to_owned(),
            position: Some(position),
        }
    }

    pub(crate) fn whole(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            position: None,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.position
            .map_or(Ok(()), |(line, column)| write!(f, ":{line}:{column}"))
    }
}

/// A fault, with the place and the rule where it lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located<T> {
    /// Where it lies.
    pub place: Place,
    /// The rule, or a top-level key such as `extras`.
    pub rule: Option<String>,
    /// What is wrong.
    pub cause: T,
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, cause) = (&self.place, self.cause.to_string());
        match &self.rule {
            Some(rule) if !cause.contains(&format!("`{rule}`")) => {
                write!(f, "{place}: in `{rule}`: {cause}")
            }
            _ => write!(f, "{place}: {cause}"),
        }
    }
}
