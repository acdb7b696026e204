//! Answers that come straight from a `TSLanguage`, for C callers: nothing is derived or allocated,
//! and every name lives as long as the language.

use std::ffi::{c_char, c_void};
use std::ptr::null;

use super::Compiled;
use crate::ids::{StateId, SymbolId};
use crate::language::automaton::Actions;
use crate::language::{ERROR, HIDDEN_ERROR};

/// A `TSLanguage *` that is not null.
#[derive(Clone, Copy)]
pub struct LanguageView(Compiled);

impl Compiled {
    pub(crate) fn view(self) -> LanguageView {
        LanguageView(self)
    }
}

impl LanguageView {
    /// # Safety
    /// `raw` must point to a `TSLanguage` that outlives the view and all that it returns.
    #[inline]
    pub unsafe fn new(raw: *const c_void) -> Self {
        // SAFETY: passed on to the caller.
        Self(unsafe { Compiled::new(raw) })
    }

    pub fn abi_version(self) -> u32 {
        self.0.abi_version()
    }

    pub fn has_lexer(self) -> bool {
        member!(self.0, lex).is_some()
    }

    /// Null before ABI 15.
    pub fn name(self) -> *const c_char {
        match self.abi_version() {
            ..15 => null(),
            _ => member!(self.0, name),
        }
    }

    /// `None` before ABI 15.
    pub fn version<'a>(self) -> Option<&'a [u8; 3]> {
        // SAFETY: the struct has this member from version 15 on.
        (self.abi_version() >= 15).then(|| unsafe { &(*self.0.0).version })
    }

    pub fn state_count(self) -> u32 {
        member!(self.0, state_count)
    }

    /// With the aliases.
    #[inline]
    pub fn symbol_count(self) -> u32 {
        member!(self.0, symbol_count) + member!(self.0, alias_count)
    }

    #[inline]
    pub fn field_count(self) -> u32 {
        member!(self.0, field_count)
    }

    /// The entry of a table that has one for each symbol.
    #[inline]
    fn entry<T: Copy>(self, table: *const T, symbol: u16) -> Option<T> {
        let entries = items!(table, 0, self.symbol_count() as usize);
        entries.get(usize::from(symbol)).copied()
    }

    /// Null for a number that is no symbol.
    #[inline]
    pub fn symbol_name(self, symbol: u16) -> *const c_char {
        match self.entry(member!(self.0, symbol_names), symbol) {
            Some(name) => name,
            None if symbol == ERROR.0 => c"ERROR".as_ptr(),
            None if symbol == HIDDEN_ERROR.0 => c"_ERROR".as_ptr(),
            None => null(),
        }
    }

    /// Whether a symbol is visible, named, and a supertype.
    pub fn symbol_flags(self, symbol: u16) -> [bool; 3] {
        let flags = self.entry(member!(self.0, symbol_flags), symbol);
        flags.map_or([symbol == ERROR.0, symbol == ERROR.0, false], |flags| {
            flags.map(|flag| flag != 0)
        })
    }

    /// As [`Language::id_for_node_kind`](crate::Language::id_for_node_kind).
    pub fn symbol_for_name(self, name: &[u8], is_named: bool) -> u16 {
        if is_named && name == b"ERROR" {
            return ERROR.0;
        }
        let names = items!(
            member!(self.0, symbol_names),
            0,
            self.symbol_count() as usize
        );
        // SAFETY: a name that is not null is a C string, which has at least its terminator.
        let initial =
            |name: *const c_char| unsafe { name.cast::<u8>().as_ref() }.map_or(0, |&it| it);
        let has_initial = |other| initial(other) == name.first().map_or(0, |&it| it);
        let mut symbols = (0..)
            .zip(names)
            .filter(|(_, other)| has_initial(**other) && bytes_of!(**other) == name);
        let found = symbols.find_map(|(symbol, _)| {
            let [visible, named, supertype] = self.symbol_flags(symbol);
            ((visible || supertype) && named == is_named).then_some(symbol)
        });
        let public = found.and_then(|symbol| self.entry(member!(self.0, public_symbols), symbol));
        public.unwrap_or(0)
    }

    #[inline]
    fn field_names<'a>(self) -> &'a [*const c_char] {
        match self.field_count() {
            0 => &[],
            count => items!(member!(self.0, field_names), 1, count as usize),
        }
    }

    /// Null for a number that is no field.
    #[inline]
    pub fn field_name(self, field: u16) -> *const c_char {
        let name = self.field_names().get(usize::from(field).wrapping_sub(1));
        name.copied().unwrap_or_default()
    }

    /// 0 if there is no such field.
    pub fn field_for_name(self, name: &[u8]) -> u16 {
        let names = self.field_names();
        let index = names.binary_search_by(|&other| bytes_of!(other).cmp(name));
        index.map_or(0, |index| index as u16 + 1)
    }

    /// Empty before ABI 15.
    pub fn supertypes<'a>(self) -> &'a [u16] {
        if self.abi_version() < 15 {
            return &[];
        }
        let count = member!(self.0, supertype_count) as usize;
        items!(member!(self.0, supertypes), 0, count)
    }

    /// Empty unless `supertype` is among [`Self::supertypes`].
    pub fn subtypes<'a>(self, supertype: u16) -> &'a [u16] {
        if !self.supertypes().contains(&supertype) {
            return &[];
        }
        let slice = items!(member!(self.0, subtype_slices), supertype.into(), 1).first();
        let [start, length] = slice.copied().unwrap_or_default();
        items!(member!(self.0, subtypes), start.into(), length.into())
    }

    /// As [`Language::next_state`](crate::Language::next_state).
    pub fn next_state(self, state: u16, symbol: u16) -> u16 {
        let cell = self.0.lookup(StateId(state), SymbolId(symbol));
        if u32::from(symbol) >= member!(self.0, token_count) {
            return cell;
        }
        // SAFETY: it is a token's cell in this parser.
        Actions::compiled(unsafe { self.0.actions(cell) })
            .shift_target(StateId(state))
            .0
    }
}
