//! Short, readable texts that a token matches, and what is read in them, for examples.

use super::token_dfa::{Edge, ProgressId, TokenDfas};
use crate::prepare::Sym;
use crate::support::{Id, IndexMap};

/// Characters in the order in which examples prefer them.
const PREFERRED: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ\"_!#$%&'()*+,-./:;<=>?@[\\]^`{|}~ \n\t\r";

/// How many texts are made for one token, so that the operands in an example differ.
const VARIANTS: usize = 8;

impl TokenDfas {
    /// A shortest text of the token, and others that differ from it in one character. None of them
    /// is empty, so a token that matches nothing else has none.
    pub fn samples(&self, token: Sym) -> Vec<String> {
        let path = self.shortest_path(token).unwrap_or_default();
        let choices: Vec<Vec<char>> = path.iter().map(|edge| self.characters(edge)).collect();
        let is_varied = |choice: &Vec<char>| choice.len() > 2 && choice[0].is_alphanumeric();
        let varied = choices.iter().position(is_varied);
        let count = varied.map_or(choices.len().min(1), |position| choices[position].len());
        let text = |variant| {
            let choices = choices.iter().enumerate();
            choices
                .map(|(position, choice)| {
                    choice[if Some(position) == varied { variant } else { 0 }]
                })
                .collect()
        };
        (0..count).map(text).collect()
    }

    /// The token that a lexer for `tokens` reads at the start of `text`, and where it ends.
    pub fn read(&self, tokens: impl Iterator<Item = Sym>, text: &str) -> Option<(Sym, usize)> {
        let mut live: Vec<ProgressId> = tokens.map(|token| self.start(token)).collect();
        let (mut found, mut end) = (None, 0);
        loop {
            let members = || live.iter().map(|&id| &self[id]);
            let winner = members().filter(|it| it.complete).map(|it| it.rank).max();
            found = winner.map(|winner| (winner.token(), end)).or(found);
            let Some(character) = text[end..].chars().next() else {
                return found;
            };
            let class = self.alphabet.class_of(character).into();
            let edges = members().flat_map(|member| &member.edges);
            let taken: Vec<&Edge> = edges.filter(|it| it.classes.contains(class)).collect();
            let among_separators = members().any(|member| member.among_separators);
            if taken.is_empty() || !self.goes_on(winner, among_separators, taken.iter().copied()) {
                return found;
            }
            live = taken.iter().map(|edge| edge.target).collect();
            end += character.len_utf8();
        }
    }

    pub fn can_be_empty(&self, token: Sym) -> bool {
        self[self.start(token)].complete
    }

    /// Whether one of the token's texts is the start of another.
    pub fn can_go_on(&self, token: Sym) -> bool {
        let states = self.states[self.start(token).index()..].iter();
        let mut own = states.take_while(|state| state.rank.token() == token);
        own.any(|state| state.complete && state.edges.iter().any(|edge| !edge.separator))
    }

    /// Whether `character` may be skipped before the token.
    pub fn skips(&self, token: Sym, character: char) -> bool {
        self.first_edge(token, character)
            .is_some_and(|edge| self[edge.target].among_separators)
    }

    /// Whether the token itself can begin with `character`.
    pub fn begins_with(&self, token: Sym, character: char) -> bool {
        self.first_edge(token, character)
            .is_some_and(|edge| !edge.separator)
    }

    fn first_edge(&self, token: Sym, character: char) -> Option<&Edge> {
        let class = self.alphabet.class_of(character).into();
        self[self.start(token)]
            .edges
            .iter()
            .find(|edge| edge.classes.contains(class))
    }

    fn shortest_path(&self, token: Sym) -> Option<Vec<&Edge>> {
        // Each state, with the position of the one before it and the edge between them.
        let mut reached: IndexMap<ProgressId, Option<(usize, &Edge)>> = IndexMap::default();
        reached.insert(self.start(token), None);
        let mut position = 0;
        while let Some((&state, _)) = reached.get_index(position) {
            let edges = self[state].edges.iter().filter(|edge| !edge.separator);
            let edges = edges.filter_map(|edge| Some((*self.characters(edge).first()?, edge)));
            let mut edges: Vec<(char, &Edge)> = edges.collect();
            edges.sort_by_key(|&(character, _)| PREFERRED.find(character).unwrap_or(usize::MAX));
            for (_, edge) in edges {
                if self[edge.target].complete {
                    let back =
                        std::iter::successors(Some((position, edge)), |&(at, _)| reached[at]);
                    let mut path: Vec<&Edge> = back.map(|(_, edge)| edge).collect();
                    path.reverse();
                    return Some(path);
                }
                reached.entry(edge.target).or_insert(Some((position, edge)));
            }
            position += 1;
        }
        None
    }

    /// A few of the characters that an edge takes, the most readable first.
    fn characters(&self, edge: &Edge) -> Vec<char> {
        let takes = |&character: &char| {
            edge.classes
                .contains(self.alphabet.class_of(character).into())
        };
        let mut found: Vec<char> = PREFERRED.chars().filter(takes).take(VARIANTS).collect();
        if found.is_empty() {
            let firsts = self
                .alphabet
                .intervals()
                .filter_map(|(points, _)| char::from_u32(points.start));
            found.extend(firsts.filter(takes).take(1));
        }
        found
    }
}
