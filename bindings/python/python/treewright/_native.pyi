from collections.abc import Callable, Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Final, Literal, Protocol, Self, TypeAlias, final

from typing_extensions import Buffer

from . import LogType, QueryPredicate

LANGUAGE_VERSION: Final[int]
MIN_COMPATIBLE_LANGUAGE_VERSION: Final[int]

_Pair: TypeAlias = tuple[int, int]
_Path: TypeAlias = str | bytes | PathLike[str]
_Logger: TypeAlias = Callable[[LogType, str], None]

class _File(Protocol):
    def fileno(self) -> int: ...

class _ArrowArray(Protocol):
    def __arrow_c_array__(self) -> object: ...

class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...

class QueryError(ValueError): ...
class GrammarError(ValueError): ...

@final
class Point(tuple[int, int]):
    def __new__(cls, row: int, column: int) -> Self: ...
    @property
    def row(self) -> int: ...
    @property
    def column(self) -> int: ...
    def edit(
        self,
        start_byte: int,
        old_end_byte: int,
        new_end_byte: int,
        start_point: _Pair,
        old_end_point: _Pair,
        new_end_point: _Pair,
    ) -> tuple[Point, int | None]: ...

@final
class Range:
    """A stretch of text, in bytes and in points. The end is exclusive."""

    def __new__(cls, start_point: _Pair, end_point: _Pair, start_byte: int, end_byte: int) -> Self: ...
    @property
    def start_point(self) -> Point: ...
    @property
    def end_point(self) -> Point: ...
    @property
    def start_byte(self) -> int: ...
    @property
    def end_byte(self) -> int: ...
    def edit(
        self,
        start_byte: int,
        old_end_byte: int,
        new_end_byte: int,
        start_point: _Pair,
        old_end_point: _Pair,
        new_end_point: _Pair,
    ) -> None:
        """Moves it to where it is after an edit."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Language:
    """A grammar that a parser can use: `Language(tree_sitter_python.language())`."""

    def __new__(cls, ptr: object, /) -> Self: ...
    @staticmethod
    def from_grammar(path: str | PathLike[str], name: str | None = None) -> Language:
        """The language of a grammar's folder, `grammar.js` or `grammar.json`. `name` chooses among a folder's
        grammars. This runs the grammar's code, and needs a C compiler if it has a scanner.
        """
    @property
    def name(self) -> str | None:
        """The grammar's name. A parser compiled for an ABI before 15 has none."""
    @property
    def abi_version(self) -> int: ...
    @property
    def semantic_version(self) -> tuple[int, int, int] | None: ...
    @property
    def node_kind_count(self) -> int: ...
    @property
    def parse_state_count(self) -> int: ...
    @property
    def field_count(self) -> int: ...
    @property
    def supertypes(self) -> tuple[int, ...]: ...
    def subtypes(self, supertype: int, /) -> tuple[int, ...]: ...
    def node_kind_for_id(self, id: int, /) -> str | None: ...
    def id_for_node_kind(self, kind: str, named: bool, /) -> int | None: ...
    def node_kind_is_named(self, id: int, /) -> bool: ...
    def node_kind_is_visible(self, id: int, /) -> bool: ...
    def node_kind_is_supertype(self, id: int, /) -> bool: ...
    def field_name_for_id(self, field_id: int, /) -> str | None: ...
    def field_id_for_name(self, name: str, /) -> int | None: ...
    def next_state(self, state: int, id: int, /) -> int:
        """The parse state that follows `state` after a symbol, or 0 if the symbol cannot come there."""
    def lookahead_iterator(self, state: int, /) -> LookaheadIterator | None:
        """The symbols that can come next in a parse state, or None if there is no such state."""
    def copy(self) -> Self:
        """A language never changes, so it is its own copy."""
    def __copy__(self) -> Self: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    @staticmethod
    def _from_library(path: Path, name: str | None) -> Language: ...
    @property
    def _compiled(self) -> tuple[int, Path | None] | None: ...
    @property
    def _grammar(self) -> tuple[Path, str | None] | None: ...

@final
class LookaheadIterator:
    """The symbols that are valid in one parse state, as ids with their names."""

    @property
    def language(self) -> Language: ...
    @property
    def current_symbol(self) -> int: ...
    @property
    def current_symbol_name(self) -> str | None: ...
    def reset(self, state: int, /, language: Language | None = None) -> bool:
        """Starts over in a state. If there is no such state, nothing changes and the result is False."""
    def names(self) -> list[str]:
        """The names of the remaining symbols."""
    def symbols(self) -> list[int]:
        """The ids of the remaining symbols."""
    def __iter__(self) -> Self: ...
    def __next__(self) -> tuple[int, str]: ...

