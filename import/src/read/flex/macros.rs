//! The C code of a Flex file as pieces, with the file's own macros expanded.

use std::cell::Cell;
use std::sync::LazyLock;

use regex::Regex;

use crate::IndexMap;
use crate::limits;
use crate::read::Cursor;
use crate::read::code::Code;

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let macro_ =
        r"^[ \t]*#[ \t]*define[ \t]+(?<macro>\w+)(?<parameters>\([^()]*\))?(?<body>(?:\\\n|.)*)";
    let head = r"\b(?<function>\w+)\s*\((?<declared>[^(){};]*)\)";
    // Old C declares the parameters between the head and the body.
    let old_parameters = r"(?:[\w\s,*\[\]]+;)*";
    Regex::new(&format!(r"(?m){macro_}|{head}{old_parameters}\s*\{{"))
        .expect("the pattern is fixed")
});

const OPERATORS: &str = "== != <= >= && || ++ -- -> :: += -= *= /= |= &= ^= %= <<= >>= << >> ##";
/// A definition of one of these is not read: they are keywords, or their meaning is known.
const KNOWN: &str = "if for while switch catch main yyerror input yyinput unput yyless \
    yytext yyleng yyextra yylval yylloc BEGIN";

/// A word, a literal or an operator. Every string is `""`.
pub(super) type Piece = String;

pub(super) struct Helper {
    /// `None` for a macro without parentheses.
    pub parameters: Option<Vec<Piece>>,
    pub body: Vec<Piece>,
}

/// The macros and functions that a file defines.
#[derive(Default)]
pub(super) struct Helpers {
    macros: IndexMap<String, Helper>,
    pub functions: IndexMap<String, Helper>,
    /// For each name that is defined more than once, as under `#if`, the bodies that are not used.
    pub rivals: IndexMap<String, Vec<Vec<Piece>>>,
    /// The steps that expanding and following the file's code have taken.
    pub work: Cell<usize>,
}

impl Helpers {
    pub fn new(sections: &[&str]) -> Self {
        let mut helpers = Self::default();
        let mut functions = Vec::new();
        let is_known = |name: &str| KNOWN.split(' ').any(|known| known == name);
        let sections = Vec::from_iter(sections.iter().copied().map(without_comments));
        for section in &sections {
            let mut function_end = 0;
            for found in DEFINITION.captures_iter(section) {
                let text = |name: &str| found.name(name).map(|part| part.as_str());
                if let Some(name) = text("macro").filter(|name| !is_known(name)) {
                    let helper = Helper {
                        parameters: text("parameters").map(|list| names(&list[1..list.len() - 1])),
                        body: pieces(&found["body"], false),
                    };
                    let rival = define(&mut helpers.macros, name, helper);
                    helpers.add_rival(name, rival);
                } else if let Some(name) = text("function").filter(|name| !is_known(name))
                    && found.get_match().start() >= function_end
                {
                    let opening = found.get_match().end() - 1;
                    let mut body = Cursor::new(&section[opening..], 0);
                    let start = body.spot();
                    if Code::C.skip_block(&mut body).is_ok() {
                        functions.push((name, names(&found["declared"]), body.since(start)));
                    }
                    function_end = opening + body.since(start).len();
                }
            }
        }
        for (name, parameters, body) in functions {
            let helper = Helper {
                parameters: Some(parameters),
                body: helpers.read(body),
            };
            let rival = define(&mut helpers.functions, name, helper);
            helpers.add_rival(name, rival);
        }
        helpers
    }

    fn add_rival(&mut self, name: &str, rival: Option<Helper>) {
        if let Some(rival) = rival {
            let bodies = self.rivals.entry(name.to_owned()).or_default();
            bodies.push(rival.body);
        }
    }

    pub fn body_of(&self, name: &str) -> &[Piece] {
        let helper = self.macros.get(name).or(self.functions.get(name));
        helper.map(|it| &it.body[..]).unwrap_or_default()
    }

    /// The pieces of some code, once its macros are expanded.
    pub fn read(&self, code: &str) -> Vec<Piece> {
        let (mut out, mut work) = (Vec::new(), 0);
        self.expand(&pieces(code, true), &mut Vec::new(), &mut out, &mut work);
        self.work.update(|all| all + work);
        out
    }

    /// Whether an action that has taken so many steps can take no more.
    pub fn is_spent(&self, work: usize) -> bool {
        work > limits::ACTION_WORK.maximum || self.work.get() > limits::CODE_WORK.maximum
    }

    fn expand(
        &self,
        code: &[Piece],
        open: &mut Vec<usize>,
        out: &mut Vec<Piece>,
        work: &mut usize,
    ) {
        let mut rest = code;
        while let [piece, after @ ..] = rest {
            rest = after;
            let found = self.macros.get_full(piece).filter(|(id, _, helper)| {
                !open.contains(id) && (helper.parameters.is_none() || starts_with(rest, "("))
            });
            let Some((id, _, helper)) = found else {
                out.push(piece.clone());
                continue;
            };
            if self.is_spent(*work) || open.len() > limits::NESTING.maximum {
                out.push(UNREAD.to_owned());
                return;
            }
            let mut arguments = Vec::new();
            if helper.parameters.is_some() {
                let inside;
                (inside, rest) = group(rest);
                arguments = split(inside, ",");
            }
            let body = helper.with_arguments(&arguments);
            *work += 1 + body.len();
            open.push(id);
            self.expand(&body, open, out, work);
            open.pop();
        }
    }
}

