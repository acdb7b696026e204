#include "../scanner.h"

enum { REST };

static bool scan(TSLexer *lexer, const bool *valid) {
  if (lexer->eof(lexer)) return false;
  while (!lexer->eof(lexer)) take(lexer, REST);
  return lexer->get_column(lexer) > 0;
}
