%grmtools{yacckind: Grmtools}
%start Expr
%avoid_insert "INT"
%nonassoc '=='
%left '+' '-'
%left '*' '/'
%right '^'
%%
Expr -> Result<i64, Box<dyn std::error::Error>>:
      Expr '==' Expr { Ok(i64::from($1? == $3?)) }
    | Expr '+' Expr { Ok($1? + $3?) }
    | Expr '-' Expr { Ok($1? - $3?) }
    | Expr '*' Expr { Ok($1? * $3?) }
    | Expr '/' Expr { $1?.checked_div($3?).ok_or("division by zero".into()) }
    | Expr '^' Expr { Ok($1?.pow($3?.try_into()?)) }
    | '-' Expr %prec '*' { Ok(-$2?) }
    | '(' Expr ')' { $2 }
    | 'INT' { Ok($lexer.span_str($span).parse()?) }
    ;
%%
// Functions for the actions would go here.
