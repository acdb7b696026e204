//! The report that `dsl.js` makes in any runtime, turned into a source or an error.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use treewright_system::files::FileError;

use super::{GrammarSource, Located, Notice, Place, SourceError, SourceOptions};
use crate::error::GrammarError;
use crate::limits;
use crate::suggestion::{closest, question};

/// Why a runtime made no report.
pub(super) enum Abort {
    OutOfTime,
    OutOfMemory,
    Failed(String),
    File(FileError),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome {
    Grammar {
        json: String,
        places: HashMap<String, Place>,
        warnings: Vec<Fault>,
    },
    Thrown(Fault),
    ModuleAbsent(Fault),
    NeedsNode(Fault),
    TooDeep {
        rule: String,
        place: Option<Place>,
    },
}

#[derive(Deserialize)]
struct Fault {
    message: String,
    /// An unknown name, and those that are known.
    misspelt: Option<(String, Vec<String>)>,
    rule: Option<String>,
    place: Option<Place>,
}

/// `path` is the grammar's file as the caller named it, and `entry` as the runtime knew it.
pub(super) fn interpret(
    report: Result<String, Abort>,
    path: &Path,
    entry: &Path,
    options: &SourceOptions,
    notify: &mut dyn FnMut(Notice),
) -> Result<GrammarSource, SourceError> {
    let failed = |cause| SourceError::Runtime {
        path: path.to_owned(),
        cause,
    };
    let report = report.map_err(|abort| match abort {
        Abort::OutOfTime => failed(format!(
            "the JavaScript ran past the limit of {:?}; look for a loop that never ends",
            options.time_limit
        )),
        Abort::OutOfMemory => failed(format!(
            "the JavaScript needs more than the limit of {} MiB; look for a rule that grows \
             without end, or is nested thousands deep",
            options.memory_limit >> 20
        )),
        Abort::Failed(cause) => failed(cause),
        Abort::File(error) => error.into(),
    })?;
    let outcome = serde_json::from_str(&report)
        .map_err(|error| failed(format!("the JavaScript gave an unreadable result: {error}")))?;

    let as_named = |mut place: Place| {
        if place.path == entry {
            path.clone_into(&mut place.path);
        }
        place
    };
    let locate = |fault: Fault| Located {
        place: fault.place.map_or_else(|| Place::whole(path), as_named),
        rule: fault.rule,
        cause: fault.message
            + &question(
                fault
                    .misspelt
                    .as_ref()
                    .and_then(|(name, known)| closest(name, known.iter().map(String::as_str))),
            ),
    };
    match outcome {
        Outcome::Grammar {
            json,
            places,
            warnings,
        } => {
            warnings
                .into_iter()
                .for_each(|warning| notify(Notice::Warning(locate(warning))));
            let places = places
                .into_iter()
                .map(|(name, place)| (name, as_named(place)));
            Ok(GrammarSource::new(path, json, Some(places.collect())))
        }
        Outcome::TooDeep { rule, place } => Err(SourceError::Grammar(Box::new(Located {
            place: place.map_or_else(|| Place::whole(path), as_named),
            rule: Some(rule.clone()),
            cause: GrammarError::TooLarge {
                limit: limits::NESTING,
                rule: Some(rule),
            },
        }))),
        Outcome::Thrown(fault) => Err(SourceError::Script(locate(fault).into())),
        Outcome::ModuleAbsent(fault) => Err(SourceError::ModuleAbsent(locate(fault).into())),
        Outcome::NeedsNode(fault) => Err(SourceError::NeedsNode(locate(fault).into())),
    }
}
