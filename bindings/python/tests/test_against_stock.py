"""The same calls on py-tree-sitter and on this package."""

import array
import random
import warnings

import pytest
import tree_sitter

import treewright
from support import SAMPLED, language, parse, preorder, sample, wheel

PACKAGES = [tree_sitter, treewright]


def plain(value):
    """A value without the classes of either package."""
    match type(value).__name__:
        case "Node":
            return repr(value), value.byte_range
        case "Range" | "Point":
            return repr(value)
        case "list" | "tuple":
            return type(value)(map(plain, value))
        case "dict":
            return {key: plain(item) for key, item in value.items()}
    return value


def test_it_has_every_public_name():
    assert set(tree_sitter.__all__) <= set(treewright.__all__)
    for name in tree_sitter.__all__:
        public = {member for member in dir(getattr(tree_sitter, name)) if not member.startswith("_")}
        assert public <= set(dir(getattr(treewright, name))), name


PROPERTIES = """type kind_id grammar_id grammar_name is_named is_extra is_error is_missing has_error text range
    start_byte end_byte byte_range start_point end_point children named_children child_count named_child_count
    descendant_count parent next_sibling prev_sibling next_named_sibling prev_named_sibling""".split()


def describe(root, fields):
    for node in preorder(root):
        start, end = node.byte_range
        yield [getattr(node, name) for name in PROPERTIES]
        yield [(node.child(i), node.field_name_for_child(i)) for i in range(node.child_count)]
        yield [(node.named_child(i), node.field_name_for_named_child(i)) for i in range(node.named_child_count)]
        yield [node.children_by_field_name(name) for name in fields]
        yield [node.children_by_field_id(id) for id in range(len(fields) + 1)]
        yield root.descendant_for_byte_range(start, end), root.named_descendant_for_byte_range(start, end)
        yield root.descendant_for_point_range(node.start_point, node.end_point), root.child_with_descendant(node)
        yield root.named_descendant_for_point_range(node.start_point, node.end_point)


@pytest.mark.parametrize("name", SAMPLED)
def test_nodes_and_cursors_agree(name):
    def answers(package):
        tree = parse(name, sample(name) * 3, package)
        fields = [tree.language.field_name_for_id(id + 1) for id in range(tree.language.field_count)]
        yield str(tree.root_node), tree.included_ranges
        yield from describe(tree.root_node, fields)
        cursor, moves = tree.walk(), random.Random(1)
        for _ in range(2000):
            move = moves.choice(["first_child", "last_child", "next_sibling", "next_sibling", "parent"])
            yield getattr(cursor, f"goto_{move}")(), cursor.node, cursor.field_id, cursor.field_name, cursor.depth

    for stock, ours in zip(*map(answers, PACKAGES), strict=True):
        assert plain(ours) == plain(stock)


def point_at(text, byte):
    return text.count(b"\n", 0, byte), byte - text.rfind(b"\n", 0, byte) - 1


@pytest.mark.parametrize("name", SAMPLED)
def test_a_reparse_gives_its_tree_for_valid_text(name):
    """py-tree-sitter has an older core than the reference, and that recovers differently from some errors."""
    choices, parser, text, compared = random.Random(2), treewright.Parser(language(name)), sample(name), 0
    tree = parser.parse(text)

    def replace(start, old_end, inserted):
        nonlocal text, tree
        old, text, new_end = text, text[:start] + inserted + text[old_end:], start + len(inserted)
        tree.edit(start, old_end, new_end, point_at(old, start), point_at(old, old_end), point_at(text, new_end))
        tree = parser.parse(text, tree)
        return start, new_end, old[start:old_end]

    for _ in range(60):
        start = choices.randrange(len(text))
        undo = replace(start, min(len(text), start + choices.randrange(3)), choices.choice([b"", b"1", b"\n", b"(1)"]))
        fresh = parse(name, text, tree_sitter).root_node
        assert tree.root_node.has_error == fresh.has_error
        if fresh.has_error:
            replace(*undo)
        else:
            compared += 1
            assert plain(list(preorder(tree.root_node))) == plain(list(preorder(fresh)))
            assert [node.text for node in tree.root_node.children] == [node.text for node in fresh.children]
    assert compared > 10


@pytest.mark.parametrize("name", SAMPLED)
def test_highlight_queries_agree(name):
    def answers(package):
        root = parse(name, sample(name), package).root_node
        cursor = package.QueryCursor(package.Query(language(name, package), wheel(name).HIGHLIGHTS_QUERY))
        found = [cursor.matches(root), cursor.captures(root)]
        assert found[0]
        return plain([*found, cursor.set_byte_range(100, 200).matches(root)])

    assert answers(treewright) == answers(tree_sitter)


