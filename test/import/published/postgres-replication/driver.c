#include "parser.h"
#include "lexer.h"

void yyerror() { exit(1); }

int accepts(const char *sentence) {
  yy_scan_string(sentence);
  return yyparse() == 0;
}
