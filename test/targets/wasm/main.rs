//! Generates, parses, queries and highlights with nothing that Wasm lacks. A failure is a trap.

use treewright::{InputEdit, Language, Parser, Point};
use treewright_generator::{CompileOptions, compile};
use treewright_highlight::{HighlightConfiguration, Highlighter, HtmlRenderer};

const GRAMMAR: &str = r#"{"name": "list", "extras": [{"type": "PATTERN", "value": "\\s"}], "rules": {
    "list": {"type": "SEQ", "members": [
        {"type": "STRING", "value": "("},
        {"type": "REPEAT", "content": {"type": "CHOICE", "members": [
            {"type": "SYMBOL", "name": "list"}, {"type": "SYMBOL", "name": "word"}]}},
        {"type": "STRING", "value": ")"}]},
    "word": {"type": "PATTERN", "value": "[a-zé]+"}}}"#;

fn main() {
    let compiled = compile(GRAMMAR, &CompileOptions::default()).unwrap();
    let language = Language::from_tables(compiled.tables).unwrap();
    let mut parser = Parser::new();
    parser.set_language(&language).unwrap();

    // Words and gaps of every length end at every lane of a vector.
    let words = Vec::from_iter((1..200).map(|length| "a".repeat(length) + &"é".repeat(length % 2)));
    let lines = words
        .iter()
        .map(|word| " ".repeat(word.len()) + word + "\n");
    let mut text = format!("({})", String::from_iter(lines));
    let mut tree = parser.parse(&text, None).unwrap();
    let root = tree.root_node();
    assert_eq!(root.named_child_count(), words.len());
    for (row, word) in root.named_children(&mut root.walk()).enumerate() {
        assert_eq!(text[word.byte_range()], words[row]);
        assert_eq!(word.start_position().row, row);
    }

    text.insert(0, '(');
    tree.edit(&InputEdit {
        start_byte: 0,
        old_end_byte: 0,
        new_end_byte: 1,
        start_position: Point::new(0, 0),
        old_end_position: Point::new(0, 0),
        new_end_position: Point::new(0, 1),
    });
    let [again, fresh] = [Some(&tree), None].map(|old| parser.parse(&text, old).unwrap());
    assert!(fresh.root_node().has_error());
    assert_eq!(again.root_node().to_sexp(), fresh.root_node().to_sexp());

    let query = r#"((word) @keyword (#match? @keyword "^i"))"#;
    let mut list = HighlightConfiguration::new(language, "list", query, "", "").unwrap();
    list.configure(&["keyword"]);
    let (source, mut highlighter) = (b"(if (a))", Highlighter::new());
    let events = highlighter.highlight(&list, source, None, None, |_| None);
    let mut renderer = HtmlRenderer::new();
    let attribute = |_, html: &mut Vec<u8>| html.extend(b"id=k");
    renderer
        .render(events.unwrap(), source, &attribute)
        .unwrap();
    assert_eq!(renderer.html, b"(<span id=k>if</span> (a))\n");
}
