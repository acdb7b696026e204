//! Messages call rules and tokens as the original does, whatever helpers the importer has made.

use crate::Case;

impl Case {
    #[track_caller]
    fn reports(&mut self, text: &str, message: &str) -> &mut Self {
        let tree = self.parser.parse(text, None).unwrap();
        let errors = self.parser.diagnose(text, &tree);
        assert_eq!(
            errors[0].to_string(),
            message,
            "{}",
            self.imported.grammar_js
        );
        self
    }
}

#[test]
fn the_forms_of_a_token_have_its_name() {
    let lexer = "%option nodefault\n%%\n[0-9] return VALUE;\n[0-9a] return OTHER;\n[a-z] return VALUE;\n= return '=';";
    Case::new(&[
        ("g.y", "%token VALUE OTHER\n%%\ns: '=' VALUE | OTHER;"),
        ("g.l", lexer),
    ])
    .has_tree("=1", "(s (VALUE))")
    .has_tree("=b", "(s (VALUE))")
    .reports("==", "expected VALUE, found `=`");
}

#[test]
fn punctuation_with_several_spellings_is_called_by_its_own() {
    let lexer = "%option nodefault\n%%\n=|:= return '=';\n\\r?\\n return '\\n';\nx return 'x';";
    Case::new(&[("g.y", "%%\ns: 'x' '=' 'x' '\\n';"), ("g.l", lexer)])
        .has_tree("x:=x\r\n", "(s)")
        .reports("xx\n", "expected `=`, found `x`")
        .reports("x=x", "expected line break, found end of input");
}

#[test]
fn a_note_names_the_rules_of_the_original() {
    let rules = r#"grammar; pub S = { Wrap<"a"> "x" "a", E "x" "b" }; Wrap<K> = "n" K?;
        E = { #[precedence(level="0")] "m", #[precedence(level="1")] "n" };"#;
    let case = Case::new(&[("g.lalrpop", rules)]);
    let notes = Vec::from_iter(case.imported.notes.iter().map(|note| &*note.message));
    assert_eq!(
        notes,
        ["one token does not decide `Wrap`, `E`, so the parser tries each reading"]
    );
}

#[test]
fn a_token_that_only_leads_to_an_error_is_the_fault() {
    let grammar = "%token N DEC\n%nonassoc '<'\n%left '-'\n%%\ns: e ';' | s e ';';
        e: N | e '<' e | e '-' e | '-' e | DEC N | '(' e ')';";
    let lexer = "%%\n[0-9]+ return N;\n\"--\" return DEC;\n[ \\n] ;\n. return yytext[0];";
    Case::new(&[("g.y", grammar), ("g.l", lexer)])
        .reports("1--1;", "expected `;`, `<` or `-`, found `--`")
        .reports("1<2<3;", "expected `;` or `-`, found `<`")
        .reports("1 2;", "expected `;`, `<` or `-`, found `2`")
        .reports("1-;", "expected `(`, `-`, `--` or N, found `;`");
}
