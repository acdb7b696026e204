//! Random Yacc grammars, full of conflicts and empty productions, against a textbook LALR parser.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::{Case, all_texts, seeds, try_import};

const TOKENS: &str = "abc";
const RULES: &str = "STUV";
const END: char = '$';

/// A production, the position in it, and a lookahead.
type Item = (usize, usize, char);

struct Yacc {
    /// The first accepts. Each has its rule, its symbols and its `%prec`.
    productions: Vec<(char, Vec<char>, Option<char>)>,
    /// From the lowest.
    levels: Vec<(&'static str, Vec<char>)>,
}

impl Yacc {
    fn random(rng: &mut Rng) -> Self {
        let rules = &RULES[..rng.usize(1..=RULES.len())];
        let mut productions = vec![('Z', vec!['S'], None)];
        for rule in rules.chars() {
            // Every rule is productive, as the reference needs.
            let solid = (0..rng.usize(..3)).map(|_| pick(rng, TOKENS)).collect();
            let mut bodies: Vec<Vec<char>> = vec![solid];
            for _ in 0..rng.usize(..4) {
                let body = match rng.usize(..4) {
                    0 => vec![rule, pick(rng, TOKENS), rule],
                    _ => Vec::from_iter((0..rng.usize(1..4)).map(|_| {
                        let symbols = if rng.bool() { TOKENS } else { rules };
                        pick(rng, symbols)
                    })),
                };
                bodies.push(body);
            }
            rng.shuffle(&mut bodies);
            for body in bodies {
                let precedence = (rng.usize(..6) == 0).then(|| pick(rng, TOKENS));
                productions.push((rule, body, precedence));
            }
        }
        let mut tokens = Vec::from_iter(TOKENS.chars());
        rng.shuffle(&mut tokens);
        let mut levels = Vec::<(_, Vec<_>)>::new();
        for &token in &tokens[..rng.usize(..=tokens.len())] {
            let kind = rng
                .choice(["left", "right", "nonassoc", "precedence"])
                .unwrap();
            match levels.last_mut() {
                Some((_, members)) if rng.usize(..4) == 0 => members.push(token),
                _ => levels.push((kind, vec![token])),
            }
        }
        Self {
            productions,
            levels,
        }
    }

    fn text(&self) -> String {
        let spell = |symbols: &[char]| {
            String::from_iter(symbols.iter().map(|s| match s.is_lowercase() {
                true => format!(" '{s}'"),
                false => format!(" {s}"),
            }))
        };
        let mut text = String::new();
        for (kind, members) in &self.levels {
            text += &format!("%{kind}{}\n", spell(members));
        }
        text += "%%\n";
        for (rule, symbols, precedence) in &self.productions[1..] {
            let precedence = precedence.map(|token| format!(" %prec '{token}'"));
            text += &format!(
                "{rule}:{}{};\n",
                spell(symbols),
                precedence.unwrap_or_default()
            );
        }
        text
    }

    /// For each rule, its first tokens, and `END` if it can be empty.
    fn first_sets(&self) -> BTreeMap<char, BTreeSet<char>> {
        let mut sets = BTreeMap::<_, BTreeSet<_>>::new();
        for _ in 0..20 {
            for (rule, symbols, _) in &self.productions {
                let first = first(&sets, symbols, END);
                sets.entry(*rule).or_default().extend(first);
            }
        }
        sets
    }

    /// The canonical states, merged by their items without lookaheads. The first is the start.
    fn automaton(&self) -> Vec<(BTreeSet<Item>, BTreeMap<char, usize>)> {
        let sets = self.first_sets();
        let close = |mut pending: Vec<Item>| {
            let mut items = BTreeSet::new();
            while let Some(item @ (production, dot, lookahead)) = pending.pop() {
                if let (true, [next, rest @ ..]) =
                    (items.insert(item), &self.productions[production].1[dot..])
                {
                    for (id, _) in self
                        .productions
                        .iter()
                        .enumerate()
                        .filter(|(_, p)| p.0 == *next)
                    {
                        pending.extend(
                            first(&sets, rest, lookahead)
                                .into_iter()
                                .map(|l| (id, 0, l)),
                        );
                    }
                }
            }
            items
        };
        let core = |items: &BTreeSet<Item>| BTreeSet::from_iter(items.iter().map(|i| (i.0, i.1)));
        let mut pending = vec![close(vec![(0, 0, END)])];
        let mut cores = vec![core(&pending[0])];
        let (mut seen, mut merged) = (
            BTreeSet::new(),
            BTreeMap::<_, (BTreeSet<_>, BTreeMap<_, _>)>::new(),
        );
        while let Some(items) = pending.pop() {
            if !seen.insert(items.clone()) {
                continue;
            }
            let state = merged
                .entry(cores.iter().position(|c| *c == core(&items)))
                .or_default();
            state.0.extend(&items);
            for symbol in TOKENS.chars().chain(RULES.chars()) {
                let moved = items
                    .iter()
                    .filter(|i| self.productions[i.0].1.get(i.1) == Some(&symbol));
                let next = close(moved.map(|&(p, dot, l)| (p, dot + 1, l)).collect());
                if !next.is_empty() {
                    cores.extend((!cores.contains(&core(&next))).then(|| core(&next)));
                    state.1.insert(
                        symbol,
                        cores.iter().position(|c| *c == core(&next)).unwrap(),
                    );
                    pending.push(next);
                }
            }
        }
        merged.into_values().collect()
    }

