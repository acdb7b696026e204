//! A cursor over the included text, one character at a time, that doubles as a C `TSLexer`.
//!
//! Nearly every character is ASCII, in the middle of a stretch that is at hand, indexed
//! and included. The reader keeps the bounds of that stretch, its *window*, and inside it a step is one
//! comparison and one load. Everything else goes through [`Reader::locate`]. For UTF-8 the window shows the
//! text itself, and for other encodings the source's narrow copy of it.
//!
//! The window is a raw pointer, since it points into a buffer that the reader owns. Asking the source
//! for a slice each time took 4% more instructions for a parse, over nine languages, and 1% to 2% more time.

use super::encoding::Encoding;
use super::scanner_log;
use super::source::{LEAST_WINDOW, Source};
use super::table::MIN_LOOKAHEAD;
use crate::language::abi::{RawLexer, ignore_log};
use crate::position::Position;

const BYTE_ORDER_MARK: i32 = 0xFEFF;
const UNMARKED: u32 = u32::MAX;

#[repr(C)]
pub(crate) struct Reader<'a> {
    /// Comes first, so that the callbacks can get from it to the reader.
    raw: RawLexer,
    pub position: u32,
    /// The width of the current character; 0 at the end of the input.
    width: u32,
    token_start: u32,
    token_end: u32,
    /// The address that offset 0 would have. Only `window_start..limit` may be read. Whatever can move the
    /// source's buffer closes the window, which `locate` opens afresh.
    address_of_zero: *const u8,
    /// An offset is shifted right by this much to give an index into the window.
    shift: u32,
    /// Whether all ranges start and end at whole code units. If not, the window stays closed.
    is_aligned: bool,
    window_start: u32,
    limit: u32,
    /// How many offsets from `window_start` on have [`MIN_LOOKAHEAD`] bytes of the window after them.
    min_lookahead_count: u32,
    /// The start of the current range, and the end of the one before, where a token that ends here
    /// really ends.
    range_start: u32,
    previous_range_end: u32,
    /// Whether a scanner has asked for the column since this was last cleared.
    pub column_used: bool,
    /// The last column worked out: its line's start, its offset, and the column.
    known_column: (u32, u32, u32),
    source: Source<'a>,
    /// What a scanner has logged, and the logger has yet to hear.
    pub messages: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let shift = source.encoding.shift();
        let mut bounds = source
            .ranges
            .iter()
            .flat_map(|range| [range.start.byte, range.end.byte]);
        Self {
            shift,
            is_aligned: shift == 0 || bounds.all(|byte| byte % 2 == 0 || byte == u32::MAX),
            raw: RawLexer {
                lookahead: 0,
                result_symbol: 0,
                advance: if shift == 0 {
                    advance::<true>
                } else {
                    advance::<false>
                },
                mark_end,
                get_column,
                is_at_included_range_start,
                eof,
                log: ignore_log,
            },
            position: 0,
            width: 0,
            token_start: 0,
            token_end: UNMARKED,
            address_of_zero: std::ptr::null(),
            window_start: 0,
            limit: 0,
            min_lookahead_count: 0,
            range_start: 0,
            previous_range_end: 0,
            column_used: false,
            known_column: (0, 0, 0),
            source,
            messages: Vec::new(),
        }
    }

    /// Has what a scanner logs added to [`Self::messages`].
    pub fn keep_messages(&mut self) {
        self.raw.log = scanner_log::keep;
    }

    pub fn source(&self) -> &Source<'a> {
        &self.source
    }

    /// The `TSLexer` to hand to C code, which may use it until the reader is next touched.
    pub fn as_raw(&mut self) -> *mut RawLexer {
        std::ptr::from_mut(self).cast()
    }

    pub fn character(&self) -> i32 {
        self.raw.lookahead
    }

    pub fn result_symbol(&self) -> u16 {
        self.raw.result_symbol
    }

    pub fn is_at_end(&self) -> bool {
        self.width == 0
    }

    #[inline]
    pub fn is_utf8(&self) -> bool {
        matches!(self.source.encoding, Encoding::Utf8)
    }

    /// How far an offset is shifted right to give an index into the window. With `BYTES`, here and below,
    /// the caller knows that this is 0.
    #[inline(always)]
    pub fn shift<const BYTES: bool>(&self) -> u32 {
        debug_assert!(!BYTES || self.shift == 0);
        if BYTES { 0 } else { self.shift }
    }

    /// The window's bytes from `at` on. It is empty if `at` lies outside.
    #[inline]
    pub fn window(&self, at: u32) -> &[u8] {
        self.window_as::<false>(at)
    }

    #[inline(always)]
    pub fn window_as<const BYTES: bool>(&self, at: u32) -> &[u8] {
        if at < self.window_start || at >= self.limit {
            return &[];
        }
        let length = (self.limit - at) >> self.shift::<BYTES>();
        // SAFETY: `at..limit` lies inside the window, which cannot move while `self` is borrowed.
        unsafe { std::slice::from_raw_parts(self.address_of::<BYTES>(at), length as usize) }
    }

    #[inline(always)]
    fn address_of<const BYTES: bool>(&self, at: u32) -> *const u8 {
        self.address_of_zero
            .wrapping_add((at >> self.shift::<BYTES>()) as usize)
    }

    /// The window's next bytes from `at` on, if there are enough for the start table.
    #[inline(always)]
    pub fn min_lookahead<const BYTES: bool>(&self, at: u32) -> Option<&[u8; MIN_LOOKAHEAD]> {
        // SAFETY: that many bytes from `at` on lie inside the window, as in `window`.
        (at.wrapping_sub(self.window_start) < self.min_lookahead_count)
            .then(|| unsafe { &*self.address_of::<BYTES>(at).cast() })
    }

    /// The character at an offset in the window, and how many of the window's bytes stand for it, unless it
    /// may be cut.
    #[inline(never)]
    pub fn decode(&self, at: u32) -> Option<(i32, usize)> {
        let (bytes, encoding) = (self.source.held(at), self.source.encoding);
        let (character, width) = (!encoding.may_be_cut(bytes)).then(|| encoding.decode(bytes))?;
        Some((character, (width >> self.shift).max(1) as usize))
    }

    /// How many of the window's bytes from `at` on stand for whole characters beyond ASCII. For a custom
    /// encoding there is no quick way to tell, so it says none.
    #[inline(never)]
    pub fn run_beyond_ascii(&self, at: u32) -> usize {
        let text = self.window(at);
        // A long run goes in pieces, so that bad bytes in it cannot make this quadratic.
        let run = &text[..text
            .iter()
            .take(64)
            .take_while(|byte| !byte.is_ascii())
            .count()];
        match self.source.encoding {
            Encoding::Utf8 => {
                str::from_utf8(run).map_or_else(|error| error.valid_up_to(), str::len)
            }
            Encoding::Utf16Le | Encoding::Utf16Be => run.len(),
            Encoding::Custom(_) => 0,
        }
    }

    /// Goes to `at`, or to the first included byte after it.
    #[inline]
    pub fn seek(&mut self, at: u32) {
        match self.window(at).first() {
            Some(&byte) if byte.is_ascii() => self.arrive(at, byte.into(), 1 << self.shift),
            _ => self.locate(at),
        }
    }

    #[inline]
    fn arrive(&mut self, at: u32, character: i32, width: u32) {
        self.position = at;
        self.raw.lookahead = character;
        self.width = width;
    }

    #[cold]
    fn locate(&mut self, at: u32) {
        let ranges = self.source.ranges;
        let mut index = ranges.partition_point(|range| range.end.byte <= at);
        while ranges
            .get(index)
            .is_some_and(|range| range.start.byte == range.end.byte)
        {
            index += 1;
        }
        self.close_window();
        let Some(range) = ranges.get(index) else {
            let end = ranges[ranges.len() - 1].end.byte;
            self.source.index_to(end);
            return self.arrive_at_end(end);
        };
        let at = at.max(range.start.byte);
        self.source.prepare(at, range.end.byte);
        let rest = self.source.held(at);
        if rest.is_empty() {
            return self.arrive_at_end(at);
        }
        let (character, width) = self.source.encoding.decode(rest);
        self.range_start = range.start.byte;
        self.previous_range_end = index
            .checked_sub(1)
            .map_or(range.start, |i| ranges[i].end)
            .byte;
        let (base, bytes) = self.source.window();
        let (shift, unit) = (self.shift, 1 << self.shift);
        if base <= at && self.is_aligned && (base | at) & (unit - 1) == 0 {
            self.address_of_zero = bytes.as_ptr().wrapping_sub((base >> shift) as usize);
            // A token that starts on a range's first byte, or at a byte order mark, needs care.
            self.window_start = base.max(range.start.byte + 1);
            self.limit = (base + ((bytes.len() as u32) << shift)).min(range.end.byte) & !(unit - 1);
            self.min_lookahead_count = self
                .limit
                .saturating_sub(self.window_start)
                .saturating_sub(MIN_LOOKAHEAD as u32 * unit - 1);
        }
        self.arrive(at, character, width);
    }

    /// Opens the window at `at`, as far as lines are indexed at a time.
    #[inline]
    pub fn widen(&mut self, at: u32) {
        if self.window(at).len() << self.shift < LEAST_WINDOW as usize {
            self.locate(at);
        }
    }

    /// Makes the window from `at` on twice as long, and says whether it has grown.
    #[cold]
    pub fn grow_window(&mut self, at: u32) -> bool {
        let length = (self.window(at).len() as u32) << self.shift;
        let next = self
            .source
            .ranges
            .partition_point(|range| range.end.byte <= at);
        let Some(range) = self.source.ranges.get(next).filter(|_| length > 0) else {
            return false;
        };
        self.close_window();
        self.source.index_to(
            at.saturating_add(length.saturating_mul(2))
                .min(range.end.byte),
        );
        self.locate(at);
        (self.window(at).len() as u32) << self.shift > length
    }

    fn close_window(&mut self) {
        (self.window_start, self.limit, self.min_lookahead_count) = (0, 0, 0);
    }

    fn arrive_at_end(&mut self, at: u32) {
        (self.range_start, self.previous_range_end) = (UNMARKED, UNMARKED);
        self.arrive(at, 0, 0);
    }

    /// Starts a token at `at`.
    #[inline]
    pub fn begin(&mut self, at: u32) {
        self.begin_as::<false>(at);
    }

    #[inline(always)]
    pub fn begin_as<const BYTES: bool>(&mut self, at: u32) {
        match self.window_as::<BYTES>(at).first() {
            Some(&byte) if byte.is_ascii() => {
                self.arrive(at, byte.into(), 1 << self.shift::<BYTES>());
                self.token_start = at;
            }
            _ => self.begin_slowly(at),
        }
        self.token_end = UNMARKED;
        self.raw.result_symbol = 0;
    }

    #[cold]
    fn begin_slowly(&mut self, at: u32) {
        self.locate(at);
        if self.position == 0 && self.character() == BYTE_ORDER_MARK {
            self.advance(true);
        }
        self.token_start = self.position;
    }

    /// The first included offset from `at` on. Going there consumes nothing, unlike going past a byte
    /// order mark.
    pub fn first_included(&self, at: u32) -> u32 {
        let ranges = self.source.ranges;
        let ahead = &ranges[ranges.partition_point(|range| range.end.byte <= at)..];
        match ahead.iter().find(|range| range.start.byte < range.end.byte) {
            Some(range) => at.max(range.start.byte),
            None => ranges[ranges.len() - 1].end.byte,
        }
    }

    /// Moves past the current character. With `skip`, the token starts after it.
    #[inline]
    pub fn advance(&mut self, skip: bool) {
        self.advance_as::<false>(skip);
    }

    #[inline(always)]
    fn advance_as<const BYTES: bool>(&mut self, skip: bool) {
        let next = self.position + self.width;
        // SAFETY: `next` is below the limit, and past the current character, which is in the window or
        // just before its start.
        let byte = (next < self.limit).then(|| unsafe { *self.address_of::<BYTES>(next) });
        match byte {
            Some(byte) if byte.is_ascii() => {
                self.arrive(next, byte.into(), 1 << self.shift::<BYTES>());
                self.token_start = if skip { next } else { self.token_start };
            }
            _ => self.advance_slowly(skip),
        }
    }

    #[cold]
    #[inline(never)]
    fn advance_slowly(&mut self, skip: bool) {
        if !self.is_at_end() {
            let next = self.position + self.width;
            match (next < self.limit).then(|| self.decode(next)).flatten() {
                Some((character, width)) => {
                    self.arrive(next, character, (width as u32) << self.shift)
                }
                None => self.locate(next),
            }
            self.token_start = if skip {
                self.position
            } else {
                self.token_start
            };
        }
    }

    #[inline]
    pub fn mark_end(&mut self) {
        let at_seam = self.position == self.range_start;
        self.token_end = if at_seam {
            self.previous_range_end
        } else {
            self.position
        };
    }

    /// The start and end of the token that has been read.
    #[inline]
    pub fn finish(&mut self) -> (u32, u32) {
        if self.token_end == UNMARKED {
            self.mark_end();
        }
        (self.token_start.min(self.token_end), self.token_end)
    }

    /// Where a token without any text lies if it comes at `at`, which may be between ranges.
    pub fn nearest_included(&mut self, at: u32) -> u32 {
        self.seek(at);
        self.mark_end();
        self.token_end
    }

    /// Leaves the text before `position` unread, and notes the lines up to `until`.
    pub fn skip_to(&mut self, position: Position, until: u32) {
        self.source.skip_to(position);
        self.source.index_to(until);
        self.close_window();
        self.position = until;
    }

    /// The bytes of a stretch of included text, or fewer if the text ends before that does.
    #[cfg(feature = "repair")]
    pub fn copy(&mut self, bytes: std::ops::Range<u32>) -> Vec<u8> {
        let mut copy = Vec::new();
        while let missing @ 1.. = bytes.len() - copy.len() {
            let at = bytes.start + copy.len() as u32;
            self.locate(at);
            match self.source.held(at) {
                [] => break,
                held => copy.extend_from_slice(&held[..held.len().min(missing)]),
            }
        }
        copy
    }

    /// How many included characters precede `at` on its line.
    pub fn column_at(&mut self, at: u32) -> u32 {
        let point = self.source.point(at);
        let line = at.saturating_sub(point.column);
        self.source.revisited = (Position { byte: line, point }, at);
        let (from, column) = match self.known_column {
            (known_line, from, column) if known_line == line => (from, column),
            _ => (line, 0),
        };
        let (resume, was_at_end) = (self.position, self.is_at_end());
        self.seek(from.min(at));
        let mut between = 0;
        while self.position < from.max(at) && !self.is_at_end() {
            between += u32::from(self.position > 0 || self.character() != BYTE_ORDER_MARK);
            self.advance(false);
        }
        let column = if from <= at {
            column + between
        } else {
            column.saturating_sub(between)
        };
        self.known_column = (line, at, column);
        if was_at_end {
            self.locate(resume)
        } else {
            self.seek(resume)
        }
        column
    }
}

