//! Random texts for the tokens that a grammar spells out.

use fastrand::Rng;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Repetition};
use serde_json::Value;

use super::rules::{members, text};

/// A token's expression as one pattern. One that cannot be read here gets no text.
pub(super) fn of_token(expression: &Value) -> Hir {
    let parts = || members(&expression["members"]).iter().map(of_token);
    let (value, content) = (text(&expression["value"]), &expression["content"]);
    match text(&expression["type"]) {
        "STRING" => Hir::literal(value.as_bytes()),
        "PATTERN" => {
            let mut parser = ParserBuilder::new();
            parser.case_insensitive(text(&expression["flags"]).contains('i'));
            parser.build().parse(value).unwrap_or_else(|_| Hir::empty())
        }
        "SEQ" => Hir::concat(parts().collect()),
        "CHOICE" => Hir::alternation(parts().collect()),
        kind @ ("REPEAT" | "REPEAT1") => Hir::repetition(Repetition {
            min: (kind == "REPEAT1").into(),
            max: None,
            greedy: true,
            sub: of_token(content).into(),
        }),
        _ if content.is_null() => Hir::empty(),
        _ => of_token(content),
    }
}

/// A short text that the pattern matches.
pub(super) fn sample(pattern: &Hir, random: &mut Rng) -> String {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => member(class, random).into_iter().collect(),
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            let count = random.u32(*min..=max.unwrap_or(min + 2).min(min + 2));
            (0..count).map(|_| sample(sub, random)).collect()
        }
        HirKind::Capture(group) => sample(&group.sub, random),
        HirKind::Concat(parts) => parts.iter().map(|part| sample(part, random)).collect(),
        HirKind::Alternation(parts) => sample(&parts[random.usize(..parts.len())], random),
    }
}

/// Mostly a plain character, and now and then one at the edge of a range, where tables go wrong.
fn member(class: &ClassUnicode, random: &mut Rng) -> Option<char> {
    let plainness = random.u8(..12);
    let is_plain = |character: &char| match plainness {
        0 => false,
        1..=3 => character.is_ascii_graphic() || " \n".contains(*character),
        _ => character.is_ascii_alphanumeric() || " \n".contains(*character),
    };
    let ascii = class.iter().flat_map(|it| it.start()..=it.end().min('~'));
    let plain: Vec<_> = ascii.filter(is_plain).collect();
    random.choice(plain).or_else(|| {
        let range = random.choice(class.ranges())?;
        random.choice([range.start(), range.end()])
    })
}
