// Makes a scanner without state out of one function, `scan`. The compiler is given GRAMMAR.

#include <tree_sitter/parser.h>

static bool scan(TSLexer *lexer, const bool *valid);

// Takes one character as a token.
static inline bool take(TSLexer *lexer, TSSymbol token) {
  lexer->advance(lexer, false);
  lexer->result_symbol = token;
  return true;
}

#define JOIN(grammar, part) tree_sitter_##grammar##_external_scanner_##part
#define EXPAND(grammar, part) JOIN(grammar, part)
#define ENTRY(part) EXPAND(GRAMMAR, part)

void *ENTRY(create)(void) { return 0; }
void ENTRY(destroy)(void *state) {}
unsigned ENTRY(serialize)(void *state, char *buffer) { return 0; }
void ENTRY(deserialize)(void *state, const char *buffer, unsigned length) {}
bool ENTRY(scan)(void *state, TSLexer *lexer, const bool *valid) { return scan(lexer, valid); }
