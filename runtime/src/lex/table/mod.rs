//! Runs a lexer's DFA.
//!
//! The DFA's edges are sparse. For speed, each one that is taken on an ASCII byte is written into a
//! dense table, which starts out zeroed, so that only the states in use take any memory.
//!
//! Most tokens follow one space or none, and which it is cannot be predicted. So a *start table* holds
//! the first step of a token by its first byte, with and without a space before.
//!
//! A compiled lexer has no edges to look up. Its cells are filled in by `learning`, a token at a time.
//!
//! The dense table is read without bounds checks. `parse/stack/cursor.rs` has the measured gain.

mod learning;

use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::zeroed_slice_box;
use treewright_tables::{ClassId, Dfa, LexState};

pub(super) use self::learning::{LearnOutcome, Learning};
use super::USUAL_LOOKAHEAD;
use super::byte_set::ByteSet;
use super::dead_ends::{DeadEnds, INTERVAL};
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
/// The whole of a cell that cannot be learnt.
const OPAQUE: u32 = 64;

/// The cells of one state in the start table. Those for a byte after a space come second.
const START_CELLS: usize = 512;
/// A space, a first byte, sixteen more, and the one after those.
pub(super) const MIN_LOOKAHEAD: usize = 19;
/// A start cell with `ENDS` has its token this far up, in place of a state. `STUCK` stands for any
/// start that is not a simple step.
const TOKEN_SHIFT: u32 = 16;

/// How many of the window's bytes a token may look past its end and still be usual. Each may stand for two
/// bytes of the text.
const LONGEST_LOOK: usize = USUAL_LOOKAHEAD as usize / 2;

/// The state that a cell with `MOVES` leads to.
fn target_of(cell: u32) -> LexStateId {
    LexStateId((cell / ROW) as u16)
}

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
    /// Whether it leads back to itself on every character beyond ASCII, as it does on `stays`.
    stays_beyond_ascii: bool,
}

/// A token found in a slice, with offsets into it.
pub(crate) struct Match {
    pub symbol: SymbolId,
    pub start: usize,
    pub end: usize,
}

/// Why a window gave no token.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Miss {
    /// It ends too early.
    Cut,
    /// There is no token, or it is empty, takes a long look past its end, or has not been learnt.
    Unusual,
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
    /// `None` if the cells are learnt.
    dfa: Option<Arc<Dfa>>,
    states: Box<[State]>,
    cells: Box<[AtomicU32]>,
    start_table: Box<[AtomicU32]>,
    vectors: Option<Vectors>,
}

impl TableLexer {
    pub fn new(dfa: Arc<Dfa>) -> Self {
        let classes = ascii_members(&dfa);
        // For each class, how many before it have a character beyond ASCII.
        let mut wide_before = vec![0; usize::from(dfa.class_count) + 1];
        let first_wide = dfa.range_starts.partition_point(|&start| start <= 128);
        for &class in &dfa.range_classes[first_wide.saturating_sub(1)..] {
            wide_before[usize::from(class) + 1] = 1;
        }
        let mut wide_count = 0;
        for count in &mut wide_before {
            wide_count += *count;
            *count = wide_count;
        }
        let describe = |(id, state): (u16, &LexState)| {
            let (mut skips, mut stays, mut wide) = (None, 0, 0);
            for edge in dfa.edges_of(id).iter().filter(|edge| edge.target == id) {
                if *skips.get_or_insert(edge.skip) == edge.skip {
                    let (first, end) = (edge.first_class.into(), usize::from(edge.last_class) + 1);
                    stays = classes[first..end]
                        .iter()
                        .fold(stays, |all, class| all | class);
                    wide += wide_before[end] - wide_before[first];
                }
            }
            let cell = (u32::from(id) * ROW)
                | MOVES
                | (u32::from(skips == Some(true)) * SKIPS)
                | (u32::from(state.token != LexState::NO_TOKEN) * ACCEPTS)
                | (u32::from(state.edge_count == 0) * ENDS)
                | (u32::from(stays != 0) * LOOPS);
            State {
                stays: ByteSet::new(stays),
                cell,
                token: SymbolId(state.token),
                stays_beyond_ascii: wide == wide_count,
            }
        };
        let states = (0..).zip(&dfa.states).map(describe).collect();
        Self::with_states(states, Some(dfa))
    }

