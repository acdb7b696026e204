#include "../scanner.h"

enum { SURROGATE, SUPPLEMENTARY };

static bool scan(TSLexer *lexer, const bool *valid) {
  if (lexer->lookahead > 0xFFFF) return take(lexer, SUPPLEMENTARY);
  return lexer->lookahead >= 0xD800 && lexer->lookahead <= 0xDFFF && take(lexer, SURROGATE);
}
