//! Where the lines of a text start.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

#[pyfunction]
pub fn line_starts<'py>(py: Python<'py>, text: &[u8]) -> Bound<'py, PyBytes> {
    let open_end = text.last().is_some_and(|&last| last != b'\n').then_some(text.len());
    let ends = memchr::memchr_iter(b'\n', text).map(|at| at + 1).chain(open_end);
    let starts: Vec<_> =
        [0, 0].into_iter().chain(ends).map(|at| (at as u32).to_ne_bytes()).collect();
    PyBytes::new(py, starts.as_flattened())
}
