#include "tree_sitter/parser.h"

void *tree_sitter_features_external_scanner_create(void) { return NULL; }
void tree_sitter_features_external_scanner_destroy(void *scanner) {}
unsigned tree_sitter_features_external_scanner_serialize(void *scanner, char *state) { return 0; }
void tree_sitter_features_external_scanner_deserialize(void *scanner, const char *state, unsigned length) {}

bool tree_sitter_features_external_scanner_scan(void *scanner, TSLexer *lexer, const bool *valid) {
  while (lexer->lookahead == ' ') lexer->advance(lexer, true);
  if (!valid[0] || lexer->lookahead != '%') return false;
  lexer->advance(lexer, false);
  lexer->result_symbol = 0;
  return true;
}
