//! A malformed grammar gets its place and cause, and never a panic.

use fastrand::Rng;

use crate::{Case, seeds, try_import};

const TOKEN: (&str, &str) = ("g.y", "%token T\n%%\ns: T;");

#[track_caller]
fn fails(files: &[(&str, &str)], message: &str) {
    let found = try_import(files, None).unwrap_err().to_string();
    // The name of a limit, and its remedy, are tested below.
    assert_eq!(found.split(" (the limit ").next(), Some(message));
}

#[test]
fn in_yacc() {
    for (text, message) in [
        (
            "",
            "1:1: expected a declaration or `%%`, but found the end of the file",
        ),
        (
            "%token A\n%%\n",
            "3:1: expected a rule, but found the end of the file",
        ),
        ("%tokn A\n%%", "1:1: unknown declaration `%tokn`"),
        ("%%\ns: 'é' t;", "2:8: `t` is neither a rule nor a token"),
        ("%%\ns 'a';", "2:3: expected `:`, but found `'`"),
        ("%%\ns: 'a' { f(;\nt: ;", "2:8: this `{` is never closed"),
        ("%%\ns: 'a\n;", "2:4: this quote is never closed"),
        ("%%\ns: 'ab';", "2:4: single quotes hold one character"),
        (
            "%%\ns: 'a' @;",
            "2:8: expected a symbol, an action, `|` or `;`, but found `@`",
        ),
        ("%%\ns: /* 'a';", "2:4: this comment is never closed"),
        ("%{\n%%\ns: ;", "1:1: `%{` is never closed"),
        (
            "%start t\n%%\ns: ;",
            "1:8: there is no rule `t` to start from",
        ),
        (
            "%token s\n%%\ns: ;",
            "3:1: `s` is a token, so it cannot have rules",
        ),
        (
            "%left 'a'\n%right 'a'\n%%\ns: ;",
            "2:8: this token has a precedence already",
        ),
        ("%%\ns: s 'a';", "2:1: the start rule `s` matches no text"),
    ] {
        fails(&[("g.y", text)], &format!("g.y:{message}"));
    }
}

#[test]
fn in_lex() {
    for (text, message) in [
        (
            "D [0-9]\n",
            "2:1: expected `%%`, but found the end of the file",
        ),
        ("%%\n{D}+ return T;", "2:1: `{D}` is not defined"),
        ("%%\n[a-z return T;\n", "2:1: this `[` is never closed"),
        ("%%\n[z-a] return T;", "2:2: this range is out of order"),
        ("%%\n(a return T;", "2:3: expected `)`, but found ` `"),
        (
            "%%\n*a return T;",
            "2:1: expected something to repeat, but found `*`",
        ),
        ("%%\na { return T;\n", "2:3: this `{` is never closed"),
        (
            "A {A}\n%%\n{A} ;",
            "1:3: too large to import: more than 64 levels of nesting",
        ),
        (
            "%%\na{99999}{99999} ;",
            "2:1: too large to import: more than 500000 steps in all patterns",
        ),
        (
            "%%\na 'T'\nb\n",
            "3:1: expected a pattern, a space, and then a quoted name or `;`",
        ),
        ("%%\n(a 'T'\n", "2:1: malformed pattern: unclosed group"),
    ] {
        fails(&[TOKEN, ("g.l", text)], &format!("g.l:{message}"));
    }
}

#[test]
fn in_lalrpop() {
    fails(
        &[("g.lalrpop", "pub S = ();")],
        "g.lalrpop:1:1: expected `grammar;`, but found `pub`",
    );
    for (text, message) in [
        ("pub S = T;", "2:9: `T` is neither a rule nor a token"),
        ("pub S = \"a\"\nT = ();", "3:3: expected `;`, but found `=`"),
        (
            "pub S = { \"a\" => 1",
            "2:19: expected `,` or `}`, but found the end of the file",
        ),
        (
            "pub S = r\"[a\";",
            "2:9: malformed pattern: unclosed character class",
        ),
        (
            "pub S = M<S, S>; M<A> = A;",
            "2:9: `M` takes 1 argument, not 2",
        ),
        (
            "S = \"a\";",
            "1:1: no rule is `pub`, so there is none to start from",
        ),
        ("pub S = (); S = ();", "2:13: `S` is defined twice"),
        (
            "match { \"a\" }\npub S = \"b\";",
            "3:9: this terminal is not declared in the `match` or `extern` block",
        ),
        (
            "pub S = M<S>; M<A> = M<(A A)>;",
            "2:27: too large to import: more than 200000 symbols once macros are expanded",
        ),
    ] {
        fails(
            &[("g.lalrpop", &format!("grammar;\n{text}"))],
            &format!("g.lalrpop:{message}"),
        );
    }
}

