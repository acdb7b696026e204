//! `Language`.

mod lookahead;
mod names;
mod origin;
mod turns;

use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use treewright::{LANGUAGE_VERSION, LanguageError, MIN_COMPATIBLE_LANGUAGE_VERSION, Parser};
use treewright_loader::QueryKind;

pub use self::lookahead::LookaheadIterator;
pub use self::names::Name;
use self::names::Names;
pub use self::origin::GrammarError;
use self::origin::Origin;
pub use self::turns::{check_turn, take_turn};
use crate::arguments::{Text, Unsigned};
use crate::callbacks::detach_if;
use crate::direct::members;

/// A grammar that a parser can use: `Language(tree_sitter_python.language())`.
#[pyclass(frozen, weakref, module = "treewright")]
pub struct Language {
    /// Parsers that bulk work has finished with. They keep their working memory.
    idle: Mutex<Vec<Parser>>,
    ready: OnceLock<Ready>,
    names: Names,
    pub raw: treewright::Language,
    /// It comes last, since it may keep a library loaded.
    origin: Origin,
}

/// What is worked out when a language is first used.
struct Ready {
    /// The same language, in the form that holds its tables and so need not look them up.
    language: treewright::Language,
    takes_turns: bool,
}

impl Language {
    fn of(raw: treewright::Language, origin: Origin) -> Self {
        Self {
            idle: Mutex::default(),
            ready: OnceLock::new(),
            names: Names::default(),
            raw,
            origin,
        }
    }

    #[inline]
    fn ready(&self) -> &Ready {
        self.ready.get_or_init(|| {
            let language = self.raw.resolved();
            let takes_turns = language.parses_one_at_a_time_or(|| match self.origin {
                Origin::Compiled { address, .. } => turns::may_have_globals(address),
                Origin::Grammar { .. } => true,
            });
            Ready {
                language,
                takes_turns,
            }
        })
    }

    /// The language for work that needs more of it than its names.
    #[inline]
    pub fn get(&self) -> &treewright::Language {
        &self.ready().language
    }

    pub fn give_to(&self, parser: &mut Parser) -> PyResult<()> {
        parser.set_language(self.get()).map_err(refusal)
    }

    /// Runs work that parses, without the GIL if it `is_long` or may have to wait for the scanner.
    #[inline]
    pub fn parse<T: Send>(
        &self,
        py: Python<'_>,
        is_long: bool,
        work: impl FnOnce() -> T + Send,
    ) -> PyResult<T> {
        match self.ready().takes_turns {
            true => take_turn(py, work),
            false => Ok(detach_if(py, is_long, work)),
        }
    }

    /// A parser of this language, for [`Self::keep_parser`] to take back.
    pub fn lend_parser(&self) -> PyResult<Parser> {
        let idle = self
            .idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop();
        let mut parser = idle.unwrap_or_default();
        self.give_to(&mut parser).map(|()| parser)
    }

    pub fn keep_parser(&self, mut parser: Parser) {
        // Highlighting leaves it with the ranges of an injection. No list of ranges can be out of order.
        let _ = parser.set_included_ranges(&[]);
        self.idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(parser);
    }

    #[inline]
    pub fn kind_name(&self, py: Python<'_>, id: u16) -> Option<Py<PyString>> {
        Some(self.names.kind(py, &self.raw, id)?.clone_ref(py))
    }

    /// The name of a kind, for as long as this language lives.
    #[inline(always)]
    pub fn lend_kind_name(&self, py: Python<'_>, id: u16) -> Name {
        Name::of(self.names.kind(py, &self.raw, id))
    }

    #[inline]
    pub fn field_name(&self, py: Python<'_>, id: u16) -> Option<Py<PyString>> {
        Some(self.names.field(py, &self.raw, id)?.clone_ref(py))
    }

    /// The query that was `given`, or else that of the grammar's folder. A compiled parser has no folder.
    pub fn query_or_own(&self, given: Option<String>, kind: QueryKind) -> PyResult<Option<String>> {
        given.map_or_else(|| self.origin.query(kind), |given| Ok(Some(given)))
    }

    /// The names and extensions of its files. There are none if they are not known.
    pub fn file_types(this: &Bound<'_, Self>) -> PyResult<Vec<String>> {
        this.get().origin.file_types(this)
    }
}

fn refusal(error: LanguageError) -> PyErr {
    PyValueError::new_err(match error {
        LanguageError::Version(version) => format!(
            "incompatible Language version {version}. Must be between {MIN_COMPATIBLE_LANGUAGE_VERSION} and {LANGUAGE_VERSION}"
        ),
        other => other.to_string(),
    })
}

impl Language {
    pub fn add_members(py: Python<'_>) -> PyResult<()> {
        members!(&py.get_type::<Self>(), Language;
            get name, get abi_version, get semantic_version, get node_kind_count, get parse_state_count,
            get field_count, get supertypes: ?, call subtypes(id): ?, call next_state(state, id),
            call node_kind_for_id(id), call node_kind_is_named(id), call node_kind_is_visible(id),
            call node_kind_is_supertype(id), call field_name_for_id(id), call field_id_for_name(name),
        )
    }

