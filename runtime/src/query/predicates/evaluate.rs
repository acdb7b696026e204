//! Evaluates text predicates.

use super::{Against, Ancestry, TextPredicate};
use crate::query::QueryCapture;
use crate::tree::Node;

/// With more than this, a match's captures are sorted rather than searched for each predicate.
const FEW_PREDICATES: usize = 16;

/// Gives the text of nodes to predicates such as `#eq?`, in pieces.
///
/// A byte slice is one, and so is a function from a node to an iterator over the pieces of its text.
pub trait TextProvider<I: AsRef<[u8]>> {
    /// The pieces of one node's text, in order.
    type I: Iterator<Item = I>;

    /// The text of `node`.
    fn text(&mut self, node: Node<'_>) -> Self::I;
}

impl<F, R, I> TextProvider<I> for F
where
    F: FnMut(Node<'_>) -> R,
    R: Iterator<Item = I>,
    I: AsRef<[u8]>,
{
    type I = R;

    fn text(&mut self, node: Node<'_>) -> R {
        self(node)
    }
}

/// A node that the slice is too short for has no text.
impl<'a> TextProvider<&'a [u8]> for &'a [u8] {
    type I = std::iter::Once<&'a [u8]>;

    #[inline]
    fn text(&mut self, node: Node<'_>) -> Self::I {
        std::iter::once(self.get(node.byte_range()).unwrap_or_default())
    }
}

/// Decides whether matches meet their predicates.
pub(crate) trait PredicateEvaluator {
    /// Whether `node` meets a predicate that compares it with no other capture.
    fn passes(&mut self, predicate: &TextPredicate, node: Node<'_>) -> bool;

    fn accepts(&mut self, predicates: &[TextPredicate], captures: &[QueryCapture<'_>]) -> bool;
}

/// Leaves predicates to the caller.
pub(crate) struct NoPredicates;

impl PredicateEvaluator for NoPredicates {
    fn passes(&mut self, _: &TextPredicate, _: Node<'_>) -> bool {
        true
    }

    fn accepts(&mut self, _: &[TextPredicate], _: &[QueryCapture<'_>]) -> bool {
        true
    }
}

/// A text provider, with room to join the pieces of two nodes.
pub(crate) struct Texts<'a, T, I> {
    provider: &'a mut T,
    buffers: [&'a mut Vec<u8>; 2],
    ancestry: &'a mut Ancestry,
    piece: std::marker::PhantomData<I>,
}

impl<'a, T: TextProvider<I>, I: AsRef<[u8]>> Texts<'a, T, I> {
    pub fn new(
        provider: &'a mut T,
        buffers: [&'a mut Vec<u8>; 2],
        ancestry: &'a mut Ancestry,
    ) -> Self {
        Self {
            provider,
            buffers,
            ancestry,
            piece: std::marker::PhantomData,
        }
    }

    fn are_equal(&mut self, left: Node<'_>, right: Node<'_>) -> bool {
        let [first, second] = &mut self.buffers;
        with_text(self.provider.text(left), first, |left| {
            with_text(self.provider.text(right), second, |right| left == right)
        })
    }

    /// `nodes` gives those of one capture.
    fn holds<'t, N>(&mut self, predicate: &TextPredicate, nodes: impl Fn(u32) -> N) -> bool
    where
        N: Iterator<Item = Node<'t>> + Clone,
    {
        let mut own = nodes(predicate.capture);
        match (&predicate.against, predicate.is_any) {
            (Against::Test(_) | Against::Kind(_), false) => {
                own.all(|node| self.passes(predicate, node))
            }
            (Against::Test(_) | Against::Kind(_), true) => {
                own.clone().next().is_none() || own.any(|node| self.passes(predicate, node))
            }
            (
                &Against::Capture {
                    other,
                    skips_unpaired,
                },
                is_any,
            ) => {
                let (count, other_count) = match (own.clone().count(), nodes(other).count()) {
                    (left, right) if skips_unpaired => (left.min(right), left.min(right)),
                    counts => counts,
                };
                let mut pairs = own.zip(nodes(other));
                let pair_holds = |(left, right)| self.are_equal(left, right) == predicate.wanted;
                if is_any {
                    count + other_count == 0 || pairs.any(pair_holds)
                } else {
                    count == other_count && pairs.all(pair_holds)
                }
            }
        }
    }
}

impl<T: TextProvider<I>, I: AsRef<[u8]>> PredicateEvaluator for Texts<'_, T, I> {
    #[inline]
    fn passes(&mut self, predicate: &TextPredicate, node: Node<'_>) -> bool {
        let test = match &predicate.against {
            Against::Test(test) => test,
            Against::Kind(test) => return test.matches(node, self.ancestry) == predicate.wanted,
            Against::Capture { .. } => return true,
        };
        let pieces = self.provider.text(node);
        with_text(pieces, self.buffers[0], |text| test.matches(text)) == predicate.wanted
    }

    fn accepts(&mut self, predicates: &[TextPredicate], captures: &[QueryCapture<'_>]) -> bool {
        if predicates.len() <= FEW_PREDICATES {
            let nodes = |id| {
                captures
                    .iter()
                    .filter(move |it| it.index == id)
                    .map(|it| it.node)
            };
            return predicates
                .iter()
                .all(|predicate| self.holds(predicate, nodes));
        }
        let mut sorted = captures.to_vec();
        sorted.sort_by_key(|it| it.index);
        let nodes = |id| {
            let rest = &sorted[sorted.partition_point(|it| it.index < id)..];
            rest.iter()
                .take_while(move |it| it.index == id)
                .map(|it| it.node)
        };
        predicates
            .iter()
            .all(|predicate| self.holds(predicate, nodes))
    }
}

/// Calls `test` on the joined pieces. A single piece is not copied.
#[inline]
fn with_text<I: AsRef<[u8]>>(
    mut pieces: impl Iterator<Item = I>,
    buffer: &mut Vec<u8>,
    test: impl FnOnce(&[u8]) -> bool,
) -> bool {
    let Some(first) = pieces.next() else {
        return test(&[]);
    };
    let Some(second) = pieces.next() else {
        return test(first.as_ref());
    };
    buffer.clear();
    for piece in [first, second].into_iter().chain(pieces) {
        buffer.extend_from_slice(piece.as_ref());
    }
    test(buffer)
}
