//! What a [`Language`] says about its symbols, fields and states.
//!
//! A compiled parser is asked directly, which derives nothing and takes no lock.

use std::ffi::{CStr, c_char};
use std::num::NonZeroU16;

use super::abi::view::LanguageView;
use super::pointer::Pointee;
use super::{Grammar, Language, LanguageMetadata, LookaheadIterator, is_supported};
use crate::ids::{FieldId, StateId, SymbolId};

impl Language {
    /// A parser that was compiled for an unknown ABI answers every question with nothing.
    #[inline]
    fn ask<'a, T: Default>(
        &'a self,
        of_compiled: impl FnOnce(LanguageView) -> T,
        of_grammar: impl FnOnce(&'a Grammar) -> T,
    ) -> T {
        match self.pointee() {
            Pointee::Grammar(grammar) => of_grammar(grammar),
            Pointee::Compiled(it) if is_supported(it.abi_version()) => of_compiled(it.view()),
            Pointee::Compiled(_) => T::default(),
        }
    }

    /// A name from the compiled parser, where `get` gives null for none.
    #[inline]
    fn name_from<'a>(
        &'a self,
        get: impl FnOnce(LanguageView) -> *const c_char,
        of_grammar: impl FnOnce(&'a Grammar) -> Option<&'a str>,
    ) -> Option<&'a str> {
        let read = |view| {
            let name = get(view);
            // SAFETY: a view's names are C strings that live as long as the language.
            (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_str().ok())?
        };
        self.ask(read, of_grammar)
    }

    /// Whether a kind is visible, named, and a supertype.
    #[inline]
    fn flags(&self, id: u16) -> [bool; 3] {
        let of_grammar = |grammar: &Grammar| {
            let kind = grammar.kind(SymbolId(id));
            [kind.visible, kind.named, kind.supertype]
        };
        self.ask(|view| view.symbol_flags(id), of_grammar)
    }

    /// Whether a parser can use this language, rather than only look up its names.
    #[must_use]
    pub fn is_parseable(&self) -> bool {
        self.grammar().check().is_ok()
    }

    /// The grammar's name. A parser compiled for an ABI before 15 has none.
    #[must_use]
    pub fn name(&self) -> Option<&str> {
        self.name_from(LanguageView::name, |it| Some(&it.identity.as_ref()?.0))
    }

    /// The version of the ABI that the parser was compiled for.
    #[must_use]
    pub fn abi_version(&self) -> usize {
        match self.pointee() {
            Pointee::Compiled(compiled) => compiled.abi_version() as usize,
            Pointee::Grammar(grammar) => grammar.abi_version as usize,
        }
    }

    /// The grammar's version. A parser compiled for an ABI before 15 has none.
    #[must_use]
    pub fn metadata(&self) -> Option<LanguageMetadata> {
        let version = self.ask(
            |view| view.version().copied(),
            |it| Some(it.identity.as_ref()?.1),
        );
        let [major_version, minor_version, patch_version] = version?;
        Some(LanguageMetadata {
            major_version,
            minor_version,
            patch_version,
        })
    }

    /// How many node kinds there are, hidden ones and aliases included.
    #[must_use]
    pub fn node_kind_count(&self) -> usize {
        self.ask(
            |view| view.symbol_count() as usize,
            |it| it.vocabulary.symbols.len(),
        )
    }

    /// How many parse states there are.
    #[must_use]
    pub fn parse_state_count(&self) -> usize {
        self.ask(
            |view| view.state_count() as usize,
            |it| it.automaton.modes.len(),
        )
    }

    /// The ids of the supertypes. A parser compiled for an ABI before 15 lists none.
    #[must_use]
    pub fn supertypes(&self) -> &[u16] {
        self.ask(LanguageView::supertypes, |it| &it.supertypes)
    }

    /// The ids of the kinds that stand directly under a supertype.
    #[must_use]
    pub fn subtypes_for_supertype(&self, supertype: u16) -> &[u16] {
        self.ask(
            |view| view.subtypes(supertype),
            |it| it.subtypes(SymbolId(supertype)),
        )
    }

    /// The name of a node kind.
    #[must_use]
    pub fn node_kind_for_id(&self, id: u16) -> Option<&str> {
        self.name_from(|view| view.symbol_name(id), |it| it.name(SymbolId(id)))
    }

    /// The id that nodes of this name and namedness report, or 0 if there are none.
    #[must_use]
    pub fn id_for_node_kind(&self, kind: &str, named: bool) -> u16 {
        self.ask(
            |view| view.symbol_for_name(kind.as_bytes(), named),
            |it| it.symbol_for_name(kind, named).0,
        )
    }

    /// Whether nodes of this kind are visible and named.
    #[must_use]
    pub fn node_kind_is_named(&self, id: u16) -> bool {
        matches!(self.flags(id), [true, true, _])
    }

    /// Whether nodes of this kind appear in trees.
    #[must_use]
    pub fn node_kind_is_visible(&self, id: u16) -> bool {
        matches!(self.flags(id), [true, _, _])
    }

    /// Whether this kind is a supertype.
    #[must_use]
    pub fn node_kind_is_supertype(&self, id: u16) -> bool {
        matches!(self.flags(id), [false, _, true])
    }

    /// How many fields there are. Their ids run from 1 to this number.
    #[must_use]
    pub fn field_count(&self) -> usize {
        self.ask(
            |view| view.field_count() as usize,
            |it| it.vocabulary.fields.len(),
        )
    }

    /// The name of a field.
    #[must_use]
    pub fn field_name_for_id(&self, field_id: u16) -> Option<&str> {
        self.name_from(
            |view| view.field_name(field_id),
            |it| it.field_name(FieldId(field_id)),
        )
    }

    /// The id of a field.
    #[must_use]
    pub fn field_id_for_name(&self, field_name: impl AsRef<[u8]>) -> Option<NonZeroU16> {
        let name = field_name.as_ref();
        self.ask(
            |view| NonZeroU16::new(view.field_for_name(name)),
            |it| it.field_for_name(name),
        )
    }

    /// The state that follows `state` after a symbol, or 0 if the symbol cannot come there. For a
    /// node, use its [`parse_state`](crate::Node::parse_state) and
    /// [`grammar_id`](crate::Node::grammar_id).
    #[must_use]
    pub fn next_state(&self, state: u16, id: u16) -> u16 {
        self.ask(
            |view| view.next_state(state, id),
            |it| it.automaton.next_state(StateId(state), SymbolId(id)).0,
        )
    }

    /// The symbols that can come next in `state`, or `None` if there is no such state.
    #[must_use]
    pub fn lookahead_iterator(&self, state: u16) -> Option<LookaheadIterator> {
        LookaheadIterator::new(self, state)
    }
}
