//! grep, for Python: the pattern, the files found, and their lines.

use std::sync::Arc;

use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};

use crate::fs::evidence::Evidence;
use crate::fs::platform::StatFields;
use crate::fs::rules::{Layer, read_global_rules};
use crate::index::plan::EVERYTHING;
use crate::parallel::Stop;
use crate::python::calls::{FsPath, Limit, Outcome, detached, searched};
use crate::python::resident::Tree;
use crate::python::search::{Selection, seconds, value_error};
use crate::search::files::report::Report;
use crate::search::grep::candidates::Hit;
use crate::search::grep::lines::{Line, Scanned};
use crate::search::grep::rows::Format;
use crate::search::grep::{Found, Grep};
use crate::search::pattern::{self, Options};
use crate::stream::Stream;

#[pyclass(frozen)]
pub struct Pattern(Arc<pattern::Pattern>);

#[pymethods]
impl Pattern {
    #[new]
    fn new(
        py: Python,
        options: Options,
        max_regex_bytes: usize,
        max_line_bytes: usize,
    ) -> PyResult<Self> {
        let made =
            detached(py, || pattern::Pattern::new(options, max_regex_bytes, max_line_bytes))?;
        Ok(Self(Arc::new(made.map_err(value_error)?)))
    }

    fn check(&self, py: Python) -> PyResult<()> {
        let error = detached(py, || self.0.error().map(ToString::to_string))?;
        error.map(value_error).map_or(Ok(()), Err)
    }

    #[getter]
    fn narrows(&self) -> bool {
        *self.0.plan() != EVERYTHING
    }
}

#[pyclass(frozen)]
pub struct Files {
    grep: Grep,
    hits: Arc<Vec<Hit>>,
    #[pyo3(get)]
    files_read: usize,
    #[pyo3(get)]
    unindexed: usize,
    #[pyo3(get)]
    has_bad_rules: bool,
    #[pyo3(get)]
    too_many: bool,
    layers: Vec<Arc<Layer>>,
}

fn files(grep: &Grep, (found, mut report): (Found, Report)) -> (Files, Report) {
    let Found { hits, files_read, unindexed, too_many } = found;
    let (grep, hits, has_bad_rules) = (grep.clone(), Arc::new(hits), report.has_bad_rules);
    let layers = std::mem::take(&mut report.layers);
    (Files { grep, hits, files_read, unindexed, has_bad_rules, too_many, layers }, report)
}

type LayerTexts<'a> = (FsPath<&'a [u8]>, bool, (&'a [u8], &'a [u8], &'a [u8], &'a [u8]));
type Row<'py> = (u64, Bound<'py, PyString>, Bound<'py, PyTuple>, Option<Bound<'py, PyBytes>>);
type FileLines<'py> = (Vec<Row<'py>>, Vec<u64>, Vec<(Row<'py>, bool)>, u64, Option<StatFields>);

fn row<'py>(py: Python<'py>, line: &Line) -> PyResult<Row<'py>> {
    let decoded = String::from_utf8_lossy(&line.text);
    let mut widths = line.text.utf8_chunks().flat_map(|chunk| {
        let replaced = Some(chunk.invalid().len()).filter(|&len| len > 0);
        chunk.valid().chars().map(char::len_utf8).chain(replaced)
    });
    let (mut byte, mut chars) = (0, 0);
    let is_ascii = line.text.is_ascii();
    // Spans come in order, so one pass turns their bytes into characters. An empty match or a
    // pattern of bytes can stop inside a character, which counts once all the same.
    let mut column = |at: usize| {
        while !is_ascii
            && byte < at
            && let Some(width) = widths.next()
        {
            (byte, chars) = (byte + width, chars + 1);
        }
        if is_ascii { at } else { chars }
    };
    let spans = line.spans.as_deref().unwrap_or_default();
    let spans = PyTuple::new(py, spans.iter().map(|span| (column(span.start), column(span.end))))?;
    let raw = matches!(decoded, std::borrow::Cow::Owned(_)).then(|| PyBytes::new(py, &line.text));
    Ok((line.number, PyString::new(py, &decoded), spans, raw))
}

