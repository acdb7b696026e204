/* Lists the keys of a JSON object, edits the text, and parses it again. See docs/c-library.md. */
#include <stdio.h>
#include <string.h>
#include <tree_sitter/api.h>

const TSLanguage *tree_sitter_json(void);

static void print_keys(const TSQuery *query, const TSTree *tree, const char *text) {
  TSQueryCursor *cursor = ts_query_cursor_new();
  ts_query_cursor_exec(cursor, query, ts_tree_root_node(tree));
  for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) {
    TSNode key = match.captures[0].node, value = match.captures[1].node;
    uint32_t start = ts_node_start_byte(key), end = ts_node_end_byte(key);
    printf("%.*s: %s\n", (int)(end - start), text + start, ts_node_type(value));
  }
  ts_query_cursor_delete(cursor);
}

int main(void) {
  TSParser *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, tree_sitter_json())) {
    fputs("the parser was generated for another ABI\n", stderr);
    return 1;
  }
  const char *pattern = "(pair key: (_) @key value: (_) @value)";
  uint32_t offset;
  TSQueryError error;
  TSQuery *query = ts_query_new(tree_sitter_json(), pattern, strlen(pattern), &offset, &error);
  if (!query) {
    fprintf(stderr, "the query has a fault at byte %u\n", offset);
    return 1;
  }

  const char *before = "{\"name\": \"Io\", \"moons\": 0}";
  TSTree *old_tree = ts_parser_parse_string(parser, NULL, before, strlen(before));
  print_keys(query, old_tree, before);

  /* The 0 at byte 24 becomes []. */
  const char *after = "{\"name\": \"Io\", \"moons\": []}";
  ts_tree_edit(old_tree, &(TSInputEdit){
    .start_byte = 24, .old_end_byte = 25, .new_end_byte = 26,
    .start_point = {0, 24}, .old_end_point = {0, 25}, .new_end_point = {0, 26},
  });
  TSTree *tree = ts_parser_parse_string(parser, old_tree, after, strlen(after));

  uint32_t count;
  TSRange *changes = ts_tree_get_changed_ranges(old_tree, tree, &count);
  for (uint32_t i = 0; i < count; i++) printf("changed: bytes %u to %u\n", changes[i].start_byte, changes[i].end_byte);
  free(changes);
  print_keys(query, tree, after);

  ts_tree_delete(old_tree);
  ts_tree_delete(tree);
  ts_query_delete(query);
  ts_parser_delete(parser);
  return 0;
}
