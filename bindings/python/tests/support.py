import importlib
import re
import shutil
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


def run_examples(heading, folder):
    """Runs the manual's examples from this heading on, up to the one for Ray, and compares what they print."""
    page = (REPOSITORY / "docs/python.md").read_text()
    section = page[page.index(heading) :].split("\n## Beyond one machine")[0]
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", section, re.DOTALL))
    assert ">>>" in examples
    (folder / "examples.txt").write_text(examples)
    shutil.copytree(REPOSITORY / "grammars", folder / "grammars")
    (folder / "src").mkdir()
    (folder / "src/greet.py").write_text("def greet(name):\n    print(name)\n    print()\n")
    script = "import doctest; exit(doctest.testfile('examples.txt', module_relative=False).failed)"
    run_python(script, cwd=folder)


def run_python(code, *arguments, **options):
    """What a script prints in a fresh interpreter. The timeout only ends one that hangs."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
