//! Errors and notes. They hold byte offsets until the end, when lines are counted.

use std::fmt;
use std::path::PathBuf;

use treewright_generator::limits::Limit;

use crate::Source;

/// A position in an imported file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.path.display(), self.line, self.column)
    }
}

/// Something in the original that the new grammar lacks, or treats differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// Where it is.
    pub place: Place,
    /// What became of it.
    pub message: String,
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.place, self.message)
    }
}

/// Why nothing could be imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// A file's extension is not that of a known notation.
    #[error(
        "cannot tell the notation of {}: its name should end in .y, .l, .lalrpop or .grammar",
        .0.display()
    )]
    UnknownNotation(PathBuf),
    /// The files do not make up one grammar.
    #[error(
        "import takes one grammar: a .y file with its .l file, a .lalrpop file or a .grammar file"
    )]
    NotOneGrammar,
    /// The grammar is malformed, or too large.
    #[error("{place}: {cause}")]
    Grammar {
        /// Where the fault is.
        place: Place,
        /// What is wrong there.
        cause: String,
    },
}

/// A byte of one of the sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    pub file: usize,
    pub offset: usize,
}

impl Spot {
    pub fn fault(self, cause: impl Into<String>) -> Fault {
        Fault {
            spot: self,
            cause: cause.into(),
        }
    }

    /// Blames this spot for a count past its limit.
    pub fn within(self, limit: Limit, count: usize) -> Result<(), Fault> {
        match count <= limit.maximum {
            true => Ok(()),
            false => Err(self.fault(format!("too large to import: {limit}"))),
        }
    }
}

/// Counts lines, going on from the spot that it was last asked about.
struct Locator<'a> {
    sources: &'a [Source],
    last: Spot,
    /// The line and column there.
    position: (usize, usize),
}

impl<'a> Locator<'a> {
    fn new(sources: &'a [Source]) -> Self {
        Self {
            sources,
            last: Spot::default(),
            position: (1, 1),
        }
    }

    /// Spots must come in order.
    fn place(&mut self, spot: Spot) -> Place {
        if spot.file != self.last.file {
            (self.last.offset, self.position) = (0, (1, 1));
        }
        let source = &self.sources[spot.file];
        let passed = source.text[self.last.offset..spot.offset].chars();
        let (line, column) = passed.fold(self.position, |(line, column), next| match next {
            '\n' => (line + 1, 1),
            _ => (line, column + 1),
        });
        (self.last, self.position) = (spot, (line, column));
        let path = source.path.clone();
        Place { path, line, column }
    }
}

#[derive(Debug)]
pub(crate) struct Fault {
    spot: Spot,
    pub cause: String,
}

impl Fault {
    pub fn locate(self, sources: &[Source]) -> ImportError {
        ImportError::Grammar {
            place: Locator::new(sources).place(self.spot),
            cause: self.cause,
        }
    }
}

#[derive(Default)]
pub(crate) struct Notes(Vec<(Spot, String)>);

impl Notes {
    pub fn add(&mut self, spot: Spot, message: impl Into<String>) {
        self.0.push((spot, message.into()));
    }

    /// One note for all of a file's actions, at the first.
    pub fn actions_left_behind(&mut self, actions: &[Spot]) {
        match actions {
            [] => {}
            [only] => self.add(*only, "action code is left behind"),
            [first, rest @ ..] => {
                let others = rest.len();
                let message = format!("action code is left behind, here and {others} more times");
                self.add(*first, message.replace(" 1 more times", " once more"));
            }
        }
    }

    pub fn locate(mut self, sources: &[Source]) -> Vec<Note> {
        self.0.sort();
        self.0.dedup();
        let mut locator = Locator::new(sources);
        let notes = self.0.into_iter().map(|(spot, message)| Note {
            place: locator.place(spot),
            message,
        });
        notes.collect()
    }
}
