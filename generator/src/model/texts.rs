//! The shortest text of every symbol.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Model;
use crate::lex::TokenDfas;
use crate::prepare::{Kind, Production, Sym};
use crate::support::{HashMap, HashSet, Id};

/// How long a text is, with a surcharge for what reads badly.
pub(crate) type Cost = u32;

/// The cost of a rule that no text completes.
pub(crate) const ENDLESS: Cost = Cost::MAX;
/// What a token costs, besides its characters.
const TOKEN: Cost = 8;
/// What a token costs whose text only the scanner knows.
const UNKNOWN_TOKEN: Cost = 3 * TOKEN;
/// A production that ends the input is no good in the middle of an example.
const ENDS_INPUT: Cost = 20 * TOKEN;
/// A rule that costs more is shown by name.
const LONGEST_SHOWN: Cost = 100 * TOKEN;

pub(crate) struct Texts<'a> {
    model: &'a Model,
    dfas: &'a TokenDfas,
    costs: Vec<Cost>,
    /// The cheapest production of each rule.
    cheapest: Vec<Option<&'a Production>>,
    /// For each symbol, the end of its chain of [only children](Self::only_child).
    innermost: Vec<Sym>,
    /// Some texts of each terminal.
    samples: Vec<Vec<String>>,
}

/// One token of an example.
#[derive(Clone)]
pub(crate) struct Piece {
    pub text: String,
    /// Whether a space may stand before it.
    pub spaced: bool,
}

impl<'a> Texts<'a> {
    pub fn new(model: &'a Model, dfas: &'a TokenDfas) -> Self {
        let syntax = &model.syntax;
        let tokens = || syntax.internal_tokens().map(Sym::new);
        let literals = tokens().filter(|&token| syntax[token].kind == Kind::Anonymous);
        let literals: HashSet<&str> = literals.map(|token| syntax.name_of(token)).collect();
        let mut samples = vec![Vec::new(); syntax.terminal_count()];
        let mut costs = vec![UNKNOWN_TOKEN; syntax.terminal_count()];
        costs[syntax.end.index()] = 0;
        for token in tokens() {
            let mut texts = dfas.samples(token);
            // A literal would win against a pattern.
            if texts.iter().any(|text| !literals.contains(&**text)) {
                texts.retain(|text| !literals.contains(&**text));
            }
            if let Some(text) = texts.first() {
                let is_plain = texts.len() > 1 && text.chars().all(char::is_lowercase);
                costs[token.index()] = TOKEN + text.len() as Cost - Cost::from(is_plain);
            }
            samples[token.index()] = texts;
        }
        costs.resize(syntax.symbols.len(), ENDLESS);
        let cheapest = vec![None; costs.len()];
        let mut texts = Self {
            model,
            dfas,
            costs,
            innermost: (0..cheapest.len()).map(Sym::new).collect(),
            cheapest,
            samples,
        };
        texts.price_rules();
        texts
    }

    /// Knuth's extension of Dijkstra's search: a production is priced once all its rules are.
    fn price_rules(&mut self) {
        let syntax = &self.model.syntax;
        let productions = syntax
            .rules()
            .flat_map(|rule| syntax[rule].productions.iter().map(move |p| (rule, p)));
        let productions: Vec<(Sym, &Production)> = productions.collect();
        let mut users = vec![Vec::new(); syntax.symbols.len()];
        let mut unpriced = vec![0; productions.len()];
        for (index, (_, production)) in productions.iter().enumerate() {
            for step in production
                .steps
                .iter()
                .filter(|step| syntax.is_rule(step.symbol))
            {
                users[step.symbol.index()].push(index);
                unpriced[index] += 1;
            }
        }
        let priced = |this: &Self, index: usize| {
            let production = productions[index].1;
            let steps = this.total(production.steps.iter().map(|step| step.symbol));
            let cost = steps.saturating_add(if production.needs_eof { ENDS_INPUT } else { 0 });
            Reverse((cost.min(ENDLESS - 1), index))
        };
        let ready = (0..productions.len()).filter(|&index| unpriced[index] == 0);
        let mut queue: BinaryHeap<_> = ready.map(|index| priced(self, index)).collect();
        while let Some(Reverse((cost, index))) = queue.pop() {
            let (rule, production) = productions[index];
            if self.cheapest[rule.index()].is_some() {
                continue;
            }
            (self.costs[rule.index()], self.cheapest[rule.index()]) = (cost, Some(production));
            if let Some(only) = self.only_child(rule).filter(|_| cost <= LONGEST_SHOWN) {
                self.innermost[rule.index()] = self.innermost[only.index()];
            }
            for &user in &users[rule.index()] {
                unpriced[user] -= 1;
                if unpriced[user] == 0 {
                    queue.push(priced(self, user));
                }
            }
        }
    }

