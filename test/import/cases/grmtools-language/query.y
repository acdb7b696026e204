%grmtools{yacckind: Original(NoAction)}
// A small query language.
%start Script
%left 'OR'
%left 'AND'
%right 'NOT'
%nonassoc '=' '<>' '<' '<=' 'LIKE' 'IN' 'IS'
%left '||'
%left '+' '-'
%left '*' '/'
%%
Script: | Statements Semicolon ;
Statements: Statement | Statements ';' Statement ;
Semicolon: | ';' ;
Statement: Query | Insert | Update | Delete | Create | Drop ;
Query: With Compound Order Limit ;
With: | 'WITH' Definitions ;
Definitions: Definition | Definitions ',' Definition ;
Definition: 'NAME' ColumnList 'AS' '(' Query ')' ;
Compound: Select | Compound Combinator Select ;
Combinator: 'UNION' All | 'EXCEPT' ;
All: | 'ALL' ;
Select: 'SELECT' Distinct Results From Where Group ;
Distinct: | 'DISTINCT' | 'ALL' ;
Results: Result | Results ',' Result ;
Result: '*' | 'NAME' '.' '*' | Expr Alias ;
Alias: | 'AS' 'NAME' | 'NAME' ;
From: | 'FROM' Sources ;
Sources: Source | Sources ',' Source ;
Source: Table Alias | '(' Query ')' Alias | Source JoinKind 'JOIN' Source On ;
JoinKind: | 'LEFT' | 'INNER' ;
On: | 'ON' Expr ;
Table: 'NAME' | 'NAME' '.' 'NAME' ;
Where: | 'WHERE' Expr ;
Group: | 'GROUP' 'BY' Exprs Having ;
Having: | 'HAVING' Expr ;
Order: | 'ORDER' 'BY' Keys ;
Keys: Key | Key ',' Keys ;
Key: Expr Direction ;
Direction: | 'ASC' | 'DESC' ;
Limit: | 'LIMIT' 'NUMBER' ;
Insert: 'INSERT' 'INTO' Table ColumnList Rows ;
ColumnList: | '(' Names ')' ;
Names: 'NAME' | Names ',' 'NAME' ;
Rows: 'VALUES' Tuples | Query ;
Tuples: '(' Exprs ')' | Tuples ',' '(' Exprs ')' ;
Update: 'UPDATE' Table 'SET' Assignments Where ;
Assignments: 'NAME' '=' Expr | Assignments ',' 'NAME' '=' Expr ;
Delete: 'DELETE' 'FROM' Table Where ;
Create: 'CREATE' 'TABLE' Table '(' Columns ')' ;
Columns: Column | Columns ',' Column ;
Column: 'NAME' Type Constraints ;
Type: | 'NAME' | 'NAME' '(' 'NUMBER' ')' ;
Constraints: | Constraints Constraint ;
Constraint: 'NOT' 'NULL' | 'UNIQUE' | 'DEFAULT' Expr ;
Drop: 'DROP' 'TABLE' Table ;
Exprs: Expr | Exprs ',' Expr ;
Expr: Table | Literal | Call | Case | '(' Expr ')' | '(' Query ')'
    | Expr 'OR' Expr | Expr 'AND' Expr | 'NOT' Expr
    | Expr '=' Expr | Expr '<>' Expr | Expr '<' Expr | Expr '<=' Expr
    | Expr Not 'LIKE' Expr | Expr Not 'IN' '(' Exprs ')' | Expr 'IS' Not 'NULL'
    | Expr '||' Expr | Expr '+' Expr | Expr '-' Expr | Expr '*' Expr | Expr '/' Expr
    | '-' Expr %prec '*' ;
Not: | 'NOT' ;
Literal: 'NUMBER' | 'STRING' | 'NULL' ;
Call: 'NAME' '(' Distinct Exprs ')' | 'NAME' '(' '*' ')' ;
Case: 'CASE' Branches Else 'END' ;
Branches: 'WHEN' Expr 'THEN' Expr | Branches 'WHEN' Expr 'THEN' Expr ;
Else: | 'ELSE' Expr ;
