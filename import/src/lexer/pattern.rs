//! Questions about patterns, which are kept as `regex-syntax` has them.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use crate::limits;
use crate::report::{Fault, Spot};

/// Reads a pattern in the `regex` crate's syntax. Its groups only group.
pub(crate) fn parse_regex(text: &str, flags: &ParserBuilder, spot: Spot) -> Result<Hir, Fault> {
    let mut flags = flags.clone();
    let mut parser = flags.nest_limit(4 * limits::NESTING.maximum as u32).build();
    let pattern = parser.parse(text).map_err(|error| {
        let cause = match &error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            regex_syntax::Error::Translate(error) => error.kind().to_string(),
            other => other.to_string(),
        };
        spot.fault(format!("malformed pattern: {cause}"))
    })?;
    Ok(map_pattern(&pattern, &mut |part| part))
}

/// Rebuilds a pattern from its leaves up, without its groups.
pub(crate) fn map_pattern(pattern: &Hir, change: &mut impl FnMut(Hir) -> Hir) -> Hir {
    let mut parts = Vec::from_iter(pattern.kind().subs().iter().map(|p| map_pattern(p, change)));
    let rebuilt = match pattern.kind() {
        HirKind::Capture(_) => return parts.remove(0),
        HirKind::Concat(_) => Hir::concat(parts),
        HirKind::Alternation(_) => Hir::alternation(parts),
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(parts.remove(0))),
        _ => pattern.clone(),
    };
    change(rebuilt)
}

/// The only text that a pattern matches.
pub(crate) fn as_text(pattern: &Hir) -> Option<&str> {
    match pattern.kind() {
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok(),
        _ => None,
    }
}

/// The characters of a pattern that matches just one.
pub(super) fn as_class(pattern: &Hir) -> Option<ClassUnicode> {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class.clone()),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class(),
        _ => {
            let only: char = as_text(pattern)?.parse().ok()?;
            Some(class_of([(only, only)]))
        }
    }
}

/// The characters of a pattern that matches one of them, or any number.
pub(crate) fn as_run(pattern: &Hir) -> Option<ClassUnicode> {
    match pattern.kind() {
        HirKind::Repetition(repetition) if repetition.min == 1 => as_run(&repetition.sub),
        HirKind::Alternation(ways) => union(ways, as_run),
        _ => as_class(pattern),
    }
}

/// The same pattern, with each choice of single characters as a class.
pub(super) fn with_classes_joined(pattern: &Hir) -> Hir {
    map_pattern(pattern, &mut |part| match part.kind() {
        HirKind::Alternation(ways) => union(ways, as_class).map_or(part, class_hir),
        _ => part,
    })
}

fn union(ways: &[Hir], class: fn(&Hir) -> Option<ClassUnicode>) -> Option<ClassUnicode> {
    ways.iter().try_fold(ClassUnicode::empty(), |mut all, way| {
        all.union(&class(way)?);
        Some(all)
    })
}

pub(super) fn class_of(ranges: impl IntoIterator<Item = (char, char)>) -> ClassUnicode {
    ClassUnicode::new(
        ranges
            .into_iter()
            .map(|(a, b)| ClassUnicodeRange::new(a, b)),
    )
}

pub(super) fn class_hir(class: ClassUnicode) -> Hir {
    Hir::class(Class::Unicode(class))
}

pub(super) fn overlap(one: &ClassUnicode, other: &ClassUnicode) -> bool {
    let theirs = other.ranges();
    one.iter().any(|ours| {
        let first_not_before = theirs.partition_point(|range| range.end() < ours.start());
        (theirs.get(first_not_before)).is_some_and(|range| range.start() <= ours.end())
    })
}

pub(super) fn repeated(sub: Hir, min: u32, max: Option<u32>) -> Hir {
    Hir::repetition(Repetition {
        min,
        max,
        greedy: true,
        sub: Box::new(sub),
    })
}

fn is_nullable(pattern: &Hir) -> bool {
    let mut parts = pattern.kind().subs().iter();
    match pattern.kind() {
        HirKind::Literal(_) | HirKind::Class(_) => false,
        HirKind::Repetition(repetition) if repetition.min == 0 => true,
        HirKind::Alternation(_) => parts.any(is_nullable),
        _ => parts.all(is_nullable),
    }
}

pub(crate) fn first_characters(pattern: &Hir) -> ClassUnicode {
    if let Some(text) = as_text(pattern) {
        return class_of(text.chars().next().map(|first| (first, first)));
    }
    let mut first = as_class(pattern).unwrap_or_else(ClassUnicode::empty);
    for part in pattern.kind().subs() {
        first.union(&first_characters(part));
        if matches!(pattern.kind(), HirKind::Concat(_)) && !is_nullable(part) {
            break;
        }
    }
    first
}

