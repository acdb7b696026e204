//! A language's tables, with what the runtime derives from them.

use std::any::Any;
use std::num::NonZeroU16;
use std::sync::{Arc, OnceLock};

use treewright_tables::{Dfa, ParseTable, Production, Symbol, Tables, Vocabulary};

use super::abi::{Compiled, ExternalScanner, LexFn};
use super::automaton::{Automaton, Table};
use super::lazy_table::LazyTable;
use super::provenance::Provenances;
use super::scanner_lock::ScannerLock;
use super::unit_chains::UnitChainCache;
use super::{
    ERROR, HIDDEN_ERROR, LANGUAGE_VERSION, LanguageError, MAX_FIELDS, START_STATE, is_supported,
};
use crate::ids::{Action, FieldId, ProductionId, SymbolId};

type Shared = Box<dyn Any + Send + Sync>;

/// The main lexer and the keyword lexer.
pub(crate) enum Lexers {
    Tables([Arc<Dfa>; 2]),
    Compiled(LexFn, Option<LexFn>),
}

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
    pub supertypes: Vec<u16>,
    pub automaton: Automaton,
    pub packed_actions: LazyTable<{ 1 << 16 }>,
    pub unit_chains: UnitChainCache,
    pub provenances: Provenances,
    pub(super) scanner: Option<ExternalScanner>,
    pub scanner_lock: ScannerLock,
    /// Indexed by symbol + 2, which wraps the two error symbols round to the front.
    kinds: Vec<Kind>,
    /// By production.
    labels: Vec<Box<[Label]>>,
    lexers: OnceLock<Option<Lexers>>,
    /// One for each module that calls [`Self::derived`].
    derived: [OnceLock<Shared>; 4],
    /// Keeps the library that the pointers above lead into loaded. It must be dropped last.
    owner: Option<Shared>,
}

// Its caches hold only finished values, so a panic elsewhere cannot leave it half-updated.
impl std::panic::UnwindSafe for Grammar {}
impl std::panic::RefUnwindSafe for Grammar {}

impl Grammar {
    pub(super) fn from_compiled(compiled: Compiled, owner: Option<Shared>) -> Self {
        let version = compiled.abi_version();
        if !is_supported(version) {
            return Self::new(
                version,
                Vocabulary::default(),
                Table::Own(ParseTable::default()),
            );
        }
        Self {
            identity: compiled.identity(),
            scanner: compiled.scanner(),
            owner,
            ..Self::new(version, compiled.vocabulary(), Table::Compiled(compiled))
        }
    }

    /// # Safety
    /// The tables must be valid. The scanner must be this grammar's, and callable for as long as its owner lives.
    pub(super) unsafe fn from_tables(
        tables: Tables,
        scanner: Option<(ExternalScanner, Shared)>,
    ) -> Self {
        let (scanner, owner) = scanner.unzip();
        let lexers = Lexers::Tables([tables.lexer, tables.keyword_lexer].map(Arc::new));
        Self {
            scanner,
            owner,
            identity: Some((tables.name, tables.version)),
            lexers: Some(lexers).into(),
            ..Self::new(
                LANGUAGE_VERSION as u32,
                tables.vocabulary,
                Table::Own(tables.parser),
            )
        }
    }