    fn with_states(states: Box<[State]>, dfa: Option<Arc<Dfa>>) -> Self {
        Self {
            cells: zeroed_slice_box(states.len() * ROW as usize),
            start_table: zeroed_slice_box(states.len() * START_CELLS),
            states,
            dfa,
            vectors: Vectors::detect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Takes the first step of the token at the start of a window, and a short run after that. Most
    /// tokens have no more to them.
    #[inline(always)]
    pub fn start_token(&self, text: &[u8; MIN_LOOKAHEAD], state: LexStateId) -> Started {
        let start = usize::from(text[0] == b' ');
        let cell = self.start_cell(state, start, text[start]).load(Relaxed);
        if cell & ENDS != 0 {
            let (symbol, end) = (SymbolId((cell >> TOKEN_SHIFT) as u16), start + 1);
            return Started::Whole(Match { symbol, start, end });
        }
        if cell & (ACCEPTS | SKIPS) == ACCEPTS
            && let Some(vectors) = self.vectors()
            && let Some(run) = text[start + 1..].first_chunk()
        {
            let state = self.state_of(cell);
            let end = start + 1 + vectors.leading_members(state.stays.entries(), run);
            if self.next_cell(cell, text[end]) == STUCK {
                let symbol = state.token;
                return Started::Whole(Match { symbol, start, end });
            }
        }
        let padding = start as u32;
        Started::Begun(Begun { cell, padding })
    }

    #[inline(always)]
    fn start_cell(&self, state: LexStateId, spaces: usize, byte: u8) -> &AtomicU32 {
        &self.start_table[usize::from(state) * START_CELLS + 256 * spaces + usize::from(byte)]
    }

    /// Reads the rest of the token at the start of a window. `reader` is the window's, and `offset_of` turns an
    /// index into an offset.
    #[inline(always)]
    pub fn run(
        &self,
        text: &[u8],
        state: LexStateId,
        begun: Begun,
        (reader, offset_of): (&Reader<'_>, impl Fn(usize) -> u32),
    ) -> Result<Match, Miss> {
        let (mut cell, mut start) = (begun.cell, begun.padding as usize);
        let (mut at, mut end, mut accepted) = (start + 1, 0, 0);
        if cell & MOVES == 0 || (cell / ROW) as usize >= self.states.len() {
            if cell != STUCK {
                self.fill_start_cell(state, start, *text.get(start).ok_or(Miss::Cut)?);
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
            let mut next = self.next_cell(cell, *text.get(at).ok_or(Miss::Cut)?);
            if next & MOVES == 0 {
                if next == STUCK {
                    break;
                }
                self.dfa.as_ref().ok_or(Miss::Unusual)?;
                let state = self.state_of(cell);
                if state.stays_beyond_ascii
                    && let run @ 1.. = reader.run_beyond_ascii(offset_of(at))
                {
                    (cell, at) = (state.cell, at + run);
                    continue;
                }
                let (character, width) = reader.decode(offset_of(at)).ok_or(Miss::Cut)?;
                next = self
                    .fill_cell(target_of(cell), character)
                    .ok_or(Miss::Unusual)?;
                if next == STUCK {
                    break;
                }
                at += width - 1;
            }
            (cell, at) = (next, at + 1);
        }
        if at >= text.len() {
            return Err(Miss::Cut);
        } else if end == 0 || at - end > LONGEST_LOOK {
            return Err(Miss::Unusual);
        }
        Ok(Match {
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
    fn fill_start_cell(&self, state: LexStateId, spaces: usize, byte: u8) -> Option<()> {
        let mut from = self.states[usize::from(state)].cell;
        let mut is_plain = from & ACCEPTS == 0 && byte.is_ascii();
        if spaces > 0 {
            from = self.fill_cell(state, b' '.into())?;
            is_plain &= from & (SKIPS | ACCEPTS) == SKIPS;
        }
        let cell = match is_plain {
            true => self.fill_cell(target_of(from), byte.into())?,
            false => STUCK,
        };
        let start_cell = match cell & (ENDS | ACCEPTS | SKIPS) {
            _ if cell == STUCK => STUCK,
            flags if flags == ENDS | ACCEPTS => {
                u32::from(self.states[(cell / ROW) as usize].token) << TOKEN_SHIFT | ENDS
            }
            flags if flags & ENDS != 0 => STUCK,
            // If the bytes that the state loops on are padding, the start table must not take them for
            // text.
            _ if cell & LOOPS == 0 && self.state_of(cell).cell & LOOPS != 0 => STUCK,
            _ => cell,
        };
        self.start_cell(state, spaces, byte)
            .store(start_cell, Relaxed);
        Some(())
    }

    fn ascii_cell(&self, state: LexStateId, byte: u8) -> &AtomicU32 {
        &self.cells[usize::from(state) * ROW as usize + usize::from(byte)]
    }

    /// The cell for a character, unless it has yet to be learnt. It is kept, if the table has room for it.
    #[inline(never)]
    fn fill_cell(&self, state: LexStateId, character: i32) -> Option<u32> {
        let kept = matches!(character, 0..128).then(|| self.ascii_cell(state, character as u8));
        if let Some(cell @ 1..) = kept.map(|it| it.load(Relaxed)) {
            return (cell != OPAQUE).then_some(cell);
        }
        let dfa = self.dfa.as_ref()?;
        let class = u32::try_from(character).map_or(Dfa::UNDECODABLE, |c| dfa.class_of(c));
        let cell = self.cell(state, class)?;
        kept.inspect(|it| it.store(cell, Relaxed));
        Some(cell)
    }

    fn cell(&self, state: LexStateId, class: ClassId) -> Option<u32> {
        let edges = self.dfa.as_ref()?.edges_of(state.0);
        let edge = edges.get(edges.partition_point(|edge| edge.last_class < class));
        let Some(edge) = edge.filter(|edge| edge.first_class <= class) else {
            return Some(STUCK);
        };
        let cell = self.states[usize::from(edge.target)].cell;
        Some(if edge.skip == (cell & SKIPS != 0) {
            cell
        } else {
            (cell ^ SKIPS) & !LOOPS
        })
    }

    /// Reads one token through `reader`: in any encoding, across ranges and up to the end of input.
    /// The lexer must have a DFA.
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
            let state = target_of(cell);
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
            cell = match reader.is_at_end() {
                true => self.cell(state, Dfa::END_OF_INPUT)?,
                false => self.fill_cell(state, reader.character())?,
            };
            if cell == STUCK {
                dead_ends.stop(reader.position);
                return found;
            }
            reader.advance(cell & SKIPS != 0);
        }
    }
}
