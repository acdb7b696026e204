//! Other spellings of a JavaScript pattern, for when Tree-sitter's dialect has no reading of it.
//!
//! JavaScript allows more than Rust's syntax does: surrogate pairs, `\0`, `\cA`, needless escapes,
//! braces that count nothing, `[^]`, and a bare `[` in a class. Those are written out as plain
//! characters. All else is left as it is, and so means what it means in any other pattern.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::RangeInclusive;

type Range = RangeInclusive<u32>;

const HIGH: Range = 0xD800..=0xDBFF;
const LOW: Range = 0xDC00..=0xDFFF;
const LAST: u32 = char::MAX as u32;
const UNICODE_MARK: &str = "(?u)";
/// As deep as Rust's syntax allows.
const MAX_CLASS_DEPTH: usize = 250;

/// A short run of surrogates can stand for thousands of ranges.
const MAX_LENGTH: usize = 1 << 22;

/// The pattern itself; then respelt; and then respelt with classes that neither nest nor have
/// operators, as in JavaScript without the flag `v`.
pub(crate) fn spellings(source: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let respelt = [true, false].into_iter().filter_map(move |classes_nest| {
        let reader = Reader {
            rest: source,
            classes_nest,
            is_unicode: source.starts_with(UNICODE_MARK),
            has_groups: false,
        };
        reader.pattern().map(Cow::Owned)
    });
    [Cow::Borrowed(source)].into_iter().chain(respelt)
}

/// A pattern that has the flag `u` or `v`, marked so if that matters. With it, a class of surrogates
/// matches no half of a character. The mark means nothing in the dialect.
pub(crate) fn with_unicode_flag(source: &str) -> Option<String> {
    let mut codes = source
        .split("\\u")
        .skip(1)
        .filter_map(|rest| hex(rest.trim_start_matches('{'), 4));
    codes
        .any(is_surrogate)
        .then(|| format!("{UNICODE_MARK}{source}"))
}

enum Atom {
    /// A code point, which may be a surrogate.
    Char(u32),
    /// Something that needs no change.
    Text(String),
}

#[derive(Default)]
struct Class {
    negated: bool,
    /// What goes between the brackets.
    members: String,
    /// Rust's syntax cannot name these.
    surrogates: Vec<Range>,
}

struct Reader<'a> {
    rest: &'a str,
    classes_nest: bool,
    is_unicode: bool,
    /// Whether `\1` or `\k` could refer to a group.
    has_groups: bool,
}

impl<'a> Reader<'a> {
    fn pattern(mut self) -> Option<String> {
        let mut out = String::new();
        while !self.rest.is_empty() {
            if let Some(class) = self.class_or_surrogate() {
                out += &self.with_low_half(class?).text()?;
                if out.len() > MAX_LENGTH {
                    return None;
                }
            } else if let Some(length) = count_length(self.rest) {
                out += self.take(length);
            } else if self.rest.starts_with("(?<") && !self.rest[3..].starts_with(['=', '!']) {
                // Rust allows fewer names, and a name has no use here.
                self.take(self.rest.find('>')? + 1);
                self.has_groups = true;
                out.push('(');
            } else if self.eat("\\") {
                match self.escape(false)? {
                    Atom::Char(code) => push_char(&mut out, code),
                    Atom::Text(text) => out += &text,
                }
            } else {
                let next = self.next()?;
                self.has_groups |= next == '(' && !self.rest.starts_with('?');
                out.extend(matches!(next, '{' | '}').then_some('\\'));
                out.push(next);
            }
        }
        Some(out)
    }

    /// Gives `None` if neither comes next, and `Some(None)` if it is faulty.
    fn class_or_surrogate(&mut self) -> Option<Option<Class>> {
        if self.eat("[") {
            return Some(self.class(0));
        }
        let code = hex(self.rest.strip_prefix("\\u")?, 4).filter(|&code| is_surrogate(code))?;
        self.take(6);
        let mut class = Class::default();
        class.add(code, code);
        Some(Some(class))
    }

