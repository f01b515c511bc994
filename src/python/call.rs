//! How a Python call enters the mathematics, and how its errors come back.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::runtime::{self, Error};

/// Estimated nanoseconds of work that repay releasing the GIL.
const WORTH_DETACHING: u64 = 50_000;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => PyMemoryError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

/// Runs `work`. If its estimate of `nanos` is large, the GIL is released and Ctrl-C stops it.
pub fn compute<T: Send>(
    py: Python<'_>,
    nanos: u64,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    if nanos < WORTH_DETACHING {
        return Ok(work());
    }
    #[allow(clippy::redundant_closure_for_method_calls)] // The path is not generic over 'py.
    py.detach(|| runtime::interruptible(|| Python::attach(|py| py.check_signals()), work))
}

/// [`compute`], for fallible work that is never quick.
pub fn long<T: Send>(py: Python, work: impl FnOnce() -> crate::Result<T> + Send) -> PyResult<T> {
    Ok(compute(py, u64::MAX, work)??)
}
