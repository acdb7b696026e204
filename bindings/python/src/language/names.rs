//! A language's names as Python strings. Each is made once and interned, so comparing it with a literal is quick.

use std::sync::OnceLock;

use pyo3::prelude::*;
use pyo3::types::PyString;
use treewright::Language;

/// The address of a string that something else owns, or 0. It is for Python to read.
#[repr(transparent)]
pub struct Name(usize);

impl Name {
    #[inline(always)]
    pub fn of(name: Option<&Py<PyString>>) -> Self {
        Self(name.map_or(0, |name| name.as_ptr() as usize))
    }
}

#[derive(Default)]
pub struct Names {
    kinds: Table,
    fields: Table,
}

/// ERROR, and a hidden kind beside it, have the highest ids. Adding this brings them round to the front.
const ERROR_KINDS: u16 = 2;

impl Names {
    #[inline(always)]
    pub fn kind(&self, py: Python<'_>, language: &Language, id: u16) -> Option<&Py<PyString>> {
        let index = id.wrapping_add(ERROR_KINDS);
        let count = || language.node_kind_count() + usize::from(ERROR_KINDS);
        (self.kinds.get(index)).or_else(|| {
            self.kinds
                .fill(py, index, count(), language.node_kind_for_id(id)?)
        })
    }

    #[inline]
    pub fn field(&self, py: Python<'_>, language: &Language, id: u16) -> Option<&Py<PyString>> {
        let index = id.checked_sub(1)?;
        (self.fields.get(index)).or_else(|| {
            self.fields.fill(
                py,
                index,
                language.field_count(),
                language.field_name_for_id(id)?,
            )
        })
    }
}

#[derive(Default)]
struct Table(OnceLock<Box<[OnceLock<Py<PyString>>]>>);

impl Table {
    #[inline(always)]
    fn get(&self, index: u16) -> Option<&Py<PyString>> {
        self.0.get()?.get(usize::from(index))?.get()
    }

    #[cold]
    fn fill(&self, py: Python<'_>, index: u16, count: usize, name: &str) -> Option<&Py<PyString>> {
        let slots = self
            .0
            .get_or_init(|| (0..count).map(|_| OnceLock::new()).collect());
        let name = PyString::intern(py, name).unbind();
        Some(slots.get(usize::from(index))?.get_or_init(|| name))
    }
}
