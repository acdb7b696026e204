#include "../scanner.h"

enum { OPEN, CLOSE, UNCLOSED };

static bool scan(TSLexer *lexer, const bool *valid) {
  if (lexer->lookahead != '`') return false;
  take(lexer, valid[CLOSE] ? CLOSE : OPEN);
  if (!valid[CLOSE] && lexer->eof(lexer)) lexer->result_symbol = UNCLOSED;
  return true;
}
