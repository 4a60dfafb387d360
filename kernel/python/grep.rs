//! grep, for Python: the pattern, the files found, and their lines.

use std::sync::Arc;

use grep_searcher::Encoding;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString, PyTuple};

use crate::fs::platform::StatFields;
use crate::fs::rules::{Layer, read_global_rules};
use crate::index::plan::EVERYTHING;
use crate::python::calls::{FsPath, Limit, detached, limited};
use crate::python::resident::Tree;
use crate::python::search::{Outcome, Selection, seconds, value_error};
use crate::search::files::report::Report;
use crate::search::grep::lines::{Line, Scanned};
use crate::search::grep::rows::Format;
use crate::search::grep::{Grep, GrepResult, Hit};
use crate::search::pattern::{self, Case, Options};
use crate::stream::Stream;

#[derive(FromPyObject)]
pub struct PatternFields {
    pattern: Vec<String>,
    ignore_case: bool,
    smart_case: bool,
    invert: bool,
    fixed_string: bool,
    whole_word: bool,
    multiline: bool,
    text: bool,
    encoding: Option<String>,
    mode: String,
    max_count: Option<u64>,
    lines_before: usize,
    lines_after: usize,
}

#[pyclass(frozen)]
pub struct Pattern(Arc<pattern::Pattern>);

#[pymethods]
impl Pattern {
    #[new]
    fn new(
        py: Python,
        fields: PatternFields,
        max_regex_bytes: usize,
        max_line_bytes: usize,
    ) -> PyResult<Self> {
        let label = fields.encoding.as_deref();
        let named = label.filter(|label| !matches!(*label, "auto" | "none"));
        let options = Options {
            patterns: fields.pattern,
            invert: fields.invert,
            case: match (fields.ignore_case, fields.smart_case) {
                (true, _) => Case::Ignore,
                (_, true) => Case::Smart,
                _ => Case::Sensitive,
            },
            fixed_string: fields.fixed_string,
            whole_word: fields.whole_word,
            multiline: fields.multiline,
            text: fields.text,
            encoding: named.map(Encoding::new).transpose().map_err(value_error)?,
            reads_bom: label != Some("none"),
            unmatched: fields.mode == "unmatched",
            max_count: fields.max_count,
            before: fields.lines_before,
            after: fields.lines_after,
            max_regex_bytes,
            max_line_bytes,
        };
        detached(py, || Self(Arc::new(pattern::Pattern::new(options))))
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

fn files(grep: Grep, (found, timed_out): (GrepResult, bool)) -> (Files, Outcome) {
    let GrepResult { hits, mut report, files_read, unindexed, used_index, walked_live, too_many } =
        found;
    let (hits, has_bad_rules) = (Arc::new(hits), report.has_bad_rules);
    let layers = std::mem::take(&mut report.layers);
    let outcome = Outcome::new(report, timed_out).served(used_index, walked_live);
    (Files { grep, hits, files_read, unindexed, has_bad_rules, too_many, layers }, outcome)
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
    let spans = PyTuple::new(
        py,
        line.spans
            .as_deref()
            .unwrap_or_default()
            .iter()
            .map(|span| (column(span.start), column(span.end))),
    )?;
    let raw = matches!(decoded, std::borrow::Cow::Owned(_)).then(|| PyBytes::new(py, &line.text));
    Ok((line.number, PyString::new(py, &decoded), spans, raw))
}

#[derive(FromPyObject)]
struct FormatFields {
    start: Vec<u8>,
    after_path: Option<Vec<u8>>,
    after_number: Option<Vec<u8>>,
}

#[pymethods]
impl Files {
    fn ignore_rules(&self) -> (Vec<u8>, Vec<LayerTexts<'_>>) {
        let layers = self.layers.iter().map(|layer| {
            let [a, b, c, d] = layer.sources.texts.each_ref().map(Vec::as_slice);
            (FsPath(&layer.dir[..]), layer.sources.is_repository, (a, b, c, d))
        });
        (read_global_rules(), layers.collect())
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyList>; 3]> {
        let display_path = |hit: &Hit| FsPath(self.grep.selection.display_path(&hit.target.place));
        Ok([
            PyList::new(py, self.hits.iter().map(display_path))?,
            PyList::new(py, self.hits.iter().map(|hit| hit.count))?,
            PyList::new(py, self.hits.iter().map(|hit| seconds(hit.mtime_ns)))?,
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
        let found = limited(py, limit, |stop| {
            let chosen: Vec<_> = chosen.iter().map(|&file| &self.hits[file]).collect();
            self.grep.search(&chosen, keep.unwrap_or(usize::MAX), stop)
        })?;
        Ok(files(self.grep.clone(), found))
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        ranges: Vec<(usize, u64, usize)>,
        limit: Limit,
    ) -> PyResult<(Vec<FileLines<'py>>, Outcome)> {
        let ((files, report), timed_out) = limited(py, limit, |stop| {
            let ranges =
                ranges.iter().map(|&(file, after_line, take)| (&self.hits[file], after_line, take));
            self.grep.read_lines(ranges.collect(), stop)
        })?;
        let convert = |file: Scanned| {
            let rows = file.lines.iter().map(|line| row(py, line)).collect::<PyResult<_>>()?;
            let offsets = file.lines.iter().map(|line| line.offset).collect();
            let context =
                file.context.iter().map(|(line, is_match)| Ok((row(py, line)?, *is_match)));
            Ok((rows, offsets, context.collect::<PyResult<_>>()?, file.skipped, file.stat))
        };
        let files = files.into_iter().map(convert).collect::<PyResult<_>>()?;
        Ok((files, Outcome::new(report, timed_out)))
    }

    fn rows(&self, py: Python, files: Vec<usize>, format: FormatFields) -> PyResult<Rows> {
        let FormatFields { start, after_path, after_number } = format;
        let (format, report) = (Format { start, after_path, after_number }, Arc::default());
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
        let (pieces, timed_out) = limited(py, limit, |stop| self.stream.next(stop))?;
        let report = std::mem::take(&mut *self.report.lock());
        let chunk =
            pieces.iter().map(|it| (self.files[it.job], it.lines, PyBytes::new(py, &it.bytes)));
        Ok((chunk.collect(), Outcome::new(report, timed_out)))
    }
}

#[pyfunction]
pub fn grep(
    py: Python,
    tree: Option<&Tree>,
    pattern: &Pattern,
    selection: &Selection,
    keep: Option<usize>,
    limit: Limit,
) -> PyResult<(Files, Outcome)> {
    let grep = Grep { pattern: pattern.0.clone(), selection: selection.0.clone() };
    let (tree, keep) = (tree.map(|tree| &tree.0), keep.unwrap_or(usize::MAX));
    let found = limited(py, limit, |stop| grep.find(tree, keep, stop))?;
    Ok(files(grep, found))
}

#[pyfunction]
pub fn candidates(
    py: Python,
    tree: Option<&Tree>,
    pattern: &Pattern,
    selection: &Selection,
    most: Option<usize>,
    limit: Limit,
) -> PyResult<(Files, Outcome)> {
    let grep = Grep { pattern: pattern.0.clone(), selection: selection.0.clone() };
    let (tree, most) = (tree.map(|tree| &tree.0), most.unwrap_or(usize::MAX));
    let found = limited(py, limit, |stop| grep.candidates(tree, most, stop))?;
    Ok(files(grep, found))
}
