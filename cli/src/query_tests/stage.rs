//! Checks the assertions of one sample file.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use treewright::{Parser, QueryCursor, StreamingIterator, Tree};
use treewright_highlight::assertions::{Assertion, innermost_highlights};
use treewright_highlight::tags::TagsContext;
use treewright_loader::Grammar;
use treewright_system::files::read_text;

use super::report::Findings;
use crate::languages::Languages;
use crate::queries::{Configurations, Matches, QueryFiles, excerpt};

/// What a sample's assertions are about.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    Highlight,
    Tags,
    /// The captures of the query in this file.
    Query(&'a Path),
}

pub struct Checker<'a> {
    pub languages: &'a Languages,
    pub configurations: Configurations<'a>,
    pub highlight_names: &'a Mutex<Vec<String>>,
}

/// Some bytes of a sample, and the name that a query gave them.
type Label = (Range<usize>, String);

/// The labels of a sample by their start, so that an assertion looks only at those near it.
struct Labels {
    sorted: Vec<Label>,
    /// For each, the furthest end so far.
    reach: Vec<usize>,
}

impl Labels {
    fn new(mut sorted: Vec<Label>) -> Self {
        sorted.sort_by_key(|(bytes, _)| bytes.start);
        let reach = sorted.iter().scan(0, |reach, (bytes, _)| {
            *reach = bytes.end.max(*reach);
            Some(*reach)
        });
        let reach = reach.collect();
        Self { sorted, reach }
    }

    /// All that overlap `target`, among others.
    fn near(&self, target: &Range<usize>) -> &[Label] {
        let end = self.sorted.partition_point(|it| it.0.start < target.end);
        let start = self.reach[..end].partition_point(|&reach| reach <= target.start);
        &self.sorted[start..end]
    }
}

impl Checker<'_> {
    pub fn check(&self, path: &Path, name: &str, stage: Stage) -> Result<Findings> {
        let text = read_text(path)?;
        let grammar = (self
            .languages
            .grammar_with_queries(Some(path), text.as_bytes()))
        .or_else(|| self.languages.loader().local_grammars().next())
        .with_context(|| format!("no grammar is known for {name}"))?;
        let mut parser = Parser::new();
        parser.set_language(&self.languages.for_grammar(grammar)?)?;
        let tree = parser.parse(&text, None).context("the text is too long")?;

        let (noun, (labels, matches)) = match stage {
            Stage::Highlight => ("highlight", self.highlights(grammar, name, &text)?),
            Stage::Tags => ("tag", self.tags(grammar, &text)?),
            Stage::Query(query) => ("capture", captures(query, &tree, &text)?),
        };
        matches.check(name)?;
        let labels = Labels::new(labels);

        let assertions = Assertion::find_all(&tree, &text);
        let failures = assertions.iter().filter_map(|assertion| {
            let (marked, cause) = match assertion {
                Ok(assertion) => (&assertion.target, fault(assertion, &labels, stage, noun)?),
                Err(error) => (&error.arrow, error.to_string()),
            };
            Some(format!("{} {cause}", excerpt(name, &text, marked.clone())))
        });
        Ok(Findings {
            failures: failures.collect(),
            assertion_count: assertions.len(),
        })
    }

    fn highlights(
        &self,
        grammar: &Grammar,
        name: &str,
        text: &str,
    ) -> Result<(Vec<Label>, Matches)> {
        let (stretches, matches) =
            (self.configurations).highlight(grammar, name, text.as_bytes(), |events| {
                innermost_highlights(events)
            })?;
        let names = self.highlight_names.lock().expect("no thread has panicked");
        let labels = stretches
            .into_iter()
            .map(|(bytes, highlight)| (bytes, names[highlight.0].clone()));
        Ok((labels.collect(), matches))
    }

    fn tags(&self, grammar: &Grammar, text: &str) -> Result<(Vec<Label>, Matches)> {
        let config = self.configurations.tags(grammar)?;
        let mut context = TagsContext::new();
        let mut labels = Vec::new();
        for tag in context.generate_tags(config, text.as_bytes(), None)?.0 {
            let tag = tag?;
            let role = if tag.is_definition {
                "definition"
            } else {
                "reference"
            };
            labels.push((
                tag.name_range,
                format!("{role}.{}", config.syntax_type_name(tag.syntax_type_id)),
            ));
        }
        Ok((
            labels,
            Matches::over_limit_if(context.did_exceed_match_limit()),
        ))
    }
}

fn captures(query: &Path, tree: &Tree, text: &str) -> Result<(Vec<Label>, Matches)> {
    let mut query = QueryFiles::read(&[query])?.compile_plainly(&tree.language())?;
    query.read_editor_predicates();
    let (mut cursor, mut labels) = (QueryCursor::new(), Vec::new());
    cursor
        .captures(&query, tree.root_node(), text.as_bytes())
        .for_each(|(found, index)| {
            let capture = found.captures()[*index];
            labels.push((
                capture.node.byte_range(),
                query.capture_names()[capture.index as usize].to_owned(),
            ));
        });
    Ok((
        labels,
        Matches::over_limit_if(cursor.did_exceed_match_limit()),
    ))
}

/// Why an assertion does not hold, if it does not.
fn fault(assertion: &Assertion, labels: &Labels, stage: Stage, noun: &str) -> Option<String> {
    let Assertion {
        target,
        name,
        is_negated,
    } = assertion;
    let is_about_captures = matches!(stage, Stage::Query(_));
    let is_seen = |(bytes, _): &&Label| match is_about_captures {
        true => bytes.start <= target.start && target.end <= bytes.end,
        false => assertion.touches(bytes),
    };
    let mut found: Vec<&str> = labels
        .near(target)
        .iter()
        .filter(is_seen)
        .map(|(_, name)| &**name)
        .collect();
    found.dedup();
    // Captures nest, so there is nearly always some other one. What `!` must mean is "not this one".
    let holds = match is_about_captures {
        true => found.contains(&&**name) != *is_negated,
        false => assertion.holds_for(&found),
    };
    let wanted = match (is_negated, is_about_captures) {
        (false, _) => format!("the {noun}"),
        (true, false) => format!("a {noun} other than"),
        (true, true) => format!("no {noun}"),
    };
    let found = if found.is_empty() {
        "none".into()
    } else {
        format!("`{}`", found.join("`, `"))
    };
    (!holds).then(|| format!("expected {wanted} `{name}`, found {found}"))
}
