//! `parse`: the formats that other programs read.

use serde_json::{Value, json};

use crate::project::{Project, assert_contains, utf16};

#[test]
fn the_json_tree_has_every_node_and_a_line_for_each_file() {
    let project = Project::new();
    project.write("a\".json", "{\"é\":\n1");
    project.write("b.json", utf16("\u{feff}\"🌳\"", u16::to_be_bytes));
    let output = project.run(&["parse", "--json-tree", "-s", "a\".json", "b.json"]);
    let lines = output.exits(1).lines();
    let files: Vec<Value> = lines.map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(files.len(), 2);
    assert_eq!(files[0]["file"], "a\".json");
    let object = &files[0]["tree"]["children"][0]["children"];
    assert_eq!(
        object[1]["children"][2],
        json!({
            "kind": "number", "named": true, "field": "value", "text": "1", "children": [],
            "start": { "row": 1, "column": 0 }, "end": { "row": 1, "column": 1 },
            "start_byte": 7, "end_byte": 8,
        })
    );
    assert_eq!(
        [
            &object[2]["kind"],
            &object[2]["named"],
            &object[2]["missing"]
        ],
        [&json!("}"), &json!(false), &json!(true)]
    );
    assert_eq!(files[1]["tree"]["children"][0]["children"][1]["text"], "🌳");
    assert_contains(&output.stderr, "Total parses: 2");
}

#[test]
fn the_graph_has_fields_and_text_that_stays_text() {
    let output = Project::new().pipe(r#"{"&lt;\\":1"#, &["parse", "--dot", "--scope=source.json"]);
    let graph = output.exits(1);
    assert!(graph.starts_with("digraph tree {\n") && graph.ends_with("\n}\n"));
    for part in [
        r#"n3 -> n4 [label="key"]"#,
        r#"n5 [label="\"", "#,
        r#"n6 [label="string_content\n&amp;lt;", tooltip="[0, 2] - [0, 6]"]"#,
        r#"n7 [label="escape_sequence\n\\\\", "#,
        r#"n11 [label="MISSING }", "#,
        "n1 -> n11\n",
    ] {
        assert_contains(graph, part);
    }
    assert_eq!(graph.matches(" -> ").count(), 11);
}

#[test]
fn json_and_graphs_grow_with_the_nodes_and_not_with_their_depth() {
    let depth = 100_000;
    let project = Project::new();
    project.write("a.json", "[".repeat(depth) + &"]".repeat(depth));
    for (format, node) in [("--json-tree", "\"kind\""), ("--dot", "tooltip=\"[")] {
        let output = project.run(&["parse", format, "a.json"]);
        assert_eq!(output.exits(0).matches(node).count(), 3 * depth + 1);
        assert!(output.stdout.len() < 200 * 3 * depth);
    }
}

#[test]
fn xml_is_well_formed_whatever_goes_wrong() {
    let project = Project::with_grammar(
        "module.exports = grammar({
           name: 'odd',
           rules: { all: $ => seq('<', alias($.word, $['1 µ']), ']]>'), word: _ => /[a-z]+/ },
         });",
    );
    project.write("good", "<a]]>");
    project.write("bad", "<a");
    let output = project.run(&["parse", "--xml", "--stat", "bad", "good", "bad"]);
    let document = roxmltree::Document::parse(output.exits(1)).unwrap();
    let children = document.root_element().children();
    let (notes, sources): (Vec<_>, Vec<_>) = children.partition(roxmltree::Node::is_text);
    assert_eq!(sources.len(), 3);
    let last_note = notes.last().unwrap().text().unwrap();
    assert_contains(last_note, "(MISSING \"]]>\" [0, 2] - [0, 2])");
    assert_contains(last_note, "Total parses: 3");

    let output = project.run(&["parse", "--xml", "good", "--edits", "99 0 x"]);
    roxmltree::Document::parse(output.exits(1)).unwrap();
}
