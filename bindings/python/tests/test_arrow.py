"""pyarrow, Polars and DuckDB as readers and as sources."""

import duckdb
import polars
import pyarrow
import pytest

from support import parse, rows
from test_search import NAMES, interrupt_on_a_terminal
from treewright import search

TEXTS = ["a = b", None, "é", "x" * 99]


def test_each_library_reads_the_same_rows():
    found = search(NAMES, texts=TEXTS, max_bytes=50)
    nodes = parse("python", b"a = b").nodes()
    for source, expected in [(found, rows(found)), (nodes, nodes.to_pylist())]:
        table = pyarrow.table(source)
        table.validate(full=True)
        assert table.to_pylist() == polars.DataFrame(source).to_dicts() == expected
        assert duckdb.sql("SELECT * FROM source").fetchall() == [tuple(row.values()) for row in expected]


def test_a_result_without_rows_has_its_columns():
    assert pyarrow.table(search(NAMES, [])).column_names[:4] == ["path", "pattern", "match", "capture"]


def test_a_batch_is_shared_and_not_copied():
    [batch] = search(NAMES, texts=TEXTS)
    first, second = (pyarrow.record_batch(batch)["text"].buffers()[2] for _ in range(2))
    assert first.address == second.address
    del batch, second
    assert first.to_pybytes().startswith(b"ab")


KINDS = ["string", "large_string", "string_view", "binary", "large_binary", "binary_view"]


@pytest.mark.parametrize(
    "column",
    [pyarrow.array(TEXTS, getattr(pyarrow, kind)()) for kind in KINDS]
    + [pyarrow.chunked_array([TEXTS[:1], [], TEXTS[1:]]), pyarrow.array(["z", *TEXTS])[1:], polars.Series(TEXTS)]
    + [pyarrow.table({"text": TEXTS}), pyarrow.array(TEXTS).dictionary_encode()],
)
def test_any_column_of_texts_can_be_searched(column):
    assert rows(search(NAMES, texts=column)) == rows(search(NAMES, texts=TEXTS))


def test_a_column_of_paths_can_be_searched_and_any_other_is_refused(tmp_path):
    (tmp_path / "a.py").write_text("a")
    assert [row["text"] for row in rows(search(NAMES, pyarrow.array([str(tmp_path), None])))] == ["a"]
    for column in [pyarrow.array([1]), pyarrow.table({"text": ["a"], "other": ["b"]})]:
        with pytest.raises(TypeError, match="one column"):
            rows(search(NAMES, texts=column))


@pytest.mark.parametrize(
    "statement",
    [
        "import pyarrow; pyarrow.table(found)",
        "import polars; polars.DataFrame(found)",
        "import duckdb; duckdb.sql('SELECT count(*) FROM found').fetchall()",
    ],
)
def test_ctrl_c_stops_a_search_that_a_library_reads(statement):
    assert interrupt_on_a_terminal(statement) == "interrupted"
