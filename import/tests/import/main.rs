//! Imports grammars, generates their `grammar.js`, and parses with the result.

mod conditions;
mod faults;
mod forms;
mod lalrpop;
mod lex;
mod messages;
mod pegasus;
mod random_conditions;
mod random_lexers;
mod random_parsers;
mod yacc;

use treewright::{Language, Parser};
use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, SourceOptions};
use treewright_import::{ImportError, Imported, Options, Source, import};

struct Case {
    imported: Imported,
    parser: Parser,
}

fn try_import(files: &[(&str, &str)], start: Option<&str>) -> Result<Imported, ImportError> {
    let sources = files.iter().map(|(path, text)| Source {
        path: path.into(),
        text: (*text).to_owned(),
    });
    let options = Options {
        start: start.map(str::to_owned),
        ..Options::named("test")
    };
    import(&Vec::from_iter(sources), &options)
}

impl Case {
    #[track_caller]
    fn new(files: &[(&str, &str)]) -> Self {
        Self::of(try_import(files, None).unwrap_or_else(|error| panic!("{error}\n{files:#?}")))
    }

    #[track_caller]
    fn of(imported: Imported) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("grammar.js");
        std::fs::write(&path, &imported.grammar_js).unwrap();
        let compiled = GrammarSource::load(&path, &SourceOptions::default(), &mut drop)
            .and_then(|source| source.compile(&CompileOptions::default(), &mut drop))
            .unwrap_or_else(|error| panic!("{error}\n{}", imported.grammar_js));
        let mut parser = Parser::new();
        let language = Language::from_tables(compiled.tables).unwrap();
        parser.set_language(&language).unwrap();
        Self { imported, parser }
    }

    fn is_valid(&mut self, text: &str) -> bool {
        let tree = self.parser.parse(text, None).unwrap();
        !tree.root_node().has_error()
    }

    #[track_caller]
    fn judges(&mut self, verdict: bool, texts: &[&str]) -> &mut Self {
        for text in texts {
            let found = self.is_valid(text);
            assert_eq!(found, verdict, "{text:?}\n{}", self.imported.grammar_js);
        }
        self
    }

    #[track_caller]
    fn accepts(&mut self, texts: &[&str]) -> &mut Self {
        self.judges(true, texts)
    }

    #[track_caller]
    fn rejects(&mut self, texts: &[&str]) -> &mut Self {
        self.judges(false, texts)
    }

    /// `grouped` has braces around each node with several children.
    #[track_caller]
    fn groups(&mut self, grouped: &str) -> &mut Self {
        fn show(node: treewright::Node, text: &str) -> String {
            let mut cursor = node.walk();
            let children = Vec::from_iter(node.children(&mut cursor).map(|c| show(c, text)));
            match &children[..] {
                [] => text[node.byte_range()].to_owned(),
                [only] => only.clone(),
                _ => format!("{{{}}}", children.join(" ")),
            }
        }
        let text = grouped.replace(['{', '}'], "");
        let tree = self.accepts(&[&text]).parser.parse(&text, None).unwrap();
        assert_eq!(show(tree.root_node(), &text), grouped);
        self
    }

    #[track_caller]
    fn has_tree(&mut self, text: &str, sexp: &str) -> &mut Self {
        let tree = self.parser.parse(text, None).unwrap();
        assert_eq!(tree.root_node().to_sexp(), sexp);
        self
    }

    #[track_caller]
    fn writes(&mut self, part: &str) -> &mut Self {
        let script = &self.imported.grammar_js;
        assert!(script.contains(part), "{part} is not in\n{script}");
        self
    }

    /// Whether all that the notes say is what any import says.
    #[track_caller]
    fn guesses_nothing(&mut self) -> &mut Self {
        let notes = self.imported.notes.iter().map(ToString::to_string);
        let is_usual = |note: &String| note.contains("action code") || note.contains("nodefault");
        assert_eq!(Vec::from_iter(notes.filter(|it| !is_usual(it))), [""; 0]);
        self
    }

    /// `place` is a file and a line.
    #[track_caller]
    fn notes(&mut self, place: &str, part: &str) -> &mut Self {
        let notes = Vec::from_iter(self.imported.notes.iter().map(ToString::to_string));
        let is_it = |note: &String| note.starts_with(&format!("{place}:")) && note.contains(part);
        assert!(notes.iter().any(is_it), "{place}: {part}\n{notes:#?}");
        self
    }
}

/// Every text of up to `length` of these characters.
fn all_texts(alphabet: &str, length: usize) -> Vec<String> {
    let mut texts = vec![String::new()];
    let mut done = 0;
    while texts[done].len() < length {
        let stem = texts[done].clone();
        texts.extend(alphabet.chars().map(|c| format!("{stem}{c}")));
        done += 1;
    }
    texts
}

/// `TREEWRIGHT_IMPORT_SEEDS` asks for more.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("TREEWRIGHT_IMPORT_SEEDS").map_or(usual, |count| count.parse().unwrap())
}
