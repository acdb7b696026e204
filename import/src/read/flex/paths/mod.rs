//! Follows each path through an action, with what is known of the match and the lexer's variables.
//!
//! Only the C that steers a lexer is understood: branches, assignments, comparisons, Flex's own
//! calls and the file's functions. Anything else has an unknown value, and a branch on that is
//! taken both ways. So an action whose paths all agree is certain.

mod calls;
mod expressions;

use std::collections::BTreeMap;

use super::macros::{Helpers, Piece, UNREAD, cut, group, is_word, outermost, starts_with};
use crate::conditions::{Scanner, Setting, Value};
use crate::read::yacc::TokenNames;
use crate::{IndexSet, limits};

/// What the names in an action can stand for.
pub(super) struct Scope<'a> {
    pub helpers: &'a Helpers,
    pub tokens: &'a TokenNames,
    pub scanner: &'a Scanner,
}

/// What is known of the text that a rule has matched.
#[derive(Clone, Copy)]
pub(super) struct Matched {
    pub first: Value,
    pub length: Option<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub setting: Setting,
    locals: BTreeMap<String, Value>,
    pub progress: Progress,
    pub keeps: Option<usize>,
    /// A call that reads on in a way that is not followed.
    pub continuation: Option<&'static str>,
    pub has_failed: bool,
    pub reads_another_file: bool,
    /// A name from another file whose meaning had to be guessed.
    pub guess: Option<String>,
    /// A name from another file that may be a macro with a `return` in it.
    pub may_return: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Progress {
    Running,
    /// Past a `break` or a `continue`.
    Leaving,
    Returned(Value),
}

pub(super) struct Paths {
    pub paths: Vec<Path>,
    /// Whether it matters what the first character is.
    pub reads_first: bool,
    /// Whether some code was too long to follow.
    pub is_partial: bool,
}

struct Walker<'a> {
    scope: &'a Scope<'a>,
    matched: Matched,
    reads_first: bool,
    is_partial: bool,
    depth: usize,
    work: usize,
}

impl Scope<'_> {
    pub fn paths(&self, code: &[Piece], matched: Matched, setting: &Setting) -> Paths {
        let mut walker = Walker {
            scope: self,
            matched,
            reads_first: false,
            is_partial: code.iter().any(|piece| piece == UNREAD),
            depth: 0,
            work: 0,
        };
        let start = Path {
            setting: setting.clone(),
            locals: BTreeMap::new(),
            progress: Progress::Running,
            keeps: None,
            continuation: None,
            has_failed: false,
            reads_another_file: false,
            guess: None,
            may_return: None,
        };
        let paths = walker.block(code, vec![start]);
        self.helpers.work.update(|all| all + walker.work);
        Paths {
            paths,
            reads_first: walker.reads_first,
            is_partial: walker.is_partial,
        }
    }
}

