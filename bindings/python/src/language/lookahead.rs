//! `LookaheadIterator`.

use pyo3::prelude::*;
use pyo3::types::PyString;

use super::Language;
use crate::arguments::Unsigned;
use crate::cell::GilCell;
use crate::direct::members;

/// The symbols that are valid in one parse state, as ids with their names.
#[pyclass(frozen, module = "treewright")]
pub struct LookaheadIterator(GilCell<State>);

struct State {
    /// They are listed when the first is asked for.
    symbols: Option<treewright::LookaheadIterator>,
    parse_state: u16,
    /// It outlasts the end of the symbols, as Tree-sitter's does.
    last: u16,
    language: Py<Language>,
}

impl State {
    fn new(language: &Bound<'_, Language>, parse_state: u16) -> Option<Self> {
        (usize::from(parse_state) < language.get().raw.parse_state_count()).then(|| Self {
            symbols: None,
            parse_state,
            last: u16::MAX,
            language: language.clone().unbind(),
        })
    }

    fn next(&mut self) -> Option<u16> {
        if self.symbols.is_none() {
            self.symbols = self
                .language
                .get()
                .get()
                .lookahead_iterator(self.parse_state);
        }
        self.symbols
            .as_mut()?
            .next()
            .inspect(|&symbol| self.last = symbol)
    }
}

impl LookaheadIterator {
    pub fn new(language: &Bound<'_, Language>, state: u16) -> Option<Self> {
        State::new(language, state).map(|state| Self(GilCell::new(state)))
    }
}

impl LookaheadIterator {
    pub fn add_members(py: Python<'_>) -> PyResult<()> {
        members!(&py.get_type::<Self>(), LookaheadIterator;
            get language, get current_symbol, get current_symbol_name,
        )
    }

    fn language(&self, py: Python<'_>) -> Py<Language> {
        self.0.with(py, |state| state.language.clone_ref(py))
    }

    fn current_symbol(&self, py: Python<'_>) -> u16 {
        self.0.with(py, |state| state.last)
    }

    fn current_symbol_name(&self, py: Python<'_>) -> Option<Py<PyString>> {
        self.0.with(py, |state| {
            state
                .language
                .get()
                .kind_name(py, state.symbols.as_ref()?.current_symbol()?)
        })
    }
}

#[pymethods]
impl LookaheadIterator {
    /// Starts over in a state. If there is no such state, nothing changes and the result is False.
    #[pyo3(signature = (state, /, language = None))]
    fn reset(
        &self,
        py: Python<'_>,
        state: Unsigned,
        language: Option<Bound<'_, Language>>,
    ) -> bool {
        let language = language.unwrap_or_else(|| self.language(py).into_bound(py));
        State::new(&language, state.id())
            .map(|fresh| self.0.replace(py, fresh))
            .is_some()
    }

    /// The ids of the remaining symbols.
    fn symbols(&self, py: Python<'_>) -> Vec<u16> {
        self.0
            .with(py, |state| std::iter::from_fn(|| state.next()).collect())
    }

    /// The names of the remaining symbols.
    fn names(&self, py: Python<'_>) -> Vec<Option<Py<PyString>>> {
        std::iter::from_fn(|| Some(self.__next__(py)?.1)).collect()
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> Option<(u16, Option<Py<PyString>>)> {
        self.0.with(py, |state| {
            let symbol = state.next()?;
            Some((symbol, state.language.get().kind_name(py, symbol)))
        })
    }

    fn __repr__(&self) -> String {
        format!("<LookaheadIterator {self:p}>")
    }
}
