"""A cluster of two nodes on this machine. `check slow` runs this with no network but loopback."""

import ast
import os
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pyarrow.parquet
import pytest

import treewright
from support import REPOSITORY, language, rows, run_examples

pytestmark = pytest.mark.slow

EXAMPLE = REPOSITORY / "examples/python/functions.py"
SOURCES = Path(sysconfig.get_path("stdlib"))


@pytest.fixture(scope="module")
def cluster():
    import ray
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 2, "node_ip_address": "127.0.0.1", "object_store_memory": 1 << 30}
    nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    nodes.add_node(**node)
    nodes.wait_for_nodes()
    ray.init(address=nodes.address, _node_ip_address="127.0.0.1")
    yield nodes
    ray.shutdown()
    nodes.shutdown()


def read(folder):
    return pyarrow.parquet.read_table(folder).sort_by(
        [(name, "ascending") for name in ["path", "start_row", "function"]]
    )


def busy_searchers():
    """Ray names a worker's process after its class, and a search has a thread named after us."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_searcher = b"Searcher" in (process / "cmdline").read_bytes()
            is_ours = (process / "ns/net").readlink() == Path("/proc/self/ns/net").readlink()
            if is_searcher and is_ours and "treewright\n" in map(Path.read_text, process.glob("task/*/comm")):
                yield int(process.name)
        except OSError:
            continue


def test_the_example_gives_the_rows_of_one_process_even_if_a_worker_is_killed(cluster, tmp_path):
    subprocess.run([sys.executable, EXAMPLE, SOURCES, tmp_path / "one"], check=True)
    expected = read(tmp_path / "one")
    assert expected.num_rows > 10_000

    environment = os.environ | {"RAY_ADDRESS": cluster.address}
    subprocess.run([sys.executable, EXAMPLE, SOURCES, tmp_path / "ray", "--ray"], env=environment, check=True)
    assert read(tmp_path / "ray").equals(expected)

    output, victim = tmp_path / "killed", None
    with subprocess.Popen([sys.executable, EXAMPLE, SOURCES, output, "--ray"], env=environment) as example:
        while example.poll() is None and not victim:
            # Some results are in by then, and the victim is in the middle of a search.
            if any(output.glob("*.parquet")) and (victim := next(busy_searchers(), None)):
                os.kill(victim, signal.SIGKILL)
    assert victim and example.returncode == 0
    assert read(output).equals(expected)


def test_the_example_finds_what_pythons_own_parser_does(tmp_path):
    subprocess.run([sys.executable, EXAMPLE, SOURCES / "asyncio", tmp_path / "out"], check=True)
    expected = [
        (str(path), node.lineno - 1, node.name, ast.get_docstring(node, clean=False))
        for path in (SOURCES / "asyncio").resolve().glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    ]
    found = read(tmp_path / "out").to_pylist()
    found = [(it["path"], it["start_row"], it["name"], it["docs"] and ast.literal_eval(it["docs"])) for it in found]
    assert found == sorted(expected)


def test_texts_keep_their_other_columns(cluster):
    import ray.data

    from treewright.ray import search

    query = treewright.Query(language("python"), "(identifier) @name")
    texts = ["a = b", "1", "c" * 99]
    dataset = ray.data.from_items([{"index": index, "source": text} for index, text in enumerate(texts)])
    found = search(query, dataset, texts="source", max_bytes=50).take_all()
    assert sorted(found, key=lambda row: row["index"]) == rows(treewright.search(query, texts=texts, max_bytes=50))
    with pytest.raises(TypeError):
        search(query, dataset)


def test_the_manuals_example_prints_what_it_says(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    run_examples("## Beyond one machine", tmp_path)
