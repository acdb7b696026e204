//! Decoding one character at a time.

/// What a lexer sees in place of bytes that do not decode.
const UNDECODABLE: i32 = -1;

/// Decodes text in an encoding other than UTF-8 and UTF-16.
pub trait Decode {
    /// The first code point of `bytes` and its length in bytes. The code point is -1 if they do not
    /// start with a whole, valid character.
    fn decode(bytes: &[u8]) -> (i32, u32);
}

/// How the bytes of a text stand for characters.
#[derive(Clone, Copy)]
pub enum Encoding<'a> {
    /// UTF-8.
    Utf8,
    /// UTF-16, with the low byte first.
    Utf16Le,
    /// UTF-16, with the high byte first.
    Utf16Be,
    /// Whatever this function says, in the manner of [`Decode::decode`].
    Custom(&'a dyn Fn(&[u8]) -> (i32, u32)),
}

impl Encoding<'_> {
    /// The most bytes that a character is taken to need.
    pub(crate) const MAX_WIDTH: u32 = 4;

    /// A code unit has two to this power of bytes.
    pub(crate) fn shift(self) -> u32 {
        matches!(self, Self::Utf16Le | Self::Utf16Be).into()
    }

    /// The first character of `bytes`, which are not empty, and its width, which is not 0.
    #[inline]
    pub(crate) fn decode(self, bytes: &[u8]) -> (i32, u32) {
        match self {
            Self::Utf8 => decode_utf8(bytes),
            Self::Utf16Le => decode_utf16(bytes, u16::from_le_bytes),
            Self::Utf16Be => decode_utf16(bytes, u16::from_be_bytes),
            Self::Custom(decode) => match decode(bytes) {
                (character @ 0.., width @ 1..) if width as usize <= bytes.len() => {
                    (character, width)
                }
                _ => (UNDECODABLE, 1),
            },
        }
    }

    /// Whether more bytes could make a difference to the first character of `bytes`.
    #[inline]
    pub(crate) fn may_be_cut(self, bytes: &[u8]) -> bool {
        let is_high_surrogate =
            |high_byte| bytes.get(high_byte).is_some_and(|it| it & 0xFC == 0xD8);
        bytes.len() < Self::MAX_WIDTH as usize
            && match self {
                _ if bytes.is_empty() => true,
                Self::Utf8 => str::from_utf8(bytes)
                    .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none()),
                Self::Utf16Le => bytes.len() < 2 || is_high_surrogate(1),
                Self::Utf16Be => bytes.len() < 2 || is_high_surrogate(0),
                Self::Custom(_) => self.decode(bytes).0 == UNDECODABLE,
            }
    }

    /// How many bytes at the start of `bytes` belong to a character that began before them. For a
    /// custom encoding there is no telling.
    pub(crate) fn rest_of_character(self, bytes: &[u8]) -> usize {
        let is_low_surrogate = |high_byte| bytes.get(high_byte).is_some_and(|it| it & 0xFC == 0xDC);
        match self {
            Self::Utf8 => (bytes.iter().take(3))
                .take_while(|&byte| byte & 0xC0 == 0x80)
                .count(),
            Self::Utf16Le => 2 * usize::from(is_low_surrogate(1)),
            Self::Utf16Be => 2 * usize::from(is_low_surrogate(0)),
            Self::Custom(_) => 0,
        }
    }
}

#[inline]
fn decode_utf8(bytes: &[u8]) -> (i32, u32) {
    if bytes[0].is_ascii() {
        return (bytes[0].into(), 1);
    }
    let width = bytes[0].leading_ones() as usize;
    let text = bytes
        .get(..width)
        .and_then(|bytes| str::from_utf8(bytes).ok());
    text.and_then(|text| text.chars().next())
        .map_or((UNDECODABLE, 1), |c| (c as i32, width as u32))
}

fn decode_utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> (i32, u32) {
    match char::decode_utf16(bytes.as_chunks().0.iter().map(|&pair| unit(pair))).next() {
        Some(Ok(character)) => (character as i32, character.len_utf16() as u32 * 2),
        Some(Err(error)) => (error.unpaired_surrogate().into(), 2),
        None => (UNDECODABLE, 1),
    }
}