    fn level(&self, token: char) -> Option<usize> {
        self.levels
            .iter()
            .position(|(_, members)| members.contains(&token))
    }

    fn accepts(&self, states: &[(BTreeSet<Item>, BTreeMap<char, usize>)], text: &str) -> bool {
        let mut input = text.chars().chain([END]).peekable();
        let mut stack = vec![0];
        // Some of these parsers never stop.
        for _ in 0..1000 {
            let (token, (items, next)) = (*input.peek().unwrap(), &states[stack[stack.len() - 1]]);
            let mut shift = next.get(&token);
            let mut reductions = Vec::new();
            for &(id, dot, lookahead) in items {
                let (_, symbols, precedence) = &self.productions[id];
                if (dot, lookahead) != (symbols.len(), token) {
                    continue;
                }
                let own = precedence.or(symbols.iter().copied().rfind(|s| s.is_lowercase()));
                let kind = match (shift, own.and_then(|t| self.level(t)), self.level(token)) {
                    (Some(_), Some(ours), Some(theirs)) if ours > theirs => "left",
                    (Some(_), Some(ours), Some(theirs)) if ours < theirs => "right",
                    (Some(_), Some(ours), Some(_)) => self.levels[ours].0,
                    _ => "precedence",
                };
                match kind {
                    "nonassoc" => return false,
                    "right" => continue,
                    "left" => shift = None,
                    _ => {}
                }
                reductions.push(id);
            }
            match (shift, reductions.first()) {
                (Some(&state), _) => {
                    stack.push(state);
                    input.next();
                }
                (None, None) => return false,
                (None, Some(0)) => return true,
                (None, Some(&id)) => {
                    let (rule, symbols, _) = &self.productions[id];
                    stack.truncate(stack.len() - symbols.len());
                    stack.push(states[stack[stack.len() - 1]].1[rule]);
                }
            }
        }
        false
    }
}

fn pick(rng: &mut Rng, symbols: &str) -> char {
    symbols.as_bytes()[rng.usize(..symbols.len())].into()
}

fn first(sets: &BTreeMap<char, BTreeSet<char>>, symbols: &[char], after: char) -> BTreeSet<char> {
    let mut found = BTreeSet::new();
    for symbol in symbols {
        let own = sets.get(symbol).cloned().unwrap_or_default();
        found.extend(own.iter().chain([symbol]).filter(|s| s.is_lowercase()));
        if !own.contains(&END) {
            return found;
        }
    }
    found.insert(after);
    found
}

#[test]
fn the_language_is_that_of_the_lalr_parser() {
    let texts = all_texts(TOKENS, 6);
    for seed in seeds(100) {
        let yacc = Yacc::random(&mut Rng::with_seed(seed));
        let (source, states) = (yacc.text(), yacc.automaton());
        let mut case = match try_import(&[("g.y", &source)], None) {
            Ok(imported) => Some(Case::of(imported)),
            Err(error) if error.to_string().ends_with("matches no text") => None,
            Err(error) => panic!("seed {seed}: {error}\n{source}"),
        };
        for text in &texts {
            assert_eq!(
                case.as_mut().is_some_and(|case| case.is_valid(text)),
                yacc.accepts(&states, text),
                "seed {seed}: {text:?}\n{source}\n{}",
                case.map(|case| case.imported.grammar_js)
                    .unwrap_or_default()
            );
        }
    }
}
