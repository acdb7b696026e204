//! Flex's patterns and actions.

use crate::Case;

#[track_caller]
fn flex(grammar: &str, lexer: &str) -> Case {
    Case::new(&[("g.y", grammar), ("g.l", lexer)])
}

/// A language of one token.
#[track_caller]
fn token(definitions: &str, pattern: &str) -> Case {
    let lexer = format!("%option nodefault\n{definitions}\n%%\n{pattern} return T;\n");
    flex("%token T\n%%\ns: T;", &lexer)
}

#[test]
fn keywords_are_reserved_whole_words() {
    let lexer = "%%\nlet return LET;\nin return IN;\ngoto return GOTO;\n[a-z]+ return ID;\n\" \" ;";
    flex(
        "%token LET IN GOTO ID\n%%\ns: LET ID IN ID | t; t: IN;",
        lexer,
    )
    .accepts(&["let letter in inn", "in"])
    .rejects(&[
        "let in in x",
        "letx in y",
        "let x iny",
        "let goto in x",
        "let x in let",
    ])
    .writes("word: $ => $.ID")
    .writes("global: $ => ['let', 'in', $.GOTO]");
}

#[test]
fn keywords_can_ignore_case() {
    for option in ["caseless", "nocase-sensitive"] {
        let lexer =
            format!("%option {option}\n%%\nselect return SELECT;\n[a-z]+ return ID;\n\" \" ;");
        flex("%token SELECT ID\n%%\ns: SELECT ID;", &lexer)
            .accepts(&["SeLeCt Selected"])
            .rejects(&["select SELECT", "selectx"])
            .writes("SELECT: _ => /select/i");
    }
}

#[test]
fn the_longest_match_wins_even_where_it_is_an_error() {
    let lexer =
        "%%\n\"--\" return DEC;\n[0-9]+[a-z] { yyerror(\"bad\"); }\n\" \" ;\n. return yytext[0];";
    flex(
        "%token DEC\n%%\ns: '1' '-' '-' '1' | DEC '1' | '1' 'x';",
        lexer,
    )
    .accepts(&["1- -1", "--1", "1 x"])
    .rejects(&["1--1", "1x"]);
}

#[test]
fn a_keyword_after_the_identifier_is_never_read() {
    flex(
        "%token IF ID\n%%\ns: IF '!' | ID;",
        "%%\n[a-z]+ return ID;\nif return IF;\n! return '!';",
    )
    .accepts(&["if"])
    .rejects(&["if!"])
    .notes("g.l:3", "`IF` matches nothing");
}

#[test]
fn unmatched_characters_are_skipped_by_default() {
    flex("%token T\n%%\ns: T;", "%%\nab return T;")
        .accepts(&["?ab\n", "aab"])
        .rejects(&["abab"])
        .notes("g.l:1", "nodefault");
}

#[test]
fn a_rule_can_end_the_input_or_stand_for_its_end() {
    let lexer = "%%\nquit yyterminate();\n[a-z]+ return T;\n\\n return 0;\n. ;";
    flex("%token T\n%%\ns: T;", lexer)
        .accepts(&["a", "a\n", "a\nb c", "quite quit b c"])
        .rejects(&["\na", "a quite", "quit a"]);
    flex("%token T\n%%\ns: T;", "%%\n'a' return T;\n. return 0;")
        .accepts(&["'a'?'a'"])
        .rejects(&["?'a'"])
        .notes("g.l:3", "it is only skipped");
    flex(
        "%token T E\n%%\ns: T E { YYACCEPT; };",
        "%%\na return T;\n<<EOF>> return E;",
    )
    .accepts(&["a"])
    .rejects(&["aa"]);
}

#[test]
fn patterns_keep_their_meaning() {
    token("D [0-9]\nPAIR {D}{D}|x /* two */", "a{PAIR}+")
        .accepts(&["a12x"])
        .rejects(&["a1", "x"]);
    token("", r#""a*\""{2,}"#)
        .accepts(&["a*\"a*\"a*\""])
        .rejects(&["a*\""]);
    token("", r"\\w\d[\\s]\101\x42\/")
        .accepts(&[r"\wdsAB/", r"\wd\AB/"])
        .rejects(&[r"\w1sAB/"]);
    token("", "[]a[:digit:]-][^]]")
        .accepts(&["]x", "7\n", "-é"])
        .rejects(&["bx", "a]"]);
    token("", "[a-z]{-}[aeiou]{+}[0]")
        .accepts(&["b", "0"])
        .rejects(&["e"]);
    token("", "(?i:ab(?-i:c))(?s:.)(?x: d e )")
        .accepts(&["ABc\nde"])
        .rejects(&["abC\nde"]);
    token("", r"[a-z\x80-\xff]+\xc2\xab«")
        .accepts(&["aé字😀««"])
        .rejects(&["A««"]);
    token("", "[0-9]*\\.?[0-9]*")
        .accepts(&["1", ".", "1.2"])
        .rejects(&["", "1..2"]);
    token("", "a$b^[ &&~~]'").accepts(&["a$b^&'", "a$b^ '"]);
}

#[test]
fn tokens_are_found_in_many_styles_of_action() {
    let lexer = r#"%{
#define GIVE(t) do { yylval = 0; \
    return t; } while (0)
%}
%option nodefault
%%
    int local;
