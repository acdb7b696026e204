//! One run of a query. Its results are gathered as plain data, which needs no GIL, and then made into objects.

use std::iter;
use std::ops::ControlFlow;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use treewright::raw::HeldTree;
use treewright::{
    Query, QueryCapture, QueryCursor, QueryCursorOptions, QueryCursorState, QueryMatch,
    QueryPredicateArg, StreamingIterator,
};

use crate::callbacks;
use crate::node::{Found, Node};
use crate::source::Source;
use crate::tree::Tree;

pub struct Run<'a> {
    pub query: &'a Query,
    pub names: &'a [Py<PyString>],
    pub tree: &'a Py<Tree>,
    /// A snapshot of `tree`, which `node` is in.
    pub held: &'a HeldTree,
    pub node: treewright::Node<'a>,
    /// Without it, predicates on text all pass.
    pub source: Option<&'a Source>,
    pub predicate: Option<&'a Py<PyAny>>,
    pub progress: Option<&'a Py<PyAny>>,
}

pub trait Results: Default + Send {
    type Output;
    const IS_BY_CAPTURE: bool;

    /// Takes a whole match, or the one capture of it that is next.
    fn add(&mut self, held: &HeldTree, pattern: usize, captures: &[QueryCapture<'_>]);

    fn into_python<'py>(self, py: Python<'py>, run: &Run<'_>)
    -> PyResult<Bound<'py, Self::Output>>;
}

/// The index of a capture, and one of its nodes.
type Capture = (u32, Found);

impl Run<'_> {
    /// Also tells whether the match limit was exceeded.
    pub fn collect<R: Results>(&self, mut cursor: QueryCursor) -> (R, bool) {
        let mut results = R::default();
        let mut take = |found: &QueryMatch<'_, '_>, index: Option<usize>| {
            if self.accepts(found) {
                let all = found.captures();
                results.add(
                    self.held,
                    found.pattern_index,
                    index.map_or(all, |at| &all[at..=at]),
                );
            }
        };
        let mut watch = |state: &QueryCursorState| self.watch(state);
        let mut options = QueryCursorOptions::new().progress_callback(&mut watch);
        let Some(source) = self.source else {
            let mut run = cursor.run(self.query, self.node);
            while let Some((found, index)) = match R::IS_BY_CAPTURE {
                true => run
                    .next_capture(options.reborrow())
                    .map(|(found, at)| (found, Some(at))),
                false => run
                    .next_match(options.reborrow())
                    .map(|found| (found, None)),
            } {
                take(found, index);
            }
            return (results, run.did_exceed_match_limit());
        };
        let text = |node: treewright::Node<'_>| iter::once(source.utf8(node));
        if R::IS_BY_CAPTURE {
            let captures = cursor.captures_with_options(self.query, self.node, text, options);
            captures.for_each(|(found, at)| take(found, Some(*at)));
        } else {
            let matches = cursor.matches_with_options(self.query, self.node, text, options);
            matches.for_each(|found| take(found, None));
        }
        (results, cursor.did_exceed_match_limit())
    }

    fn watch(&self, state: &QueryCursorState) -> ControlFlow<()> {
        let stops = self
            .progress
            .map_or_else(callbacks::has_failed, |progress| {
                let ask = |py: Python<'_>| {
                    callbacks::invoke(progress.bind(py), (state.current_byte_offset(),))?
                        .is_truthy()
                };
                callbacks::call(ask).unwrap_or(true)
            });
        if stops {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    #[inline]
    fn accepts(&self, found: &QueryMatch<'_, '_>) -> bool {
        self.predicate.is_none_or(|decide| {
            self.query
                .general_predicates(found.pattern_index)
                .iter()
                .all(|predicate| {
                    let describe = |argument| match argument {
                        &QueryPredicateArg::Capture(id) => {
                            (self.query.capture_names()[id as usize], "capture")
                        }
                        QueryPredicateArg::String(text) => (&**text, "string"),
                    };
                    let ask = |py: Python<'_>| {
                        let captures = Vec::from_iter(
                            found
                                .captures()
                                .iter()
                                .map(|it| (it.index, Found::new(self.held, it.node))),
                        );
                        let arguments = PyList::new(py, predicate.args.iter().map(describe))?;
                        let all = (
                            &*predicate.operator,
                            arguments,
                            found.pattern_index,
                            self.dict(py, &captures)?,
                        );
                        callbacks::invoke(decide.bind(py), all)?.is_truthy()
                    };
                    callbacks::call(ask).unwrap_or_default()
                })
        })
    }

    /// The nodes of one match by the names of their captures.
    fn dict<'py>(&self, py: Python<'py>, captures: &[Capture]) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for same in captures.chunk_by(|a, b| a.0 == b.0) {
            let name = &self.names[same[0].0 as usize];
            let nodes = self.list(
                py,
                &SmallVec::<[_; 4]>::from_iter(same.iter().map(|it| it.1)),
            )?;
            match (!dict.is_empty())
                .then(|| dict.get_item(name))
                .transpose()?
                .flatten()
            {
                Some(earlier) => {
                    earlier
                        .cast_into::<PyList>()?
                        .set_slice(usize::MAX, usize::MAX, &nodes)?
                }
                None => dict.set_item(name, nodes)?,
            }
        }
        Ok(dict)
    }

    fn list<'py>(&self, py: Python<'py>, nodes: &[Found]) -> PyResult<Bound<'py, PyList>> {
        // SAFETY: all of a run's nodes come from the snapshot of its tree.
        unsafe { Node::list(self.tree.bind(py), nodes) }
    }
}

