#include "../scanner.h"

enum { HEAD };

static bool scan(TSLexer *lexer, const bool *valid) {
  return lexer->lookahead == 'x' && lexer->get_column(lexer) == 0 && take(lexer, HEAD);
}
