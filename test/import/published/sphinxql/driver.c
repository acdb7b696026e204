#include "parser.h"
#include "lexer.h"

YY_DECL;

void yyerror() {}

int yylex(YYSTYPE *value, SqlParser_c *parser) { return scan(value, parser->scanner, parser); }

int accepts(const char *sentence) {
  SqlParser_c parser = {0};
  yylex_init(&parser.scanner);
  yy_scan_string(sentence, parser.scanner);
  return yyparse(&parser) == 0;
}
