//! Parsers. The text stays in JavaScript, and is copied in as far as it is read.

use std::arch::wasm32::{u16x8_extend_high_u8x16, u16x8_extend_low_u8x16, v128};
use std::cell::UnsafeCell;
use std::mem::transmute;
use std::slice;

use treewright::raw::HeldTree;
use treewright::{Language, LogType, ParseOptions, ParseState, Parser, Point};

use crate::{exchange, host};

/// After a jump, few code units are asked for, since a reparse soon jumps again and the runtime would drop the rest.
const FIRST_PIECE: usize = 32;
const LARGEST_PIECE: usize = 16 << 10;

thread_local! {
    /// What the host has written, and that as UTF-16 if it was ASCII.
    static PIECES: [UnsafeCell<[u16; LARGEST_PIECE]>; 2] = const { [const { UnsafeCell::new([0; LARGEST_PIECE]) }; 2] };
}

#[unsafe(no_mangle)]
extern "C" fn parser_new() -> Box<Parser> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn parser_delete(_: Box<Parser>) {}

#[unsafe(no_mangle)]
extern "C" fn parser_set_language(parser: &mut Parser, language: &Language) -> bool {
    parser.set_language(language).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn parser_reset(parser: &mut Parser) {
    parser.reset();
}

/// Takes ranges from the input, or none. False if they are out of order.
#[unsafe(no_mangle)]
extern "C" fn parser_set_ranges(parser: &mut Parser) -> bool {
    let ranges = Vec::from_iter(
        exchange::Input::take()
            .rest()
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(exchange::range),
    );
    parser.set_included_ranges(&ranges).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn parser_ranges(parser: &Parser) -> *const u32 {
    exchange::ranges(parser.included_ranges())
}

#[unsafe(no_mangle)]
extern "C" fn parser_set_logging(parser: &mut Parser, is_on: bool) {
    // SAFETY: the host only reads the message.
    let log = |kind, message: &str| unsafe {
        host::log(kind == LogType::Lex, message.as_ptr(), message.len())
    };
    parser.set_logger(is_on.then(|| Box::new(log) as _));
}

/// # Safety
/// `old` must be null or a tree. It is no reference, since a callback may delete it.
#[unsafe(no_mangle)]
unsafe extern "C" fn parser_parse(
    parser: &mut Parser,
    old: *const HeldTree,
    is_watched: bool,
) -> Option<Box<HeldTree>> {
    // SAFETY: passed on to the caller.
    let old = unsafe { old.as_ref() }.map(|held| held.get().clone());
    let (mut next, mut most) = (
        0,
        if old.is_some() {
            FIRST_PIECE / 2
        } else {
            LARGEST_PIECE
        },
    );
    let mut read = |index, point: Point| {
        most = if index == next {
            (2 * most).min(LARGEST_PIECE)
        } else {
            FIRST_PIECE
        };
        let (narrow, wide) = PIECES.with(|it| (it[0].get().cast(), it[1].get()));
        // SAFETY: the host writes no more than there is room for. The runtime copies a piece before it calls
        // anything else.
        let piece: &[u16] = unsafe {
            match host::read(index, point.row, point.column, narrow, most) {
                count @ 0.. => slice::from_raw_parts(narrow, count as usize),
                count => widen(&*narrow.cast(), count.unsigned_abs(), &mut *wide),
            }
        };
        next = index + piece.len();
        piece
    };
    let mut watch = |state: &ParseState| host::flow(state.current_byte_offset(), state.has_error());
    let options = is_watched.then(|| ParseOptions::new().progress_callback(&mut watch));
    let tree = parser.parse_utf16_le_with_options(&mut read, old.as_ref(), options)?;
    Some(Box::new(HeldTree::new(tree)))
}

fn widen<'a>(
    ascii: &[u8; LARGEST_PIECE],
    count: usize,
    units: &'a mut [u16; LARGEST_PIECE],
) -> &'a [u16] {
    let pairs = units
        .as_chunks_mut::<16>()
        .0
        .iter_mut()
        .zip(ascii.as_chunks::<16>().0);
    for (wide, &narrow) in pairs.take(count.div_ceil(16)) {
        // SAFETY: any 16 bytes are a vector, and the other way round.
        *wide = unsafe {
            let bytes = transmute::<[u8; 16], v128>(narrow);
            transmute::<[v128; 2], [u16; 16]>([
                u16x8_extend_low_u8x16(bytes),
                u16x8_extend_high_u8x16(bytes),
            ])
        };
    }
    &units[..count]
}
