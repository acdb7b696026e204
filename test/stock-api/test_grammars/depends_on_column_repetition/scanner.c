#include "../scanner.h"

enum { HEAD, TAIL };

static bool scan(TSLexer *lexer, const bool *valid) {
  return lexer->lookahead == 'x' && take(lexer, lexer->get_column(lexer) == 0 ? HEAD : TAIL);
}
