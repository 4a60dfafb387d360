//! Counting the terms of a search by words, for Python.

use pyo3::prelude::*;

use crate::python::calls::{FsPath, Limit, Outcome, detached, searched};
use crate::python::resident::Tree;
use crate::python::search::{Selection, seconds, value_error};
use crate::search::terms::counter::FileCounts;
use crate::search::terms::matcher::MAX_TERMS;
use crate::search::terms::search::{TermQuery, TermSearch, TermSearchResult};

#[pyclass(frozen)]
pub struct Shortlist {
    search: TermSearch,
    files: Vec<FileCounts>,
}

type FileRow = (FsPath<Vec<u8>>, f64, u64, Vec<(u8, u32, bool, bool, bool)>);

#[pymethods]
impl Shortlist {
    fn files(&self) -> Vec<FileRow> {
        let row = |file: &FileCounts| {
            let path = FsPath(self.search.selection.display_path(&file.place));
            let counts = (file.terms.iter())
                .map(|it| (it.term, it.in_text, it.in_heading, it.in_name, it.in_folder));
            (path, seconds(file.stamp), file.bytes, counts.collect())
        };
        self.files.iter().map(row).collect()
    }

    fn lines(
        &self,
        py: Python,
        files: Vec<usize>,
        most: usize,
        limit: Limit,
    ) -> PyResult<(Vec<Vec<Vec<u32>>>, Outcome)> {
        let places: Vec<_> = files.iter().map(|&file| &self.files[file].place).collect();
        searched(py, limit, |stop| self.search.lines(&places, most, stop))
    }
}

type Totals = (Vec<f64>, u64, u64, usize);

#[pyfunction]
pub fn count_terms(
    py: Python,
    tree: Option<&Tree>,
    query: TermQuery,
    selection: &Selection,
    limit: Limit,
) -> PyResult<((Shortlist, Totals), Outcome)> {
    if query.terms.len() > MAX_TERMS {
        return Err(value_error(format!("a query has at most {MAX_TERMS} terms")));
    }
    let search =
        detached(py, || TermSearch::new(query, selection.0.clone()))?.map_err(value_error)?;
    searched(py, limit, |stop| {
        let TermSearchResult { files, matching_files, text_files, text_bytes, files_read, report } =
            search.run(tree.map(|tree| &tree.0), stop);
        (
            (Shortlist { search, files }, (matching_files, text_files, text_bytes, files_read)),
            report,
        )
    })
}
