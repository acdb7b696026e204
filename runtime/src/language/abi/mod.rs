//! The C structs through which a compiled grammar is read: Tree-sitter's ABI, versions 13 to 15.
//!
//! Everything here rests on one promise, made by whoever builds a `Language` from a pointer: that it
//! leads to a well-formed `TSLanguage` which stays loaded. Members that an older version lacks are
//! never read, so the struct is only ever reached through a raw pointer.

use std::ffi::{c_char, c_uint, c_void};

pub(crate) use self::handshake::EMPTY_TEXT;
use super::automaton::LexMode;
use crate::ids::{Action, LexStateId, ProductionId, StateId, SymbolId};

/// `TSLexer`, through which compiled lexers and external scanners read the text.
#[repr(C)]
pub(crate) struct RawLexer {
    pub lookahead: i32,
    pub result_symbol: u16,
    pub advance: unsafe extern "C-unwind" fn(*mut RawLexer, bool),
    pub mark_end: unsafe extern "C-unwind" fn(*mut RawLexer),
    pub get_column: unsafe extern "C-unwind" fn(*mut RawLexer) -> u32,
    pub is_at_included_range_start: unsafe extern "C-unwind" fn(*const RawLexer) -> bool,
    pub eof: unsafe extern "C-unwind" fn(*const RawLexer) -> bool,
    pub log: LogFn,
}

/// It is variadic in C, as `printf` is. Wasm checks signatures, and passes such arguments behind one more
/// pointer. Elsewhere a function may ignore the arguments that it does not need.
pub(crate) type LogFn = unsafe extern "C-unwind" fn(*const RawLexer, *const c_char, *const c_void);

pub(crate) extern "C-unwind" fn ignore_log(_: *const RawLexer, _: *const c_char, _: *const c_void) {
}

pub(crate) type LexFn = unsafe extern "C-unwind" fn(*mut RawLexer, LexStateId) -> bool;

/// The five functions of an external scanner, `tree_sitter_<name>_external_scanner_*`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ExternalScanner {
    /// Makes the scanner's state.
    pub create: unsafe extern "C" fn() -> *mut c_void,
    /// Frees it.
    pub destroy: unsafe extern "C" fn(*mut c_void),
    /// Given the state, a `TSLexer` and a flag for each valid token, tries to read one.
    pub scan: unsafe extern "C" fn(*mut c_void, *mut c_void, *const bool) -> bool,
    /// Writes the state into a buffer of 1024 bytes, and returns its length.
    pub serialize: unsafe extern "C" fn(*mut c_void, *mut c_char) -> c_uint,
    /// Restores a state that `serialize` wrote.
    pub deserialize: unsafe extern "C" fn(*mut c_void, *const c_char, c_uint),
}

/// Eight bytes of the action array: the header of a list, or one of its actions.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    kind: u8,
    child_count: u8,
    target: u16,
    detail: [u8; 2],
    production: u16,
}

