#include "../scanner.h"

enum { PERCENT };

static bool scan(TSLexer *lexer, const bool *valid) {
  while (lexer->lookahead == ' ') lexer->advance(lexer, true);
  if (lexer->lookahead != '%') return false;
  lexer->log(lexer, "Found a %s string", "percent");
  return take(lexer, PERCENT);
}
