//! Repair, diagnostics and highlighting, which only the larger module has.

use std::cell::RefCell;

use treewright::raw::HeldTree;
use treewright::{Encoding, Language, Parser, Query};
use treewright_highlight::{
    Error, Highlight, HighlightConfiguration, HighlightEvent, Highlighter, HtmlRenderer,
    escape_html,
};

use crate::exchange::{Input, Output};
use crate::{host, query};

thread_local! {
    /// The captures of all highlighters, which a `Highlight` is an index into.
    static NAMES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn parser_set_repair(parser: &mut Parser, is_on: bool) {
    parser.set_repair(is_on);
}

fn utf16_input() -> Vec<u8> {
    Input::take()
        .units()
        .into_iter()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// The input is the tree's text. `diagnostics.ts` reads the output.
#[unsafe(no_mangle)]
extern "C" fn tree_diagnose(tree: &HeldTree, most: usize) -> *const u32 {
    let found = Parser::new().diagnose_slice(&utf16_input(), Encoding::Utf16Le, tree.get(), most);
    let mut output = Output::new();
    output.list(found, |output, error| {
        output
            .text(&error.to_string())
            .range(error.range)
            .text(&error.found.kind);
        output.list(&error.expected, |output, token| {
            _ = output.text(&token.kind)
        });
        output.list(&error.construct, |output, node| {
            _ = output.text(&node.kind).range(node.range)
        });
        output.list(&error.repairs, |output, repair| {
            output
                .text(&repair.to_string())
                .list(&repair.edits, |output, edit| {
                    _ = output.range(edit.range).text(&edit.text)
                });
        });
    });
    output.finish()
}

/// The input has the highlights, the injections and the locals. The output is a pointer and the names of all
/// highlights so far. Or it is 0, the index of the faulty query and an error.
#[unsafe(no_mangle)]
extern "C" fn highlighter_new(language: &Language) -> *const u32 {
    let (mut input, mut output) = (Input::take(), Output::new());
    let queries = [(); 3].map(|()| input.text());
    let ([highlights, injections, locals], name) = (&queries, language.name().unwrap_or_default());
    match HighlightConfiguration::new(language.clone(), name, highlights, injections, locals) {
        Ok(mut configuration) => NAMES.with_borrow_mut(|names| {
            configuration.read_editor_predicates();
            for &name in configuration.names() {
                if !name.starts_with('_') && !names.iter().any(|known| known == name) {
                    names.push(name.into());
                }
            }
            // Another highlighter's name must not fit a capture of this one.
            let own = |name: &String| {
                if configuration.names().contains(&name.as_str()) {
                    name.clone()
                } else {
                    "\0".into()
                }
            };
            let own = Vec::from_iter(names.iter().map(own));
            configuration.configure(&own);
            output
                .word(Box::into_raw(Box::new(configuration)).addr())
                .list(&*names, |output, name| _ = output.text(name));
        }),
        // They were compiled as one text, so this finds the faulty one, for an offset of its own.
        Err(joined) => {
            let own = (0..3)
                .find_map(|index| Some((index, Query::new(language, &queries[index]).err()?)));
            let (index, error) = own.unwrap_or((0, joined));
            query::describe_error(output.word(0).word(index), &error, &queries[index]);
        }
    }
    output.finish()
}

#[unsafe(no_mangle)]
extern "C" fn highlighter_delete(_: Box<HighlightConfiguration>) {}

fn injected<'a>(name: &str) -> Option<&'a HighlightConfiguration> {
    // SAFETY: the host only reads the name, and gives null or a highlighter that outlives this call.
    unsafe {
        host::injected(name.as_ptr(), name.len())
            .cast::<HighlightConfiguration>()
            .as_ref()
    }
}

/// The input is the tree's text. The output has the start, the end and the index of each highlight, from the
/// first to start. It is null if the tree is not of this text and language.
#[unsafe(no_mangle)]
extern "C" fn highlighter_spans(
    configuration: &HighlightConfiguration,
    tree: &HeldTree,
    start: usize,
    end: usize,
) -> *const u32 {
    let (text, mut highlighter, mut output) = (utf16_input(), Highlighter::new(), Output::new());
    let mut write = || -> Result<(), Error> {
        let (mut open, mut at) = (Vec::new(), start);
        for event in highlighter.highlight_encoded_range(
            configuration,
            tree.get(),
            (&text, Encoding::Utf16Le),
            start..end,
            None,
            injected,
        )? {
            match event? {
                HighlightEvent::Source { end, .. } => at = end,
                HighlightEvent::HighlightStart(Highlight(index)) => {
                    open.push(output.word(at).0.len());
                    output.word(at).word(index);
                }
                HighlightEvent::HighlightEnd => open
                    .pop()
                    .into_iter()
                    .for_each(|end| output.0[end] = at as u32),
            }
        }
        Ok(())
    };
    write().map_or(std::ptr::null(), |()| output.finish())
}

/// The input is a text, and the output its HTML.
#[unsafe(no_mangle)]
extern "C" fn highlighter_html(configuration: &HighlightConfiguration) -> *const u32 {
    let (text, mut highlighter, mut renderer) = (
        Input::take().text(),
        Highlighter::new(),
        HtmlRenderer::new(),
    );
    let text = text.trim_start_matches('\u{feff}').as_bytes();
    let class = |name: &String| format!("class='{}'", escape_html(&name.replace('.', " ")));
    let classes = NAMES.with_borrow(|names| Vec::from_iter(names.iter().map(class)));
    let attributes = |Highlight(index), html: &mut Vec<u8>| html.extend(classes[index].as_bytes());
    let events = highlighter.highlight(configuration, text, None, None, injected);
    let rendered = events.and_then(|events| renderer.render(events, text, &attributes));
    crate::exchange::optional_text(rendered.ok().and(str::from_utf8(&renderer.html).ok()))
}
