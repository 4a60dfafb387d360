//! C's family, read by its braces.

use pyo3::prelude::*;

use crate::braces;

#[pyfunction]
pub fn c_code(text: &[u8]) -> (Vec<u8>, Vec<braces::TakenOut>) {
    braces::code_of(text)
}

#[pyfunction]
pub fn c_statements(code: &[u8]) -> Vec<(usize, usize, usize)> {
    braces::statements(code)
}

#[pyfunction]
pub fn c_sections(
    py: Python<'_>,
    text: &[u8],
    lines: Vec<usize>,
    names: Vec<Vec<u8>>,
) -> Option<Vec<braces::Section>> {
    let is_c = || memchr::memmem::find(text, b"\n@end").is_none();
    py.detach(|| is_c().then(|| braces::sections_with(text, &lines, &names)))
}

#[pyfunction]
pub fn closing_brace(code: &[u8], at: usize) -> Option<usize> {
    braces::closing_brace(code, at)
}
