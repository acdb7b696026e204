//! The values of C expressions, as far as they can be known.

use super::{Path, Progress, Scope, Walker};
use crate::conditions::{DEEPEST, Value};
use crate::grammar::END;
use crate::read::flex::macros::{Piece, character, cut, group, is_word, outermost, starts_with};

/// Each path through an expression, with its value there.
pub(super) type Results = Vec<(Path, Value)>;

/// The operators that are understood, from the loosest, and whether they group from the left.
const LEVELS: [(&[&str], bool); 7] = [
    (&[","], true),
    (
        &[
            "?", "=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "%=", "<<=", ">>=",
        ],
        false,
    ),
    (&["||"], true),
    (&["&&"], true),
    (&["==", "!="], true),
    (&["<", ">", "<=", ">="], true),
    (&["+", "-"], true),
];

impl Scope<'_> {
    /// The token that a name stands for, also as Bison's `make_NAME` or with its prefix.
    pub fn token(&self, name: &str) -> Option<Value> {
        let name = name.strip_prefix("make_").unwrap_or(name);
        let bare = name.strip_prefix(&self.tokens.prefix).unwrap_or(name);
        let token = (self.tokens.by_name.get(bare)).or(self.tokens.by_name.get(name));
        match name {
            "error" => None,
            _ if bare == "YYUNDEF" => Some(Value::Other),
            _ => token.map(|&token| Value::Token(token)),
        }
    }
}