    pub fn cost(&self, symbol: Sym) -> Cost {
        self.costs[symbol.index()]
    }

    pub fn total(&self, symbols: impl Iterator<Item = Sym>) -> Cost {
        symbols.fold(0, |total, symbol| total.saturating_add(self.cost(symbol)))
    }

    /// The one symbol that a rule's shortest text is made of, if it is one.
    pub fn only_child(&self, rule: Sym) -> Option<Sym> {
        match self.cheapest[rule.index()]?.steps[..] {
            [only] => Some(only.symbol),
            _ => None,
        }
    }

    pub fn sample(&self, token: Sym) -> Option<&str> {
        self.samples[token.index()].first().map(String::as_str)
    }

    /// The tokens of these symbols' shortest texts, unless one is too long to show.
    pub fn tokens(&self, symbols: &[Sym]) -> Option<Vec<Sym>> {
        let mut pending: Vec<Sym> = symbols.iter().rev().copied().collect();
        let mut tokens = Vec::new();
        while let Some(symbol) = pending.pop() {
            let symbol = self.innermost[symbol.index()];
            if self.model.syntax.is_rule(symbol) {
                let is_short = |_: &&Production| self.cost(symbol) <= LONGEST_SHOWN;
                let steps = &self.cheapest[symbol.index()].filter(is_short)?.steps;
                pending.extend(steps.iter().rev().map(|step| step.symbol));
            } else {
                tokens.push(symbol);
            }
        }
        Some(tokens)
    }

    /// The token that is read at the start of a [spelt](Self::spell) text, and where it ends.
    pub fn first_token(&self, text: &str, is_valid: impl Fn(Sym) -> bool) -> Option<(Sym, usize)> {
        let syntax = &self.model.syntax;
        if let Some(rest) = text.trim_start_matches(' ').strip_prefix('‹')
            && let Some((name, rest)) = rest.split_once('›')
        {
            let mut tokens = (0..syntax.terminal_count()).map(Sym::new);
            let token = tokens.find(|&token| syntax.name_of(token) == name && is_valid(token))?;
            return Some((token, text.len() - rest.len()));
        }
        let tokens = syntax.internal_tokens().map(Sym::new);
        self.dfas
            .read(tokens.filter(|&token| is_valid(token)), text)
    }

    /// The tokens of each symbol's shortest text. Where a token recurs, its text varies.
    pub fn spell(&self, symbols: &[Sym]) -> Vec<Vec<Piece>> {
        let syntax = &self.model.syntax;
        let mut uses: HashMap<Sym, usize> = HashMap::default();
        let spell = |&symbol: &Sym| {
            let (mut pieces, mut pending) = (Vec::new(), vec![symbol]);
            while let Some(symbol) = pending.pop() {
                let symbol = self.innermost[symbol.index()];
                match (
                    self.cheapest[symbol.index()],
                    self.samples.get(symbol.index()),
                ) {
                    _ if symbol == syntax.end => {}
                    (Some(production), _) if self.cost(symbol) <= LONGEST_SHOWN => {
                        pending.extend(production.steps.iter().rev().map(|step| step.symbol));
                    }
                    (_, Some(samples)) if !samples.is_empty() => {
                        let count = uses.entry(symbol).or_default();
                        let text = samples[*count % samples.len()].clone();
                        *count += 1;
                        pieces.push(Piece {
                            text,
                            spaced: self.dfas.skips(symbol, ' '),
                        });
                    }
                    _ => pieces.push(Piece {
                        text: format!("‹{}›", syntax.name_of(symbol)),
                        spaced: true,
                    }),
                }
            }
            pieces
        };
        symbols.iter().map(spell).collect()
    }
}

pub(crate) fn join(pieces: &[Vec<Piece>]) -> String {
    let mut text = String::new();
    for piece in pieces.iter().flatten() {
        if piece.spaced && !text.is_empty() {
            text.push(' ');
        }
        text += &piece.text;
    }
    text
}
