#include "parser.h"
#include "lexer.h"

void yyerror() {}

int accepts(const char *sentence) {
  struct config config;
  struct scan_context context = {&config};
  yyscan_t scanner;
  yylex_init_extra(&context, &scanner);
  yy_scan_string(sentence, scanner);
  return yyparse(scanner, NULL, &context) == 0;
}
