//! Counting the terms of a search by words, for Python.

use pyo3::prelude::*;
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::python::calls::{FsPath, Limit, detached, limited};
use crate::python::resident::Tree;
use crate::python::search::{Outcome, Selection, seconds, value_error};
use crate::search::terms::counter::FileCounts;
use crate::search::terms::matcher::{MAX_TERMS, Term, TermMatcher};
use crate::search::terms::search::TermSearch;

#[derive(FromPyObject)]
struct TermFields {
    words: Vec<String>,
    literals: Vec<String>,
}

#[derive(FromPyObject)]
pub struct TermQueryFields {
    terms: Vec<TermFields>,
    heading: String,
    bonus: f64,
    read_limit_bytes: u64,
    shortlist_files: usize,
}

#[pyclass(frozen)]
pub struct Shortlist {
    search: TermSearch,
    files: Vec<FileCounts>,
    #[pyo3(get)]
    matching_files: Vec<f64>,
    #[pyo3(get)]
    text_files: u64,
    #[pyo3(get)]
    text_bytes: u64,
    #[pyo3(get)]
    files_read: usize,
}

type FileRow = (FsPath<Vec<u8>>, f64, u64, Vec<(u8, u32, bool, bool, bool)>);

#[pymethods]
impl Shortlist {
    fn files(&self) -> Vec<FileRow> {
        let row = |file: &FileCounts| {
            let path = FsPath(self.search.selection.display_path(&file.place));
            let counts = (file.terms.iter())
                .map(|it| (it.term, it.in_text, it.in_heading, it.in_name, it.in_folder));
            (path, seconds(file.mtime_ns), file.bytes, counts.collect())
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
        let ((lines, report), timed_out) = limited(py, limit, |stop| {
            let places: Vec<_> = files.iter().map(|&file| &self.files[file].place).collect();
            self.search.lines(&places, most, stop)
        })?;
        Ok((lines, Outcome::new(report, timed_out)))
    }
}

#[pyfunction]
pub fn count_terms(
    py: Python,
    tree: Option<&Tree>,
    fields: TermQueryFields,
    selection: &Selection,
    limit: Limit,
) -> PyResult<(Shortlist, Outcome)> {
    let TermQueryFields { terms, heading, bonus, read_limit_bytes, shortlist_files } = fields;
    if terms.len() > MAX_TERMS {
        return Err(value_error(format!("a query has at most {MAX_TERMS} terms")));
    }
    let terms: Vec<_> =
        terms.into_iter().map(|it| Term { words: it.words, literals: it.literals }).collect();
    let (matcher, heading) = detached(py, || {
        let in_bytes = syntax::Config::new().unicode(false).utf8(false);
        let heading = Regex::builder().syntax(in_bytes).build(&heading);
        (TermMatcher::new(&terms), heading.map_err(|error| error.to_string()))
    })?;
    let search = TermSearch {
        selection: selection.0.clone(),
        terms,
        matcher,
        heading: heading.map_err(value_error)?,
        bonus,
        read_limit_bytes,
        shortlist_files,
    };
    let tree = tree.map(|tree| &tree.0);
    let (found, timed_out) = limited(py, limit, |stop| search.run(tree, stop))?;
    let outcome = Outcome::new(found.report, timed_out).served(found.used_index, found.walked_live);
    let shortlist = Shortlist {
        search,
        files: found.files,
        matching_files: found.matching_files,
        text_files: found.text_files,
        text_bytes: found.text_bytes,
        files_read: found.files_read,
    };
    Ok((shortlist, outcome))
}
