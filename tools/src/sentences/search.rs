//! Looks for a sentence for each production that the parser reads as it was derived.
//!
//! A derivation alone does not give one. Precedence can forbid it, tokens can run together, and the
//! text of an external token is unknown. So the tokens near the first error are changed, for as
//! long as that gets the parser no less far.

use super::derivation::{Derivation, Form, Sentence};
use super::deriver::Deriver;
use super::judge::Verdict;
use super::rules::Symbol;

/// How many texts are tried for a production in each round.
const EFFORTS: [usize; 8] = [2, 3, 4, 6, 10, 16, 30, 60];

/// So many times more are tried for one that leads to a symbol that has no example yet.
const FRONTIER_FACTOR: usize = 12;

/// After so many changes that get no further, the search starts from another derivation.
const STALLS: usize = 12;

type Judge<'a> = &'a mut dyn FnMut(&str) -> Option<Verdict>;

pub(super) struct Search<'a> {
    pub deriver: Deriver<'a>,
    judge: Judge<'a>,
    /// How many more texts may be tried.
    budget: usize,
    /// For each production, whether a proven derivation uses it.
    pub is_covered: Vec<bool>,
    /// For each production that is not covered, the derivation that came nearest.
    pub attempts: Vec<Option<Derivation>>,
}

struct Trial {
    derivation: Derivation,
    sentence: Sentence,
    /// The number of the token at which the parser failed, if it did.
    culprit: Option<usize>,
    score: usize,
    is_proof: bool,
}

impl<'a> Search<'a> {
    pub fn run(deriver: Deriver<'a>, judge: Judge<'a>) -> Self {
        let rules = deriver.rules;
        let count = rules.productions.len();
        let mut search = Self {
            deriver,
            judge,
            budget: 12_000 + 4 * count,
            is_covered: vec![false; count],
            attempts: vec![None; count],
        };
        for effort in EFFORTS {
            // The productions of one rule often share a symbol, which needs to be found only once.
            let mut was_sought = vec![false; rules.symbols.len()];
            for (production, it) in rules.productions.iter().enumerate() {
                let mut symbols = it.steps.iter().map(|step| step.symbol);
                let is_new =
                    |&symbol: &usize| !search.deriver.is_proven(symbol) && !was_sought[symbol];
                let new = symbols.find(is_new);
                let budget = search.budget;
                search.seek(production, effort * new.map_or(1, |_| FRONTIER_FACTOR));
                if let Some(symbol) = new {
                    was_sought[symbol] = search.budget < budget;
                }
            }
        }
        search.derive_the_rest();
        search
    }

    fn seek(&mut self, production: usize, effort: usize) {
        let floor = self.budget.saturating_sub(effort);
        while !self.is_covered[production] && self.budget > floor {
            let rule = self.deriver.rules.productions[production].rule;
            let context = self.deriver.context(rule);
            let Some((mut derivation, index)) =
                context.filter(|_| self.deriver.can_end(production))
            else {
                break;
            };
            derivation.replace(index, &self.deriver.expand(production));
            let mut best = self.try_out(derivation);
            let mut stalls = 0;
            // A valid text that is read in another way is seldom mended by one token.
            while !best.is_proof && self.budget > floor && stalls < STALLS.min(effort / 2) {
                let changed = self.change(&best);
                let trial = self.try_out(changed);
                stalls = if trial.score > best.score {
                    0
                } else {
                    stalls + 1
                };
                if trial.score >= best.score {
                    best = trial;
                }
            }
            if best.is_proof {
                for node in &best.derivation.0 {
                    if let Form::Production(used) = node.form {
                        (self.is_covered[used], self.attempts[used]) = (true, None);
                    }
                }
                self.deriver.prove(best.derivation, index);
            } else if best.culprit.is_none() || self.attempts[production].is_none() {
                self.attempts[production] = Some(best.derivation);
            }
        }
    }