a   |
b   { /* return C; */ printf("return D;"); return (TOK_A); }
c   GIVE(TOK_C);
d   {
        return yy::parser::make_D(loc);
    }
e   return lookup(yytext);
f+  { if (depth == 0) return '\n'; }
[gh]+ return (int) yytext[0];
%%
static int lookup(char *text) { if (known(text)) return TOK_C; return TOK_E; }
"#;
    flex(
        "%define api.token.prefix {TOK_}\n%token A C D E\n%%\ns: A A C D E '\\n' 'g';",
        lexer,
    )
    .accepts(&["abcdeffg", "bbcdefghh"])
    .rejects(&["abcdefh", "abcdcfg"])
    .notes("g.l:14", "`E` is assumed")
    .notes("g.l:15", r"`'\n'` is assumed");
}

#[test]
fn context_is_named_with_its_line() {
    flex(
        "%token A C\n%%\ns: A C;",
        "%%\na/b return A;\n^c$ return C;\n\"/*\" { while (input() != '/'); }",
    )
    .accepts(&["a /* a */ c"])
    .notes("g.l:2", "trailing context")
    .notes("g.l:3", "`^`")
    .notes("g.l:3", "`$`")
    .notes("g.l:4", "a comment up to the first `*/` is assumed");
}

#[test]
fn a_definition_can_hold_an_anchor() {
    let lexer = "%option nodefault\nNOTE ^\\.note.*\nOUTER {NOTE}\nTAIL ;;$\n%%\n\
        {OUTER} ;\n{TAIL} ;\n[a-z]+ return T;\n[ \\n]+ ;";
    flex("%token T\n%%\ns: | s T;", lexer)
        .accepts(&[".note 1\nfig", "fig;;\nplum"])
        .rejects(&["^.note 1\nfig", "fig;;$\n", "fig;; plum", "fig;;"])
        .notes("g.l:6", "`^`");
    // Such a definition gets no parentheses, and its `$` is a character unless it ends the rule.
    token("D a|b$", "x{D}+y")
        .accepts(&["xa", "b$$y"])
        .rejects(&["xay", "xb$y"]);
    token("D ^a|b", "{D}c")
        .accepts(&["a", "bc"])
        .rejects(&["ac"]);
    token("%option lex-compat\nD ab", "{D}+")
        .accepts(&["abb"])
        .rejects(&["abab"]);
}

#[test]
fn a_token_that_ends_an_included_file_is_not_the_end_of_input() {
    for action in [
        "yypop_buffer_state(); if (!YY_CURRENT_BUFFER) yyterminate(); return PART;",
        "if (--depth < 0) return 0; else { yy_switch_to_buffer(stack[depth]); return PART; }",
    ] {
        let lexer = format!("%%\na return T;\n<<EOF>> {{ {action} }}");
        flex("%token T PART\n%%\ns: | s T | s PART;", &lexer)
            .accepts(&["", "aa"])
            .notes("g.y:1", "`PART` matches nothing");
        flex("%token T PART\n%%\ns: T PART | T T;", &lexer).rejects(&["a"]);
    }
}

#[test]
fn the_end_of_input_can_stand_for_a_last_line_break() {
    let lexer = "%%\na return T;\n\\n return NL;\n<<EOF>> { static int n; return n++ ? 0 : NL; }";
    flex("%token T NL\n%%\ns: | s line; line: NL | T T NL;", lexer)
        .accepts(&["", "aa", "aa\n", "\naa\n\naa"])
        .rejects(&["a", "aaaa"])
        .notes("g.l:4", "only where that ends an alternative");
    flex(
        "%token T E\n%%\ns: | s T | s x; x: E;",
        "%%\na return T;\n<<EOF>> return E;",
    )
    .accepts(&["aa"])
    .notes("g.l:3", "cannot take the end of input twice");
}

#[test]
fn actions_are_followed_through_macros_branches_and_functions() {
    let lexer = r#"%{
#define WORD(name) { return SQL_##name; }
static int sign(int c) { switch (c) { case '+': case '-': return SQL_ADD; default: break; } return c; }
%}
%option nodefault
%%
begin    WORD(BEGIN)
[-+*]    return sign(*yytext);
[xy]     { int t = SQL_X; if (yytext[0] == 'y') t = SQL_Y; return t; }
"#;
    flex(
        "%define api.token.prefix {SQL_}\n%token BEGIN ADD X Y\n%%\ns: BEGIN ADD '*' X Y;",
        lexer,
    )
    .accepts(&["begin+*xy", "begin-*xy"])
    .rejects(&["begin**xy", "begin++xy", "begin+*yx"])
    .guesses_nothing();
}

