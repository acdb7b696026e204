//! Regexes that are a row of character classes, each perhaps optional or repeated, as an automaton with
//! a bit for each class.
//!
//! Only what is plainly such a row, in ASCII, is read here. All else is left to the regex engine, which
//! also decides what is valid.

use std::sync::OnceLock;

use regex_automata::meta::Regex;

use super::text_test::compile;

/// A bit for each ASCII character.
type Class = u128;

const DIGIT: Class = range(b'0', b'9');
const WORD: Class = DIGIT | range(b'a', b'z') | range(b'A', b'Z') | 1 << b'_';
const SPACE: Class = range(b'\t', b'\r') | 1 << b' ';

#[derive(Debug)]
pub(crate) struct Row {
    /// The classes that each ASCII character is in.
    classes: [u32; 128],
    optional: u32,
    repeated: u32,
    /// The bit after the last class.
    end: u32,
    is_anchored: [bool; 2],
    /// Texts that are not ASCII are left to the regex, which is compiled for the first of them.
    source: Box<str>,
    regex: OnceLock<Option<Regex>>,
    /// As a pointer, it is linked only into programs that make a row.
    compile: fn(&str) -> Option<Regex>,
}

impl Row {
    pub fn new(source: &str) -> Option<Self> {
        let mut rest = Some(source.as_bytes()).filter(|bytes| bytes.is_ascii())?;
        let mut row = Self {
            classes: [0; 128],
            optional: 0,
            repeated: 0,
            end: 1,
            is_anchored: [take(&mut rest, b'^'), false],
            source: source.into(),
            regex: OnceLock::new(),
            compile: |source| compile(source).ok(),
        };
        while !rest.is_empty() {
            if take(&mut rest, b'$') {
                row.is_anchored[1] = true;
                continue;
            }
            let class = read_class(&mut rest)?;
            let quantifier = b"?*+".iter().find(|&&sign| take(&mut rest, sign));
            if matches!(quantifier, Some(b'?' | b'*')) {
                row.optional |= row.end;
            }
            if matches!(quantifier, Some(b'*' | b'+')) {
                row.repeated |= row.end;
            }
            // Nothing follows the end of the text.
            row.push(if row.is_anchored[1] { 0 } else { class })?;
        }
        Some(row)
    }

    /// `None` if the row is full.
    fn push(&mut self, mut class: Class) -> Option<()> {
        while class != 0 {
            self.classes[class.trailing_zeros() as usize] |= self.end;
            class &= class - 1;
        }
        self.end = self.end.checked_mul(2)?;
        Some(())
    }

    /// Adds what can be reached by skipping optional classes: a carry runs through each run of them.
    #[inline]
    fn with_skips(&self, next: u32) -> u32 {
        next | (((next & self.optional) + self.optional) ^ self.optional)
    }

    #[inline]
    pub fn matches(&self, text: &[u8]) -> bool {
        let restart = u32::from(!self.is_anchored[0]);
        let early_end = if self.is_anchored[1] { 0 } else { self.end };
        let mut next = self.with_skips(1);
        for &byte in text {
            if next == 0 || next & early_end != 0 {
                break;
            }
            let Some(classes) = self.classes.get(usize::from(byte)) else {
                return self.matches_unicode(text);
            };
            let taken = next & classes;
            next = self.with_skips(taken << 1 | taken & self.repeated | restart);
        }
        next & self.end != 0
    }

    #[cold]
    fn matches_unicode(&self, text: &[u8]) -> bool {
        let regex = self.regex.get_or_init(|| (self.compile)(&self.source));
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

const fn range(first: u8, last: u8) -> Class {
    Class::MAX << first & Class::MAX >> (127 - last)
}

fn take(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte])
        .map(|after| *rest = after)
        .is_some()
}

fn read_class(rest: &mut &[u8]) -> Option<Class> {
    match *rest.split_off_first()? {
        b'\\' => read_escape(rest),
        b'[' => read_brackets(rest),
        b'.' => Some(!(1 << b'\n')),
        b'+' | b'*' | b'?' | b'(' | b')' | b'|' | b']' | b'{' | b'}' | b'^' => None,
        literal => Some(1 << literal),
    }
}

fn read_escape(rest: &mut &[u8]) -> Option<Class> {
    let letter = *rest.split_off_first()?;
    let class = match letter.to_ascii_lowercase() {
        b'd' => DIGIT,
        b'w' => WORD,
        b's' => SPACE,
        // These are the edges of words.
        b'<' | b'>' => return None,
        _ => return letter.is_ascii_punctuation().then(|| 1 << letter),
    };
    Some(if letter.is_ascii_uppercase() {
        !class
    } else {
        class
    })
}

fn read_brackets(rest: &mut &[u8]) -> Option<Class> {
    let (is_negated, mut class) = (take(rest, b'^'), 0);
    loop {
        class |= match (*rest.split_off_first()?, *rest) {
            (b']', _) if class != 0 => return Some(if is_negated { !class } else { class }),
            (b'\\', _) => read_escape(rest)?,
            (b'-', [b']', ..]) => 1 << b'-',
            // Doubled, some of these are operators.
            (b'[' | b']' | b'-' | b'&' | b'~', _) => return None,
            (first, &[b'-', last, ref after @ ..])
                if first <= last && last.is_ascii_alphanumeric() =>
            {
                *rest = after;
                range(first, last)
            }
            (literal, _) => 1 << literal,
        };
    }
}