RUN = '(arguments ((identifier) @x ","?)* '
TESTS = [f"{any_}{not_}{test}?" for any_ in ["", "any-"] for not_ in ["", "not-"] for test in ["eq", "match"]]

# Each is an expression, or statements that end in one. The value must be the same, or the exception's type.
CASES = [
    *(f"matches({RUN + f'(#{test} @x {text}))'!r})" for test in TESTS for text in "az"),
    *(f"matches({RUN + f'(string)? @y (#{test} @x @y))'!r})" for test in TESTS if "eq" in test),
    *(
        f"matches({RUN + f'(#{test}))'!r})"
        for test in ["any-of? @x a b", "any-of? @x a", "not-any-of? @x a", "not-any-of? @x z"]
    ),
    r"""matches(r'((identifier) @x (#match? @x "^\\w$"))'), matches('((string) @x (#match? @x "^...$"))')""",
    """matches('((identifier) @x (#match? @x "(?=b)"))')""",
    "captures('(identifier) @x (identifier) @x (call_expression (identifier) @y (arguments (_) @z))')",
    "captures('(program (_) @a (_) @b) (identifier) @a'), captures('(call_expression)'), matches('(call_expression)')",
    "matches('(arguments (identifier) @a (identifier) @b (string) @a)')",
    "seen = []; matches('((identifier) @x (#f? @x a) (#g! b) (#is? c))', lambda *all: not seen.append(all)), seen",
    "captures('((identifier) @x (#f? @x))', lambda *all: all[3]['x'][0].text == b'b')",
    "matches('((identifier) @x (#f? @x))', lambda *_: 1 / 0)",
    "matches('(identifier) @x', 1)",
    "tree.edit(0, 0, 0, (0, 0), (0, 0), (0, 0)); root.text, captures('((identifier) @x (#not-eq? @x a))')",
    "node = root.children[1]; edit = (0, 0, 1, (0, 0), (0, 0), (0, 1)); tree.edit(*edit); before = plain(node); "
    "node.edit(*edit); before, node, node.children, node == tree.root_node.children[1], root == tree.root_node",
    "node = root.children[1]; tree.edit(17, 17, 19, (0, 17), (0, 17), (0, 19)); node, node.has_changes",
    "tree.copy().root_node == root, tree.copy().root_node.text, root == 1, root != root, "
    "root.child_with_descendant(root)",
    "tree.root_node_with_offset(2, (0, 2)).children, root.children is root.children",
    "root < root",
    "root.child_with_descendant(tree.copy().root_node.children[1].children[0])",
    *(f"root.{call}({index})" for call in ["child", "named_child", "field_name_for_child"] for index in [-1, 99, 0.5]),
    "root.child()",
    "root.child_by_field_id(0), root.child_by_field_name('z'), root.children_by_field_name('z')",
    "root.children[0].children[0].child_by_field_name(b'function'), root.descendant_for_byte_range(0, -1)",
    "root.descendant_for_byte_range(5, 1), root.descendant_for_point_range([1, 0], [0, 0]), "
    "root.first_child_for_byte(99)",
    "cursor = root.walk(); cursor.goto_first_child_for_byte(99), cursor.goto_first_child_for_point((0, 16)), "
    "cursor.node",
    "cursor = root.walk(); cursor.goto_descendant(5); cursor.copy().node, cursor.descendant_index, "
    "cursor.node is cursor.node",
    "root.walk().reset(1)",
    "Node()",
    "type('Mine', (Parser,), {})",
    *(f"Language({pointer})" for pointer in ["None", "'x'", "0", "42", "8.0"]),
    "js.name, js.semantic_version, js.supertypes, js.subtypes(js.supertypes[0]), js.subtypes(1), js.copy() == js, "
    "js == 1",
    "js.node_kind_for_id(9999), js.node_kind_for_id(-1), js.id_for_node_kind('z', 1), js.id_for_node_kind('ERROR', 1)",
    "js.field_name_for_id(0), js.field_name_for_id(999), js.field_id_for_name('z'), js.node_kind_is_named(65535)",
    "ahead = js.lookahead_iterator(1); first = ahead.current_symbol, ahead.current_symbol_name; "
    "first, next(ahead), ahead.names(), ahead.current_symbol, ahead.current_symbol_name, ahead.reset(60000)",
    "Point(row=1, column=2), Point(-1, 2**33), Point(1, 2) == (1, 2), hash(Point(1, 2)) == hash((1, 2)), "
    "Point(1, 2).row",
    *(f"Point({it})" for it in ["1", "1, 2, 3", "1, row=2", "'a', 1"]),
    "Point(1, 2).edit(0, 0, 3, (0, 0), (0, 0), (1, 1))[0]",
    *(f"Range({it})" for it in ["(0, 0), (0, 1), 5, 1", "(1, 0), (0, 1), 0, 1", "(0, 0, 1), (0, 1), 0, 1"]),
    "span = Range((0, 2), (0, 9), 2, 9); span.edit(1, 5, 3, (0, 1), (0, 5), new_end_point=(0, 3)); span, span == span",
    "Parser().parse(b'')",
    "Parser(1)",
    *(
        f"Parser(js).parse({it})"
        for it in ["'x'", "b'x', 1", "lambda *_: 'x'", "lambda *_: 1 / 0", "b'', encoding='a'"]
    ),
    "Parser(js).parse(b'x', Parser(language('json', package)).parse(b'1'))",
    "Parser(js).parse(b'x', progress_callback=print)",
    "Parser(js).parse(lambda *_: b'', progress_callback=1)",
    "Parser(js).parse(array.array('H', [120, 59]), encoding='utf16').root_node.text",
    "Parser(js).parse('x;'.encode('utf-16-be'), encoding='utf16be').root_node.children",
    "[node.text for node in Parser(js).parse(lambda at, _: text[at : at + 3]).root_node.children]",
    *(f"Parser(js, {it})" for it in ["included_ranges=[1]", "included_ranges=1", "logger=1"]),
    "Parser(js).print_dot_graphs(1.0)",
    *(f"QueryCursor(query).{it}" for it in ["set_byte_range(5, 1)", "set_containing_point_range((5, 1), (1, 1))"]),
    "cursor = QueryCursor(query, match_limit=5); limit = cursor.match_limit; del cursor.match_limit; "
    "limit, cursor.match_limit, cursor.set_byte_range(5, 0) is cursor, cursor.did_exceed_match_limit",
    "[cursor := QueryCursor(query), query.disable_pattern(0) is query, cursor.matches(root)][1:]",
    "copy = query.copy(); query.disable_capture('a'); [QueryCursor(it).matches(root) for it in [query, copy]]",
    "query.pattern_settings(0), query.pattern_assertions(0), query.string_count, query.string_value(1)",
    "query.capture_quantifier(0, 0), query.capture_quantifier(1, 1), query.end_byte_for_pattern(0), "
    "query.capture_name(1)",
    *(f"query.{call}(9)" for call in ["pattern_settings", "capture_name", "disable_pattern", "is_pattern_rooted"]),
    *(f"query.capture_quantifier({it})" for it in ["0, 1", "0, 9", "9, 0"]),
]


