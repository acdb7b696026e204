//! How most languages rank their operators.

use crate::grammar::Associativity;

/// How tightly an operator binds, the loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Level {
    Sequence,
    /// A construct that takes all that follows, such as a lambda.
    Body,
    Assignment,
    Conditional,
    Pipe,
    Coalescing,
    Or,
    Xor,
    And,
    Not,
    /// Where C has the bitwise operators.
    LooseBitOr,
    LooseBitXor,
    LooseBitAnd,
    Equality,
    Comparison,
    Range,
    /// Where Python and Rust have them.
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Unknown,
    Conversion,
    Prefix,
    Power,
    Juxtaposition,
    Postfix,
}

/// The spellings of each level's infix operators, with spaces between.
const INFIX: [(Level, &str); 20] = [
    (Level::Sequence, ", ;"),
    (
        Level::Assignment,
        "= := <- += -= *= /= %= &= |= ^= <<= >>= **= //= &&= ||= ??= => ->",
    ),
    (Level::Conditional, "? if"),
    (Level::Pipe, "|>"),
    (Level::Coalescing, "?? ?:"),
    (Level::Or, "|| or"),
    (Level::Xor, "^^ xor"),
    (Level::And, "&& and"),
    (Level::Equality, "== != === !== <> ~= =~ !~"),
    (
        Level::Comparison,
        "< > <= >= <=> in not is instanceof like between",
    ),
    (Level::Range, ".. ... ..= ..<"),
    (Level::BitOr, "|"),
    (Level::BitXor, "^"),
    (Level::BitAnd, "&"),
    (Level::Shift, "<< >> >>>"),
    (Level::Sum, "+ - ++"),
    (Level::Product, "* / % // @ mod div rem"),
    (Level::Conversion, "as"),
    (Level::Power, "**"),
    (Level::Postfix, ". ?. ::"),
];

/// The prefix operators that take all that follows.
const LOOSE_PREFIXES: &str =
    "return yield throw raise assert print do lambda fn fun function \\ ...";

impl Level {
    pub fn associativity(self) -> Associativity {
        use Level::{Assignment, Body, Conditional, Not, Power, Prefix};
        match self {
            Body | Assignment | Conditional | Not | Prefix | Power => Associativity::Right,
            _ => Associativity::Left,
        }
    }
}

/// The custom that fits one grammar, since some signs mean different things in different languages.
pub(super) struct Custom<'a> {
    /// The grammar's infix operators, in the order in which they are written.
    pub infix: Vec<&'a str>,
}

impl Custom<'_> {
    pub fn of_infix(&self, sign: &str) -> Option<Level> {
        let has = |signs| self.position(signs).is_some();
        let (level, _) = INFIX.iter().find(|(_, signs)| is_among(sign, signs))?;
        Some(match level {
            Level::BitXor if !has("| & **") => Level::Power,
            Level::BitOr if self.is_like_c() => Level::LooseBitOr,
            Level::BitXor if self.is_like_c() => Level::LooseBitXor,
            Level::BitAnd if self.is_like_c() => Level::LooseBitAnd,
            // As in SQL.
            _ if sign == "=" && !has("==") && has("< <>") => Level::Equality,
            _ if sign == "||" && !has("&&") && has("or") => Level::Sum,
            level => *level,
        })
    }

    pub fn of_prefix(sign: &str) -> Level {
        match sign {
            _ if is_among(sign, "not") => Level::Not,
            _ if is_among(sign, LOOSE_PREFIXES) => Level::Body,
            _ => Level::Prefix,
        }
    }

    /// A word, as in `a is null`, ranks as it would with a second operand.
    pub fn of_postfix(&self, sign: &str) -> Level {
        let is_word = sign.starts_with(char::is_alphabetic);
        let level = self.of_infix(sign).filter(|_| is_word);
        level.unwrap_or(Level::Postfix)
    }

    /// It is, if it has `&&` and does not list `|` or `&` between the comparisons and the sums.
    fn is_like_c(&self) -> bool {
        let positions = ["== <", "| &", "+ -"].map(|signs| self.position(signs));
        let is_between = match positions {
            [Some(comparison), Some(bits), Some(sum)] => (comparison < bits) == (bits < sum),
            _ => false,
        };
        self.position("&&").is_some() && !is_between
    }

    fn position(&self, signs: &str) -> Option<usize> {
        self.infix.iter().position(|sign| is_among(sign, signs))
    }
}

fn is_among(sign: &str, signs: &str) -> bool {
    let mut signs = signs.split(' ');
    signs.any(|known| known.eq_ignore_ascii_case(sign))
}
