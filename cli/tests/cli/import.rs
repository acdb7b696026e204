use crate::project::Project;

const YACC: &str = "%token NUMBER\n%left '+'\n%%\nsum: NUMBER | sum '+' sum { $$ = $1 + $3; };\n";
const LEX: &str = "%x QUIET\n%%\n[0-9]+ return NUMBER;\n<QUIET>. ;\n.|\\n return *yytext;\n";

fn with_sources() -> Project {
    let project = Project::new();
    project.write("sums.y", YACC);
    project.write("scan.l", LEX);
    project
}

#[test]
fn import_makes_a_project_that_parses_and_says_what_it_left() {
    let project = with_sources();
    let output = project.run(&["import", "sums.y", "scan.l", "-o", "."]);
    assert_eq!(output.code, 0, "{}", output.stderr);
    for note in [
        "sums.y:4:27: action code is left behind",
        "scan.l:4:1: this rule is left out: it needs the start condition `QUIET`",
    ] {
        assert!(output.stderr.contains(note), "{}", output.stderr);
    }
    assert!(project.read("src/parser.c").contains("tree_sitter_sums"));
    assert!(project.path("bindings/rust/lib.rs").exists());
    project.write("a.sums", "1+2");
    assert_eq!(project.run(&["parse", "a.sums"]).code, 0);
    project.write("a.sums", "1+");
    assert_eq!(project.run(&["parse", "a.sums"]).code, 1);
}

#[test]
fn import_overwrites_nothing() {
    let project = with_sources();
    let kept = ["out/package.json", "out/src/parser.c", "taken/grammar.js"];
    kept.iter().for_each(|name| project.write(name, "{}"));
    assert_eq!(
        project
            .run(&["import", "sums.y", "scan.l", "-o", "out"])
            .code,
        0
    );
    assert!(project.read("out/grammar.js").contains("name: 'sums'"));

    let output = project.run(&["import", "sums.y", "scan.l", "-o", "taken"]);
    assert_eq!(output.code, 1);
    assert!(output.stderr.contains("grammar.js exists already"));
    assert!(!project.path("taken/tree-sitter.json").exists());
    kept.iter()
        .for_each(|name| assert_eq!(project.read(name), "{}"));
}

#[test]
fn import_reports_a_malformed_grammar_and_writes_nothing() {
    let project = Project::new();
    project.write("bad.grammar", "token a = /a/;\nrule S = a b;\n");
    let output = project.run(&["import", "bad.grammar", "-o", "out"]);
    let message = "Error: bad.grammar:2:12: `b` is neither a rule nor a token\n";
    assert_eq!((output.code, &*output.stderr), (1, message));
    assert!(!project.path("out").exists());
}