def outcome(package, case):
    text = "f(a, b, 'é'); g(); // x\nlet é = b".encode()
    js = language("javascript", package)
    tree = package.Parser(js).parse(text)
    root = tree.root_node
    names = {name: getattr(package, name) for name in package.__all__} | locals()
    names |= {
        "array": array,
        "language": language,
        "plain": plain,
        "query": package.Query(js, "((program) @a (#set! a) (#set! b c) (#is? d) (#is-not? e f)) (number)* @b"),
        "matches": lambda source, *rest: package.QueryCursor(package.Query(js, source)).matches(root, *rest),
        "captures": lambda source, *rest: package.QueryCursor(package.Query(js, source)).captures(root, *rest),
    }
    statements, _, expression = case.rpartition("; ")
    with warnings.catch_warnings(action="error"):
        try:
            exec(statements, names)
            return plain(eval(expression, names))
        except (NameError, SyntaxError, AttributeError):
            raise
        except Exception as error:
            return type(error).__name__


@pytest.mark.parametrize("case", CASES)
def test_edge_cases_agree(case):
    assert outcome(treewright, case) == outcome(tree_sitter, case)


def test_not_any_of_rules_out_each_of_its_words():
    """Given more than one, py-tree-sitter's rules out nothing."""
    case = "[node.text for node in captures('((identifier) @x (#not-any-of? @x a b))')['x']]"
    assert outcome(treewright, case) == [b"f", b"g", "é".encode()]


PREDICATES = """#eq? @a; #eq? a @a; #not-match? @a; #match? a b; #match? @a @a; #match? @a "("; #any-of? @a
    #any-of? a b; #any-of? @a @a; #set!; #set! a b c; #set! @a b; #is? a @a; #eq? @b c""".replace("\n", ";").split(";")


@pytest.mark.parametrize(
    "source",
    ["(z)", "\n (program z: (_))", '"z"', "(program", "(program))", "(number (number))"]
    + [f"\n((program) @a ({predicate.strip()}))" for predicate in PREDICATES],
)
def test_query_errors_have_the_same_words(source):
    def error(package):
        with pytest.raises(package.QueryError) as caught:
            package.Query(language("javascript", package), source)
        return str(caught.value), type(caught.value.__cause__)

    assert error(treewright) == error(tree_sitter)
