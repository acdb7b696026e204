//! Tree-sitter's dialect of regular expressions: Rust's syntax, with ASCII `\w`, `\s` and `\d`, a
//! case folding of its own, and no assertions.

use regex_syntax::ast::{self, Ast, ClassSet, ClassSetBinaryOpKind, ClassSetItem, Flag};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::grammar::respell::spellings;
use crate::limits::Work;
use crate::support::{Interner, define_id};

define_id!(CharSetId);

/// Sets of characters, as rising inclusive ranges.
pub(crate) type CharSets = Interner<CharSetId, Vec<(char, char)>>;

pub(crate) enum Regex {
    Chars(CharSetId),
    Seq(Vec<Regex>),
    Choice(Vec<Regex>),
    Repeat {
        element: Box<Regex>,
        min: u32,
        max: Option<u32>,
    },
}

/// These are replaced as plain text, even after an escaped backslash. Grammars depend on it.
const SHORTHANDS: [(&str, &str); 6] = [
    (r"\w", r"[0-9A-Za-z_]"),
    (r"\s", r"[\t-\r ]"),
    (r"\d", r"[0-9]"),
    (r"\W", r"[^0-9A-Za-z_]"),
    (r"\S", r"[^\t-\r ]"),
    (r"\D", r"[^0-9]"),
];

/// The long s and the Kelvin sign, which Unicode folds with ASCII letters and Tree-sitter does not.
const UNFOLDED: [char; 2] = ['\u{17f}', '\u{212a}'];

/// What each range of a class costs, in looking it up, sorting and interning.
const STEPS_PER_RANGE: usize = 8;

/// Reads the first of the pattern's [`spellings`] that is valid. On failure, says why.
pub(crate) fn parse(
    source: &str,
    ignore_case: bool,
    sets: &mut CharSets,
    work: &Work,
) -> Result<Regex, String> {
    let mut cause = String::new();
    for spelling in spellings(source) {
        match parse_dialect(&spelling, ignore_case, sets, work) {
            Ok(regex) => return Ok(regex),
            Err(error) => cause = error,
        }
    }
    Err(cause)
}

fn parse_dialect(
    source: &str,
    ignore_case: bool,
    sets: &mut CharSets,
    work: &Work,
) -> Result<Regex, String> {
    let expand = |text: String, (short, long): &(&str, &str)| text.replace(short, long);
    let pattern = SHORTHANDS.iter().fold(source.to_owned(), expand);
    let ast = ast::parse::Parser::new().parse(&pattern);
    let ast = ast.map_err(|error| error.kind().to_string())?;
    let flags = Flags {
        ignore_case,
        dot_matches_newline: false,
        crlf: false,
        unicode: true,
    };
    Lowering {
        pattern: &pattern,
        flags,
        sets,
        work,
    }
    .regex(&ast)
}

#[derive(Clone, Copy)]
struct Flags {
    ignore_case: bool,
    dot_matches_newline: bool,
    crlf: bool,
    unicode: bool,
}

struct Lowering<'a> {
    pattern: &'a str,
    flags: Flags,
    sets: &'a mut CharSets,
    work: &'a Work,
}

