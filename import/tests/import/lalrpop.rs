use crate::{Case, try_import};

#[track_caller]
fn lalrpop(items: &str) -> Case {
    Case::new(&[("g.lalrpop", &format!("grammar;\n{items}"))])
}

#[test]
fn precedence_annotations_give_one_kind_of_node() {
    lalrpop(
        r#"pub E: i32 = {
            #[precedence(level="0")] Num, "(" <E> ")",
            #[precedence(level="1")] "-" <E> => -<>,
            #[precedence(level="2")] #[assoc(side="right")] <l:E> "^" <r:E> => l.pow(r),
            #[precedence(level="3")] #[assoc(side="left")] E "+" E => 0, E "-" E => 0,
            #[precedence(level="9")] #[assoc(side="none")] E "<" E => 0,
        };
        Num: i32 = r"[0-9]+" => i32::from_str(<>).unwrap();"#,
    )
    .groups("{{{1 - 2} + {{- {- 3}} ^ {4 ^ 5}}} < 6}")
    .has_tree("1+2", "(source_file (E (E (Num)) (E (Num))))")
    .accepts(&["((1))"])
    .rejects(&["1<2<3", "(1+2)"])
    .writes(r"Num: _ => /[0-9]+/")
    .notes("g.lalrpop:4", "action code is left behind");
}

#[test]
fn a_level_reaches_into_the_arguments_of_a_macro() {
    lalrpop(
        r#"pub E = { #[precedence(level="0")] "x", Boxed<E>,
            #[precedence(level="1")] #[assoc(side="left")] E "+" E };
        Boxed<T> = "[" T "]";"#,
    )
    .accepts(&["[[x]] + x"])
    .rejects(&["[x + x]"]);
}

#[test]
fn macros_take_symbols_and_conditions() {
    lalrpop(
        r#"pub S = "[" <Comma<(Item<"a"> Item<"bc">?)>> "]";
        Comma<T>: Vec<T> = { <mut v:(<T> ",")*> <e:T?> => match e { None => v, _ => { v } } };
        Item<K>: () = { "1" if K == "a" => (), "2" if K != "a" => (), "3" if K ~~ "^b" => (), };"#,
    )
    .accepts(&["[]", "[1]", "[1 2, 1 3,]"])
    .rejects(&["[,]", "[2]", "[3]", "[1 1]"]);
}

