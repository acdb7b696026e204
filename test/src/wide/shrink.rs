//! Making a text as short as it can be while it still shows a fault.

use anyhow::Result;

/// How many shorter texts are tried.
const TRIES: usize = 3000;

/// Deletes ever shorter stretches of the text, and keeps each deletion after which `is_faulty`.
pub(super) fn shrink(
    text: &[u8],
    mut is_faulty: impl FnMut(&[u8]) -> Result<bool>,
) -> Result<Vec<u8>> {
    let mut text = text.to_vec();
    let mut tries = 0;
    let mut length = text.len().div_ceil(2);
    let mut size_before = text.len();
    while length > 0 && tries < TRIES {
        // Long stretches are tried side by side, and short ones at every byte.
        let stride = if length > 16 { length } else { 1 };
        let mut start = 0;
        while start + length <= text.len() && tries < TRIES {
            let shorter = [&text[..start], &text[start + length..]].concat();
            let splits_character =
                str::from_utf8(&shorter).is_err() && str::from_utf8(&text).is_ok();
            tries += 1;
            if !splits_character && is_faulty(&shorter)? {
                text = shorter;
            } else {
                start += stride;
            }
        }
        length = if length > 12 {
            length.div_ceil(2).max(12)
        } else {
            length - 1
        };
        if length == 0 && text.len() < size_before {
            (length, size_before) = (text.len().min(12), text.len());
        }
    }
    // Texts that differ only in their names then come out the same.
    for index in 0..text.len().min(TRIES) {
        let mut plainer = text.clone();
        plainer[index] = b'a';
        let is_stray_byte = !text[index].is_ascii() && str::from_utf8(&text).is_err();
        let may_change = text[index].is_ascii_alphanumeric() || is_stray_byte;
        if may_change && plainer != text && is_faulty(&plainer)? {
            text = plainer;
        }
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_only_what_the_fault_needs() {
        let text = format!("{}(é{}){}", "a".repeat(90), "b".repeat(200), "c".repeat(50));
        let is_faulty = |it: &[u8]| Ok([b'(', 0xC3, b')'].iter().all(|byte| it.contains(byte)));
        assert_eq!(
            super::shrink(text.as_bytes(), is_faulty).unwrap(),
            "(é)".as_bytes()
        );
    }
}