impl Lowering<'_> {
    fn regex(&mut self, ast: &Ast) -> Result<Regex, String> {
        let class = match ast {
            Ast::Empty(_) => return Ok(Regex::Seq(Vec::new())),
            Ast::Flags(set) => {
                self.set_flags(&set.flags);
                return Ok(Regex::Seq(Vec::new()));
            }
            Ast::Group(group) => {
                let outside = self.flags;
                group.flags().inspect(|flags| self.set_flags(flags));
                let inner = self.regex(&group.ast);
                self.flags = outside;
                return inner;
            }
            Ast::Concat(concat) => return self.all(&concat.asts).map(Regex::Seq),
            Ast::Alternation(choice) => return self.all(&choice.asts).map(Regex::Choice),
            Ast::Repetition(repetition) => {
                let (min, max) = bounds(&repetition.op.kind);
                let element = Box::new(self.regex(&repetition.ast)?);
                return Ok(Regex::Repeat { element, min, max });
            }
            Ast::Assertion(_) => {
                return Err(r"a token cannot hold an assertion such as `^`, `$` or `\b`".to_owned());
            }
            Ast::Literal(literal) if literal.byte().is_none() && !self.flags.unicode => {
                return Ok(self.chars(&self.folded(class_of([literal.c]))?));
            }
            Ast::Literal(literal) => self.folded(class_of([literal.c]))?,
            Ast::Dot(_) => negated_if(true, class_of(self.line_ends().chars())),
            Ast::ClassUnicode(class) => self.named_class(ast, class.is_negated())?,
            Ast::ClassPerl(class) => self.named_class(ast, class.negated)?,
            Ast::ClassBracketed(class) => self.bracketed(class)?,
        };
        if !self.flags.unicode && !class.is_ascii() {
            return Err("under `(?-u)` it matches bytes that are not ASCII".to_owned());
        }
        Ok(self.chars(&class))
    }

    fn all(&mut self, asts: &[Ast]) -> Result<Vec<Regex>, String> {
        asts.iter().map(|ast| self.regex(ast)).collect()
    }

    fn chars(&mut self, class: &ClassUnicode) -> Regex {
        let ranges = class.iter().map(|range| (range.start(), range.end()));
        Regex::Chars(self.sets.intern(ranges.collect()))
    }

    fn set_flags(&mut self, flags: &ast::Flags) {
        for (flag, value) in [
            (Flag::CaseInsensitive, &mut self.flags.ignore_case),
            (Flag::DotMatchesNewLine, &mut self.flags.dot_matches_newline),
            (Flag::CRLF, &mut self.flags.crlf),
            (Flag::Unicode, &mut self.flags.unicode),
        ] {
            *value = flags.flag_state(flag).unwrap_or(*value);
        }
    }

    /// What `.` does not match.
    fn line_ends(&self) -> &'static str {
        match self.flags {
            Flags {
                dot_matches_newline: true,
                ..
            } => "",
            Flags { crlf: true, .. } => "\r\n",
            _ => "\n",
        }
    }

    fn bracketed(&self, class: &ast::ClassBracketed) -> Result<ClassUnicode, String> {
        Ok(negated_if(class.negated, self.class_set(&class.kind)?))
    }

    fn class_set(&self, set: &ClassSet) -> Result<ClassUnicode, String> {
        let operation = match set {
            ClassSet::Item(item) => return self.class_item(item),
            ClassSet::BinaryOp(operation) => operation,
        };
        let (mut left, right) = (
            self.class_set(&operation.lhs)?,
            self.class_set(&operation.rhs)?,
        );
        match operation.kind {
            ClassSetBinaryOpKind::Intersection => left.intersect(&right),
            ClassSetBinaryOpKind::Difference => left.difference(&right),
            ClassSetBinaryOpKind::SymmetricDifference => left.symmetric_difference(&right),
        }
        Ok(left)
    }

    fn class_item(&self, item: &ClassSetItem) -> Result<ClassUnicode, String> {
        let alone = || {
            let (span, kind) = (*item.span(), ClassSet::Item(item.clone()));
            Ast::class_bracketed(ast::ClassBracketed {
                span,
                negated: false,
                kind,
            })
        };
        match item {
            ClassSetItem::Empty(_) => Ok(ClassUnicode::empty()),
            ClassSetItem::Literal(literal) => self.folded(class_of([literal.c])),
            ClassSetItem::Range(range) => {
                let range = ClassUnicodeRange::new(range.start.c, range.end.c);
                self.folded(ClassUnicode::new([range]))
            }
            ClassSetItem::Ascii(class) => self.named_class(&alone(), class.negated),
            ClassSetItem::Unicode(class) => self.named_class(&alone(), class.is_negated()),
            ClassSetItem::Perl(class) => self.named_class(&alone(), class.negated),
            ClassSetItem::Bracketed(class) => self.bracketed(class),
            ClassSetItem::Union(union) => {
                let mut ranges = Vec::new();
                for item in &union.items {
                    ranges.extend_from_slice(self.class_item(item)?.ranges());
                }
                Ok(ClassUnicode::new(ranges))
            }
        }
    }

    /// Looks up a class such as `\p{L}` or `[:^alpha:]`, and folds it before any negation.
    fn named_class(&self, ast: &Ast, negated: bool) -> Result<ClassUnicode, String> {
        let hir = Translator::new().translate(self.pattern, ast);
        let class = match hir.map_err(|error| error.kind().to_string())?.into_kind() {
            HirKind::Class(Class::Unicode(class)) => class,
            HirKind::Literal(only) => class_of(String::from_utf8_lossy(&only.0).chars()),
            _ => ClassUnicode::empty(),
        };
        Ok(negated_if(
            negated,
            self.folded(negated_if(negated, class))?,
        ))
    }

    fn folded(&self, mut class: ClassUnicode) -> Result<ClassUnicode, String> {
        let mut steps = class.ranges().len() * STEPS_PER_RANGE;
        if self.flags.ignore_case {
            // Folding visits each character.
            steps += class.iter().map(|range| range.len()).sum::<usize>();
            let (unfolded, mut other_cases) = (class_of(UNFOLDED), class.clone());
            other_cases.difference(&unfolded);
            other_cases.case_fold_simple();
            other_cases.difference(&unfolded);
            class.union(&other_cases);
        }
        self.work.spend(steps).map_err(|error| error.to_string())?;
        Ok(class)
    }
}

fn bounds(kind: &ast::RepetitionKind) -> (u32, Option<u32>) {
    use ast::{RepetitionKind as Kind, RepetitionRange as Range};
    match *kind {
        Kind::ZeroOrOne => (0, Some(1)),
        Kind::ZeroOrMore | Kind::Range(Range::AtLeast(0)) => (0, None),
        Kind::OneOrMore | Kind::Range(Range::AtLeast(1)) => (1, None),
        // In Tree-sitter `x{2,}` matches exactly two, and published grammars rely on that.
        Kind::Range(Range::AtLeast(count) | Range::Exactly(count)) => (count, Some(count)),
        Kind::Range(Range::Bounded(min, max)) => (min, Some(max)),
    }
}

fn class_of(chars: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(chars.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

fn negated_if(negate: bool, mut class: ClassUnicode) -> ClassUnicode {
    if negate {
        class.negate();
    }
    class
}
