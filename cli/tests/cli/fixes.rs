//! What becomes of a grammar's language and trees when the fixes for its conflicts are pasted.

use std::fs;

use serde_json::Value;
use treewright::{Language, Parser, Tree};
use treewright_generator::CompileOptions;
use treewright_generator::source::{GrammarSource, SourceOptions};

use crate::conflicts::{fixes, paste, random_grammar};
use crate::project::{Project, assert_contains, in_repository};

struct Fix {
    printed: String,
    gives_up: Option<String>,
}

/// The fixes for each of the grammar's conflicts.
fn fixes_of(grammar: &str) -> Vec<Vec<Fix>> {
    let arguments = ["generate", "--json-summary"];
    let output = Project::with_grammar(grammar).run(&arguments);
    let summary: Value = serde_json::from_str(&output.stderr)
        .unwrap_or_else(|_| panic!("{}\n{grammar}", output.stderr));
    let printed = fixes(summary["error"].as_str().unwrap_or_default());
    let fix = |(printed, remedy): (&str, &Value)| {
        let gives_up = remedy["breaks"].as_str().map(str::to_owned);
        if let Some(text) = &gives_up {
            assert_contains(printed, &format!("(this gives up `{text}`)"));
        }
        let printed = printed.to_owned();
        Fix { printed, gives_up }
    };
    let of_conflict = |(printed, conflict): (Vec<&str>, &Value)| {
        let remedies = conflict["remedies"].as_array().unwrap();
        printed.into_iter().zip(remedies).map(fix).collect()
    };
    let conflicts = summary["conflicts"].as_array().unwrap();
    printed
        .into_iter()
        .zip(conflicts)
        .map(of_conflict)
        .collect()
}

/// A parser that follows every reading wherever its grammar has a conflict.
struct Forking(Parser);

impl Forking {
    fn new(grammar: &str) -> Self {
        let project = Project::with_grammar(grammar);
        let (path, options) = (project.path("grammar.js"), SourceOptions::default());
        let forking = CompileOptions {
            allow_conflicts: true,
            ..CompileOptions::default()
        };
        let compiled = GrammarSource::load(&path, &options, &mut drop)
            .and_then(|source| source.compile(&forking, &mut drop))
            .unwrap_or_else(|error| panic!("{error}\n{grammar}"));
        let language = Language::from_tables(compiled.tables).unwrap();
        let mut parser = Parser::new();
        parser.set_language(&language).unwrap();
        Self(parser)
    }

    fn tree(&mut self, text: &str) -> Option<Tree> {
        let tree = self.0.parse(text, None);
        tree.filter(|tree| !tree.root_node().has_error())
    }

    fn accepts(&mut self, text: &str) -> bool {
        self.tree(text).is_some()
    }

    /// Each part of the text between `«` and `»` must be a node.
    fn assert_groups(&mut self, marked: &str, grammar: &str) {
        let (mut text, mut open, mut groups) = (String::new(), Vec::new(), Vec::new());
        for character in marked.chars() {
            match character {
                '«' => open.push(text.len()),
                '»' => groups.push(open.pop().unwrap()..text.len()),
                _ => text.push(character),
            }
        }
        let tree = self.tree(&text);
        let tree = tree.unwrap_or_else(|| panic!("{text} is refused by\n{grammar}"));
        for group in groups {
            let root = tree.root_node();
            let node = root.descendant_for_byte_range(group.start, group.end);
            assert_eq!(node.unwrap().byte_range(), group, "{marked}\n{grammar}");
        }
    }
}

/// Pastes first fixes until no conflict is left, once from the first conflict and once from the
/// last. Every text that some fix is said to give up is tried on the way.
fn settle(name: &str, meant: &[&str]) -> String {
    let path = in_repository(&format!("cli/tests/cli/drafts/{name}.js"));
    let draft = fs::read_to_string(path).unwrap();
    let [settled, _] = [false, true].map(|is_from_last| {
        let mut grammar = draft.clone();
        for round in 0.. {
            assert!(round < 20, "pasting does not end:\n{grammar}");
            let (all, mut before) = (fixes_of(&grammar), Forking::new(&grammar));
            let Some(fixes) = (if is_from_last {
                all.last()
            } else {
                all.first()
            }) else {
                break;
            };
            for Fix { printed, gives_up } in fixes {
                if let Some(text) = gives_up {
                    let mut after = Forking::new(&paste(&grammar, printed));
                    assert!(before.accepts(text) && !after.accepts(text), "{printed}");
                }
            }
            let first = &fixes[0];
            let is_ranking = first.printed.contains("to rank the operators");
            assert!(first.gives_up.is_none() || is_ranking, "{}", first.printed);
            grammar = paste(&grammar, &first.printed);
        }
        Project::with_grammar(&grammar).run(&["generate"]).exits(0);
        let mut parser = Forking::new(&grammar);
        for marked in meant {
            parser.assert_groups(marked, &grammar);
        }
        grammar
    });
    settled
}

#[test]
fn a_table_of_operators_beside_targets_and_comprehensions() {
    let grammar = settle(
        "starlark",
        &[
            "««(a).b»()» ¶",
            "a + ««f(b)» * c» ¶",
            "(a, b.c) = d, e ¶",
            "for a, b in «c in d»: (a) ¶",
            "«not «a == «b | «c ^ «d & «e << f»»»»»» and g ¶",
            "«a - b» - «-«c[d]»» ¶",
            "lambda a: «b if «c or d» else «e if f else g»» ¶",
            "[a for b in «c or d» «if e» «if f»] ¶",
            "{a: «b + c» «for a in b» «if not c»} ¶",
        ],
    );
    assert_contains(&grammar, "[3, 'or'], [4, 'and'], ");
    assert_contains(&grammar, "].map(([level, op]) => prec.left(level, seq(");
}