/// How many parts [`solid_texts`] copies, besides the pattern itself.
fn copies_without_empty(pattern: &Hir) -> usize {
    if !is_nullable(pattern) {
        return 0;
    }
    let is_sequence = matches!(pattern.kind(), HirKind::Concat(_));
    let parts = pattern.kind().subs().iter().enumerate();
    let copies = parts.map(|(earlier, part)| {
        copies_without_empty(part) + if is_sequence { earlier * size(part) } else { 0 }
    });
    copies.sum()
}

pub(super) fn size(pattern: &Hir) -> usize {
    1 + pattern.kind().subs().iter().map(size).sum::<usize>()
}

/// All of a pattern's texts but the empty one, which no lexer can make progress with.
pub(crate) fn without_empty(pattern: &Hir, spot: Spot) -> Result<Hir, Fault> {
    spot.within(limits::NFA_STATES, copies_without_empty(pattern))?;
    Ok(solid_texts(pattern))
}

fn solid_texts(pattern: &Hir) -> Hir {
    if !is_nullable(pattern) {
        return pattern.clone();
    }
    let parts = pattern.kind().subs();
    let ways = match pattern.kind() {
        HirKind::Repetition(repetition) => {
            return repeated(solid_texts(&repetition.sub), 1, repetition.max);
        }
        HirKind::Concat(_) => Vec::from_iter((0..parts.len()).map(|first| {
            Hir::concat([&[solid_texts(&parts[first])], &parts[first + 1..]].concat())
        })),
        _ => parts.iter().map(solid_texts).collect(),
    };
    Hir::alternation(ways.into_iter().filter(|way| *way != Hir::fail()).collect())
}

pub(crate) fn any_character() -> Hir {
    class_hir(class_of([('\0', char::MAX)]))
}

/// How many characters a pattern's texts have, if all have as many.
pub(crate) fn fixed_length(pattern: &Hir) -> Option<usize> {
    let mut parts = pattern.kind().subs().iter().map(fixed_length);
    match pattern.kind() {
        HirKind::Literal(_) => Some(as_text(pattern)?.chars().count()),
        HirKind::Class(_) => Some(1),
        HirKind::Repetition(Repetition { min, max, .. }) => parts
            .next()??
            .checked_mul(max.filter(|max| max == min)? as usize),
        HirKind::Alternation(_) => parts.reduce(|one, other| one.filter(|_| one == other))?,
        _ => parts.try_fold(0_usize, |sum, part| sum.checked_add(part?)),
    }
}

/// Those of a pattern's texts that start with `first`.
pub(crate) fn starting_with(pattern: &Hir, first: char) -> Hir {
    if !overlap(&first_characters(pattern), &class_of([(first, first)])) {
        return Hir::fail();
    }
    let parts = pattern.kind().subs();
    let ways: Vec<Hir> = match pattern.kind() {
        HirKind::Literal(_) => return pattern.clone(),
        HirKind::Class(_) => return class_hir(class_of([(first, first)])),
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            let rest = repeated(
                (**sub).clone(),
                min.saturating_sub(1),
                max.map(|max| max - 1),
            );
            return Hir::concat(vec![starting_with(sub, first), rest]);
        }
        HirKind::Concat(_) => {
            let empties = parts.iter().take_while(|part| is_nullable(part)).count();
            let heads = parts
                .iter()
                .take(empties + 1)
                .map(|p| starting_with(p, first));
            let heads = heads.enumerate().filter(|(_, head)| *head != Hir::fail());
            (heads.map(|(index, head)| Hir::concat([&[head], &parts[index + 1..]].concat())))
                .collect()
        }
        _ => parts.iter().map(|way| starting_with(way, first)).collect(),
    };
    Hir::alternation(ways.into_iter().filter(|way| *way != Hir::fail()).collect())
}

/// Whether there is a character that none of the patterns matches alone.
pub(crate) fn misses_a_character<'a>(patterns: impl Iterator<Item = &'a Hir>) -> bool {
    let mut missed = class_of([('\0', char::MAX)]);
    patterns.for_each(|pattern| missed.difference(&lone_characters(pattern)));
    !missed.ranges().is_empty()
}

fn lone_characters(pattern: &Hir) -> ClassUnicode {
    let mut lone = as_class(pattern).unwrap_or_else(ClassUnicode::empty);
    let parts = pattern.kind().subs();
    let solid = parts.iter().filter(|part| !is_nullable(part)).count();
    for part in parts {
        let can_be_alone = match pattern.kind() {
            HirKind::Concat(_) => solid == usize::from(!is_nullable(part)),
            HirKind::Repetition(repetition) => repetition.min <= 1 || solid == 0,
            _ => true,
        };
        if can_be_alone {
            lone.union(&lone_characters(part));
        }
    }
    lone
}
