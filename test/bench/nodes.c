/* The calls on nodes and cursors, as tools use them. */
#include "host.h"

enum { SAMPLES = 20000 };

static uint64_t digest;

/* Two generators may number the symbols differently. */
static void see(TSNode node) {
  digest = mix(digest, ts_node_is_null(node) ? 0 : ts_node_start_byte(node) + (ts_node_symbol(node) != 0));
}

static void see_text(char *text) {
  digest = mix(digest, strlen(text));
  free(text);
}

/* Careless loops ask for the count each time round. */
static void recurse(TSNode node, bool is_named, bool recounts) {
  uint32_t (*count_of)(TSNode) = is_named ? ts_node_named_child_count : ts_node_child_count;
  see(node);
  for (uint32_t i = 0, count = recounts ? 0 : count_of(node); i < (recounts ? count_of(node) : count); i++) {
    recurse(is_named ? ts_node_named_child(node, i) : ts_node_child(node, i), is_named, recounts);
  }
}

static void read_fields(TSNode node) {
  for (uint32_t i = 0, count = ts_node_child_count(node); i < count; i++) {
    const char *field = ts_node_field_name_for_child(node, i);
    digest = mix(digest, field ? *field : 0);
    read_fields(ts_node_child(node, i));
  }
}

static bool goto_previous(TSTreeCursor *cursor) {
  if (ts_tree_cursor_goto_last_child(cursor)) return true;
  while (!ts_tree_cursor_goto_previous_sibling(cursor)) {
    if (!ts_tree_cursor_goto_parent(cursor)) return false;
  }
  return true;
}

#define MEASURE(name, ...)                  \
  do {                                      \
    ts_tree_cursor_reset(&cursor, root);    \
    digest = 0;                             \
    double start = now();                   \
    __VA_ARGS__;                            \
    row(name, digest, now() - start);       \
  } while (0)
#define EVERY(stride) for (TSNode *it = all; it < all + count; it += (stride))
#define ALL EVERY(1)
#define SOME EVERY(count / SAMPLES + 1)
#define SAMPLED for (int i = 0; i < SAMPLES; i++)
#define SEE_CURSOR see(ts_tree_cursor_current_node(&cursor))

