"""Parses a file with a tables.json, and prints its tree as `treewright parse --no-ranges` does.

    treewright generate grammars/calculator --target json -o /tmp/calculator
    python3 examples/python/parse.py /tmp/calculator/tables.json examples/interest.calc

It is a plain LR parser, written from docs/tables.md: it has no forks, scanners or error recovery.
"""

import json
import sys
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
END_OF_INPUT, UNDECODABLE = 0, 1


class ParseError(Exception):
    """Its arguments are an offset in the text, and the cause."""


class Token(NamedTuple):
    symbol: int
    start: int
    end: int


@dataclass
class Node:
    symbol: int
    is_extra: bool = False
    production: int = 0
    children: list["Node"] = field(default_factory=list)


def run_lexer(lexer: Json, state: int, text: str, at: int) -> Token | None:
    """The last token that the automaton accepts before it is stuck."""
    start, found = at, None
    while True:
        if (token := lexer["states"][state]["token"]) is not None:
            found = Token(token, min(start, at), at)
        if at == len(text):
            kind = END_OF_INPUT
        elif "\udc80" <= text[at] <= "\udcff":  # Python's escape for a byte that does not decode
            kind = UNDECODABLE
        else:
            kind = lexer["ranges"][bisect_right(lexer["ranges"], [ord(text[at]) + 1]) - 1][1]
        edge = next((e for e in lexer["states"][state]["edges"] if e[0] <= kind <= e[1]), None)
        if edge is None:
            return found
        state, at = edge[2], min(at + 1, len(text))
        start = at if edge[3] else start


class Parser:
    def __init__(self, tables: Json) -> None:
        if (tables["format"], tables["format_version"]) != ("treewright-tables", 1):
            raise ValueError("these are not version 1 of Treewright's tables")
        if tables["external_tokens"]:
            raise ValueError("the grammar needs its external scanner")
        self.tables = tables
        self.cells = [dict(state["actions"] + state["gotos"]) for state in tables["states"]]

    def lex(self, state: int, text: str, at: int) -> list[Token]:
        """The next token, in each of its readings: as a keyword, if it is one, and then as a word."""
        mode = self.tables["states"][state]
        token = run_lexer(self.tables["lexer"], mode["lex_state"], text, at)
        if token is None:
            raise ParseError(len(text) - len(text[at:].lstrip()), "syntax error")
        if token.symbol == self.tables["word_token"]:
            keyword = run_lexer(self.tables["keyword_lexer"], 0, text, token.start)
            if keyword and keyword.end == token.end:
                if keyword.symbol in self.cells[state] or self.is_reserved(state, keyword):
                    return [keyword, token]
        return [token]

    def is_reserved(self, state: int, token: Token) -> bool:
        reserved_set = self.tables["states"][state]["reserved_set"]
        return token.symbol in self.tables["reserved_sets"][reserved_set]

    def action(self, state: int, token: Token) -> Json:
        actions = self.tables["action_lists"][self.cells[state].get(token.symbol, 0)]["actions"]
        actions = [action for action in actions if not action.get("repetition")]
        if len(actions) != 1:
            raise ParseError(token.start, "the parse forks here" if actions else "syntax error")
        only: Json = actions[0]
        return only

    def parse(self, text: str) -> Node:
        states, nodes, at = [1], list[Node](), 0
        readings: list[Token] = []
        while True:
            state = states[-1]
            ends_extra = not readings and self.tables["states"][state]["lex_state"] is None
            if not readings and not ends_extra:
                readings = self.lex(state, text, at)
            token = readings[0] if readings else Token(END_OF_INPUT, at, at)
            if readings[1:] and token.symbol not in self.cells[state]:
                if not self.is_reserved(state, token):
                    token = (readings := readings[1:])[0]
            action = self.action(state, token)
            if action["type"] == "accept":
                root = next(node for node in nodes if not node.is_extra)
                parts = (node.children if node is root else [node] for node in nodes)
                return Node(root.symbol, False, root.production, sum(parts, []))
            if action["type"] == "reduce":
                self.reduce(states, nodes, action, ends_extra)
            elif token.end == at and action.get("state", state) == state:
                raise ParseError(at, "an empty token repeats for ever")
            else:
                states.append(action.get("state", state))
                nodes.append(Node(token.symbol, action["type"] == "shift_extra"))
                readings, at = [], token.end

    def reduce(self, states: list[int], nodes: list[Node], action: Json, ends_extra: bool) -> None:
        """Extras between the children go into the new node, and those after them stay outside."""
        real = (index for index in reversed(range(len(nodes))) if not nodes[index].is_extra)
        taken = [next(real) for _ in range(action["child_count"])]
        first, last = (taken[-1], taken[0] + 1) if taken else (len(nodes), len(nodes))
        state = self.cells[states[first]][action["symbol"]]
        is_extra = ends_extra and state == states[first]
        nodes[first:last] = [Node(action["symbol"], is_extra, action["production"], nodes[first:last])]
        states[first + 1 :] = [state] * (len(nodes) - first)

    def labelled(self, node: Node, inherited: int) -> Iterator[tuple[Node, int, int]]:
        """Each child with the symbol that it shows as, and its field."""
        production, position = self.tables["productions"][node.production], 0
        aliases = dict(enumerate(production["aliases"]))
        fields = {f["position"]: f["field"] for f in production["fields"][::-1] if not f["inherited"]}
        for child in node.children:
            if child.is_extra:
                yield child, child.symbol, 0
            else:
                yield child, aliases.get(position) or child.symbol, fields.get(position, inherited)
                position += 1

    def show(self, root: Node) -> str:
        out: list[str] = []
        pending: list[tuple[Node, int, int, int] | None] = [(root, root.symbol, 0, 0)]
        while pending:
            if (item := pending.pop()) is None:
                out.append(")")
                continue
            node, shown, label, depth = item
            symbol = self.tables["symbols"][shown]
            if symbol["visible"] and symbol["named"]:
                prefix = f"{self.tables['fields'][label - 1]}: " if label else ""
                out.append(f"\n{'  ' * depth}{prefix}({symbol['name']}")
                pending.append(None)
            children = self.labelled(node, 0 if symbol["visible"] else label)
            pending.extend(reversed([(*child, depth + symbol["visible"]) for child in children]))
        return "".join(out).lstrip()


def main(tables_path: str, path: str) -> None:
    try:
        parser = Parser(json.loads(Path(tables_path).read_bytes()))
        text = Path(path).read_bytes().decode("utf-8-sig", "surrogateescape")
        print(parser.show(parser.parse(text)))
    except ParseError as error:
        lines = text[: error.args[0]].split("\n")
        sys.exit(f"{path}:{len(lines)}:{len(lines[-1]) + 1}: {error.args[1]}")
    except OSError as error:
        sys.exit(str(error))
    except (LookupError, TypeError, ValueError) as error:
        sys.exit(f"{tables_path}: cannot use these tables: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: parse.py TABLES.json FILE")
    main(sys.argv[1], sys.argv[2])
