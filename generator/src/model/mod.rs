//! A prepared grammar that still knows how it was written. Reports and checks start from one.

mod texts;

pub(crate) use texts::{Cost, ENDLESS, Piece, Texts, join};

use crate::error::GrammarError;
use crate::grammar::print;
use crate::grammar::{Expr, ExprId, Form, Grammar, Name, NodeId, Outline};
use crate::lr::{Automaton, Corners};
use crate::node_types::Contents;
use crate::prepare::Nfa;
use crate::prepare::{Kind, Sym, Syntax, Written, prepare};
use crate::support::{BitSet, HashMap, Id};
use crate::warning::Warning;

pub(crate) struct Model {
    /// As it was read, with its unused rules.
    pub grammar: Grammar,
    pub syntax: Syntax,
    pub nfa: Nfa,
    pub contents: Contents,
    pub corners: Corners,
    by_name: HashMap<Name, Sym>,
    /// The symbol of each node that is a token, a reference or a repetition.
    symbols: Vec<Option<Sym>>,
    /// For each token and helper, the nodes that spell it out.
    spellings: Vec<Vec<NodeId>>,
    owners: HashMap<NodeId, Name>,
}

impl Model {
    /// Recurses on the depth of expressions.
    pub fn new(grammar: Grammar, warnings: &mut Vec<Warning>) -> Result<Self, GrammarError> {
        let (syntax, nfa, written) = prepare(grammar.clone(), warnings)?;
        let outline = &grammar.outline;
        let mut symbols = vec![None; outline.len()];
        let mut spellings = vec![Vec::new(); syntax.symbols.len()];
        let tokens = written.tokens.iter().copied();
        let mut resolver = Resolver {
            tokens: tokens.zip(syntax.internal_tokens().map(Sym::new)).collect(),
            written,
            resolved: HashMap::default(),
        };
        for (name, &body) in &outline.rules {
            let rule = resolver.written.by_name.get(name);
            let Some(&rule) = rule.filter(|&&rule| rule > syntax.end) else {
                continue;
            };
            let mut pending = vec![(body, true)];
            while let Some((node, expands_repeats)) = pending.pop() {
                let (form, children) = (outline[node].form, outline.children(node));
                let symbol = match form {
                    Form::Repeat { .. } if node == body && syntax[rule].kind == Kind::Helper => {
                        Some(rule)
                    }
                    Form::Repeat { .. } if expands_repeats => {
                        resolver.helper(outline[children[0]].expr)
                    }
                    Form::Reference(name) => resolver.written.by_name.get(&name).copied(),
                    Form::String(_) | Form::Pattern { .. } | Form::Token { .. } => {
                        resolver.token(outline[node].expr)
                    }
                    _ => None,
                };
                symbols[node.index()] = symbol;
                if let Some(symbol) = symbol.filter(|_| !matches!(form, Form::Reference(_))) {
                    spellings[symbol.index()].push(node);
                }
                if !matches!(form, Form::Token { .. }) {
                    let expands_repeats = expands_repeats && !matches!(form, Form::Reserved(_));
                    pending.extend(children.iter().rev().map(|&child| (child, expands_repeats)));
                }
            }
        }
        Ok(Self {
            owners: outline
                .rules
                .iter()
                .map(|(&name, &body)| (body, name))
                .collect(),
            contents: Contents::new(&syntax)?,
            corners: Corners::new(&syntax),
            by_name: resolver.written.by_name,
            grammar,
            syntax,
            nfa,
            symbols,
            spellings,
        })
    }

