//! Engines, and the calls on them.

use std::collections::HashMap;

use numpy::PyReadonlyArray1;
use pyo3::{
    IntoPyObjectExt,
    exceptions::PyValueError,
    prelude::*,
    types::{PyCapsule, PyTuple},
};
use wgpix::{
    AdapterInfo, Backend, EngineOptions,
    script::{self, Field, Kind, Outcome, Trace},
};

use crate::{
    OrRaise,
    arguments::{self, argument},
    array::ArrayBase,
    custom::WgslFunction,
    dlpack,
    forks::{Held, check_opening, detached, is_gpu},
    scope,
};

/// The memory of a NumPy array, which lives as long as this does.
struct Borrowed {
    _owner: Py<PyAny>,
    start: *const u8,
    len: usize,
}

// SAFETY: it only reads the bytes, and `Py` may be on any thread.
unsafe impl Send for Borrowed {}
// SAFETY: likewise.
unsafe impl Sync for Borrowed {}

impl AsRef<[u8]> for Borrowed {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: they are the bytes of a slice of the owner, and NumPy neither frees nor moves the memory of an array that
        // has references. As with any native call, no other thread may write it meanwhile. A safe borrow would need the GIL.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

/// The fields of `wgpix.Adapter`.
type Adapter = (String, String, usize, bool);

fn described(adapter: AdapterInfo) -> Adapter {
    (adapter.name, adapter.backend.to_string(), adapter.index, adapter.software)
}

#[pyfunction]
pub fn adapters(py: Python<'_>) -> PyResult<Vec<Adapter>> {
    check_opening(true)?;
    Ok(detached(py, wgpix::Engine::adapters).into_iter().map(described).collect())
}

#[pyclass(frozen, module = "wgpix._core")]
pub struct Engine(Held<Trace>);

impl Engine {
    fn of(engine: wgpix::Engine) -> Self {
        let on_gpu = is_gpu(engine.info().adapter.backend);
        Self(Held::new(Trace::new(engine), on_gpu))
    }

    fn engine(&self) -> PyResult<&wgpix::Engine> {
        self.0.get().map(Trace::engine)
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        backend: Option<&str>,
        adapter: Option<&str>,
        index: Option<usize>,
        portable: bool,
        pool_bytes: Option<u64>,
        threads: usize,
    ) -> PyResult<Self> {
        let backend = backend.filter(|&name| name != "gpu").map(str::parse::<Backend>).transpose().or_raise()?;
        check_opening(backend.is_none_or(is_gpu))?;
        let mut options = EngineOptions::new().portable(portable).threads(threads);
        options = backend.into_iter().fold(options, EngineOptions::backend);
        options = adapter.into_iter().fold(options, EngineOptions::adapter);
        options = index.into_iter().fold(options, EngineOptions::index);
        options = pool_bytes.into_iter().fold(options, EngineOptions::pool_bytes);
        detached(py, || wgpix::Engine::with_options(options)).or_raise().map(Self::of)
    }

    /// The best GPU that is real hardware, or else the CPU engine.
    #[staticmethod]
    fn fastest(py: Python<'_>, threads: usize) -> PyResult<Self> {
        check_opening(true)?;
        detached(py, || wgpix::Engine::fastest_with_threads(threads)).or_raise().map(Self::of)
    }

    fn adapter(&self) -> PyResult<Adapter> {
        Ok(described(self.engine()?.info().adapter))
    }

    fn unreachable_gpu(&self) -> PyResult<Option<String>> {
        Ok(self.engine()?.unreachable_gpu())
    }

    fn stats(&self) -> PyResult<HashMap<&'static str, u64>> {
        Ok(self.engine()?.stats().entries().collect())
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        detached(py, || engine.synchronize()).or_raise()
    }

    fn trim(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        detached(py, || engine.trim()).or_raise()
    }

    fn upload(
        &self,
        py: Python<'_>,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
    ) -> PyResult<ArrayBase> {
        let (trace, bytes) = (self.0.get()?, bytes.as_slice()?);
        let array = detached(py, || trace.engine().upload_bytes(bytes, shape, dtype.parse()?)).or_raise()?;
        Ok(ArrayBase::new(trace.hold(array), self.0.on_gpu))
    }

