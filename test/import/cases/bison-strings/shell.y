%{
int yylex(void);
void yyerror(const char *message);
%}
%token WORD RAW OPEN CLOSE TEXT HOLE FILLED
%%
script: %empty | script command ';' ;
command: WORD | command argument ;
argument: WORD | RAW | OPEN parts CLOSE | '(' command ')' ;
parts: %empty | parts TEXT | parts HOLE command FILLED ;
