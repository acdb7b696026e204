//! Has the runtime read a query's predicates as py-tree-sitter does.

use pyo3::prelude::*;
use treewright::{Query, QueryDialect, QueryPredicateStep as Step, QueryRegex};

use super::error::in_predicate;
use super::regex;

pub fn read(py: Python<'_>, query: &mut Query, source: &str) -> PyResult<()> {
    for pattern in 0..query.pattern_count() {
        for steps in query
            .predicate_steps(pattern)
            .split(|step| *step == Step::Done)
        {
            if let [Step::String(name), arguments @ ..] = steps
                && let Some(fault) = fault_in(query, &query.strings()[*name as usize], arguments)
            {
                let before = &source[..query.start_byte_for_pattern(pattern)];
                return Err(in_predicate(before.matches('\n').count(), &fault));
            }
        }
    }
    let mut dialect = Dialect { py, cause: None };
    query
        .read_predicates(source, &mut dialect)
        .map_err(|error| {
            let exception = in_predicate(error.row, &error.message);
            match dialect.cause {
                Some(cause) if !cause.is_instance_of::<pyo3::exceptions::PyException>(py) => {
                    return cause;
                }
                cause => exception.set_cause(py, cause),
            }
            exception
        })
}

struct Dialect<'py> {
    py: Python<'py>,
    cause: Option<PyErr>,
}

impl QueryDialect for Dialect<'_> {
    fn regex(&mut self, source: &str) -> Result<QueryRegex, String> {
        regex::compile(self.py, source).map_err(|cause| {
            self.cause = Some(cause);
            "regular expression error".into()
        })
    }

    fn skips_unpaired_nodes(&self) -> bool {
        true
    }
}

/// What is wrong with a predicate's arguments. py-tree-sitter allows less than the runtime does.
fn fault_in(query: &Query, name: &str, arguments: &[Step]) -> Option<String> {
    let (counts, in_words, takes_capture) = match name {
        "eq?" | "not-eq?" | "any-eq?" | "any-not-eq?" => (2..=2, "2", true),
        "match?" | "not-match?" | "any-match?" | "any-not-match?" => (2..=2, "2", true),
        "any-of?" | "not-any-of?" => (2..=usize::MAX, "at least 2", true),
        "set!" | "is?" | "is-not?" => (1..=2, "1-2", false),
        _ => return None,
    };
    if !counts.contains(&arguments.len()) {
        return Some(format!(
            "#{name} expects {in_words} arguments, got {}",
            arguments.len()
        ));
    }
    arguments
        .iter()
        .enumerate()
        .find_map(|(index, &step)| match step {
            Step::String(id) if index == 0 && takes_capture => {
                let text = &query.strings()[id as usize];
                Some(format!(
                    "first argument to #{name} must be a capture name, got \"{text}\""
                ))
            }
            Step::Capture(id) if !(takes_capture && (index == 0 || name.ends_with("eq?"))) => {
                let rule = match index {
                    _ if name.ends_with("of?") => {
                        format!("arguments to #{name} must be string literals")
                    }
                    0 => format!("first argument to #{name} must be a string literal"),
                    _ => format!("second argument to #{name} must be a string literal"),
                };
                Some(format!(
                    "{rule}, got @{}",
                    query.capture_names()[id as usize]
                ))
            }
            _ => None,
        })
}
