"""Searching in bulk, with no Arrow library."""

import itertools
import os
import pty
import signal
import subprocess
import sys
import textwrap

import pytest

from support import language, parse, rows, run_python, sample, wheel
from treewright import Query, QueryCursor, QueryError, search

PYTHON = language("python")
NAMES = Query(PYTHON, "(identifier) @name")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text)


def columns(found, *names):
    return [tuple(row[name] for name in names) for row in rows(found)]


@pytest.mark.parametrize("threads", [1, 5])
def test_the_rows_are_those_of_a_loop(threads, tmp_path):
    query = Query(PYTHON, wheel("python").TAGS_QUERY + wheel("python").HIGHLIGHTS_QUERY)
    files = {f"{index:03}.py": sample("python")[index:] * (index % 7 * 2) for index in range(120)}
    write(tmp_path, files)
    expected = []
    for name, text in files.items():
        for number, (pattern, captures) in enumerate(QueryCursor(query).matches(parse("python", text).root_node)):
            for capture, nodes in captures.items():
                for node in nodes:
                    place = (*node.byte_range, *node.start_point, *node.end_point)
                    text = node.text.decode(errors="replace")
                    expected.append((str(tmp_path / name), pattern, number, capture, node.type, *place, text, None))
    found = search(query, tmp_path, threads=threads)
    assert [tuple(row.values()) for row in rows(found)] == expected
    assert len(list(found)) > 1


def test_a_folder_gives_the_files_of_the_language_that_are_not_ignored(tmp_path):
    files = ["a.py", "b/c.py", "b/d.pyi", "e.json", ".hidden/f.py", "build/g.py"]
    write(tmp_path, {name: b"x" for name in files} | {".gitignore": b"build\n", "e.json": b"1"})

    def names(query, paths, **options):
        return [os.path.relpath(path, tmp_path) for (path,) in columns(search(query, paths, **options), "path")]

    assert names(NAMES, tmp_path) == ["a.py", "b/c.py"]
    assert names(NAMES, str(tmp_path), file_types=[".pyi"]) == ["b/d.pyi"]
    assert names(NAMES, [tmp_path / "build/g.py", None, os.fsencode(tmp_path / "b")]) == ["build/g.py", "b/c.py"]
    # This wheel's parser has no name.
    assert names(Query(language("json"), "(number) @n"), tmp_path) == ["e.json"]
    (tmp_path / ".gitignore").write_text("*")
    assert names(NAMES, tmp_path / "b", file_types="py") == ["b/c.py"]
    [error] = rows(search(NAMES, tmp_path))
    assert error["path"] == str(tmp_path) and "no files of the types py" in error["error"]
    with pytest.raises(ValueError, match="file_types"):
        names(NAMES, tmp_path, file_types=[])


def test_a_bad_file_is_reported_by_name_and_the_rest_go_on(tmp_path):
    write(tmp_path, {"large.py": b"x" * 101, "good.py": b"x"})
    os.mkfifo(tmp_path / "pipe.py")
    paths = [tmp_path / name for name in ["absent.py", "large.py", "pipe.py", "good.py"]]
    found = columns(search(NAMES, paths, max_bytes=100), "path", "text", "error")
    assert found == [
        (str(paths[0]), None, "cannot be read: No such file or directory (os error 2)"),
        (str(paths[1]), None, "too large: 101 bytes, and max_bytes is 100"),
        (str(paths[2]), None, "cannot be read: it is not a regular file"),
        (str(paths[3]), "x", None),
    ]


def test_a_text_that_times_out_leaves_the_parser_fresh():
    # The clock is first read some way into a text, so the short one is never late.
    found = search(NAMES, texts=["x\n" * 5000, "y"], timeout=0, threads=1)
    assert columns(found, "index", "text", "error") == [(0, None, "timed out after 0 s"), (1, "y", None)]


def test_ordinary_files_give_the_same_captures_and_bad_bytes_break_no_column(tmp_path):
    query, text = Query(PYTHON, '((string) @s (#match? @s "é"))'), "a = 'b'\nc = 'é'\n"
    forms = [text.encode(codec) for codec in ["utf-8", "utf-8-sig", "utf-16"]] + [text.replace("\n", "\r\n").encode()]
    assert columns(search(query, texts=forms), "start_row", "text") == [(1, "'é'")] * 4
    write(tmp_path, {os.fsdecode(b"\xff.py"): b"'\xc3\xa9\xff'"})
    assert columns(search(query, tmp_path), "path", "text") == [(f"{tmp_path}/\ufffd.py", "'é\ufffd'")]
    assert columns(search(query, texts=["'é\ud800'"]), "error") == [(None,)]


