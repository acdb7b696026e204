//! Just enough of JavaScript's syntax to find a callback's result, the arguments of calls and the
//! keys of objects.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A name, a number, a string or a regex.
    Atom,
    /// A bracket, and the position of the token that closes it.
    Open(usize),
    Close,
    Sign,
}

struct Token {
    kind: Kind,
    bytes: Range<usize>,
}

/// A run of tokens whose brackets are balanced.
pub(super) type Run = Range<usize>;

/// The tokens of one function, or of a file.
pub(super) struct Script<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

/// A call of a function that is named by words and dots.
pub(super) struct Call {
    pub callee: Range<usize>,
    pub arguments: Vec<Run>,
}

/// The arguments of a call, from the first with `...` to the last.
pub(super) struct Spread {
    pub bytes: Range<usize>,
    /// Whether it is one argument, which ends in a call of `.map`.
    pub is_mapped: bool,
    pub table: Option<Table>,
}

/// The parts of `...[elements].map(parameter => body)`.
pub(super) struct Table {
    pub elements: Vec<Range<usize>>,
    pub parameter: Range<usize>,
    /// Whether the parameter is in round brackets.
    pub has_brackets: bool,
    pub body: Range<usize>,
}

/// A property or a method of an object.
pub(super) struct Member {
    pub key: Range<usize>,
    pub end: usize,
}

impl<'a> Script<'a> {
    /// Reads from `start` to the end of the expression that begins there.
    pub fn read(text: &'a str, start: usize) -> Option<Self> {
        Self::read_from(text, start, true)
    }

    pub fn read_file(text: &'a str) -> Option<Self> {
        Self::read_from(text, 0, false)
    }

