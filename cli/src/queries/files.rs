//! The files that make up a query, kept apart so that a fault can be traced to its own.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use treewright::{Language, PredicateFault, PredicateFaultKind, Query, QueryError, QueryErrorKind};
use treewright_highlight::printable;
use treewright_loader::{Grammar, QueryKind};
use treewright_system::files::read_text;

use super::excerpt;

#[derive(Default)]
pub struct QueryFiles {
    /// Each file's text ends a line, unless it is empty.
    text: String,
    /// Each file's name, and where it starts in `text`.
    files: Vec<(String, usize)>,
}

impl QueryFiles {
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut files = Self::default();
        for path in paths.iter().map(AsRef::as_ref) {
            let name = path.strip_prefix(".").unwrap_or(path).display();
            files.add(name.to_string(), &read_text(path)?);
        }
        Ok(files)
    }

    /// A query that is in no file, and is called `name` in messages.
    pub fn of_text(name: &str, text: &str) -> Self {
        let mut files = Self::default();
        files.add(name.to_owned(), text);
        files
    }

    pub fn of_grammar(grammar: &Grammar, kind: QueryKind) -> Result<Self> {
        let mut files = Self::read(&grammar.query_paths(kind))?;
        if grammar.dir().is_none() {
            files.add(
                format!("{}/{}", grammar.name(), kind.file_name()),
                &grammar.query(kind)?,
            );
        }
        Ok(files)
    }

    pub fn join(parts: &[&Self]) -> Self {
        let mut whole = Self::default();
        for part in parts {
            let shift = whole.text.len();
            whole.files.extend(
                part.files
                    .iter()
                    .map(|(name, start)| (name.clone(), start + shift)),
            );
            whole.text += &part.text;
        }
        whole
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The query, with the editors' predicates. One that cannot be evaluated is an error.
    pub fn compile(&self, language: &Language) -> Result<Query> {
        let mut query = self.compile_plainly(language)?;
        self.evaluate_predicates(&mut query)?;
        Ok(query)
    }

    /// The query as Tree-sitter reads it.
    pub fn compile_plainly(&self, language: &Language) -> Result<Query> {
        Query::new(language, &self.text).map_err(|error| self.explain(language, &error))
    }

    /// Has a query of this text evaluate all its predicates, or fails. Gives their lesser faults.
    pub fn evaluate_predicates(&self, query: &mut Query) -> Result<Vec<PredicateFault>> {
        let faults = query.read_editor_predicates();
        match faults.iter().find(|fault| fault.is_unevaluated()) {
            Some(fault) => bail!(self.explain_predicate(query, fault)),
            None => Ok(faults),
        }
    }

    /// The bytes of a faulty predicate's name, or of the kind that it names.
    pub fn place_of(&self, query: &Query, fault: &PredicateFault) -> Range<usize> {
        let find = |from: usize, word: &str| {
            let start = from + self.text[from..].find(word).unwrap_or(0);
            start..start + word.len()
        };
        let name = find(query.start_byte_for_pattern(fault.pattern), &fault.operator);
        match &fault.kind {
            PredicateFaultKind::NodeType(kind) => find(name.start, kind),
            _ => name,
        }
    }

    pub fn explain_predicate(&self, query: &Query, fault: &PredicateFault) -> String {
        self.show(self.place_of(query, fault), &fault.to_string(), None)
    }

    pub fn explain_impossible(&self, language: &Language, offset: usize) -> String {
        let hint = between(language, &self.text, offset);
        self.show(
            offset..offset + 1,
            "Impossible pattern: no tree of this language has that node there",
            hint,
        )
    }

    /// An error in compiling this text, with its file, its line, a caret and the nearest valid name.
    pub fn explain(&self, language: &Language, error: &QueryError) -> anyhow::Error {
        let offset = match error.kind {
            QueryErrorKind::Language => return anyhow!("{error}"),
            QueryErrorKind::Structure => {
                return anyhow!(self.explain_impossible(language, error.offset));
            }
            QueryErrorKind::Predicate => self.start_of_row(error.row),
            // A text that ends too early is shown by its last line.
            _ => error.offset.min(self.text.trim_end().len()),
        };
        let name_width = error.message.len().saturating_sub(r#""""#.len());
        let (cause, width) = match error.kind {
            QueryErrorKind::NodeType => {
                (format!("Invalid node type {}", error.message), name_width)
            }
            QueryErrorKind::Field => (format!("Invalid field name {}", error.message), name_width),
            QueryErrorKind::Capture => (
                format!("Invalid capture name {}", error.message),
                name_width,
            ),
            QueryErrorKind::Predicate => (format!("Invalid predicate: {}", error.message), 1),
            _ if error.offset >= self.text.len() => {
                ("Invalid syntax: the query ends too early".into(), 1)
            }
            _ => match error.explanation(&self.text) {
                Some(explanation) => (format!("Invalid syntax: {explanation}"), 1),
                None => ("Invalid syntax".into(), 1),
            },
        };
        anyhow!(self.show(
            offset..offset + width,
            &cause,
            hint(error, language, &self.text)
        ))
    }

    fn show(&self, bytes: Range<usize>, cause: &str, hint: Option<String>) -> String {
        let next = self
            .files
            .partition_point(|&(_, start)| start <= bytes.start);
        let (name, start) = self.files[..next]
            .last()
            .map_or(("query", 0), |(name, start)| (name, *start));
        let (text, offset) = (&self.text[start..], bytes.start - start);
        let before = &text[..offset];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().len() + 1;
        let hint = hint.map_or(String::new(), |hint| format!(" {}", printable(&hint)));
        let place = excerpt(name, text, offset..offset + bytes.len());
        format!(
            "Query error at {line}:{column}. {}\n{place}{hint}",
            printable(cause)
        )
    }

    /// The offset of the first character on a row that is not white space.
    fn start_of_row(&self, row: usize) -> usize {
        let start: usize = self
            .text
            .split_inclusive('\n')
            .take(row)
            .map(str::len)
            .sum();
        self.text.len() - self.text[start..].trim_start().len()
    }

    fn add(&mut self, name: String, text: &str) {
        self.files.push((name, self.text.len()));
        self.text += text;
        if !text.is_empty() && !text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}

/// What can lie between the node at `offset` and the one that it is written in, if it is no child of that.
pub fn between(language: &Language, source: &str, offset: usize) -> Option<String> {
    const MOST_SHOWN: usize = 4;
    let nested =
        |kinds: &Vec<String>| format!("({} …{}", kinds.join(" ("), ")".repeat(kinds.len()));
    let routes = Query::nodes_between(language, source, offset);
    let shown = Vec::from_iter(routes.iter().take(MOST_SHOWN).map(nested));
    let more = if routes.len() > MOST_SHOWN {
        " or others"
    } else {
        ""
    };
    (!shown.is_empty()).then(|| {
        format!(
            "in between lies {}{more}; #has-ancestor? allows any depth",
            shown.join(" or ")
        )
    })
}

/// What was probably meant, where a query has this error.
fn hint(error: &QueryError, language: &Language, source: &str) -> Option<String> {
    let before = source.get(..error.offset)?;
    let name = (error.message.strip_prefix('"')).and_then(|rest| rest.strip_suffix('"'));
    let is_named = !before.ends_with('"');
    match (&error.kind, name) {
        (QueryErrorKind::NodeType, Some(name))
            if language.id_for_node_kind(name, !is_named) != 0 =>
        {
            Some(match is_named {
                true => format!("did you mean `\"{name}\"`? It is an anonymous node"),
                false => format!("did you mean `({name})`? It is a named node"),
            })
        }
        (QueryErrorKind::NodeType, Some(name)) if is_named && name.starts_with('_') => {
            Some("a hidden rule makes no node, unless it is listed in `supertypes`".into())
        }
        (QueryErrorKind::Syntax, _) => {
            let stem = before.trim_end_matches(|it: char| it.is_alphanumeric() || it == '-');
            (stem.ends_with("(#") && stem != before)
                .then(|| "a predicate's name ends in `?` or `!`".into())
        }
        _ => (error.nearest_name(language, source)).map(|name| format!("did you mean `{name}`?")),
    }
}
