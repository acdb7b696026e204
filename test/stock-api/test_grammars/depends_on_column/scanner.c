#include "../scanner.h"

static bool scan(TSLexer *lexer, const bool *valid) {
  while (lexer->lookahead == ' ' || lexer->lookahead == '\n') lexer->advance(lexer, true);
  return lexer->lookahead == 'x' && take(lexer, lexer->get_column(lexer) % 2);
}
