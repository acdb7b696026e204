/* A small language with the conflicts that real ones leave to Bison. */
%token NAME INTEGER REAL STRING
%token IMPORT AS TYPE RECORD ENUM FUN VAR CONST IF ELSE WHILE DO FOR IN SWITCH CASE DEFAULT
%token BREAK RETURN TRY CATCH NEW NIL NOT AND OR GOTO
%token ARROW "->" EQUAL "==" UNEQUAL "!=" AT_MOST "<=" AT_LEAST ">=" UP "++" DOWN "--"
%token ADD "+=" SUBTRACT "-=" LEFT "<<" RIGHT ">>" RANGE ".."
%right '=' "+=" "-="
%right '?' ':'
%left OR
%left AND
%precedence NOT
%nonassoc "==" "!=" '<' '>' "<=" ">=" IN
%nonassoc ".."
%left "<<" ">>"
%left '+' '-'
%left '*' '/' '%'
%precedence '!' "++" "--"
%left '(' '[' '.'
%%
program: imports declarations ;
imports: %empty | imports import ;
import: IMPORT path alias ';' ;
path: NAME | path '.' NAME ;
alias: %empty | AS NAME ;
declarations: %empty | declarations declaration ;
declaration: type_declaration | function | variable ';' | statement ;
type_declaration: TYPE NAME generics '=' type ';' | RECORD NAME generics '{' fields '}'
                | ENUM NAME '{' names comma '}' ;
generics: %empty | '<' names '>' ;
names: NAME | names ',' NAME ;
comma: %empty | ',' ;
fields: %empty | field fields ;
field: names ':' type ';' ;
type: path type_arguments | '[' size ']' type | '*' type | FUN '(' optional_types ')' result ;
type_arguments: %empty | '<' types '>' ;
optional_types: %empty | types ;
types: type | types ',' type ;
size: %empty | INTEGER ;
result: %empty | "->" type ;
function: FUN NAME generics { /* open a scope */ } '(' optional_parameters ')' result block ;
optional_parameters: %empty | parameters ;
parameters: parameter | parameters ',' parameter ;
parameter: NAME annotation initializer ;
annotation: %empty | ':' type ;
initializer: %empty | '=' expression ;
variable: mutability NAME annotation initializer ;
mutability: VAR | CONST ;
block: '{' { /* open a scope */ } items '}' ;
items: %empty | items item ;
item: variable ';' | statement ;
statement: block | optional_expression ';' | conditional | loop | switch | attempt
         | BREAK label ';' | RETURN optional_expression ';' | NAME ':' statement | error ';' ;
conditional: IF '(' expression ')' statement | IF '(' expression ')' statement ELSE statement ;
loop: WHILE '(' expression ')' statement | DO statement WHILE '(' expression ')' ';'
    | FOR '(' start ';' optional_expression ';' optional_expression ')' statement
    | FOR '(' NAME IN expression ')' statement ;
start: optional_expression | variable ;
switch: SWITCH '(' expression ')' '{' cases '}' ;
cases: %empty | cases case ;
case: CASE arguments ':' items | DEFAULT ':' items ;
attempt: TRY statement handler ;
handler: %empty | CATCH NAME statement ;
label: %empty | NAME ;
optional_expression: %empty | expression ;
expression: NAME | literal | '(' expression ')' | NEW type
          | expression assignment expression %prec '='
          | expression '?' expression ':' expression
          | expression OR expression | expression AND expression | NOT expression
          | expression "==" expression | expression "!=" expression | expression IN expression
          | expression '<' expression | expression '>' expression
          | expression "<=" expression | expression ">=" expression | expression ".." expression
          | expression "<<" expression | expression ">>" expression
          | expression '+' expression | expression '-' expression
          | expression '*' expression | expression '/' expression | expression '%' expression
          | '-' expression %prec '!' | '!' expression | "++" expression | expression "--"
          | expression '(' optional_arguments ')' | expression '[' expression ']'
          | expression '.' NAME ;
assignment: '=' | "+=" | "-=" ;
literal: INTEGER | REAL | STRING | NIL | '[' optional_arguments ']' ;
optional_arguments: %empty | arguments comma ;
arguments: expression | arguments ',' expression ;
