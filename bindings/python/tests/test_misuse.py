"""No misuse crashes the interpreter, hangs it or leaks."""

import gc
import random
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import language, parse, preorder, run_python, sample, wheel
from treewright import Language, Parser, Point, Query, QueryCursor, Range

PYTHON = language("python")
TEXT = sample("python") * 20


def test_nodes_and_cursors_outlive_their_tree_parser_and_language():
    tree = parse("python", TEXT)
    nodes, cursor = list(preorder(tree.root_node)), tree.walk()
    before = [(node.type, node.text, node.parent) for node in nodes]
    del tree
    gc.collect()
    parse("python", TEXT.upper())
    assert [(node.type, node.text, node.parent) for node in nodes] == before
    assert cursor.goto_first_child() and cursor.node == nodes[1]


def test_senseless_edits_leave_old_nodes_and_cursors_usable():
    choices, parser = random.Random(4), Parser(PYTHON)
    query = QueryCursor(Query(PYTHON, '((identifier) @i (#match? @i "^s")) (call (_) @f)'))
    for _ in range(20):
        tree = parser.parse(TEXT)
        nodes = choices.sample(list(preorder(tree.root_node)), 30)
        ids, cursors = [node.id for node in nodes], [node.walk() for node in nodes]
        for _ in range(5):
            number = lambda: choices.choice([0, 5, choices.randrange(len(TEXT)), 2**32 - 1])  # noqa: E731
            edit = [number() for _ in range(3)] + [(number(), number()) for _ in range(3)]
            tree.edit(*edit)
            choices.choice(nodes).edit(*edit)
            for node, cursor in zip(nodes, cursors, strict=True):
                repr((node, str(node), node.named_children, node.parent, node.next_sibling, node.prev_sibling))
                repr((query.captures(node), cursor.goto_last_child(), cursor.node.parent))
        assert [node.id for node in nodes] == ids
        assert parser.parse(TEXT, tree).root_node.type in ["module", "ERROR"]


def test_ids_are_unique_and_fit_in_a_signed_column():
    ids = [node.id for node in preorder(parse("python", TEXT).root_node)]
    assert len(set(ids)) == len(ids) and max(ids) < 2**63


def test_things_of_other_trees_languages_and_classes_do_no_harm():
    python, json = parse("python", TEXT).root_node, parse("json", sample("json")).root_node
    assert python.child_with_descendant(json.children[0]) is None
    assert python.child_with_descendant(parse("python", TEXT).root_node.children[0]) is None
    for name, root in [("python", json), ("json", python)]:
        assert QueryCursor(Query(language(name), wheel(name).HIGHLIGHTS_QUERY + "(_) @any")).captures(root)["any"]
    with pytest.raises(ValueError, match="invalid language"):
        Language(4096)
    with pytest.raises(TypeError):
        type(python).__dict__["children"].__get__(json.walk())
    with pytest.raises(TypeError):
        python.__class__ = Range
    with pytest.raises(TypeError):
        tuple.__new__(Point, [1, 2, 3])


def fail(*_):
    raise KeyError


@pytest.mark.parametrize("role", ["reader", "logger", "progress"])
def test_a_callback_that_raises_leaves_the_parser_fresh(role):
    parser = Parser(PYTHON, logger=fail if role == "logger" else None)
    read = lambda at, _: fail() if role == "reader" and at > 500 else TEXT[at : at + 100]  # noqa: E731
    with pytest.raises(KeyError):
        parser.parse(read, progress_callback=fail if role == "progress" else None)
    del parser.logger
    assert str(parser.parse(b"x").root_node) == "(module (expression_statement (identifier)))"


def test_a_reader_that_raises_later_fails_the_call_that_needs_the_text():
    pieces = [b"x = y\n"]
    root = Parser(PYTHON).parse(lambda at, _: pieces[0][at:]).root_node
    pieces.clear()
    with pytest.raises(IndexError):
        _ = root.text
    with pytest.raises(IndexError):
        QueryCursor(Query(PYTHON, "((identifier) @i (#eq? @i x))")).captures(root)


def test_a_reader_is_told_true_points_when_text_is_asked_for():
    for encoding, codec in [("utf8", "utf-8"), ("utf16le", "utf-16-le"), ("utf16be", "utf-16-be")]:
        lines = [line.encode(codec) for line in ["a = [\n", "  'é',\n", "]\n"]]
        read = lambda _, at, lines=lines: b"".join(lines[at.row : at.row + 1])[at.column :][:3]  # noqa: E731
        assert Parser(PYTHON).parse(read, encoding=encoding).root_node.text == b"".join(lines)


def test_a_cancelled_parse_may_be_resumed_on_another_text():
    parser = Parser(PYTHON)
    with pytest.raises(ValueError):
        parser.parse(lambda at, _: TEXT[at:], progress_callback=lambda at, _: at > 5000)
    assert parser.parse(b"x").root_node.type in ["module", "ERROR"]


def test_a_parser_in_use_refuses_a_callback_and_another_thread():
    parser, errors = Parser(PYTHON), []

    def intrude():
        for call in [lambda: parser.parse(b"x"), parser.reset, lambda: setattr(parser, "language", None)]:
            with pytest.raises(RuntimeError) as error:
                call()
            errors.append(str(error.value))

    def read(at, _):
        if not errors:
            intrude()
            thread = threading.Thread(target=intrude)
            thread.start()
            thread.join()
        return b"x"[at:]

    assert not parser.parse(read).root_node.has_error
    assert errors == ["the parser is already in use"] * 6


