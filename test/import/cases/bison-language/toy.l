%{
#include "parser.h"
%}
%option noyywrap
DIGIT  [0-9]
LETTER [[:alpha:]_]
%%
import                       return IMPORT;
as                           return AS;
type                         return TYPE;
record                       return RECORD;
enum                         return ENUM;
fun                          return FUN;
var                          return VAR;
const                        return CONST;
if                           return IF;
else                         return ELSE;
while                        return WHILE;
do                           return DO;
for                          return FOR;
in                           return IN;
switch                       return SWITCH;
case                         return CASE;
default                      return DEFAULT;
break                        return BREAK;
return                       return RETURN;
try                          return TRY;
catch                        return CATCH;
new                          return NEW;
nil                          return NIL;
not                          return NOT;
and                          return AND;
or                           return OR;
goto                         return GOTO;
{LETTER}({LETTER}|{DIGIT})*  return NAME;
{DIGIT}+                     |
0[xX][[:xdigit:]]+           return INTEGER;
{DIGIT}+"."{DIGIT}+          return REAL;
{DIGIT}+{LETTER}             { yyerror("malformed number"); }
\"(\\.|[^"\\\n])*\"          return STRING;
"->"                         return ARROW;
"=="                         return EQUAL;
"!="                         return UNEQUAL;
"<="                         return AT_MOST;
">="                         return AT_LEAST;
"++"                         return UP;
"--"                         return DOWN;
"+="                         return ADD;
"-="                         return SUBTRACT;
"<<"                         return LEFT;
">>"                         return RIGHT;
".."                         return RANGE;
[-+*/%<>=!?:;,.(){}\[\]]     return *yytext;
"//".*                       ;
"/*"([^*]|\*+[^*/])*\*+"/"   ;
[ \t\n]+                     ;
