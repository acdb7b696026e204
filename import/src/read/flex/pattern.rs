//! Flex's patterns. They match bytes, so a class with every byte above 127 is read as having every
//! character above 127.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use crate::read::Cursor;
use crate::report::Fault;
use crate::{IndexMap, IndexSet, limits};

#[derive(Default)]
pub(super) struct Definitions<'a> {
    pub patterns: IndexMap<&'a str, Cursor<'a>>,
    pub ignores_case: bool,
    /// Whether none is put in parentheses, as in the original Lex.
    pub are_spliced: bool,
    /// Whether `ab{2}` is `(ab){2}`, as in the original Lex and in POSIX.
    pub counts_bind_loosely: bool,
}

pub(super) struct Pattern {
    pub text: Hir,
    pub ends_line: bool,
    /// The parts that a token cannot have.
    pub loses: IndexSet<&'static str>,
}

#[derive(Clone, Copy)]
struct Flags {
    ignores_case: bool,
    dot_matches_newline: bool,
    ignores_space: bool,
    depth: usize,
}

struct Parser<'a, 'd> {
    cursor: Cursor<'a>,
    definitions: &'d Definitions<'a>,
    /// Where to go on after each definition that has been spliced in.
    after_splices: Vec<Cursor<'a>>,
    bytes: usize,
    loses: IndexSet<&'static str>,
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}

impl<'a> Definitions<'a> {
    /// Reads a rule's pattern, up to the white space that ends it.
    pub fn read(&self, cursor: &mut Cursor<'a>) -> Result<Pattern, Fault> {
        let mut parser = Parser {
            cursor: *cursor,
            definitions: self,
            bytes: 0,
            after_splices: Vec::new(),
            loses: IndexSet::default(),
        };
        let flags = Flags {
            ignores_case: self.ignores_case,
            dot_matches_newline: false,
            ignores_space: false,
            depth: 0,
        };
        parser.take_start_anchor();
        let text = parser.alternatives(flags)?;
        let mut ends_line = false;
        if parser.cursor.eat("/") {
            ends_line = parser.alternatives(flags)? == Hir::literal(*b"\n");
            (parser.loses).extend((!ends_line).then_some("the trailing context after `/`"));
        }
        ends_line |= parser.cursor.eat("$");
        parser.resume();
        if parser.cursor.peek().is_some_and(|c| !c.is_whitespace())
            || !parser.after_splices.is_empty()
        {
            return Err(parser.cursor.expected("the end of the pattern"));
        }
        *cursor = parser.cursor;
        Ok(Pattern {
            text,
            ends_line,
            loses: parser.loses,
        })
    }
}

fn is_used_up(definition: &Cursor) -> bool {
    let rest = definition.rest();
    rest.is_empty() || (rest.starts_with([' ', '\t', '\n']) && is_only_comment(rest))
}

fn is_only_comment(text: &str) -> bool {
    text.trim().is_empty() || text.trim_start().starts_with("/*")
}

impl Parser<'_, '_> {
    /// Flex puts no parentheses around a definition that starts with `^` or ends with `$`, so that
    /// these can be anchors. If such a one is next, this goes on in its text.
    fn splice(&mut self) -> Result<(), Fault> {
        loop {
            self.resume();
            let mut ahead = self.cursor;
            let name = ahead.eat("{").then(|| ahead.take_while(is_in_name));
            let text = name.and_then(|name| self.definitions.patterns.get(name));
            let is_spliced = |text: &&Cursor| {
                self.definitions.are_spliced
                    || text.is_at("^")
                    || text.rest().trim_end().ends_with('$')
            };
            let Some(&text) = text.filter(is_spliced).filter(|_| ahead.eat("}")) else {
                return Ok(());
            };
            self.bytes += 1;
            (text.spot()).within(limits::NESTING, self.after_splices.len())?;
            self.after_splices.push(ahead);
            self.cursor = text;
            self.take_start_anchor();
        }
    }

    fn take_start_anchor(&mut self) {
        if self.cursor.eat("^") {
            self.loses.insert("the anchor `^`");
        }
    }

    /// Leaves the spliced definitions that are over.
    fn resume(&mut self) {
        while let Some(outer) = self.after_splices.pop_if(|_| is_used_up(&self.cursor)) {
            self.cursor = outer;
        }
    }

    /// Whether the `$` that is next ends the rule's pattern.
    fn is_at_anchor(&self, flags: Flags) -> bool {
        let mut ahead = self.cursor;
        ahead.bump();
        let cursors = [&ahead].into_iter().chain(self.after_splices.iter().rev());
        let outermost = self.after_splices.first().unwrap_or(&ahead);
        flags.depth == 1
            && cursors.take(self.after_splices.len()).all(is_used_up)
            && outermost.peek().is_none_or(char::is_whitespace)
    }

