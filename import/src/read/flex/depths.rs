//! Counters of nesting that no action sets, as in `"/*" { depth++; BEGIN(COMMENT); }`.
//!
//! Such a counter is back at its declared value whenever the lexer is outside the construct.

use std::sync::LazyLock;

use regex::Regex;

use super::Matcher;
use super::macros::Piece;
use crate::conditions::{INITIAL, Setting, Value};

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:int|unsigned|long|size_t)\s+(?<name>\w+)\s*(?:=\s*0\s*)?;")
        .expect("the pattern is fixed")
});

/// The names of the counters that start at 0.
pub(super) struct Depths<'a>(Vec<&'a str>);

impl<'a> Depths<'a> {
    /// A counter must go down inside a construct, and outside be named only by rules that open one.
    pub fn find(code: &'a str, matchers: &[Matcher]) -> Self {
        let is_depth = |name: &&str| {
            let naming = (matchers.iter()).filter(|it| it.action.code.iter().any(|it| it == name));
            let (outside, inside): (Vec<_>, Vec<_>) =
                naming.partition(|it| it.rule.conditions.contains(&INITIAL));
            outside.iter().all(|it| opens(it.action.code, name))
                && inside.iter().any(|it| counts(it.action.code, name, "--"))
        };
        let declared = DECLARATION.captures_iter(code);
        let names = declared.filter_map(|found| Some(found.name("name")?.as_str()));
        Self(names.filter(is_depth).collect())
    }

    /// The setting in which an action starts, with the counter of the construct that it opens.
    pub fn before(&self, action: &[Piece], setting: &Setting) -> Setting {
        let mut setting = setting.clone();
        if setting.stack == [INITIAL] {
            for name in self.0.iter().filter(|name| opens(action, name)) {
                (setting.variables).insert((*name).to_owned(), Value::Number(0));
            }
        }
        setting
    }
}

fn opens(code: &[Piece], name: &str) -> bool {
    counts(code, name, "++") && code.iter().any(|it| it == "BEGIN" || it == "yy_push_state")
}

fn counts(code: &[Piece], name: &str, operator: &str) -> bool {
    (code.windows(2)).any(|pair| pair == [name, operator] || pair == [operator, name])
}
