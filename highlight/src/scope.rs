//! What a locals query can say, which highlighting and tags read alike.

use treewright::Query;

/// The properties of one pattern that concern local variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalRules {
    /// Whether a scope that it captures sees the definitions around it.
    pub scope_inherits: bool,
    /// Whether it has `(#is-not? local)`.
    pub skips_locals: bool,
}

impl LocalRules {
    pub fn of(query: &Query, pattern: usize) -> Self {
        let (settings, tests) = (
            query.property_settings(pattern),
            query.property_predicates(pattern),
        );
        let inherits = settings
            .iter()
            .rfind(|it| &*it.key == "local.scope-inherits");
        Self {
            scope_inherits: inherits
                .is_none_or(|it| matches!(it.value.as_deref(), None | Some("true"))),
            skips_locals: tests.iter().any(|(it, is)| !is && &*it.key == "local"),
        }
    }
}

/// What a capture of a locals query marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LocalCapture {
    Scope,
    Definition,
    DefinitionValue,
    Reference,
}

impl LocalCapture {
    pub fn named(name: &str) -> Option<Self> {
        match name.strip_prefix("local.")? {
            "scope" => Some(Self::Scope),
            "definition" => Some(Self::Definition),
            "definition-value" => Some(Self::DefinitionValue),
            "reference" => Some(Self::Reference),
            _ => None,
        }
    }
}
