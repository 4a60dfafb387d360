//! What every call from Python needs: paths in and out, the GIL released, and a time limit.

use std::ffi::OsString;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;

use crate::fs::platform::errno;
use crate::parallel::Stop;
use crate::search::files::report::Report;

pyo3::create_exception!(_kernel, PanicError, PyRuntimeError);

pub fn bytes(path: OsString) -> Vec<u8> {
    let mut bytes = path.into_encoded_bytes();
    if cfg!(windows) {
        bytes.iter_mut().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
    }
    bytes
}

pub fn all_bytes<C: FromIterator<Vec<u8>>>(paths: impl IntoIterator<Item = OsString>) -> C {
    paths.into_iter().map(bytes).collect()
}

/// A path on its way to Python. PyO3 would try UTF-8 first, whatever the locale.
#[derive(Clone)]
pub struct FsPath<T>(pub T);

impl<'py, T: AsRef<[u8]>> IntoPyObject<'py> for FsPath<T> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let bytes = self.0.as_ref();
        // SAFETY: the call reads `bytes` within its length, and returns a new reference or null.
        unsafe {
            let decoded = pyo3::ffi::PyUnicode_DecodeFSDefaultAndSize(
                bytes.as_ptr().cast(),
                bytes.len() as _,
            );
            Bound::from_owned_ptr_or_err(py, decoded)
        }
    }
}

/// With its errno, which PyO3's own conversion drops.
pub fn os_error(py: Python, error: &io::Error) -> PyErr {
    let number = errno(error);
    let text = py.import("os").and_then(|os| os.call_method1("strerror", (number,)));
    text.map_or_else(|failure| failure, |text| PyOSError::new_err((number, text.unbind())))
}

/// Run `work` without the GIL. A panic becomes an ordinary exception.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    py.detach(|| catch_unwind(AssertUnwindSafe(work))).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied());
        PanicError::new_err(format!("the kernel panicked: {}", message.unwrap_or("no message")))
    })
}

/// The seconds left, and a function that raises if the search is cancelled.
#[derive(FromPyObject)]
pub struct Limit(Option<f64>, Py<PyAny>);

/// Run `work` without the GIL until the limit or a signal stops it. Also says if time ran out.
pub fn limited<T: Send>(
    py: Python,
    limit: Limit,
    work: impl FnOnce(&Stop) -> T + Send,
) -> PyResult<(T, bool)> {
    let raised = Mutex::new(None);
    let interrupted = || {
        let error = Python::attach(|py| py.check_signals().and_then(|()| limit.1.call0(py)).err());
        let mut raised = raised.lock();
        *raised = raised.take().or(error);
        raised.is_some()
    };
    let stop = Stop::new(limit.0, &interrupted);
    let result = detached(py, || work(&stop))?;
    if let Some(error) = raised.lock().take() {
        return Err(error);
    }
    // One long line can keep the work from asking.
    limit.1.call0(py)?;
    Ok((result, stop.has_stopped()))
}

/// Why a search is incomplete, and how it was served.
pub type Outcome = (Vec<(FsPath<Vec<u8>>, i32)>, bool, bool, bool, bool);

/// As `limited`, for a search.
pub fn searched<T: Send>(
    py: Python,
    limit: Limit,
    work: impl FnOnce(&Stop) -> (T, Report) + Send,
) -> PyResult<(T, Outcome)> {
    let ((found, report), timed_out) = limited(py, limit, work)?;
    let Report { failures, tree_changed, used_tree, walked_live, .. } = report;
    let failures = failures.into_iter().map(|(path, errno)| (FsPath(path), errno));
    Ok((found, (failures.collect(), timed_out, tree_changed, used_tree, walked_live)))
}