void nodes(char **file) {
  static uint32_t indexes[SAMPLES], bytes[SAMPLES];
  static TSPoint points[SAMPLES];
  Text text = read_text(*file);
  TSTree *tree = ts_parser_parse_string(new_parser(), NULL, text.bytes, text.size);
  TSNode root = ts_tree_root_node(tree), *all = malloc(sizeof *all * ts_node_descendant_count(root));
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t count = 0;
  do all[count++] = ts_tree_cursor_current_node(&cursor);
  while (goto_next(&cursor));
  SAMPLED {
    indexes[i] = pick(count);
    bytes[i] = ts_node_start_byte(all[indexes[i]]);
    points[i] = ts_node_start_point(all[indexes[i]]);
  }
  TSFieldId field = ts_language_field_id_for_name(language, "value", 5);

  MEASURE("child", recurse(root, false, false));
  MEASURE("child, counting each time", recurse(root, false, true));
  MEASURE("named_child", recurse(root, true, false));
  MEASURE("named_child, counting each time", recurse(root, true, true));
  MEASURE("field_name_for_child", read_fields(root));
  MEASURE("child_count", ALL digest += ts_node_child_count(*it));
  MEASURE("named_child_count", ALL digest += ts_node_named_child_count(*it));
  MEASURE("descendant_count", ALL digest += ts_node_descendant_count(*it));
  MEASURE("start and end byte", ALL digest += ts_node_start_byte(*it) + ts_node_end_byte(*it));
  MEASURE("start and end point", ALL digest += ts_node_start_point(*it).column + ts_node_end_point(*it).row);
  MEASURE("type", ALL digest += *ts_node_type(*it));
  MEASURE("flags", ALL digest += ts_node_is_named(*it) + ts_node_has_error(*it) + ts_node_is_missing(*it) + ts_node_is_extra(*it));
  MEASURE("parent", SOME see(ts_node_parent(*it)));
  MEASURE("all ancestors", EVERY(count / SAMPLES * 8 + 8) for (TSNode node = *it; !ts_node_is_null(node); node = ts_node_parent(node)) see(node));
  MEASURE("child_with_descendant", SOME {
    for (TSNode node = root; !ts_node_is_null(node) && !ts_node_eq(node, *it); node = ts_node_child_with_descendant(node, *it)) see(node);
  });
  MEASURE("child_by_field_name", ALL see(ts_node_child_by_field_name(*it, "name", 4)), see(ts_node_child_by_field_name(*it, "value", 5)));
  MEASURE("child_by_field_id", ALL see(ts_node_child_by_field_id(*it, field)));
  MEASURE("next_sibling", SOME see(ts_node_next_sibling(*it)));
  MEASURE("prev_sibling", SOME see(ts_node_prev_sibling(*it)));
  MEASURE("prev_named_sibling", SOME see(ts_node_prev_named_sibling(*it)));
  MEASURE("descendant_for_byte_range", SAMPLED see(ts_node_descendant_for_byte_range(root, bytes[i], bytes[i] + 1)));
  MEASURE("named_descendant_for_point_range", SAMPLED see(ts_node_named_descendant_for_point_range(root, points[i], points[i])));
  MEASURE("first_child_for_byte", SAMPLED see(ts_node_first_child_for_byte(root, bytes[i])));
  MEASURE("string of the root", see_text(ts_node_string(root)));
  MEASURE("string of small nodes", SOME {
    if (ts_node_end_byte(*it) - ts_node_start_byte(*it) < 80 && ts_node_is_named(*it)) see_text(ts_node_string(*it));
  });
  MEASURE("cursor walk", do SEE_CURSOR; while (goto_next(&cursor)));
  MEASURE("cursor walk with depth and index", do {
    digest += ts_tree_cursor_current_depth(&cursor) + ts_tree_cursor_current_descendant_index(&cursor);
    ts_tree_cursor_current_node(&cursor);
  } while (goto_next(&cursor)));
  MEASURE("cursor walk backwards", do SEE_CURSOR; while (goto_previous(&cursor)));
  MEASURE("a new cursor for each node's children", ALL {
    TSTreeCursor cursor = ts_tree_cursor_new(*it);
    for (bool is_there = ts_tree_cursor_goto_first_child(&cursor); is_there; is_there = ts_tree_cursor_goto_next_sibling(&cursor)) SEE_CURSOR;
    ts_tree_cursor_delete(&cursor);
  });
  MEASURE("goto_descendant, at random", SAMPLED ts_tree_cursor_goto_descendant(&cursor, indexes[i]), SEE_CURSOR);
  MEASURE("goto_descendant, in order", ALL ts_tree_cursor_goto_descendant(&cursor, it - all), SEE_CURSOR);
  MEASURE("goto_first_child_for_byte", SAMPLED {
    ts_tree_cursor_reset(&cursor, root);
    while (ts_tree_cursor_goto_first_child_for_byte(&cursor, bytes[i]) >= 0) {}
    SEE_CURSOR;
  });
  MEASURE("goto_first_child_for_point", SAMPLED {
    ts_tree_cursor_reset(&cursor, root);
    while (ts_tree_cursor_goto_first_child_for_point(&cursor, points[i]) >= 0) {}
    SEE_CURSOR;
  });
  MEASURE("tree_copy and delete", SAMPLED ts_tree_delete(ts_tree_copy(tree)));
  MEASURE("symbol_for_name", SAMPLED digest += ts_language_symbol_for_name(language, "comment", 7, true) != 0);
  MEASURE("field_id_for_name", SAMPLED digest += ts_language_field_id_for_name(language, "value", 5) != 0);
  MEASURE("lookahead iterator", for (int i = 0; i < 2000; i++) {
    TSLookaheadIterator *iterator = ts_lookahead_iterator_new(language, 1 + i % 20);
    while (ts_lookahead_iterator_next(iterator)) ts_lookahead_iterator_current_symbol(iterator);
    ts_lookahead_iterator_delete(iterator);
  });
}
