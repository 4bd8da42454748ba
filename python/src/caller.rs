//! The short way for the commonest calls, in which Python's own steps would take longer than the library's.

use pyo3::{
    intern,
    prelude::*,
    types::{PyDict, PyString, PyTuple, PyType},
};

use crate::engine::Engine;

#[pyclass(frozen, module = "wgpix._core")]
pub struct Caller {
    /// `wgpix.Array`, and its `__new__`.
    array: Py<PyType>,
    new: Py<PyAny>,
    /// While it has any, a write may have to reach a NumPy array too.
    host_arguments: Py<PyDict>,
    /// The function that takes any call.
    general: Py<PyAny>,
}

#[pymethods]
impl Caller {
    #[new]
    fn new(array: Bound<'_, PyType>, host_arguments: Py<PyDict>, general: Py<PyAny>) -> PyResult<Self> {
        Ok(Self { new: array.getattr("__new__")?.unbind(), array: array.unbind(), host_arguments, general })
    }

    /// Calls an operation. It passes the call to the general function unless the first argument and any `out` are plain arrays.
    #[pyo3(signature = (name, arguments, mask = None, out = None))]
    fn call<'py>(
        &self,
        name: &Bound<'py, PyString>,
        arguments: &Bound<'py, PyTuple>,
        mask: Option<&Bound<'py, PyAny>>,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, first) = (name.py(), arguments.get_borrowed_item(0)?);
        let is_plain = |own: &Bound<'py, PyAny>| own.is_exact_instance(self.array.bind(py));
        if !is_plain(&first) || out.is_some_and(|out| !is_plain(out) || !self.host_arguments.bind(py).is_empty()) {
            return self.general.bind(py).call1((name, arguments, mask, out));
        }
        let (owner, none) = (first.getattr(intern!(py, "_engine"))?, py.None().into_bound(py));
        let engine = owner.getattr(intern!(py, "_core"))?.cast_into::<Engine>()?;
        let value =
            engine.get().call(name.to_str()?, arguments, mask.unwrap_or(&none), out.unwrap_or(&none), &owner)?;
        out.map_or_else(|| self.array_of(owner, value), |out| Ok(out.clone()))
    }
}

impl Caller {
    /// It sets what `Array.__init__` sets.
    fn array_of<'py>(&self, owner: Bound<'py, PyAny>, value: Py<PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = owner.py();
        let array = self.new.bind(py).call1((&self.array,))?;
        array.setattr(intern!(py, "_engine"), owner)?;
        array.setattr(intern!(py, "_native"), value)?;
        array.setattr(intern!(py, "_is_test"), false)?;
        Ok(array)
    }
}