    fn new(abi_version: u32, mut vocabulary: Vocabulary, table: Table) -> Self {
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
            public: SymbolId(symbol.public),
            visible: symbol.visible,
            named: symbol.named,
            supertype: symbol.supertype,
        });
        let symbol_count = vocabulary.grammar_symbol_count;
        let automaton = Automaton::new(table, &vocabulary);
        Self {
            abi_version,
            identity: None,
            supertypes: vocabulary
                .supertypes
                .iter()
                .map(|(supertype, _)| *supertype)
                .collect(),
            packed_actions: LazyTable::new(symbol_count),
            unit_chains: UnitChainCache::default(),
            provenances: Provenances::new(vocabulary.symbols.len() as u16, vocabulary.fields.len()),
            scanner: None,
            scanner_lock: ScannerLock::default(),
            kinds: errors.into_iter().chain(kinds).collect(),
            labels: vocabulary.productions.iter().map(labels_of).collect(),
            lexers: OnceLock::new(),
            derived: Default::default(),
            owner: None,
            automaton,
            vocabulary,
        }
    }

    /// All false for a number that is no symbol.
    #[inline]
    pub fn kind(&self, symbol: SymbolId) -> Kind {
        self.kinds
            .get(symbol.index_with_errors())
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

    #[inline]
    pub fn is_token(&self, symbol: SymbolId) -> bool {
        symbol.0 < self.vocabulary.token_count
    }

    #[inline]
    pub fn word_token(&self) -> Option<SymbolId> {
        self.vocabulary.word_token.map(SymbolId)
    }

    /// Whether `symbol` is the helper of a repetition, which makes a list by nesting to the left.
    pub fn is_list(&self, symbol: SymbolId) -> bool {
        let kind = self.kind(symbol);
        let non_terminals = self.vocabulary.token_count..self.vocabulary.grammar_symbol_count;
        !(kind.visible || kind.named || kind.supertype) && non_terminals.contains(&symbol.0)
    }

    /// Whether a token that is skipped in an error counts as an extra.
    pub fn is_extra_token(&self, token: SymbolId) -> bool {
        self.automaton.actions(START_STATE, token).last() == Some(Action::ShiftExtra)
    }

    #[inline]
    pub fn labels(&self, production: ProductionId) -> &[Label] {
        &self.labels[usize::from(production)]
    }

    pub fn field_for_name(&self, name: &[u8]) -> Option<NonZeroU16> {
        let index = (self.vocabulary.fields).binary_search_by(|it| it.as_bytes().cmp(name));
        NonZeroU16::new(index.ok()? as u16 + 1)
    }

    pub fn symbol_for_name(&self, name: &str, named: bool) -> SymbolId {
        if named && name == "ERROR" {
            return ERROR;
        }
        (self.vocabulary.symbols.iter())
            .find(|it| (it.visible || it.supertype) && it.named == named && it.name == name)
            .map_or(SymbolId::NONE, |symbol| SymbolId(symbol.public))
    }

    pub fn subtypes(&self, supertype: SymbolId) -> &[u16] {
        let entry = self
            .vocabulary
            .supertypes
            .iter()
            .find(|it| it.0 == supertype.0);
        entry.map_or(&[], |it| &it.1)
    }

    /// The built-in lexers, unless the language only names symbols and cannot parse.
    pub fn lexers(&self) -> Option<&Lexers> {
        let load = || {
            let Table::Compiled(compiled) = self.automaton.table else {
                return None;
            };
            Some(match (compiled.lexer_tables(), compiled.lex_functions()) {
                (Some(tables), _) => Lexers::Tables(tables.map(Arc::new)),
                (None, (main, keywords)) => Lexers::Compiled(main?, keywords),
            })
        };
        self.lexers.get_or_init(load).as_ref()
    }

    /// Whether its lexers are functions that another generator wrote.
    pub fn has_foreign_lexers(&self) -> bool {
        matches!(self.automaton.table, Table::Compiled(compiled) if !compiled.is_ours())
    }

    /// The scanner's functions can be called for as long as this grammar lives.
    pub fn scanner(&self) -> Option<ExternalScanner> {
        self.scanner
    }

    /// Waits until this thread may run the scanner.
    pub fn lock_scanner(&self) -> Option<std::sync::MutexGuard<'_, ()>> {
        self.scanner_lock.take(self.scanner)
    }

    /// Whether a parser can use it.
    pub fn check(&self) -> Result<(), LanguageError> {
        if !is_supported(self.abi_version) {
            return Err(LanguageError::Version(self.abi_version as usize));
        }
        let can_parse = self.lexers().is_some() && self.vocabulary.fields.len() <= MAX_FIELDS;
        can_parse.then_some(()).ok_or(LanguageError::NotParseable)
    }

    pub(super) fn has_owner(&self) -> bool {
        self.owner.is_some()
    }

    /// The one value of a type that a higher layer keeps with this grammar. It starts as the default.
    pub fn derived<T: Any + Default + Send + Sync>(&self) -> &T {
        let mut values = self
            .derived
            .iter()
            .map(|it| it.get_or_init(|| Box::new(T::default())));
        values
            .find_map(|value| value.downcast_ref())
            .expect("each derived type has a place")
    }
}

fn labels_of(production: &Production) -> Box<[Label]> {
    let mut labels = Vec::new();
    let aliases = (0..=u8::MAX)
        .zip(&production.aliases)
        .filter(|(_, alias)| **alias != 0);
    labels.extend(aliases.map(|(position, &alias)| Label {
        position,
        alias: SymbolId(alias),
        field: FieldId::NONE,
    }));
    for entry in production.fields.iter().filter(|entry| !entry.inherited) {
        match labels
            .iter_mut()
            .find(|label| label.position == entry.position)
        {
            Some(label) if label.field == FieldId::NONE => label.field = FieldId(entry.field),
            _ => labels.push(Label {
                position: entry.position,
                alias: SymbolId::NONE,
                field: FieldId(entry.field),
            }),
        }
    }
    labels.into()
}
