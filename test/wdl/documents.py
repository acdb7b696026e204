"""Finds WDL documents in other projects' files, and makes more of them by small changes."""

import ast
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

VERSIONS = ["draft-2", "1.0", "1.1", "1.2"]
VERSION = re.compile(r"\A((?:\s|#.*\n)*+)version(?:\s|#.*\n)++(\S+)")
DEFINITION = re.compile(r"^\s*(task|workflow|struct)\s+\w+\s*\{", re.MULTILINE)
EXAMPLE = re.compile(r"Example: (\S+)\s+```wdl\n(.*?)```", re.DOTALL)
TOKEN = re.compile(r"\w+|<<<|>>>|[~$]\{|\S")


@dataclass(frozen=True)
class Document:
    name: str
    text: str

    @property
    def version(self) -> str:
        found = VERSION.match(self.text)
        return found[2] if found else "draft-2"

    def in_version(self, version: str) -> "Document":
        statement = "" if version == "draft-2" else f"version {version} "
        text = statement + VERSION.sub(r"\1", self.text)
        return Document(f"{self.name} as {version}", text)


def find(root: Path) -> Iterator[Document]:
    """WDL files, the documents that Python tests hold in strings, and a specification's examples."""
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        name = str(path.relative_to(root.parent))
        if path.suffix == ".wdl" and path.is_file():
            yield Document(name, path.read_bytes().decode())
        elif path.match("test_*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and DEFINITION.search(node.value):
                    yield Document(f"{name}:{node.lineno}", node.value)
        elif path.name == "SPEC.md":
            for example, text in EXAMPLE.findall(path.read_text()):
                yield Document(f"{name}:{example}", text)


def in_other_versions(document: Document) -> Iterator[Document]:
    for version in VERSIONS:
        if version != document.version:
            yield document.in_version(version)
    # Few projects still have draft-2, but with its placeholders most of a later document is draft-2.
    if "~{" in document.text:
        yield Document(f"{document.name} with ${{", document.text.replace("~{", "${")).in_version("draft-2")


def without_a_token(document: Document, count: int) -> Iterator[Document]:
    statement = VERSION.match(document.text)
    tokens = list(TOKEN.finditer(document.text, statement.end() if statement else 0))
    for token in random.Random(document.name).sample(tokens, min(count, len(tokens))):
        text = document.text[: token.start()] + " " + document.text[token.end() :]
        yield Document(f"{document.name} without `{token[0]}` at {token.start()}", text)
