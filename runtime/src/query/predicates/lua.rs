//! Lua's patterns, as regexes over bytes.

use std::fmt::Write;

/// The regex that matches where Lua's `string.find` finds `pattern`. The error is a sentence.
pub(super) fn regex_of(pattern: &str) -> Result<String, &'static str> {
    let (mut regex, mut rest) = (String::from("(?s-u)"), pattern.as_bytes());
    // Without these, `string.find` looks for the plain text, which may then have a `)`.
    if !pattern.contains(['^', '$', '*', '+', '?', '.', '(', '[', '%', '-']) {
        return Ok(pattern
            .bytes()
            .map(literal)
            .fold(regex, |all, one| all + &one));
    }
    if let Some(after) = rest.strip_prefix(b"^") {
        regex.push('^');
        rest = after;
    }
    let mut open_captures = 0_usize;
    while let Some(&first) = rest.split_off_first() {
        match (first, rest) {
            (b'$', []) => regex.push('$'),
            // A capture cannot be repeated, so it only groups.
            (b'(', _) => open_captures += 1,
            (b')', _) => open_captures = open_captures.checked_sub(1).ok_or(UNBALANCED)?,
            (b'%', [b'b' | b'f' | b'0'..=b'9', ..]) => {
                return Err("`%b`, `%f` and `%1` of Lua's patterns are not supported");
            }
            _ => {
                regex += &match first {
                    b'.' => ".".into(),
                    b'[' => set(&mut rest)?,
                    b'%' => escape(*rest.split_off_first().ok_or("the pattern ends with `%`")?),
                    byte => literal(byte),
                };
                // Whether there is a match does not depend on greed, so `-` is `*`.
                if let [sign @ (b'*' | b'+' | b'?' | b'-'), after @ ..] = rest {
                    regex.push(if *sign == b'-' { '*' } else { (*sign).into() });
                    rest = after;
                }
            }
        }
    }
    (open_captures == 0).then_some(regex).ok_or(UNBALANCED)
}

const UNBALANCED: &str = "the pattern's parentheses are unbalanced";

/// Reads a set, from after its `[`.
fn set(rest: &mut &[u8]) -> Result<String, &'static str> {
    let is_negated = rest.starts_with(b"^");
    let members = &rest[is_negated.into()..];
    // The first character belongs to the set even if it is `]`.
    let mut end = 0;
    while end == 0 || members.get(end) != Some(&b']') {
        let member = members.get(end).ok_or("the pattern lacks a `]`")?;
        end += if *member == b'%' { 2 } else { 1 };
    }
    *rest = &members[end + 1..];

    // A class must not be empty, and this one adds nothing.
    let mut regex = format!("[{}[a&&b]", if is_negated { "^" } else { "" });
    let mut members = &members[..end];
    loop {
        members = match members {
            [] => return Ok(regex + "]"),
            [b'%', escaped, after @ ..] => {
                regex += &escape(*escaped);
                after
            }
            [low, b'-', high, after @ ..] => {
                if low <= high {
                    _ = write!(regex, "{}-{}", literal(*low), literal(*high));
                }
                after
            }
            [byte, after @ ..] => {
                regex += &literal(*byte);
                after
            }
        };
    }
}

/// What follows a `%`.
fn escape(byte: u8) -> String {
    let class = match byte.to_ascii_lowercase() {
        b'a' => "[:alpha:]",
        b'c' => "[:cntrl:]",
        b'd' => "[:digit:]",
        b'g' => "[:graph:]",
        b'l' => "[:lower:]",
        b'p' => "[:punct:]",
        b's' => "[:space:]",
        b'u' => "[:upper:]",
        b'w' => "[:alnum:]",
        b'x' => "[:xdigit:]",
        b'z' => r"\x00",
        _ => return literal(byte),
    };
    format!(
        "[{}{class}]",
        if byte.is_ascii_uppercase() { "^" } else { "" }
    )
}

fn literal(byte: u8) -> String {
    format!(r"\x{byte:02x}")
}