impl Walker<'_> {
    /// Runs `walk` one level deeper, unless that is past a limit.
    fn within_limits<T>(&mut self, work: usize, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.work += 1 + work;
        if self.scope.helpers.is_spent(self.work) || self.depth > 2 * limits::NESTING.maximum {
            self.is_partial = true;
            return None;
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        Some(result)
    }

    fn block(&mut self, mut code: &[Piece], mut paths: Vec<Path>) -> Vec<Path> {
        while !code.is_empty() {
            paths = self.statement(&mut code, paths);
        }
        paths
    }

    /// Takes one statement off the code, and takes the running paths through it.
    fn statement(&mut self, code: &mut &[Piece], paths: Vec<Path>) -> Vec<Path> {
        let is_running = |path: &Path| path.progress == Progress::Running;
        let (running, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_running);
        let (before, work) = (running.clone(), running.len() + others.len());
        let after = self.within_limits(work, |walker| walker.run(code, running));
        let after = after.unwrap_or_else(|| {
            *code = &[];
            before
        });
        Vec::from_iter(IndexSet::from_iter(others.into_iter().chain(after)))
    }

    fn run(&mut self, code: &mut &[Piece], mut paths: Vec<Path>) -> Vec<Path> {
        let whole = *code;
        let [first, rest @ ..] = whole else {
            return paths;
        };
        *code = rest;
        match &**first {
            // `%{` and `%}` can enclose an action.
            ";" | "%" | "}" | "else" | "try" => paths,
            "{" => {
                let inside;
                (inside, *code) = group(whole);
                self.block(inside, paths)
            }
            "if" | "catch" => {
                let test;
                (test, *code) = group(rest);
                let (then, otherwise) = self.branch(test, paths);
                let mut paths = self.statement(code, then);
                paths.extend(match starts_with(code, "else") {
                    true => {
                        *code = &code[1..];
                        self.statement(code, otherwise)
                    }
                    false => otherwise,
                });
                paths
            }
            "switch" => {
                let (subject, after) = group(rest);
                let body;
                (body, *code) = group(after);
                self.switch(subject, body, paths)
            }
            "for" | "while" => {
                let head;
                (head, *code) = group(rest);
                self.repeat(head, code, paths)
            }
            "do" => {
                let mut body = rest;
                self.statement(code, Vec::new());
                let test;
                (test, *code) = cut(code, ";");
                let paths = match test.concat() == "while(0)" || test.concat() == "while(false)" {
                    true => self.statement(&mut body, paths),
                    false => self.repeat(test.get(1..).unwrap_or_default(), &mut body, paths),
                };
                resumed(paths)
            }
            "case" | "default" => {
                *code = cut(whole, ":").1;
                paths
            }
            _ if is_word(first) && starts_with(rest, ":") => {
                *code = &rest[1..];
                paths
            }
            "break" | "continue" | "YY_BREAK" => {
                (paths.iter_mut()).for_each(|path| path.progress = Progress::Leaving);
                paths
            }
            _ => {
                let expression;
                (expression, *code) = cut(whole, ";");
                let each = paths.into_iter();
                each.flat_map(|path| self.simple(expression, path))
                    .collect()
            }
        }
    }

    /// A statement that ends at its semicolon.
    fn simple(&mut self, code: &[Piece], mut path: Path) -> Vec<Path> {
        let is_return = starts_with(code, "return");
        // A macro from another file can come before it, with no semicolon.
        if let Some(at) = code
            .iter()
            .position(|it| it == "return")
            .filter(|&at| at > 0)
        {
            let is_sure = outermost(code).any(|outer| outer == at);
            let mut paths = Vec::from_iter((!is_sure).then(|| path.clone()));
            paths.extend(self.statement(&mut &code[at..], vec![path]));
            return paths;
        }
        match code.first().map_or("", String::as_str) {
            // Its initial value is from the first call only.
            "static" => return vec![path],
            "goto" => {
                path.continuation = path.continuation.or((self.depth < 2).then_some("goto"));
                path.progress = Progress::Returned(Value::Unknown);
                return vec![path];
            }
            "throw" => {
                (path.has_failed, path.progress) = (true, Progress::Returned(Value::Unknown));
                return vec![path];
            }
            // Only a macro makes a statement of one word.
            word if code.len() == 1 && is_foreign_macro(word) => {
                path.may_return = Some(word.to_owned());
            }
            _ => {}
        }
        let results = self.expression(&code[usize::from(is_return)..], path);
        let paths = results.into_iter().map(|(mut path, value)| {
            if is_return && path.progress == Progress::Running {
                self.reads_first |= value == Value::First;
                path.progress = Progress::Returned(value);
            }
            path
        });
        paths.collect()
    }

    /// The paths on which a test can be true, and those on which it can be false.
    fn branch(&mut self, test: &[Piece], paths: Vec<Path>) -> (Vec<Path>, Vec<Path>) {
        let (mut then, mut otherwise) = (Vec::new(), Vec::new());
        for path in paths {
            for (path, value) in self.expression(test, path) {
                let is_zero = self.are_equal(value, Value::Number(0));
                then.extend((is_zero != Some(true)).then(|| path.clone()));
                otherwise.extend((is_zero != Some(false)).then_some(path));
            }
        }
        (then, otherwise)
    }

    fn switch(&mut self, subject: &[Piece], body: &[Piece], paths: Vec<Path>) -> Vec<Path> {
        let each = paths.into_iter();
        let mut waiting = Vec::from_iter(each.flat_map(|path| self.expression(subject, path)));
        let (mut done, mut default, mut code) = (Vec::new(), &[][..], body);
        while !code.is_empty() {
            if starts_with(code, "default") {
                default = code;
            } else if starts_with(code, "case") {
                let mut entering = Vec::new();
                waiting.retain(|(path, value)| {
                    let label = self.expression(cut(&code[1..], ":").0, path.clone()).pop();
                    let is_it = label.and_then(|(_, label)| self.are_equal(*value, label));
                    entering.extend((is_it != Some(false)).then(|| path.clone()));
                    is_it != Some(true)
                });
                done.extend(entering);
            }
            done = self.statement(&mut code, done);
        }
        let others = waiting.into_iter().map(|(path, _)| path).collect();
        done.extend(self.block(default, others));
        resumed(done)
    }

    /// A loop's body runs once or not at all, and nothing is known of the variables that it names.
    fn repeat(&mut self, head: &[Piece], code: &mut &[Piece], paths: Vec<Path>) -> Vec<Path> {
        let mut body = *code;
        self.statement(code, Vec::new());
        let text = [head, &body[..body.len() - code.len()]].concat();
        self.work += text.len();
        let forget = |mut paths: Vec<Path>| {
            paths.iter_mut().for_each(|path| path.forget(&text));
            paths
        };
        let paths = forget(self.block(head, forget(paths)));
        let once = resumed(self.statement(&mut body, paths.clone()));
        forget([once, paths].concat())
    }
}

/// Whether a word is spelled like a macro, and is none of Flex's.
fn is_foreign_macro(word: &str) -> bool {
    let is_of_flex = matches!(word, "ECHO" | "REJECT") || word.starts_with("YY_");
    is_word(word) && !word.contains(char::is_lowercase) && !is_of_flex
}

fn resumed(mut paths: Vec<Path>) -> Vec<Path> {
    let leaving = paths
        .iter_mut()
        .filter(|it| it.progress == Progress::Leaving);
    leaving.for_each(|path| path.progress = Progress::Running);
    paths
}
