//! A directory's entries for `find_file`, without most of the files that cannot match.

use std::ffi::OsString;
use std::fs::{self, DirEntry, ReadDir};
use std::io;

use pyo3::prelude::*;
use wildmatch::WildMatch;

use crate::fs::platform::{as_path, join};
use crate::python::calls::{FsPath, bytes, detached, os_error};

/// One entry in so many is given all the same, since the walk checks its budget at each.
const LONGEST_STEP: usize = 100;

#[pyclass]
pub struct Directory {
    path: Vec<u8>,
    entries: Option<ReadDir>,
    pattern: WildMatch,
}

#[pymethods]
impl Directory {
    #[new]
    fn new(py: Python, path: OsString, pattern: &[u8], ignore_case: bool) -> PyResult<Self> {
        let path = bytes(path);
        let entries = detached(py, || fs::read_dir(as_path(&path)))?;
        let entries = Some(entries.map_err(|error| os_error(py, &error))?);
        let make = if ignore_case { WildMatch::new_case_insensitive } else { WildMatch::new };
        Ok(Self { path, entries, pattern: make(&String::from_utf8_lossy(pattern)) })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Entry>> {
        detached(py, || self.next_wanted())?.map_err(|error| os_error(py, &error))
    }

    fn close(&mut self, py: Python) -> PyResult<()> {
        detached(py, || self.entries = None)
    }
}

impl Directory {
    fn next_wanted(&mut self) -> io::Result<Option<Entry>> {
        for (step, entry) in self.entries.iter_mut().flatten().enumerate() {
            let entry: DirEntry = entry?;
            let (name, kind) = (entry.file_name().into_encoded_bytes(), entry.file_type());
            // Any other name must be normalised first, which Python does.
            let can_judge = name.is_ascii() && kind.as_ref().is_ok_and(fs::FileType::is_file);
            let fits = |name| self.pattern.matches(name);
            if !can_judge || step == LONGEST_STEP || str::from_utf8(&name).is_ok_and(fits) {
                let path = FsPath(join(&self.path, &name));
                return Ok(Some(Entry { path, name: FsPath(name), kind }));
            }
        }
        Ok(None)
    }
}

/// Like `os.DirEntry`, for a caller that never follows links.
#[pyclass(frozen)]
pub struct Entry {
    #[pyo3(get)]
    name: FsPath<Vec<u8>>,
    #[pyo3(get)]
    path: FsPath<Vec<u8>>,
    kind: io::Result<fs::FileType>,
}

#[pymethods]
impl Entry {
    #[pyo3(signature = (*, follow_symlinks))]
    fn is_dir(&self, py: Python, follow_symlinks: bool) -> PyResult<bool> {
        debug_assert!(!follow_symlinks);
        self.kind.as_ref().map(fs::FileType::is_dir).map_err(|error| os_error(py, error))
    }

    fn is_symlink(&self) -> bool {
        self.kind.as_ref().is_ok_and(fs::FileType::is_symlink)
    }
}
