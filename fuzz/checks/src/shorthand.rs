//! A notation for grammars in which nearly any text is one. A change to JSON mostly just breaks it.
//!
//! Each line is a mark and an expression. The first eight rules are called `a` to `h`.
//!
//! | Mark | The line is |
//! |---|---|
//! | `_`, `i`, `s`, `w` | a rule that is hidden, inlined, a supertype or the word |
//! | `e`, `x`, `k`, `p` | a list of extras, externals, reserved words or precedences |
//! | any other | a visible rule |
//!
//! | Expression | Meaning |
//! |---|---|
//! | `a`, `'text'`, `/pattern/`, `$` | a rule, a string, a pattern, the end of input |
//! | `(…)`, `[…]`, `?e`, `*e`, `+e` | a sequence, a choice, an option and repeats |
//! | `Te`, `Ie`, `Ke` | a token, an immediate one, and no reserved words |
//! | `P1e`, `L1e`, `R1e`, `D1e` | precedences, with a digit or a name of one letter |
//! | `Fxe`, `Nxe`, `Axe` | a field, a named alias and an anonymous one, called `x` |

use std::str::Chars;

use serde_json::{Value, json};

/// What `serde_json` can write and drop on a test's stack.
const DEEPEST: usize = 40;

/// Small grammars, each with a text.
pub const EXAMPLES: [(&str, &str); 6] = [
    (
        ":*b\n:[L1(b'+'b) R2(Flb'^'Frb) ('('b')') c]\n:/\\d+/",
        "1+2^(3+4) 5^6^7",
    ),
    (
        ":*[(b';') d]\n_[(bb) D1(b'-'b) ('-'b) c]\nw/[a-z]+/\n:('if'Kc?('else'd))\nk'if''else'",
        "a - b - c; if if else if x",
    ),
    (
        ":+b\ns[c d]\n:('['*(b?',')']')\n:T('\"'*/[^\"]/'\"')\n:('#'I/.*/)\nee",
        "[\"a\", [] # x\n\"b\"] []",
    ),
    (
        ":(*b?$)\ni[Nxc Ay(c'.'c) Fx+d]\n_('<'Fyd'>')\n:/[0-9]{1,3}(\\.[٠-٩]+)?/",
        "<1>.<2.5> 1234 <7>",
    ),
    (
        ":*b\n:[Lp(b'*'b) Rq(b'='b) P1'x' c]\n:/x*y?/\np'p''q'\nx'='",
        "x*xy=y*x xx",
    ),
    (
        ":*(?b?c?d'!')\n:'a'\n:['a' 'ab' /a+b/]\n_(?'b'+'c')\ne'~'",
        "a a!ab~bcc! aab c !!",
    ),
];

pub fn to_json(text: &str) -> String {
    let lines = text.lines().filter_map(|line| line.split_at_checked(1));
    let (lists, rules): (Vec<_>, Vec<_>) = lines.partition(|(mark, _)| "exkp".contains(mark));
    let name = |(letter, &(mark, _)): (char, &(&str, &str))| match "_is".contains(mark) {
        true => format!("_{letter}"),
        false => letter.to_string(),
    };
    let names = Vec::from_iter(('a'..='z').zip(&rules).map(name));
    let read = |line: &str| {
        let (rest, names) = (line.chars(), &names[..]);
        Reader { rest, names }.list(0)
    };
    let list = |wanted: &'static str| {
        let lines = lists.iter().filter(move |(mark, _)| *mark == wanted);
        Vec::from_iter(lines.map(|(_, line)| read(line)))
    };
    let marked = |wanted: &str| {
        let marked = names
            .iter()
            .zip(&rules)
            .filter(|(_, rule)| rule.0 == wanted);
        Vec::from_iter(marked.map(|(name, _)| name))
    };
    let blank = json!({"type": "PATTERN", "value": r"\s"});
    let settings = json!({
        "name": "fuzzed",
        "word": marked("w").first(),
        "inline": marked("i"),
        "supertypes": marked("s"),
        "extras": ([vec![blank], list("e").concat()].concat()),
        "externals": list("x").concat(),
        "precedences": list("p"),
        "reserved": {"global": list("k").concat(), "none": []},
    });
    // The order of rules matters, so they are not put through a map.
    let rule = |(name, (_, line)): (&String, &(&str, &str))| {
        let members = <[Value; 1]>::try_from(read(line));
        let body = members.map_or_else(|all| json!({"type": "SEQ", "members": all}), |[one]| one);
        format!("\"{name}\": {body}")
    };
    let rules = Vec::from_iter(names.iter().zip(&rules).map(rule)).join(",\n");
    format!(
        "{{\"rules\": {{\n{rules}}},\n{}",
        &settings.to_string()[1..]
    )
}

struct Reader<'a> {
    rest: Chars<'a>,
    names: &'a [String],
}

impl Reader<'_> {
    fn list(&mut self, depth: usize) -> Vec<Value> {
        std::iter::from_fn(|| self.expression(depth)).collect()
    }

    /// Gives nothing at a closing bracket or the end of the line.
    fn expression(&mut self, depth: usize) -> Option<Value> {
        let mark = self
            .rest
            .find(|&it| it != ' ')
            .filter(|_| depth < DEEPEST)?;
        let argument = "PLRDFNA".contains(mark).then(|| self.rest.next()).flatten();
        let rank = match argument.and_then(|it| it.to_digit(10)) {
            Some(digit) => json!((digit as i32 + 5) % 10 - 5),
            None => json!(argument),
        };
        let mut wrapper = match mark {
            ')' | ']' => return None,
            '(' => return Some(json!({"type": "SEQ", "members": self.list(depth + 1)})),
            '[' => return Some(json!({"type": "CHOICE", "members": self.list(depth + 1)})),
            '\'' => return Some(json!({"type": "STRING", "value": self.up_to(mark)})),
            '/' => return Some(json!({"type": "PATTERN", "value": self.up_to(mark)})),
            '$' => return Some(json!({"type": "EOF"})),
            '?' => {
                let content = self.expression(depth + 1)?;
                return Some(json!({"type": "CHOICE", "members": [content, {"type": "BLANK"}]}));
            }
            '*' => json!({"type": "REPEAT"}),
            '+' => json!({"type": "REPEAT1"}),
            'T' => json!({"type": "TOKEN"}),
            'I' => json!({"type": "IMMEDIATE_TOKEN"}),
            'K' => json!({"type": "RESERVED", "context_name": "none"}),
            'P' => json!({"type": "PREC", "value": rank}),
            'L' => json!({"type": "PREC_LEFT", "value": rank}),
            'R' => json!({"type": "PREC_RIGHT", "value": rank}),
            'D' => json!({"type": "PREC_DYNAMIC", "value": rank}),
            'F' => json!({"type": "FIELD", "name": argument}),
            'N' | 'A' => json!({"type": "ALIAS", "value": argument, "named": mark == 'N'}),
            'a'..='h' => {
                let index = (mark as usize - 'a' as usize).checked_rem(self.names.len())?;
                return Some(json!({"type": "SYMBOL", "name": self.names[index]}));
            }
            _ => return Some(json!({"type": "STRING", "value": mark})),
        };
        wrapper["content"] = self.expression(depth + 1)?;
        Some(wrapper)
    }

    fn up_to(&mut self, end: char) -> String {
        self.rest.by_ref().take_while(|&it| it != end).collect()
    }
}