    pub fn automaton(&self, warnings: &mut Vec<Warning>) -> Result<Automaton<'_>, GrammarError> {
        Automaton::build(&self.syntax, &self.contents, &self.corners, warnings)
    }

    pub fn outline(&self) -> &Outline {
        &self.grammar.outline
    }

    pub fn symbol_at(&self, node: NodeId) -> Option<Sym> {
        self.symbols[node.index()]
    }

    /// The symbol of a rule, if the rule is used.
    pub fn symbol_named(&self, name: Name) -> Option<Sym> {
        self.by_name
            .get(&name)
            .copied()
            .filter(|&rule| rule > self.syntax.end)
    }

    /// Where a token or a repetition is written.
    pub fn spellings(&self, symbol: Sym) -> &[NodeId] {
        &self.spellings[symbol.index()]
    }

    /// The body of one of the user's rules.
    pub fn body(&self, rule: Sym) -> NodeId {
        self.outline().rules[&self.syntax[rule].origin]
    }

    /// The rule in which a node is written. Without one, it is in a top-level list.
    pub fn rule_around(&self, node: NodeId) -> Option<Name> {
        self.owners
            .get(&self.outline().ancestry(node).last()?)
            .copied()
    }

    /// The name of [`Model::rule_around`]. Of the lists, only `extras` is ever pointed into.
    pub fn owner(&self, node: NodeId) -> &str {
        self.rule_around(node)
            .map_or("extras", |name| &self.syntax.names[name])
    }

    /// These rules, and all that one of them can be with nothing beside it.
    pub fn unit_closure(&self, rules: impl IntoIterator<Item = Sym>) -> BitSet {
        let mut closure = BitSet::with_capacity(self.syntax.symbols.len());
        let mut pending = Vec::from_iter(rules);
        while let Some(rule) = pending.pop() {
            if self.syntax.is_rule(rule) && !closure.put(rule.index()) {
                let productions = self.syntax[rule].productions.iter();
                let units = productions.filter(|production| production.steps.len() == 1);
                pending.extend(units.map(|production| production.steps[0].symbol));
            }
        }
        closure
    }

    /// Whether the symbol is a helper that the generator named.
    pub fn is_repetition(&self, symbol: Sym) -> bool {
        self.syntax.is_rule(symbol) && self.syntax[symbol].name != self.syntax[symbol].origin
    }

    /// The symbol as an author knows it: a pattern without a rule is shown as it is written.
    pub fn display(&self, symbol: Sym) -> String {
        let form = self
            .spellings(symbol)
            .first()
            .map(|&node| self.outline()[node].form);
        match (self.syntax[symbol].kind, form) {
            _ if symbol == self.syntax.end => "<end of input>".to_owned(),
            _ if symbol == self.syntax.end_of_extra() => "<end of the extra>".to_owned(),
            (Kind::Helper, Some(Form::Pattern { source, .. })) => {
                format!("/{}/", self.syntax.names[source])
            }
            (Kind::Anonymous, _) => print::string(self.syntax.name_of(symbol)),
            _ => self.syntax.name_of(symbol).to_owned(),
        }
    }

    /// As [`Model::display`], for the middle of a sentence.
    pub fn mention(&self, symbol: Sym) -> String {
        let shown = self.display(symbol);
        match self.syntax[symbol].kind {
            _ if symbol == self.syntax.end => "the end of the input".to_owned(),
            _ if shown.starts_with(['\'', '/', '<']) => shown,
            Kind::Helper if !self.syntax.is_rule(symbol) => {
                format!("the token in `{}`", self.syntax.origin(symbol))
            }
            _ => format!("`{shown}`"),
        }
    }
}

/// Finds the symbols that preparing the grammar gave to expressions.
struct Resolver {
    written: Written,
    tokens: HashMap<ExprId, Sym>,
    /// Or else each of many nested repetitions would resolve all those inside it.
    resolved: HashMap<ExprId, ExprId>,
}

impl Resolver {
    fn token(&self, expr: ExprId) -> Option<Sym> {
        self.tokens
            .get(&self.written.exprs.as_token(expr)?)
            .copied()
    }

    fn helper(&mut self, element: ExprId) -> Option<Sym> {
        let element = self.resolve(element);
        self.written.helpers.get(&element).copied()
    }

    fn resolve(&mut self, expr: ExprId) -> ExprId {
        if let Some(&known) = self.resolved.get(&expr) {
            return known;
        }
        let resolved = self.resolve_anew(expr);
        self.resolved.insert(expr, resolved);
        resolved
    }

    fn resolve_anew(&mut self, expr: ExprId) -> ExprId {
        let symbol = self.token(expr).or_else(|| match self.written.exprs[expr] {
            Expr::Reference(name) => self.written.by_name.get(&name).copied(),
            Expr::Repeat(element) => self.helper(element),
            _ => None,
        });
        if let Some(symbol) = symbol {
            return self.written.exprs.add(Expr::Symbol(symbol));
        }
        let children = self.written.exprs.children(expr).to_vec();
        let children: Vec<ExprId> = children
            .into_iter()
            .map(|child| self.resolve(child))
            .collect();
        let mut children = children.into_iter();
        self.written
            .exprs
            .map_children(expr, |_, child| children.next().unwrap_or(child))
    }
}
