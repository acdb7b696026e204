"""An incremental parser with py-tree-sitter's API, and code search into Arrow."""

import sys as _sys
from enum import IntEnum as _IntEnum
from typing import Literal as _Literal
from typing import Protocol as _Protocol

from ._native import (
    LANGUAGE_VERSION,
    MIN_COMPATIBLE_LANGUAGE_VERSION,
    Batch,
    Diagnostic,
    GrammarError,
    Highlighter,
    Language,
    LookaheadIterator,
    Node,
    Parser,
    Point,
    Query,
    QueryCursor,
    QueryError,
    Range,
    Repair,
    Search,
    Tag,
    Tagger,
    Tree,
    TreeCursor,
    search,
)

__all__ = [
    "LANGUAGE_VERSION",
    "MIN_COMPATIBLE_LANGUAGE_VERSION",
    "Batch",
    "Diagnostic",
    "GrammarError",
    "Highlighter",
    "Language",
    "LogType",
    "LookaheadIterator",
    "Node",
    "Parser",
    "Point",
    "Query",
    "QueryCursor",
    "QueryError",
    "QueryPredicate",
    "Range",
    "Repair",
    "Search",
    "Tag",
    "Tagger",
    "Tree",
    "TreeCursor",
    "__version__",
    "replace_tree_sitter",
    "search",
]

# Programs read this to learn which of py-tree-sitter's APIs they have. The package's own is in its metadata.
__version__: str = "0.27.0"


class LogType(_IntEnum):
    """The part of a parser that a message comes from."""

    PARSE = 0
    LEX = 1


class QueryPredicate(_Protocol):
    """Decides whether a match meets a predicate that is not built in."""

    def __call__(
        self,
        predicate: str,
        args: list[tuple[str, _Literal["capture", "string"]]],
        pattern_index: int,
        captures: dict[str, list[Node]],
    ) -> bool: ...


def replace_tree_sitter() -> None:
    """Make `import tree_sitter` give this package in this process. Call it before any library imports that."""
    this = _sys.modules[__name__]
    if _sys.modules.setdefault("tree_sitter", this) is not this:
        raise RuntimeError("tree_sitter has been imported already, so call replace_tree_sitter() earlier")
    _sys.modules["tree_sitter._binding"] = this
