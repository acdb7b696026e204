//! Languages: where their tables come from, and what can be asked of them.

pub(crate) mod abi;
pub(crate) mod automaton;
mod grammar;
pub(crate) mod landings;
mod lookahead;
mod memo;
pub(crate) mod origins;
pub(crate) mod steps;
mod turns;

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU16;
use std::ops::Deref;
use std::sync::{Arc, MutexGuard};

use tree_sitter_language::LanguageFn;
use treewright_tables::{ParseTable, StateId, SymbolId, Tables, TablesError, Vocabulary};

use self::abi::Compiled;
pub use self::abi::ExternalScanner;
use self::automaton::Table;
pub(crate) use self::grammar::{Grammar, Kind, Label};
pub use self::lookahead::LookaheadIterator;
use crate::tree::record::MAX_FIELDS;

/// The newest version of the compiled-grammar ABI that this runtime reads.
pub const LANGUAGE_VERSION: usize = 15;
/// The oldest version of the compiled-grammar ABI that this runtime reads.
pub const MIN_COMPATIBLE_LANGUAGE_VERSION: usize = 13;

/// The symbol of error nodes, and of unrecognised text.
pub(crate) const ERROR: SymbolId = u16::MAX;
/// The symbol that groups what recovery has skipped so far.
pub(crate) const HIDDEN_ERROR: SymbolId = u16::MAX - 1;
pub(crate) const END_OF_INPUT: SymbolId = 0;
pub(crate) const ERROR_STATE: StateId = 0;
pub(crate) const START_STATE: StateId = 1;

/// A grammar that a [`Parser`](crate::Parser) can use.
///
/// Clones are cheap and share the tables that the runtime derives while parsing, so make a language
/// once and keep it.
///
/// ```
/// let language = treewright::Language::new(tree_sitter_json::LANGUAGE);
/// let pair = language.id_for_node_kind("pair", true);
/// assert_eq!(language.node_kind_for_id(pair), Some("pair"));
/// assert!(language.field_id_for_name("key").is_some());
/// ```
#[derive(Clone)]
pub struct Language(pub(crate) Arc<Grammar>);

/// A borrowed [`Language`].
pub struct LanguageRef<'a>(pub(crate) &'a Language);

/// The version that a grammar's author gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LanguageMetadata {
    /// The first number of the version.
    pub major_version: u8,
    /// The second.
    pub minor_version: u8,
    /// The third.
    pub patch_version: u8,
}

/// Why a parser cannot use a language.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LanguageError {
    /// It was compiled for this version of the ABI.
    #[error(
        "Incompatible language version {0}. Expected minimum {MIN_COMPATIBLE_LANGUAGE_VERSION}, \
         maximum {LANGUAGE_VERSION}"
    )]
    Version(usize),
    /// It has no lexer, or more fields than a tree can hold.
    #[error("the language cannot parse: it has no lexer, or more than {MAX_FIELDS} fields")]
    NotParseable,
}

impl Language {
    /// The language of a compiled parser, such as a grammar crate's `LANGUAGE`.
    #[must_use]
    pub fn new(builder: LanguageFn) -> Self {
        // SAFETY: whoever made the `LanguageFn` promised that it returns a language for good.
        unsafe { Self::from_raw(builder.into_raw()().cast()) }
    }

    /// The language that a parser's `tree_sitter_<name>()` function returned.
    ///
    /// # Safety
    /// `raw` must point to a `TSLanguage` that outlives this language and all made with it.
    #[must_use]
    pub unsafe fn from_raw(raw: *const c_void) -> Self {
        // SAFETY: passed on to the caller.
        Self(Arc::new(Self::read(unsafe { Compiled::new(raw) })))
    }

    /// Like [`Self::from_raw`], for a parser in a shared library. `owner` is dropped once this
    /// language and all made with it are.
    ///
    /// # Safety
    /// `raw` must point to a `TSLanguage` that is valid for as long as `owner` lives.
    #[must_use]
    pub unsafe fn from_library(raw: *const c_void, owner: Box<dyn Any + Send + Sync>) -> Self {
        // SAFETY: passed on to the caller.
        let mut grammar = Self::read(unsafe { Compiled::new(raw) });
        grammar.owner = Some(owner);
        Self(Arc::new(grammar))
    }

