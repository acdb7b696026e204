//! Languages, whose names are borrowed from the compiled parser and so outlast them.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::num::NonZeroU16;
use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use bytemuck::TransparentWrapper;
use treewright::raw::{self, LanguageView};
use treewright::tree_sitter_language::LanguageFn;

use crate::{LanguageMetadata, ffi};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Language(treewright::Language);

// SAFETY: it is transparent, and any language will do.
unsafe impl TransparentWrapper<treewright::Language> for Language {}

pub struct LanguageRef<'a>(pub(crate) treewright::LanguageRef<'a>);

pub struct LookaheadIterator(treewright::LookaheadIterator);

/// A name that lasts for ever: the string in the compiled parser, if that stays loaded, or else a copy.
#[inline]
fn lasting<'a>(
    language: &treewright::Language,
    in_parser: impl FnOnce(LanguageView) -> *const c_char,
    in_tables: impl FnOnce() -> Option<&'a str>,
) -> Option<&'static str> {
    let Some(name) = raw::view(language).map(in_parser) else {
        return in_tables().map(intern);
    };
    // SAFETY: whoever makes a language from a pointer in 0.26 promises that its parser stays loaded.
    (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().ok())?
}

#[cold]
fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let lasting = names
        .get(name)
        .copied()
        .unwrap_or_else(|| name.to_owned().leak());
    names.insert(lasting);
    lasting
}

impl Language {
    #[must_use]
    pub fn new(builder: LanguageFn) -> Self {
        Self(builder.into())
    }

    /// # Safety
    /// `raw` must point to a `TSLanguage` that stays loaded.
    #[must_use]
    pub const unsafe fn from_raw(raw: *const ffi::TSLanguage) -> Self {
        // SAFETY: passed on to the caller.
        Self(unsafe { treewright::Language::from_raw(raw) })
    }

    #[must_use]
    pub fn into_raw(self) -> *const ffi::TSLanguage {
        self.0.into_raw()
    }

    pub fn name(&self) -> Option<&'static str> {
        lasting(self, LanguageView::name, || self.0.name())
    }

    pub fn node_kind_for_id(&self, id: u16) -> Option<&'static str> {
        lasting(
            self,
            |view| view.symbol_name(id),
            || self.0.node_kind_for_id(id),
        )
    }

    pub fn field_name_for_id(&self, id: u16) -> Option<&'static str> {
        lasting(
            self,
            |view| view.field_name(id),
            || self.0.field_name_for_id(id),
        )
    }

    forward! {
        fn abi_version(&self) -> usize;
        fn metadata(&self) -> Option<LanguageMetadata>;
        fn node_kind_count(&self) -> usize;
        fn parse_state_count(&self) -> usize;
        fn supertypes(&self) -> &[u16];
        fn subtypes_for_supertype(&self, supertype: u16) -> &[u16];
        fn id_for_node_kind(&self, kind: &str, named: bool) -> u16;
        fn node_kind_is_named(&self, id: u16) -> bool;
        fn node_kind_is_visible(&self, id: u16) -> bool;
        fn node_kind_is_supertype(&self, id: u16) -> bool;
        fn field_count(&self) -> usize;
        fn field_id_for_name(&self, name: impl AsRef<[u8]>) -> Option<NonZeroU16>;
        fn next_state(&self, state: u16, id: u16) -> u16;
        fn lookahead_iterator(&self, state: u16) -> Option<LookaheadIterator> => |it: Option<_>| it.map(LookaheadIterator);
    }
}

dereference!(Language => treewright::Language);

impl From<LanguageFn> for Language {
    fn from(builder: LanguageFn) -> Self {
        Self::new(builder)
    }
}

impl Deref for LanguageRef<'_> {
    type Target = Language;

    fn deref(&self) -> &Language {
        Language::wrap_ref(&self.0)
    }
}

impl LookaheadIterator {
    forward! {
        fn language(&self) -> LanguageRef<'_> => LanguageRef;
        fn current_symbol(&self) -> u16 => |symbol: Option<u16>| symbol.unwrap_or(u16::MAX);
    }

    forward! {
        fn reset(&mut self, language: &Language, state: u16) -> bool;
        fn reset_state(&mut self, state: u16) -> bool;
    }

    pub fn current_symbol_name(&self) -> &'static str {
        self.language()
            .node_kind_for_id(self.current_symbol())
            .unwrap_or_default()
    }

    pub fn iter_names(&mut self) -> impl Iterator<Item = &'static str> + '_ {
        std::iter::from_fn(|| self.next().map(|_| self.current_symbol_name()))
    }
}

impl Iterator for LookaheadIterator {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        self.0.next()
    }
}
