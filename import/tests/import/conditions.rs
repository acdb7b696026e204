//! Start conditions, in the idioms that lexers have them in.

use crate::Case;

/// Words and texts in any order, or else the rules given.
#[track_caller]
fn flex(rules: &str, declarations: &str, lexer: &str) -> Case {
    let rules = if rules.is_empty() {
        "s: | s WORD | s TEXT;"
    } else {
        rules
    };
    let grammar = format!("%token WORD TEXT OPEN CLOSE HOLE FILLED\n%%\n{rules}");
    let lexer =
        format!("%option nodefault\n{declarations}\n%%\n{lexer}\n[a-z]+ return WORD;\n[ \\n]+ ;");
    Case::new(&[("g.y", &grammar), ("g.l", &lexer)])
}

#[test]
fn a_string_is_one_token() {
    let lexer = r#"\"        BEGIN(Q);
<Q>[^"\\\n]+ ;
<Q>\\.       ;
<Q>\"        { BEGIN(INITIAL); return TEXT; }"#;
    flex("", "%x Q", lexer)
        .has_tree(r#"fig "a \" b" """#, "(s (WORD) (TEXT) (TEXT))")
        .rejects(&["\"a\nb\""])
        .writes(r#"TEXT: _ => /"([^\n"\\]|\\.)*"/"#)
        // Flex ends the input there without a word.
        .has_tree("fig \"a", "(s (WORD) (unclosed))")
        .guesses_nothing();
    flex("s: WORD;", "%x Q", lexer).rejects(&["fig \"a\"", "fig \"a\" \""]);
    let strict = format!("{lexer}\n<Q><<EOF>> {{ yyerror(\"unclosed\"); return 0; }}");
    flex("", "%x Q", &strict)
        .rejects(&["fig \"a", "\""])
        .guesses_nothing();
}

#[test]
fn a_check_of_its_length_does_not_limit_a_string() {
    let lexer = r#"\"  { length = 0; BEGIN(Q); }
<Q>\"   { BEGIN(INITIAL); LOCATE return TEXT; }
<Q>.    { if (length >= MOST) BEGIN(REST); else text[length++] = *yytext; }"#;
    flex("s: TEXT WORD;", "%x Q REST", lexer)
        .accepts(&["\"quite a long one\" a"])
        .notes("g.l:6", "`Q` is assumed");
}

#[test]
fn a_doubled_quote_does_not_close_a_string() {
    let lexer = "' BEGIN Q;\n<Q>{\n  '' ;\n  [^']* ;\n  ' { BEGIN 0; return TEXT; }\n  <<EOF>> yyerror(0);\n}";
    flex("s: TEXT | TEXT TEXT WORD;", "%x Q", lexer)
        .accepts(&["''", "'a''b'", "''''", "'a' 'b' c"])
        .rejects(&["'a''b' c", "'''", "'a''"])
        .guesses_nothing();
}

#[test]
fn a_string_can_give_its_token_before_it_closes() {
    let lexer = "\\\" BEGIN(Q);\n<Q>[^\"]+ return TEXT;\n<Q>\\\" BEGIN(INITIAL);";
    flex("s: TEXT WORD TEXT;", "%x Q", lexer)
        .accepts(&["\"a b\" c \"d\"", "\"a\" \"\" c \"d\""])
        .rejects(&["\"a\" c \"\""])
        .guesses_nothing();
}

#[test]
fn a_string_closes_with_the_quote_that_opened_it() {
    let lexer = r#"["']  { quote = *yytext; BEGIN(Q); }
<Q>.  { if (yytext[0] == quote) { BEGIN(INITIAL); return TEXT; } }"#;
    flex("s: TEXT WORD;", "%x Q", lexer)
        .accepts(&["'a\"b' c", "\"a'b\" c"])
        .rejects(&["'a\" c", "'a'b'c' d"])
        .guesses_nothing();
}

#[test]
fn a_comment_ends_at_its_first_closing_mark() {
    for (declaration, enter, leave) in [
        ("%x C", "BEGIN(C);", "BEGIN(INITIAL);"),
        ("%x C", "yy_push_state(C);", "yy_pop_state();"),
        ("%x C", "{ caller = YY_START; BEGIN(C); }", "BEGIN(caller);"),
        ("%s C", "BEGIN(C);", "BEGIN(0);"),
    ] {
        let lexer = format!("\"(*\" {enter}\n<C>\"*)\" {leave}\n<C>[^*]+|\\* ;");
        flex("s: WORD WORD;", declaration, &lexer)
            .has_tree(
                "a (* b **) c (*)*)",
                "(s (WORD) (comment) (WORD) (comment))",
            )
            .accepts(&["a b (* c"])
            .rejects(&["a (* *) b *)", "a (* b"])
            .guesses_nothing();
    }
}

#[test]
fn a_comment_can_leave_its_line_break() {
    for closer in ["yyless(0);", "unput('\\n');", "unput(*yytext);"] {
        let lexer = format!(
            "# BEGIN(C);\n<C>. ;\n<C>\\n {{ {closer} BEGIN(INITIAL); }}\n\\n return CLOSE;"
        );
        flex("s: WORD CLOSE WORD;", "%x C", &lexer)
            .accepts(&["a # b\nc # d"])
            .rejects(&["a # b c"])
            .guesses_nothing();
    }
}

#[test]
fn comments_nest_to_a_stated_depth() {
    for (enter, deeper, leave) in [
        ("yy_push_state(C);", "yy_push_state(C);", "yy_pop_state();"),
        (
            "{ depth = 1; BEGIN(C); }",
            "++depth;",
            "if (--depth == 0) BEGIN(INITIAL);",
        ),
        (
            "{ x->n = 0; BEGIN(C); }",
            "(x->n)++;",
            "{ if (x->n <= 0) BEGIN(0); else x->n--; }",
        ),
    ] {
        let lexer = format!("\"/*\" {enter}\n<C>\"/*\" {deeper}\n<C>\"*/\" {leave}\n<C>.|\\n ;");
        let deep = format!("{} a {} b", "/* ".repeat(9), "*/ ".repeat(9));
        flex("s: WORD;", "%x C", &lexer)
            .accepts(&["/* /* a */ b */ c", "/* /* /* */ a */ /**/ b */ c"])
            .rejects(&["/* /* a */ b", "/* */ a */", &deep])
            .notes(
                if enter.contains("push") {
                    "g.l:5"
                } else {
                    "g.l:6"
                },
                "nests over 3 deep",
            );
    }
}

#[test]
fn a_counter_that_is_never_set_starts_at_its_declared_value() {
    let lexer = "\"/*\" { depth++; BEGIN(C); }\n<C>\"/*\" depth++;\n\
        <C>\"*/\" { if (--depth == 0) BEGIN(INITIAL); }\n<C>.|\\n ;";
    for declaration in ["int depth = 0;", "static unsigned depth;"] {
        flex("s: WORD;", &format!("%{{\n{declaration}\n%}}\n%x C"), lexer)
            .accepts(&["/* /* a */ b */ c", "/* /* */ */ /* a */ b"])
            .rejects(&["/* /* a */ b", "/* */ a */"]);
    }
}

#[test]
fn a_string_with_holes_keeps_its_parts() {
    let lexer = r##"#.*        ;
\"         { yy_push_state(Q); return OPEN; }
<Q>[^"{]+  return TEXT;
<Q>\{      { yy_push_state(IN_HOLE); return HOLE; }
<Q>\"      { yy_pop_state(); return CLOSE; }
\{         { yy_push_state(IN_BLOCK); return '{'; }
\}         { int was = YY_START; yy_pop_state(); return was == IN_HOLE ? FILLED : '}'; }"##;
    let rules = "e: WORD | '{' e '}' | OPEN parts end; end: CLOSE;
        parts: | parts TEXT | parts HOLE e FILLED;";
    flex(rules, "%x Q\n%s IN_HOLE IN_BLOCK", lexer)
        .has_tree(
            "\" # {a} \" # b",
            "(e (parts (TEXT) (e (WORD)) (TEXT)) (end) (comment))",
        )
        .accepts(&["\"\"", "{ \"a{ {\"{b}\"} # c\n}}\" }"])
        .rejects(&["\"{}\"", "\"{a\"", "\"a\" }", "\"a"])
        .guesses_nothing();
}

#[test]
fn a_comment_that_can_overtake_a_part_of_a_string_is_named() {
    let string = |text: &str| {
        let lexer = format!(
            "#.* ;\n' {{ BEGIN(Q); return OPEN; }}\n<Q>{text} return TEXT;\n<Q>%% return HOLE;\n<Q>' {{ BEGIN(0); return CLOSE; }}"
        );
        flex(
            "s: OPEN parts CLOSE; parts: | parts TEXT | parts HOLE;",
            "%x Q",
            &lexer,
        )
    };
    string("[^'%]+|%a")
        .accepts(&["'#%%'", "' #%a'"])
        .guesses_nothing();
    string("([^'%]|%a)+").notes("g.l:2", "may be taken for a comment");
    string("[^'%#]+").notes("g.l:2", "may be taken for a comment");
}

#[test]
fn a_token_has_each_modes_own_form_under_one_name() {
    let lexer = "@ { BEGIN(D); return '@'; }\n<D>[0-9]+ return WORD;\n<D>@ { BEGIN(0); return '@'; }\n. return *yytext;";
    let lexer = lexer.replace(". return", "[^a-z \\n] return");
    flex("s: WORD '@' WORD '@' WORD;", "%x D", &lexer)
        .has_tree("a @12@ b", "(s (WORD) (WORD) (WORD))")
        .rejects(&["a @b@ c", "1 @1@ a", "a @ 1@ b", "a @1 @ b"]);
}

#[test]
fn grmtools_has_start_conditions_too() {
    let lexer = "%x C Q\n%%\n/\\* <+C>;\n<C>\\*/ <-C>;\n<C>. ;\n\
        ` <Q>;\n<Q>[^`]+ ;\n<Q>` <INITIAL>'TEXT'\n[a-z]+ 'WORD'\n[ ]+ ;\n";
    Case::new(&[("g.y", "%%\ns: 'WORD' 'TEXT';"), ("g.l", lexer)])
        .has_tree("a /* `\n */ `/*`", "(s (WORD) (comment) (TEXT))")
        .rejects(&["a `b", "a /* `b`"])
        .guesses_nothing();
}

#[test]
fn what_is_not_followed_is_named() {
    flex("", "%x Q", "<Q>[0-9] return TEXT;")
        .notes("g.l:4", "left out: it needs the start condition `Q`")
        .notes("g.y:1", "`TEXT` matches nothing");
    flex(
        "",
        "%x Q",
        "\\[ BEGIN(Q);\n<Q>[0-9] return TEXT;\n<Q>\\] BEGIN(0);",
    )
    .rejects(&["[a"])
    .notes(
        "g.l:4",
        "`Q`, which gives several tokens but none at its end",
    )
    .notes("g.l:5", "left out");
    flex(
        "",
        "%s K",
        "! { BEGIN(K); return TEXT; }\n<K>[0-9] return WORD;\n<INITIAL>= ;",
    )
    .notes("g.l:5", "left out: it needs the start condition `K`")
    .notes("g.l:6", "taken to hold under the start condition `K` too");
    flex(
        "",
        "%x Q",
        "' { if (quoting) BEGIN(Q); }\n<Q>' BEGIN(other);",
    )
    .notes("g.l:4", "chooses how to read on");
    flex("", "%x Q", "' BEGIN(Q);\n<Q>' BEGIN(other);").notes("g.l:5", "`BEGIN` cannot be");
    flex(
        "",
        "%x Q",
        "! { BEGIN(Q); return TEXT; }\n<Q>[0-9] return WORD;",
    )
    .notes("g.l:2", "do not always tell");
    let lexer = "! { BEGIN(Q); return TEXT; }\n<Q>[0-9] return CLOSE;";
    flex("s: TEXT WORD | TEXT CLOSE;", "%x Q", lexer).notes("g.l:2", "do not always tell");
    let lexer = "! { BEGIN(K); return OPEN; }\n= return YY_START == K ? TEXT : CLOSE;\n; BEGIN(0);";
    flex("s: OPEN TEXT | CLOSE;", "%s K", lexer)
        .accepts(&["! =", "="])
        .notes("g.l:6", "gives no token");
}