#[test]
fn the_match_block_ranks_renames_and_skips() {
    lalrpop(
        r##"match { r"(?i)begin" => "BEGIN", r"[0-9]+" => NUM, "zero" => NUM, r"#[^\n]*" => { }, r" *" => { } }
        else { r"\w+" => ID, _ }
        pub S = "BEGIN" ID NUM r#""[^"]*""#;"##,
    )
    .accepts(&[r#"Begin é1 12 "" # c"#, r#"begin x zero "a""#])
    .rejects(&[r#"begin 1 1 """#, r#"begin BEGIN 1 """#, "begin\nx 1 \"\"", r#"beginx 1 """#]);
}

#[test]
fn a_string_that_is_only_a_condition_is_no_keyword() {
    lalrpop(r#"pub S = M<"on">? "x"*; M<K> = { r"[a-z]+" if K == "on" };"#)
        .accepts(&["on x", ""])
        .rejects(&["x on"])
        .writes("S: $ => seq(optional($.M_on), repeat('x'))");
}

#[test]
fn a_keyword_can_overlap_two_kinds_of_name() {
    lalrpop(
        r#"match { r"(?i)to" => TO, "as" } else { r"[A-Z]\w*" => UPPER } else { r"\w+" => LOWER }
        pub S = { TO "as", UPPER, LOWER };"#,
    )
    .accepts(&["To as", "to as", "Tom", "ask"])
    .rejects(&["To", "to", "as", "to ask"]);
}

#[test]
fn an_inline_rule_is_no_step_of_the_parser() {
    let mut case = lalrpop(
        r#"pub S = { A "x" "a", B "x" "b", Op };
        #[inline] A = { "n", => () }; #[inline] B = "n"; #[inline] Op = "+";"#,
    );
    case.accepts(&["n x a", "x a", "n x b", "+"])
        .rejects(&["x b"]);
    assert!(!case.imported.grammar_js.contains("conflicts"));
}

#[test]
fn types_and_actions_are_passed_over() {
    let grammar = r##"#![allow(unused)]
        use std::{a, b};
        #[LALR] grammar<'a, T>(scale: &'a [u8; 2]) where T: Fn(u8) -> u8;
        extern { type Error = Box<dyn Error>; }
        /* a /* nested */ comment */
        pub(crate) S: (Vec<&'a str>, [u8; 2]) = {
            <l:@L> <(a, mut b):P> @R =>? Err(f(',', '}', r#"";"#, "\"}")),
            ! => g(|a, b| { a; b }),
            #[cfg(feature = "x")] "f" => (),
            #[cfg(not(feature = "x"))] "g\"\n" =>@L,
        }
        P = "p"+ ();"##;
    Case::new(&[("g.lalrpop", grammar)])
        .accepts(&["p p", "g\"\n"])
        .rejects(&["f", ""])
        .notes("g.lalrpop:7", "can reject its text")
        .notes("g.lalrpop:8", "`!` alternative")
        .notes("g.lalrpop:9", "`cfg`");
}

#[test]
fn an_external_lexer_is_named_and_stood_in_for() {
    lalrpop(
        r#"pub S = "let" "id" "=" Num;
        extern { type Location = usize;
          enum Tok<'a> { "let" => Tok::Let, "=" => Tok::Eq,
            "id" => Tok::Id(<&'a str>),
            Num => Tok::Num { value: <i64>, .. } } }"#,
    )
    .has_tree("let id = Num", "(S (id) (Num))")
    .notes("g.lalrpop:4", "external lexer")
    .notes("g.lalrpop:5", "`id` needs a pattern")
    .notes("g.lalrpop:6", "`Num` needs a pattern");
}

#[test]
fn the_widest_public_rule_is_the_start_unless_another_is_chosen() {
    let items = r#"pub One = "x"; pub Many = One*;"#;
    lalrpop(items)
        .accepts(&["", "x x"])
        .notes("g.lalrpop:2", "`Many` is the start");
    let files = [("g.lalrpop", &*format!("grammar; {items}"))];
    Case::of(try_import(&files, Some("One")).unwrap())
        .accepts(&["x"])
        .rejects(&["", "x x"]);
}

#[test]
fn a_stand_in_leaves_a_keyword_its_text() {
    lalrpop(
        r#"pub S = "colour" "=" colour "id" id;
        extern { enum Tok { colour => Tok::Hex(<u32>), id => Tok::A(<u8>), "id" => Tok::B(<u8>),
            "colour" => Tok::Colour, "=" => Tok::Eq } }"#,
    )
    .accepts(&["colour = <colour> id <id>"])
    .rejects(&["colour = colour id <id>"])
    .notes("g.lalrpop:3", "`<colour>` stands in");
}

#[test]
fn a_string_for_a_condition_need_not_be_declared() {
    let rules = r#"pub S = Sum<"open">;
        Sum<M> = { Sum<M> "+" Atom if M == "open", Atom }; Atom = { "a", "(" Inner<"closed"> ")" };
        Inner<M> = Sum<M>;"#;
    for tokens in [
        r#"extern { enum Tok { "a" => A, "+" => P, "(" => O, ")" => C } }"#,
        r#"match { "a", "+", "(", ")" }"#,
    ] {
        lalrpop(&format!("{rules} {tokens}"))
            .accepts(&["a + ( a )"])
            .rejects(&["( a + a )", "open"]);
    }
    let used = "grammar; match { \"a\" }\npub S = M<\"b\">; M<K> = \"a\" K;";
    let error = try_import(&[("g.lalrpop", used)], None).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("g.lalrpop:2:11: this terminal is not declared")
    );
}
