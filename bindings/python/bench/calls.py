"""Times each call of the API in a loop, whose own time is included."""

import random
import timeit
from typing import Any

from sides import Side

SAMPLE = 500
EDIT = "(9, 9, 9, (0, 9), (0, 9), (0, 9))"

# Each is run for `n` in a sample of the nodes, with `a` and `b` as its bytes and `p` and `q` as its points.
NODE = """n.id; n.kind_id; n.grammar_id; n.grammar_name; n.type; n.is_named; n.is_extra; n.has_changes; n.has_error
n.is_error; n.parse_state; n.next_parse_state; n.is_missing; n.start_byte; n.end_byte; n.byte_range; n.range
n.start_point; n.end_point; n.children; n.child_count; n.named_children; n.named_child_count; n.parent
n.next_sibling; n.prev_sibling; n.next_named_sibling; n.prev_named_sibling; n.descendant_count; n.text; n.walk()
n.first_child_for_byte(a); n.first_named_child_for_byte(a); n.child_by_field_id(1); n.child_by_field_name('name')
n.children_by_field_id(1); n.children_by_field_name('name'); root.child_with_descendant(n); n == root; hash(n)
root.descendant_for_byte_range(a, b); root.named_descendant_for_byte_range(a, b); repr(n); str(n)
root.descendant_for_point_range(p, q); root.named_descendant_for_point_range(p, q); cursor.reset(n)
parent.child(0); parent.named_child(0); parent.field_name_for_child(0); parent.field_name_for_named_child(0)
c.node; c.field_id; c.field_name; c.depth; c.descendant_index; c.copy(); cursor.reset_to(c)
c.goto_first_child() and c.goto_parent(); c.goto_last_child() and c.goto_parent()
c.goto_next_sibling() and c.goto_previous_sibling(); whole.goto_descendant(index)
c.goto_first_child_for_byte(a) is None or c.goto_parent(); c.goto_first_child_for_point(p) is None or c.goto_parent()
small.captures(n); small.matches(n)"""

OTHER = f"""Language(pointer); language.name; language.abi_version; language.semantic_version; language.node_kind_count
language.parse_state_count; language.field_count; language.supertypes; language.subtypes(supertype); language.copy()
language.node_kind_for_id(5); language.id_for_node_kind('comment', True); language.node_kind_is_named(5)
language.node_kind_is_visible(5); language.node_kind_is_supertype(5); language.field_name_for_id(1); hash(language)
language.field_id_for_name('name'); language.next_state(1, 1); language == language; repr(language)
language.lookahead_iterator(1); language.lookahead_iterator(1).names(); language.lookahead_iterator(1).symbols()
list(language.lookahead_iterator(1)); ahead.reset(1); ahead.language; ahead.current_symbol; ahead.current_symbol_name
Parser(language); Parser(Language(pointer)).parse(line); parser.language; parser.language = language; parser.logger
parser.included_ranges; parser.included_ranges = []; parser.reset(); parser.parse(b''); parser.parse(line)
parser.parse(read); parser.parse(wide, encoding='utf16le'); parser.parse(array); parser.parse(text, tree)
tree.root_node; tree.included_ranges; tree.language; tree.root_node_with_offset(1, (0, 1)); tree.copy(); tree.walk()
tree.changed_ranges(tree); tree.copy().edit{EDIT}; edited.edit{EDIT}; moved.edit{EDIT}
Query(language, '(comment) @c'); query.pattern_count; query.capture_count; query.string_count; query.copy()
query.start_byte_for_pattern(0); query.end_byte_for_pattern(0); query.is_pattern_rooted(0); query.capture_name(0)
query.is_pattern_non_local(0); query.is_pattern_guaranteed_at_step(1); query.capture_quantifier(0, 0)
query.string_value(0); query.pattern_settings(0); query.pattern_assertions(0); spare.disable_pattern(0)
spare.disable_capture('comment'); QueryCursor(query); run.match_limit; run.match_limit = 999
run.did_exceed_match_limit; run.set_max_start_depth(999); run.set_byte_range(0, 0); run.set_containing_byte_range(0, 0)
run.set_point_range((0, 0), (0, 0)); run.set_containing_point_range((0, 0), (0, 0))
custom.matches(root, lambda *_: True); custom.captures(root, progress_callback=lambda _: False)
lookahead.captures(root)
Point(1, 2); point.row; point.column; point[0]; repr(point); point.edit{EDIT}; Range(point, point, 1, 2)
span.start_point; span.end_point; span.start_byte; span.end_byte; span == span; hash(span); repr(span)
span.edit{EDIT}"""


def variables(side: Side) -> dict[str, Any]:
    ts, language, parser = side.ts, side.language, side.parser
    text = min(side.texts, key=lambda text: abs(len(text) - 30_000))
    tree = parser.parse(text)
    root, whole, sample = tree.root_node, tree.walk(), []
    for index in random.Random(1).choices(range(1, root.descendant_count), k=SAMPLE):
        whole.goto_descendant(index)
        node = whole.node
        parent = node.parent if node.parent.named_child_count else root
        sample.append((node, *node.byte_range, node.start_point, node.end_point, parent, whole.copy(), index))
    query = side.query("highlights")
    return {name: getattr(ts, name) for name in ts.__all__} | {
        "pointer": side.pointer,
        "language": language,
        "supertype": (*language.supertypes, 0)[0],
        "ahead": language.lookahead_iterator(1),
        "parser": parser,
        "text": text,
        "line": b"x;\n",
        "read": lambda offset, _: text[offset : offset + 100],
        "wide": text.decode().encode("utf-16-le"),
        "array": bytearray(text),
        "tree": tree,
        "edited": tree.copy(),
        "root": root,
        "moved": tree.root_node,
        "whole": whole,
        "cursor": tree.walk(),
        "query": query,
        "spare": query.copy(),
        "run": ts.QueryCursor(query),
        "small": ts.QueryCursor(query),
        "custom": ts.QueryCursor(ts.Query(language, "((identifier) @i (#mine? @i))")),
        "lookahead": ts.QueryCursor(ts.Query(language, '((identifier) @i (#match? @i "^(?!self)s"))')),
        "point": root.end_point,
        "span": root.range,
        "sample": sample,
    }


def time_calls(sides: list[Side]) -> dict[str, list[float]]:
    """The least seconds for each call on each side. The sides take turns often, since a machine's speed drifts."""
    scopes = [variables(side) for side in sides]
    # They become locals, as in a user's function.
    setups = ["; ".join(f"{name} = scope['{name}']" for name in scope) for scope in scopes]
    times = {}
    for calls, loop, count in [(NODE, "for n, a, b, p, q, parent, c, index in sample: ", SAMPLE), (OTHER, "", 1)]:
        for call in calls.replace("\n", "; ").split("; "):
            timers = [timeit.Timer(loop + call, setups[i], globals={"scope": scope}) for i, scope in enumerate(scopes)]
            number = max(1, min(20_000, int(0.001 / min(timers[0].repeat(2, 1)))))
            rounds = [[timer.timeit(number) for timer in timers] for _ in range(15)]
            times[call] = [min(side) / number / count for side in zip(*rounds, strict=True)]
    return times
