//! The native part of the Python package: py-tree-sitter's API over the runtime, and results in bulk.

mod arguments;
mod bulk;
mod callbacks;
mod cell;
mod cursor;
mod diagnostics;
mod direct;
mod exit;
mod highlight;
mod language;
mod node;
mod parser;
mod point;
mod query;
mod range;
mod source;
mod tags;
mod tree;

use pyo3::prelude::*;

/// With glibc's allocator, a search on two cores takes about an eighth longer.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = false)]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bulk::{Batch, Search, search},
        diagnostics::{Diagnostic, Repair},
        highlight::Highlighter,
        language::{GrammarError, Language, LookaheadIterator},
        parser::Parser,
        query::{Query, QueryCursor, QueryError},
        tags::{Tag, Tagger},
        tree::Tree,
    };

    #[pymodule_export]
    const LANGUAGE_VERSION: usize = treewright::LANGUAGE_VERSION;
    #[pymodule_export]
    const MIN_COMPATIBLE_LANGUAGE_VERSION: usize = treewright::MIN_COMPATIBLE_LANGUAGE_VERSION;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        use crate::direct::Object;
        let py = module.py();
        crate::exit::register(py)?;
        module.add("Node", crate::node::Node::class(py)?)?;
        module.add("Point", crate::point::class(py)?)?;
        module.add("Range", crate::range::Range::class(py)?)?;
        module.add("TreeCursor", crate::cursor::TreeCursor::class(py)?)?;
        Language::add_members(py)?;
        LookaheadIterator::add_members(py)?;
        Query::add_members(py)?;
        QueryCursor::add_members(py)?;
        Tree::add_members(py)
    }
}
