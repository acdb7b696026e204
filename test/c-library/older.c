/* The functions that Tree-sitter has dropped. This is built on its 0.24 too, which must pass the same checks. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

#include "support.h"

static char *long_array(uint32_t *length) {
  enum { ELEMENTS = 50000 };
  char *text = malloc(*length = 2 * ELEMENTS + 1);
  for (uint32_t i = 0; i < *length; i++) text[i] = i % 2 ? '1' : ',';
  text[0] = '[', text[*length - 1] = ']';
  return text;
}

static uint32_t count_matches(TSQueryCursor *cursor, const TSQuery *query, TSNode root) {
  uint32_t count = 0;
  ts_query_cursor_exec(cursor, query, root);
  while (ts_query_cursor_next_match(cursor, &(TSQueryMatch){0})) count++;
  return count;
}

int main(int count, char **arguments) {
  assert(count == 2);
  void *library;
  const TSLanguage *json = load_language(arguments[1], "tree_sitter_json", &library);
  assert(ts_language_version(json) == 14);
  TSParser *parser = ts_parser_new();
  assert(ts_parser_set_language(parser, json));
  uint32_t length, calls = 1;
  char *text = long_array(&length);

  size_t flag = 1;
  ts_parser_set_cancellation_flag(parser, &flag);
  assert(ts_parser_cancellation_flag(parser) == &flag && !ts_parser_parse_string(parser, NULL, text, length));
  flag = 0;
  ts_parser_set_timeout_micros(parser, 1);
  assert(ts_parser_timeout_micros(parser) == 1);
  TSTree *tree;
  while (!(tree = ts_parser_parse_string(parser, NULL, text, length))) {
    if (++calls == 5) ts_parser_set_timeout_micros(parser, 0);
  }
  TSNode root = ts_tree_root_node(tree), array = ts_node_child(root, 0), number = ts_node_child(array, 1);
  assert(calls == 5 && !ts_node_has_error(root) && ts_node_named_child_count(array) == length / 2);

  assert(ts_node_eq(ts_node_child_containing_descendant(root, number), array));
  assert(ts_node_is_null(ts_node_child_containing_descendant(array, number)));

  TSQuery *query = ts_query_new(json, "(number) @a", 11, &(uint32_t){0}, &(TSQueryError){0});
  TSQueryCursor *cursor = ts_query_cursor_new();
  ts_query_cursor_set_timeout_micros(cursor, 1);
  assert(ts_query_cursor_timeout_micros(cursor) == 1 && count_matches(cursor, query, root) < length / 2);
  ts_query_cursor_set_timeout_micros(cursor, 0);
  assert(count_matches(cursor, query, root) == length / 2);

  /* Helix reads the start byte in place, and the Node binding edits a node without its tree. */
  TSInputEdit edit = {0, 0, 2, {0, 0}, {0, 0}, {1, 1}};
  ts_tree_edit(tree, &edit);
  number.tree = NULL;
  ts_node_edit(&number, &edit);
  number.tree = tree;
  assert(number.context[0] == 3 && ts_node_end_byte(number) == 4 && ts_node_start_point(number).row == 1);

  ts_query_cursor_delete(cursor);
  ts_query_delete(query);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
  free(text);
  dlclose(library);
}
