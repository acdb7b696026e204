//! Random lexers whose rules overlap, against the definitions of Flex and grmtools. The grammar allows
//! only some sequences of tokens, so a token that is read wrongly changes the verdict.

use fastrand::Rng;
use regex::Regex;

use crate::{Case, all_texts, seeds};

const ALPHABET: &str = "ab-_ ";
const TOKENS: usize = 5;

fn random_pattern(rng: &mut Rng, is_lazy: bool, depth: usize) -> String {
    let part = |rng: &mut Rng| random_pattern(rng, is_lazy, depth + 1);
    match rng.usize(..if depth < 2 { 9 } else { 4 }) {
        0..3 => String::from_iter(
            (0..rng.usize(1..3)).map(|_| rng.choice(["a", "b", "-", "a"]).unwrap()),
        ),
        3 => rng
            .choice([
                "[ab]", "[ab]+", "a[ab_]*", "[ab_]+", "[ ]", "[ ]+", "[^a]", ".",
            ])
            .unwrap()
            .to_owned(),
        4 | 5 => part(rng) + &part(rng),
        6 => format!("({}|{})", part(rng), part(rng)),
        _ => {
            let operator = rng.choice(["*", "+", "?", "{2,}", "{1,2}"]).unwrap();
            let mood = if is_lazy && rng.usize(..3) == 0 {
                "?"
            } else {
                ""
            };
            format!("({}){operator}{mood}", part(rng))
        }
    }
}

/// The rules' tokens for a text. `length` gives how much of a text a rule matches.
fn tokens(
    rules: &[(String, Option<usize>)],
    text: &str,
    skips_others: bool,
    length: &impl Fn(usize, &str) -> usize,
) -> Option<Vec<usize>> {
    let (mut found, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let rule = (0..rules.len())
            .rev()
            .max_by_key(|&rule| length(rule, rest))?;
        match length(rule, rest) {
            0 if skips_others => rest = &rest[1..],
            0 => return None,
            length => {
                found.extend(rules[rule].1);
                rest = &rest[length..];
            }
        }
    }
    Some(found)
}

fn check(seed: u64, is_flex: bool, texts: &[String]) {
    let rng = &mut Rng::with_seed(seed);
    let rules = Vec::from_iter((0..rng.usize(2..7)).map(|_| {
        let token = (rng.usize(..6) > 0).then(|| rng.usize(..TOKENS));
        (random_pattern(rng, !is_flex, 0), token)
    }));
    let sentences = Vec::from_iter(
        (0..rng.usize(1..12))
            .map(|_| Vec::from_iter((0..rng.usize(1..4)).map(|_| rng.usize(..TOKENS)))),
    );
    let spell = |tokens: &Vec<usize>| String::from_iter(tokens.iter().map(|t| format!(" T{t}")));
    let alternatives = Vec::from_iter(sentences.iter().map(spell)).join(" |");
    let yacc = format!(
        "%token{}\n%%\ns:{alternatives};",
        spell(&(0..TOKENS).collect())
    );

    let skips_others = is_flex && rng.bool();
    let mut lex = match (is_flex, skips_others) {
        (true, true) => "%%\n",
        (true, false) => "%option nodefault\n%%\n",
        (false, _) => "%grmtools{}\n%%\n",
    }
    .to_owned();
    for (pattern, token) in &rules {
        lex += &match token {
            None => format!("{pattern} ;\n"),
            Some(token) if is_flex => format!("{pattern} return T{token};\n"),
            Some(token) => format!("{pattern} 'T{token}'\n"),
        };
    }
    let end = if is_flex { "$" } else { "" };
    let regexes = Vec::from_iter(
        rules
            .iter()
            .map(|r| Regex::new(&format!("^(?:{}){end}", r.0)).unwrap()),
    );
    let length = |rule: usize, text: &str| match is_flex {
        true => (0..=text.len())
            .rfind(|&n| regexes[rule].is_match(&text[..n]))
            .unwrap_or(0),
        false => regexes[rule].find(text).map_or(0, |found| found.end()),
    };
    let mut case = Case::new(&[("g.y", &yacc), ("g.l", &lex)]);
    for text in texts {
        let expected =
            tokens(&rules, text, skips_others, &length).is_some_and(|t| sentences.contains(&t));
        let found = case.is_valid(text);
        assert_eq!(
            found, expected,
            "seed {seed}: {text:?}\n{yacc}\n{lex}\n{}",
            case.imported.grammar_js
        );
    }
}

#[test]
fn flex_takes_the_longest_match_and_then_the_first_rule() {
    let texts = all_texts(ALPHABET, 4);
    seeds(100).for_each(|seed| check(seed, true, &texts));
}

#[test]
fn grmtools_takes_the_match_that_each_pattern_prefers() {
    let texts = all_texts(ALPHABET, 4);
    seeds(100).for_each(|seed| check(seed, false, &texts));
}
