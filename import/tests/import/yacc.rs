//! Yacc's rules and declarations. With no lexer, each character is a token.

use crate::{Case, try_import};

#[track_caller]
fn yacc(text: &str) -> Case {
    Case::new(&[("g.y", text)])
}

#[test]
fn a_calculator_reads_as_if_written_by_hand() {
    let grammar = "%token NUMBER\n%left '+' '-'\n%left '*'\n%precedence NEG\n%right '^'\n%%
        input: %empty | input line ;
        line: '\\n' | exp '\\n' { print($1); } ;
        exp: NUMBER | exp '+' exp | exp '-' exp | exp '*' exp | '-' exp %prec NEG
           | exp '^' exp | '(' exp ')' ;";
    let lexer = "%option nodefault\n%%\n[0-9]+ return NUMBER;\n[ \\t] ;\n.|\\n return *yytext;";
    let mut case = Case::new(&[("calc.y", grammar), ("calc.l", lexer)]);
    let expected = r"// Imported from calc.y and calc.l.
//
// calc.y:8: action code is left behind

module.exports = grammar({
  name: 'test',

  extras: $ => [/[\t ]/],

  rules: {
    input: $ => repeat($.line),

    line: $ => choice(
      '\n',
      seq($.exp, '\n'),
    ),

    exp: $ => choice(
      $.NUMBER,
      prec.left(1, seq($.exp, choice('+', '-'), $.exp)),
      prec.left(2, seq($.exp, '*', $.exp)),
      prec(3, seq('-', $.exp)),
      prec.right(4, seq($.exp, '^', $.exp)),
      seq('(', $.exp, ')'),
    ),

    NUMBER: _ => /[0-9]+/,
  },
});
";
    assert_eq!(case.imported.grammar_js, expected);
    case.accepts(&["", "\n\n"])
        .rejects(&["1", "1 2\n", "1 ? 2\n"]);
    case.groups("{{{1 - 2} - {3 * {- {4 ^ {5 ^ 6}}}}} \n}");
}

#[test]
fn nonassoc_forbids_chains_however_deep() {
    yacc(
        "%left '&'\n%right '!'\n%nonassoc '<' '>'\n%left '*'\n%%
          e: 'x' | e '&' e | '!' e | e '<' e | e '>' e | e '*' e | '(' e ')';",
    )
    .accepts(&["x<x", "(x<x)<x", "x<x&x<x", "x<!x<x"])
    .rejects(&["x<x<x", "x<x>x", "x<x*x<x", "x&x<x<x", "x*!x<x<x"])
    .groups("{{x < {x * x}} & x}")
    .writes("prec.left(1, seq($.e, '&', $.e))");
}

#[test]
fn a_conflict_goes_to_the_shift_or_the_earliest_rule() {
    yacc("%%\ns: 'i' s | 'i' s 'e' s | 'x';").groups("{i {i x e x}}");
    yacc("%%\ns: 'i' s tail | 'x'; tail: | 'e' s;")
        .groups("{i {i x {e x}}}")
        .writes("prec.right(1, seq('i', $.s, optional($.tail)))");
    yacc("%%\ns: a 'x' 'a' | b 'x' 'b'; b: 'n'; a: 'n';")
        .accepts(&["nxb"])
        .rejects(&["nxa"]);
}

#[test]
fn an_action_in_the_middle_is_a_rule_that_can_lose() {
    yacc("%%\ns: 'a' { f(); } 'b' 'c' | 'a' 'b' 'd' | 'x' { g('}'); } 'y';")
        .accepts(&["abd", "xy"])
        .rejects(&["abc"]);
}

#[test]
fn an_operator_in_a_rule_of_its_own_keeps_its_precedence() {
    yacc("%left '+'\n%left '*'\n%%\ne: 'x' | e op e %prec '+'; op: '+' | '*';")
        .groups("{{x + {x * x}} + x}")
        .has_tree("x*x+x", "(e (e (e) (op) (e)) (op) (e))");
}

#[test]
fn merged_states_lose_sentences_unless_the_grammar_asks_for_ielr() {
    let rules = "%%\ns: 'a' e 'c' | 'a' f 'd' | 'b' f 'c' | 'b' e 'd'; e: 'x'; f: 'x';";
    yacc(rules)
        .accepts(&["axc", "bxd"])
        .rejects(&["axd", "bxc"]);
    yacc(&format!("%define lr.type ielr\n{rules}")).accepts(&["axc", "bxd", "axd", "bxc"]);
    yacc(&format!("%grmtools{{}}\n{rules}")).accepts(&["a x d", "b x c"]);
}

#[test]
fn a_glr_parser_tries_each_reading() {
    yacc("%glr-parser\n%nonassoc '<'\n%%\ns: a 'x' 'a' | b 'x' 'b' | s '<' s %dprec 1; b: 'n'; a: 'n';")
        .accepts(&["nxa", "nxb<nxa"])
        .rejects(&["nxa<nxa<nxa"])
        .notes("g.y:4", "`%dprec` is left out");
}

