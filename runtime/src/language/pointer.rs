//! [`Language`], which is one pointer, as in Tree-sitter.
//!
//! A C function that returns a `const TSLanguage *` may be declared to return a `Language`, so the bare
//! pointer must be a whole value. Whatever the runtime derives from it is kept apart, in `cache`. A
//! language that owns something, such as its tables or its library, points to a counted [`Grammar`]
//! instead. Such a pointer has its lowest bit set. So dropping a language reads nothing from a library
//! that may be gone by then.

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

use tree_sitter_language::LanguageFn;
use treewright_tables::{Tables, TablesError};

use super::abi::Compiled;
use super::automaton::Table;
use super::{ExternalScanner, Grammar, cache};

/// A grammar that a [`Parser`](crate::Parser) can use.
///
/// It has the layout of a `const TSLanguage *`. Making one and cloning one cost next to nothing, and all
/// uses of one compiled parser share the tables that the runtime derives from it.
///
/// ```
/// let language = treewright::Language::new(tree_sitter_json::LANGUAGE);
/// let pair = language.id_for_node_kind("pair", true);
/// assert_eq!(language.node_kind_for_id(pair), Some("pair"));
/// assert!(language.field_id_for_name("key").is_some());
/// ```
#[repr(transparent)]
pub struct Language(*const c_void);

// SAFETY: it leads to a constant `TSLanguage`, or stands for an `Arc<Grammar>`, which is both.
unsafe impl Send for Language {}
// SAFETY: as above.
unsafe impl Sync for Language {}

/// A borrowed [`Language`].
pub struct LanguageRef<'a>(ManuallyDrop<Language>, PhantomData<&'a Grammar>);

const OWNING: usize = 1;

pub(super) enum Pointee<'a> {
    Compiled(Compiled),
    Grammar(&'a Grammar),
}

impl Language {
    /// The language of a compiled parser, such as a grammar crate's `LANGUAGE`.
    #[must_use]
    pub fn new(builder: LanguageFn) -> Self {
        // SAFETY: whoever made the `LanguageFn` promised that it returns a language for good.
        unsafe { Self::from_raw(builder.into_raw()().cast()) }
    }

    /// The language that a parser's `tree_sitter_<name>()` function returned, or [`Self::into_raw`].
    ///
    /// # Safety
    /// `raw` must point to a `TSLanguage` that stays loaded while this language, or anything made with it,
    /// is used. Or it must come from `into_raw`, and be passed here only once.
    #[must_use]
    pub const unsafe fn from_raw(raw: *const c_void) -> Self {
        Self(raw)
    }

    /// The `TSLanguage *` of a compiled parser, whose library then stays loaded for good. A language that
    /// was made from tables has none, and gives a pointer that only [`Self::from_raw`] can use.
    #[must_use]
    pub fn into_raw(self) -> *const c_void {
        let address = self.address();
        if let Pointee::Grammar(grammar) = self.pointee()
            && (grammar.has_owner() || address == self.0)
        {
            std::mem::forget(self);
        }
        address
    }

    /// Like [`Self::from_raw`], for a parser in a shared library. `owner` is dropped once this
    /// language and all made with it are.
    ///
    /// # Safety
    /// `raw` must point to a `TSLanguage` that is valid for as long as `owner` lives.
    #[must_use]
    pub unsafe fn from_library(raw: *const c_void, owner: Box<dyn Any + Send + Sync>) -> Self {
        // SAFETY: passed on to the caller.
        let compiled = unsafe { Compiled::new(raw) };
        Self::owning(Grammar::from_compiled(compiled, Some(owner)))
    }

    /// The language that runs tables from the generator. Without a scanner, external tokens are
    /// never found. Tables from any other source must have passed [`Tables::verify`], or a parse may never end.
    ///
    /// # Errors
    /// If the tables are not [valid](Tables::validate).
    pub fn from_tables(tables: Tables) -> Result<Self, TablesError> {
        tables.validate()?;
        // SAFETY: they are valid.
        Ok(unsafe { Self::from_valid_tables(tables, None) })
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
        tables.validate()?;
        // SAFETY: they are valid, and the rest is passed on to the caller.
        Ok(unsafe { Self::from_valid_tables(tables, Some((scanner, owner))) })
    }

