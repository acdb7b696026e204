//! Takes a query's text through all the passes, and answers the matcher's questions about the result.

use std::sync::{Arc, OnceLock};

use super::analysis::{analyse, find_foreseen};
use super::automaton::{Automaton, COMPLETE, Gap, MAX_EDGES};
use super::plan::Plan;
use super::predicates::{Predicates, QueryDialect};
use super::syntax::{Element, ElementId, Kinds, Quantifiers, Test, parse};
use super::{CaptureQuantifier, Query, QueryError, QueryErrorKind, QueryPredicateStep};
use crate::ids::FieldId;
use crate::language::{Language, LanguageError};

impl Query {
    /// With `lacks`, it is [lenient](Self::lenient).
    pub(super) fn compile(
        language: &Language,
        source: &str,
        reads_predicates: bool,
        mut lacks: Option<&mut Vec<QueryError>>,
    ) -> Result<Self, QueryError> {
        let grammar = language.grammar();
        if let Err(error @ LanguageError::Version(_)) = grammar.check() {
            return Err(QueryError::new(
                QueryErrorKind::Language,
                source,
                0,
                error.to_string(),
            ));
        }
        let mut syntax = parse(&grammar, source, reads_predicates, lacks.as_deref_mut())?;
        let automaton = Automaton::new(&mut syntax).map_err(|pattern| {
            let message = format!(
                "a query may have at most {MAX_EDGES} ways from one node to the next; use fewer `?` \
                 and `*` in a row, or shorter alternations"
            );
            let offset = syntax.patterns[pattern].bytes.start;
            QueryError::new(QueryErrorKind::Syntax, source, offset, message)
        })?;
        let analysis = loop {
            let element = match analyse(&grammar, &syntax, &automaton) {
                Ok(analysis) => break analysis,
                Err(id) => &mut syntax.elements[id as usize],
            };
            let error = QueryError::with_caret(QueryErrorKind::Structure, source, element.offset);
            match &mut lacks {
                Some(lacks) if !element.test.is_never() => lacks.push(error),
                _ => return Err(error),
            }
            element.test = Test::never();
        };
        let mut query = Self {
            grammar,
            is_disabled: vec![false; syntax.patterns.len()],
            predicates: vec![Predicates::default(); syntax.patterns.len()],
            patterns: syntax.patterns,
            automaton,
            capture_names: CaptureNames::new(syntax.captures.list),
            strings: syntax.strings.list,
            quantifiers: Quantifiers::new(&syntax.roots),
            elements: syntax.elements,
            outlooks: analysis.outlooks,
            impossible: analysis.impossible,
            tries_every_fit: Vec::new(),
            foreseen: OnceLock::new(),
            plan: OnceLock::new(),
        };
        query.tries_every_fit = (0..query.elements.len() as ElementId)
            .map(|id| query.can_fits_differ(id))
            .collect();
        Ok(query)
    }

