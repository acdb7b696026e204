//! A language's tables, with what the runtime derives from them.

use std::any::Any;
use std::sync::OnceLock;

use treewright_tables::{
    Action, Dfa, FieldId, Production, ProductionId, Symbol, SymbolId, Vocabulary,
};

use super::abi::ExternalScanner;
use super::automaton::{Automaton, Table};
use super::landings::Landings;
use super::memo::Memo;
use super::origins::Origins;
use super::turns::Turns;
use super::{ERROR, HIDDEN_ERROR, START_STATE};
use crate::lex::Recognisers;
use crate::parse::RecoveryOptions;
use crate::query::ChildRelations;
use crate::repair::Lexicon;

/// What kind of node a symbol makes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Kind {
    pub public: SymbolId,
    pub visible: bool,
    pub named: bool,
    pub supertype: bool,
}

/// What a production says about one of its children. Either part may be 0, for none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    pub position: u8,
    pub alias: SymbolId,
    pub field: FieldId,
}

pub(crate) struct Grammar {
    pub abi_version: u32,
    /// The name and version, if the grammar states them.
    pub identity: Option<(String, [u8; 3])>,
    pub vocabulary: Vocabulary,
    pub supertypes: Vec<SymbolId>,
    pub automaton: Automaton,
    pub steps: Memo<{ 1 << 16 }>,
    pub landings: Landings,
    pub origins: Origins,
    pub recovery: RecoveryOptions,
    pub lexicon: Lexicon,
    pub child_relations: ChildRelations,
    pub scanner: Option<ExternalScanner>,
    pub turns: Turns,
    /// Indexed by symbol + 2, which wraps the two error symbols round to the front.
    kinds: Vec<Kind>,
    /// By production.
    labels: Vec<Box<[Label]>>,
    recognisers: OnceLock<Option<Recognisers>>,
    /// Keeps the library that the pointers above lead into loaded. It must be dropped last.
    pub owner: Option<Box<dyn Any + Send + Sync>>,
}

impl Grammar {
    pub fn new(abi_version: u32, mut vocabulary: Vocabulary, table: Table) -> Self {
        // In a compiled parser a name is a C string, and tables give the same kinds.
        for Symbol { name, .. } in &mut vocabulary.symbols {
            name.truncate(name.find('\0').unwrap_or(name.len()));
        }
        let errors = [
            Kind {
                public: HIDDEN_ERROR,
                ..Kind::default()
            },
            Kind {
                public: ERROR,
                visible: true,
                named: true,
                supertype: false,
            },
        ];
        let kinds = vocabulary.symbols.iter().map(|symbol| Kind {
            public: symbol.public,
            visible: symbol.visible,
            named: symbol.named,
            supertype: symbol.supertype,
        });
        let symbol_count = vocabulary.grammar_symbol_count;
        let automaton = Automaton::new(table, vocabulary.token_count, symbol_count);
        Self {
            abi_version,
            identity: None,
            supertypes: vocabulary
                .supertypes
                .iter()
                .map(|(supertype, _)| *supertype)
                .collect(),
            steps: Memo::new(symbol_count),
            landings: Landings::default(),
            origins: Origins::new(vocabulary.symbols.len() as u16, vocabulary.fields.len()),
            recovery: RecoveryOptions::default(),
            lexicon: Lexicon::default(),
            child_relations: ChildRelations::default(),
            scanner: None,
            turns: Turns::default(),
            kinds: errors.into_iter().chain(kinds).collect(),
            labels: vocabulary.productions.iter().map(labels_of).collect(),
            recognisers: OnceLock::new(),
            owner: None,
            automaton,
            vocabulary,
        }
    }

    /// All false for a number that is no symbol.
    #[inline]
    pub fn kind(&self, symbol: SymbolId) -> Kind {
        self.kinds
            .get(usize::from(symbol.wrapping_add(2)))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn name(&self, symbol: SymbolId) -> Option<&str> {
        match self.vocabulary.symbols.get(usize::from(symbol)) {
            Some(symbol) => Some(&symbol.name),
            None if symbol == ERROR => Some("ERROR"),
            None => (symbol == HIDDEN_ERROR).then_some("_ERROR"),
        }
    }

    #[inline]
    pub fn field_name(&self, field: FieldId) -> Option<&str> {
        self.vocabulary
            .fields
            .get(usize::from(field).wrapping_sub(1))
            .map(String::as_str)
    }

    /// Whether `symbol` is the helper of a repetition, which makes a list by nesting to the left.
    pub fn is_list(&self, symbol: SymbolId) -> bool {
        let kind = self.kind(symbol);
        let non_terminals = self.vocabulary.token_count..self.vocabulary.grammar_symbol_count;
        !(kind.visible || kind.named || kind.supertype) && non_terminals.contains(&symbol)
    }

    /// Whether a token that is skipped in an error counts as an extra.
    pub fn is_extra_token(&self, token: SymbolId) -> bool {
        self.automaton.actions(START_STATE, token).last() == Some(Action::ShiftExtra)
    }

    #[inline]
    pub fn labels(&self, production: ProductionId) -> &[Label] {
        &self.labels[usize::from(production)]
    }

    pub fn set_lexers(&mut self, lexers: [Dfa; 2]) {
        self.recognisers = OnceLock::from(Some(Recognisers::from_tables(lexers)));
    }

    /// The built-in lexers, unless the language only names symbols and cannot parse.
    pub fn recognisers(&self) -> Option<&Recognisers> {
        let load = || {
            let Table::Compiled(compiled) = self.automaton.table else {
                return None;
            };
            Some(match (compiled.lexer_tables(), compiled.lex_functions()) {
                (Some(tables), _) => Recognisers::from_tables(tables),
                (None, (main, keywords)) => Recognisers::Compiled(main?, keywords),
            })
        };
        self.recognisers.get_or_init(load).as_ref()
    }
}

fn labels_of(production: &Production) -> Box<[Label]> {
    let mut labels = Vec::new();
    let aliases = (0..=u8::MAX)
        .zip(&production.aliases)
        .filter(|(_, alias)| **alias != 0);
    labels.extend(aliases.map(|(position, &alias)| Label {
        position,
        alias,
        field: 0,
    }));
    for entry in production.fields.iter().filter(|entry| !entry.inherited) {
        match labels
            .iter_mut()
            .find(|label| label.position == entry.position)
        {
            Some(label) if label.field == 0 => label.field = entry.field,
            _ => labels.push(Label {
                position: entry.position,
                alias: 0,
                field: entry.field,
            }),
        }
    }
    labels.into()
}