impl Slot {
    #[inline]
    pub fn action(self) -> Action {
        match self.kind {
            0 if self.detail[0] != 0 => Action::ShiftExtra,
            0 => Action::Shift {
                state: StateId(self.target),
                repetition: self.detail[1] != 0,
            },
            1 => Action::Reduce {
                symbol: SymbolId(self.target),
                child_count: self.child_count,
                dynamic_precedence: i16::from_ne_bytes(self.detail),
                production: ProductionId(self.production),
            },
            2 => Action::Accept,
            _ => Action::Recover,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
struct RawFieldEntry {
    field: u16,
    position: u8,
    inherited: u8,
}

#[repr(C)]
struct RawLanguage {
    abi_version: u32,
    symbol_count: u32,
    alias_count: u32,
    token_count: u32,
    external_token_count: u32,
    state_count: u32,
    large_state_count: u32,
    production_count: u32,
    field_count: u32,
    alias_row_length: u16,
    dense_rows: *const u16,
    sparse_rows: *const u16,
    sparse_row_starts: *const u32,
    actions: *const Slot,
    symbol_names: *const *const c_char,
    field_names: *const *const c_char,
    field_slices: *const [u16; 2],
    field_entries: *const RawFieldEntry,
    symbol_flags: *const [u8; 3],
    public_symbols: *const u16,
    non_terminal_aliases: *const u16,
    alias_rows: *const u16,
    modes: *const u16,
    lex: Option<LexFn>,
    lex_keyword: Option<LexFn>,
    word_token: u16,
    external_sets: *const bool,
    external_symbols: *const u16,
    scanner: [*const c_void; 5],
    // From version 14.
    primary_states: *const StateId,
    // From version 15.
    name: *const c_char,
    reserved_words: *const SymbolId,
    reserved_row_length: u16,
    supertype_count: u32,
    supertypes: *const u16,
    subtype_slices: *const [u16; 2],
    subtypes: *const u16,
    version: [u8; 3],
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<RawLanguage>() == 288 && size_of::<RawLexer>() == 56);

/// A compiled grammar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Compiled(*const RawLanguage);

// SAFETY: a `TSLanguage` and everything that it points to are constant.
unsafe impl Send for Compiled {}
// SAFETY: as above.
unsafe impl Sync for Compiled {}

/// Reads one member. Only used for members that the language's version has.
macro_rules! member {
    ($compiled:expr, $name:ident) => {
        // SAFETY: the module's promise.
        unsafe { (*$compiled.0).$name }
    };
}

/// `length` items from `offset` of one of the language's tables, which is null if the grammar has no use
/// for it. The bounds must come from the language's own counts and tables.
macro_rules! items {
    ($table:expr, $offset:expr, $length:expr $(,)?) => {{
        let (table, offset, length): (*const _, usize, usize) = ($table, $offset, $length);
        match table.is_null() {
            true => &[],
            // SAFETY: the module's promise.
            false => unsafe { std::slice::from_raw_parts(table.add(offset), length) },
        }
    }};
}

/// The bytes of one of the language's names, which may be null.
macro_rules! bytes_of {
    ($name:expr) => {{
        let name: *const std::ffi::c_char = $name;
        match name.is_null() {
            true => &[],
            // SAFETY: the module's promise; names are C strings.
            false => unsafe { std::ffi::CStr::from_ptr(name) }.to_bytes(),
        }
    }};
}

// These come after the macros, which they use.
mod handshake;
#[doc(hidden)]
pub(crate) mod view;
mod vocabulary;

impl Compiled {
    /// # Safety
    /// `raw` must keep the module's promise.
    pub unsafe fn new(raw: *const c_void) -> Self {
        Self(raw.cast())
    }

    pub fn address(self) -> *const c_void {
        self.0.cast()
    }

    pub fn abi_version(self) -> u32 {
        member!(self, abi_version)
    }

    pub fn modes(self) -> impl Iterator<Item = LexMode> {
        self.mode_words().map(Self::mode)
    }

    fn mode_words<'a>(self) -> std::slice::ChunksExact<'a, u16> {
        let stride = if self.abi_version() >= 15 { 3 } else { 2 };
        let length = member!(self, state_count) as usize * stride;
        items!(member!(self, modes), 0, length).chunks_exact(stride)
    }

    fn mode(words: &[u16]) -> LexMode {
        LexMode {
            lex_state: LexStateId(words[0]),
            external_set: words[1],
            reserved_set: words.get(2).copied().unwrap_or(0),
        }
    }

    /// The cell for a symbol in a state: an action list, a next state, or 0.
    pub fn lookup(self, state: StateId, symbol: SymbolId) -> u16 {
        if u32::from(symbol) >= member!(self, symbol_count) {
            return 0;
        }
        // Most groups have one symbol, for which `contains` is slow to start.
        let has_symbol = |(_, symbols): &(u16, &[SymbolId])| match symbols {
            [only] => *only == symbol,
            _ => symbols.contains(&symbol),
        };
        match self.dense_row(state) {
            Some(row) => row[usize::from(symbol)],
            None => self.groups(state).find(has_symbol).map_or(0, |g| g.0),
        }
    }

    /// The symbols that have a cell in a state, with those cells.
    pub fn row(self, state: StateId) -> Vec<(SymbolId, u16)> {
        let mut cells = Vec::with_capacity(member!(self, token_count) as usize);
        match self.dense_row(state) {
            Some(row) => cells.extend(
                (0..)
                    .map(SymbolId)
                    .zip(row.iter().copied())
                    .filter(|cell| cell.1 != 0),
            ),
            None => self.groups(state).for_each(|(value, symbols)| {
                cells.extend(symbols.iter().map(|&symbol| (symbol, value)))
            }),
        }
        cells
    }

    /// ABI 13 does not say which states have the same items, so there each stands for itself.
    pub fn primary_states(self) -> Vec<StateId> {
        let count = member!(self, state_count) as usize;
        if self.abi_version() >= 14 && !member!(self, primary_states).is_null() {
            items!(member!(self, primary_states), 0, count).to_vec()
        } else {
            (0..=u16::MAX).take(count).map(StateId).collect()
        }
    }

    #[inline]
    pub fn dense_row<'a>(self, state: StateId) -> Option<&'a [u16]> {
        let width = member!(self, symbol_count) as usize;
        (u32::from(state) < member!(self, large_state_count))
            .then(|| items!(member!(self, dense_rows), usize::from(state) * width, width))
    }

    /// A sparse row: each distinct cell, with the symbols that have it. Any other state gives nothing.
    #[inline]
    pub fn groups<'a>(self, state: StateId) -> impl Iterator<Item = (u16, &'a [SymbolId])> {
        let table = member!(self, sparse_rows);
        let first = member!(self, large_state_count) as usize;
        let starts = items!(
            member!(self, sparse_row_starts),
            0,
            member!(self, state_count) as usize - first
        );
        let start = starts.get(usize::from(state).wrapping_sub(first));
        let (mut at, count) = start.map_or((0, 0), |&at| {
            (at as usize + 1, items!(table, at as usize, 1)[0])
        });
        (0..count).map(move |_| {
            let header = items!(table, at, 2);
            let symbols = items!(table.cast::<SymbolId>(), at + 2, header[1].into());
            at += 2 + symbols.len();
            (header[0], symbols)
        })
    }

    /// The actions of a list, and its reusable flag.
    ///
    /// # Safety
    /// `list` must be the cell of a token in this parser's table.
    #[inline]
    pub unsafe fn actions<'a>(self, list: u16) -> (&'a [Slot], bool) {
        let table = member!(self, actions);
        let header = items!(table, list.into(), 1)[0];
        (
            items!(table, usize::from(list) + 1, header.kind.into()),
            header.child_count != 0,
        )
    }

    /// For each external set that some state has, a flag for each of the scanner's tokens.
    pub fn external_sets<'a>(self) -> &'a [bool] {
        let last = self
            .modes()
            .map(|mode| usize::from(mode.external_set))
            .max();
        let width = member!(self, external_token_count) as usize;
        items!(
            member!(self, external_sets),
            0,
            (last.unwrap_or(0) + 1) * width
        )
    }

    /// The words that are reserved in a state, padded with zeros. Only ABI 15 has any.
    pub fn reserved_words<'a>(self, state: StateId) -> &'a [SymbolId] {
        match self
            .mode_words()
            .nth(state.into())
            .map(|it| usize::from(Self::mode(it).reserved_set))
        {
            None | Some(0) => &[],
            Some(set) => {
                let width = usize::from(member!(self, reserved_row_length));
                items!(member!(self, reserved_words), set * width, width)
            }
        }
    }

    pub fn scanner(self) -> Option<ExternalScanner> {
        let functions = member!(self, scanner);
        functions
            .iter()
            .all(|function| !function.is_null())
            .then(|| {
                // SAFETY: these are the five functions, in the same order, and none is null.
                unsafe { std::mem::transmute::<[*const c_void; 5], ExternalScanner>(functions) }
            })
    }

    /// The main lexer and the keyword lexer.
    pub fn lex_functions(self) -> (Option<LexFn>, Option<LexFn>) {
        (member!(self, lex), member!(self, lex_keyword))
    }
}
