//! The rules and alternatives of a grammar that some texts do not reach.
//!
//! An ordinary tree cannot tell: it lacks the hidden rules and tokens. So the grammar is compiled to
//! the same automaton with every symbol visible, and each tree is then a whole derivation. The
//! children of each of its nodes are matched against the rule as it was written.

mod gaps;
mod matching;

use treewright_tables::{SymbolId, Tables};

pub use self::gaps::{Gap, Missed, Report, Share};
use self::matching::{Match, Repetitions};
use crate::error::GrammarError;
use crate::grammar::{self, Alias, NodeId, Sym};
use crate::model::Model;
use crate::passes::{CompileOptions, Merged, analyse_tokens};
use crate::prepare::Kind;
use crate::source::{GrammarSource, SourceError};
use crate::support::{HashMap, Id};
use crate::threads::on_deep_stack;

/// What the trees that have been added so far reach.
pub struct Coverage<'a> {
    source: &'a GrammarSource,
    model: Model,
    /// By id.
    symbols: Vec<Sym>,
    /// For each symbol, whether a tree has had it.
    is_seen: Vec<bool>,
    /// For each node of the outline, whether a match has gone through it.
    is_reached: Vec<bool>,
    /// The expressions and children that have been matched, with the repetitions among those.
    matched: HashMap<(NodeId, Vec<Sym>), Repetitions>,
}

/// A node of a tree that was parsed with the tables of [`Coverage::new`].
#[derive(Clone, Copy, Debug)]
pub struct TreeNode {
    /// Its symbol, without any alias.
    pub symbol: SymbolId,
    /// How many nodes lie around it.
    pub depth: usize,
    /// Whether it is an extra.
    pub is_extra: bool,
}

impl<'a> Coverage<'a> {
    /// Compiles a grammar, and gives the tables to parse the texts with.
    pub fn new(source: &'a GrammarSource) -> Result<(Self, Tables), SourceError> {
        on_deep_stack(|| Self::build(source)).map_err(|error| source.blame(error))
    }

    fn build(source: &'a GrammarSource) -> Result<(Self, Tables), GrammarError> {
        let (warnings, options) = (&mut Vec::new(), &CompileOptions::default());
        let mut model = Model::new(grammar::read(source.json(), warnings)?, warnings)?;
        // The tables skip the reductions of a rule that has no name in a tree.
        for rule in model.syntax.rules() {
            let info = &mut model.syntax[rule];
            let (name, named) = (info.name, true);
            info.default_alias.get_or_insert(Alias { name, named });
        }
        let syntax = &model.syntax;
        let (automaton, tokens) = rayon::join(
            || model.automaton(warnings),
            || analyse_tokens(syntax, &model.nfa, &model.corners),
        );
        let (mut automaton, (dfas, relations)) = (automaton?, tokens?);
        let merged = Merged::new(&mut automaton, &dfas, &relations, options)?;
        drop(automaton);
        let mut tables = merged.tables(syntax, &model.contents, &dfas, &relations, options)?;
        tables.vocabulary.supertypes.clear();
        for symbol in tables.vocabulary.symbols.iter_mut().skip(1) {
            (symbol.visible, symbol.supertype) = (true, false);
        }
        let coverage = Self {
            source,
            symbols: merged.ids.symbols,
            is_seen: vec![false; syntax.symbols.len()],
            is_reached: vec![false; model.outline().len()],
            matched: HashMap::default(),
            model,
        };
        Ok((coverage, tables))
    }

    /// Adds trees that have no error, as their nodes in document order.
    pub fn add(&mut self, tree: &[TreeNode]) -> Result<(), GrammarError> {
        let symbol = |node: &TreeNode| self.symbols.get(usize::from(node.symbol)).copied();
        let Some(symbols) = tree.iter().map(symbol).collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        let (mut children, mut ancestors) = (vec![Vec::new(); tree.len()], Vec::<usize>::new());
        for (index, node) in tree.iter().enumerate() {
            ancestors.truncate(node.depth);
            if let Some(&parent) = ancestors.last().filter(|_| !node.is_extra) {
                children[parent].push(index);
            }
            ancestors.push(index);
        }
        on_deep_stack(|| {
            self.add_derivation(&symbols, &children);
            Ok(())
        })
    }

    fn add_derivation(&mut self, symbols: &[Sym], children: &[Vec<usize>]) {
        // Equal repetitions share a symbol, so only a node's parent knows which of them it is.
        let mut repetitions = vec![Vec::new(); symbols.len()];
        for (index, (&symbol, children)) in symbols.iter().zip(children).enumerate() {
            self.is_seen[symbol.index()] = true;
            if !self.model.syntax.is_rule(symbol) {
                continue;
            }
            let mut written = std::mem::take(&mut repetitions[index]);
            if !self.model.is_repetition(symbol) {
                written = vec![self.model.body(symbol)];
            }
            written.sort_unstable();
            written.dedup();
            let row = Vec::from_iter(children.iter().map(|&child| symbols[child]));
            for mut node in written {
                self.is_reached[node.index()] = true;
                if self.model.syntax[symbol].kind == Kind::Helper {
                    // Two lists are joined into one.
                    if row == [symbol; 2] {
                        children.iter().for_each(|&it| repetitions[it].push(node));
                        continue;
                    }
                    node = self.model.outline().children(node)[0];
                }
                let find = || Match::mark(&self.model, node, &row, &mut self.is_reached);
                let found = self.matched.entry((node, row.clone())).or_insert_with(find);
                for &(position, repetition) in found.iter() {
                    repetitions[children[position]].push(repetition);
                }
            }
        }
    }
}