#[test]
fn one_choice_of_all_operators() {
    settle(
        "script",
        &[
            "«a - b» + «c * «d ** «e ** f»»»;",
            "a || «b && «c & «d == «e + f»»»»;",
            "«-«a ** b»» * «!«««c.d»(e)»++»»;",
            "a = «b.c = ««d || e» ? f : «g ? h : i»»»;",
            "let f = (a, b) => «a + «(b)[1]»»;",
            "f((a) => { a; }, (a), () => «b = c»);",
            "if (a) «if (b) c; else d;» if (a) if (b) c; else d; else e;",
        ],
    );
}

#[test]
fn operators_from_several_lists_and_helpers() {
    settle(
        "query",
        &[
            "select «a - b» + ««-c» * d» as e, f",
            "select a where «not «a = «b + 1»»» or «c and «d <> e»»",
            "select a where ««a + b» is not null» and «not «c in (d)»»",
        ],
    );
}

#[test]
fn two_kinds_of_operand_and_operators_that_begin_alike() {
    settle(
        "formula",
        &[
            "def a = «b - c» + «d * «e ^ «f ^ «g!»»»»",
            "def a = «b + c» < «d * e» def f = «g<h>» + i",
            "def a = if b then «if c then d else «e + f»»",
            "def a = let b = c in «d < e»",
            "val a: «b | «c[]»» -> «d -> e»",
        ],
    );
}

#[test]
fn statements_without_an_end_and_a_rule_of_signs() {
    let grammar = settle(
        "unterminated",
        &[
            "«let a = ««b - c» - «d * «e[f]»»»» «g = «-h»»",
            "«a = «f(b)»» «return ««-a» + b»»",
        ],
    );
    assert_contains(&grammar, "alias(operator, $.sign)");
}

#[test]
fn the_numbers_that_are_there_are_kept() {
    let grammar = settle(
        "half_ranked",
        &[
            "««-«a(b)»» * c» * d",
            "a => ««b || «c && «d + «e * f»»»» => g»",
        ],
    );
    assert_contains(&grammar, "prec.left(PREC.sum, ");
    assert_contains(&grammar, "prec.left(PREC.product, ");
}

#[test]
fn a_text_is_not_given_up_if_its_keyword_is_then_a_name() {
    let grammar = |names| {
        format!(
            "export default grammar({{ name: 'g',\nrules: {{\n\
             s: $ => choice(seq($.a, '.', 'end'), seq($.b, '.', $.name)),\n\
             a: $ => seq('(', ')'),\nb: $ => seq('(', ')'),\nname: _ => {names},\n}}}});"
        )
    };
    let given_up = |names| {
        let fixes = fixes_of(&grammar(names)).remove(0);
        let fix = fixes.into_iter().find(|it| it.printed.contains("end `b`"));
        fix.unwrap().gives_up
    };
    assert_eq!(given_up("/[a-c]+/").unwrap(), "( ) . end");
    assert_eq!(given_up("/[a-z]+/"), None);
}

#[test]
fn a_text_that_is_given_up_may_lie_in_an_extra() {
    let grammar = "export default grammar({ name: 'g', extras: $ => [/\\s/, $.note],\nrules: {\n\
         s: _ => 'x',\nnote: $ => seq('{', choice(seq($.a, '.', '1'), seq('y', '.', '2')), '}'),\n\
         a: _ => 'y',\n}});";
    let all = fixes_of(grammar).remove(0);
    assert_contains(&all[0].printed, "every reading");
    assert_eq!(all.len(), 3);
    for Fix { printed, gives_up } in &all[1..] {
        let (text, fixed) = (gives_up.as_ref().unwrap(), paste(grammar, printed));
        assert!(Forking::new(grammar).accepts(text) && !Forking::new(&fixed).accepts(text));
    }
}

/// All texts of a few tokens are parsed, so a loss that goes untold is seen too.
#[test]
fn fixes_for_random_grammars_say_just_when_they_lose_texts() {
    let mut texts = vec![String::new()];
    for index in 0..1 + 5 + 25 + 125 + 625 {
        let longer = ["x ", "y ", "z ", "+ ", "( "].map(|token| texts[index].clone() + token);
        texts.extend(longer);
    }
    let (mut losing, mut keeping) = (0, 0);
    for seed in 0..30 {
        let grammar = random_grammar(&mut fastrand::Rng::with_seed(seed));
        let all = fixes_of(&grammar);
        if all.is_empty() {
            continue;
        }
        let mut before = Forking::new(&grammar);
        let language = Vec::from_iter(texts.iter().filter(|text| before.accepts(text)));
        for Fix { printed, gives_up } in all.iter().flatten() {
            let mut after = Forking::new(&paste(&grammar, printed));
            let context = format!("seed {seed}:\n{grammar}\n{printed}");
            if let Some(text) = gives_up {
                assert!(before.accepts(text) && !after.accepts(text), "{context}");
                losing += 1;
            } else {
                let lost = language.iter().find(|text| !after.accepts(text));
                assert_eq!(lost, None, "{context}");
                keeping += 1;
            }
        }
    }
    assert!(losing > 10 && keeping > 10, "{losing} and {keeping}");
}
