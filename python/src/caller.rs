//! The short way for the commonest calls, in which Python's own steps would take longer than the library's.

use pyo3::{
    prelude::*,
    types::{PyDict, PyString, PyTuple},
};

use crate::array::ArrayBase;

#[pyclass(frozen, module = "wgpix._core")]
pub struct Caller {
    /// While it has any, a write may have to reach a NumPy array too.
    host_arguments: Py<PyDict>,
    /// The function that takes any call.
    general: Py<PyAny>,
}

#[pymethods]
impl Caller {
    #[new]
    fn new(host_arguments: Py<PyDict>, general: Py<PyAny>) -> Self {
        Self { host_arguments, general }
    }

    /// Calls an operation. It passes the call to the general function unless the first argument and any `out` are on the device.
    #[pyo3(signature = (name, arguments, mask = None, out = None))]
    fn call<'py>(
        &self,
        name: &Bound<'py, PyString>,
        arguments: &Bound<'py, PyTuple>,
        mask: Option<&Bound<'py, PyAny>>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, first) = (name.py(), arguments.get_borrowed_item(0)?);
        let is_plain =
            |out: &Bound<'py, PyAny>| out.is_instance_of::<ArrayBase>() && self.host_arguments.bind(py).is_empty();
        match first.cast::<ArrayBase>() {
            Ok(first) if out.is_none_or(is_plain) => {
                let none = py.None().into_bound(py);
                first.get().home(py)?.call(name.to_str()?, arguments, mask.unwrap_or(&none), out.unwrap_or(&none))
            }
            _ => self.general.bind(py).call1((name, arguments, mask, out)),
        }
    }
}
