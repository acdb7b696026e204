"""py-tree-sitter's own tests, and a library that is built on it."""

import importlib.metadata
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support import REPOSITORY, run_python


def test_its_own_tests_pass_but_for_the_wording_of_logs_and_dot(tmp_path):
    version = importlib.metadata.version("tree-sitter")
    cache = Path(os.environ.get("TREEWRIGHT_TEST_CACHE", tmp_path)) / "sdists"
    archive = cache / f"tree_sitter-{version}.tar.gz"
    if not archive.exists():
        download = ["download", "-q", "--no-deps", "--no-binary", "tree-sitter", f"tree-sitter=={version}", "-d", cache]
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    with tarfile.open(archive) as files:
        files.extractall(tmp_path, [it for it in files if "/tests/" in it.name], filter="data")
    script = """
        import sys, unittest, treewright
        treewright.replace_tree_sitter()
        result = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover(sys.argv[1]))
        print(result.testsRun, *sorted(test.id() for test, _ in result.failures + result.errors + result.skipped))
    """
    assert run_python(script, tmp_path / f"tree_sitter-{version}/tests").split() == [
        "67",
        "test_parser.TestParser.test_dot_graphs",
        "test_parser.TestParser.test_logging",
    ]


def test_replacing_it_too_late_is_refused():
    script = """
        import tree_sitter, treewright
        try:
            treewright.replace_tree_sitter()
        except RuntimeError as error:
            print(error)
    """
    assert "imported already" in run_python(script)


@pytest.mark.slow
def test_grep_ast_prints_the_same():
    script = """
        import sys
        if sys.argv.pop(1) == "treewright":
            import treewright
            treewright.replace_tree_sitter()
        from grep_ast.main import main
        from grep_ast.tsl import get_parser
        main()
        print(type(get_parser("python")).__module__)
    """
    folders = [REPOSITORY / name for name in ["runtime/src/tree", "bindings/python/bench", "grammars", "examples/c"]]
    for pattern in ["return", r"\bnode\b"]:
        stock, ours = (run_python(script, side, "-n", pattern, *folders) for side in ["tree_sitter", "treewright"])
        assert stock.count("\n") > 200
        assert ours.removesuffix("treewright\n") == stock.removesuffix("tree_sitter\n")
