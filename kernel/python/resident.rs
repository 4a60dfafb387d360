//! The resident tree, for Python.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use parking_lot::RwLock;
use pyo3::prelude::*;

use crate::fs::platform;
use crate::parallel::Stop;
use crate::python::calls::{FsPath, Limit, all_bytes, bytes, detached, limited};
use crate::search::files::name_glob::NameGlobs;
use crate::tree::indexer::{self, Pass};
use crate::tree::refresh::{self, Request};
use crate::tree::visibility::Visibility;
use crate::tree::{self, links};

type Link = (usize, FsPath<Vec<u8>>);

/// Every method takes the lock without the GIL, so that neither is held while waiting for the other.
#[pyclass(frozen)]
pub struct Tree(pub RwLock<tree::Tree>);

#[pymethods]
impl Tree {
    #[new]
    fn new(py: Python, root: OsString) -> PyResult<Self> {
        detached(py, || Self(RwLock::new(tree::Tree::new(bytes(root)))))
    }

    fn unlisted_dirs(
        &self,
        py: Python,
        visibility: &str,
        most: usize,
        skip: HashSet<OsString>,
    ) -> PyResult<Vec<FsPath<Box<[u8]>>>> {
        let kind = match visibility {
            "visible" => Visibility::Visible,
            "hidden" => Visibility::Hidden,
            _ => Visibility::Ignored,
        };
        let skip: HashSet<_> = all_bytes(skip);
        detached(py, || {
            let tree = self.0.read();
            let paths = tree.unlisted_among(kind..=kind).map(|id| &tree.dir(id).path);
            paths.filter(|path| !skip.contains(&path[..])).take(most).cloned().map(FsPath).collect()
        })
    }

    fn list(&self, py: Python, dirs: Vec<OsString>) -> PyResult<Vec<bool>> {
        detached(py, || {
            let dirs: Vec<_> = all_bytes(dirs);
            refresh::list(&self.0, dirs.clone(), &|_| true, &Stop::never());
            let tree = self.0.read();
            dirs.iter().map(|dir| tree.is_listed(dir)).collect()
        })
    }

    fn unlist(&self, py: Python, dirs: Vec<OsString>) -> PyResult<()> {
        detached(py, || {
            let mut tree = self.0.write();
            for dir in dirs {
                if let Some(id) = tree.find_dir(&bytes(dir)) {
                    tree.unlist(id);
                }
            }
        })
    }

    fn names_clock(&self, py: Python) -> PyResult<u64> {
        detached(py, || self.0.read().names_clock)
    }

    fn take_dropped(&self, py: Python) -> PyResult<Vec<FsPath<Box<[u8]>>>> {
        detached(py, || self.0.write().dropped.drain(..).map(FsPath).collect())
    }

    fn update(
        &self,
        py: Python,
        touched: HashMap<OsString, HashSet<OsString>>,
        relisted: HashSet<OsString>,
    ) -> PyResult<()> {
        let requests = touched.into_iter().map(|(dir, names)| Request {
            relist: relisted.contains(&dir),
            dir: bytes(dir),
            touched: Some(all_bytes(names)),
        });
        detached(py, || refresh::refresh(&self.0, requests.collect(), &|_| true, &Stop::never()))
    }

    fn sweep(
        &self,
        py: Python,
        dirs: Vec<OsString>,
        above: Vec<OsString>,
        name_globs: Option<Vec<String>>,
        limit: Limit,
    ) -> PyResult<bool> {
        let [dirs, above]: [Vec<_>; 2] = [dirs, above].map(all_bytes);
        let names = name_globs.and_then(|globs| NameGlobs::new(globs.iter()));
        let is_wanted = |name: &[u8]| names.as_ref().is_none_or(|names| names.may_match_name(name));
        Ok(!limited(py, limit, |stop| refresh::sweep(&self.0, dirs, &above, &is_wanted, stop))?.1)
    }

    fn check_outer_rules(&self, py: Python) -> PyResult<bool> {
        detached(py, || refresh::check_outer_rules(&self.0))
    }

    fn check_links(&self, py: Python, scopes: Vec<OsString>) -> PyResult<bool> {
        detached(py, || links::check(&self.0, &all_bytes::<Vec<_>>(scopes)))
    }

    fn unwatched_links(&self, py: Python, start: usize, most: usize) -> PyResult<Vec<Link>> {
        let link = |(id, path)| (id, FsPath(path));
        detached(py, || links::unwatched(&self.0.read(), start).take(most).map(link).collect())
    }

    fn set_links_watched(&self, py: Python, ids: Vec<usize>) -> PyResult<()> {
        detached(py, || links::set_watched(&self.0, ids))
    }

    fn index_pending(
        &self,
        py: Python,
        start: usize,
        seconds: f64,
        max_file_bytes: u64,
        hidden: bool,
        defer_large: bool,
    ) -> PyResult<Option<usize>> {
        let stop = Stop::new(Some(seconds), &|| false);
        detached(py, || {
            indexer::index_some(&self.0, start, Pass { max_file_bytes, hidden, defer_large }, &stop)
        })
    }

    fn pack(&self, py: Python) -> PyResult<bool> {
        detached(py, || self.0.write().catalog.index.pack_one())
    }

    fn count_modified_in(&self, py: Python, second: i64) -> PyResult<u32> {
        detached(py, || self.0.read().catalog.modified_in.get(&second).copied().unwrap_or(0))
    }

    fn lacks_inner_repositories(&self, py: Python, files: Vec<OsString>) -> PyResult<bool> {
        detached(py, || {
            let tree = self.0.read();
            files.into_iter().all(|file| tree.is_outside_inner_repositories(&bytes(file)))
        })
    }

    fn counts(&self, py: Python) -> PyResult<HashMap<&'static str, usize>> {
        detached(py, || {
            let tree = self.0.read();
            let catalog = &tree.catalog;
            let pending = catalog.pending.intersection_count(&catalog.visible);
            HashMap::from([
                ("files", catalog.files.len()),
                ("visible", catalog.visible.count_ones(..)),
                ("indexed", catalog.indexed.intersection_count(&catalog.visible)),
                ("pending", pending),
                ("hidden_pending", catalog.pending.count_ones(..) - pending),
                ("directories", tree.listed_count()),
                ("memory_bytes", tree.memory_bytes()),
            ])
        })
    }
}

#[pyfunction]
pub fn release_memory(py: Python) {
    py.detach(platform::release_memory);
}