def test_texts_keep_their_indexes():
    found = search(NAMES, texts=iter(["a", None, b"b", bytearray(b"1"), "c"]))
    assert columns(found, "index", "text") == [(0, "a"), (2, "b"), (4, "c")]
    with pytest.raises(ValueError, match="used up"):
        rows(found)
    with pytest.raises(TypeError, match="index 300"):
        rows(search(NAMES, texts=["a"] * 300 + [1.5]))
    assert rows(search(NAMES, texts=[])) == []


def test_misuse_is_refused():
    for options in [
        {},
        {"paths": [], "texts": []},
        {"texts": "x"},
        {"texts": {"a": "b"}},
        {"paths": [1]},
        {"paths": 1},
    ]:
        with pytest.raises(TypeError):
            rows(search(NAMES, **options))
    for options in [{"threads": 0}, {"timeout": -1}]:
        with pytest.raises(ValueError):
            search(NAMES, [], **options)
    with pytest.raises(ZeroDivisionError):
        rows(search(NAMES, texts=(str(1 / number) for number in [1, 0])))
    with pytest.raises(QueryError, match="#mine"):
        search(Query(PYTHON, "((identifier) @i (#mine? @i))"), [])


def test_an_endless_input_is_read_only_a_little_ahead():
    counter = itertools.count()
    batches = iter(search(NAMES, texts=("x\n" * 500 for _ in counter), threads=2))
    taken = sum(len(next(batches)) for _ in range(5)) // 500
    assert next(counter) < taken + 3000


def test_one_text_with_many_rows_comes_in_batches_that_split_no_match():
    query = Query(PYTHON, "(call function: (_) @f arguments: (_ (_) @a)) @call")
    sizes = [[len(batch) for batch in search(query, texts=["f(x)\n" * 100_000], threads=threads)] for threads in [1, 3]]
    assert sizes[0] == sizes[1] and sum(sizes[0]) == 300_000
    assert max(sizes[0]) < 100_000 and all(size % 3 == 0 for size in sizes[0])


def test_it_needs_no_arrow_library_and_an_unfinished_search_lets_the_program_end():
    script = """
        import itertools, sys, tree_sitter_python, treewright as ts
        query = ts.Query(ts.Language(tree_sitter_python.language()), '((identifier) @i (#match? @i "(?=x)"))')
        batches = iter(ts.search(query, texts=itertools.repeat("x\\n" * 1000)))
        print(next(batches).to_pylist()[0]["text"], {"pyarrow", "polars", "duckdb", "numpy"} & set(sys.modules))
    """
    assert run_python(script) == "x set()\n"


def test_a_program_can_end_while_threads_of_a_search_are_in_a_regex():
    # The comments fill the first batch at once, and the threads then call `re` for every name.
    script = """
        import itertools, tree_sitter_python, treewright as ts
        python = ts.Language(tree_sitter_python.language())
        query = ts.Query(python, '((identifier) @i (#match? @i "(?=x)")) (comment) @a @b @c')
        texts = itertools.chain(["#" * 1_500_000] * 2, itertools.repeat("y\\n" * 20_000))
        batches = iter(ts.search(query, texts=texts, threads=4))
        next(batches)
    """
    for _ in range(20):
        assert run_python(script) == ""


ENDLESS = """
    import itertools, time, tree_sitter_python, treewright as ts
    query = ts.Query(ts.Language(tree_sitter_python.language()), "(module . (_) @first)")
    found = ts.search(query, texts=itertools.repeat("x\\n" * 1000))
    try:
        try:
            {}
        except Exception as error:
            # A library raises an exception of its own first.
            if "Query interrupted" in str(error):
                raise KeyboardInterrupt
            time.sleep(30)
    except KeyboardInterrupt:
        print("interrupted")
"""


def interrupt_on_a_terminal(statement):
    """Presses Ctrl-C in an endless search once that shows progress. Gives what the program then prints."""
    terminal, other_end = pty.openpty()
    command = [sys.executable, "-c", textwrap.dedent(ENDLESS.format(statement))]
    environment = os.environ | {"TERM": "xterm"}
    # A program that was started in the background ignores the signal.
    listen = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=other_end, env=environment, preexec_fn=listen
    ) as child:
        os.close(other_end)
        try:
            screen = b""
            while b" texts, " not in screen:
                screen += os.read(terminal, 1000)
            child.send_signal(signal.SIGINT)
            return child.communicate(timeout=60)[0].decode().strip()
        finally:
            child.kill()
            os.close(terminal)


def test_a_long_search_shows_progress_and_ctrl_c_stops_it():
    assert interrupt_on_a_terminal("list(found)") == "interrupted"
