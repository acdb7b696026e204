%{
#include "parser.h"
static int caller;
static char quote;
%}
%option noyywrap nodefault stack
%x COMMENT LINE QUOTED STRING
%s IN_HOLE IN_GROUP
remark "%".*$
%%
"/*"              { caller = YY_START; BEGIN(COMMENT); }
<COMMENT>{
  [^*]+           |
  "*"+[^*/]*      ;
  "*"+"/"         BEGIN(caller);
  <<EOF>>         { yyerror("unclosed comment"); return 0; }
}
#                 yy_push_state(LINE);
<LINE>\\\n|.      ;
<LINE>\n          { yyless(0); yy_pop_state(); }
{remark}          ;
['`]              { quote = yytext[0]; yy_push_state(QUOTED); }
<QUOTED>''        ;
<QUOTED>.         { if (*yytext == quote) { yy_pop_state(); return RAW; } }
<QUOTED>\n        { yyerror("line break in a string"); return 0; }
\"                { yy_push_state(STRING); return OPEN; }
<STRING>{
  [^"$\\]+|\\.    return TEXT;
  "$("            { yy_push_state(IN_HOLE); return HOLE; }
  \"              { yy_pop_state(); return CLOSE; }
}
"("               { yy_push_state(IN_GROUP); return '('; }
")"               {
                    int inside = YY_START;
                    if (inside == INITIAL) return ')';
                    yy_pop_state();
                    return inside == IN_HOLE ? FILLED : ')';
                  }
[a-z]+            return WORD;
";"               return ';';
[ \n]+            ;
