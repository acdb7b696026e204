"""Languages from grammars, pickling, and scanners with global variables."""

import copy
import ctypes
import json
import os
import pickle
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import REPOSITORY, language, parse, rows, run_python
from treewright import GrammarError, Language, Parser, Point, Query, QueryCursor, search

CALCULATOR = REPOSITORY / "grammars/calculator"


def word_grammar(name, word):
    return json.dumps({"name": name, "rules": {name: {"type": "STRING", "value": word}}})


def test_a_folder_and_its_file_give_the_same_trees():
    text = (REPOSITORY / "examples/interest.calc").read_bytes()
    trees = [Parser(Language.from_grammar(path)).parse(text) for path in [CALCULATOR, f"{CALCULATOR}/grammar.js"]]
    assert trees[0].language.name == "calculator" and not trees[0].root_node.has_error
    assert str(trees[0].root_node) == str(trees[1].root_node)


def test_the_file_that_is_named_is_the_one_that_is_run(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "grammar.js").write_text("module.exports = grammar({name: 'script', rules: {script: _ => 'a'}})")
    (tmp_path / "src/grammar.json").write_text(word_grammar("generated", "b"))
    (tmp_path / "other.json").write_text(word_grammar("other", "c"), encoding="utf-8-sig")
    names = [Language.from_grammar(tmp_path / path).name for path in ["", "src/grammar.json", "other.json"]]
    assert names == ["script", "generated", "other"]


def test_one_of_several_grammars_is_chosen_by_name(tmp_path):
    for name in "ab":
        (tmp_path / name / "src").mkdir(parents=True)
        (tmp_path / name / "src/grammar.json").write_text(word_grammar(name, name))
    entries = [{"name": name, "path": name} for name in "ab"]
    (tmp_path / "tree-sitter.json").write_text(json.dumps({"grammars": entries}))
    assert Language.from_grammar(tmp_path, "b").name == "b"
    for name in [None, "c"]:
        with pytest.raises(GrammarError, match="a, b"):
            Language.from_grammar(tmp_path, name)


def test_a_bad_grammar_is_reported_with_its_place(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Language.from_grammar(tmp_path / "absent")
    with pytest.raises(GrammarError, match="neither grammar.js"):
        Language.from_grammar(tmp_path)
    (tmp_path / "grammar.js").write_text("module.exports = grammar({name: 'bad', rules: {\nbad: $ => $.absent}})")
    with pytest.raises(GrammarError, match=r"(?s)absent.*grammar.js:2|grammar.js:2.*absent"):
        Language.from_grammar(tmp_path)


def test_a_forked_process_can_generate_too(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.json").write_text(word_grammar(f"forked_{name}", name))
    script = """
        import multiprocessing, treewright
        treewright.Language.from_grammar("a.json")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(treewright.Language.from_grammar, ["b.json"]).name)
    """
    assert run_python(script, cwd=tmp_path) == "forked_b\n"


@pytest.mark.parametrize(
    "load", [lambda: language("json"), lambda: Language.from_grammar(REPOSITORY / "grammars/json")]
)
def test_languages_and_queries_reach_another_process(load, tmp_path):
    own = load()
    query = Query(own, '((number) @n @unwanted (#match? @n "^(?!2)")) (array) @array')
    query.disable_pattern(1).disable_capture("unwanted")
    assert pickle.loads(pickle.dumps(own)) == own
    (tmp_path / "query").write_bytes(pickle.dumps(query))
    script = """
        import pickle, treewright
        query = pickle.load(open("query", "rb"))
        print(treewright.QueryCursor(query).captures(treewright.Parser(query.language).parse(b"[1, 2]").root_node))
    """
    assert run_python(script, cwd=tmp_path) == "{'n': [<Node type=number, start_point=(0, 1), end_point=(0, 2)>]}\n"


def test_a_query_runs_on_the_trees_of_another_loading_of_its_grammar():
    first, second = (Language.from_grammar(CALCULATOR) for _ in range(2))
    found = QueryCursor(Query(first, "(number) @n")).captures(Parser(second).parse(b"1 + 2\n").root_node)
    assert [node.text for node in found["n"]] == [b"1", b"2"]


def test_points_and_ranges_can_be_pickled_and_copied():
    node = parse("json", b"\n 1").root_node.children[0]
    for value in [node.start_point, node.range]:
        for twin in [pickle.loads(pickle.dumps(value)), copy.deepcopy(value)]:
            assert twin == value and type(twin) is type(value)


def test_a_point_knows_its_offset_only_on_the_rows_of_an_edit():
    edit = (10, 14, 11, (1, 2), (1, 6), (1, 3))
    moved = [Point(*point).edit(*edit) for point in [(0, 5), (1, 0), (1, 4), (1, 8), (2, 1)]]
    assert moved == [((0, 5), None), ((1, 0), 8), ((1, 3), 11), ((1, 5), 13), ((2, 1), None)]


GRAMMAR = """module.exports = grammar({name: 'nest', externals: $ => [$.open, $.close], rules: {
    file: $ => repeat($.group), group: $ => seq($.open, repeat($.group), $.close)}})"""
SCANNER = """#include "tree_sitter/parser.h"
    static volatile int depth;
    void *tree_sitter_nest_external_scanner_create(void) { return NULL; }
    void tree_sitter_nest_external_scanner_destroy(void *s) {}
    unsigned tree_sitter_nest_external_scanner_serialize(void *s, char *b) { b[0] = depth; return 1; }
    void tree_sitter_nest_external_scanner_deserialize(void *s, const char *b, unsigned n) { depth = n ? b[0] : 0; }
    bool tree_sitter_nest_external_scanner_scan(void *s, TSLexer *l, const bool *valid) {
        bool opens = l->lookahead == '(';
        if (!opens && (l->lookahead != ')' || depth == 0)) return false;
        l->advance(l, false);
        depth += opens ? 1 : -1;
        l->result_symbol = !opens;
        return true;
    }"""


@pytest.fixture(scope="module", params=["grammar", "library"])
def nest(request, tmp_path_factory):
    """A language whose scanner has a global variable, from its grammar or compiled, as in a wheel."""
    folder = tmp_path_factory.mktemp("nest")
    (folder / "src").mkdir()
    (folder / "grammar.js").write_text(GRAMMAR)
    (folder / "src/scanner.c").write_text(SCANNER)
    if request.param == "grammar":
        return Language.from_grammar(folder)
    subprocess.run([os.environ["TREEWRIGHT_BIN"], "generate"], cwd=folder, check=True)
    library = folder / "nest.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-O2", "parser.c", "scanner.c", "-o", library], cwd=folder / "src", check=True
    )
    function = ctypes.CDLL(library).tree_sitter_nest
    function.restype = ctypes.c_void_p
    with pytest.deprecated_call():
        return Language(function())