@final
class Parser:
    """Makes trees from texts, for one thread at a time."""

    def __new__(
        cls,
        language: Language | None = None,
        *,
        included_ranges: Sequence[Range] | None = None,
        logger: _Logger | None = None,
        repair: bool = False,
    ) -> Self: ...
    language: Language | None
    logger: _Logger | None
    repair: bool
    @property
    def included_ranges(self) -> list[Range]:
        """The ranges of the text that it parses, as for a language that is embedded in another."""
    @included_ranges.setter
    def included_ranges(self, ranges: Sequence[Range] | None) -> None: ...
    @included_ranges.deleter
    def included_ranges(self) -> None: ...
    def parse(
        self,
        source: Buffer | Callable[[int, Point], Buffer | None],
        /,
        old_tree: Tree | None = None,
        encoding: Literal["utf8", "utf16", "utf16le", "utf16be"] = "utf8",
        progress_callback: Callable[[int, bool], bool] | None = None,
    ) -> Tree:
        """Parses bytes, or what a function gives for each offset and point. `old_tree` is the edited tree of an
        earlier version. It makes the parse faster.
        """
    def reset(self) -> None:
        """Abandons a cancelled parse, which the next call would otherwise resume."""
    def print_dot_graphs(self, file: _File | int | None, /) -> None:
        """From now on, writes the log of each parse to this file as a DOT graph. None ends that."""

@final
class Tree:
    """The syntax tree of one text."""

    @property
    def root_node(self) -> Node:
        """The node that holds all others."""
    @property
    def language(self) -> Language: ...
    @property
    def included_ranges(self) -> list[Range]:
        """The ranges of the text that were parsed."""
    def root_node_with_offset(self, offset_bytes: int, offset_extent: _Pair, /) -> Node:
        """The root node, as if the text began at this offset and point."""
    def walk(self) -> TreeCursor:
        """A cursor on the root node."""
    def edit(
        self,
        start_byte: int,
        old_end_byte: int,
        new_end_byte: int,
        start_point: _Pair,
        old_end_point: _Pair,
        new_end_point: _Pair,
    ) -> None:
        """Moves its nodes to where they are after an edit to the text. They then have no `text`."""
    def changed_ranges(self, new_tree: Tree, /) -> list[Range]:
        """The ranges whose syntax differs between this edited tree and the one that was parsed from it."""
    def diagnostics(self, limit: int = ...) -> list[Diagnostic]:
        """Describes the first syntax errors, each with its repairs."""
    def nodes(self) -> Batch:
        """All nodes as a table, in pre-order."""
    def print_dot_graph(self, file: _File | int, /) -> None:
        """Writes the tree to a file as a DOT graph."""
    def copy(self) -> Self:
        """A copy that can be edited on its own. It takes constant time."""
    def __copy__(self) -> Self: ...