/// Of two definitions the later is used, unless only the earlier returns. Gives the other.
fn define(table: &mut IndexMap<String, Helper>, name: &str, helper: Helper) -> Option<Helper> {
    let returns = |it: &Helper| it.body.iter().any(|piece| piece == "return");
    if !returns(&helper) && table.get(name).is_some_and(returns) {
        return Some(helper);
    }
    table.insert(name.to_owned(), helper)
}

/// As in C, each comment becomes a space.
fn without_comments(code: &str) -> String {
    let (mut cursor, mut out) = (Cursor::new(code, 0), String::new());
    while !cursor.is_at_end() {
        let (start, is_comment) = (cursor.spot(), cursor.is_at("/*") || cursor.is_at("//"));
        // A string or comment that is never closed is passed all the same.
        _ = Code::C.skip_piece(&mut cursor);
        out += if is_comment { " " } else { cursor.since(start) };
    }
    out
}

/// Stands for code that was too long to expand.
pub(super) const UNREAD: &str = "<unread>";

impl Helper {
    fn with_arguments(&self, arguments: &[&[Piece]]) -> Vec<Piece> {
        let mut out = Vec::<Piece>::new();
        let mut is_pasted = false;
        for piece in &self.body {
            if piece == "##" {
                is_pasted = true;
                continue;
            } else if out.len() > limits::ACTION_WORK.maximum {
                return vec![UNREAD.to_owned()];
            }
            let number = self.parameters.iter().flatten().position(|it| it == piece);
            let argument = number.and_then(|number| arguments.get(number).copied());
            let mut parts = argument.unwrap_or(std::slice::from_ref(piece)).iter();
            match out.last_mut() {
                Some(last) if last == "#" => *last = "\"\"".to_owned(),
                Some(last) if is_pasted => {
                    // No token has a longer name, and pasting can double a word at each level.
                    last.extend(parts.next().filter(|it| it.len() < 256).cloned());
                    out.extend(parts.cloned());
                }
                _ => out.extend(parts.cloned()),
            }
            is_pasted = false;
        }
        out
    }
}

/// The name of each parameter in a list.
fn names(list: &str) -> Vec<Piece> {
    let last_word = |text: &str| pieces(text, false).into_iter().rfind(|it| is_word(it));
    (list
        .split(',')
        .map(|text| last_word(text).unwrap_or_default()))
    .collect()
}

/// With `has_directives`, an `#if` becomes an `if` that could go either way.
fn pieces(code: &str, has_directives: bool) -> Vec<Piece> {
    let mut cursor = Cursor::new(code, 0);
    let mut pieces = Vec::new();
    while Code::C.skip_space(&mut cursor).is_ok() && !cursor.is_at_end() {
        let start = cursor.spot();
        if has_directives && cursor.eat("#") {
            cursor.skip_blanks();
            let branch = match cursor.word() {
                "if" | "ifdef" | "ifndef" => "if ( ) {",
                "elif" => "} else if ( ) {",
                "else" => "} else {",
                "endif" => "}",
                _ => "",
            };
            pieces.extend(branch.split_whitespace().map(str::to_owned));
            while cursor.line().ends_with('\\') {}
        } else if OPERATORS.split(' ').any(|operator| cursor.eat(operator))
            || Code::C.skip_piece(&mut cursor).is_ok()
        {
            match cursor.since(start) {
                "\\" => {}
                text if text.starts_with('"') => pieces.push("\"\"".to_owned()),
                text => pieces.push(text.to_owned()),
            }
        }
    }
    pieces
}

pub(super) fn is_word(piece: &str) -> bool {
    piece.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

pub(super) fn starts_with(code: &[Piece], piece: &str) -> bool {
    code.first().is_some_and(|first| first == piece)
}

pub(super) fn character(piece: &str) -> Option<char> {
    let mut cursor = Cursor::new(piece.strip_prefix('\'')?, 0);
    match cursor.bump()? {
        '\\' => cursor.escape().ok(),
        plain => Some(plain),
    }
}

/// The numbers of the pieces that are inside no bracket. A bracket is not inside itself.
pub(super) fn outermost(code: &[Piece]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..code.len()).filter(move |&index| {
        let before = depth;
        match &*code[index] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        before == 0 || depth == 0
    })
}

/// What is inside the bracket that starts some code, and what follows its partner.
pub(super) fn group(code: &[Piece]) -> (&[Piece], &[Piece]) {
    match outermost(code).nth(1) {
        Some(end) => (&code[1..end], &code[end + 1..]),
        None => (code.get(1..).unwrap_or_default(), &[]),
    }
}

/// What comes before and after the first `mark` that is inside no bracket.
pub(super) fn cut<'c>(code: &'c [Piece], mark: &str) -> (&'c [Piece], &'c [Piece]) {
    match outermost(code).find(|&index| code[index] == mark) {
        Some(index) => (&code[..index], &code[index + 1..]),
        None => (code, &[]),
    }
}

pub(super) fn split<'c>(mut code: &'c [Piece], mark: &str) -> Vec<&'c [Piece]> {
    let mut parts = Vec::new();
    while !code.is_empty() {
        let part;
        (part, code) = cut(code, mark);
        parts.push(part);
    }
    parts
}
