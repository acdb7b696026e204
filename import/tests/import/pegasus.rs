use crate::Case;

#[track_caller]
fn pegasus(text: &str) -> Case {
    Case::new(&[("g.grammar", text)])
}

#[test]
fn skipped_tokens_are_extras_and_keywords_whole_words() {
    pegasus(
        r"token space = /[ \n]+/ [ skip ];
        token remark = /#[^\n]*/ [skip];
        token let = /let/;
        token name = /[a-z]+/;
        token end = /end/;
        token open-brace = /{/;
        rule S = let name open-brace end;",
    )
    .has_tree("let letter # x\n { end", "(S (name) (remark))")
    .rejects(&["letx { end", "let end { end", "let let { end"]);
}

#[test]
fn the_later_of_two_patterns_wins_a_tie() {
    pegasus("token any = /[a-z]+/; token hex = /[a-f]+/; rule S = any;")
        .accepts(&["abz"])
        .rejects(&["abc"]);
}

#[test]
fn rules_can_be_empty_repeated_and_defined_in_parts() {
    pegasus("token a = /a/; token b = /b\\/+?/; rule S = A B; rule A = a?; rule B = b*; rule B = b a a;")
        .accepts(&["", "a", "b//b", "ab/b", "abaa"])
        .rejects(&["/", "c"]);
}

#[test]
fn an_ambiguous_grammar_accepts_all_that_it_derives() {
    pegasus("token x = /x/; token p = /\\+/;\nrule e = e p e | x;")
        .accepts(&["x", "x+x+x+x+x+x+x+x+x+x+x+x"])
        .rejects(&["x+", "xx"])
        .notes("g.grammar:2", "tries each reading");
}

#[test]
fn any_name_becomes_a_legal_one() {
    pegasus(
        "token ERROR = /e+/; token 1 = /1+/; token a-b = /a+/; token a_b = /b+/;
        rule _s = ERROR 1 a-b a_b __proto__ constructor; rule __proto__ = 1 1?; rule constructor = ERROR ERROR?;",
    )
    .has_tree(
        "e1ab1e",
        "(s (ERROR_2) (symbol_1) (a_b_2) (a_b) (proto (symbol_1)) (constructor (ERROR_2)))",
    );
}