    /// Joins a class of high surrogates to the low ones that follow it.
    fn with_low_half(&mut self, high: Class) -> Class {
        let before = self.rest;
        if high.is_within(HIGH)
            && let Some(Some(low)) = self.class_or_surrogate()
            && low.is_within(LOW)
        {
            let mut joined = Class::default();
            let lows: Vec<u32> = LOW.filter(|&code| low.has_surrogate(code)).collect();
            for first in HIGH.filter(|&code| high.has_surrogate(code)) {
                for run in lows.chunk_by(|a, b| a + 1 == *b) {
                    joined.add(pair(first, run[0]), pair(first, run[run.len() - 1]));
                }
            }
            return joined;
        }
        self.rest = before;
        high
    }

    /// Reads on from just after a `[`.
    fn class(&mut self, depth: usize) -> Option<Class> {
        let mut class = Class {
            negated: self.eat("^"),
            ..Class::default()
        };
        while !self.eat("]") {
            match self.member(depth)? {
                Atom::Text(text) => class.members += &text,
                Atom::Char(first) => {
                    let before = self.rest;
                    let is_before_class = self.classes_nest && self.rest.starts_with("-[");
                    let is_range =
                        !self.rest.starts_with("-]") && !is_before_class && !self.is_at_operator();
                    match (is_range && self.eat("-")).then(|| self.member(depth)) {
                        Some(Some(Atom::Char(last))) if first <= last => class.add(first, last),
                        Some(None | Some(Atom::Char(_))) => return None,
                        // In `[a-\d]` the hyphen stands for itself.
                        Some(Some(Atom::Text(_))) | None => {
                            self.rest = before;
                            class.add(first, first);
                        }
                    }
                }
            }
        }
        if self.is_unicode {
            class.surrogates.clear();
        }
        Some(class)
    }

    fn member(&mut self, depth: usize) -> Option<Atom> {
        let posix_length = |text: &str| {
            let name = text.strip_prefix("[:")?;
            let after = name.trim_start_matches(|c: char| c == '^' || c.is_ascii_lowercase());
            Some(text.len() - after.strip_prefix(":]")?.len())
        };
        if self.is_at_operator() {
            return Some(Atom::Text(self.take(2).to_owned()));
        }
        if let Some(length) = posix_length(self.rest).filter(|_| self.classes_nest) {
            return Some(Atom::Text(self.take(length).to_owned()));
        }
        Some(match self.next()? {
            '[' if self.classes_nest => {
                let inner = (depth < MAX_CLASS_DEPTH).then(|| self.class(depth + 1))??;
                Atom::Text(inner.text()?)
            }
            '\\' => self.escape(true)?,
            other => Atom::Char(other.into()),
        })
    }

    fn is_at_operator(&self) -> bool {
        self.classes_nest && matches!(self.rest.get(..2), Some("&&" | "--" | "~~"))
    }

