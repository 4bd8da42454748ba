//! Runs an operation on an engine, and wraps its result for Python. Engines and arrays both make their calls through this.

use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*, types::PyTuple};
use wgpix::script::{self, Field, Outcome, Tensor, Trace};

use crate::{arguments, array::ArrayBase, forks::Held, scope};

/// The engine that a call runs on and that its results belong to: the library's trace, and Python's object for it.
pub struct Home<'a, 'py> {
    pub trace: &'a Trace,
    pub on_gpu: bool,
    /// The `wgpix.Engine`.
    pub owner: &'a Bound<'py, PyAny>,
}

impl<'py> Home<'_, 'py> {
    /// A `wgpix.Array`.
    pub fn array(&self, tensor: Tensor) -> PyResult<Bound<'py, PyAny>> {
        ArrayBase::wrap(Held::new(tensor, self.on_gpu), self.owner)
    }

    /// Calls any operation of the catalogue. `arguments` are for its own parameters, and may stop short.
    ///
    /// It returns `out`, a new array or a list of those; for a query, a number, the record's fields, or `None`.
    pub fn call(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        mask: &Bound<'py, PyAny>,
        out: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let Self { trace, on_gpu, owner } = *self;
        let py = owner.py();
        let operation =
            script::find(name).ok_or_else(|| PyValueError::new_err(format!("no function is named {name}")))?;
        let all = arguments::arguments(operation, arguments, [mask, out], owner)?;
        let field = |field| match field {
            Field::Number(number) => number.into_py_any(py),
            Field::Indices(indices) => PyTuple::new(py, indices)?.into_py_any(py),
        };
        let tuple = |fields: Vec<Field>| PyTuple::new(py, fields.into_iter().map(field).collect::<PyResult<Vec<_>>>()?);
        match scope::call(py, on_gpu, trace, operation, all)? {
            Outcome::Array(_) if !out.is_none() => Ok(out.clone()),
            Outcome::Array(tensor) => self.array(tensor),
            Outcome::Arrays(tensors) => {
                tensors.into_iter().map(|own| self.array(own)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
            }
            Outcome::Number(number) => number.into_bound_py_any(py),
            Outcome::Record(_, fields) => fields.map(tuple).transpose()?.into_bound_py_any(py),
            Outcome::Records(_, each) => {
                each.into_iter().map(tuple).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
            }
        }
    }
}