    fn alternatives(&mut self, mut flags: Flags) -> Result<Hir, Fault> {
        flags.depth += 1;
        self.cursor.spot().within(limits::NESTING, flags.depth)?;
        let mut ways = vec![self.sequence(flags)?];
        while self.cursor.eat("|") {
            ways.push(self.sequence(flags)?);
        }
        Ok(Hir::alternation(ways))
    }

    fn sequence(&mut self, flags: Flags) -> Result<Hir, Fault> {
        let (mut parts, mut outer_depth) = (Vec::new(), flags.depth);
        loop {
            while flags.ignores_space
                && (self.cursor.is_at("/*") || self.cursor.peek().is_some_and(char::is_whitespace))
            {
                match self.cursor.is_at("/*") {
                    true => self.cursor.skip_between("/*", "*/")?,
                    false => _ = self.cursor.bump(),
                }
            }
            self.splice()?;
            let is_over = match self.cursor.peek() {
                Some('$') => self.is_at_anchor(flags),
                Some(c) => "|)/ \t\r\n".contains(c),
                None => true,
            };
            if is_over && parts.is_empty() {
                return Err(self.cursor.expected("a pattern"));
            } else if is_over {
                return Ok(Hir::concat(parts));
            }
            let (mut part, mut depth) = (self.atom(flags)?, outer_depth);
            loop {
                self.resume();
                let takes_all = self.definitions.counts_bind_loosely && self.cursor.is_at("{");
                let Some((min, max)) = self.counts()? else {
                    break;
                };
                depth += 1;
                self.cursor.spot().within(limits::NESTING, depth)?;
                if takes_all {
                    parts.push(part);
                    (part, outer_depth) = (Hir::concat(std::mem::take(&mut parts)), depth);
                }
                let (greedy, sub) = (true, Box::new(part));
                part = Hir::repetition(Repetition {
                    min,
                    max,
                    greedy,
                    sub,
                });
            }
            parts.push(part);
        }
    }

    fn counts(&mut self) -> Result<Option<(u32, Option<u32>)>, Fault> {
        let mut ahead = self.cursor;
        let counts = match ahead.bump() {
            Some('*') => (0, None),
            Some('+') => (1, None),
            Some('?') => (0, Some(1)),
            Some('{') => {
                let Some(min) = ahead.digits(10, 9) else {
                    return Ok(None);
                };
                let max = if ahead.eat(",") {
                    ahead.digits(10, 9)
                } else {
                    Some(min)
                };
                ahead.expect("}")?;
                if max.is_some_and(|max| max < min) {
                    return Err(self.cursor.spot().fault("these counts are out of order"));
                }
                (min, max)
            }
            _ => return Ok(None),
        };
        self.cursor = ahead;
        Ok(Some(counts))
    }

    fn atom(&mut self, flags: Flags) -> Result<Hir, Fault> {
        let before = self.cursor;
        self.bytes += 1;
        before.spot().within(limits::PATTERN_BYTES, self.bytes)?;
        Ok(match self.cursor.peek() {
            Some('*' | '+' | '?') => return Err(before.expected("something to repeat")),
            Some('(') => self.group(flags)?,
            Some('{') => self.definition(flags)?,
            Some('[') => {
                let mut class = self.class(flags)?;
                while let Some(operator) = ["{-}", "{+}"].into_iter().find(|o| self.cursor.eat(o)) {
                    match operator {
                        "{-}" => class.difference(&self.class(flags)?),
                        _ => class.union(&self.class(flags)?),
                    }
                }
                Hir::class(Class::Unicode(class))
            }
            Some('.') => {
                self.cursor.bump();
                Hir::class(Class::Unicode(any_character(flags.dot_matches_newline)))
            }
            Some('"') => {
                let mut parts = Vec::new();
                self.cursor.bump();
                while !self.cursor.eat("\"") {
                    parts.push(self.literal(flags, &before)?);
                }
                Hir::concat(parts)
            }
            _ => self.literal(flags, &before)?,
        })
    }

    fn group(&mut self, mut flags: Flags) -> Result<Hir, Fault> {
        if self.cursor.is_at("(?#") {
            return self.cursor.skip_between("(?#", ")").map(|()| Hir::empty());
        }
        self.cursor.bump();
        if self.cursor.eat("?") {
            let mut is_on = true;
            for flag in self.cursor.take_while(|c| "isx-".contains(c)).chars() {
                match flag {
                    'i' => flags.ignores_case = is_on,
                    's' => flags.dot_matches_newline = is_on,
                    'x' => flags.ignores_space = is_on,
                    _ => is_on = false,
                }
            }
            self.cursor.expect(":")?;
        }
        let inner = self.alternatives(flags)?;
        self.cursor.expect(")")?;
        Ok(inner)
    }