// SAFETY, for all that follow: C code calls these only with the pointer from `Reader::as_raw`.

unsafe extern "C-unwind" fn advance<const BYTES: bool>(raw: *mut RawLexer, skip: bool) {
    // SAFETY: see above.
    unsafe { &mut *raw.cast::<Reader<'_>>() }.advance_as::<BYTES>(skip);
}

unsafe extern "C-unwind" fn mark_end(raw: *mut RawLexer) {
    // SAFETY: see above.
    unsafe { &mut *raw.cast::<Reader<'_>>() }.mark_end();
}

unsafe extern "C-unwind" fn get_column(raw: *mut RawLexer) -> u32 {
    // SAFETY: see above.
    let reader = unsafe { &mut *raw.cast::<Reader<'_>>() };
    reader.column_used = true;
    reader.column_at(reader.position)
}

unsafe extern "C-unwind" fn is_at_included_range_start(raw: *const RawLexer) -> bool {
    // SAFETY: see above.
    let reader = unsafe { &*raw.cast::<Reader<'_>>() };
    reader.position == reader.range_start
}

unsafe extern "C-unwind" fn eof(raw: *const RawLexer) -> bool {
    // SAFETY: see above.
    unsafe { &*raw.cast::<Reader<'_>>() }.is_at_end()
}
