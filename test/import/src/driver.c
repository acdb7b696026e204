// For a parser and a lexer with the classic interface.
#include "parser.h"
#include "lexer.h"

static int errors;

void yyerror(const char *message) { errors++; }

int accepts(const char *sentence) {
  yy_scan_string(sentence);
  return yyparse() == 0 && errors == 0;
}
