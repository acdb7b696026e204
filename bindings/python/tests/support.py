import importlib
import subprocess
import sys
import textwrap
from pathlib import Path

import treewright

REPOSITORY = Path(__file__).parents[3]
SAMPLED = ["html", "javascript", "json", "python"]


def wheel(name):
    return importlib.import_module(f"tree_sitter_{name}")


def language(name, package=treewright):
    return package.Language(wheel(name).language())


def sample(name):
    return (REPOSITORY / "test/inputs" / f"sample.{name}").read_bytes()


def parse(name, text, package=treewright, **options):
    return package.Parser(language(name, package)).parse(text, **options)


def preorder(node):
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def rows(search):
    return [row for batch in search for row in batch.to_pylist()]


def run_python(code, *arguments, **options):
    """What a script prints in a fresh interpreter. The timeout only ends one that hangs."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