impl Walker<'_> {
    pub(super) fn expression(&mut self, code: &[Piece], path: Path) -> Results {
        let results = (path.progress == Progress::Running)
            .then(|| self.within_limits(code.len(), |walker| walker.binary(code, path.clone())));
        (results.flatten()).unwrap_or_else(|| vec![(path, Value::Unknown)])
    }

    /// Evaluates `code`, and lets `then` change each path and give its value.
    pub(super) fn map(
        &mut self,
        code: &[Piece],
        path: Path,
        mut then: impl FnMut(&mut Self, &mut Path, Value) -> Value,
    ) -> Results {
        let mut results = self.expression(code, path);
        (results.iter_mut()).for_each(|(path, value)| *value = then(self, path, *value));
        results
    }

    fn binary(&mut self, code: &[Piece], path: Path) -> Results {
        if starts_with(code, "static_cast") {
            return self.expression(cut(code, ">").1, path);
        }
        let found = LEVELS.iter().find_map(|(operators, is_left)| {
            let mut places =
                outermost(code).filter(|&at| at > 0 && operators.contains(&&*code[at]));
            if *is_left {
                places.last()
            } else {
                places.next()
            }
        });
        let Some(at) = found else {
            return self.unary(code, path);
        };
        let (left, operator, right) = (&code[..at], &*code[at], &code[at + 1..]);
        let mut results = Results::new();
        match operator {
            "?" | "&&" | "||" => {
                let (then, otherwise) = self.branch(left, vec![path]);
                let (one, zero) = (["1".to_owned()], ["0".to_owned()]);
                let (if_true, if_false) = match operator {
                    "?" => cut(right, ":"),
                    "&&" => (right, &zero[..]),
                    _ => (&one[..], right),
                };
                for (paths, code) in [(then, if_true), (otherwise, if_false)] {
                    results.extend(paths.into_iter().flat_map(|it| self.expression(code, it)));
                }
            }
            _ if LEVELS[1].0.contains(&operator) => {
                for (path, _) in self.calls_in(left, path) {
                    results.extend(self.map(right, path, |_, path, value| {
                        let value = match (operator, value) {
                            ("=", _) => value,
                            ("+=", Value::Number(1)) => counted(path.value_of(left), 1),
                            ("-=", Value::Number(1)) => counted(path.value_of(left), -1),
                            _ => Value::Unknown,
                        };
                        path.assign(left, value);
                        value
                    }));
                }
            }
            _ => {
                for (path, one) in self.expression(left, path) {
                    let combine =
                        |it: &mut Self, _: &mut _, other| it.combine(one, operator, other);
                    results.extend(self.map(right, path, combine));
                }
            }
        }
        results
    }

    fn combine(&mut self, one: Value, operator: &str, other: Value) -> Value {
        let truth = |holds: bool| Value::Number(holds.into());
        match (one, operator, other) {
            (_, ",", _) => other,
            (_, "==" | "!=", _) => (self.are_equal(one, other))
                .map_or(Value::Unknown, |is_so| truth(is_so == (operator == "=="))),
            (Value::Number(a), "<", Value::Number(b)) => truth(a < b),
            (Value::Number(a), ">", Value::Number(b)) => truth(a > b),
            (Value::Number(a), "<=", Value::Number(b)) => truth(a <= b),
            (Value::Number(a), ">=", Value::Number(b)) => truth(a >= b),
            (_, "+", Value::Number(1)) => counted(one, 1),
            (Value::Number(a), "-", Value::Number(b)) if (0..=a).contains(&b) => {
                Value::Number(a - b)
            }
            _ => Value::Unknown,
        }
    }

    pub(super) fn are_equal(&mut self, one: Value, other: Value) -> Option<bool> {
        self.reads_first |= [one, other].contains(&Value::First);
        let plain = |value| match value {
            Value::Unknown | Value::Large | Value::First => None,
            Value::Token(END) | Value::Condition(0) => Some(Value::Number(0)),
            _ => Some(value),
        };
        match (plain(one)?, plain(other)?) {
            (Value::Other, Value::Other) => None,
            (one, other) => Some(one == other),
        }
    }

    fn unary(&mut self, code: &[Piece], mut path: Path) -> Results {
        let ([first, rest @ ..], [front @ .., last]) = (code, code) else {
            return vec![(path, Value::Unknown)];
        };
        let step = |mark: &str| (mark == "++").then_some(1).or((mark == "--").then_some(-1));
        let value = match &**first {
            "BEGIN" => return self.call("BEGIN", rest, path),
            "!" => {
                let is_zero = |it: &mut Self, _: &mut _, a| it.combine(a, "==", Value::Number(0));
                return self.map(rest, path, is_zero);
            }
            _ if let Some(step) = step(first).filter(|_| is_variable(bare(rest))) => {
                let value = counted(path.value_of(rest), step);
                path.assign(rest, value);
                value
            }
            _ if let Some(step) = step(last).filter(|_| is_variable(bare(front))) => {
                let value = path.value_of(front);
                path.assign(front, counted(value, step));
                value
            }
            "(" => match group(code) {
                (inside, []) => return self.expression(inside, path),
                (cast, operand @ [next, ..])
                    if cast.iter().all(|it| is_word(it) || it == "::")
                        && (is_word(next) || next.starts_with(['(', '*', '\''])) =>
                {
                    return self.expression(operand, path);
                }
                _ => return self.calls_in(code, path),
            },
            "&" => {
                path.assign(rest, Value::Unknown);
                Value::Unknown
            }
            _ if is_declaration(code) => {
                path.assign(code, Value::Unknown);
                Value::Unknown
            }
            _ => match self.atom(code, &mut path) {
                Some(value) => value,
                None => return self.calls_in(code, path),
            },
        };
        vec![(path, value)]
    }

    fn atom(&self, code: &[Piece], path: &mut Path) -> Option<Value> {
        let text = code.concat();
        // After `yymore`, the text starts with earlier matches.
        let is_fresh = !path.setting.variables.contains_key("yymore");
        let known = |value: Option<Value>| value.filter(|_| is_fresh).unwrap_or(Value::Unknown);
        Some(match &*text {
            _ if path.locals.contains_key(&text) => path.value_of(code),
            "yytext[0]" | "*yytext" | "YYText()[0]" | "*YYText()" => {
                known(Some(self.matched.first))
            }
            "yyleng" | "YYLeng()" => known(self.matched.length.map(|it| Value::Number(it as i64))),
            "YY_START" | "YYSTATE" => {
                (path.setting.current()).map_or(Value::Unknown, Value::Condition)
            }
            "YY_NULL" | "NULL" | "false" | "FALSE" if self.scope.token(&text).is_none() => {
                Value::Number(0)
            }
            "true" => Value::Number(1),
            "EOF" | "-1" => self.scope.token(&text).unwrap_or(Value::Number(-1)),
            "REJECT" => {
                path.continuation = Some("REJECT");
                Value::Unknown
            }
            _ if let Some(number) = integer(&text) => Value::Number(number.into()),
            _ if let Some(c) = character(&text).filter(|_| code.len() == 1) => {
                Value::Number(u32::from(c).into())
            }
            _ if let Some(condition) = self.scope.scanner.find(&text) => {
                Value::Condition(condition)
            }
            _ if is_variable(code) => {
                let is_member = code.iter().any(|it| it == "." || it == "->");
                let token = self.scope.token(code.last()?).filter(|_| !is_member);
                token.unwrap_or_else(|| path.value_of(code))
            }
            _ => return None,
        })
    }
}

