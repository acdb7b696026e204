//! The binary form, for caches and for grammars built into a program.
//!
//! After a magic number and a version come the parse table's entries, and then the other members of
//! [`Tables`] in order: integers in little-endian order, and lists behind a 32-bit length. Only the
//! release that wrote the bytes need read them.

use smallvec::SmallVec;

use crate::{
    Action, ActionList, Dfa, Entries, Entry, FieldEntry, LexEdge, LexState, ParseState, ParseTable,
    Production, Symbol, Tables, TablesError, Vocabulary,
};

const MAGIC: &[u8; 4] = b"TWTB";
const VERSION: u32 = 2;

impl Tables {
    /// The binary form, which [`Tables::from_bytes`] of the same release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        VERSION.write(&mut out);
        Entry::write_many(&self.parser.entries, &mut out);
        self.write(&mut out);
        out
    }

    /// Reads and [validates](Tables::validate) the binary form. Any bytes give tables or an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TablesError> {
        let (mut tables, entries) = Self::split_bytes(bytes)?;
        let entry = |&[a, b, c, d]: &[u8; 4]| Entry {
            symbol: u16::from_le_bytes([a, b]),
            value: u16::from_le_bytes([c, d]),
        };
        tables.parser.entries = Vec::from_iter(entries.iter().map(entry)).into();
        tables.validate()?;
        Ok(tables)
    }

    /// Reads the binary form but for the parse table's entries, whose bytes are given back for a
    /// caller that can [use them where they lie](Entries::shared). They start at a multiple of 4.
    /// Nothing is validated.
    pub fn split_bytes(bytes: &[u8]) -> Result<(Self, &[[u8; 4]]), TablesError> {
        let mut input = bytes.strip_prefix(MAGIC).ok_or(TablesError::Malformed)?;
        let found = u32::read(&mut input).ok_or(TablesError::Malformed)?;
        if found != VERSION {
            return Err(TablesError::Version {
                found,
                supported: VERSION,
            });
        }
        let mut read = || {
            let count = u32::read(&mut input)? as usize;
            let (entries, _) = input.split_off(..count.checked_mul(4)?)?.as_chunks();
            let tables = Self::read(&mut input)?;
            input.is_empty().then_some((tables, entries))
        };
        read().ok_or(TablesError::Malformed)
    }
}

trait Wire: Sized {
    fn write(&self, out: &mut Vec<u8>);

    fn read(input: &mut &[u8]) -> Option<Self>;

    fn write_many(items: &[Self], out: &mut Vec<u8>) {
        (items.len() as u32).write(out);
        items.iter().for_each(|item| item.write(out));
    }
}

macro_rules! wire_integers {
    ($($integer:ty),*) => {$(
        impl Wire for $integer {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                let (bytes, rest) = input.split_first_chunk()?;
                *input = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}

wire_integers!(u8, u16, i16, u32);

macro_rules! wire_structs {
    ($($name:ident { $($member:ident),* })*) => {$(
        impl Wire for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $(self.$member.write(out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($member: Wire::read(input)?),* })
            }
        }
    )*};
}

wire_structs! {
    Tables { name, version, vocabulary, parser, lexer, keyword_lexer }
    Vocabulary {
        symbols, token_count, grammar_symbol_count, word_token, external_tokens, fields,
        productions, supertypes, non_terminal_aliases
    }
    Symbol { name, visible, named, supertype, public }
    Production { aliases, fields }
    Entry { symbol, value }
    FieldEntry { field, position, inherited }
    ParseTable { states, entries, action_lists, external_sets, reserved_sets }
    ParseState { first_entry, entry_count, lex_state, external_set, reserved_set, primary }
    ActionList { actions, reusable }
    Dfa { class_count, ascii_classes, range_starts, range_classes, states, edges }
    LexState { first_edge, edge_count, token }
    LexEdge { first_class, last_class, target, skip }
}

/// They come apart from the rest.
impl Wire for Entries {
    fn write(&self, _: &mut Vec<u8>) {}

    fn read(_: &mut &[u8]) -> Option<Self> {
        Some(Self::default())
    }
}

impl Wire for Action {
    fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Shift { state, repetition } => (0_u8, (state, repetition)).write(out),
            Self::ShiftExtra => out.push(1),
            Self::Reduce {
                symbol,
                child_count,
                dynamic_precedence,
                production,
            } => {
                (2_u8, (symbol, child_count)).write(out);
                (dynamic_precedence, production).write(out);
            }
            Self::Accept => out.push(3),
            Self::Recover => out.push(4),
        }
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(match u8::read(input)? {
            0 => Self::Shift {
                state: Wire::read(input)?,
                repetition: Wire::read(input)?,
            },
            1 => Self::ShiftExtra,
            2 => Self::Reduce {
                symbol: Wire::read(input)?,
                child_count: Wire::read(input)?,
                dynamic_precedence: Wire::read(input)?,
                production: Wire::read(input)?,
            },
            3 => Self::Accept,
            4 => Self::Recover,
            _ => return None,
        })
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        u8::read(input)
            .filter(|&byte| byte < 2)
            .map(|byte| byte == 1)
    }
}

impl Wire for [u8; 3] {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        input.split_off(..3)?.try_into().ok()
    }
}

impl Wire for String {
    fn write(&self, out: &mut Vec<u8>) {
        (self.len() as u32).write(out);
        out.extend(self.as_bytes());
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let len = u32::read(input)? as usize;
        str::from_utf8(input.split_off(..len)?)
            .ok()
            .map(str::to_owned)
    }
}

macro_rules! wire_lists {
    ($($list:ty),*) => {$(
        impl<T: Wire> Wire for $list {
            fn write(&self, out: &mut Vec<u8>) {
                T::write_many(self, out);
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                // Each item takes a byte, so a false count cannot exhaust memory.
                let count = u32::read(input).filter(|&count| count as usize <= input.len())?;
                let mut items = Self::with_capacity(count as usize);
                for _ in 0..count {
                    items.push(T::read(input)?);
                }
                Some(items)
            }
        }
    )*};
}

wire_lists!(Vec<T>, SmallVec<[T; 2]>);

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        if let Some(value) = self {
            value.write(out);
        }
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        if bool::read(input)? {
            T::read(input).map(Some)
        } else {
            Some(None)
        }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}
