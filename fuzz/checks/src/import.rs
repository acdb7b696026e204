//! The importers: an error has its place, line endings do not matter, and the result generates.
//!
//! An input is a byte for the notation, a grammar, and for Yacc its Lex file.

use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_import::{ImportError, Imported, Options, Place, Source, import};

use crate::input::{self, Input, join, project_files};

const NOTATIONS: [&[&str]; 4] = [&["y", "l"], &["y"], &["lalrpop"], &["grammar"]];

/// Imports the files.
pub fn check(input: &[u8]) {
    let mut input = Input(input);
    let extensions = NOTATIONS[usize::from(input.byte()) % NOTATIONS.len()];
    let mut sources = Vec::from_iter(extensions.iter().map(|extension| Source {
        path: format!("input.{extension}").into(),
        text: input.text(),
    }));
    let Some(imported) = checked_import(&sources) else {
        return;
    };
    // Node is too slow to start for each input, so this is left to `cargo test`.
    if cfg!(feature = "js") {
        check_generates(&imported.grammar_js);
    }
    if sources.iter().all(|source| !source.text.contains('\r')) {
        for source in &mut sources {
            source.text = source.text.replace('\n', "\r\n");
        }
        let with_crlf = checked_import(&sources).expect("CRLF is refused");
        assert_eq!(with_crlf.grammar_js, imported.grammar_js, "CRLF matters");
    }
}

fn checked_import(sources: &[Source]) -> Option<Imported> {
    let check_place = |place: &Place| {
        let source = sources.iter().find(|it| it.path == place.path).unwrap();
        let line = source.text.split('\n').nth(place.line - 1);
        let columns = 1..=line.expect("a line of the file").chars().count() + 1;
        assert!(
            columns.contains(&place.column),
            "{place} is not in the file"
        );
    };
    let result = import(sources, &Options::named("fuzzed"));
    match &result {
        Ok(imported) => imported.notes.iter().for_each(|it| check_place(&it.place)),
        Err(ImportError::Grammar { place, .. }) => check_place(place),
        Err(error) => panic!("{error}"),
    }
    result.ok()
}

fn check_generates(script: &str) {
    let file = tempfile::NamedTempFile::with_suffix(".js").unwrap();
    std::fs::write(&file, script).unwrap();
    let compiled = GrammarSource::load(file.path(), &SourceOptions::default(), &mut drop)
        .and_then(|source| source.compile(&CompileOptions::default(), &mut drop));
    if let Err(error) = compiled {
        panic!("the result does not generate: {error}\n{script}");
    }
}

/// The project's cases are slow to import, or have few features.
const SHORT: [&str; 6] = [
    "\0%token O T C\n%%\ns: O T C | s '(' s ')';\x0c\
     %{\n#define R(t) return t\n%}\nE x$\n%x Q\n%s P\n%%\n\\\" { q = *yytext; yy_push_state(Q); R(O); }\n\
     <Q>[a-z]+ R(T);\n<Q>. { if (*yytext == q) { yy_pop_state(); R(C); } }\n{E} yyless(0);\n\
     [()] { switch (*yytext) { case '(': BEGIN(P); } return *yytext; }\n<<EOF>> R(C);\n",
    "\0%token N S\n%left '+'\n%nonassoc '<'\n%%\ns: %empty | s e ';' { f(\"}\"); } | s error;\n\
     e: e '+' e | e '<' e | '-' e %prec '<' | N | S;\x0c\
     D [0-9]\n%x C\n%%\n{D}+ return N;\n\\\"[^\"]*\\\" { return S; }\n\"/*\" BEGIN(C);\n\
     <C>\"*/\" BEGIN(INITIAL);\n<C>.|\\n ;\n[ \\n] ;\n. return yytext[0];\n",
    "\0%start L\n%%\nL -> (): | L 'ID' \"if\" {} ;\x0c%%\nif \"if\"\n[a-z]+ 'ID'\n[ ]+ ;\n",
    "\x01%token A \"a\"\n%%\ns: 'i' s | 'i' s 'e' s | o[x] { } \"a\" o;\no: | 'o';\n",
    "\x02grammar;\nmatch { \"if\" } else { r\"\\s*\" => {}, _ }\nC<T>: () = { <(<T> \",\")*> T? => () };\n\
     pub E: () = {\n#[precedence(level=\"0\")] r\"[a-z]+\", \"(\" C<E> \")\",\n\
     #[precedence(level=\"1\")] #[assoc(side=\"left\")] <l:E> \"if\" <r:E> => (),\n};\n",
    "\x03token d = /[0-9]+/;\ntoken p = /\\+/;\ntoken w = / +/ [ skip ];\nrule s = d | s p d? ;\n",
];

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = SHORT.map(Vec::from).to_vec();
    for (byte, extensions) in (0..).zip(NOTATIONS) {
        let files = |extension| project_files(&format!("test/import/cases/*/*.{extension}"));
        let files = Vec::from_iter(extensions.iter().map(files));
        for case in 0..files[0].len() {
            let parts = Vec::from_iter(files.iter().map(|texts| texts[case].as_bytes()));
            seeds.push(join(&[byte], &parts));
        }
    }
    seeds
}

pub(crate) fn words() -> Vec<String> {
    input::words(
        r##"%% %{ %} %token %left %right %nonassoc %precedence %prec %start %empty %type %union %expect
        %define %glr-parser %dprec %merge %epp %avoid_insert %implicit_tokens %grmtools %actiontype error
        %x %s %option case-insensitive <<EOF>> <*> <INITIAL> BEGIN(INITIAL); return yytext[0] yymore(); yy_push_state( yy_pop_state(); yyless( unput( YY_START #define #ifdef #endif switch case
        REJECT [[:alpha:]] [^ {-} {+} (?i: (?s: (?x: {2,5} {0} \x00 \377 \b \p{L} /* */ // -> =>  =>? =>@L
        grammar; pub match else extern enum _ r" r#" "# <T> @L @R ! if == != ~~ #[inline]
        #[precedence(level="1")] #[assoc(side="left")] #[cfg(feature="a")] token rule [skip]"##,
    )
}
