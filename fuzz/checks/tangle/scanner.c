#include "parser.h"

#include <string.h>

enum { NEWLINE, INDENT, DEDENT, FENCE, MARGIN };
enum { DEEPEST = 64 };

typedef struct {
  unsigned depth;
  unsigned char widths[DEEPEST];
} Indents;

void *tangle_create(void) { return calloc(1, sizeof(Indents)); }
void tangle_destroy(Indents *indents) { free(indents); }

unsigned tangle_serialize(Indents *indents, char *state) {
  memcpy(state, indents->widths, indents->depth);
  return indents->depth;
}

void tangle_deserialize(Indents *indents, const char *state, unsigned length) {
  indents->depth = length;
  if (length > 0) memcpy(indents->widths, state, length);
}

static bool found(TSLexer *lexer, TSSymbol token) {
  lexer->result_symbol = token;
  return true;
}

// Text between backquotes, which also ends where an included range starts.
static bool fence(TSLexer *lexer) {
  do {
    lexer->advance(lexer, false);
    if (lexer->eof(lexer)) return false;
  } while (lexer->lookahead != '`' && !lexer->is_at_included_range_start(lexer));
  lexer->advance(lexer, false);
  lexer->mark_end(lexer);
  return found(lexer, FENCE);
}

bool tangle_scan(Indents *indents, TSLexer *lexer, const bool *valid) {
  // The tokens of layout are empty, and are decided by what comes after them.
  lexer->mark_end(lexer);
  bool ends_line = false;
  unsigned char width = 0;
  for (; lexer->lookahead == ' ' || lexer->lookahead == '\n'; lexer->advance(lexer, true)) {
    ends_line |= lexer->lookahead == '\n';
    width = lexer->lookahead == '\n' ? 0 : width + 1;
  }
  if (lexer->eof(lexer)) ends_line = true, width = 0;

  unsigned char current = indents->depth > 0 ? indents->widths[indents->depth - 1] : 0;
  bool is_recovering = valid[NEWLINE] && valid[INDENT];
  if (ends_line && valid[INDENT] && width > current && indents->depth < DEEPEST) {
    indents->widths[indents->depth++] = width;
    return found(lexer, INDENT);
  }
  if (ends_line && valid[DEDENT] && width < current) {
    indents->depth--;
    return found(lexer, DEDENT);
  }
  if (ends_line && valid[NEWLINE] && !is_recovering) return found(lexer, NEWLINE);
  if (valid[FENCE] && lexer->lookahead == '`') return fence(lexer);
  if (valid[MARGIN] && lexer->lookahead == '|' && lexer->get_column(lexer) % 2 == 0) {
    lexer->advance(lexer, false);
    lexer->mark_end(lexer);
    return found(lexer, MARGIN);
  }
  return false;
}