@final
class Node:
    """One node of a tree, which it keeps alive."""

    @property
    def id(self) -> int:
        """A number that no other node of its tree has. A node that a reparse took over keeps it."""
    @property
    def type(self) -> str:
        """The name of its rule or alias, or the text of an anonymous token."""
    @property
    def kind_id(self) -> int: ...
    @property
    def grammar_name(self) -> str:
        """Its type before its parent renamed it with an alias."""
    @property
    def grammar_id(self) -> int: ...
    @property
    def text(self) -> bytes | None:
        """Its bytes, or None if the tree has been edited."""
    @property
    def is_named(self) -> bool:
        """Whether it stands for a rule, rather than for a string in the grammar."""
    @property
    def is_extra(self) -> bool:
        """Whether it is something that may appear anywhere, such as a comment."""
    @property
    def is_error(self) -> bool: ...
    @property
    def is_missing(self) -> bool:
        """Whether it is a token that the text lacks, which the parser made up in order to go on."""
    @property
    def has_error(self) -> bool:
        """Whether it is, or holds, an ERROR or a MISSING node."""
    @property
    def has_changes(self) -> bool:
        """Whether an edit has touched it."""
    @property
    def parse_state(self) -> int: ...
    @property
    def next_parse_state(self) -> int: ...
    @property
    def start_byte(self) -> int: ...
    @property
    def end_byte(self) -> int: ...
    @property
    def byte_range(self) -> tuple[int, int]: ...
    @property
    def start_point(self) -> Point: ...
    @property
    def end_point(self) -> Point: ...
    @property
    def range(self) -> Range: ...
    @property
    def children(self) -> list[Node]: ...
    @property
    def named_children(self) -> list[Node]: ...
    @property
    def child_count(self) -> int: ...
    @property
    def named_child_count(self) -> int: ...
    @property
    def descendant_count(self) -> int:
        """How many nodes its subtree has, itself included."""
    @property
    def parent(self) -> Node | None: ...
    @property
    def next_sibling(self) -> Node | None: ...
    @property
    def prev_sibling(self) -> Node | None: ...
    @property
    def next_named_sibling(self) -> Node | None: ...
    @property
    def prev_named_sibling(self) -> Node | None: ...
    def child(self, index: int, /) -> Node: ...
    def named_child(self, index: int, /) -> Node: ...
    def child_with_descendant(self, descendant: Node, /) -> Node | None:
        """Its child that is, or holds, `descendant`."""
    def child_by_field_id(self, id: int, /) -> Node | None: ...
    def child_by_field_name(self, name: str, /) -> Node | None: ...
    def children_by_field_id(self, id: int, /) -> list[Node]: ...
    def children_by_field_name(self, name: str, /) -> list[Node]: ...
    def field_name_for_child(self, child_index: int, /) -> str | None: ...
    def field_name_for_named_child(self, child_index: int, /) -> str | None: ...
    def first_child_for_byte(self, byte: int, /) -> Node | None:
        """Its first child that ends after this offset."""
    def first_named_child_for_byte(self, byte: int, /) -> Node | None: ...
    def descendant_for_byte_range(self, start_byte: int, end_byte: int, /) -> Node | None:
        """The smallest node in it that covers this range."""
    def named_descendant_for_byte_range(self, start_byte: int, end_byte: int, /) -> Node | None: ...
    def descendant_for_point_range(self, start_point: _Pair, end_point: _Pair, /) -> Node | None: ...
    def named_descendant_for_point_range(self, start_point: _Pair, end_point: _Pair, /) -> Node | None: ...
    def walk(self) -> TreeCursor:
        """A cursor that starts on this node and cannot leave it."""
    def edit(
        self,
        start_byte: int,
        old_end_byte: int,
        new_end_byte: int,
        start_point: _Pair,
        old_end_point: _Pair,
        new_end_point: _Pair,
    ) -> None:
        """Moves it to where it starts after an edit. Nodes taken from the tree after `Tree.edit` do not need this."""
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class TreeCursor:
    """Walks a tree. It cannot leave the node that it was made on."""

    @property
    def node(self) -> Node:
        """The node that it is on."""
    @property
    def field_id(self) -> int | None: ...
    @property
    def field_name(self) -> str | None: ...
    @property
    def depth(self) -> int:
        """How far it is below the node that it was made on."""
    @property
    def descendant_index(self) -> int:
        """The current node's index in pre-order."""
    def goto_first_child(self) -> bool: ...
    def goto_last_child(self) -> bool: ...
    def goto_parent(self) -> bool: ...
    def goto_next_sibling(self) -> bool: ...
    def goto_previous_sibling(self) -> bool: ...
    def goto_descendant(self, index: int, /) -> None:
        """Moves to the node with this `descendant_index`."""
    def goto_first_child_for_byte(self, byte: int, /) -> int | None:
        """Moves to the first child that ends after this offset, and returns its index."""
    def goto_first_child_for_point(self, point: _Pair, /) -> int | None: ...
    def reset(self, node: Node, /) -> None:
        """Starts over, as a cursor made on `node`."""
    def reset_to(self, cursor: TreeCursor, /) -> None:
        """Becomes a copy of another cursor."""
    def copy(self) -> Self: ...
    def __copy__(self) -> Self: ...

@final
class Query:
    """A compiled set of patterns for one language. A `QueryCursor` or `search` runs it."""

    def __new__(cls, language: Language, source: str, /) -> Self: ...
    @property
    def language(self) -> Language: ...
    @property
    def pattern_count(self) -> int: ...
    @property
    def capture_count(self) -> int: ...
    @property
    def string_count(self) -> int: ...
    def start_byte_for_pattern(self, index: int, /) -> int: ...
    def end_byte_for_pattern(self, index: int, /) -> int: ...
    def is_pattern_rooted(self, index: int, /) -> bool:
        """Whether every match of a pattern starts at one node and lies inside it."""
    def is_pattern_non_local(self, index: int, /) -> bool:
        """Whether a match of a pattern can depend on distant nodes."""
    def is_pattern_guaranteed_at_step(self, index: int, /) -> bool:
        """Whether a match that has come to this offset of the source is sure to be completed."""
    def capture_name(self, index: int, /) -> str: ...
    def capture_quantifier(self, pattern_index: int, capture_index: int, /) -> Literal["", "?", "*", "+"]: ...
    def string_value(self, index: int, /) -> str: ...
    def pattern_settings(self, index: int, /) -> dict[str, str | None]:
        """The keys and values of a pattern's `#set!` directives."""
    def pattern_assertions(self, index: int, /) -> dict[str, tuple[str | None, bool]]:
        """The keys of a pattern's `#is?` and `#is-not?`, each with its value and whether it is the former."""
    def disable_capture(self, name: str, /) -> Self:
        """Leaves a capture out of all matches, for good."""
    def disable_pattern(self, index: int, /) -> Self:
        """Keeps a pattern from matching, for good."""
    def copy(self) -> Self:
        """A copy in which patterns and captures can be disabled on their own."""
    def __copy__(self) -> Self: ...

