use treewright_highlight::{HighlightConfiguration, Highlighter, MAX_INJECTION_DEPTH};

use crate::{config, javascript, mark, marked};

fn html() -> HighlightConfiguration {
    let mut html = config(
        tree_sitter_html::LANGUAGE.into(),
        "(tag_name) @tag",
        tree_sitter_html::INJECTIONS_QUERY,
        "",
    );
    html.language_name = "html".into();
    html
}

fn templates(settings: &str) -> HighlightConfiguration {
    let injections = format!(
        "(call_expression function: (identifier) @injection.language
           arguments: (template_string (string_fragment) @injection.content) {settings})"
    );
    config(
        javascript(),
        "(number) @number (template_string) @string",
        &injections,
        "",
    )
}

#[test]
fn layers_nest_inside_the_highlights_of_their_hosts() {
    assert_eq!(
        marked(
            &[&html(), &templates("")],
            "<script>html`<p>`; css`2`; 1</script>"
        ),
        "<«tag script»>html«string `<«tag p»>`»; css«string `2`»; «number 1»</«tag script»>"
    );
}

#[test]
fn the_pieces_of_a_combined_injection_are_one_text() {
    let source = "html`<script>${1} 2</script>`";
    assert_eq!(
        marked(&[&templates("(#set! injection.combined)"), &html()], source),
        "html«string `<«tag script»>${«number 1»} «number 2»</«tag script»>`»"
    );
    assert!(!marked(&[&templates(""), &html()], source).contains("«number 2»"));
}

#[test]
fn children_are_cut_out_unless_included() {
    let mut inner = config(javascript(), "(number) @a", "", "");
    inner.language_name = "inner".into();
    let run = |settings: &str| {
        let injections =
            format!("((array) @injection.content (#set! injection.language inner) {settings})");
        marked(
            &[
                &config(javascript(), "(number) @b", &injections, ""),
                &inner,
            ],
            "[[1]]",
        )
    };
    assert_eq!(run(""), "[[«b 1»]]");
    // The inner array is in the outer one, and the host gives way on the same range.
    assert_eq!(
        run("(#set! injection.include-children) (#set! injection.combined)"),
        "[[«a 1»]]"
    );
}

#[test]
fn the_parent_is_the_outermost_language() {
    let script = config(
        javascript(),
        "",
        "((string_fragment) @injection.content (#set! injection.parent))",
        "",
    );
    assert_eq!(
        marked(&[&html(), &script], "<script>'<p>'</script>"),
        "<«tag script»>'<«tag p»>'</«tag script»>"
    );
}

/// How many layers there were, given so many patterns that inject the whole text into itself.
fn layers_of_endless_injection(patterns: usize) -> usize {
    let pattern =
        "((program) @injection.content (#set! injection.self) (#set! injection.include-children))";
    let config = config(javascript(), "(number) @a", &pattern.repeat(patterns), "");
    let (mut highlighter, mut lookups) = (Highlighter::new(), 0);
    let find = |_: &str| {
        lookups += 1;
        Some(&config)
    };
    let text = mark(
        highlighter
            .highlight(&config, b"-1", None, None, find)
            .unwrap(),
        "-1",
    );
    assert!(text.starts_with("-«a "), "{text}");
    assert!(highlighter.did_exceed_injection_limit());
    lookups / patterns
}

#[test]
fn endless_injections_meet_the_limits() {
    assert_eq!(layers_of_endless_injection(1), 1 + MAX_INJECTION_DEPTH);
    assert_eq!(layers_of_endless_injection(5), 1 + 2 * MAX_INJECTION_DEPTH);
}

#[test]
fn the_language_can_come_before_or_after_the_content_of_a_match_that_cannot_fail() {
    let mut inner = config(javascript(), "(number) @a", "", "");
    inner.language_name = "inner".into();
    for (left, right) in [("language", "content"), ("content", "language")] {
        let injections = format!(
            "(assignment_expression left: (_) @injection.{left} right: (_) @injection.{right}
               (#set! injection.include-children))"
        );
        let host = config(javascript(), "", &injections, "");
        let source = if left == "language" {
            "inner = x[1]"
        } else {
            "x[1] = inner"
        };
        assert_eq!(
            marked(&[&host, &inner], source),
            source.replace('1', "«a 1»")
        );
    }
}