    /// Like [`Self::from_tables_with_scanner`], but without validation, which takes a third of the time to load a
    /// large grammar from a cache.
    ///
    /// # Safety
    /// As for that function, and the tables must be [valid](Tables::validate).
    #[must_use]
    pub unsafe fn from_valid_tables(
        tables: Tables,
        scanner: Option<(ExternalScanner, Box<dyn Any + Send + Sync>)>,
    ) -> Self {
        // SAFETY: passed on to the caller.
        Self::owning(unsafe { Grammar::from_tables(tables, scanner) })
    }

    fn owning(grammar: Grammar) -> Self {
        Self::tagged(Arc::into_raw(Arc::new(grammar)))
    }

    fn tagged(grammar: *const Grammar) -> Self {
        Self(grammar.map_addr(|address| address | OWNING).cast())
    }

    /// The pointer of the `Arc` that it holds a count of, if it owns anything.
    #[inline]
    fn counted(&self) -> Option<*const Grammar> {
        let is_owning = self.0.addr() & OWNING != 0;
        is_owning.then(|| self.0.map_addr(|address| address & !OWNING).cast())
    }

    #[inline]
    pub(super) fn pointee(&self) -> Pointee<'_> {
        match self.counted() {
            // SAFETY: the count keeps it alive.
            Some(grammar) => Pointee::Grammar(unsafe { &*grammar }),
            // SAFETY: this is what `from_raw` was promised.
            None => Pointee::Compiled(unsafe { Compiled::new(self.0) }),
        }
    }

    /// Its tables, with all that has been derived from them.
    pub(crate) fn grammar(&self) -> Arc<Grammar> {
        match ManuallyDrop::new(self.clone()).counted() {
            // SAFETY: the clone has just added a count, which goes to the result.
            Some(grammar) => unsafe { Arc::from_raw(grammar) },
            // SAFETY: this is what `from_raw` was promised.
            None => cache::grammar_of(unsafe { Compiled::new(self.0) }),
        }
    }

    /// The same language, in a form that holds what has been derived from it. Each use of a bare pointer
    /// looks that up, and asks the system which library it is in.
    #[must_use]
    pub fn resolved(&self) -> Self {
        Self::tagged(Arc::into_raw(self.grammar()))
    }

    /// What tells this language from all others: the compiled parser's address, if it has one.
    fn address(&self) -> *const c_void {
        self.compiled().map_or(self.0, Compiled::address)
    }

    #[inline]
    pub(crate) fn compiled(&self) -> Option<Compiled> {
        match self.pointee() {
            Pointee::Compiled(compiled) => Some(compiled),
            Pointee::Grammar(grammar) => match grammar.automaton.table {
                Table::Compiled(compiled) => Some(compiled),
                Table::Own(_) => None,
            },
        }
    }

    #[inline]
    pub(crate) fn has_owner(&self) -> bool {
        matches!(self.pointee(), Pointee::Grammar(grammar) if grammar.has_owner())
    }

    /// Makes parsers on different threads take turns with this language, its clones, and any other that has
    /// this setting and the same external scanner. That is for a scanner which keeps state in global variables.
    pub fn set_parses_one_at_a_time(&self, takes_turns: bool) {
        self.grammar().scanner_lock.set(takes_turns);
    }

    /// Whether it has an external scanner with which parsers [take turns](Self::set_parses_one_at_a_time).
    /// If that has never been set, it is set now to what `decide` says.
    pub fn parses_one_at_a_time_or(&self, decide: impl FnOnce() -> bool) -> bool {
        let grammar = self.grammar();
        if grammar.scanner.is_some() && !grammar.scanner_lock.is_set() {
            grammar.scanner_lock.set(decide());
        }
        grammar.scanner.is_some() && grammar.scanner_lock.is_needed()
    }
}

impl<'a> LanguageRef<'a> {
    pub(crate) fn new(grammar: &'a Arc<Grammar>) -> Self {
        let language = Language::tagged(Arc::as_ptr(grammar));
        Self(ManuallyDrop::new(language), PhantomData)
    }
}

impl Deref for LanguageRef<'_> {
    type Target = Language;

    fn deref(&self) -> &Language {
        &self.0
    }
}

impl Clone for Language {
    fn clone(&self) -> Self {
        if let Some(grammar) = self.counted() {
            // SAFETY: the pointer came from an `Arc`, which is alive.
            unsafe { Arc::increment_strong_count(grammar) };
        }
        Self(self.0)
    }
}

impl Drop for Language {
    fn drop(&mut self) {
        if let Some(grammar) = self.counted() {
            // SAFETY: the pointer came from an `Arc`, and this language holds one of its counts.
            unsafe { Arc::decrement_strong_count(grammar) };
        }
    }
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
