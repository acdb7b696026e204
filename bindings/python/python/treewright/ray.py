"""Searches a Ray data set of paths or texts. This needs the extra `treewright[ray]`."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow
from ray.data import Dataset

from . import Query
from . import search as search_here

__all__ = ["search"]


def search(
    query: Query,
    dataset: Dataset,
    *,
    paths: str | None = None,
    texts: str | None = None,
    transform: Callable[[pyarrow.Table], pyarrow.Table] | None = None,
    file_types: Sequence[str] | None = None,
    max_bytes: int | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Dataset:
    """The rows of `treewright.search` for each row of a data set. Either `paths` or `texts` names its column.

    With `texts`, a row starts with the other columns of its text, in place of an index. `transform` is run in the
    worker on each batch, which never splits a match. `options` go to `Dataset.map_batches`.
    """
    if (paths is None) == (texts is None):
        raise TypeError("give the name of a column as either paths or texts")
    given = {"file_types": file_types, "max_bytes": max_bytes, "timeout": timeout}
    arguments = {name: value for name, value in given.items() if value is not None}
    # Ray counts on a worker to use only the cores that it has asked for.
    options.setdefault("num_cpus", 1)
    arguments |= {"threads": max(1, int(options["num_cpus"])), "progress": False}
    kind = "paths" if texts is None else "texts"
    # A faulty query or argument fails here, rather than in each worker.
    search_here(query, **{kind: []}, **arguments)  # type: ignore[arg-type]
    searcher = (query, kind, paths or texts, arguments, transform)
    return dataset.map_batches(Searcher, fn_constructor_args=searcher, batch_format="pyarrow", **options)


class Searcher:
    """One worker. It keeps the query and its language, which keeps a parser from one batch to the next."""

    def __init__(
        self,
        query: Query,
        kind: str,
        column: str,
        arguments: dict[str, Any],
        transform: Callable[[pyarrow.Table], pyarrow.Table] | None,
    ) -> None:
        self.query = query
        self.kind = kind
        self.column = column
        self.arguments = arguments
        self.transform = transform

    def __call__(self, inputs: pyarrow.Table) -> Iterator[pyarrow.Table]:
        found = search_here(self.query, **{self.kind: inputs[self.column]}, **self.arguments)
        is_empty = True
        for batch in found:
            is_empty = False
            yield self.finish(pyarrow.table(batch), inputs)
        if is_empty:
            # So that a result without rows still has its columns.
            yield self.finish(pyarrow.schema(found).empty_table(), inputs)

    def finish(self, rows: pyarrow.Table, inputs: pyarrow.Table) -> pyarrow.Table:
        if self.kind == "texts":
            indexes, rows = rows["index"], rows.drop_columns("index")
            others = inputs.drop_columns(self.column)
            if both := set(others.column_names) & set(rows.column_names):
                raise ValueError(f"rename these columns of the data set, since the result has them: {sorted(both)}")
            for place, field in enumerate(others.schema):
                rows = rows.add_column(place, field, others[place].take(indexes))
        return self.transform(rows) if self.transform else rows
