//! Which grammar is meant. On a tie local grammars come first, then installed ones in the order
//! found. A built-in grammar is chosen only when none of the user's own will do.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use treewright_system::files::decode_lossy;

use crate::grammar::Pattern;
use crate::{Grammar, LoadError, Loader, Notice, Origin};

/// How much of a text is searched for its first line.
const FIRST_LINE_BYTES: usize = 4096;

impl Loader {
    /// The grammar for a file that the user named, or for standard input. It is the first of: the
    /// one with `scope`, which must exist; one of the user's by file type; the first local one;
    /// one by the first line of `text`; a built-in one by file type.
    pub fn choose(
        &self,
        scope: Option<&str>,
        path: Option<&Path>,
        text: &[u8],
    ) -> Result<Option<&Grammar>, LoadError> {
        if let Some(scope) = scope {
            let unknown = || {
                let known: BTreeSet<_> = self
                    .grammars()
                    .map(|it| it.scope().unwrap_or(it.name()))
                    .collect();
                LoadError::UnknownScope {
                    scope: scope.to_owned(),
                    known: known.into_iter().map(str::to_owned).collect(),
                }
            };
            return self.by_scope(scope).ok_or_else(unknown).map(Some);
        }
        Ok(self.detect(path, text, self.local_grammars().next()))
    }

    /// The grammar that claims a file by its type or first line. Unlike [`Loader::choose`], this
    /// never settles for the local grammar.
    pub fn by_file(&self, path: &Path, text: &[u8]) -> Option<&Grammar> {
        self.detect(Some(path), text, None)
    }

    /// Whether some grammar has the type of this file, which is known without reading it.
    pub fn knows_file_type(&self, path: &Path) -> bool {
        self.grammars().any(|grammar| grammar.has_type_of(path))
    }

    /// The grammar with this scope, or else with this name, or else with this file type.
    pub fn by_scope(&self, scope: &str) -> Option<&Grammar> {
        self.grammars()
            .find(|grammar| grammar.scope() == Some(scope))
            .or_else(|| self.by_name(scope))
            .or_else(|| {
                self.grammars()
                    .find(|grammar| has_type(grammar, scope.as_bytes()))
            })
    }

    /// The grammar with this name, in which `-` and `_` count alike. A local grammar that has no
    /// description is built to learn its name.
    pub fn by_name(&self, name: &str) -> Option<&Grammar> {
        self.grammars().find(|grammar| {
            is_called(grammar.name(), name)
                || (grammar.origin() == Origin::Local
                    && grammar.entry.name.is_none()
                    && self
                        .language(grammar)
                        .is_ok_and(|language| language.name() == Some(name)))
        })
    }

    /// The grammar for an injected language: the one whose `injection-regex` matches most of
    /// `name`, or else the one with that name.
    pub fn by_injection(&self, name: &str) -> Option<&Grammar> {
        let matches = self.grammars().filter_map(|grammar| {
            let found = self.regex(grammar, &grammar.injection_regex)?.find(name)?;
            (!found.is_empty()).then_some((grammar, found.len()))
        });
        let longest = matches.min_by_key(|&(_, len)| Reverse(len));
        longest
            .map(|(grammar, _)| grammar)
            .or_else(|| self.by_name(name))
    }

    fn detect<'a>(
        &'a self,
        path: Option<&Path>,
        text: &[u8],
        local: Option<&'a Grammar>,
    ) -> Option<&'a Grammar> {
        self.by_file_type(path, text, |origin| origin != Origin::BuiltIn)
            .or(local)
            .or_else(|| self.by_first_line(text))
            .or_else(|| self.by_file_type(path, text, |origin| origin == Origin::BuiltIn))
    }

    fn by_file_type(
        &self,
        path: Option<&Path>,
        text: &[u8],
        allowed: fn(Origin) -> bool,
    ) -> Option<&Grammar> {
        file_types(path?).find_map(|kind| {
            let claims = |grammar: &&Grammar| allowed(grammar.origin()) && has_type(grammar, kind);
            match self.grammars().filter(claims).collect::<Vec<_>>()[..] {
                [only] => Some(only),
                ref several => several
                    .iter()
                    .copied()
                    .min_by_key(|grammar| Reverse(self.content_score(grammar, text))),
            }
        })
    }

    /// A failed match, `None`, ranks below having no regex.
    fn content_score(&self, grammar: &Grammar, text: &[u8]) -> Option<usize> {
        match self.regex(grammar, &grammar.content_regex) {
            Some(regex) => regex.find(&decode_lossy(text)).map(|found| found.len()),
            None => Some(0),
        }
    }

    fn by_first_line(&self, text: &[u8]) -> Option<&Grammar> {
        let text = decode_lossy(&text[..text.len().min(FIRST_LINE_BYTES)]);
        let line = text.lines().next()?;
        self.grammars().find(|grammar| {
            self.regex(grammar, &grammar.first_line_regex)
                .is_some_and(|regex| regex.is_match(line))
        })
    }

    fn regex<'a>(&self, grammar: &Grammar, pattern: &'a Pattern) -> Option<&'a Regex> {
        pattern.get(|error| {
            self.notify(Notice::Ignored(LoadError::Config {
                path: grammar.manifest().map(Path::to_owned).unwrap_or_default(),
                cause: error.to_string(),
            }));
        })
    }
}

impl Grammar {
    /// Whether this file's name, or one of its extensions, is among the grammar's file types.
    pub fn has_type_of(&self, path: &Path) -> bool {
        has_file_type(path, self.file_types())
    }
}

pub(crate) fn is_called(name: &str, word: &str) -> bool {
    name.replace('-', "_") == word.replace('-', "_")
}

/// Whether this file's name, or one of its extensions, is among `types`.
pub fn has_file_type(path: &Path, types: &[String]) -> bool {
    file_types(path).any(|kind| types.iter().any(|known| known.as_bytes() == kind))
}

/// The whole file name, and then its extensions from the longest: `a.d.ts`, `d.ts`, `ts`.
fn file_types(path: &Path) -> impl Iterator<Item = &[u8]> {
    let name = path.file_name().map(|name| name.as_encoded_bytes());
    std::iter::successors(name, |rest| rest.splitn(2, |&byte| byte == b'.').nth(1))
}

fn has_type(grammar: &Grammar, kind: &[u8]) -> bool {
    grammar
        .file_types()
        .iter()
        .any(|known| known.as_bytes() == kind)
}
