%{
#include <math.h>
#include <stdio.h>
%}
%define api.value.type {double}
%token NUMBER
%nonassoc '<' '>'
%left '+' '-'
%left '*' '/'
%precedence NEGATIVE
%right '^'
%%
input: %empty | input line ;
line: '\n' | sum '\n' { printf("%g\n", $1); } | error '\n' ;
sum: NUMBER
   | sum '<' sum { $$ = $1 < $3; }
   | sum '>' sum { $$ = $1 > $3; }
   | sum '+' sum { $$ = $1 + $3; }
   | sum '-' sum { $$ = $1 - $3; }
   | sum '*' sum { $$ = $1 * $3; }
   | sum '/' sum { $$ = $1 / $3; }
   | sum '^' sum { $$ = pow($1, $3); }
   | '-' sum %prec NEGATIVE { $$ = -$2; }
   | '(' sum ')' { $$ = $2; }
   ;