    fn read_from(text: &'a str, start: usize, is_expression: bool) -> Option<Self> {
        let mut script = Self {
            text,
            tokens: Vec::new(),
        };
        let (mut at, mut open) = (start, Vec::new());
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let (kind, length) = match first {
                _ if first.is_whitespace() => (None, first.len_utf8()),
                _ if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
                _ if rest.starts_with("/*") => (None, rest[2..].find("*/")? + 4),
                ',' | ';' | ')' | ']' | '}' if is_expression && open.is_empty() => break,
                '(' | '[' | '{' => {
                    open.push(script.tokens.len());
                    (Some(Kind::Open(0)), 1)
                }
                ')' | ']' | '}' => {
                    script.tokens[open.pop()?].kind = Kind::Open(script.tokens.len());
                    (Some(Kind::Close), 1)
                }
                '\'' | '"' | '`' => (Some(Kind::Atom), literal_length(rest)?),
                '/' if !script.ends_in_value() => {
                    let body = literal_length(rest)?;
                    (Some(Kind::Atom), body + word_length(&rest[body..]))
                }
                _ if word_length(rest) > 0 => (Some(Kind::Atom), word_length(rest)),
                _ if rest.starts_with("...") => (Some(Kind::Sign), 3),
                _ if rest.starts_with("=>") => (Some(Kind::Sign), 2),
                _ => (Some(Kind::Sign), first.len_utf8()),
            };
            script.tokens.extend(kind.map(|kind| Token {
                kind,
                bytes: at..at + length,
            }));
            at += length;
        }
        open.is_empty().then_some(script)
    }

    /// Whether a slash would divide.
    fn ends_in_value(&self) -> bool {
        let last = self.tokens.len().checked_sub(1);
        last.is_some_and(|last| {
            matches!(self.tokens[last].kind, Kind::Atom | Kind::Close)
                && self.word(last) != "return"
        })
    }

    /// The expression that the function returns, if there is only one.
    pub fn result(&self) -> Option<Run> {
        let whole = 0..self.tokens.len();
        let head_end = self
            .outermost(whole.clone())
            .find(|&at| matches!(self.word(at), "=>" | "{"))?;
        let body = head_end + usize::from(self.word(head_end) == "=>");
        let result = match self.tokens.get(body)?.kind {
            Kind::Open(close) if self.word(body) == "{" => {
                let mut returns = self
                    .outermost(body + 1..close)
                    .filter(|&at| self.word(at) == "return");
                let start = returns.next().filter(|_| returns.next().is_none())? + 1;
                start
                    ..self
                        .outermost(start..close)
                        .find(|&at| self.word(at) == ";")
                        .unwrap_or(close)
            }
            _ => body..whole.end,
        };
        // Two values in a row: a statement without a semicolon ran into the next.
        let kinds: Vec<Kind> = self
            .outermost(result.clone())
            .map(|at| self.tokens[at].kind)
            .collect();
        let runs_on = kinds
            .windows(2)
            .any(|pair| pair[0] != Kind::Sign && pair[1] == Kind::Atom);
        (!result.is_empty() && (!runs_on || self.word(result.start) == "new")).then_some(result)
    }

    pub fn bytes(&self, run: &Run) -> Range<usize> {
        self.tokens[run.start].bytes.start..self.tokens[run.end - 1].bytes.end
    }

    pub fn is_spread(&self, run: &Run) -> bool {
        self.word(run.start) == "..."
    }

    /// The members that have plain keys, for each pair of braces.
    pub fn objects(&self) -> impl Iterator<Item = Vec<Member>> {
        let member = |run: Run| {
            let is_named = run.len() > 2
                && self.tokens[run.start].kind == Kind::Atom
                && matches!(self.word(run.start + 1), ":" | "(");
            is_named.then(|| Member {
                key: self.tokens[run.start].bytes.clone(),
                end: self.bytes(&run).end,
            })
        };
        (0..self.tokens.len()).filter_map(move |at| {
            let Kind::Open(close) = self.tokens[at].kind else {
                return None;
            };
            let runs = self.list("{", &(at..close + 1))?;
            Some(runs.into_iter().filter_map(member).collect())
        })
    }

    pub fn spread(&self, arguments: &[Run]) -> Option<Spread> {
        let first = arguments.iter().find(|run| self.is_spread(run))?;
        let last = arguments.iter().rfind(|run| self.is_spread(run))?;
        let parts: Vec<usize> = self.outermost(first.start + 1..first.end).collect();
        let words: Vec<&str> = parts.iter().map(|&at| self.word(at)).collect();
        let is_chain = |&at: &usize| self.tokens[at].kind != Kind::Sign || self.word(at) == ".";
        let is_mapped =
            first == last && words.ends_with(&[".", "map", "("]) && parts.iter().all(is_chain);
        let table = match parts[..] {
            [array, dot, _, call] if is_mapped => self.table(&(array..dot), &(call..first.end)),
            _ => None,
        };
        Some(Spread {
            bytes: self.bytes(&(first.start..last.end)),
            is_mapped,
            table,
        })
    }

    fn table(&self, array: &Run, arguments: &Run) -> Option<Table> {
        let elements = self.list("[", array)?;
        let [function] = <[Run; 1]>::try_from(self.list("(", arguments)?).ok()?;
        let arrow = self.outermost(function.clone()).nth(1)?;
        let (head, body) = (function.start..arrow, arrow + 1..function.end);
        let in_brackets = self.list("(", &head);
        let parameter = match in_brackets.as_deref() {
            Some([only]) if !self.is_spread(only) => only,
            Some(_) => return None,
            None => &head,
        };
        let is_plain = self.word(arrow) == "=>"
            && !body.is_empty()
            && self.word(body.start) != "{"
            && !elements.iter().any(|element| self.is_spread(element));
        is_plain.then(|| Table {
            elements: elements.iter().map(|run| self.bytes(run)).collect(),
            parameter: self.bytes(parameter),
            has_brackets: in_brackets.is_some(),
            body: self.bytes(&body),
        })
    }

    pub fn call(&self, run: &Run) -> Option<Call> {
        let mut run = run.clone();
        loop {
            let is_past_name =
                |&at: &usize| self.tokens[at].kind != Kind::Atom && self.word(at) != ".";
            let open = run.clone().find(is_past_name)?;
            let mut arguments = self.list("(", &(open..run.end))?;
            if open > run.start {
                let callee = self.bytes(&(run.start..open));
                return Some(Call { callee, arguments });
            }
            // Brackets that only group.
            run = arguments.pop()?;
        }
    }

    /// What stands between the commas, if `run` is one pair of such brackets.
    pub fn list(&self, bracket: &str, run: &Run) -> Option<Vec<Run>> {
        let close = run.end - 1;
        if self.word(run.start) != bracket || self.tokens[run.start].kind != Kind::Open(close) {
            return None;
        }
        let mut start = run.start + 1;
        let commas = self
            .outermost(start..close)
            .filter(|&at| self.word(at) == ",");
        let parts = commas
            .chain([close])
            .map(|end| std::mem::replace(&mut start, end + 1)..end);
        Some(parts.filter(|part| !part.is_empty()).collect())
    }

    fn word(&self, at: usize) -> &str {
        &self.text[self.tokens[at].bytes.clone()]
    }

    /// The tokens that are in no brackets, and the brackets that open there.
    fn outermost(&self, run: Run) -> impl Iterator<Item = usize> + use<'_> {
        let next = |&at: &usize| match self.tokens.get(at)?.kind {
            Kind::Open(close) => Some(close + 1),
            _ => Some(at + 1),
        };
        std::iter::successors(Some(run.start), next).take_while(move |&at| at < run.end)
    }
}

fn word_length(text: &str) -> usize {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_' && c != '$';
    text.find(ends_word).unwrap_or(text.len())
}

/// The length of the string or regex that `text` begins with.
fn literal_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    let mut in_class = false;
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' | b']' if quote == b'/' => in_class = byte == b'[',
            _ if byte == quote && !in_class => return Some(at + 1),
            _ => {}
        }
    }
    None
}