    fn definition(&mut self, flags: Flags) -> Result<Hir, Fault> {
        let spot = self.cursor.spot();
        self.cursor.bump();
        let name = self.cursor.take_while(is_in_name);
        self.cursor.expect("}")?;
        let text = self.definitions.patterns.get(name);
        let text = *text.ok_or_else(|| spot.fault(format!("`{{{name}}}` is not defined")))?;
        let outer = std::mem::replace(&mut self.cursor, text);
        let after_splices = std::mem::take(&mut self.after_splices);
        let inner = self.alternatives(flags)?;
        if !is_only_comment(self.cursor.rest()) {
            self.cursor.skip_blanks();
            return Err(self.cursor.expected("the end of the pattern"));
        }
        (self.cursor, self.after_splices) = (outer, after_splices);
        Ok(inner)
    }

    /// `opening` is the quote or bracket that the character is in.
    fn character(&mut self, opening: &Cursor) -> Result<char, Fault> {
        match self.cursor.bump() {
            Some('\\') => self.cursor.escape(),
            Some(c) if c != '\n' => Ok(c),
            _ => {
                let mark = opening.peek().unwrap_or('"');
                Err(opening
                    .spot()
                    .fault(format!("this `{mark}` is never closed")))
            }
        }
    }

    fn literal(&mut self, flags: Flags, opening: &Cursor) -> Result<Hir, Fault> {
        let is_escape = self.cursor.is_at("\\");
        let mut c = self.character(opening)?;
        if is_escape && !c.is_ascii() {
            c = self.encoded(c, opening)?;
        }
        Ok(Hir::class(Class::Unicode(folded(range(c, c), flags))))
    }

    /// The character whose UTF-8 is written as escapes, the first of which has been read.
    fn encoded(&mut self, first: char, opening: &Cursor) -> Result<char, Fault> {
        let before = self.cursor;
        let mut bytes = vec![first as u8];
        while bytes.len() < 4 && self.cursor.is_at("\\") && u32::from(first) <= 0xff {
            bytes.push(self.character(opening)? as u8);
            if let Ok(Ok(c)) = str::from_utf8(&bytes).map(str::parse) {
                return Ok(c);
            }
        }
        self.cursor = before;
        self.loses.insert(BYTES);
        Ok(first)
    }

    fn class(&mut self, flags: Flags) -> Result<ClassUnicode, Fault> {
        let opening = self.cursor;
        self.cursor.expect("[")?;
        let is_negated = self.cursor.eat("^");
        let mut class = ClassUnicode::empty();
        while class.ranges().is_empty() || !self.cursor.eat("]") {
            let spot = self.cursor.spot();
            if let Some(named) = self.named_class()? {
                class.union(&named);
                continue;
            }
            let first = self.character(&opening)?;
            let is_range = !self.cursor.is_at("-]") && self.cursor.eat("-");
            let last = if is_range {
                self.character(&opening)?
            } else {
                first
            };
            if last < first {
                return Err(spot.fault("this range is out of order"));
            }
            let is_byte =
                self.cursor.since(spot).contains('\\') && ('\u{80}'..='\u{ff}').contains(&last);
            if is_byte && first <= '\u{80}' && last >= '\u{f4}' {
                class.union(&range(first, char::MAX));
            } else {
                self.loses.extend(is_byte.then_some(BYTES));
                class.union(&range(first, last));
            }
        }
        class = folded(class, flags);
        if is_negated {
            class.negate();
        }
        Ok(class)
    }

    fn named_class(&mut self) -> Result<Option<ClassUnicode>, Fault> {
        let (spot, mut ahead) = (self.cursor.spot(), self.cursor);
        if !ahead.eat("[:")
            || ahead
                .take_while(|c| c.is_alphabetic() || c == '^')
                .is_empty()
            || !ahead.eat(":]")
        {
            return Ok(None);
        }
        self.cursor = ahead;
        let text = ahead.since(spot);
        match regex_syntax::parse(&format!("[{text}]")).map(Hir::into_kind) {
            Ok(HirKind::Class(Class::Unicode(class))) if is_posix_class(text) => Ok(Some(class)),
            _ => Err(spot.fault(format!("`{text}` is not a class"))),
        }
    }
}

const BYTES: &str = "the meaning of bytes above 127";

fn is_posix_class(text: &str) -> bool {
    let name = text.trim_matches(['[', ':', '^', ']']);
    regex_syntax::ast::ClassAsciiKind::from_name(name).is_some()
}

fn range(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

fn any_character(has_newline: bool) -> ClassUnicode {
    let mut class = range('\0', char::MAX);
    if !has_newline {
        class.difference(&range('\n', '\n'));
    }
    class
}

/// Flex knows only ASCII's cases.
fn folded(mut class: ClassUnicode, flags: Flags) -> ClassUnicode {
    if flags.ignores_case {
        let mut letters = range('A', 'z');
        letters.intersect(&class);
        letters.case_fold_simple();
        letters.intersect(&range('A', 'z'));
        class.union(&letters);
    }
    class
}

pub(super) fn runs_to_line_end(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Concat(parts) => parts.last().is_some_and(runs_to_line_end),
        HirKind::Repetition(Repetition { max: None, sub, .. }) => {
            **sub == Hir::class(Class::Unicode(any_character(false)))
        }
        _ => false,
    }
}
