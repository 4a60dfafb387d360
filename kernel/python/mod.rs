//! The module that Python imports. `_kernel.pyi` documents it.

mod braces;
mod calls;
mod directory;
mod grep;
mod lines;
mod resident;
mod search;
mod tally;
mod terms;

use pyo3::prelude::*;

#[pymodule]
mod _kernel {
    #[pymodule_export]
    use super::braces::{c_code, c_sections, c_statements, closing_brace};
    #[pymodule_export]
    use super::calls::PanicError;
    #[pymodule_export]
    use super::directory::Directory;
    #[pymodule_export]
    use super::grep::{Files, Pattern, Rows, grep};
    #[pymodule_export]
    use super::lines::line_starts;
    #[pymodule_export]
    use super::resident::{Tree, release_memory};
    #[pymodule_export]
    use super::search::{Filter, Gate, Selection, count_denied, fuzzy, glob};
    #[pymodule_export]
    use super::tally::{clock, tally, text_bytes};
    #[pymodule_export]
    use super::terms::{Shortlist, count_terms};
}
