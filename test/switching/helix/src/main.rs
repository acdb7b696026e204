//! Opens files as Helix does, edits them, and prints their highlights after each edit.
//!
//! usage: helix LANGUAGE FILE...

use std::error::Error;
use std::io::Write;
use std::time::Duration;

use ropey::Rope;
use tree_house::highlighter::{Highlight, HighlightEvent, Highlighter};
use tree_house::tree_sitter::{InputEdit, Point};
use tree_house::{InjectionLanguageMarker, Language, LanguageConfig, LanguageLoader, Syntax};
use {
    tree_sitter_css as css, tree_sitter_html as html, tree_sitter_javascript as js,
    tree_sitter_python as py, tree_sitter_rust as rs,
};

const TIMEOUT: Duration = Duration::from_secs(60);
const EDITS: usize = 10;
const SCREEN_BYTES: u32 = 3000;

struct Loader(Vec<(&'static str, LanguageConfig)>);

impl Loader {
    fn new() -> Result<Self, Box<dyn Error>> {
        let grammars = [
            ("css", css::LANGUAGE, [css::HIGHLIGHTS_QUERY, "", ""]),
            (
                "html",
                html::LANGUAGE,
                [html::HIGHLIGHTS_QUERY, html::INJECTIONS_QUERY, ""],
            ),
            (
                "javascript",
                js::LANGUAGE,
                [js::HIGHLIGHT_QUERY, "", js::LOCALS_QUERY],
            ),
            ("python", py::LANGUAGE, [py::HIGHLIGHTS_QUERY, "", ""]),
            (
                "rust",
                rs::LANGUAGE,
                [rs::HIGHLIGHTS_QUERY, rs::INJECTIONS_QUERY, ""],
            ),
        ];
        let (mut configs, mut names) = (Vec::new(), Vec::new());
        for (name, grammar, [highlights, injections, locals]) in grammars {
            let config = LanguageConfig::new(grammar.try_into()?, highlights, injections, locals)?;
            config.configure(|name| {
                names.push(name.to_owned());
                Some(Highlight::new(
                    names.iter().position(|it| it == name)? as u32
                ))
            });
            configs.push((name, config));
        }
        Ok(Self(configs))
    }
}

impl LanguageLoader for Loader {
    fn language_for_marker(&self, marker: InjectionLanguageMarker<'_>) -> Option<Language> {
        let InjectionLanguageMarker::Name(name) = marker else {
            return None;
        };
        Some(Language(self.0.iter().position(|it| it.0 == name)? as u32))
    }

    fn get_config(&self, language: Language) -> Option<&LanguageConfig> {
        Some(&self.0[language.idx()].1)
    }
}

/// Prints each offset at which the stack of highlights or the layer changes.
fn print(
    syntax: &Syntax,
    text: &Rope,
    loader: &Loader,
    bytes: std::ops::Range<u32>,
    out: &mut impl Write,
) -> std::io::Result<()> {
    let mut highlighter = Highlighter::new(syntax, text.slice(..), loader, bytes.clone());
    let mut stack = Vec::new();
    while highlighter.next_event_offset() < bytes.end {
        let at = highlighter.next_event_offset();
        let (event, highlights) = highlighter.advance();
        if event == HighlightEvent::Refresh {
            stack.clear();
        }
        stack.extend(highlights.map(|it| it.idx()));
        if at >= bytes.start && highlighter.next_event_offset() > at {
            let language = syntax
                .layer(syntax.layer_for_byte_range(at, at + 1))
                .language;
            writeln!(out, "{at} {} {stack:?}", loader.0[language.idx()].0)?;
        }
    }
    Ok(())
}

/// Replaces some bytes. Like Helix, it gives no points.
fn replace(text: &mut Rope, bytes: std::ops::Range<usize>, inserted: &str) -> InputEdit {
    let start = text.byte_to_char(bytes.start);
    text.remove(start..text.byte_to_char(bytes.end));
    text.insert(start, inserted);
    InputEdit {
        start_byte: bytes.start as u32,
        old_end_byte: bytes.end as u32,
        new_end_byte: (bytes.start + inserted.len()) as u32,
        start_point: Point::ZERO,
        old_end_point: Point::ZERO,
        new_end_point: Point::ZERO,
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let (loader, mut arguments) = (Loader::new()?, std::env::args().skip(1));
    let name = arguments.next().ok_or("usage: helix LANGUAGE FILE...")?;
    let language = loader
        .language_for_marker(InjectionLanguageMarker::Name(&name))
        .ok_or("no such language")?;
    let out = &mut std::io::BufWriter::new(std::io::stdout().lock());
    for file in arguments {
        let mut text = Rope::from_str(&String::from_utf8_lossy(&std::fs::read(&file)?));
        let mut syntax = Syntax::new(text.slice(..), language, TIMEOUT, &loader)
            .map_err(|error| format!("{error:?}"))?;
        writeln!(out, "== {file}")?;
        print(&syntax, &text, &loader, 0..text.len_bytes() as u32, out)?;
        for edit in 0..EDITS {
            let at = text.line_to_byte(text.len_lines() * edit / EDITS);
            // A blank line, a name that is typed and taken away, and then the highlights around it.
            for (removed, inserted) in [(at..at, "\n"), (at..at, "x("), (at..at + 2, "")] {
                let edits = [replace(&mut text, removed, inserted)];
                syntax
                    .update(text.slice(..), TIMEOUT, &edits, &loader)
                    .map_err(|error| format!("{error:?}"))?;
            }
            writeln!(out, "== edit at {at}")?;
            let screen = (at as u32).saturating_sub(SCREEN_BYTES / 2)
                ..(at as u32 + SCREEN_BYTES / 2).min(text.len_bytes() as u32);
            print(&syntax, &text, &loader, screen, out)?;
        }
    }
    Ok(())
}