NESTED = b"((()())())" * 2000


def test_a_scanner_with_globals_is_right_on_all_cores(nest):
    found = rows(search(Query(nest, "(file) @file (ERROR) @error (MISSING) @error"), texts=[NESTED] * 100, threads=4))
    assert [row["capture"] for row in found] == ["file"] * 100

    def is_broken(job):
        source = NESTED if job % 2 else lambda at, _: NESTED[at : at + 64]
        return Parser(nest).parse(source).root_node.has_error

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(is_broken, range(100)))


def test_ending_a_cancelled_parse_waits_its_turn_without_the_gil(nest):
    def cancelled():
        parser = Parser(nest)
        with pytest.raises(ValueError):
            parser.parse(lambda at, _: NESTED[at:], progress_callback=lambda *_: True)
        return parser

    with ThreadPoolExecutor(1) as pool:
        for end in [lambda all: all[0].reset(), lambda all: setattr(all[0], "language", nest), list.clear]:
            parsers, has_turn = [cancelled()], threading.Event()

            def read(at, _, has_turn=has_turn):
                has_turn.set()
                time.sleep(0.02)
                return b"()"[at:]

            other = pool.submit(Parser(nest).parse, read)
            has_turn.wait()
            end(parsers)
            assert not other.result().root_node.has_error


def test_a_forked_process_does_not_wait_for_its_parents_turn(nest):
    script = """
        import multiprocessing, os, pickle, sys, threading, treewright as ts
        nest, has_turn, done = pickle.loads(bytes.fromhex(sys.argv[1])), threading.Event(), threading.Event()
        threading.Thread(target=ts.Parser(nest).parse, args=[lambda *_: has_turn.set() or done.wait() and b""]).start()
        has_turn.wait()
        child = multiprocessing.get_context("fork").Process(target=ts.Parser(nest).parse, args=[b"()"])
        child.start()
        child.join()
        done.set()
        print(child.exitcode)
    """
    assert run_python(script, pickle.dumps(nest).hex()) == "0\n"


def test_such_a_parse_refuses_another_inside_it(nest):
    for inner in [lambda: Parser(nest).parse(b"()"), lambda: rows(search(Query(nest, "(file) @f"), texts=["()"]))]:
        with pytest.raises(RuntimeError, match="global variables"):
            Parser(nest).parse(lambda *_, inner=inner: inner())
    assert not Parser(pickle.loads(pickle.dumps(nest))).parse(b"()").root_node.has_error


@pytest.mark.parametrize("name", ["html", "javascript", "python", "rust"])
def test_the_scanners_of_ordinary_wheels_need_no_turns(name):
    inner = lambda *_: parse(name, b"x") and None  # noqa: E731
    assert parse(name, inner).root_node.end_byte == 0