    fn read(compiled: Compiled) -> Grammar {
        let version = compiled.abi_version();
        if !is_supported(version as usize) {
            return Grammar::new(
                version,
                Vocabulary::default(),
                Table::Own(ParseTable::default()),
            );
        }
        let mut grammar = Grammar::new(version, compiled.vocabulary(), Table::Compiled(compiled));
        grammar.identity = compiled.identity();
        grammar.scanner = compiled.scanner();
        grammar
    }

    /// The language that runs tables from the generator. Without a scanner, external tokens are
    /// never found. Tables from any other source must have passed [`Tables::verify`], or a parse may never end.
    ///
    /// # Errors
    /// If the tables are not [valid](Tables::validate).
    pub fn from_tables(tables: Tables) -> Result<Self, TablesError> {
        Ok(Self(Arc::new(Self::adopt(tables)?)))
    }

    /// Like [`Self::from_tables`], for a grammar with an external scanner. `owner` is dropped once
    /// this language and all made with it are.
    ///
    /// # Errors
    /// If the tables are not [valid](Tables::validate).
    ///
    /// # Safety
    /// `scanner` must be this grammar's, and callable for as long as `owner` lives.
    pub unsafe fn from_tables_with_scanner(
        tables: Tables,
        scanner: ExternalScanner,
        owner: Box<dyn Any + Send + Sync>,
    ) -> Result<Self, TablesError> {
        let mut grammar = Self::adopt(tables)?;
        grammar.scanner = Some(scanner);
        grammar.owner = Some(owner);
        Ok(Self(Arc::new(grammar)))
    }

    fn adopt(tables: Tables) -> Result<Grammar, TablesError> {
        tables.validate()?;
        let table = Table::Own(tables.parser);
        let mut grammar = Grammar::new(LANGUAGE_VERSION as u32, tables.vocabulary, table);
        grammar.identity = Some((tables.name, tables.version));
        grammar.set_lexers([tables.lexer, tables.keyword_lexer]);
        Ok(grammar)
    }

    /// Makes parsers on different threads take turns with this language, its clones, and any other that has
    /// this setting and the same external scanner. That is for a scanner which keeps state in global variables.
    pub fn set_parses_one_at_a_time(&self, takes_turns: bool) {
        self.0.turns.set(takes_turns);
    }

