use std::ops::Range;

use treewright_highlight::{
    Error, Highlight, HighlightConfiguration, HighlightEvent, Highlighter, Theme,
};

use crate::{config, javascript, mark, parse};

/// The highlights that are open at each byte, once it is checked that the events cover `range`.
fn stacks(
    events: impl Iterator<Item = Result<HighlightEvent, Error>>,
    range: Range<usize>,
) -> Vec<Vec<Highlight>> {
    let (mut open, mut stacks) = (Vec::new(), Vec::new());
    for event in events {
        match event.unwrap() {
            HighlightEvent::HighlightStart(highlight) => open.push(highlight),
            HighlightEvent::HighlightEnd => drop(open.pop().unwrap()),
            HighlightEvent::Source { start, end } => {
                assert_eq!(start, range.start + stacks.len());
                stacks.resize(end - range.start, open.clone());
            }
        }
    }
    assert_eq!((open.len(), stacks.len()), (0, range.len()));
    stacks
}

#[test]
fn any_range_has_the_highlights_of_the_whole() {
    use {tree_sitter_html as html, tree_sitter_javascript as js};
    let parameters = format!(
        "{} (formal_parameters (identifier) @variable.parameter)",
        js::HIGHLIGHT_QUERY
    );
    let mut configs = [
        HighlightConfiguration::new(
            html::LANGUAGE.into(),
            "html",
            html::HIGHLIGHTS_QUERY,
            html::INJECTIONS_QUERY,
            "",
        ),
        HighlightConfiguration::new(
            javascript(),
            "javascript",
            &parameters,
            js::INJECTIONS_QUERY,
            js::LOCALS_QUERY,
        ),
    ]
    .map(Result::unwrap);
    configs
        .iter_mut()
        .for_each(|config| config.configure(Theme::default().names()));
    let find = |name: &str| configs.iter().find(|config| config.language_name == name);

    let source = "<!-- two\nlines --><p class='x'>text</p>\n<script>\nfunction list(items, kind) {\n  /* why */\n  \
        return html`<ul class=\"${kind}\">${items.map((item) => html`<li>${item}</li>`)}</ul>`;\n}\n</script>\n"
        .repeat(3);
    let (tree, bytes) = (parse(&configs[0].language, &source), source.as_bytes());
    let mut highlighter = Highlighter::new();
    let whole = stacks(
        highlighter
            .highlight(&configs[0], bytes, None, None, find)
            .unwrap(),
        0..bytes.len(),
    );
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let start = random.usize(..bytes.len());
        let range = start..bytes.len().min(start + random.usize(..90));
        let events =
            highlighter.highlight_range(&configs[0], &tree, bytes, range.clone(), None, find);
        assert_eq!(
            stacks(events.unwrap(), range.clone()),
            whole[range.clone()],
            "{range:?}"
        );
    }
}

#[test]
fn a_definition_is_known_as_far_back_as_the_context() {
    let highlights = "(identifier) @variable (formal_parameters (identifier) @parameter)";
    let locals = "(formal_parameters (identifier) @local.definition) (identifier) @local.reference";
    let config = config(javascript(), highlights, "", locals);
    let source = format!("(x) => {}x", " ".repeat(100_000));
    let tree = parse(&config.language, &source);
    let with_context = |bytes: Option<usize>| {
        let mut highlighter = Highlighter::new();
        if let Some(bytes) = bytes {
            highlighter.set_context_bytes(bytes);
        }
        let last = source.len() - 1..usize::MAX;
        mark(
            highlighter
                .highlight_range(&config, &tree, source.as_bytes(), last, None, |_| None)
                .unwrap(),
            &source,
        )
    };
    assert_eq!(with_context(Some(50_000)), "«variable x»");
    assert_eq!(with_context(Some(200_000)), "«parameter x»");
    assert_eq!(with_context(None), "«parameter x»");
}

#[test]
fn only_injections_in_the_range_are_looked_at() {
    let injections =
        "(call_expression function: (_) @injection.language arguments: (_) @injection.content)";
    let config = config(javascript(), "", injections, "(program) @local.scope");
    let source = "a(); b(); c();";
    let (tree, mut asked) = (parse(&config.language, source), Vec::new());
    let find = |name: &str| {
        asked.push(name.to_owned());
        None
    };
    let text = mark(
        Highlighter::new()
            .highlight_range(&config, &tree, source.as_bytes(), 5..8, None, find)
            .unwrap(),
        source,
    );
    assert_eq!((&*text, asked), ("b()", vec!["b".to_owned()]));
}

#[test]
fn refuses_a_tree_of_another_text_or_language() {
    let config = config(javascript(), "(number) @a", "", "");
    for tree in [
        parse(&javascript(), "1234"),
        parse(&tree_sitter_json::LANGUAGE.into(), "1"),
    ] {
        let error = Highlighter::new()
            .highlight_range(&config, &tree, b"1", 0..1, None, |_| None)
            .err();
        assert!(matches!(error, Some(Error::WrongTree)));
    }
}
