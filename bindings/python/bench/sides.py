"""What is timed, written once for both packages: python sides.py PACKAGE FIGURE LANGUAGE DATA"""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Each language's wheel and its function, where they are not `tree_sitter_<name>.language`.
WHEELS = {
    "php": ("tree_sitter_php", "language_php"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}


class Side:
    """One package, with one language and its samples."""

    def __init__(self, package: str, name: str, data: Path) -> None:
        self.ts: Any = importlib.import_module(package)
        module, function = WHEELS.get(name, (f"tree_sitter_{name}", "language"))
        self.pointer = getattr(importlib.import_module(module), function)()
        self.language = self.ts.Language(self.pointer)
        self.parser = self.ts.Parser(self.language)
        self.grammar = data / "grammars" / name
        self.paths = sorted(path for path in (data / "samples" / name).rglob("*") if path.is_file())
        self.texts = [path.read_bytes() for path in self.paths]

    def query_source(self, kind: str) -> str:
        return (self.grammar / "queries" / f"{kind}.scm").read_text()

    def query(self, kind: str) -> Any:
        return self.ts.Query(self.language, self.query_source(kind))

    def each_tree(self, work: Callable[[Any], object]) -> float:
        """The time for some work on each sample's tree, and for dropping all that it made."""
        total = 0.0
        for text in self.texts:
            tree = self.parser.parse(text)
            total += timed(lambda: work(tree))  # noqa: B023
        return total


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def parse(side: Side) -> float:
    return sum(timed(lambda: side.parser.parse(text) is None) for text in side.texts)  # noqa: B023


def walk(side: Side) -> float:
    def count(node: Any) -> int:
        found = 1 if node.type == "comment" else 0
        for child in node.children:
            found += count(child)
        return found

    sys.setrecursionlimit(100_000)
    return side.each_tree(lambda tree: count(tree.root_node))


def cursor(side: Side) -> float:
    def count(tree: Any) -> int:
        cursor = tree.walk()
        found = 0
        while True:
            found += 1 if cursor.node.type == "comment" else 0
            if not cursor.goto_first_child():
                while not cursor.goto_next_sibling():
                    if not cursor.goto_parent():
                        return found

    return side.each_tree(count)


def captures(side: Side) -> float:
    cursor = side.ts.QueryCursor(side.query("highlights"))
    return side.each_tree(lambda tree: len(cursor.captures(tree.root_node)))


def matches(side: Side) -> float:
    cursor = side.ts.QueryCursor(side.query("highlights"))
    return side.each_tree(lambda tree: len(cursor.matches(tree.root_node)))


def compile_query(side: Side) -> float:
    source = side.query_source("highlights")
    return timed(lambda: side.ts.Query(side.language, source))


def typing(side: Side) -> float:
    """Types five spaces at each of 20 line starts of the largest sample, with a reparse for each key."""
    text = max(side.texts, key=len)
    tree, total = side.parser.parse(text), 0.0
    for place in range(20):
        at = text.rfind(b"\n", 0, len(text) * place // 20) + 1
        row = text.count(b"\n", 0, at)
        for column in range(5):
            text = text[:at] + b" " + text[at:]
            start = time.perf_counter()
            tree.edit(at, at, at + 1, (row, column), (row, column), (row, column + 1))
            old, tree = tree, side.parser.parse(text, tree)
            old.changed_ranges(tree)
            del old
            total += time.perf_counter() - start
            at += 1
    return total


def search(side: Side) -> float:
    """Every capture of the tags query, as an Arrow table. Without `search`, a loop builds the same columns."""
    import pyarrow

    def loop() -> Any:
        cursor, rows = side.ts.QueryCursor(query), []
        for path in side.paths:
            root, name = side.parser.parse(path.read_bytes()).root_node, str(path)
            for number, (pattern, found) in enumerate(cursor.matches(root)):
                for capture, nodes in found.items():
                    for node in nodes:
                        place = (node.start_byte, node.end_byte, *node.start_point, *node.end_point)
                        text = node.text.decode(errors="replace")
                        rows.append((name, pattern, number, capture, node.type, *place, text))
        return pyarrow.table({str(index): column for index, column in enumerate(zip(*rows, strict=True))})

    query = side.query("tags")
    pyarrow.table({"warm": [1]})
    if hasattr(side.ts, "search"):
        return timed(lambda: pyarrow.table(side.ts.search(query, side.paths, progress=False)))
    return timed(loop)


FIGURES = {
    figure.__name__: figure for figure in [parse, walk, captures, search, matches, cursor, compile_query, typing]
}

if __name__ == "__main__":
    package, figure, name, data = sys.argv[1:]
    print(FIGURES[figure](Side(package, name, Path(data))))
