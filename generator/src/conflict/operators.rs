//! Finds all the operators of the operands in a conflict, and the level of each.
//!
//! Those outside the conflict count too, since a number for one operator ranks it against them all.

use super::custom::{Custom, Level};
use super::groups::Group;
use crate::grammar::{Associativity, Form, Name, NodeId, Precedence};
use crate::model::{Model, Texts};
use crate::prepare::{Kind, Sym};
use crate::support::{BitSet, Id, IndexMap, bit_set};

/// A level, and a place just above it for an operator that custom does not know.
pub(super) type Rung = (Level, usize);

pub(super) struct Operators<'a> {
    pub model: &'a Model,
    texts: &'a Texts<'a>,
    operands: BitSet,
    /// The rules that an operand can be.
    pub rules: BitSet,
    /// In the order in which they are written.
    pub all: Vec<Operator>,
}

/// A sequence that is an operand, and begins or ends with one.
pub(super) struct Operator {
    pub node: NodeId,
    pub has_left: bool,
    pub has_right: bool,
    /// The part that tells it from others, such as `'+'`.
    pub sign: NodeId,
    pub rung: Rung,
    /// If the sign offers a choice whose members belong on several rungs, those of each.
    pub parts: IndexMap<Rung, Vec<NodeId>>,
    /// The name that those need, if the choice is a visible rule.
    pub alias: Option<Name>,
}

impl<'a> Operators<'a> {
    pub fn of(group: &Group<'a>, texts: &'a Texts) -> Self {
        let (model, width) = (group.model, group.model.syntax.symbols.len());
        let sites = group.ending.iter().chain(&group.continuing);
        let symbols = sites.filter_map(|site| model.symbol_at(site.node));
        let operands = bit_set(width, symbols.filter(|&it| model.syntax.is_rule(it)));
        let mut operators = Self {
            model,
            texts,
            rules: model.unit_closure(operands.ones().map(Sym::new)),
            operands,
            all: Vec::new(),
        };
        let rules = operators.rules.ones().map(Sym::new);
        let alternatives = rules.flat_map(|rule| operators.alternatives(rule));
        let mut all = Vec::from_iter(alternatives.filter_map(|node| operators.operator(node)));
        all.sort_by_key(|operator| operator.node);
        operators.rank(&mut all);
        operators.all = all;
        operators
    }

    /// Whether custom groups the operator around a node from the right.
    pub fn leans_right(&self, node: NodeId) -> bool {
        let around = self.model.outline().ancestry(node);
        let mut all = self.all.iter();
        let operator = all.find(|it| around.clone().any(|outer| outer == it.node));
        operator.is_some_and(|it| it.rung.0.associativity() == Associativity::Right)
    }

    /// The outermost nodes of a rule that are neither choices nor annotations.
    pub fn alternatives(&self, rule: Sym) -> Vec<NodeId> {
        if self.model.syntax[rule].kind == Kind::Helper {
            return Vec::new();
        }
        let outline = self.model.outline();
        let (mut found, mut pending) = (Vec::new(), vec![self.model.body(rule)]);
        while let Some(node) = pending.pop() {
            let children = outline.children(node);
            let is_sequence = outline[node].form == Form::Seq && children.len() > 1;
            if is_sequence || self.model.symbol_at(node).is_some() {
                found.push(node);
            } else {
                pending.extend(children);
            }
        }
        found
    }

    /// Whether the node can end with an operand, or else begin with one. Recurses on its depth.
    pub fn has_operand(&self, node: NodeId, at_end: bool) -> bool {
        let (outline, symbol) = (self.model.outline(), self.model.symbol_at(node));
        let children = outline.children(node);
        let has = |&child: &NodeId| self.has_operand(child, at_end);
        let is_optional = |&child: &NodeId| self.is_optional(child);
        match outline[node].form {
            _ if symbol.is_some_and(|it| self.operands.contains(it.index())) => true,
            Form::Seq if at_end => {
                let last = children.iter().rposition(|child| !is_optional(child));
                children[last.unwrap_or(0)..].iter().any(has)
            }
            Form::Seq => children.first().is_some_and(has),
            _ => children.iter().any(has),
        }
    }

    fn is_optional(&self, node: NodeId) -> bool {
        let outline = self.model.outline();
        match outline[node].form {
            Form::Blank | Form::Repeat { may_be_empty: true } => true,
            Form::Seq => false,
            _ => (outline.children(node).iter()).any(|&child| self.is_optional(child)),
        }
    }

    /// The precedence and associativity that the calls around a node give it.
    pub fn written_rank(&self, node: NodeId) -> (Precedence, Option<Associativity>) {
        let outline = self.model.outline();
        let rank = |node: NodeId| match outline[node].form {
            Form::Prec(value, side) => Some((value, side)),
            _ => None,
        };
        let nearest = outline.ancestry(node).find(|&it| rank(it).is_some());
        let value = nearest.and_then(|inner| rank(outline.own_prec(inner).unwrap_or(inner)));
        let side = outline.ancestry(node).find_map(|outer| rank(outer)?.1);
        (value.map_or(Precedence::Number(0), |it| it.0), side)
    }

