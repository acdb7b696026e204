//! Lazy quantifiers, which the lexer takes as greedy ones.

use regex_syntax::ast::{self, Ast, Repetition, RepetitionKind, RepetitionRange, Span};
use regex_syntax::hir::translate::Translator;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// A lazy quantifier that could stop where the lexer goes on.
pub(super) struct Lazy<'a> {
    /// What repeats, with the quantifier.
    pub text: &'a str,
    pub quantifier: &'a str,
    /// What to write in its place, if it is any text up to a plain delimiter.
    pub replacement: Option<String>,
}

/// Leaves out those that never have a choice, as in `"[^"]*?"`.
pub(super) fn lazy_quantifiers(pattern: &str) -> Vec<Lazy<'_>> {
    let mut finder = Finder {
        pattern,
        found: Vec::new(),
    };
    if let Ok(ast) = ast::parse::Parser::new().parse(pattern) {
        finder.walk(&ast, &mut Vec::new(), &every_character());
    }
    finder.found.reverse();
    finder.found
}

struct Finder<'a> {
    pattern: &'a str,
    found: Vec<Lazy<'a>>,
}

impl Finder<'_> {
    /// `rest` is what follows `ast`, the last first, and `next` the characters that can come next.
    /// Goes from right to left, and recurses on the depth of the pattern, which its parser limits.
    fn walk<'t>(&mut self, ast: &'t Ast, rest: &mut Vec<&'t Ast>, next: &ClassUnicode) {
        match ast {
            Ast::Group(group) => self.walk(&group.ast, rest, next),
            Ast::Alternation(choice) => {
                (choice.asts.iter().rev()).for_each(|it| self.walk(it, rest, next));
            }
            Ast::Concat(sequence) => {
                let (mut next, outer) = (next.clone(), rest.len());
                for member in sequence.asts.iter().rev() {
                    self.walk(member, rest, &next);
                    next = self.first(member, &next);
                    rest.push(member);
                }
                rest.truncate(outer);
            }
            Ast::Repetition(repetition) => {
                let mut both = self.first(&repetition.ast, &ClassUnicode::empty());
                both.intersect(next);
                let is_exact = matches!(
                    repetition.op.kind,
                    RepetitionKind::Range(RepetitionRange::Exactly(_))
                );
                if !repetition.greedy && !is_exact && !both.ranges().is_empty() {
                    let Span { start, end } = repetition.span;
                    self.found.push(Lazy {
                        text: &self.pattern[start.offset..end.offset],
                        quantifier: &self.pattern[repetition.op.span.start.offset..end.offset],
                        replacement: self.replacement(repetition, rest),
                    });
                }
                let mut again = self.first(&repetition.ast, next);
                again.union(next);
                self.walk(&repetition.ast, &mut Vec::new(), &again);
            }
            _ => {}
        }
    }

    /// The characters that can begin `ast`, with those of `next` if it can be empty.
    fn first(&self, ast: &Ast, next: &ClassUnicode) -> ClassUnicode {
        match ast {
            Ast::Group(group) => self.first(&group.ast, next),
            Ast::Alternation(choice) => union(choice.asts.iter().map(|it| self.first(it, next))),
            Ast::Concat(sequence) => {
                (sequence.asts.iter()).rfold(next.clone(), |next, it| self.first(it, &next))
            }
            Ast::Repetition(repetition) => {
                use RepetitionRange::{AtLeast, Bounded, Exactly};
                let is_needed = matches!(
                    repetition.op.kind,
                    RepetitionKind::OneOrMore
                        | RepetitionKind::Range(AtLeast(1..) | Exactly(1..) | Bounded(1.., _))
                );
                let skipped = Some(next.clone()).filter(|_| !is_needed);
                union(
                    skipped
                        .into_iter()
                        .chain([self.first(&repetition.ast, next)]),
                )
            }
            _ => self.one_character(ast).unwrap_or_else(|| next.clone()),
        }
    }

    /// What `ast` matches, if that is always one character.
    fn one_character(&self, ast: &Ast) -> Option<ClassUnicode> {
        match ast {
            Ast::Group(group) => self.one_character(&group.ast),
            Ast::Alternation(choice) => {
                let members = choice.asts.iter().map(|it| self.one_character(it));
                Some(union(members.collect::<Option<Vec<_>>>()?.into_iter()))
            }
            Ast::Concat(_) | Ast::Repetition(_) => None,
            Ast::Dot(_) if self.pattern.contains("(?s") => Some(every_character()),
            _ => match Translator::new().translate(self.pattern, ast).ok()?.kind() {
                HirKind::Class(Class::Unicode(class)) => Some(class.clone()),
                HirKind::Literal(only) => Some(class_of(&String::from_utf8_lossy(&only.0))),
                _ => None,
            },
        }
    }

    /// Knows the delimiters that are a run of one character and at most one other, such as `"""`,
    /// `*/` and `-->`.
    fn replacement(&self, repetition: &Repetition, rest: &[&Ast]) -> Option<String> {
        let class = self.one_character(&repetition.ast)?;
        let ranges = class
            .ranges()
            .iter()
            .map(|range| range.start()..=range.end());
        let count: usize = ranges.clone().map(Iterator::count).sum();
        let line_end = match (char::MIN..=char::MAX).count() - count {
            _ if repetition.op.kind != RepetitionKind::ZeroOrMore => return None,
            0 => "",
            1 if !ranges.clone().any(|range| range.contains(&'\n')) => r"\n",
            _ => return None,
        };
        let literal = |ast: &Ast| match ast {
            Ast::Literal(literal) if literal.c.is_ascii_punctuation() => {
                Some(regex_syntax::escape(&literal.c.to_string()).replace('/', r"\/"))
            }
            _ => None,
        };
        let rest = rest.iter().rev().copied();
        let delimiter: Vec<String> = rest.map(literal).collect::<Option<_>>()?;
        let first = delimiter.first()?;
        let count = delimiter.iter().take_while(|&it| it == first).count();
        let short_run = |length| format!("{}[^{first}{line_end}]", first.repeat(length));
        let short_runs = Vec::from_iter((0..count).map(short_run)).join("|");
        match &delimiter[count..] {
            [] if count == 1 => Some(format!("{short_runs}*")),
            [] => Some(format!("({short_runs})*")),
            [last] => Some(format!(
                "({short_runs}|{}+[^{first}{last}{line_end}])*{first}*",
                first.repeat(count)
            )),
            _ => None,
        }
    }
}

fn class_of(characters: &str) -> ClassUnicode {
    ClassUnicode::new(characters.chars().map(|c| ClassUnicodeRange::new(c, c)))
}

fn every_character() -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(char::MIN, char::MAX)])
}

fn union(classes: impl Iterator<Item = ClassUnicode>) -> ClassUnicode {
    ClassUnicode::new(classes.flat_map(|class| class.ranges().to_vec()))
}
