//! The memory through which values pass. There is one thread, and a callback may come back in, so each
//! function takes its arguments out before it calls one, and leaves its result last.

use std::cell::Cell;

use treewright::{InputEdit, Point, Range};

thread_local! {
    /// A few words of arguments or of a result, at an address that never changes.
    static SLOTS: Cell<[u32; 16]> = const { Cell::new([0; 16]) };
    static INPUT: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
    static OUTPUT: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn slots() -> *mut [u32; 16] {
    SLOTS.with(Cell::as_ptr)
}

/// The first slots.
#[inline]
pub fn get<const N: usize>() -> [u32; N] {
    SLOTS.with(|slots| std::array::from_fn(|index| slots.as_array_of_cells()[index].get()))
}

#[inline]
pub fn set<const N: usize>(words: [u32; N]) {
    SLOTS.with(|slots| {
        slots
            .as_array_of_cells()
            .iter()
            .zip(words)
            .for_each(|(slot, word)| slot.set(word))
    });
}

/// Makes room for an argument of this many words.
#[unsafe(no_mangle)]
extern "C" fn input(words: usize) -> *mut u32 {
    let mut input = vec![0; words];
    let start = input.as_mut_ptr();
    INPUT.set(input);
    start
}

/// Reads the argument that was written at [`input`].
pub struct Input(std::vec::IntoIter<u32>);

impl Input {
    pub fn take() -> Self {
        Self(INPUT.take().into_iter())
    }

    pub fn rest(&self) -> &[u32] {
        self.0.as_slice()
    }

    /// A string: its length in code units, and those.
    pub fn units(&mut self) -> Vec<u16> {
        let length = self.0.next().unwrap_or_default() as usize;
        let words = self.0.by_ref().take(length.div_ceil(2));
        let mut units = Vec::with_capacity(length + 1);
        words.for_each(|word| units.extend([word as u16, (word >> 16) as u16]));
        units.truncate(length);
        units
    }

    pub fn text(&mut self) -> String {
        String::from_utf16_lossy(&self.units())
    }
}

/// A result of any length. It lasts until the next one.
pub struct Output(pub Vec<u32>);

impl Output {
    /// A buffer that has grown past this many words is not used again.
    const MOST_KEPT: usize = 1 << 18;

    pub fn new() -> Self {
        let mut words = Some(OUTPUT.take())
            .filter(|it| it.capacity() <= Self::MOST_KEPT)
            .unwrap_or_default();
        words.clear();
        words.push(0);
        Self(words)
    }

    #[inline]
    pub fn word(&mut self, word: usize) -> &mut Self {
        self.0.push(word as u32);
        self
    }

    /// Its length in bytes, and its UTF-8.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let (whole, rest) = text.as_bytes().as_chunks();
        self.word(text.len())
            .0
            .extend(whole.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        self.0.extend(
            rest.iter()
                .rev()
                .map(|&byte| u32::from(byte))
                .reduce(|word, byte| word << 8 | byte),
        );
        self
    }

    pub fn range(&mut self, range: Range) -> &mut Self {
        let Range {
            start_byte,
            end_byte,
            start_point,
            end_point,
        } = range;
        self.word(start_byte)
            .word(start_point.row)
            .word(start_point.column);
        self.word(end_byte)
            .word(end_point.row)
            .word(end_point.column)
    }

    /// Their number, and each of them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        let at = self.0.len();
        self.word(0);
        self.0[at] = items.into_iter().map(|item| write(self, item)).count() as u32;
        self
    }

    /// Its address. The first word there says how many follow.
    pub fn finish(&mut self) -> *const u32 {
        self.0[0] = self.0.len() as u32 - 1;
        let start = self.0.as_ptr();
        OUTPUT.set(std::mem::take(&mut self.0));
        start
    }
}

/// Null for none.
pub fn optional_text(text: Option<&str>) -> *const u32 {
    text.map_or(std::ptr::null(), |text| Output::new().text(text).finish())
}

pub fn ranges(ranges: impl IntoIterator<Item = Range>) -> *const u32 {
    Output::new()
        .list(ranges, |output, range| _ = output.range(range))
        .finish()
}

pub fn point(row: u32, column: u32) -> Point {
    Point::new(row as usize, column as usize)
}

/// Both ends, each as a byte, a row and a column.
pub fn range([start, start_row, start_column, end, end_row, end_column]: [u32; 6]) -> Range {
    Range {
        start_byte: start as usize,
        end_byte: end as usize,
        start_point: point(start_row, start_column),
        end_point: point(end_row, end_column),
    }
}

/// The edit in the slots after a node's: the range that goes, and then the new end.
pub fn edit() -> InputEdit {
    let [_, _, _, _, _, old @ .., end, row, column] = get::<14>();
    let old = range(old);
    InputEdit {
        start_byte: old.start_byte,
        old_end_byte: old.end_byte,
        new_end_byte: end as usize,
        start_position: old.start_point,
        old_end_position: old.end_point,
        new_end_position: point(row, column),
    }
}
