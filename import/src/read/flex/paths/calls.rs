//! What calls do: Flex's own, the file's functions, and those of which only the name is known.

use super::expressions::{Results, is_variable};
use super::{Path, Progress, Walker, is_foreign_macro};
use crate::conditions::{Gives, INITIAL, Value};
use crate::read::flex::macros::{Helper, Piece, group, is_word, outermost, split};

impl Walker<'_> {
    /// Makes the calls in an expression that is not understood as a whole.
    pub(super) fn calls_in(&mut self, code: &[Piece], mut path: Path) -> Results {
        if outermost(code).any(|at| matches!(&*code[at], "++" | "--")) {
            path.forget(code);
        }
        let mut results = vec![(path, Value::Unknown)];
        let mut rest = code;
        while let Some(at) = rest.iter().position(|it| it == "(" || it == "[") {
            let (front, (inside, after)) = (&rest[..at], group(&rest[at..]));
            let is_whole = rest.len() == code.len() && after.is_empty() && is_variable(front);
            // A method is none of Flex's calls, whatever its name.
            let name = match front {
                _ if rest[at] == "[" => String::new(),
                [.., mark, name] if mark == "." || mark == "->" => format!(".{name}"),
                [.., name] if is_word(name) => name.clone(),
                _ => String::new(),
            };
            let each = results.into_iter();
            results = each
                .flat_map(|(it, _)| self.call(&name, inside, it))
                .collect();
            if !is_whole {
                (results.iter_mut()).for_each(|(_, value)| *value = Value::Unknown);
            }
            rest = after;
        }
        results
    }

    pub(super) fn call(&mut self, name: &str, arguments: &[Piece], path: Path) -> Results {
        let mut calls = vec![(path, Vec::new())];
        for argument in split(arguments, ",") {
            let longer = calls.into_iter().flat_map(|(path, values)| {
                let results = self.expression(argument, path).into_iter();
                results.map(move |(path, value)| (path, [&values[..], &[value]].concat()))
            });
            calls = longer.collect();
        }
        let results = calls.into_iter().flat_map(|(mut path, values)| {
            match self.scope.helpers.functions.get(name) {
                _ if path.progress != Progress::Running => vec![(path, Value::Unknown)],
                Some(function) => self.enter(function, &values, path),
                None => {
                    let value = self.outside_call(name, &values, &mut path);
                    vec![(path, value)]
                }
            }
        });
        results.collect()
    }

    fn enter(&mut self, function: &Helper, values: &[Value], mut path: Path) -> Results {
        let parameters = function.parameters.iter().flatten().cloned();
        let locals = parameters.zip(values.iter().copied()).collect();
        let callers = std::mem::replace(&mut path.locals, locals);
        let paths = self.block(&function.body, vec![path]).into_iter();
        let results = paths.map(|mut path| {
            path.locals = callers.clone();
            match std::mem::replace(&mut path.progress, Progress::Running) {
                Progress::Returned(value) => (path, value),
                _ => (path, Value::Unknown),
            }
        });
        results.collect()
    }

    fn outside_call(&mut self, name: &str, values: &[Value], path: &mut Path) -> Value {
        let first = values.first().copied().unwrap_or(Value::Unknown);
        let is_fresh = !path.setting.variables.contains_key("yymore");
        let (stack, variables) = (&mut path.setting.stack, &mut path.setting.variables);
        let condition = match first {
            Value::Condition(condition) => Some(condition),
            _ => (first == Value::Number(0)).then_some(INITIAL),
        };
        match (name, condition) {
            ("BEGIN", Some(condition)) => {
                stack.pop();
                stack.push(condition);
            }
            ("BEGIN", None) => path.continuation = Some("BEGIN"),
            ("yy_push_state", Some(condition)) => stack.push(condition),
            ("yy_push_state", None) => path.continuation = Some("yy_push_state"),
            ("yy_pop_state", _) if stack.pop().is_none() => {
                path.continuation = Some("yy_pop_state")
            }
            ("yy_top_state", _) if stack.len() > 1 => {
                return Value::Condition(stack[stack.len() - 2]);
            }
            ("yyterminate", _) => path.progress = Progress::Returned(Value::Number(0)),
            ("yymore", _) => _ = variables.insert("yymore".to_owned(), Value::Number(1)),
            ("yyless", _) => match first {
                Value::Number(kept) if is_fresh && kept >= 0 => {
                    let is_fewer = |&kept: &usize| self.matched.length.is_none_or(|all| kept < all);
                    path.keeps = Some(kept as usize).filter(is_fewer);
                }
                _ => path.continuation = Some("yyless"),
            },
            ("unput", _)
                if self.matched.length == Some(1)
                    && first == self.matched.first
                    && path.keeps.is_none() =>
            {
                path.keeps = Some(0);
            }
            ("unput" | "yyunput", _) => path.continuation = Some("unput"),
            ("input" | "yyinput", _) => path.continuation = Some("input"),
            // No file is included, so this one is the last.
            ("yypop_buffer_state", _) => {
                variables.insert("YY_CURRENT_BUFFER".to_owned(), Value::Number(0));
            }
            ("yy_switch_to_buffer" | "yypush_buffer_state" | "yyrestart" | "yy_scan_string", _) => {
                path.reads_another_file = true;
            }
            ("yyerror" | "exit" | "abort" | "YY_FATAL_ERROR", _) => path.has_failed = true,
            ("symbol_type" | "token_type" | "token_kind_type" | "int", _) => return first,
            _ if name.starts_with("make_") => {
                return self.scope.token(name).unwrap_or(Value::Unknown);
            }
            _ if sounds_like_failure(name) => {
                path.has_failed = true;
                path.guess = Some(name.trim_start_matches('.').to_owned());
            }
            // A macro from another file that is given a token most likely returns it.
            _ if matches!(first, Value::Token(_))
                && is_word(name)
                && name == name.to_uppercase() =>
            {
                path.progress = Progress::Returned(first);
                path.guess = Some(name.to_owned());
            }
            _ if self.may_return(name, values, path) => path.may_return = Some(name.to_owned()),
            _ => {}
        }
        Value::Unknown
    }

    /// Whether a name from another file is given a token. A token's character counts too for a macro,
    /// but not under an exclusive condition, where it is more likely added to a string.
    fn may_return(&self, name: &str, values: &[Value], path: &Path) -> bool {
        let conditions = &self.scope.scanner.conditions;
        let takes_characters = is_foreign_macro(name)
            && (path.setting.current()).is_none_or(|it| !conditions[it].is_exclusive);
        let is_token = |&value: &Value| match value {
            Value::Number(_) => {
                takes_characters && matches!(self.scope.gives(value), Gives::Token(_))
            }
            _ => matches!(value, Value::Token(_)),
        };
        is_word(name) && values.iter().any(is_token)
    }
}

fn sounds_like_failure(name: &str) -> bool {
    let name = name.to_lowercase();
    (name.ends_with("error") || name.contains("fatal") || name == "ereport")
        && !matches!(&*name, "perror" | "ferror" | "strerror")
}
