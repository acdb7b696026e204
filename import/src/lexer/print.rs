//! Writes a pattern as a JavaScript literal that Tree-sitter reads with the same meaning.
//!
//! Two of its quirks are avoided: `x{2,}` matches exactly two, and `\\w` is not a backslash and a `w`.

use std::sync::LazyLock;

use regex_syntax::hir::{ClassUnicode, Hir, HirKind};

use super::pattern::{as_class, as_text, class_hir, class_of, map_pattern};

/// A class with many ranges is far shorter by these names.
static PROPERTIES: LazyLock<Vec<(String, ClassUnicode)>> = LazyLock::new(|| {
    let names = "XID_Continue ID_Continue Alphabetic XID_Start ID_Start L Lowercase Uppercase Ll Lu \
        Lt Lm Lo M Mn Mc N Nd Nl No P Pc S Sm Sc So Emoji White_Space Z Zs C Cf Join_Control";
    let properties = names.split(' ').filter_map(|name| {
        let text = format!(r"\p{{{name}}}");
        let class = as_class(&regex_syntax::parse(&text).ok()?)?;
        Some((text, class))
    });
    properties.collect()
});

pub(crate) fn class_literal(class: &ClassUnicode) -> String {
    regex_literal(&class_hir(class.clone()))
}

pub(crate) fn regex_literal(pattern: &Hir) -> String {
    let folded = case_folded(pattern);
    let mut body = String::new();
    write(folded.as_ref().unwrap_or(pattern), &mut body);
    let case = if folded.is_some() { "i" } else { "" };
    let needs_unicode = body.contains(r"\p{") || body.contains(r"\u{");
    format!("/{body}/{case}{}", if needs_unicode { "u" } else { "" })
}

/// The word in lower case, if the pattern is one that is spelled out in both cases.
fn case_folded(pattern: &Hir) -> Option<Hir> {
    let (mut is_possible, mut letters) = (true, 0);
    let folded = map_pattern(pattern, &mut |part| {
        if !matches!(part.kind(), HirKind::Class(_)) {
            return part;
        }
        let class = as_class(&part).unwrap_or_else(ClassUnicode::empty);
        let lower = ('a'..='z').find(|&c| {
            let upper = c.to_ascii_uppercase();
            class == class_of([(c, c), (upper, upper)])
        });
        is_possible &= lower.is_some();
        letters += 1;
        lower.map_or(part, |c| Hir::literal([c as u8]))
    });
    (is_possible && letters > 1 && !has_cased_text(pattern)).then_some(folded)
}

fn has_cased_text(pattern: &Hir) -> bool {
    as_text(pattern).is_some_and(|text| text.to_lowercase() != text.to_uppercase())
        || pattern.kind().subs().iter().any(has_cased_text)
}

fn write(pattern: &Hir, out: &mut String) {
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => out.push_str("(?:)"),
        HirKind::Capture(group) => write_grouped(&group.sub, true, out),
        HirKind::Literal(_) => {
            for c in as_text(pattern).unwrap_or_default().chars() {
                write_character(c, r"\/.+*?()|[]{}^$", out);
            }
        }
        HirKind::Class(_) => {
            out.push_str(&class_text(
                &as_class(pattern).unwrap_or_else(ClassUnicode::empty),
            ));
        }
        HirKind::Concat(parts) => {
            for part in parts {
                write_grouped(part, matches!(part.kind(), HirKind::Alternation(_)), out);
            }
        }
        HirKind::Alternation(ways) => {
            for (index, way) in ways.iter().enumerate() {
                out.push_str(if index > 0 { "|" } else { "" });
                write(way, out);
            }
        }
        HirKind::Repetition(repetition) => {
            let sub = &repetition.sub;
            let is_atom = matches!(sub.kind(), HirKind::Class(_)) || as_class(sub).is_some();
            write_grouped(sub, !is_atom, out);
            match (repetition.min, repetition.max) {
                (0, None) => out.push('*'),
                (1, None) => out.push('+'),
                (0, Some(1)) => out.push('?'),
                (min, None) => {
                    out.push_str(&format!("{{{min}}}"));
                    write_grouped(sub, !is_atom, out);
                    out.push('*');
                }
                (min, Some(max)) if min == max => out.push_str(&format!("{{{min}}}")),
                (min, Some(max)) => out.push_str(&format!("{{{min},{max}}}")),
            }
        }
    }
}

fn write_grouped(pattern: &Hir, is_grouped: bool, out: &mut String) {
    out.push_str(if is_grouped { "(" } else { "" });
    write(pattern, out);
    out.push_str(if is_grouped { ")" } else { "" });
}

fn write_character(c: char, special: &str, out: &mut String) {
    let code = u32::from(c);
    match c {
        '\n' => out.push_str(r"\n"),
        '\r' => out.push_str(r"\r"),
        '\t' => out.push_str(r"\t"),
        'w' | 's' | 'd' | 'W' | 'S' | 'D' if out.ends_with('\\') => {
            out.push_str(&format!(r"\x{code:02x}"));
        }
        _ if special.contains(c) => out.extend(['\\', c]),
        ' '..='~' => out.push(c),
        '\0'..='\x7f' => out.push_str(&format!(r"\x{code:02x}")),
        _ if c.is_alphanumeric() && code <= 0xffff => out.push(c),
        _ => out.push_str(&format!(r"\u{{{code:x}}}")),
    }
}

fn class_text(class: &ClassUnicode) -> String {
    let mut opposite = class.clone();
    opposite.negate();
    let is = |class: &ClassUnicode, ranges: &[_]| *class == class_of(ranges.iter().copied());
    match (members(class), members(&opposite)) {
        _ if is(&opposite, &[('\n', '\n')]) => ".".to_owned(),
        _ if is(class, &[('\t', '\r'), (' ', ' ')]) => r"\s".to_owned(),
        (_, others) if others.is_empty() => r"[\s\S]".to_owned(),
        (own, _) if own.is_empty() => r"[^\s\S]".to_owned(),
        (own, _) if PROPERTIES.iter().any(|(name, _)| *name == own) => own,
        (own, others) if others.len() < own.len() => format!("[^{others}]"),
        (own, _) => format!("[{own}]"),
    }
}

/// What goes between a class's brackets.
fn members(class: &ClassUnicode) -> String {
    let mut out = String::new();
    let mut rest = class.clone();
    for (name, property) in PROPERTIES.iter() {
        let (mut excess, mut smaller) = (property.clone(), rest.clone());
        excess.difference(class);
        if excess.ranges().is_empty() {
            smaller.difference(property);
            if smaller != rest {
                out.push_str(name);
                rest = smaller;
            }
        }
    }
    for range in rest.iter() {
        write_character(range.start(), r"\/[]^-", &mut out);
        if range.len() > 1 {
            out.push_str(if range.len() > 2 { "-" } else { "" });
            write_character(range.end(), r"\/[]^-", &mut out);
        }
    }
    out
}
