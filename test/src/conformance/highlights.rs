//! Highlight events and tags, against those of the `tree-sitter-highlight` and `tree-sitter-tags`
//! crates with the published `parser.c`.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;
use std::fmt::Debug;

use anyhow::{Context, Result};
use treewright_highlight::tags::{Tag, TagsConfiguration, TagsContext};
use treewright_highlight::{Highlight, HighlightConfiguration, HighlightEvent, Highlighter};
use treewright_loader::{Loader, Options, QueryKind};

use super::{Score, Tools};
use crate::grammar::Grammar;
use crate::stock;

/// Every grammar of the run, each with its highlight queries compiled for both sides on first use.
struct Configurations<'a> {
    grammars: &'a [Grammar],
    /// Chooses among them for injections.
    loader: Loader,
    /// Every capture's own name, so that no difference hides behind a theme.
    names: Vec<String>,
    compiled: Vec<OnceCell<Result<Pair>>>,
}

struct Pair {
    ours: HighlightConfiguration,
    stock: tree_sitter_highlight::HighlightConfiguration,
}

pub(super) fn events(grammar: &Grammar, tools: &Tools) -> Result<Vec<Score>> {
    let configurations = Configurations::new(tools.grammars)?;
    let index = tools
        .grammars
        .iter()
        .position(|other| other.name == grammar.name);
    let own = configurations.get(index.context("the grammar is not in the run")?)?;
    let mut plain = Score::new("Samples without errors, in one language");
    let mut mixed = Score::new("With injections");
    let mut broken = Score::new("Samples with errors");
    for sample in grammar.samples()? {
        let has_injections = Cell::new(false);
        let find = |name: &str| {
            let pair = configurations.injected(name)?;
            has_injections.set(true);
            Some(pair)
        };
        let expected = tree_sitter_highlight::Highlighter::new()
            .highlight(&own.stock, &sample.text, None, None, |name| {
                Some(&find(name)?.stock)
            })?
            .map(|event| event.map(export_event))
            .collect::<Result<Vec<_>, _>>()?;
        let actual = Highlighter::new()
            .highlight(&own.ours, &sample.text, None, None, |name| {
                Some(&find(name)?.ours)
            })?
            .collect::<Result<Vec<_>, _>>()?;

        let has_error = stock::parse(&own.stock.language, &sample.text)
            .root_node()
            .has_error();
        let score = match (has_error, has_injections.get()) {
            (true, _) => &mut broken,
            (false, true) => &mut mixed,
            (false, false) => &mut plain,
        };
        score.add(&sample.name, difference(&actual, &expected));
    }
    // A grammar that could not be built would leave both sides alike without its injections.
    for index in
        (0..tools.grammars.len()).filter(|&index| configurations.compiled[index].get().is_some())
    {
        configurations.get(index)?;
    }
    Ok(vec![plain, mixed, broken])
}

pub(super) fn tags(grammar: &Grammar, _: &Tools) -> Result<Vec<Score>> {
    let (tags, locals) = (
        grammar.query(QueryKind::Tags)?,
        grammar.query(QueryKind::Locals)?,
    );
    if tags.is_empty() {
        return Ok(Vec::new());
    }
    let ours = TagsConfiguration::new(grammar.tables()?, &tags, &locals)?;
    // Stock refuses a query with a capture that means nothing, where we pass over the capture.
    let known = ours
        .unknown_capture_names()
        .fold(tags.clone(), |text, name| {
            text.replace(&format!("@{name}"), "")
        });
    let stock =
        tree_sitter_tags::TagsConfiguration::new(grammar.published()?.into(), &known, &locals)?;

    let mut clean = Score::new("Samples without errors");
    let mut broken = Score::new("Samples with errors");
    let mut context = tree_sitter_tags::TagsContext::new();
    for sample in grammar.samples()? {
        let (expected, has_error) = context.generate_tags(&stock, &sample.text, None)?;
        let mut expected = expected
            .map(|tag| tag.map(export_tag))
            .collect::<Result<Vec<_>, _>>()?;
        // What `@ignore` leaves behind at the end of a file.
        expected.retain(|tag| tag.range.start != usize::MAX);
        let (actual, _) = TagsContext::new().generate_tags(&ours, &sample.text, None)?;
        let actual = actual.collect::<Result<Vec<_>, _>>()?;
        let score = if has_error { &mut broken } else { &mut clean };
        score.add(&sample.name, difference(&actual, &expected));
    }
    Ok(vec![clean, broken])
}

impl<'a> Configurations<'a> {
    fn new(grammars: &'a [Grammar]) -> Result<Self> {
        let (mut loader, mut names) = (Loader::new(Options::default()), BTreeSet::new());
        for grammar in grammars {
            loader.add_directory(&grammar.dir)?;
            for rest in grammar.query(QueryKind::Highlights)?.split('@').skip(1) {
                let name = rest
                    .split(|it: char| !it.is_alphanumeric() && it != '.')
                    .next();
                names.extend(name.filter(|name| !name.is_empty()).map(str::to_owned));
            }
        }
        let compiled = grammars.iter().map(|_| OnceCell::new()).collect();
        Ok(Self {
            grammars,
            loader,
            names: names.into_iter().collect(),
            compiled,
        })
    }

    fn injected(&self, name: &str) -> Option<&Pair> {
        let dir = self.loader.by_injection(name)?.dir()?;
        self.get(
            self.grammars
                .iter()
                .position(|grammar| grammar.dir == dir)?,
        )
        .ok()
    }

    fn get(&self, index: usize) -> Result<&Pair> {
        let compiled = self.compiled[index].get_or_init(|| self.compile(&self.grammars[index]));
        compiled
            .as_ref()
            .map_err(|error| anyhow::anyhow!("{error:#}"))
    }

    fn compile(&self, grammar: &Grammar) -> Result<Pair> {
        let mut ours = grammar.highlights()?;
        let mut stock = tree_sitter_highlight::HighlightConfiguration::new(
            grammar.published()?.into(),
            &grammar.name,
            &grammar.query(QueryKind::Highlights)?,
            &grammar.query(QueryKind::Injections)?,
            &grammar.query(QueryKind::Locals)?,
        )?;
        ours.configure(&self.names);
        stock.configure(&self.names);
        Ok(Pair { ours, stock })
    }
}

fn export_event(event: tree_sitter_highlight::HighlightEvent) -> HighlightEvent {
    use tree_sitter_highlight::HighlightEvent as Stock;
    match event {
        Stock::Source { start, end } => HighlightEvent::Source { start, end },
        Stock::HighlightStart(highlight) => HighlightEvent::HighlightStart(Highlight(highlight.0)),
        Stock::HighlightEnd => HighlightEvent::HighlightEnd,
    }
}

fn export_tag(tag: tree_sitter_tags::Tag) -> Tag {
    Tag {
        range: tag.range,
        name_range: tag.name_range,
        line_range: tag.line_range,
        span: stock::export_point(tag.span.start)..stock::export_point(tag.span.end),
        utf16_column_range: tag.utf16_column_range,
        docs: tag.docs,
        is_definition: tag.is_definition,
        syntax_type_id: tag.syntax_type_id,
    }
}

/// The first difference, with an item on each side of it.
fn difference<T: Debug + PartialEq>(actual: &[T], expected: &[T]) -> Option<String> {
    let same = actual
        .iter()
        .zip(expected)
        .take_while(|(left, right)| left == right)
        .count();
    let [ours, stock] =
        [actual, expected].map(|items| &items[same.saturating_sub(1)..items.len().min(same + 2)]);
    (actual != expected).then(|| format!("{ours:?}, but stock has {stock:?}"))
}
