//! Queries that are written for several languages, or by someone who does not know the language's trees.

use std::collections::HashSet;

use super::automaton::{COMPLETE, Edge};
use super::predicates::RegexBudget;
use super::syntax::{ElementId, Kinds, Test};
use super::{Query, QueryError, analysis};
use crate::language::Language;

impl Query {
    /// Like [`Self::new`], but a node that the language lacks, or cannot have in its place, only fails
    /// to match. The errors that they would be come with the query, in the order of the text.
    ///
    /// ```
    /// # use treewright::Query;
    /// let language = tree_sitter_json::LANGUAGE.into();
    /// let (query, lacks) = Query::lenient(&language, "[(integer) (number)] @n")?;
    /// assert!(query.can_match(0));
    /// assert_eq!(lacks[0].message, "\"integer\"");
    /// # Ok::<(), treewright::QueryError>(())
    /// ```
    ///
    /// # Errors
    /// At the first fault in syntax or in a predicate.
    pub fn lenient(
        language: &Language,
        source: &str,
    ) -> Result<(Self, Vec<QueryError>), QueryError> {
        let mut lacks = Vec::new();
        let mut query = Self::compile(language, source, true, Some(&mut lacks))?;
        query.read_predicates(source, &mut RegexBudget::default())?;
        lacks.sort_by_key(|lack| lack.offset);
        Ok((query, lacks))
    }

    /// False if each way to complete a pattern needs a node that the language lacks, or
    /// [cannot have there](Self::impossible_offsets).
    #[must_use]
    pub fn can_match(&self, pattern: usize) -> bool {
        let mut seen = HashSet::new();
        let mut pending = Vec::from_iter(self.automaton.entries(pattern));
        while let Some(&Edge { to, .. }) = pending.pop() {
            if to == COMPLETE {
                return true;
            }
            if seen.insert(to)
                && !self.element(to).test.is_never()
                && self.impossible.binary_search(&to).is_err()
            {
                pending.extend(self.automaton.follow(to));
            }
        }
        false
    }

    /// For the node at `offset` of an impossible pattern: the chains of nodes that can lie between it
    /// and the node that it is written in, each from the outside in. Short chains come first.
    ///
    /// ```
    /// # use treewright::Query;
    /// let (language, source) = (tree_sitter_json::LANGUAGE.into(), "(object (number))");
    /// let error = Query::new(&language, source).unwrap_err();
    /// assert_eq!(Query::nodes_between(&language, source, error.offset), [["pair"]]);
    /// ```
    #[must_use]
    pub fn nodes_between(language: &Language, source: &str, offset: usize) -> Vec<Vec<String>> {
        let grammar = language.grammar();
        let syntax = super::syntax::parse(&grammar, source, false, Some(&mut Vec::new()));
        let elements = syntax.map(|syntax| syntax.elements).unwrap_or_default();
        let test = |id: ElementId| &elements[id as usize].test;
        let element = elements.iter().find(|element| element.offset == offset);
        let Some((
            element,
            &Test {
                kinds: Kinds::One(parent),
                ..
            },
        )) = element.and_then(|it| Some((it, test(it.parent?))))
        else {
            return Vec::new();
        };
        let name = |kind| grammar.name(kind).unwrap_or_default().to_owned();
        let routes = analysis::routes(&grammar, parent, &element.test).into_iter();
        routes
            .map(|route| route.into_iter().map(name).collect())
            .collect()
    }
}
