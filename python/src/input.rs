//! The sources of cells that Python can give to a simulation.

use std::path::PathBuf;

use gigalife::Pattern;
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::convert::exception;

/// A source of cells. It is moved out on first use, so that a large pattern is not copied.
#[pyclass(module = "gigalife._native")]
pub struct Input(Option<gigalife::Input>);

impl Input {
    pub fn take(&mut self) -> gigalife::Input {
        self.0.take().unwrap_or_else(|| Pattern::default().into())
    }

    fn of(input: gigalife::Result<impl Into<gigalife::Input>>) -> PyResult<Self> {
        input.map(|input| Self(Some(input.into()))).map_err(exception)
    }
}

#[pymethods]
impl Input {
    #[staticmethod]
    fn named(name: PathBuf) -> PyResult<Self> {
        Self::of(gigalife::Input::named(name))
    }

    #[staticmethod]
    fn file(path: PathBuf) -> Self {
        Self(Some(gigalife::Input::File(path)))
    }

    #[staticmethod]
    fn contents(bytes: &[u8]) -> Self {
        Self(Some(gigalife::Input::Bytes(bytes.to_vec())))
    }

    /// Makes a source from a 2-D array of states in C order.
    #[staticmethod]
    fn rows(py: Python, states: PyReadonlyArray2<u8>) -> PyResult<Self> {
        let (height, width, states) = (states.shape()[0] as u64, states.shape()[1] as u64, states.as_slice()?);
        Self::of(py.detach(|| Pattern::from_rows(width, height, states)))
    }

    /// Makes a source from an array of (x, y) rows in C order.
    #[staticmethod]
    fn cells(py: Python, cells: PyReadonlyArray2<i64>) -> PyResult<Self> {
        let (pairs, _) = cells.as_slice()?.as_chunks();
        Self::of(py.detach(|| Pattern::from_cells(pairs.iter().map(|&[x, y]| (x, y)))))
    }
}
