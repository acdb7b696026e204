//! Builds derivations, as far as it can from the parts of those that are known to be good.

use fastrand::Rng;

use super::derivation::{Derivation, Form, Node};
use super::guesses::Guesses;
use super::patterns;
use super::rules::{Rules, Step, Symbol};

/// Below this depth, a new subtree takes the shortest way to its tokens.
const FREE_DEPTH: usize = 4;

pub(super) struct Deriver<'a> {
    pub rules: &'a Rules,
    pub random: Rng,
    pub guesses: Guesses,
    sizes: Vec<u32>,
    /// What usually stands between two tokens.
    gap: &'static str,
    /// The derivations that the parser read as they were meant.
    pub proven: Vec<Derivation>,
    /// For each symbol, nodes of it in `proven`. Each is an example both of what can stand for the
    /// symbol and of what can stand around it.
    examples: Vec<Vec<(usize, usize)>>,
}

impl<'a> Deriver<'a> {
    pub fn new(rules: &'a Rules, guesses: Guesses, mut random: Rng) -> Self {
        let mut is_space = |step: &Step| match &rules.symbols[step.symbol] {
            Symbol::Token { pattern, .. } => {
                (0..100).any(|_| patterns::sample(pattern, &mut random) == " ")
            }
            _ => false,
        };
        // White space can also be a rule of its own.
        let steps_of = |extra: &'a Step| {
            let productions = &rules.productions[rules.productions_of(extra.symbol)];
            (productions.iter().flat_map(|it| &it.steps)).chain([extra])
        };
        let has_spaces = rules.extras.iter().flat_map(steps_of).any(&mut is_space);
        Self {
            rules,
            random,
            guesses,
            sizes: rules.least_sizes(),
            gap: if has_spaces { " " } else { "" },
            proven: Vec::new(),
            examples: vec![Vec::new(); rules.symbols.len()],
        }
    }

    pub fn is_proven(&self, symbol: usize) -> bool {
        !self.examples[symbol].is_empty()
    }

    /// Whether any finite text is derived by the production.
    pub fn can_end(&self, production: usize) -> bool {
        self.sizes[production] < u32::MAX
    }

    /// Keeps a good derivation, whose subtree at `new` has not been seen before.
    pub fn prove(&mut self, derivation: Derivation, new: usize) {
        for (node, index) in derivation.subtree(new).iter().zip(new..) {
            self.examples[node.step.symbol].push((self.proven.len(), index));
        }
        self.proven.push(derivation);
    }

    /// A derivation in which the symbol can stand, and the index of its node.
    pub fn context(&mut self, symbol: usize) -> Option<(Derivation, usize)> {
        let size =
            |deriver: &Self, (derivation, _): (usize, usize)| deriver.proven[derivation].0.len();
        if let Some((derivation, index)) = self.example(symbol, size) {
            return Some((self.proven[derivation].clone(), index));
        }
        let mut nodes = Vec::new();
        let step = match self.rules.extras.iter().find(|it| it.symbol == symbol) {
            Some(extra) => {
                self.derive(&Step::default(), 0, &mut nodes);
                extra.clone()
            }
            None if symbol == 0 => Step::default(),
            None => return None,
        };
        let index = nodes.len();
        self.derive(&step, 0, &mut nodes);
        Some((Derivation(nodes), index))
    }

    /// A subtree that starts with this production.
    pub fn expand(&mut self, production: usize) -> Vec<Node> {
        let (symbol, name) = (self.rules.productions[production].rule, None);
        let mut nodes = Vec::new();
        self.apply(&Step { symbol, name }, production, 0, &mut nodes);
        nodes
    }

    /// Any proven subtree of the symbol.
    pub fn any_subtree(&mut self, symbol: usize) -> Option<&[Node]> {
        let &(derivation, index) = self.random.choice(&self.examples[symbol])?;
        Some(self.proven[derivation].subtree(index))
    }

    /// A new text for a token.
    pub fn spell(&mut self, step: &Step) -> Form {
        match &self.rules.symbols[step.symbol] {
            Symbol::Token {
                pattern,
                is_immediate,
            } => Form::Text {
                gap: if *is_immediate { "" } else { self.gap },
                text: patterns::sample(pattern, &mut self.random).into(),
            },
            Symbol::External(name) => {
                let gap = if self.random.bool() { "" } else { " " };
                let names = [name, step.name.as_deref().unwrap_or(name)];
                self.guesses.guess(names, gap, &mut self.random)
            }
            Symbol::Rule { .. } => unreachable!("a rule is no token"),
        }
    }

    /// The smallest of a few examples.
    fn example(
        &mut self,
        symbol: usize,
        size: impl Fn(&Self, (usize, usize)) -> usize,
    ) -> Option<(usize, usize)> {
        let draw = |_| self.random.choice(&self.examples[symbol]).copied();
        let drawn = [(); 4].map(draw);
        drawn.into_iter().flatten().min_by_key(|&it| size(self, it))
    }

    fn derive(&mut self, step: &Step, depth: usize, out: &mut Vec<Node>) {
        let productions = self.rules.productions_of(step.symbol);
        let is_external = matches!(self.rules.symbols[step.symbol], Symbol::External(_));
        // Patterns are sampled anew more often, so that sentences test the lexer too.
        let novelty = if productions.is_empty() && !is_external {
            3
        } else {
            1
        };
        let size = |deriver: &Self, (derivation, index): (usize, usize)| {
            deriver.proven[derivation].subtree(index).len()
        };
        if self.random.u8(..16) >= novelty
            && let Some((derivation, index)) = self.example(step.symbol, size)
        {
            let (step, form) = (step.clone(), Form::Line(0));
            let mut place = Derivation(vec![Node { step, depth, form }]);
            place.replace(0, self.proven[derivation].subtree(index));
            out.extend(place.0);
        } else if productions.is_empty() {
            let (step, form) = (step.clone(), self.spell(step));
            out.push(Node { step, depth, form });
        } else {
            let mut choices: Vec<_> = productions.filter(|&it| self.can_end(it)).collect();
            self.random.shuffle(&mut choices);
            if depth < FREE_DEPTH && self.random.bool() {
                choices.truncate(3);
            }
            if let Some(production) = choices.into_iter().min_by_key(|&it| self.sizes[it]) {
                self.apply(step, production, depth, out);
            }
        }
    }

    fn apply(&mut self, step: &Step, production: usize, depth: usize, out: &mut Vec<Node>) {
        let (step, form) = (step.clone(), Form::Production(production));
        out.push(Node { step, depth, form });
        for step in &self.rules.productions[production].steps {
            self.derive(step, depth + 1, out);
        }
    }
}