    /// Reads on from just after a backslash.
    fn escape(&mut self, in_class: bool) -> Option<Atom> {
        let escape = self.rest;
        let letter = self.next()?;
        let code = match letter {
            'p' | 'P' | 'x' | 'u' | 'U' if self.rest.starts_with('{') => {
                let braces = self.take(self.rest.find('}')? + 1);
                match u32::from_str_radix(&braces[1..braces.len() - 1], 16) {
                    Ok(code @ ..=LAST) if !matches!(letter, 'p' | 'P') => {
                        Some(code).filter(|&code| in_class || !is_surrogate(code))?
                    }
                    _ => return Some(Atom::Text(format!("\\{letter}{braces}"))),
                }
            }
            // Neither strings in a class nor references to groups can be respelt.
            'q' if in_class && self.rest.starts_with('{') => return None,
            'k' | '1'..='9' if !in_class && self.has_groups => return None,
            'p' | 'P' | 'd' | 'D' | 's' | 'S' | 'w' | 'W' => {
                return Some(Atom::Text(format!("\\{letter}")));
            }
            'b' | 'B' | 'A' | 'z' if !in_class => return Some(Atom::Text(format!("\\{letter}"))),
            'x' | 'u' | 'U' => self.hex_escape(letter).unwrap_or(letter.into()),
            '0'..='7' => {
                let most = if letter < '4' { 3 } else { 2 };
                let digits = escape
                    .bytes()
                    .take(most)
                    .take_while(|digit| matches!(digit, b'0'..=b'7'));
                self.rest = escape;
                u32::from_str_radix(self.take(digits.count()), 8).ok()?
            }
            'c' if self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                u32::from(self.next()?) % 32
            }
            'c' => return None,
            _ => match "abtnvfr".find(letter) {
                Some(position) => 7 + position as u32,
                None => letter.into(),
            },
        };
        Some(Atom::Char(code))
    }

    fn hex_escape(&mut self, letter: char) -> Option<u32> {
        let digits = match letter {
            'x' => 2,
            'u' => 4,
            _ => 8,
        };
        let code = hex(self.rest, digits).filter(|&code| code <= LAST)?;
        self.take(digits);
        match self.rest.strip_prefix("\\u").and_then(|next| hex(next, 4)) {
            Some(low) if HIGH.contains(&code) && LOW.contains(&low) => {
                self.take(6);
                Some(pair(code, low))
            }
            _ => Some(code),
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.take(next.len_utf8());
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        rest.inspect(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}

impl Class {
    fn add(&mut self, first: u32, last: u32) {
        let (lowest, highest) = (*HIGH.start(), *LOW.end());
        for part in [first..=last.min(lowest - 1), first.max(highest + 1)..=last] {
            if !part.is_empty() {
                push_char(&mut self.members, *part.start());
                self.members.push('-');
                push_char(&mut self.members, *part.end());
            }
        }
        let surrogates = first.max(lowest)..=last.min(highest);
        self.surrogates
            .extend(Some(surrogates).filter(|range| !range.is_empty()));
    }

    fn has_surrogate(&self, code: u32) -> bool {
        self.surrogates.iter().any(|range| range.contains(&code))
    }

    fn is_within(&self, half: Range) -> bool {
        let is_inside = |range: &Range| half.contains(range.start()) && half.contains(range.end());
        !self.negated
            && self.members.is_empty()
            && !self.surrogates.is_empty()
            && self.surrogates.iter().all(is_inside)
    }

    /// Gives nothing for a class that has only some of the surrogates, and so half of a character.
    fn text(mut self) -> Option<String> {
        let covers = |half: Range| {
            let mut ranges = self.surrogates.iter();
            ranges.any(|range| range.contains(half.start()) && range.contains(half.end()))
        };
        if covers(HIGH) && covers(LOW) {
            self.add(0x10000, LAST);
        } else if !self.surrogates.is_empty() {
            return None;
        }
        if self.members.is_empty() {
            self.negated = !self.negated;
            self.add(0, LAST);
        }
        let negation = if self.negated { "^" } else { "" };
        Some(format!("[{negation}{}]", self.members))
    }
}

/// The length of the `{2}`, `{2,}` or `{2,3}` with which `text` begins.
fn count_length(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let rest = text
        .strip_prefix('{')?
        .strip_prefix(is_digit)?
        .trim_start_matches(is_digit);
    let rest = rest
        .strip_prefix(',')
        .unwrap_or(rest)
        .trim_start_matches(is_digit);
    Some(text.len() - rest.strip_prefix('}')?.len())
}

fn hex(text: &str, digits: usize) -> Option<u32> {
    let digits = text
        .get(..digits)
        .filter(|digits| !digits.starts_with('+'))?;
    u32::from_str_radix(digits, 16).ok()
}

fn is_surrogate(code: u32) -> bool {
    HIGH.contains(&code) || LOW.contains(&code)
}

fn pair(high: u32, low: u32) -> u32 {
    0x10000 + ((high - HIGH.start()) << 10) + (low - LOW.start())
}

fn push_char(out: &mut String, code: u32) {
    let _ = write!(out, "\\x{{{code:X}}}");
}
