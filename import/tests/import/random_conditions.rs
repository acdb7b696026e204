//! Random rules under start conditions that read a string or a comment, against Flex's definition.

use fastrand::Rng;
use regex::Regex;

use crate::{Case, all_texts, seeds};

const PATTERNS: [&str; 14] = [
    "a", "q", "-", "qq", "-q", "-.", ".", "[^q]+", "[^q-]+", "a+", "-+q", "a-", "aq?a", "[aq]-",
];

struct Rule {
    condition: usize,
    pattern: Regex,
    /// The condition to switch to.
    next: usize,
    token: Option<usize>,
    fails: bool,
}

/// The tokens of a text, unless it has an error.
fn tokens(rules: &[Rule], text: &str, has_default: bool, refuses_end: bool) -> Option<Vec<usize>> {
    let (mut found, mut rest, mut condition) = (Vec::new(), text, 0);
    while !rest.is_empty() {
        let length = |rule: &Rule| (1..=rest.len()).rfind(|&n| rule.pattern.is_match(&rest[..n]));
        let active = rules.iter().filter(|rule| rule.condition == condition);
        let matches = active.filter_map(|rule| Some((length(rule)?, rule)));
        match matches.rev().max_by_key(|&(length, _)| length) {
            Some((length, rule)) if !rule.fails => {
                found.extend(rule.token);
                (rest, condition) = (&rest[length..], rule.next);
            }
            None if has_default => rest = &rest[1..],
            _ => return None,
        }
    }
    (condition == 0 || !refuses_end).then_some(found)
}

fn check(seed: u64, texts: &[String]) {
    let rng = &mut Rng::with_seed(seed);
    let (has_default, refuses_end) = (rng.bool(), rng.bool());
    let option = if has_default {
        ""
    } else {
        "%option nodefault\n"
    };
    let mut lex = format!("{option}%x C1 C2\n%%\n");
    let name = |condition: usize| ["INITIAL", "C1", "C2"][condition];
    let mut rules = Vec::new();
    for (condition, next) in [(0, 1), (1, 0), (0, 0), (1, 1)]
        .into_iter()
        .chain(Vec::from_iter(
            (0..rng.usize(1..7)).map(|_| (rng.usize(..3), rng.usize(..3))),
        ))
    {
        let pattern = rng.choice(PATTERNS).unwrap();
        let token = (next == 0 && rng.usize(..4) > 0).then(|| rng.usize(..3));
        let fails = rng.usize(..12) == 0;
        let action = match token {
            _ if fails => "yyerror(0);".to_owned(),
            Some(token) => format!("return T{token};"),
            None => String::new(),
        };
        lex += &format!(
            "<{}>{pattern} {{ BEGIN({}); {action} }}\n",
            name(condition),
            name(next)
        );
        rules.push(Rule {
            condition,
            pattern: Regex::new(&format!("^(?:{pattern})$")).unwrap(),
            next,
            token,
            fails,
        });
    }
    if refuses_end {
        lex += "<C1,C2><<EOF>> yyerror(0);\n";
    }
    let sentences = Vec::from_iter(
        (0..rng.usize(2..12)).map(|_| Vec::from_iter((0..rng.usize(1..4)).map(|_| rng.usize(..3)))),
    );
    let spell = |tokens: &Vec<usize>| String::from_iter(tokens.iter().map(|t| format!(" T{t}")));
    let alternatives = Vec::from_iter(sentences.iter().map(spell)).join(" |");
    let yacc = format!("%token T0 T1 T2\n%%\ns:{alternatives};");
    let mut case = Case::new(&[("g.y", &yacc), ("g.l", &lex)]);
    for text in texts {
        let expected = tokens(&rules, text, has_default, refuses_end);
        assert_eq!(
            case.is_valid(text),
            expected.is_some_and(|tokens| sentences.contains(&tokens)),
            "seed {seed}: {text:?}\n{yacc}\n{lex}\n{}",
            case.imported.grammar_js
        );
    }
}

#[test]
fn a_run_of_matches_reads_what_flex_reads() {
    let texts = all_texts("aq-", 6);
    seeds(60).for_each(|seed| check(seed, &texts));
}
