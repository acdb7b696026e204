//! Each grammar's compiled queries. They are made on first use, by whichever thread needs them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::{Mutex, OnceLock};

use anyhow::{Result, anyhow};
use treewright::{PredicateFault, Query};
use treewright_highlight::tags::TagsConfiguration;
use treewright_highlight::{
    Error, HighlightConfiguration, HighlightEvent, Highlighter, MAX_INJECTION_DEPTH,
};
use treewright_loader::{Grammar, Origin, QueryKind};

use super::{Matches, QueryFiles};
use crate::console;
use crate::languages::Languages;

pub struct Configurations<'a> {
    languages: &'a Languages,
    names: HighlightNames<'a>,
    /// Query files that stand in for those of a file's own grammar, but not of injected ones.
    replacements: &'a [PathBuf],
    slots: Vec<Slot<'a>>,
}

/// What a highlight is an index into.
pub enum HighlightNames<'a> {
    Theme(&'a [String]),
    /// The captures of all the queries compiled so far.
    Captures(&'a Mutex<Vec<String>>),
}

struct Slot<'a> {
    grammar: &'a Grammar,
    highlights: OnceLock<Result<HighlightConfiguration>>,
    replaced_highlights: OnceLock<Result<HighlightConfiguration>>,
    tags: OnceLock<Result<TagsConfiguration>>,
}

pub type Events<'a> = &'a mut dyn Iterator<Item = Result<HighlightEvent, Error>>;

impl<'a> Configurations<'a> {
    pub fn new(
        languages: &'a Languages,
        names: HighlightNames<'a>,
        replacements: &'a [PathBuf],
    ) -> Self {
        let slot = |grammar| Slot {
            grammar,
            highlights: OnceLock::new(),
            replaced_highlights: OnceLock::new(),
            tags: OnceLock::new(),
        };
        let slots = languages.loader().grammars().map(slot).collect();
        Self {
            languages,
            names,
            replacements,
            slots,
        }
    }

    /// The configuration for a file in this grammar.
    pub fn highlights(&self, grammar: &Grammar) -> Result<&HighlightConfiguration> {
        if self.replacements.is_empty() {
            return self.own_highlights(grammar);
        }
        let compile = || self.compile_highlights(grammar, self.replacements);
        shared(self.slot(grammar).replaced_highlights.get_or_init(compile))
    }

    /// Highlights a text with the languages injected in it, and gives the events to `consume`.
    pub fn highlight<T>(
        &self,
        grammar: &Grammar,
        name: &str,
        text: &[u8],
        consume: impl FnOnce(Events) -> Result<T, Error>,
    ) -> Result<(T, Matches)> {
        let config = self.highlights(grammar)?;
        let look_up = |language: &str| {
            let injected = self.languages.loader().by_injection(language)?;
            if ptr::eq(injected, grammar) {
                return Some(config);
            }
            let warn = |error: &_| {
                console::warning(format_args!(
                    "the {} in {name} is not highlighted: {error}",
                    injected.name()
                ));
            };
            self.own_highlights(injected).inspect_err(warn).ok()
        };
        // Every comment may ask for the same language, and a lookup runs each grammar's regex.
        let mut known = HashMap::<String, _>::new();
        let find = move |language: &str| match known.get(language) {
            Some(&config) => config,
            None => *known
                .entry(language.to_owned())
                .or_insert(look_up(language)),
        };
        let mut highlighter = Highlighter::new();
        let result = consume(&mut highlighter.highlight(config, text, None, None, find)?);
        let result = result.map_err(|error| match error {
            // A closed pipe must stay recognisable.
            Error::Io(error) => anyhow!(error),
            error => anyhow!(error),
        })?;
        if highlighter.did_exceed_injection_limit() {
            console::warning(format_args!(
                "some injections in {name} are not highlighted: they are over {MAX_INJECTION_DEPTH} deep, or repeat the same text too often"
            ));
        }
        Ok((
            result,
            Matches::over_limit_if(highlighter.did_exceed_match_limit()),
        ))
    }

    pub fn tags(&self, grammar: &Grammar) -> Result<&TagsConfiguration> {
        shared(
            self.slot(grammar)
                .tags
                .get_or_init(|| self.compile_tags(grammar)),
        )
    }