    /// The tokens that a node can begin with, as they are written. Recurses on its depth.
    pub fn first_tokens(&self, node: NodeId) -> Vec<Sym> {
        let outline = self.model.outline();
        let children = match (self.model.symbol_at(node), outline.children(node)) {
            (Some(symbol), _) => {
                let first = self.model.corners.first(symbol);
                return first.ones().map(Sym::new).collect();
            }
            (None, children) if outline[node].form == Form::Seq => {
                let needed = children.iter().position(|&it| !self.is_optional(it));
                &children[..needed.map_or(children.len(), |position| position + 1)]
            }
            (None, children) => children,
        };
        let tokens = children.iter().flat_map(|&child| self.first_tokens(child));
        tokens.collect()
    }

    fn spellings(&self, node: NodeId) -> Vec<&'a str> {
        let tokens = self.first_tokens(node).into_iter();
        tokens.filter_map(|it| self.texts.sample(it)).collect()
    }

    fn operator(&self, node: NodeId) -> Option<Operator> {
        let outline = self.model.outline();
        let [has_left, has_right] = [false, true].map(|at_end| self.has_operand(node, at_end));
        if outline[node].form != Form::Seq || !has_left && !has_right {
            return None;
        }
        let mut sign = outline.children(node)[usize::from(has_left)];
        while matches!(outline[sign].form, Form::Field(_) | Form::Alias(_)) {
            sign = outline.children(sign)[0];
        }
        Some(Operator {
            node,
            has_left,
            has_right,
            sign,
            rung: (Level::Unknown, 0),
            parts: IndexMap::default(),
            alias: self.model.symbol_at(sign).and_then(|symbol| {
                let info = &self.model.syntax[symbol];
                (info.kind == Kind::Named && !info.inlined).then_some(info.name)
            }),
        })
    }

    /// The members of a choice, or of a rule that is only a choice of strings.
    fn members(&self, sign: NodeId) -> &'a [NodeId] {
        let (model, outline) = (self.model, self.model.outline());
        let is_string = |&member: &NodeId| matches!(outline[member].form, Form::String(_));
        let choice = match outline[sign].form {
            Form::Reference(name) => model
                .symbol_named(name)
                .and(outline.rules.get(&name).copied()),
            _ => Some(sign),
        };
        let is_plain = |&choice: &NodeId| {
            outline[choice].form == Form::Choice
                && !self.is_optional(choice)
                && (choice == sign || outline.children(choice).iter().all(is_string))
        };
        choice
            .filter(is_plain)
            .map_or(&[], |it| outline.children(it))
    }

    fn rank(&self, all: &mut [Operator]) {
        let is_infix =
            |it: &&Operator| it.has_left && it.has_right && !self.has_operand(it.sign, false);
        let infix = all.iter().filter(is_infix);
        let custom = Custom {
            infix: infix.flat_map(|it| self.spellings(it.sign)).collect(),
        };
        let level_of = |it: &Operator| self.level(it, it.sign, &custom);
        let levels: Vec<Option<Level>> = all.iter().map(level_of).collect();
        let of_infix = |(it, level): (&Operator, &Option<Level>)| level.filter(|_| is_infix(&it));
        let infix_levels = Vec::from_iter(all.iter().zip(&levels).map(of_infix));
        for (position, operator) in all.iter_mut().enumerate() {
            // An unknown one goes between its neighbours, or else above the known.
            let (earlier, later) = infix_levels.split_at(position);
            let neighbours =
                (earlier.iter().rev().flatten().next()).zip(later.iter().flatten().next());
            let below = neighbours.map_or(Level::Unknown, |(a, b)| *a.min(b));
            let rung = |level: Option<Level>| level.map_or((below, 1 + position), |it| (it, 0));
            operator.rung = rung(levels[position]);
            let mut parts: IndexMap<Rung, Vec<NodeId>> = IndexMap::default();
            for &member in self.members(operator.sign) {
                // Many languages have one level for the two.
                let level = match self.level(operator, member, &custom) {
                    Some(Level::Equality) => Some(Level::Comparison),
                    level => level,
                };
                parts.entry(rung(level)).or_default().push(member);
            }
            if parts.len() > 1 {
                parts.sort_keys();
                operator.parts = parts;
            }
        }
    }

    /// The operator's level if `sign` were its only one.
    fn level(&self, operator: &Operator, sign: NodeId, custom: &Custom) -> Option<Level> {
        let mut spellings = self.spellings(sign).into_iter();
        match (operator.has_left, operator.has_right) {
            (true, _) if self.has_operand(sign, false) => Some(Level::Juxtaposition),
            (true, true) => spellings.find_map(|text| custom.of_infix(text)),
            (true, false) => {
                let levels = spellings.map(|text| custom.of_postfix(text));
                levels.max().or(Some(Level::Postfix))
            }
            (false, _) => {
                let children = self.model.outline().children(operator.node);
                let operand = children.iter().position(|&it| self.has_operand(it, true));
                let (before, after) = children.split_at(operand.unwrap_or(0));
                let is_optional = |&it: &NodeId| self.is_optional(it);
                match before {
                    _ if !after[1..].iter().all(is_optional) => Some(Level::Body),
                    // A cast.
                    [open, .., close]
                        if self.spellings(*open) == ["("] && self.spellings(*close) == [")"] =>
                    {
                        Some(Level::Prefix)
                    }
                    [_, rest @ ..] if rest.iter().all(is_optional) => {
                        let levels = spellings.map(Custom::of_prefix);
                        levels.max().or(Some(Level::Prefix))
                    }
                    _ => Some(Level::Body),
                }
            }
        }
    }
}
