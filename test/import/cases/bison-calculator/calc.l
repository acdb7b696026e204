%{
#include "parser.h"
%}
%option noyywrap
DIGITS [0-9]+
%%
{DIGITS}("."{DIGITS})?([eE][-+]?{DIGITS})?  { yylval = atof(yytext); return NUMBER; }
[ \t]                                       ;
.|\n                                        return yytext[0];
