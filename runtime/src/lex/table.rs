//! Runs a lexer's DFA.
//!
//! The DFA's edges are sparse. For speed, each one that is taken on an ASCII byte is written into a
//! dense table, which starts out zeroed, so that only the states in use take any memory.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use treewright_tables::{ClassId, Dfa, LexState, LexStateId, SymbolId};

use super::byte_set::{ByteSet, Vectors};
use super::encoding::{Encoding, UNDECODABLE, decode_utf8};
use super::reader::Reader;

/// A cell is the target state's offset in the table, with the flags below in its low bits.
const ROW: u32 = 128;
const MOVES: u32 = 1;
const SKIPS: u32 = 2;
const ACCEPTS: u32 = 4;
/// The target has no edges, so the next byte need not be looked at.
const ENDS: u32 = 8;
/// The target has edges like this one that lead back to itself.
const LOOPS: u32 = 16;
/// The whole of a cell without an edge. One that has not been worked out is 0.
const STUCK: u32 = 32;

/// The ASCII bytes of each class.
pub(super) fn ascii_members(dfa: &Dfa) -> Vec<u128> {
    let mut members = vec![0; dfa.class_count.into()];
    for (byte, &class) in dfa.ascii_classes.iter().enumerate() {
        members[usize::from(class)] |= 1 << byte;
    }
    members
}

struct State {
    /// The bytes on which it leads back to itself.
    stays: ByteSet,
    /// The cell of an edge that leads to it, with `SKIPS` if that is what `stays` does.
    cell: u32,
    token: SymbolId,
}

/// A token found in a slice, with offsets into it.
pub(crate) struct Match {
    pub symbol: SymbolId,
    pub start: usize,
    pub end: usize,
    /// Where the lexer stopped looking.
    pub stop: usize,
}

pub(crate) enum Outcome {
    Found(Match),
    NotFound {
        stop: usize,
    },
    /// The slice ended before the answer was known.
    CutShort,
}

pub(crate) struct TableLexer {
    dfa: Dfa,
    states: Box<[State]>,
    cells: Box<[AtomicU32]>,
    vectors: Option<Vectors>,
}

