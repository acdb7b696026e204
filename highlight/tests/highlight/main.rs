//! Highlighting and tags through the public API. The comparison with Tree-sitter is in `test/`.

mod assertions;
mod highlights;
mod injections;
mod ranges;
mod render;
mod tags;

use treewright::{Language, Parser, Tree};
use treewright_highlight::{Error, HighlightConfiguration, HighlightEvent, Highlighter};

const NAMES: &[&str] = &[
    "a",
    "b",
    "c",
    "a.b",
    "number",
    "string",
    "tag",
    "variable",
    "parameter",
];

fn javascript() -> Language {
    tree_sitter_javascript::LANGUAGE.into()
}

fn parse(language: &Language, source: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(language).unwrap();
    parser.parse(source, None).unwrap()
}

/// A configuration that is named after its language and knows [`NAMES`].
fn config(
    language: Language,
    highlights: &str,
    injections: &str,
    locals: &str,
) -> HighlightConfiguration {
    let name = language.name().unwrap_or("unnamed").to_owned();
    let mut config =
        HighlightConfiguration::new(language, name, highlights, injections, locals).unwrap();
    config.configure(NAMES);
    config
}

/// The text with each highlight as `«name text»`. The first configuration is the text's own.
fn marked(configs: &[&HighlightConfiguration], source: &str) -> String {
    let find = |name: &str| configs.iter().copied().find(|it| it.language_name == name);
    let mut highlighter = Highlighter::new();
    let events = highlighter.highlight(configs[0], source.as_bytes(), None, None, find);
    mark(events.unwrap(), source)
}

fn mark(events: impl Iterator<Item = Result<HighlightEvent, Error>>, source: &str) -> String {
    let text = |event: Result<_, _>| match event.unwrap() {
        HighlightEvent::HighlightStart(highlight) => format!("«{} ", NAMES[highlight.0]),
        HighlightEvent::Source { start, end } => source[start..end].to_owned(),
        HighlightEvent::HighlightEnd => "»".to_owned(),
    };
    events.map(text).collect()
}