#[derive(Default)]
pub struct Matches {
    /// The pattern of each, and how many of `captures` it has.
    matches: Vec<(u32, u32)>,
    captures: Vec<Capture>,
}

impl Results for Matches {
    type Output = PyList;
    const IS_BY_CAPTURE: bool = false;

    #[inline]
    fn add(&mut self, held: &HeldTree, pattern: usize, captures: &[QueryCapture<'_>]) {
        self.matches.push((pattern as u32, captures.len() as u32));
        self.captures.extend(
            captures
                .iter()
                .map(|it| (it.index, Found::new(held, it.node))),
        );
    }

    fn into_python<'py>(self, py: Python<'py>, run: &Run<'_>) -> PyResult<Bound<'py, PyList>> {
        let (list, mut rest) = (PyList::empty(py), &self.captures[..]);
        for (pattern, count) in self.matches {
            let own;
            (own, rest) = rest.split_at(count as usize);
            list.append((pattern, run.dict(py, own)?))?;
        }
        Ok(list)
    }
}

#[derive(Default)]
pub struct Captures {
    by_index: Vec<Distinct>,
    /// The indexes, in the order in which they first came.
    order: Vec<usize>,
}

impl Results for Captures {
    type Output = PyDict;
    const IS_BY_CAPTURE: bool = true;

    #[inline]
    fn add(&mut self, held: &HeldTree, _: usize, captures: &[QueryCapture<'_>]) {
        for capture in captures {
            let index = capture.index as usize;
            if index >= self.by_index.len() {
                self.by_index.resize_with(index + 1, Distinct::default);
            }
            if self.by_index[index].nodes.is_empty() {
                self.order.push(index);
            }
            self.by_index[index].add(Found::new(held, capture.node));
        }
    }

    fn into_python<'py>(self, py: Python<'py>, run: &Run<'_>) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for index in self.order {
            dict.set_item(
                &run.names[index],
                run.list(py, &self.by_index[index].nodes)?,
            )?;
        }
        Ok(dict)
    }
}

/// Nodes, each once. Most start later than all before them, and so are new without being looked up.
#[derive(Default)]
struct Distinct {
    nodes: Vec<Found>,
    latest_start: Option<u32>,
    /// The ids of as many of the first nodes as a lookup has needed.
    ids: FxHashSet<usize>,
}

impl Distinct {
    #[inline]
    fn add(&mut self, node: Found) {
        if Some(node.handle.start_byte()) > self.latest_start {
            self.latest_start = Some(node.handle.start_byte());
        } else if self
            .nodes
            .last()
            .is_some_and(|last| last.handle.id() == node.handle.id())
            || !self.is_new(node)
        {
            return;
        }
        self.nodes.push(node);
    }

    fn is_new(&mut self, node: Found) -> bool {
        let unlisted = &self.nodes[self.ids.len()..];
        self.ids
            .extend(unlisted.iter().map(|node| node.handle.id()));
        self.ids.insert(node.handle.id())
    }
}
