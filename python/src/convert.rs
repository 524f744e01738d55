//! Converts the library's errors and small values to Python's.

use std::io;

use gigalife::{Error, ErrorKind, Message, Rect, Setting};
use numpy::IntoPyArray;
use pyo3::{exceptions::PyValueError, import_exception, prelude::*, types::PyList};

import_exception!(gigalife._errors, DeviceError);
import_exception!(gigalife._errors, LimitError);
import_exception!(gigalife._errors, PatternError);

/// Returns the text of a library message, in which each setting is named by its Python keyword argument.
pub fn worded(message: &Message) -> String {
    message.worded(|setting| match setting {
        Setting::CpuEngine => "engine=\"cpu\"".into(),
        Setting::KeepStates => "keep_states=True".into(),
        Setting::Invert => "invert=True".into(),
        Setting::RuleFile(path) => format!("rule={path:?}"),
        other => other.to_string(),
    })
}

pub fn exception(error: Error) -> PyErr {
    let message = worded(error.message());
    match error.kind() {
        ErrorKind::Pattern => PatternError::new_err((message, error.line_and_column())),
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::NoAdapter | ErrorKind::Device => DeviceError::new_err(message),
        ErrorKind::Read | ErrorKind::Write => match error.io_error() {
            // Given an `errno`, Python picks the subclass of `OSError` itself. Windows' error numbers are not `errno`s,
            // so there the subclass comes from the error's kind.
            Some(cause) if cfg!(unix) && cause.raw_os_error().is_some() => {
                pyo3::exceptions::PyOSError::new_err((cause.raw_os_error(), message))
            }
            cause => io::Error::new(cause.map_or(io::ErrorKind::Other, io::Error::kind), message).into(),
        },
        _ => PyValueError::new_err(message),
    }
}

pub type Region = (i64, i64, u64, u64);

pub fn rect((x, y, width, height): Region) -> gigalife::Result<Rect> {
    Rect::new(x, y, width, height)
}

pub fn region(rect: Rect) -> Region {
    (rect.x(), rect.y(), rect.width(), rect.height())
}

/// Converts counts to an array of `int64`, or to a list if any count is too large for that type.
pub fn counts<'py>(py: Python<'py>, counts: impl Iterator<Item = u128> + Clone) -> PyResult<Bound<'py, PyAny>> {
    match counts.clone().map(i64::try_from).collect::<Result<Vec<_>, _>>() {
        Ok(small) => Ok(small.into_pyarray(py).into_any()),
        Err(_) => PyList::new(py, counts.collect::<Vec<_>>()).map(Bound::into_any),
    }
}

/// Builds a Python dictionary with the given fields.
macro_rules! record {
    ($py:expr, $($name:ident: $value:expr),* $(,)?) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($name), $value)?;)*
        fields
    }};
}
pub(crate) use record;
