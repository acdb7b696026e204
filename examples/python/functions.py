"""Writes every Python function in a folder, with its docstring, to a folder of Parquet files.

    python examples/python/functions.py SOURCES OUTPUT [--ray]

It needs treewright, tree-sitter-python and pyarrow. With --ray it needs treewright[ray], and runs on the cluster that
RAY_ADDRESS names, or else on a local one. Every node must see both folders.
"""

import argparse
from pathlib import Path

import pyarrow
import pyarrow.compute
import pyarrow.parquet
import tree_sitter_python

import treewright

FUNCTIONS = """
(function_definition
  name: (identifier) @name
  body: (block . (expression_statement . [(string) (concatenated_string)] @docs .)?)) @function
"""


def one_row_for_each_function(captures: pyarrow.Table) -> pyarrow.Table:
    def texts_of(capture: str, *others: str) -> pyarrow.Table:
        rows = captures.filter(pyarrow.compute.field("capture") == capture)
        return rows.select(["path", "match", *others, "text"]).rename_columns({"text": capture})

    functions, docs = texts_of("function", "start_row"), texts_of("docs")
    # Bytes and f-strings are no docstrings.
    docs = docs.filter(pyarrow.compute.match_substring_regex(docs["docs"], "^[rRuU]?['\"]"))
    for column in [texts_of("name"), docs]:
        functions = functions.join(column, ["path", "match"], use_threads=False)
    failures = captures.filter(pyarrow.compute.field("error").is_valid()).select(["path", "error"])
    rows = pyarrow.concat_tables([functions, failures], promote_options="default")
    # Ray redoes a lost worker's task, and needs the same rows in the same order from it.
    rows = rows.sort_by([("path", "ascending"), ("match", "ascending")])
    return rows.select(["path", "start_row", "name", "docs", "function", "error"])


def in_this_process(query: treewright.Query, paths: list[str], output: Path) -> None:
    found = treewright.search(query, paths)
    schema = one_row_for_each_function(pyarrow.schema(found).empty_table()).schema
    with pyarrow.parquet.ParquetWriter(output / "functions.parquet", schema) as writer:
        for batch in found:
            writer.write_table(one_row_for_each_function(pyarrow.table(batch)))


def on_ray(query: treewright.Query, paths: list[str], output: Path) -> None:
    import ray.data

    from treewright.ray import search

    files = ray.data.from_items([{"path": path} for path in paths])
    search(query, files, paths="path", transform=one_row_for_each_function).write_parquet(str(output))


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes every Python function in a folder to Parquet.")
    parser.add_argument("sources", type=Path)
    parser.add_argument("output", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--ray", action="store_true")
    arguments = parser.parse_args()
    if not arguments.sources.is_dir() or arguments.output.exists():
        parser.error("the sources must be a folder, and the output must not exist yet")

    query = treewright.Query(treewright.Language(tree_sitter_python.language()), FUNCTIONS)
    paths = sorted(str(path) for path in arguments.sources.resolve().rglob("*.py") if not path.is_dir())
    arguments.output.mkdir(parents=True)
    (on_ray if arguments.ray else in_this_process)(query, paths, arguments.output.resolve())


if __name__ == "__main__":
    main()