def test_a_predicate_may_edit_the_tree_and_change_the_query():
    tree, query = parse("python", TEXT), Query(PYTHON, "((identifier) @i (#any? @i))")
    cursor = QueryCursor(query)
    count = len(cursor.matches(tree.root_node))

    def meddle(*_):
        tree.edit(0, 0, 1, (0, 0), (0, 0), (0, 1))
        query.disable_pattern(0)
        return not cursor.matches(tree.root_node)

    assert len(cursor.matches(tree.root_node, meddle)) == count


def test_threads_can_share_everything():
    parser, tree = Parser(PYTHON), parse("python", TEXT)
    root, walker, edited = tree.root_node, tree.walk(), tree.copy()
    cursor = QueryCursor(Query(PYTHON, "(identifier) @i"))
    expected = str(root), len(cursor.captures(root)["i"]), root.descendant_count

    def work(_):
        for node in edited.root_node.children:
            edited.edit(0, 0, 1, (0, 0), (0, 0), (0, 1))
            repr((node.children, walker.goto_first_child() or walker.reset(root), walker.node))
        try:
            own = parser.parse(TEXT)
        except RuntimeError:
            own = Parser(PYTHON).parse(TEXT)
        return str(own.root_node), len(cursor.captures(root)["i"]), len(list(preorder(root)))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(40))) == {expected}


def test_parsing_and_queries_let_other_threads_run():
    script = """
        import sys, threading, tree_sitter_python, treewright as ts
        # Now a thread gets the GIL only if the other lets go of it.
        sys.setswitchinterval(1000)
        python = ts.Language(tree_sitter_python.language())
        parser, cursor, text = ts.Parser(python), ts.QueryCursor(ts.Query(python, "(call) @c")), b"f(x)\\n" * 20_000
        root = parser.parse(text).root_node
        for work in [lambda: parser.parse(text), lambda: cursor.captures(root)]:
            gate, seen = threading.Lock(), []
            gate.acquire()
            threading.Thread(target=lambda: seen.append(gate.acquire())).start()
            gate.release()
            print(any(work() and seen for _ in range(2000)))
    """
    assert run_python(script).split() == ["True", "True"]


def test_a_deep_tree_is_dropped_without_recursion():
    root = node = parse("json", b"[" * 200_000 + b"]" * 200_000).root_node
    while node.child_count > 2 or node == root:
        node = node.children[min(1, node.child_count - 1)]
    assert node.text == b"[]"
    del root, node


def test_a_buffer_that_changes_later_changes_no_tree():
    buffer = bytearray(b"x = 1")
    tree = parse("python", buffer)
    buffer.clear()
    assert tree.root_node.text == b"x = 1"


def test_nothing_is_kept_once_it_is_dropped():
    def use_everything(source):
        tree = Parser(PYTHON).parse(source)
        cursor = tree.walk()
        for node in preorder(tree.root_node):
            cursor.reset(node)
            cursor.reset_to(cursor.copy())
            repr((node.text, node.range, node.start_point, cursor.node, cursor.goto_first_child(), cursor.field_name))
        query = QueryCursor(Query(PYTHON, '((identifier) @i (#match? @i "(?=s)") (#f?))'))
        return query.matches(tree.root_node, lambda *_: True), tree.diagnostics(), tree.nodes().to_pylist()

    text = sample("python") + b"("
    read = lambda at, _: text[at : at + 50]  # noqa: E731
    reference = weakref.ref(read)
    use_everything(read)
    del read
    assert reference() is None
    counts = []
    for _ in range(3):
        for _ in range(100):
            use_everything(text)
        gc.collect()
        counts.append(sys.getallocatedblocks())
    assert counts[2] - counts[1] < 50


def test_a_parser_and_a_tree_that_their_callbacks_refer_to_are_collected():
    class Owner:
        def __init__(self):
            self.parser = Parser(PYTHON, logger=self.call)
            self.tree = self.parser.parse(self.call)

        def call(self, *_):
            pass

    reference = weakref.ref(Owner())
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    "work",
    [
        "ts.Parser(python).parse(lambda *_: slowly(b'x\\n'))",
        "ts.QueryCursor(query).matches(ts.Parser(python).parse(b'x\\n' * 9999).root_node, lambda *_: slowly(True))",
        "list(ts.search(ts.Query(python, '(call) @c'), texts=iter(lambda: slowly('x'), None)))",
    ],
)
def test_a_program_can_end_while_a_daemon_thread_is_in_a_callback(work):
    script = f"""
        import threading, time, tree_sitter_python, treewright as ts
        python, started = ts.Language(tree_sitter_python.language()), threading.Event()
        query = ts.Query(python, "((identifier) @i (#mine? @i))")
        def slowly(result):
            started.set()
            time.sleep(0.0001)
            return result
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)
        keeps_the_exit_going = Slow()
        threading.Thread(target=lambda: {work}, daemon=True).start()
        print(started.wait())
    """
    assert run_python(script) == "True\n"
