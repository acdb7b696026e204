//! Random sentences that are made from the proven ones.

use super::derivation::{Derivation, Form, Node};
use super::deriver::Deriver;

impl Deriver<'_> {
    /// A sentence of the grammar in which productions meet at random, with new texts for some
    /// tokens and with extras between some. Precedence and the lexer can still make it invalid.
    pub fn blend(&mut self) -> Derivation {
        let mut derivation = self
            .random
            .choice(&self.proven)
            .cloned()
            .unwrap_or_default();
        if derivation.0.is_empty() {
            return derivation;
        }
        for _ in 0..self.random.usize(1..16) {
            let index = self.random.usize(..derivation.0.len());
            let Node { step, form, .. } = derivation.0[index].clone();
            if !matches!(form, Form::Production(_)) && self.random.u8(..4) == 0 {
                derivation.0[index].form = self.spell(&step);
            } else if let Some(subtree) = self.any_subtree(step.symbol) {
                let old = derivation.subtree(index).to_vec();
                // Where the new subtree has room for the old one, they nest, and the sentence grows.
                let room = subtree.iter().rposition(|it| it.step.symbol == step.symbol);
                derivation.replace(index, subtree);
                if let Some(offset @ 1..) = room {
                    derivation.replace(index + offset, &old);
                }
            }
        }
        while self.random.u8(..3) == 0
            && let Some(extra) = self.random.choice(&self.rules.extras)
        {
            let index = self.random.usize(..=derivation.0.len());
            let subtree = self.any_subtree(extra.symbol).unwrap_or_default();
            derivation.0.splice(index..index, subtree.iter().cloned());
        }
        derivation
    }

    /// The tokens of a blend, with a few dropped, moved or added, or with the last ones cut off.
    pub fn slip(&mut self) -> Derivation {
        let [mut tokens, others] = [(); 2].map(|()| {
            let nodes = self.blend().0.into_iter();
            Vec::from_iter(nodes.filter(|node| !matches!(node.form, Form::Production(_))))
        });
        for _ in 0..[1, 1, 1, 2, 4][self.random.usize(..5)] {
            let [here, there] = [(); 2].map(|()| self.random.usize(..tokens.len().max(1)));
            match self.random.u8(..8) {
                0..3 if !tokens.is_empty() => drop(tokens.remove(here)),
                3 if !tokens.is_empty() => tokens.swap(here, there),
                4 => tokens.truncate(here.max(there)),
                _ => drop(tokens.splice(here..here, self.random.choice(&others).cloned())),
            }
        }
        Derivation(tokens)
    }
}
