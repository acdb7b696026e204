//! Sets of characters, written as in a pattern.

use std::ops::RangeInclusive;

use treewright_tables::{ClassId, Dfa};

/// More ranges than these are only counted, as for `\p{L}`.
const RANGES_SHOWN: usize = 12;
const PAST_UNICODE: u32 = char::MAX as u32 + 1;

/// The code points of each class of a lexer.
pub struct Classes(Vec<Vec<RangeInclusive<u32>>>);

impl Classes {
    pub fn of(lexer: &Dfa) -> Self {
        let mut classes = vec![Vec::new(); lexer.class_count.into()];
        let starts = (0..128).chain(lexer.range_starts.iter().copied());
        let ends = starts.clone().skip(1).chain([PAST_UNICODE]);
        for ((start, end), &class) in starts
            .zip(ends)
            .zip(lexer.ascii_classes.iter().chain(&lexer.range_classes))
        {
            classes[usize::from(class)].push(start..=end.saturating_sub(1));
        }
        Self(classes)
    }

    /// A byte that does not decode goes unmentioned beside characters, as it goes where some do.
    pub fn describe(&self, classes: &[ClassId]) -> String {
        let mut ranges: Vec<_> = classes
            .iter()
            .flat_map(|&class| self.0[usize::from(class)].clone())
            .collect();
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|next, last| {
            let touches = last.end() + 1 == *next.start();
            if touches {
                *last = *last.start()..=*next.end();
            }
            touches
        });
        let mut parts = Vec::from_iter((!ranges.is_empty()).then(|| pattern(&ranges)));
        if classes.contains(&Dfa::END_OF_INPUT) {
            parts.push("<end of input>".to_owned());
        }
        if parts.is_empty() {
            "<undecodable>".to_owned()
        } else {
            parts.join(" ")
        }
    }
}

fn pattern(ranges: &[RangeInclusive<u32>]) -> String {
    let is_negated = ranges
        .last()
        .is_some_and(|last| *last.end() == u32::from(char::MAX));
    let starts = [0]
        .into_iter()
        .chain(ranges.iter().map(|range| range.end() + 1));
    let gaps = starts
        .zip(ranges)
        .filter(|(start, next)| start < next.start());
    let gaps: Vec<_> = gaps.map(|(start, next)| start..=next.start() - 1).collect();
    let listed = if is_negated { &gaps[..] } else { ranges };
    match listed {
        [] => return "<any>".to_owned(),
        [only] if !is_negated && only.start() == only.end() => {
            return format!("'{}'", character(*only.start(), "\\'"));
        }
        _ => {}
    }
    let range = |range: &RangeInclusive<u32>| {
        let [first, last] = [range.start(), range.end()].map(|&point| character(point, r"\[]^-"));
        match range.end() - range.start() {
            0 => first,
            1 => first + &last,
            _ => format!("{first}-{last}"),
        }
    };
    let shown: String = listed.iter().take(RANGES_SHOWN).map(range).collect();
    let more = listed.len().saturating_sub(RANGES_SHOWN);
    let more = if more > 0 {
        format!(" and {more} more")
    } else {
        String::new()
    };
    format!("[{}{shown}]{more}", if is_negated { "^" } else { "" })
}

/// `special` holds the characters that need a backslash.
fn character(point: u32, special: &str) -> String {
    match char::from_u32(point) {
        Some(character) if special.contains(character) => format!("\\{character}"),
        Some(character @ ' '..='~') => character.to_string(),
        Some(character @ ('\0' | '\t' | '\n' | '\r')) => character.escape_debug().to_string(),
        _ => format!("\\u{{{point:x}}}"),
    }
}
