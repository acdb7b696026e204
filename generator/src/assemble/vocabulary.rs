//! Names, public symbols, aliases, fields and supertypes.

use std::collections::{BTreeMap, BTreeSet};

use treewright_tables::{FieldEntry, Production, Symbol, SymbolId, Vocabulary};

use super::Ids;
use super::c_name::c_name;
use crate::error::GrammarError;
use crate::grammar::{Alias, Name};
use crate::limits;
use crate::lr::Layout;
use crate::node_types::{Child, Contents};
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{HashMap, IndexMap};

pub(crate) fn vocabulary(
    syntax: &Syntax,
    contents: &Contents,
    ids: &Ids,
    layouts: &[Layout],
) -> Result<Vocabulary, GrammarError> {
    let naming = Naming::new(syntax, ids, layouts)?;
    let fields = layouts.iter().flat_map(|layout| &layout.fields);
    let fields: BTreeMap<&str, Name> = fields
        .map(|&(field, ..)| (&*syntax.names[field], field))
        .collect();
    limits::FIELDS.check(fields.len())?;
    limits::CHILD_LAYOUTS.check(layouts.len())?;
    let field_ids: HashMap<Name, u16> = fields.values().copied().zip(1..=u16::MAX).collect();

    let production = |layout: &Layout| {
        let entry = |&(field, position, inherited): &(Name, u8, bool)| FieldEntry {
            field: field_ids[&field],
            position,
            inherited,
        };
        let mut fields: Vec<FieldEntry> = layout.fields.iter().map(entry).collect();
        fields.sort_unstable();
        let aliases = layout
            .aliases
            .iter()
            .map(|alias| alias.map_or(0, |alias| naming.aliases[&alias]));
        Production {
            aliases: aliases.collect(),
            fields,
        }
    };
    Ok(Vocabulary {
        token_count: ids.token_count,
        grammar_symbol_count: ids.symbols.len() as u16,
        word_token: syntax.word.map(|word| ids.of(word)),
        external_tokens: syntax
            .externals
            .iter()
            .map(|&token| ids.of(token))
            .collect(),
        fields: fields.into_keys().map(str::to_owned).collect(),
        productions: layouts.iter().map(production).collect(),
        supertypes: naming.supertypes(contents),
        non_terminal_aliases: naming.non_terminal_aliases(),
        symbols: naming.symbols,
    })
}

struct Naming<'a> {
    syntax: &'a Syntax,
    ids: &'a Ids,
    symbols: Vec<Symbol>,
    /// The symbols that show under each name.
    bearers: HashMap<Alias, Vec<SymbolId>>,
    /// The id of each alias that some reduction applies.
    aliases: IndexMap<Alias, SymbolId>,
}

impl<'a> Naming<'a> {
    fn new(syntax: &'a Syntax, ids: &'a Ids, layouts: &[Layout]) -> Result<Self, GrammarError> {
        let mut symbols = Vec::new();
        let mut bearers: HashMap<Alias, Vec<SymbolId>> = HashMap::default();
        for (&symbol, public) in ids.symbols.iter().zip(public_symbols(syntax, ids)) {
            let info = &syntax[symbol];
            let shown = info.default_alias.or(info.own_name());
            if let Some(name) = shown {
                bearers.entry(name).or_default().push(ids.of(symbol));
            }
            symbols.push(Symbol {
                name: syntax.names[shown.map_or(info.name, |shown| shown.name)].clone(),
                visible: shown.is_some(),
                named: shown.map_or(info.kind == Kind::Hidden, |shown| shown.named),
                supertype: info.supertype && shown.is_none() && info.kind == Kind::Hidden,
                public: ids.of(public),
            });
        }

        let applied = layouts
            .iter()
            .flat_map(|layout| layout.aliases.iter().flatten());
        let mut aliases: IndexMap<Alias, SymbolId> = applied.map(|&alias| (alias, 0)).collect();
        aliases.sort_by_cached_key(|alias, _| (&syntax.names[alias.name], alias.named));
        for (alias, id) in &mut aliases {
            if let Some(bearers) = bearers.get(alias) {
                *id = symbols[usize::from(bearers[0])].public;
                continue;
            }
            limits::SYMBOLS.check(symbols.len() + 1)?;
            *id = symbols.len() as SymbolId;
            symbols.push(Symbol {
                name: syntax.names[alias.name].clone(),
                visible: true,
                named: alias.named,
                supertype: false,
                public: *id,
            });
        }
        Ok(Self {
            syntax,
            ids,
            symbols,
            bearers,
            aliases,
        })
    }

