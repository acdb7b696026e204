#include <wctype.h>

#include "quote.h"
#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

void *tree_sitter_heredoc_external_scanner_create(void) { return ts_malloc(1); }
void tree_sitter_heredoc_external_scanner_destroy(void *scanner) { ts_free(scanner); }
unsigned tree_sitter_heredoc_external_scanner_serialize(void *scanner, char *state) { return 0; }
void tree_sitter_heredoc_external_scanner_deserialize(void *scanner, const char *state, unsigned length) {}

bool tree_sitter_heredoc_external_scanner_scan(void *scanner, TSLexer *lexer, const bool *valid) {
  while (iswspace(lexer->lookahead)) lexer->advance(lexer, true);
  if (lexer->lookahead != QUOTE) return false;
  lexer->log(lexer, "logged %d %.1f %s %d", 1, 2.5, "three", 4);
  do lexer->advance(lexer, false);
  while (lexer->lookahead != QUOTE && !lexer->eof(lexer));
  lexer->advance(lexer, false);
  lexer->result_symbol = 0;
  return true;
}
