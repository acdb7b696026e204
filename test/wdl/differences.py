"""The known causes of a difference between our reading of a document and miniwdl's."""

from collections.abc import Iterator
from itertools import chain, pairwise

import lark
import WDL
from documents import Document
from readings import Node, Reading, descendants, miniwdls
from WDL import _grammar

LATER_SYNTAX = "we leave to a checker: the syntax of a later version"
DOLLAR = "miniwdl lacks: `${` in a multi-line string"


def cause(document: Document, ours: Reading, theirs: Reading) -> str | None:
    if ours.error is not None:
        return next(why_we_refuse(document, theirs.tree), None)
    if theirs.error is None:
        causes = [why_a_name_differs(document, path_to(ours.tree, place)) for _, place in ours.names ^ theirs.names]
        return causes[0] if all(causes) else None
    later = miniwdls(document, "1.2")
    if later.error is None:
        return LATER_SYNTAX
    return next(chain(why_miniwdl_refuses(ours.tree, theirs.error), why_miniwdl_refuses(ours.tree, later.error)), None)


def why_we_refuse(document: Document, tree: lark.Tree[lark.Token]) -> Iterator[str]:
    for node in tree.iter_subtrees():
        if document.version != "draft-2" and node.data not in ("input_decls", "task_env_decl", "struct"):
            if any(map(lacks_a_value, node.children)):
                yield "the specification forbids: a declaration without a value, outside the inputs"
        if node.data == "string":
            text = "".join(part for part in node.children if isinstance(part, lark.Token))
            if text.startswith("<<<") and "${" in text:
                yield DOLLAR
            if not text.startswith("<<<") and "\n" in text:
                yield "the specification forbids: a line break between quotes"
    for name in tree.scan_values(lambda token: isinstance(token, lark.Token) and token.type == "CNAME"):
        if document.text[(name.start_pos or 0) - 1].isalpha():
            yield "miniwdl splits a name that begins with a keyword"
    try:
        WDL.parse_document(document.text, document.version)
    except WDL.Error.InvalidType:
        yield "miniwdl refuses the type too, after parsing"
    except (WDL.Error.SyntaxError, WDL.Error.ValidationError):
        pass


def lacks_a_value(node: lark.Tree[lark.Token] | lark.Token) -> bool:
    if isinstance(node, lark.Token):
        return False
    if node.data == "task_env_decl":
        return lacks_a_value(node.children[-1])
    return node.data == "decl" and len(node.children) == 2


def why_a_name_differs(document: Document, path: list[Node]) -> str | None:
    if any(is_multiline_string(node) for node in path) and any(opens_with(node, "${") for node in path):
        return DOLLAR
    is_in_after = path[-1].get("field") == "after" or path[-1]["kind"] == "after"
    if document.version in ("draft-2", "1.0") and (path[-1]["kind"] == "none" or is_in_after):
        return LATER_SYNTAX
    return None


def why_miniwdl_refuses(tree: Node, place: int) -> Iterator[str]:
    """`place` is where it stopped."""
    *_, parent, token = path = path_to(tree, place)
    before = [node for node in descendants(tree) if not node["children"] and node["start_byte"] < place]
    recent = [node["text"] for node in before if node["kind"] != "comment"][-3:]
    if (parent["kind"], token["kind"]) == ("task_body", "}") and count(parent, "command_section") == 0:
        yield "we leave to a checker: a task without a command"
    if parent["kind"].endswith("_command") and token == parent["children"][0]:
        if count(path[-4], "command_section") > 1:
            yield "we leave to a checker: a second command"
    if any((node["kind"], node["text"]) == ("type_identifier", "env") for node in before):
        yield "we leave to a checker: a keyword as a name"
    if token["kind"].endswith("identifier") and token["text"] in _grammar.keywords["1.2"]:
        yield "we leave to a checker: a keyword as a name"
    if any(node["kind"] == "hint" and node["start_byte"] == place for node in path) and recent[-1] not in ",{":
        yield "miniwdl lacks: the hints of inputs or outputs without commas between them"
    if parent["kind"] == "unary_expression" and token["kind"] in ("+", "-"):
        yield "miniwdl lacks: a sign before what is not a number"
    if any(text.lower().startswith("0x") for text in [*recent, token["text"]]):
        yield "miniwdl lacks: hexadecimal numbers"
    if token["kind"] == "null":
        yield "miniwdl lacks: `null`"
    if (parent["kind"], recent[-1:], token["kind"]) == ("arguments", [","], ")"):
        yield "miniwdl lacks: a comma after the last argument"
    for outer, string in pairwise(path):
        if is_multiline_string(string):
            if outer["kind"] in ("meta_entry", "meta_array"):
                yield "miniwdl lacks: a multi-line string in metadata"
            if any(opens_with(part, "${") for part in string["children"]):
                yield DOLLAR
            if "\\>" in recent:
                yield "miniwdl lacks: `\\>>>` in a multi-line string"


def count(node: Node, kind: str) -> int:
    return sum(child["kind"] == kind for child in node["children"])


def path_to(node: Node, place: int) -> list[Node]:
    for child in node["children"]:
        if child["start_byte"] <= place < child["end_byte"]:
            return [node, *path_to(child, place)]
    return [node]


def opens_with(node: Node, kind: str) -> bool:
    return bool(node["children"]) and node["children"][0]["kind"] == kind


def is_multiline_string(node: Node) -> bool:
    return node["kind"] == "string" and opens_with(node, "<<<")