    fn supertypes(&self, contents: &Contents) -> Vec<(SymbolId, Vec<SymbolId>)> {
        let subtype_ids = |child| match child {
            Child::Symbol(symbol) => vec![self.ids.of(symbol)],
            Child::Alias(alias) => match self.aliases.get(&alias) {
                Some(&id) => vec![id],
                None => self.bearers.get(&alias).cloned().unwrap_or_default(),
            },
        };
        let rules = self
            .ids
            .symbols
            .iter()
            .filter(|&&rule| self.syntax[rule].supertype);
        let with_subtypes = |id: SymbolId| {
            let children = contents.children(self.ids.symbols[usize::from(id)]);
            (id, self.in_c_order(children.flat_map(subtype_ids)))
        };
        let supertypes = self.in_c_order(rules.map(|&rule| self.ids.of(rule)));
        supertypes.into_iter().map(with_subtypes).collect()
    }

    fn non_terminal_aliases(&self) -> Vec<(SymbolId, Vec<SymbolId>)> {
        let syntax = self.syntax;
        let mut renamed: BTreeMap<SymbolId, BTreeSet<SymbolId>> = BTreeMap::new();
        for step in syntax.symbols.iter().flat_map(|info| info.steps()) {
            let id = self.ids.of(step.symbol);
            if id >= self.ids.token_count
                && step.alias != syntax[step.symbol].default_alias
                && let Some(&alias) = step.alias.and_then(|alias| self.aliases.get(&alias))
            {
                renamed.entry(id).or_default().insert(alias);
            }
        }
        let record = |(id, aliases): (SymbolId, BTreeSet<SymbolId>)| {
            let own = self.symbols[usize::from(id)].public;
            (
                id,
                [vec![own], self.in_c_order(aliases.into_iter())].concat(),
            )
        };
        renamed.into_iter().map(record).collect()
    }

    /// Drops repeats, and the 0 of a symbol that has no id.
    fn in_c_order(&self, ids: impl Iterator<Item = SymbolId>) -> Vec<SymbolId> {
        let name = |id: SymbolId| match self.ids.symbols.get(usize::from(id)) {
            Some(&symbol) => {
                let prefix = match self.syntax[symbol].kind {
                    Kind::Named | Kind::Hidden => "sym_",
                    Kind::Anonymous => "anon_sym_",
                    Kind::Helper => "aux_sym_",
                };
                c_name(prefix, self.syntax.name_of(symbol))
            }
            None => {
                let alias = &self.symbols[usize::from(id)];
                c_name(
                    if alias.named {
                        "alias_sym_"
                    } else {
                        "anon_alias_sym_"
                    },
                    &alias.name,
                )
            }
        };
        let sorted: BTreeSet<(String, SymbolId)> =
            ids.filter(|&id| id != 0).map(|id| (name(id), id)).collect();
        sorted.into_iter().map(|(_, id)| id).collect()
    }
}

/// For each symbol with an id, the one that stands for all of its name.
fn public_symbols(syntax: &Syntax, ids: &Ids) -> Vec<Sym> {
    let mut first_born: HashMap<(Name, Kind), Sym> = HashMap::default();
    let mut first_unaliased: HashMap<Alias, Sym> = HashMap::default();
    let mut least_aliased: HashMap<Alias, Sym> = HashMap::default();
    for &symbol in &ids.symbols {
        let info = &syntax[symbol];
        first_born.entry((info.name, info.kind)).or_insert(symbol);
        if let Some(alias) = info.default_alias {
            let least = least_aliased.entry(alias).or_insert(symbol);
            *least = symbol.min(*least);
        } else if let Some(name) = info.own_name() {
            first_unaliased.entry(name).or_insert(symbol);
        }
    }
    let by_alias = |symbol: Sym| {
        let alias = syntax[symbol].default_alias?;
        first_unaliased
            .get(&alias)
            .or(least_aliased.get(&alias))
            .copied()
    };
    let by_birth = |symbol: Sym| {
        let first = first_born[&(syntax[symbol].name, syntax[symbol].kind)];
        let is_token = symbol > syntax.end && !syntax.is_rule(symbol);
        (is_token && by_alias(first) != Some(symbol)).then_some(first)
    };
    let public = |&symbol: &Sym| {
        by_alias(symbol)
            .or_else(|| by_birth(symbol))
            .unwrap_or(symbol)
    };
    ids.symbols.iter().map(public).collect()
}
