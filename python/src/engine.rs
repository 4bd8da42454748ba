//! Engines, and what becomes of them in a forked child.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::PyReadonlyArray1;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use wgpix::{Backend, EngineOptions};

use crate::{
    OrRaise,
    value::{Operand, Value},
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
pub struct Engine(Held<wgpix::Engine>);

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
        py.detach(|| wgpix::Engine::with_options(options)).or_raise().map(|engine| Self(Held::new(engine)))
    }

    /// The best GPU, or else the CPU engine.
    #[staticmethod]
    fn best(py: Python<'_>) -> PyResult<Self> {
        check_process()?;
        DRIVER_LOADED.store(true, Relaxed);
        py.detach(wgpix::Engine::new).or_raise().map(|engine| Self(Held::new(engine)))
    }

    /// The adapter's name, and the back end's.
    fn adapter(&self) -> PyResult<(String, String)> {
        let adapter = self.0.get()?.info().adapter;
        Ok((adapter.name, adapter.backend.to_string()))
    }

    fn stats(&self) -> PyResult<HashMap<&'static str, u64>> {
        Ok(self.0.get()?.stats().entries().collect())
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.0.get()?;
        py.detach(|| engine.synchronize()).or_raise()
    }

    fn trim(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.0.get()?;
        py.detach(|| engine.trim()).or_raise()
    }

    fn upload(
        &self,
        py: Python<'_>,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
    ) -> PyResult<Value> {
        let (engine, bytes) = (self.0.get()?, bytes.as_slice()?);
        py.detach(|| engine.upload_bytes(bytes, shape, dtype.parse()?)).or_raise().map(Value::stored)
    }

    fn full(&self, py: Python<'_>, shape: Vec<usize>, value: Operand, dtype: &str) -> PyResult<Value> {
        let engine = self.0.get()?;
        py.detach(|| engine.full(shape, value.0, dtype.parse()?)).or_raise().map(Value::stored)
    }
}