    /// Puts each production that was never tried into the attempt at one that leads to it.
    fn derive_the_rest(&mut self) {
        let rules = self.deriver.rules;
        let mut leads_to = vec![None; rules.symbols.len()];
        for (production, it) in rules.productions.iter().enumerate() {
            if self.is_covered[production] || !self.deriver.can_end(production) {
                continue;
            }
            let borrowed = leads_to[it.rule].and_then(|parent: usize| {
                let attempt = self.attempts[parent].clone()?;
                let index = attempt
                    .0
                    .iter()
                    .position(|node| node.step.symbol == it.rule)?;
                Some((attempt, index))
            });
            if self.attempts[production].is_none()
                && let Some((mut derivation, index)) = self.deriver.context(it.rule).or(borrowed)
            {
                derivation.replace(index, &self.deriver.expand(production));
                self.attempts[production] = Some(derivation);
            }
            for step in &it.steps {
                leads_to[step.symbol].get_or_insert(production);
            }
        }
    }

    fn try_out(&mut self, derivation: Derivation) -> Trial {
        let sentence = derivation.sentence();
        let outcome = (self.judge)(&sentence.text);
        // A text that ends the parser takes as long as hundreds of others.
        self.budget = self
            .budget
            .saturating_sub(if outcome.is_some() { 1 } else { 100 });
        let verdict = outcome.unwrap_or_default();
        self.deriver.guesses.learn(&verdict);
        let names: Vec<_> = derivation.names(self.deriver.rules).collect();
        let found = names
            .iter()
            .filter(|&&it| verdict.names.contains(it))
            .count();
        let is_read = |&(_, end): &(usize, usize)| verdict.is_valid || end <= verdict.reach;
        let read = sentence.tokens.partition_point(is_read);
        Trial {
            culprit: (!verdict.is_valid).then_some(read),
            score: 4 * found + read + usize::from(verdict.is_valid),
            is_proof: verdict.is_valid && found == names.len(),
            derivation,
            sentence,
        }
    }

    /// The same derivation with another text for one token, or another gap before it.
    fn change(&mut self, trial: &Trial) -> Derivation {
        let (mut derivation, tokens) = (trial.derivation.clone(), &trial.sentence.tokens);
        if tokens.is_empty() {
            return derivation;
        }
        let random = &mut self.deriver.random;
        let centre = trial
            .culprit
            .unwrap_or_else(|| random.usize(..tokens.len()));
        let distances = [(); 3].map(|()| [0, 0, 0, -1, -1, -2, -3, 1, 2][random.usize(..9)]);
        let near = distances.map(|it| centre.saturating_add_signed(it).min(tokens.len() - 1));
        let symbol_of = |token: usize| derivation.0[tokens[token].0].step.symbol;
        let is_external = |token| {
            matches!(
                self.deriver.rules.symbols[symbol_of(token)],
                Symbol::External(_)
            )
        };
        let is_unknown =
            |&token: &usize| is_external(token) && !self.deriver.is_proven(symbol_of(token));
        let token = near.into_iter().find(is_unknown).unwrap_or(near[0]);
        let is_external = is_external(token);

        let random = &mut self.deriver.random;
        let earlier = derivation.0[tokens[random.usize(..=token)].0].form.clone();
        let node = &mut derivation.0[tokens[token].0];
        let other_gap = |gap, is_line| match gap {
            _ if is_line => "\n",
            "" => " ",
            _ => "",
        };
        let (choice, is_line) = (random.u8(..8), random.u8(..4) == 0);
        let before = node.form.clone();
        node.form = match choice {
            // A closing tag or the end of a here-document repeats an earlier token.
            0 if is_external => earlier,
            1 => before.clone(),
            2 | 3 if !is_external => before.clone(),
            _ => self.deriver.spell(&node.step),
        };
        if node.form == before
            && let Form::Text { gap, .. } = &mut node.form
        {
            *gap = other_gap(*gap, is_line);
        }
        derivation
    }
}
