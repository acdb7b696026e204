// Prints the tree that Tree-sitter 0.27.3 gives the UTF-16 text on standard input. LANGUAGE is the grammar's function.

#include <stdio.h>

#include "tree_sitter/api.h"

const TSLanguage *LANGUAGE(void);
static char text[1 << 24];

int main(void) {
  size_t length = fread(text, 1, sizeof text, stdin);
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, LANGUAGE());
  TSTree *tree = ts_parser_parse_string_encoding(parser, NULL, text, length, TSInputEncodingUTF16LE);
  fputs(ts_node_string(ts_tree_root_node(tree)), stdout);
}
