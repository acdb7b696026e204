"""`#match?` must answer as `re.search` does, whichever engine runs it."""

import random
import re

import pytest

from support import rows
from treewright import Language, Parser, Query, QueryCursor, QueryError, search

PARTS = (
    r"""a b A 1 _ - . ^ $ | ( ) (?: (?i) (?= (?P<n> [ [^ ] ] [a-z] [^a] [A-Z_] * + ? ? {2} {1,2} {,2} {1, 2} \b \B
    \d \D \w \W \s \S \n \t \. \- \] \\ \< \A \Z \z \x61 \1 \e \pL && ~~ [:alpha:] é K # , \#""".split()
    + [" "]
)
CHARACTERS = "aabAk1_- .\n\t]\\,\x1cé\u212a"


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    """A language of items that end in `;`, whose text can be anything else."""
    path = tmp_path_factory.mktemp("items") / "grammar.js"
    rules = "all: $ => repeat(seq($.item, ';')), item: _ => /[^;]+/"
    path.write_text(f"module.exports = grammar({{name: 'items', extras: _ => [], rules: {{{rules}}}}})")
    return Language.from_grammar(path)


def query_for(language, regex):
    escaped = regex.replace("\\", "\\\\")
    return Query(language, f'((item) @item (#match? @item "{escaped}"))')


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_random_regexes_agree_with_re(items):
    choices, valid = random.Random(3), 0
    texts = ["".join(choices.choices(CHARACTERS, k=choices.randrange(1, 5))) for _ in range(150)]
    root = Parser(items).parse("".join(f"{text};" for text in texts).encode()).root_node
    for _ in range(20_000):
        regex = "".join(choices.choices(PARTS, k=choices.randrange(1, 4)))
        regex = choices.choice(["{}", "{}", "[{}]", "^({})$", "(?i){}"]).format(regex)
        try:
            expected = list(filter(re.compile(regex).search, texts))
        except re.error:
            with pytest.raises(QueryError):
                query_for(items, regex)
            continue
        found = QueryCursor(query_for(items, regex)).captures(root).get("item", [])
        assert [node.text.decode() for node in found] == expected, regex
        valid += 1
    assert valid > 5000


def test_a_search_can_call_re_from_its_threads(items):
    found = search(query_for(items, r"(?<=a)\w$"), texts=["ab;bb;aé;" * 100] * 300, threads=4)
    assert [row["text"] for row in rows(found)] == ["ab", "aé"] * 30_000


def test_predicates_read_utf16_and_broken_utf8(items):
    cursor = QueryCursor(query_for(items, "^a.$"))
    wide = Parser(items).parse("aé;b;".encode("utf-16-le"), encoding="utf16le")
    assert [node.byte_range for node in cursor.captures(wide.root_node)["item"]] == [(0, 4)]
    broken = Parser(items).parse(b"a\xff;")
    assert QueryCursor(Query(items, '((all) @all (#match? @all "^a.;$"))')).captures(broken.root_node)
