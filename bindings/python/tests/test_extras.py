"""Diagnostics, repair, highlighting, tags and the table of nodes."""

import codecs

import pytest

from support import REPOSITORY, SAMPLED, language, parse, preorder, rows, sample, wheel
from treewright import Highlighter, Language, Parser, Query, QueryError, Tagger, search


@pytest.mark.parametrize(("encoding", "codec"), [("utf8", "utf-8"), ("utf16be", "utf-16-be")])
def test_a_diagnostic_has_a_repair_that_mends_the_text(encoding, codec):
    text = "[1 2]".encode(codec)
    for source in [text, lambda at, _: text[at : at + 2]]:
        [error] = parse("json", source, encoding=encoding).diagnostics()
        assert (str(error), error.found, error.expected) == ("expected `,` or `]`, found `2`", "number", [",", "]"])
        assert (error.construct[0], error.range.start_byte) == ("array", len("[1 ".encode(codec)))
        assert (error.repairs[0].message, error.repairs[0].edits[0][1]) == ("insert `,`", ",")
        assert error.repairs[0].apply(text).decode(codec) == "[1, 2]"


def test_only_a_broken_text_has_diagnostics_and_an_edited_tree_has_no_text():
    assert parse("json", b"[1]").diagnostics() == []
    tree = parse("json", b"[1 2]\n[3 4]")
    assert (len(tree.diagnostics()), len(tree.diagnostics(limit=1))) == (2, 1)
    tree.edit(0, 0, 1, (0, 0), (0, 0), (0, 1))
    for call in [tree.diagnostics, tree.nodes]:
        with pytest.raises(ValueError, match="edited"):
            call()


def test_repair_is_a_mode_of_the_parser():
    parser = Parser(language("json"), repair=True)
    assert str(parser.parse(b"[[1").root_node) == '(document (array (array (number) (MISSING "]")) (MISSING "]")))'
    parser.repair = False
    assert "ERROR" in str(parser.parse(b"[[1").root_node)


def test_a_query_error_has_advice_in_a_note():
    with pytest.raises(QueryError) as error:
        Query(language("json"), "(nubmer)")
    assert error.value.__notes__ == ["Did you mean 'number'?"]


def test_html_is_escaped_and_the_same_for_any_ordinary_file():
    highlighter = Highlighter(language("json"), "(string) @string")
    text = '[\n"<é>"]\n'
    expected = "[\n<span class='string'>&quot;&lt;é&gt;&quot;</span>]\n"
    for source in [text, text.replace("\n", "\r\n"), *map(text.encode, ["utf-8", "utf-8-sig", "utf-16"])]:
        assert highlighter.html(source) == expected
    assert "<span style='color:" in highlighter.html(text, inline_styles=True)
    assert "\ufffd" in highlighter.html(b'"\xff"')
    assert ".highlight .string" in Highlighter.stylesheet()


def test_the_editors_predicates_are_evaluated():
    query = "((integer) @number (#has-ancestor? @number call))"
    assert Highlighter(language("python"), query).html("f(1) + 2").count("<span") == 1
    found = search(Query(language("python"), query), texts=["f(1) + 2"])
    assert [row["text"] for row in rows(found)] == ["1"]


def test_injections_take_other_highlighters_and_leave_no_trace():
    html = Highlighter(language("html"), wheel("html").HIGHLIGHTS_QUERY, wheel("html").INJECTIONS_QUERY)
    script = Highlighter(language("javascript"), wheel("javascript").HIGHLIGHTS_QUERY)
    text = "<script>return</script>"
    plain = html.html(text)
    assert "<span class='keyword'>return</span>" in html.html(text, injected={"javascript": script})
    assert "keyword" not in plain and html.html(text) == plain


def test_a_grammar_folder_brings_its_queries_and_a_wheel_does_not():
    calculator = Language.from_grammar(REPOSITORY / "grammars/calculator")
    assert "<span class='number'>1</span>" in Highlighter(calculator).html("1")
    assert Tagger(calculator).tags((REPOSITORY / "examples/interest.calc").read_bytes())
    with pytest.raises(ValueError, match="HIGHLIGHTS_QUERY"):
        Highlighter(language("json"))
    with pytest.raises(QueryError, match="(?s)row 1.*locals query"):
        Highlighter(language("json"), "(string) @string\n\n", locals="\n(absent) @local.scope")


def test_tags_have_names_places_and_docs():
    tagger = Tagger(language("javascript"), wheel("javascript").TAGS_QUERY)
    text = "// Says hello.\nfunction greet() { é() }"
    for source in [text, text.encode("utf-8-sig"), codecs.BOM_UTF16_BE + text.encode("utf-16-be")]:
        definition, call = tagger.tags(source)
        assert (definition.name, definition.kind, definition.docs) == ("greet", "function", "Says hello.")
        assert (definition.is_definition, definition.byte_range) == (True, (15, 40))
        assert (call.name, call.is_definition, call.line) == ("é", False, "function greet() { é() }")
        assert call.name_range.start_point == (1, 19)


@pytest.mark.parametrize("name", SAMPLED)
def test_the_table_of_nodes_is_the_tree(name):
    tree = parse(name, sample(name) + b"\xff<(")
    nodes, table = list(preorder(tree.root_node)), tree.nodes().to_pylist()
    for index, (node, row) in enumerate(zip(nodes, table, strict=True)):
        parent = node.parent and nodes.index(node.parent)
        assert row == {
            "node": index,
            "parent": parent,
            "depth": 0 if parent is None else table[parent]["depth"] + 1,
            "kind": node.type,
            "field": node.parent and node.parent.field_name_for_child(node.parent.children.index(node)),
            "is_named": node.is_named,
            "is_missing": node.is_missing,
            "has_error": node.has_error,
            "start_byte": node.start_byte,
            "end_byte": node.end_byte,
            "start_row": node.start_point.row,
            "start_column": node.start_point.column,
            "end_row": node.end_point.row,
            "end_column": node.end_point.column,
            "text": None if node.children else node.text.decode(errors="replace"),
        }
