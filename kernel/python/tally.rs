//! How much of a selection is indexed, for Python.

use std::ffi::OsString;

use pyo3::prelude::*;

use crate::fs::text::count_text;
use crate::python::calls::{bytes, detached};
use crate::python::resident::Tree;
use crate::python::search::Selection;
use crate::search::files::survey::count_indexed;

#[pyfunction]
pub fn tally(py: Python, tree: &Tree, selection: &Selection) -> PyResult<(u64, u64, u64)> {
    detached(py, || {
        let tree = tree.0.read();
        let (files, bytes) = count_indexed(&tree, &selection.0);
        (files, bytes, tree.catalog.clock)
    })
}

#[pyfunction]
pub fn clock(py: Python, tree: &Tree) -> PyResult<u64> {
    detached(py, || tree.0.read().catalog.clock)
}

#[pyfunction]
pub fn text_bytes(py: Python, path: OsString, known_text: bool) -> PyResult<Option<u64>> {
    Ok(detached(py, || count_text(&bytes(path), known_text))??)
}