    fn own_highlights(&self, grammar: &Grammar) -> Result<&HighlightConfiguration> {
        shared(
            self.slot(grammar)
                .highlights
                .get_or_init(|| self.compile_highlights(grammar, &[])),
        )
    }

    fn slot(&self, grammar: &Grammar) -> &Slot<'a> {
        let slot = self
            .slots
            .iter()
            .find(|slot| ptr::eq(slot.grammar, grammar));
        slot.expect("every grammar comes from the loader")
    }

    fn compile_highlights(
        &self,
        grammar: &Grammar,
        replacements: &[PathBuf],
    ) -> Result<HighlightConfiguration> {
        let read =
            |kind| match Vec::from_iter(replacements.iter().filter(|path| kind_of(path) == kind)) {
                paths if paths.is_empty() => QueryFiles::of_grammar(grammar, kind),
                paths => QueryFiles::read(&paths),
            };
        let injections = read(QueryKind::Injections)?;
        let (locals, highlights) = (read(QueryKind::Locals)?, read(QueryKind::Highlights)?);
        if highlights.text().is_empty() && injections.text().is_empty() {
            console::warning(format_args!(
                "the grammar {} has no queries/highlights.scm",
                grammar.name()
            ));
        }
        let language = self.languages.for_grammar(grammar)?;
        let config = HighlightConfiguration::new(
            language.clone(),
            grammar.name(),
            highlights.text(),
            injections.text(),
            locals.text(),
        );
        let files = QueryFiles::join(&[&injections, &locals, &highlights]);
        let mut config = config.map_err(|error| files.explain(&language, &error))?;
        let faults = config.read_editor_predicates();
        if is_in_the_works(grammar) || !replacements.is_empty() {
            warn_of_predicates(&files, &config.query, &faults);
        }
        match self.names {
            HighlightNames::Theme(names) => config.configure(names),
            HighlightNames::Captures(names) => {
                let mut names = names.lock().expect("no thread has panicked");
                names.extend(config.names().iter().map(|&name| name.to_owned()));
                config.configure(&names);
            }
        }
        Ok(config)
    }

    fn compile_tags(&self, grammar: &Grammar) -> Result<TagsConfiguration> {
        let locals = QueryFiles::of_grammar(grammar, QueryKind::Locals)?;
        let tags = QueryFiles::of_grammar(grammar, QueryKind::Tags)?;
        let name = grammar.name();
        let language = self.languages.for_grammar(grammar)?;
        let files = QueryFiles::join(&[&locals, &tags]);
        let mut config = match TagsConfiguration::new(language.clone(), tags.text(), locals.text())
        {
            Err(Error::Query(error)) => return Err(files.explain(&language, &error)),
            other => other?,
        };
        let faults = config.query.read_editor_predicates();
        if !is_in_the_works(grammar) {
            return Ok(config);
        }
        warn_of_predicates(&files, &config.query, &faults);
        for capture in config.unknown_capture_names() {
            console::warning(format_args!(
                "@{capture} in the tags query of {name} is ignored: it is not @name, @doc, @ignore, @definition.KIND or @reference.KIND"
            ));
        }
        Ok(config)
    }
}

/// Whether the user is likely to be its author, who can mend its queries.
fn is_in_the_works(grammar: &Grammar) -> bool {
    grammar.origin() == Origin::Local
}

/// Tree-sitter accepts any predicate, so here one that cannot be evaluated is no error.
fn warn_of_predicates(files: &QueryFiles, query: &Query, faults: &[PredicateFault]) {
    let mut seen = HashSet::new();
    for fault in faults
        .iter()
        .filter(|it| it.is_unevaluated() && seen.insert(&it.operator))
    {
        console::warning(format_args!(
            "{} it is taken to be true",
            files.explain_predicate(query, fault)
        ));
    }
}

/// A query's job, by its file's name.
fn kind_of(path: &Path) -> QueryKind {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let mut others = [QueryKind::Injections, QueryKind::Locals, QueryKind::Tags].into_iter();
    let is_named = |kind: &QueryKind| name.contains(kind.file_name().trim_end_matches(".scm"));
    others.find(is_named).unwrap_or(QueryKind::Highlights)
}

fn shared<T>(result: &Result<T>) -> Result<&T> {
    result.as_ref().map_err(|error| anyhow!("{error:#}"))
}