impl Path {
    /// Gives up what is known of the variables that some code names.
    pub(super) fn forget(&mut self, code: &[Piece]) {
        let is_named = |name: &str| {
            let last_word = name.rsplit(['.', '>', ':']).next();
            code.iter().any(|piece| Some(&**piece) == last_word)
        };
        self.setting.variables.retain(|name, _| !is_named(name));
        let named = self.locals.iter_mut().filter(|it| is_named(it.0));
        named.for_each(|(_, value)| *value = Value::Unknown);
    }

    fn value_of(&self, variable: &[Piece]) -> Value {
        let name = bare(variable).concat();
        let value = self.locals.get(&name).or(self.setting.variables.get(&name));
        value.copied().unwrap_or(Value::Unknown)
    }

    fn assign(&mut self, target: &[Piece], value: Value) {
        let target = bare(target);
        let name = target.concat();
        if let [.., mark, member] = target
            && (mark == "." || mark == "->")
        {
            // Another pointer may lead to the same member.
            let is_alias = |other: &str| {
                let owner = other.strip_suffix(member.as_str());
                owner.is_some_and(|it| it.ends_with(['.', '>']))
            };
            self.setting.variables.retain(|other, _| !is_alias(other));
        }
        if let (true, Some(declared)) = (is_declaration(target), target.last()) {
            self.locals.insert(declared.clone(), value);
        } else if let Some(local) = self.locals.get_mut(&name) {
            *local = value;
        } else if value == Value::Unknown || name == "errno" {
            // Any call of the C library can set `errno`.
            self.setting.variables.remove(&name);
        } else if is_variable(target) && !name.starts_with("yyl") {
            self.setting.variables.insert(name, value);
        }
    }
}

/// The value of a literal in any of C's bases.
fn integer(text: &str) -> Option<i32> {
    let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None if text.starts_with('0') => (text, 8),
        None => (text, 10),
    };
    i32::from_str_radix(digits, radix).ok()
}

fn counted(value: Value, step: i64) -> Value {
    match value {
        Value::Number(count) if (count + step).unsigned_abs() as usize <= DEEPEST => {
            Value::Number(count + step)
        }
        Value::Number(_) | Value::Large => Value::Large,
        _ => Value::Unknown,
    }
}

/// The code without the parentheses around all of it.
fn bare(mut code: &[Piece]) -> &[Piece] {
    while let [open, inside @ .., close] = code
        && (&**open, &**close) == ("(", ")")
    {
        code = inside;
    }
    code
}

/// Such as `depth` or `state->depth`.
pub(super) fn is_variable(code: &[Piece]) -> bool {
    let fits = |(index, piece): (usize, &Piece)| match index % 2 {
        0 => is_word(piece),
        _ => matches!(&**piece, "." | "->" | "::"),
    };
    code.len() % 2 == 1 && code.iter().enumerate().all(fits)
}

/// Such as `const char *name`.
fn is_declaration(code: &[Piece]) -> bool {
    let is_of_type = |piece: &Piece| is_word(piece) || matches!(&**piece, "*" | "&" | "::");
    matches!(code, [first, .., last] if is_word(first) && is_word(last))
        && code.iter().all(is_of_type)
        && !is_variable(code)
}
