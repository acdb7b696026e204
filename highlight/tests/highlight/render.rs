use serde_json::json;
use treewright_highlight::HighlightEvent::{self, HighlightEnd, HighlightStart, Source};
use treewright_highlight::{Error, Highlight, HtmlRenderer, Theme, ThemeError, write_ansi};

/// The events of a text in which `{` starts the next highlight and `}` ends one, and that text
/// without them.
fn events(marked: &[u8]) -> (impl Iterator<Item = Result<HighlightEvent, Error>>, Vec<u8>) {
    let (mut events, mut source, mut highlights) = (Vec::new(), Vec::new(), 0..);
    for &byte in marked {
        match (byte, events.last_mut()) {
            (b'{', _) => events.push(HighlightStart(Highlight(highlights.next().unwrap()))),
            (b'}', _) => events.push(HighlightEnd),
            (_, Some(Source { end, .. })) => *end += 1,
            _ => events.push(Source {
                start: source.len(),
                end: source.len() + 1,
            }),
        }
        source.extend(Some(byte).filter(|byte| !b"{}".contains(byte)));
    }
    (events.into_iter().map(Ok), source)
}

fn html_by(mut renderer: HtmlRenderer, marked: &[u8]) -> String {
    let (events, source) = events(marked);
    renderer
        .render(events, &source, &|highlight, html| {
            html.push(b'a' + highlight.0 as u8)
        })
        .unwrap();
    renderer.lines().collect()
}

fn html(marked: &[u8]) -> String {
    html_by(HtmlRenderer::new(), marked)
}

#[test]
fn tree_sitters_html_has_empty_spans_and_control_characters() {
    let html = |marked: &[u8]| html_by(HtmlRenderer::like_tree_sitter(), marked);
    assert_eq!(
        html(b"{x\r\n\n}\x0c\r<"),
        "<span a>x</span>\n<span a></span>\n<span a></span>\x0c&lt;\n"
    );
    assert_eq!(html(b"x\n{}"), "x\n<span a></span>\n");
}

fn ansi(theme: Option<&Theme>, marked: &[u8]) -> String {
    let ((events, source), mut out) = (events(marked), Vec::new());
    write_ansi(&mut out, events, &source, theme).unwrap();
    String::from_utf8(out).unwrap().replace('\x1b', "ESC")
}

#[test]
fn text_stays_text_in_html() {
    assert_eq!(
        html(b"<b a='\"'>&\x1b\xff"),
        "&lt;b a=&#39;&quot;&#39;&gt;&amp;␛\u{fffd}\n"
    );
}

#[test]
fn lines_that_are_passed_on_are_those_that_would_be_kept() {
    for marked in [&b""[..], b"\n", b"a", b"a\r\n\nb\n", b"a\nb"] {
        let (mut lines, (events, source)) = (Vec::new(), events(marked));
        let take = |line: &[u8]| {
            lines.extend([line, b"\n"].concat());
            Ok(())
        };
        (HtmlRenderer::new().render_lines(events, &source, &|_, _| {}, take)).unwrap();
        assert_eq!(String::from_utf8(lines).unwrap(), html(marked));
    }
}

#[test]
fn no_span_crosses_a_line() {
    assert_eq!(
        html(b"{1{2\n3}\n}4"),
        "<span a>1<span b>2</span></span>\n<span a><span b>3</span></span>\n4\n"
    );
}

#[test]
fn crlf_is_lf_even_if_a_highlight_splits_it() {
    assert_eq!(html(b"{a\r}\nb\r\nc\rd"), html("{a}\nb\nc␍d".as_bytes()));
    assert_eq!(ansi(None, b"{a\r}\nb\r\nc\rd"), "a\nb\nc␍d");

    let mut renderer = HtmlRenderer::new();
    renderer.set_carriage_return_highlight(Some(Highlight(2)));
    assert_eq!(html_by(renderer, b"c\rd\r\n"), "c<span c></span>d\n");
}

#[test]
fn no_control_character_reaches_a_terminal() {
    let controls: String = ('\0'..='\u{9f}').filter(|it| it.is_control()).collect();
    let shown = ansi(None, &[controls.as_bytes(), b"\x9b"].concat());
    assert_eq!(String::from_iter(shown.matches(char::is_control)), "\t\n");
    assert!(shown.contains('␛') && shown.contains(r"\u{9b}") && !shown.contains("ESC"));
}

#[test]
fn styles_add_up_and_end_with_each_line() {
    let theme =
        Theme::from_json(&json!({"a": "red", "b": {"bold": true}, "c": "default"})).unwrap();
    assert_eq!(
        ansi(Some(&theme), b"{1\n{2}{3}}4"),
        "ESC[31m1ESC[0m\nESC[1mESC[31m2ESC[0m34"
    );
}

#[test]
fn reads_every_form_of_style() {
    let json =
        json!({"a": null, "b": 196, "c": {"color": "#FF0000", "italic": true, "underline": false}});
    let mut theme = Theme::from_json(&json).unwrap();
    let styles = [0, 1, 2].map(|index| theme.style_attribute(Highlight(index)));
    assert_eq!(
        styles,
        [
            "style=''",
            "style='color: #ff0000;'",
            "style='color: #ff0000; font-style: italic;'"
        ]
    );
    assert_eq!(
        ansi(Some(&theme), b"{}{}{x}"),
        "ESC[3mESC[38;2;255;0;0mxESC[0m"
    );
    theme.limit_to_256_colors();
    assert_eq!(ansi(Some(&theme), b"{}{}{x}"), "ESC[3mESC[38;5;196mxESC[0m");
}

#[test]
fn names_the_faulty_style() {
    for style in [
        json!("mauve"),
        json!(256),
        json!("#12345"),
        json!("#+12345"),
        json!({"bold": 1}),
        json!([]),
    ] {
        let expected = ThemeError::Style {
            name: "a".into(),
            value: style.to_string(),
        };
        assert_eq!(Theme::from_json(&json!({"a": style})), Err(expected));
    }
    assert_eq!(Theme::from_json(&json!([])), Err(ThemeError::NotAnObject));
}

#[test]
fn a_themes_names_stay_names() {
    let theme = Theme::from_json(&json!({"a.'</": {"bold": true}})).unwrap();
    assert_eq!(theme.class_attribute(Highlight(0)), "class='a &#39;&lt;/'");
    assert_eq!(
        theme.stylesheet(),
        ".highlight .a.\\000027\\00003c\\00002f{ font-weight: bold; }\n"
    );
}