    /// Like `upload`, but the CPU engine reads the bytes where they are. They must not change while the value is in use.
    fn borrow(
        &self,
        py: Python<'_>,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
    ) -> PyResult<ArrayBase> {
        let (trace, slice) = (self.0.get()?, bytes.as_slice()?);
        let lent =
            Box::new(Borrowed { _owner: bytes.as_any().clone().unbind(), start: slice.as_ptr(), len: slice.len() });
        let array = detached(py, || script::borrow(trace.engine(), lent, &shape, dtype.parse()?)).or_raise()?;
        Ok(ArrayBase::new(trace.hold(array), self.0.on_gpu))
    }

    /// Copies a tensor of CUDA's, and says whether its elements are bool.
    fn copy_from_cuda(&self, capsule: &Bound<'_, PyCapsule>) -> PyResult<(ArrayBase, bool)> {
        let trace = self.0.get()?;
        let (array, is_bool) = dlpack::copy_of(trace.engine(), capsule)?;
        Ok((ArrayBase::new(trace.hold(array), self.0.on_gpu), is_bool))
    }

    /// Like `call`, for a caller's own function.
    fn apply(
        &self,
        function: &WgslFunction,
        operands: Vec<Bound<'_, PyAny>>,
        mask: &Bound<'_, PyAny>,
        out: &Bound<'_, PyAny>,
        owner: &Bound<'_, PyAny>,
    ) -> PyResult<ArrayBase> {
        let operands = operands.iter().map(|own| argument(Kind::Operand, own, owner)).collect::<PyResult<_>>()?;
        let (trace, others) = (self.0.get()?, [argument(Kind::Mask, mask, owner)?, argument(Kind::Out, out, owner)?]);
        let tensor = scope::run(owner.py(), self.0.on_gpu, |scope| trace.apply(&function.0, operands, others, scope))?;
        Ok(ArrayBase::new(tensor, self.0.on_gpu))
    }

    /// Calls any operation of the catalogue. `arguments` are for its own parameters, and may stop
    /// short. `owner` is the `wgpix.Engine` that holds this one.
    ///
    /// It returns a `ArrayBase`; for a query, a number, a list of the record's fields, or `None`.
    pub fn call(
        &self,
        name: &str,
        arguments: &Bound<'_, PyTuple>,
        mask: &Bound<'_, PyAny>,
        out: &Bound<'_, PyAny>,
        owner: &Bound<'_, PyAny>,
    ) -> PyResult<Py<PyAny>> {
        let (py, trace) = (owner.py(), self.0.get()?);
        let operation =
            script::find(name).ok_or_else(|| PyValueError::new_err(format!("no function is named {name}")))?;
        let mut all = arguments::arguments(operation, arguments, owner)?;
        if operation.takes_mask_and_out() {
            all.extend([argument(Kind::Mask, mask, owner)?, argument(Kind::Out, out, owner)?]);
        }
        let field = |field| match field {
            Field::Number(number) => number.into_py_any(py),
            Field::Indices(indices) => PyTuple::new(py, indices)?.into_py_any(py),
        };
        let tuple = |fields: Vec<Field>| PyTuple::new(py, fields.into_iter().map(field).collect::<PyResult<Vec<_>>>()?);
        let value = |tensor| ArrayBase::new(tensor, self.0.on_gpu);
        match scope::run(py, self.0.on_gpu, |scope| trace.call(operation, all, scope))? {
            Outcome::Array(tensor) => value(tensor).into_py_any(py),
            Outcome::Arrays(tensors) => tensors.into_iter().map(value).collect::<Vec<_>>().into_py_any(py),
            Outcome::Number(number) => number.into_py_any(py),
            Outcome::Record(_, fields) => fields.map(tuple).transpose()?.into_py_any(py),
            Outcome::Records(_, each) => each.into_iter().map(tuple).collect::<PyResult<Vec<_>>>()?.into_py_any(py),
        }
    }
}
