//! Asks a compiled parser for the tables of its lexers. Only a parser that Treewright emitted has them.

use treewright_tables::{Dfa, LexEdge, LexState, handshake};

use super::{Compiled, RawLexer};
use crate::ids::LexStateId;

impl Compiled {
    /// The two lexers' tables, if Treewright emitted this parser. See [`handshake`].
    pub fn lexer_tables(self) -> Option<[Dfa; 2]> {
        let request = self.greet().filter(|it| it.version == handshake::VERSION)?;
        let [main, keywords] = items!(request.dfas, 0, 2) else {
            return None;
        };
        Some([main.to_dfa(), keywords.to_dfa()])
    }

    /// Whether any version of Treewright emitted this parser.
    pub fn is_ours(self) -> bool {
        self.greet().is_some()
    }

    fn greet(self) -> Option<Request> {
        let mut request = Request {
            lexer: EMPTY_TEXT,
            magic: 0,
            version: 0,
            dfas: std::ptr::null(),
        };
        let lex = member!(self, lex)?;
        // SAFETY: the request starts with a working lexer, which is all that another generator's
        // function looks at.
        unsafe { lex((&raw mut request).cast(), LexStateId(handshake::LEX_STATE)) };
        (request.magic == handshake::MAGIC).then_some(request)
    }
}

#[repr(C)]
struct Request {
    lexer: RawLexer,
    magic: u32,
    version: u32,
    dfas: *const RawDfa,
}

#[repr(C)]
struct RawDfa {
    class_count: u32,
    range_count: u32,
    state_count: u32,
    edge_count: u32,
    ascii_classes: *const u16,
    range_starts: *const u32,
    range_classes: *const u16,
    states: *const LexState,
    edges: *const LexEdge,
}

impl RawDfa {
    fn to_dfa(&self) -> Dfa {
        Dfa {
            class_count: self.class_count as u16,
            ascii_classes: items!(self.ascii_classes, 0, 128).to_vec(),
            range_starts: items!(self.range_starts, 0, self.range_count as usize).to_vec(),
            range_classes: items!(self.range_classes, 0, self.range_count as usize).to_vec(),
            states: items!(self.states, 0, self.state_count as usize).to_vec(),
            edges: items!(self.edges, 0, self.edge_count as usize).to_vec(),
        }
    }
}

/// A `TSLexer` that is at the end of its text.
pub(crate) const EMPTY_TEXT: RawLexer = {
    extern "C-unwind" fn advance(_: *mut RawLexer, _: bool) {}
    extern "C-unwind" fn mark_end(_: *mut RawLexer) {}
    extern "C-unwind" fn get_column(_: *mut RawLexer) -> u32 {
        0
    }
    extern "C-unwind" fn yes(_: *const RawLexer) -> bool {
        true
    }
    RawLexer {
        lookahead: 0,
        result_symbol: 0,
        advance,
        mark_end,
        get_column,
        is_at_included_range_start: yes,
        eof: yes,
        log: super::ignore_log,
    }
};