#[test]
fn each_guess_at_an_action_is_named() {
    let lexer = r#"%option nodefault
%%
        if (pending) return pending;
a       KEYWORD(A);
b       { return lookup(yytext, B); }
c       { if (too_long()) yyerror("long"); return C; }
d       { driver.error("no"); }
e       {
#ifdef OLD
          return A;
#else
          return E;
#endif
        }
f       { yypush_buffer_state(open(yytext)); }
g+      { yyless(1); return E; }
"#;
    let grammar = "%token A B C E\n%%\ns: A B C E;\n%%\nint yylex(void) { return filter(); }";
    flex(grammar, lexer)
        .notes("g.y:5", "this `yylex` is left out")
        .accepts(&["abcef"])
        .rejects(&["abcde"])
        .notes("g.l:3", "steers the lexer with `return`")
        .notes("g.l:4", "`KEYWORD` is not defined")
        .notes("g.l:5", "`B` is assumed")
        .notes("g.l:6", "can refuse its text")
        .notes("g.l:7", "taken to give an error")
        .notes("g.l:8", "`E` is assumed")
        .notes("g.l:15", "includes is not read")
        .notes("g.l:16", "putting text back");
}

#[test]
fn comments_neither_hide_a_definition_nor_make_one() {
    for code in [
        "#define GIVE() return T\n/*\n#define GIVE() return U\n*/",
        "#define GIVE() /* count it,\n and go */ return T",
        "#define GIVE() return kind()\nint kind(void) { return T; }\n// int kind(void) { return U; }",
        "#define GIVE() return kind()\nint kind(void) /* of a word */\n{ return T; }",
        "#define GIVE() return kind(T)\nkind(it)\nint it;\n{ return it; }",
    ] {
        let lexer = format!("SIGN [/*]\n%{{\n{code}\n%}}\n%%\na GIVE();\nt return T;\nu return U;");
        flex("%token T U\n%%\ns: T U;", &lexer)
            .accepts(&["au"])
            .guesses_nothing();
    }
}

#[test]
fn a_choice_among_definitions_is_named_if_it_matters() {
    let with = |other: &str| {
        let code =
            format!("#ifndef X\n#define GIVE(t) return t\n#else\n#define GIVE(t) {other}\n#endif");
        let lexer = format!("%{{\n{code}\n%}}\n%%\na GIVE(T);\nt return T;");
        flex("%token T\n%%\ns: T;", &lexer)
    };
    with("print(t)")
        .accepts(&["a"])
        .notes("g.l:3", "`GIVE` has several definitions");
    with("count++; return t").accepts(&["a"]).guesses_nothing();
}

#[test]
fn a_yylex_around_the_rules_is_named() {
    let lexer = "%{\n#define YY_DECL int raw(void)\n%}\n%%\na return T;\n%%\n\
        int yylex(void) { return filter(raw()); }";
    flex("%token T\n%%\ns: T;", lexer).notes("g.l:7", "this `yylex` is left out");
}

#[test]
fn a_macro_from_another_file_that_may_return_is_named() {
    let with = |action: &str| {
        flex(
            "%token T\n%%\ns: T | '+';",
            &format!("%%\na {action}\nt return T;\np return '+';"),
        )
    };
    for action in ["GIVE(yytext, T);", "give(T);", "GIVE_T;", "GIVE('+');"] {
        with(action).notes("g.l:2", "it is taken to give no token");
    }
    for action in ["{ trace(T); LOCATE; return T; }", "ECHO;", "count(yytext);"] {
        with(action).guesses_nothing();
    }
}

#[test]
fn a_variable_that_may_have_changed_is_not_trusted() {
    for code in [
        "errno = 0; strtol(yytext, 0, 10); if (errno != 0) return U;",
        "state->depth = 0; deepen(state); if (state->depth) return U;",
        "bits = 1; bits >>= 1; if (bits == 0) return U;",
    ] {
        let helper = "void deepen(struct state *it) { it->depth++; }";
        let lexer = format!("%%\na {{ {code} return T; }}\n%%\n{helper}");
        flex("%token T U\n%%\ns: T | U U;", &lexer).notes("g.l:2", "chooses its token");
    }
}

#[test]
fn a_character_can_be_returned_in_any_base() {
    flex(
        "%%\ns: '\\n' '\\n' '\\n';",
        "%%\na return 10;\nb return 012;\nc return 0x0A;",
    )
    .accepts(&["abc"])
    .guesses_nothing();
}

#[test]
fn counts_take_all_before_them_in_the_older_dialects() {
    for option in ["%option lex-compat", "%option posix-compat"] {
        token(option, "x|ab{2}c+")
            .accepts(&["x", "ababcc"])
            .rejects(&["abbc", "ababcababc"]);
    }
    token("", "ab{2}").accepts(&["abb"]).rejects(&["abab"]);
}

#[test]
fn line_endings_and_byte_order_marks_make_no_difference() {
    let files = [
        ("g.y", "%token T\n%%\ns: T // one\n | s T { a(); }\n;\n"),
        (
            "g.l",
            "D [0-9]\n%option nodefault\n%%\n\n{D}+ |\nx return T;\n\" \"\n%%\n",
        ),
    ];
    let odd = files.map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let case = flex(&odd[0], &odd[1]);
    assert_eq!(
        case.imported.grammar_js,
        Case::new(&files).imported.grammar_js
    );
}