impl TableLexer {
    pub fn new(dfa: Dfa) -> Self {
        let classes = ascii_members(&dfa);
        let describe = |(id, state): (LexStateId, &LexState)| {
            let mut loops = dfa
                .edges_of(id)
                .iter()
                .filter(|edge| edge.target == id)
                .peekable();
            let skips = loops.peek().is_some_and(|edge| edge.skip);
            let stays = (loops.filter(|edge| edge.skip == skips))
                .flat_map(|edge| &classes[edge.first_class.into()..=edge.last_class.into()])
                .fold(0, |all, class| all | class);
            let cell = (u32::from(id) * ROW)
                | MOVES
                | (u32::from(skips) * SKIPS)
                | (u32::from(state.token != LexState::NO_TOKEN) * ACCEPTS)
                | (u32::from(state.edge_count == 0) * ENDS)
                | (u32::from(stays != 0) * LOOPS);
            let stays = if stays == 0 {
                ByteSet::default()
            } else {
                ByteSet::new(stays)
            };
            State {
                stays,
                cell,
                token: state.token,
            }
        };
        let states = (0..).zip(&dfa.states).map(describe).collect();
        let cells = Box::new_zeroed_slice(dfa.states.len() * ROW as usize);
        // SAFETY: zero is a valid `AtomicU32`. Left to the allocator, untouched pages cost nothing.
        let cells = unsafe { cells.assume_init() };
        Self {
            dfa,
            states,
            cells,
            vectors: Vectors::detect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Reads one token from the start of UTF-8 `text`.
    #[inline(always)]
    pub fn run(&self, text: &[u8], state: LexStateId) -> Outcome {
        let (states, cells) = (&*self.states, &*self.cells);
        let mut cell = states[usize::from(state)].cell;
        let (mut at, mut start, mut end, mut accepted) = (0, 0, 0, cell);
        loop {
            let Some(&byte) = text.get(at) else {
                return Outcome::CutShort;
            };
            let row = (cell & !(ROW - 1)) as usize;
            cell = if byte.is_ascii() {
                cells[row + usize::from(byte)].load(Relaxed)
            } else {
                0
            };
            if cell & MOVES == 0 {
                if cell == STUCK {
                    break;
                }
                match self.work_out(row, &text[at..]) {
                    None => return Outcome::CutShort,
                    Some((STUCK, _)) => break,
                    Some((next, width)) => (cell, at) = (next, at + width - 1),
                }
            }
            at += 1;
            if cell & LOOPS != 0
                && let Some(vectors) = self.vectors
            {
                at = states[(cell / ROW) as usize].stays.skip(text, at, vectors);
            }
            start = select_unpredictable(cell & SKIPS != 0, at, start);
            end = select_unpredictable(cell & ACCEPTS != 0, at, end);
            accepted = select_unpredictable(cell & ACCEPTS != 0, cell, accepted);
            if cell & ENDS != 0 {
                break;
            }
        }
        if accepted & ACCEPTS == 0 {
            return Outcome::NotFound { stop: at };
        }
        let symbol = states[(accepted / ROW) as usize].token;
        Outcome::Found(Match {
            symbol,
            start: start.min(end),
            end,
            stop: at,
        })
    }

    /// The cell for the first character of `text` and that character's width, unless it may be cut.
    #[cold]
    fn work_out(&self, row: usize, text: &[u8]) -> Option<(u32, usize)> {
        let (character, width) = decode_utf8(text);
        let is_whole = character != UNDECODABLE || text.len() >= Encoding::MAX_WIDTH as usize;
        is_whole.then(|| {
            (
                self.fill_cell((row / ROW as usize) as LexStateId, character),
                width as usize,
            )
        })
    }

    /// The cell for a character. It is kept, if the table has room for it.
    fn fill_cell(&self, state: LexStateId, character: i32) -> u32 {
        let class = u32::try_from(character).map_or(Dfa::UNDECODABLE, |c| self.dfa.class_of(c));
        let cell = self.cell(state, class);
        if let byte @ 0..128 = character {
            self.cells[usize::from(state) * ROW as usize + byte as usize].store(cell, Relaxed);
        }
        cell
    }

    fn cell(&self, state: LexStateId, class: ClassId) -> u32 {
        let edges = self.dfa.edges_of(state);
        let edge = edges.get(edges.partition_point(|edge| edge.last_class < class));
        let Some(edge) = edge.filter(|edge| edge.first_class <= class) else {
            return STUCK;
        };
        let cell = self.states[usize::from(edge.target)].cell;
        if edge.skip == (cell & SKIPS != 0) {
            cell
        } else {
            (cell ^ SKIPS) & !LOOPS
        }
    }

    /// Reads one token through `reader`: in any encoding, across ranges and up to the end of input.
    pub fn read(&self, reader: &mut Reader<'_>, state: LexStateId) -> Option<SymbolId> {
        let (mut cell, mut found) = (self.states[usize::from(state)].cell, None);
        loop {
            let state = (cell / ROW) as LexStateId;
            if cell & ACCEPTS != 0 {
                found = Some(self.states[usize::from(state)].token);
                reader.mark_end();
            }
            cell = match reader.character() {
                _ if reader.is_at_end() => self.cell(state, Dfa::END_OF_INPUT),
                byte @ 0..128 => {
                    match self.cells[usize::from(state) * ROW as usize + byte as usize]
                        .load(Relaxed)
                    {
                        0 => self.fill_cell(state, byte),
                        cell => cell,
                    }
                }
                character => self.fill_cell(state, character),
            };
            if cell == STUCK {
                return found;
            }
            reader.advance(cell & SKIPS != 0);
        }
    }
}
