//! A query's text from C, which need not be UTF-8, as the runtime takes it.
//!
//! Each byte that is not UTF-8 becomes one of the last 256 characters of Unicode, which are for private
//! use. So do the bytes of those characters themselves, so that nothing is lost.

const FIRST_ESCAPE: u32 = 0x10_FF00;
/// How much longer an escape is than its byte.
const GROWTH: usize = 3;

/// Where the escapes are in the bytes from C.
#[derive(Clone, Default)]
pub struct Escapes(Vec<usize>);

pub fn escape(source: &[u8]) -> (String, Escapes) {
    if let Ok(text) = str::from_utf8(source)
        && !source.contains(&0xF4)
    {
        return (text.to_owned(), Escapes::default());
    }
    let (mut text, mut escapes) = (String::new(), Vec::new());
    let mut push_escapes = |text: &mut String, bytes: &[u8]| {
        for &byte in bytes {
            escapes.push(text.len() - GROWTH * escapes.len());
            text.extend(char::from_u32(FIRST_ESCAPE + u32::from(byte)));
        }
    };
    for chunk in source.utf8_chunks() {
        for character in chunk.valid().chars() {
            match u32::from(character) {
                ..FIRST_ESCAPE => text.push(character),
                _ => push_escapes(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        push_escapes(&mut text, chunk.invalid());
    }
    (text, Escapes(escapes))
}

/// The bytes that a part of the escaped text stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len() + 1);
    for character in text.chars() {
        match u32::from(character).checked_sub(FIRST_ESCAPE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

impl Escapes {
    pub fn offset_in_text(&self, in_source: usize) -> usize {
        in_source + GROWTH * self.0.partition_point(|&at| at < in_source)
    }

    pub fn offset_in_source(&self, in_text: usize) -> usize {
        let is_before = |&at: &usize| self.offset_in_text(at) < in_text;
        in_text - GROWTH * self.0.partition_point(is_before)
    }
}
