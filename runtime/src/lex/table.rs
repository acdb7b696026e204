//! Runs a lexer's DFA.
//!
//! The DFA's edges are sparse. For speed, each one that is taken on an ASCII byte is written into a
//! dense table, which starts out zeroed, so that only the states in use take any memory.
//!
//! Most tokens follow one space or none, and which it is cannot be predicted. So a *start table* holds
//! the first step of a token by its first byte, with and without a space before.
//!
//! The dense table is read without bounds checks. `parse/stack/cursor.rs` has the measured gain.

use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::zeroed_slice_box;
use treewright_tables::{ClassId, Dfa, LexState};

use super::USUAL_LOOKAHEAD;
use super::byte_set::ByteSet;
use super::dead_ends::{DeadEnds, INTERVAL};
use super::encoding::{Encoding, UNDECODABLE, decode_utf8};
use super::reader::Reader;
use super::vector::Vectors;
use crate::fast_path::FastPath;
use crate::ids::{LexStateId, SymbolId};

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

/// The cells of one state in the start table. Those for a byte after a space come second.
const START_CELLS: usize = 512;
/// A space, a first byte, sixteen more, and the one after those.
pub(super) const MIN_LOOKAHEAD: usize = 19;
/// A start cell with `ENDS` has its token this far up, in place of a state. `STUCK` stands for any
/// start that is not a simple step.
const TOKEN_SHIFT: u32 = 16;

/// The ASCII bytes of each class.
pub(super) fn ascii_members(dfa: &Dfa) -> Vec<u128> {
    let mut members = vec![0; dfa.class_count.into()];
    for (byte, &class) in dfa.ascii_classes.iter().enumerate() {
        members[usize::from(class)] |= 1 << byte;
    }
    members
}

#[repr(align(32))]
struct State {
    /// The bytes on which the state leads back to itself.
    stays: ByteSet,
    /// The cell of an edge that leads to the state. It has `SKIPS` if the bytes of `stays` are padding.
    cell: u32,
    token: SymbolId,
}

/// A token found in a slice, with offsets into it.
pub(crate) struct Match {
    pub symbol: SymbolId,
    pub start: usize,
    pub end: usize,
}

pub(crate) enum Started {
    Whole(Match),
    Begun(Begun),
}

/// A token's first step: its cell, or one without `MOVES` if none was taken, and the padding before it.
#[derive(Clone, Copy)]
pub(crate) struct Begun {
    cell: u32,
    padding: u32,
}

impl Begun {
    pub const NOT: Self = Self {
        cell: STUCK,
        padding: 0,
    };
}

pub(crate) struct TableLexer {
    dfa: Arc<Dfa>,
    states: Box<[State]>,
    cells: Box<[AtomicU32]>,
    start_table: Box<[AtomicU32]>,
    vectors: Option<Vectors>,
}