    /// The grammar's name. A parser compiled for an ABI before 15 has none.
    fn name(&self, _: Python<'_>) -> Option<&str> {
        self.raw.name()
    }

    fn abi_version(&self, _: Python<'_>) -> usize {
        self.raw.abi_version()
    }

    fn semantic_version(&self, _: Python<'_>) -> Option<(u8, u8, u8)> {
        let version = self.raw.metadata()?;
        Some((
            version.major_version,
            version.minor_version,
            version.patch_version,
        ))
    }

    fn node_kind_count(&self, _: Python<'_>) -> usize {
        self.raw.node_kind_count()
    }

    fn parse_state_count(&self, _: Python<'_>) -> usize {
        self.raw.parse_state_count()
    }

    fn field_count(&self, _: Python<'_>) -> usize {
        self.raw.field_count()
    }

    fn supertypes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.raw.supertypes())
    }

    fn subtypes<'py>(&self, py: Python<'py>, supertype: Unsigned) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.raw.subtypes_for_supertype(supertype.id()))
    }

    fn node_kind_for_id(&self, py: Python<'_>, id: Unsigned) -> Option<Py<PyString>> {
        self.kind_name(py, id.id())
    }

    fn node_kind_is_named(&self, _: Python<'_>, id: Unsigned) -> bool {
        self.raw.node_kind_is_named(id.id())
    }

    fn node_kind_is_visible(&self, _: Python<'_>, id: Unsigned) -> bool {
        self.raw.node_kind_is_visible(id.id())
    }

    fn node_kind_is_supertype(&self, _: Python<'_>, id: Unsigned) -> bool {
        self.raw.node_kind_is_supertype(id.id())
    }

    fn field_name_for_id(&self, py: Python<'_>, field_id: Unsigned) -> Option<Py<PyString>> {
        self.field_name(py, field_id.id())
    }

    fn field_id_for_name(&self, _: Python<'_>, name: Text<'_>) -> Option<u16> {
        Some(self.get().field_id_for_name(name.0)?.get())
    }

    /// The parse state that follows `state` after a symbol, or 0 if the symbol cannot come there.
    fn next_state(&self, _: Python<'_>, state: Unsigned, id: Unsigned) -> u16 {
        self.get().next_state(state.id(), id.id())
    }
}

#[pymethods]
impl Language {
    #[new]
    #[pyo3(signature = (ptr, /))]
    fn new(ptr: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (raw, origin) = Origin::of_pointer(ptr)?;
        Ok(Self::of(raw, origin))
    }

    /// The language of a grammar's folder, `grammar.js` or `grammar.json`. `name` chooses among a folder's
    /// grammars. This runs the grammar's code, and needs a C compiler if it has a scanner.
    #[staticmethod]
    #[pyo3(signature = (path, name = None))]
    fn from_grammar(py: Python<'_>, path: PathBuf, name: Option<String>) -> PyResult<Self> {
        let (raw, origin) = py.detach(|| Origin::of_grammar(&path, name))?;
        Ok(Self::of(raw, origin))
    }

    /// The language in a shared library, for unpickling.
    #[staticmethod]
    fn _from_library(path: PathBuf, name: Option<&str>) -> PyResult<Self> {
        let (raw, origin) = Origin::of_library(&path, name)?;
        Ok(Self::of(raw, origin))
    }

    /// Where a compiled parser lies in memory, and its library.
    #[getter]
    fn _compiled(&self) -> Option<(usize, Option<PathBuf>)> {
        match self.origin {
            Origin::Compiled { address, .. } => Some((address, turns::library_at(address))),
            Origin::Grammar { .. } => None,
        }
    }

    /// The arguments of `from_grammar`.
    #[getter]
    fn _grammar(&self) -> Option<(&PathBuf, &Option<String>)> {
        match &self.origin {
            Origin::Grammar { path, name, .. } => Some((path, name)),
            Origin::Compiled { .. } => None,
        }
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        origin::helper(this.py(), "reduce")?.call1((this,))
    }

    #[pyo3(signature = (kind, named, /))]
    fn id_for_node_kind(&self, kind: Text<'_>, named: &Bound<'_, PyAny>) -> PyResult<Option<u16>> {
        Ok(Some(self.get().id_for_node_kind(kind.0, named.is_truthy()?)).filter(|&id| id != 0))
    }

    /// The symbols that can come next in a parse state, or None if there is no such state.
    #[pyo3(signature = (state, /))]
    fn lookahead_iterator(this: &Bound<'_, Self>, state: Unsigned) -> Option<LookaheadIterator> {
        LookaheadIterator::new(this, state.id())
    }

    /// A language never changes, so it is its own copy.
    fn copy(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(&self.raw) >> 1
    }

    fn __repr__(&self) -> String {
        let id = match self.origin {
            Origin::Compiled { address, .. } => address,
            Origin::Grammar { .. } => std::ptr::from_ref(self).addr(),
        };
        let name = self
            .raw
            .name()
            .map_or("None".into(), |name| format!("\"{name}\""));
        format!(
            "<Language id={id}, version={}, name={name}>",
            self.raw.abi_version()
        )
    }
}
