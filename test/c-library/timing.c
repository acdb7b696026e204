/* The work that the benchmark's C figures measure. It is linked once to each library. */
#include <tree_sitter/api.h>

void *open_parser(const TSLanguage *language) {
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  return parser;
}

void close_parser(TSParser *parser) { ts_parser_delete(parser); }

void *parse(TSParser *parser, const char *text, uint32_t length) {
  return ts_parser_parse_string(parser, NULL, text, length);
}

void drop_tree(TSTree *tree) { ts_tree_delete(tree); }

/* Reads each node's kind, end byte and start point, and returns a digest of them. */
uint64_t walk(const TSTree *tree) {
  uint64_t digest = 0;
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  for (bool has_more = true; has_more;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    TSPoint start = ts_node_start_point(node);
    digest = digest * 31 + *ts_node_type(node) + ts_node_end_byte(node) + start.row * 7 + start.column;
    if (ts_tree_cursor_goto_first_child(&cursor)) continue;
    while (has_more && !ts_tree_cursor_goto_next_sibling(&cursor)) has_more = ts_tree_cursor_goto_parent(&cursor);
  }
  ts_tree_cursor_delete(&cursor);
  return digest;
}