    /// Waits until this thread may run the scanner.
    pub(crate) fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        self.0.turns.take(self.0.scanner)
    }

    pub(crate) fn check(&self) -> Result<(), LanguageError> {
        if !is_supported(self.abi_version()) {
            return Err(LanguageError::Version(self.abi_version()));
        }
        self.is_parseable()
            .then_some(())
            .ok_or(LanguageError::NotParseable)
    }

    /// What tells this language from all others: the compiled parser's address, if it has one.
    fn address(&self) -> *const c_void {
        match self.0.automaton.table {
            Table::Compiled(compiled) => compiled.address(),
            Table::Own(_) => Arc::as_ptr(&self.0).cast(),
        }
    }

    /// Whether a parser can use this language, rather than only look up its names.
    #[must_use]
    pub fn is_parseable(&self) -> bool {
        self.0.recognisers().is_some() && self.field_count() <= MAX_FIELDS
    }

    /// The grammar's name. A parser compiled for an ABI before 15 has none.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.0.identity.as_ref().map(|(name, _)| name.as_str())
    }

    /// The version of the ABI that the parser was compiled for.
    #[must_use]
    pub fn abi_version(&self) -> usize {
        self.0.abi_version as usize
    }

    /// The grammar's version. A parser compiled for an ABI before 15 has none.
    #[must_use]
    pub fn metadata(&self) -> Option<LanguageMetadata> {
        let [major_version, minor_version, patch_version] = self.0.identity.as_ref()?.1;
        Some(LanguageMetadata {
            major_version,
            minor_version,
            patch_version,
        })
    }

    /// How many node kinds there are, hidden ones and aliases included.
    #[must_use]
    pub fn node_kind_count(&self) -> usize {
        self.0.vocabulary.symbols.len()
    }

    /// How many parse states there are.
    #[must_use]
    pub fn parse_state_count(&self) -> usize {
        self.0.automaton.modes.len()
    }

    /// The ids of the supertypes. A parser compiled for an ABI before 15 lists none.
    #[must_use]
    pub fn supertypes(&self) -> &[u16] {
        &self.0.supertypes
    }

    /// The ids of the kinds that stand directly under a supertype.
    #[must_use]
    pub fn subtypes_for_supertype(&self, supertype: u16) -> &[u16] {
        let mut supertypes = self.0.vocabulary.supertypes.iter();
        supertypes
            .find(|entry| entry.0 == supertype)
            .map_or(&[], |entry| &entry.1)
    }

    /// The name of a node kind.
    #[must_use]
    pub fn node_kind_for_id(&self, id: u16) -> Option<&str> {
        self.0.name(id)
    }

    /// The id that nodes of this name and namedness report, or 0 if there are none.
    #[must_use]
    pub fn id_for_node_kind(&self, kind: &str, named: bool) -> u16 {
        if named && kind == "ERROR" {
            return ERROR;
        }
        (self.0.vocabulary.symbols.iter())
            .find(|s| (s.visible || s.supertype) && s.named == named && s.name == kind)
            .map_or(0, |symbol| symbol.public)
    }

    /// Whether nodes of this kind are visible and named.
    #[must_use]
    pub fn node_kind_is_named(&self, id: u16) -> bool {
        let kind = self.0.kind(id);
        kind.visible && kind.named
    }

    /// Whether nodes of this kind appear in trees.
    #[must_use]
    pub fn node_kind_is_visible(&self, id: u16) -> bool {
        self.0.kind(id).visible
    }

    /// Whether this kind is a supertype.
    #[must_use]
    pub fn node_kind_is_supertype(&self, id: u16) -> bool {
        let kind = self.0.kind(id);
        kind.supertype && !kind.visible
    }

    /// How many fields there are. Their ids run from 1 to this number.
    #[must_use]
    pub fn field_count(&self) -> usize {
        self.0.vocabulary.fields.len()
    }

    /// The name of a field.
    #[must_use]
    pub fn field_name_for_id(&self, field_id: u16) -> Option<&str> {
        self.0.field_name(field_id)
    }

    /// The id of a field.
    #[must_use]
    pub fn field_id_for_name(&self, field_name: impl AsRef<[u8]>) -> Option<NonZeroU16> {
        let fields = &self.0.vocabulary.fields;
        let index = fields
            .binary_search_by(|name| name.as_bytes().cmp(field_name.as_ref()))
            .ok()?;
        NonZeroU16::new(index as u16 + 1)
    }

    /// The state that follows `state` after a symbol, or 0 if the symbol cannot come there. For a
    /// node, use its [`parse_state`](crate::Node::parse_state) and
    /// [`grammar_id`](crate::Node::grammar_id).
    #[must_use]
    pub fn next_state(&self, state: u16, id: u16) -> u16 {
        self.0.automaton.next_state(state, id)
    }

    /// The symbols that can come next in `state`, or `None` if there is no such state.
    #[must_use]
    pub fn lookahead_iterator(&self, state: u16) -> Option<LookaheadIterator> {
        LookaheadIterator::new(self, state)
    }
}

fn is_supported(version: usize) -> bool {
    (MIN_COMPATIBLE_LANGUAGE_VERSION..=LANGUAGE_VERSION).contains(&version)
}

impl From<LanguageFn> for Language {
    fn from(builder: LanguageFn) -> Self {
        Self::new(builder)
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Language {}

impl Hash for Language {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Language")
            .field(&self.name().unwrap_or("unnamed"))
            .finish()
    }
}

// Its caches hold only finished values, so a panic elsewhere cannot leave a language half-updated.
impl std::panic::UnwindSafe for Language {}
impl std::panic::RefUnwindSafe for Language {}

impl Deref for LanguageRef<'_> {
    type Target = Language;

    fn deref(&self) -> &Language {
        self.0
    }
}
