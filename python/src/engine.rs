//! Engines, and what becomes of them in a forked child.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::PyReadonlyArray1;
use pyo3::{
    IntoPyObjectExt,
    exceptions::{PyRuntimeError, PyValueError},
    prelude::*,
    types::PyTuple,
};
use wgpix::{
    Backend, EngineOptions,
    script::{self, Field, Kind, Outcome, Trace},
};

use crate::{
    OrRaise,
    arguments::{self, argument},
    scope,
    value::Value,
};

static DRIVER_LOADED: AtomicBool = AtomicBool::new(false);
static ABANDONED: AtomicBool = AtomicBool::new(false);

/// Called in a forked child, which has the driver's locks but not its threads.
#[pyfunction]
pub fn abandon_devices() {
    ABANDONED.store(DRIVER_LOADED.load(Relaxed), Relaxed);
}

pub fn check_process() -> PyResult<()> {
    if ABANDONED.load(Relaxed) {
        return Err(PyRuntimeError::new_err(
            "wgpix cannot be used in a process forked after a GPU was opened; use multiprocessing's 'spawn' start method",
        ));
    }
    Ok(())
}

/// Something that holds a device. In a forked child it is leaked, since freeing it could hang.
pub struct Held<T>(Option<T>);

impl<T> Held<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    pub fn get(&self) -> PyResult<&T> {
        check_process().map(|()| self.0.as_ref().expect("it is taken only when dropped"))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if ABANDONED.load(Relaxed) {
            std::mem::forget(self.0.take());
        }
    }
}

#[pyclass(frozen, module = "wgpix._core")]
pub struct Engine(Held<Trace>);

impl Engine {
    fn of(engine: wgpix::Engine) -> Self {
        Self(Held::new(Trace::new(engine)))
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
        portable: bool,
        pool_bytes: Option<u64>,
    ) -> PyResult<Self> {
        check_process()?;
        let backend = backend.filter(|&name| name != "gpu").map(str::parse::<Backend>).transpose().or_raise()?;
        DRIVER_LOADED.fetch_or(!matches!(backend, Some(Backend::Cpu | Backend::Reference)), Relaxed);
        let mut options = EngineOptions::new().portable(portable);
        options = backend.into_iter().fold(options, EngineOptions::backend);
        options = adapter.into_iter().fold(options, EngineOptions::adapter);
        options = pool_bytes.into_iter().fold(options, EngineOptions::pool_bytes);
        py.detach(|| wgpix::Engine::with_options(options)).or_raise().map(Self::of)
    }

    /// The best GPU, or else the CPU engine.
    #[staticmethod]
    fn best(py: Python<'_>) -> PyResult<Self> {
        check_process()?;
        DRIVER_LOADED.store(true, Relaxed);
        py.detach(wgpix::Engine::new).or_raise().map(Self::of)
    }

    /// The adapter's name, and the back end's.
    fn adapter(&self) -> PyResult<(String, String)> {
        let adapter = self.engine()?.info().adapter;
        Ok((adapter.name, adapter.backend.to_string()))
    }

    fn unreachable_gpu(&self) -> PyResult<Option<String>> {
        Ok(self.engine()?.unreachable_gpu())
    }

    fn stats(&self) -> PyResult<HashMap<&'static str, u64>> {
        Ok(self.engine()?.stats().entries().collect())
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        py.detach(|| engine.synchronize()).or_raise()
    }

    fn trim(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        py.detach(|| engine.trim()).or_raise()
    }

    fn upload(
        &self,
        py: Python<'_>,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
    ) -> PyResult<Value> {
        let (trace, bytes) = (self.0.get()?, bytes.as_slice()?);
        let array = py.detach(|| trace.engine().upload_bytes(bytes, shape, dtype.parse()?)).or_raise()?;
        Ok(Value::new(trace.hold(array)))
    }

    /// Calls any operation of the catalogue. `arguments` are for its own parameters, and may stop
    /// short. `owner` is the `wgpix.Engine` that holds this one.
    ///
    /// It returns a `Value`; for a query, a number, a list of the record's fields, or `None`.
    fn call(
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
        match scope::run(py, |scope| trace.call(operation, all, scope))? {
            Outcome::Array(tensor) => Value::new(tensor).into_py_any(py),
            Outcome::Number(number) => number.into_py_any(py),
            Outcome::Record(_, None) => Ok(py.None()),
            Outcome::Record(_, Some(fields)) => {
                fields.into_iter().map(field).collect::<PyResult<Vec<_>>>()?.into_py_any(py)
            }
        }
    }
}
