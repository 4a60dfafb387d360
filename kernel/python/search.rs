//! What every search selects, and glob and fuzzy search, for Python.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::fs::platform::{Stamp, StatFields, split_name};
use crate::python::calls::{FsPath, Limit, Outcome, all_bytes, bytes, detached, limited, searched};
use crate::python::resident::Tree;
use crate::search::files::gate::RuleList;
use crate::search::files::left_out::why_left_out;
use crate::search::files::{denied, filter, gate, selection, survey};
use crate::search::fuzzy::score::Word;
use crate::search::glob::Sort;

/// A listing has the stamps of this many files, which is enough for a page.
const MAX_STAMPS: usize = 250;

pub fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn seconds(stamp: Stamp) -> f64 {
    stamp.mtime_ns as f64 / 1e9
}

#[pyclass(frozen)]
pub struct Filter(Arc<filter::Filter>);

#[pymethods]
impl Filter {
    #[new]
    fn new(
        py: Python,
        cwd: OsString,
        globs: Vec<String>,
        types: filter::FileTypes,
        hidden: bool,
        no_ignore: bool,
        skipped_names: Vec<OsString>,
    ) -> PyResult<Self> {
        let (cwd, skipped) = (bytes(cwd), all_bytes(skipped_names));
        let compile = || filter::Filter::new(&cwd, &globs, &types, hidden, no_ignore, skipped);
        detached(py, compile)?.map(|filter| Self(Arc::new(filter))).map_err(value_error)
    }
}

#[pyclass(frozen)]
pub struct Gate(Arc<gate::Gate>);

#[pymethods]
impl Gate {
    #[new]
    fn new(py: Python, lists: Vec<RuleList>, folders: Option<Vec<OsString>>) -> PyResult<Self> {
        let gate = detached(py, || gate::Gate::new(lists, folders.map(all_bytes)))?;
        gate.map(|gate| Self(Arc::new(gate))).map_err(value_error)
    }
}

#[derive(FromPyObject)]
struct ScopeFields {
    canonical_path: OsString,
    argument_path: OsString,
    display_path: OsString,
    is_dir: bool,
    way_to_root: OsString,
}

#[derive(FromPyObject)]
pub struct SelectionFields {
    cwd: OsString,
    scopes: Vec<ScopeFields>,
    follow: bool,
    skip_inner_links: bool,
    misses: Vec<OsString>,
}

#[pyclass(frozen)]
pub struct Selection(pub Arc<selection::Selection>);

type LeftOut = (FsPath<Vec<u8>>, &'static str, Option<String>, Option<FsPath<Vec<u8>>>);

#[pymethods]
impl Selection {
    #[new]
    #[pyo3(signature = (fields, filter, gate=None))]
    fn new(fields: SelectionFields, filter: &Filter, gate: Option<&Gate>) -> Self {
        let scopes = fields.scopes.into_iter().map(|scope| selection::Scope {
            canonical_path: bytes(scope.canonical_path),
            argument_path: scope.argument_path.clone().into(),
            ripgrep_path: bytes(scope.argument_path),
            display_path: bytes(scope.display_path),
            is_dir: scope.is_dir,
            way_to_root: bytes(scope.way_to_root),
        });
        let (cwd, filter) = (bytes(fields.cwd), filter.0.clone());
        let selection = selection::Selection::new(cwd, scopes.collect(), filter, fields.follow);
        let (misses, skip_inner_links) = (all_bytes(fields.misses), fields.skip_inner_links);
        let gate = gate.map(|gate| gate.0.clone());
        Self(Arc::new(selection::Selection { skip_inner_links, misses, gate, ..selection }))
    }

    #[getter]
    fn name_globs(&self) -> Option<&[String]> {
        self.0.filter.names.as_ref().map(|names| &names.globs[..])
    }

    fn why_left_out(&self, py: Python, path: OsString) -> PyResult<Option<LeftOut>> {
        let found = detached(py, || why_left_out(&self.0, &bytes(path)))?;
        Ok(found.map(|(place, (cause, rule, file))| {
            let file = file.map(|file| FsPath(bytes(file.into())));
            (FsPath(self.0.display_path(&place)), cause, rule, file)
        }))
    }

    fn survey(&self, py: Python, max_files: usize, limit: Limit) -> PyResult<(u64, u64)> {
        Ok(limited(py, limit, |stop| survey::survey(&self.0, max_files, stop))?.0)
    }
}

type Listing<'py> = (Bound<'py, PyList>, Vec<f64>, usize, Vec<Option<StatFields>>, Outcome);

#[pyfunction]
pub fn glob<'py>(
    py: Python<'py>,
    tree: Option<&Tree>,
    selection: &Selection,
    order: &str,
    start: usize,
    stop: Option<usize>,
    limit: Limit,
) -> PyResult<Listing<'py>> {
    let sort = match order {
        "newest" => Sort::Newest,
        "path" => Sort::Path,
        _ => Sort::Oldest,
    };
    let (tree, most) = (tree.map(|tree| &tree.0), stop.unwrap_or(usize::MAX));
    let ((total, files), outcome) = searched(py, limit, |stop| {
        crate::search::glob::glob(tree, &selection.0, sort, most, stop)
    })?;
    let page = files.get(start..).unwrap_or_default();
    let paths = PyList::new(py, page.iter().map(|file| FsPath(&file.path)))?;
    let stamps = page.iter().take(MAX_STAMPS).map(|file| file.stamp.fields()).collect();
    Ok((paths, page.iter().map(|file| seconds(file.stamp)).collect(), total, stamps, outcome))
}

#[pyfunction]
pub fn count_denied(
    py: Python,
    tree: Option<&Tree>,
    selection: &Selection,
    limit: Limit,
) -> PyResult<(usize, Option<u64>)> {
    let selection = selection::Selection { walks_denied: true, ..(*selection.0).clone() };
    let tree = tree.map(|tree| &tree.0);
    Ok(limited(py, limit, |stop| denied::count_denied(tree, &selection, stop))?.0)
}

#[derive(FromPyObject)]
pub struct FuzzyFields {
    words: Vec<String>,
    kind: String,
    most: Option<usize>,
    favoured: Vec<OsString>,
}

type FuzzyHit = (FsPath<Vec<u8>>, bool, i32);

#[pyfunction]
pub fn fuzzy(
    py: Python,
    tree: Option<&Tree>,
    fields: FuzzyFields,
    selection: &Selection,
    limit: Limit,
) -> PyResult<(Vec<FuzzyHit>, usize, Outcome)> {
    let mut favoured = HashMap::<_, HashSet<_>>::new();
    for path in fields.favoured.into_iter().map(bytes) {
        let (dir, name) = split_name(&path);
        favoured.entry(dir.to_vec()).or_default().insert(name.to_vec());
    }
    let query = crate::search::fuzzy::Query {
        words: fields.words.iter().map(|word| Word::new(word.as_bytes())).collect(),
        files: fields.kind != "dirs",
        dirs: fields.kind != "files",
        most: fields.most.unwrap_or(usize::MAX),
        favoured,
    };
    let tree = tree.map(|tree| &tree.0);
    let ((total, hits), outcome) =
        searched(py, limit, |stop| crate::search::fuzzy::fuzzy(tree, &query, &selection.0, stop))?;
    let hits = hits.into_iter().map(|(score, path, is_dir)| (FsPath(path), is_dir, score.0));
    Ok((hits.collect(), total, outcome))
}
