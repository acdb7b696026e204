"""What our grammar and miniwdl's parser each make of a document. Places are byte offsets."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any

import lark
from documents import Document
from WDL import _grammar, _parser

CAPTURE = re.compile(r"^(\d+)\.wdl$|^ +pattern:.* - local\.(definition|reference), start: \((\d+), (\d+)\)", re.M)

# A node as `parse --json-tree` prints it.
Node = dict[str, Any]


@dataclass
class Reading:
    # Our `Node`, or miniwdl's `lark.Tree` if it has one.
    tree: Any
    # Where the first syntax error is.
    error: int | None
    # Each name that is declared or used, as ("definition" or "reference", place).
    names: set[tuple[str, int]] = field(default_factory=set)

    def agrees_with(self, other: "Reading") -> bool:
        if self.error is None and other.error is None:
            return self.names == other.names
        return self.error is not None and other.error is not None


def descendants(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        yield from descendants(child)


def ours(treewright: str, grammar: Path, documents: list[Document]) -> list[Reading]:
    """The names are the captures of the grammar's locals.scm."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{index}.wdl" for index in range(len(documents))]
        for file, document in zip(files, documents, strict=True):
            Path(folder, file).write_bytes(document.text.encode())

        def run(command: str, *arguments: str) -> str:
            line = [treewright, command, "--grammar-path", str(grammar), *arguments, *files]
            done = subprocess.run(line, cwd=folder, capture_output=True, encoding="utf-8")
            # Syntax errors fail the command too.
            if not done.stdout:
                raise SystemExit(done.stderr)
            return done.stdout

        trees = [json.loads(line)["tree"] for line in run("parse", "--json-tree").split("\n") if line]
        captures = run("query", "--captures", str(grammar / "queries/locals.scm"))

    readings = []
    for tree in trees:
        errors = (node["start_byte"] for node in descendants(tree) if node.get("error") or node.get("missing"))
        readings.append(Reading(tree, min(errors, default=None)))
    for file, role, row, column in CAPTURE.findall(captures):
        if file:
            reading = readings[int(file)]
            rows = [0, *accumulate(len(line) + 1 for line in documents[int(file)].text.encode().split(b"\n"))]
        else:
            reading.names.add((role, rows[int(row)] + int(column)))
    return readings


def miniwdls(document: Document, version: str) -> Reading:
    """`WDL.parse_document` would also refuse what is left to a checker, such as a name that is declared twice."""

    def place(character: int | None) -> int:
        return len(document.text[:character].encode())

    try:
        tree, _ = _parser.parse(_grammar.get(version)[0], document.text, "document")
    except lark.UnexpectedInput as error:
        return Reading(None, place(error.pos_in_stream))
    roles = {"decl": "definition", "scatter": "definition", "left_name": "reference"}
    reading = Reading(tree, None)
    for node in tree.iter_subtrees():
        if node.data in roles:
            name = next(child for child in node.children if isinstance(child, lark.Token))
            reading.names.add((roles[node.data], place(name.start_pos)))
    return reading
