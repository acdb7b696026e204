// What the lexer's actions need. No file can be included.
#include <stdio.h>

struct config { const char *error_text, *error_file; int error_line; };
struct scan_context { struct config *config; };
struct parse_context;

#define scanctx_append_string(...)
#define scanctx_take_string(...) NULL
#define scanctx_push_include(...) NULL
#define scanctx_pop_include(...) NULL
#define scanctx_current_filename(...) NULL
#define libconfig_yyget_lineno(...) 0