#[test]
fn a_start_rule_can_be_empty_and_recursive() {
    yacc("%start s\n%%\nt: '(' s ')'; s: | t s;")
        .accepts(&["", "()", "(()())()"])
        .rejects(&["(", ")("]);
    yacc("%%\ns: ;").accepts(&[""]).rejects(&["x"]);
}

#[test]
fn lists_are_flat_unless_their_end_needs_more_lookahead() {
    yacc("%%\ns: '[' l ']'; l: 'x' | l ',' 'x';").groups("{[ {x , x , x} ]}");
    yacc("%%\ns: '[' l ',' ']'; l: 'x' | l ',' 'x';").groups("{[ {{x , x} , x} , ]}");
}

#[test]
fn bisons_declarations_are_understood() {
    let grammar = r#"%{ int a = '%'; %}
        %require "3.2"
        %define api.value.type { struct { int n; } }
        %code requires { /* } */ }
        %union { int n; }
        %token <std::vector<int>> LE 300 "<=" STOP 0 _("end of file")
        %name-prefix="zz"
        %type <n> a.b-c
        %destructor { free($$); } <*>
        %%
        top[result]: a.b-c[x] LE a.b-c "<=" <int>{ $$ = "}"; }[mid] '\'' STOP
        %left '+';
        a.b-c: '\x41' | a.b-c '+' a.b-c
        ERROR: ;
        %%
        int main() { return '{'; }"#;
    yacc(grammar)
        .accepts(&["A+A <= A <= '"])
        .rejects(&["A <= A <="])
        .writes("a_b_c: $ =>")
        .notes("g.y:14", "`ERROR` is left out");
}

#[test]
fn what_is_not_carried_over_is_named() {
    yacc("%token NAME\n%%\ns: NAME ';' { YYACCEPT; }\n | error ';'\n | loop;\nloop: loop 'x';")
        .accepts(&["NAME ;"])
        .rejects(&[";", "x"])
        .notes("g.y:1", "no .l file")
        .notes("g.y:1", "`NAME` needs a pattern")
        .notes("g.y:3", "YYACCEPT")
        .notes("g.y:4", "`error` alternative")
        .notes("g.y:6", "`loop` is left out");
}

#[test]
fn another_start_can_be_chosen() {
    let imported = try_import(&[("g.y", "%%\ns: t t; t: 'x';")], Some("t")).unwrap();
    Case::of(imported).accepts(&["x"]).rejects(&["xx"]);
}

#[test]
fn grmtools_names_tokens_in_quotes() {
    let grammar = r#"%start Sum
        %avoid_insert "INT"
        %epp PLUS "a plus; sign"
        %parse-param p: &'a std::cell::Cell<u8>
        %left 'PLUS'
        %%
        Sum -> Result<Vec<&'input str>, std::fmt::Error>:
              Sum "PLUS" Sum { let c = '{'; f::<'a>(r"\") }
            | 'INT' { Ok(vec![]) }
            ;"#;
    let lexer =
        "%%\n[0-9]+ \"INT\"\n\\+ 'PLUS'\n/\\*.*?\\*/ ;\n//.*?$ ;\n[\\n ]+ ;\n. 'UNMATCHED'\n";
    Case::new(&[("g.l", lexer), ("g.y", grammar)])
        .groups("{{1 + 2} + 3}")
        .accepts(&["1 /* \n **/ + /* */ 2 // +", "1 // \n + 2"])
        .rejects(&["1 /* */ + */", "1 // \n 2", "1 ? 2"]);
}

#[test]
fn a_stand_in_leaves_a_string_or_a_character_its_text() {
    yacc("%token size x\n%token KEY \"size\"\n%%\ns: KEY size 'x' x;")
        .accepts(&["size <size> x <x>"])
        .rejects(&["size size x x"]);
}

#[test]
fn grmtools_reads_to_the_end_of_a_line_in_any_alternative() {
    let skipping = |pattern: &str| {
        let lexer = format!("%%\n[a-z]+ \"W\"\n{pattern} ;\n[ \\n]+ ;\n");
        Case::new(&[("g.y", "%%\ns: \"W\" \"W\";"), ("g.l", &lexer)])
    };
    for pattern in [
        r"(!\{.*?!\})|(!.*?$)",
        r"(?:#|!).+?$|@",
        r"!.*?(\n|$)",
        r"!(?:[^\n]*?\r?$)",
        r"^![^\n]*$",
    ] {
        skipping(pattern)
            .accepts(&["fig ! 12 34\nplum", "fig plum ! 1"])
            .rejects(&["fig ! plum", "fig ! 1\n2\nplum"])
            .guesses_nothing();
    }
    skipping(r"(!\{.*?!\})|(!.*?$)").accepts(&["fig !{ 1\n2 !} plum", "fig !{ 1\nplum"]);
    skipping(r"!.*?\z")
        .accepts(&["a b ! 1\n2"])
        .guesses_nothing();
    skipping(";$").notes("g.l:3", "`$` is left out");
    skipping(";^;").notes("g.l:3", "`^` is left out");
}
