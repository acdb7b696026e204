//! A program written for Tree-sitter's crates, 0.26 or 0.27, which must print the same when they are patched.
//!
//! usage: render html|tags|api|sound LANGUAGE FILE...

use std::error::Error;
use std::io::Write;

use tree_sitter::{
    InputEdit, Language, Node, Parser, Point, Query, QueryCapture, QueryCursor, QueryMatch,
    StreamingIterator, ffi,
};
use tree_sitter_highlight::{HighlightConfiguration, Highlighter, HtmlRenderer};
use tree_sitter_tags::{TagsConfiguration, TagsContext};
use {
    tree_sitter_css as css, tree_sitter_html as html, tree_sitter_javascript as js,
    tree_sitter_python as py, tree_sitter_rust as rs,
};

type Outcome = Result<(), Box<dyn Error>>;

const NAMES: [&str; 14] = [
    "attribute",
    "comment",
    "constant",
    "constructor",
    "function",
    "function.builtin",
    "keyword",
    "number",
    "operator",
    "property",
    "string",
    "tag",
    "type",
    "variable.parameter",
];

unsafe extern "C" {
    /// As older grammar crates declare it.
    fn tree_sitter_python() -> Language;
}

/// A language with its queries for highlights, injections, locals and tags.
fn grammar(name: &str) -> (Language, [&'static str; 4]) {
    match name {
        "css" => (css::LANGUAGE.into(), [css::HIGHLIGHTS_QUERY, "", "", ""]),
        "html" => (
            Language::new(html::LANGUAGE),
            [html::HIGHLIGHTS_QUERY, html::INJECTIONS_QUERY, "", ""],
        ),
        "javascript" => (
            js::LANGUAGE.into(),
            [
                js::HIGHLIGHT_QUERY,
                js::INJECTIONS_QUERY,
                js::LOCALS_QUERY,
                js::TAGS_QUERY,
            ],
        ),
        // SAFETY: the function returns a static language.
        "python" => (
            unsafe { tree_sitter_python() },
            [py::HIGHLIGHTS_QUERY, "", "", py::TAGS_QUERY],
        ),
        _ => {
            let raw: *const ffi::TSLanguage = Language::new(rs::LANGUAGE).into_raw();
            // SAFETY: it has just come from `into_raw`.
            (
                unsafe { Language::from_raw(raw) },
                [
                    rs::HIGHLIGHTS_QUERY,
                    rs::INJECTIONS_QUERY,
                    "",
                    rs::TAGS_QUERY,
                ],
            )
        }
    }
}

fn print_html(name: &str, texts: &[Vec<u8>], out: &mut impl Write) -> Outcome {
    let mut configs = Vec::new();
    for name in [name, "css", "javascript"] {
        let (language, [highlights, injections, locals, _]) = grammar(name);
        let mut config =
            HighlightConfiguration::new(language, name, highlights, injections, locals)?;
        config.configure(&NAMES);
        configs.push(config);
    }
    let mut highlighter = Highlighter::new();
    highlighter.parser().set_language(&configs[0].language)?;
    for text in texts {
        let inject = |name: &str| configs.iter().find(|it| it.language_name == name);
        #[cfg(feature = "new-api")]
        let events = highlighter.highlight(
            &configs[0],
            text,
            Some(ffi::TSInputEncodingUTF8),
            None,
            inject,
        )?;
        #[cfg(not(feature = "new-api"))]
        let events = highlighter.highlight(&configs[0], text, None, inject)?;
        let mut renderer = HtmlRenderer::new();
        renderer.render(events, text, &|it, html| {
            html.extend(format!("class='{}'", NAMES[it.0]).bytes())
        })?;
        writeln!(
            out,
            "{} lines, the last at {:?}",
            renderer.lines().count(),
            renderer.line_offsets.last()
        )?;
        out.write_all(String::from_utf8(renderer.html)?.as_bytes())?;
    }
    Ok(())
}

fn print_tags(name: &str, texts: &[Vec<u8>], out: &mut impl Write) -> Outcome {
    let (language, [_, _, locals, tags]) = grammar(name);
    let refusal = TagsConfiguration::new(language.clone(), "(identifier) @other", "").err();
    assert_eq!(
        refusal,
        Some(tree_sitter_tags::Error::InvalidCapture("other".into()))
    );
    let (config, mut context) = (
        TagsConfiguration::new(language, tags, locals)?,
        TagsContext::new(),
    );
    for text in texts {
        for tag in context.generate_tags(&config, text, None)?.0 {
            let tag = tag?;
            let kind = config.syntax_type_name(tag.syntax_type_id);
            writeln!(
                out,
                "{kind} {:?} {:?} {:?} {:?}",
                tag.name_range, tag.range, tag.span, tag.docs
            )?;
        }
    }
    Ok(())
}

fn captures_of<'a, 'tree>(found: &'a QueryMatch<'_, 'tree>) -> &'a [QueryCapture<'tree>] {
    #[cfg(feature = "new-api")]
    return found.captures();
    #[cfg(not(feature = "new-api"))]
    found.captures
}

fn print_node(node: Node<'_>, out: &mut impl Write) -> Outcome {
    #[cfg(not(feature = "new-api"))]
    let _: (&'static str, usize) = (node.kind(), node.child_count());
    let named = node
        .children(&mut node.walk())
        .filter(Node::is_named)
        .count();
    writeln!(
        out,
        "{node:?} {} {named} of {} {:?}",
        node.grammar_name(),
        node.child_count(),
        node.field_name_for_child(0)
    )?;
    node.named_children(&mut node.walk())
        .try_for_each(|child| print_node(child, out))
}

fn print_api(name: &str, texts: &[Vec<u8>], out: &mut impl Write) -> Outcome {
    let (language, [highlights, ..]) = grammar(name);
    let (query, mut cursor, mut parser) = (
        Query::new(&language, highlights)?,
        QueryCursor::new(),
        Parser::new(),
    );
    parser.set_language(&language)?;
    let inferred = py::LANGUAGE.into();
    Query::new(&inferred, "(module)")?;
    Parser::new().set_language(&inferred)?;
    let mut first = Vec::from_iter(
        language
            .lookahead_iterator(1)
            .ok_or("no state")?
            .iter_names()
            .map(str::to_owned),
    );
    first.sort();
    writeln!(
        out,
        "{:?} {:?} {first:?}",
        language.name(),
        language.field_name_for_id(1)
    )?;
    for text in texts {
        let mut tree = parser.parse(&text[..], None).ok_or("no tree")?;
        let (start_position, new_end_position) = (Point::new(0, 0), Point::new(1, 0));
        tree.edit(&InputEdit {
            start_byte: 0,
            old_end_byte: 0,
            new_end_byte: 1,
            start_position,
            old_end_position: start_position,
            new_end_position,
        });
        let text = [b"\n", &text[..]].concat();
        // Tree-sitter's reparse of broken text can differ from its fresh parse.
        let old = Some(&tree).filter(|it| !it.root_node().has_error());
        let tree = parser.parse(&text, old).ok_or("no tree")?;
        print_node(tree.root_node(), out)?;

        let mut lines = Vec::new();
        let mut matches =
            cursor
                .set_byte_range(0..20_000)
                .matches(&query, tree.root_node(), &text[..]);
        while let Some(found) = matches.next() {
            lines.push(format!("{} {:?}", found.pattern_index, captures_of(found)));
        }
        drop(matches);
        let pieces = |node: Node<'_>| text[node.byte_range()].chunks(3);
        let mut captures = cursor.captures(&query, tree.root_node(), pieces);
        while let Some((found, index)) = captures.next() {
            lines.push(format!("{:?}", captures_of(found)[*index]));
            found.remove();
        }
        // Captures that start at one byte may come in any order.
        lines.sort();
        writeln!(out, "{}", lines.join("\n"))?;
    }
    Ok(())
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [job, name, files @ ..] = &arguments[..] else {
        return Err("usage: render html|tags|api|sound LANGUAGE FILE...".into());
    };
    let texts = files
        .iter()
        .map(std::fs::read)
        .collect::<Result<Vec<_>, _>>()?;
    let out = &mut std::io::BufWriter::new(std::io::stdout().lock());
    match job.as_str() {
        "html" => print_html(name, &texts, out),
        "tags" => print_tags(name, &texts, out),
        "sound" => {
            let mut parser = Parser::new();
            parser.set_language(&grammar(name).0)?;
            let mut is_sound = |text| {
                parser
                    .parse(text, None)
                    .is_some_and(|it| !it.root_node().has_error())
            };
            let mut sound = files.iter().zip(&texts).filter(|(_, text)| is_sound(*text));
            Ok(sound.try_for_each(|(file, _)| writeln!(out, "{file}"))?)
        }
        _ => print_api(name, &texts, out),
    }
}