#[test]
fn in_pegasus() {
    for (text, message) in [
        (
            "token a = /a/;",
            "1:15: expected a rule, but found the end of the file",
        ),
        (
            "token a = /a;\nrule S = a;",
            "1:11: this pattern is never closed",
        ),
        ("token a = /(a/;", "1:11: malformed pattern: unclosed group"),
        (
            "token a = /a/\nrule S = a;",
            "2:1: expected `;`, but found `rule`",
        ),
        (
            "rule S = S\nrule T = S;",
            "2:1: expected `;`, but found `rule`",
        ),
        ("token a = /a/;\nrule a = a;", "2:6: `a` is defined twice"),
        (
            "token a = /a/;\nrule S = a? S | a;",
            "2:6: `S` can derive just itself, so a parser would never stop",
        ),
        ("rule S = b;", "1:10: `b` is neither a rule nor a token"),
    ] {
        fails(&[("g.grammar", text)], &format!("g.grammar:{message}"));
    }
}

#[test]
fn explosive_input_is_refused_by_a_named_limit() {
    let nested = format!(
        "grammar; pub S = {}{};",
        "(\"a\"? ".repeat(50),
        ")?".repeat(50)
    );
    let optionals = format!("%%\ns: {};\no: | 'a';", "o ".repeat(200));
    let doubling = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1));
    let macros = format!(
        "%{{\n{}%}}\n%%\n{}",
        String::from_iter(doubling),
        "a M0\n".repeat(99)
    );
    for (files, limit) in [
        (&[TOKEN, ("g.l", &macros)][..], "CODE_WORK"),
        (&[("g.lalrpop", &nested)], "EXPANSION_STEPS"),
        (&[("g.y", &optionals)], "EXPANSION_STEPS"),
        (
            &[TOKEN, ("g.l", "%%\n[ab]*a[ab]{30} return T;")],
            "DFA_STATES",
        ),
        (
            &[
                TOKEN,
                ("g.l", &format!("%%\n{} return T;", "a?".repeat(9999))),
            ],
            "NFA_STATES",
        ),
    ] {
        let message = try_import(files, None).unwrap_err().to_string();
        assert!(
            message.contains(&format!("(the limit {limit}); ")),
            "{message}"
        );
    }
}

#[test]
fn in_the_choice_of_files() {
    let error = |files: &[(&str, &str)]| try_import(files, None).unwrap_err().to_string();
    assert!(error(&[("g.txt", "")]).starts_with("cannot tell the notation of g.txt"));
    assert!(error(&[("g.l", "%%")]).starts_with("import takes one grammar"));
    assert!(error(&[TOKEN, TOKEN]).starts_with("import takes one grammar"));
}

#[test]
fn a_damaged_grammar_is_refused_or_generates() {
    let flex =
        "D [0-9]\n%x S\n%%\n{D}+|\"é\"{2,3} { return T; }\n<S>[^a-c]/x ;\n. return *yytext;\n%%";
    let conditions = "%{\n#define M(a) f(a##1)\nint f(int c) { switch (c) { case '+': return c; } do n--; while (n); }\n%}\n\
        E x$\n%x S\n%s I\n%%\n'|{E} { n = 0; yy_push_state(S); }\n<S>a+ n++; yyless(1);\n\
        <S>' { if (n) yy_pop_state(); else BEGIN I; return n ? T : M(2); }\n<<EOF>> return T;\n. return f(*yytext);\n";
    let yacc =
        "%token <a> T \"t\"\n%nonassoc '+'\n%%\ns: | s e ';' {a('}');}; e: T | e '+' e %prec '+';";
    let lalrpop = "grammar; match { r\"é+\" => N, _ } pub S: u8 = { #[precedence(level=\"0\")] <a:M<N>> => 1, \
        #[precedence(level=\"1\")] #[assoc(side=\"left\")] S \"+\" S }; #[inline] M<T> = (T \",\")* T?;";
    let grammars = [
        vec![("g.y", yacc), ("g.l", flex)],
        vec![
            TOKEN,
            (
                "g.l",
                "%grmtools{!octal}\n%s A\n%%\n<A>a+? <+A>;\n[é\\-b]|c$ 'T'\n",
            ),
        ],
        vec![("g.y", yacc), ("g.l", conditions)],
        vec![("g.lalrpop", lalrpop)],
        vec![(
            "g.grammar",
            "token a = /[a-c]+|\\// [ skip ]; token b = /é?/; rule S = b* T | b; rule T = b S b;",
        )],
    ];
    for seed in seeds(600) {
        let mut rng = Rng::with_seed(seed);
        let mut files = rng.choice(&grammars).unwrap().clone();
        let victim = rng.usize(..files.len());
        let mut text = Vec::from_iter(files[victim].1.chars());
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..text.len()), text[rng.usize(..text.len())]);
            match rng.usize(..8) {
                0 => text.truncate(at + 2),
                1..4 => text.insert(at, other),
                _ => _ = text.remove(at),
            }
        }
        let text = String::from_iter(text);
        files[victim].1 = &text;
        if let Ok(imported) = try_import(&files, None) {
            Case::of(imported);
        }
    }
}