    /// Has a query from [`Self::with_raw_predicates`] read its predicates after all, as a binding for another
    /// language would. Cursors then evaluate those on text. `source` is what it was compiled from.
    ///
    /// # Errors
    /// At the first predicate with wrong arguments.
    pub fn read_predicates(
        &mut self,
        source: &str,
        dialect: &mut dyn QueryDialect,
    ) -> Result<(), QueryError> {
        for (pattern, predicates) in self.patterns.iter().zip(&mut self.predicates) {
            if !pattern.steps.is_empty() {
                self.plan.take();
                let start = pattern.bytes.start.min(source.len());
                *predicates = Predicates::new(&pattern.steps, &self.strings, dialect)
                    .map_err(|message| QueryError::in_predicate(source, start, message))?;
            }
        }
        Ok(())
    }

    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(self))
    }

    #[inline]
    pub(super) fn element(&self, id: ElementId) -> &Element {
        &self.elements[id as usize]
    }

    /// Whether the matches that take different nodes for an element show the captures before it only once
    /// between them. Tree-sitter's do if it foresees the element, since it then shows those at once.
    pub(super) fn shares_early_captures(&self, id: ElementId) -> bool {
        let find = || find_foreseen(&self.grammar, &self.elements, &self.outlooks);
        self.foreseen.get_or_init(find)[id as usize]
    }

    /// Whether it matters which of the siblings that fit an element is taken: it captures something,
    /// its children may be absent, or an anchor follows it.
    fn can_fits_differ(&self, id: ElementId) -> bool {
        let element = self.element(id);
        (id..element.end).any(|inner| {
            let own = self.element(inner);
            let is_doubtful = !self.outlooks[inner as usize].will_be_found;
            !own.captures.is_empty()
                || (inner != id && is_doubtful)
                || (self.automaton.follow(inner).iter())
                    .any(|edge| !edge.repeats && (edge.gap, edge.last_at) != (Gap::Any, 0))
        })
    }

    /// Whether a match that meets a pattern's predicates can give way to a longer one that does not.
    pub(super) fn can_longer_match_fail(&self, pattern: usize) -> bool {
        use QueryPredicateStep as Offer;
        let is_directive = |steps: &[Offer]| matches!(steps, [Offer::String(name), ..] if self.strings[*name as usize].ends_with('!'));
        let varies = |step: &Offer| match *step {
            Offer::Capture(id) => !matches!(
                self.capture_quantifiers(pattern)[id as usize],
                CaptureQuantifier::Zero | CaptureQuantifier::One
            ),
            _ => false,
        };
        (self.patterns[pattern]
            .steps
            .split(|step| *step == Offer::Done))
        .any(|steps| steps.iter().any(varies) && !is_directive(steps))
    }

    /// The elements that a pattern can begin with.
    pub(super) fn roots(&self, pattern: usize) -> impl Iterator<Item = ElementId> {
        (self.automaton.entries(pattern).iter())
            .map(|edge| edge.to)
            .filter(|&to| to != COMPLETE)
    }

    /// Whether a match can go on from `root` to one of its siblings.
    pub(super) fn leads_to_sibling(&self, root: ElementId) -> bool {
        (root..self.element(root).end)
            .flat_map(|id| self.automaton.follow(id))
            .any(|edge| edge.to != COMPLETE && self.element(edge.to).depth == 0)
    }

    /// Whether `root` is a wildcard or supertype whose first child has a kind. Tree-sitter starts such
    /// a pattern from that child, and asks of the root only that it is not an ERROR. Queries rely on it.
    pub(super) fn starts_at_child(&self, root: ElementId) -> bool {
        let (element, inside) = (self.element(root), self.automaton.follow(root));
        !matches!(element.test.kinds, Kinds::One(_))
            && element.test.field == FieldId::NONE
            && inside
                .iter()
                .all(|edge| edge.to > root && edge.to < element.end)
            && inside.first().is_some_and(|edge| {
                edge.gap == Gap::Any && matches!(self.element(edge.to).test.kinds, Kinds::One(_))
            })
    }
}

/// Names that can be lent out as a slice of `&str`, as the API asks.
#[derive(Clone)]
pub(super) struct CaptureNames {
    borrowed: Vec<&'static str>,
    _owner: Arc<[Box<str>]>,
}

impl CaptureNames {
    fn new(names: Vec<Box<str>>) -> Self {
        let owner: Arc<[Box<str>]> = names.into();
        // SAFETY: the boxes are neither moved nor changed while the `Arc` lives, which every copy of
        // `borrowed` holds, and `as_slice` lends the names out for no longer than that.
        let extend = |name: &str| unsafe { &*std::ptr::from_ref(name) };
        Self {
            borrowed: owner.iter().map(|name| extend(name)).collect(),
            _owner: owner,
        }
    }

    pub const fn as_slice(&self) -> &[&str] {
        self.borrowed.as_slice()
    }
}