@final
class QueryCursor:
    """Runs a query, within the ranges and limits that have been set on it."""

    def __new__(cls, query: Query, *, match_limit: int = 0xFFFFFFFF) -> Self: ...
    match_limit: int
    @property
    def did_exceed_match_limit(self) -> bool:
        """Whether the last run gave up any match."""
    def set_max_start_depth(self, depth: int, /) -> Self:
        """Keeps to the matches whose root is at most this many levels below the node that is searched."""
    def set_byte_range(self, start: int, end: int, /) -> Self:
        """Keeps to the matches that overlap this range."""
    def set_containing_byte_range(self, start: int, end: int, /) -> Self:
        """Keeps to the matches that lie wholly inside this range."""
    def set_point_range(self, start: _Pair, end: _Pair, /) -> Self: ...
    def set_containing_point_range(self, start: _Pair, end: _Pair, /) -> Self: ...
    def captures(
        self,
        node: Node,
        /,
        predicate: QueryPredicate | None = None,
        progress_callback: Callable[[int], bool] | None = None,
    ) -> dict[str, list[Node]]:
        """The nodes of each capture, in the order of the text. `predicate` decides the predicates that are not
        built in.
        """
    def matches(
        self,
        node: Node,
        /,
        predicate: QueryPredicate | None = None,
        progress_callback: Callable[[int], bool] | None = None,
    ) -> list[tuple[int, dict[str, list[Node]]]]:
        """Each match, as its pattern's index and the nodes of each of its captures."""

@final
class Diagnostic:
    """One syntax error."""

    @property
    def message(self) -> str:
        """A sentence, such as "expected `,` or `]`, found `2`"."""
    @property
    def range(self) -> Range:
        """The first token that the parser could not take."""
    @property
    def found(self) -> str:
        """The type of that token."""
    @property
    def expected(self) -> list[str]:
        """The types of the tokens that could have come there, from the likeliest."""
    @property
    def construct(self) -> tuple[str, Range] | None:
        """The type and range of the innermost named node that the error is in, unless that is the root."""
    @property
    def repairs(self) -> list[Repair]:
        """Ways to repair it, from the best. There may be none."""

@final
class Repair:
    """Changes to a text, after which it parses past an error."""

    @property
    def message(self) -> str:
        """A phrase, such as "insert `,`"."""
    @property
    def edits(self) -> list[tuple[Range, str]]:
        """Each range of the text with what replaces it, in order."""
    def apply(self, source: str | Buffer, /) -> bytes:
        """The text that was diagnosed, with the edits made."""

@final
class Highlighter:
    """Turns texts of one language into HTML. Threads can share it."""

    def __new__(
        cls, language: Language, highlights: str | None = None, injections: str | None = None, locals: str | None = None
    ) -> Self: ...
    def html(
        self, source: str | Buffer, /, *, injected: dict[str, Highlighter] | None = None, inline_styles: bool = False
    ) -> str:
        """The text with a `span` for each highlight, to go inside `<pre class="highlight">`. `injected` has the
        highlighters of other languages in it, by the names that its injections use.
        """
    @staticmethod
    def stylesheet() -> str:
        """The CSS for the classes that `html` gives."""

@final
class Tagger:
    """Finds definitions and references in texts of one language. Threads can share it."""

    def __new__(cls, language: Language, tags: str | None = None, locals: str | None = None) -> Self: ...
    def tags(self, source: str | Buffer, /) -> list[Tag]:
        """The tags of a text, in the order of their names."""

@final
class Tag:
    """A definition or a reference."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def is_definition(self) -> bool: ...
    @property
    def name_range(self) -> Range: ...
    @property
    def byte_range(self) -> tuple[int, int]: ...
    @property
    def line(self) -> str: ...
    @property
    def docs(self) -> str | None: ...

@final
class Batch:
    """Rows in Arrow's format, which pyarrow, Polars and DuckDB read as they are."""

    def __len__(self) -> int: ...
    def to_pylist(self) -> list[dict[str, Any]]:
        """Each row as a dict, for a program without an Arrow library."""
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

@final
class Search:
    """The rows of a search. Each reading of it, as Arrow or as an iterable of batches, runs the search."""

    def __iter__(self) -> Iterator[Batch]: ...
    def __arrow_c_schema__(self) -> object: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...

def search(
    query: Query,
    paths: _Path | Iterable[_Path | None] | _ArrowArray | _ArrowStream | None = None,
    *,
    texts: Iterable[str | Buffer | None] | _ArrowArray | _ArrowStream | None = None,
    file_types: Iterable[str] | None = None,
    threads: int | None = None,
    max_bytes: int = ...,
    timeout: float | None = None,
    progress: bool = True,
) -> Search: ...