#[pymethods]
impl Files {
    fn ignore_rules(&self) -> (Vec<u8>, Vec<LayerTexts<'_>>) {
        let layers = self.layers.iter().map(|layer| {
            let [a, b, c, d] = layer.sources.texts.each_ref().map(Vec::as_slice);
            (FsPath(&layer.dir[..]), layer.sources.is_repository, (a, b, c, d))
        });
        (read_global_rules(&Evidence::default()), layers.collect())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyList>; 3]> {
        let display_path = |hit: &Hit| FsPath(self.grep.selection.display_path(&hit.place));
        Ok([
            PyList::new(py, self.hits.iter().map(display_path))?,
            PyList::new(py, self.hits.iter().map(|hit| hit.count))?,
            PyList::new(py, self.hits.iter().map(|hit| seconds(hit.stamp)))?,
        ])
    }

    fn binary(&self) -> Vec<Option<bool>> {
        self.hits.iter().map(|hit| hit.is_binary).collect()
    }

    fn search(
        &self,
        py: Python,
        chosen: Vec<usize>,
        keep: Option<usize>,
        limit: Limit,
    ) -> PyResult<(Self, Outcome)> {
        let chosen: Vec<_> = chosen.iter().map(|&file| &self.hits[file]).collect();
        let (grep, keep) = (&self.grep, keep.unwrap_or(usize::MAX));
        searched(py, limit, |stop| files(grep, grep.search(&chosen, keep, stop)))
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        ranges: Vec<(usize, u64, usize)>,
        limit: Limit,
    ) -> PyResult<(Vec<FileLines<'py>>, Outcome)> {
        let ranges = ranges.iter().map(|&(file, after, take)| (&self.hits[file], after, take));
        let (files, outcome) =
            searched(py, limit, |stop| self.grep.read_lines(ranges.collect(), stop))?;
        let convert = |file: Scanned| {
            let rows = file.lines.iter().map(|line| row(py, line)).collect::<PyResult<_>>()?;
            let offsets = file.lines.iter().map(|line| line.offset).collect();
            let context =
                file.context.iter().map(|(line, is_match)| Ok((row(py, line)?, *is_match)));
            Ok((
                rows,
                offsets,
                context.collect::<PyResult<_>>()?,
                file.skipped,
                file.stamp.fields(),
            ))
        };
        Ok((files.into_iter().map(convert).collect::<PyResult<_>>()?, outcome))
    }

    fn rows(&self, py: Python, files: Vec<usize>, format: Format) -> PyResult<Rows> {
        let report = Arc::default();
        let start =
            || self.grep.rows(self.hits.clone(), files.clone(), format, Arc::clone(&report));
        Ok(Rows { stream: detached(py, start)?, files, report })
    }
}

#[pyclass]
pub struct Rows {
    stream: Stream,
    files: Vec<usize>,
    report: Arc<Mutex<Report>>,
}

type Chunk<'py> = Vec<(usize, u64, Bound<'py, PyBytes>)>;

#[pymethods]
impl Rows {
    fn next<'py>(&mut self, py: Python<'py>, limit: Limit) -> PyResult<(Chunk<'py>, Outcome)> {
        let next = |stop: &Stop| (self.stream.next(stop), std::mem::take(&mut *self.report.lock()));
        let (pieces, outcome) = searched(py, limit, next)?;
        let chunk =
            pieces.iter().map(|it| (self.files[it.job], it.lines, PyBytes::new(py, &it.bytes)));
        Ok((chunk.collect(), outcome))
    }
}

#[pyfunction]
pub fn grep(
    py: Python,
    tree: Option<&Tree>,
    pattern: &Pattern,
    selection: &Selection,
    reads: bool,
    amount: Option<usize>,
    limit: Limit,
) -> PyResult<(Files, Outcome)> {
    let grep = Grep { pattern: pattern.0.clone(), selection: selection.0.clone() };
    let (tree, amount) = (tree.map(|tree| &tree.0), amount.unwrap_or(usize::MAX));
    let find = if reads { Grep::find } else { Grep::candidates };
    searched(py, limit, |stop| files(&grep, find(&grep, tree, amount, stop)))
}