impl TableLexer {
    pub fn new(dfa: Arc<Dfa>) -> Self {
        let classes = ascii_members(&dfa);
        let describe = |(id, state): (u16, &LexState)| {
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
                token: SymbolId(state.token),
            }
        };
        let states = (0..).zip(&dfa.states).map(describe).collect();
        Self {
            states,
            cells: zeroed_slice_box(dfa.states.len() * ROW as usize),
            start_table: zeroed_slice_box(dfa.states.len() * START_CELLS),
            dfa,
            vectors: Vectors::detect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Takes the first step of the token at the start of UTF-8 `text`, and a short run after that. Most
    /// tokens have no more to them.
    #[inline(always)]
    pub fn start_token(&self, text: &[u8; MIN_LOOKAHEAD], state: LexStateId) -> Started {
        let start = usize::from(text[0] == b' ');
        let index = usize::from(state) * START_CELLS + 256 * start + usize::from(text[start]);
        let cell = self.start_table[index].load(Relaxed);
        if cell & ENDS != 0 {
            let (symbol, end) = (SymbolId((cell >> TOKEN_SHIFT) as u16), start + 1);
            return Started::Whole(Match { symbol, start, end });
        }
        if cell & (ACCEPTS | SKIPS) == ACCEPTS
            && let Some(vectors) = self.vectors()
            && let Some(run) = text[start + 1..].first_chunk()
        {
            let state = self.state_of(cell);
            let end = start + 1 + vectors.leading_members(&state.stays, run);
            if self.next_cell(cell, text[end]) == STUCK {
                let symbol = state.token;
                return Started::Whole(Match { symbol, start, end });
            }
        }
        let padding = start as u32;
        Started::Begun(Begun { cell, padding })
    }

    /// Reads the rest of the token at the start of UTF-8 `text`. It leaves the unusual cases to
    /// [`Self::read`]: no token, an empty token, a long look past the token's end, and the end of the
    /// slice.
    #[inline(always)]
    pub fn run(&self, text: &[u8], state: LexStateId, begun: Begun) -> Option<Match> {
        let (mut cell, mut start) = (begun.cell, begun.padding as usize);
        let (mut at, mut end, mut accepted) = (start + 1, 0, 0);
        if cell & MOVES == 0 || (cell / ROW) as usize >= self.states.len() {
            if cell != STUCK {
                self.fill_start_cell(state, 256 * start + usize::from(*text.get(start)?));
            }
            (cell, start, at) = (self.states[usize::from(state)].cell, 0, 0);
        }
        loop {
            if cell & LOOPS != 0 {
                at = self.skip_run(cell, text, at);
            }
            start = select_unpredictable(cell & SKIPS != 0, at, start);
            end = select_unpredictable(cell & ACCEPTS != 0, at, end);
            accepted = select_unpredictable(cell & ACCEPTS != 0, cell, accepted);
            if cell & ENDS != 0 {
                break;
            }
            let mut next = self.next_cell(cell, *text.get(at)?);
            if next & MOVES == 0 {
                if next == STUCK {
                    break;
                }
                let width;
                (next, width) = self.work_out(cell, &text[at..])?;
                if next == STUCK {
                    break;
                }
                at += width - 1;
            }
            (cell, at) = (next, at + 1);
        }
        (end > 0 && at < text.len() && at - end <= USUAL_LOOKAHEAD as usize).then(|| Match {
            symbol: self.state_of(accepted).token,
            start: start.min(end),
            end,
        })
    }

    /// The state that a cell with `MOVES` leads to.
    #[inline(always)]
    fn state_of(&self, cell: u32) -> &State {
        // SAFETY: each such cell is made from that of one of the states, which has its index.
        unsafe { self.states.get_unchecked((cell / ROW) as usize) }
    }

    /// The cell for the byte after such a cell, or 0 if that has to be worked out.
    #[inline(always)]
    fn next_cell(&self, cell: u32, byte: u8) -> u32 {
        if !byte.is_ascii() {
            std::hint::cold_path();
            return 0;
        }
        let index = (cell & !(ROW - 1)) as usize + usize::from(byte);
        // SAFETY: as above, and each state has a row.
        unsafe { self.cells.get_unchecked(index) }.load(Relaxed)
    }

    #[inline(always)]
    fn vectors(&self) -> Option<Vectors> {
        self.vectors.filter(|_| FastPath::VectorScan.is_on())
    }

    #[inline(always)]
    fn skip_run(&self, cell: u32, text: &[u8], at: usize) -> usize {
        match self.vectors() {
            Some(vectors) => self.state_of(cell).stays.skip(text, at, vectors),
            None => at,
        }
    }

    #[cold]
    fn fill_start_cell(&self, state: LexStateId, column: usize) {
        let mut from = self.states[usize::from(state)].cell;
        let mut is_plain = from & ACCEPTS == 0 && (column as u8).is_ascii();
        if column >= 256 {
            from = self.fill_cell(state, b' '.into());
            is_plain &= from & (SKIPS | ACCEPTS) == SKIPS;
        }
        let cell = self.fill_cell(LexStateId((from / ROW) as u16), (column as u8).into());
        let start_cell = match cell & (ENDS | ACCEPTS | SKIPS) {
            _ if !is_plain || cell == STUCK => STUCK,
            flags if flags == ENDS | ACCEPTS => {
                u32::from(self.states[(cell / ROW) as usize].token) << TOKEN_SHIFT | ENDS
            }
            flags if flags & ENDS != 0 => STUCK,
            // If the bytes that the state loops on are padding, the start table must not take them for
            // text.
            _ if cell & LOOPS == 0 && self.state_of(cell).cell & LOOPS != 0 => STUCK,
            _ => cell,
        };
        self.start_table[usize::from(state) * START_CELLS + column].store(start_cell, Relaxed);
    }

    /// The cell for the first character of `text` and that character's width, unless it may be cut.
    #[cold]
    fn work_out(&self, from: u32, text: &[u8]) -> Option<(u32, usize)> {
        let (character, width) = decode_utf8(text);
        let is_whole = character != UNDECODABLE || text.len() >= Encoding::MAX_WIDTH as usize;
        is_whole.then(|| {
            (
                self.fill_cell(LexStateId((from / ROW) as u16), character),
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
        let edges = self.dfa.edges_of(state.0);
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
    pub fn read(
        &self,
        reader: &mut Reader<'_>,
        state: LexStateId,
        dead_ends: &mut DeadEnds,
    ) -> Option<SymbolId> {
        dead_ends.start_over();
        let mut interval = reader.position / INTERVAL;
        let (mut cell, mut found) = (self.states[usize::from(state)].cell, None);
        loop {
            let state = LexStateId((cell / ROW) as u16);
            if cell & ACCEPTS != 0 {
                found = Some(self.states[usize::from(state)].token);
                reader.mark_end();
            }
            if cell & (ACCEPTS | SKIPS) != 0 {
                dead_ends.start_over();
            }
            if std::mem::replace(&mut interval, reader.position / INTERVAL) != interval
                && let Some(stop) = dead_ends.pass(reader.position, state)
            {
                reader.seek(stop);
                return found;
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
                dead_ends.stop(reader.position);
                return found;
            }
            reader.advance(cell & SKIPS != 0);
        }
    }
}
